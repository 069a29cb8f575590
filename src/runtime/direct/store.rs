//! Stores: the versions that pass one pattern, oldest first.
//!
//! A branch needs no queue of changes: it remembers the newest version that it has seen, and reads on from there.

use super::index::{Bucket, Index};
use super::list::{Living, Position, Searched, coordinate};
use super::totals::Totals;
use super::versions::{NONE, VersionId};
use crate::network::direct::{Check, Frame, Function, IndexPlan, Lookup, MOST_SLOTS, Slots, StoreId, Word};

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
}

impl Store {
    pub(super) fn new(plan: StoreId, has_watchers: bool) -> Self {
        let (shelf, listeners, mourners) = Default::default();
        Self { plan, shelf, listeners, has_watchers, is_heard: has_watchers, mourners, tied: NONE }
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
    settled: usize,
}

const LOG: u32 = u32::MAX;

impl Candidates {
    #[inline(always)]
    pub(super) fn checks(self, lookup: &Lookup) -> &[Check] {
        lookup.checks.get(self.settled..).unwrap_or_default()
    }
}

/// Where a lookup gets its candidates from.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// They are the same for any frame.
    Any(Bucket),
    Index(&'a Index),
}

impl Source<'_> {
    #[inline(always)]
    pub(super) fn candidates(self, lookup: &Lookup, words: &[Word], frame: &Frame) -> Candidates {
        let (bucket, is_exact) = match self {
            Self::Any(bucket) => (bucket, false),
            Self::Index(index) => index.find(&lookup.key, words, frame),
        };
        Candidates { bucket, settled: if is_exact { lookup.settled } else { 0 } }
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
        self.source(lookup, living).candidates(lookup, living.words, frame)
    }

    #[inline(always)]
    pub(super) fn source(&mut self, lookup: &Lookup, living: Living<'_>) -> Source<'_> {
        match self.log[self.dead..] {
            [] => Source::Any(Bucket::Empty),
            [only] => Source::Any(Bucket::One(only)),
            _ if self.len() <= lookup.few => Source::Any(Bucket::List(LOG)),
            [.., last] if self.indexes.get(lookup.index).is_some_and(|index| index.indexed >= last) => {
                Source::Index(&self.indexes[lookup.index])
            }
            _ => Source::Index(self.fresh_index(lookup, living)),
        }
    }

    #[inline(always)]
    fn fresh_index(&mut self, lookup: &Lookup, living: Living<'_>) -> &Index {
        if self.indexes.len() <= lookup.index {
            self.add_indexes(lookup.index + 1);
        }
        let index = &mut self.indexes[lookup.index];
        index.catch_up(&lookup.plan, &self.log, living);
        index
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
