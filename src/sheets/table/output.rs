//! The DRL of a sheet as it is written, with the cell that each part comes from.

use crate::diag::{CellMap, Diagnostic, Part, Severity, Source, SourceId, Span};
use crate::notation::Complaint;
use crate::sheets::grid::Cell;

pub(super) const CODE: &str = "table";
/// Each row repeats the snippets of its columns, so a small sheet can stand for any amount of text.
const MOST_BYTES: usize = 64 << 20;
const MOST_REMARKS: usize = 100;

#[derive(Default)]
pub(super) struct Output {
    text: String,
    parts: Vec<Part>,
    /// Whether the line so far ends within a string.
    is_in_string: bool,
    remarks: Vec<(Severity, Cell, Complaint)>,
}

impl Output {
    /// Says that what follows comes from a cell of a rule or a setting.
    pub(super) fn at(&mut self, row: u32, column: u32) -> &mut Self {
        self.mark(row, column, false)
    }

    /// Says that what follows comes from above a column.
    pub(super) fn at_heading(&mut self, cell: &Cell) -> &mut Self {
        self.mark(cell.row, cell.column, true)
    }

    fn mark(&mut self, row: u32, column: u32, is_heading: bool) -> &mut Self {
        if !self.is_full() {
            self.parts.push(Part { start: self.text.len(), row, column, is_heading });
        }
        self
    }

    /// Writes text as it is, outside any string.
    pub(super) fn write(&mut self, text: &str) -> &mut Self {
        self.is_in_string = false;
        self.text += if self.is_full() { "" } else { text };
        self
    }

    /// Writes a part of a condition or an action. As in Drools, `\n` outside a string is a space.
    pub(super) fn code(&mut self, code: &str) -> &mut Self {
        let code = if self.is_full() { "" } else { code };
        if !code.contains('"') && !code.contains('\\') {
            self.text += code;
            return self;
        }
        let mut characters = code.chars();
        while let Some(c) = characters.next() {
            self.is_in_string ^= c == '"';
            match (c, if c == '\\' { characters.next() } else { None }) {
                (_, Some('n')) if !self.is_in_string => self.text.push(' '),
                (_, escaped) => self.text.extend(std::iter::once(c).chain(escaped)),
            }
        }
        self
    }

    pub(super) fn is_full(&self) -> bool {
        self.text.len() > MOST_BYTES
    }

    pub(super) fn refuse(&mut self, cell: &Cell, complaint: Complaint) {
        self.remark(Severity::Error, cell, complaint);
    }

    pub(super) fn warn(&mut self, cell: &Cell, complaint: Complaint) {
        self.remark(Severity::Warning, cell, complaint);
    }

    /// The same complaint is made once for a column.
    fn remark(&mut self, severity: Severity, cell: &Cell, complaint: Complaint) {
        let alike = || self.remarks.iter().filter(|(other, ..)| *other == severity);
        let is_known =
            alike().any(|(_, other, known)| other.column == cell.column && known.message == complaint.message);
        if !is_known && alike().count() < MOST_REMARKS {
            self.remarks.push((severity, cell.clone(), complaint));
        }
    }

    /// Each remark gets a comment to point to, which quotes its cell.
    pub(super) fn into_source(mut self, name: &str, sheet: Option<&str>) -> Source {
        let span = |bytes| Span::new(SourceId::default(), bytes);
        if self.is_full() {
            let message = format!("the tables come to more than {} MiB of rules", MOST_BYTES >> 20);
            let error = Diagnostic::error(CODE, span(0..0), message).with_help("split them into several files");
            return Source::made(name, String::new(), None, vec![error]);
        }
        let mut diagnostics = Vec::new();
        self.remarks.sort_by_key(|(_, cell, _)| (cell.row, cell.column));
        for (severity, cell, Complaint { message, help }) in std::mem::take(&mut self.remarks) {
            let start = self.at(cell.row, cell.column).write("// ").text.len();
            let end = self.write(&cell.content.excerpt()).text.len();
            self.write("\n");
            diagnostics.push(Diagnostic { help, ..Diagnostic::new(severity, CODE, span(start..end), message) });
        }
        Source::made(name, self.text, Some(CellMap { sheet: sheet.map(String::from), parts: self.parts }), diagnostics)
    }
}
