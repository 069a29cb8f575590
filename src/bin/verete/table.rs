//! `verete table`.

use std::path::PathBuf;

use verete::Severity;

use crate::console::{self, Exit, Failure, Outcome};
use crate::output::print;

/// Print the DRL that a decision table stands for.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  verete table shipping.xlsx
  verete table prices.csv > prices.drl")]
pub struct Command {
    /// An `.xlsx`, `.xls` or `.csv` file in Drools' layout.
    file: PathBuf,
}

impl Command {
    pub fn run(self) -> Outcome {
        let sources = verete::Sources::from_iter(console::read_tables(&self.file)?);
        let diagnostics: Vec<_> = sources.remarks().collect();
        if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            return Err(Failure::diagnostics(Exit::BadInput, &diagnostics, &sources));
        }
        console::warn(&diagnostics, &sources);
        print(&String::from_iter(sources.iter().map(|(_, source)| source.text())), Exit::Done)
    }
}
