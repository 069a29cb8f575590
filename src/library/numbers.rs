//! `Number` and the boxes of numbers.

use std::str::FromStr;

use super::comparators::compare_to;
use super::math::{max, min};
use super::strings::{quoted, trim};
use super::{Builtin, Context};
use crate::value::{Class, Fault, Operator, Primitive, Type, Value, arithmetic, convert, hash_code, to_text};

pub(super) const MEMBERS: &[Builtin] = members! {
    pure "Number.byteValue() byte" |cx, n: Value| cast(cx, n, Primitive::Byte)?;
    pure "Number.shortValue() short" |cx, n: Value| cast(cx, n, Primitive::Short)?;
    pure "Number.intValue() int" |cx, n: Value| cast(cx, n, Primitive::Int)?;
    pure "Number.longValue() long" |cx, n: Value| cast(cx, n, Primitive::Long)?;
    pure "Number.floatValue() float" |cx, n: Value| cast(cx, n, Primitive::Float)?;
    pure "Number.doubleValue() double" |cx, n: Value| cast(cx, n, Primitive::Double)?;

    read "Integer::parseInt(String, int) int" |_, text: &str, radix: i32| in_radix::<i32>(text, radix, "int")?;
    read "Long::parseLong(String, int) long" |_, text: &str, radix: i32| in_radix::<i64>(text, radix, "long")?;
    read "Integer::toString(int, int) String" |_, n: i64, radix: i32| spell(n, radix);
    read "Long::toString(long, int) String" |_, n: i64, radix: i32| spell(n, radix);
    read "Integer::toBinaryString(int) String" |_, n: i32| format!("{n:b}");
    read "Integer::toOctalString(int) String" |_, n: i32| format!("{n:o}");
    read "Integer::toHexString(int) String" |_, n: i32| format!("{n:x}");
    read "Long::toBinaryString(long) String" |_, n: i64| format!("{n:b}");
    read "Long::toHexString(long) String" |_, n: i64| format!("{n:x}");
    read "Integer::bitCount(int) int" |_, n: i32| n.count_ones() as i32;
    read "Long::bitCount(long) int" |_, n: i64| n.count_ones() as i32;
    read "Integer::signum(int) int" |_, n: i32| n.signum();
    read "Long::signum(long) int" |_, n: i64| n.signum() as i32;

    read "Double::NaN double" |_| f64::NAN;
    read "Double::POSITIVE_INFINITY double" |_| f64::INFINITY;
    read "Double::NEGATIVE_INFINITY double" |_| f64::NEG_INFINITY;
    read "Double.isNaN() boolean" |_, x: f64| x.is_nan();
    read "Double.isInfinite() boolean" |_, x: f64| x.is_infinite();
    read "Double::isNaN(double) boolean" |_, x: f64| x.is_nan();
    read "Double::isInfinite(double) boolean" |_, x: f64| x.is_infinite();
    read "Double::isFinite(double) boolean" |_, x: f64| x.is_finite();
    read "Float::NaN float" |_| f32::NAN;
    read "Float::POSITIVE_INFINITY float" |_| f32::INFINITY;
    read "Float::NEGATIVE_INFINITY float" |_| f32::NEG_INFINITY;
    read "Float::isNaN(float) boolean" |_, x: f64| x.is_nan();
    read "Float::isInfinite(float) boolean" |_, x: f64| x.is_infinite();
};

/// The members that every box of a number has.
macro_rules! boxed {
    ($class:literal, $primitive:literal, $parser:literal, $parse:expr, $least:expr, $most:expr) => {
        members! {
            read $class "::MIN_VALUE " $primitive |_| $least;
            read $class "::MAX_VALUE " $primitive |_| $most;
            read $class "::new(" $primitive ") S" |_, n: Value| n;
            read $class "::valueOf(" $primitive ") S" |_, n: Value| n;
            read $class "::new(String) S" |_, text: &str| $parse(text).ok_or_else(|| no_number(text, $primitive))?;
            read $class "::valueOf(String) S" |_, text: &str| $parse(text).ok_or_else(|| no_number(text, $primitive))?;
            read $class "::" $parser "(String) " $primitive |_, text: &str| {
                $parse(text).ok_or_else(|| no_number(text, $primitive))?
            };
            read $class "::toString(" $primitive ") String" |heap, n: Value| to_text(heap, n)?;
            read $class "::hashCode(" $primitive ") int" |heap, n: Value| hash_code(heap, n)?;
            read $class "::compare(" $primitive ", " $primitive ") int" |heap, a: Value, b: Value| {
                compare_to(heap, a, b)?
            };
            read $class "::min(" $primitive ", " $primitive ") " $primitive |_, a: Value, b: Value| min(a, b);
            read $class "::max(" $primitive ", " $primitive ") " $primitive |_, a: Value, b: Value| max(a, b);
            pure $class "::sum(" $primitive ", " $primitive ") " $primitive |cx, a: Value, b: Value| {
                arithmetic(cx.heap(), Operator::Add, a, b)?
            };
        }
    };
}

pub(super) const BYTE: &[Builtin] = boxed!("Byte", "byte", "parseByte", whole::<i8, i32>, -128, 127);
pub(super) const SHORT: &[Builtin] = boxed!("Short", "short", "parseShort", whole::<i16, i32>, -32768, 32767);
pub(super) const INTEGER: &[Builtin] = boxed!("Integer", "int", "parseInt", whole::<i32, i32>, i32::MIN, i32::MAX);
pub(super) const LONG: &[Builtin] = boxed!("Long", "long", "parseLong", whole::<i64, i64>, i64::MIN, i64::MAX);
pub(super) const FLOAT: &[Builtin] = boxed!("Float", "float", "parseFloat", real::<f32>, f32::from_bits(1), f32::MAX);
pub(super) const DOUBLE: &[Builtin] =
    boxed!("Double", "double", "parseDouble", real::<f64>, f64::from_bits(1), f64::MAX);

fn cast(cx: &mut dyn Context, number: Value, to: Primitive) -> Result<Value, Fault> {
    convert(cx.heap(), number, &Type::Primitive(to))
}

pub(super) fn no_number(text: &str, kind: &str) -> Fault {
    Fault::of(Class::NumberFormatException, format!("{} is not a valid {kind}", quoted(text)))
        .in_java(format!("For input string: \"{text}\""))
}

fn whole<Narrow: FromStr + Into<Held>, Held>(text: &str) -> Option<Held> {
    text.parse::<Narrow>().ok().map(Into::into)
}

/// Java trims the text and allows a suffix, but knows only one spelling each of NaN and infinity.
fn real<F: FromStr>(text: &str) -> Option<F> {
    let text = trim(text);
    let bare = text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text);
    let is_named = ["NaN", "Infinity"].contains(&text.trim_start_matches(['+', '-']));
    bare.parse().ok().filter(|_| is_named || bare.bytes().any(|byte| byte.is_ascii_digit()))
}

fn in_radix<N: TryFrom<i64>>(text: &str, radix: i32, kind: &str) -> Result<N, Fault> {
    let parsed = (2..=36).contains(&radix).then(|| i64::from_str_radix(text, radix as u32).ok()).flatten();
    parsed.and_then(|n| n.try_into().ok()).ok_or_else(|| no_number(text, &format!("{kind} in radix {radix}")))
}

fn spell(n: i64, radix: i32) -> String {
    num_bigint::BigInt::from(n).to_str_radix(if (2..=36).contains(&radix) { radix as u32 } else { 10 })
}
