//! The functional interfaces, and the recipes that stand for comparators and collectors.

use super::member::{Outcome, read, unexpected};
use super::{Builtin, Context};
use crate::value::{Class, Fault, Heap, Limit, Object, Value};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "Function::identity() Function<T, T>" |_| Object::Composite(Class::Function, Vec::new());
    impure "Function.apply(T) R" |cx, function: Value, all: &[Value]| call(cx, function, all)?;
    impure "BiFunction.apply(T, U) R" |cx, function: Value, all: &[Value]| call(cx, function, all)?;
    impure "Predicate.test(T) boolean" |cx, function: Value, item: Value| test(cx, function, item)?;
    impure "BiPredicate.test(T, U) boolean" |cx, function: Value, all: &[Value]| {
        call(cx, function, all).and_then(|verdict| read::<bool>(cx.heap(), verdict))?
    };
    impure "Consumer.accept(T) void" |cx, function: Value, all: &[Value]| call(cx, function, all).map(drop)?;
    impure "BiConsumer.accept(T, U) void" |cx, function: Value, all: &[Value]| call(cx, function, all).map(drop)?;
    impure "Supplier.get() T" |cx, function: Value| call(cx, function, &[])?;
};

/// Calls a lambda, or `Function.identity()`.
pub(super) fn call(cx: &mut dyn Context, function: Value, arguments: &[Value]) -> Result<Value, Fault> {
    let heap = &*cx.heap();
    match (heap.as_object(function), arguments) {
        (Some(Object::Lambda(..)), _) => cx.apply(function, arguments),
        (Some(Object::Composite(Class::Function, _)), &[argument]) => Ok(argument),
        _ => Err(unexpected(heap, function, "a lambda")),
    }
}

pub(super) fn test(cx: &mut dyn Context, predicate: Value, item: Value) -> Result<bool, Fault> {
    call(cx, predicate, &[item]).and_then(|verdict| read(cx.heap(), verdict))
}

/// A comparator or a collector that the library made: which step it is, and up to four ingredients.
pub(super) struct Recipe {
    pub(super) step: usize,
    pub(super) parts: [Value; 4],
    /// How many recipes it is made of, itself included.
    size: i64,
}

impl Recipe {
    /// Recipes are followed by recursion, so their size is bounded.
    const LARGEST: i64 = 32;

    /// Puts one on the heap. Missing ingredients are null.
    pub(super) fn make(heap: &mut Heap, class: Class, step: usize, parts: &[Value]) -> Result<Value, Fault> {
        let size =
            1 + parts.iter().filter_map(|&part| Self::of(heap, class, part)).map(|inner| inner.size).sum::<i64>();
        if size > Self::LARGEST {
            return Err(Fault::limit(
                Limit::Depth,
                format!("a {} has more than {} steps", class.name(), Self::LARGEST),
            ));
        }
        let head = [Value::Long(step as i64), Value::Long(size)];
        Object::Composite(class, head.iter().chain(parts).copied().collect()).into_value(heap)
    }

    pub(super) fn of(heap: &Heap, class: Class, value: Value) -> Option<Self> {
        match heap.as_object(value)? {
            Object::Composite(actual, parts) if *actual == class => Some(Self {
                step: parts[0].whole()? as usize,
                size: parts[1].whole()?,
                parts: [2, 3, 4, 5].map(|index| parts.get(index).copied().unwrap_or_default()),
            }),
            _ => None,
        }
    }
}

/// Declares the steps of a kind of recipe, with `make` and `of` to write and read one.
macro_rules! steps {
    ($class:ident: $($step:ident),*) => {
        #[derive(Clone, Copy, PartialEq)]
        enum Step {
            $($step),*
        }

        impl Step {
            fn make(self, heap: &mut Heap, parts: &[Value]) -> Result<Value, Fault> {
                Recipe::make(heap, Class::$class, self as usize, parts)
            }

            fn of(heap: &Heap, value: Value) -> Option<(Self, [Value; 4])> {
                Recipe::of(heap, Class::$class, value).map(|recipe| ([$(Self::$step),*][recipe.step], recipe.parts))
            }
        }
    };
}

pub(super) use steps;
