//! Streams. Each operation runs at once over all items, and leaves its input as it was.

use std::cmp::Ordering::{self, Greater, Less};

use super::collection::{find, keys, walk};
use super::collectors::collect;
use super::comparators::{extreme, sort};
use super::functions::{call, test};
use super::lists::{count, read_only};
use super::member::{read, unexpected};
use super::optionals::optional;
use super::{Builtin, Context, tables};
use crate::value::{Class, Fault, Heap, Object, Operator, Value, arithmetic};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "Stream::of(T...) Stream<T>" |_, items: &[Value]| stream(items.to_vec());
    pure "Stream::of(T[]) Stream<T>" |cx, array: Value| stream(walk(cx, array)?);
    read "Stream::empty() Stream<T>" |_| stream(Vec::new());
    pure "Stream::concat(Stream<T>, Stream<T>) Stream<T>" |cx, a: Value, b: Value| {
        stream([items(cx, a)?, items(cx, b)?].concat())
    };

    pure "Stream.filter(Predicate<E>) S" |cx, all: Value, keep: Value| {
        let items = items(cx, all)?;
        let kept = |item| test(cx, keep, item).map(|keep| keep.then_some(item)).transpose();
        stream(items.into_iter().filter_map(kept).collect::<Result<_, _>>()?)
    };
    pure "Stream.map(Function<E, R>) Stream<R>" |cx, all: Value, change: Value| mapped(cx, all, change)?;
    pure "Stream.mapToObj(Function<E, R>) Stream<R>" |cx, all: Value, change: Value| mapped(cx, all, change)?;
    pure "Stream.flatMap(Function<E, Stream<R>>) Stream<R>" |cx, all: Value, change: Value| flat_map(cx, all, change)?;
    impure "Stream.peek(Consumer<E>) S" |cx, all: Value, action: Value| mapped(cx, all, action).map(|_| all)?;
    pure "Stream.sorted() S" |cx, all: Value| {
        items(cx, all).and_then(|items| sort(cx, items, Value::Null)).map(stream)?
    };
    pure "Stream.sorted(Comparator<E>) S" |cx, all: Value, by: Value| {
        items(cx, all).and_then(|items| sort(cx, items, by)).map(stream)?
    };
    pure "Stream.distinct() S" |cx, all: Value| {
        let (items, heap) = (items(cx, all)?, &*cx.heap());
        stream(tables::frozen(heap, Class::Set, keys(&items)).ordered(heap).into_iter().map(|(item, _)| item).collect())
    };
    pure "Stream.limit(long) S" |cx, all: Value, n: i64| stream(items(cx, all)?.into_iter().take(count(n)?).collect());
    pure "Stream.skip(long) S" |cx, all: Value, n: i64| stream(items(cx, all)?.into_iter().skip(count(n)?).collect());

    impure "Stream.forEach(Consumer<E>) void" |cx, all: Value, action: Value| mapped(cx, all, action).map(drop)?;
    impure "Stream.forEachOrdered(Consumer<E>) void" |cx, all: Value, action: Value| mapped(cx, all, action).map(drop)?;
    pure "Stream.count() long" |cx, all: Value| items(cx, all)?.len() as i64;
    pure "Stream.anyMatch(Predicate<E>) boolean" |cx, all: Value, wanted: Value| any(cx, all, wanted, true)?;
    pure "Stream.allMatch(Predicate<E>) boolean" |cx, all: Value, wanted: Value| !any(cx, all, wanted, false)?;
    pure "Stream.noneMatch(Predicate<E>) boolean" |cx, all: Value, wanted: Value| !any(cx, all, wanted, true)?;
    pure "Stream.findFirst() Optional<E>" |cx, all: Value| optional(items(cx, all)?.first().copied());
    pure "Stream.findAny() Optional<E>" |cx, all: Value| optional(items(cx, all)?.first().copied());
    pure "Stream.min(Comparator<E>) Optional<E>" |cx, all: Value, by: Value| optional(best(cx, all, by, Less)?);
    pure "Stream.max(Comparator<E>) Optional<E>" |cx, all: Value, by: Value| optional(best(cx, all, by, Greater)?);
    pure "Stream.reduce(BinaryOperator<E>) Optional<E>" |cx, all: Value, combine: Value| {
        optional(reduce(cx, all, None, combine)?)
    };
    pure "Stream.reduce(E, BinaryOperator<E>) E" |cx, all: Value, start: Value, combine: Value| {
        reduce(cx, all, Some(start), combine)?
    };
    pure "Stream.collect(Collector<E, R>) R" |cx, all: Value, how: Value| {
        items(cx, all).and_then(|items| collect(cx, items, how))?
    };
    pure "Stream.toList() List<E>" |cx, all: Value| read_only(items(cx, all)?);
    pure "Stream.toArray() Object[]" |cx, all: Value| Object::Array(items(cx, all)?);

    pure "IntStream::range(int, int) IntStream" |cx, from: i64, to: i64| {
        range(cx, from, to - 1, |n| Value::Int(n as i32))?
    };
    pure "IntStream::rangeClosed(int, int) IntStream" |cx, from: i64, to: i64| {
        range(cx, from, to, |n| Value::Int(n as i32))?
    };
    pure "LongStream::range(long, long) LongStream" |cx, from: i64, to: i64| {
        if from < to { range(cx, from, to - 1, Value::Long)? } else { stream(Vec::new()) }
    };
    pure "LongStream::rangeClosed(long, long) LongStream" |cx, from: i64, to: i64| range(cx, from, to, Value::Long)?;
    read "CharSequence.chars() IntStream" |_, text: &str| {
        stream(text.encode_utf16().map(|unit| Value::Int(unit.into())).collect())
    };
};

