//! `BigDecimal` arithmetic with Java's scales. The crate's own operators choose other scales, so this works on digits.

use std::cmp::Ordering;
use std::fmt::Write;

use bigdecimal::BigDecimal;
use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use super::{Class, Digits, Fault, Heap, Limit, Object, Value};

/// The most digits, and the largest scale, that a result may have. It bounds the time of every operation.
pub(crate) const MOST_DIGITS: u64 = 100_000;

/// Java's `RoundingMode`, in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    Up,
    Down,
    Ceiling,
    Floor,
    HalfUp,
    HalfDown,
    HalfEven,
    Unnecessary,
}

impl Rounding {
    pub(crate) const ALL: [Self; 8] = [
        Self::Up,
        Self::Down,
        Self::Ceiling,
        Self::Floor,
        Self::HalfUp,
        Self::HalfDown,
        Self::HalfEven,
        Self::Unnecessary,
    ];
}

/// Java's `MathContext`. Zero digits mean an exact result.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Precision {
    pub(crate) digits: u32,
    pub(crate) rounding: Rounding,
}

impl Precision {
    pub(crate) const UNLIMITED: Self = Self { digits: 0, rounding: Rounding::HalfUp };
    pub(crate) const DECIMAL128: Self = Self { digits: 34, rounding: Rounding::HalfEven };
}

/// Puts a decimal on the heap.
pub(crate) fn decimal(heap: &mut Heap, number: BigDecimal) -> Value {
    heap.allocate(Object::Decimal(number))
}

/// Puts a `BigInteger` on the heap. It holds a decimal of scale 0.
pub(crate) fn big_integer(heap: &mut Heap, number: BigInt) -> Value {
    let number = decimal(heap, number.into());
    heap.allocate(Object::Composite(Class::BigInteger, vec![number]))
}

/// The number in a `BigDecimal` or a `BigInteger`.
#[inline]
pub(crate) fn as_decimal(heap: &Heap, value: Value) -> Option<&BigDecimal> {
    let object = match heap.as_object(value)? {
        Object::Composite(Class::BigInteger, parts) => heap.as_object(*parts.first()?)?,
        object => object,
    };
    if let Object::Decimal(number) = object { Some(number) } else { None }
}

#[cold]
pub(crate) fn too_large() -> Fault {
    Fault::limit(Limit::Memory, format!("a BigDecimal needs more than {MOST_DIGITS} digits"))
}

pub(crate) fn checked(unscaled: BigInt, scale: i64) -> Result<BigDecimal, Fault> {
    if unscaled.bits() > MOST_DIGITS * 10 / 3 || scale.unsigned_abs() > MOST_DIGITS {
        return Err(too_large());
    }
    Ok(BigDecimal::new(unscaled, scale))
}

/// Multiplies by a power of ten, if the exponent is positive.
fn shifted(n: &BigInt, exponent: i64) -> Result<BigInt, Fault> {
    match exponent {
        ..=0 => Ok(n.clone()),
        1..=19 => Ok(n * 10_u64.pow(exponent as u32)),
        _ if exponent as u64 > 4 * MOST_DIGITS => Err(too_large()),
        _ => Ok(n * BigInt::from(10).pow(exponent as u32)),
    }
}

/// The digits of both at the larger scale, and that scale.
fn aligned(a: &BigDecimal, b: &BigDecimal) -> Result<(BigInt, BigInt, i64), Fault> {
    let ((a, x), (b, y)) = (a.as_bigint_and_scale(), b.as_bigint_and_scale());
    Ok((shifted(&a, y - x)?, shifted(&b, x - y)?, x.max(y)))
}

pub(crate) fn add(a: &BigDecimal, b: &BigDecimal) -> Result<BigDecimal, Fault> {
    aligned(a, b).and_then(|(a, b, scale)| checked(a + b, scale))
}

pub(crate) fn subtract(a: &BigDecimal, b: &BigDecimal) -> Result<BigDecimal, Fault> {
    aligned(a, b).and_then(|(a, b, scale)| checked(a - b, scale))
}

pub(crate) fn multiply(a: &BigDecimal, b: &BigDecimal) -> Result<BigDecimal, Fault> {
    let ((a, x), (b, y)) = (a.as_bigint_and_scale(), b.as_bigint_and_scale());
    checked(&*a * &*b, x + y)
}

fn rounded_quotient(a: &BigInt, b: &BigInt, rounding: Rounding) -> Result<BigInt, Fault> {
    if b.is_zero() {
        return Err(Fault::division_by_zero());
    }
    let (quotient, rest) = a.div_rem(b);
    if rest.is_zero() {
        return Ok(quotient);
    }
    let positive = a.sign() == b.sign();
    let half = || (rest.magnitude() * 2_u8).cmp(b.magnitude());
    let away = match rounding {
        Rounding::Up => true,
        Rounding::Down => false,
        Rounding::Ceiling => positive,
        Rounding::Floor => !positive,
        Rounding::HalfUp => half().is_ge(),
        Rounding::HalfDown => half().is_gt(),
        Rounding::HalfEven => half().then(if quotient.is_odd() { Ordering::Greater } else { Ordering::Less }).is_gt(),
        Rounding::Unnecessary => {
            return Err(Fault::of(Class::ArithmeticException, "the result needs rounding: give a RoundingMode"));
        }
    };
    Ok(quotient + i32::from(away) * if positive { 1 } else { -1 })
}

pub(crate) fn divide_to_scale(
    a: &BigDecimal,
    b: &BigDecimal,
    scale: i64,
    rounding: Rounding,
) -> Result<BigDecimal, Fault> {
    let ((a, x), (b, y)) = (a.as_bigint_and_scale(), b.as_bigint_and_scale());
    let shift = scale - x + y;
    checked(rounded_quotient(&shifted(&a, shift)?, &shifted(&b, -shift)?, rounding)?, scale)
}

