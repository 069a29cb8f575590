//! `verete table`.

use std::io::Write;
use std::path::PathBuf;

use verete::Severity;

use crate::console::{self, Exit, Failure, Outcome};

/// Print the DRL that a decision table stands for.
#[derive(clap::Args)]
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
        let mut out = console::stdout();
        sources.iter().try_for_each(|(_, source)| out.write_all(source.text().as_bytes()))?;
        out.flush()?;
        Ok(Exit::Done)
    }
}
