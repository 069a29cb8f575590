//! Reading JSON as slices of its text, so that every problem has a position and no number loses digits.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::error::{Checked, Problem, blame, problem};
use crate::eval::Machine;
use crate::value::{self, Data, Primitive, Schema, Type, Value};

/// The text of one well-formed JSON value, without the space around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Json<'a>(pub(super) &'a str);

/// A key, with its quotes, and its value.
pub(super) type Member<'a> = (Json<'a>, Json<'a>);

impl<'a> Json<'a> {
    pub(super) const DEEPEST: usize = 64;

    /// The values that follow one another in a text.
    pub(super) fn all(text: &'a str) -> impl Iterator<Item = Checked<'a, Self>> {
        let values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
        values.map(move |value| {
            value.map(|raw| Self(raw.get())).map_err(|error| {
                let line = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum::<usize>();
                let start = text.floor_char_boundary(line + error.column().saturating_sub(1));
                let message = error.to_string();
                let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
                let message = cause(&text[start..]).unwrap_or(message);
                problem(&text[start..text.ceil_char_boundary(start + 1)], format!("this is not JSON: {message}"))
            })
        })
    }

    pub(super) fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub(super) fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    /// Whether it is this word in quotes.
    #[inline(always)]
    pub(super) fn is(self, word: &str) -> bool {
        self.0.len() == word.len() + 2 && self.0.bytes().skip(1).zip(word.bytes()).all(|(a, b)| a == b)
    }

    fn parse<T: Deserialize<'a>>(self, expected: &str) -> Checked<'a, T> {
        serde_json::from_str(self.0).map_err(|_| problem(self.0, format!("expected {expected}")))
    }

    /// The members of an object, in order.
    pub(super) fn members(self) -> Checked<'a, Vec<Member<'a>>> {
        self.parse::<Members<'a>>("an object").map(|members| members.0)
    }

    pub(super) fn items(self) -> Checked<'a, Vec<Self>> {
        Ok(self.parse::<Vec<&RawValue>>("an array")?.into_iter().map(|item| Self(item.get())).collect())
    }

    #[inline]
    pub(super) fn text(self) -> Checked<'a, Cow<'a, str>> {
        match self.plain_text() {
            Some(text) => Ok(Cow::Borrowed(text)),
            None => self.parse("a string").map(Cow::Owned),
        }
    }

    #[inline]
    pub(super) fn plain_text(self) -> Option<&'a str> {
        self.0.strip_prefix('"')?.strip_suffix('"').filter(|text| text.bytes().all(|byte| byte != b'\\'))
    }

    /// Makes a value of the type on the machine's heap.
    #[inline]
    pub(super) fn import(self, machine: &mut Machine, schema: &Schema, ty: &Type) -> Checked<'a, Value> {
        let shortcut = match ty {
            Type::Primitive(Primitive::Int) => self.0.parse().ok().map(Value::Int),
            Type::Primitive(Primitive::Long) => self.0.parse().ok().map(Value::Long),
            Type::String => self.plain_text().map(|text| machine.heap.string(text)),
            _ => None,
        };
        match shortcut {
            Some(value) => Ok(value),
            None => value::import(machine, &self.data(schema, ty)?, ty).map_err(|fault| blame(self.0, fault)),
        }
    }

    /// The type only decides whether a number with a fraction is a decimal or a double. Importing checks the rest.
    pub(super) fn data(self, schema: &Schema, ty: &Type) -> Checked<'a, Data> {
        self.data_within(schema, ty, 0)
    }

    fn data_within(self, schema: &Schema, ty: &Type, depth: usize) -> Checked<'a, Data> {
        Ok(match self.0.as_bytes().first() {
            Some(b'[' | b'{') if depth == Self::DEEPEST => return Err(self.too_deep()),
            Some(b'[') => {
                let element = if let Type::Array(element) = ty { element } else { ty.argument(0) };
                let items = self.items()?.into_iter().map(|item| item.data_within(schema, element, depth + 1));
                Data::List(items.collect::<Result<_, _>>()?)
            }
            Some(b'{') => {
                let entry = |(key, value): Member<'a>| {
                    let key = key.text()?.into_owned();
                    let field = if let Type::Record(id) = *ty {
                        schema[id].field(&key).map(|f| &schema[id][f].ty)
                    } else {
                        None
                    };
                    Ok((key, value.data_within(schema, field.unwrap_or(ty.argument(1)), depth + 1)?))
                };
                Data::Map(self.members()?.into_iter().map(entry).collect::<Checked<'a, _>>()?)
            }
            Some(b'"') => Data::Text(self.text()?.into_owned()),
            Some(b't' | b'f') => Data::Bool(self.0 == "true"),
            Some(b'n') => Data::Null,
            _ => self.number(ty)?,
        })
    }

    pub(super) fn too_deep(self) -> Box<Problem<'a>> {
        problem(self.0, format!("values nest more than {} deep", Self::DEEPEST))
    }

    fn number(self, ty: &Type) -> Checked<'a, Data> {
        let is_whole = !self.0.contains(['.', 'e', 'E']);
        let is_exact = *ty == Type::Decimal || ty.primitive().is_some_and(|primitive| primitive < Primitive::Float);
        let number = match self.0.parse() {
            Ok(whole) if is_whole => Some(Data::Integer(whole)),
            _ if is_exact || is_whole => self.0.parse().ok().map(Data::Decimal),
            _ => self.0.parse().ok().filter(|real: &f64| real.is_finite()).map(Data::Float),
        };
        number.ok_or_else(|| problem(self.0, "this number is too large"))
    }
}

/// The usual reasons why JSON that was typed or pasted breaks off at this text.
fn cause(rest: &str) -> Option<&'static str> {
    let causes: [(&[&str], _); 5] = [
        (&["//", "/*", "#"], "it has no comments"),
        (&["```"], "remove the code fence around it"),
        (&["'", "“"], "strings take straight double quotes"),
        (&["NaN", "Infinity"], "write this number in quotes, or write null"),
        (&["True", "False", "None"], "write true, false and null"),
    ];
    causes.into_iter().find(|(starts, _)| starts.iter().any(|start| rest.starts_with(start))).map(|(_, cause)| cause)
}

struct Members<'a>(Vec<Member<'a>>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            self.0.push((Json(key.get()), Json(value.get())));
        }
        Ok(self)
    }
}
