//! A report as SARIF 2.1.0, which code-review tools read.

use std::path::{Component, Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::baseline::Identity;
use super::explain;
use super::json::document;
use super::wording::{counted, evidence, role, skipped};
use crate::diag::Sources;
use crate::verify::{Finding, Kind, Report, RuleRef};

/// How many of a finding's other rules are pointed to.
const MOST_RELATED: usize = 100;

/// Renders a report as SARIF, with a line end. An undecided question is a result of the kind `open`.
pub fn sarif(report: &Report) -> String {
    let kinds = Kind::ALL.iter().map(
        |&kind| json!({"id": kind.name(), "shortDescription": message(kind.summary()), "help": message(explain(kind))}),
    );
    let findings = report.findings().iter().map(|finding| result(finding, report.sources()));
    let undecided = report.undecided().iter().map(|question| {
        let locations: Vec<_> = question.rules.last().map(|rule| location(rule, report.sources())).into_iter().collect();
        let text = message(&format!("Undecided: {}", question.reason));
        json!({"ruleId": question.kind.name(), "kind": "open", "level": "none", "message": text, "locations": locations})
    });
    let left_out = report
        .left_out()
        .map(|(kind, severity, count)| format!("not listed: {}", counted(count, &format!("more {kind} {severity}"))));
    let notices = left_out
        .chain(report.notices().iter().cloned())
        .chain(report.assumptions().iter().map(|assumption| format!("assumed: {assumption}")))
        .map(|text| json!({"level": "note", "message": message(&text)}));
    let notices = notices.chain(report.not_analysed().iter().map(|part| {
        let name = part.rule.as_ref().map_or("declarations".into(), |rule| rule.name.clone());
        let at = location(&RuleRef { index: 0, name, span: part.span, focus: part.span }, report.sources());
        json!({"level": "warning", "message": message(&format!("not analysed: {}", skipped(part))), "locations": [at]})
    }));
    document(&json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "verete", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(kinds)}},
            "invocations": [{"executionSuccessful": report.is_complete(), "toolExecutionNotifications": Value::from_iter(notices)}],
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(findings.chain(undecided)),
        }],
    }))
}

fn result(finding: &Finding, sources: &Sources) -> Value {
    let mut lines = vec![finding.message.clone()];
    lines.extend(evidence(finding).into_iter().map(|(name, parts)| format!("{name}: {}", parts.join("; "))));
    lines.extend(finding.notes.iter().chain(&finding.help).cloned());
    let others =
        finding.rules.iter().take((finding.rules.len() - 1).min(MOST_RELATED)).enumerate().map(|(place, rule)| {
            let mut related = location(rule, sources);
            related["id"] = place.into();
            related["message"] = message(role(finding, place).unwrap_or(&rule.name));
            related
        });
    json!({
        "ruleId": finding.kind.name(),
        "level": finding.severity,
        "message": message(&lines.join("\n")),
        "locations": [location(finding.subject(), sources)],
        "relatedLocations": Value::from_iter(others),
        "partialFingerprints": {"kindAndRules/v1": fingerprint(finding)},
    })
}

/// In SARIF's plain text, braces make a placeholder unless they are doubled. `[text](target)` makes a link and has no
/// escape, so it is parted.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "] (").replace('{', "{{").replace('}', "}}")})
}

/// FNV-1a, since the hash must be the same in every build.
fn fingerprint(finding: &Finding) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", document(&Identity::of(finding)).bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

fn location(rule: &RuleRef, sources: &Sources) -> Value {
    let source = &sources[rule.span.source()];
    if let Some(cell) = sources.cell(rule.span) {
        // SARIF has no cells. A row is the nearest thing to a line.
        return json!({
            "physicalLocation": {"artifactLocation": artifact(source.name()), "region": {"startLine": cell.row}},
            "logicalLocations": [{"name": &*rule.name, "fullyQualifiedName": cell.to_string()}],
            "properties": {"sheet": cell.sheet, "cell": cell.address()},
        });
    }
    let [start, end] = [rule.span.bytes().start, rule.span.bytes().end].map(|offset| source.position(offset));
    json!({
        "physicalLocation": {
            "artifactLocation": artifact(source.name()),
            "region": {"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column},
        },
        "logicalLocations": [{"name": &*rule.name}],
    })
}

/// A relative path starts from the folder that is called `%SRCROOT%` by convention.
fn artifact(name: &str) -> Value {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    // A URI may have no `..`, and only the file system knows where one leads after a link.
    let climbs = Path::new(name).components().any(|component| component == Component::ParentDir);
    let file = climbs.then(|| std::fs::canonicalize(name).ok()).flatten().unwrap_or_else(|| name.into());
    let segments = file.components().filter_map(|component| match component {
        Component::RootDir | Component::CurDir => None,
        Component::Prefix(drive) => Some(drive.as_os_str().to_string_lossy().replace(r"\\?\", "")),
        _ => Some(utf8_percent_encode(&component.as_os_str().to_string_lossy(), ESCAPED).to_string()),
    });
    let path = Vec::from_iter(segments).join("/");
    if file.is_absolute() {
        json!({"uri": format!("file:///{path}")})
    } else {
        json!({"uri": path, "uriBaseId": "%SRCROOT%"})
    }
}
