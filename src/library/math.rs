//! `Math`.

use std::f64::consts;

use num_integer::Integer;

use super::Builtin;
use crate::value::{Class, Fault, Value};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "Math::PI double" |_| consts::PI;
    read "Math::E double" |_| consts::E;
    read "Math::abs(float) float" |_, x: f32| x.abs();
    read "Math::abs(double) double" |_, x: f64| x.abs();
    read "Math::min(float, float) float" |_, a: Value, b: Value| min(a, b);
    read "Math::max(float, float) float" |_, a: Value, b: Value| max(a, b);
    read "Math::min(double, double) double" |_, a: f64, b: f64| min(Value::Double(a), Value::Double(b));
    read "Math::max(double, double) double" |_, a: f64, b: f64| max(Value::Double(a), Value::Double(b));
    read "Math::signum(float) float" |_, x: f32| if x == 0.0 { x } else { x.signum() };
    read "Math::signum(double) double" |_, x: f64| if x == 0.0 { x } else { x.signum() };
    read "Math::round(float) int" |_, x: f64| round(x) as i32;
    read "Math::round(double) long" |_, x: f64| round(x) as i64;
    read "Math::rint(double) double" |_, x: f64| x.round_ties_even();
    read "Math::floor(double) double" |_, x: f64| x.floor();
    read "Math::ceil(double) double" |_, x: f64| x.ceil();
    read "Math::sqrt(double) double" |_, x: f64| x.sqrt();
    read "Math::cbrt(double) double" |_, x: f64| x.cbrt();
    read "Math::pow(double, double) double" |_, x: f64, y: f64| {
        if x.abs() == 1.0 && !y.is_finite() { f64::NAN } else { x.powf(y) }
    };
    read "Math::exp(double) double" |_, x: f64| x.exp();
    read "Math::log(double) double" |_, x: f64| x.ln();
    read "Math::log10(double) double" |_, x: f64| x.log10();
    read "Math::hypot(double, double) double" |_, x: f64, y: f64| x.hypot(y);
    read "Math::sin(double) double" |_, x: f64| x.sin();
    read "Math::cos(double) double" |_, x: f64| x.cos();
    read "Math::tan(double) double" |_, x: f64| x.tan();
    read "Math::asin(double) double" |_, x: f64| x.asin();
    read "Math::acos(double) double" |_, x: f64| x.acos();
    read "Math::atan(double) double" |_, x: f64| x.atan();
    read "Math::atan2(double, double) double" |_, y: f64, x: f64| y.atan2(x);
    read "Math::tanh(double) double" |_, x: f64| x.tanh();
    read "Math::toRadians(double) double" |_, x: f64| x.to_radians();
    read "Math::toDegrees(double) double" |_, x: f64| x.to_degrees();
    read "Math::copySign(double, double) double" |_, x: f64, sign: f64| x.copysign(sign);
    read "Math::toIntExact(long) int" |_, n: i64| exact(i32::try_from(n).ok())?;
    read "Math::floorMod(long, int) int" |_, a: i64, b: i64| floor_divide(a, b)?.1 as i32;
};

/// The members that `int` and `long` each have.
macro_rules! whole {
    ($name:literal, $int:ty) => {
        members! {
            read "Math::abs(" $name ") " $name |_, n: $int| n.wrapping_abs();
            read "Math::min(" $name ", " $name ") " $name |_, a: $int, b: $int| a.min(b);
            read "Math::max(" $name ", " $name ") " $name |_, a: $int, b: $int| a.max(b);
            read "Math::floorDiv(" $name ", " $name ") " $name |_, a: i64, b: i64| floor_divide(a, b)?.0 as $int;
            read "Math::floorMod(" $name ", " $name ") " $name |_, a: i64, b: i64| floor_divide(a, b)?.1 as $int;
            read "Math::addExact(" $name ", " $name ") " $name |_, a: $int, b: $int| exact(a.checked_add(b))?;
            read "Math::subtractExact(" $name ", " $name ") " $name |_, a: $int, b: $int| exact(a.checked_sub(b))?;
            read "Math::multiplyExact(" $name ", " $name ") " $name |_, a: $int, b: $int| exact(a.checked_mul(b))?;
            read "Math::negateExact(" $name ") " $name |_, n: $int| exact(n.checked_neg())?;
        }
    };
}

pub(super) const INT: &[Builtin] = whole!("int", i32);
pub(super) const LONG: &[Builtin] = whole!("long", i64);

pub(super) fn exact<T>(result: Option<T>) -> Result<T, Fault> {
    result.ok_or_else(|| Fault::of(Class::ArithmeticException, "integer overflow"))
}

fn floor_divide(a: i64, b: i64) -> Result<(i64, i64), Fault> {
    match b {
        0 => Err(Fault::division_by_zero()),
        -1 => Ok((a.wrapping_neg(), 0)),
        _ => Ok(a.div_mod_floor(&b)),
    }
}

/// Halves go up. Adding 0.5 first would round twice.
fn round(x: f64) -> f64 {
    if x - x.floor() >= 0.5 { x.floor() + 1.0 } else { x.floor() }
}

#[inline(always)]
pub(super) fn min(a: Value, b: Value) -> Value {
    if is_nan(b) || is_below(b, a) { b } else { a }
}

#[inline(always)]
pub(super) fn max(a: Value, b: Value) -> Value {
    if is_nan(b) || is_below(a, b) { b } else { a }
}

#[inline(always)]
fn is_nan(number: Value) -> bool {
    number.real().is_some_and(f64::is_nan)
}

/// Here -0.0 is below 0.0.
#[inline(always)]
fn is_below(a: Value, b: Value) -> bool {
    match (a.whole().zip(b.whole()), a.real().zip(b.real())) {
        (Some((a, b)), _) => a < b,
        (_, reals) => reals.is_some_and(|(a, b)| a <= b && a.total_cmp(&b).is_lt()),
    }
}
