//! The end of a branch, where tuples become matches that wait to fire.
//!
//! Matches that are found together queue behind those found earlier, in the order of their facts' recency, oldest
//! first. Drools' own order falls out of its list handling, and is not imitated.

use super::Propagation;
use crate::network::{BranchId, Variables};
use crate::runtime::graph::{Graph, NodeRef, SegmentRef, Source, SupportId, TupleId};
use crate::value::Fault;

/// Whether the changes at hand may give a branch new matches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::runtime) enum Admission {
    Open,
    /// Under `no-loop` or `lock-on-active`. Matches that were waiting already stay.
    Closed,
}

impl Propagation<'_> {
    /// Queues the matches staged at the end of a branch, and returns how many were not waiting before.
    #[inline(always)]
    pub(super) fn queue_matches(
        &mut self,
        leaf: SegmentRef,
        branch: BranchId,
        admission: Admission,
    ) -> Result<u64, Fault> {
        let node = self.graph.segments[leaf].last;
        if self.graph.nodes[node].staged.is_none() {
            return Ok(0);
        }
        let (plan, mut queued) = (&self.network[branch], 0);
        let rule = &self.network.rules[plan.rule];
        self.sort_stage(node);
        while let Some(tuple) = self.graph.unstage(node) {
            let was_waiting = std::mem::replace(&mut self.graph.tuples[tuple].passing, true);
            if admission == Admission::Closed && !was_waiting {
                self.graph.dismiss(tuple);
                continue;
            }
            if let Some(salience) = &rule.computed_salience {
                self.fill(tuple);
                let salience =
                    self.bind(&plan.salience_variables).and_then(|()| self.machine.in_action(|m| salience.get(m)));
                let width = self.network[plan.leaf].nodes.last().map_or(0, |node| node.width);
                let (Some(salience), Some(seat)) = (self.tolerate(salience, width)?, self.graph.segments[leaf].seat)
                else {
                    self.graph.dismiss(tuple);
                    continue;
                };
                self.graph.agenda.rank(&seat, tuple, salience.whole().unwrap_or(0) as i32);
            }
            self.graph.rest(tuple);
            queued += u64::from(!was_waiting);
        }
        if let Some(seat) = &mut self.graph.segments[leaf].seat {
            if !seat.ranked {
                self.graph.agenda.enqueue(seat.turn);
            }
            if let Some(group) = rule.activation_group.filter(|_| !std::mem::replace(&mut seat.contending, true)) {
                self.graph.agenda.contenders(group).push(leaf);
            }
        }
        Ok(queued)
    }

    /// Computes an action's variables from the match in the slots.
    #[inline(always)]
    pub(in crate::runtime) fn bind(&mut self, variables: &Variables) -> Result<(), Fault> {
        for (variable, operand) in variables {
            let value = operand.get(self.machine)?;
            self.machine.set_action_variable(*variable, value);
        }
        Ok(())
    }

    /// Orders a node's stage so that the tuple with the oldest first fact comes off first, and so on fact by fact.
    #[inline(always)]
    pub(in crate::runtime) fn sort_stage(&mut self, node: NodeRef) {
        if self.graph.staged(node).nth(1).is_some() {
            self.sort_long_stage(node);
        }
    }

    fn sort_long_stage(&mut self, node: NodeRef) {
        let graph = &mut *self.graph;
        let (stamps, batch) = (&mut self.workspace.stamps, &mut self.workspace.batch);
        stamps.clear();
        // What all the tuples have in common cannot tell them apart.
        let parent = graph.staged(node).next().and_then(|first| graph.tuples[first].parent);
        let common = parent.filter(|_| graph.staged(node).all(|tuple| graph.tuples[tuple].parent == parent));
        for tuple in graph.staged(node) {
            let start = stamps.len();
            let mut next = Some(tuple);
            while let Some(ancestor) = next.filter(|_| next != common).map(|id| &graph.tuples[id]) {
                next = ancestor.parent;
                match ancestor.source() {
                    Source::Nothing => {}
                    Source::Entry(entry) => stamps.push(graph.entries[entry].stamp),
                    Source::Row(row) => stamps.push(graph.rows[row].order),
                }
            }
            stamps[start..].reverse();
            batch.push((tuple, start..stamps.len()));
        }
        batch.sort_unstable_by(|(_, a), (_, b)| stamps[b.clone()].cmp(&stamps[a.clone()]));
        let mut staged = None;
        for (tuple, _) in batch.drain(..) {
            staged = graph.tuples.push_front(staged, tuple, |tuple| &mut tuple.list);
        }
        graph.nodes[node].staged = staged;
    }
}

impl Graph {
    /// Takes a match off the agenda. It is kept only if logical facts rest on it: any change that would make it fire
    /// again makes a new one just as well.
    #[inline]
    pub(in crate::runtime) fn dismiss(&mut self, tuple: TupleId) {
        if self.tuples[tuple].note::<SupportId>().is_some() {
            self.unfile(tuple);
            self.tuples[tuple].passing = false;
        } else {
            self.remove(tuple);
        }
    }
}
