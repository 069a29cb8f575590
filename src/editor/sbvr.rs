//! Help with SBVR. What is offered is a phrase, so it may replace several words.

use super::{Completion, CompletionKind, Document, copies};
use crate::sbvr::{Draft, Policy};
use crate::verify::{Options, Report};
use crate::{Diagnostic, Sources};

/// How many words back a half-typed phrase may start.
const LOOK_BACK: usize = 6;

const PHRASES: [&str; 17] = [
    "It is obligatory that",
    "It is necessary that",
    "It is prohibited that",
    "It is impossible that",
    "It is permitted that",
    "only if",
    "at least",
    "at most",
    "exactly",
    "is at least",
    "is at most",
    "is equal to",
    "is greater than",
    "is less than",
    "divided by",
    "Integer",
    "Decimal",
];

pub(super) fn check(sources: &Sources, options: &Options) -> (Vec<Diagnostic>, Option<Report>) {
    match Policy::read(copies(sources)) {
        Ok(policy) => (policy.warnings().to_vec(), Some(policy.verify(options))),
        Err(error) => (error.diagnostics().to_vec(), None),
    }
}

pub(super) fn completions(document: &Document, offset: usize) -> Vec<Completion> {
    let before = &document.text()[..offset];
    let line_start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let line = &before[line_start..];
    if line.contains("--") {
        return Vec::new();
    }
    let separators = line.rmatch_indices(|c: char| !c.is_alphanumeric() && c != '-' && c != '_');
    let starts: Vec<usize> = separators.map(|(at, mark)| at + mark.len()).chain([0]).take(LOOK_BACK).collect();
    let typed: Vec<String> = starts.iter().map(|&start| line[start..].to_lowercase().replace('_', " ")).collect();
    // How many words back the phrase starts. Clients filter by the last word, so one that fits nowhere is offered too.
    let reach = |label: &str| {
        let label = label.to_lowercase();
        typed.iter().rposition(|typed| label.starts_with(typed))
    };
    let offer = |label: &str, kind, detail: Option<&str>| Completion {
        label: label.into(),
        kind,
        detail: detail.map(String::from),
        replaces: line_start + starts[reach(label).unwrap_or(0)]..offset,
    };

    let draft = Draft::read(&document.sources);
    let mut completions = Vec::new();
    for (back, &start) in starts.iter().enumerate() {
        let predicates = draft.predicates_after(&line[..start]);
        let fitting = predicates.iter().filter(|(predicate, _)| reach(predicate) == Some(back));
        completions.extend(fitting.map(|(predicate, fact)| offer(predicate, CompletionKind::Field, Some(fact))));
    }
    completions.extend(draft.terms().map(|(term, general)| offer(term, CompletionKind::Type, general)));
    completions.extend(draft.names().map(|(name, concept)| offer(name, CompletionKind::Constant, concept)));
    completions.extend(PHRASES.map(|phrase| offer(phrase, CompletionKind::Keyword, None)));
    let captions = Draft::captions().map(|caption| offer(&format!("{caption}:"), CompletionKind::Keyword, None));
    completions.extend(captions.filter(|caption| before[line_start..caption.replaces.start].trim().is_empty()));
    completions
}
