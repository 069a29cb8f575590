//! Between two firings: changes go into the memories, the eager rules catch up, and facts without support go.

use super::RunError;
use super::engine::State;
use super::facts::Change;
use super::graph::{SegmentRef, Stamp};
use super::propagate::Admission;
use crate::network::{BranchId, GroupId, Network};
use crate::value::Fault;

impl State {
    /// `deaf` is the end of the branch under `no-loop` whose action made the changes.
    #[inline]
    pub(super) fn settle(&mut self, network: &Network, deaf: Option<SegmentRef>) -> Result<(), RunError> {
        self.guarded(network, |state| {
            if !std::mem::replace(&mut state.started, true) {
                network.unconditional.iter().for_each(|&branch| state.graph.wake_if_ready(network, branch));
            }
            loop {
                state.apply_changes(network)?;
                state.graph.wake_sleepers(network);
                if let Some((leaf, branch)) = deaf.and_then(|leaf| Some((leaf, state.dirty_branch(leaf)?))) {
                    state.reach(network, leaf, branch, Admission::Closed)?;
                }
                state.reach_eager_branches(network)?;
                if state.graph.unsupported.is_empty() {
                    return Ok(());
                }
                // One round at a time, so that a long chain of conclusions needs no recursion.
                state.retract_unsupported();
            }
        })
    }

    /// Deletes the facts that have lost their last support. The network hears of that at the next settling.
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

    #[inline(always)]
    pub(super) fn apply_changes(&mut self, network: &Network) -> Result<(), Fault> {
        self.facts.changes.reverse();
        while let Some(change) = self.facts.changes.pop() {
            match change {
                Change::Insert(key) => {
                    let Some(fact) = self.facts.table.get(key) else { continue };
                    let record = fact.record;
                    self.graph.clock = fact.born;
                    self.facts.table[key].first_entry = self.propagation(network).insert(record)?;
                }
                Change::Modify(key, stamp, fields) => {
                    let Some(fact) = self.facts.table.get(key) else { continue };
                    let (record, first) = (fact.record, fact.first_entry);
                    self.graph.clock = stamp;
                    self.facts.table[key].first_entry = self.propagation(network).modify(record, first, &fields)?;
                }
                Change::Delete(_, mut next) => {
                    while let Some(entry) = next {
                        next = self.graph.leave(entry);
                    }
                }
            }
        }
        Ok(())
    }

    /// The group is active from the end of the changes at hand.
    pub(super) fn focus(&mut self, group: GroupId) {
        if self.graph.agenda.push_focus(group) {
            self.graph.agenda.active_since = Some(Stamp::MAX);
        }
    }

    #[inline(always)]
    fn reach_eager_branches(&mut self, network: &Network) -> Result<(), Fault> {
        let newest_change = std::mem::take(&mut self.facts.newest_change);
        let mut wanting_focus = Vec::new();
        while let Some(leaf) = self.graph.agenda.eager.pop() {
            let Some(branch) = self.dirty_branch(leaf) else { continue };
            let (rule, agenda) = (&network.rules[network[branch].rule], &self.graph.agenda);
            let locked = rule.lock_on_active
                && rule.group == agenda.focused()
                && agenda.active_since.is_some_and(|since| newest_change > since);
            let admission = if locked { Admission::Closed } else { Admission::Open };
            if self.reach(network, leaf, branch, admission)? > 0 && rule.auto_focus {
                wanting_focus.push((branch, rule.group));
            }
        }
        if !wanting_focus.is_empty() {
            wanting_focus.sort_unstable();
            wanting_focus.into_iter().for_each(|(_, group)| self.focus(group));
        }
        if let Some(since) = &mut self.graph.agenda.active_since {
            *since = self.facts.clock.min(*since);
        }
        Ok(())
    }

    /// Brings a branch up to date, and returns how many new matches it has.
    pub(super) fn reach(
        &mut self,
        network: &Network,
        leaf: SegmentRef,
        branch: BranchId,
        admission: Admission,
    ) -> Result<u64, Fault> {
        let work = |state: &mut Self| state.propagation(network).reach(leaf, branch, admission);
        self.profiled(network, branch, work, |cost, queued, time| {
            cost.matches += queued.as_ref().unwrap_or(&0);
            cost.matching += time;
        })
    }

    #[inline(always)]
    pub(super) fn dirty_branch(&self, leaf: SegmentRef) -> Option<BranchId> {
        let segment = &self.graph.segments[leaf];
        segment.seat.as_ref().filter(|_| segment.dirty).map(|seat| seat.branch)
    }
}
