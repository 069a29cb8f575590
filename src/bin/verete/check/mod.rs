//! `verete check` and `verete explain`.

mod bases;
mod drl;
mod kmodule;

use std::io::Write;
use std::path::{Path, PathBuf};

use verete::house::HouseRules;
use verete::report::{self, Baseline, Colour};
use verete::verify::{Kind, Options, OutsideSolver, Report};
use verete::{LoadError, Severity, sbvr};

use self::bases::Bases;
use self::drl::{Inspected, Inspection};
use crate::console::{self, Exit, Failure, Outcome};
use crate::run::Deny;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Verifies DRL or SBVR rules, and reports what is wrong with them.
    Check(Box<Check>),
    /// Says what a kind of finding means, or lists the kinds.
    Explain { kind: Option<Kind> },
}

#[derive(clap::Args)]
pub struct Check {
    /// DRL files and decision tables, the `.sbvr` files of one policy, or folders of them. The bases of a `kmodule.xml` are checked apart.
    #[arg(required = true, value_name = "PATH")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    java: crate::java::JavaSource,
    /// Lists what each rule needs before it can run, instead of verifying.
    #[arg(long, conflicts_with_all = ["levels", "baseline", "write_baseline", "policies", "emit_smt", "solver"])]
    portability: bool,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Exits with 1 if a finding is this severe, or worse.
    #[arg(long, value_enum, value_name = "LEVEL", default_value_t = Deny::Error)]
    deny: Deny,
    /// Reports a kind as `error`, `warning` or `note`, or with `allow` not at all.
    #[arg(long = "level", value_name = "KIND=LEVEL", value_parser = level)]
    levels: Vec<(Kind, Option<Severity>)>,
    /// Sets aside the findings that this file lists, so that only new ones count.
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accepts the present findings, and writes them to this file.
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    /// Also runs these house rules, written in DRL, on the rule base.
    #[arg(long = "policy", value_name = "FILE")]
    policies: Vec<PathBuf>,
    /// Writes each question to this folder as SMT-LIBv2.
    #[arg(long, value_name = "DIR")]
    emit_smt: Option<PathBuf>,
    /// Hands the questions that the budget leaves undecided to this program.
    #[arg(long, value_enum)]
    solver: Option<Solver>,
    /// The steps that one question may take (default: 200000).
    #[arg(long, value_name = "STEPS")]
    budget: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    Html,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Solver {
    Z3,
    Cvc5,
}

fn level(setting: &str) -> Result<(Kind, Option<Severity>), String> {
    let (kind, level) = setting.split_once('=').ok_or("write a kind and a level, such as `gap=error`")?;
    let severity = match level {
        "error" => Some(Severity::Error),
        "warning" => Some(Severity::Warning),
        "note" => Some(Severity::Note),
        "allow" => None,
        _ => return Err("the levels are error, warning, note and allow".into()),
    };
    Ok((kind.parse().map_err(|error| format!("{error}"))?, severity))
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Check(check) => check.run(),
            Self::Explain { kind: Some(kind) } => print(&format!("{}\n", report::explain(kind)), Exit::Done),
            Self::Explain { kind: None } => {
                let lines = Kind::ALL.iter().map(|kind| format!("{kind:16} {}\n", kind.summary()));
                print(&lines.collect::<String>(), Exit::Done)
            }
        }
    }
}

/// A reader that closes the pipe early does not change the verdict.
fn print(text: &str, exit: Exit) -> Outcome {
    let mut out = console::stdout();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(exit),
    }
}

