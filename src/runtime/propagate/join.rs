//! Joins, and the look-ups that they share with quantifiers.
//!
//! A node first takes the changed facts to the tuples that it has filed, and then the staged tuples to all facts. A
//! changed tuple is unfiled meanwhile, so no pair is met twice, and no test sees a stale key.

use super::{Propagation, Site};
use crate::model::VarId;
use crate::network::{Bounds, Input, Position};
use crate::runtime::arena::Id;
use crate::runtime::graph::{BucketId, EntryId, MemoryRef, Place, Source, TupleId};
use crate::value::Fault;

impl Propagation<'_> {
    pub(super) fn join(&mut self, site: &Site, input: &Input) -> Result<(), Fault> {
        let seen = self.graph.nodes[site.node].seen;
        let (memory, mut changed) = self.begin(site)?;
        // Fired matches are freed, so before the end of a branch a tuple's children do not tell which facts it fits.
        let children_stand = input.tests.is_empty()
            && seen == self.graph.nodes[site.node].seen
            && self.graph.nodes[site.next].role.keeps_tuples();
        while let Some(entry) = changed {
            self.join_fact(site, input, entry)?;
            changed = self.graph.newer(entry);
        }
        self.each_staged(site, |this, tuple| {
            let bucket = this.bucket_for(site, input, memory, tuple)?;
            let state = &this.graph.tuples[tuple];
            match bucket {
                Some(bucket) if children_stand && state.first_child.is_some() && state.note() == Some(bucket) => {
                    this.graph.join_side(tuple, memory, bucket);
                    let updated = this.graph.update_children(tuple);
                    this.account(updated)
                }
                _ => this.join_tuple(site, input, memory, tuple, bucket),
            }
        })?;
        self.graph.listen(site.node, memory);
        Ok(())
    }

    /// Returns the node's memory, and the first changed fact that its filed tuples have yet to meet.
    #[inline(always)]
    pub(super) fn begin(&mut self, site: &Site) -> Result<(MemoryRef, Option<EntryId>), Fault> {
        let node = &mut self.graph.nodes[site.node];
        let memory = node.memory.expect("a join has a memory");
        let (seen, filed) = (std::mem::replace(&mut node.seen, self.graph.memories[memory].changed), node.filed);
        let state = &mut self.graph.memories[memory];
        state.buckets.sweep();
        let (changed, indexed, mut unindexed) = (state.changed, state.indexed, None);
        if changed > indexed {
            unindexed = self.graph.oldest_since(memory, indexed);
            self.index(memory, unindexed)?;
        }
        self.workspace.in_slots = None;
        let unseen = match filed {
            0 => None,
            _ if seen == changed => None,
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

    /// The tuple is in the slots.
    fn join_tuple(
        &mut self,
        site: &Site,
        input: &Input,
        memory: MemoryRef,
        tuple: TupleId,
        bucket: Option<BucketId>,
    ) -> Result<(), Fault> {
        if self.graph.tuples[tuple].first_child.is_some() {
            for child in self.graph.children(tuple) {
                if let Source::Entry(entry) = self.graph.tuples[child].source() {
                    self.workspace.former.push((entry.place(), Some(child)));
                }
            }
            self.workspace.former.sort_unstable();
        }
        if let Some(bucket) = bucket {
            let mut tried = 0;
            self.each_candidate(input, memory, bucket, |this, entry| {
                tried += 1;
                if this.fits(site, input, entry)? {
                    this.extend(site, tuple, entry, entry.place());
                }
                Ok(false)
            })?;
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
        let place =
            if former.is_empty() { None } else { former.binary_search_by_key(&origin, |&(origin, _)| origin).ok() };
        match place.and_then(|place| former[place].1.take()) {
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

    /// Visits the facts that the tuple in the slots may fit, and returns the first at which the visitor stops.
    #[inline(always)]
    pub(super) fn each_candidate(
        &mut self,
        input: &Input,
        memory: MemoryRef,
        bucket: BucketId,
        mut stops: impl FnMut(&mut Self, EntryId) -> Result<bool, Fault>,
    ) -> Result<Option<EntryId>, Fault> {
        let mut search = match &input.bounds {
            Some(bounds) if self.graph.memories[memory].buckets.ordered.has(bucket) => {
                self.position(bounds)?.and_then(|at| self.graph.memories[memory].buckets.ordered.search(bucket, at))
            }
            _ => None,
        };
        let mut listed = self.graph.memories[memory].buckets.first(bucket);
        loop {
            let next = match &mut search {
                Some(search) => self.graph.memories[memory].buckets.ordered.next(search),
                None => listed.inspect(|&entry| listed = self.graph.next_in_bucket(entry)),
            };
            match next {
                Some(entry) if !stops(self, entry)? => {}
                found => return Ok(found),
            }
        }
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
        if input.bounds.is_none() || !self.gather_tuples(site, input, entry, bucket)? {
            let (graph, heap) = (&*self.graph, &self.machine.heap);
            for tuple in graph.side_tuples(site.node, bucket) {
                // In a tight loop the processor waits for many facts at once, where the tests would wait for each in turn.
                std::hint::black_box(graph.tuples[tuple].record.map(|record| heap.type_of(record)));
                self.workspace.tuples.push(tuple);
            }
        }
        let tried = self.workspace.tuples.len() as u64;
        while let Some(tuple) = self.workspace.tuples.pop() {
            if !input.tests.is_empty() {
                self.fill_next(tuple);
            }
            if self.fits(site, input, entry)? {
                visit(self, tuple);
            }
        }
        self.account(tried + 1)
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
        let is_large = u32::from(self.graph.join_side(tuple, memory, bucket).size) > self.network.tuning.order_from;
        match &input.bounds {
            Some(bounds) if is_large || self.graph.nodes[site.node].ordered.has(bucket) => {
                self.order_tuple(site, bounds, bucket, tuple)
            }
            _ => Ok(()),
        }
    }

    /// Keeps the tuple's side in order, or puts it in order.
    fn order_tuple(&mut self, site: &Site, bounds: &Bounds, bucket: BucketId, tuple: TupleId) -> Result<(), Fault> {
        let mut tuples = smallvec::SmallVec::<[TupleId; 1]>::new();
        if self.graph.nodes[site.node].ordered.has(bucket) {
            tuples.push(tuple);
        } else {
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
