//! Java's `BigDecimal`: its arithmetic, with Java's scales, and its text.
//!
//! Nearly every amount fits a machine word. So each basic operation is tried on [`Compact`] numbers, and falls back on
//! its twin in [`wide`]. The others are built from those, once.

mod compact;
mod rounding;
#[cfg(test)]
mod tests;
mod text;
mod wide;

use std::borrow::Cow;
use std::cmp::Ordering;

use bigdecimal::BigDecimal;
use num_bigint::BigInt;
use num_traits::Signed;

use compact::Compact;
pub(crate) use rounding::{Precision, Rounding};
pub(crate) use wide::{MOST_DIGITS, too_large};

use super::{Class, Fault, Heap, Object, Value};

/// A `BigDecimal`. It is compact whenever it can be, so a number of a given scale has one form.
#[derive(Clone, Debug)]
pub(crate) struct Exact(Form);

#[derive(Clone, Debug)]
enum Form {
    Compact(Compact),
    Wide(BigDecimal),
}

/// Puts a decimal on the heap.
#[inline(always)]
pub(crate) fn decimal(heap: &mut Heap, number: impl Into<Exact>) -> Value {
    let number = number.into();
    if number.compact().is_none() {
        heap.owe(number.steps() as usize);
    }
    heap.place(number.bytes(), Object::Decimal(number))
}

/// Puts a `BigInteger` on the heap. It holds a decimal of scale 0.
pub(crate) fn big_integer(heap: &mut Heap, number: BigInt) -> Result<Value, Fault> {
    let number = decimal(heap, Exact::new(number, 0)?);
    Ok(heap.allocate(Object::Composite(Class::BigInteger, vec![number])))
}

/// The number in a `BigDecimal` or a `BigInteger`.
#[inline(always)]
pub(crate) fn as_decimal(heap: &Heap, value: Value) -> Option<&Exact> {
    match heap.as_object(value)? {
        Object::Decimal(number) => Some(number),
        other => as_big_integer(heap, other),
    }
}

fn as_big_integer<'h>(heap: &'h Heap, object: &Object) -> Option<&'h Exact> {
    let Object::Composite(Class::BigInteger, parts) = object else { return None };
    if let Object::Decimal(number) = heap.as_object(*parts.first()?)? { Some(number) } else { None }
}

impl From<Compact> for Exact {
    #[inline]
    fn from(number: Compact) -> Self {
        Self(Form::Compact(number))
    }
}

impl From<BigDecimal> for Exact {
    fn from(number: BigDecimal) -> Self {
        Self(Compact::of(&number).map_or(Form::Wide(number), Form::Compact))
    }
}

impl From<i64> for Exact {
    #[inline]
    fn from(n: i64) -> Self {
        Compact::new(n, 0).map_or_else(|| BigDecimal::from(n).into(), Self::from)
    }
}

impl Exact {
    /// The number `unscaled` over ten to the power `scale`, unless it is too large.
    pub(crate) fn new(unscaled: impl Into<BigInt>, scale: i64) -> Result<Self, Fault> {
        wide::checked(unscaled.into(), scale).map(Self::from)
    }

    #[inline(always)]
    fn compact(&self) -> Option<Compact> {
        if let Form::Compact(number) = self.0 { Some(number) } else { None }
    }

