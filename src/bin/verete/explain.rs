//! `verete explain`.

use verete::report;
use verete::verify::Kind;

use crate::console::{Exit, Outcome};
use crate::output::print;

/// Say what a kind of finding means, or list the kinds.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  verete explain
  verete explain overlap")]
pub struct Command {
    /// A kind of finding, such as `conflict`.
    kind: Option<Kind>,
}

impl Command {
    pub fn run(self) -> Outcome {
        let text = match self.kind {
            Some(kind) => format!("{}\n", report::explain(kind)),
            None => Kind::ALL.iter().map(|kind| format!("{kind:16} {}\n", kind.summary())).collect(),
        };
        print(&text, Exit::Done)
    }
}
