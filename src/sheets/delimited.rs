//! CSV with any of the usual separators.
//!
//! The `csv` crate is not used to read, since it skips the empty lines that end a decision table, takes a quote after a
//! space for text, and accepts a quote that is never closed.

use super::grid::{Cell, Content, Origin, Row, Sheet};
use crate::diag::Decoded;
use crate::notation::Complaint;

const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

/// A cell that opens a quote and never closes it, and so holds the rest of the file.
pub(super) type OpenQuote = Option<(u32, u32)>;

/// Takes the separator that an opening line `sep=;` states. Otherwise it takes the one under which the start of the
/// text makes most sense to `judge`, and then the one that makes its rows most even.
pub(super) fn read(text: &str, mut judge: impl FnMut(&Sheet) -> usize) -> (Sheet, OpenQuote) {
    const SAMPLE: usize = 1 << 18;
    let (first_line, rest) = text.split_once('\n').unwrap_or((text, ""));
    let stated = first_line.trim_end_matches('\r').trim_matches('"').strip_prefix("sep=");
    if let Some(separator) = stated.and_then(|stated| stated.parse().ok()) {
        return split(rest, separator);
    }
    let sample = &text[..text.floor_char_boundary(SAMPLE)];
    let merit = |&separator: &char| {
        let (sheet, _) = split(sample, separator);
        let even = sheet.rows.windows(2).filter(|pair| pair[0].width == pair[1].width);
        (judge(&sheet), even.count())
    };
    split(text, SEPARATORS.into_iter().rev().max_by_key(merit).unwrap_or(','))
}

pub(super) fn open_quote() -> Complaint {
    Complaint::new("this cell opens a quote that is never closed", "within quotes, write a quote twice")
}

/// The first cell with a character that may have been decoded wrongly.
pub(super) fn doubtful_cell<'a>(sheet: &'a Sheet, decoded: &Decoded) -> Option<&'a Cell> {
    decoded.doubt?;
    let is_doubtful = |c: char| if decoded.is_lossy { c == char::REPLACEMENT_CHARACTER } else { !c.is_ascii() };
    let mut cells = sheet.rows.iter().flat_map(|row| &row.cells);
    cells.find(|cell| cell.content.as_text().is_some_and(|text| text.contains(is_doubtful)))
}

fn split(mut text: &str, separator: char) -> (Sheet, OpenQuote) {
    let (mut rows, mut cells, mut open_quote) = (Vec::new(), Vec::new(), None);
    let (mut row, mut column) = (0, 0);
    loop {
        let (content, rest) = field(text, separator).unwrap_or_else(|| {
            open_quote = Some((row, column));
            (Content::text(text), "")
        });
        cells.extend(content.map(|content| Cell::new((row, column), content)));
        column += 1;
        if let Some(rest) = rest.strip_prefix(separator) {
            text = rest;
            continue;
        }
        if !cells.is_empty() {
            rows.push(Row { index: row, cells: std::mem::take(&mut cells), width: Some(column) });
        }
        match rest.strip_prefix("\r\n").or_else(|| rest.get(1..)) {
            Some(rest) => (text, row, column) = (rest, row + 1, 0),
            None => return (Sheet { origin: Origin::Csv { separator }, rows }, open_quote),
        }
    }
}

/// The first field, and the text from its separator or line end on.
fn field(text: &str, separator: char) -> Option<(Option<Content>, &str)> {
    let end = |text: &str| text.find([separator, '\n', '\r']).unwrap_or(text.len());
    let Some(inside) = text.trim_start_matches(' ').strip_prefix('"') else {
        let (field, rest) = text.split_at(end(text));
        return Some((Content::text(field), rest));
    };
    let mut close = inside.find('"')?;
    while inside[close + 1..].starts_with('"') {
        close += 2 + inside[close + 2..].find('"')?;
    }
    let (tail, rest) = inside[close + 1..].split_at(end(&inside[close + 1..]));
    Some(match tail.trim() {
        "" => (Content::text(&inside[..close].replace("\"\"", "\"").replace("\r\n", "\n")), rest),
        // The quotes belong to the text, as in `"a" + b`.
        _ => (Content::text(&text[..text.len() - rest.len()]), rest),
    })
}
