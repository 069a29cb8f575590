//! Facts in the rows of spreadsheets.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::FactFile;
use super::names::{TYPE_KEYS, field_named, path, records, type_named, type_with};
use super::values::{Values, kind};
use crate::api::Session;
use crate::diag::{Remarks, nearest};
use crate::notation::{Complaint, Conventions, Kind, Notation, Reading, fold, quoted};
use crate::runtime::RunError;
use crate::script::ScriptError;
use crate::script::error::Problem;
use crate::script::json::Json;
use crate::sheets::{Column, Content, Listing, Reader, Row};
use crate::value::{Data, FieldId, Schema, Type, TypeId};

pub(super) fn insert(
    file: &FactFile<'_>,
    stated: Option<TypeId>,
    session: &mut Session,
    conventions: &Conventions,
) -> Result<Remarks, ScriptError> {
    let network = Arc::clone(&session.engine.network);
    let schema = &network.program.schema;
    let types = records(schema).filter(|&(ty, _)| stated.is_none_or(|stated| stated == ty));
    let fields = types.flat_map(|(_, declaration)| &declaration.fields).map(|field| field.name.as_str());
    let known: HashSet<_> = fields.chain(TYPE_KEYS).map(fold).collect();
    let mut is_known = |name: &str| {
        known.contains(&fold(name)) || name.split_once('.').is_some_and(|(outer, _)| known.contains(&fold(outer)))
    };

    let mut reader = Reader::new(file.name, conventions);
    let sheets = reader.open(file.bytes, &mut is_known);
    for listing in reader.listings(&sheets, &mut is_known) {
        let mut sheet = FactSheet { schema, conventions, listing: &listing, reader: &mut reader };
        sheet.insert(stated, file.stem(), session).map_err(ScriptError::Run)?;
    }
    reader.finish().map_err(ScriptError::Input)
}

/// A column, and the field that it fills in the facts of one type.
struct Target<'a> {
    column: u32,
    path: Vec<(TypeId, FieldId)>,
    ty: &'a Type,
}

struct FactSheet<'a, 'r> {
    schema: &'a Schema,
    conventions: &'a Conventions,
    listing: &'a Listing<'a>,
    reader: &'a mut Reader<'r>,
}

