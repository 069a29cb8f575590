//! Ordering by `compareTo` or by a `Comparator`.

use std::cmp::Ordering;

use super::functions::{Recipe, call, steps};
use super::maps::entry;
use super::member::read;
use super::{Builtin, Context, strings};
use crate::value::{Class, Fault, Heap, Value, calendar, class_name, order};

steps!(Comparator: Natural, Reversed, ByKey, Then, NullsFirst, NullsLast, EntryKey, EntryValue, Caseless);

pub(super) const MEMBERS: &[Builtin] = members! {
    read "Comparable.compareTo(T) int" |heap, a: Value, b: Value| compare_to(heap, a, b)?;
    pure "Comparator.compare(T, T) int" |cx, by: Value, a: Value, b: Value| compare_by(cx, by, a, b)?;
    pure "Comparator::naturalOrder() Comparator<T>" |cx| Step::Natural.make(cx.heap(), &[])?;
    pure "Comparator::reverseOrder() Comparator<T>" |cx| reversed(cx.heap(), Value::Null)?;
    pure "Collections::reverseOrder() Comparator<T>" |cx| reversed(cx.heap(), Value::Null)?;
    pure "Collections::reverseOrder(Comparator<T>) Comparator<T>" |cx, by: Value| reversed(cx.heap(), by)?;
    pure "Comparator.reversed() Comparator<T>" |cx, by: Value| reversed(cx.heap(), by)?;
    pure "Comparator::comparing(Function<T, U>) Comparator<T>" |cx, key: &[Value]| by_key(cx, key)?;
    pure "Comparator::comparing(Function<T, U>, Comparator<U>) Comparator<T>" |cx, key: &[Value]| by_key(cx, key)?;
    pure "Comparator::comparingInt(ToIntFunction<T>) Comparator<T>" |cx, key: &[Value]| by_key(cx, key)?;
    pure "Comparator::comparingLong(ToLongFunction<T>) Comparator<T>" |cx, key: &[Value]| by_key(cx, key)?;
    pure "Comparator::comparingDouble(ToDoubleFunction<T>) Comparator<T>" |cx, key: &[Value]| by_key(cx, key)?;
    pure "Comparator::nullsFirst(Comparator<T>) Comparator<T>" |cx, by: Value| Step::NullsFirst.make(cx.heap(), &[by])?;
    pure "Comparator::nullsLast(Comparator<T>) Comparator<T>" |cx, by: Value| Step::NullsLast.make(cx.heap(), &[by])?;
    pure "Comparator.thenComparing(Function<T, U>) Comparator<T>" |cx, by: Value, key: &[Value]| {
        then_by_key(cx, by, key)?
    };
    pure "Comparator.thenComparing(Comparator<T>) Comparator<T>" |cx, both: &[Value]| Step::Then.make(cx.heap(), both)?;
    pure "Comparator.thenComparing(Function<T, U>, Comparator<U>) Comparator<T>" |cx, by: Value, key: &[Value]| {
        then_by_key(cx, by, key)?
    };
    pure "Comparator.thenComparingInt(ToIntFunction<T>) Comparator<T>" |cx, by: Value, key: &[Value]| {
        then_by_key(cx, by, key)?
    };
    pure "Comparator.thenComparingLong(ToLongFunction<T>) Comparator<T>" |cx, by: Value, key: &[Value]| {
        then_by_key(cx, by, key)?
    };
    pure "Comparator.thenComparingDouble(ToDoubleFunction<T>) Comparator<T>" |cx, by: Value, key: &[Value]| {
        then_by_key(cx, by, key)?
    };
    pure "Entry::comparingByKey() Comparator<Entry<K, V>>" |cx| Step::EntryKey.make(cx.heap(), &[])?;
    pure "Entry::comparingByValue() Comparator<Entry<K, V>>" |cx| Step::EntryValue.make(cx.heap(), &[])?;
    pure "Entry::comparingByKey(Comparator<K>) Comparator<Entry<K, V>>" |cx, by: Value| {
        Step::EntryKey.make(cx.heap(), &[by])?
    };
    pure "Entry::comparingByValue(Comparator<V>) Comparator<Entry<K, V>>" |cx, by: Value| {
        Step::EntryValue.make(cx.heap(), &[by])?
    };
    pure "String::CASE_INSENSITIVE_ORDER Comparator<String>" |cx| Step::Caseless.make(cx.heap(), &[])?;
};

pub(super) fn reversed(heap: &mut Heap, comparator: Value) -> Result<Value, Fault> {
    Step::Reversed.make(heap, &[comparator])
}

fn by_key(cx: &mut dyn Context, key_and_order: &[Value]) -> Result<Value, Fault> {
    Step::ByKey.make(cx.heap(), key_and_order)
}

fn then_by_key(cx: &mut dyn Context, first: Value, key_and_order: &[Value]) -> Result<Value, Fault> {
    by_key(cx, key_and_order).and_then(|second| Step::Then.make(cx.heap(), &[first, second]))
}

/// Java's total order on doubles: -0.0 is below 0.0, and NaN above all.
fn order_reals(a: f64, b: f64) -> Ordering {
    let canonical = |x: f64| if x.is_nan() { f64::NAN.abs() } else { x };
    canonical(a).total_cmp(&canonical(b))
}

