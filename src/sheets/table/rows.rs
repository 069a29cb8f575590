//! The rows of a table, and the rule that each stands for.

use super::HEADING_ROWS;
use super::attributes::{self, PRIORITY};
use super::columns::{Column, Group, Heading, Kind, code};
use super::output::Output;
use super::settings::{self, Options};
use super::value::Speller;
use crate::notation::Complaint;
use crate::sheets::grid::{Cell, Row, Sheet};

const INDENT: &str = "    ";

pub(super) struct Table<'a> {
    start: &'a Cell,
    name: String,
    heading: Heading<'a>,
    options: Options,
    /// As in Drools, the first row is a rule even if it is empty.
    last_row: u32,
}

impl<'a> Table<'a> {
    pub(super) fn new(start: &'a Cell, name: String, heading: Heading<'a>, options: Options) -> Self {
        Self { start, name, heading, options, last_row: start.row.saturating_add(HEADING_ROWS) }
    }

    /// Takes the next filled row, unless an empty one has ended the table. Cells to the table's left are notes.
    pub(super) fn take(&mut self, row: &Row, output: &mut Output) -> bool {
        let cells = || row.cells.iter().filter(|cell| cell.column >= self.start.column);
        let Some(first) = cells().next().filter(|_| row.index - self.start.row >= HEADING_ROWS) else { return true };
        if row.index > self.last_row.saturating_add(1) {
            let filled = row.seen().filter(|cell| self.heading.has_column(cell.column));
            if filled.count() > 1 && row.cells.first().and_then(settings::keyword).is_none() {
                let message = "the empty row above ends the table, as in Drools, so the rows from here on are no rules";
                output.warn(first, Complaint::new(message, "if they are meant as rules, delete the empty row"));
            }
            return false;
        }
        for cell in cells() {
            if !self.heading.has_column(cell.first_column) {
                let help = "write its kind, such as DESCRIPTION, in the row below `RuleTable`";
                output.warn(cell, Complaint::new("this column is of no kind, so it is left out", help));
            } else if let Some(complaint) = cell.content.complaint() {
                output.refuse(cell, complaint);
            }
        }
        self.last_row = row.index;
        true
    }

    /// `salience` is that of the next sequential rule.
    pub(super) fn write(&self, sheet: &Sheet, salience: &mut i64, output: &mut Output) {
        *salience = self.options.first_salience.unwrap_or(*salience);
        let speller = Speller { sheet, options: self.options };
        for index in self.start.row.saturating_add(HEADING_ROWS)..=self.last_row {
            let mut rule = Rule { table: self, index, row: sheet.row(index), speller: &speller, output };
            rule.write(self.options.is_sequential.then_some(*salience));
            *salience = salience.saturating_sub(self.options.is_sequential.into());
            if output.is_full() {
                return;
            }
        }
        if self.options.is_sequential && salience.saturating_add(1) < self.options.least_salience {
            let message = format!("the saliences of this table fall below {}", self.options.least_salience);
            let help = "raise SequentialMaxPriority, or lower SequentialMinPriority";
            output.refuse(self.start, Complaint::new(message, help));
        }
    }
}

struct Rule<'a, 'o> {
    table: &'a Table<'a>,
    index: u32,
    row: Option<&'a Row>,
    speller: &'a Speller<'a>,
    output: &'o mut Output,
}

impl<'a> Rule<'a, '_> {
    fn write(&mut self, salience: Option<i64>) {
        let groups = &self.table.heading.groups;
        let of_kind = |kind| groups.iter().filter(move |group| group.kind == kind);
        let filled: Vec<_> = groups.iter().flat_map(|group| self.filled(group)).collect();
        let first_of = |kind| filled.iter().find(|(column, _)| column.kind == kind).map(|(_, cell)| *cell);

        self.output.write("\n");
        if let Some(description) = first_of(Kind::Description) {
            self.own(&format!("// {}\n", description.content.excerpt()));
        }
        self.own("rule ");
        match first_of(Kind::Name) {
            Some(name) => {
                _ = self.output.at(name.row, name.column).write(&attributes::string(&name.content.to_string()))
            }
            None => self.own(&attributes::string(&format!("{}_{}", self.table.name, u64::from(self.index) + 1))),
        }
        self.own("\n");
        of_kind(Kind::Metadata).for_each(|group| self.statements(group, "@", ""));
        if let Some(salience) = salience {
            self.own(&format!("{INDENT}salience {salience}\n"));
        }
        for (column, cell) in &filled {
            match column.kind {
                Kind::Attribute(attribute) if *attribute == PRIORITY && salience.is_some() => {}
                Kind::Attribute(attribute) => attribute.write(INDENT, cell, self.output),
                _ => {}
            }
        }
        self.own("when\n");
        of_kind(Kind::Condition).for_each(|group| self.condition(group));
        self.own("then\n");
        for group in of_kind(Kind::Action) {
            match group.subject {
                Some(object) => self.statements(group, &format!("{}.", code(object)), ";"),
                None => self.statements(group, "", ""),
            }
        }
        self.own("end\n");
    }

    /// Writes what belongs to the row as a whole.
    fn own(&mut self, text: &str) {
        self.output.at(self.index, self.table.start.column).write(text);
    }

    /// A blank cell leaves its column out of the rule.
    fn filled(&self, group: &'a Group<'a>) -> impl Iterator<Item = (&'a Column<'a>, &'a Cell)> + use<'a> {
        let row = self.row;
        group.columns.iter().filter_map(move |column| Some((column, row?.cell(column.index)?)))
    }

    fn condition(&mut self, group: &'a Group<'a>) {
        let Some(pattern) = group.subject else { return self.statements(group, "", "") };
        if self.filled(group).next().is_none() {
            return;
        }
        self.output.write(INDENT).at_heading(pattern).code(&group.frame.before);
        // A pattern without any snippet stands by itself.
        if group.columns.iter().any(|column| column.snippet.is_some()) {
            for (place, (column, cell)) in self.filled(group).enumerate() {
                self.output.code(if place == 0 { "" } else { group.frame.between });
                self.snippet(column, cell);
            }
        }
        self.output.at_heading(pattern).code(&group.frame.after).write("\n");
    }

    /// Writes a line for each filled cell.
    fn statements(&mut self, group: &'a Group<'a>, before: &str, after: &str) {
        for (column, cell) in self.filled(group) {
            let heading = group.subject.or(column.snippet.as_ref().map(|(heading, _)| *heading)).unwrap_or(cell);
            self.output.write(INDENT).at_heading(heading).code(before);
            self.snippet(column, cell);
            self.output.write(after).write("\n");
        }
    }

    fn snippet(&mut self, column: &Column<'_>, cell: &Cell) {
        match &column.snippet {
            Some((heading, snippet)) => snippet.write(heading, cell, self.speller, self.output),
            None => {
                let help = format!("write the code for its values in row {}", self.table.start.row + 4);
                self.output.refuse(cell, Complaint::new("this column has no snippet", help));
            }
        }
    }
}