impl<'a> FactSheet<'a, '_> {
    fn insert(&mut self, stated: Option<TypeId>, stem: &str, session: &mut Session) -> Result<(), RunError> {
        let type_column = self.type_column();
        let rows = match type_column {
            Some(column) => self.tagged_rows(column, stated),
            None => {
                let Some(ty) = stated.or_else(|| self.inferred_type(stem)) else { return Ok(()) };
                self.listing.rows.iter().map(|&row| (row, ty)).collect()
            }
        };
        let mut targets = HashMap::default();
        let mut notation = self.listing.notation(self.conventions);
        for &(row, ty) in &rows {
            for target in targets.entry(ty).or_insert_with(|| self.targets(ty, type_column, &rows)).iter() {
                if let Some((text, kind)) =
                    row.content(target.column).and_then(Content::as_text).zip(kind(self.schema, target.ty))
                {
                    notation.observe(text, kind);
                }
            }
        }
        rows.iter().try_for_each(|&(row, ty)| self.insert_row(session, &notation, row, ty, &targets[&ty]))
    }

    /// A column `type` names the types of the rows, if it does so for the first and is no field of that type.
    fn type_column(&self) -> Option<u32> {
        let named = |key: &str| self.listing.columns.iter().find(|column| column.name.eq_ignore_ascii_case(key));
        let is_tag = |column: &&Column| {
            let first = self.listing.rows.first().and_then(|row| row.content(column.index)?.as_text());
            let ty = first.and_then(|name| type_named(self.schema, name).ok());
            ty.is_some_and(|ty| field_named(&self.schema[ty], "type").is_none()) && !self.one_type_fits()
        };
        named(TYPE_KEYS[0]).or_else(|| named(TYPE_KEYS[1]).filter(is_tag)).map(|column| column.index)
    }

    /// Whether one type has a field for every column, `type` among them.
    fn one_type_fits(&self) -> bool {
        let fits = |ty| self.listing.columns.iter().all(|column| path(self.schema, ty, &column.name).is_some());
        records(self.schema).any(|(ty, _)| fits(ty))
    }

    fn tagged_rows(&mut self, column: u32, stated: Option<TypeId>) -> Vec<(&'a Row, TypeId)> {
        let mut rows = Vec::new();
        for &row in &self.listing.rows {
            let named = row.content(column).map(|name| type_named(self.schema, &name.to_string()));
            match named.unwrap_or_else(|| stated.ok_or_else(|| "this row names no type".into())) {
                Ok(ty) => rows.push((row, ty)),
                Err(message) => self.reader.refuse(self.listing.sheet, row, column, Complaint { message, help: None }),
            }
        }
        rows
    }

    fn inferred_type(&mut self, stem: &str) -> Option<TypeId> {
        let Listing { sheet, headings, columns, rows } = self.listing;
        let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
        let inferred = type_with(self.schema, &names, &[sheet.name().unwrap_or(stem), stem]);
        if let Some(tie) = inferred.as_ref().err().filter(|_| !rows.is_empty()) {
            let none = || Complaint::new("no type has these fields", "name them with `--column HEADING=FIELD`");
            self.reader.refuse(sheet, headings, columns[0].index, tie.clone().unwrap_or_else(none));
        }
        inferred.ok()
    }

    fn targets(&mut self, ty: TypeId, type_column: Option<u32>, rows: &[(&Row, TypeId)]) -> Vec<Target<'a>> {
        let Listing { sheet, headings, columns, .. } = self.listing;
        let (mut targets, mut unknown) = (Vec::<Target<'a>>::new(), Vec::new());
        for column in columns.iter().filter(|column| Some(column.index) != type_column) {
            let is_used = || rows.iter().any(|&(row, own)| own == ty && row.content(column.index).is_some());
            match path(self.schema, ty, &column.name) {
                Some(path) if targets.iter().any(|other| other.path.iter().zip(&path).all(|(a, b)| a == b)) => {
                    let message = format!("another column is for the same field as {}", quoted(&column.name));
                    self.reader.refuse(
                        sheet,
                        headings,
                        column.index,
                        Complaint::new(message, "start one's heading with `#`"),
                    );
                }
                Some(path) => {
                    let (owner, field) = path[path.len() - 1];
                    targets.push(Target { column: column.index, path, ty: &self.schema[owner][field].ty });
                }
                None if type_column.is_none() || is_used() => unknown.push(column),
                None => {}
            }
        }
        unknown.into_iter().for_each(|column| self.report_unknown(ty, column, &targets));
        targets
    }

    /// A column is refused if it is nearly the name of a field that has no other, since that is likely a slip.
    fn report_unknown(&mut self, ty: TypeId, column: &Column, targets: &[Target<'_>]) {
        let declaration = &self.schema[ty];
        let unfilled = declaration.field_ids().filter(|&field| targets.iter().all(|target| target.path[0].1 != field));
        let (sheet, headings) = (self.listing.sheet, self.listing.headings);
        let message = format!("{} has no field {}", declaration.name, quoted(&column.name));
        let flags = "name its field with `--column HEADING=FIELD`, or leave it out with `--skip-column HEADING`";
        match nearest(&fold(&column.name), unfilled.map(|field| declaration[field].name.as_str())) {
            Some(meant) => {
                let complaint = Complaint::new(format!("{message}; did you mean `{meant}`?"), flags);
                self.reader.refuse(sheet, headings, column.index, complaint);
            }
            None => {
                let complaint = Complaint::new(format!("{message}, so the column is left out"), flags);
                self.reader.warn(sheet, headings, column.index, complaint);
            }
        }
    }

    fn insert_row(
        &mut self,
        session: &mut Session,
        notation: &Notation<'_>,
        row: &Row,
        ty: TypeId,
        targets: &[Target<'_>],
    ) -> Result<(), RunError> {
        let sheet = self.listing.sheet;
        let (mut fields, mut columns, mut is_sound) = (Vec::new(), Vec::new(), true);
        for target in targets {
            match self.value(notation, row.content(target.column), target.ty) {
                Ok(Some((data, assumption))) => {
                    assumption.into_iter().for_each(|it| self.reader.warn(sheet, row, target.column, it));
                    self.put(&mut fields, &target.path, data);
                    columns.resize(fields.len(), target.column);
                }
                Ok(None) if target.ty.is_nullable() || *target.ty == Type::BOOLEAN => {}
                Ok(None) => {
                    let help = "a field of a boxed type, such as Integer, is null where its cell is blank";
                    self.reader.warn(
                        sheet,
                        row,
                        target.column,
                        Complaint::new("this cell is blank, so its field takes its default", help),
                    );
                }
                Err(mut complaint) => {
                    if !targets.iter().any(|other| self.is_value(notation, row, other)) {
                        complaint.help.iter_mut().for_each(|help| *help += ", or leave the row out with `--skip-row`");
                    }
                    self.reader.refuse(sheet, row, target.column, complaint);
                    is_sound = false;
                }
            }
        }
        match is_sound.then(|| super::insert(session, ty, &fields)) {
            Some(Err((place, error @ RunError::Invalid(_)))) => {
                let complaint = Complaint { message: error.to_string(), help: None };
                self.reader.refuse(sheet, row, place.map_or(0, |place| columns[place]), complaint);
            }
            Some(Err((_, error))) => return Err(error),
            _ => {}
        }
        Ok(())
    }

    /// Whether a cell has a sound value that is not mere text. A row without any may be a note, or hold units.
    fn is_value(&self, notation: &Notation<'_>, row: &Row, target: &Target<'_>) -> bool {
        *target.ty != Type::String && matches!(self.value(notation, row.content(target.column), target.ty), Ok(Some(_)))
    }

    fn value(
        &self,
        notation: &Notation<'_>,
        content: Option<&Content>,
        ty: &Type,
    ) -> Result<Option<Reading>, Complaint> {
        let kind = match (kind(self.schema, ty), content) {
            (Some(kind), _) => kind,
            (_, Some(Content::Text(text))) if text.starts_with(['[', '{']) => return self.nested(notation, text, ty),
            (_, Some(Content::Number(number, _)))
                if number.fract() == 0.0 && number.abs() < 1e15 && *ty == Type::OBJECT =>
            {
                return Ok(Some((Data::Integer(*number as i64), None)));
            }
            (_, Some(Content::Number(..))) => Kind::Fractional,
            (_, Some(Content::Truth(_))) => Kind::Truth,
            _ => Kind::Text,
        };
        self.listing.value(notation, content, kind)
    }

    /// A list, a map or a record, as JSON in one cell.
    fn nested(&self, notation: &Notation<'_>, text: &str, ty: &Type) -> Result<Option<Reading>, Complaint> {
        let values = Values { schema: self.schema, conventions: self.conventions, notation, assumed: None.into() };
        let read = serde_json::from_str::<serde::de::IgnoredAny>(text)
            .map_err(|error| format!("this is not JSON: {error}"))
            .and_then(|_| {
                values.value(Json(text), ty, 0).map_err(|problem| match *problem {
                    Problem::At(_, message) => message,
                    Problem::Run(error) => error.to_string(),
                })
            });
        let data = read.map_err(|message| Complaint { message, help: None })?;
        Ok(data.map(|data| (data, values.assumed.take().map(|(_, assumption)| assumption))))
    }

    /// Puts a value among a fact's fields, within the records that its path leads through.
    fn put(&self, fields: &mut Vec<(FieldId, Data)>, path: &[(TypeId, FieldId)], data: Data) {
        let mut slot = entry(fields, path[0].1);
        for &(owner, field) in &path[1..] {
            if *slot == Data::Null {
                *slot = Data::Map(Vec::new());
            }
            let Data::Map(entries) = slot else { return };
            slot = entry(entries, self.schema[owner][field].name.clone());
        }
        *slot = data;
    }
}

fn entry<K: PartialEq>(entries: &mut Vec<(K, Data)>, key: K) -> &mut Data {
    let place = entries.iter().position(|(other, _)| *other == key).unwrap_or_else(|| {
        entries.push((key, Data::Null));
        entries.len() - 1
    });
    &mut entries[place].1
}
