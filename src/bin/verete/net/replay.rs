//! `verete net replay`.

use std::io::{self, Write};
use std::path::PathBuf;

use verete::net::{Net, Quoted, Replay, Trail};

use super::{Format, NetFile, Watchers, printable, summary};
use crate::console::{self, Exit, Failure, Outcome, counted};

/// Play saved trails again, step by step.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  verete net replay protocol.pnml found.json
  verete net replay protocol.pnml found.json --property deadlock --unfold deadlock.svg")]
pub struct Arguments {
    #[command(flatten)]
    file: NetFile,
    /// A file that --trail or --cover wrote
    trails: PathBuf,
    /// Play only this property's trail
    #[arg(long, value_name = "ID")]
    property: Option<String>,
    #[command(flatten)]
    watchers: Watchers,
    /// Draw the first trail as a causal net, in SVG or (.dot, .gv) in DOT
    #[arg(long, value_name = "FILE")]
    unfold: Option<PathBuf>,
    /// How to write the steps
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(serde::Serialize)]
struct Played<'a> {
    property: &'a str,
    #[serde(flatten)]
    replay: Replay,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let net = self.file.load()?;
        let trails = self.chosen_trails()?;
        let rules = self.watchers.compile(&net)?;
        let played: Vec<Played<'_>> =
            trails.iter().map(|trail| Played { property: &trail.property, replay: rules.replay(trail) }).collect();
        if self.format == Format::Json {
            super::print_json(&std::collections::BTreeMap::from([("replays", &played)]))?;
        } else {
            let mut out = console::stdout();
            trails.iter().zip(&played).try_for_each(|(trail, played)| write(&mut out, &net, trail, &played.replay))?;
            out.flush()?;
        }
        let exit = played.iter().map(conclude).max_by_key(|&exit| exit as u8).unwrap_or(Exit::Done);
        if let Some(path) = self.unfold.as_deref().filter(|_| exit != Exit::BadInput) {
            super::draw(&net, trails.first(), path, &self.file)?;
        }
        Ok(exit)
    }

    fn chosen_trails(&self) -> Result<Vec<Trail>, Failure> {
        let name = self.trails.display().to_string();
        let mut trails = Trail::read(&name, &console::read_bytes(&self.trails)?)?;
        trails.retain(|trail| self.property.as_ref().is_none_or(|wanted| trail.property == *wanted));
        match &self.property {
            Some(wanted) if trails.is_empty() => {
                Err(Failure::bad_input(format_args!("{name} has no trail of `{wanted}`")))
            }
            None if trails.is_empty() => {
                console::tell(&format!("note: {name} holds no trails\n"));
                Ok(trails)
            }
            _ => Ok(trails),
        }
    }
}

fn write(out: &mut impl Write, net: &Net, trail: &Trail, replay: &Replay) -> io::Result<()> {
    write!(out, "{}\n{replay}", summary::heading(trail))?;
    let steps = net.unfold(trail).map(|unfolding| unfolding.steps()).unwrap_or_default();
    if replay.error.is_none() && steps.iter().any(|step| step.len() > 1) {
        let together = |step: &Vec<&str>| step.iter().map(|id| Quoted(id).to_string()).collect::<Vec<_>>().join(" + ");
        writeln!(out, "      as concurrent steps: {}", steps.iter().map(together).collect::<Vec<_>>().join(", "))?;
    }
    writeln!(out)
}

/// A trail that does not fit the net is bad input. An error that a watching rule raises is a violation.
fn conclude(played: &Played<'_>) -> Exit {
    let Some(error) = &played.replay.error else { return Exit::Done };
    let (property, steps) = (printable(played.property), counted(played.replay.steps.len(), "step"));
    console::tell(&format!("error: trail of {property}, after {steps}: {error}\n"));
    super::sim::exit_for(error)
}
