//! Values that do not come from working memory: `from`, and calls of queries.
//!
//! A call stays live. The tuples of the query descend from the calling tuple, and each answer's child extends that one,
//! so a change in what the query matches reaches the caller as any other change does.

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::{Propagation, Site};
use crate::eval::Operand;
use crate::network::Filter;
use crate::runtime::arena::Id;
use crate::runtime::graph::{NodeRef, Row, Source, TupleId};
use crate::value::{self, Fault, Value};

impl Propagation<'_> {
    pub(super) fn from(
        &mut self,
        site: &Site,
        tuple: TupleId,
        source: &Operand,
        each: bool,
        filter: &Filter,
    ) -> Result<(), Fault> {
        self.fill(tuple);
        let whole = source.get(self.machine);
        let whole = self.tolerate(whole, site.slot.0)?.unwrap_or_default();
        let row = |value, order| Row { values: smallvec![value], order, ..Row::default() };
        if !each {
            let passes = self.admits(site, filter, whole)?;
            self.emit_row(site.next, tuple, passes.then(|| row(whole, 0)));
            return Ok(());
        }
        let items = value::elements(&self.machine.heap, whole).unwrap_or_else(|| vec![whole]);
        let mut former = self.children_by_value(tuple);
        for (order, &item) in (0..).zip(&items) {
            if self.admits(site, filter, item)? {
                let same =
                    if former.is_empty() { None } else { former.get_mut(&value::hash(&self.machine.heap, item)) };
                self.renew(site.next, tuple, same.and_then(SmallVec::pop), row(item, order));
            }
        }
        former.into_values().flatten().for_each(|child| self.graph.remove(child));
        self.account(items.len() as u64)
    }

    /// The children of a `from`, by the hashes of their elements. Of equal ones, the first comes last.
    fn children_by_value(&self, tuple: TupleId) -> HashMap<u64, SmallVec<[TupleId; 1]>> {
        let mut children = HashMap::<_, SmallVec<_>>::new();
        for child in self.graph.children(tuple) {
            if let Some(row) = self.row_of(child) {
                children.entry(value::hash(&self.machine.heap, row.values[0])).or_default().push(child);
            }
        }
        for equal in children.values_mut() {
            equal.sort_unstable_by_key(|&child| std::cmp::Reverse(self.row_of(child).map(|row| row.order)));
        }
        children
    }

    fn row_of(&self, tuple: TupleId) -> Option<&Row> {
        if let Source::Row(row) = self.graph.tuples[tuple].source() { Some(&self.graph.rows[row]) } else { None }
    }

    fn admits(&mut self, site: &Site, filter: &Filter, value: Value) -> Result<bool, Fault> {
        let (pattern, heap) = (&self.network.form[filter.pattern], &self.machine.heap);
        if !value::is_instance(heap, value, &pattern.ty) || !pattern.region.contains(heap, value) {
            return Ok(false);
        }
        self.machine.set_slot(site.slot, value);
        self.passes(&filter.tests, site.slot.0 + 1)
    }

    pub(super) fn call(
        &mut self,
        site: &Site,
        tuple: TupleId,
        arguments: &[Operand],
        starts: &[u32],
    ) -> Result<(), Fault> {
        self.fill(tuple);
        let Some(values) = self.compute(arguments, site.slot.0)? else {
            self.graph.remove_children(tuple);
            return Ok(());
        };
        // Children are listed newest first.
        let mut former: SmallVec<[_; 4]> = self.graph.children(tuple).collect();
        for (order, &start) in (0..).zip(starts) {
            let row = Row { values: values.clone(), order, owner: None, starts_frame: true };
            self.renew(site.sibling(start), tuple, former.pop(), row);
        }
        Ok(())
    }

    pub(super) fn answer(&mut self, site: &Site, tuple: TupleId, outputs: &[Operand]) -> Result<(), Fault> {
        let mut ancestors = std::iter::successors(Some(tuple), |&id| self.graph.extended(id));
        let start = ancestors.find(|&id| self.row_of(id).is_some_and(|row| row.starts_frame));
        let call = start.and_then(|start| self.graph.tuples[start].parent).expect("an answer descends from its call");
        let nodes = &self.network[self.graph.segments[self.graph.nodes[site.node].segment].plan].nodes;
        let next = site.sibling(nodes[self.graph.tuples[call].node.place() - site.first.place()].next);
        self.fill(tuple);
        let values = self.compute(outputs, site.slot.0)?;
        self.emit_row(next, tuple, values.map(|values| Row { values, owner: Some(call), ..Row::default() }));
        Ok(())
    }

    /// Gives a tuple one child with this row, or none.
    pub(super) fn emit_row(&mut self, node: NodeRef, parent: TupleId, row: Option<Row>) {
        match row {
            Some(row) => self.renew(node, parent, self.graph.tuples[parent].first_child, row),
            None => self.graph.remove_children(parent),
        }
    }

    /// Puts a row into the child that had the former one, or else into a new child.
    fn renew(&mut self, node: NodeRef, parent: TupleId, child: Option<TupleId>, row: Row) {
        match child.map(|child| (child, self.graph.tuples[child].source())) {
            Some((child, Source::Row(former))) => {
                self.graph.rows[former] = row;
                self.graph.update(child);
            }
            _ => {
                let row = self.graph.rows.add(row);
                self.graph.create(node, Some(parent), Source::Row(row));
            }
        }
    }
}
