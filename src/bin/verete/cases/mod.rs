//! `verete run` on an SBVR policy: judges the cases in JSON, CSV and Excel files.

mod json;
mod verdicts;

use std::io::Write;

use verete::report::{self, Colour};
use verete::sbvr::{Enforcer, JudgedRow, Policy};
use verete::script::Conventions;
use verete::verify::Options;
use verete::{Data, Source, Sources};

use crate::console::{self, Exit, Failure, Outcome, has_extension};
use crate::output::printable;
use crate::run::Command;
use verdicts::{Place, Verdicts};

/// How many bad cases are listed.
const MOST_ERRORS: usize = 50;

/// One case as a JSON file has it.
struct Case {
    line: usize,
    fields: Vec<(String, Data)>,
}

/// What is wrong on a line.
type Problem = (usize, String);

/// Whether the rules are SBVR, and so are for [`run`].
pub fn applies_to(command: &Command) -> bool {
    command.rules.iter().any(|path| has_extension(path, &["sbvr"]))
}

/// Nothing goes to standard output unless every case can be read.
pub fn run(command: &Command) -> Outcome {
    check_usage(command)?;
    let sources = command.rules.iter().map(|path| console::read_source(path)).collect::<Result<Vec<_>, _>>()?;
    let policy = Policy::read(sources)?;
    console::warn(policy.warnings(), policy.sources());
    if !command.no_verify {
        let report = policy.verify(&Options::default());
        if report.worst().is_some() || !report.undecided().is_empty() {
            console::tell(&(report::text(&report, Colour::Always) + "\n"));
        }
        if command.deny.severity().is_some_and(|denied| report.worst() >= Some(denied)) {
            return Ok(Exit::Denied);
        }
    }

    let enforcer = policy.enforcer().map_err(|error| Failure::new(Exit::Stopped, error))?;
    let mut court = Court { enforcer, verdicts: Verdicts::new(command.format, policy.sources()), errors: Vec::new() };
    for path in &command.facts {
        let (name, bytes) = (path.display().to_string(), console::read_bytes(path)?);
        if verete::sheets::is_json(&name, &bytes) {
            court.hear_json(&Source::from_bytes(name, &bytes));
        } else {
            court.hear_rows(&name, &bytes, &command.reading.conventions())?;
        }
    }
    if !court.errors.is_empty() {
        let more = court.errors.len().saturating_sub(MOST_ERRORS);
        court.errors.truncate(MOST_ERRORS);
        court.errors.extend((more > 0).then(|| format!("and {more} more")));
        return Err(Failure::bad_input(court.errors.join("\nerror: ")));
    }
    let exit = if court.verdicts.any_violated() { Exit::Denied } else { Exit::Done };
    let mut stdout = console::stdout();
    court.verdicts.write(&mut stdout)?;
    stdout.flush()?;
    Ok(exit)
}

fn check_usage(command: &Command) -> Result<(), Failure> {
    Err(Failure::bad_input(if !command.rules.iter().all(|path| has_extension(path, &["sbvr"])) {
        "SBVR and DRL rules cannot be run together"
    } else if command.script.is_some() || command.trace {
        "--script and --trace are for DRL; an SBVR policy takes its cases from --facts"
    } else if command.questions.any() || command.saving.any() {
        "explanations and snapshots are for DRL; an SBVR policy judges each case alone"
    } else if command.limits.any() {
        "the --max flags are for DRL; an SBVR policy cannot loop, and judges a case in time linear in its size"
    } else if command.java.any() || command.setting.any() {
        "--java, --now, --seed and --equality are for DRL; an SBVR policy has only its vocabulary"
    } else if command.select.is_some() {
        "--select is for DRL; the result of a policy has a row for each case"
    } else if command.facts.is_empty() {
        "give the cases to judge with --facts, as JSON, CSV or Excel; `verete check` only verifies"
    } else {
        return Ok(());
    }))
}

struct Court<'a> {
    enforcer: Enforcer,
    verdicts: Verdicts<'a>,
    errors: Vec<String>,
}

impl Court<'_> {
    fn hear_rows(&mut self, name: &str, bytes: &[u8], conventions: &Conventions) -> Result<(), Failure> {
        let add = |case: JudgedRow| {
            let place = Place { file: name, sheet: case.sheet.as_deref(), line: case.row };
            self.verdicts.add(case.id, &place, &case.verdict);
        };
        let remarks = self.enforcer.judge_rows(name, bytes, conventions, add)?;
        console::warn(remarks.diagnostics(), remarks.sources());
        Ok(())
    }

    fn hear_json(&mut self, file: &Source) {
        let sources = Sources::from_iter([file.clone()]);
        console::warn(&Vec::from_iter(sources.remarks()), &sources);
        let (mut problems, mut unknown) = (Vec::new(), Vec::new());
        for case in json::cases(file) {
            problems.extend(case.and_then(|case| self.hear(file, case, &mut unknown)).err());
        }
        problems.extend(unknown.into_iter().map(|(_, problem)| problem));
        problems.sort_by_key(|problem| problem.0);
        let located = problems.into_iter().map(|(line, problem)| format!("{}:{line}: {problem}", file.name()));
        self.errors.extend(located.map(|error| printable(&error)));
    }

    /// An unknown field is listed once, and does not hide the errors in the others.
    fn hear(
        &mut self,
        file: &Source,
        Case { line, fields }: Case,
        unknown: &mut Vec<(String, Problem)>,
    ) -> Result<(), Problem> {
        let (mut name, mut known) = (None, Vec::new());
        for (field, value) in fields {
            if field.starts_with('#') || unknown.len() > MOST_ERRORS || unknown.iter().any(|(other, _)| *other == field)
            {
                continue;
            } else if field.eq_ignore_ascii_case("id") && self.enforcer.check_field(&field).is_err() {
                name = Some(value);
            } else if let Err(error) = self.enforcer.check_field(&field) {
                unknown.push((field, (line, format!("{error} (a field whose name starts with `#` is ignored)"))));
            } else {
                known.push((field, value));
            }
        }
        let verdict = self.enforcer.judge(&known).map_err(|error| (line, error.to_string()))?;
        let name = name.map(|name| if let Data::Text(text) = name { text } else { name.to_string() });
        self.verdicts.add(
            name.filter(|name| !name.is_empty()),
            &Place { file: file.name(), sheet: None, line },
            &verdict,
        );
        Ok(())
    }
}