    /// The number in the form that any size can have.
    pub(crate) fn wide(&self) -> Cow<'_, BigDecimal> {
        match &self.0 {
            Form::Compact(number) => Cow::Owned(BigDecimal::new(number.unscaled.into(), number.scale)),
            Form::Wide(number) => Cow::Borrowed(number),
        }
    }

    pub(crate) fn unscaled(&self) -> BigInt {
        self.wide().into_owned().into_bigint_and_scale().0
    }

    #[inline]
    pub(crate) fn scale(&self) -> i64 {
        match &self.0 {
            Form::Compact(number) => number.scale,
            Form::Wide(number) => number.fractional_digit_count(),
        }
    }

    /// How many digits it has without its point. Zero has one.
    pub(crate) fn digits(&self) -> i64 {
        match &self.0 {
            Form::Compact(number) => number.unscaled.unsigned_abs().checked_ilog10().map_or(1, |log| log + 1).into(),
            Form::Wide(number) => number.digits() as i64,
        }
    }

    fn bits(&self) -> u64 {
        match &self.0 {
            Form::Compact(number) => (u64::BITS - number.unscaled.unsigned_abs().leading_zeros()).into(),
            Form::Wide(number) => number.as_bigint_and_scale().0.bits(),
        }
    }

    /// What it holds outside itself.
    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.compact().map_or_else(|| self.bits() as usize / 8, |_| 0)
    }

    /// The fuel for an operation on it, beyond that of the call.
    #[inline]
    pub(crate) fn steps(&self) -> u64 {
        let for_words = |words: u64| 16 + 4 * words + words.pow(2) / 32;
        self.compact().map_or_else(|| for_words(self.bits() / 64 + self.scale().unsigned_abs() / 20), |_| 0)
    }

    /// How it compares with zero.
    #[inline]
    pub(crate) fn sign(&self) -> Ordering {
        match &self.0 {
            Form::Compact(number) => number.unscaled.cmp(&0),
            Form::Wide(number) => number.sign().cmp(&num_bigint::Sign::NoSign),
        }
    }

    /// By magnitude, whatever the scales.
    #[inline]
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        let compactly = self.compact().zip(other.compact()).and_then(|(a, b)| a.order(b));
        compactly.unwrap_or_else(|| self.wide().cmp(&other.wide()))
    }

    /// Java's `equals`, which minds the scale.
    pub(crate) fn equals(&self, other: &Self) -> bool {
        self.scale() == other.scale() && self.order(other).is_eq()
    }

    /// A hash that agrees with [`Exact::equals`].
    pub(super) fn hash(&self) -> u64 {
        match &self.0 {
            Form::Compact(number) => super::equality::mix((number.unscaled, number.scale)),
            Form::Wide(number) => super::equality::mix(number.as_bigint_and_scale()),
        }
    }

    /// The nearest double.
    #[inline]
    pub(crate) fn to_double(&self) -> f64 {
        self.compact().and_then(Compact::to_double).unwrap_or_else(|| wide::to_double(&self.wide()))
    }

    /// The low 64 bits of the whole part.
    pub(crate) fn to_long(&self) -> i64 {
        let whole = self.compact().and_then(|number| number.divide(Compact::ONE, 0, Rounding::Down));
        whole.map_or_else(|| wide::to_long(&self.wide()), |whole| whole.unscaled)
    }

    /// In units of the given place, rounded towards zero and kept within a `long`.
    pub(crate) fn in_units(&self, scale: i64) -> i64 {
        let units = self.set_scale(scale, Rounding::Down).ok().and_then(|units| units.compact());
        units.map_or(if self.sign().is_lt() { i64::MIN } else { i64::MAX }, |units| units.unscaled)
    }

    pub(crate) fn negate(&self) -> Self {
        self.compact().map_or_else(|| (-&*self.wide()).into(), |number| number.negate().into())
    }

    pub(crate) fn abs(&self) -> Self {
        if self.sign().is_lt() { self.negate() } else { self.clone() }
    }

    #[inline(always)]
    fn combine(
        &self,
        other: &Self,
        compactly: impl FnOnce(Compact, Compact) -> Option<Compact>,
        widely: impl Fn(&BigDecimal, &BigDecimal) -> Result<BigDecimal, Fault>,
    ) -> Result<Self, Fault> {
        match self.compact().zip(other.compact()).and_then(|(a, b)| compactly(a, b)) {
            Some(result) => Ok(result.into()),
            None => self.combine_widely(other, &widely),
        }
    }

    #[cold]
    fn combine_widely(&self, other: &Self, operation: &wide::Operation<'_>) -> Result<Self, Fault> {
        operation(&self.wide(), &other.wide()).map(Self::from)
    }

    #[inline(always)]
    pub(crate) fn add(&self, other: &Self) -> Result<Self, Fault> {
        self.combine(other, Compact::add, wide::add)
    }

    #[inline(always)]
    pub(crate) fn subtract(&self, other: &Self) -> Result<Self, Fault> {
        self.combine(other, |a, b| a.add(b.negate()), wide::subtract)
    }

    #[inline(always)]
    pub(crate) fn multiply(&self, other: &Self) -> Result<Self, Fault> {
        self.combine(other, Compact::multiply, wide::multiply)
    }

    pub(crate) fn divide_to_scale(&self, by: &Self, scale: i64, rounding: Rounding) -> Result<Self, Fault> {
        self.combine(by, |a, b| a.divide(b, scale, rounding), |a, b| wide::divide(a, b, scale, rounding))
    }

    #[inline]
    pub(crate) fn set_scale(&self, scale: i64, rounding: Rounding) -> Result<Self, Fault> {
        self.divide_to_scale(&Self(Form::Compact(Compact::ONE)), scale, rounding)
    }

    /// The same digits with another scale.
    pub(crate) fn with_point(&self, scale: i64) -> Result<Self, Fault> {
        let moved = self.compact().and_then(|number| Compact::new(number.unscaled, scale));
        moved.map_or_else(|| Self::new(self.unscaled(), scale), |moved| Ok(moved.into()))
    }

    /// Drops trailing zeros while the scale is above `least`.
    pub(crate) fn trimmed(&self, least: i64) -> Self {
        let trimmed = self.compact().and_then(|number| number.trimmed(least));
        trimmed.map_or_else(|| wide::trimmed(self.wide().into_owned(), least).into(), Self::from)
    }

    pub(crate) fn round(self, precision: Precision) -> Result<Self, Fault> {
        let excess = self.digits() - i64::from(precision.digits);
        if precision.digits == 0 || excess <= 0 {
            return Ok(self);
        }
        // Rounding 999 up adds a digit, hence the second round.
        self.set_scale(self.scale() - excess, precision.rounding)?.round(precision)
    }

    pub(crate) fn divide(&self, by: &Self, precision: Precision) -> Result<Self, Fault> {
        if precision.digits == 0 {
            return self.divide_exactly(by);
        }
        let preferred = self.scale() - by.scale();
        let mantissa = |number: &Self| Self::from(BigDecimal::new(number.unscaled().abs(), number.digits()));
        let leading = self.digits() - by.digits() + i64::from(mantissa(self).order(&mantissa(by)).is_ge());
        let scale = preferred + i64::from(precision.digits) - leading;
        let quotient = self.divide_to_scale(by, scale, precision.rounding)?.round(precision)?;
        Ok(if quotient.multiply(by)?.order(self).is_eq() { quotient.trimmed(preferred) } else { quotient })
    }

    fn divide_exactly(&self, by: &Self) -> Result<Self, Fault> {
        let preferred = self.scale() - by.scale();
        // A quotient that ends does so within as many places as the divisor has bits.
        match self.divide_to_scale(by, preferred + by.bits() as i64, Rounding::Unnecessary) {
            Ok(quotient) => Ok(quotient.trimmed(preferred)),
            Err(fault) if by.sign().is_eq() || fault.reached().is_some() => Err(fault),
            Err(_) => Err(Fault::of(
                Class::ArithmeticException,
                "the quotient has no exact decimal form: give a scale and a RoundingMode",
            )),
        }
    }

    /// Java's `divideToIntegralValue`.
    pub(crate) fn divide_whole(&self, by: &Self) -> Result<Self, Fault> {
        let (whole, preferred) = (self.divide_to_scale(by, 0, Rounding::Down)?, self.scale() - by.scale());
        if preferred > 0 { whole.set_scale(preferred, Rounding::Down) } else { Ok(whole.trimmed(preferred)) }
    }

    pub(crate) fn remainder(&self, by: &Self) -> Result<Self, Fault> {
        self.subtract(&self.divide_whole(by)?.multiply(by)?)
    }
}
