//! The part of Java's library that rules may use: its signatures for the checker, and its code for the evaluator.
//!
//! It knows values and the heap, and nothing of rules or sessions.
//!
//! # For the checker
//!
//! - Names: [`class`], [`class_names`], [`member_names`].
//! - Members: [`resolve`] for methods and constructors, [`constant`] for static fields and an array's `length`.
//!   Enum constants, those of library enums too, are in the schema.
//! - Types: [`assignable`], [`castable`], [`promote`], [`common_type`], [`element_type`], [`lambda_signature`].
//! - Operators: [`WordOperator`], [`check_pattern`], [`index`], [`store`], [`array_of`], [`array_filled`].
//!
//! A call with lambdas takes two rounds. The first describes them as [`Argument::Lambda`] with no result, and generic
//! calls such as `Collectors.toList()` as [`Argument::Pending`]; the overload's parameters then say what each must be.
//! The second round, with the types that they turned out to have, gives the call's exact type.

#[macro_use]
mod member;

mod adjusters;
mod aggregates;
mod arrays;
mod atomics;
mod big_integers;
mod catalogue;
mod characters;
mod collection;
mod collections;
mod collectors;
mod comparators;
mod date_formats;
mod dates;
mod decimals;
mod deques;
mod exceptions;
mod fares;
mod format;
mod functions;
mod iterators;
mod legacy_dates;
mod lists;
mod maps;
mod matchers;
mod math;
mod moment;
mod mvel;
mod number_formats;
mod numbers;
mod objects;
mod occurrences;
mod operators;
mod optionals;
mod overloads;
mod patterns;
mod periods;
mod sorted;
mod streams;
mod string_builder;
mod strings;
mod surroundings;
mod tables;
#[cfg(test)]
mod tests;
mod times;
mod typing;
mod utf16;

use std::hash::{Hash, Hasher};

pub(crate) use aggregates::{Journal, statistic};
pub(crate) use big_integers::{from_big_integer, to_big_integer};
pub(crate) use catalogue::{class, class_names, member_names};
pub(crate) use fares::Fare;
pub(crate) use legacy_dates::epoch_millis;
pub(crate) use mvel::{emptiness, late_arithmetic};
pub(crate) use objects::class_text;
pub(crate) use operators::{WordOperator, array_filled, array_of, index, store};
pub(crate) use overloads::{Argument, Callee, Unresolved, constant, resolve};
pub(crate) use patterns::check_pattern;
pub(crate) use surroundings::{Generator, Surroundings, global_access};
pub(crate) use typing::{LambdaSignature, assignable, castable, common_type, element_type, lambda_signature, promote};

use crate::value::{Fault, Heap, Type, TypeId, Value};

/// What library code may ask of the session that runs it.
pub(crate) trait Context {
    fn heap(&mut self) -> &mut Heap;

    /// Writes to `System.out`.
    fn print(&mut self, text: &str);

    /// Calls a lambda.
    fn apply(&mut self, lambda: Value, arguments: &[Value]) -> Result<Value, Fault>;

    /// Accounts for work whose amount the rules control.
    fn burn(&mut self, fuel: u64) -> Result<(), Fault>;

    /// A global, by its place, after giving it a value if there is one.
    fn global(&mut self, _place: usize, _value: Option<Value>) -> Result<Value, Fault> {
        Err(Fault::new("there are no globals here"))
    }

    /// The clock and the source of chance, which only a session has.
    fn surroundings(&mut self) -> Result<&mut Surroundings, Fault> {
        Err(Fault::new("there is no clock here"))
    }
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
    /// Whether it changes no existing object, prints nothing, and gives equal results for equal arguments, so long
    /// as the lambdas that it is given do likewise. The result may be a new mutable object, so it is no constant.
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
    /// Without the receiver. The checker converts each argument to its parameter's type.
    pub(crate) parameters: Vec<Type>,
    /// Whether the last parameter stands for any number of arguments, which are passed one by one.
    pub(crate) variadic: bool,
    pub(crate) returns: Type,
    /// Whether `returns` comes from a type argument, which a raw type can belie: the result then needs a checked cast.
    pub(crate) needs_cast: bool,
    /// For an enum's `values` and `valueOf`: constant 0 of this enum goes before the arguments, to name the enum.
    pub(crate) enum_type: Option<TypeId>,
}
