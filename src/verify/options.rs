//! What to look for, and how hard.

use std::collections::BTreeMap;

use super::Kind;
use crate::diag::Severity;
use crate::solve;

/// How rules are verified.
///
/// ```
/// use verete::Severity;
/// use verete::verify::{Kind, Options};
///
/// let options = Options::default().level(Kind::Gap, Severity::Error).allow(Kind::Overlap);
/// ```
#[derive(Clone, Debug)]
pub struct Options {
    /// A kind that maps to nothing is not reported.
    pub(super) levels: BTreeMap<Kind, Option<Severity>>,
    pub(super) max_findings: usize,
    pub(crate) solver: solve::Options,
}

impl Default for Options {
    fn default() -> Self {
        Self { levels: BTreeMap::new(), max_findings: 10_000, solver: solve::Options::default() }
    }
}

impl Options {
    /// Reports every finding of a kind at this severity.
    #[must_use]
    pub fn level(mut self, kind: Kind, severity: Severity) -> Self {
        self.levels.insert(kind, Some(severity));
        self
    }

    /// Reports no finding of a kind.
    #[must_use]
    pub fn allow(mut self, kind: Kind) -> Self {
        self.levels.insert(kind, None);
        self
    }

    /// Sets how many findings of one kind and severity are listed; the rest are counted. The default is 10,000.
    #[must_use]
    pub fn max_findings(mut self, count: usize) -> Self {
        self.max_findings = count;
        self
    }

    /// Sets the steps that one question may take before it is left undecided. The default is 200,000.
    ///
    /// Steps are counted, not timed, so the same rules always get the same report.
    #[must_use]
    pub fn budget(mut self, steps: u64) -> Self {
        self.solver.budget = steps;
        self
    }

    /// Keeps each question that is put to the decision procedure, for [`Report::smt_queries`](super::Report::smt_queries).
    #[must_use]
    pub fn emit_smt(mut self, export: bool) -> Self {
        self.solver.export = export;
        self
    }

    /// Hands the questions that the budget leaves undecided to another program.
    #[cfg(feature = "smt")]
    #[must_use]
    pub fn outside_solver(mut self, solver: super::OutsideSolver) -> Self {
        self.solver.outside = Some(solver);
        self
    }
}
