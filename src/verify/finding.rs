//! What the verifier has to say about some rules.

use std::fmt;
use std::sync::Arc;

use super::Kind;
use crate::diag::{Severity, Span};
use crate::value::{Data, Record};

/// A rule, as reports name it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleRef {
    /// Its place among [`Report::rules`](super::Report::rules).
    pub index: usize,
    /// Its DRL name or SBVR label.
    pub name: Arc<str>,
    /// The whole rule.
    pub span: Span,
    /// The part that text reports quote: a DRL rule's conditions, or an SBVR rule's sentence.
    pub focus: Span,
}

/// Something that is true of some rules.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// What is true of them.
    pub kind: Kind,
    /// How much it matters.
    pub severity: Severity,
    /// In file order; or, where one rule is at fault, the others and then that rule.
    pub rules: Vec<RuleRef>,
    /// One sentence that names the rules.
    pub message: String,
    /// Facts that show it, checked by the real matcher.
    pub witness: Option<Vec<Record>>,
    /// The values that the witness assumes for globals.
    pub globals: Vec<(String, Data)>,
    /// All that the finding is about, as conditions in the rules' language.
    pub region: Option<String>,
    /// The same, for drawing.
    pub(crate) picture: Option<Picture>,
    /// What follows from the finding, and what it assumes.
    pub notes: Vec<String>,
    /// What it takes for granted of classes and code that were not at hand.
    pub assumptions: Vec<String>,
    /// What to do about it.
    pub help: Option<String>,
}

impl Finding {
    pub(crate) fn new(kind: Kind, severity: Severity, rules: Vec<RuleRef>, message: impl Into<String>) -> Self {
        Self {
            kind,
            severity,
            rules,
            message: message.into(),
            witness: None,
            globals: Vec::new(),
            region: None,
            picture: None,
            notes: Vec::new(),
            assumptions: Vec::new(),
            help: None,
        }
    }

    pub(crate) fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// The names of its rules.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.rules.iter().map(|rule| &*rule.name)
    }

    /// The rule to look at first: the one at fault, or else the last in the file.
    pub fn subject(&self) -> &RuleRef {
        self.rules.last().expect("a finding names a rule")
    }
}

/// One line, such as `warning[conflict]: …`.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]: {}", self.severity, self.kind, self.message)
    }
}

/// Sets of facts side by side, field by field.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Picture {
    /// What each row of an axis shows. The last is the finding's region.
    pub(crate) rows: Vec<String>,
    /// One for each field that is tested.
    pub(crate) axes: Vec<Axis>,
}

/// The values of one field, cut into stretches within which no row changes.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Axis {
    /// The field.
    pub(crate) field: String,
    /// The stretches in order, each in words such as `18 … 64`.
    pub(crate) stretches: Vec<String>,
    /// By row and stretch, whether the row accepts those values.
    pub(crate) accepts: Vec<Vec<bool>>,
}

/// A question that got no answer. The rules may or may not have a finding of this kind.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Undecided {
    /// What was asked.
    pub kind: Kind,
    /// Of which rules.
    pub rules: Vec<RuleRef>,
    /// What stood in the way.
    pub reason: String,
}
