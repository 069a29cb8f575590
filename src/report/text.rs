//! A report for the terminal: every error and warning within reason, the first few notes of each kind, and counts.

use std::collections::BTreeMap;
use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Group, Level};

use super::snippet::{level, snippet};
use super::wording::{counted, evidence, harmless, role, skipped, summary};
use super::{Colour, diagnostic};
use crate::diag::{Severity, Sources};
use crate::verify::{Finding, Report};

/// How many notes of one kind are shown.
const MOST_NOTES: usize = 3;
/// How many errors, or warnings, of one kind are shown.
const MOST_WARNINGS: usize = 50;
const MOST_UNDECIDED: usize = 5;
const MOST_UNANALYSED: usize = 20;
/// How many of a finding's rules are quoted.
const MOST_QUOTED: usize = 4;

/// Renders a report in the manner of rustc. It ends with a line of counts, and a line end.
pub fn text(report: &Report, colour: Colour) -> String {
    let mut out = String::new();
    for warning in report.warnings() {
        out += &(diagnostic(warning, report.sources(), colour) + "\n\n");
    }
    let mut hidden: BTreeMap<_, _> = report.left_out().map(|(kind, severity, n)| ((kind, severity), n)).collect();
    for group in report.findings().chunk_by(|a, b| (a.kind, a.severity) == (b.kind, b.severity)) {
        let most = if group[0].severity == Severity::Note { MOST_NOTES } else { MOST_WARNINGS };
        for finding in group.iter().take(most) {
            out += &(render(finding, report.sources(), colour) + "\n\n");
        }
        *hidden.entry((group[0].kind, group[0].severity)).or_default() += group.len().saturating_sub(most);
    }
    for ((kind, severity), count) in hidden.into_iter().filter(|&(_, count)| count > 0) {
        let _ = writeln!(out, "not shown: {}", counted(count, &format!("more {kind} {severity}")));
    }
    undecided(report, &mut out);
    not_analysed(report, &mut out);
    for notice in report.notices() {
        let _ = writeln!(out, "notice: {}", harmless(notice));
    }
    out + &summary(report) + "\n"
}

fn undecided(report: &Report, out: &mut String) {
    let shown = &report.undecided()[..report.undecided().len().min(MOST_UNDECIDED)];
    for question in shown {
        let mut names: Vec<_> =
            question.rules.iter().take(MOST_QUOTED).map(|rule| format!("\"{}\"", rule.name)).collect();
        names.extend((question.rules.len() > MOST_QUOTED).then(|| "…".into()));
        let line = format!("undecided[{}]: {}: {}", question.kind, names.join(", "), question.reason);
        let _ = writeln!(out, "{}", harmless(&line));
    }
    let rest = report.questions().undecided - shown.len();
    if rest > 0 {
        let _ = writeln!(out, "not shown: {}", counted(rest, "more undecided question"));
    }
}

fn not_analysed(report: &Report, out: &mut String) {
    for part in report.not_analysed().iter().take(MOST_UNANALYSED) {
        let line = format!("not analysed: {} ({})", skipped(part), report.sources().locate(part.span));
        let _ = writeln!(out, "{}", harmless(&line));
    }
    let rest = report.not_analysed().len().saturating_sub(MOST_UNANALYSED);
    if rest > 0 {
        let _ = writeln!(out, "not shown: {} not analysed; `--portability` lists all", counted(rest, "more construct"));
    }
    for assumption in report.assumptions() {
        let _ = writeln!(out, "assumed: {}", harmless(assumption));
    }
}

fn render(finding: &Finding, sources: &Sources, colour: Colour) -> String {
    let title = harmless(&finding.message);
    let last = finding.rules.len() - 1;
    let quoted = std::iter::once(last).chain(0..last).take(MOST_QUOTED);
    let labels: Vec<_> = quoted
        .map(|place| {
            let name = harmless(&finding.rules[place].name);
            let label = role(finding, place).map_or(format!("\"{name}\""), |role| format!("\"{name}\", {role}"));
            (place, label)
        })
        .collect();
    let mut group = Group::with_title(level(finding.severity).primary_title(&title).id(finding.kind.name()));
    for (place, label) in &labels {
        let kind = if *place == last { AnnotationKind::Primary } else { AnnotationKind::Context };
        group = group.elements(snippet(sources, finding.rules[*place].focus, kind, Some(label)));
    }
    let evidence = evidence(finding).into_iter().map(|(name, lines)| {
        let lines: Vec<_> = lines.iter().map(|line| harmless(line)).collect();
        Level::NOTE.with_name(name).message(lines.join("\n"))
    });
    let notes = finding.notes.iter().map(|note| Level::NOTE.message(harmless(note)));
    let help = finding.help.iter().map(|help| Level::HELP.message(harmless(help)));
    colour.render(group.elements(evidence.chain(notes).chain(help)))
}
