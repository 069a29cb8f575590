//! What stands between each rule and running it: names to bind, and constructs that are not supported.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Serialize;

use super::json::{Location, document, place};
use super::wording::{counted, harmless};
use crate::diag::{Sources, Span};
use crate::verify::{HostName, NameKind, NotAnalysed, Report, RuleRef};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Status {
    Runs,
    NeedsBinding,
    /// It has a mistake, or needs its classes to be understood.
    Unread,
    Unsupported,
}

impl Status {
    fn words(self) -> &'static str {
        ["runs as it is", "needs binding", "not understood", "unsupported"][self as usize]
    }
}

/// A rule, or all that stands outside rules.
#[derive(Serialize)]
struct Entry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<Location<'a>>,
    #[serde(skip)]
    span: Option<Span>,
    status: Status,
    bind: Vec<Name<'a>>,
    unsupported: Vec<Obstacle<'a>>,
    unread: Vec<Obstacle<'a>>,
}

#[derive(Clone, Copy, Serialize)]
struct Name<'a> {
    kind: NameKind,
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    inferred: Option<&'a str>,
}

#[derive(Serialize)]
struct Obstacle<'a> {
    reason: String,
    location: Location<'a>,
    #[serde(skip)]
    span: Span,
}

/// A name with the number of rules that use it.
#[derive(Serialize)]
struct Total<'a> {
    #[serde(flatten)]
    name: Name<'a>,
    rules: usize,
}

#[derive(Serialize)]
struct Document<'a> {
    rules: usize,
    runs: usize,
    needs_binding: usize,
    unread: usize,
    unsupported: usize,
    portability: Vec<Entry<'a>>,
    declarations: Entry<'a>,
    bind: Vec<Total<'a>>,
    notices: &'a [String],
}

impl<'a> Entry<'a> {
    fn new(rule: Option<&'a RuleRef>, sources: &'a Sources) -> Self {
        let span = rule.map(|rule| rule.span);
        Self {
            rule: rule.map(|rule| &*rule.name),
            location: span.map(|span| place(span, sources)),
            span,
            status: Status::Runs,
            bind: Vec::new(),
            unsupported: Vec::new(),
            unread: Vec::new(),
        }
    }

    fn obstruct(&mut self, status: Status, reason: String, span: Span, sources: &'a Sources) {
        self.status = self.status.max(status);
        let list = if status == Status::Unsupported { &mut self.unsupported } else { &mut self.unread };
        if list.iter().all(|listed| listed.reason != reason) {
            list.push(Obstacle { reason, location: place(span, sources), span });
        }
    }

    /// Java's own classes are not the application's to supply.
    fn need(&mut self, needed: &'a HostName, sources: &'a Sources) {
        let HostName { kind, name, inferred, span, .. } = needed;
        if name.starts_with("java.") {
            self.obstruct(
                Status::Unsupported,
                format!("the {kind} `{name}` is not in verete's library"),
                *span,
                sources,
            );
        } else {
            self.status = self.status.max(Status::NeedsBinding);
            self.bind.push(Name { kind: *kind, name, inferred: inferred.as_deref() });
        }
    }
}

impl<'a> Document<'a> {
    fn of(report: &'a Report) -> Self {
        let sources = report.sources();
        let rules = report.rules().iter().map(Some).chain([None]);
        let mut entries: Vec<_> = rules.map(|rule| Entry::new(rule, sources)).collect();
        let index = |rule: &Option<RuleRef>| rule.as_ref().map_or(report.rules().len(), |rule| rule.index);
        report.host_names().iter().for_each(|name| entries[index(&name.rule)].need(name, sources));
        for NotAnalysed { rule, unsupported, reason, span, .. } in report.not_analysed() {
            let status = if *unsupported { Status::Unsupported } else { Status::Unread };
            entries[index(rule)].obstruct(status, reason.clone(), *span, sources);
        }
        let mut totals = BTreeMap::new();
        for entry in &mut entries {
            entry.bind.sort_by_key(|name| (name.kind, name.name));
            for &name in &entry.bind {
                let total = totals.entry((name.kind, name.name)).or_insert(Total { name, rules: 0 });
                total.rules += usize::from(entry.rule.is_some());
            }
        }
        let declarations = entries.pop().expect("the declarations come last");
        let count = |status| entries.iter().filter(|entry| entry.status == status).count();
        Self {
            rules: entries.len(),
            runs: count(Status::Runs),
            needs_binding: count(Status::NeedsBinding),
            unread: count(Status::Unread),
            unsupported: count(Status::Unsupported),
            portability: entries,
            declarations,
            bind: totals.into_values().collect(),
            notices: report.notices(),
        }
    }
}

/// Renders, as JSON with a line end, what each rule needs before it can run.
pub fn portability_json(report: &Report) -> String {
    document(&Document::of(report))
}

/// Renders what each rule needs before it can run, then each name to bind, then a line of counts.
pub fn portability_text(report: &Report) -> String {
    let (document, mut out) = (Document::of(report), String::new());
    let declarations = Some(&document.declarations).filter(|entry| entry.status != Status::Runs);
    for entry in document.portability.iter().chain(declarations) {
        lines(entry, report.sources()).iter().for_each(|line| _ = writeln!(out, "{}", harmless(line)));
    }
    if !document.bind.is_empty() {
        out += "\nto bind:\n";
    }
    for Total { name: Name { kind, name, inferred }, rules } in &document.bind {
        let inferred = inferred.map(|ty| format!(" : {ty}")).unwrap_or_default();
        let users = if *rules == 0 { "declarations".into() } else { counted(*rules, "rule") };
        let _ = writeln!(out, "  {kind:12}{} ({users})", harmless(&format!("{name}{inferred}")));
    }
    document.notices.iter().for_each(|notice| _ = writeln!(out, "notice: {}", harmless(notice)));
    let Document { rules, runs, needs_binding, unread, unsupported, .. } = document;
    let rules = counted(rules, "rule");
    out + &format!(
        "\n{rules}: {runs} can run, {needs_binding} to bind, {unread} not understood, {unsupported} unsupported\n"
    )
}

fn lines(entry: &Entry<'_>, sources: &Sources) -> Vec<String> {
    let subject = match entry.rule.zip(entry.span) {
        Some((rule, span)) => format!("{}: \"{rule}\"", sources.locate(span)),
        None => "declarations".into(),
    };
    let mut lines = vec![format!("{subject}: {}", entry.status.words())];
    for names in entry.bind.chunk_by(|a, b| a.kind == b.kind) {
        lines.push(format!("  {:12}{}", names[0].kind, Vec::from_iter(names.iter().map(|name| name.name)).join(", ")));
    }
    for (heading, obstacles) in [("unsupported", &entry.unsupported), ("unread", &entry.unread)] {
        let line = |found: &Obstacle<'_>| format!("  {heading:12}{} ({})", found.reason, sources.locate(found.span));
        lines.extend(obstacles.iter().map(line));
    }
    lines
}
