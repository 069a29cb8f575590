//! `verete net sim`.

use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};

use verete::net::{Marking, Net, Quoted, RunError, Simulation, Trail, Transition};

use super::{Format, NetFile, TrailFiles, Watchers, printable};
use crate::console::{self, Exit, Failure, Outcome, counted};

const DEFAULT_STEPS: usize = 100;

/// Run the net on the rule engine: by seed, by script or at a prompt.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  verete net sim protocol.pnml --seed 7 --steps 20
  verete net sim protocol.pnml --interactive
  verete net sim protocol.pnml --rules watch.drl --steps 10000 --trail found.json")]
pub struct Arguments {
    #[command(flatten)]
    file: NetFile,
    /// Choose at random from this seed; one seed always gives one run
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Stop after so many steps [default: 100, when choosing at random]
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    /// Fire the transitions that a file lists by id; `#` starts a comment
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Ask at a prompt what to fire
    #[arg(long, short, conflicts_with = "script")]
    interactive: bool,
    /// Fire maximal sets of concurrent transitions; in a script, each line is one step
    #[arg(long, visible_alias = "maximal")]
    concurrent: bool,
    #[command(flatten)]
    watchers: Watchers,
    #[command(flatten)]
    trails: TrailFiles,
    /// How to write the run
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

/// Who decides what fires.
enum Chooser<'a> {
    Random,
    /// The steps that are left, each with its place in the file.
    Script(std::vec::IntoIter<(String, Vec<&'a Transition>)>),
    Prompt,
}

/// The run, as `--format json` writes it.
#[derive(Default, serde::Serialize)]
struct Run<'a> {
    steps: Vec<Vec<&'a str>>,
    marking: Marking,
    deadlock: bool,
    output: Vec<String>,
    error: Option<RunError>,
    trails: Vec<Trail>,
    /// Where the last step was read from.
    #[serde(skip)]
    origin: String,
}

/// A run ends early through the net and its watchers, or through the terminal.
enum Interruption {
    Run(RunError),
    Io(io::Error),
}

impl From<RunError> for Interruption {
    fn from(error: RunError) -> Self {
        Self::Run(error)
    }
}

impl From<io::Error> for Interruption {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let net = self.file.load()?;
        let chooser = match &self.script {
            Some(path) => Chooser::Script(read_script(&net, path, self.concurrent)?.into_iter()),
            None if self.interactive => Chooser::Prompt,
            None => Chooser::Random,
        };
        let mut run = Run::default();
        let mut trail = Trail::new("", Vec::<String>::new());
        let outcome = self.watchers.compile(&net)?.simulate().map_err(Interruption::Run).and_then(|mut simulation| {
            let outcome = self.play(&net, &mut simulation, chooser, &mut run);
            (trail, run.marking) = (simulation.trail(""), simulation.marking());
            outcome
        });
        match outcome {
            Err(Interruption::Io(error)) => return Err(error.into()),
            Err(Interruption::Run(error)) => run.error = Some(error),
            Ok(()) => {}
        }
        trail.property = match &run.error {
            Some(RunError::Raised { rule, .. }) => rule.clone(),
            _ => if run.deadlock { Trail::DEADLOCK } else { "simulation" }.to_owned(),
        };
        run.trails.push(trail);
        self.trails.write(&net, &run.trails, &self.file)?;
        self.conclude(&run)
    }

