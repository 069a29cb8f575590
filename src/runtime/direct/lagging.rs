//! Reaching branches late, during a run of firings, as if it had been done at each of the run's marks.
//!
//! This is exact because no fact leaves a place inside `not`, `exists` or `accumulate` of a branch that lags.

use super::versions::{NONE, VersionId};
use super::{BranchRef, Direct, plan_of};
use crate::eval::Machine;
use crate::network::direct::DirectPlan;
use crate::network::{BranchId, Network};
use crate::runtime::graph::Graph;
use crate::runtime::propagate::Admission;
use crate::value::Fault;

#[derive(Default)]
pub(super) struct Lag {
    /// The newest version at the last moment at which the agenda would have got as far as the runner.
    passed: VersionId,
    /// The same for each such moment since the runner was last reached, if it was dirty then.
    pub(super) marks: Vec<VersionId>,
    runner: Option<BranchRef>,
    /// The better branches that have only been given blockers. They no longer listen to those places.
    grazed: Vec<BranchRef>,
}

impl Direct {
    /// Notes that the agenda would reach the runner now, and says whether that can wait.
    #[inline(always)]
    pub(in crate::runtime) fn mark(&mut self, id: BranchRef, plan: &DirectPlan) -> bool {
        /// The facts of so many firings are still in the processor's cache.
        const MOST_MARKS: usize = 128;
        let branch = &mut self.branches[id.0 as usize];
        self.lag.passed = self.versions.newest();
        if branch.dirty {
            self.lag.marks.push(self.lag.passed);
            self.lag.runner = Some(id);
            if plan.inner_places & !branch.listening != 0 {
                branch.waiting.doubted = branch.waiting.versions.len();
            }
        }
        self.lag.marks.len() < MOST_MARKS
    }

    /// If a branch would find nothing, takes it as reached from now until the run ends, and says so.
    pub(in crate::runtime) fn pass_if_grazed(&mut self, network: &Network, branch: BranchId) -> bool {
        let Some(id) = self.find(branch).filter(|_| network[branch].conduct.is_steady) else { return false };
        let (plan, branch) = (plan_of(network, branch), &mut self.branches[id.0 as usize]);
        let is_idle = branch.seen > self.versions.floor
            && !branch.has_departures
            && branch.waiting.is_empty()
            && branch.lost.is_empty();
        let is_grazed =
            is_idle && plan.gate.is_none() && plan.helped_by_arrival & (branch.missed | !branch.listening) == 0;
        if is_grazed {
            // So that a fact at any other place puts it on the agenda again.
            branch.dirty = false;
            if self.lag.grazed.is_empty() {
                self.lag.passed = NONE;
            }
            self.lag.grazed.extend((!self.lag.grazed.contains(&id)).then_some(id));
            // The agenda has got this far, even if another branch now ends the run.
            branch.seen = self.versions.newest();
        }
        is_grazed
    }

    #[inline(always)]
    pub(in crate::runtime) fn is_lagging(&self) -> bool {
        self.lag.runner.is_some() || !self.lag.grazed.is_empty()
    }

    /// Reaches the runner as of its marks, if it has any. Says whether its nodes would do better.
    #[inline(always)]
    pub(in crate::runtime) fn catch_up(
        &mut self,
        network: &Network,
        graph: &mut Graph,
        machine: &mut Machine,
        id: BranchRef,
    ) -> Result<bool, Fault> {
        if self.lag.runner.take().is_none() {
            return Ok(false);
        }
        let plan = plan_of(network, self.branches[id.0 as usize].plan);
        let reached = self.reach(network, graph, machine, (id, plan), Admission::Open);
        self.lag.marks.clear();
        reached
    }

    /// Leaves each branch that lags as it would be if it had been reached at the last mark, and not since.
    #[inline(never)]
    pub(in crate::runtime) fn end_run(
        &mut self,
        network: &Network,
        graph: &mut Graph,
        machine: &mut Machine,
    ) -> Result<(), Fault> {
        if let Some(id) = self.lag.runner {
            // A debt is not forgotten, and handing over must wait until the branch is up to date.
            self.catch_up(network, graph, machine, id)?;
            self.hear_the_rest(network, graph, id);
        }
        while let Some(id) = self.lag.grazed.pop() {
            let branch = &mut self.branches[id.0 as usize];
            branch.seen = branch.seen.max(self.lag.passed);
            branch.missed = branch.listen(id, plan_of(network, branch.plan), &mut self.stores, &mut self.versions);
            self.hear_the_rest(network, graph, id);
        }
        Ok(())
    }

    /// Makes a branch that has just begun to listen dirty, if it has missed a fact.
    fn hear_the_rest(&mut self, network: &Network, graph: &mut Graph, id: BranchRef) {
        let branch = &mut self.branches[id.0 as usize];
        for place in (0..plan_of(network, branch.plan).places.len()).filter(|_| branch.seen != NONE) {
            if branch.store(&mut self.stores, place).shelf.since(branch.seen).next().is_some() {
                branch.missed |= 1 << place;
                branch.dirty = true;
                graph.agenda.enqueue(branch.turn);
            }
        }
    }
}
