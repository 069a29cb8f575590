//! The words that every format of a report shares.

use crate::diag::Severity;
use crate::verify::{Finding, Kind, NotAnalysed, Part, Report};

/// A count with its noun, such as `2 warnings`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Escapes the characters that would move a terminal's cursor or turn its text around.
pub(super) fn harmless(text: &str) -> String {
    let is_active = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_active(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe
}

/// The part that one of its rules plays in a finding, if they do not all play the same.
pub(super) fn role(finding: &Finding, place: usize) -> Option<&'static str> {
    let (others, subject) = match finding.kind {
        _ if finding.rules.len() == 1 => return None,
        Kind::Redundant | Kind::Subsumption => ("the general rule", "the specific rule"),
        Kind::Shadowed => ("which outranks it", "which never wins"),
        Kind::Unreachable => ("which leads to it", "which is not reached"),
        Kind::ChainRedundant => ("a link of the chain", "the shortcut"),
        _ => return None,
    };
    Some(if place + 1 == finding.rules.len() { subject } else { others })
}

/// The region, the witness and the assumptions, each with its heading and its lines.
pub(super) fn evidence(finding: &Finding) -> Vec<(&'static str, Vec<String>)> {
    let region = finding.region.iter().map(|region| ("region", region.lines().map(String::from).collect()));
    let witness = finding.witness.iter().map(|facts| {
        let globals = finding.globals.iter().map(|(name, value)| format!("global {name} = {value}"));
        let nothing = facts.is_empty().then(|| "no facts at all".to_string());
        ("witness", facts.iter().map(ToString::to_string).chain(nothing).chain(globals).collect())
    });
    let assumptions = (!finding.assumptions.is_empty()).then(|| ("assumes", finding.assumptions.clone()));
    region.chain(witness).chain(assumptions).collect()
}

/// What was not analysed and why, in one line.
pub(super) fn skipped(NotAnalysed { rule, part, whole, reason, .. }: &NotAnalysed) -> String {
    let what = match (part, whole) {
        (Part::Attributes, _) => "an attribute",
        (Part::Conditions, true) => "the whole",
        (Part::Conditions, false) => "a condition",
        (Part::Action, true) => "the action",
        _ => "a call",
    };
    match rule {
        Some(rule) => format!("{what} of \"{}\": {reason}", rule.name),
        None => format!("a declaration: {reason}"),
    }
}

/// The counts of rules, findings and questions, in one line.
pub(super) fn summary(report: &Report) -> String {
    let counts = [Severity::Error, Severity::Warning, Severity::Note]
        .map(|severity| counted(report.count(severity), &severity.to_string()))
        .join(", ");
    let allowed = if report.set_aside() == 0 { String::new() } else { format!(" ({} set aside)", report.set_aside()) };
    let questions = report.questions();
    let is_exact = report.not_analysed().is_empty() && report.assumptions().is_empty();
    let reach = format!(
        "; {} fully decided, {} not analysed",
        counted(report.fully_decided(), "rule"),
        counted(report.not_analysed().len(), "construct")
    );
    format!(
        "{}: {counts}{allowed}; {} decided, {} undecided{}",
        counted(report.rules().len(), "rule"),
        counted(questions.decided, "question"),
        questions.undecided,
        if is_exact { "" } else { &reach }
    )
}
