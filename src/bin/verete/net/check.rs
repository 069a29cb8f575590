//! `verete net check`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{HumanBytes, HumanCount, ProgressBar};
use verete::net::{Check, Net, Report, Stop};

use super::{Format, NetFile, TrailFiles, summary};
use crate::console::{self, Exit, Failure, Outcome};

/// A search that is over sooner shows no progress line.
const QUIET_START: Duration = Duration::from_millis(500);

/// Search the reachable markings for deadlocks, or check properties.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  verete net check protocol.pnml --full
  verete net check protocol.pnml --invariant 'C1 <= W1' --trail found.json
  verete net check protocol.pnml --ltl 'G (W1 -> F E1)'
  verete net check protocol.pnml --properties formulas.xml --format json")]
pub struct Arguments {
    #[command(flatten)]
    file: NetFile,
    /// Visit every reachable marking, with no reduction and no early stop
    #[arg(long)]
    full: bool,
    /// Require that every transition can always fire again (implies --full)
    #[arg(long)]
    live: bool,
    /// Check the Model Checking Contest's XML formulas, in place of deadlock
    #[arg(long, value_name = "FILE")]
    properties: Vec<PathBuf>,
    /// Require a condition in every reachable marking, such as 'C1 <= W1'
    #[arg(long, value_name = "CONDITION", allow_hyphen_values = true)]
    invariant: Vec<String>,
    /// Require that some reachable marking satisfies a condition
    #[arg(long, value_name = "CONDITION", allow_hyphen_values = true)]
    reachable: Vec<String>,
    /// Require a formula of every run, such as 'G (W1 -> F E1)'
    #[arg(long, value_name = "FORMULA")]
    ltl: Vec<String>,
    /// Find the largest value of a sum, such as 'M1 + M2'
    #[arg(long, value_name = "SUM")]
    bound: Vec<String>,
    /// A proper end, and so no deadlock: a marking ('done, idle=2') or a condition ('done >= 1')
    #[arg(long = "final", value_name = "MARKING")]
    finals: Vec<String>,
    /// Save firing sequences that together fire every transition that can fire
    #[arg(long, value_name = "FILE")]
    cover: Option<PathBuf>,
    #[command(flatten)]
    trails: TrailFiles,
    /// Give up a search that would store more markings
    #[arg(long, value_name = "N", value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    max_states: Option<usize>,
    /// Give up a search that would use more memory, in MiB
    #[arg(long, value_name = "MIB", default_value_t = (Check::DEFAULT_MEMORY >> 20) as usize)]
    max_memory: usize,
    /// How to write the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let net = self.file.load()?;
        let report = with_progress_line(self.questions(&net)?);
        // The files come first, since a reader may close the pipe; but a search is not lost if they cannot be written.
        let saved = self.save(&net, &report);
        match self.format {
            Format::Json => super::print_json(&report)?,
            Format::Text => {
                let mut out = console::stdout();
                summary::write(&mut out, &net, &report)?;
                out.flush()?;
            }
        }
        saved.map(|()| conclude(&report))
    }

    fn questions<'a>(&self, net: &'a Net) -> Result<Check<'a>, Failure> {
        let limited = Check::new(net).max_states(self.max_states.unwrap_or(usize::MAX));
        let mut check = limited.max_memory(self.max_memory.saturating_mul(1 << 20));
        for path in &self.properties {
            check = check.contest_properties(&path.display().to_string(), &console::read_bytes(path)?)?;
        }
        check = self.invariant.iter().try_fold(check, |check, text| check.invariant(text))?;
        check = self.reachable.iter().try_fold(check, |check, text| check.reachable(text))?;
        check = self.ltl.iter().try_fold(check, |check, text| check.ltl(text))?;
        check = self.bound.iter().try_fold(check, |check, text| check.bound(text))?;
        check = self.finals.iter().try_fold(check, |check, text| check.final_marking(text))?;
        check = if self.full { check.full() } else { check };
        check = if self.live { check.liveness() } else { check };
        Ok(if self.cover.is_some() { check.cover() } else { check })
    }

    fn save(&self, net: &Net, report: &Report) -> Result<(), Failure> {
        if let Some(path) = &self.cover {
            super::save_trails(net, &report.cover, path)?;
        }
        self.trails.write(net, &report.trails, &self.file)
    }
}

/// The line is drawn on standard error, and only if that is a terminal.
fn with_progress_line(check: Check<'_>) -> Report {
    let line = ProgressBar::new_spinner();
    let drawn = line.clone();
    let check = check.on_progress(move |progress| {
        if drawn.elapsed() > QUIET_START {
            let (states, bytes) = (HumanCount(progress.states as u64), HumanBytes(progress.bytes as u64));
            drawn.set_message(format!("{states} markings, {bytes}, {} s", drawn.elapsed().as_secs()));
            drawn.tick();
        }
    });
    let report = check.run();
    line.finish_and_clear();
    report
}

fn conclude(report: &Report) -> Exit {
    let advice = match report.stopped {
        None => return if report.is_violated() { Exit::Denied } else { Exit::Done },
        Some(Stop::Unbounded) if report.is_violated() => return Exit::Denied,
        Some(Stop::States) => " (--max-states)",
        Some(Stop::Memory) => " (--max-memory)",
        Some(_) => "",
    };
    report
        .stopped
        .inspect(|stop| console::tell(&format!("stopped: {stop}{advice}; what is not reported is unknown\n")));
    Exit::Stopped
}
