//! Why an expression could not be computed.

use crate::diag::Span;

/// What Java would throw, or a limit that was reached. One pointer wide, so that results stay in registers.
#[derive(Clone, Debug)]
pub(crate) struct Fault(Box<Detail>);

#[derive(Clone, Debug)]
struct Detail {
    limit: Option<Limit>,
    message: String,
    span: Option<Span>,
}

/// A resource whose use is bounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Firings in one call.
    Firings,
    /// Steps of work in one call: loop turns, calls and join candidates.
    Fuel,
    /// Bytes of values and partial matches.
    Memory,
    /// Nested calls of functions, or nested values.
    Depth,
    /// The session's deadline.
    Deadline,
    /// The application's patience: it has cancelled the call.
    Cancelled,
}

impl Fault {
    /// The message says what went wrong in the user's terms, such as "division by zero".
    #[cold]
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Detail { limit: None, message: message.into(), span: None }))
    }

    #[cold]
    pub(crate) fn limit(limit: Limit, message: impl Into<String>) -> Self {
        Self(Box::new(Detail { limit: Some(limit), message: message.into(), span: None }))
    }

    #[cold]
    pub(crate) fn too_deep() -> Self {
        Self::limit(Limit::Depth, format!("a value holds itself, or is nested more than {} deep", super::DEEPEST))
    }

    /// Gives the fault a place, unless an inner expression has done so.
    #[cold]
    pub(crate) fn at(mut self, span: Span) -> Self {
        self.0.span.get_or_insert(span);
        self
    }

    pub(crate) fn reached(&self) -> Option<Limit> {
        self.0.limit
    }

    pub(crate) fn message(&self) -> &str {
        &self.0.message
    }

    pub(crate) fn span(&self) -> Option<Span> {
        self.0.span
    }
}
