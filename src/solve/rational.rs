//! Exact fractions that allocate only when they outgrow 64 bits.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};

use bigdecimal::BigDecimal;
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Pow, Signed, ToPrimitive};

/// A fraction of any size. The operators take references, and division by zero panics.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Rational(Form);

/// In lowest terms, with a positive denominator, and small whenever it can be: equal numbers are equal values.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Form {
    Small(i64, i64),
    Big(Box<BigRational>),
}

impl Rational {
    pub(crate) const ZERO: Self = Self(Form::Small(0, 1));
    pub(crate) const ONE: Self = Self(Form::Small(1, 1));

    fn reduced(numerator: i128, denominator: i128) -> Self {
        assert!(denominator != 0, "division by zero");
        let (numerator, denominator) = if denominator == 1 {
            (numerator, 1)
        } else {
            let divisor = numerator.gcd(&denominator) * denominator.signum();
            (numerator / divisor, denominator / divisor)
        };
        match (i64::try_from(numerator), i64::try_from(denominator)) {
            (Ok(numerator), Ok(denominator)) => Self(Form::Small(numerator, denominator)),
            _ => Self(Form::Big(Box::new(BigRational::new_raw(numerator.into(), denominator.into())))),
        }
    }

    fn big(&self) -> Cow<'_, BigRational> {
        match &self.0 {
            &Form::Small(numerator, denominator) => {
                Cow::Owned(BigRational::new_raw(numerator.into(), denominator.into()))
            }
            Form::Big(big) => Cow::Borrowed(big),
        }
    }

    /// Both fractions in a width where two products and their sum fit.
    fn widened(&self, other: &Self) -> Option<[i128; 4]> {
        match (&self.0, &other.0) {
            (&Form::Small(a, b), &Form::Small(c, d)) => Some([a.into(), b.into(), c.into(), d.into()]),
            _ => None,
        }
    }

    pub(crate) fn is_zero(&self) -> bool {
        matches!(self.0, Form::Small(0, _))
    }

    pub(crate) fn is_negative(&self) -> bool {
        match &self.0 {
            Form::Small(numerator, _) => *numerator < 0,
            Form::Big(big) => big.is_negative(),
        }
    }

    pub(crate) fn is_integer(&self) -> bool {
        match &self.0 {
            Form::Small(_, denominator) => *denominator == 1,
            Form::Big(big) => big.is_integer(),
        }
    }

    /// The steps that arithmetic on it counts as. Keeping a fraction in lowest terms is quadratic in its length.
    pub(super) fn weight(&self) -> usize {
        const BITS_A_STEP: u64 = 192;
        let Form::Big(big) = &self.0 else { return 1 };
        1 + ((big.numer().bits() + big.denom().bits()) / BITS_A_STEP).pow(2) as usize
    }

    pub(crate) fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    pub(crate) fn floor(&self) -> Self {
        match &self.0 {
            Form::Small(numerator, denominator) => numerator.div_euclid(*denominator).into(),
            Form::Big(big) => big.floor().into(),
        }
    }

    pub(crate) fn ceil(&self) -> Self {
        -&(-self).floor()
    }

    pub(crate) fn denominator(&self) -> Self {
        match &self.0 {
            Form::Small(_, denominator) => (*denominator).into(),
            Form::Big(big) => big.denom().clone().into(),
        }
    }

    /// The greatest fraction of which both are whole multiples.
    pub(crate) fn gcd(&self, other: &Self) -> Self {
        if let Some([a, b, c, d]) = self.widened(other) {
            return Self::reduced(a.gcd(&c), b.lcm(&d));
        }
        let (left, right) = (self.big(), other.big());
        BigRational::new(left.numer().gcd(right.numer()), left.denom().lcm(right.denom())).into()
    }

    /// The number, if it is whole and fits.
    pub(crate) fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Form::Small(numerator, 1) => Some(numerator),
            _ => None,
        }
    }

    /// The nearest `f64`.
    pub(crate) fn to_f64(&self) -> f64 {
        self.big().to_f64().unwrap_or(f64::NAN)
    }

    /// The exact value of a finite `f64`.
    pub(crate) fn from_f64(value: f64) -> Option<Self> {
        BigRational::from_float(value).map(Self::from)
    }

    /// The number with as few decimal places as it needs, unless they never end.
    pub(crate) fn to_decimal(&self) -> Option<BigDecimal> {
        let big = self.big();
        let twos = big.denom().trailing_zeros().unwrap_or(0);
        let (mut rest, mut fives, five) = (big.denom() >> twos, 0, BigInt::from(5));
        while rest.is_multiple_of(&five) {
            rest /= &five;
            fives += 1;
        }
        let places = twos.max(fives);
        let digits = || big.numer() * Pow::pow(BigInt::from(10), places) / big.denom();
        rest.is_one().then(|| BigDecimal::new(digits(), places.cast_signed()))
    }
}

