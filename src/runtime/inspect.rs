//! Asking what matches, and firing out of turn.

use super::engine::State;
use super::firing::Refraction;
use super::graph::{Row, SegmentRef, Source};
use super::propagate::{Admission, Culprit};
use super::{Engine, RunError};
use crate::model::VarId;
use crate::network::{BranchId, GroupId, Network, SegmentId};
use crate::value::{Fault, Value};

impl Engine {
    /// The rows of a query, as the values of its columns, in the order in which matches would fire.
    pub(crate) fn query(&mut self, query: usize, arguments: &[Value]) -> Result<Vec<Vec<Value>>, RunError> {
        let rows = self.query_leniently(query, arguments)?;
        self.state.report_mishap(&self.network).map(|()| rows)
    }

    /// As [`Engine::query`], but a test that fails only counts as false.
    pub(crate) fn query_leniently(&mut self, query: usize, arguments: &[Value]) -> Result<Vec<Vec<Value>>, RunError> {
        let (network, state) = (&*self.network, &mut self.state);
        let source = &network.program.queries[query];
        let columns: Vec<_> = (source.parameters as u32..).take(source.columns.len()).map(VarId).collect();
        state.settle(network, None)?;
        state.workspace.culprit = Culprit::At(source.span);
        let start = state.graph.rows.add(Row { values: arguments.into(), starts_frame: true, ..Row::default() });
        state.guarded(network, |state| state.run_once(network, network.queries[query], Source::Row(start), &columns))
    }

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

impl State {
    pub(super) fn reach_if_dirty(&mut self, network: &Network, leaf: SegmentRef) -> Result<(), RunError> {
        let Some(branch) = self.dirty_branch(leaf) else { return Ok(()) };
        self.guarded(network, |state| state.reach(network, leaf, branch, Admission::Open).map(drop))
    }

    /// Wakes a sleeping segment, reads some slots of each tuple that gets to its end, and puts it back to sleep.
    pub(super) fn run_once(
        &mut self,
        network: &Network,
        segment: SegmentId,
        start: Source,
        slots: &[VarId],
    ) -> Result<Vec<Vec<Value>>, Fault> {
        let segment = self.graph.segment(network, segment);
        let last = self.graph.segments[segment].last;
        self.graph.wake(segment, start);
        let mut propagation = self.propagation(network);
        propagation.evaluate(segment)?;
        propagation.sort_stage(last);
        let mut rows = Vec::new();
        while let Some(tuple) = propagation.graph.unstage(last) {
            propagation.fill(tuple);
            rows.push(slots.iter().map(|&slot| propagation.machine.slot(slot)).collect());
        }
        self.graph.sleep(segment);
        Ok(rows)
    }
}
