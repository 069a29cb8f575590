//! Asking a session why.

use super::{FactHandle, Session};
use crate::explain::{Coverage, Explanation, Profile, WhyNot};
use crate::network::Network;
use crate::runtime::RunError;
use crate::value::hint;

impl Session {
    /// Starts to record who inserts and modifies which fact, for [`Session::explain`] and [`Session::coverage`], or
    /// stops and forgets the record. It is off at first.
    ///
    /// Recording copies each fact that is changed or matched, and keeps the last 100,000 changes.
    pub fn set_provenance(&mut self, record: bool) {
        self.engine.keep_history(record);
    }

    /// Tells why a fact is here: the firings that made or changed it, those that led to them, and its logical support.
    /// Without [`Session::set_provenance`], only the support is known.
    ///
    /// # Errors
    /// If the fact is gone.
    pub fn explain(&self, fact: FactHandle) -> Result<Explanation, RunError> {
        Ok(Explanation::new(&self.engine, fact.key, self.fact(fact)?.value))
    }

    /// Tells why a rule is not firing on the facts as they are now.
    ///
    /// It tries the rule's conditions on a copy of the facts, so it changes nothing, and costs as much as that copy.
    ///
    /// # Errors
    /// If there is no such rule, or trying it reaches one of the session's limits.
    pub fn why_not(&self, rule: &str) -> Result<WhyNot, RunError> {
        WhyNot::new(&self.engine, rule_place(&self.engine.network, rule)?)
    }

    /// Starts afresh to measure each rule, or stops and forgets the measurements. It is off at first.
    pub fn set_profiling(&mut self, on: bool) {
        self.engine.set_profiling(on);
    }

    /// The time and the matches of each rule. It is empty unless [`Session::set_profiling`] is on.
    pub fn profile(&self) -> Profile {
        Profile::new(&self.engine)
    }

    /// Tells which rules have not fired, and which facts no rule has matched, since recording began.
    ///
    /// # Errors
    /// Unless [`Session::set_provenance`] is on.
    pub fn coverage(&self) -> Result<Coverage, RunError> {
        let unrecorded = || RunError::Invalid("coverage needs `set_provenance(true)` before the rules fire".into());
        Ok(Coverage::new(&self.engine, self.engine.history().ok_or_else(unrecorded)?))
    }
}

#[cfg(feature = "net")]
impl super::RuleBase {
    /// The network as a picture, in which a node that several rules share stands once.
    pub fn picture(&self) -> crate::picture::Picture {
        crate::explain::picture(self.network(), 0..self.rule_names().len())
    }

    /// As [`RuleBase::picture`](Self::picture), for these rules alone.
    ///
    /// # Errors
    /// If there is no rule of one of the names.
    pub fn picture_of<'a>(
        &self,
        rules: impl IntoIterator<Item = &'a str>,
    ) -> Result<crate::picture::Picture, RunError> {
        let places = rules.into_iter().map(|rule| rule_place(self.network(), rule));
        let places: std::collections::BTreeSet<_> = places.collect::<Result<_, _>>()?;
        Ok(crate::explain::picture(self.network(), places.into_iter()))
    }
}

fn rule_place(network: &Network, rule: &str) -> Result<usize, RunError> {
    let names = || network.program.rules.iter().map(|rule| rule.name.as_str());
    let unknown = || RunError::Invalid(format!("there is no rule `{rule}`{}", hint(rule, names())));
    names().position(|name| name == rule).ok_or_else(unknown)
}
