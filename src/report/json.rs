//! A report as one JSON document.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::diag::{Severity, Sources, Span};
use crate::value::{Data, Record};
use crate::verify::{Finding, Kind, Part, Questions, Report, RuleRef};

#[derive(Serialize)]
struct Document<'a> {
    rules: usize,
    complete: bool,
    findings: Vec<Entry<'a>>,
    undecided: Vec<Question<'a>>,
    not_analysed: Vec<Skipped<'a>>,
    fully_decided: usize,
    assumptions: &'a [String],
    left_out: Vec<LeftOut>,
    set_aside: usize,
    questions: Questions,
    notices: &'a [String],
}

#[derive(Serialize)]
struct Entry<'a> {
    kind: Kind,
    severity: Severity,
    rules: Vec<&'a str>,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<&'a [Record]>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    globals: BTreeMap<&'a str, &'a Data>,
    #[serde(skip_serializing_if = "Option::is_none")]
    region: Option<&'a str>,
    notes: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    assumptions: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
    locations: Vec<Location<'a>>,
}

#[derive(Serialize)]
pub(super) struct Location<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    sheet: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<String>,
}

#[derive(Serialize)]
struct Question<'a> {
    kind: Kind,
    rules: Vec<&'a str>,
    reason: &'a str,
}

#[derive(Serialize)]
struct Skipped<'a> {
    rule: Option<&'a str>,
    part: Part,
    whole: bool,
    reason: &'a str,
    location: Location<'a>,
}

#[derive(Serialize)]
struct LeftOut {
    kind: Kind,
    severity: Severity,
    count: usize,
}

/// Renders a report as JSON, with a line end.
pub fn json(report: &Report) -> String {
    let undecided = report.undecided().iter().map(|question| Question {
        kind: question.kind,
        rules: question.rules.iter().map(|rule| &*rule.name).collect(),
        reason: &question.reason,
    });
    let skipped = report.not_analysed().iter().map(|skipped| Skipped {
        rule: skipped.rule.as_ref().map(|rule| &*rule.name),
        part: skipped.part,
        whole: skipped.whole,
        reason: &skipped.reason,
        location: place(skipped.span, report.sources()),
    });
    document(&Document {
        rules: report.rules().len(),
        complete: report.is_complete(),
        findings: report.findings().iter().map(|finding| entry(finding, report.sources())).collect(),
        undecided: undecided.collect(),
        not_analysed: skipped.collect(),
        fully_decided: report.fully_decided(),
        assumptions: report.assumptions(),
        left_out: report.left_out().map(|(kind, severity, count)| LeftOut { kind, severity, count }).collect(),
        set_aside: report.set_aside(),
        questions: report.questions(),
        notices: report.notices(),
    })
}

pub(super) fn document(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is a string") + "\n"
}

fn entry<'a>(finding: &'a Finding, sources: &'a Sources) -> Entry<'a> {
    Entry {
        kind: finding.kind,
        severity: finding.severity,
        rules: finding.names().collect(),
        message: &finding.message,
        witness: finding.witness.as_deref(),
        globals: finding.globals.iter().map(|(name, value)| (name.as_str(), value)).collect(),
        region: finding.region.as_deref(),
        notes: &finding.notes,
        assumptions: &finding.assumptions,
        help: finding.help.as_deref(),
        locations: finding.rules.iter().map(|rule| location(rule, sources)).collect(),
    }
}

pub(super) fn location<'a>(rule: &RuleRef, sources: &'a Sources) -> Location<'a> {
    place(rule.span, sources)
}

pub(super) fn place(span: Span, sources: &Sources) -> Location<'_> {
    let (position, cell) = (sources.position(span), sources.cell(span));
    Location {
        file: sources[span.source()].name(),
        line: position.line,
        column: position.column,
        sheet: cell.and_then(|cell| cell.sheet),
        cell: cell.map(|cell| cell.address()),
    }
}