/// The members that the three streams of primitives each have.
macro_rules! primitive_stream {
    ($name:literal, $primitive:literal, $boxed:literal, $optional:ident, $zero:expr) => {
        members! {
            read $name "Stream::of(" $primitive "...) S" |_, items: &[Value]| stream(items.to_vec());
            pure "Arrays::stream(" $primitive "[]) " $name "Stream" |cx, array: Value| stream(walk(cx, array)?);
            pure "Stream.mapTo" $name "(To" $name "Function<E>) " $name "Stream" |cx, all: Value, change: Value| {
                mapped(cx, all, change)?
            };
            pure $name "Stream.map(To" $name "Function<" $boxed ">) S" |cx, all: Value, change: Value| {
                mapped(cx, all, change)?
            };
            read $name "Stream.boxed() Stream<" $boxed ">" |_, all: Value| all;
            pure $name "Stream.toArray() " $primitive "[]" |cx, all: Value| Object::Array(items(cx, all)?);
            pure $name "Stream.sum() " $primitive |cx, all: Value| {
                items(cx, all).and_then(|items| sum(cx.heap(), &items, $zero))?
            };
            pure $name "Stream.average() OptionalDouble" |cx, all: Value| {
                let items = items(cx, all)?;
                holding(Class::OptionalDouble, average(cx.heap(), &items)?.map(Value::Double))
            };
            pure $name "Stream.min() Optional" $name |cx, all: Value| {
                holding(Class::$optional, best(cx, all, Value::Null, Less)?)
            };
            pure $name "Stream.max() Optional" $name |cx, all: Value| {
                holding(Class::$optional, best(cx, all, Value::Null, Greater)?)
            };
            pure $name "Stream.findFirst() Optional" $name |cx, all: Value| {
                holding(Class::$optional, items(cx, all)?.first().copied())
            };
            pure $name "Stream.reduce(" $primitive ", BinaryOperator<" $boxed ">) " $primitive
                |cx, all: Value, start: Value, by: Value| reduce(cx, all, Some(start), by)?;
        }
    };
}

pub(super) const INT: &[Builtin] = primitive_stream!("Int", "int", "Integer", OptionalInt, Value::Int(0));
pub(super) const LONG: &[Builtin] = primitive_stream!("Long", "long", "Long", OptionalLong, Value::Long(0));
pub(super) const DOUBLE: &[Builtin] =
    primitive_stream!("Double", "double", "Double", OptionalDouble, Value::Double(0.0));

