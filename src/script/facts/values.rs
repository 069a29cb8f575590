//! Values in JSON, with names and texts that may be spelt as people do.

use std::cell::RefCell;

use super::names::field_named;
use crate::notation::{Complaint, Conventions, Kind, Notation};
use crate::script::error::{Checked, Problem, blame, problem};
use crate::script::json::{Json, Member};
use crate::value::{Data, FieldId, Primitive, Schema, Type, TypeId};

/// What a text is read as in a field of the type, unless the type holds other values.
pub(super) fn kind<'s>(schema: &'s Schema, ty: &Type) -> Option<Kind<'s>> {
    Some(match (ty, ty.primitive()) {
        (Type::String, _) | (_, Some(Primitive::Char)) => Kind::Text,
        (Type::Decimal, _) | (_, Some(Primitive::Float | Primitive::Double)) => Kind::Fractional,
        (_, Some(Primitive::Boolean)) => Kind::Truth,
        (_, Some(_)) => Kind::Whole,
        (Type::Date, _) => Kind::Date,
        (Type::DateTime, _) => Kind::DateTime,
        (Type::Enum(id), _) => Kind::Choice(schema[*id].constants()),
        _ => return None,
    })
}

pub(super) struct Values<'a, 't> {
    pub(super) schema: &'a Schema,
    pub(super) conventions: &'a Conventions,
    pub(super) notation: &'a Notation<'a>,
    /// The first text whose reading needed an assumption.
    pub(super) assumed: RefCell<Option<(Json<'t>, Complaint)>>,
}

/// A field, its value, and the text of that.
pub(super) type Given<'t> = (FieldId, Data, Json<'t>);

impl<'t> Values<'_, 't> {
    /// A blank text, where no text is wanted, leaves its field out.
    pub(super) fn fields(&self, ty: TypeId, members: &[Member<'t>], depth: usize) -> Checked<'t, Vec<Given<'t>>> {
        let (declaration, mut given) = (&self.schema[ty], Vec::<Given<'t>>::new());
        for &(key, value) in members {
            let written = key.text()?;
            let Some(name) = self.conventions.name_of(&written) else { continue };
            let field = match field_named(declaration, name) {
                Some(field) => field,
                None => declaration.field_from(name, FieldId(0)).map_err(|fault| {
                    let help = "name its field with `--column KEY=FIELD`, or leave it out with `--skip-column KEY`";
                    advise(key, Complaint::new(fault.message(), help))
                })?,
            };
            if given.iter().any(|(earlier, ..)| *earlier == field) {
                return Err(problem(key.0, "this field is given twice"));
            }
            given.extend(self.value(value, &declaration[field].ty, depth)?.map(|data| (field, data, value)));
        }
        Ok(given)
    }

    pub(super) fn value(&self, json: Json<'t>, ty: &Type, depth: usize) -> Checked<'t, Option<Data>> {
        let inner = |json, ty| Ok(self.value(json, ty, depth + 1)?.unwrap_or(Data::Null));
        Ok(Some(match (json.0.as_bytes().first(), ty, kind(self.schema, ty)) {
            (Some(b'[' | b'{'), ..) if depth == Json::DEEPEST => return Err(json.too_deep()),
            (Some(b'{'), &Type::Record(id), _) => self.record(json, id, depth + 1)?,
            (Some(b'['), ..) => {
                let element = if let Type::Array(element) = ty { element } else { ty.argument(0) };
                Data::List(json.items()?.into_iter().map(|item| inner(item, element)).collect::<Checked<'t, _>>()?)
            }
            (Some(b'"'), _, Some(kind)) if kind != Kind::Text => return self.spelt(json, json.text()?.trim(), kind),
            (Some(b'0' | b'1'), _, Some(Kind::Truth)) => return self.spelt(json, json.0, Kind::Truth),
            _ => json.data(self.schema, ty)?,
        }))
    }

    /// The fields themselves or, as in the result of a run, `{"type": ..., "fields": {...}}`.
    fn record(&self, json: Json<'t>, mut ty: TypeId, depth: usize) -> Checked<'t, Data> {
        let mut members = json.members()?;
        if let [(first, name), (second, fields)] = members[..]
            && first.is("type")
            && second.is("fields")
            && self.schema[ty].field("fields").is_none()
        {
            let name = name.text()?;
            if self.schema[ty].name != name {
                ty = self.schema.named(&name).map_err(|fault| blame(json.0, fault))?;
            }
            members = fields.members()?;
        }
        let declaration = &self.schema[ty];
        let fields = self
            .fields(ty, &members, depth)?
            .into_iter()
            .map(|(field, data, _)| (declaration[field].name.clone(), data));
        Ok(Data::Record(crate::value::Record::from_fields(declaration.name.clone(), fields.collect())))
    }

    fn spelt(&self, json: Json<'t>, text: &str, kind: Kind<'_>) -> Checked<'t, Option<Data>> {
        if self.notation.is_blank(text) {
            return Ok(None);
        }
        let (data, assumption) = self.notation.read(text, kind).map_err(|complaint| advise(json, complaint))?;
        if let Some(assumption) = assumption {
            self.assumed.borrow_mut().get_or_insert((json, assumption));
        }
        Ok(Some(data))
    }
}

pub(super) fn advise(json: Json<'_>, complaint: Complaint) -> Box<Problem<'_>> {
    problem(json.0, complaint.to_string())
}
