//! Cases as the rows of a table, under a row of field names.

use verete::{Data, Source};

use super::{Case, Problem};

pub(super) fn cases(file: &Source) -> impl Iterator<Item = Result<Case, Problem>> {
    let delimiter = delimiter(file.text());
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(file.text().as_bytes());
    let rows = reader.into_records().map(|row| row.expect("rows of any length may be read from text in memory"));
    let mut rows = rows.filter(|row| row.iter().any(|cell| !cell.trim().is_empty()));
    let heading = rows.next();
    let no_heading =
        heading.is_none().then(|| Err((1, "the file is empty; its first row should name the fields".into())));
    let names_line = heading.as_ref().map_or(1, |heading| line_of(file, heading));
    let names: Vec<String> = heading.iter().flatten().map(|name| name.trim().into()).collect();
    no_heading.into_iter().chain(rows.map(move |row| {
        let line = line_of(file, &row);
        let fields = fields(&names, &row, delimiter == b';').map_err(|problem| (line, problem))?;
        Ok(Case { line, names_line, fields })
    }))
}

/// The reader's own position lies before any empty lines that it skipped.
fn line_of(file: &Source, row: &csv::StringRecord) -> usize {
    let rest = &file.text()[row.position().map_or(0, |position| position.byte() as usize)..];
    file.position(file.text().len() - rest.trim_start_matches(['\r', '\n']).len()).line
}

/// No field name holds one of these, so the first to appear is the delimiter.
fn delimiter(text: &str) -> u8 {
    let heading = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let outside_quotes = heading.split('"').step_by(2).flat_map(str::bytes);
    outside_quotes.into_iter().find(|byte| b",;\t|".contains(byte)).unwrap_or(b',')
}

fn fields(names: &[String], row: &csv::StringRecord, decimal_comma: bool) -> Result<Vec<(String, Data)>, String> {
    let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    if row.len() < named {
        return Err(format!("this row has {} cells, but the first row names {named} fields", row.len()));
    }
    let mut fields = Vec::with_capacity(names.len());
    for (column, cell) in row.iter().map(str::trim).enumerate() {
        match names.get(column).filter(|name| !name.is_empty()) {
            Some(name) if decimal_comma && !name.starts_with('#') && !name.eq_ignore_ascii_case("id") => {
                fields.push((name.clone(), Data::Text(with_decimal_point(cell)?)));
            }
            Some(name) => fields.push((name.clone(), Data::Text(cell.into()))),
            None if cell.is_empty() => {}
            None => {
                let advice = "the first row must name every field, with no title above it";
                return Err(format!("column {} holds {cell:?} but has no name; {advice}", column + 1));
            }
        }
    }
    Ok(fields)
}

/// Spreadsheets use semicolons where the comma is the decimal mark, and there the point may separate thousands.
fn with_decimal_point(cell: &str) -> Result<String, String> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let parts = cell.trim_start_matches('-').split_once([',', '.']);
    match parts.filter(|&(whole, fraction)| is_digits(whole) && is_digits(fraction)) {
        Some((whole, fraction)) if whole.len() <= 3 && !whole.starts_with('0') && fraction.len() == 3 => Err(format!(
            "{cell} is ambiguous; write {whole}{fraction} if it means thousands, or else {whole},{fraction}0"
        )),
        Some(_) => Ok(cell.replace(',', ".")),
        None => Ok(cell.into()),
    }
}
