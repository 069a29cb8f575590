//! Reading the matches that the graph keeps: those that wait, and those that logical facts rest on.

use super::Engine;
use super::graph::{Graph, Place, SegmentRef, Source, SupportId, TupleId};
use super::propagate::unwrapped;
use crate::network::BranchId;
use crate::value::{FactKey, RecordId, Value};

impl Graph {
    /// The branches that the session has made state for, each with its last segment.
    pub(super) fn leaves(&self) -> impl Iterator<Item = (BranchId, SegmentRef)> {
        self.segments.slots().filter_map(|(leaf, segment)| Some((segment.seat.as_ref()?.branch, leaf)))
    }

    /// Each match that logical facts rest on, with its branch and those facts.
    pub(super) fn supporters(&self) -> impl Iterator<Item = (TupleId, BranchId, &[FactKey])> {
        self.tuples.slots().filter(|(_, tuple)| tuple.place != Place::Freed).filter_map(|(id, tuple)| {
            let segment = &self.segments[self.nodes[tuple.node].segment];
            let seat = segment.seat.as_ref().filter(|_| segment.last == tuple.node)?;
            Some((id, seat.branch, &self.supports[tuple.note::<SupportId>()?][..]))
        })
    }

    /// What each step of a match has added to it, the first step first.
    pub(super) fn sources(&self, tuple: TupleId) -> Vec<Source> {
        let ancestors = std::iter::successors(Some(tuple), |&id| self.tuples[id].parent);
        let mut sources: Vec<_> = ancestors.map(|id| self.tuples[id].source()).collect();
        sources.reverse();
        sources
    }
}

impl Engine {
    /// The rule and the facts of each match that a logical fact rests on, in load order.
    pub(crate) fn support(&self, key: FactKey) -> Vec<(usize, Vec<Value>)> {
        let (graph, heap) = (&self.state.graph, &self.state.machine.heap);
        let fact = |source| match source {
            Source::Entry(entry) => Some(unwrapped(heap, graph.entries[entry].record)),
            _ => None,
        };
        let mut support: Vec<_> = graph
            .supporters()
            .filter(|(.., supported)| supported.contains(&key) && self.state.facts.is_logical(key))
            .map(|(tuple, branch, _)| {
                (self.network[branch].rule, graph.sources(tuple).into_iter().filter_map(fact).collect())
            })
            .collect();
        let direct = self.state.direct.supporters(key).filter(|_| self.state.facts.is_logical(key));
        let values = |records: Vec<RecordId>| records.into_iter().map(Value::Record).collect();
        support.extend(direct.map(|(branch, records)| (self.network[branch].rule, values(records))));
        support.sort_by_key(|&(rule, _)| rule);
        support
    }

    /// Whether a rule has a match waiting, or changes that it has not seen. Evaluates nothing, so it changes nothing.
    pub(crate) fn awaits_its_turn(&self, rule: usize) -> bool {
        let (state, graph) = (&self.state, &self.state.graph);
        let mut leaves = graph.leaves().filter(|&(branch, _)| self.network[branch].rule == rule);
        let mut direct = self.network.rules[rule].branches.clone().filter_map(|id| state.direct.find(BranchId(id)));
        !state.started
            || direct.any(|branch| state.direct.awaits_its_turn(&self.network, branch))
            || !state.facts.changes.is_empty()
            || leaves.any(|(_, leaf)| {
                state.dirty_branch(leaf).is_some() || graph.resting(graph.segments[leaf].last).next().is_some()
            })
    }

    /// Whether a rule's agenda group has the focus, or will get it back.
    pub(crate) fn is_in_focus(&self, rule: usize) -> bool {
        let plan = &self.network.rules[rule];
        plan.group == crate::network::GroupId::MAIN || self.state.graph.agenda.focus.contains(&plan.group)
    }

    pub(crate) fn limits(&self) -> super::Limits {
        self.state.limits
    }
}
