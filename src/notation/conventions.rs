//! What a user can state about files of facts.

use super::Complaint;
use crate::diag::{Decoded, Severity, decode};

/// How files of facts are to be read where that cannot be told from them. The default states nothing.
///
/// Messages name the flags of `verete run`, which are given here beside their fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Conventions {
    /// The order in a date such as 03/04/2026 (`--dates`).
    pub dates: Option<DateOrder>,
    /// The mark before the decimals of a number (`--decimal-mark`).
    pub decimal_mark: Option<DecimalMark>,
    /// The encoding of a text without a byte order mark, such as `windows-1251` (`--encoding`).
    pub encoding: Option<String>,
    /// Texts that stand for no value, such as `n/a` (`--blank`).
    pub blanks: Vec<String>,
    /// Headings, each with the field that it stands for (`--column`).
    pub columns: Vec<(String, String)>,
    /// The headings of columns that are left out (`--skip-column`).
    pub skipped_columns: Vec<String>,
    /// Rows that are left out, counted from 1 (`--skip-row`).
    pub skipped_rows: Vec<usize>,
    /// The sheets to read, if not all (`--sheet`).
    pub sheets: Vec<String>,
}

/// The order of day and month in a date that ends with its year.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DateOrder {
    /// 03/04/2026 is in April.
    DayFirst,
    /// 03/04/2026 is in March.
    MonthFirst,
}

/// The mark before the decimals of a number. The other one may separate thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DecimalMark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl Conventions {
    pub(crate) fn decode(&self, bytes: &[u8]) -> Result<Decoded, Complaint> {
        let named = |name: &String| {
            encoding_rs::Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
                Complaint::new(
                    format!("no encoding is called `{name}`"),
                    "names are such as windows-1251 and shift_jis",
                )
            })
        };
        let stated = self.encoding.as_ref().map(named).transpose()?;
        // The encoding is stated for all files of a run, and some may be sound UTF-8.
        Ok(decode(bytes, stated.filter(|_| !str::from_utf8(bytes).is_ok_and(|text| !text.is_ascii()))))
    }

    /// What to say if a decoding is in doubt. Facts that have lost characters are refused.
    pub(crate) fn doubt(decoded: &Decoded) -> (Severity, Complaint) {
        let severity = if decoded.is_lossy { Severity::Error } else { Severity::Warning };
        (severity, Complaint::new(decoded.warning(), "name its encoding with `--encoding`, or save it as UTF-8"))
    }

    /// Whether the row, counted from 0, is left out.
    #[cfg(feature = "sheets")]
    pub(crate) fn skips(&self, row: u32) -> bool {
        self.skipped_rows.contains(&(row as usize + 1))
    }

    /// The name that a heading stands for, unless its column is left out.
    pub(crate) fn name_of<'a>(&'a self, heading: &'a str) -> Option<&'a str> {
        let is_this = |other: &String| super::position_of(heading, [other.as_str()]).is_some();
        let name = self.columns.iter().find(|(other, _)| is_this(other)).map_or(heading, |(_, field)| field);
        (!heading.starts_with('#') && !self.skipped_columns.iter().any(is_this)).then_some(name)
    }
}
