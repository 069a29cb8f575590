//! The rows outside the tables: a keyword, such as `Import`, and a value in the next filled cell.

use super::attributes::{self, ATTRIBUTES};
use super::output::Output;
use super::snippet::straighten;
use crate::diag::nearest;
use crate::notation::{Complaint, quoted};
use crate::sheets::grid::{Cell, Row};

/// Where sequential rules count down from.
pub(super) const HIGHEST_SALIENCE: i64 = 65_535;

const KEYWORDS: [&str; 14] = [
    "RuleSet",
    "Unit",
    "Dialect",
    "Import",
    "Variables",
    "Functions",
    "Queries",
    "Declare",
    "Sequential",
    "SequentialMaxPriority",
    "SequentialMinPriority",
    "EscapeQuotes",
    "NumericDisabled",
    "IgnoreNumericFormat",
];

/// What the settings above a table say about its rows.
#[derive(Clone, Copy)]
pub(super) struct Options {
    pub(super) is_sequential: bool,
    /// The salience of its first rule, unless it goes on from the table before.
    pub(super) first_salience: Option<i64>,
    pub(super) least_salience: i64,
    pub(super) escapes_quotes: bool,
    pub(super) rounds_as_shown: bool,
    pub(super) ignores_formats: bool,
}

#[derive(Default)]
pub(super) struct Settings<'a> {
    values: Vec<(&'static str, &'a Cell)>,
    /// Where the keywords stand.
    column: Option<u32>,
}

pub(super) fn keyword(cell: &Cell) -> Option<&'static str> {
    let text = cell.content.as_text()?;
    keywords().find(|keyword| keyword.eq_ignore_ascii_case(text))
}

fn keywords() -> impl Iterator<Item = &'static str> {
    KEYWORDS.into_iter().chain(ATTRIBUTES.iter().map(|attribute| attribute.keyword))
}

impl<'a> Settings<'a> {
    /// A row without a keyword is a note.
    pub(super) fn take(&mut self, row: &'a Row, output: &mut Output) {
        let mut cells = row.seen();
        let (Some(key), Some(value)) = (cells.next(), cells.next()) else { return };
        let text = key.content.to_string();
        if let Some(keyword) = keyword(key) {
            value.content.complaint().into_iter().for_each(|complaint| output.refuse(value, complaint));
            self.values.push((keyword, value));
            self.column = Some(key.column);
        } else if let Some(meant) = nearest(&text, KEYWORDS).filter(|_| self.column == Some(key.column)) {
            let message = format!("{} is no keyword, so this row is a note", quoted(&text));
            output.warn(key, Complaint::new(message, format!("did you mean `{meant}`?")));
        } else if keyword(value).is_some() && self.column == Some(value.column) && cells.next().is_some() {
            let message = "a keyword counts only in the first filled cell of its row, so this row is a note";
            output.warn(value, Complaint::new(message, "empty the cells to its left"));
        }
    }

    fn all(&self, keyword: &'static str) -> impl Iterator<Item = &'a Cell> {
        self.values.iter().filter(move |(other, _)| *other == keyword).map(|&(_, value)| value)
    }

    /// Drools starts the count of saliences again at each table that follows a setting or a note.
    pub(super) fn options(&self, restarts: bool, output: &mut Output) -> Options {
        let mut number = |keyword| attributes::whole_number(self.all(keyword).next()?, output);
        let first_salience = number("SequentialMaxPriority").filter(|_| restarts);
        let least_salience = number("SequentialMinPriority").unwrap_or(0);
        let mut flag = |keyword| self.all(keyword).next().map(|cell| attributes::flag(cell, output));
        Options {
            is_sequential: flag("Sequential").unwrap_or(false),
            first_salience,
            least_salience,
            escapes_quotes: flag("EscapeQuotes").unwrap_or(true),
            rounds_as_shown: flag("NumericDisabled").unwrap_or(false),
            ignores_formats: flag("IgnoreNumericFormat").unwrap_or(false),
        }
    }

    pub(super) fn write(&self, output: &mut Output) {
        if self.all("RuleSet").next().is_none() {
            output.write("package rule_table;\n");
        }
        let mut write = |keyword, most, lines: &dyn Fn(&str) -> String| {
            for cell in self.all(keyword).take(most) {
                output.at(cell.row, cell.column).write(&lines(&straighten(&cell.content.to_string())));
            }
        };
        write("RuleSet", 1, &|name| format!("package {};\n", name.trim_end_matches(';').replace(' ', "_")));
        write("Unit", 1, &|name| format!("unit {name};\n"));
        write("Import", usize::MAX, &|names| lines("import", names));
        write("Variables", usize::MAX, &|globals| lines("global", globals));
        for keyword in ["Functions", "Queries", "Declare"] {
            write(keyword, usize::MAX, &|text| format!("\n{text}\n"));
        }
        write("Dialect", 1, &|name| format!("dialect {}\n", attributes::string(name)));
        for attribute in &ATTRIBUTES {
            let mut cells = self.all(attribute.keyword);
            cells.next().into_iter().for_each(|cell| attribute.write("", cell, output));
            let twice = Complaint::new(format!("{} is set twice", attribute.keyword), "remove one of the rows");
            cells.for_each(|cell| output.refuse(cell, twice.clone()));
        }
    }
}

/// A line of DRL for each entry of a list. The commas between type arguments separate no entries.
fn lines(keyword: &str, list: &str) -> String {
    let mut depth = 0;
    let entries = list.split(|c| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        matches!(c, ',' | ';') && depth == 0
    });
    let entries = entries.map(|entry| entry.trim().trim_start_matches(&format!("{keyword} ")));
    entries.filter(|entry| !entry.is_empty()).map(|entry| format!("{keyword} {entry};\n")).collect()
}
