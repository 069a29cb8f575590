//! The result of verifying a rule base.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::{Finding, HostName, Kind, NotAnalysed, RuleRef, SmtQuery, Undecided};
use crate::diag::{Diagnostic, Severity, Sources};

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
    pub(super) set_aside: usize,
    pub(super) triggers: Vec<(usize, usize)>,
    pub(super) notices: Vec<String>,
    pub(super) lacks_files: bool,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) queries: Vec<SmtQuery>,
    pub(super) not_analysed: Vec<NotAnalysed>,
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
    pub fn not_analysed(&self) -> &[NotAnalysed] {
        &self.not_analysed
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
    pub fn set_aside(&self) -> usize {
        self.set_aside
    }

    /// The edges of the rule graph, as places among [`Report::rules`]: the first rule can trigger the second.
    #[cfg(feature = "report")]
    pub(crate) fn triggers(&self) -> &[(usize, usize)] {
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

    /// The questions put to the decision procedure, if [`emit_smt`](super::Options::emit_smt) asked for them.
    pub fn smt_queries(&self) -> &[SmtQuery] {
        &self.queries
    }

    /// Adds to the [notices](Self::notices), such as that some files were passed over.
    #[doc(hidden)]
    pub fn add_notice(&mut self, notice: impl Into<String>) {
        self.notices.push(notice.into());
    }

    /// Records that some rules could not be loaded, with a [notice](Self::notices) that says which.
    #[doc(hidden)]
    pub fn mark_incomplete(&mut self, notice: impl Into<String>) {
        self.lacks_files = true;
        self.add_notice(notice);
    }

    /// Whether all the rules could be loaded. It is so unless [`Report::mark_incomplete`] has said otherwise.
    pub fn is_complete(&self) -> bool {
        !self.lacks_files
    }

    /// Sets aside the findings that fail the test, such as those of a baseline.
    pub fn retain(&mut self, keep: impl FnMut(&Finding) -> bool) {
        let before = self.findings.len();
        self.findings.retain(keep);
        self.set_aside += before - self.findings.len();
    }

    pub(super) fn sort(&mut self) {
        self.triggers.sort_unstable();
        self.triggers.dedup();
        let places = |rules: &[RuleRef]| rules.iter().map(|rule| rule.index).collect::<Vec<_>>();
        self.findings.sort_by_cached_key(|finding| (Reverse(finding.severity), finding.kind, places(&finding.rules)));
        self.undecided.sort_by_cached_key(|question| (question.kind, places(&question.rules)));
    }
}
