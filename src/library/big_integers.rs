//! `BigInteger`. It is held as a decimal of scale 0, and so compares and converts as decimals do.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::decimals::{power, whole};
use super::numbers::no_number;
use super::operators::overload;
use super::{Builtin, Overload};
use crate::value::decimals::MOST_DIGITS;
use crate::value::{Class, Exact, Fault, Type, Value, as_decimal, big_integer};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "BigInteger::ZERO S" |_| BigInt::from(0);
    read "BigInteger::ONE S" |_| BigInt::from(1);
    read "BigInteger::TWO S" |_| BigInt::from(2);
    read "BigInteger::TEN S" |_| BigInt::from(10);
    read "BigInteger::valueOf(long) S" |_, n: i64| BigInt::from(n);
    read "BigInteger::new(String) S" |_, text: &str| parse(text)?;
    read "BigInteger.add(S) S" |_, a: BigInt, b: BigInt| a + b;
    read "BigInteger.subtract(S) S" |_, a: BigInt, b: BigInt| a - b;
    read "BigInteger.multiply(S) S" |_, a: BigInt, b: BigInt| a * b;
    read "BigInteger.divide(S) S" |_, a: BigInt, b: BigInt| a / divisor(b)?;
    read "BigInteger.remainder(S) S" |_, a: BigInt, b: BigInt| a % divisor(b)?;
    read "BigInteger.mod(S) S" |_, a: BigInt, b: BigInt| match b.is_positive() {
        true => a.mod_floor(&b),
        false => return Err(Fault::of(Class::ArithmeticException, "BigInteger: modulus not positive")),
    };
    read "BigInteger.pow(int) S" |_, a: &Exact, n: i32| whole_part(&power(a, n)?);
    read "BigInteger.gcd(S) S" |_, a: BigInt, b: BigInt| a.gcd(&b);
    read "BigInteger.min(S) S" |_, a: BigInt, b: BigInt| a.min(b);
    read "BigInteger.max(S) S" |_, a: BigInt, b: BigInt| a.max(b);
    read "BigInteger.negate() S" |_, a: BigInt| -a;
    read "BigInteger.abs() S" |_, a: BigInt| a.abs();
    read "BigInteger.signum() int" |_, a: BigInt| a.cmp(&BigInt::ZERO);
    read "BigInteger.intValueExact() int" |_, a: &Exact| whole::<i32>(a, "an int")?;
    read "BigInteger.longValueExact() long" |_, a: &Exact| whole::<i64>(a, "a long")?;
    read "BigDecimal::new(BigInteger) S" |_, a: &Exact| a.clone();
    read "BigDecimal.toBigInteger() BigInteger" |_, a: &Exact| whole_part(a);
    read "BigDecimal.unscaledValue() BigInteger" |_, a: &Exact| a.unscaled();
};

/// Makes a `BigInteger` of the whole part of any number, and null of null.
pub(crate) fn to_big_integer() -> Overload {
    let builtin = member!(read "BigInteger::of(Object) BigInteger" |heap, number: Value| {
        as_decimal(heap, number).map(whole_part).or_else(|| Exact::of_primitive(number).as_ref().map(whole_part))
    });
    overload(builtin, vec![Type::OBJECT], Type::BIG_INTEGER)
}

/// Makes a `BigDecimal` of a `BigInteger`, and null of null.
pub(crate) fn from_big_integer() -> Overload {
    let builtin =
        member!(read "BigDecimal::of(Object) BigDecimal" |heap, number: Value| as_decimal(heap, number).cloned());
    overload(builtin, vec![Type::OBJECT], Type::Decimal)
}

parameters! {
    BigInt, "a BigInteger", |heap, value| as_decimal(heap, value).map(whole_part),
        steps |number| (number.bits() / 1024).pow(2);
}

outcomes! {
    BigInt, |heap, number| big_integer(heap, number)?;
}

pub(super) fn whole_part(number: &Exact) -> BigInt {
    number.wide().with_scale(0).into_bigint_and_scale().0
}

fn parse(text: &str) -> Result<BigInt, Fault> {
    let is_plain = text.len() as u64 <= MOST_DIGITS && !text.contains('_');
    is_plain.then(|| text.parse().ok()).flatten().ok_or_else(|| no_number(text, "BigInteger"))
}

fn divisor(number: BigInt) -> Result<BigInt, Fault> {
    if number.is_zero() { Err(Fault::division_by_zero().in_java("BigInteger divide by zero")) } else { Ok(number) }
}
