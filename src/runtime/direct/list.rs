//! The versions of one bucket: searched for those that live, ordered for inequalities, and summed up.

use super::totals::Totals;
use super::versions::{VersionId, is_alive};
use crate::network::direct::{Classes, Function, IndexPlan, Word};

/// Tells the living versions from the dead.
#[derive(Clone, Copy)]
pub(super) struct Living<'a> {
    pub(super) words: &'a [Word],
    pub(super) class: Classes,
}

/// How a search went.
#[derive(Clone, Copy, Default)]
pub(super) struct Searched {
    pub(super) visits: usize,
    pub(super) stopped: bool,
}

impl Living<'_> {
    #[inline(always)]
    pub(super) fn has(self, id: VersionId) -> bool {
        is_alive(self.words, id, self.class)
    }

    /// Whether there is a version, and it lives and is not too new. That is often as good as random, so this does not
    /// branch: without a version it reads a word that means nothing.
    #[inline(always)]
    pub(super) fn has_up_to(self, id: VersionId, newest: VersionId) -> bool {
        (id.wrapping_sub(1) < newest) & self.has(id.max(1))
    }

    /// Removes the dead versions from a place on.
    #[inline(never)]
    pub(super) fn purge(self, ids: &mut Vec<VersionId>, from: usize) {
        let mut kept = from;
        for place in from..ids.len() {
            ids[kept] = ids[place];
            kept += usize::from(self.has(ids[place]));
        }
        ids.truncate(kept);
    }
}

/// A fact can pass a lookup's inequalities only if its position is at most the lookup's on both axes.
pub(super) type Position = [Word; 2];

pub(super) fn coordinate(word: Word, from_below: bool) -> Word {
    if from_below { !word } else { word }
}

struct Point {
    at: Position,
    /// The least second coordinate of this point and all before it.
    lowest: Word,
    id: VersionId,
}

#[derive(Default)]
pub(super) struct List {
    /// Those that are not in order.
    pub(super) recent: Vec<VersionId>,
    extras: Option<Box<Extras>>,
}

#[derive(Default)]
struct Extras {
    /// By their first coordinates.
    points: Vec<Point>,
    /// The visits that a fresh ordering would have spared.
    rent: usize,
    met_dead: bool,
    totals: Option<Totals>,
}

impl List {
    #[inline(always)]
    pub(super) fn push(&mut self, plan: &IndexPlan, id: VersionId, living: Living<'_>) {
        if self.recent.len() == self.recent.capacity() {
            living.purge(&mut self.recent, 0);
            self.recent.reserve(self.recent.len().max(6));
        }
        self.recent.push(id);
        if let Some(Extras { totals: Some(totals), .. }) = self.extras.as_deref_mut() {
            totals.add(plan.functions.as_deref().unwrap_or_default(), living.words, id);
        }
    }

    #[inline(always)]
    pub(super) fn withdraw(&mut self, functions: &[Function], words: &[Word], id: VersionId) {
        if let Some(Extras { totals: kept @ Some(_), .. }) = self.extras.as_deref_mut() {
            kept.take_if(|totals| !totals.withdraw(functions, words, id));
        }
    }

    /// The totals of the living versions, and how many had to be visited for them.
    #[inline(always)]
    pub(super) fn totals(&mut self, functions: &[Function], living: Living<'_>) -> (Totals, usize) {
        match self.extras.as_deref() {
            Some(Extras { totals: Some(totals), .. }) => (*totals, 0),
            _ => (self.sum_up(functions, living), self.recent.len()),
        }
    }

    #[inline(never)]
    fn sum_up(&mut self, functions: &[Function], living: Living<'_>) -> Totals {
        let mut totals = Totals::new(functions);
        living.purge(&mut self.recent, 0);
        self.recent.iter().for_each(|&id| totals.add(functions, living.words, id));
        *self.extras.get_or_insert_default().totals.insert(totals)
    }

    /// Visits the living versions that are in order and within the bound. Puts the others in order too, once searching
    /// through them has cost as much as that would.
    #[inline(never)]
    pub(super) fn search_ordered(
        &mut self,
        plan: &IndexPlan,
        living: Living<'_>,
        bound: Position,
        stops: &mut dyn FnMut(VersionId) -> bool,
    ) -> Searched {
        let (extras, mut searched) = (self.extras.get_or_insert_default(), Searched::default());
        extras.rent += self.recent.len().saturating_sub(2);
        if extras.rent > extras.points.len() / 2 + 4 * self.recent.len() {
            extras.order(plan, living, &mut self.recent);
        }
        let within = extras.points.partition_point(|point| point.at[0] <= bound[0]);
        for point in extras.points[..within].iter().rev().take_while(|point| point.lowest <= bound[1]) {
            searched.visits += 1;
            if point.at[1] > bound[1] {
                continue;
            } else if !living.has(point.id) {
                (extras.rent, extras.met_dead) = (extras.rent + 1, true);
            } else if stops(point.id) {
                searched.stopped = true;
                break;
            }
        }
        searched
    }

    /// Whether it is worth keeping in order, or is in order already.
    #[inline(always)]
    pub(super) fn is_large(&self, large: usize) -> bool {
        self.recent.len() > large || self.extras.is_some()
    }

    pub(super) fn clear(&mut self) {
        self.recent.clear();
        self.extras = None;
    }
}

impl Extras {
    #[inline(never)]
    fn order(&mut self, plan: &IndexPlan, living: Living<'_>, recent: &mut Vec<VersionId>) {
        let point = |id: VersionId| {
            let mut at = [0; 2];
            for (along, &(column, from_below)) in at.iter_mut().zip(&plan.axes) {
                *along = coordinate(living.words[(id + column) as usize], from_below);
            }
            Point { at, lowest: 0, id }
        };
        // Telling the dead costs a trip to each version, which only pays if searches have met some.
        if std::mem::take(&mut self.met_dead) {
            self.points.retain(|point| living.has(point.id));
        }
        self.points.extend(recent.drain(..).filter(|&id| living.has(id)).map(point));
        self.points.sort_by_key(|point| point.at[0]);
        let mut lowest = Word::MAX;
        for point in &mut self.points {
            lowest = lowest.min(point.at[1]);
            point.lowest = lowest;
        }
        self.rent = 0;
    }
}
