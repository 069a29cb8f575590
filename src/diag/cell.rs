//! Places in spreadsheets.

use std::fmt;
use std::ops::Range;

/// A cell of a spreadsheet. It displays as `Prices!C12`, or as `C12` in a file without sheets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cell<'a> {
    /// The name of its sheet. A CSV file has none.
    pub sheet: Option<&'a str>,
    /// Counted from 1.
    pub row: usize,
    /// Counted from 1, which is column A.
    pub column: usize,
}

impl Cell<'_> {
    /// The column's letters and the row's number, such as `C12`.
    pub fn address(&self) -> String {
        let places = std::iter::successors(self.column.checked_sub(1), |place| (place / 26).checked_sub(1));
        let letters: Vec<char> = places.map(|place| char::from(b'A' + (place % 26) as u8)).collect();
        format!("{}{}", String::from_iter(letters.iter().rev()), self.row)
    }
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.sheet.map(|sheet| sheet.replace(char::is_control, " ")) {
            Some(sheet) => write!(f, "{sheet}!{}", self.address()),
            None => f.write_str(&self.address()),
        }
    }
}

/// Which cell each part of a text was made from.
#[derive(Debug)]
pub(crate) struct CellMap {
    pub(crate) sheet: Option<String>,
    /// In the order of the text. Each reaches to the next.
    pub(crate) parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub(crate) start: usize,
    pub(crate) row: u32,
    pub(crate) column: u32,
    /// Whether it comes from above a column, and so is repeated for each row.
    pub(crate) is_heading: bool,
}

impl CellMap {
    /// A range that draws on a row and on headings is about that row. One that lies within headings is about them.
    pub(super) fn cell(&self, bytes: Range<usize>) -> Cell<'_> {
        let first = self.parts.partition_point(|part| part.start <= bytes.start).saturating_sub(1);
        let mut covered = self.parts[first..].iter().take_while(|part| part.start < bytes.end);
        let part = covered.find(|part| !part.is_heading).or(self.parts.get(first));
        let (row, column) = part.map_or((0, 0), |part| (part.row as usize, part.column as usize));
        Cell { sheet: self.sheet.as_deref(), row: row + 1, column: column + 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::Cell;

    #[test]
    fn columns_are_lettered_as_in_a_spreadsheet() {
        let address = |column| Cell { sheet: None, row: 7, column }.address();
        assert_eq!([1, 26, 27, 52, 702, 703].map(address), ["A7", "Z7", "AA7", "AZ7", "ZZ7", "AAA7"]);
    }
}
