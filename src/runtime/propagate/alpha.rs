//! Facts into and out of memories, and entries into buckets.

use super::{Culprit, Propagation, unwrapped};
use crate::model::VarId;
use crate::network::{Intake, MemoryId, MemoryPlan};
use crate::pattern::FieldMask;
use crate::runtime::graph::{BucketId, EntryId, Graph, MemoryRef};
use crate::value::{Fault, RecordId, Value};

impl Propagation<'_> {
    /// Finds the patterns that a fact passes, for the next call to go by. After a change, those that do not hear of it
    /// may be among them whether it passes or not.
    #[inline(never)]
    pub(in crate::runtime) fn classify(
        &mut self,
        record: RecordId,
        intake: &Intake,
        changed: Option<&FieldMask>,
    ) -> Result<(), Fault> {
        let (network, fact) = (self.network, unwrapped(&self.machine.heap, record));
        self.workspace.patterns.clear();
        network.alpha.search(&network.form, &self.machine.heap, intake, &fact, &mut self.workspace.patterns);
        if intake.has_residues { self.test_residues(fact, changed) } else { Ok(()) }
    }

    #[inline(never)]
    fn test_residues(&mut self, fact: Value, changed: Option<&FieldMask>) -> Result<(), Fault> {
        let (network, mut kept) = (self.network, 0);
        for place in 0..self.workspace.patterns.len() {
            let pattern = self.workspace.patterns[place];
            let outlet = network.alpha.outlet(pattern);
            let mut memories = outlet.memories.iter().map(|&memory| &network[memory]);
            if !outlet.residue.is_empty()
                && let Some(memory) = memories.find(|memory| changed.is_none_or(|fields| memory.listens.meets(fields)))
            {
                self.workspace.culprit = Culprit::At(memory.owner);
                self.machine.set_slot(VarId(0), fact);
                if !self.passes(&outlet.residue, 1)? {
                    continue;
                }
            }
            self.workspace.patterns[kept] = pattern;
            kept += 1;
        }
        self.workspace.patterns.truncate(kept);
        Ok(())
    }

    /// Puts a new fact into the memories of its patterns. Returns its first entry.
    #[inline(never)]
    pub(in crate::runtime) fn insert(&mut self, record: RecordId, intake: &Intake) -> Option<EntryId> {
        let mut first = None;
        self.each_memory(intake, |_| true, |graph, memory| first = Some(graph.enter(memory, record, first)));
        first
    }

    /// Tells the memories that hear of a change whether the fact is in their patterns. Returns its first entry.
    #[inline(never)]
    pub(in crate::runtime) fn modify(
        &mut self,
        record: RecordId,
        intake: &Intake,
        mut first: Option<EntryId>,
        changed: &FieldMask,
    ) -> Option<EntryId> {
        let (network, now) = (self.network, self.graph.clock);
        let hears = |memory: MemoryId| network[memory].listens.meets(changed);
        let mut passed = smallvec::SmallVec::<[MemoryRef; 8]>::new();
        self.each_memory(intake, hears, |graph, memory| {
            graph.memories[memory].passed = now;
            passed.push(memory);
        });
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
        first
    }

    /// Visits the wanted memories of the fact's patterns.
    #[inline(always)]
    fn each_memory(
        &mut self,
        intake: &Intake,
        wanted: impl Fn(MemoryId) -> bool,
        mut visit: impl FnMut(&mut Graph, MemoryRef),
    ) {
        let (network, graph) = (self.network, &mut *self.graph);
        for &memory in
            self.workspace.patterns(intake).iter().flat_map(|&pattern| &network.alpha.outlet(pattern).memories)
        {
            if wanted(memory) && graph.is_in_use(network, memory) {
                let memory = graph.memory(network, memory);
                visit(graph, memory);
            }
        }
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
