//! The part of Java's library that rules may use: its signatures for the checker, and its code for the evaluator.
//!
//! It knows values and the heap, and nothing of rules or sessions.

use std::hash::{Hash, Hasher};

use crate::value::{Fault, Heap, Type, Value};

/// What library code may ask of the session that runs it.
pub(crate) trait Context {
    fn heap(&mut self) -> &mut Heap;

    /// Writes to `System.out`.
    fn print(&mut self, text: &str);

    /// Calls a lambda.
    fn apply(&mut self, lambda: Value, arguments: &[Value]) -> Result<Value, Fault>;

    /// Accounts for work whose amount the rules control.
    fn burn(&mut self, fuel: u64) -> Result<(), Fault>;
}

/// The code of a library method. A receiver is the first argument, and the caller has checked that it is not null.
pub(crate) type Code = fn(&mut dyn Context, &[Value]) -> Result<Value, Fault>;

/// A library method, constructor or constant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Builtin {
    /// Unique among builtins, since it is their identity.
    pub(crate) signature: &'static str,
    pub(crate) name: &'static str,
    /// Whether the first argument is a receiver.
    pub(crate) has_receiver: bool,
    /// Whether it changes no existing object, prints nothing, and gives equal results for equal arguments.
    pub(crate) pure: bool,
    pub(crate) code: Code,
}

impl PartialEq for Builtin {
    fn eq(&self, other: &Self) -> bool {
        self.signature == other.signature
    }
}

impl Eq for Builtin {}

impl Hash for Builtin {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.signature.hash(state);
    }
}

/// One overload of a name, with the receiver's type arguments filled in.
#[derive(Clone, Debug)]
pub(crate) struct Overload {
    pub(crate) builtin: Builtin,
    /// Without the receiver.
    pub(crate) parameters: Vec<Type>,
    /// Whether the last parameter stands for any number of arguments, which are passed one by one.
    pub(crate) variadic: bool,
    pub(crate) returns: Type,
}
