//! Decimals from text, and as text.

use std::fmt::Write;

use super::{Compact, Exact, Form};
use crate::value::{Decimal, Digits, Value};

impl Exact {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        Compact::parse(text).map(Self::from).or_else(|| Some(text.parse::<Decimal>().ok()?.0.into()))
    }

    /// A finite primitive number with the digits that it prints with, as `BigDecimal.valueOf` has it.
    pub(crate) fn of_primitive(value: Value) -> Option<Self> {
        if let Some(n) = value.whole() {
            return Some(n.into());
        }
        let x = value.real().filter(|x| x.is_finite())?;
        Self::of_short_double(x).or_else(|| {
            let mut text = String::with_capacity(24);
            Digits::write_double(x, &mut text);
            Self::parse(&text)
        })
    }

    /// The digits that a double prints with, if they are few.
    pub(in crate::value) fn of_short_double(x: f64) -> Option<Self> {
        Digits::if_few(x).and_then(|(unscaled, scale)| Compact::new(unscaled, scale)).map(Self::from)
    }

    /// Java's `toString`, which has an exponent if the scale is negative or the number is tiny.
    pub(crate) fn write(&self, out: &mut String) {
        self.write_with(out, |digits, scale, out| match digits.len() as i64 - 1 - scale {
            exponent if scale < 0 || exponent < -6 => {
                let (first, rest) = digits.split_at(1);
                _ = write!(out, "{first}{}{rest}E{exponent:+}", if rest.is_empty() { "" } else { "." });
            }
            _ => write_plainly(digits, scale, out),
        });
    }

    /// Java's `toPlainString`.
    pub(crate) fn write_plain(&self, out: &mut String) {
        self.write_with(out, write_plainly);
    }

    fn write_with(&self, out: &mut String, layout: impl Fn(&str, i64, &mut String)) {
        if self.sign().is_lt() {
            out.push('-');
        }
        match &self.0 {
            Form::Compact(number) => {
                layout(itoa::Buffer::new().format(number.unscaled.unsigned_abs()), number.scale, out)
            }
            Form::Wide(_) => layout(&self.unscaled().magnitude().to_string(), self.scale(), out),
        }
    }
}

fn write_plainly(digits: &str, scale: i64, out: &mut String) {
    let places = scale.unsigned_abs() as usize;
    if scale <= 0 {
        out.push_str(digits);
        out.extend(std::iter::repeat_n('0', if digits == "0" { 0 } else { places }));
    } else if places < digits.len() {
        let (whole, fraction) = digits.split_at(digits.len() - places);
        out.push_str(whole);
        out.push('.');
        out.push_str(fraction);
    } else {
        out.push_str("0.");
        out.extend(std::iter::repeat_n('0', places - digits.len()));
        out.push_str(digits);
    }
}
