//! `String.format`, in the root locale. The locales on offer all format alike, so each is just its name.

use bigdecimal::BigDecimal;
use num_traits::{Signed, Zero};

use super::decimals::plain;
use super::member::unexpected;
use super::strings::quoted;
use super::{Builtin, utf16};
use crate::value::decimals::{Precision, Rounding, of_primitive, round, set_scale};
use crate::value::{Class, Fault, Heap, Object, Value, as_decimal, to_text};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "String::format(String, Object...) String" |heap, template: &str, all: &[Value]| format(heap, template, all)?;
    read "String::format(Locale, String, Object...) String" |heap, _root: Value, template: &str, all: &[Value]| {
        format(heap, template, all)?
    };
    read "String.formatted(Object...) String" |heap, template: &str, all: &[Value]| format(heap, template, all)?;
    read "String::format(String, Object[]) String" |heap, template: &str, array: Value| {
        format(heap, template, heap.as_object(array).and_then(Object::as_array).unwrap_or(&[Value::Null]))?
    };
    read "Locale::ROOT S" |_| String::new();
    read "Locale::ENGLISH S" |_| String::from("en");
    read "Locale::US S" |_| String::from("en_US");
};

/// `%[index$][flags][width][.precision]conversion`
struct Specifier<'a> {
    index: Option<usize>,
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    conversion: char,
}

pub(super) fn format(heap: &Heap, template: &str, arguments: &[Value]) -> Result<String, Fault> {
    let (mut out, mut rest) = (String::with_capacity(template.len() + 16), template);
    let (mut ordinary, mut previous) = (0.., None);
    while let Some((before, after)) = rest.split_once('%') {
        out.push_str(before);
        rest = after;
        let specifier = Specifier::parse(&mut rest).ok_or_else(|| {
            Fault::of(Class::IllegalArgumentException, format!("the format {} is malformed", quoted(template)))
        })?;
        heap.ensure_room(out.len().saturating_add(specifier.width).saturating_add(specifier.precision.unwrap_or(0)))?;
        let text = match specifier.conversion {
            'n' => "\n".into(),
            '%' => "%".into(),
            _ => {
                previous = if specifier.has('<') { previous } else { specifier.index.or_else(|| ordinary.next()) };
                let missing = || {
                    Fault::of(
                        Class::IllegalArgumentException,
                        format!("the format {} has too few arguments", quoted(template)),
                    )
                };
                specifier.render(heap, *previous.and_then(|index| arguments.get(index)).ok_or_else(missing)?)?
            }
        };
        specifier.pad(&text, &mut out);
    }
    Ok(out + rest)
}

fn take<'a>(rest: &mut &'a str, wanted: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|c| !wanted(c)).unwrap_or(rest.len()));
    taken
}

