//! `Optional` and its primitive twins.

use super::functions::{call, test};
use super::maps::non_null;
use super::objects::required;
use super::{Builtin, Context};
use crate::value::{Class, Fault, Object, Value};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "Optional::empty() Optional<E>" |_| optional(None);
    read "Optional::of(E) Optional<E>" |_, item: Value| optional(Some(required(item, "Optional.of takes no null")?));
    read "Optional::ofNullable(E) Optional<E>" |_, item: Value| optional(Some(item));
    read "Optional.isPresent() boolean" |_, held: Held| held.0.is_some();
    read "Optional.isEmpty() boolean" |_, held: Held| held.0.is_none();
    read "Optional.get() E" |_, held: Held| held.get()?;
    read "Optional.orElseThrow() E" |_, held: Held| held.get()?;
    read "OptionalInt.getAsInt() int" |_, held: Held| held.get()?;
    read "OptionalLong.getAsLong() long" |_, held: Held| held.get()?;
    read "OptionalDouble.getAsDouble() double" |_, held: Held| held.get()?;
    read "Optional.orElse(E) E" |_, held: Held, other: Value| held.0.unwrap_or(other);
    read "OptionalInt.orElse(int) int" |_, held: Held, other: Value| held.0.unwrap_or(other);
    read "OptionalLong.orElse(long) long" |_, held: Held, other: Value| held.0.unwrap_or(other);
    read "OptionalDouble.orElse(double) double" |_, held: Held, other: Value| held.0.unwrap_or(other);
    pure "Optional.orElseGet(Supplier<E>) E" |cx, held: Held, other: Value| {
        held.0.map_or_else(|| call(cx, other, &[]), Ok)?
    };
    pure "Optional.map(Function<E, R>) Optional<R>" |cx, held: Held, change: Value| optional(held.apply(cx, change)?);
    pure "Optional.flatMap(Function<E, Optional<R>>) Optional<R>" |cx, held: Held, change: Value| {
        held.apply(cx, change)?.unwrap_or_else(|| cx.heap().allocate(optional(None)))
    };
    pure "Optional.filter(Predicate<E>) Optional<E>" |cx, held: Held, keep: Value| match held.0 {
        Some(item) if test(cx, keep, item)? => optional(held.0),
        _ => optional(None),
    };
    impure "Optional.ifPresent(Consumer<E>) void" |cx, held: Held, action: Value| held.apply(cx, action).map(drop)?;
};

/// An `Optional`, which is empty for null.
pub(super) fn optional(item: Option<Value>) -> Object {
    Object::Composite(Class::Optional, non_null(item).into_iter().collect())
}

/// What an optional holds.
#[derive(Clone, Copy)]
struct Held(Option<Value>);

parameters! {
    Held, "an Optional", |heap, value| match heap.as_object(value) {
        Some(Object::Composite(class, parts)) if class.extends(Class::Optional) => Some(Held(parts.first().copied())),
        _ => None,
    };
}

impl Held {
    fn get(self) -> Result<Value, Fault> {
        self.0.ok_or_else(|| {
            Fault::of(Class::NoSuchElementException, "the Optional is empty").in_java("No value present")
        })
    }

    fn apply(self, cx: &mut dyn Context, function: Value) -> Result<Option<Value>, Fault> {
        self.0.map(|item| call(cx, function, &[item])).transpose()
    }
}
