//! Following a route, depth first.

use super::batch::{FEW, Level};
use super::index::Bucket;
use super::list::Living;
use super::store::{Candidates, Shelf, Store};
use super::versions::{EVER, NONE, VersionId};
use crate::eval::Machine;
use crate::network::direct::{Accumulation, Check, Frame, Lookup, MOST_RESULTS, MOST_SLOTS, Slots, Step, Word};
use crate::value::Fault;

/// What searches use, kept to spare allocations.
#[derive(Default)]
pub(super) struct Scratch {
    pub(super) pending: Vec<VersionId>,
    pub(super) levels: Levels,
}

/// Those that are not in use. They are too large to move.
type Levels = Vec<Box<Level>>;

pub(super) struct Search<'a> {
    pub(super) machine: &'a mut Machine,
    pub(super) words: &'a mut [Word],
    pub(super) all_stores: &'a mut [Store],
    /// By place.
    pub(super) stores: &'a [u32; MOST_SLOTS],
    pub(super) past_gate: &'a [u32],
    /// By place, from the first that does not fill the match.
    pub(super) departed: &'a mut [Shelf],
    pub(super) facts: usize,
    pub(super) seen: VersionId,
    /// Newer versions than this are taken not to be there yet.
    pub(super) until: VersionId,
    /// The places whose new versions are dealt with apart, so that no match is found twice.
    pub(super) old: Slots,
    pub(super) found: &'a mut Vec<VersionId>,
    /// The versions that are yet to be followed: seeds, and above them those that fit each join on the way.
    pub(super) pending: &'a mut Vec<VersionId>,
    pub(super) levels: &'a mut Levels,
    /// The visits that have been charged for, and those since.
    pub(super) paid: usize,
    pub(super) visits: usize,
}

/// The ids above the first, up to the second.
type Ages = (VersionId, VersionId);

