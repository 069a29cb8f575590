//! The result of verifying a rule base, and the recorder that fills it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::{Finding, HostName, Kind, Options, Review, RuleRef, SmtQuery, Unanalysed, Undecided};
use crate::diag::{Diagnostic, Severity, Sources};
use crate::solve::Solver;

/// All that the verifier found, and all that it could not decide.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub(super) sources: Sources,
    pub(super) rules: Vec<RuleRef>,
    pub(super) findings: Vec<Finding>,
    pub(super) undecided: Vec<Undecided>,
    pub(super) left_out: BTreeMap<(Kind, Severity), usize>,
    pub(super) questions: Questions,
    /// By rule, the kinds that its `@allow` names.
    pub(super) allowances: HashMap<usize, Vec<Kind>>,
    pub(super) allowed: usize,
    pub(super) triggers: Vec<(usize, usize)>,
    pub(super) notices: Vec<String>,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) queries: Vec<SmtQuery>,
    pub(super) unanalysed: Vec<Unanalysed>,
    pub(super) host_names: Vec<HostName>,
    pub(super) assumptions: Vec<String>,
    /// The rules that are not [fully decided](Self::fully_decided).
    pub(super) in_doubt: HashSet<usize>,
}

/// How many questions about rules were asked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Questions {
    /// Those that were answered, with a finding or without.
    pub decided: usize,
    /// Those that were not, whether or not they are listed.
    pub undecided: usize,
}

impl Report {
    /// The texts that the spans point into.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Every rule that was read, in file order.
    pub fn rules(&self) -> &[RuleRef] {
        &self.rules
    }

    /// The findings: the gravest first, then by kind, then in file order.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The questions that got no answer.
    pub fn undecided(&self) -> &[Undecided] {
        &self.undecided
    }

    /// The constructs that were left out, or taken for unknown values. Only [`Builder::check`](crate::Builder::check)
    /// gets past any.
    pub fn unanalysed(&self) -> &[Unanalysed] {
        &self.unanalysed
    }

    /// The names that the application must supply before the rules can run, rule by rule.
    pub fn host_names(&self) -> &[HostName] {
        &self.host_names
    }

    /// What the report as a whole takes for granted of classes and code that were not at hand.
    pub fn assumptions(&self) -> &[String] {
        &self.assumptions
    }

    /// How many rules were analysed in full, and have no undecided question but those that they share with a rule which
    /// has one of its own.
    pub fn fully_decided(&self) -> usize {
        self.rules.len() - self.in_doubt.len()
    }

    /// How many findings of each kind and severity were counted but not listed.
    pub fn left_out(&self) -> impl Iterator<Item = (Kind, Severity, usize)> {
        self.left_out.iter().map(|(&(kind, severity), &count)| (kind, severity, count))
    }

    /// How many findings have this severity, listed or not.
    pub fn count(&self, severity: Severity) -> usize {
        let unlisted = self.left_out().filter(|entry| entry.1 == severity).map(|entry| entry.2).sum::<usize>();
        unlisted + self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// The severity of the gravest finding.
    pub fn worst(&self) -> Option<Severity> {
        self.findings.iter().map(|finding| finding.severity).chain(self.left_out().map(|entry| entry.1)).max()
    }

    /// How many questions were decided, and how many were not.
    pub fn questions(&self) -> Questions {
        self.questions
    }

    /// How many findings were set aside by `@allow` or by [`Report::retain`].
    pub fn allowed(&self) -> usize {
        self.allowed
    }

    /// The edges of the rule graph, as places among [`Report::rules`]: the first rule can trigger the second.
    pub fn triggers(&self) -> &[(usize, usize)] {
        &self.triggers
    }

    /// What limited the verification as a whole, such as an outside solver that is missing.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// Mistakes in what the rules say to the verifier, such as a misspelt kind in `@allow`.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The questions put to the decision procedure, if [`Options::export_smt`] asked for them.
    pub fn queries(&self) -> &[SmtQuery] {
        &self.queries
    }

    /// Adds to the [notices](Self::notices), such as that some files were passed over.
    pub fn add_notice(&mut self, notice: impl Into<String>) {
        self.notices.push(notice.into());
    }

    /// Sets aside the findings that fail the test, such as those of a baseline.
    pub fn retain(&mut self, keep: impl FnMut(&Finding) -> bool) {
        let before = self.findings.len();
        self.findings.retain(keep);
        self.allowed += before - self.findings.len();
    }

    pub(super) fn sort(&mut self) {
        self.triggers.sort_unstable();
        self.triggers.dedup();
        let places = |rules: &[RuleRef]| rules.iter().map(|rule| rule.index).collect::<Vec<_>>();
        self.findings.sort_by_cached_key(|finding| (Reverse(finding.severity), finding.kind, places(&finding.rules)));
        self.undecided.sort_by_cached_key(|question| (question.kind, places(&question.rules)));
    }
}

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

    pub(super) fn unknown(&mut self, parts: impl Iterator<Item = Unanalysed>, names: impl Iterator<Item = HostName>) {
        for part in parts {
            self.report.in_doubt.extend(part.rule.as_ref().map(|rule| rule.index));
            self.report.unanalysed.push(part);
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
            self.listed.get(&(kind, severity)).copied().unwrap_or(0) < self.options.most_findings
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
            self.report.allowed += 1;
            return;
        }
        if let Some(doubt) = self.review.and_then(|review| review.doubt(kind, rules)) {
            self.report.questions.decided = self.report.questions.decided.saturating_sub(1);
            return self.undecided(kind, rules, doubt);
        }
        let listed = self.listed.entry((kind, severity)).or_default();
        if *listed < self.options.most_findings {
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
        if self.report.undecided.len() < self.options.most_findings {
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
