//! Gates, which spare the branches that share their first patterns the facts that lead nowhere.
//!
//! A gate matches those patterns like a branch, as soon as a fact arrives. Of each match it lets the newest fact
//! through, into a store of its own. Every longer match has such a fact, so the branches behind need no other seeds.

use super::list::Living;
use super::versions::VersionId;
use super::{ABSENT, BranchRef, Direct};
use crate::eval::Machine;
use crate::network::Network;
use crate::network::direct::{DirectPlan, Gate, GateId};
use crate::runtime::graph::Graph;
use crate::runtime::propagate::Admission;
use crate::value::Fault;

impl Direct {
    /// Makes sure that the gates before a branch are at work. What has arrived so far is the branch's own business.
    #[cold]
    pub(super) fn man_gates(&mut self, network: &Network, id: BranchRef, plan: &DirectPlan) {
        let Some(number) = plan.gate else { return };
        let gate = &network.stores.gates[number.0 as usize];
        let past_gate = gate.passed.iter().map(|&store| self.store_place(network, store)).collect();
        self.branches[id.0 as usize].past_gate = past_gate;
        if self.gate_places[number.0 as usize] == ABSENT {
            let keeper = self.add_branch(network, self.branches[id.0 as usize].plan, &gate.plan);
            self.gate_places[number.0 as usize] = keeper.0;
            self.man_gates(network, keeper, &gate.plan);
            let branch = &mut self.branches[keeper.0 as usize];
            (branch.gate, branch.seen) = (Some(number), self.versions.newest());
            // So that its first reach looks at how its stores stand.
            branch.deaths = u64::MAX;
            branch.listen(keeper, &gate.plan, &mut self.stores, &mut self.versions);
        }
    }

    /// Lets through what has arrived at a gate, after the gates before it have.
    #[inline(never)]
    pub(super) fn work_gate(
        &mut self,
        network: &Network,
        graph: &mut Graph,
        machine: &mut Machine,
        (id, number): (BranchRef, GateId),
    ) -> Result<(), Fault> {
        let gate = &network.stores.gates[number.0 as usize];
        if let Some(earlier) = gate.plan.gate {
            self.work_gate(network, graph, machine, (BranchRef(self.gate_places[earlier.0 as usize]), earlier))?;
        }
        if !self.is_dirty(id) {
            return Ok(());
        }
        let mut passing = std::mem::take(&mut self.passing);
        if self.branches[id.0 as usize].stands_open {
            self.take_all(id, gate, &mut passing);
        } else {
            // A gate that costs too much stands open, and the branches behind it run up the debt themselves.
            let is_in_debt = self.reach(network, graph, machine, (id, &gate.plan), Admission::Open)?;
            let branch = &mut self.branches[id.0 as usize];
            let newest = |versions: &[VersionId]| versions.iter().copied().zip(0..).max();
            passing.extend(branch.waiting.versions.chunks_exact(gate.plan.facts).filter_map(newest));
            branch.waiting.clear();
            branch.stands_open = is_in_debt;
        }
        passing.sort_unstable();
        passing.dedup();
        for (version, place) in passing.drain(..) {
            let store = self.store_places[gate.passed[place as usize].0 as usize] as usize;
            self.stores[store].shelf.push(version, self.versions.floor);
            self.alert::<true>(&mut graph.agenda, store);
        }
        self.passing = passing;
        Ok(())
    }

    fn take_all(&mut self, id: BranchRef, gate: &Gate, passing: &mut Vec<(VersionId, u32)>) {
        let branch = &mut self.branches[id.0 as usize];
        branch.listen(id, &gate.plan, &mut self.stores, &mut self.versions);
        for (place, own) in gate.plan.places.iter().enumerate() {
            let living = Living { words: self.versions.words(), class: own.class };
            let arrivals = branch.store(&mut self.stores, place).shelf.since(branch.seen);
            passing.extend(arrivals.filter(|&version| living.has(version)).map(|version| (version, place as u32)));
        }
        (branch.dirty, branch.seen) = (false, self.versions.newest());
    }
}
