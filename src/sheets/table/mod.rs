//! Decision tables in Drools' layout, turned into DRL.
//!
//! A sheet holds settings, such as `Import`, and tables. Under the cell `RuleTable Name` come four rows of headings: the
//! kinds of the columns, their patterns, their snippets and their labels. Each further row is a rule. Nothing here
//! parses DRL: a mistake in a snippet is found later, and traced back to its cell.

mod attributes;
mod columns;
mod output;
mod pattern;
mod rows;
mod settings;
mod snippet;
mod value;

use super::grid::{Cell, Row, Sheet};
use super::{delimited, workbook};
use crate::diag::{Diagnostic, Source, SourceId, Span, decode};
use crate::notation::{Complaint, position_of, quoted};
use columns::{Heading, Kind};
use output::Output;
use rows::Table;
use settings::Settings;

const KEYWORD: &str = "RuleTable";
/// From the cell `RuleTable` to the first rule.
const HEADING_ROWS: u32 = 5;

/// The rules of an `.xlsx`, `.xls` or CSV file, for [`Builder::sources`](crate::Builder::sources).
///
/// If no `sheets` are named, the first with a table is read. Otherwise each of them is, and its name becomes a part of
/// its rules' names, as in Drools. Whatever is wrong with the file is reported when the sources are built.
pub fn rules(name: &str, bytes: &[u8], sheets: &[&str]) -> Vec<Source> {
    let chosen = if sheets.is_empty() { first_sheet(name, bytes) } else { named_sheets(name, bytes, sheets) };
    chosen.unwrap_or_else(|Complaint { message, help }| {
        let error = Diagnostic::error(output::CODE, Span::new(SourceId::default(), 0..0), message);
        vec![Source::made(name, String::new(), None, vec![Diagnostic { help, ..error }])]
    })
}

/// Whether a file is a spreadsheet with a decision table in it.
#[doc(hidden)]
pub fn has_rules(bytes: &[u8]) -> bool {
    read(bytes, &mut Output::default()).is_ok_and(|sheets| sheets.iter().any(|sheet| first_table(sheet).is_some()))
}

fn first_sheet(name: &str, bytes: &[u8]) -> Result<Vec<Source>, Complaint> {
    let mut output = Output::default();
    let sheets = read(bytes, &mut output)?;
    let mut candidates = sheets.iter().filter_map(|sheet| Some((sheet, first_table(sheet)?)));
    let (sheet, start) = candidates.next().ok_or_else(|| no_table("the file"))?;
    let others: Vec<_> = candidates.filter_map(|(sheet, _)| sheet.name()).map(quoted).collect();
    if !others.is_empty() {
        let message = format!("only this sheet is read, as in Drools, but there are tables in {}", others.join(", "));
        let help = format!("to read several, list them as `sheets=First,Second` in the file {name}.properties");
        output.warn(start, Complaint::new(message, help));
    }
    Ok(vec![translate(sheet, None, output).into_source(name, sheet.name())])
}

fn named_sheets(name: &str, bytes: &[u8], wanted: &[&str]) -> Result<Vec<Source>, Complaint> {
    if !workbook::is_workbook(bytes) {
        return first_sheet(name, bytes);
    }
    let sheets = workbook::read(bytes)?;
    let names = || sheets.iter().filter_map(Sheet::name);
    let source = |&wanted: &&str| {
        let sheet = &sheets[position_of(wanted, names()).ok_or_else(|| super::no_such_sheet(wanted, &sheets))?];
        first_table(sheet).ok_or_else(|| no_table(&format!("the sheet {}", quoted(wanted))))?;
        Ok(translate(sheet, Some(wanted), Output::default()).into_source(name, sheet.name()))
    };
    wanted.iter().map(source).collect()
}

fn no_table(place: &str) -> Complaint {
    let help = "a table starts with a cell such as `RuleTable Discounts`, above a row of CONDITION and ACTION";
    Complaint::new(format!("{place} has no decision table"), help)
}

fn read(bytes: &[u8], output: &mut Output) -> Result<Vec<Sheet>, Complaint> {
    if workbook::is_workbook(bytes) {
        return workbook::read(bytes);
    }
    let decoded = decode(bytes, None);
    let headings = |sheet: &Sheet| {
        let Some(start) = first_table(sheet) else { return 0 };
        let is_divided = sheet.row(start.row).is_some_and(|row| row.width > Some(1));
        2 * sheet.row(start.row + 1).map_or(0, |kinds| kinds.cells.len()) + usize::from(is_divided)
    };
    let (mut sheet, open_quote) = delimited::read(&decoded.text, headings);
    if let Some(cell) = open_quote.and_then(|(row, column)| sheet.cell(row, column)) {
        output.refuse(cell, delimited::open_quote());
    }
    if let Some(cell) = delimited::doubtful_cell(&sheet, &decoded) {
        output.warn(cell, Complaint::new(decoded.warning(), "save the file as UTF-8"));
    }
    sheet.rows.iter_mut().for_each(columns::merge_by_dots);
    Ok(vec![sheet])
}

fn first_table(sheet: &Sheet) -> Option<&Cell> {
    sheet.rows.iter().find_map(|row| table_start(sheet, row)).map(|(cell, _)| cell)
}

/// The cell of a row that starts a table, and the table's name.
fn table_start<'a>(sheet: &Sheet, row: &'a Row) -> Option<(&'a Cell, &'a str)> {
    row.cells.iter().find_map(|cell| {
        let (keyword, name) = cell.content.as_text()?.split_at_checked(KEYWORD.len())?;
        // Older versions of Drools need no space after the keyword.
        let has_heading =
            || sheet.cell(cell.row + 1, cell.column).is_some_and(|below| Kind::spelt_out(&below.content.to_string()));
        let is_start =
            keyword.eq_ignore_ascii_case(KEYWORD) && (name.is_empty() || name.starts_with(' ') || has_heading());
        is_start.then(|| (cell, name.trim()))
    })
}

/// Divides a sheet into tables and settings, and writes the settings first, wherever they stand.
fn translate(sheet: &Sheet, suffix: Option<&str>, mut output: Output) -> Output {
    let (mut settings, mut tables) = (Settings::default(), Vec::<Table<'_>>::new());
    let mut is_in_table = false;
    for row in &sheet.rows {
        if let Some((start, name)) = table_start(sheet, row) {
            let name = suffix.map_or_else(|| name.to_owned(), |suffix| format!("{name} {suffix}"));
            // If its cell is merged downwards, the table starts again in the next row.
            let starts_again = sheet.row(row.index + 1).is_some_and(|next| table_start(sheet, next).is_some());
            let heading = if starts_again { Heading::default() } else { Heading::read(sheet, start, &mut output) };
            tables.push(Table::new(start, name, heading, settings.options(!is_in_table, &mut output)));
            is_in_table = true;
            continue;
        }
        if let Some(table) = tables.last_mut().filter(|_| is_in_table) {
            is_in_table = table.take(row, &mut output);
        }
        if !is_in_table {
            settings.take(row, &mut output);
        }
    }
    settings.write(&mut output);
    let mut salience = settings::HIGHEST_SALIENCE;
    tables.iter().for_each(|table| table.write(sheet, &mut salience, &mut output));
    output
}
