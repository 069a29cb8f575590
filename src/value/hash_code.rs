//! Java's `hashCode`, which decides the order of a `HashMap`.
//!
//! Where Java uses an object's address, a constant stands in, so that every run gives the same order.

use num_bigint::Sign;

use super::equality::{Kind, Structure, structure};
use super::{Class, DEEPEST, Exact, Fault, Heap, Limit, Temporal, Value, as_decimal, calendar};

/// What Java's `hashCode` gives, and 0 for null.
pub(crate) fn hash_code(heap: &Heap, value: Value) -> Result<i32, Fault> {
    // Shared parts can make a small value take exponentially many steps.
    let mut steps = heap.bytes() + (1 << 16);
    code(heap, value, 0, &mut steps)
}

fn code(heap: &Heap, value: Value, depth: usize, steps: &mut usize) -> Result<i32, Fault> {
    *steps = steps.checked_sub(1).ok_or_else(|| Fault::limit(Limit::Fuel, "a value has too many parts to hash"))?;
    Ok(match value {
        Value::Null => 0,
        Value::Bool(true) => 1231,
        Value::Bool(false) => 1237,
        Value::Char(unit) => unit.into(),
        Value::Int(n) => n,
        Value::Long(n) => fold(n),
        Value::Float(x) => (if x.is_nan() { f32::NAN } else { x }).to_bits() as i32,
        Value::Double(x) => fold((if x.is_nan() { f64::NAN } else { x }).to_bits() as i64),
        Value::Str(id) => text(heap.str(id)),
        Value::Date(days) => date(days),
        Value::DateTime(nanos, seconds) => {
            let nanos = seconds.rem_euclid(calendar::DAY) * 1_000_000_000 + i64::from(nanos);
            date(seconds.div_euclid(calendar::DAY) as i32) ^ fold(nanos)
        }
        Value::Enum(_, place) => place as i32,
        Value::Record(_) | Value::Object(_) => match as_decimal(heap, value) {
            Some(number) if heap.parts(value, Class::BigInteger).is_some() => unscaled(number),
            Some(number) => step(unscaled(number), number.scale() as i32),
            None if let Some(Temporal { class, utc: Value::DateTime(nanos, seconds), .. }) =
                Temporal::of(heap, value) =>
            {
                temporal(class, seconds, nanos)
            }
            None if depth == DEEPEST => return Err(Fault::too_deep()),
            None => of_parts(structure(heap, value), &mut |part| code(heap, part, depth + 1, steps))?,
        },
    })
}

fn of_parts(structure: Structure, code: &mut dyn FnMut(Value) -> Result<i32, Fault>) -> Result<i32, Fault> {
    match structure {
        Structure::Opaque => Ok(0),
        Structure::Ordered(Kind::Record(_) | Kind::Library(Class::List), parts) => {
            parts.into_iter().try_fold(1, |sum, part| Ok(step(sum, code(part)?)))
        }
        Structure::Ordered(_, parts) => parts.into_iter().try_fold(0, |sum, part| Ok(sum ^ code(part)?)),
        Structure::Unordered(_, entries) => {
            entries.into_iter().try_fold(0_i32, |sum, (key, value)| Ok(sum.wrapping_add(code(key)? ^ code(value)?)))
        }
    }
}

fn step(sum: i32, next: i32) -> i32 {
    sum.wrapping_mul(31).wrapping_add(next)
}

fn text(text: &str) -> i32 {
    if text.is_ascii() {
        text.bytes().fold(0, |sum, byte| step(sum, byte.into()))
    } else {
        text.encode_utf16().fold(0, |sum, unit| step(sum, unit.into()))
    }
}

fn fold(n: i64) -> i32 {
    (n ^ n >> 32) as i32
}

fn date(days: i32) -> i32 {
    let date = calendar::date(days);
    let year = i32::from(date.year());
    (year & !0x7FF) ^ ((year << 11) + (i32::from(date.month()) << 6) + i32::from(date.day()))
}

/// Java's own for a `Date`, a `LocalTime` and an `Instant`.
fn temporal(class: Class, seconds: i64, nanos: u32) -> i32 {
    match class {
        Class::Date => fold(seconds * 1000 + i64::from(nanos / 1_000_000)),
        Class::LocalTime => fold(seconds.wrapping_mul(1_000_000_000) + i64::from(nanos)),
        _ => fold(seconds).wrapping_add((nanos as i32).wrapping_mul(51)),
    }
}

fn unscaled(number: &Exact) -> i32 {
    let unscaled = number.unscaled();
    let magnitude = unscaled.iter_u32_digits().rev().fold(0, |sum, word| step(sum, word as i32));
    if unscaled.sign() == Sign::Minus { magnitude.wrapping_neg() } else { magnitude }
}
