//! Files of facts.

use super::error::{Checked, Excerpt, not_text, problem};
use super::json::Json;
use super::{Player, ScriptError};
use crate::diag::Source;

/// The keys of a run's result beside its facts, so that one run's output can be the next one's input.
const OTHER_RESULTS: [&str; 3] = ["fired", "output", "queries"];

impl Player<'_> {
    /// Inserts the facts of a JSON file, in order. It holds one or more of these, as JSON Lines does:
    ///
    /// - a fact, `{"type": "Order", "fields": {"total": 12}}`;
    /// - an array of facts, alone or as `{"facts": [...]}`;
    /// - facts by type, `{"Order": [{"total": 12}], "Shop": {"open": true}}`.
    ///
    /// # Errors
    /// At the first fact that is malformed or does not fit the rules.
    pub fn insert_facts(&mut self, source: &Source) -> Result<(), ScriptError> {
        let text = source.text();
        let result = match source.damage() {
            Some(offset) => Err(not_text(text, offset)),
            None => Json::all(text).try_for_each(|value| self.insert_document(value?)),
        };
        result.map_err(|problem| Excerpt { name: source.name(), lines_before: 0, text }.error(*problem))
    }

    fn insert_document<'a>(&mut self, document: Json<'a>) -> Checked<'a, ()> {
        if document.is_array() {
            return document.items()?.into_iter().try_for_each(|fact| self.insert_fact(fact));
        }
        let members = document.members()?;
        let has = |name: &str| members.iter().any(|(key, _)| key.is(name));
        if has("type") || has("insert") {
            return self.insert_fact(document);
        }
        let is_result = has("facts") && self.network.program.schema.named("facts").is_err();
        for &(key, value) in &members {
            match &*key.text()? {
                "facts" if is_result => value.items()?.into_iter().try_for_each(|fact| self.insert_fact(fact))?,
                other if is_result && OTHER_RESULTS.contains(&other) => {}
                _ => {
                    for fields in if value.is_object() { vec![value] } else { value.items()? } {
                        self.insert(key, &fields.members()?)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn insert_fact<'a>(&mut self, fact: Json<'a>) -> Checked<'a, ()> {
        const FORM: &str = r#"a fact is written {"type": "Order", "fields": {...}}"#;
        let (mut type_name, mut fields) = (None, Vec::new());
        for (key, value) in fact.members()? {
            match &*key.text()? {
                "type" | "insert" if type_name.is_none() => type_name = Some(value),
                "fields" => fields.extend(value.members()?),
                _ => return Err(problem(key.0, format!("unexpected key: {FORM}"))),
            }
        }
        self.insert(type_name.ok_or_else(|| problem(fact.0, format!("this has no type: {FORM}")))?, &fields).map(drop)
    }
}
