//! `not`, `exists` and `accumulate` over any condition.
//!
//! A tuple that opens a subnetwork gets a child at the start of each branch, and one at `Close`, which holds the
//! verdict. A match of a branch finds that through its ancestors, so no second join is needed. The verdict is given
//! once all the branches have settled.

use smallvec::SmallVec;

use super::{Propagation, Site};
use crate::eval::Operand;
use crate::model::AggregateKind;
use crate::network::{NodeKind, Verdict};
use crate::runtime::graph::{Group, GroupRef, Row, RowId, Source, TupleId};
use crate::value::{Fault, Value};

impl Propagation<'_> {
    pub(super) fn open(&mut self, site: &Site, tuple: TupleId, starts: &[u32], close: u32) {
        let graph = &mut *self.graph;
        if graph.update_children(tuple) == 0 {
            for &start in starts {
                graph.create(site.sibling(start), Some(tuple), Source::Nothing);
            }
            let verdict = graph.create(site.sibling(close), Some(tuple), Source::Nothing);
            graph.tuples[tuple].set_note(Some(verdict));
        } else if let Some(verdict) = graph.tuples[tuple].note::<TupleId>() {
            let nodes = &self.network[graph.segments[graph.nodes[site.node].segment].plan].nodes;
            if matches!(nodes[close as usize].kind, NodeKind::Close(Verdict::Accumulate(_)))
                && let Some(group) = graph.tuples[verdict].note::<GroupRef>()
            {
                graph.groups[group].is_pulled = false;
            }
        }
    }

    pub(super) fn sink(&mut self, site: &Site, open: u32, inputs: Option<&[Operand]>) -> Result<(), Fault> {
        let Some(inputs) = inputs else {
            return self.each_staged(site, |this, tuple| {
                if this.graph.tuples[tuple].note::<TupleId>().is_none() {
                    let verdict = this.verdict_of(site, open, tuple);
                    this.graph.tuples[tuple].set_note(Some(verdict));
                    *this.graph.tuples[verdict].count() += 1;
                    this.graph.stage(verdict);
                }
                Ok(())
            });
        };
        let nodes = &self.network[self.graph.segments[self.graph.nodes[site.node].segment].plan].nodes;
        let NodeKind::Open { close, .. } = nodes[open as usize].kind else { unreachable!("a sink names its `Open`") };
        let NodeKind::Close(Verdict::Accumulate(kinds)) = &nodes[close as usize].kind else {
            unreachable!("a sink with inputs belongs to an `accumulate`")
        };
        if Group::minds_order(kinds) {
            self.sort_stage(site.node);
        }
        self.each_staged(site, |this, tuple| {
            if let Some(former) = this.graph.tuples[tuple].note() {
                this.graph.withdraw(former);
                this.graph.tuples[tuple].set_note(None::<RowId>);
            }
            this.fill(tuple);
            let Some(values) = this.compute(inputs, site.slot.0)? else { return Ok(()) };
            let verdict = this.verdict_of(site, open, tuple);
            let group = this.group_of(verdict, || Group::new(kinds));
            let mut contribution = Row { values, owner: Some(verdict), ..Row::default() };
            this.graph.groups[group].add(&this.machine.heap, &mut contribution)?;
            let contribution = this.graph.rows.add(contribution);
            this.graph.tuples[tuple].set_note(Some(contribution));
            this.graph.update(verdict);
            Ok(())
        })
    }

    fn verdict_of(&self, site: &Site, open: u32, tuple: TupleId) -> TupleId {
        let mut ancestors =
            std::iter::successors(Some(tuple), |&id| self.graph.extended(id)).map(|id| &self.graph.tuples[id]);
        let opener = ancestors.find(|ancestor| ancestor.node == site.sibling(open));
        opener.and_then(|opener| opener.note()).expect("a tuple in a subnetwork descends from the one that opened it")
    }

    fn group_of(&mut self, verdict: TupleId, new: impl FnOnce() -> Group) -> GroupRef {
        self.graph.tuples[verdict].note().unwrap_or_else(|| {
            let group = self.graph.groups.add(new());
            self.graph.tuples[verdict].set_note(Some(group));
            group
        })
    }

    pub(super) fn close(&mut self, site: &Site, tuple: TupleId, verdict: &Verdict) -> Result<(), Fault> {
        let kinds = match verdict {
            Verdict::Accumulate(kinds) => kinds,
            Verdict::Exists { wanted } => {
                let exists = *self.graph.tuples[tuple].count() > 0;
                self.judge(site, tuple, exists == *wanted);
                return Ok(());
            }
        };
        let group = self.group_of(tuple, || Group::new(kinds));
        while let Some(contribution) = self.graph.groups[group].withdrawn.pop() {
            self.graph.groups[group].subtract(&self.machine.heap, &self.graph.rows[contribution])?;
            self.graph.free_row(contribution);
        }
        if kinds[0].0 == AggregateKind::Pull && std::mem::replace(&mut self.graph.groups[group].is_pulled, true) {
            return Ok(());
        }
        let (values, copied) = self.graph.groups[group].results(&mut self.machine.heap)?;
        // A lone `min`, `max` or `average` of nothing is no match. Beside another function, it binds null.
        let values = Some(values).filter(|values| values.as_slice() != [Value::Null]);
        self.emit_row(site.next, tuple, values.map(|values| Row { values, ..Row::default() }));
        self.account(copied)
    }

    /// Computes values from the first `width` slots.
    #[inline]
    pub(super) fn compute(&mut self, operands: &[Operand], width: u32) -> Result<Option<SmallVec<[Value; 3]>>, Fault> {
        let mut values = SmallVec::new();
        for operand in operands {
            let value = operand.get(self.machine);
            let Some(value) = self.tolerate(value, width)? else { return Ok(None) };
            values.push(value);
        }
        Ok(Some(values))
    }
}
