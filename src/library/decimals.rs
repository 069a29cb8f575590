//! `BigDecimal` and `MathContext`. The arithmetic itself is in `value::decimals`.

use std::cmp::Ordering;

use bigdecimal::BigDecimal;
use num_traits::{Float, ToPrimitive};

use super::Builtin;
use super::member::read;
use super::numbers::no_number;
use crate::value::decimals::{MOST_DIGITS, Precision, Rounding, too_large};
use crate::value::{Class, Exact, Fault, Heap, Object, TypeId, Value};

type Number<'a> = &'a Exact;

pub(super) const MEMBERS: &[Builtin] = members! {
    read "BigDecimal::ZERO S" |_| Exact::from(0);
    read "BigDecimal::ONE S" |_| Exact::from(1);
    read "BigDecimal::TEN S" |_| Exact::from(10);
    read "BigDecimal::new(String) S" |_, text: &str| parse(text)?;
    read "BigDecimal::new(long) S" |_, n: i64| Exact::from(n);
    read "BigDecimal::new(double) S" |_, x: f64| exactly(x)?;
    read "BigDecimal::new(String, MathContext) S" |_, text: &str, to: Precision| parse(text)?.round(to)?;
    read "BigDecimal::new(long, MathContext) S" |_, n: i64, to: Precision| Exact::from(n).round(to)?;
    read "BigDecimal::new(double, MathContext) S" |_, x: f64, to: Precision| exactly(x)?.round(to)?;
    read "BigDecimal::valueOf(long) S" |_, n: i64| Exact::from(n);
    read "BigDecimal::valueOf(long, int) S" |_, n: i64, scale: i64| Exact::from(n).with_point(scale)?;
    read "BigDecimal::valueOf(double) S" |_, x: Value| Exact::of_primitive(x).ok_or_else(not_finite)?;

    read "BigDecimal.add(S) S" |_, a: Number, b: Number| a.add(b)?;
    read "BigDecimal.subtract(S) S" |_, a: Number, b: Number| a.subtract(b)?;
    read "BigDecimal.multiply(S) S" |_, a: Number, b: Number| a.multiply(b)?;
    read "BigDecimal.divide(S) S" |_, a: Number, b: Number| a.divide(b, Precision::UNLIMITED)?;
    read "BigDecimal.add(S, MathContext) S" |_, a: Number, b: Number, to: Precision| a.add(b)?.round(to)?;
    read "BigDecimal.subtract(S, MathContext) S" |_, a: Number, b: Number, to: Precision| a.subtract(b)?.round(to)?;
    read "BigDecimal.multiply(S, MathContext) S" |_, a: Number, b: Number, to: Precision| a.multiply(b)?.round(to)?;
    read "BigDecimal.divide(S, MathContext) S" |_, a: Number, b: Number, to: Precision| a.divide(b, to)?;
    read "BigDecimal.divide(S, RoundingMode) S" |_, a: Number, b: Number, mode: Rounding| {
        a.divide_to_scale(b, a.scale(), mode)?
    };
    read "BigDecimal.divide(S, int) S" |_, a: Number, b: Number, mode: Rounding| a.divide_to_scale(b, a.scale(), mode)?;
    read "BigDecimal.divide(S, int, RoundingMode) S" |_, a: Number, b: Number, scale: i64, mode: Rounding| {
        a.divide_to_scale(b, scale, mode)?
    };
    read "BigDecimal.divide(S, int, int) S" |_, a: Number, b: Number, scale: i64, mode: Rounding| {
        a.divide_to_scale(b, scale, mode)?
    };
    read "BigDecimal.divideToIntegralValue(S) S" |_, a: Number, b: Number| a.divide_whole(b)?;
    read "BigDecimal.remainder(S) S" |_, a: Number, b: Number| a.remainder(b)?;
    read "BigDecimal.pow(int) S" |_, a: Number, n: i32| power(a, n)?;
    read "BigDecimal.negate() S" |_, a: Number| a.negate();
    read "BigDecimal.abs() S" |_, a: Number| a.abs();
    read "BigDecimal.min(S) S" |heap, a: Value, b: Value| if order(heap, a, b)?.is_le() { a } else { b };
    read "BigDecimal.max(S) S" |heap, a: Value, b: Value| if order(heap, a, b)?.is_ge() { a } else { b };
    read "BigDecimal.round(MathContext) S" |_, a: Number, to: Precision| a.clone().round(to)?;
    read "BigDecimal.setScale(int) S" |_, a: Number, scale: i64| a.set_scale(scale, Rounding::Unnecessary)?;
    read "BigDecimal.setScale(int, RoundingMode) S" |_, a: Number, scale: i64, mode: Rounding| {
        a.set_scale(scale, mode)?
    };
    read "BigDecimal.setScale(int, int) S" |_, a: Number, scale: i64, mode: Rounding| a.set_scale(scale, mode)?;
    read "BigDecimal.stripTrailingZeros() S" |_, a: Number| {
        a.trimmed(if a.sign().is_eq() { 0 } else { -(MOST_DIGITS as i64) })
    };
    read "BigDecimal.movePointLeft(int) S" |_, a: Number, places: i64| move_point(a, -places)?;
    read "BigDecimal.movePointRight(int) S" |_, a: Number, places: i64| move_point(a, places)?;
    read "BigDecimal.scaleByPowerOfTen(int) S" |_, a: Number, places: i64| a.with_point(a.scale() - places)?;

    read "BigDecimal.signum() int" |_, a: Number| a.sign();
    read "BigDecimal.scale() int" |_, a: Number| a.scale() as i32;
    read "BigDecimal.precision() int" |_, a: Number| a.digits() as i32;
    read "BigDecimal.toPlainString() String" |heap, a: Number| plain(a, heap.buffer());
    read "BigDecimal.intValueExact() int" |_, a: Number| whole::<i32>(a, "an int")?;
    read "BigDecimal.longValueExact() long" |_, a: Number| whole::<i64>(a, "a long")?;

    read "BigDecimal::ROUND_UP int" |_| Rounding::Up as i32;
    read "BigDecimal::ROUND_DOWN int" |_| Rounding::Down as i32;
    read "BigDecimal::ROUND_CEILING int" |_| Rounding::Ceiling as i32;
    read "BigDecimal::ROUND_FLOOR int" |_| Rounding::Floor as i32;
    read "BigDecimal::ROUND_HALF_UP int" |_| Rounding::HalfUp as i32;
    read "BigDecimal::ROUND_HALF_DOWN int" |_| Rounding::HalfDown as i32;
    read "BigDecimal::ROUND_HALF_EVEN int" |_| Rounding::HalfEven as i32;
    read "BigDecimal::ROUND_UNNECESSARY int" |_| Rounding::Unnecessary as i32;

    read "MathContext::UNLIMITED S" |_| context(0, Rounding::HalfUp)?;
    read "MathContext::DECIMAL32 S" |_| context(7, Rounding::HalfEven)?;
    read "MathContext::DECIMAL64 S" |_| context(16, Rounding::HalfEven)?;
    read "MathContext::DECIMAL128 S" |_| context(34, Rounding::HalfEven)?;
    read "MathContext::new(int) S" |_, digits: i32| context(digits, Rounding::HalfUp)?;
    read "MathContext::new(int, RoundingMode) S" |_, digits: i32, mode: Rounding| context(digits, mode)?;
    read "MathContext.getPrecision() int" |_, this: Precision| this.digits as i32;
};

