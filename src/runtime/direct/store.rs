//! Stores: the versions that pass one pattern, oldest first.
//!
//! A branch needs no queue of changes: it remembers the newest version that it has seen, and reads on from there.

use super::index::{Bucket, Index, LIST};
use super::list::{Living, Position, Searched, coordinate};
use super::totals::Totals;
use super::versions::{NONE, VersionId};
use crate::network::direct::{
    Check, Classes, Frame, Frames, Function, IndexPlan, Lane, Lookup, MOST_ROWS, MOST_SLOTS, Slots, StoreId, StorePlan,
    Word,
};

/// One place of one branch.
#[derive(Clone, Copy)]
pub(super) struct Reader {
    pub(super) branch: u32,
    /// For a mourner, counted from the first place that does not fill a match.
    pub(super) place: u16,
    pub(super) bit: Slots,
}

pub(super) struct Store {
    pub(super) plan: StoreId,
    pub(super) class: Classes,
    pub(super) shelf: Shelf,
    /// Those that the next fact must make dirty. One is enough, so that ends the subscription.
    pub(super) listeners: Vec<Reader>,
    /// Whether the branches that sleep on it from the start have yet to join the listeners.
    pub(super) has_watchers: bool,
    /// Whether there are either.
    pub(super) is_heard: bool,
    /// Those that must hear of each fact that goes. The versions up to `tied` are tied to the store for their sake.
    pub(super) mourners: Vec<Reader>,
    pub(super) tied: VersionId,
    /// The last round of the muster in which it was attached.
    pub(super) attached_in: u64,
}

impl Store {
    pub(super) fn new(plan: StoreId, &StorePlan { class, ref watchers, .. }: &StorePlan) -> Self {
        let ((shelf, listeners, mourners), has_watchers) = (Default::default(), !watchers.is_empty());
        Self {
            plan,
            class,
            shelf,
            listeners,
            has_watchers,
            is_heard: has_watchers,
            mourners,
            tied: NONE,
            attached_in: 0,
        }
    }

    #[inline(always)]
    pub(super) fn listen(&mut self, reader: Reader) {
        self.listeners.push(reader);
        self.is_heard = true;
    }
}

/// Versions, and the indexes that have been asked for.
#[derive(Default)]
pub(super) struct Shelf {
    pub(super) log: Vec<VersionId>,
    /// So many of the first are known to be dead.
    dead: usize,
    indexes: Vec<Index>,
}

/// Where the versions that may fit a frame are.
#[derive(Clone, Copy)]
pub(super) struct Candidates {
    /// `List` stands for the log, if the shelf has used no index.
    pub(super) bucket: Bucket,
    /// How many of the lookup's first checks they are known to pass.
    pub(super) settled: usize,
}

const LOG: u32 = !LIST;

/// Why no more rows are filled.
pub(super) enum Stoppage {
    Done,
    Full,
    /// The next bucket has to be searched.
    Large,
}

impl Candidates {
    /// For a caller that does the checks itself.
    #[inline(always)]
    pub(super) fn unchecked(bucket: u32) -> Self {
        Self { bucket: Bucket::of(bucket), settled: usize::MAX }
    }

    #[inline(always)]
    pub(super) fn checks(self, lookup: &Lookup) -> &[Check] {
        lookup.checks.get(self.settled..).unwrap_or_default()
    }
}

impl Shelf {
    /// Adds a version. If none up to `floor` lives, and it has no others, it first forgets those.
    #[inline(always)]
    pub(super) fn push(&mut self, id: VersionId, floor: VersionId) {
        if self.is_below(floor) {
            self.log.clear();
            self.dead = 0;
        }
        self.log.push(id);
    }

    /// Replaces versions that are all dead by those that are wanted. Which those are is as good as random.
    #[inline(always)]
    pub(super) fn refill(&mut self, versions: impl Iterator<Item = (VersionId, bool)>) {
        self.log.clear();
        self.dead = 0;
        for (id, is_wanted) in versions {
            self.log.push(id);
            self.log.truncate(self.log.len() - usize::from(!is_wanted));
        }
    }

    #[inline(always)]
    pub(super) fn is_below(&self, floor: VersionId) -> bool {
        self.log.last().is_none_or(|&last| last <= floor)
    }

    /// The oldest living version.
    #[inline(always)]
    pub(super) fn oldest(&mut self, living: Living<'_>) -> Option<VersionId> {
        let first = *self.log.get(self.dead)?;
        if living.has(first) { Some(first) } else { self.skip_dead(living) }
    }

