//! How a report is filled.

use foldhash::{HashMap, HashSet};

use super::{Finding, HostName, Kind, NotAnalysed, Options, Report, Review, RuleRef, Undecided};
use crate::diag::{Diagnostic, Severity, Sources};
use crate::solve::Solver;

/// Fills a report: applies levels and `@allow`, and keeps it within bounds.
pub(crate) struct Recorder<'a> {
    options: &'a Options,
    report: Report,
    listed: HashMap<(Kind, Severity), usize>,
    review: Option<&'a Review<'a>>,
    /// The rules that leave a question open by themselves, and so take the blame for those that they share.
    obscure: HashSet<usize>,
}

impl<'a> Recorder<'a> {
    /// Each rule's `index` must be its place in the list.
    pub(crate) fn new(options: &'a Options, sources: Sources, rules: Vec<RuleRef>) -> Self {
        Self::resume(options, Report { sources, rules, ..Report::default() })
    }

    /// Goes on with a finished report, to add findings of a kind that it does not have.
    pub(crate) fn resume(options: &'a Options, report: Report) -> Self {
        Self { options, report, listed: HashMap::default(), review: None, obscure: HashSet::default() }
    }

    /// Has each finding from now on held against what is not known of its rules.
    pub(crate) fn submit_to(&mut self, review: &'a Review<'a>) {
        self.review = Some(review);
        review.record(self);
    }

    /// Whether a rule rests on classes or code that are not at hand.
    pub(crate) fn has_host_code(&self, rule: usize) -> bool {
        self.review.is_some_and(|review| review.knows_little_of(rule))
    }

    pub(super) fn rule(&self, place: usize) -> RuleRef {
        self.report.rules[place].clone()
    }

    pub(super) fn unknown(&mut self, parts: impl Iterator<Item = NotAnalysed>, names: impl Iterator<Item = HostName>) {
        for part in parts {
            self.report.in_doubt.extend(part.rule.as_ref().map(|rule| rule.index));
            self.report.not_analysed.push(part);
        }
        self.report.host_names.extend(names);
    }

    pub(super) fn assume(&mut self, assumptions: Vec<String>) {
        self.report.assumptions = assumptions;
    }

    /// Sets aside every finding of the kind that names the rule.
    pub(crate) fn allow(&mut self, rule: usize, kind: Kind) {
        self.report.allowances.entry(rule).or_default().push(kind);
    }

    /// Whether findings of the kind are reported at all.
    pub(crate) fn wants(&self, kind: Kind) -> bool {
        self.options.levels.get(&kind) != Some(&None)
    }

    /// Whether a further finding of this kind and default severity would be listed, and so needs its evidence.
    pub(crate) fn has_room(&self, kind: Kind, severity: Severity) -> bool {
        let severity = self.options.levels.get(&kind).copied().unwrap_or(Some(severity));
        severity.is_some_and(|severity| {
            self.listed.get(&(kind, severity)).copied().unwrap_or(0) < self.options.max_findings
        })
    }

    fn is_allowed(&self, kind: Kind, rules: &[usize]) -> bool {
        let allowances = &self.report.allowances;
        !allowances.is_empty()
            && rules.iter().any(|rule| allowances.get(rule).is_some_and(|kinds| kinds.contains(&kind)))
    }

    fn named(&self, rules: &[usize]) -> Vec<RuleRef> {
        rules.iter().map(|&rule| self.report.rules[rule].clone()).collect()
    }

    /// Records a finding. `describe` fills in its message and evidence, and runs only if the finding is listed.
    pub(crate) fn found(
        &mut self,
        kind: Kind,
        severity: Severity,
        rules: &[usize],
        describe: impl FnOnce(Finding) -> Finding,
    ) {
        let Some(severity) = self.options.levels.get(&kind).copied().unwrap_or(Some(severity)) else { return };
        if self.is_allowed(kind, rules) {
            self.report.set_aside += 1;
            return;
        }
        if let Some(doubt) = self.review.and_then(|review| review.doubt(kind, rules)) {
            self.report.questions.decided = self.report.questions.decided.saturating_sub(1);
            return self.undecided(kind, rules, doubt);
        }
        let listed = self.listed.entry((kind, severity)).or_default();
        if *listed < self.options.max_findings {
            *listed += 1;
            let finding = describe(Finding::new(kind, severity, self.named(rules), ""));
            self.report
                .findings
                .push(self.review.iter().fold(finding, |finding, review| review.annotate(finding, rules)));
        } else {
            *self.report.left_out.entry((kind, severity)).or_default() += 1;
        }
    }

    /// Counts questions that were answered, with a finding or without.
    pub(crate) fn decided(&mut self, count: usize) {
        self.report.questions.decided += count;
    }

    pub(crate) fn undecided(&mut self, kind: Kind, rules: &[usize], reason: impl ToString) {
        if !self.wants(kind) || self.is_allowed(kind, rules) {
            return;
        }
        self.report.questions.undecided += 1;
        if let [rule] = rules {
            self.obscure.insert(*rule);
        }
        if rules.len() == 1 || !rules.iter().any(|rule| self.obscure.contains(rule)) {
            self.report.in_doubt.extend(rules);
        }
        if self.report.undecided.len() < self.options.max_findings {
            self.report.undecided.push(Undecided { kind, rules: self.named(rules), reason: reason.to_string() });
        }
    }

    /// Adds an edge to the rule graph.
    pub(crate) fn trigger(&mut self, from: usize, to: usize) {
        self.report.triggers.push((from, to));
    }

    pub(crate) fn notice(&mut self, notice: impl Into<String>) {
        self.report.add_notice(notice);
    }

    pub(crate) fn warn(&mut self, warning: Diagnostic) {
        self.report.warnings.push(warning);
    }

    /// Takes the solver's exported questions, and its trouble with an outside program. Its counts are left alone.
    pub(crate) fn finish(mut self, solver: &mut Solver) -> Report {
        if let Some(trouble) = solver.trouble() {
            self.notice(format!("{trouble}, so the questions meant for it stay undecided"));
        }
        self.report.queries.extend(solver.take_queries());
        self.report.sort();
        self.report
    }
}