parameters! {
    Rounding, "a RoundingMode", |heap, value| rounding(value);
    Precision, "a MathContext", |heap, value| match heap.as_object(value) {
        Some(Object::Composite(Class::MathContext, parts)) => {
            let digits = parts[0].whole().unwrap_or(0) as u32;
            rounding(parts[1]).map(|rounding| Precision { digits, rounding })
        }
        _ => None,
    };
}

/// The older constants, such as `ROUND_HALF_UP`, are the enum's ordinals.
fn rounding(value: Value) -> Option<Rounding> {
    match value {
        Value::Enum(TypeId::ROUNDING_MODE, place) => Rounding::ALL.get(place as usize).copied(),
        _ => Rounding::ALL.get(usize::try_from(value.whole()?).ok()?).copied(),
    }
}

fn context(digits: i32, rounding: Rounding) -> Result<Object, Fault> {
    let parts = vec![Value::Int(digits), Value::Enum(TypeId::ROUNDING_MODE, rounding as u32)];
    super::lists::count(digits).map(|_| Object::Composite(Class::MathContext, parts))
}

fn order(heap: &Heap, a: Value, b: Value) -> Result<Ordering, Fault> {
    Ok(read::<Number>(heap, a)?.order(read(heap, b)?))
}

fn parse(text: &str) -> Result<Exact, Fault> {
    Exact::parse(text).ok_or_else(|| no_number(text, "BigDecimal"))
}

fn not_finite() -> Fault {
    Fault::of(Class::NumberFormatException, "a BigDecimal cannot be infinite or NaN")
}

/// Every digit of the binary fraction.
pub(super) fn exactly(x: f64) -> Result<Exact, Fault> {
    let (mantissa, exponent, _) = x.integer_decode();
    let places = if mantissa == 0 { 0 } else { -(i32::from(exponent) + mantissa.trailing_zeros() as i32) };
    format!("{x:.*}", places.max(0) as usize).parse::<BigDecimal>().map(Exact::from).map_err(|_| not_finite())
}

pub(super) fn power(base: &Exact, exponent: i32) -> Result<Exact, Fault> {
    let exponent = u32::try_from(exponent)
        .map_err(|_| Fault::of(Class::ArithmeticException, "a BigDecimal's power cannot be negative"))?;
    let unscaled = base.unscaled();
    if unscaled.bits().saturating_sub(1) * u64::from(exponent) > 4 * MOST_DIGITS {
        return Err(too_large());
    }
    Exact::new(unscaled.pow(exponent), base.scale() * i64::from(exponent))
}

fn move_point(number: &Exact, places: i64) -> Result<Exact, Fault> {
    let moved = number.with_point(number.scale() - places)?;
    if places == 0 { Ok(moved) } else { moved.set_scale(moved.scale().max(0), Rounding::Unnecessary) }
}

pub(super) fn plain(number: &Exact, mut buffer: String) -> String {
    number.write_plain(&mut buffer);
    buffer
}

pub(super) fn whole<N: TryFrom<i64>>(number: &Exact, kind: &str) -> Result<N, Fault> {
    let number = number.wide();
    let exact = number.is_integer().then(|| number.to_i64()?.try_into().ok());
    exact
        .flatten()
        .ok_or_else(|| Fault::of(Class::ArithmeticException, format!("the BigDecimal is not exactly {kind}")))
}
