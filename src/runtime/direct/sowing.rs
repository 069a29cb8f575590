//! Finding the new matches of a branch, by a search from each version that has come or gone: the *seeds*.

use std::convert::Infallible;

use super::list::Living;
use super::search::Search;
use super::versions::{NONE, VersionId};
use super::waiting::{self, frame_of};
use crate::network::direct::{DirectPlan, Place, Slots, each};
use crate::value::Fault;

pub(super) struct Sowing<'a> {
    pub(super) search: Search<'a>,
    pub(super) plan: &'a DirectPlan,
    /// The newest version at each moment at which the branch would have been reached, if this stands for several.
    pub(super) marks: &'a [VersionId],
    /// Where the new matches start.
    pub(super) start: usize,
    pub(super) sown: usize,
    /// From earlier searches.
    pub(super) debt: usize,
    pub(super) patience: usize,
}

/// The most debt that a branch may have. Building its nodes costs something for each fact, so it grows with those.
#[inline(always)]
pub(super) fn ceiling(patience: usize, words: usize) -> usize {
    patience * (patience + words / 64) / 4
}

impl Sowing<'_> {
    /// The visits that the seeds and the matches have not made up for.
    #[inline(always)]
    pub(super) fn debt(&self) -> usize {
        let credit = self.patience * (self.sown + self.search.found.len() - self.start);
        (self.debt + self.search.paid + self.search.visits).saturating_sub(credit)
    }

    #[inline(always)]
    pub(super) fn is_in_debt(&self) -> bool {
        self.debt() > 0 && self.debt() > ceiling(self.patience, self.search.words.len())
    }

    /// Adds the living versions of a place that are newer than `seen` to the seeds.
    #[inline(always)]
    fn take_arrivals(&mut self, store: u32, place: &Place, seen: VersionId) {
        let Search { all_stores, words, pending, until, .. } = &mut self.search;
        let living = Living { words, class: place.class };
        for id in all_stores[store as usize].shelf.since(seen) {
            if id <= *until && living.has(id) {
                pending.push(id);
            }
        }
    }

    /// Follows a place's route from each seed. If it `may_give_up`, does so once the debt is too high, and says no.
    #[inline(always)]
    fn sow(&mut self, place: &Place, may_give_up: bool) -> Result<bool, Fault> {
        while !self.search.pending.is_empty() {
            // The first few are tried apart, so that a route that is very dear is soon given up.
            let others = self.search.pending.len().saturating_sub(16 + 3 * self.sown.min(80));
            self.sown += self.search.pending.len() - others;
            self.search.find_from_seeds(others, place.seed, &place.route)?;
            if self.search.visits + self.search.paid > self.patience * self.sown && may_give_up && self.is_in_debt() {
                self.search.pending.clear();
                return Ok(false);
            }
            self.search.pay_now_and_then()?;
        }
        Ok(true)
    }

    #[inline(always)]
    fn put_in_order(&mut self) {
        match self.marks {
            [] | [_] => waiting::sort(self.search.found, self.start, self.plan.facts),
            marks => waiting::sort_by_marks(&mut self.search.found[self.start..], self.plan.facts, marks),
        }
    }

    /// Finds every match there is, from all the facts of one place.
    #[inline(always)]
    pub(super) fn everything(&mut self, place: usize) -> Result<(), Fault> {
        self.take_arrivals(self.search.stores[place], &self.plan.places[place], NONE);
        self.sow(&self.plan.places[place], false)?;
        self.put_in_order();
        Ok(())
    }

    /// Finds the matches that the changes bring about, and says whether it got to the end.
    #[inline(always)]
    pub(super) fn changes(&mut self, touched: Slots, has_departures: bool) -> Result<bool, Fault> {
        let (plan, seen) = (self.plan, self.search.seen);
        if has_departures {
            self.search.departed.iter_mut().for_each(|shelf| shelf.log.sort_unstable());
        }
        for number in each(touched & plan.fact_places) {
            let (place, past_gate) = (&plan.places[number], self.search.past_gate.get(number));
            self.take_arrivals(*past_gate.unwrap_or(&self.search.stores[number]), place, seen);
            // Behind a gate the seed is the newest fact of the match, whatever its place.
            self.search.old = if past_gate.is_some() { 0 } else { (1 << number) - 1 };
            if !self.sow(place, true)? {
                return Ok(false);
            }
        }
        let inner = (touched & plan.helped_by_arrival | if has_departures { !0 } else { 0 }) & plan.inner_places;
        if inner != 0 {
            return self.inner_changes(inner);
        }
        self.put_in_order();
        if plan.gated_places != 0 && (touched & plan.gated_places).count_ones() > 1 {
            self.drop_repeats(self.start);
        }
        Ok(true)
    }

    /// Goes on with the places inside `not`, `exists` and `accumulate`. Their seeds may lead to one match many times.
    #[inline(never)]
    fn inner_changes(&mut self, places: Slots) -> Result<bool, Fault> {
        let (plan, start) = (self.plan, self.start);
        self.search.old = Slots::MAX;
        for number in each(places) {
            let (place, before) = (&plan.places[number], self.search.found.len());
            if plan.helped_by_arrival >> number & 1 == 1 {
                self.take_arrivals(self.search.stores[number], place, self.search.seen);
            }
            if place.helped_by_departure {
                self.search.pending.extend_from_slice(&self.search.departed[number - plan.facts].log);
            }
            place.telling.into_iter().for_each(|column| self.thin_out(column));
            if !self.sow(place, true)? {
                return Ok(false);
            }
            if !place.finds_only_new {
                self.sort_out(before);
                self.keep_only_new(before)?;
            }
        }
        self.sort_out(start);
        Ok(true)
    }

    /// Keeps one of the seeds that agree in a column. Seeds that are not caught only cost time.
    fn thin_out(&mut self, column: u32) {
        const RECENT: usize = 256;
        let Search { words, pending, .. } = &mut self.search;
        if pending.len() > 2 {
            let mut recent = [NONE; RECENT];
            let word = |id: VersionId| words[(id + column) as usize];
            pending.retain(|&id| {
                let last = std::mem::replace(&mut recent[word(id) as usize % RECENT], id);
                last == NONE || word(last) != word(id)
            });
        }
    }

    /// Puts the matches from `start` on in order, each once.
    fn sort_out(&mut self, start: usize) {
        waiting::sort(self.search.found, start, self.plan.facts);
        self.drop_repeats(start);
    }

    fn drop_repeats(&mut self, start: usize) {
        let is_first =
            |this: &[_], kept: &[_]| Ok::<_, Infallible>(kept.len() == start || !waiting::ends_with(kept, this));
        let Ok(()) = waiting::retain(self.search.found, start, self.plan.facts, is_first);
    }

    /// Drops the matches from `start` on that held when the branch was last reached.
    fn keep_only_new(&mut self, start: usize) -> Result<(), Fault> {
        let mut found = std::mem::take(self.search.found);
        let result = waiting::retain(&mut found, start, self.plan.facts, |versions, _| {
            self.search.pay_now_and_then()?;
            Ok(versions.iter().any(|&id| id > self.search.seen)
                || !self.search.held(&self.plan.screen, &mut frame_of(versions))?)
        });
        *self.search.found = found;
        result
    }

    /// Finds the same matches as [`Sowing::changes`], at the cost of building the branch's nodes from nothing.
    #[cold]
    pub(super) fn start_afresh(&mut self) -> Result<(), Fault> {
        self.search.found.truncate(self.start);
        self.search.old = 0;
        self.everything(0)?;
        self.keep_only_new(self.start)
    }
}
