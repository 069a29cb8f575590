//! Cases as JSON objects: one, an array of them, or one on each line.
//!
//! An object holds the fields itself or, as a witness does, under `fields`. Numbers are kept as they were written.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use verete::{Data, Source};

use super::{Case, Problem};

pub(super) fn cases(file: &Source) -> Vec<Result<Case, Problem>> {
    let mut cases = Vec::new();
    for document in serde_json::Deserializer::from_str(file.text()).into_iter::<&RawValue>() {
        match document {
            Ok(document) => {
                let objects = serde_json::from_str(document.get()).unwrap_or_else(|_| vec![document]);
                cases.extend(objects.into_iter().map(|object| case(file, object)));
            }
            Err(error) => cases.push(Err((error.line(), format!("this is not JSON: {error}")))),
        }
    }
    if file.text().trim().is_empty() {
        cases.push(Err((1, "the file is empty; write `[]` for no cases".into())));
    }
    cases
}

fn case(file: &Source, object: &RawValue) -> Result<Case, Problem> {
    // The object is a slice of the text.
    let line = file.position(object.get().as_ptr().addr() - file.text().as_ptr().addr()).line;
    let entries = |object| Entries::of(object).ok_or_else(|| (line, "a case must be an object of fields".to_owned()));
    let mut fields = entries(object)?;
    if let Some(at) = fields.iter().position(|(name, value)| name == "fields" && value.get().starts_with('{')) {
        let inner = entries(fields.remove(at).1)?;
        fields.retain(|(name, value)| (name.as_str(), value.get()) != ("type", "\"case\""));
        fields.extend(inner);
    }
    Ok(Case { line, fields: fields.into_iter().map(|(name, value)| (name, datum(value))).collect() })
}

/// All but a string goes on as its JSON text, which the enforcer reads exactly or refuses.
fn datum(value: &RawValue) -> Data {
    serde_json::from_str::<Option<String>>(value.get()).map_or_else(|_| Data::Text(value.get().into()), Data::from)
}

/// An object's entries. A map would hide a repeated name.
struct Entries<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Entries<'a> {
    fn of(object: &'a RawValue) -> Option<Vec<(String, &'a RawValue)>> {
        serde_json::from_str::<Self>(object.get()).ok().map(|entries| entries.0)
    }
}

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
