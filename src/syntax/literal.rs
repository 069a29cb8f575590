//! The values that literals spell.

use std::borrow::Cow;

use bigdecimal::BigDecimal;

#[derive(Debug, PartialEq)]
pub(crate) enum Number {
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Decimal(BigDecimal),
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum NumberError {
    Malformed,
    OutOfRange,
    /// It has no `L`, but only a `long` can hold it.
    NeedsLong(i64),
}

/// Reads a Java number, or one with DRL's suffix `B` or `I`. The sign is given apart, since it decides what fits.
#[inline]
pub(crate) fn number(spelling: &str, negative: bool) -> Result<Number, NumberError> {
    match short_int(spelling.as_bytes()) {
        Some(value) => Ok(Number::Int(if negative { -value } else { value })),
        None => any_number(spelling, negative),
    }
}

/// A few decimal digits, as most numbers are.
#[inline]
fn short_int(digits: &[u8]) -> Option<i32> {
    let is_short = matches!(digits, [_] | [b'1'..=b'9', ..]) && digits.len() <= 9;
    let step = |value: i32, &digit: &u8| digit.is_ascii_digit().then(|| 10 * value + i32::from(digit - b'0'));
    is_short.then(|| digits.iter().try_fold(0, step))?
}

fn any_number(spelling: &str, negative: bool) -> Result<Number, NumberError> {
    const LONGEST: usize = 1000;
    if spelling.len() > LONGEST {
        return Err(NumberError::OutOfRange);
    }
    let text = if spelling.contains('_') { Cow::Owned(spelling.replace('_', "")) } else { Cow::Borrowed(spelling) };
    let (digits, is_long) = text.strip_suffix(['l', 'L']).map_or((&*text, false), |digits| (digits, true));
    match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => whole(&digits[2..], 16, is_long, negative),
        [b'0', b'b' | b'B', _, ..] => whole(&digits[2..], 2, is_long, negative),
        bytes if !bytes.iter().all(u8::is_ascii_digit) => fraction(&text, negative),
        [b'0', _, ..] => whole(digits, 8, is_long, negative),
        _ => whole(digits, 10, is_long, negative),
    }
}

fn whole(digits: &str, radix: u32, is_long: bool, negative: bool) -> Result<Number, NumberError> {
    let magnitude = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        std::num::IntErrorKind::PosOverflow => NumberError::OutOfRange,
        _ => NumberError::Malformed,
    })?;
    // In the other radixes a literal spells the bits, the sign's too.
    let value = match u32::try_from(magnitude) {
        _ if radix == 10 => i128::from(magnitude),
        Ok(bits) if !is_long => i128::from(bits.cast_signed()),
        _ => i128::from(magnitude.cast_signed()),
    };
    let value = i64::try_from(if negative { -value } else { value }).map_err(|_| NumberError::OutOfRange)?;
    if is_long {
        return Ok(Number::Long(value));
    }
    i32::try_from(value).map(Number::Int).map_err(|_| NumberError::NeedsLong(value))
}

fn fraction(text: &str, negative: bool) -> Result<Number, NumberError> {
    const LARGEST_SCALE: u64 = 10_000;
    let digits = text.strip_suffix(['f', 'F', 'd', 'D', 'B', 'I']).unwrap_or(text);
    let signed = if negative { Cow::Owned(format!("-{digits}")) } else { Cow::Borrowed(digits) };
    let number = match &text[digits.len()..] {
        "f" | "F" => signed.parse().ok().map(Number::Float),
        "B" | "I" => signed.parse().ok().map(Number::Decimal),
        _ => signed.parse().ok().map(Number::Double),
    };
    match number.ok_or(NumberError::Malformed)? {
        Number::Float(value) if value.is_infinite() => Err(NumberError::OutOfRange),
        Number::Double(value) if value.is_infinite() => Err(NumberError::OutOfRange),
        Number::Decimal(value) if value.fractional_digit_count().unsigned_abs() > LARGEST_SCALE => {
            Err(NumberError::OutOfRange)
        }
        number => Ok(number),
    }
}

/// The text of a quoted literal. Fails with the character after a backslash that starts no escape.
pub(crate) fn unquote(quoted: &str) -> Result<Cow<'_, str>, char> {
    let mut rest = &quoted[1..quoted.len() - 1];
    if !rest.contains('\\') {
        return Ok(Cow::Borrowed(rest));
    }
    // In UTF-16, because two escapes may make one character.
    let mut units = Vec::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let (unit, length) = escape(escaped)?;
        units.extend(plain.encode_utf16().chain([unit]));
        rest = &escaped[length..];
    }
    units.extend(rest.encode_utf16());
    Ok(Cow::Owned(String::from_utf16_lossy(&units)))
}

/// The unit that the text after a backslash starts with, and how many bytes spell it.
fn escape(text: &str) -> Result<(u16, usize), char> {
    let first = text.chars().next().unwrap_or('\\');
    let byte = match first {
        'n' => b'\n',
        't' => b'\t',
        'r' => b'\r',
        'b' => 0x08,
        'f' => 0x0c,
        '"' | '\'' | '\\' => first as u8,
        'u' => return text.get(1..5).and_then(|hex| u16::from_str_radix(hex, 16).ok()).map(|u| (u, 5)).ok_or(first),
        '0'..='7' => {
            let most = if first <= '3' { 3 } else { 2 };
            let length = text.bytes().take(most).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
            return u16::from_str_radix(&text[..length], 8).map(|unit| (unit, length)).map_err(|_| first);
        }
        _ => return Err(first),
    };
    Ok((byte.into(), 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_follow_java() {
        assert_eq!(number("2147483648", true), Ok(Number::Int(i32::MIN)));
        assert_eq!(number("2147483648", false), Err(NumberError::NeedsLong(1 << 31)));
        assert_eq!(number("0xFFFFFFFF", false), Ok(Number::Int(-1)));
        assert_eq!(number("017", false), Ok(Number::Int(15)));
        assert_eq!(number("1_000L", false), Ok(Number::Long(1000)));
        assert_eq!(number("1.f", false), Ok(Number::Float(1.0)));
        assert_eq!(number("2e-1", true), Ok(Number::Double(-0.2)));
        assert_eq!(number("0B", false), Ok(Number::Decimal(0.into())));
        assert_eq!(number("1e999", false), Err(NumberError::OutOfRange));
        assert_eq!(number("2m30s", false), Err(NumberError::Malformed));
    }

    #[test]
    fn short_numbers_are_read_as_any_other() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let text: String =
                (0..rng.usize(1..12)).filter_map(|_| rng.choice(*b"0012789999_L").map(char::from)).collect();
            let negative = rng.bool();
            assert_eq!(number(&text, negative), any_number(&text, negative), "{text}");
        }
    }

    #[test]
    fn escapes_follow_java() {
        assert_eq!(unquote(r#""a\t\"\101\ud83c\udf4e""#).as_deref(), Ok("a\t\"A🍎"));
        assert_eq!(unquote(r#""\d""#), Err('d'));
    }
}
