//! Time and matches, rule by rule.

use std::fmt;

use crate::runtime::{Engine, RuleCost};

/// What the rules have cost since profiling began, from [`Session::profile`](crate::Session::profile).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// The rules that have cost anything, by name. The one that took longest is first.
    pub rules: Vec<(String, RuleCost)>,
}

impl Profile {
    pub(crate) fn new(engine: &Engine) -> Self {
        let name = |rule: usize| engine.network.program.rules[rule].name.clone();
        let mut rules: Vec<_> = engine.profile().map(|(rule, cost)| (name(rule), cost)).collect();
        rules.sort_by_key(|(_, cost)| std::cmp::Reverse(cost.matching + cost.acting));
        Self { rules }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("matching ms   acting ms     matches     firings       steps  rule")?;
        for (rule, RuleCost { matching, acting, matches, firings, steps, .. }) in &self.rules {
            let [matching, acting] = [matching, acting].map(|time| time.as_secs_f64() * 1000.0);
            write!(f, "\n{matching:>11.3} {acting:>11.3} {matches:>11} {firings:>11} {steps:>11}  {rule:?}")?;
        }
        Ok(())
    }
}
