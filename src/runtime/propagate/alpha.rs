//! Facts into and out of memories, and entries into buckets.

use super::{Culprit, Propagation, unwrapped};
use crate::model::VarId;
use crate::network::{MemoryId, MemoryPlan};
use crate::pattern::FieldMask;
use crate::runtime::graph::{BucketId, EntryId, MemoryRef};
use crate::value::{Fault, RecordId};

impl Propagation<'_> {
    /// Puts a new fact into the memories whose patterns it passes. Returns its first entry.
    #[inline]
    pub(in crate::runtime) fn insert(&mut self, record: RecordId) -> Result<Option<EntryId>, Fault> {
        let mut first = None;
        self.each_memory(record, |_| true, |this, memory| first = Some(this.graph.enter(memory, record, first)))?;
        Ok(first)
    }

    /// Tests a fact again for the memories that hear the change. Returns its first entry.
    pub(in crate::runtime) fn modify(
        &mut self,
        record: RecordId,
        mut first: Option<EntryId>,
        changed: &FieldMask,
    ) -> Result<Option<EntryId>, Fault> {
        let (network, now) = (self.network, self.graph.clock);
        let hears = |memory: MemoryId| network[memory].listens.meets(changed);
        let mut passed = smallvec::SmallVec::<[MemoryRef; 8]>::new();
        self.each_memory(record, hears, |this, memory| {
            this.graph.memories[memory].passed = now;
            passed.push(memory);
        })?;
        let graph = &mut *self.graph;
        let (mut previous, mut next) = (None, first);
        while let Some(entry) = next {
            next = graph.entries[entry].sibling;
            let memory = &mut graph.memories[graph.entries[entry].memory];
            if std::mem::take(&mut memory.passed) == now {
                graph.refresh(entry);
            } else if hears(memory.plan) {
                graph.leave(entry);
                *previous.map_or(&mut first, |previous: EntryId| &mut graph.entries[previous].sibling) = next;
                continue;
            }
            previous = Some(entry);
        }
        for memory in passed {
            if graph.memories[memory].passed == now {
                first = Some(graph.enter(memory, record, first));
            }
        }
        Ok(first)
    }

    /// Visits the wanted memories whose patterns the fact passes.
    #[inline(always)]
    fn each_memory(
        &mut self,
        record: RecordId,
        wanted: impl Fn(MemoryId) -> bool,
        mut visit: impl FnMut(&mut Self, MemoryRef),
    ) -> Result<(), Fault> {
        let (network, fact) = (self.network, unwrapped(&self.machine.heap, record));
        self.workspace.patterns.clear();
        network.alpha.search(&network.form, &self.machine.heap, fact, &mut self.workspace.patterns);
        for place in 0..self.workspace.patterns.len() {
            let outlet = network.alpha.outlet(self.workspace.patterns[place]);
            let memories = || outlet.memories.iter().copied().filter(|&memory| wanted(memory));
            if !outlet.residue.is_empty() {
                let Some(memory) = memories().next() else { continue };
                self.workspace.culprit = Culprit::At(network[memory].owner);
                self.machine.set_slot(VarId(0), fact);
                if !self.passes(&outlet.residue, 1)? {
                    continue;
                }
            }
            for memory in memories() {
                let memory = self.graph.memory(network, memory);
                visit(self, memory);
            }
        }
        Ok(())
    }

    /// Files the entries that have changed since a node last looked at the memory, from `next` on. Overwrites slot 0.
    pub(super) fn index(&mut self, memory: MemoryRef, mut next: Option<EntryId>) -> Result<(), Fault> {
        let state = &mut self.graph.memories[memory];
        state.indexed = state.changed;
        let plan = &self.network[state.plan];
        while let Some(entry) = next {
            let record = Some(self.graph.entries[entry].record).filter(|_| !plan.may_wrap);
            let key = plan.key.of_fields(&self.machine.heap, |_| record).map_or_else(
                || {
                    self.put(VarId(0), entry, plan.may_wrap);
                    plan.key.get(self.machine)
                },
                Ok,
            );
            match self.tolerate(key, 1)? {
                Some(key) => {
                    let bucket = self.graph.join_bucket(entry, key);
                    if plan.bounds.is_some() {
                        self.order_entry(plan, memory, bucket, entry)?;
                    }
                }
                None => self.graph.leave_bucket(entry),
            }
            next = self.graph.newer(entry);
        }
        Ok(())
    }

    /// Telling takes a walk through the bucket, so only about one in sixteen of the questions is looked into.
    fn is_large(&mut self, memory: MemoryRef, bucket: BucketId) -> bool {
        let large = self.network.tuning.order_from;
        self.workspace.questions = self.workspace.questions.wrapping_add(0x9E37_79B9);
        let is_due = self.workspace.questions <= u32::MAX / (large / 8).max(1);
        is_due && self.graph.bucket_entries(memory, bucket).nth(large as usize).is_some()
    }

    /// Keeps the entry's bucket in order, or puts it in order if it has grown large.
    fn order_entry(
        &mut self,
        plan: &MemoryPlan,
        memory: MemoryRef,
        bucket: BucketId,
        entry: EntryId,
    ) -> Result<(), Fault> {
        let Some(bounds) = &plan.bounds else { return Ok(()) };
        let mut entries = smallvec::SmallVec::<[EntryId; 1]>::new();
        if self.graph.memories[memory].buckets.ordered.has(bucket) {
            entries.push(entry);
        } else if self.is_large(memory, bucket) {
            entries.extend(self.graph.bucket_entries(memory, bucket));
        }
        for entry in entries {
            self.put(VarId(0), entry, plan.may_wrap);
            // If it cannot be computed, every search finds it, and the join's own test reports the failure.
            let at = self.position(bounds)?.unwrap_or([i64::MIN; 2]);
            self.graph.memories[memory].buckets.ordered.insert(bucket, entry, at);
        }
        Ok(())
    }
}
