//! Numbers with grouped digits, either decimal mark, a currency or a percent sign.

use super::Readings;

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '¤'];

/// A text, read as a number.
pub(crate) struct Numeral {
    /// Its plain spelling if the decimal mark is a point, and if it is a comma.
    pub(crate) readings: Readings<String>,
    pub(crate) is_percent: bool,
}

impl Numeral {
    pub(crate) fn of(text: &str) -> Self {
        let text: String = text.chars().map(plain_character).collect();
        let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let inner = bracketed.unwrap_or(&text);
        let is_affix = |c: char| matches!(c, ' ' | '-' | '+' | '%') || CURRENCIES.contains(&c);
        let (before, body) = inner.split_at(inner.len() - inner.trim_start_matches(is_affix).len());
        let (body, after) = body.split_at(body.trim_end_matches(is_affix).len());
        let count = |sign| before.matches(sign).count() + after.matches(sign).count();
        let minuses = count('-') + usize::from(bracketed.is_some());
        // `65+` is a range.
        let is_sound = minuses + count('+') <= 1 && count('%') <= 1 && !after.contains('+');
        let is_percent = count('%') == 1;
        let read = |mark, grouping| {
            let plain = unsigned(body, mark, grouping, is_percent).filter(|_| is_sound)?;
            Some(if minuses == 1 { format!("-{plain}") } else { plain })
        };
        Self { readings: [read('.', ','), read(',', '.')], is_percent }
    }
}

fn plain_character(c: char) -> char {
    match c {
        '−' | '–' => '-',
        '’' => '\'',
        '！'..='～' => char::from((c as u32 - '！' as u32) as u8 + b'!'),
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn unsigned(text: &str, mark: char, grouping: char, is_percent: bool) -> Option<String> {
    let (mantissa, exponent) = match text.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, format!("e{}", exponent.parse::<i32>().ok()?)),
        None => (text, String::new()),
    };
    let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, ""));
    let mut whole = if is_digits(whole) { whole.to_owned() } else { ungrouped(whole, grouping)? };
    let is_grouped_with_exponent = !exponent.is_empty() && mantissa.contains(grouping);
    if !is_digits(fraction) || whole.len() + fraction.len() == 0 || is_grouped_with_exponent {
        return None;
    }
    let mut fraction = fraction.to_owned();
    if is_percent {
        whole.insert_str(0, "00");
        fraction.insert_str(0, &whole.split_off(whole.len() - 2));
    }
    let whole = Some(whole.trim_start_matches('0')).filter(|whole| !whole.is_empty()).unwrap_or("0");
    Some(format!("{whole}{}{fraction}{exponent}", if fraction.is_empty() { "" } else { "." }))
}

/// Digits in groups of three or, as in India, of two before the last three.
fn ungrouped(text: &str, grouping: char) -> Option<String> {
    let groups: Vec<&str> = text.split([grouping, ' ', '\'']).collect();
    let [first, middle @ .., last] = &groups[..] else { return None };
    let is_regular = |size| first.len() <= size && middle.iter().all(|group| group.len() == size);
    let is_sound = !first.is_empty() && !first.starts_with('0') && last.len() == 3 && (is_regular(3) || is_regular(2));
    Some(groups.concat()).filter(|digits| is_sound && is_digits(digits))
}
