//! Arrays, and the static methods of `Arrays`. A parameter of type `Object` stands for an array of any type.

use super::collection::{length, walk};
use super::comparators::sort;
use super::lists::{self, rearrange};
use super::streams::stream;
use super::{Builtin, Context};
use crate::value::{Access, Class, Fault, Object, Value, equals, to_text};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "Array.length int" |heap, array: Value| length(heap, array)?;
    pure "Array.clone() S" |cx, array: Value| Object::Array(walk(cx, array)?);
    read "Arrays::asList(T...) List<T>" |_, items: &[Value]| fixed(items.to_vec());
    pure "Arrays::asList(T[]) List<T>" |cx, array: Value| fixed(walk(cx, array)?);
    read "Arrays::toString(Object) String" |heap, array: Value| to_text(heap, array)?;
    read "Arrays::deepToString(Object[]) String" |heap, array: Value| to_text(heap, array)?;
    pure "Arrays::equals(Object, Object) boolean" |cx, a: Value, b: Value| {
        a == b || a != Value::Null && b != Value::Null && {
            let (a, b) = (walk(cx, a)?, walk(cx, b)?);
            a.len() == b.len() && a.into_iter().zip(b).all(|(a, b)| equals(cx.heap(), a, b))
        }
    };
    pure "Arrays::stream(T[]) Stream<T>" |cx, array: Value| stream(walk(cx, array)?);
    pure "Arrays::copyOf(T[], int) T[]" |cx, array: Value, to: i32| copy(cx, array, 0, to, Value::Null)?;
    pure "Arrays::copyOf(int[], int) int[]" |cx, array: Value, to: i32| copy(cx, array, 0, to, Value::Int(0))?;
    pure "Arrays::copyOfRange(T[], int, int) T[]" |cx, array: Value, from: i32, to: i32| {
        copy(cx, array, from, to, Value::Null)?
    };
    pure "Arrays::copyOfRange(int[], int, int) int[]" |cx, array: Value, from: i32, to: i32| {
        copy(cx, array, from, to, Value::Int(0))?
    };
    impure "Arrays::sort(Object) void" |cx, array: Value| {
        rearrange(cx, array, |cx, items| sort(cx, items, Value::Null))?
    };
    impure "Arrays::sort(T[], Comparator<T>) void" |cx, array: Value, by: Value| {
        rearrange(cx, array, |cx, items| sort(cx, items, by))?
    };
    impure "Arrays::fill(T[], T) void" |cx, array: Value, item: Value| fill(cx, array, item)?;
    impure "Arrays::fill(boolean[], boolean) void" |cx, array: Value, item: Value| fill(cx, array, item)?;
    impure "Arrays::fill(char[], char) void" |cx, array: Value, item: Value| fill(cx, array, item)?;
    impure "Arrays::fill(int[], int) void" |cx, array: Value, item: Value| fill(cx, array, item)?;
    impure "Arrays::fill(long[], long) void" |cx, array: Value, item: Value| fill(cx, array, item)?;
    impure "Arrays::fill(double[], double) void" |cx, array: Value, item: Value| fill(cx, array, item)?;
};

fn fixed(items: Vec<Value>) -> Object {
    Object::sequence(Class::ArrayList, Access::FixedSize, items)
}

fn fill(cx: &mut dyn Context, array: Value, item: Value) -> Result<(), Fault> {
    rearrange(cx, array, |_, items| Ok(vec![item; items.len()]))
}

fn copy(cx: &mut dyn Context, array: Value, from: i32, to: i32, padding: Value) -> Result<Object, Fault> {
    let items = walk(cx, array)?;
    let length = lists::count(i64::from(to) - i64::from(from))?;
    cx.heap().ensure_room(length.saturating_mul(size_of::<Value>()))?;
    let rest = &items[lists::range(from, items.len() as i32, items.len())?];
    Ok(Object::Array(rest.iter().copied().chain(std::iter::repeat(padding)).take(length).collect()))
}