impl Search<'_> {
    #[inline(always)]
    pub(super) fn shelf(&mut self, place: usize, class: u32) -> (&mut Shelf, Living<'_>) {
        (&mut self.all_stores[self.stores[place % MOST_SLOTS] as usize].shelf, Living { words: self.words, class })
    }

    /// Adds every match that the steps lead to.
    pub(super) fn find(&mut self, steps: &[Step], frame: &mut Frame) -> Result<(), Fault> {
        let mut steps = steps.iter();
        while let Some(step) = steps.next() {
            let Step::Join(lookup) = step else { if self.passes(step, frame)? { continue } else { return Ok(()) } };
            let newest = self.newest_for(lookup);
            let (shelf, living) = self.shelf(lookup.place.into(), lookup.class);
            let candidates = shelf.probe(lookup, living, frame);
            self.visits += 1;
            match candidates.bucket {
                Bucket::Empty => return Ok(()),
                Bucket::One(id) if id <= newest && self.fits(lookup, candidates, id, frame) => {}
                Bucket::One(_) => return Ok(()),
                Bucket::List(_) => return self.find_from_each(lookup, candidates, newest, steps.as_slice(), frame),
            }
        }
        self.note(frame);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn note(&mut self, frame: &Frame) {
        // Copying a fixed number and dropping the rest is much quicker than copying just enough.
        const USUAL: usize = 4;
        let end = self.found.len() + self.facts;
        self.found.extend_from_slice(&frame[..USUAL]);
        if self.facts > USUAL {
            self.found.extend_from_slice(&frame[USUAL..]);
        }
        self.found.truncate(end);
    }

    /// The newest version that a join may take.
    #[inline(always)]
    pub(super) fn newest_for(&self, lookup: &Lookup) -> VersionId {
        if self.old & lookup.bit == 0 { self.until } else { self.seen }
    }

    #[inline(always)]
    fn fits(&self, lookup: &Lookup, candidates: Candidates, id: VersionId, frame: &mut Frame) -> bool {
        frame[usize::from(lookup.slot) % MOST_SLOTS] = id;
        Living { words: self.words, class: lookup.class }.has(id)
            && Check::all(candidates.checks(lookup), self.words, frame)
    }

    #[inline(never)]
    fn find_from_each(
        &mut self,
        lookup: &Lookup,
        candidates: Candidates,
        newest: VersionId,
        rest: &[Step],
        frame: &mut Frame,
    ) -> Result<(), Fault> {
        let (others, (shelf, _)) = (self.pending.len(), self.shelf(lookup.place.into(), lookup.class));
        if shelf.has_more_than(FEW + 1, lookup, candidates.bucket) {
            return self.find_from_many(lookup, candidates, rest, frame);
        }
        self.gather(lookup, candidates, false, (NONE, newest), frame);
        while self.next_pending(others, lookup.slot, frame) {
            if rest.is_empty() { self.note(frame) } else { self.find(rest, frame)? }
        }
        self.pay_now_and_then()
    }

    /// Moves a pending version into a slot, unless only `others` are left.
    #[inline(always)]
    pub(super) fn next_pending(&mut self, others: usize, slot: u8, frame: &mut Frame) -> bool {
        self.pending.len() > others && self.pending.pop().map(|id| frame[usize::from(slot) % MOST_SLOTS] = id).is_some()
    }

    /// Adds the candidates that fit to the pending versions.
    #[inline(always)]
    pub(super) fn gather(
        &mut self,
        lookup: &Lookup,
        candidates: Candidates,
        is_departed: bool,
        ages: Ages,
        frame: &mut Frame,
    ) {
        let (place, pending) = (usize::from(lookup.place), &mut *self.pending);
        let (shelf, class) = match is_departed {
            true => (&mut self.departed[place - self.facts], EVER),
            false => (&mut self.all_stores[self.stores[place % MOST_SLOTS] as usize].shelf, lookup.class),
        };
        let searched = shelf.search(lookup, candidates, Living { words: self.words, class }, frame, |id| {
            if ages.0 < id && id <= ages.1 {
                pending.push(id);
            }
            false
        });
        self.visits += searched.visits;
    }

    /// Whether a step that is no join lets the frame go on.
    #[inline(always)]
    fn passes(&mut self, step: &Step, frame: &mut Frame) -> Result<bool, Fault> {
        Ok(match step {
            Step::Exists(lookup, wanted) => self.exists(lookup, frame) == *wanted,
            Step::Check(checks) => Check::all(checks, self.words, frame),
            _ => self.passes_other(step, frame)?,
        })
    }

    #[inline(never)]
    fn passes_other(&mut self, step: &Step, frame: &mut Frame) -> Result<bool, Fault> {
        match step {
            Step::Accumulate(accumulation) => self.accumulate(accumulation, frame),
            Step::Quantifier { wanted, alternatives } => {
                for steps in alternatives {
                    if self.holds(steps, frame)? {
                        return Ok(*wanted);
                    }
                }
                return Ok(!wanted);
            }
            Step::Exists(..) | Step::Check(_) | Step::Join(_) => unreachable!("the callers take these themselves"),
        }
        Ok(true)
    }

    #[inline(always)]
    fn exists(&mut self, lookup: &Lookup, frame: &mut Frame) -> bool {
        let (shelf, living) = self.shelf(lookup.place.into(), lookup.class);
        let candidates = shelf.probe(lookup, living, frame);
        self.visits += 1;
        match candidates.bucket {
            Bucket::Empty => false,
            Bucket::One(id) => id <= self.until && self.fits(lookup, candidates, id, frame),
            Bucket::List(_) => self.any_fits(lookup, candidates, frame),
        }
    }

    #[inline(never)]
    pub(super) fn any_fits(&mut self, lookup: &Lookup, candidates: Candidates, frame: &mut Frame) -> bool {
        let until = self.until;
        let (shelf, living) = self.shelf(lookup.place.into(), lookup.class);
        let searched = shelf.search(lookup, candidates, living, frame, |id| id <= until);
        self.visits += searched.visits;
        searched.stopped
    }

    #[inline(always)]
    fn accumulate(&mut self, Accumulation { lookup, functions, results }: &Accumulation, frame: &mut Frame) {
        let (shelf, living) = self.shelf(lookup.place.into(), lookup.class);
        let (totals, visits) = shelf.totals(lookup, functions, living, frame);
        self.words[*results as usize..][..MOST_RESULTS].copy_from_slice(&totals.0);
        frame[usize::from(lookup.slot) % MOST_SLOTS] = *results;
        self.visits += visits + 1;
    }

    /// Whether the steps can be followed to their end.
    pub(super) fn holds(&mut self, steps: &[Step], frame: &mut Frame) -> Result<bool, Fault> {
        for (step, taken) in steps.iter().zip(1..) {
            if let Step::Join(lookup) = step {
                let (others, until) = (self.pending.len(), self.until);
                let (shelf, living) = self.shelf(lookup.place.into(), lookup.class);
                let candidates = shelf.probe(lookup, living, frame);
                self.visits += 1;
                match candidates.bucket {
                    Bucket::One(id) if id <= until && self.fits(lookup, candidates, id, frame) => continue,
                    Bucket::Empty | Bucket::One(_) => return Ok(false),
                    Bucket::List(_) => self.gather(lookup, candidates, false, (NONE, until), frame),
                }
                return self.any_pending(others, lookup.slot, frame, |this, frame| this.holds(&steps[taken..], frame));
            } else if !self.passes(step, frame)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether they could when the branch was last reached, with the same totals as now.
    pub(super) fn held(&mut self, steps: &[Step], frame: &mut Frame) -> Result<bool, Fault> {
        for (step, taken) in steps.iter().zip(1..) {
            let (old, new) = ((NONE, self.seen), (self.seen, VersionId::MAX));
            let goes_on = match step {
                Step::Join(lookup) => {
                    let others = self.pending.len();
                    self.gather_all(lookup, false, old, frame);
                    self.gather_all(lookup, true, old, frame);
                    let rest_held = |this: &mut Self, frame: &mut Frame| this.held(&steps[taken..], frame);
                    return self.any_pending(others, lookup.slot, frame, rest_held);
                }
                Step::Exists(lookup, wanted) => self.any_aged_or_departed(lookup, old, frame) == *wanted,
                Step::Accumulate(accumulation) => {
                    !self.any_aged_or_departed(&accumulation.lookup, new, frame) && self.passes(step, frame)?
                }
                Step::Check(checks) => Check::all(checks, self.words, frame),
                Step::Quantifier { wanted, alternatives } => {
                    let mut verdicts = alternatives.iter().map(|steps| self.held(steps, frame));
                    verdicts.find(|verdict| !matches!(verdict, Ok(false))).transpose()?.is_some() == *wanted
                }
            };
            if !goes_on {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a living version of these ages fits the frame, or one that has departed.
    fn any_aged_or_departed(&mut self, lookup: &Lookup, ages: Ages, frame: &mut Frame) -> bool {
        let (place, words) = (usize::from(lookup.place), &*self.words);
        let present = (&mut self.all_stores[self.stores[place] as usize].shelf, lookup.class, ages);
        let departed = (&mut self.departed[place - self.facts], EVER, (NONE, self.seen));
        [present, departed].into_iter().any(|(shelf, class, (after, until))| {
            let living = Living { words, class };
            let candidates = shelf.probe(lookup, living, frame);
            let searched = shelf.search(lookup, candidates, living, frame, |id| after < id && id <= until);
            self.visits += searched.visits + 1;
            searched.stopped
        })
    }

    #[inline(never)]
    fn gather_all(&mut self, lookup: &Lookup, is_departed: bool, ages: Ages, frame: &mut Frame) {
        let (shelf, living) = match is_departed {
            true => {
                (&mut self.departed[usize::from(lookup.place) - self.facts], Living { words: self.words, class: EVER })
            }
            false => self.shelf(lookup.place.into(), lookup.class),
        };
        let candidates = shelf.probe(lookup, living, frame);
        self.visits += 1;
        self.gather(lookup, candidates, is_departed, ages, frame);
    }

    #[inline(always)]
    fn any_pending(
        &mut self,
        others: usize,
        slot: u8,
        frame: &mut Frame,
        holds: impl Fn(&mut Self, &mut Frame) -> Result<bool, Fault>,
    ) -> Result<bool, Fault> {
        self.pay_now_and_then()?;
        while self.next_pending(others, slot, frame) {
            if holds(self, frame)? {
                self.pending.truncate(others);
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(always)]
    pub(super) fn pay_now_and_then(&mut self) -> Result<(), Fault> {
        const VISITS_BETWEEN_CHECKS: usize = 4096;
        if self.visits < VISITS_BETWEEN_CHECKS { Ok(()) } else { self.pay_and_check_memory() }
    }

    /// A cross product can exhaust the memory with no firing.
    #[cold]
    fn pay_and_check_memory(&mut self) -> Result<(), Fault> {
        self.pay()?;
        self.machine.heap.ensure_room(2 * size_of_val(&self.found[..]) + size_of_val(self.words))
    }

    #[inline(always)]
    pub(super) fn pay(&mut self) -> Result<(), Fault> {
        self.paid += self.visits;
        self.machine.burn(std::mem::take(&mut self.visits) as u64)
    }
}
