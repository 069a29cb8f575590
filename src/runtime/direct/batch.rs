//! Following a route with many frames at once, a step at a time.
//!
//! The matches come out in the same order as from [`Search::find`].

use super::index::{Bucket, LIST};
use super::search::Search;
use super::store::{Candidates, Stoppage};
use super::versions::NONE;
use crate::network::direct::{Check, Frame, Frames, Lane, Lookup, MOST_ROWS, Step};
use crate::value::Fault;

/// So few frames are quicker followed one by one.
pub(super) const FEW: usize = 3;

/// The frames between two joins.
pub(super) struct Level {
    pub(super) frames: Frames,
    /// By stem, the bucket that the join takes the rows from.
    pub(super) buckets: Lane<u32>,
    /// By row, the bucket of the `not` or `exists` at hand, and then what it says.
    probes: Lane<u32>,
    verdicts: Lane<u8>,
}

impl Default for Level {
    fn default() -> Self {
        Self { frames: Frames::default(), buckets: [0; _], probes: [0; _], verdicts: [0; _] }
    }
}

/// What is left of a route when a join has made its rows.
#[derive(Clone, Copy)]
struct Rest<'a> {
    checks: &'a [Check],
    steps: &'a [Step],
}

impl Search<'_> {
    /// Follows the steps with each pending version but for `others` as the seed.
    #[inline(always)]
    pub(super) fn find_from_seeds(&mut self, others: usize, slot: u8, steps: &[Step]) -> Result<(), Fault> {
        let mut frame = [NONE; _];
        if self.pending.len() > others + FEW {
            return self.on_level(|this, level| {
                let rest = Rest { checks: &[], steps };
                level.frames.grow_from_one(&frame, 0, slot);
                this.take_pending(others, 0, level, rest)?;
                this.follow(level, rest)
            });
        }
        while self.next_pending(others, slot, &mut frame) {
            if steps.is_empty() { self.note(&frame) } else { self.find(steps, &mut frame)? }
        }
        Ok(())
    }

    /// Joins one frame with its many candidates, and follows the steps with all that fit.
    pub(super) fn find_from_many(
        &mut self,
        lookup: &Lookup,
        candidates: Candidates,
        steps: &[Step],
        frame: &Frame,
    ) -> Result<(), Fault> {
        self.on_level(|this, level| {
            level.frames.grow_from_one(frame, lookup.known, lookup.slot);
            level.buckets[0] = candidates.bucket.bits();
            this.join(lookup, 1, level, Rest { checks: candidates.checks(lookup), steps })
        })
    }

    #[inline(always)]
    fn on_level(&mut self, work: impl FnOnce(&mut Self, &mut Level) -> Result<(), Fault>) -> Result<(), Fault> {
        let mut level = self.levels.pop().unwrap_or_else(new_level);
        work(self, &mut level)?;
        self.levels.push(level);
        Ok(())
    }

    /// Extends each stem by the facts in its bucket, and follows the rest of the route whenever the rows are full.
    #[inline(never)]
    fn join(&mut self, lookup: &Lookup, stems: usize, level: &mut Level, rest: Rest<'_>) -> Result<(), Fault> {
        let (newest, mut stem) = (self.newest_for(lookup), 0);
        loop {
            let (shelf, living) = self.shelf(lookup.place.into(), lookup.class);
            let (stoppage, visits) =
                shelf.fill(lookup, living, newest, &level.buckets[..stems], &mut stem, &mut level.frames);
            self.visits += visits;
            match stoppage {
                Stoppage::Done => return self.follow(level, rest),
                Stoppage::Full => self.follow(level, rest)?,
                Stoppage::Large => {
                    let (others, candidates) = (self.pending.len(), Candidates::unchecked(level.buckets[stem]));
                    self.gather(lookup, candidates, false, (NONE, newest), &mut level.frames.stem(stem));
                    self.take_pending(others, stem, level, rest)?;
                    stem += 1;
                }
            }
        }
    }

    /// Extends a stem by each pending version but for `others`.
    #[inline(always)]
    fn take_pending(&mut self, others: usize, stem: usize, level: &mut Level, rest: Rest<'_>) -> Result<(), Fault> {
        loop {
            let len = level.frames.len();
            let from = others.max(self.pending.len().saturating_sub(MOST_ROWS - len));
            self.pending[from..].iter().rev().zip(len..).for_each(|(&id, row)| level.frames.put(row, stem, id));
            level.frames.set_len(len + self.pending.len() - from);
            self.pending.truncate(from);
            if from == others {
                return Ok(());
            }
            self.follow(level, rest)?;
        }
    }

    /// Takes the rows to the end of the route, and leaves none.
    #[inline(never)]
    fn follow(&mut self, level: &mut Level, Rest { checks, mut steps }: Rest<'_>) -> Result<(), Fault> {
        if !checks.is_empty() {
            level.frames.check(checks, self.words);
        }
        while level.frames.len() > 0 {
            let rows = level.frames.len();
            match steps {
                [] => level.frames.unload(self.found, self.facts),
                [Step::Join(lookup), later @ ..] if rows >= FEW => self.join_all(lookup, &mut level.frames, later)?,
                [Step::Check(checks), later @ ..] => {
                    level.frames.check(checks, self.words);
                    steps = later;
                    continue;
                }
                [Step::Exists(lookup, wanted), later @ ..] if rows >= FEW => {
                    self.keep_if_exists(lookup, *wanted, level);
                    steps = later;
                    continue;
                }
                _ => (0..rows).try_for_each(|row| self.find(steps, &mut level.frames.frame(row)))?,
            }
            level.frames.set_len(0);
        }
        self.pay_now_and_then()
    }

    #[inline(always)]
    fn join_all(&mut self, lookup: &Lookup, frames: &mut Frames, steps: &[Step]) -> Result<(), Fault> {
        self.on_level(|this, next| {
            let (shelf, living) = this.shelf(lookup.place.into(), lookup.class);
            let settled = shelf.probe_all(lookup, living, frames, &mut next.buckets);
            next.frames.grow_from(frames, lookup.slot);
            this.join(lookup, frames.len(), next, Rest { checks: &lookup.checks[settled..], steps })
        })
    }

    /// Keeps the rows for which it is as wanted whether some fact fits.
    #[inline(never)]
    fn keep_if_exists(&mut self, lookup: &Lookup, wanted: bool, Level { frames, probes, verdicts, .. }: &mut Level) {
        const UNSURE: u8 = 2;
        let (until, rows) = (self.until, frames.len());
        let (shelf, living) = self.shelf(lookup.place.into(), lookup.class);
        let settled = shelf.probe_all(lookup, living, frames, probes);
        let (has_checks, mut all) = (settled < lookup.checks.len(), 0);
        for (verdict, &bucket) in verdicts[..rows].iter_mut().zip(&*probes) {
            let is_list = bucket >= LIST;
            let is_there = living.has_up_to(if is_list { NONE } else { bucket }, until);
            *verdict = (u8::from(is_there) << u8::from(has_checks)) | (u8::from(is_list) * UNSURE);
            all |= *verdict;
        }
        for row in 0..if all & UNSURE == 0 { 0 } else { rows } {
            if verdicts[row] == UNSURE {
                let candidates = Candidates { bucket: Bucket::of(probes[row]), settled };
                verdicts[row] = self.any_fits(lookup, candidates, &mut frames.frame(row)).into();
            }
        }
        frames.retain(|row| verdicts[row] == u8::from(wanted));
        self.visits += rows;
    }
}

#[cold]
pub(super) fn new_level() -> Box<Level> {
    Box::default()
}
