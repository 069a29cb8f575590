//! Why an expression could not be computed.

use super::{Class, Heap, Object, Value};
use crate::diag::Span;

/// What Java would throw, or a limit that was reached. One pointer wide, so that results stay in registers.
#[derive(Clone, Debug)]
pub(crate) struct Fault(Box<Detail>);

#[derive(Clone, Debug)]
struct Detail {
    limit: Option<Limit>,
    message: String,
    span: Option<Span>,
    exception: Exception,
}

/// What `catch` sees of a fault.
#[derive(Clone, Debug)]
enum Exception {
    /// Nothing: Java would not have failed here.
    None,
    /// An exception of this class, with Java's message if that is known.
    Of(Class, Option<String>),
    /// One that the rules have made. No garbage is collected while they run.
    Thrown(Class, Value),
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
        Self::of(Class::RuntimeException, message)
    }

    /// A fault for which Java throws an exception of this class.
    #[cold]
    pub(crate) fn of(class: Class, message: impl Into<String>) -> Self {
        Self::with(None, Exception::Of(class, None), message.into())
    }

    /// Java's `NullPointerException`.
    #[cold]
    pub(crate) fn null(message: impl Into<String>) -> Self {
        Self::of(Class::NullPointerException, message)
    }

    /// A fault for a value that cannot be used as it is: one of null, or else of a cast.
    #[cold]
    pub(crate) fn misfit(value: Value, message: impl Into<String>) -> Self {
        if value == Value::Null { Self::null(message) } else { Self::of(Class::ClassCastException, message) }
    }

    #[cold]
    pub(crate) fn division_by_zero() -> Self {
        Self::of(Class::ArithmeticException, "division by zero").in_java("/ by zero")
    }

    /// Something that Java could do. No `catch` may hide that it was not done.
    #[cold]
    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::with(None, Exception::None, message.into())
    }

    #[cold]
    pub(crate) fn thrown(class: Class, exception: Value, message: String) -> Self {
        Self::with(None, Exception::Thrown(class, exception), message)
    }

    #[cold]
    pub(crate) fn limit(limit: Limit, message: impl Into<String>) -> Self {
        Self::with(Some(limit), Exception::None, message.into())
    }

    fn with(limit: Option<Limit>, exception: Exception, message: String) -> Self {
        Self(Box::new(Detail { limit, message, span: None, exception }))
    }

    /// Gives the text of `getMessage()`, for rules that catch the fault.
    #[cold]
    pub(crate) fn in_java(mut self, message: impl Into<String>) -> Self {
        if let Exception::Of(_, own) = &mut self.0.exception {
            *own = Some(message.into());
        }
        self
    }

    /// Gives an exception a more exact class.
    #[cold]
    pub(crate) fn narrowed(mut self, class: Class) -> Self {
        if let Exception::Of(own, _) = &mut self.0.exception {
            *own = class;
        }
        self
    }

    /// The class of its exception, if it can be caught.
    pub(crate) fn class(&self) -> Option<Class> {
        match self.0.exception {
            Exception::None => None,
            Exception::Of(class, _) | Exception::Thrown(class, _) => Some(class),
        }
    }

    /// The object that a `catch` gets.
    pub(crate) fn exception(&self, heap: &mut Heap) -> Value {
        match &self.0.exception {
            Exception::None => Value::Null,
            Exception::Thrown(_, exception) => *exception,
            Exception::Of(class, message) => {
                let message = heap.string(message.as_ref().unwrap_or(&self.0.message));
                heap.allocate(Object::Composite(*class, vec![message, Value::Null]))
            }
        }
    }

    #[cold]
    pub(crate) fn too_deep() -> Self {
        Self::limit(Limit::Depth, format!("a value holds itself, or is nested more than {} deep", super::DEEPEST))
    }

    /// Gives the fault a place, unless an inner expression has done so.
    #[cold]
    pub(crate) fn at(mut self, span: Span) -> Self {
        self.place(span);
        self
    }

    /// Like [`Fault::at`], where the result that holds the fault should not be moved.
    #[cold]
    pub(crate) fn place(&mut self, span: Span) {
        self.0.span.get_or_insert(span);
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
