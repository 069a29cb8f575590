//! Firing out of turn, for a caller that chooses among the matches itself, as the simulation of a Petri net does.

use super::firing::Refraction;
use super::{Engine, RunError};
use crate::network::{BranchId, GroupId};

impl Engine {
    /// The rules of an agenda group that have a match waiting, in load order. Rules of computed salience are left out.
    pub(crate) fn waiting_rules(&mut self, group: GroupId) -> Result<Vec<usize>, RunError> {
        let (network, state) = (&*self.network, &mut self.state);
        state.settle(network, None)?;
        let mut waiting = Vec::new();
        while let Some(leaf) = state.graph.agenda.best_branch(group) {
            state.reach_if_dirty(network, leaf)?;
            if state.graph.agenda.best_branch(group) == Some(leaf) {
                let segment = &mut state.graph.segments[leaf];
                waiting.push(leaf);
                segment.seat.iter_mut().for_each(|seat| state.graph.agenda.dequeue(seat));
            }
        }
        let mut rules = Vec::new();
        for leaf in waiting {
            let segment = &mut state.graph.segments[leaf];
            let has_match = state.graph.nodes[segment.last].oldest.is_some();
            if let Some(seat) = segment.seat.as_mut().filter(|_| has_match || !segment.lost.is_empty()) {
                state.graph.agenda.enqueue(seat, leaf);
                rules.extend(has_match.then_some(network[seat.branch].rule));
            }
        }
        rules.sort_unstable();
        rules.dedup();
        state.report_mishap(network)?;
        Ok(rules)
    }

    /// Fires a rule's first waiting match, whatever has the focus, and leaves it waiting. Says whether there was one.
    pub(crate) fn fire_rule(&mut self, rule: usize) -> Result<bool, RunError> {
        let (network, state) = (&*self.network, &mut self.state);
        state.settle(network, None)?;
        for branch in network.rules[rule].branches.clone().map(BranchId) {
            let leaf = state.graph.segment(network, network[branch].leaf);
            state.reach_if_dirty(network, leaf)?;
            if let Some(tuple) = state.graph.nodes[state.graph.segments[leaf].last].oldest {
                state.propagation(network).fill(tuple);
                state.fire_match(network, tuple, branch, Refraction::Off)?;
                return state.report_mishap(network).map(|()| true);
            }
        }
        state.report_mishap(network).map(|()| false)
    }
}
