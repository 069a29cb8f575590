//! Results as CSV.

use std::io::{self, Write};

use crate::value::Data;

/// Writes rows that a spreadsheet program shows as they are, and that can be read back as facts.
///
/// A text that would be taken for a formula gets an apostrophe before it. Lists, maps and records are written as JSON.
#[derive(Debug)]
#[doc(hidden)]
pub struct CsvWriter<W: Write>(csv::Writer<W>);

impl<W: Write> CsvWriter<W> {
    /// Starts with a row of headings.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn new<'a>(output: W, headings: impl IntoIterator<Item = &'a str>) -> io::Result<Self> {
        let mut writer = csv::Writer::from_writer(output);
        writer.write_record(headings.into_iter().map(guarded)).map_err(io_error)?;
        Ok(Self(writer))
    }

    /// Writes a row. Null is an empty cell.
    ///
    /// # Errors
    /// If the output cannot be written, or the row has not one value for each heading.
    pub fn row<'a>(&mut self, values: impl IntoIterator<Item = &'a Data>) -> io::Result<()> {
        let cells = values.into_iter().map(cell).collect::<io::Result<Vec<_>>>()?;
        self.0.write_record(cells).map_err(io_error)
    }

    /// Writes what is still buffered.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn cell(value: &Data) -> io::Result<String> {
    Ok(match value {
        Data::Null => String::new(),
        Data::Text(text) => guarded(text),
        Data::List(_) | Data::Map(_) | Data::Record(_) => serde_json::to_string(value)?,
        scalar => serde_json::to_string(scalar)?.trim_matches('"').into(),
    })
}

/// Keeps the kind of a failure to write, since a closed pipe is no error to the command line.
fn io_error(error: csv::Error) -> io::Error {
    let kind = if let csv::ErrorKind::Io(cause) = error.kind() { cause.kind() } else { io::ErrorKind::InvalidInput };
    io::Error::new(kind, error)
}

fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

fn guarded(text: &str) -> String {
    if needs_guard(text) { format!("'{text}") } else { text.into() }
}

/// Undoes [`guarded`].
pub(super) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(text)
}
