//! How the value of a cell is spelt in code, so that it keeps its meaning whatever its format.

use std::sync::LazyLock;

use jiff::civil;
use regex::Regex;

use super::pattern::regex;
use super::settings::Options;
use crate::notation::{Complaint, DecimalMark, Moment, Numeral, quoted};
use crate::sheets::format::{Format, rounded};
use crate::sheets::grid::{Content, Sheet};

/// Such as 14-Mar-2026.
pub(super) const DROOLS_DATE: &str = "%d-%b-%Y";

/// No number or date is written with more bytes.
const LONGEST_VALUE: usize = 80;

/// What the code around a hole says about its value.
#[derive(Clone, Copy)]
pub(super) struct Hole {
    pub(super) is_in_string: bool,
    /// Whether it takes a single value that is not free text, as after `<` or in a setter.
    pub(super) is_operand: bool,
    /// Whether it is handed to a method `parse`.
    is_parsed: bool,
}

impl Hole {
    pub(super) fn after(code: &str) -> Self {
        static OPERAND: LazyLock<Regex> =
            LazyLock::new(|| regex(r"([<>=+*/-]|\b(set[A-Z]\w*|BigDecimal|valueOf)\()\s*$"));
        static QUOTED_OPERAND: LazyLock<Regex> = LazyLock::new(|| regex(r#"([<>]=?|BigDecimal\()\s*["']$"#));
        let is_in_string = code.replace("\\\"", "").matches('"').count() % 2 == 1 || code.ends_with('\'');
        let end = &code[code.floor_char_boundary(code.len().saturating_sub(LONGEST_VALUE))..];
        let is_operand = if is_in_string { &QUOTED_OPERAND } else { &OPERAND }.is_match(end);
        Self { is_in_string, is_operand, is_parsed: code.trim_end_matches(['"', ' ']).ends_with("parse(") }
    }
}

/// Spells the values of one table.
pub(super) struct Speller<'a> {
    pub(super) sheet: &'a Sheet,
    pub(super) options: Options,
}

impl Speller<'_> {
    pub(super) fn spell(&self, content: &Content, hole: Hole) -> Result<String, Complaint> {
        Ok(match content {
            Content::Number(number, format) => self.number(*number, *format, hole),
            Content::Moment(moment, format) => date(*moment, format.is_iso, hole),
            Content::Text(text) if hole.is_in_string && !hole.is_operand || text.len() > LONGEST_VALUE => text.clone(),
            Content::Text(text) => self.typed(text, hole)?.unwrap_or_else(|| text.clone()),
            other => other.to_string(),
        })
    }

    /// As in Drools, a fraction keeps all its digits, and a whole number gets the decimals that its format shows.
    fn number(&self, number: f64, format: Format, hole: Hole) -> String {
        let is_whole = rounded(number).fract() == 0.0;
        let text = match () {
            () if self.options.rounds_as_shown => format.shown(number),
            () if self.options.ignores_formats && format.is_stated && is_whole => format!("{number:.1}"),
            () if is_whole => format.shown(number),
            () => rounded(number).to_string(),
        };
        // Outside a string, a leading zero would make it octal.
        if hole.is_in_string { text } else { Numeral::of(&text).readings[0].take().unwrap_or(text) }
    }

    /// A value that a spreadsheet program has saved as it showed it, such as `TRUE`, `15%` or `14/03/2026`.
    fn typed(&self, text: &str, hole: Hole) -> Result<Option<String>, Complaint> {
        if ["TRUE", "FALSE", "True", "False"].contains(&text) {
            return Ok(Some(text.to_lowercase()));
        }
        // Between brackets it is an expression, and not an accountant's loss.
        let numeral = Some(Numeral::of(text)).filter(|it| it.readings != [None, None] && !text.starts_with('('));
        let has_ornament = |c: char| !c.is_ascii() || matches!(c, '%' | '$');
        match numeral {
            Some(numeral) if text.contains(has_ornament) || hole.is_operand && self.is_one_number(text) => {
                self.plain_number(text, numeral).map(Some)
            }
            None if hole.is_operand && self.sheet.is_csv() => saved_date(text, hole),
            _ => Ok(None),
        }
    }

    /// Whether a text of a CSV file is a number whose commas or points do not mean what they do in code.
    pub(super) fn is_one_number(&self, text: &str) -> bool {
        let mark = self.sheet.usual_mark();
        let is_unlike_code = text.contains(',') || mark == DecimalMark::Comma && text.contains(['.', ' ']);
        self.sheet.is_csv() && is_unlike_code && Numeral::of(text).readings[mark as usize].is_some()
    }

    fn plain_number(&self, text: &str, numeral: Numeral) -> Result<String, Complaint> {
        match (numeral.readings, self.sheet.usual_mark()) {
            ([Some(point), Some(comma)], DecimalMark::Comma) if point != comma && text.contains('.') => {
                let message = format!("{} is ambiguous in a file with semicolons", quoted(text));
                Err(Complaint::new(message, format!("write {comma} or {}", point.replace('.', ","))))
            }
            ([first, second], DecimalMark::Point) | ([second, first], DecimalMark::Comma) => {
                Ok(first.or(second).unwrap_or_else(|| text.into()))
            }
        }
    }
}

fn saved_date(text: &str, hole: Hole) -> Result<Option<String>, Complaint> {
    // Elsewhere than in a string, `12/4/10` may well be a division.
    let written = Some(Moment::of(text)).filter(|it| hole.is_in_string || !it.lacks_century);
    let Some(written) = written.filter(|it| it.readings != [None, None] && text.contains(['-', '/', '.', ' '])) else {
        return Ok(None);
    };
    let moment = written.certain().ok_or_else(|| {
        let message = format!("{} is ambiguous: either number may be the month", quoted(text));
        Complaint::new(message, "write it like 2026-03-14 or 14-Mar-2026, or save the table as .xlsx")
    })?;
    let is_iso = text.starts_with(&moment.date().to_string());
    Ok(Some(if is_iso && hole.is_in_string { text.into() } else { date(moment, is_iso, hole) }))
}

/// A string that a constraint compares with a date.
fn date(moment: civil::DateTime, is_iso: bool, hole: Hole) -> String {
    let text = match moment.time() == civil::Time::midnight() {
        true if is_iso || hole.is_parsed => moment.date().to_string(),
        true => moment.strftime(DROOLS_DATE).to_string(),
        false => moment.to_string(),
    };
    if hole.is_in_string { text } else { format!("\"{text}\"") }
}
