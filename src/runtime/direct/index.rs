//! An index of a store: its versions by key, in buckets. Dead ones go when a search comes upon them.

use super::list::{List, Living};
use super::scatter::FACTOR;
use super::table::Table;
use super::versions::{NONE, VersionId};
use crate::network::direct::{Frame, Frames, IndexPlan, Lane, Term, Word};

/// Marks a bucket that is the place of a list. Most keys have one fact, and their bucket is that version.
pub(super) const LIST: u32 = 1 << 31;

#[derive(Default)]
pub(super) struct Index {
    /// The store's versions up to this one are in.
    pub(super) indexed: VersionId,
    /// Whether facts that differ in their key columns may share a bucket.
    is_mixed: bool,
    buckets: Table,
    pub(super) lists: Vec<List>,
    /// The other lists are empty, and kept for their buffers.
    lists_in_use: usize,
}

/// What a key leads to.
#[derive(Clone, Copy)]
pub(super) enum Bucket {
    Empty,
    One(VersionId),
    List(u32),
}

impl Bucket {
    #[inline(always)]
    pub(super) fn of(bits: u32) -> Self {
        match bits {
            NONE => Self::Empty,
            id @ ..LIST => Self::One(id),
            list => Self::List(list ^ LIST),
        }
    }

    #[inline(always)]
    pub(super) fn bits(self) -> u32 {
        match self {
            Self::Empty => NONE,
            Self::One(id) => id,
            Self::List(list) => list | LIST,
        }
    }
}

/// Returns the key of some words, and whether it tells them from all others. One word of 32 bits, or two of 16, are their own key.
#[inline(always)]
fn key<T>(parts: &[T], word: impl Fn(&T) -> Word) -> (u32, bool) {
    let (rest, last) = match parts {
        [only] => match word(only) {
            small if small == Word::from(small as i32) => return (small as u32, true),
            large => (0, large),
        },
        [first, last] => match (word(first), word(last)) {
            (high @ 0..=0xFFFF, low @ 0..=0xFFFF) => return ((high << 16 | low) as u32, true),
            large => large,
        },
        [] => return (0, true),
        [rest @ .., last] => (rest.iter().fold(0, |mixed: Word, part| mix(mixed).wrapping_add(word(part))), word(last)),
    };
    let rest = rest.wrapping_add(last.wrapping_sub((last as i32).into()));
    ((last as u32).wrapping_add(mix(rest) as u32), false)
}

#[inline(always)]
fn mix(word: Word) -> Word {
    word.cast_unsigned().wrapping_mul(*FACTOR).rotate_left(32).cast_signed()
}

/// Says whether all are exact.
#[inline(always)]
fn set_keys(targets: &mut [u32], keys: impl Iterator<Item = (u32, bool)>) -> bool {
    targets.iter_mut().zip(keys).fold(true, |are_exact, (target, (key, is_exact))| {
        *target = key;
        are_exact & is_exact
    })
}

impl Index {
    /// Files the living versions at the end of a store's log that are not in yet.
    #[inline(always)]
    pub(super) fn catch_up(&mut self, plan: &IndexPlan, log: &[VersionId], living: Living<'_>) {
        match *log {
            [.., earlier, last] if earlier <= self.indexed => self.file_one(plan, last, living),
            _ => self.file_many(plan, log, living),
        }
    }

    #[inline(never)]
    fn file_one(&mut self, plan: &IndexPlan, id: VersionId, living: Living<'_>) {
        self.file(plan, id, living);
    }

    #[inline(never)]
    fn file_many(&mut self, plan: &IndexPlan, log: &[VersionId], living: Living<'_>) {
        let known = log.iter().rposition(|&id| id <= self.indexed).map_or(0, |last| last + 1);
        log[known..].iter().for_each(|&id| self.file(plan, id, living));
    }

    #[inline(always)]
    fn file(&mut self, plan: &IndexPlan, id: VersionId, living: Living<'_>) {
        self.indexed = id;
        if !living.has(id) {
            return;
        }
        let (key, is_exact) = key(&plan.key, |column| living.words[(id + column) as usize]);
        self.is_mixed |= !is_exact;
        let bucket = self.buckets.entry(key);
        match *bucket {
            list @ LIST.. => self.lists[(list ^ LIST) as usize].push(plan, id, living),
            only if only != NONE && living.has(only) => self.start_list(plan, key, [only, id], living),
            _ => *bucket = id,
        }
    }

    #[inline(never)]
    fn start_list(&mut self, plan: &IndexPlan, key: u32, members: [VersionId; 2], living: Living<'_>) {
        if self.lists_in_use == self.lists.len() {
            self.lists.push(List::default());
        }
        members.into_iter().for_each(|id| self.lists[self.lists_in_use].push(plan, id, living));
        *self.buckets.entry(key) = self.lists_in_use as u32 | LIST;
        self.lists_in_use += 1;
    }

    /// The bucket of a key, and whether it is sure to hold no facts with other keys.
    #[inline(always)]
    pub(super) fn find(&self, terms: &[Term], words: &[Word], frame: &Frame) -> (Bucket, bool) {
        let (key, is_exact) = key(terms, |term| term.get(words, frame));
        (Bucket::of(self.buckets.get(key)), is_exact && !self.is_mixed)
    }

    /// Finds the bucket of each row, and says whether all are sure to hold no facts with other keys.
    #[inline(never)]
    pub(super) fn find_all(
        &self,
        terms: &[Term],
        words: &[Word],
        frames: &mut Frames,
        buckets: &mut Lane<u32>,
    ) -> bool {
        let buckets = &mut buckets[..frames.len()];
        let are_exact = if let Ok(terms) = terms.try_into() {
            let [values] = frames.values(terms, words);
            set_keys(buckets, values.iter().map(|&only| key(&[only], |&word| word)))
        } else if let Ok(terms) = terms.try_into() {
            let [first, last] = frames.values(terms, words);
            set_keys(buckets, first.iter().zip(last).map(|pair| key(&[pair.0, pair.1], |&&word| word)))
        } else {
            let frames = (0..frames.len()).map(|row| frames.frame(row));
            set_keys(buckets, frames.map(|frame| key(terms, |term| term.get(words, &frame))))
        };
        self.buckets.get_all(buckets);
        are_exact && !self.is_mixed
    }

    /// Whether a lookup is likely to have to wait for memory.
    #[inline(always)]
    pub(super) fn is_large(&self) -> bool {
        self.buckets.bytes() > 1 << 19
    }

    /// Takes a version that has just died out of the totals of its bucket.
    #[inline]
    pub(super) fn withdraw(&mut self, plan: &IndexPlan, words: &[Word], id: VersionId) {
        if let Some(functions) = plan.functions.as_deref().filter(|_| id <= self.indexed) {
            let bucket = self.buckets.get(key(&plan.key, |column| words[(id + column) as usize]).0);
            if bucket & LIST != 0 {
                self.lists[(bucket ^ LIST) as usize].withdraw(functions, words, id);
            }
        }
    }

    pub(super) fn clear(&mut self) {
        if std::mem::replace(&mut self.indexed, NONE) != NONE {
            self.is_mixed = false;
            self.buckets.clear();
            self.lists.truncate(std::mem::take(&mut self.lists_in_use));
            self.lists.iter_mut().for_each(List::clear);
        }
    }
}
