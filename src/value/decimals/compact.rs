//! Decimals whose digits fit a machine word. An operation gives `None` for whatever it leaves to its wide twin: a
//! result that does not fit, and every failure.

use std::cmp::Ordering;

use bigdecimal::BigDecimal;
use num_traits::ToPrimitive;

use super::Rounding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Compact {
    /// Never the least `long`, which could not be negated.
    pub(super) unscaled: i64,
    /// Small enough that no operation is worth extra fuel.
    pub(super) scale: i64,
}

/// Ten to a power, if a `long` holds that.
#[inline(always)]
fn power(exponent: i64) -> Option<i64> {
    const POWERS: [i64; 19] = {
        let (mut powers, mut exponent) = ([1; 19], 1);
        while exponent < powers.len() {
            powers[exponent] = 10 * powers[exponent - 1];
            exponent += 1;
        }
        powers
    };
    POWERS.get(usize::try_from(exponent).ok()?).copied()
}

impl Compact {
    pub(super) const ONE: Self = Self { unscaled: 1, scale: 0 };

    #[inline(always)]
    pub(super) fn new(unscaled: i64, scale: i64) -> Option<Self> {
        (unscaled != i64::MIN && (-255..=255).contains(&scale)).then_some(Self { unscaled, scale })
    }

    pub(super) fn of(number: &BigDecimal) -> Option<Self> {
        let (unscaled, scale) = number.as_bigint_and_scale();
        Self::new(unscaled.to_i64()?, scale)
    }

    /// Reads a short number with no exponent.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
        if !(1..=18).contains(&digits.len()) {
            return None;
        }
        let (mut magnitude, mut scale) = (0, 0);
        for (place, &byte) in digits.iter().enumerate() {
            match byte {
                b'0'..=b'9' => magnitude = magnitude * 10 + i64::from(byte - b'0'),
                b'.' if scale == 0 && place + 1 < digits.len() => scale = digits.len() - place - 1,
                _ => return None,
            }
        }
        Self::new(if digits.len() < text.len() { -magnitude } else { magnitude }, scale as i64)
    }

    /// The digits of both at the larger scale.
    #[inline(always)]
    fn aligned(self, other: Self) -> Option<(i64, i64)> {
        Some(match self.scale - other.scale {
            0 => (self.unscaled, other.unscaled),
            more @ 1.. => (self.unscaled, other.unscaled.checked_mul(power(more)?)?),
            fewer => (self.unscaled.checked_mul(power(-fewer)?)?, other.unscaled),
        })
    }

    #[inline]
    pub(super) fn order(self, other: Self) -> Option<Ordering> {
        self.aligned(other).map(|(a, b)| a.cmp(&b))
    }

    #[inline]
    pub(super) fn negate(self) -> Self {
        Self { unscaled: -self.unscaled, ..self }
    }

    #[inline(always)]
    pub(super) fn add(self, other: Self) -> Option<Self> {
        let (a, b) = self.aligned(other)?;
        Self::new(a.checked_add(b)?, self.scale.max(other.scale))
    }

    #[inline(always)]
    pub(super) fn multiply(self, other: Self) -> Option<Self> {
        Self::new(self.unscaled.checked_mul(other.unscaled)?, self.scale + other.scale)
    }

    #[inline(always)]
    pub(super) fn divide(self, by: Self, scale: i64, rounding: Rounding) -> Option<Self> {
        let (a, b) = (self.unscaled.unsigned_abs(), by.unscaled.unsigned_abs());
        let shift = scale - self.scale + by.scale;
        let factor = power(shift.abs())?.cast_unsigned();
        let (a, b) =
            if shift < 0 { (a.into(), b.checked_mul(factor)?) } else { (u128::from(a) * u128::from(factor), b) };
        let (quotient, rest) = match u64::try_from(a) {
            Ok(a) => (a.checked_div(b)?, a % b),
            Err(_) => (a.checked_div(b.into())?.try_into().ok()?, (a % u128::from(b)) as u64),
        };
        let is_positive = (self.unscaled < 0) == (by.unscaled < 0);
        let goes_away = rest != 0 && rounding.goes_away(is_positive, rest.cmp(&(b - rest)), quotient % 2 == 1)?;
        let magnitude = i64::try_from(quotient).ok()?.checked_add(goes_away.into())?;
        Self::new(if is_positive { magnitude } else { -magnitude }, scale)
    }

    pub(super) fn trimmed(self, least: i64) -> Option<Self> {
        let Self { mut unscaled, mut scale } = self;
        if unscaled == 0 {
            return Self::new(0, least);
        }
        while scale > least && unscaled % 10 == 0 {
            (unscaled, scale) = (unscaled / 10, scale - 1);
        }
        Self::new(unscaled, scale)
    }

    #[inline]
    pub(super) fn to_double(self) -> Option<f64> {
        // Both operands are exact, so the one division rounds correctly.
        (self.unscaled.unsigned_abs() < 1 << 53).then_some(self.unscaled as f64 / power(self.scale)? as f64)
    }
}
