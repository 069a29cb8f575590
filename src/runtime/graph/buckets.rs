//! Join indexes.
//!
//! A memory has one bucket for each key, which serves both sides of every join on it: the bucket lists the facts, and
//! each node keeps its tuples in a *side* under the bucket's id. So filing costs one look-up, and unfiling none.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry as Slot;

use super::ordered::Ordered;
use super::{BucketId, EntryId, Graph, MemoryRef, NodeRef, Place, TupleId};
use crate::runtime::arena::{Arena, Id, Link};

#[derive(Debug)]
struct Bucket {
    key: u64,
    first: Option<EntryId>,
    /// How many sides of it have tuples.
    sides: u32,
}

#[derive(Default)]
pub(in crate::runtime) struct Buckets {
    arena: Arena<BucketId, Bucket>,
    by_key: HashTable<BucketId>,
    hasher: RandomState,
    /// Unused buckets are left in place, since their keys tend to come back, and swept out at this size.
    sweep_at: usize,
    /// The last look-up. Runs of one key are common, and a join without equalities has no other.
    last: Option<(u64, BucketId)>,
    pub(in crate::runtime) ordered: Ordered<EntryId>,
    /// The nodes that only count, and so must be told when a bucket loses its last fact.
    counters: Vec<NodeRef>,
}

/// A node's tuples in one bucket.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::runtime) struct Side {
    pub(in crate::runtime) first: Option<TupleId>,
    /// How many there are, wrapping around. It only has to show when they are enough to be put in order.
    pub(in crate::runtime) size: u16,
    /// For a node that counts, whether the bucket had a fact when these tuples were judged.
    pub(in crate::runtime) occupied: bool,
    /// Whether the bucket is among the node's `emptied`.
    pub(in crate::runtime) noted: bool,
}

/// Keys that differ only in their last bits get neighbouring slots. Ids that are close in value tend to be used close in
/// time, and then share a cache line. The table takes its slot from the low bits, and its tag from the high ones.
#[inline(always)]
fn hash(hasher: &RandomState, key: u64) -> u64 {
    const RUN: u64 = 8;
    let offset = key % RUN;
    hasher.hash_one(key / RUN).wrapping_add(offset) ^ offset.rotate_right(RUN.ilog2())
}

impl Buckets {
    /// The bucket of a key, which is made if there is none. It lasts until [`Buckets::sweep`].
    #[inline(always)]
    pub(in crate::runtime) fn find(&mut self, key: u64) -> BucketId {
        match self.last {
            Some((last, bucket)) if last == key => bucket,
            _ => self.look_up(key),
        }
    }

    fn look_up(&mut self, key: u64) -> BucketId {
        let Self { arena, by_key, hasher, .. } = self;
        let bucket =
            match by_key.entry(hash(hasher, key), |&id| arena[id].key == key, |&id| hash(hasher, arena[id].key)) {
                Slot::Occupied(slot) => *slot.get(),
                Slot::Vacant(slot) => *slot.insert(arena.add(Bucket { key, first: None, sides: 0 })).get(),
            };
        self.last = Some((key, bucket));
        bucket
    }

    #[inline(always)]
    pub(in crate::runtime) fn first(&self, bucket: BucketId) -> Option<EntryId> {
        self.arena[bucket].first
    }

    /// Frees the unused buckets, if there may be many. Amortised, it costs a constant for each bucket made.
    #[inline]
    pub(in crate::runtime) fn sweep(&mut self) {
        const FEW: usize = 512;
        if self.arena.len() > self.sweep_at + FEW {
            self.sweep_now();
        }
    }

    #[cold]
    fn sweep_now(&mut self) {
        let is_used = |bucket: &Bucket| bucket.first.is_some() || bucket.sides > 0;
        // Counting reads the arena in order, which is much quicker than going through the table.
        if self.arena.slots().filter(|(_, bucket)| is_used(bucket)).count() * 3 < self.arena.len() * 2 {
            self.last = None;
            self.by_key.retain(|&mut id| {
                let used = is_used(&self.arena[id]);
                if !used {
                    self.arena.free(id);
                }
                used
            });
        }
        self.sweep_at = (2 * self.arena.len()).max(self.by_key.capacity() / 2);
    }
}

impl Graph {
    /// Files an entry under its key. Returns its bucket.
    pub(in crate::runtime) fn join_bucket(&mut self, entry: EntryId, key: u64) -> BucketId {
        let memory = self.entries[entry].memory;
        if let Some(bucket) = self.entries[entry].bucket {
            let buckets = &mut self.memories[memory].buckets;
            if buckets.arena[bucket].key == key {
                buckets.ordered.remove(bucket, entry);
                return bucket;
            }
            self.leave_bucket(entry);
        }
        let buckets = &mut self.memories[memory].buckets;
        let bucket = buckets.find(key);
        let first = &mut buckets.arena[bucket].first;
        *first = self.entries.push_front(*first, entry, |entry| &mut entry.in_bucket);
        self.entries[entry].bucket = Some(bucket);
        bucket
    }

