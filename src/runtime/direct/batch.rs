//! Following a route with many frames at once, a step at a time.
//!
//! A step then finds its store and its index once for all of them, and the processor waits for many facts at a time.
//! The matches come out in the same order as from [`Search::find`].

use std::ops::Range;

use super::index::{Bucket, Index};
use super::list::Living;
use super::search::Search;
use super::store::{Candidates, Source};
use super::versions::{NONE, VersionId};
use crate::network::direct::{Check, Frame, Lookup, MOST_SLOTS, Step};
use crate::value::Fault;

/// So many frames stay in the processor's nearest cache.
const MOST_FRAMES: usize = 96;

impl Search<'_> {
    /// Follows the steps with each pending version but for `others`, in a slot of the frame.
    #[inline(always)]
    pub(super) fn find_from_pending(
        &mut self,
        others: usize,
        slot: u8,
        steps: &[Step],
        frame: &mut Frame,
    ) -> Result<(), Fault> {
        if self.pending.len() > others + 2 && !steps.is_empty() {
            let start = self.frames.len();
            self.spread(others, slot, frame, start, steps)?;
            return self.find_all(steps, start);
        }
        while self.next_pending(others, slot, frame) {
            if steps.is_empty() { self.note(frame) } else { self.find(steps, frame)? }
        }
        Ok(())
    }

    /// Adds a frame for each pending version but for `others`. Whenever there are many from `start` on, follows them.
    #[inline(always)]
    fn spread(&mut self, others: usize, slot: u8, frame: &Frame, start: usize, steps: &[Step]) -> Result<(), Fault> {
        loop {
            let (first, from) = (self.frames.len(), others.max(self.pending.len().saturating_sub(MOST_FRAMES)));
            self.frames.resize(first + self.pending.len() - from, *frame);
            for (frame, &id) in self.frames[first..].iter_mut().zip(self.pending[from..].iter().rev()) {
                frame[usize::from(slot) % MOST_SLOTS] = id;
            }
            self.pending.truncate(from);
            if self.frames.len() < start + MOST_FRAMES {
                return Ok(());
            }
            self.find_all(steps, start)?;
        }
    }

    /// Follows the steps with the frames from `start` on, and removes those.
    #[inline(never)]
    fn find_all(&mut self, mut steps: &[Step], start: usize) -> Result<(), Fault> {
        let mut these = start..self.frames.len();
        while !these.is_empty() {
            match steps {
                [Step::Join(lookup), rest @ ..] => self.step_all::<true>(lookup, true, these.clone(), rest)?,
                [Step::Exists(lookup, wanted), rest @ ..] => {
                    self.step_all::<false>(lookup, *wanted, these.clone(), rest)?
                }
                [] => these.clone().for_each(|place| self.note_frame(place)),
                _ => these.clone().try_for_each(|place| self.find(steps, &mut { self.frames[place] }))?,
            }
            (these, steps) = (these.end..self.frames.len(), steps.get(1..).unwrap_or_default());
        }
        self.frames.truncate(start);
        self.pay_now_and_then()
    }

    #[inline(always)]
    fn note_frame(&mut self, place: usize) {
        super::search::note(self.found, self.facts, &self.frames[place]);
    }

    /// Takes these frames through a join, or through a test of whether a fact exists, and adds those that come out.
    #[inline(always)]
    fn step_all<const IS_JOIN: bool>(
        &mut self,
        lookup: &Lookup,
        wanted: bool,
        mut these: Range<usize>,
        rest: &[Step],
    ) -> Result<(), Fault> {
        let (end, newest) = (these.end, if IS_JOIN { self.newest_for(lookup) } else { self.until });
        self.visits += these.len();
        while let Some((place, candidates)) = self.step_simple(lookup, wanted, newest, &mut these) {
            let mut frame = self.frames[place];
            if IS_JOIN {
                let others = self.pending.len();
                self.gather(lookup, candidates, false, (NONE, newest), &mut frame);
                self.spread(others, lookup.slot, &frame, end, rest)?;
            } else if self.any_fits(lookup, candidates, &mut frame) == wanted {
                self.frames.push(frame);
            }
        }
        Ok(())
    }

    /// Does the frames that have one candidate or none, up to the first that has more.
    #[inline(always)]
    fn step_simple(
        &mut self,
        lookup: &Lookup,
        wanted: bool,
        newest: VersionId,
        these: &mut Range<usize>,
    ) -> Option<(usize, Candidates)> {
        let shelf = &mut self.all_stores[self.stores[usize::from(lookup.place) % MOST_SLOTS] as usize].shelf;
        let (living, slot) = (Living { words: self.words, class: lookup.class }, usize::from(lookup.slot) % MOST_SLOTS);
        let (source, frames) = (shelf.source(lookup, living), &mut *self.frames);
        let exact =
            if let Source::Index(index) = source { Some(index).filter(|index| index.is_mostly_unique()) } else { None };
        loop {
            if let Some(index) = exact {
                step_exact(index, lookup, living, (wanted, newest), frames, these);
            }
            let place = these.next()?;
            let frame = &mut frames[place];
            let candidates = source.candidates(lookup, living.words, frame);
            let fits = match candidates.bucket {
                Bucket::Empty => false,
                Bucket::One(id) => {
                    frame[slot] = id;
                    id <= newest && living.has(id) && Check::all(candidates.checks(lookup), living.words, frame)
                }
                Bucket::List(_) => return Some((place, candidates)),
            };
            if fits == wanted {
                let frame = *frame;
                frames.push(frame);
            }
        }
    }
}

/// Does the frames whose keys settle on one candidate or none, up to the first that does not. Which frames get through is
/// often as good as random, so nothing here branches on that.
#[inline(never)]
fn step_exact(
    index: &Index,
    lookup: &Lookup,
    living: Living<'_>,
    (wanted, newest): (bool, VersionId),
    frames: &mut Vec<Frame>,
    these: &mut Range<usize>,
) {
    let (checks, slot) = (&lookup.checks[lookup.settled..], usize::from(lookup.slot) % MOST_SLOTS);
    while these.start < these.end {
        let Some(id) = index.find_only(&lookup.key, living.words, &frames[these.start]) else { return };
        let (end, frame) = (frames.len(), frames[these.start]);
        frames.push(frame);
        // Without a candidate this reads words that mean nothing, and that cannot fail.
        frames[end][slot] = id;
        let fits =
            (id.wrapping_sub(1) < newest) & living.has(id.max(1)) & Check::all(checks, living.words, &frames[end]);
        frames.truncate(end + usize::from(fits == wanted));
        these.start += 1;
    }
}
