//! Sheets that list things: a row of headings, and a fact or a case in each row below.
//!
//! This module finds the headings and the rows, and reads cells as values. Its user says which names it knows, and what
//! kind of value each stands for. Nothing below the headings is left out without a remark.

mod headings;
mod reader;
mod rows;

use super::format::rounded;
use super::grid::{Content, Origin, Row, Sheet};
use super::write::unguarded;
use crate::notation::{Complaint, Conventions, Kind, Notation, Reading, moment_as, percent_for_whole, quoted};
use crate::value::Data;
pub(crate) use reader::Reader;

/// Says whether a name is that of a field.
pub(crate) type Known<'a> = dyn FnMut(&str) -> bool + 'a;

pub(crate) struct Listing<'s> {
    pub(crate) sheet: &'s Sheet,
    pub(crate) headings: &'s Row,
    /// Those with a heading, but for the ones that the user leaves out.
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: Vec<&'s Row>,
}

pub(crate) struct Column {
    pub(crate) index: u32,
    /// What its heading stands for.
    pub(crate) name: String,
}

impl Listing<'_> {
    /// A notation that has yet to observe the sheet's values.
    pub(crate) fn notation<'c>(&self, conventions: &'c Conventions) -> Notation<'c> {
        Notation::new(conventions, self.sheet.usual_mark())
    }

    /// The value of a cell, unless it is blank.
    pub(crate) fn value(
        &self,
        notation: &Notation<'_>,
        content: Option<&Content>,
        kind: Kind<'_>,
    ) -> Result<Option<Reading>, Complaint> {
        let Some(content) = content else { return Ok(None) };
        let data = match (content, kind) {
            (Content::Text(text) | Content::Error(text), _) if notation.is_blank(text) => return Ok(None),
            (Content::Error(_) | Content::Uncomputed, _) => return content.complaint().map_or(Ok(None), Err),
            (Content::Text(text), Kind::Text) => {
                let text = if self.sheet.is_csv() { unguarded(text) } else { text };
                return Ok(Some((text.into(), lookalike(text))));
            }
            (Content::Text(text), Kind::Fractional) if text == "NaN" => {
                let help = "if it stands for no value, say so with `--blank NaN`";
                return Ok(Some((
                    text.as_str().into(),
                    Some(Complaint::new("NaN is read as a number that equals no other", help)),
                )));
            }
            (&Content::Number(number, format), Kind::Whole) if format.is_percent => {
                return Err(percent_for_whole(&format!("{}%", rounded(number * 100.0))));
            }
            (&Content::Number(number, _), Kind::Text | Kind::Whole) if number.abs() >= 1e15 => {
                let message = format!("{number} may have lost digits, since a spreadsheet keeps only 15");
                return Err(Complaint::new(message, "format the column as text, and enter its values again"));
            }
            (&Content::Number(number, _), Kind::Whole | Kind::Fractional) => Data::Float(rounded(number)),
            (&Content::Number(days, _), Kind::Date | Kind::DateTime) => {
                const DAYS_TO_1904: f64 = 1462.0;
                let is_late = matches!(self.sheet.origin, Origin::Workbook { counts_from_1904: true, .. });
                let is_serial = days < 100_000.0;
                let days = if is_late && is_serial { days + DAYS_TO_1904 } else { days };
                return notation.read(&days.to_string(), kind).map(Some);
            }
            (&Content::Moment(moment, _), Kind::Date | Kind::DateTime) => moment_as(moment, kind)?,
            (Content::Moment(..), Kind::Whole | Kind::Fractional) => {
                let message = format!("{} is a date, but a number is wanted", quoted(&content.to_string()));
                return Err(Complaint::new(message, "format the cell as a number, and enter it again"));
            }
            (Content::Text(text), _) => return notation.read(text, kind).map(Some),
            _ => return notation.read(&content.to_string(), kind).map(Some),
        };
        Ok(Some((data, None)))
    }
}

/// Text is kept as it is, but some looks like other text that it does not equal.
fn lookalike(text: &str) -> Option<Complaint> {
    let what = text.chars().find_map(|c| match c {
        '\u{a0}' | '\u{202f}' => Some("a no-break space"),
        '\0' | '\u{200b}' | '\u{feff}' => Some("an invisible character"),
        '\u{300}'..='\u{36f}' => Some("an accent that is stored apart from its letter"),
        _ => None,
    })?;
    Some(Complaint::new(format!("{} holds {what}", quoted(text)), "it is not equal to the same text as it is typed"))
}
