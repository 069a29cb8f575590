//! Excel's files, within limits on what they may unpack to.

use std::fmt::Display;
use std::io::Cursor;

use calamine::{DataRef, Dimensions, ExcelDateTime, Range, Reader, SheetType, SheetVisible, Xls, XlsOptions, Xlsx};
use foldhash::HashMap;
use jiff::civil;

use super::archive::Archive;
use super::biff::Survey;
use super::format::Format;
use super::formula;
use super::grid::{Cell, Content, Origin, Row, Sheet};
use crate::notation::Complaint;

const MOST_CELLS: u64 = 5_000_000;
const MOST_BYTES: u64 = 256 << 20;
/// Beyond [`ALWAYS_ALLOWED`] bytes, a file may unpack to this many times its size.
const MOST_INFLATION: u64 = 100;
const ALWAYS_ALLOWED: u64 = 16 << 20;

const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

/// The contents tell, since names often do not.
pub(super) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP) || bytes.starts_with(COMPOUND_FILE)
}

/// Reads every worksheet, in order.
pub(super) fn read(bytes: &[u8]) -> Result<Vec<Sheet>, Complaint> {
    let most_bytes = (bytes.len() as u64 * MOST_INFLATION).clamp(ALWAYS_ALLOWED, MOST_BYTES);
    let budget = Budget { cells: 0, bytes: 0, most_bytes };
    if bytes.starts_with(ZIP) { read_xlsx(bytes, budget) } else { read_xls(bytes, budget) }
}

/// What a workbook has come to. One long text or one merged range can stand for any number of cells.
#[derive(Clone)]
struct Budget {
    cells: u64,
    bytes: u64,
    most_bytes: u64,
}

impl Budget {
    fn spend(&mut self, cells: u64, bytes: u64) -> Result<(), Complaint> {
        (self.cells, self.bytes) = (self.cells.saturating_add(cells), self.bytes.saturating_add(bytes));
        let excess = match () {
            () if self.cells > MOST_CELLS => format!("has more than {MOST_CELLS} cells"),
            () if self.bytes > self.most_bytes => format!("unpacks to more than {} MiB", self.most_bytes >> 20),
            () => return Ok(()),
        };
        let limits = format!(
            "the limits are {MOST_CELLS} cells, {} MiB, and above {} MiB {MOST_INFLATION} times the file's size; \
             split it, or save it as CSV",
            MOST_BYTES >> 20,
            ALWAYS_ALLOWED >> 20
        );
        Err(Complaint::new(format!("the workbook {excess}"), limits))
    }

    fn spend_on(&mut self, copies: u64, content: &Content) -> Result<(), Complaint> {
        self.spend(copies, copies.saturating_mul(content.as_text().map_or(0, str::len) as u64))
    }
}

fn damaged(cause: impl Display) -> Complaint {
    let message = format!("the file cannot be read as a workbook: {cause}").replace(char::is_control, " ");
    Complaint::new(message, "save it as .xlsx, .xls or CSV, without a password")
}

fn read_xlsx(bytes: &[u8], mut budget: Budget) -> Result<Vec<Sheet>, Complaint> {
    let mut archive = Archive::open(bytes).map_err(damaged)?;
    budget.clone().spend(0, archive.stated_size().map_err(damaged)?)?;
    let mut book = Xlsx::new(Cursor::new(archive.unpacked().map_err(damaged)?)).map_err(damaged)?;
    let names = worksheets(book.sheets_metadata());
    let read = |(_, name, is_hidden): (usize, String, bool)| {
        let (mut cells, has_blanks) = xlsx_cells(&mut book, &name, &mut budget)?;
        if has_blanks {
            let mut reader = book.worksheet_cells_reader(&name).map_err(damaged)?;
            while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(damaged)? {
                if cell.formula.is_some() && cell.value == DataRef::Empty {
                    cells.push(Cell::new(cell.pos, Content::Uncomputed));
                }
            }
        }
        let merged = book.merge_cells_by_sheet_name(&name).map_err(damaged)?;
        let origin = Origin::Workbook { name, is_hidden, counts_from_1904: book.has_1904_epoch() };
        Ok(Sheet { origin, rows: rows(cells, &merged, &mut budget)? })
    };
    names.into_iter().map(read).collect()
}

/// The filled cells, and whether any other is listed, as a formula without a result would be.
fn xlsx_cells(
    book: &mut Xlsx<Cursor<Vec<u8>>>,
    name: &str,
    budget: &mut Budget,
) -> Result<(Vec<Cell>, bool), Complaint> {
    let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
    let codes = reader.styles().iter().map(|style| style.number_format.as_ref());
    let formats: Vec<_> =
        codes.map(|code| code.map_or_else(Format::default, |code| Format::of(&code.format_code))).collect();
    let (mut cells, mut has_blanks) = (Vec::new(), false);
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
        has_blanks |= *cell.get_value() == DataRef::Empty;
        let format = formats.get(style).copied().unwrap_or_default();
        if let Some(content) = content(cell.get_value().clone().into(), format) {
            budget.spend_on(1, &content)?;
            cells.push(Cell::new(cell.get_position(), content));
        }
    }
    Ok((cells, has_blanks))
}

