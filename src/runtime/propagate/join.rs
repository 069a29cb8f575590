//! Joins, and the look-ups that they share with quantifiers.
//!
//! A node first takes the changed facts to the tuples that it has filed, and then the staged tuples to all facts. A
//! changed tuple is unfiled meanwhile, so no pair is met twice, and no test sees a stale key.

use super::{Propagation, Site};
use crate::model::VarId;
use crate::network::{Bounds, Input, Position};
use crate::runtime::arena::Id;
use crate::runtime::graph::{BucketId, Candidates, EntryId, MemoryRef, Place, Source, TupleId};
use crate::value::Fault;

impl Propagation<'_> {
    pub(super) fn join(&mut self, site: &Site, input: &Input) -> Result<(), Fault> {
        let (memory, mut changed) = self.begin(site)?;
        while let Some(entry) = changed {
            self.join_fact(site, input, entry)?;
            changed = self.graph.newer(entry);
        }
        self.each_staged(site, |this, tuple| this.join_tuple(site, input, memory, tuple))?;
        self.graph.listen(site.node, memory);
        Ok(())
    }

    /// Returns the node's memory, and the first changed fact that its filed tuples have yet to meet.
    #[inline(always)]
    pub(super) fn begin(&mut self, site: &Site) -> Result<(MemoryRef, Option<EntryId>), Fault> {
        let node = &mut self.graph.nodes[site.node];
        let memory = node.memory.expect("a join has a memory");
        let (seen, filed) = (std::mem::replace(&mut node.seen, self.graph.clock), node.filed);
        let indexed = self.graph.memories[memory].indexed;
        let unindexed = self.graph.oldest_since(memory, indexed);
        self.index(memory, unindexed)?;
        self.workspace.in_slots = None;
        let unseen = match filed {
            0 => None,
            _ if seen == indexed => unindexed,
            _ => self.graph.oldest_since(memory, seen),
        };
        Ok((memory, unseen))
    }

    fn join_fact(&mut self, site: &Site, input: &Input, entry: EntryId) -> Result<(), Fault> {
        let graph = &*self.graph;
        if let Some(first) = graph.entries[entry].dependents {
            for child in std::iter::successors(Some(first), |&child| graph.tuples[child].of_entry.next) {
                let parent = graph.tuples[child].parent.filter(|_| graph.tuples[child].node == site.next);
                if let Some(parent) = parent.filter(|&parent| graph.tuples[parent].place == Place::Bucket) {
                    self.workspace.former.push((parent.place(), Some(child)));
                }
            }
            self.workspace.former.sort_unstable();
        }
        self.each_fitting_tuple(site, input, entry, |this, tuple| this.extend(site, tuple, entry, tuple.place()))?;
        self.remove_unclaimed();
        Ok(())
    }

    fn join_tuple(&mut self, site: &Site, input: &Input, memory: MemoryRef, tuple: TupleId) -> Result<(), Fault> {
        if self.graph.tuples[tuple].first_child.is_some() {
            for child in self.graph.children(tuple) {
                if let Source::Entry(entry) = self.graph.tuples[child].source() {
                    self.workspace.former.push((entry.place(), Some(child)));
                }
            }
            self.workspace.former.sort_unstable();
        }
        if let Some(bucket) = self.bucket_for(site, input, memory, tuple)? {
            let (mut candidates, mut tried) = (self.candidates(input, memory, bucket)?, 0);
            while let Some(entry) = self.graph.next_candidate(memory, &mut candidates) {
                tried += 1;
                if self.fits(site, input, entry)? {
                    self.extend(site, tuple, entry, entry.place());
                }
            }
            self.file(site, input, memory, bucket, tuple)?;
            self.account(tried)?;
        }
        self.remove_unclaimed();
        Ok(())
    }

    /// Passes on a tuple with a fact. A pair that held before keeps its child, which is among the former under `origin`.
    #[inline(always)]
    fn extend(&mut self, site: &Site, tuple: TupleId, entry: EntryId, origin: usize) {
        let former = &mut self.workspace.former;
        match former.binary_search_by_key(&origin, |&(origin, _)| origin).ok().and_then(|place| former[place].1.take())
        {
            Some(child) => self.graph.update(child),
            None => _ = self.graph.create(site.next, Some(tuple), Source::Entry(entry)),
        }
    }

    #[inline(always)]
    fn remove_unclaimed(&mut self) {
        while let Some((_, child)) = self.workspace.former.pop() {
            // In a recursive query one of these may descend from another.
            if let Some(child) = child.filter(|&child| self.graph.tuples[child].place != Place::Freed) {
                self.graph.remove(child);
            }
        }
    }

    /// Fills the slots with a tuple, and finds its bucket. It has none if its key cannot be computed.
    #[inline(always)]
    pub(super) fn bucket_for(
        &mut self,
        site: &Site,
        input: &Input,
        memory: MemoryRef,
        tuple: TupleId,
    ) -> Result<Option<BucketId>, Fault> {
        self.fill_next(tuple);
        let key = input.key.get(self.machine);
        Ok(self.tolerate(key, site.slot.0)?.map(|key| self.graph.memories[memory].buckets.find(key)))
    }

    /// The facts that the tuple in the slots may fit.
    #[inline(always)]
    pub(super) fn candidates(
        &mut self,
        input: &Input,
        memory: MemoryRef,
        bucket: BucketId,
    ) -> Result<Candidates, Fault> {
        let at = match &input.bounds {
            Some(bounds) if self.graph.memories[memory].buckets.ordered.has(bucket) => self.position(bounds)?,
            _ => None,
        };
        Ok(self.graph.candidates(memory, bucket, at))
    }

    /// Nothing if it cannot be computed. The join's tests compute the same values, and will report that.
    pub(super) fn position(&mut self, bounds: &Bounds) -> Result<Option<Position>, Fault> {
        match bounds.get(self.machine) {
            Err(fault) if fault.reached().is_some() => Err(fault),
            position => Ok(position.ok()),
        }
    }

    /// Whether a fact of the right bucket fits the tuple in the slots.
    #[inline(always)]
    pub(super) fn fits(&mut self, site: &Site, input: &Input, entry: EntryId) -> Result<bool, Fault> {
        if input.tests.is_empty() {
            return Ok(true);
        }
        self.put(site.slot, entry, input.may_wrap);
        self.passes(&input.tests, site.slot.0 + 1)
    }

    /// Visits the node's filed tuples that a fact fits. The visitor may unfile the tuple at hand.
    #[inline(always)]
    pub(super) fn each_fitting_tuple(
        &mut self,
        site: &Site,
        input: &Input,
        entry: EntryId,
        mut visit: impl FnMut(&mut Self, TupleId),
    ) -> Result<(), Fault> {
        let Some(bucket) = self.graph.bucket_of(entry) else { return Ok(()) };
        let mut tried = 1;
        let mut try_one = |this: &mut Self, tuple| {
            tried += 1;
            if !input.tests.is_empty() {
                this.fill_next(tuple);
            }
            this.fits(site, input, entry).map(|fits| {
                if fits {
                    visit(this, tuple)
                }
            })
        };
        if input.bounds.is_some() && self.gather_tuples(site, input, entry, bucket)? {
            while let Some(tuple) = self.workspace.tuples.pop() {
                try_one(self, tuple)?;
            }
        } else {
            let mut next = self.graph.side_tuples(site.node, bucket).next();
            while let Some(tuple) = next {
                next = self.graph.tuples[tuple].list.next;
                try_one(self, tuple)?;
            }
        }
        self.account(tried)
    }

    /// Gathers the tuples within the fact's bounds into the workspace, if their side is in order.
    fn gather_tuples(&mut self, site: &Site, input: &Input, entry: EntryId, bucket: BucketId) -> Result<bool, Fault> {
        let bounds = self.network[input.memory].bounds.as_ref();
        let Some(bounds) = bounds.filter(|_| self.graph.nodes[site.node].ordered.has(bucket)) else { return Ok(false) };
        self.put(VarId(0), entry, input.may_wrap);
        self.workspace.in_slots = None;
        let at = self.position(bounds)?;
        let ordered = &self.graph.nodes[site.node].ordered;
        let Some(mut search) = at.and_then(|at| ordered.search(bucket, mirrored(at))) else { return Ok(false) };
        self.workspace.tuples.extend(std::iter::from_fn(|| ordered.next(&mut search)));
        Ok(true)
    }

    /// Files the tuple that is in the slots, where changed facts will find it. May overwrite the slots.
    #[inline(always)]
    pub(super) fn file(
        &mut self,
        site: &Site,
        input: &Input,
        memory: MemoryRef,
        bucket: BucketId,
        tuple: TupleId,
    ) -> Result<(), Fault> {
        self.graph.join_side(tuple, memory, bucket);
        match &input.bounds {
            Some(bounds)
                if self.graph.nodes[site.node].filed > self.network.tuning.order_from
                    || self.graph.nodes[site.node].ordered.has(bucket) =>
            {
                self.order_tuple(site, bounds, bucket, tuple)
            }
            _ => Ok(()),
        }
    }

    /// Keeps the tuple's side in order, or puts it in order if it has grown large.
    fn order_tuple(&mut self, site: &Site, bounds: &Bounds, bucket: BucketId, tuple: TupleId) -> Result<(), Fault> {
        let mut tuples = smallvec::SmallVec::<[TupleId; 1]>::new();
        if self.graph.nodes[site.node].ordered.has(bucket) {
            tuples.push(tuple);
        } else if self.graph.side_tuples(site.node, bucket).nth(self.network.tuning.order_from as usize).is_some() {
            tuples.extend(self.graph.side_tuples(site.node, bucket));
        }
        for tuple in tuples {
            self.fill_next(tuple);
            let at = self.position(bounds)?.map_or([i64::MIN; 2], mirrored);
            self.graph.nodes[site.node].ordered.insert(bucket, tuple, at);
        }
        Ok(())
    }
}

/// Facts look for the tuples at or above them, and an ordered bucket finds what is at or below.
fn mirrored(position: Position) -> Position {
    position.map(|coordinate| !coordinate)
}
