//! The verdicts, as text, JSON or CSV.

use std::io::{self, Write};

use serde_json::json;
use verete::sbvr::Verdict;
use verete::sheets::CsvWriter;
use verete::{Data, Sources};

use crate::console::counted;
use crate::output::printable;
use crate::run::Format;

/// How many unjudged rules the text lists for a case.
const MOST_UNJUDGED: usize = 5;

/// Where a case stands. In a spreadsheet, its line is its row.
pub(super) struct Place<'a> {
    pub(super) file: &'a str,
    pub(super) sheet: Option<&'a str>,
    pub(super) line: usize,
}

pub(super) struct Verdicts<'a> {
    format: Format,
    policy: &'a Sources,
    /// Each case, as it will be written.
    written: Vec<String>,
    rows: Vec<[Data; 7]>,
    cases: usize,
    violating: usize,
    /// The cases that violate nothing that could be judged, but are not known to comply.
    incomplete: usize,
}

impl<'a> Verdicts<'a> {
    pub(super) fn new(format: Format, policy: &'a Sources) -> Self {
        Self { format, policy, written: Vec::new(), rows: Vec::new(), cases: 0, violating: 0, incomplete: 0 }
    }

    pub(super) fn any_violated(&self) -> bool {
        self.violating > 0
    }

    pub(super) fn add(&mut self, id: Option<String>, &Place { file, sheet, line }: &Place<'_>, verdict: &Verdict) {
        self.cases += 1;
        self.violating += usize::from(!verdict.violated.is_empty());
        self.incomplete += usize::from(verdict.violated.is_empty() && !verdict.unjudged.is_empty());
        match self.format {
            Format::Text => {
                let place = sheet.map_or_else(|| format!("{file}:{line}"), |sheet| format!("{file}:{sheet}!{line}"));
                let title = id.map_or_else(|| place.clone(), |id| format!("{id} ({place})"));
                self.written.push(self.text(&title, verdict));
            }
            Format::Json => {
                let violated: Vec<&str> = verdict.violated.iter().map(|rule| &*rule.name).collect();
                let unjudged = verdict.unjudged.iter().map(|unjudged| {
                    let missing: Vec<&str> = unjudged.missing.iter().map(|field| &**field).collect();
                    json!({"rule": &*unjudged.rule.name, "missing": missing, "reason": unjudged.to_string()})
                });
                let unjudged: Vec<_> = unjudged.collect();
                let mut case =
                    json!({"id": id, "file": file, "line": line, "violated": violated, "unjudged": unjudged});
                if let Some(sheet) = sheet {
                    case["sheet"] = sheet.into();
                }
                self.written.push(case.to_string());
            }
            Format::Csv => {
                let violated: Vec<&str> = verdict.violated.iter().map(|rule| &*rule.name).collect();
                let unjudged: Vec<&str> = verdict.unjudged.iter().map(|unjudged| &*unjudged.rule.name).collect();
                let outcome = match (&violated[..], &unjudged[..]) {
                    ([], []) => "complying",
                    ([], _) => "incomplete",
                    _ => "violating",
                };
                let [violated, unjudged] = [violated, unjudged].map(|names| names.join(", ").into());
                self.rows.push([
                    id.into(),
                    file.into(),
                    sheet.into(),
                    (line as i64).into(),
                    outcome.into(),
                    violated,
                    unjudged,
                ]);
            }
            Format::Count => {}
        }
    }

    fn text(&self, title: &str, Verdict { violated, unjudged, .. }: &Verdict) -> String {
        let rules = |count: usize| counted(count, "rule");
        let outcome = match (violated.len(), unjudged.len()) {
            (0, 0) => "complies".into(),
            (0, open) => format!("{} cannot be judged", rules(open)),
            (broken, 0) => format!("violates {}", rules(broken)),
            (broken, open) => format!("violates {}, and {open} cannot be judged", rules(broken)),
        };
        let sentence = |span| self.policy.text(span).split_once(':').map_or("", |(_, sentence)| sentence);
        let violations = violated.iter().map(|rule| format!("violated: `{}`:{}", rule.name, sentence(rule.span)));
        let open = unjudged.iter().take(MOST_UNJUDGED).map(|rule| format!("unjudged: {rule}"));
        let more = unjudged.len().checked_sub(MOST_UNJUDGED).filter(|&more| more > 0);
        let lines =
            violations.chain(open).chain(more.map(|more| format!("and {more} more, which `--format json` lists")));
        lines.fold(format!("{}: {outcome}\n", printable(title)), |text, line| text + "  " + &printable(&line) + "\n")
    }

    pub(super) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { cases, violating, incomplete, .. } = *self;
        match self.format {
            Format::Text => {
                let complying = cases - violating - incomplete;
                self.written.iter().try_for_each(|case| out.write_all(case.as_bytes()))?;
                writeln!(out, "\ncases: {complying} complying, {violating} violating, {incomplete} incomplete")
            }
            Format::Json => writeln!(out, "{{\"cases\": [\n{}\n]}}", self.written.join(",\n")),
            Format::Csv => {
                let mut writer =
                    CsvWriter::new(out, ["id", "file", "sheet", "line", "verdict", "violated", "unjudged"])?;
                self.rows.iter().try_for_each(|row| writer.row(row))?;
                writer.finish()
            }
            Format::Count => {
                writeln!(out, "{}", json!({"cases": cases, "violating": violating, "incomplete": incomplete}))
            }
        }
    }
}