fn read_xls(bytes: &[u8], mut budget: Budget) -> Result<Vec<Sheet>, Complaint> {
    let survey = Survey::of(bytes).map_err(damaged)?;
    budget.spend(0, survey.text_bytes)?;
    let mut options = XlsOptions::default();
    options.max_cells = MOST_CELLS as usize;
    let mut book = Xls::new_with_options(Cursor::new(bytes), options).map_err(damaged)?;
    let names = worksheets(book.sheets_metadata());
    let ranges = names.iter().map(|(_, name, _)| Ok((name.clone(), book.worksheet_range(name).map_err(damaged)?)));
    let ranges = ranges.collect::<Result<HashMap<_, _>, _>>()?;
    let read = |(place, name, is_hidden): (usize, String, bool)| {
        let mut cells = recomputed(&ranges, &name, &book.worksheet_formula(&name).map_err(damaged)?, &mut budget)?;
        cells.extend(used(&ranges[&name]).filter_map(|(position, data)| {
            Some(Cell::new(position, content(data.clone(), survey.format(place, position))?))
        }));
        let merged = book.merge_cells_by_sheet_name(&name).map_err(damaged)?;
        let origin = Origin::Workbook { name, is_hidden, counts_from_1904: book.has_1904_epoch() };
        Ok(Sheet { origin, rows: rows(cells, &merged, &mut budget)? })
    };
    names.into_iter().map(read).collect()
}

fn used<T: calamine::CellType>(range: &Range<T>) -> impl Iterator<Item = ((u32, u32), &T)> {
    let (top, left) = range.start().unwrap_or_default();
    range.used_cells().map(move |(row, column, value)| ((top + row as u32, left + column as u32), value))
}

/// The texts of the formulas of a sheet that were saved as 0, as far as they can be worked out.
fn recomputed(
    ranges: &HashMap<String, Range<calamine::Data>>,
    name: &str,
    formulas: &Range<String>,
    budget: &mut Budget,
) -> Result<Vec<Cell>, Complaint> {
    let mut texts = HashMap::<(u32, u32), String>::default();
    for (position, formula) in used(formulas) {
        let lookup = |sheet: Option<&str>, position| match texts.get(&position).filter(|_| sheet.is_none()) {
            Some(text) => Some(text.clone()),
            None => Some(ranges.get(sheet.unwrap_or(name))?.get_value(position)?.to_string()),
        };
        let text = lookup(None, position).filter(|saved| saved == "0").and_then(|_| formula::text_of(formula, &lookup));
        if let Some(text) = text.filter(|text| text != "0") {
            budget.spend(0, text.len() as u64)?;
            texts.insert(position, text);
        }
    }
    Ok(texts.iter().filter_map(|(&position, text)| Some(Cell::new(position, Content::text(text)?))).collect())
}

/// The place and name of each worksheet, and whether it is hidden.
fn worksheets(sheets: &[calamine::Sheet]) -> Vec<(usize, String, bool)> {
    let worksheets = sheets.iter().enumerate().filter(|(_, sheet)| sheet.typ == SheetType::WorkSheet);
    worksheets.map(|(place, sheet)| (place, sheet.name.clone(), sheet.visible != SheetVisible::Visible)).collect()
}

fn content(data: calamine::Data, format: Format) -> Option<Content> {
    use calamine::Data;
    Some(match data {
        Data::Empty => return None,
        Data::String(text) | Data::DurationIso(text) => return Content::text(&text),
        Data::DateTimeIso(text) => text.parse().map_or(Content::Text(text), |moment| Content::Moment(moment, format)),
        Data::Int(number) => Content::Number(number as f64, format),
        Data::Float(number) if number.is_finite() => Content::Number(number, format),
        Data::Float(_) => Content::Error("#NUM!".into()),
        Data::Bool(truth) => Content::Truth(truth),
        Data::DateTime(moment) => moment_or_time(moment, format).unwrap_or_else(|| Content::Error("#####".into())),
        Data::Error(error) => Content::Error(error.to_string()),
    })
}

fn moment_or_time(moment: ExcelDateTime, format: Format) -> Option<Content> {
    const DAYS_TO_YEAR_10000: f64 = 2_958_466.0;
    let days = Some(moment.as_f64()).filter(|days| (0.0..DAYS_TO_YEAR_10000).contains(days))?;
    if moment.is_duration() || days < 1.0 {
        let seconds = (days * 86_400.0).round() as u64;
        return Content::text(&format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60));
    }
    let (year, month, day, hour, minute, second, millisecond) = moment.to_ymd_hms_milli();
    let date = civil::Date::new(year as i16, month as i8, day as i8).ok()?;
    let time = jiff::Span::new().hours(hour).minutes(minute).seconds(second).milliseconds(millisecond);
    Some(Content::Moment(civil::DateTime::from(date).checked_add(time).ok()?, format))
}

/// Puts cells in order, and fills each merged range from its first cell, as far as the sheet has anything else.
/// Of two cells in one place, the first counts.
fn rows(mut cells: Vec<Cell>, merged: &[Dimensions], budget: &mut Budget) -> Result<Vec<Row>, Complaint> {
    let position = |cell: &Cell| (cell.row, cell.column);
    cells.sort_by_key(position);
    cells.dedup_by_key(|cell| position(cell));
    let bottom = cells.last().map_or(0, |cell| cell.row);
    let right = cells.iter().map(|cell| cell.column).max().unwrap_or(0);
    let mut all = Vec::new();
    for range in merged {
        let Ok(first) = cells.binary_search_by_key(&range.start, position).map(|place| &cells[place]) else { continue };
        let (rows, columns) = (first.row..=range.end.0.min(bottom), first.column..=range.end.1.min(right));
        budget.spend_on(rows.clone().count() as u64 * columns.clone().count() as u64, &first.content)?;
        all.extend(rows.flat_map(|row| columns.clone().map(move |column| Cell { row, column, ..first.clone() })));
    }
    all.append(&mut cells);
    all.sort_by_key(position);
    all.dedup_by_key(|cell| position(cell));
    let mut rows: Vec<Row> = Vec::new();
    for cell in all {
        match rows.last_mut().filter(|row| row.index == cell.row) {
            Some(row) => row.cells.push(cell),
            None => rows.push(Row { index: cell.row, cells: vec![cell], width: None }),
        }
    }
    Ok(rows)
}
