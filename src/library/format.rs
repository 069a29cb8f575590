//! `String.format`, in the root locale. The locales on offer all format alike, so each is just its name.

use std::fmt::Write;

use super::big_integers::whole_part;
use super::member::unexpected;
use super::strings::quoted;
use super::{Builtin, utf16};
use crate::value::decimals::{Precision, Rounding};
use crate::value::{Class, Exact, Fault, Heap, Object, Value, as_decimal, write_text};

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
#[derive(Clone, Copy)]
struct Specifier<'a> {
    index: Option<usize>,
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    conversion: u8,
}

pub(super) fn format(heap: &Heap, template: &str, arguments: &[Value]) -> Result<String, Fault> {
    let illegal = |what| Fault::of(Class::IllegalArgumentException, format!("the format {} {what}", quoted(template)));
    let (mut out, mut rest) = (heap.buffer(), template);
    let (mut ordinary, mut previous) = (0.., None);
    loop {
        out.push_str(take(&mut rest, |byte| byte != b'%'));
        let Some(after) = rest.strip_prefix('%') else { return Ok(out) };
        rest = after;
        let specifier = Specifier::parse(&mut rest).ok_or_else(|| illegal("is malformed or not supported"))?;
        let start = out.len();
        heap.ensure_room(start.saturating_add(specifier.width).saturating_add(specifier.precision.unwrap_or(0)))?;
        match specifier.conversion {
            b'n' => out.push('\n'),
            b'%' => out.push('%'),
            _ => {
                previous = if specifier.has(b'<') { previous } else { specifier.index.or_else(|| ordinary.next()) };
                let argument = previous.and_then(|index| arguments.get(index));
                specifier.render(heap, *argument.ok_or_else(|| illegal("has too few arguments"))?, &mut out)?;
            }
        }
        specifier.finish(start, &mut out);
    }
}

/// Splits off the bytes that are wanted, which must be either all of those past ASCII or none.
#[inline(always)]
fn take<'a>(rest: &mut &'a str, wanted: impl Fn(u8) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.bytes().position(|byte| !wanted(byte)).unwrap_or(rest.len()));
    taken
}

fn digits<'a>(rest: &mut &'a str) -> &'a str {
    take(rest, |byte| byte.is_ascii_digit())
}

impl<'a> Specifier<'a> {
    fn parse(rest: &mut &'a str) -> Option<Self> {
        let number = |digits: &str| digits.parse::<i32>().ok().map(|n| n as usize);
        let mut this = Self { index: None, flags: "", width: 0, precision: None, conversion: 0 };
        let mut ahead = *rest;
        if let (position, Some(after)) = (digits(&mut ahead), ahead.strip_prefix('$')) {
            (this.index, *rest) = (Some(number(position)?.checked_sub(1)?), after);
        }
        this.flags = take(rest, |byte| matches!(byte, b'-' | b'+' | b' ' | b'0' | b',' | b'(' | b'<' | b'#'));
        match digits(rest) {
            "" if this.has(b'-') || this.has(b'0') => return None,
            "" => {}
            width => this.width = number(width)?,
        }
        if let Some(after) = rest.strip_prefix('.') {
            *rest = after;
            this.precision = Some(number(digits(rest))?);
        }
        this.conversion = rest.bytes().next()?;
        let (flags, takes_precision) = match this.conversion {
            b'd' => ("-+ 0,(<", false),
            b'e' | b'E' => ("-+ 0(<#", true),
            b'f' => ("-+ 0,(<#", true),
            b'o' | b'x' | b'X' => ("-0<#", false),
            b's' | b'S' | b'b' | b'B' => ("-<", true),
            b'c' | b'C' => ("-<", false),
            b'%' => ("-", false),
            b'n' if this.width == 0 => ("", false),
            _ => return None,
        };
        *rest = &rest[1..];
        let fits = this.flags.chars().all(|flag| flags.contains(flag)) && (this.precision.is_none() || takes_precision);
        (fits && !this.has_clashing_flags()).then_some(this)
    }

    /// Whether a flag is given twice, or two ask for different signs or different padding.
    fn has_clashing_flags(&self) -> bool {
        let flags = self.flags.as_bytes();
        let repeats = (1..flags.len()).any(|place| flags[..place].contains(&flags[place]));
        repeats || (self.has(b'+') && self.has(b' ')) || (self.has(b'-') && self.has(b'0'))
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.bytes().any(|own| own == flag)
    }

    /// Gives what has been written from `start` on its case and its width.
    fn finish(&self, start: usize, out: &mut String) {
        if self.conversion.is_ascii_uppercase() {
            let text = out.split_off(start);
            out.push_str(&text.to_uppercase());
        }
        if self.width > 0 {
            let spaces = self.width.saturating_sub(utf16::length(&out[start..]));
            insert(b' ', spaces, if self.has(b'-') { out.len() } else { start }, out);
        }
    }

