//! `verete run`.

mod csv;
mod facts;
mod questions;
mod saving;
mod setting;
mod transcript;

use std::fs::File;
use std::path::{Path, PathBuf};

use verete::report::{self, Colour};
use verete::script::{Player, ScriptError};
use verete::{Limit, Limits, RuleBase, RunError, Severity};

use crate::console::{self, Exit, Failure, Outcome};
use transcript::Transcript;

/// The facts that scripts have named with `as`.
type Names = std::collections::HashMap<String, verete::FactHandle>;

/// Load and verify rules, insert facts, and fire.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  verete run rules.drl --facts facts.json
  verete run rules.drl --facts facts.json --trace
  verete run prices.xlsx --facts orders.csv --format csv
  verete run rules.drl --script steps.jsonl --format json
  verete run policy.sbvr --facts cases.csv")]
pub struct Command {
    /// DRL files and decision tables, whose rules of equal salience fire in this order; or the `.sbvr` files of a policy.
    #[arg(required = true)]
    pub rules: Vec<PathBuf>,
    #[command(flatten)]
    pub java: crate::java::JavaSource,
    /// A JSON, CSV or Excel file of facts to insert first, or of a policy's cases. May be given more than once. Facts may come from standard input, as `-`.
    #[arg(long, value_name = "[TYPE=]FILE")]
    pub facts: Vec<PathBuf>,
    /// Commands to play after that, as JSON Lines; `-` is standard input. Without it, all rules fire.
    #[arg(long, value_name = "FILE")]
    pub script: Option<PathBuf>,
    /// What to write to standard output.
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// With `--format csv`, write only the facts of this type, or the rows of this query.
    #[arg(long, value_name = "NAME")]
    pub select: Option<String>,
    /// Show each firing and each change to a fact, on standard error.
    #[arg(long)]
    pub trace: bool,
    /// Do not verify the rules.
    #[arg(long)]
    pub no_verify: bool,
    /// Do not run if a finding is this severe, or worse.
    #[arg(long, value_enum, value_name = "LEVEL", default_value_t = Deny::Never)]
    pub deny: Deny,
    #[command(flatten)]
    pub setting: setting::Setting,
    #[command(flatten)]
    pub reading: facts::Reading,
    #[command(flatten)]
    pub questions: questions::Questions,
    #[command(flatten)]
    pub saving: saving::Saving,
    #[command(flatten)]
    pub limits: LimitFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// What the actions print, the rows of queries, and the facts at the end.
    Text,
    /// One document with the firings, the output, the facts and the queries.
    Json,
    /// A row for each fact at the end, or for each case. What the actions print goes to standard error.
    Csv,
    /// Only how many firings and facts there were.
    Count,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Deny {
    Error,
    Warning,
    Note,
    Never,
}

impl Deny {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Error => Some(Severity::Error),
            Self::Warning => Some(Severity::Warning),
            Self::Note => Some(Severity::Note),
            Self::Never => None,
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
    /// The most firings for one `fire` (default: 10000000).
    #[arg(long, value_name = "N")]
    max_firings: Option<u64>,
    /// The most steps of work for one `fire` or query (default: 1000000000).
    #[arg(long, value_name = "N")]
    max_fuel: Option<u64>,
    /// The most memory for facts and matches (default: 2048).
    #[arg(long, value_name = "MIB")]
    max_memory: Option<usize>,
    /// How deep calls of functions may nest (default: 2000).
    #[arg(long, value_name = "N")]
    max_depth: Option<usize>,
}

impl LimitFlags {
    pub fn any(&self) -> bool {
        self.max_firings.or(self.max_fuel).is_some() || self.max_memory.or(self.max_depth).is_some()
    }

