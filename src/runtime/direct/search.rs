//! Following a route, depth first.

use super::list::Living;
use super::store::{Question, Shelf};
use super::versions::{EVER, VersionId, Versions};
use super::{StoreRef, Stores};
use crate::eval::Machine;
use crate::network::Network;
use crate::network::direct::{Check, Frame, Function, Lookup, MOST_SLOTS, Slots, Step};
use crate::value::Fault;

/// What a search is after.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// Every match.
    Matches,
    /// Whether the steps can be followed to their end.
    Now,
    /// Whether they could when the branch was last reached, with the same totals as now.
    Before,
}

/// Which of a place's versions to look at.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Among {
    Living,
    /// Those that live, and that the branch has seen.
    Old,
    New,
    /// Those that the branch has seen, and that have died since.
    Departed,
}

pub(super) struct Search<'a> {
    pub(super) network: &'a Network,
    pub(super) machine: &'a mut Machine,
    pub(super) versions: &'a mut Versions,
    pub(super) all_stores: &'a mut Stores,
    /// By place.
    pub(super) stores: &'a [Option<StoreRef>; MOST_SLOTS],
    /// By place, from the first that does not fill the match.
    pub(super) departed: &'a mut [Shelf],
    pub(super) facts: usize,
    pub(super) seen: VersionId,
    /// The places whose new versions are dealt with apart, so that no match is found twice.
    pub(super) old: Slots,
    pub(super) found: &'a mut Vec<VersionId>,
    /// The versions that fit each join on the way, and are yet to be followed.
    pub(super) candidates: &'a mut Vec<VersionId>,
    pub(super) visits: usize,
    /// How many of the visits have been charged for.
    pub(super) paid: usize,
}

impl Search<'_> {
    /// Says whether it got to the end of the steps. A search for matches notes each, and says no.
    pub(super) fn follow(&mut self, mut steps: &[Step], frame: &mut Frame, aim: Aim) -> Result<bool, Fault> {
        while let [step, rest @ ..] = steps {
            steps = rest;
            let goes_on = match step {
                Step::Check(checks) => Check::all(checks, self.versions.words(), frame),
                Step::Quantifier { wanted, alternatives } => self.any_holds(alternatives, frame, aim)? == *wanted,
                Step::Accumulate(lookup, functions) => self.accumulate(lookup, functions, frame, aim),
                Step::Join(lookup) if rest.is_empty() && aim != Aim::Matches => self.exists(lookup, frame, aim),
                Step::Join(lookup) => {
                    let (others, slot) = (self.candidates.len(), usize::from(lookup.slot) % MOST_SLOTS);
                    self.gather_for(lookup, frame, aim);
                    // The last candidate needs no call of its own, and mostly there is just one.
                    while self.candidates.len() > others + 1 {
                        frame[slot] = self.candidates.pop().unwrap_or_default();
                        if self.follow(rest, frame, aim)? {
                            self.candidates.truncate(others);
                            return Ok(true);
                        }
                        self.pay_now_and_then()?;
                    }
                    let has_one = self.candidates.len() > others;
                    self.candidates.pop_if(|_| has_one).map(|id| frame[slot] = id).is_some()
                }
            };
            if !goes_on {
                return Ok(false);
            }
        }
        if aim == Aim::Matches {
            self.found.extend(frame[..self.facts].iter().copied());
        }
        Ok(aim != Aim::Matches)
    }

    #[inline(always)]
    fn any_holds(&mut self, alternatives: &[Box<[Step]>], frame: &mut Frame, aim: Aim) -> Result<bool, Fault> {
        let aim = if aim == Aim::Matches { Aim::Now } else { aim };
        for steps in alternatives {
            let holds = match &steps[..] {
                [Step::Join(lookup)] => self.exists(lookup, frame, aim),
                _ => self.follow(steps, frame, aim)?,
            };
            if holds {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(always)]
    fn exists(&mut self, lookup: &Lookup, frame: &mut Frame, aim: Aim) -> bool {
        match aim {
            Aim::Before => self.any(lookup, frame, Among::Old) || self.any(lookup, frame, Among::Departed),
            _ => self.any(lookup, frame, Among::Living),
        }
    }

    #[inline(always)]
    fn gather_for(&mut self, lookup: &Lookup, frame: &mut Frame, aim: Aim) {
        let is_old = aim == Aim::Before || (aim == Aim::Matches && self.old >> lookup.place & 1 == 1);
        self.gather(lookup, frame, if is_old { Among::Old } else { Among::Living });
        if aim == Aim::Before {
            self.gather(lookup, frame, Among::Departed);
        }
    }

    #[inline(never)]
    fn any(&mut self, lookup: &Lookup, frame: &mut Frame, among: Among) -> bool {
        self.look_up(lookup, frame, among, |_, _| true)
    }

    #[inline(never)]
    fn gather(&mut self, lookup: &Lookup, frame: &mut Frame, among: Among) {
        self.look_up(lookup, frame, among, |candidates, id| {
            candidates.push(id);
            false
        });
    }

    #[inline(always)]
    fn look_up(
        &mut self,
        lookup: &Lookup,
        frame: &mut Frame,
        among: Among,
        stops: impl Fn(&mut Vec<VersionId>, VersionId) -> bool,
    ) -> bool {
        let (place, candidates) = (usize::from(lookup.place), &mut *self.candidates);
        let store = self.all_stores.of(self.stores, place);
        let plans = &self.network.stores.plans[store.plan.0 as usize].indexes;
        let (shelf, class) = match among {
            Among::Departed => (&mut self.departed[place - self.facts], EVER),
            _ => (&mut store.shelf, lookup.class),
        };
        let after = if among == Among::New { self.seen } else { 0 };
        let until = if among == Among::Old { self.seen } else { VersionId::MAX };
        let living = Living { words: self.versions.words(), class };
        let question = Question { lookup, plans, living, tuning: &self.network.tuning };
        let searched = shelf.search(question, frame, |id| after < id && id <= until && stops(candidates, id));
        self.visits += searched.visits;
        searched.stopped
    }

    #[inline(never)]
    fn accumulate(&mut self, lookup: &Lookup, functions: &[Function], frame: &mut Frame, aim: Aim) -> bool {
        if aim == Aim::Before && (self.any(lookup, frame, Among::New) || self.any(lookup, frame, Among::Departed)) {
            return false;
        }
        let store = self.all_stores.of(self.stores, lookup.place.into());
        let plans = &self.network.stores.plans[store.plan.0 as usize].indexes;
        let living = Living { words: self.versions.words(), class: lookup.class };
        let question = Question { lookup, plans, living, tuning: &self.network.tuning };
        let (totals, visits) = store.shelf.totals(question, functions, frame);
        frame[usize::from(lookup.slot) % MOST_SLOTS] = self.versions.add_loose(&totals.0);
        self.visits += visits + 1;
        true
    }

    #[inline(always)]
    pub(super) fn pay_now_and_then(&mut self) -> Result<(), Fault> {
        const VISITS_BETWEEN_CHECKS: usize = 4096;
        if self.visits - self.paid < VISITS_BETWEEN_CHECKS {
            return Ok(());
        }
        self.pay()?;
        // A cross product can exhaust the memory with no firing.
        self.machine.heap.ensure_room(2 * size_of_val(&self.found[..]) + self.versions.bytes())
    }

    #[inline(always)]
    pub(super) fn pay(&mut self) -> Result<(), Fault> {
        self.machine.burn((self.visits - std::mem::replace(&mut self.paid, self.visits)) as u64)
    }
}