    #[inline(never)]
    fn skip_dead(&mut self, living: Living<'_>) -> Option<VersionId> {
        let Some(skipped) = self.log[self.dead..].iter().position(|&id| living.has(id)) else {
            self.log.clear();
            self.dead = 0;
            return None;
        };
        self.dead += skipped;
        Some(self.log[self.dead])
    }

    /// At least as many as live.
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.log.len() - self.dead
    }

    /// The versions that are newer than this one, living or not, newest first.
    #[inline(always)]
    pub(super) fn since(&self, seen: VersionId) -> impl Iterator<Item = VersionId> {
        self.log[self.dead..].iter().rev().copied().take_while(move |&id| id > seen)
    }

    #[inline(always)]
    pub(super) fn probe(&mut self, lookup: &Lookup, living: Living<'_>, frame: &Frame) -> Candidates {
        let (bucket, is_exact) = match self.log[self.dead..] {
            [] => (Bucket::Empty, false),
            [only] => (Bucket::One(only), false),
            _ if self.len() <= lookup.few => (Bucket::List(LOG), false),
            [.., last] => self.index(lookup, living, last).find(&lookup.key, living.words, frame),
        };
        Candidates { bucket, settled: if is_exact { lookup.settled } else { 0 } }
    }

    /// Finds the bucket of each row, and returns how many of the lookup's first checks that settles.
    #[inline(always)]
    pub(super) fn probe_all(
        &mut self,
        lookup: &Lookup,
        living: Living<'_>,
        frames: &mut Frames,
        buckets: &mut Lane<u32>,
    ) -> usize {
        let for_all = match self.log[self.dead..] {
            [] => Bucket::Empty,
            [.., last] if lookup.few != usize::MAX => {
                let are_exact = self.index(lookup, living, last).find_all(&lookup.key, living.words, frames, buckets);
                return if are_exact { lookup.settled } else { 0 };
            }
            [only] => Bucket::One(only),
            _ => Bucket::List(LOG),
        };
        buckets[..frames.len()].fill(for_all.bits());
        0
    }

    #[inline(always)]
    pub(super) fn has_large_index(&self, lookup: &Lookup) -> bool {
        self.indexes.get(lookup.index).is_some_and(Index::is_large)
    }

    /// Whether a bucket has more versions than this that are not in order, living or dead.
    #[inline(always)]
    pub(super) fn has_more_than(&self, count: usize, lookup: &Lookup, bucket: Bucket) -> bool {
        match bucket {
            Bucket::Empty | Bucket::One(_) => false,
            Bucket::List(LOG) => self.len() > count,
            Bucket::List(list) => self.indexes[lookup.index].lists[list as usize].recent.len() > count,
        }
    }

    /// The lookup's index, up to date with the `last` version of the log.
    #[inline(always)]
    fn index(&mut self, lookup: &Lookup, living: Living<'_>, last: VersionId) -> &Index {
        if self.indexes.len() <= lookup.index {
            self.add_indexes(lookup.index + 1);
        }
        let index = &mut self.indexes[lookup.index];
        if index.indexed < last {
            index.catch_up(&lookup.plan, &self.log, living);
        }
        index
    }

    /// Adds a row for each living version up to `newest` in the bucket of each stem, from this one on. Moves it to where
    /// that stops, and also returns how many versions were visited.
    #[inline(always)]
    pub(super) fn fill(
        &mut self,
        lookup: &Lookup,
        living: Living<'_>,
        newest: VersionId,
        buckets: &[u32],
        next_stem: &mut usize,
        frames: &mut Frames,
    ) -> (Stoppage, usize) {
        let (mut len, mut stem, mut listed) = (frames.len(), *next_stem, 0);
        let stoppage = loop {
            let Some(&bucket) = buckets.get(stem) else { break Stoppage::Done };
            let (ids, from) = match bucket.checked_sub(LIST) {
                None if len == MOST_ROWS => break Stoppage::Full,
                None => {
                    frames.put(len, stem, bucket);
                    (len, stem) = (len + usize::from(living.has_up_to(bucket, newest)), stem + 1);
                    continue;
                }
                Some(LOG) => (&mut self.log, self.dead),
                Some(list) => match &mut self.indexes[lookup.index].lists[list as usize] {
                    list if !lookup.limits.is_empty() && list.is_large(lookup.large) => break Stoppage::Large,
                    list => (&mut list.recent, 0),
                },
            };
            let (members, mut all_live) = (&ids[from..], true);
            if len + members.len() > MOST_ROWS {
                break if members.len() > MOST_ROWS { Stoppage::Large } else { Stoppage::Full };
            }
            for &id in members {
                let lives = living.has(id);
                frames.put(len, stem, id);
                all_live &= lives;
                len += usize::from(lives & (id <= newest));
            }
            (listed, stem) = (listed + members.len(), stem + 1);
            if !all_live {
                living.purge(ids, from);
            }
        };
        frames.set_len(len);
        (stoppage, listed + stem - std::mem::replace(next_stem, stem))
    }

    #[cold]
    fn add_indexes(&mut self, count: usize) {
        self.indexes.resize_with(count, Index::default);
    }

    /// Visits the living candidates that fit the frame, mostly from the newest on, until the visitor stops.
    #[inline(always)]
    pub(super) fn search(
        &mut self,
        lookup: &Lookup,
        candidates: Candidates,
        living: Living<'_>,
        frame: &mut Frame,
        mut stops: impl FnMut(VersionId) -> bool,
    ) -> Searched {
        let (checks, slot) = (candidates.checks(lookup), usize::from(lookup.slot) % MOST_SLOTS);
        let mut searched = Searched::default();
        let (ids, from) = match candidates.bucket {
            Bucket::Empty => return searched,
            Bucket::One(id) => {
                frame[slot] = id;
                return Searched {
                    visits: 1,
                    stopped: living.has(id) && Check::all(checks, living.words, frame) && stops(id),
                };
            }
            Bucket::List(LOG) => (&mut self.log, self.dead),
            Bucket::List(list) => {
                let list = &mut self.indexes[lookup.index].lists[list as usize];
                if !lookup.limits.is_empty() && list.is_large(lookup.large) {
                    let bound = bound(lookup, living.words, frame);
                    searched = list.search_ordered(&lookup.plan, living, bound, &mut |id| {
                        frame[slot] = id;
                        Check::all(checks, living.words, frame) && stops(id)
                    });
                    if searched.stopped {
                        return searched;
                    }
                }
                (&mut list.recent, 0)
            }
        };
        let mut has_dead = false;
        let mut rest = ids[from..].iter();
        while let Some(&id) = rest.next_back() {
            frame[slot] = id;
            if !living.has(id) {
                has_dead = true;
            } else if Check::all(checks, living.words, frame) && stops(id) {
                searched.stopped = true;
                break;
            }
        }
        let unvisited = from + rest.len();
        searched.visits += ids.len() - unvisited;
        if has_dead {
            living.purge(ids, unvisited);
        }
        searched
    }

    /// Writes the totals of the versions that fit the frame, and returns how many had to be visited for them.
    #[inline(always)]
    pub(super) fn totals(
        &mut self,
        lookup: &Lookup,
        functions: &[Function],
        living: Living<'_>,
        frame: &mut Frame,
    ) -> (Totals, usize) {
        let candidates = self.probe(lookup, living, frame);
        if let Bucket::List(list) = candidates.bucket
            && list != LOG
            && candidates.checks(lookup).is_empty()
            && lookup.plan.functions.is_some()
        {
            return self.indexes[lookup.index].lists[list as usize].totals(functions, living);
        }
        let mut totals = Totals::new(functions);
        let searched = self.search(lookup, candidates, living, frame, |id| {
            totals.add(functions, living.words, id);
            false
        });
        (totals, searched.visits)
    }

    /// Takes a version that has just died out of the totals that it is in.
    #[inline(always)]
    pub(super) fn withdraw(&mut self, plans: &[IndexPlan], words: &[Word], id: VersionId) {
        self.indexes.iter_mut().zip(plans).for_each(|(index, plan)| index.withdraw(plan, words, id));
    }

    /// Drops the indexes, and has the log rewritten.
    #[inline]
    pub(super) fn rewrite(&mut self, rewrite: impl FnOnce(&mut Vec<VersionId>)) {
        rewrite(&mut self.log);
        self.dead = 0;
        self.indexes.iter_mut().for_each(Index::clear);
    }
}

#[inline]
fn bound(lookup: &Lookup, words: &[Word], frame: &Frame) -> Position {
    let mut bound = [0; 2];
    for ((along, (limit, margin)), &(_, from_below)) in bound.iter_mut().zip(&lookup.limits).zip(&lookup.plan.axes) {
        *along = coordinate(limit.get(words, frame), from_below).saturating_sub(*margin);
    }
    bound
}