    fn limits(&self) -> Limits {
        let limits = Limits::default();
        let limits = self.max_firings.map_or(limits, |most| limits.firings(most));
        let limits = self.max_fuel.map_or(limits, |most| limits.fuel(most));
        let limits = self.max_depth.map_or(limits, |most| limits.depth(most));
        self.max_memory.map_or(limits, |mebibytes| limits.memory(mebibytes.saturating_mul(1 << 20)))
    }
}

impl Command {
    pub fn run(self) -> Outcome {
        if self.no_verify && self.deny.severity().is_some() {
            return Err(Failure::bad_input("--deny needs the findings that --no-verify skips"));
        }
        if self.select.is_some() && self.format != Format::Csv {
            return Err(Failure::bad_input("--select chooses the rows of --format csv"));
        }
        if crate::cases::applies_to(&self) {
            return crate::cases::run(&self);
        }
        let rules = self.load()?;
        if self.deny.severity().is_some_and(|denied| rules.report().worst() >= Some(denied)) {
            return Ok(Exit::Denied);
        }
        let (mut session, names) = self.saving.open(&rules, self.limits.limits())?;
        self.setting.prepare(&mut session);
        self.questions.prepare(&mut session);
        let mut transcript = Transcript::attach(&mut session, self.format, self.trace, self.saving.saves());
        let inserted = self.facts.iter().try_for_each(|file| self.reading.insert(file, &mut session));
        let inserted = inserted.map_err(|(error, path)| failure(error, &path, &rules));
        let mut player = Player::new(&mut session);
        names.into_iter().for_each(|(name, fact)| player.set_name(&name, fact));
        let played = inserted.and_then(|()| self.play(&mut player, &rules));
        player.warnings().iter().for_each(|remarks| console::warn(remarks.diagnostics(), remarks.sources()));
        let answers = player.answers().to_vec();
        let names = player.names().take_while(|_| self.questions.any() || self.saving.any());
        let names: Names = names.map(|(name, fact)| (name.to_owned(), fact)).collect();
        let (replies, played) = match self.questions.ask(&rules, &session, &names) {
            Ok(replies) => (replies, played.and_then(|()| self.saving.close(&rules, &mut session, &names))),
            Err(failure) => (questions::Replies::default(), played.and(Err(failure))),
        };
        let is_idle = session.firings() == 0 && answers.is_empty() && !self.saving.any();
        if let Err(failure) = &played {
            transcript.stop(failure);
        } else if is_idle && self.script.is_some() && self.format == Format::Text {
            console::tell("note: with a script, rules fire only at a line such as {\"fire\": \"all\"}\n");
        }
        // A run that the rules stopped still shows how far it got.
        let shown = match &played {
            Err(failure) if failure.exit() != Exit::Stopped => Ok(()),
            _ => transcript.write(&rules, &session, &answers, &replies, self.select.as_deref()),
        };
        // The process is about to end, and freeing these piece by piece would only delay that.
        std::mem::forget((rules, session));
        // The snapshot comes last, so that a run whose result was lost can be repeated.
        played.and_then(|snapshot| shown.and_then(|()| self.saving.write(snapshot))).map(|()| Exit::Done)
    }

    fn load(&self) -> Result<RuleBase, Failure> {
        let sources = console::read_all_rules(&self.rules)?;
        let builder = self.setting.configure(self.java.configure(RuleBase::builder())?.sources(sources));
        let builder = if self.no_verify { builder.unverified() } else { builder };
        let rules = builder.build()?;
        console::warn(rules.warnings(), rules.sources());
        if rules.report().worst().is_some() || !rules.report().undecided().is_empty() {
            console::tell(&(report::text(rules.report(), Colour::Always) + "\n"));
        }
        Ok(rules)
    }

    fn play(&self, player: &mut Player<'_>, rules: &RuleBase) -> Result<(), Failure> {
        let path = self.script.as_deref().unwrap_or(Path::new(""));
        match &self.script {
            None => player.play("", &br#"{"fire": "all"}"#[..]),
            Some(path) if path == Path::new("-") => player.play("standard input", std::io::stdin().lock()),
            Some(path) => {
                File::open(path).map_err(Into::into).and_then(|file| player.play(&path.display().to_string(), file))
            }
        }
        .map_err(|error| failure(error, path, rules))
    }
}

fn short_name_hint(name: &str) -> &'static str {
    if name.contains('.') { "; name a type without its package" } else { "" }
}

fn failure(error: ScriptError, path: &Path, rules: &RuleBase) -> Failure {
    match error {
        ScriptError::Input(error) => error.into(),
        ScriptError::Io(error) => console::unreadable(path, &error),
        ScriptError::Run(error) => stopped(&error, rules),
        other => Failure::bad_input(other),
    }
}

fn stopped(error: &RunError, rules: &RuleBase) -> Failure {
    let advice = match error {
        RunError::Limit(Limit::Firings, _) => "; if that is meant, raise --max-firings",
        RunError::Limit(Limit::Fuel, _) => "; if that is meant, raise --max-fuel",
        RunError::Limit(Limit::Memory, _) => "; if that is meant, raise --max-memory",
        RunError::Limit(Limit::Depth, _) => "; see --max-depth",
        _ => "",
    };
    match error.failure().and_then(verete::Failure::to_diagnostic) {
        Some(mut diagnostic) => {
            diagnostic.message += advice;
            Failure::diagnostics(Exit::Stopped, &[diagnostic], rules.sources())
        }
        None => Failure::new(Exit::Stopped, format_args!("{error}{advice}")),
    }
}
