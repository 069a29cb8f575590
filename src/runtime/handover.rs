//! Handing a branch over from its direct plan to its nodes, with the same matches waiting and the same facts supported.

use hashbrown::HashMap;

use super::RunError;
use super::direct::{Direct, NONE};
use super::engine::State;
use super::graph::{Source, TupleId};
use super::propagate::Admission;
use crate::network::{BranchId, MemoryId, Network};
use crate::value::{Fault, RecordId};

impl State {
    /// The branch must be up to date.
    #[cold]
    pub(super) fn hand_over(&mut self, network: &Network, branch: BranchId) -> Result<(), Fault> {
        self.direct.end_muster(network, &mut self.graph.agenda);
        self.direct.wake_sleepers(network, &mut self.graph, &mut self.machine)?;
        let remains = self.direct.find(branch).map(|state| self.direct.hand_over(network, state)).unwrap_or_default();
        self.graph.agenda.is_upset = true;
        network.memories_of(network[branch].leaf).for_each(|memory| self.call_up(network, memory));
        self.graph.wake_if_ready(network, branch);
        let leaf = self.graph.segment(network, network[branch].leaf);
        if self.graph.segments[leaf].awake {
            self.propagation(network).evaluate(leaf)?;
        }
        let kept = remains.waiting.iter().chain(remains.supports.iter().map(|(facts, _)| facts));
        let mut tuples: HashMap<_, Option<TupleId>> = kept.map(|facts| (facts.clone(), None)).collect();
        while let Some(tuple) = self.graph.unstage(self.graph.segments[leaf].last) {
            match tuples.get_mut(&self.records_of(tuple)) {
                Some(kept) => *kept = Some(tuple),
                None => self.graph.remove(tuple),
            }
        }
        for (facts, supported) in remains.supports {
            tuples[&facts].into_iter().for_each(|tuple| self.replace_support(tuple, supported.clone()));
        }
        for tuple in remains.waiting.iter().filter_map(|facts| tuples[facts]) {
            self.graph.tuples[tuple].passing = true;
            self.graph.rest(tuple);
        }
        remains.lost.into_iter().for_each(|fact| self.graph.park_support(leaf, fact));
        Ok(())
    }

    fn records_of(&self, tuple: TupleId) -> Vec<RecordId> {
        let record =
            |source| if let Source::Entry(entry) = source { Some(self.graph.entries[entry].record) } else { None };
        self.graph.sources(tuple).into_iter().filter_map(record).collect()
    }

    /// Fills a memory that has been in reserve.
    fn call_up(&mut self, network: &Network, plan: MemoryId) {
        let Some(store) = network[plan].reserve.filter(|_| !self.graph.is_in_use(network, plan)) else { return };
        let (memory, now) = (self.graph.memory(network, plan), self.graph.clock);
        self.graph.memories[memory].is_called_up = true;
        for (record, stamp) in self.direct.contents(network, store) {
            if let Some(fact) = self.machine.heap.fact_of(record).and_then(|key| self.facts.table.get_mut(key)) {
                self.graph.clock = stamp;
                fact.first_entry = Some(self.graph.enter(memory, record, fact.first_entry));
            }
        }
        self.graph.clock = now;
    }

    /// Brings every direct branch up to date and hands it over, for a caller that reads or chooses among tuples.
    pub(super) fn hand_over_all(&mut self, network: &Network) -> Result<(), RunError> {
        self.settle(network, None)?;
        if self.direct.is_retired {
            return Ok(());
        }
        self.guarded(network, |state| {
            for (branch, _) in (0..).map(BranchId).zip(&network.branches).filter(|(_, plan)| plan.direct.is_some()) {
                if !state.direct.is_handed_over(branch) {
                    state.reach_if_dirty(network, branch, Admission::Open)?;
                }
                if !state.direct.is_handed_over(branch) {
                    state.hand_over(network, branch)?;
                }
            }
            Ok(())
        })?;
        self.retire_direct();
        Ok(())
    }

    /// From now on all facts go to the nodes. This wakes no branch.
    pub(super) fn retire_direct(&mut self) {
        self.facts.table.values_mut().for_each(|fact| fact.newest_version = NONE);
        (self.direct, self.graph.has_no_reserve) = (Direct::retired(), true);
    }
}
