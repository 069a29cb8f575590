//! `verete net`: checking, simulating, replaying and exporting Petri nets.

mod check;
mod export;
mod replay;
mod sim;
mod summary;

use std::io::Write;
use std::path::{Path, PathBuf};

use verete::net::{Net, Notation, Rules, Trail};

use crate::console::{self, Exit, Failure, Outcome};
use crate::output::printable;
use crate::slips;

/// Check, simulate and export Petri nets.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  verete net check protocol.pnml --trail found.json
  verete net replay protocol.pnml found.json
  verete net sim protocol.pnml --interactive
  verete net export protocol.pnml -o protocol.svg")]
pub struct Command {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    Check(check::Arguments),
    Sim(sim::Arguments),
    Replay(replay::Arguments),
    Export(export::Arguments),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self.action {
            Action::Check(arguments) => arguments.run(),
            Action::Sim(arguments) => arguments.run(),
            Action::Replay(arguments) => arguments.run(),
            Action::Export(arguments) => arguments.run(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
struct NetFile {
    /// The net: PNML, TINA's text (.net), or a control-flow graph (.dot, .gv)
    net: PathBuf,
    /// The net's notation, if the file's ending does not tell it
    #[arg(long, value_name = "NOTATION", value_parser = ["pnml", "tina", "dot"])]
    from: Option<String>,
}

impl NetFile {
    fn load(&self) -> Result<Net, Failure> {
        let notation = match self.from.as_deref() {
            Some("tina") => Notation::Tina,
            Some("dot") => Notation::Dot,
            Some(_) => Notation::Pnml,
            None => Notation::of(&self.net),
        };
        let loaded = Net::read(notation, &self.net.display().to_string(), &console::read_bytes(&self.net)?)?;
        console::warn(loaded.warnings.diagnostics(), loaded.warnings.sources());
        Ok(loaded.net)
    }
}

#[derive(clap::Args)]
struct Watchers {
    /// DRL rules that watch the `Place(id, tokens)` facts, and may throw an error
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
}

impl Watchers {
    fn compile<'a>(&self, net: &'a Net) -> Result<Rules<'a>, Failure> {
        let sources = console::read_all_rules(&self.rules)?;
        Ok(Rules::watched(net, &sources)?)
    }
}

/// Where to keep the trails that a command finds.
#[derive(clap::Args)]
struct TrailFiles {
    /// Save the trails, for `verete net replay`
    #[arg(long, value_name = "FILE")]
    trail: Option<PathBuf>,
    /// Draw the first trail as a causal net, in SVG or (.dot, .gv) in DOT
    #[arg(long, value_name = "FILE")]
    unfold: Option<PathBuf>,
}

impl TrailFiles {
    /// The trail file is written even if there is no trail, so that an old one is not taken for this run's.
    fn write(&self, net: &Net, trails: &[Trail], file: &NetFile) -> Result<(), Failure> {
        if let Some(path) = &self.trail {
            save_trails(net, trails, path)?;
        }
        self.unfold.as_deref().map_or(Ok(()), |path| draw(net, trails.first(), path, file))
    }
}

fn save_trails(net: &Net, trails: &[Trail], path: &Path) -> Result<(), Failure> {
    slips::ensure_replaceable(path, "file of trails", |bytes| Trail::read("", bytes).is_ok())?;
    console::write_file(path, Trail::to_json(net, trails).as_bytes())
}

fn draw(net: &Net, trail: Option<&Trail>, path: &Path, file: &NetFile) -> Result<(), Failure> {
    slips::ensure_no_input(path, std::slice::from_ref(&file.net))?;
    let Some(trail) = trail else {
        console::tell(&format!("note: there is no trail to draw, so {} was not written\n", path.display()));
        return Ok(());
    };
    let picture = net.unfold(trail).map_err(|error| Failure::new(Exit::Stopped, error))?.picture();
    let text = if Notation::of(path) == Notation::Dot { picture.to_dot() } else { export::svg(&picture)? };
    console::write_file(path, text.as_bytes())
}

fn print_json(value: &impl serde::Serialize) -> Result<(), Failure> {
    let mut out = console::stdout();
    serde_json::to_writer_pretty(&mut out, value).map_err(std::io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}
