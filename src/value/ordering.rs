//! How constraints compare values: by magnitude across kinds of number, and with null as a value that has no order.

use std::cmp::Ordering;

use super::equality::mix;
use super::{Class, Comparison, Exact, Heap, Object, Temporal, Value, as_decimal, equals, hash};

/// Compares as a constraint does. Null equals only null, NaN nothing, and neither has an order.
#[inline]
pub(crate) fn compare(heap: &Heap, comparison: Comparison, left: Value, right: Value) -> bool {
    match comparison {
        Comparison::Eq => loosely_equal(heap, left, right),
        Comparison::Ne => !loosely_equal(heap, left, right),
        _ => comparison.accepts(order(heap, left, right)),
    }
}

#[inline]
fn loosely_equal(heap: &Heap, left: Value, right: Value) -> bool {
    match (left, right) {
        (Value::Int(a), Value::Int(b)) => a == b,
        (Value::Str(a), Value::Str(b)) => a == b,
        _ if left.real().is_some() || as_decimal(heap, left).is_some() => {
            order(heap, left, right) == Some(Ordering::Equal)
        }
        _ => equals(heap, left, right),
    }
}

/// The natural order. There is none for null, for NaN, or between unlike kinds.
#[inline]
pub(crate) fn order(heap: &Heap, left: Value, right: Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Int(a), Value::Int(b)) | (Value::Date(a), Value::Date(b)) => Some(a.cmp(&b)),
        (Value::Double(a), Value::Double(b)) => a.partial_cmp(&b),
        (Value::Str(a), Value::Str(b)) => Some(order_texts(heap.str(a), heap.str(b))),
        (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(&b)),
        (Value::DateTime(x, a), Value::DateTime(y, b)) => Some((a, x).cmp(&(b, y))),
        (Value::Enum(a, x), Value::Enum(b, y)) => (a == b).then(|| x.cmp(&y)),
        (Value::Object(a), Value::Object(b))
            if let (Object::Decimal(a), Object::Decimal(b)) = (heap.object(a), heap.object(b)) =>
        {
            Some(a.order(b))
        }
        (Value::Long(a), Value::Long(b)) => Some(a.cmp(&b)),
        (Value::Object(_), Value::Object(_))
            if let (Some((class, a)), Some((other, b))) = (stand_in(heap, left), stand_in(heap, right)) =>
        {
            order(heap, a, b).filter(|_| class == other)
        }
        _ => order_numbers(heap, left, right),
    }
}

/// For a time or a duration that is an object: its class, and a plain value that has its place in their order.
pub(crate) fn stand_in(heap: &Heap, value: Value) -> Option<(Class, Value)> {
    match heap.parts(value, Class::Duration) {
        Some(&[Value::Long(seconds), Value::Int(nanos)]) => {
            Some((Class::Duration, Value::DateTime(nanos as u32, seconds)))
        }
        _ => Temporal::of(heap, value).map(|time| (time.class, time.utc)),
    }
}

/// By UTF-16 code units, which differs from the order of bytes only past U+E000.
fn order_texts(left: &str, right: &str) -> Ordering {
    match left.bytes().zip(right.bytes()).find(|(a, b)| a != b) {
        None => left.len().cmp(&right.len()),
        Some((0xEE.., 0xEE..)) => left.encode_utf16().cmp(right.encode_utf16()),
        Some((a, b)) => a.cmp(&b),
    }
}

fn order_numbers(heap: &Heap, left: Value, right: Value) -> Option<Ordering> {
    let against = |decimal: &Exact, other: Value| match other.real()? {
        x if x.is_finite() => Some(decimal.order(&Exact::of_primitive(other)?)),
        x => 0.0.partial_cmp(&x),
    };
    match (as_decimal(heap, left), as_decimal(heap, right)) {
        (Some(a), Some(b)) => Some(a.order(b)),
        (Some(a), None) => against(a, right),
        (None, Some(b)) => against(b, left).map(Ordering::reverse),
        (None, None) => {
            // Large longs that round to one double are told apart as integers.
            let (a, b) = (left.real()?, right.real()?);
            let exact = |value: Value, x: f64| value.whole().map_or(x as i128, i128::from);
            Some(a.partial_cmp(&b)?.then_with(|| exact(left, a).cmp(&exact(right, b))))
        }
    }
}

/// A well-mixed hash that is the same for values that [`compare`] finds equal.
#[inline]
pub(crate) fn loose_hash(heap: &Heap, value: Value) -> u64 {
    match value.real().or_else(|| as_decimal(heap, value).map(Exact::to_double)) {
        // Adding zero turns -0.0 into 0.0.
        Some(x) => mix((x + 0.0).to_bits()),
        None => hash(heap, value),
    }
}