pub(super) fn stream(items: Vec<Value>) -> Object {
    Object::Composite(Class::Stream, items)
}

fn holding(class: Class, item: Option<Value>) -> Object {
    Object::Composite(class, item.into_iter().collect())
}

fn items(cx: &mut dyn Context, stream: Value) -> Result<Vec<Value>, Fault> {
    let heap = &*cx.heap();
    let Some(Object::Composite(Class::Stream, items)) = heap.as_object(stream) else {
        return Err(unexpected(heap, stream, "a Stream"));
    };
    let items = items.clone();
    cx.burn(items.len() as u64).map(|()| items)
}

fn range(cx: &mut dyn Context, first: i64, last: i64, value: fn(i64) -> Value) -> Result<Object, Fault> {
    let length = if first > last { 0 } else { last.abs_diff(first).saturating_add(1) };
    if length > i32::MAX as u64 {
        return Err(Fault::unsupported("a stream cannot have more items than an int can count"));
    }
    cx.heap().ensure_room(length as usize * size_of::<Value>())?;
    cx.burn(length).map(|()| stream((first..=last).map(value).collect()))
}

pub(super) fn map(cx: &mut dyn Context, items: Vec<Value>, function: Value) -> Result<Vec<Value>, Fault> {
    items.into_iter().map(|item| call(cx, function, &[item])).collect()
}

fn mapped(cx: &mut dyn Context, all: Value, function: Value) -> Result<Object, Fault> {
    items(cx, all).and_then(|items| map(cx, items, function)).map(stream)
}

fn flat_map(cx: &mut dyn Context, all: Value, function: Value) -> Result<Object, Fault> {
    let mut flat = Vec::new();
    for item in items(cx, all)? {
        let inner = call(cx, function, &[item])?;
        flat.extend(items(cx, inner)?);
        cx.heap().ensure_room(size_of_val(&flat[..]))?;
    }
    Ok(stream(flat))
}

fn any(cx: &mut dyn Context, all: Value, predicate: Value, verdict: bool) -> Result<bool, Fault> {
    let items = items(cx, all)?;
    Ok(find(items, |item| Ok(test(cx, predicate, item)? == verdict))?.is_some())
}

fn best(cx: &mut dyn Context, all: Value, by: Value, side: Ordering) -> Result<Option<Value>, Fault> {
    items(cx, all).and_then(|items| extreme(cx, &items, by, side))
}

fn reduce(cx: &mut dyn Context, all: Value, start: Option<Value>, combine: Value) -> Result<Option<Value>, Fault> {
    let mut items = start.into_iter().chain(items(cx, all)?);
    items.next().map(|first| items.try_fold(first, |sum, item| call(cx, combine, &[sum, item]))).transpose()
}

/// Doubles are summed with Kahan's compensation, as Java's streams do.
pub(super) fn sum(heap: &mut Heap, items: &[Value], zero: Value) -> Result<Value, Fault> {
    if !matches!(zero, Value::Double(_)) {
        return items.iter().try_fold(zero, |sum, &item| arithmetic(heap, Operator::Add, sum, item));
    }
    let (mut sum, mut excess, mut plain) = (0.0, 0.0, 0.0);
    for &item in items {
        let x: f64 = read(heap, item)?;
        let corrected = x - excess;
        let next = sum + corrected;
        (sum, excess, plain) = (next, (next - sum) - corrected, plain + x);
    }
    Ok(Value::Double(if f64::is_finite(plain) { sum - excess } else { plain }))
}

pub(super) fn average(heap: &mut Heap, items: &[Value]) -> Result<Option<f64>, Fault> {
    let Some(first) = items.first() else { return Ok(None) };
    let total = sum(heap, items, if first.whole().is_some() { Value::Long(0) } else { Value::Double(0.0) })?;
    Ok(total.real().map(|total| total / items.len() as f64))
}
