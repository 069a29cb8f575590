//! An index of a store: its versions by key, in buckets. Dead ones go when a search comes upon them.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::list::{List, Living};
use super::versions::{NONE, VersionId};
use crate::network::direct::{IndexPlan, Word};

/// Most keys have one fact, which needs no list.
#[derive(Clone, Copy)]
struct Bucket {
    key: u64,
    only: VersionId,
    /// The place of its list plus one, if it has one.
    list: u32,
}

#[derive(Default)]
pub(super) struct Index {
    /// The store's versions up to this one are in.
    pub(super) indexed: VersionId,
    buckets: HashTable<Bucket>,
    hasher: RandomState,
    lists: Vec<List>,
    /// The other lists are empty, and kept for their buffers.
    lists_in_use: usize,
}

/// What a key leads to.
pub(super) enum Found<'a> {
    Nothing,
    One(VersionId),
    Many(&'a mut List),
}

/// A single word is its own key.
#[inline(always)]
pub(super) fn key(words: impl Iterator<Item = Word>) -> u64 {
    words.fold(0, |key: u64, word| key.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(word.cast_unsigned()))
}

#[inline(always)]
fn key_of(plan: &IndexPlan, words: &[Word], id: VersionId) -> u64 {
    key(plan.key.iter().map(|column| words[(id + column) as usize]))
}

/// Keys that differ only in their last bits get neighbouring slots. Ids that are close in value tend to be used close in
/// time, and then share a cache line. The table takes its slot from the low bits, and its tag from the high ones.
#[inline(always)]
fn hash(hasher: &RandomState, key: u64) -> u64 {
    const RUN: u64 = 8;
    let offset = key % RUN;
    hasher.hash_one(key / RUN).wrapping_add(offset) ^ offset.rotate_right(RUN.ilog2())
}

impl Index {
    /// Files the living versions at the end of a store's log that are not in yet.
    pub(super) fn catch_up(&mut self, plan: &IndexPlan, log: &[VersionId], living: Living<'_>) {
        let known = log.iter().rposition(|&id| id <= self.indexed).map_or(0, |last| last + 1);
        for &id in log[known..].iter().filter(|&&id| living.has(id)) {
            self.insert(plan, id, living);
        }
        self.indexed = log.last().copied().unwrap_or(NONE).max(self.indexed);
    }

    #[inline(always)]
    fn insert(&mut self, plan: &IndexPlan, id: VersionId, living: Living<'_>) {
        let (key, hasher) = (key_of(plan, living.words, id), &self.hasher);
        let bucket = match self.buckets.entry(hash(hasher, key), |b| b.key == key, |b| hash(hasher, b.key)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(Bucket { key, only: id, list: 0 });
                return;
            }
        };
        if bucket.list == 0 {
            if !living.has(bucket.only) {
                bucket.only = id;
                return;
            }
            if self.lists_in_use == self.lists.len() {
                self.lists.push(List::default());
            }
            self.lists[self.lists_in_use].push(plan, bucket.only, living);
            self.lists_in_use += 1;
            bucket.list = self.lists_in_use as u32;
        }
        self.lists[bucket.list as usize - 1].push(plan, id, living);
    }

    #[inline(always)]
    pub(super) fn find(&mut self, key: u64) -> Found<'_> {
        match self.buckets.find(hash(&self.hasher, key), |bucket| bucket.key == key) {
            None => Found::Nothing,
            Some(bucket) if bucket.list == 0 => Found::One(bucket.only),
            Some(bucket) => Found::Many(&mut self.lists[bucket.list as usize - 1]),
        }
    }

    /// Takes a version that has just died out of the totals of its bucket.
    #[inline]
    pub(super) fn withdraw(&mut self, plan: &IndexPlan, words: &[Word], id: VersionId) {
        if let Some(functions) = plan.functions.as_deref().filter(|_| id <= self.indexed)
            && let Found::Many(list) = self.find(key_of(plan, words, id))
        {
            list.withdraw(functions, words, id);
        }
    }

    pub(super) fn clear(&mut self) {
        if std::mem::replace(&mut self.indexed, NONE) == NONE {
            return;
        }
        // Clearing costs a table's whole size, which one burst must not fix for ever.
        if self.buckets.capacity() > 64 + 8 * self.buckets.len() {
            *self = Self::default();
            return;
        }
        self.buckets.clear();
        self.lists[..std::mem::take(&mut self.lists_in_use)].iter_mut().for_each(List::clear);
    }
}
