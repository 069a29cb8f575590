//! What is not known of rules that were read without their classes, rule by rule.

use std::fmt;

use crate::diag::{Diagnostic, Span};

/// Which values an inferred type is given, where its use allows several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    /// The fewest: whole numbers, and no null that the rules do not test for. A witness is then one in any reading.
    Narrow,
    /// The most: fractions, null, and any `equals`. A proof is then one in any reading.
    Wide,
}

/// A part of a rule, or what stands outside all rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Part {
    /// A type, a global, a function or a query.
    Declaration,
    /// What comes before `when`.
    Attributes,
    /// What comes between `when` and `then`.
    Conditions,
    /// What comes after `then`.
    Action,
}

/// What sort of thing the application must supply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NameKind {
    /// A class or an enum.
    Type,
    /// A field, or a getter and a setter.
    Property,
    /// A static field, or a constant of an enum.
    Constant,
    /// A global that no file declares.
    Global,
    /// An imported function, or a static method.
    Function,
    /// A method of an object.
    Method,
    /// What `new` calls.
    Constructor,
}

impl fmt::Display for NameKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["type", "property", "constant", "global", "function", "method", "constructor"][*self as usize])
    }
}

/// A use of a name that only the application can give a meaning.
#[derive(Clone, Debug)]
pub(crate) struct Need {
    pub(crate) kind: NameKind,
    pub(crate) name: String,
    /// The type that a property is taken to have, if its use suggests one.
    pub(crate) guess: Option<String>,
    pub(crate) part: Part,
    pub(crate) span: Span,
}

/// Something that could not be read, or that has no meaning here.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    /// What loading the rules to run them says of it.
    pub(crate) error: Diagnostic,
    pub(crate) part: Part,
    /// Whether the whole part is left out. Otherwise an unknown value stands for the construct.
    pub(crate) is_total: bool,
}

/// What is not known of one rule, with the functions and queries that it calls.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unknown {
    /// The first use of each name in each part.
    pub(crate) needs: Vec<Need>,
    pub(crate) obstacles: Vec<Obstacle>,
    /// Whether the action inserts, changes or deletes a fact whose class its use does not show.
    pub(crate) moves_unknown_fact: bool,
}

impl Unknown {
    /// Why a part is left out, if it is.
    pub(crate) fn loss(&self, part: Part) -> Option<&Obstacle> {
        self.obstacles.iter().find(|obstacle| obstacle.is_total && obstacle.part == part)
    }

    pub(super) fn need(&mut self, need: Need) {
        if !self.needs.iter().any(|known| (known.kind, known.part, &known.name) == (need.kind, need.part, &need.name)) {
            self.needs.push(need);
        }
    }
}

/// What is not known of a rule base. That of one which loads as it is has no entries.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unknowns {
    /// In the order of the program's rules.
    pub(crate) rules: Vec<Unknown>,
    pub(crate) declarations: Unknown,
}
