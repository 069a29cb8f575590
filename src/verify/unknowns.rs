//! What a report says of the parts of rules that the verifier could not see.

use super::RuleRef;
use crate::diag::Span;
use crate::model::{NameKind, Part};

/// A construct that was not analysed, because verete does not support it or could not read it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NotAnalysed {
    /// The rule that holds it or calls it. A declaration has none.
    pub rule: Option<RuleRef>,
    /// The part of the rule that it bears on.
    pub part: Part,
    /// Whether that whole part was left out. Otherwise an unknown value stood for the construct.
    pub whole: bool,
    /// Whether it is known to be beyond verete. Otherwise it is a mistake, or needs its classes to be understood.
    pub unsupported: bool,
    /// What is wrong with it.
    pub reason: String,
    /// Where it is.
    pub span: Span,
}

/// A name that the application must supply before a rule can run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HostName {
    /// The rule that uses it, by itself or through a function or a query. A declaration has none.
    pub rule: Option<RuleRef>,
    /// What it names.
    pub kind: NameKind,
    /// With its package, if an import gives one; a property or a method with what it belongs to.
    pub name: String,
    /// The type that a property's use suggests.
    pub inferred: Option<String>,
    /// Its first use.
    pub span: Span,
}