impl Default for Rational {
    fn default() -> Self {
        Self::ZERO
    }
}

impl From<i32> for Rational {
    fn from(value: i32) -> Self {
        i64::from(value).into()
    }
}

impl From<i64> for Rational {
    fn from(value: i64) -> Self {
        Self(Form::Small(value, 1))
    }
}

impl From<i128> for Rational {
    fn from(value: i128) -> Self {
        Self::reduced(value, 1)
    }
}

impl From<BigInt> for Rational {
    fn from(value: BigInt) -> Self {
        BigRational::from_integer(value).into()
    }
}

impl From<BigRational> for Rational {
    fn from(big: BigRational) -> Self {
        match (big.numer().to_i64(), big.denom().to_i64()) {
            (Some(numerator), Some(denominator)) => Self(Form::Small(numerator, denominator)),
            _ => Self(Form::Big(Box::new(big))),
        }
    }
}

impl From<&BigDecimal> for Rational {
    fn from(decimal: &BigDecimal) -> Self {
        let (digits, places) = decimal.as_bigint_and_exponent();
        let power = Pow::pow(BigInt::from(10), places.unsigned_abs());
        if places < 0 { (digits * power).into() } else { BigRational::new(digits, power).into() }
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, |$a:ident, $b:ident, $c:ident, $d:ident| $numerator:expr, $denominator:expr) => {
        impl $name for &Rational {
            type Output = Rational;

            fn $method(self, other: Self) -> Rational {
                match self.widened(other) {
                    Some([$a, $b, $c, $d]) => Rational::reduced($numerator, $denominator),
                    None => $name::$method(&*self.big(), &*other.big()).into(),
                }
            }
        }
    };
}

operator!(Add, add, |a, b, c, d| a * d + c * b, b * d);
operator!(Sub, sub, |a, b, c, d| a * d - c * b, b * d);
operator!(Mul, mul, |a, b, c, d| a * c, b * d);
operator!(Div, div, |a, b, c, d| a * d, b * c);

impl Neg for &Rational {
    type Output = Rational;

    fn neg(self) -> Rational {
        match self.0 {
            Form::Small(numerator, denominator) if numerator != i64::MIN => {
                Rational(Form::Small(-numerator, denominator))
            }
            _ => (-&*self.big()).into(),
        }
    }
}

impl Ord for Rational {
    fn cmp(&self, other: &Self) -> Ordering {
        match self.widened(other) {
            Some([a, b, c, d]) => (a * d).cmp(&(c * b)),
            None => self.big().cmp(&other.big()),
        }
    }
}

impl PartialOrd for Rational {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Writes `3`, `0.25` or `1/3`.
impl fmt::Display for Rational {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(whole) = self.to_i64() {
            return whole.fmt(f);
        }
        match self.to_decimal() {
            Some(decimal) => f.write_str(&decimal.to_plain_string()),
            None => self.big().fmt(f),
        }
    }
}

impl fmt::Debug for Rational {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_big_fractions_at_the_edges_of_64_bits() {
        let edges = [i64::MIN, i64::MIN + 1, -6, -1, 1, 4, i64::MAX];
        let fractions = edges.iter().flat_map(|&a| edges.map(|b| BigRational::new(a.into(), b.into())));
        for a in fractions.clone() {
            let x = Rational::from(a.clone());
            assert_eq!([x.floor(), x.ceil(), -&x], [a.floor(), a.ceil(), -&a].map(Rational::from));
            for b in fractions.clone() {
                let y = Rational::from(b.clone());
                let expected = [&a + &b, &a - &b, &a * &b, &a / &b].map(Rational::from);
                assert_eq!([&x + &y, &x - &y, &x * &y, &x / &y], expected);
                assert_eq!(x.cmp(&y), a.cmp(&b));
            }
        }
    }

    #[test]
    fn prints_decimals_where_they_end() {
        let fraction = |a: i64, b: i64| (&Rational::from(a) / &b.into()).to_string();
        assert_eq!([fraction(6, 2), fraction(-1, 40), fraction(1, 3)], ["3", "-0.025", "1/3"]);
    }
}
