//! Where a command's result goes.

use std::io::Write;
use std::path::PathBuf;

use crate::console::{self, Exit, Failure, Outcome};
use crate::slips;

/// The `--output` option.
#[derive(clap::Args)]
pub struct Destination {
    /// Where to write it, in place of standard output.
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Destination {
    /// The format that was `chosen`, or else the one that the file's ending names. Without an ending it is the `default`.
    pub fn format<F: clap::ValueEnum>(&self, chosen: Option<F>, default: Option<F>) -> Result<F, Failure> {
        let ending = self.output.as_ref().and_then(|path| path.extension());
        let implied = ending.map_or(default, |ending| F::from_str(ending.to_str()?, true).ok());
        chosen.or(implied).ok_or_else(|| Failure::bad_input("the output's ending names no format; use --format"))
    }

    /// Writes what was made from the `inputs`.
    pub fn write(&self, text: &str, inputs: &[PathBuf]) -> Outcome {
        match &self.output {
            Some(path) => {
                slips::ensure_no_input(path, inputs)?;
                console::write_file(path, text.as_bytes()).map(|()| Exit::Done)
            }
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
