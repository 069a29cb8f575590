//! Between two firings: changes go into the memories, the eager rules catch up, and facts without support go.

use super::RunError;
use super::engine::State;
use super::graph::Stamp;
use super::propagate::Admission;
use crate::network::{BranchId, GroupId, Network};
use crate::value::Fault;

impl State {
    /// `deaf` is the branch under `no-loop` whose action made the changes.
    #[inline(never)]
    pub(super) fn settle(&mut self, network: &Network, deaf: Option<BranchId>) -> Result<(), RunError> {
        if !self.started {
            self.start(network);
        }
        self.guarded(network, |state| state.settle_unguarded(network, deaf))
    }

    fn start(&mut self, network: &Network) {
        self.started = true;
        self.direct.open(network);
        network.unconditional.iter().for_each(|&branch| self.graph.wake_if_ready(network, branch));
    }

    #[inline(always)]
    pub(super) fn settle_unguarded(&mut self, network: &Network, deaf: Option<BranchId>) -> Result<(), Fault> {
        loop {
            self.apply_changes(network, deaf.is_some())?;
            self.direct.wake_sleepers(network, &mut self.graph, &mut self.machine)?;
            if !self.graph.filled.is_empty() {
                self.graph.wake_sleepers(network);
            }
            if let Some(branch) = deaf {
                self.reach_if_dirty(network, branch, Admission::Closed)?;
                self.direct.forget_replacements();
            }
            let newest_change = std::mem::take(&mut self.facts.newest_change);
            if !self.graph.agenda.eager.is_empty() {
                self.reach_eager_branches(network, newest_change)?;
            }
            if let Some(since) = &mut self.graph.agenda.active_since {
                *since = self.facts.clock.min(*since);
            }
            if self.graph.unsupported.is_empty() {
                return Ok(());
            }
            // One round at a time, so that a long chain of conclusions needs no recursion.
            self.retract_unsupported();
        }
    }

    /// Deletes the facts that have lost their last support. The network hears of that at the next settling.
    #[inline(never)]
    pub(super) fn retract_unsupported(&mut self) {
        while let Some(key) = self.graph.unsupported.pop() {
            if self.facts.withdraw_support(key) {
                self.delete(key);
            }
        }
    }

    /// Runs work that leaves the graph half updated unless it succeeds.
    #[inline(always)]
    pub(super) fn guarded<T>(
        &mut self,
        network: &Network,
        work: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, RunError> {
        self.poisoned = true;
        let result = work(self).map_err(|fault| self.error(network, &fault, self.workspace.culprit, &[]))?;
        self.poisoned = false;
        Ok(result)
    }

    /// Fails if a condition has failed since this was last asked.
    #[inline(always)]
    pub(super) fn report_mishap(&mut self, network: &Network) -> Result<(), RunError> {
        match self.workspace.mishap.take() {
            Some(mishap) => Err(self.error(network, &mishap.fault, mishap.culprit, &mishap.values)),
            None => Ok(()),
        }
    }

    /// The group is active from the end of the changes at hand.
    pub(super) fn focus(&mut self, group: GroupId) {
        if self.graph.agenda.push_focus(group) {
            self.graph.agenda.active_since = Some(Stamp::MAX);
        }
    }

    #[inline(never)]
    fn reach_eager_branches(&mut self, network: &Network, newest_change: Stamp) -> Result<(), Fault> {
        let mut wanting_focus = Vec::new();
        while let Some(leaf) = self.graph.agenda.eager.pop() {
            let Some(branch) = self.dirty_branch(leaf) else { continue };
            let (rule, agenda) = (&network.rules[network[branch].rule], &self.graph.agenda);
            let locked = rule.lock_on_active
                && rule.group == agenda.focused()
                && agenda.active_since.is_some_and(|since| newest_change > since);
            let admission = if locked { Admission::Closed } else { Admission::Open };
            if self.reach_nodes(network, leaf, branch, admission)? > 0 && rule.auto_focus {
                wanting_focus.push((branch, rule.group));
            }
        }
        wanting_focus.sort_unstable();
        wanting_focus.into_iter().for_each(|(_, group)| self.focus(group));
        Ok(())
    }
}
