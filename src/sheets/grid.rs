//! A sheet as its filled cells, whatever file it came from.

use std::fmt;

use jiff::civil;

use super::format::Format;
use crate::notation::{Complaint, DecimalMark};

/// What a cell holds. A formula holds the result that was saved with it.
#[derive(Clone, Debug)]
pub(crate) enum Content {
    /// Trimmed, and not empty.
    Text(String),
    Number(f64, Format),
    Truth(bool),
    Moment(civil::DateTime, Format),
    /// Such as `#DIV/0!`.
    Error(String),
    /// A formula that was saved without its result.
    Uncomputed,
}

impl Content {
    pub(super) fn text(text: &str) -> Option<Self> {
        Some(text.trim()).filter(|text| !text.is_empty()).map(|text| Self::Text(text.into()))
    }

    pub(crate) fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Its start, on one line.
    pub(super) fn excerpt(&self) -> String {
        const LONGEST: usize = 80;
        self.to_string().chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect()
    }

    /// Why the cell has no value, if it has none.
    pub(super) fn complaint(&self) -> Option<Complaint> {
        match self {
            Self::Error(error) => Some(Complaint::new(format!("the cell shows the error {error}"), "mend its formula")),
            Self::Uncomputed => Some(Complaint::new(
                "the formula in this cell was saved without its result",
                "open the file in a spreadsheet program, and save it again",
            )),
            _ => None,
        }
    }
}

/// The value, without the ornaments of its format.
impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) | Self::Error(text) => f.write_str(text),
            Self::Number(number, format) => f.write_str(&format.padded(*number)),
            Self::Truth(truth) => truth.fmt(f),
            Self::Moment(moment, _) if moment.time() == civil::Time::midnight() => moment.date().fmt(f),
            Self::Moment(moment, _) => moment.fmt(f),
            Self::Uncomputed => f.write_str("=…"),
        }
    }
}

/// A filled cell. Each of the cells that are merged holds the content of the first.
#[derive(Clone, Debug)]
pub(crate) struct Cell {
    pub(super) row: u32,
    pub(super) column: u32,
    pub(super) content: Content,
    /// The first column of the cells that it is merged with, or else its own.
    pub(super) first_column: u32,
}

impl Cell {
    pub(super) fn new((row, column): (u32, u32), content: Content) -> Self {
        Self { row, column, content, first_column: column }
    }
}

/// A row with something in it.
#[derive(Debug)]
pub(crate) struct Row {
    /// Counted from 0.
    pub(crate) index: u32,
    pub(super) cells: Vec<Cell>,
    /// How many cells its line has in a CSV file, blank ones included.
    pub(super) width: Option<u32>,
}

impl Row {
    pub(super) fn cell(&self, column: u32) -> Option<&Cell> {
        self.cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|place| &self.cells[place])
    }

    pub(crate) fn content(&self, column: u32) -> Option<&Content> {
        self.cell(column).map(|cell| &cell.content)
    }

    /// The cells as they are seen, with merged ones counting once.
    pub(super) fn seen(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| cell.first_column == cell.column)
    }
}

#[derive(Debug)]
pub(crate) struct Sheet {
    pub(super) origin: Origin,
    pub(super) rows: Vec<Row>,
}

#[derive(Debug)]
pub(super) enum Origin {
    Csv { separator: char },
    Workbook { name: String, is_hidden: bool, counts_from_1904: bool },
}

impl Sheet {
    pub(crate) fn name(&self) -> Option<&str> {
        if let Origin::Workbook { name, .. } = &self.origin { Some(name) } else { None }
    }

    pub(super) fn is_csv(&self) -> bool {
        self.name().is_none()
    }

    /// Spreadsheet programs write semicolons where the comma is the decimal mark.
    pub(super) fn usual_mark(&self) -> DecimalMark {
        if let Origin::Csv { separator: ';' } = self.origin { DecimalMark::Comma } else { DecimalMark::Point }
    }

    pub(super) fn row(&self, index: u32) -> Option<&Row> {
        self.rows.binary_search_by_key(&index, |row| row.index).ok().map(|place| &self.rows[place])
    }

    pub(super) fn cell(&self, row: u32, column: u32) -> Option<&Cell> {
        self.row(row)?.cell(column)
    }
}
