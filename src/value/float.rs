//! The digits that Java 17 prints for a float or a double.
//!
//! They are not always the shortest that read back right, so Rust's own will not do: 2e23 is `1.9999999999999998E23`.

use std::cmp::Ordering;
use std::f64::consts::LOG10_2;
use std::fmt::Write;
use std::num::Wrapping;

use num_bigint::BigInt;
use num_traits::{Float, FromPrimitive, Num, ToPrimitive};

/// The significant digits of a finite magnitude: it is 0.`digits` times ten to the power `point`.
#[derive(Debug, PartialEq)]
pub(crate) struct Digits {
    pub(crate) digits: String,
    pub(crate) point: i32,
}

impl Digits {
    pub(super) fn of_double(x: f64) -> Self {
        Self::of(x, f64::MANTISSA_DIGITS as i32, f64::MIN_EXP)
    }

    /// The unscaled value and the scale of a number that prints with no exponent and at most eight places, as prices do.
    /// Those are at most fifteen digits, which no two doubles share.
    #[inline]
    pub(super) fn if_few(x: f64) -> Option<(i64, i64)> {
        let (mut unscaled, mut scale) = ((x * 1e8 + 0.5_f64.copysign(x)) as i64, 8);
        if !(1e-3..1e7).contains(&x.abs()) || unscaled as f64 / 1e8 != x {
            return None;
        }
        for (zeros, power) in [(4, 10_000), (2, 100), (1, 10)] {
            if unscaled % power == 0 {
                (unscaled, scale) = (unscaled / power, scale - zeros);
            }
        }
        Some((unscaled, scale))
    }

    fn of_float(x: f32) -> Self {
        Self::of(x.into(), f32::MANTISSA_DIGITS as i32, f32::MIN_EXP)
    }

    fn of(x: f64, format_bits: i32, least_exponent: i32) -> Self {
        let (mantissa, exponent, _) = x.integer_decode();
        if mantissa == 0 {
            return Self { digits: "0".into(), point: 1 };
        }
        let odd = mantissa >> mantissa.trailing_zeros();
        let low = i32::from(exponent) + mantissa.trailing_zeros() as i32;
        let high = low + odd.ilog2() as i32;
        let binary = Binary { odd, low, high, precision: format_bits - (least_exponent - 1 - high).max(0) };
        if low >= 0 && high < 63 { binary.whole_digits() } else { binary.digits() }
    }

    fn round_up(&mut self) {
        let kept = self.digits.trim_end_matches('9').len();
        let zeros = self.digits.len() - kept;
        self.digits.truncate(kept);
        let last = self.digits.pop();
        self.point += i32::from(last.is_none());
        self.digits.push(last.map_or('1', |digit| char::from(digit as u8 + 1)));
        self.digits.extend(std::iter::repeat_n('0', zeros - usize::from(last.is_none())));
    }

    pub(crate) fn write_double(x: f64, out: &mut String) {
        write_number(x, out, || Self::of_double(x));
    }

    pub(crate) fn write_float(x: f32, out: &mut String) {
        write_number(x.into(), out, || Self::of_float(x));
    }
}

/// An odd number times two to the power `low`.
struct Binary {
    odd: u64,
    low: i32,
    /// The exponent of the leading bit.
    high: i32,
    /// How many bits the format has at this magnitude.
    precision: i32,
}

/// A number, the unit of its first digit, and half the gap to its neighbour, each as `odd * 2^twos * 5^fives`.
type Terms = [(u64, u32, u32); 3];

impl Binary {
    /// A whole number that fits a `long` keeps every digit that is worth more than a quarter of the gap.
    fn whole_digits(&self) -> Digits {
        let dropped = (1_u64 << (self.high - self.precision - 1).max(0)).ilog10();
        let unit = 10_u64.pow(dropped);
        let mut digits = (((self.odd << self.low) + unit / 2) / unit).to_string();
        let point = digits.len() as i32 + dropped as i32;
        digits.truncate(digits.trim_end_matches('0').len());
        Digits { digits, point }
    }

