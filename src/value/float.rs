//! The digits that Java 17 prints for a float or a double.

use std::fmt::Write;

/// The significant digits of a finite magnitude: it is 0.`digits` times ten to the power `point`.
#[derive(Debug, PartialEq)]
pub(crate) struct Digits {
    pub(crate) digits: String,
    pub(crate) point: i32,
}

impl Digits {
    pub(crate) fn of_double(x: f64) -> Self {
        Self::parse(format!("{:e}", x.abs()))
    }

    fn of_float(x: f32) -> Self {
        Self::parse(format!("{:e}", x.abs()))
    }

    fn parse(scientific: String) -> Self {
        let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
        Self { digits: mantissa.replace('.', ""), point: exponent.parse().unwrap_or(0) + 1 }
    }

    pub(crate) fn write_double(x: f64, out: &mut String) {
        write_number(x, out, || Self::of_double(x));
    }

    pub(crate) fn write_float(x: f32, out: &mut String) {
        write_number(x.into(), out, || Self::of_float(x));
    }
}

fn write_number(x: f64, out: &mut String, digits: impl FnOnce() -> Digits) {
    if x.is_nan() {
        return out.push_str("NaN");
    }
    out.push_str(if x.is_sign_negative() { "-" } else { "" });
    if x.is_infinite() {
        return out.push_str("Infinity");
    }
    if x.fract() == 0.0 && x.abs() < 1e7 {
        _ = write!(out, "{}.0", x.abs() as u32);
        return;
    }
    let Digits { digits, point } = digits();
    let or_zero = |fraction| if fraction == "" { "0" } else { fraction };
    _ = match point {
        -2..=0 => write!(out, "0.{}{digits}", &"00"[..-point as usize]),
        1..=7 => {
            let (whole, fraction) = digits.split_at(digits.len().min(point as usize));
            write!(out, "{whole:0<width$}.{}", or_zero(fraction), width = point as usize)
        }
        _ => write!(out, "{}.{}E{}", &digits[..1], or_zero(&digits[1..]), point - 1),
    };
}