impl<'a> Specifier<'a> {
    fn parse(rest: &mut &'a str) -> Option<Self> {
        let number = |digits: &str| digits.parse::<i32>().ok().map(|n| n as usize);
        let digits = |rest: &mut &'a str| take(rest, |c| c.is_ascii_digit());
        let (mut ahead, mut index) = (*rest, None);
        if let (position, Some(after)) = (digits(&mut ahead), ahead.strip_prefix('$')) {
            (index, *rest) = (Some(number(position)?.checked_sub(1)?), after);
        }
        let flags = take(rest, |c| "-+ 0,(<#".contains(c));
        let width = match digits(rest) {
            "" if flags.contains(['-', '0']) => return None,
            "" => 0,
            width => number(width)?,
        };
        let mut precision = None;
        if let Some(after) = rest.strip_prefix('.') {
            *rest = after;
            precision = Some(number(digits(rest))?);
        }
        let conversion = rest.chars().next().filter(|&c| "sSbBcCdoxXeEfn%".contains(c))?;
        *rest = &rest[1..];
        let allowed = match conversion.to_ascii_lowercase() {
            'd' | 'e' | 'f' => "-+ 0,(<",
            'o' | 'x' => "-0<#",
            _ => "-<",
        };
        let fits =
            flags.chars().all(|flag| allowed.contains(flag)) && (precision.is_none() || "sSbBeEf".contains(conversion));
        fits.then_some(Self { index, flags, width, precision, conversion })
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn pad(&self, text: &str, out: &mut String) {
        let spaces = std::iter::repeat_n(" ", self.width.saturating_sub(utf16::length(text)));
        if self.has('-') { out.extend([text].into_iter().chain(spaces)) } else { out.extend(spaces.chain([text])) }
    }

    fn render(&self, heap: &Heap, value: Value) -> Result<String, Fault> {
        let mismatch = |kind| unexpected(heap, value, &format!("{kind} for %{}", self.conversion));
        let cut = |mut text: String| {
            text.truncate(utf16::offset(&text, self.precision.unwrap_or(usize::MAX)));
            text
        };
        let text = match (self.conversion.to_ascii_lowercase(), value) {
            ('b', _) => cut((!matches!(value, Value::Null | Value::Bool(false))).to_string()),
            ('s', _) | (_, Value::Null) | ('c', Value::Char(_)) => cut(to_text(heap, value)?),
            ('c', Value::Int(code)) => char::from_u32(code as u32).ok_or_else(|| mismatch("a code point"))?.into(),
            ('c', _) => return Err(mismatch("a char")),
            ('d' | 'o' | 'x', Value::Int(n)) => self.whole(n.into(), n.cast_unsigned().into()),
            ('d' | 'o' | 'x', Value::Long(n)) => self.whole(n, n.cast_unsigned()),
            ('d', _) if heap.parts(value, Class::BigInteger).is_some() => {
                let digits = to_text(heap, value)?;
                self.signed(digits.starts_with('-'), digits.trim_start_matches('-'))
            }
            ('d' | 'o' | 'x', _) => return Err(mismatch("a whole number")),
            (_, Value::Float(x)) => self.real(x.into())?,
            (_, Value::Double(x)) => self.real(x)?,
            _ => {
                let number = as_decimal(heap, value).ok_or_else(|| mismatch("a double or a BigDecimal"))?;
                self.decimal(number.is_negative(), number.abs())?
            }
        };
        Ok(if self.conversion.is_ascii_uppercase() { text.to_uppercase() } else { text })
    }

    fn whole(&self, n: i64, bits: u64) -> String {
        let radix_mark = |mark| if self.has('#') { mark } else { "" };
        match self.conversion {
            'd' => self.signed(n < 0, &n.unsigned_abs().to_string()),
            'o' => self.zero_padded(radix_mark("0"), &format!("{bits:o}"), ""),
            _ => self.zero_padded(radix_mark("0x"), &format!("{bits:x}"), ""),
        }
    }

    /// Java rounds the digits that the double prints with, not its exact value.
    fn real(&self, x: f64) -> Result<String, Fault> {
        match of_primitive(Value::Double(x.abs())) {
            Some(magnitude) => self.decimal(x.is_sign_negative(), magnitude),
            None if x.is_nan() => Ok("NaN".into()),
            None => Ok(Self { width: 0, ..*self }.signed(x < 0.0, "Infinity")),
        }
    }

    fn decimal(&self, negative: bool, magnitude: BigDecimal) -> Result<String, Fault> {
        let places = self.precision.unwrap_or(6) as i64;
        let fixed = |number: &BigDecimal| plain(&set_scale(number, places, Rounding::HalfUp)?);
        if self.conversion == 'f' {
            return Ok(self.signed(negative, &fixed(&magnitude)?));
        }
        let rounded = round(magnitude, Precision { digits: places as u32 + 1, rounding: Rounding::HalfUp })?;
        let point = rounded.digits() as i64 - 1;
        let exponent = if rounded.is_zero() { 0 } else { point - rounded.fractional_digit_count() };
        let mantissa = fixed(&BigDecimal::new(rounded.into_bigint_and_scale().0, point))?;
        Ok(self.signed(negative, &format!("{mantissa}e{exponent:+03}")))
    }

    fn signed(&self, negative: bool, magnitude: &str) -> String {
        let (open, close) = match negative {
            true if self.has('(') => ("(", ")"),
            true => ("-", ""),
            false => (["+", " "].into_iter().find(|&flag| self.flags.contains(flag)).unwrap_or(""), ""),
        };
        self.zero_padded(open, &if self.has(',') { grouped(magnitude) } else { magnitude.into() }, close)
    }

    fn zero_padded(&self, open: &str, digits: &str, close: &str) -> String {
        let zeros = if self.has('0') { self.width.saturating_sub(open.len() + digits.len() + close.len()) } else { 0 };
        [open, &"0".repeat(zeros), digits, close].concat()
    }
}

pub(super) fn grouped(mut number: &str) -> String {
    let whole = take(&mut number, |c| c.is_ascii_digit());
    let mut out = String::new();
    for (index, digit) in whole.char_indices() {
        out.extend((index > 0 && (whole.len() - index).is_multiple_of(3)).then_some(',').into_iter().chain([digit]));
    }
    out + number
}
