//! Stores: the versions that pass one pattern, oldest first.
//!
//! A branch needs no queue of changes: it remembers the newest version that it has seen, and reads on from there.

use super::BranchRef;
use super::index::{self, Found, Index};
use super::list::{Living, Position, Searched, coordinate};
use super::totals::Totals;
use super::versions::{NONE, VersionId};
use crate::network::Tuning;
use crate::network::direct::{Check, Frame, Function, IndexPlan, Lookup, MOST_SLOTS, StoreId, Word};

/// One place of one branch.
pub(super) type Reader = (BranchRef, u8);

pub(super) struct Store {
    pub(super) plan: StoreId,
    pub(super) shelf: Shelf,
    /// Those that the next fact must make dirty. One is enough, so that ends the subscription.
    pub(super) listeners: Vec<Reader>,
    /// Whether the branches that sleep on it from the start have yet to join the listeners.
    pub(super) has_watchers: bool,
    /// Those that must hear of each fact that goes. The versions up to `tied` are tied to the store for their sake.
    pub(super) mourners: Vec<Reader>,
    pub(super) tied: VersionId,
}

/// Versions, and the indexes that have been asked for.
#[derive(Default)]
pub(super) struct Shelf {
    pub(super) log: Vec<VersionId>,
    /// So many of the first are known to be dead.
    dead: usize,
    /// The count of deaths when it was last tidied.
    tidied: u64,
    indexes: Vec<Index>,
}

/// What a search of a shelf goes by.
#[derive(Clone, Copy)]
pub(super) struct Question<'a> {
    pub(super) lookup: &'a Lookup,
    /// The plans of the store's indexes.
    pub(super) plans: &'a [IndexPlan],
    pub(super) living: Living<'a>,
    pub(super) tuning: &'a Tuning,
}

impl Shelf {
    /// Going through so few is quicker than an index.
    const FEW: usize = 6;

    /// Makes sure that the first and the last version live, and returns all that may.
    #[inline(always)]
    pub(super) fn tidy(&mut self, living: Living<'_>, deaths: u64) -> &[VersionId] {
        if std::mem::replace(&mut self.tidied, deaths) != deaths {
            self.trim(living);
        }
        &self.log[self.dead..]
    }

    #[inline]
    fn trim(&mut self, living: Living<'_>) {
        while self.log.len() > self.dead && self.log.pop_if(|id| !living.has(*id)).is_some() {}
        self.dead += self.log[self.dead..].iter().take_while(|&&id| !living.has(id)).count();
        if self.dead > 0 && self.dead >= self.log.len() / 2 {
            self.log.drain(..std::mem::take(&mut self.dead));
        }
    }

    /// The versions that are newer than this one, living or not.
    #[inline(always)]
    pub(super) fn since(&self, seen: VersionId) -> &[VersionId] {
        &self.log[self.log.iter().rposition(|&id| id <= seen).map_or(0, |last| last + 1)..]
    }

    /// The bucket for the frame, if the lookup has an index and the shelf is long enough to need it.
    #[inline(always)]
    fn bucket<'s>(
        indexes: &'s mut Vec<Index>,
        log: &[VersionId],
        question: Question<'_>,
        frame: &Frame,
    ) -> Option<Found<'s>> {
        let Question { lookup, plans, living, tuning } = question;
        let few = Self::FEW.min(tuning.order_from as usize);
        let place = lookup.index.filter(|_| log.len() > few && tuning.join_indexes)? as usize;
        if indexes.len() <= place {
            indexes.resize_with(place + 1, Index::default);
        }
        let index = &mut indexes[place];
        if log[log.len() - 1] > index.indexed {
            index.catch_up(&plans[place], log, living);
        }
        Some(index.find(index::key(lookup.key.iter().map(|term| term.get(living.words, frame)))))
    }

    /// Visits the living versions that fit the frame, mostly from the newest on, until the visitor stops.
    #[inline(always)]
    pub(super) fn search(
        &mut self,
        question: Question<'_>,
        frame: &mut Frame,
        mut stops: impl FnMut(VersionId) -> bool,
    ) -> Searched {
        let Question { lookup, living, .. } = question;
        let bucket = Self::bucket(&mut self.indexes, &self.log, question, frame);
        let checks = &lookup.checks[if bucket.is_some() { lookup.settled } else { 0 }..];
        let mut visit = |frame: &mut Frame, id| {
            frame[usize::from(lookup.slot) % MOST_SLOTS] = id;
            Check::all(checks, living.words, frame) && stops(id)
        };
        let (ids, ordered) = match bucket {
            Some(Found::Nothing) => return Searched { visits: 1, stopped: false },
            Some(Found::One(id)) => return Searched { visits: 1, stopped: living.has(id) && visit(frame, id) },
            Some(Found::Many(list)) => {
                let mut ordered = Searched::default();
                if !lookup.limits.is_empty() && list.is_large(question.tuning.order_from as usize / 8) {
                    let plan = &question.plans[lookup.index.unwrap_or(0) as usize];
                    let bound = bound(lookup, plan, living.words, frame);
                    ordered = list.search_ordered(plan, living, bound, |id| visit(frame, id));
                    if ordered.stopped {
                        return ordered;
                    }
                }
                (&mut list.recent, ordered.visits)
            }
            None => {
                let searched = living.search(&mut self.log, |id| visit(frame, id));
                self.dead = if searched.stopped { self.dead } else { 0 };
                return searched;
            }
        };
        let searched = living.search(ids, |id| visit(frame, id));
        Searched { visits: searched.visits + ordered, ..searched }
    }

    /// The totals of the versions that fit the frame, and how many had to be visited for them.
    #[inline]
    pub(super) fn totals(
        &mut self,
        question: Question<'_>,
        functions: &[Function],
        frame: &mut Frame,
    ) -> (Totals, usize) {
        let Question { lookup, living, .. } = question;
        if lookup.checks.len() == lookup.settled
            && let Some(Found::Many(list)) = Self::bucket(&mut self.indexes, &self.log, question, frame)
        {
            let (totals, visits) = list.totals(functions, living);
            return (Totals(totals.0[..].into()), visits);
        }
        let mut totals = Totals::new(functions);
        let searched = self.search(question, frame, |id| {
            totals.add(functions, living.words, id);
            false
        });
        (totals, searched.visits)
    }

    /// Takes a version that has just died out of the totals that it is in.
    #[inline]
    pub(super) fn withdraw(&mut self, plans: &[IndexPlan], words: &[Word], id: VersionId) {
        self.indexes.iter_mut().zip(plans).for_each(|(index, plan)| index.withdraw(plan, words, id));
    }

    /// Drops the indexes, and has the log rewritten.
    pub(super) fn rewrite(&mut self, rewrite: impl FnOnce(&mut Vec<VersionId>)) {
        rewrite(&mut self.log);
        self.dead = 0;
        self.indexes.iter_mut().for_each(Index::clear);
    }
}

#[inline]
fn bound(lookup: &Lookup, plan: &IndexPlan, words: &[Word], frame: &Frame) -> Position {
    let mut bound = [0; 2];
    for ((along, (limit, margin)), &(_, from_below)) in bound.iter_mut().zip(&lookup.limits).zip(&plan.axes) {
        *along = coordinate(limit.get(words, frame), from_below).saturating_sub(*margin);
    }
    bound
}

impl Store {
    pub(super) fn new(plan: StoreId, has_watchers: bool) -> Self {
        Self { plan, shelf: Shelf::default(), listeners: Vec::new(), has_watchers, mourners: Vec::new(), tied: NONE }
    }
}
