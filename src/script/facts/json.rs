//! Facts in JSON and JSON Lines.

use std::sync::Arc;

use super::FactFile;
use super::names::{TYPE_KEYS, field_named, type_named, type_with};
use super::values::{Values, advise};
use crate::api::Session;
use crate::diag::{Diagnostic, Remarks, Severity, Source, SourceId, Span};
use crate::notation::{Complaint, Conventions, DecimalMark, Kind, Notation};
use crate::script::ScriptError;
use crate::script::error::{Checked, Problem, blame, problem};
use crate::script::json::{Json, Member};
use crate::value::TypeId;

/// The keys of a run's result beside its facts, so that one run's output can be the next one's input.
const OTHER_RESULTS: [&str; 3] = ["fired", "output", "queries"];
const FORM: &str = r#"a fact is written {"type": "Order", "fields": {...}}"#;

pub(super) fn insert(
    file: &FactFile<'_>,
    stated: Option<TypeId>,
    session: &mut Session,
    conventions: &Conventions,
) -> Result<Remarks, ScriptError> {
    let decoded = conventions.decode(file.bytes).map_err(|complaint| file.refusal(complaint))?;
    let (severity, doubt) = Conventions::doubt(&decoded);
    let source = Source::from_decoded(file.name, decoded);
    let text = source.text();
    let mut remarks = Remarks::default();
    remarks.sources.add(source.clone());
    let mut remark = |severity, part: &str, Complaint { message, help }| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        let span = Span::new(SourceId::default(), start..start + part.lines().next().map_or(0, str::len));
        remarks.diagnostics.push(Diagnostic { help, ..Diagnostic::new(severity, "bad-input", span, message) });
    };
    if let Some(offset) = source.damage() {
        remark(severity, &text[offset..text.ceil_char_boundary(offset + 1)], doubt);
    } else if text.trim().is_empty() {
        remark(Severity::Warning, &text[..0], Complaint::new("the file is empty", "write `[]` for no facts"));
    }

    let mut notation = Notation::new(conventions, DecimalMark::Point);
    let strings = text.split('"').skip(1).step_by(2);
    strings.filter(|string| may_tell_order(string)).for_each(|string| notation.observe(string, Kind::Date));
    let network = Arc::clone(&session.engine.network);
    let values = Values { schema: &network.program.schema, conventions, notation: &notation, assumed: None.into() };
    let mut inserter = Inserter { session, values, bare_type: stated, stem: file.stem() };
    let result = Json::all(text).try_for_each(|document| inserter.document(document?));
    if let Some((json, assumption)) = inserter.values.assumed.take() {
        remark(Severity::Warning, json.0, assumption);
    }
    match result.map_err(|problem| *problem) {
        Ok(()) => {}
        Err(Problem::At(part, message)) => remark(Severity::Error, part, Complaint { message, help: None }),
        Err(Problem::Run(error)) => return Err(ScriptError::Run(error)),
    }
    remarks.into_result().map_err(ScriptError::Input)
}

/// Whether a string starts as 14/03/2026 does.
fn may_tell_order(string: &str) -> bool {
    matches!(string.bytes().position(|byte| !byte.is_ascii_digit()), Some(1 | 2))
}

struct Inserter<'a, 't> {
    session: &'a mut Session,
    values: Values<'a, 't>,
    /// The type of the objects that name none. The first of them settles it.
    bare_type: Option<TypeId>,
    stem: &'a str,
}

