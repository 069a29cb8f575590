//! A report as one page that needs no network.
//!
//! The report travels as JSON, and the page's script puts it into text nodes only, so nothing in a rule can become markup.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::json::location;
use super::wording::{evidence, role, skipped, summary};
use crate::diag::Severity;
use crate::verify::{Finding, Kind, Report, RuleRef};

/// How many of a finding's rules are shown.
const MOST_RULES: usize = 12;
/// How many edges of the rule graph the page gets. Those of cycles come first.
const MOST_EDGES: usize = 300;

/// Renders a report as a self-contained HTML page.
pub fn html(report: &Report) -> String {
    let findings = report.findings();
    let cycles = findings.iter().filter(|finding| finding.kind == Kind::Cycle).enumerate();
    let cycle_of: BTreeMap<_, _> =
        cycles.flat_map(|(place, cycle)| cycle.rules.iter().map(move |rule| (rule.index, place))).collect();
    let is_on_cycle = |from, to| cycle_of.get(&from).is_some_and(|cycle| cycle_of.get(&to) == Some(cycle));
    let mut edges: Vec<_> = report.triggers().iter().map(|&(from, to)| (from, to, is_on_cycle(from, to))).collect();
    edges.sort_by_key(|edge| !edge.2);
    edges.truncate(MOST_EDGES);

    let named = findings.iter().flat_map(|finding| shown(&finding.rules).map(|(_, rule)| rule.index));
    let asked = report.undecided().iter().flat_map(|question| shown(&question.rules).map(|(_, rule)| rule.index));
    let mut rules = BTreeMap::new();
    for index in named.chain(asked).chain(edges.iter().flat_map(|edge| [edge.0, edge.1])) {
        let (rule, sources) = (&report.rules()[index], report.sources());
        rules.entry(index).or_insert_with(
            || json!({"name": &*rule.name, "at": location(rule, sources), "text": sources.text(rule.span)}),
        );
    }
    let undecided = report.undecided().iter().map(|question| {
        json!({"kind": question.kind, "rules": Value::from_iter(shown(&question.rules).map(|(_, rule)| rule.index)), "reason": question.reason})
    });
    let data = json!({
        "files": Value::from_iter(report.sources().iter().map(|(_, source)| source.name()).filter(|name| !name.ends_with(".java"))),
        "summary": summary(report),
        "counts": ([Severity::Error, Severity::Warning, Severity::Note].map(|severity| (severity, report.count(severity)))),
        "questions": report.questions(),
        "kinds": Value::from_iter(Kind::ALL.iter().map(|kind| json!([kind.name(), kind.summary()]))),
        "findings": Value::from_iter(findings.iter().map(finding)),
        "undecided": Value::from_iter(undecided),
        "leftOut": report.left_out().collect::<Vec<_>>(),
        "notices": report.notices(),
        "assumptions": report.assumptions(),
        "not_analysed": Value::from_iter(
            report.not_analysed().iter().map(|part| format!("{} ({})", skipped(part), report.sources().locate(part.span)))
        ),
        "rules": rules,
        "edges": edges,
        "edgeCount": report.triggers().len(),
    });
    format!(
        include_str!("page/page.html"),
        style = include_str!("page/page.css"),
        // Only `<` can end a script element, and JSON has it only within strings.
        data = data.to_string().replace('<', "\\u003c"),
        drawing = include_str!("page/drawing.js"),
        script = include_str!("page/page.js"),
    )
}

/// The first few rules and the last, with their places.
fn shown(rules: &[RuleRef]) -> impl Iterator<Item = (usize, &RuleRef)> {
    rules.iter().enumerate().filter(|&(place, _)| place + 1 < MOST_RULES || place + 1 == rules.len())
}

fn finding(finding: &Finding) -> Value {
    json!({
        "kind": finding.kind,
        "severity": finding.severity,
        "message": finding.message,
        "rules": Value::from_iter(shown(&finding.rules).map(|(place, rule)| json!([rule.index, role(finding, place)]))),
        "ruleCount": finding.rules.len(),
        "evidence": evidence(finding),
        "picture": finding.picture,
        "notes": finding.notes,
        "help": finding.help,
    })
}
