//! `DecimalFormat`, for patterns such as `#,##0.00` with plain text around them.

use super::Builtin;
use super::decimals::{exactly, plain};
use super::format::grouped;
use super::member::{read, unexpected};
use super::strings::quoted;
use crate::value::decimals::Rounding;
use crate::value::{Class, Exact, Fault, Heap, Object, TypeId, Value, as_decimal};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "DecimalFormat::new(String) S" |heap, pattern: Value| {
        let rounding = Value::Enum(TypeId::ROUNDING_MODE, Rounding::HalfEven as u32);
        Layout::of(read(heap, pattern)?).map(|_| Object::Composite(Class::DecimalFormat, vec![pattern, rounding]))?
    };
    read "DecimalFormat.format(Object) String" |heap, this: Value, number: Value| format(heap, this, number)?;
    impure "DecimalFormat.setRoundingMode(RoundingMode) void" |cx, this: Value, rounding: Value| {
        if let Some(Object::Composite(Class::DecimalFormat, parts)) = cx.heap().as_object_mut(this) {
            parts[1] = rounding;
        }
    };
};

struct Layout<'a> {
    prefix: &'a str,
    whole: &'a str,
    fraction: &'a str,
    suffix: &'a str,
}

impl<'a> Layout<'a> {
    fn of(pattern: &'a str) -> Result<Self, Fault> {
        let is_digit = |c: char| "#0,.".contains(c);
        let (prefix, rest) = pattern.split_at(pattern.find(is_digit).unwrap_or(pattern.len()));
        let (digits, suffix) = rest.split_at(rest.find(|c| !is_digit(c)).unwrap_or(rest.len()));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let is_plain = !digits.is_empty()
            && !digits.ends_with('.')
            && !fraction.contains([',', '.'])
            && whole.rsplit_once(',').is_none_or(|(_, group)| group.len() == 3)
            && !suffix.contains(is_digit)
            && !pattern.contains([';', '\'', '¤', '‰']);
        let unsupported = || Fault::unsupported(format!("the number pattern {} is not supported", quoted(pattern)));
        is_plain.then_some(Self { prefix, whole, fraction, suffix }).ok_or_else(unsupported)
    }

    fn spell(&self, number: &Exact, rounding: Rounding) -> Result<String, Fault> {
        let Self { prefix, whole, fraction, suffix } = *self;
        let zeros = |digits: &str| digits.matches('0').count();
        let rounded = number.set_scale(fraction.len() as i64, rounding)?.abs();
        let places = if whole.is_empty() { zeros(fraction).max(1) } else { zeros(fraction) };
        let text = plain(&rounded.trimmed(places as i64), String::new());
        let (before, after) = text.split_at(text.find('.').unwrap_or(text.len()));
        // `#.00` leaves out the zero before the point, and `#.##` does not.
        let least = if places == 0 { zeros(whole).max(1) } else { zeros(whole) };
        let before = format!("{:0>least$}", before.trim_start_matches('0'));
        let before = if whole.contains(',') { grouped(&before) } else { before };
        Ok(format!("{}{prefix}{before}{after}{suffix}", if number.sign().is_lt() { "-" } else { "" }))
    }
}

fn format(heap: &Heap, this: Value, number: Value) -> Result<String, Fault> {
    let parts = heap.parts(this, Class::DecimalFormat).ok_or_else(|| unexpected(heap, this, "a DecimalFormat"))?;
    let (pattern, rounding): (&str, _) = (read(heap, parts[0])?, read(heap, parts[1])?);
    let factor = if pattern.contains('%') { 100 } else { 1 };
    let layout = Layout::of(pattern)?;
    let number = match (number, number.real()) {
        (_, Some(x)) if x.is_nan() => return Ok("NaN".into()),
        (_, Some(x)) if x.is_infinite() => {
            return Ok(format!("{}{}∞{}", if x < 0.0 { "-" } else { "" }, layout.prefix, layout.suffix));
        }
        (Value::Double(_) | Value::Float(_), Some(x)) => digits(x * f64::from(factor), layout.fraction.len())?,
        _ => {
            let exact = Exact::of_primitive(number).or_else(|| as_decimal(heap, number).cloned());
            exact.ok_or_else(|| unexpected(heap, number, "a number"))?.multiply(&i64::from(factor).into())?
        }
    };
    layout.spell(&number, rounding)
}

/// The digits that a double prints with, unless they need rounding: that goes by its exact value.
fn digits(x: f64, places: usize) -> Result<Exact, Fault> {
    Exact::of_primitive(Value::Double(x)).filter(|short| short.scale() <= places as i64).map_or_else(|| exactly(x), Ok)
}
