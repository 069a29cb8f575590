//! House rules: a team's own checks, written in DRL, over facts that describe a rule base.
//!
//! ```
//! use verete::house::HouseRules;
//! use verete::verify::{Kind, Options};
//! use verete::{RuleBase, Source};
//!
//! let house = HouseRules::read([Source::new("policy.drl", r#"
//!     import verete.policy.*;
//!     rule "modest salience" when Rule( $id : id, salience > 100 )
//!     then insert( new Violation( $id, "warning", "has a salience above 100" ) ); end
//! "#)])?;
//! let rules = RuleBase::builder().source("rules.drl", "rule urgent salience 999 when then end").build()?;
//!
//! let report = house.check(&rules, &Options::default())?;
//! assert_eq!(report.findings()[0].kind, Kind::Policy);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::network::Network;
use crate::solve::Solver;
use crate::verify::{Finding, Kind, Options, Recorder, Report, describe};
use crate::{Analysis, Data, LoadError, Record, RuleBase, RunError, Severity, Source};

/// The DRL declarations of the facts that house rules match, and of the `Violation` that they insert.
pub const VOCABULARY: &str = include_str!("vocabulary.drl");

/// Compiled house rules.
#[derive(Clone, Debug)]
pub struct HouseRules(RuleBase);

/// Why house rules gave no verdict.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CheckError {
    /// A house rule failed, or did not stop.
    #[error(transparent)]
    Run(#[from] RunError),
    /// A `Violation` has a field that makes no sense.
    #[error("a house rule inserted a Violation whose `{field}` is {value}; it must be {expected}")]
    #[non_exhaustive]
    Violation {
        /// The field.
        field: &'static str,
        /// What it holds.
        value: Data,
        /// What it should hold.
        expected: &'static str,
    },
}

impl HouseRules {
    /// Compiles house rules together with the [`VOCABULARY`], which they import as `verete.policy.*`.
    ///
    /// # Errors
    /// With every syntax and type error at once.
    pub fn read(sources: impl IntoIterator<Item = Source>) -> Result<Self, LoadError> {
        RuleBase::builder().source("<vocabulary>", VOCABULARY).sources(sources).unverified().build().map(Self)
    }

    /// The verifier's report on some rules, with each violation added as a finding of [`Kind::Policy`].
    ///
    /// # Errors
    /// If a house rule fails or reaches a limit, or reports something that is no rule.
    pub fn check(&self, rules: &RuleBase, options: &Options) -> Result<Report, CheckError> {
        self.apply(rules.network(), rules.report().clone(), options)
    }

    /// The report of an analysis, with each violation added. A rule that was left out of it counts as disabled.
    ///
    /// # Errors
    /// As [`HouseRules::check`].
    pub fn review(&self, analysis: &Analysis, options: &Options) -> Result<Report, CheckError> {
        self.apply(analysis.network(), analysis.report().clone(), options)
    }

    fn apply(&self, network: &Network, report: Report, options: &Options) -> Result<Report, CheckError> {
        let mut session = self.0.session();
        for fact in describe(network, &report) {
            session
                .insert(&Record::from_fields(format!("verete.policy.{}", fact.type_name()), fact.fields().into()))?;
        }
        session.fire_all()?;
        let mut violations = Vec::new();
        for (_, fact) in session.facts().filter(|(_, fact)| fact.type_name() == "Violation") {
            let wrong = |field, value, expected| CheckError::Violation { field, value, expected };
            let rule = match fact.get("ruleId")? {
                Data::Integer(id) if (0..report.rules().len() as i64).contains(&id) => id as usize,
                other => return Err(wrong("ruleId", other, "the `id` of a Rule")),
            };
            let severity = fact.get("severity")?;
            let severity = [Severity::Error, Severity::Warning, Severity::Note]
                .into_iter()
                .find(|known| severity == known.to_string().into())
                .ok_or_else(|| wrong("severity", severity, "\"error\", \"warning\" or \"note\""))?;
            match fact.get("message")? {
                Data::Text(message) => violations.push((rule, severity, message)),
                other => return Err(wrong("message", other, "some text")),
            }
        }
        violations.sort();
        violations.dedup();
        let mut recorder = Recorder::resume(options, report);
        for (rule, severity, message) in violations {
            recorder.found(Kind::Policy, severity, &[rule], |finding| Finding {
                message: format!("\"{}\" {message}", finding.subject().name),
                ..finding
            });
        }
        Ok(recorder.finish(&mut Solver::default()))
    }
}
