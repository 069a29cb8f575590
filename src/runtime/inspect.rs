//! Asking what matches, without the agenda.

use super::engine::State;
use super::graph::{Row, Source};
use super::propagate::{Admission, Culprit};
use super::{Engine, RunError};
use crate::model::VarId;
use crate::network::{BranchId, Network, SegmentId};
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
}

impl State {
    pub(super) fn catch_up_with(&mut self, network: &Network, branch: BranchId) -> Result<(), RunError> {
        self.guarded(network, |state| state.reach_if_dirty(network, branch, Admission::Open))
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