impl<'t> Inserter<'_, 't> {
    fn document(&mut self, document: Json<'t>) -> Checked<'t, ()> {
        if document.is_array() {
            return document.items()?.into_iter().try_for_each(|fact| self.fact(fact));
        }
        let members = document.members()?;
        let is_result = members.iter().any(|(key, _)| key.is("facts")) && self.values.schema.named("facts").is_err();
        if !is_result && !self.is_by_type(&members) {
            return self.fact(document);
        }
        for &(key, value) in &members {
            match &*key.text()? {
                "facts" if is_result => value.items()?.into_iter().try_for_each(|fact| self.fact(fact))?,
                other if is_result && OTHER_RESULTS.contains(&other) => {}
                _ => {
                    let ty = self.named(key)?;
                    for fields in if value.is_object() { vec![value] } else { value.items()? } {
                        self.insert(ty, fields, &fields.members()?)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether the keys are meant as types: they hold objects and arrays, and one is a type or none is a field.
    fn is_by_type(&self, members: &[Member<'t>]) -> bool {
        let schema = self.values.schema;
        let is_field = |key: Json<'_>| {
            key.text().is_ok_and(|name| type_with(schema, &[&name], &[]).map_or_else(|tie| tie.is_some(), |_| true))
        };
        members.iter().all(|(_, value)| value.is_object() || value.is_array())
            && (members.iter().any(|&(key, _)| self.named(key).is_ok())
                || !members.iter().any(|&(key, _)| is_field(key)))
    }

    fn named(&self, name: Json<'t>) -> Checked<'t, TypeId> {
        type_named(self.values.schema, &name.text()?).map_err(|message| problem(name.0, message))
    }

    fn fact(&mut self, fact: Json<'t>) -> Checked<'t, ()> {
        let mut members = fact.members()?;
        let place_of = |name| members.iter().position(|(key, _)| key.is(name));
        let tag = TYPE_KEYS.into_iter().chain(["insert"]).find_map(place_of);
        let fields = place_of("fields").filter(|&place| members[place].1.is_object());
        if let (Some(tag), Some(fields)) = (tag, fields) {
            if let Some(other) = (0..members.len()).find(|&place| place != tag && place != fields) {
                return Err(problem(members[other].0.0, format!("unexpected key: {FORM}")));
            }
            return self.insert(self.named(members[tag].1)?, fact, &members[fields].1.members()?);
        }
        // `type` may be a field like any other.
        let tagged = tag.map(|tag| (tag, self.named(members[tag].1)));
        let has_type_field = |ty| field_named(&self.values.schema[ty], "type").is_some();
        let ty = match tagged {
            Some((tag, Ok(ty))) if !members[tag].0.is("type") || !self.bare_type.is_some_and(has_type_field) => {
                members.remove(tag);
                ty
            }
            Some((_, Err(unknown))) => match self.bare(fact, &members) {
                Ok(ty) if field_named(&self.values.schema[ty], "type").is_some() => ty,
                _ => return Err(unknown),
            },
            _ => self.bare(fact, &members)?,
        };
        self.insert(ty, fact, &members)
    }

    fn bare(&mut self, fact: Json<'t>, members: &[Member<'t>]) -> Checked<'t, TypeId> {
        if let Some(ty) = self.bare_type {
            return Ok(ty);
        }
        let keys = members.iter().map(|(key, _)| key.text()).collect::<Checked<'t, Vec<_>>>()?;
        let names: Vec<_> = keys.iter().filter_map(|key| self.values.conventions.name_of(key)).collect();
        let ty = type_with(self.values.schema, &names, &[self.stem]).map_err(|tie| match tie {
            Some(complaint) => advise(fact, complaint),
            None => problem(fact.0, format!("this has no type, and no type has its fields: {FORM}")),
        })?;
        Ok(*self.bare_type.insert(ty))
    }

    fn insert(&mut self, ty: TypeId, fact: Json<'t>, members: &[Member<'t>]) -> Checked<'t, ()> {
        let given = self.values.fields(ty, members, 0)?.into_iter();
        let (fields, texts): (Vec<_>, Vec<_>) = given.map(|(field, data, text)| ((field, data), text)).unzip();
        super::insert(self.session, ty, &fields)
            .map_err(|(place, error)| blame(place.map_or(fact, |place| texts[place]).0, error))
    }
}