pub(crate) fn set_scale(a: &BigDecimal, scale: i64, rounding: Rounding) -> Result<BigDecimal, Fault> {
    divide_to_scale(a, &BigDecimal::from(1), scale, rounding)
}

pub(crate) fn round(a: BigDecimal, precision: Precision) -> Result<BigDecimal, Fault> {
    let excess = a.digits() as i64 - i64::from(precision.digits);
    if precision.digits == 0 || excess <= 0 {
        return Ok(a);
    }
    // Rounding 999 up adds a digit, hence the second round.
    round(set_scale(&a, a.fractional_digit_count() - excess, precision.rounding)?, precision)
}

/// Drops trailing zeros while the scale is above `least`.
pub(crate) fn trimmed(a: BigDecimal, least: i64) -> BigDecimal {
    let (mut unscaled, mut scale) = a.into_bigint_and_scale();
    if unscaled.is_zero() {
        return BigDecimal::new(unscaled, least);
    }
    for step in [18, 1] {
        let power = 10_u64.pow(step as u32);
        while scale - step >= least && (&unscaled % power).is_zero() {
            (unscaled, scale) = (unscaled / power, scale - step);
        }
    }
    BigDecimal::new(unscaled, scale)
}

pub(crate) fn divide(a: &BigDecimal, b: &BigDecimal, precision: Precision) -> Result<BigDecimal, Fault> {
    let preferred = a.fractional_digit_count() - b.fractional_digit_count();
    if precision.digits == 0 {
        // A quotient that ends does so within as many places as the divisor has bits.
        let scale = preferred + b.as_bigint_and_scale().0.bits() as i64;
        return match divide_to_scale(a, b, scale, Rounding::Unnecessary) {
            Ok(quotient) => Ok(trimmed(quotient, preferred)),
            Err(fault) if b.is_zero() || fault.reached().is_some() => Err(fault),
            Err(_) => Err(Fault::of(
                Class::ArithmeticException,
                "the quotient has no exact decimal form: give a scale and a RoundingMode",
            )),
        };
    }
    let mantissa = |n: &BigDecimal| BigDecimal::new(n.as_bigint_and_scale().0.abs(), n.digits() as i64);
    let leading = a.digits() as i64 - b.digits() as i64 + i64::from(mantissa(a) >= mantissa(b));
    let scale = preferred + i64::from(precision.digits) - leading;
    let quotient = round(divide_to_scale(a, b, scale, precision.rounding)?, precision)?;
    Ok(if multiply(&quotient, b)? == *a { trimmed(quotient, preferred) } else { quotient })
}

/// Java's `divideToIntegralValue`.
pub(crate) fn divide_whole(a: &BigDecimal, b: &BigDecimal) -> Result<BigDecimal, Fault> {
    let preferred = a.fractional_digit_count() - b.fractional_digit_count();
    let whole = divide_to_scale(a, b, 0, Rounding::Down)?;
    if preferred > 0 { set_scale(&whole, preferred, Rounding::Down) } else { Ok(trimmed(whole, preferred)) }
}

pub(crate) fn remainder(a: &BigDecimal, b: &BigDecimal) -> Result<BigDecimal, Fault> {
    subtract(a, &multiply(&divide_whole(a, b)?, b)?)
}

/// A finite primitive number with the digits that it prints with, as `BigDecimal.valueOf` has it.
pub(crate) fn of_primitive(value: Value) -> Option<BigDecimal> {
    if let Some(n) = value.whole() {
        return Some(n.into());
    }
    let mut text = String::new();
    Digits::write_double(value.real().filter(|x| x.is_finite())?, &mut text);
    text.parse().ok()
}

/// The nearest double.
pub(crate) fn to_double(number: &BigDecimal) -> f64 {
    let (unscaled, scale) = number.as_bigint_and_scale();
    match (unscaled.to_i64(), scale) {
        // Both operands are exact, so the one division rounds correctly.
        (Some(n), 0..=18) if n.unsigned_abs() < 1 << 53 => n as f64 / 10_u64.pow(scale as u32) as f64,
        _ => format!("{unscaled}e{}", -scale).parse().unwrap_or(f64::NAN),
    }
}

/// The low 64 bits of the whole part.
pub(crate) fn to_long(number: &BigDecimal) -> i64 {
    let (whole, _) = number.with_scale(0).into_bigint_and_scale();
    let low = whole.iter_u64_digits().next().unwrap_or(0).cast_signed();
    if whole.sign() == Sign::Minus { low.wrapping_neg() } else { low }
}

/// Java's `toString`, which has an exponent if the scale is negative or the number is tiny.
pub(crate) fn write(number: &BigDecimal, out: &mut String) {
    let (unscaled, scale) = number.as_bigint_and_scale();
    let digits = unscaled.magnitude().to_string();
    let exponent = digits.len() as i64 - 1 - scale;
    out.push_str(if unscaled.is_negative() { "-" } else { "" });
    if scale < 0 || exponent < -6 {
        let (first, rest) = digits.split_at(1);
        _ = write!(out, "{first}{}{rest}E{exponent:+}", if rest.is_empty() { "" } else { "." });
    } else if exponent < 0 {
        _ = write!(out, "0.{}{digits}", &"00000"[..(-exponent - 1) as usize]);
    } else {
        let (whole, fraction) = digits.split_at(exponent as usize + 1);
        out.extend([whole, if fraction.is_empty() { "" } else { "." }, fraction]);
    }
}