/// Java's `compareTo`, with the very number that it gives.
pub(super) fn compare_to(heap: &Heap, a: Value, b: Value) -> Result<i32, Fault> {
    let dates = |a, b| {
        let (a, b) = (calendar::date(a), calendar::date(b));
        let differences = [a.year() - b.year(), (a.month() - b.month()).into(), (a.day() - b.day()).into()];
        differences.into_iter().find(|&difference| difference != 0).map(i32::from)
    };
    let day = |seconds: i64| seconds.div_euclid(calendar::DAY) as i32;
    let difference = match (a, b) {
        (Value::Str(a), Value::Str(b)) => Some(strings::difference(heap.str(a), heap.str(b))),
        (Value::Char(a), Value::Char(b)) => Some(i32::from(a) - i32::from(b)),
        (Value::Enum(a, x), Value::Enum(b, y)) if a == b => Some(x as i32 - y as i32),
        (Value::Date(a), Value::Date(b)) => dates(a, b),
        (Value::DateTime(_, a), Value::DateTime(_, b)) => dates(day(a), day(b)),
        _ => None,
    };
    difference.map_or_else(|| natural_order(heap, a, b).map(|order| order as i32), Ok)
}

/// The sign of `compareTo`. Unlike a constraint, it fails on null and between kinds of number.
#[inline]
fn natural_order(heap: &Heap, a: Value, b: Value) -> Result<Ordering, Fault> {
    let found = match (a, b) {
        (Value::Double(a), Value::Double(b)) => Some(order_reals(a, b)),
        (Value::Float(a), Value::Float(b)) => Some(order_reals(a.into(), b.into())),
        _ if std::mem::discriminant(&a) == std::mem::discriminant(&b) => order(heap, a, b),
        _ => None,
    };
    found.ok_or_else(|| {
        Fault::of(
            Class::ClassCastException,
            format!("{} and {} have no order", class_name(heap, a), class_name(heap, b)),
        )
    })
}

/// Orders by a comparator, or naturally if it is null.
#[inline]
pub(super) fn order_by(cx: &mut dyn Context, comparator: Value, a: Value, b: Value) -> Result<Ordering, Fault> {
    match comparator {
        Value::Null => natural_order(cx.heap(), a, b),
        _ => compare_by(cx, comparator, a, b).map(|difference| difference.cmp(&0)),
    }
}

fn compare_by(cx: &mut dyn Context, comparator: Value, a: Value, b: Value) -> Result<i32, Fault> {
    let heap = &*cx.heap();
    let Some((step, [first, second, ..])) = Step::of(heap, comparator) else {
        return match comparator {
            Value::Null => compare_to(heap, a, b),
            _ => call(cx, comparator, &[a, b]).and_then(|difference| read(cx.heap(), difference)),
        };
    };
    let (comparator, a, b) = match step {
        Step::Natural => (Value::Null, a, b),
        Step::Reversed => (first, b, a),
        Step::ByKey => (second, call(cx, first, &[a])?, call(cx, first, &[b])?),
        Step::EntryKey => (first, entry(heap, a)?.0, entry(heap, b)?.0),
        Step::EntryValue => (first, entry(heap, a)?.1, entry(heap, b)?.1),
        Step::Caseless => return Ok(strings::caseless_difference(read(heap, a)?, read(heap, b)?)),
        Step::Then => match compare_by(cx, first, a, b)? {
            0 => (second, a, b),
            difference => return Ok(difference),
        },
        Step::NullsFirst | Step::NullsLast if a != Value::Null && b != Value::Null => (first, a, b),
        Step::NullsFirst => return Ok((a != Value::Null).cmp(&(b != Value::Null)) as i32),
        Step::NullsLast => return Ok((a == Value::Null).cmp(&(b == Value::Null)) as i32),
    };
    compare_by(cx, comparator, a, b)
}

/// A stable merge sort. The standard one cannot stop at a fault, and may panic if a comparator contradicts itself.
pub(super) fn sort(cx: &mut dyn Context, mut items: Vec<Value>, comparator: Value) -> Result<Vec<Value>, Fault> {
    let mut merged = Vec::with_capacity(items.len());
    let mut width = 1;
    while width < items.len() {
        cx.burn(items.len() as u64)?;
        for run in items.chunks(2 * width) {
            let (mut left, mut right) = run.split_at(width.min(run.len()));
            while let ([a, ..], [b, ..]) = (left, right) {
                let side = if order_by(cx, comparator, *b, *a)?.is_lt() { &mut right } else { &mut left };
                merged.extend(side.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        std::mem::swap(&mut items, &mut merged);
        merged.clear();
        width *= 2;
    }
    Ok(items)
}

/// The first of the least items, or of the greatest.
pub(super) fn extreme(
    cx: &mut dyn Context,
    items: &[Value],
    by: Value,
    side: Ordering,
) -> Result<Option<Value>, Fault> {
    let Some((&first, rest)) = items.split_first() else { return Ok(None) };
    rest.iter()
        .try_fold(first, |best, &item| Ok(if order_by(cx, by, item, best)? == side { item } else { best }))
        .map(Some)
}
