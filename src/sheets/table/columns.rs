//! The headings of a table: what each column is for, and which columns make one pattern.

use std::sync::LazyLock;

use regex::Regex;

use super::attributes::{ATTRIBUTES, Attribute};
use super::output::Output;
use super::pattern::{Frame, regex};
use super::snippet::{Snippet, straighten};
use crate::diag::nearest;
use crate::notation::{Complaint, quoted};
use crate::sheets::grid::{Cell, Content, Row, Sheet};

/// Each hole is judged by all the code before it.
const LONGEST_SNIPPET: usize = 32_767;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Condition,
    Action,
    Metadata,
    Name,
    Description,
    Attribute(&'static Attribute),
}

impl Kind {
    /// Each with its keyword and its letter.
    fn all() -> impl Iterator<Item = (Self, &'static str, char)> {
        let own = [
            (Self::Condition, "CONDITION", 'C'),
            (Self::Action, "ACTION", 'A'),
            (Self::Metadata, "METADATA", '@'),
            (Self::Name, "NAME", 'N'),
            (Self::Description, "DESCRIPTION", 'I'),
        ];
        own.into_iter().chain(ATTRIBUTES.iter().map(|it| (Self::Attribute(it), it.keyword, it.letter)))
    }

    pub(super) fn spelt_out(text: &str) -> bool {
        Self::all().any(|(_, keyword, _)| keyword.eq_ignore_ascii_case(text))
    }

    /// As in Drools, a heading that is no keyword goes by its first letter, so that `Notes` names the rules.
    fn of(cell: &Cell, output: &mut Output) -> Option<Self> {
        let written = cell.content.to_string();
        let text = written.to_uppercase();
        let exact = Self::all().find(|(_, keyword, _)| *keyword == text);
        let Some((kind, keyword, _)) = exact.or_else(|| Self::all().find(|&(.., letter)| text.starts_with(letter)))
        else {
            let help = match nearest(&text, Self::all().map(|(_, keyword, _)| keyword)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "write CONDITION, ACTION, NAME, DESCRIPTION, METADATA or an attribute such as PRIORITY".into(),
            };
            output.refuse(cell, Complaint::new(format!("{} is no kind of column", quoted(&written)), help));
            return None;
        };
        if !text.starts_with(keyword) && text.chars().filter(char::is_ascii_alphabetic).count() > 1 {
            let message = format!("{} is read as {keyword}, since Drools goes by the first letter", quoted(&written));
            output.warn(cell, Complaint::new(message, "write the kind in full; notes go under DESCRIPTION"));
        }
        Some(kind)
    }

    fn takes_snippet(self) -> bool {
        matches!(self, Self::Condition | Self::Action | Self::Metadata)
    }
}

pub(super) struct Column<'a> {
    pub(super) index: u32,
    pub(super) kind: Kind,
    pub(super) snippet: Option<(&'a Cell, Snippet)>,
}

/// Neighbouring columns that make one pattern, or that call one object. Any other column is a group by itself.
pub(super) struct Group<'a> {
    pub(super) kind: Kind,
    /// The pattern or the object.
    pub(super) subject: Option<&'a Cell>,
    pub(super) frame: Frame,
    pub(super) columns: Vec<Column<'a>>,
}

#[derive(Default)]
pub(super) struct Heading<'a> {
    pub(super) groups: Vec<Group<'a>>,
    /// The row of the kinds, including those that were refused.
    kinds: Option<&'a Row>,
}

impl<'a> Heading<'a> {
    pub(super) fn read(sheet: &'a Sheet, start: &Cell, output: &mut Output) -> Self {
        let cells = |below| sheet.row(start.row + below).into_iter().flat_map(|row| &row.cells);
        let cells = |below| cells(below).filter(|cell| cell.column >= start.column);
        let mut heading = Self { groups: Vec::new(), kinds: sheet.row(start.row + 1) };
        if cells(1).next().is_none() {
            let help = "the row below it says of each column whether it is a CONDITION or an ACTION";
            output.refuse(start, Complaint::new("this table has no columns", help));
            return heading;
        }
        for cell in cells(1) {
            if let Some(kind) = Kind::of(cell, output) {
                heading.add(sheet, cell, kind, output);
            }
        }
        let left = heading.kinds.into_iter().flat_map(|row| &row.cells).filter(|cell| cell.column < start.column);
        for cell in left.filter(|cell| ["CONDITION", "ACTION"].contains(&cell.content.as_text().unwrap_or_default())) {
            let message = "this column is left out, since it is to the left of `RuleTable`";
            output.warn(cell, Complaint::new(message, "move `RuleTable` above the first column"));
        }
        for cell in cells(3).filter(|cell| !heading.has_column(cell.column)) {
            let help = "write CONDITION or ACTION two rows above it";
            output.refuse(cell, Complaint::new("this snippet is in a column of no kind", help));
        }
        heading
    }

    pub(super) fn has_column(&self, index: u32) -> bool {
        self.kinds.is_some_and(|kinds| kinds.cell(index).is_some())
    }

