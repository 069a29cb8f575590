//! Memories: the facts that pass one pattern.
//!
//! A memory keeps its entries in the order of their last change. A node therefore needs no queue of its own: it
//! remembers a stamp, and reads the entries that are newer. An idle node costs nothing, and a fact that comes and goes
//! before a node looks is never seen.

use super::buckets::Buckets;
use super::{BucketId, EntryId, Graph, MemoryRef, NodeRef, SegmentRef, Stamp, TupleId};
use crate::network::{MemoryId, Network};
use crate::runtime::arena::Link;
use crate::value::RecordId;

#[derive(Debug)]
pub(in crate::runtime) struct Entry {
    /// The last change that the memory heard of.
    pub(in crate::runtime) stamp: Stamp,
    pub(in crate::runtime) record: RecordId,
    pub(in crate::runtime) memory: MemoryRef,
    /// The same fact's entry in another memory.
    pub(in crate::runtime) sibling: Option<EntryId>,
    /// From newer to older.
    pub(in crate::runtime) recency: Link<EntryId>,
    pub(super) bucket: Option<BucketId>,
    pub(super) in_bucket: Link<EntryId>,
    /// The tuples that it extends or, in a memory that blocks, those that it blocks.
    pub(in crate::runtime) dependents: Option<TupleId>,
}

pub(in crate::runtime) struct Memory {
    pub(in crate::runtime) plan: MemoryId,
    pub(in crate::runtime) newest: Option<EntryId>,
    /// The first of the clean nodes with tuples, which a change must make dirty.
    pub(super) listener: Option<NodeRef>,
    /// The first of the sleeping branches that found it empty.
    pub(in crate::runtime) sleeper: Option<SegmentRef>,
    /// Whether a branch sleeps on it from the start.
    watched: bool,
    blocks: bool,
    /// For a memory in reserve, whether it has been called up.
    pub(in crate::runtime) is_called_up: bool,
    /// Scratch for a modify: the change for which the fact passes the pattern.
    pub(in crate::runtime) passed: Stamp,
    /// The stamp of the last fact to enter or change.
    pub(in crate::runtime) changed: Stamp,
    /// Entries are put into buckets only when a node is about to look, and are up to date as far as this.
    pub(in crate::runtime) indexed: Stamp,
    pub(in crate::runtime) buckets: Buckets,
}

impl Graph {
    /// The memory's state, which is made on first use.
    #[inline(always)]
    pub(in crate::runtime) fn memory(&mut self, network: &Network, plan: MemoryId) -> MemoryRef {
        self.memory_refs.get(plan.0).unwrap_or_else(|| self.make_memory(network, plan))
    }

    #[cold]
    fn make_memory(&mut self, network: &Network, plan: MemoryId) -> MemoryRef {
        let memory = self.memories.add(Memory {
            plan,
            newest: None,
            listener: None,
            sleeper: None,
            watched: !network[plan].watchers.is_empty(),
            blocks: network[plan].blocks,
            is_called_up: false,
            passed: 0,
            changed: 0,
            indexed: 0,
            buckets: Buckets::default(),
        });
        self.memory_refs.set(plan.0, memory);
        memory
    }

    /// Whether facts go into the memory.
    #[inline]
    pub(in crate::runtime) fn is_in_use(&self, network: &Network, plan: MemoryId) -> bool {
        network[plan].reserve.is_none()
            || self.has_no_reserve
            || self.memory_refs.get(plan.0).is_some_and(|memory| self.memories[memory].is_called_up)
    }

    #[inline]
    pub(in crate::runtime) fn is_empty(&self, plan: MemoryId) -> bool {
        self.memory_refs.get(plan.0).is_none_or(|memory| self.memories[memory].newest.is_none())
    }

    /// Adds a fact to a memory. `sibling` is the fact's first entry so far, which the new one replaces.
    #[inline]
    pub(in crate::runtime) fn enter(
        &mut self,
        memory: MemoryRef,
        record: RecordId,
        sibling: Option<EntryId>,
    ) -> EntryId {
        let (id, state) = (self.entries.vacancy(), &mut self.memories[memory]);
        let older = state.newest.replace(id);
        state.changed = self.clock;
        if older.is_none() && (state.watched || state.sleeper.is_some()) {
            self.filled.push(memory);
        }
        let (stamp, recency) = (self.clock, self.entries.precede(older, id, |entry| &mut entry.recency));
        self.entries.add(Entry {
            stamp,
            record,
            memory,
            sibling,
            recency,
            bucket: None,
            in_bucket: Link::NONE,
            dependents: None,
        });
        if let Some(listener) = state.listener.take() {
            self.alert(listener);
        }
        id
    }

