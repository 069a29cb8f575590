//! Compact decimals against their wide twins.

use fastrand::Rng;

use super::*;
use crate::value::{Decimal, Digits};

/// Of every length up to and past a word, and often round, or next to a limit.
fn number(rng: &mut Rng) -> BigDecimal {
    let magnitude = match rng.u8(..8) {
        0 => i128::from(i64::MAX) + rng.i128(-2..3),
        1 => rng.i128(0..6) * 10_i128.pow(rng.u32(..19)),
        _ => rng.i128(0..) >> rng.u32(60..128),
    };
    let scale = if rng.u8(..16) == 0 { rng.i64(250..260) * (rng.i64(0..2) * 2 - 1) } else { rng.i64(-3..12) };
    BigDecimal::new(if rng.bool() { magnitude } else { -magnitude }.into(), scale)
}

#[track_caller]
fn agree(found: Result<Exact, Fault>, expected: Result<BigDecimal, Fault>, case: &str) {
    let found = found.map(|number| (number.compact(), number.unscaled(), number.scale()));
    let expected =
        expected.map(|wide| (Compact::of(&wide), wide.as_bigint_and_exponent().0, wide.fractional_digit_count()));
    let message = |fault: Fault| fault.message().to_owned();
    assert_eq!(found.map_err(message), expected.map_err(message), "{case}");
}

#[test]
fn arithmetic_is_that_of_wide_numbers() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..10_000 {
        let (a, b, scale) = (number(&mut rng), number(&mut rng), rng.i64(-3..20));
        let rounding = Rounding::ALL[rng.usize(..Rounding::ALL.len())];
        let (x, y, case) = (Exact::from(a.clone()), Exact::from(b.clone()), &format!("{a} {b} {scale} {rounding:?}"));
        agree(x.add(&y), wide::add(&a, &b), case);
        agree(x.subtract(&y), wide::subtract(&a, &b), case);
        agree(x.multiply(&y), wide::multiply(&a, &b), case);
        agree(x.divide_to_scale(&y, scale, rounding), wide::divide(&a, &b, scale, rounding), case);
        agree(x.set_scale(scale, rounding), wide::divide(&a, &1.into(), scale, rounding), case);
        agree(Ok(x.trimmed(scale)), Ok(wide::trimmed(a.clone(), scale)), case);
        agree(Ok(x.negate()), Ok(-&a), case);
        assert_eq!((x.order(&y), x.digits(), x.bits()), (a.cmp(&b), a.digits() as i64, x.unscaled().bits()), "{case}");
        assert_eq!((x.to_double(), x.to_long()), (wide::to_double(&a), wide::to_long(&a)), "{case}");
    }
}

#[test]
fn text_reads_back_as_it_was_written() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..5000 {
        let wide = number(&mut rng);
        let (mut text, mut plain) = (String::new(), String::new());
        Exact::from(wide.clone()).write(&mut text);
        Exact::from(wide.clone()).write_plain(&mut plain);
        assert_eq!(plain, wide.with_scale(wide.fractional_digit_count().max(0)).to_plain_string());
        agree(Ok(Exact::parse(&text).unwrap()), Ok(wide), &text);
    }
}

#[test]
fn short_texts_are_read_as_the_general_reader_does() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..5000 {
        let text: String = (0..rng.usize(..6)).filter_map(|_| rng.choice(*b"0019..-+e").map(char::from)).collect();
        let general = text.parse::<Decimal>().ok().and_then(|number| Compact::of(&number.0));
        assert!(Compact::parse(&text).is_none_or(|found| Some(found) == general), "{text}");
    }
}

#[test]
fn a_double_with_few_digits_has_those_that_java_generates() {
    let mut rng = Rng::with_seed(4);
    let mut few = 0;
    for _ in 0..20_000 {
        let x = (rng.i64(..) >> rng.u32(12..64)) as f64 / 10_f64.powi(rng.i32(0..10));
        let Some((unscaled, scale)) = Digits::if_few(x) else { continue };
        let (digits, general) = (unscaled.unsigned_abs().to_string(), Digits::of_double(x));
        assert_eq!(digits.trim_end_matches('0'), general.digits.trim_end_matches('0'), "{x}");
        assert_eq!((digits.len() as i64 - scale, unscaled < 0), (general.point.into(), x < 0.0), "{x}");
        few += 1;
    }
    assert!(few > 5000);
}
