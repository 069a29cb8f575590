//! The little of a cell's number format that bears on its meaning.

/// What a format such as `#,##0.00` or `yyyy-mm-dd` says.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Format {
    /// Whether it is other than `General`.
    pub(super) is_stated: bool,
    pub(super) is_percent: bool,
    /// Whether it shows a date as 2026-03-14.
    pub(super) is_iso: bool,
    /// The fewest digits before the point, as in a postcode.
    digits: u8,
    decimals: u8,
}

impl Format {
    pub(super) fn of(code: &str) -> Self {
        let code = symbols(code).to_lowercase();
        let (whole, fraction) = code.split_once('.').unwrap_or((&code, ""));
        let zeros = |part: &str| if code.contains('e') { 0 } else { part.matches('0').take(30).count() as u8 };
        Self {
            is_stated: !["", "general", "@"].contains(&code.as_str()),
            is_percent: code.contains('%'),
            is_iso: code.starts_with("yyyy-mm-dd"),
            digits: zeros(whole),
            decimals: zeros(fraction),
        }
    }

    /// The exact value, with the leading zeros that the format shows.
    pub(super) fn padded(self, number: f64) -> String {
        format!("{:0digits$}", rounded(number), digits = usize::from(self.digits))
    }

    /// The value to as many decimals as the format shows.
    pub(super) fn shown(self, number: f64) -> String {
        if !self.is_stated {
            return self.padded(number);
        }
        let decimals = usize::from(self.decimals) + if self.is_percent { 2 } else { 0 };
        let width = usize::from(self.digits) + if decimals > 0 { decimals + 1 } else { 0 };
        // Spreadsheets round halves away from zero.
        let unit = 10_f64.powi(decimals as i32);
        format!("{:0width$.decimals$}", rounded(number * unit).round() / unit)
    }
}

/// A number to the 15 digits that spreadsheets show, so that the result of `=0.1+0.2` is 0.3.
pub(super) fn rounded(number: f64) -> f64 {
    if number.fract() == 0.0 { number } else { format!("{number:.14e}").parse().unwrap_or(number) }
}

/// The format of positive numbers, without its literal text, colours and padding.
fn symbols(code: &str) -> String {
    let (mut symbols, mut characters) = (String::new(), code.chars());
    while let Some(c) = characters.next() {
        match c {
            ';' => break,
            '"' => _ = characters.find(|&c| c == '"'),
            '[' => _ = characters.find(|&c| c == ']'),
            '\\' | '_' | '*' => symbols.extend(characters.next().filter(|&c| c == '-')),
            _ => symbols.push(c),
        }
    }
    symbols
}
