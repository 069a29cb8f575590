//! The files of facts that a run starts from, and the flags that say how they are written.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use verete::Session;
use verete::script::{Conventions, DateOrder, DecimalMark, FactFile, ScriptError};

use crate::console;

#[derive(clap::Args)]
#[command(next_help_heading = "Files of facts")]
pub struct Reading {
    /// Whether 03/04/2026 is in April (dmy) or in March (mdy).
    #[arg(long, value_enum, value_name = "ORDER")]
    dates: Option<Order>,
    /// Whether 1,234 is a thousand and more (point) or less than two (comma).
    #[arg(long, value_enum, value_name = "MARK")]
    decimal_mark: Option<Mark>,
    /// The encoding of a file that is neither UTF-8 nor UTF-16, such as `windows-1251`.
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// A text that stands for no value, such as `n/a`.
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    blank: Vec<String>,
    /// The field that a heading stands for.
    #[arg(long, value_name = "HEADING=FIELD", value_parser = pair)]
    column: Vec<(String, String)>,
    /// Leave out the column with this heading.
    #[arg(long, value_name = "HEADING")]
    skip_column: Vec<String>,
    /// Leave out these rows.
    #[arg(long, value_name = "N", value_delimiter = ',')]
    skip_row: Vec<usize>,
    /// Read only this sheet of a workbook. May be given more than once.
    #[arg(long, value_name = "NAME")]
    sheet: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Order {
    Dmy,
    Mdy,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mark {
    Point,
    Comma,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (heading, field) = text.rsplit_once('=').ok_or("write a heading and a field, such as `Order no.=id`")?;
    Ok((heading.trim().into(), field.trim().into()))
}

impl Reading {
    pub fn conventions(&self) -> Conventions {
        let mut conventions = Conventions::default();
        conventions.dates = self.dates.map(|order| match order {
            Order::Dmy => DateOrder::DayFirst,
            Order::Mdy => DateOrder::MonthFirst,
        });
        conventions.decimal_mark = self.decimal_mark.map(|mark| match mark {
            Mark::Point => DecimalMark::Point,
            Mark::Comma => DecimalMark::Comma,
        });
        conventions.encoding = self.encoding.clone();
        conventions.blanks = self.blank.clone();
        conventions.columns = self.column.clone();
        conventions.skipped_columns = self.skip_column.clone();
        conventions.skipped_rows = self.skip_row.clone();
        conventions.sheets = self.sheet.clone();
        conventions
    }

    /// Inserts the facts of `FILE` or `TYPE=FILE`. An error comes with the file's path.
    pub fn insert(&self, argument: &Path, session: &mut Session) -> Result<(), (ScriptError, PathBuf)> {
        let typed = argument.to_str().and_then(|text| text.split_once('=')).filter(|_| !argument.exists());
        let path = typed.map_or(argument, |(_, path)| Path::new(path));
        let (name, bytes) = read(path).map_err(|error| (error.into(), path.into()))?;
        let file = typed.into_iter().fold(FactFile::new(&name, &bytes), |file, (type_name, _)| file.of_type(type_name));
        let remarks = file.insert_into(session, &self.conventions()).map_err(|error| (error, path.into()))?;
        console::warn(remarks.diagnostics(), remarks.sources());
        Ok(())
    }
}

/// What messages call a file, and its bytes.
fn read(path: &Path) -> io::Result<(String, Vec<u8>)> {
    if path != Path::new("-") {
        return Ok((path.display().to_string(), std::fs::read(path)?));
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map(|_| ("standard input".into(), bytes))
}
