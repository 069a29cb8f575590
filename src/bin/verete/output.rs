//! Where a command's result goes.

use std::io::Write;
use std::path::PathBuf;

use crate::console::{self, Exit, Outcome};

/// The `--output` option.
#[derive(clap::Args)]
pub struct Destination {
    /// Where to write it, in place of standard output.
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Destination {
    /// The format that the file's ending names.
    pub fn format<F: clap::ValueEnum>(&self) -> Option<F> {
        F::from_str(self.output.as_ref()?.extension()?.to_str()?, true).ok()
    }

    pub fn write(&self, text: &str) -> Outcome {
        match &self.output {
            Some(path) => console::write_file(path, text.as_bytes()).map(|()| Exit::Done),
            None => print(text, Exit::Done),
        }
    }
}

/// Writes to standard output.
pub fn print(text: &str, exit: Exit) -> Outcome {
    let mut out = console::stdout();
    out.write_all(text.as_bytes()).and_then(|()| out.flush())?;
    Ok(exit)
}

/// Text from a file on one line, where it cannot steer a terminal.
pub fn printable(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace(char::is_control, "\u{fffd}")
}