    fn digits(&self) -> Digits {
        // The tangent to the logarithm at 1.5 never guesses too low, and at most one too high.
        let fraction = self.odd as f64 / (1_u64 << self.odd.ilog2()) as f64;
        let tens = ((fraction - 1.5) * 0.289_529_654 + 0.176_091_259 + f64::from(self.high) * LOG10_2).floor() as i32;
        let (up, down) = ((-tens).max(0), tens.max(0));
        // Below a power of two the gap is half as wide, and Java takes that for both sides.
        let twos = [self.low + up, down, self.high - self.precision - i32::from(self.odd == 1) + up];
        let [value, unit, margin] = twos.map(|count| (count - twos[0].min(twos[1]).min(twos[2])) as u32);
        let (up, down) = (up as u32, down as u32);
        let terms = [(self.odd, value, up), (1, unit, down), (1, margin, up)];

        // Java picks its integers by this estimate, and their overflow shows in the last digit.
        let five_bits =
            |n: u32| if n == 0 { 0 } else { 5_i64.checked_pow(n).filter(|_| n < 27).map_or(3 * n, |p| p.ilog2() + 1) };
        match (self.odd.ilog2() + 1 + value + five_bits(up)).max(unit + 1 + five_bits(down + 1)) {
            ..32 => generate::<Wrapping<i32>>(terms, tens, Ordering::Greater),
            32..64 => generate::<Wrapping<i64>>(terms, tens, Ordering::Greater),
            64..112 => generate::<i128>(terms, tens, Ordering::Equal),
            _ => generate::<BigInt>(terms, tens, Ordering::Equal),
        }
    }
}

/// Steele and White's method: emits digits until what remains is within the margin of either end.
/// `reach` says whether touching the upper end is enough, on which Java's own variants differ.
fn generate<N: Num + Ord + Clone + FromPrimitive + ToPrimitive>(terms: Terms, tens: i32, reach: Ordering) -> Digits {
    let number = |n: u64| N::from_u64(n).expect("the integer type was chosen to fit");
    let power = |base, exponent| num_traits::pow(number(base), exponent as usize);
    let [mut rest, unit, mut margin] = terms.map(|(odd, twos, fives)| number(odd) * power(2, twos) * power(5, fives));
    let whole = unit.clone() * number(10);
    let mut out = Digits { digits: String::with_capacity(18), point: tens + 1 };
    let mut first = true;
    loop {
        let digit = (rest.clone() / unit.clone()).to_u8().unwrap_or(0);
        (rest, margin) = (rest % unit.clone() * number(10), margin * number(10));
        let overflowed = !first && margin <= N::zero();
        let low = overflowed || rest < margin;
        let high = overflowed || (rest.clone() + margin.clone()).cmp(&whole) >= reach;
        if first && digit == 0 && !high {
            out.point -= 1;
        } else {
            out.digits.push(char::from(b'0' + digit));
        }
        // The form with an exponent always shows a second digit.
        let goes_on = std::mem::take(&mut first) && !(-2..=8).contains(&out.point);
        if (low || high) && !goes_on {
            let past_half = (rest * number(2) - whole).cmp(&N::zero());
            if high && (!low || past_half.is_gt() || past_half.is_eq() && digit % 2 == 1) {
                out.round_up();
            }
            return out;
        }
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
    let or_zero = |fraction| if str::is_empty(fraction) { "0" } else { fraction };
    _ = match point {
        -2..=0 => write!(out, "0.{}{digits}", &"00"[..-point as usize]),
        1..=7 => {
            let (whole, fraction) = digits.split_at(digits.len().min(point as usize));
            write!(out, "{whole:0<width$}.{}", or_zero(fraction), width = point as usize)
        }
        _ => write!(out, "{}.{}E{}", &digits[..1], or_zero(&digits[1..]), point - 1),
    };
}
