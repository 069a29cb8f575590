//! From the fields of a case to the values of variables, with what the vocabulary lets one infer.

use super::JudgeError;
use crate::diag::nearest;
use crate::sbvr::read::Document;
use crate::sbvr::variables::{Meaning, Sort, VariableId};
use crate::sbvr::vocabulary::{OTHER_NAME, TermId};
use crate::solve::Rational;
use crate::{Data, Decimal};

/// Keeps the arithmetic on one value cheap.
const MOST_DIGITS: u64 = 100;

#[derive(Clone, Copy)]
pub(super) struct Field {
    meaning: Meaning,
    pub(super) sort: Sort,
    /// None if no rule speaks of it.
    pub(super) variable: Option<VariableId>,
}

impl Field {
    pub(super) fn of(document: &Document, variable: VariableId) -> Self {
        Self {
            meaning: document.variables.meaning(variable),
            sort: document.variables[variable].sort,
            variable: Some(variable),
        }
    }

    pub(super) fn named(document: &Document, name: &str) -> Result<Self, JudgeError> {
        let (meaning, sort) = document.field(name).map_err(|error| {
            let suggestion = error.help.filter(|help| help.starts_with("did you mean"));
            let reason = suggestion.iter().fold(error.message, |reason, suggestion| format!("{reason}; {suggestion}"));
            JudgeError::UnknownField { field: name.into(), reason }
        })?;
        Ok(Self { meaning, sort, variable: document.variables.find(meaning) })
    }

    /// The value as a number, unless it is unknown.
    pub(super) fn read(self, document: &Document, name: &str, data: &Data) -> Result<Option<Rational>, JudgeError> {
        let text = match data {
            Data::Null => return Ok(None),
            Data::Text(text) if text.trim().is_empty() => return Ok(None),
            Data::Text(text) => text.trim().to_owned(),
            Data::Float(number) => number.to_string(),
            other => other.to_string(),
        };
        let (value, expected) = match (self.sort, self.meaning) {
            (Sort::Name, Meaning::Value { term, .. }) => match document.name(&text, term) {
                Some(name) => return Ok(Some((name as i64 + 1).into())),
                None if text.eq_ignore_ascii_case(OTHER_NAME) => return Ok(Some(Rational::ZERO)),
                None => (None, names(document, term, &text)),
            },
            (Sort::Count, _) => {
                let is_count = |count: &Rational| count.to_i64().is_some_and(|count| count >= 0);
                (whole(&text).filter(is_count), "a count: a whole number, 0 or more".into())
            }
            (Sort::Integer, _) => (whole(&text), "a whole number without separators".into()),
            (Sort::Decimal, _) => (number(&text), "a number such as 1234.5, without separators or a unit".into()),
            _ => (truth(&text), "yes or no".into()),
        };
        let shown = || format!("{:?}", &text[..text.floor_char_boundary(60)]);
        value.map(Some).ok_or_else(|| JudgeError::BadValue { field: name.into(), value: shown(), expected })
    }
}

fn truth(text: &str) -> Option<Rational> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "y" | "1" => Some(Rational::ONE),
        "false" | "no" | "n" | "0" => Some(Rational::ZERO),
        _ => None,
    }
}

fn number(text: &str) -> Option<Rational> {
    let Decimal(decimal) = text.replace('−', "-").parse().ok()?;
    (decimal.digits().max(decimal.fractional_digit_count().unsigned_abs()) <= MOST_DIGITS)
        .then(|| Rational::from(&decimal))
}

/// Refuses `1.000`, which is a thousand in much of the world.
fn whole(text: &str) -> Option<Rational> {
    number(text).filter(|number| number.is_integer() && !text.ends_with(".000"))
}

fn names(document: &Document, term: TermId, written: &str) -> String {
    let vocabulary = &document.vocabulary;
    let names = vocabulary.names.iter().filter(|name| vocabulary.can_take(term, name)).map(|name| name.text.as_str());
    let example = nearest(written, names.clone()).or(names.clone().next()).unwrap_or(OTHER_NAME);
    format!("a declared name such as `{example}`, or `{OTHER_NAME}`")
}

/// Pairs of a variable and one that it implies, directly or not.
pub(super) struct Inference(Vec<(VariableId, VariableId)>);

impl Inference {
    pub(super) fn new(document: &Document) -> Self {
        let variables = &document.variables;
        let implied =
            |(id, _)| variables.closure(variables[id].implies.iter().copied()).into_iter().map(move |wide| (id, wide));
        Self(variables.iter().flat_map(implied).collect())
    }

    /// Fills in the unknown values that the known ones settle, and takes each thing to be present unless it is denied.
    pub(super) fn complete(&self, document: &Document, values: &mut [Option<Rational>]) -> Result<(), JudgeError> {
        let variables = &document.variables;
        for &(narrow, wide) in &self.0 {
            if let (Some(part), Some(all)) = (&values[narrow.0], &values[wide.0])
                && part > all
                && (all.is_zero() || variables[wide].sort == Sort::Count)
            {
                let spell = |id: VariableId, value: &Rational| match variables[id].sort.is_boolean() {
                    true => format!("`{}` is {}", variables[id].label, !value.is_zero()),
                    false => format!("`{}` is {value}", variables[id].label),
                };
                return Err(JudgeError::Inconsistent(format!(
                    "{}, although {}",
                    spell(narrow, part),
                    spell(wide, all)
                )));
            }
        }
        for &(narrow, wide) in &self.0 {
            match (&values[narrow.0], &values[wide.0]) {
                (Some(part), None) if !part.is_zero() && variables[wide].sort.is_boolean() => {
                    values[wide.0] = Some(Rational::ONE)
                }
                (None, Some(all)) if all.is_zero() => values[narrow.0] = Some(Rational::ZERO),
                _ => {}
            }
        }
        for (thing, _) in variables.iter().filter(|(_, variable)| variable.sort == Sort::Thing) {
            values[thing.0].get_or_insert(Rational::ONE);
        }
        Ok(())
    }
}