    pub(in crate::runtime) fn leave_bucket(&mut self, entry: EntryId) {
        let Some(bucket) = self.entries[entry].bucket.take() else { return };
        let memory = self.entries[entry].memory;
        let buckets = &mut self.memories[memory].buckets;
        self.entries.unlink(entry, |entry| &mut entry.in_bucket).mend(&mut buckets.arena[bucket].first);
        buckets.ordered.remove(bucket, entry);
        if buckets.arena[bucket].first.is_none() && buckets.arena[bucket].sides > 0 && !buckets.counters.is_empty() {
            self.tell_counters(memory, bucket);
        }
    }

    fn tell_counters(&mut self, memory: MemoryRef, bucket: BucketId) {
        let mut counters = std::mem::take(&mut self.memories[memory].buckets.counters);
        counters.retain(|&node| {
            let state = &mut self.nodes[node];
            state.counting = state.filed > 0;
            if let Some(side) = state.sides.get_mut(bucket.place())
                && side.first.is_some()
                && !std::mem::replace(&mut side.noted, true)
            {
                state.emptied.push(bucket);
                self.touch(node);
            }
            self.nodes[node].counting
        });
        self.memories[memory].buckets.counters = counters;
    }

    /// Has the node told of each bucket that loses its last fact.
    #[inline]
    pub(in crate::runtime) fn count_facts(&mut self, node: NodeRef, memory: MemoryRef) {
        if !std::mem::replace(&mut self.nodes[node].counting, true) {
            self.memories[memory].buckets.counters.push(node);
        }
    }

    /// The bucket that an entry was last filed in. It has none if its key could not be computed.
    #[inline(always)]
    pub(in crate::runtime) fn bucket_of(&self, entry: EntryId) -> Option<BucketId> {
        self.entries[entry].bucket
    }

    #[inline]
    pub(in crate::runtime) fn bucket_entries(
        &self,
        memory: MemoryRef,
        bucket: BucketId,
    ) -> impl Iterator<Item = EntryId> {
        std::iter::successors(self.memories[memory].buckets.first(bucket), |&entry| self.entries[entry].in_bucket.next)
    }

    #[inline(always)]
    pub(in crate::runtime) fn next_in_bucket(&self, entry: EntryId) -> Option<EntryId> {
        self.entries[entry].in_bucket.next
    }

    /// Files a loose tuple in its node's side of a bucket.
    #[inline]
    pub(in crate::runtime) fn join_side(&mut self, id: TupleId, memory: MemoryRef, bucket: BucketId) -> &mut Side {
        let node = &mut self.nodes[self.tuples[id].node];
        if node.sides.len() <= bucket.place() {
            node.sides.resize((bucket.place() + 1).max(node.sides.len() + node.sides.len() / 8), Side::default());
        }
        let side = &mut node.sides[bucket.place()];
        if side.first.is_none() {
            self.memories[memory].buckets.arena[bucket].sides += 1;
        }
        let link = self.tuples.precede(side.first.replace(id), id, |tuple| &mut tuple.list);
        let tuple = &mut self.tuples[id];
        (tuple.list, tuple.place) = (link, Place::Bucket);
        tuple.set_note(Some(bucket));
        node.filed += 1;
        side.size = side.size.wrapping_add(1);
        side
    }

    /// `link` is what the tuple had in the side's list.
    #[inline(always)]
    pub(super) fn leave_side(&mut self, node: NodeRef, bucket: BucketId, id: TupleId, link: Link<TupleId>) {
        let node = &mut self.nodes[node];
        let side = &mut node.sides[bucket.place()];
        link.mend(&mut side.first);
        node.filed -= 1;
        side.size = side.size.wrapping_sub(1);
        node.ordered.remove(bucket, id);
        if let (None, Some(memory)) = (side.first, node.memory) {
            self.memories[memory].buckets.arena[bucket].sides -= 1;
        }
    }

    #[inline(always)]
    pub(in crate::runtime) fn side_tuples(&self, node: NodeRef, bucket: BucketId) -> impl Iterator<Item = TupleId> {
        let first = self.nodes[node].sides.get(bucket.place()).and_then(|side| side.first);
        std::iter::successors(first, |&id| self.tuples[id].list.next)
    }
}