impl Check {
    fn run(self) -> Outcome {
        if self.portability {
            return self.list_needs();
        }
        // `--write-baseline rules.drl more.drl` is an easy slip, and must not cost the rules.
        if let Some(path) =
            self.write_baseline.as_deref().filter(|path| path.metadata().is_ok_and(|file| file.len() > 0))
        {
            let refusal =
                |_| Failure::bad_input(format_args!("{} is no baseline, so it is not replaced", path.display()));
            read_baseline(path).map_err(refusal)?;
        }
        let mut baseline = self.baseline.as_deref().map(read_baseline).transpose()?;
        let Inspected { mut report, has_errors } = self.verify(&self.options())?;
        // A baseline of only some files would let the findings of the others count as new.
        if has_errors && (report.rules().is_empty() || self.write_baseline.is_some()) {
            return Ok(Exit::BadInput);
        }
        if let Some(folder) = &self.emit_smt {
            write_queries(folder, &report)?;
        }
        if let Some(path) = &self.write_baseline {
            console::write_file(path, baseline.insert(Baseline::of(&report)).to_string().as_bytes())?;
        }
        if let Some(baseline) = baseline {
            report.retain(|finding| !baseline.has(finding));
        }
        if self.format != Format::Text {
            console::warn(report.warnings(), report.sources());
            report.notices().iter().for_each(|notice| console::tell(&format!("notice: {notice}\n")));
        }
        let text = match self.format {
            Format::Text => report::text(&report, Colour::Always),
            Format::Json => report::json(&report),
            Format::Sarif => report::sarif(&report),
            Format::Html => report::html(&report),
        };
        let is_denied = self.deny.severity().is_some_and(|denied| report.worst() >= Some(denied));
        let exit = if is_denied { Exit::Denied } else { Exit::Done };
        print(&text, if has_errors { Exit::BadInput } else { exit })
    }

    fn options(&self) -> Options {
        let options = self.levels.iter().fold(Options::default(), |options, &(kind, level)| match level {
            Some(severity) => options.level(kind, severity),
            None => options.allow(kind),
        });
        let options = self.budget.into_iter().fold(options, Options::budget).export_smt(self.emit_smt.is_some());
        match self.solver {
            Some(Solver::Z3) => options.outside_solver(OutsideSolver::z3()),
            Some(Solver::Cvc5) => options.outside_solver(OutsideSolver::cvc5()),
            None => options,
        }
    }

    fn list_needs(&self) -> Outcome {
        let render = match self.format {
            Format::Text => report::portability_text,
            Format::Json => report::portability_json,
            _ => return Err(Failure::bad_input("`--portability` is written as `text` or `json`")),
        };
        let bases = Bases::find(&self.files)?;
        if bases.files().any(|path| is_sbvr(path)) {
            return Err(Failure::bad_input("`--portability` describes DRL rules, and cannot be used with SBVR"));
        }
        match self.verify_drl(&bases, None)? {
            Inspected { report, has_errors: true } if report.rules().is_empty() => Ok(Exit::BadInput),
            Inspected { report, has_errors } => {
                print(&render(&report), if has_errors { Exit::BadInput } else { Exit::Done })
            }
        }
    }

    fn verify(&self, options: &Options) -> Result<Inspected, Failure> {
        let bases = Bases::find(&self.files)?;
        let files: Vec<_> = bases.files().cloned().collect();
        match files.iter().filter(|path| is_sbvr(path)).count() {
            0 => self.verify_drl(&bases, Some(options)),
            count if count < files.len() => {
                Err(Failure::bad_input("DRL and SBVR files are checked apart: give files of one kind"))
            }
            _ if !self.policies.is_empty() => {
                Err(Failure::bad_input("`--policy` describes DRL rules, and cannot be used with SBVR"))
            }
            _ => {
                let policy = sbvr::Policy::read(console::read_all_rules(&files)?)
                    .map_err(|error| Failure::diagnostics(Exit::BadInput, error.diagnostics(), error.sources()))?;
                console::warn(policy.diagnostics(), policy.sources());
                Ok(Inspected { report: policy.verify(options), has_errors: false })
            }
        }
    }

    /// Without options the rules are only read.
    fn verify_drl(&self, bases: &Bases, options: Option<&Options>) -> Result<Inspected, Failure> {
        let refused = |error: LoadError| Failure::diagnostics(Exit::BadInput, error.diagnostics(), error.sources());
        let house = (!self.policies.is_empty())
            .then(|| HouseRules::read(console::read_all_rules(&self.policies)?).map_err(refused));
        Inspection { java: &self.java, house: house.transpose()?, options }.run(bases)
    }
}

fn is_sbvr(path: &Path) -> bool {
    console::has_extension(path, &["sbvr"])
}

fn read_baseline(path: &Path) -> Result<Baseline, Failure> {
    console::read_source(path)?.text().parse().map_err(|error| {
        Failure::bad_input(format_args!("{} is {error}; `--write-baseline` makes one", path.display()))
    })
}

fn write_queries(folder: &Path, report: &Report) -> Result<(), Failure> {
    std::fs::create_dir_all(folder)
        .map_err(|error| Failure::bad_input(format_args!("cannot make {}: {error}", folder.display())))?;
    report.queries().iter().try_for_each(|query| console::write_file(&folder.join(&query.name), query.text.as_bytes()))
}
