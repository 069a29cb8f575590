//! What can go wrong in a session.

use std::fmt;

use crate::diag::{Diagnostic, Span};
use crate::value::{Data, Fault, Limit};

/// Why a call on a session failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// An action or a condition failed.
    ///
    /// An action keeps the effects that it has had, and its match counts as fired. A condition counts as false. Either
    /// way the session can go on.
    #[error("{0}")]
    Failed(Box<Failure>),
    /// A limit was reached. The session can go on, unless that was in the middle of matching: see [`RunError::Poisoned`].
    #[error("{1}")]
    Limit(Limit, Box<Failure>),
    /// Matching was cut short earlier. The facts can still be read, but nothing else works until a reset.
    #[error("matching was cut short earlier, so the session must be reset")]
    Poisoned,
    /// A name or a value does not fit the rules. Nothing has changed.
    #[error("{0}")]
    Invalid(String),
    /// A handle's fact has been deleted, or belongs to another session. Nothing has changed.
    #[error("the handle names no fact of this session")]
    NoSuchFact,
}

impl RunError {
    /// Where and on what the rules stopped, if that is what happened.
    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Failed(failure) | Self::Limit(_, failure) => Some(failure),
            _ => None,
        }
    }

    pub(super) fn stopped(fault: &Fault, failure: Failure) -> Self {
        match fault.reached() {
            Some(limit) => Self::Limit(limit, failure.into()),
            None => Self::Failed(failure.into()),
        }
    }
}

/// A value from the application that could not be taken in, or one for it that could not be handed out.
impl From<Fault> for RunError {
    fn from(fault: Fault) -> Self {
        let message = fault.message().to_owned();
        match fault.reached() {
            Some(limit) => Self::Limit(limit, Failure { message, rule: None, facts: Vec::new(), place: None }.into()),
            None => Self::Invalid(message),
        }
    }
}

/// Where the rules stopped, and on what.
#[derive(Clone, Debug)]
pub struct Failure {
    pub(super) message: String,
    pub(super) rule: Option<String>,
    pub(super) facts: Vec<Data>,
    /// The span, and its start as text.
    pub(super) place: Option<(Span, String)>,
}

impl Failure {
    /// What went wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The rule or query that was being matched or fired.
    pub fn rule(&self) -> Option<&str> {
        self.rule.as_deref()
    }

    /// The facts that it had matched.
    pub fn facts(&self) -> &[Data] {
        &self.facts
    }

    /// The failure as a message that points into the rule base's sources, if it has a place there.
    pub fn to_diagnostic(&self) -> Option<Diagnostic> {
        let diagnostic = Diagnostic::error("run-time", self.place.as_ref()?.0, self.headline());
        Some(if self.facts.is_empty() { diagnostic } else { diagnostic.with_help(self.matched()) })
    }

    fn headline(&self) -> String {
        match &self.rule {
            Some(rule) => format!("in {rule:?}: {}", self.message),
            None => self.message.clone(),
        }
    }

    fn matched(&self) -> String {
        const LONGEST_FACT: usize = 400;
        let shorten = |fact: String| match fact.char_indices().nth(LONGEST_FACT) {
            Some((end, _)) => format!("{}...", &fact[..end]),
            None => fact,
        };
        let facts: Vec<_> = self.facts.iter().map(|fact| shorten(fact.to_string())).collect();
        format!("it had matched {}", facts.join(", "))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((_, place)) = &self.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.headline())?;
        if self.facts.is_empty() { Ok(()) } else { write!(f, "; {}", self.matched()) }
    }
}
