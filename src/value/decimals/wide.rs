//! Decimals of any size. The crate's own operators choose other scales than Java's, so this works on digits.

use bigdecimal::BigDecimal;
use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use num_traits::Zero;

use super::Rounding;
use crate::value::{Class, Fault, Limit};

/// The most digits, and the largest scale, that a result may have. It bounds the time of every operation.
pub(crate) const MOST_DIGITS: u64 = 100_000;

pub(super) type Operation<'a> = dyn Fn(&BigDecimal, &BigDecimal) -> Result<BigDecimal, Fault> + 'a;

#[cold]
pub(crate) fn too_large() -> Fault {
    Fault::limit(Limit::Memory, format!("a BigDecimal needs more than {MOST_DIGITS} digits"))
}

pub(super) fn checked(unscaled: BigInt, scale: i64) -> Result<BigDecimal, Fault> {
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

pub(super) fn add(a: &BigDecimal, b: &BigDecimal) -> Result<BigDecimal, Fault> {
    aligned(a, b).and_then(|(a, b, scale)| checked(a + b, scale))
}

pub(super) fn subtract(a: &BigDecimal, b: &BigDecimal) -> Result<BigDecimal, Fault> {
    aligned(a, b).and_then(|(a, b, scale)| checked(a - b, scale))
}

pub(super) fn multiply(a: &BigDecimal, b: &BigDecimal) -> Result<BigDecimal, Fault> {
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
    let half = (rest.magnitude() * 2_u8).cmp(b.magnitude());
    let away = rounding
        .goes_away(positive, half, quotient.is_odd())
        .ok_or_else(|| Fault::of(Class::ArithmeticException, "the result needs rounding: give a RoundingMode"))?;
    Ok(quotient + i32::from(away) * if positive { 1 } else { -1 })
}

pub(super) fn divide(a: &BigDecimal, b: &BigDecimal, scale: i64, rounding: Rounding) -> Result<BigDecimal, Fault> {
    let ((a, x), (b, y)) = (a.as_bigint_and_scale(), b.as_bigint_and_scale());
    let shift = scale - x + y;
    checked(rounded_quotient(&shifted(&a, shift)?, &shifted(&b, -shift)?, rounding)?, scale)
}

pub(super) fn trimmed(a: BigDecimal, least: i64) -> BigDecimal {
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

pub(super) fn to_double(number: &BigDecimal) -> f64 {
    let (unscaled, scale) = number.as_bigint_and_scale();
    format!("{unscaled}e{}", -scale).parse().unwrap_or(f64::NAN)
}

pub(super) fn to_long(number: &BigDecimal) -> i64 {
    let (whole, _) = number.with_scale(0).into_bigint_and_scale();
    let low = whole.iter_u64_digits().next().unwrap_or(0).cast_signed();
    if whole.sign() == Sign::Minus { low.wrapping_neg() } else { low }
}