    /// Tells a memory that a fact which it holds, and keeps, has changed.
    pub(in crate::runtime) fn refresh(&mut self, entry: EntryId) {
        let memory = self.entries[entry].memory;
        let state = &mut self.memories[memory];
        self.entries.unlink(entry, |entry| &mut entry.recency).mend(&mut state.newest);
        state.newest = self.entries.push_front(state.newest, entry, |entry| &mut entry.recency);
        (self.entries[entry].stamp, state.changed) = (self.clock, self.clock);
        let listener = state.listener.take();
        if state.blocks {
            self.unblock(entry);
        }
        if let Some(listener) = listener {
            self.alert(listener);
        }
    }

    /// Makes a memory's listeners dirty, from this first one on.
    fn alert(&mut self, first: NodeRef) {
        let mut listener = Some(first);
        while let Some(node) = listener {
            let state = &mut self.nodes[node];
            (listener, state.listening) = (state.next_listener.take(), false);
            if state.filed > 0 {
                self.touch(node);
            }
        }
    }

    /// Has the next change to the node's memory make it dirty. One is enough, so that ends the subscription.
    #[inline]
    pub(in crate::runtime) fn listen(&mut self, node: NodeRef, memory: MemoryRef) {
        let state = &mut self.nodes[node];
        if !state.listening && state.filed > 0 {
            (state.listening, state.next_listener) = (true, self.memories[memory].listener.replace(node));
        }
    }

    /// Takes a fact out of a memory, with every tuple that it extends. Returns its next entry.
    #[inline]
    pub(in crate::runtime) fn leave(&mut self, entry: EntryId) -> Option<EntryId> {
        let Entry { memory, sibling, dependents, bucket, .. } = self.entries[entry];
        if dependents.is_some() || bucket.is_some() {
            self.detach(entry);
        }
        let link = self.entries.unlink(entry, |entry| &mut entry.recency);
        link.mend(&mut self.memories[memory].newest);
        self.emptyings += u64::from(link.previous.is_none() && link.next.is_none());
        self.entries.free(entry);
        sibling
    }

    /// Takes a fact out of all memories, from its first entry on.
    #[inline(never)]
    pub(in crate::runtime) fn leave_all(&mut self, first: EntryId) {
        let mut next = Some(first);
        while let Some(entry) = next {
            next = self.leave(entry);
        }
    }

    fn detach(&mut self, entry: EntryId) {
        if self.memories[self.entries[entry].memory].blocks {
            self.unblock(entry);
        }
        while let Some(dependent) = self.entries[entry].dependents {
            self.remove(dependent);
        }
        self.leave_bucket(entry);
    }

    fn unblock(&mut self, blocker: EntryId) {
        while let Some(blocked) = self.entries[blocker].dependents {
            self.stage(blocked);
        }
    }

    /// The first entry to have changed since a stamp.
    #[inline(always)]
    pub(in crate::runtime) fn oldest_since(&self, memory: MemoryRef, stamp: Stamp) -> Option<EntryId> {
        let (mut oldest, mut next) = (None, self.memories[memory].newest);
        while let Some(entry) = next.map(|id| &self.entries[id]).filter(|entry| entry.stamp > stamp) {
            (oldest, next) = (next, entry.recency.next);
        }
        oldest
    }

    /// The tuple that an entry has at a node, if the node takes one from it at most.
    #[inline]
    pub(in crate::runtime) fn dependent_at(&self, entry: EntryId, node: NodeRef) -> Option<TupleId> {
        let mut dependents = std::iter::successors(self.entries[entry].dependents, |&id| self.tuples[id].of_entry.next);
        dependents.find(|&id| self.tuples[id].node == node)
    }

    /// The entry that changed next after this one.
    #[inline(always)]
    pub(in crate::runtime) fn newer(&self, entry: EntryId) -> Option<EntryId> {
        self.entries[entry].recency.previous
    }
}
