//! `verete types`.

use std::path::PathBuf;

use crate::console::{self, Exit, Failure, Outcome};
use crate::java;
use crate::output::Destination;

/// Write Java classes as `declare` blocks or as Rust structs.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  verete types --java src/main/java -o types.drl
  verete types --java src/main/java rules/*.drl --format rust")]
pub struct Command {
    /// DRL files: write only the classes that they name, and those within them. Any other path counts as `--java`.
    #[arg(value_name = "RULES", required_unless_present = "java")]
    paths: Vec<PathBuf>,
    /// A folder of Java source, or one file. May be given more than once.
    #[arg(long, value_name = "DIR")]
    java: Vec<PathBuf>,
    /// What to write. The default is Rust if the output's name ends in `.rs`, and otherwise DRL.
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    output: Destination,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// `declare` blocks, to load beside the rules.
    #[value(alias = "declare")]
    Drl,
    /// Structs and enums, with a function that binds them.
    #[value(alias = "rs")]
    Rust,
}

impl Command {
    pub fn run(self) -> Outcome {
        let is_rules = |path: &PathBuf| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("drl"));
        let (rules, folders): (Vec<_>, Vec<_>) = self.paths.into_iter().partition(is_rules);
        let folders = [self.java, folders].concat();
        if folders.is_empty() {
            return Err(Failure::bad_input("there is no Java source to read: give a folder with `--java`"));
        }
        let classes = java::read_classes(&folders)?;
        let sources = rules.iter().map(|path| console::read_source(path)).collect::<Result<Vec<_>, _>>()?;
        let types = classes.types(&sources);
        let is_broken = types.diagnostics().iter().any(|found| found.severity == verete::Severity::Error);
        if is_broken {
            return Err(Failure::diagnostics(Exit::BadInput, types.diagnostics(), types.sources()));
        }
        console::warn(types.diagnostics(), types.sources());
        let text = match self.output.format(self.format, Some(Format::Drl))? {
            Format::Drl => types.to_drl(),
            Format::Rust => types.to_rust(),
        };
        self.output.write(&text, &rules)
    }
}