    fn render(&self, heap: &Heap, value: Value, out: &mut String) -> Result<(), Fault> {
        let mismatch = |kind| {
            let expected = format!("{kind} for %{}", char::from(self.conversion));
            unexpected(heap, value, &expected).narrowed(Class::IllegalFormatConversionException)
        };
        let big_integer = || heap.parts(value, Class::BigInteger).and(as_decimal(heap, value));
        match (self.conversion.to_ascii_lowercase(), value) {
            (b'b', _) => self.text(heap, Value::Bool(!matches!(value, Value::Null | Value::Bool(false))), out)?,
            (b's', _) | (_, Value::Null) | (b'c', Value::Char(_)) => self.text(heap, value, out)?,
            (b'c', Value::Int(code)) => out.push(char::from_u32(code as u32).ok_or_else(|| mismatch("a code point"))?),
            (b'c', _) => return Err(mismatch("a char")),
            (b'd' | b'o' | b'x', Value::Int(n)) => self.whole(n.into(), n.cast_unsigned().into(), out),
            (b'd' | b'o' | b'x', Value::Long(n)) => self.whole(n, n.cast_unsigned(), out),
            (b'd' | b'o' | b'x', _) => self.big(big_integer().ok_or_else(|| mismatch("a whole number"))?, out),
            (_, Value::Float(x)) => self.real(x.into(), out)?,
            (_, Value::Double(x)) => self.real(x, out)?,
            _ => {
                let number = as_decimal(heap, value).filter(|_| big_integer().is_none());
                let number = number.ok_or_else(|| mismatch("a double or a BigDecimal"))?;
                self.decimal(number.sign().is_lt(), number.abs(), out)?;
            }
        }
        Ok(())
    }

    fn text(&self, heap: &Heap, value: Value, out: &mut String) -> Result<(), Fault> {
        let start = out.len();
        write_text(heap, value, out)?;
        if let Some(units) = self.precision {
            out.truncate(start + utf16::offset(&out[start..], units));
        }
        Ok(())
    }

    fn whole(&self, n: i64, bits: u64, out: &mut String) {
        let radix_mark = |mark| if self.has(b'#') { mark } else { "" };
        match self.conversion {
            b'd' => self.signed(n < 0, out, |out| out.push_str(itoa::Buffer::new().format(n.unsigned_abs()))),
            b'o' => self.enclosed((radix_mark("0"), ""), out, |out| _ = write!(out, "{bits:o}")),
            _ => self.enclosed((radix_mark("0x"), ""), out, |out| _ = write!(out, "{bits:x}")),
        }
    }

    /// A `BigInteger` has no fixed width to take a complement in, so it keeps its sign in every radix.
    fn big(&self, n: &Exact, out: &mut String) {
        let negative = n.sign().is_lt();
        let (radix, mark) = match self.conversion {
            b'd' => return self.signed(negative, out, |out| n.abs().write_plain(out)),
            b'o' => (8, "0"),
            _ => (16, "0x"),
        };
        let open = [if negative { "-" } else { "" }, if self.has(b'#') { mark } else { "" }].concat();
        self.enclosed((&open, ""), out, |out| out.push_str(&whole_part(n).magnitude().to_str_radix(radix)));
    }

    /// Java rounds the digits that the double prints with, not its exact value.
    fn real(&self, x: f64, out: &mut String) -> Result<(), Fault> {
        match Exact::of_primitive(Value::Double(x.abs())) {
            Some(magnitude) => self.decimal(x.is_sign_negative(), magnitude, out)?,
            None if x.is_nan() => out.push_str("NaN"),
            None => Self { width: 0, ..*self }.signed(x < 0.0, out, |out| out.push_str("Infinity")),
        }
        Ok(())
    }

    fn decimal(&self, negative: bool, mut magnitude: Exact, out: &mut String) -> Result<(), Fault> {
        let (places, mut exponent) = (self.precision.unwrap_or(6) as i64, None);
        if self.conversion != b'f' {
            let rounded = magnitude.round(Precision { digits: places as u32 + 1, rounding: Rounding::HalfUp })?;
            let point = rounded.digits() - 1;
            exponent = Some(if rounded.sign().is_eq() { 0 } else { point - rounded.scale() });
            magnitude = rounded.with_point(point)?;
        }
        let fixed = magnitude.set_scale(places, Rounding::HalfUp)?;
        self.signed(negative, out, |out| {
            fixed.write_plain(out);
            if places == 0 && self.has(b'#') {
                out.push('.');
            }
            if let Some(exponent) = exponent {
                _ = write!(out, "e{exponent:+03}");
            }
        });
        Ok(())
    }

    fn signed(&self, negative: bool, out: &mut String, magnitude: impl FnOnce(&mut String)) {
        let marks = match negative {
            true if self.has(b'(') => ("(", ")"),
            true => ("-", ""),
            false if self.has(b'+') => ("+", ""),
            false if self.has(b' ') => (" ", ""),
            false => ("", ""),
        };
        self.enclosed(marks, out, magnitude);
    }

    /// Writes digits between two marks, grouped and padded with zeros if the flags say so.
    fn enclosed(&self, (open, close): (&str, &str), out: &mut String, digits: impl FnOnce(&mut String)) {
        let start = out.len();
        out.push_str(open);
        let first = out.len();
        digits(out);
        if self.has(b',') {
            let digits = out.split_off(first);
            out.push_str(&grouped(&digits));
        }
        out.push_str(close);
        if self.has(b'0') {
            insert(b'0', self.width.saturating_sub(out.len() - start), first, out);
        }
    }
}

fn insert(filler: u8, count: usize, at: usize, out: &mut String) {
    match count {
        0 => {}
        1..=8 => (0..count).for_each(|_| out.insert(at, filler.into())),
        _ => out.insert_str(at, &char::from(filler).to_string().repeat(count)),
    }
}

pub(super) fn grouped(mut number: &str) -> String {
    let whole = digits(&mut number);
    let mut out = String::new();
    for (index, digit) in whole.char_indices() {
        out.extend((index > 0 && (whole.len() - index).is_multiple_of(3)).then_some(',').into_iter().chain([digit]));
    }
    out + number
}
