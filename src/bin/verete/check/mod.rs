//! `verete check`.

mod bases;
mod drl;
mod kmodule;

use std::path::{Path, PathBuf};

use verete::house::HouseRules;
use verete::report::{self, Baseline, Colour};
use verete::verify::{Kind, Options, OutsideSolver, Report};
use verete::{Severity, Source, sbvr};

use self::bases::Bases;
use self::drl::Inspection;
use crate::console::{self, Exit, Failure, Outcome};
use crate::output::print;
use crate::run::Deny;
use crate::slips;

/// Verify DRL or SBVR rules, and report what is wrong with them.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  verete check rules.drl
  verete check src/ --java src/main/java --deny warning
  verete check src/ --portability
  verete check src/ --baseline known.json --format sarif > findings.sarif
  verete check policy.sbvr --format html > report.html")]
pub struct Command {
    /// DRL files and decision tables, the `.sbvr` files of one policy, or folders of them.
    #[arg(required = true, value_name = "PATH")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    java: crate::java::JavaSource,
    /// List what each rule needs before it can run, instead of verifying.
    #[arg(long, conflicts_with_all = ["levels", "baseline", "write_baseline", "policies", "emit_smt", "solver", "budget"])]
    portability: bool,
    /// How to write the report.
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Exit with 1 if a finding is this severe, or worse.
    #[arg(long, value_enum, value_name = "LEVEL", default_value_t = Deny::Error)]
    deny: Deny,
    /// Report a kind as `error`, `warning` or `note`, or with `allow` not at all.
    #[arg(long = "level", value_name = "KIND=LEVEL", value_parser = level)]
    levels: Vec<(Kind, Option<Severity>)>,
    /// Set aside the findings that this file lists, so that only new ones count.
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept the present findings, and write them to this file.
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    /// Also run these house rules, written in DRL, on the rule base.
    #[arg(long = "policy", value_name = "FILE")]
    policies: Vec<PathBuf>,
    /// Write each question to this folder as SMT-LIBv2.
    #[arg(long, value_name = "DIR")]
    emit_smt: Option<PathBuf>,
    /// Hand the questions that the budget leaves undecided to this program.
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
        if self.portability {
            return self.list_needs();
        }
        if let Some(path) = &self.write_baseline {
            let is_one = |bytes: &[u8]| Source::from_bytes("", bytes).text().parse::<Baseline>().is_ok();
            slips::ensure_replaceable(path, "baseline", is_one)?;
        }
        let mut baseline = self.baseline.as_deref().map(read_baseline).transpose()?;
        let mut report = self.verify(&self.options())?;
        // A baseline of only some files would let the findings of the others count as new.
        if !report.is_complete() && self.write_baseline.is_some() {
            return Ok(Exit::BadInput);
        }
        if let Some(folder) = &self.emit_smt {
            write_queries(folder, &report)?;
        }
        if let Some(path) = &self.write_baseline {
            console::write_file(path, baseline.insert(Baseline::of(&report)).to_string().as_bytes())?;
        }
        if let Some(baseline) = baseline {
            report.retain(|finding| !baseline.contains(finding));
        }
        if self.format != Format::Text && !is_void(&report) {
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
        conclude(&report, &text, if is_denied { Exit::Denied } else { Exit::Done })
    }

    fn options(&self) -> Options {
        let options = self.levels.iter().fold(Options::default(), |options, &(kind, level)| match level {
            Some(severity) => options.level(kind, severity),
            None => options.allow(kind),
        });
        let options = self.budget.into_iter().fold(options, Options::budget).emit_smt(self.emit_smt.is_some());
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
        let report = self.verify_drl(&bases, None)?;
        conclude(&report, &render(&report), Exit::Done)
    }

    fn verify(&self, options: &Options) -> Result<Report, Failure> {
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
                let policy = sbvr::Policy::read(console::read_all_rules(&files)?)?;
                console::warn(policy.warnings(), policy.sources());
                Ok(policy.verify(options))
            }
        }
    }

    /// Without options the rules are only read.
    fn verify_drl(&self, bases: &Bases, options: Option<&Options>) -> Result<Report, Failure> {
        let house = match self.policies[..] {
            [] => None,
            _ => Some(HouseRules::read(console::read_all_rules(&self.policies)?)?),
        };
        Inspection { java: &self.java, house, options }.run(bases)
    }
}

/// Files that could not be loaded are bad input, whatever is found in the others.
fn conclude(report: &Report, text: &str, exit: Exit) -> Outcome {
    if is_void(report) {
        Ok(Exit::BadInput)
    } else {
        print(text, if report.is_complete() { exit } else { Exit::BadInput })
    }
}

/// Whether errors have left no rule to report on.
fn is_void(report: &Report) -> bool {
    !report.is_complete() && report.rules().is_empty()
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
    report
        .smt_queries()
        .iter()
        .try_for_each(|query| console::write_file(&folder.join(&query.name), query.text.as_bytes()))
}
