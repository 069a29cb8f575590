//! One file of listings, and the remarks on its cells.

use super::headings::{self, Likeness};
use super::rows::{Sieve, Verdict};
use super::{Known, Listing};
use crate::diag::{CellMap, Diagnostic, InputError, Part, Remarks, Severity, Source, Span};
use crate::notation::{Complaint, Conventions, position_of};
use crate::sheets::grid::{Origin, Row, Sheet};
use crate::sheets::{delimited, no_such_sheet, workbook};

const CODE: &str = "bad-input";
/// How many errors, and how many warnings, are kept.
const MOST_REMARKS: usize = 30;

pub(crate) struct Reader<'a> {
    name: &'a str,
    conventions: &'a Conventions,
    remarks: Remarks,
    /// For each diagnostic, how many more like it there are in its column.
    repeats: Vec<usize>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(name: &'a str, conventions: &'a Conventions) -> Self {
        Self { name, conventions, remarks: Remarks::default(), repeats: Vec::new() }
    }

    /// The sheets of a workbook that the user asks for, or the one of a CSV file.
    pub(crate) fn open(&mut self, bytes: &[u8], is_known: &mut Known<'_>) -> Vec<Sheet> {
        let sheets =
            if workbook::is_workbook(bytes) { self.open_workbook(bytes) } else { self.open_csv(bytes, is_known) };
        sheets.unwrap_or_else(|complaint| {
            self.refuse_file(complaint);
            Vec::new()
        })
    }

    fn open_workbook(&self, bytes: &[u8]) -> Result<Vec<Sheet>, Complaint> {
        let sheets = workbook::read(bytes)?;
        let place = |wanted: &String| {
            position_of(wanted, sheets.iter().filter_map(Sheet::name)).ok_or_else(|| no_such_sheet(wanted, &sheets))
        };
        let wanted = self.conventions.sheets.iter().map(place).collect::<Result<Vec<_>, _>>()?;
        let chosen = sheets.into_iter().enumerate().filter(|(place, _)| wanted.is_empty() || wanted.contains(place));
        Ok(chosen.map(|(_, sheet)| sheet).collect())
    }

    fn open_csv(&mut self, bytes: &[u8], is_known: &mut Known<'_>) -> Result<Vec<Sheet>, Complaint> {
        let decoded = self.conventions.decode(bytes)?;
        let judge = |sheet: &Sheet| headings::find(sheet, self.conventions, is_known).unwrap_or_default().1.known;
        let (sheet, open_quote) = delimited::read(&decoded.text, judge);
        let doubtful = delimited::doubtful_cell(&sheet, &decoded).map(|cell| (cell.row, cell.column));
        let (severity, doubt) = Conventions::doubt(&decoded);
        for (place, severity, complaint) in
            [(open_quote, Severity::Error, delimited::open_quote()), (doubtful, severity, doubt)]
        {
            if let Some((row, column)) = place.and_then(|(row, column)| Some((sheet.row(row)?, column))) {
                self.remark(severity, &sheet, row, column, complaint);
            }
        }
        Ok(vec![sheet])
    }

    /// The sheets that have headings. Among several, one that shares a word or two with them is taken for notes.
    pub(crate) fn listings<'s>(&mut self, sheets: &'s [Sheet], is_known: &mut Known<'_>) -> Vec<Listing<'s>> {
        let filled = sheets.iter().filter(|sheet| !sheet.rows.is_empty());
        let found: Vec<_> = filled.map(|sheet| (sheet, headings::find(sheet, self.conventions, is_known))).collect();
        let most = found.iter().filter_map(|(_, found)| found.map(|(_, likeness)| likeness.known)).max();
        let Some(most) = most else {
            self.refuse_headings(found.first().map(|&(sheet, _)| sheet));
            return Vec::new();
        };
        let is_chosen = !self.conventions.sheets.is_empty();
        let mut listings = Vec::new();
        for (sheet, found) in found {
            let is_hidden = matches!(sheet.origin, Origin::Workbook { is_hidden: true, .. });
            let fits = |Likeness { known, cells }| known == most || known * 2 > cells;
            match found.filter(|&(_, likeness)| is_chosen || !is_hidden && fits(likeness)) {
                Some((place, _)) => listings.push(self.listing(sheet, place, is_known)),
                None => {
                    let cause = if is_hidden { "it is hidden" } else { "it has no row of known headings" };
                    let message = format!("this sheet is left out, since {cause}");
                    let complaint = Complaint::new(message, "`--sheet` names the sheets to read");
                    self.warn(sheet, &sheet.rows[0], sheet.rows[0].cells[0].column, complaint);
                }
            }
        }
        listings
    }

    fn refuse_headings(&mut self, first_sheet: Option<&Sheet>) {
        let help =
            "put a row with the names of the fields above the values, or name them with `--column HEADING=FIELD`";
        match first_sheet {
            Some(sheet) => {
                let complaint = Complaint::new("no row has the name of a field", help);
                self.refuse(sheet, &sheet.rows[0], sheet.rows[0].cells[0].column, complaint);
            }
            None if self.remarks.has_errors() => {}
            None => self.refuse_file(Complaint::new("the file is empty", "it needs a row of headings at least")),
        }
    }

    fn listing<'s>(&mut self, sheet: &'s Sheet, place: usize, is_known: &mut Known<'_>) -> Listing<'s> {
        let headings = &sheet.rows[place];
        let mut rows: Vec<_> =
            sheet.rows[place + 1..].iter().filter(|row| !self.conventions.skips(row.index)).collect();
        let mut sieve = Sieve::new(headings, &rows, sheet.usual_mark());
        let mut previous = headings.index;
        rows.retain(|row| {
            let (first, follows_gap) =
                (row.cells[0].column, row.index > std::mem::replace(&mut previous, row.index) + 1);
            match sieve.judge(row) {
                Verdict::Keep => {}
                Verdict::Doubt(complaint) => self.warn(sheet, row, first, complaint),
                Verdict::Skip(complaint) => {
                    self.warn(sheet, row, first, complaint);
                    return false;
                }
            }
            let likeness =
                if follows_gap { Likeness::of(row, self.conventions, is_known) } else { Likeness::default() };
            if likeness.known > 1 && likeness.known == likeness.cells {
                let help = "give each table a sheet or a file of its own";
                self.refuse(sheet, row, first, Complaint::new("these are the headings of another table", help));
            }
            self.fits_headings(sheet, headings, row)
        });
        Listing { sheet, headings, columns: headings::columns(headings, self.conventions, is_known), rows }
    }

    /// A line of CSV that is longer than its headings has its values in the wrong columns.
    fn fits_headings(&mut self, sheet: &Sheet, headings: &Row, row: &Row) -> bool {
        let named = headings.cells.last().map_or(0, |cell| cell.column + 1);
        if row.width.is_some_and(|width| width < named) {
            let help = "the missing ones count as blank; if the row is no data, leave it out with `--skip-row`";
            self.warn(sheet, row, 0, Complaint::new("this row has fewer cells than there are headings", help));
        }
        for cell in row.seen().filter(|cell| headings.cell(cell.column).is_none_or(|it| it.first_column != it.column)) {
            if headings.width.is_some_and(|width| cell.column >= width) {
                let help = "put quotes around a value that holds the separator";
                self.refuse(
                    sheet,
                    row,
                    cell.column,
                    Complaint::new("this row has more cells than there are headings", help),
                );
                return false;
            }
            let complaint = Complaint::new("this column has no heading, so it is left out", "give it a heading");
            self.warn(sheet, row, cell.column, complaint);
        }
        true
    }

    pub(crate) fn refuse(&mut self, sheet: &Sheet, row: &Row, column: u32, complaint: Complaint) {
        self.remark(Severity::Error, sheet, row, column, complaint);
    }

    pub(crate) fn warn(&mut self, sheet: &Sheet, row: &Row, column: u32, complaint: Complaint) {
        self.remark(Severity::Warning, sheet, row, column, complaint);
    }

    fn refuse_file(&mut self, complaint: Complaint) {
        let source = Source::new(self.name, "");
        self.add(Severity::Error, source, 0..0, complaint);
    }

    /// Remarks on one column that have the same remedy are made once, and counted.
    fn remark(&mut self, severity: Severity, sheet: &Sheet, row: &Row, column: u32, complaint: Complaint) {
        let Remarks { diagnostics, sources } = &self.remarks;
        let is_alike = |known: &Diagnostic| {
            let cell = sources.cell(known.span);
            known.help == complaint.help
                && (known.severity, cell.map(|cell| (cell.sheet, cell.column)))
                    == (severity, Some((sheet.name(), column as usize + 1)))
        };
        if let Some(place) = diagnostics.iter().position(is_alike) {
            self.repeats[place] += 1;
        } else if diagnostics.iter().filter(|known| known.severity == severity).count() < MOST_REMARKS {
            let (text, bytes) = excerpt(row, column);
            let parts = vec![Part { start: 0, row: row.index, column, is_heading: false }];
            let cells = CellMap { sheet: sheet.name().map(String::from), parts };
            self.add(severity, Source::made(self.name, text, Some(cells), Vec::new()), bytes, complaint);
        }
    }

    fn add(&mut self, severity: Severity, source: Source, bytes: std::ops::Range<usize>, complaint: Complaint) {
        let span = Span::new(self.remarks.sources.add(source), bytes);
        self.remarks
            .diagnostics
            .push(Diagnostic { help: complaint.help, ..Diagnostic::new(severity, CODE, span, complaint.message) });
        self.repeats.push(0);
    }

    /// The remarks by sheet and cell, which are an error if any of them is.
    pub(crate) fn finish(mut self) -> Result<Remarks, InputError> {
        for (diagnostic, more) in self.remarks.diagnostics.iter_mut().zip(self.repeats).filter(|(_, more)| *more > 0) {
            diagnostic.message += &format!(" (and {more} more like it below)");
        }
        let Remarks { diagnostics, sources } = &mut self.remarks;
        diagnostics.sort_by_key(|it| (sources.cell(it.span).and_then(|cell| cell.sheet), sources.position(it.span)));
        self.remarks.into_result()
    }
}

/// A cell among its neighbours, and where it lies in that text.
fn excerpt(row: &Row, column: u32) -> (String, std::ops::Range<usize>) {
    const NEIGHBOURS: u32 = 3;
    let cell = |column| row.content(column).map_or_else(|| " ".into(), |content| content.excerpt());
    let last = row.cells.last().map_or(0, |cell| cell.column).min(column.saturating_add(NEIGHBOURS));
    let before: String = (column.saturating_sub(NEIGHBOURS)..column).map(|column| cell(column) + " | ").collect();
    let after: String = (column..last).map(|column| format!(" | {}", cell(column + 1))).collect();
    let own = cell(column);
    (format!("{before}{own}{after}"), before.len()..before.len() + own.len())
}
