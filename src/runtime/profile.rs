//! What each rule costs.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::Engine;
use super::engine::State;
use crate::network::{BranchId, Network};

/// What one rule has cost. The work on a prefix that rules share goes to the first that needs it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleCost {
    /// How many of its matches have fired.
    pub firings: u64,
    /// How many have been queued, whether they went on to fire or not.
    pub matches: u64,
    /// The fuel burnt in its conditions and its action.
    pub steps: u64,
    /// The time spent in its joins.
    pub matching: Duration,
    /// The time spent in its action.
    pub acting: Duration,
}

pub(super) type Profile = BTreeMap<usize, RuleCost>;

impl Engine {
    /// Starts afresh on a profile, or drops it.
    pub(crate) fn set_profiling(&mut self, on: bool) {
        self.state.profile = on.then(Profile::new);
    }

    /// The rules that have cost anything, by their places in load order.
    pub(crate) fn profile(&self) -> impl Iterator<Item = (usize, RuleCost)> {
        self.state.profile.iter().flatten().map(|(&rule, &cost)| (rule, cost))
    }
}

impl State {
    /// Does some work for a branch. If there is a profile, `charge` books the result and the time to its rule.
    #[inline(always)]
    pub(super) fn profiled<T>(
        &mut self,
        network: &Network,
        branch: BranchId,
        work: impl FnOnce(&mut Self) -> T,
        charge: impl FnOnce(&mut RuleCost, &T, Duration),
    ) -> T {
        let start = self.profile.is_some().then(|| (Instant::now(), self.machine.fuel()));
        let result = work(self);
        if let (Some((time, fuel)), Some(profile)) = (start, &mut self.profile) {
            let cost = profile.entry(network[branch].rule).or_default();
            cost.steps += fuel - self.machine.fuel();
            charge(cost, &result, time.elapsed());
        }
        result
    }
}