    fn play<'a>(
        &self,
        net: &'a Net,
        simulation: &mut Simulation<'a>,
        mut chooser: Chooser<'a>,
        run: &mut Run<'a>,
    ) -> Result<(), Interruption> {
        simulation.seed(self.seed);
        let most = self.steps.unwrap_or(if matches!(chooser, Chooser::Random) { DEFAULT_STEPS } else { usize::MAX });
        let mut out = console::stdout();
        self.show(&mut out, simulation, run)?;
        // With no reader and no file to write, further steps would be for nobody.
        let is_wanted = || !crate::writing::is_unread() || self.trails.trail.is_some() || self.trails.unfold.is_some();
        while run.steps.len() < most && is_wanted() {
            let step = match &mut chooser {
                Chooser::Random => self.draw(simulation)?,
                Chooser::Script(steps) => {
                    let (origin, step) = steps.next().unwrap_or_default();
                    run.origin = origin;
                    step
                }
                Chooser::Prompt => out.flush().map_err(Interruption::Io).and_then(|()| self.ask(net, simulation))?,
            };
            if step.is_empty() {
                break;
            }
            let ids: Vec<&str> = step.iter().map(|transition| transition.id.as_str()).collect();
            let before = simulation.firings();
            let outcome = simulation.fire_together(&ids);
            if simulation.firings() > before {
                run.steps.push(ids);
                self.show(&mut out, simulation, run)?;
            }
            match outcome {
                Err(error @ RunError::Disabled(_)) if self.interactive => console::tell(&format!("{error}\n")),
                outcome => outcome?,
            }
        }
        run.deadlock = simulation.enabled()?.is_empty();
        Ok(out.flush()?)
    }

    fn draw<'a>(&self, simulation: &mut Simulation<'a>) -> Result<Vec<&'a Transition>, RunError> {
        if self.concurrent { simulation.choose_maximal() } else { simulation.choose().map(Vec::from_iter) }
    }

    /// The step that the user wants, which is empty if the run is to end.
    fn ask<'a>(&self, net: &'a Net, simulation: &mut Simulation<'a>) -> Result<Vec<&'a Transition>, Interruption> {
        let enabled = simulation.enabled()?;
        if enabled.is_empty() {
            return Ok(enabled);
        }
        for (number, transition) in (1..).zip(&enabled) {
            let name = printable(transition.name.as_deref().unwrap_or_default());
            console::tell(&format!("      {}\n", format!("[{number}] {}  {name}", Quoted(&transition.id)).trim_end()));
        }
        loop {
            console::tell("fire (numbers or ids; Enter for any; q to stop)> ");
            let mut line = Vec::new();
            let at_end = io::stdin().lock().read_until(b'\n', &mut line)? == 0;
            let line = String::from_utf8_lossy(&line);
            let by_number = |word: &str| enabled.get(word.parse::<usize>().ok()?.checked_sub(1)?).copied();
            match transitions_in(&line, |word| by_number(word).or_else(|| net.transition(word))) {
                _ if at_end => return Ok(Vec::new()),
                Ok(step) if step.is_empty() => return Ok(self.draw(simulation)?),
                Ok(step) => return Ok(step),
                Err("q" | "quit") => return Ok(Vec::new()),
                Err(word) => console::tell(&format!("{}\n", RunError::Unknown(word.to_owned()))),
            }
        }
    }

    /// Shows the latest step, or the start.
    fn show(&self, out: &mut impl Write, simulation: &mut Simulation<'_>, run: &mut Run<'_>) -> io::Result<()> {
        if self.format == Format::Json {
            run.output.extend(simulation.take_output());
            return Ok(());
        }
        match run.steps.last() {
            None => writeln!(out, "      {:8}  {}", "start", simulation.marking())?,
            Some(step) => {
                let ids: Vec<String> = step.iter().map(|id| Quoted(id).to_string()).collect();
                writeln!(out, "{:4}  {:8}  {}", run.steps.len(), ids.join(" + "), simulation.marking())?;
            }
        }
        simulation.take_output().iter().try_for_each(|line| writeln!(out, "      | {line}"))
    }

    fn conclude(&self, run: &Run<'_>) -> Outcome {
        let steps = counted(run.steps.len(), "step");
        if self.format == Format::Json {
            super::print_json(run)?;
        } else if run.deadlock {
            let mut out = console::stdout();
            writeln!(out, "deadlock after {steps}: nothing is enabled")?;
            out.flush()?;
        }
        let Some(error) = &run.error else { return Ok(if run.deadlock { Exit::Denied } else { Exit::Done }) };
        Err(Failure::new(exit_for(error), format_args!("{}after {steps}, {error}", run.origin)))
    }
}

pub fn exit_for(error: &RunError) -> Exit {
    match error {
        RunError::Raised { .. } => Exit::Denied,
        RunError::Stopped(_) => Exit::Stopped,
        _ => Exit::BadInput,
    }
}

/// The whole script is read before anything fires, so that a misspelt id is found at once.
fn read_script<'a>(net: &'a Net, path: &Path, concurrent: bool) -> Result<Vec<(String, Vec<&'a Transition>)>, Failure> {
    let source = console::read_source(path)?;
    let mut steps = Vec::new();
    for (number, line) in (1..).zip(source.text().lines()) {
        let origin = format!("{}:{number}: ", source.name());
        let listed = transitions_in(line, |word| net.transition(word))
            .map_err(|word| Failure::bad_input(format_args!("{origin}{}", RunError::Unknown(word.to_owned()))))?;
        steps
            .extend(listed.chunks(if concurrent { usize::MAX } else { 1 }).map(|step| (origin.clone(), step.to_vec())));
    }
    if steps.is_empty() {
        return Err(Failure::bad_input(format_args!("{} lists no transitions", source.name())));
    }
    Ok(steps)
}

/// The transitions on a line, or the word that names none. An id with spaces or commas in it needs a line of its own.
fn transitions_in<'a>(line: &str, find: impl Fn(&str) -> Option<&'a Transition>) -> Result<Vec<&'a Transition>, &str> {
    if let Some(transition) = find(line.trim()) {
        return Ok(vec![transition]);
    }
    let words = line.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty() && *word != "+");
    words.take_while(|word| !word.starts_with('#')).map(|word| find(word).ok_or(word)).collect()
}
