//! What can go wrong with a script or a file of facts.

use crate::diag::{Diagnostic, InputError, Remarks, Severity, Source, Sources, Span};
use crate::runtime::RunError;

/// Why a script or a file of facts could not be played to its end. What came before the failure has been done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ScriptError {
    /// The input is malformed, ambiguous, or does not fit the rules.
    #[error(transparent)]
    Input(InputError),
    /// The rules failed, or reached a limit.
    #[error(transparent)]
    Run(RunError),
    /// The input could not be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// A problem with a part of the input, before it has been given a position.
pub(super) enum Problem<'a> {
    /// The part of the text, and what is wrong with it.
    At(&'a str, String),
    Run(RunError),
}

pub(super) type Checked<'a, T> = Result<T, Box<Problem<'a>>>;

#[cold]
pub(super) fn problem(part: &str, message: impl Into<String>) -> Box<Problem<'_>> {
    Box::new(Problem::At(part, message.into()))
}

/// Blames a part of the input for an error that is not the rules' own.
#[cold]
pub(super) fn blame(part: &str, error: impl Into<RunError>) -> Box<Problem<'_>> {
    match error.into() {
        error @ (RunError::Invalid(_) | RunError::NoSuchFact) => problem(part, error.to_string()),
        error => Box::new(Problem::Run(error)),
    }
}

/// The text has a replacement character at `offset`.
pub(super) fn not_text(text: &str, offset: usize) -> Box<Problem<'_>> {
    problem(&text[offset..text.ceil_char_boundary(offset + 1)], "these bytes are not UTF-8; save the file as UTF-8")
}

/// Some consecutive lines of an input.
pub(super) struct Excerpt<'a> {
    pub(super) name: &'a str,
    pub(super) lines_before: usize,
    pub(super) text: &'a str,
}

impl Excerpt<'_> {
    pub(super) fn error(&self, problem: Problem<'_>) -> ScriptError {
        match problem {
            Problem::Run(error) => ScriptError::Run(error),
            Problem::At(part, message) => ScriptError::Input(InputError(self.remark(Severity::Error, part, message))),
        }
    }

    /// `part` lies within the text. A script is not kept in memory, so blank lines stand for the earlier ones.
    pub(super) fn remark(&self, severity: Severity, part: &str, message: String) -> Remarks {
        let start = self.lines_before + part.as_ptr().addr().saturating_sub(self.text.as_ptr().addr());
        let first_line = part.lines().next().unwrap_or_default();
        let mut sources = Sources::default();
        let source = sources.add(Source::new(self.name, "\n".repeat(self.lines_before) + self.text));
        let span = Span::new(source, start..start + first_line.len());
        Remarks { diagnostics: vec![Diagnostic::new(severity, "bad-input", span, message)], sources }
    }
}