    fn add(&mut self, sheet: &'a Sheet, top: &Cell, kind: Kind, output: &mut Output) {
        if !kind.takes_snippet() && kind != Kind::Description && self.groups.iter().any(|group| group.kind == kind) {
            return output.refuse(top, Complaint::new("the table has such a column already", "remove one of them"));
        }
        let [subject, snippet] = [1, 2].map(|below| sheet.cell(top.row + below, top.column));
        let subject = subject.filter(|_| matches!(kind, Kind::Condition | Kind::Action));
        if let Some(cell) = subject.filter(|cell| Snippet::has_holes(&code(cell))) {
            let help =
                "the rows below the kinds hold patterns, snippets and labels; insert an empty row above this one";
            return output.refuse(cell, Complaint::new("this snippet is in the row for patterns", help));
        }
        let snippet = snippet.filter(|_| kind.takes_snippet());
        if let Some(cell) = snippet.filter(|cell| code(cell).len() > LONGEST_SNIPPET) {
            let message = format!("this snippet is longer than {LONGEST_SNIPPET} bytes");
            return output.refuse(cell, Complaint::new(message, "move the code into a function"));
        }
        let has_merges = |row: &Row| row.seen().count() < row.cells.len();
        let has_lost_merges = !sheet.row(top.row + 1).is_some_and(has_merges);
        let continues = self.groups.last().is_some_and(|group| {
            let is_next = group.kind == kind && group.columns.last().is_some_and(|last| last.index + 1 == top.column);
            match (group.subject, subject) {
                (Some(first), Some(own)) => group.kind == kind && own.first_column == first.first_column,
                (Some(_), None) => {
                    is_next && has_lost_merges && snippet.is_some_and(|it| needs_subject(kind, &code(it)))
                }
                (None, _) => false,
            }
        });
        if let Some(first) =
            self.groups.last().and_then(|group| group.subject).filter(|_| continues && subject.is_none())
        {
            let message = "this is taken to reach over the blank cells to its right, as if they were merged";
            let help = "merge them, or in CSV write it in each with `...` after it; \
                        values that were merged downwards have become blank, and must be repeated";
            output.warn(first, Complaint::new(message, help));
        }
        if !continues {
            let frame = subject.filter(|_| kind == Kind::Condition).map(|cell| Frame::of(&code(cell)));
            self.groups.push(Group { kind, subject, frame: frame.unwrap_or_default(), columns: Vec::new() });
        }
        let Some(group) = self.groups.last_mut() else { return };
        let is_constraint = kind == Kind::Condition && group.subject.is_some();
        let read = if is_constraint { Snippet::constraint } else { Snippet::new };
        group.columns.push(Column { index: top.column, kind, snippet: snippet.map(|cell| (cell, read(&code(cell)))) });
    }
}

pub(super) fn code(cell: &Cell) -> String {
    straighten(&cell.content.to_string())
}

/// Exporting a sheet leaves a merged pattern in its first column only. A snippet to its right that makes no sense by
/// itself, and that Drools would refuse, still belongs to it.
fn needs_subject(kind: Kind, snippet: &str) -> bool {
    const WHOLE_CONDITIONS: [&str; 5] = [
        r"^(\$param|\$1|[/?)])",
        r"^(eval|not|exists|accumulate|acc|from|and|or|if|do)\b",
        // A pattern or a path, with or without a variable.
        r"^[(\s]*([$\w]+\s*:\s*)?(/|(\w+\.)*[A-Z]\w*\s*\()",
        // The `forall` of DRL, and that of tables around a pattern.
        r"^forall\s*\([^{]*$",
        r"^forall\([^{}]*\)\{[^{}]*\b[A-Z]\w*\s*\(",
    ];
    static CONDITION: LazyLock<Regex> = LazyLock::new(|| regex(&WHOLE_CONDITIONS.join("|")));
    static SETTER: LazyLock<Regex> = LazyLock::new(|| regex(r"^(set|add)[A-Z]\w*\(.*\)$"));
    if kind == Kind::Condition { !CONDITION.is_match(snippet) } else { SETTER.is_match(snippet) }
}

/// In Drools' CSV, neighbours that end with three dots are merged.
pub(super) fn merge_by_dots(row: &mut Row) {
    let mut previous: Option<Cell> = None;
    row.cells.retain_mut(|cell| {
        let Some(text) = cell.content.as_text().and_then(|text| text.strip_suffix("...")) else { return true };
        let is_alike =
            |other: &Cell| text.is_empty() || other.content.to_string().split_whitespace().eq(text.split_whitespace());
        *cell = match (
            previous.take().filter(|other| other.column + 1 == cell.column && is_alike(other)),
            Content::text(text),
        ) {
            (Some(other), _) => Cell { column: cell.column, ..other },
            (None, Some(content)) => Cell::new((cell.row, cell.column), content),
            (None, None) => return false,
        };
        previous = Some(cell.clone());
        true
    });
}
