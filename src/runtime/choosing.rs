//! Firing out of turn, for a caller that chooses among the matches itself, as the simulation of a Petri net does.

use super::firing::Refraction;
use super::graph::Turn;
use super::selection::Match;
use super::{Engine, RunError};
use crate::network::{BranchId, GroupId};

impl Engine {
    /// The rules of an agenda group that have a match waiting, in load order. Rules of computed salience are left out.
    pub(crate) fn waiting_rules(&mut self, group: GroupId) -> Result<Vec<usize>, RunError> {
        let (network, state) = (&*self.network, &mut self.state);
        state.hand_over_all(network)?;
        let mut waiting = Vec::new();
        while let Some(branch) = state.graph.agenda.best_branch(network, group) {
            state.catch_up_with(network, branch)?;
            if state.graph.agenda.best_branch(network, group) == Some(branch) {
                waiting.push(branch);
                state.graph.agenda.dequeue(Turn::of(&network[branch]));
            }
        }
        let mut rules = Vec::new();
        for plan in waiting.into_iter().map(|branch| &network[branch]) {
            let leaf = state.graph.segment(network, plan.leaf);
            let segment = &state.graph.segments[leaf];
            let has_match = state.graph.nodes[segment.last].oldest.is_some();
            if has_match || !segment.lost.is_empty() {
                state.graph.agenda.enqueue(Turn::of(plan));
                rules.extend(has_match.then_some(plan.rule));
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
        state.hand_over_all(network)?;
        for branch in network.rules[rule].branches.clone().map(BranchId) {
            let leaf = state.graph.segment(network, network[branch].leaf);
            state.catch_up_with(network, branch)?;
            if let Some(tuple) = state.graph.nodes[state.graph.segments[leaf].last].oldest {
                state.propagation(network).fill(tuple);
                state.fire_match(network, Match::Tuple(tuple), branch, Refraction::Off)?;
                return state.report_mishap(network).map(|()| true);
            }
        }
        state.report_mishap(network).map(|()| false)
    }
}
