//! The matches of one branch that wait to fire, each as its versions.
//!
//! A match that stops holding is not looked for. It is skipped when its turn comes.

use hashbrown::HashMap;

use super::versions::VersionId;
use crate::network::direct::{Frame, MOST_SLOTS};

#[derive(Default)]
pub(super) struct Waiting {
    pub(super) versions: Vec<VersionId>,
    /// Where the first match starts.
    pub(super) head: usize,
    /// The matches before this place were found before the last change to a fact that is not their own.
    pub(super) doubted: usize,
    /// Where each match is that has been found again with the same versions. Earlier mentions of it are void.
    requeued: HashMap<Frame, usize>,
    /// Whether some match comes after one that has newer facts.
    is_shuffled: bool,
    /// That of `versions`, when it was last accounted for.
    capacity: usize,
}

#[inline(always)]
pub(super) fn frame_of(versions: &[VersionId]) -> Frame {
    let mut frame = [0; MOST_SLOTS];
    frame[..versions.len()].copy_from_slice(versions);
    frame
}

/// Puts the matches from `start` on in the order of their facts, oldest first.
#[inline(always)]
pub(super) fn sort(versions: &mut [VersionId], start: usize, width: usize) {
    if versions.len() > start + width {
        sort_several(&mut versions[start..], width);
    }
}

#[inline(always)]
pub(super) fn ends_with(versions: &[VersionId], last: &[VersionId]) -> bool {
    versions.iter().rev().zip(last.iter().rev()).all(|(a, b)| a == b)
}

#[inline(never)]
fn sort_several(batch: &mut [VersionId], width: usize) {
    fn by_number<const WIDTH: usize>(batch: &mut [VersionId]) {
        let number = |versions: &[VersionId; WIDTH]| versions.iter().fold(0, |n: u128, &id| n << 32 | u128::from(id));
        batch.as_chunks_mut::<WIDTH>().0.sort_unstable_by_key(number);
    }
    match width {
        1 => batch.sort_unstable(),
        2 => batch.as_chunks_mut().0.sort_unstable_by_key(|&[a, b]| u64::from(a) << 32 | u64::from(b)),
        3 => by_number::<3>(batch),
        4 => by_number::<4>(batch),
        _ => {
            let mut matches: Vec<_> = batch.chunks_exact(width).collect();
            matches.sort_unstable();
            let sorted = matches.concat();
            batch.copy_from_slice(&sorted);
        }
    }
}

/// Puts matches in order as if each had been found at the first mark by which all its facts were there.
#[inline(never)]
pub(super) fn sort_by_marks(batch: &mut [VersionId], width: usize, marks: &[VersionId]) {
    let newest = |versions: &[VersionId]| versions.iter().copied().fold(0, VersionId::max);
    let (mut mark, mut start, mut next) = (0, 0, 0);
    // Mostly they come in the order of their marks already.
    while let Some(versions) = batch.get(next..next + width) {
        let id = newest(versions);
        if id > marks[mark] {
            sort(&mut batch[..next], std::mem::replace(&mut start, next), width);
            mark += marks[mark..].iter().take_while(|&&mark| mark < id).count();
        } else if mark > 0 && id <= marks[mark - 1] {
            let first_mark = |versions| marks.partition_point(|&mark| mark < newest(versions));
            let mut matches: Vec<_> =
                batch.chunks_exact(width).map(|versions| (first_mark(versions), versions)).collect();
            matches.sort_unstable();
            let sorted: Vec<_> = matches.into_iter().flat_map(|(_, versions)| versions).copied().collect();
            return batch.copy_from_slice(&sorted);
        }
        next += width;
    }
    sort(batch, start, width);
}

/// Whether sorted matches have this one among them.
pub(super) fn contains(sorted: &[VersionId], wanted: &[VersionId]) -> bool {
    let (at, count) = (|place: usize| &sorted[place * wanted.len()..][..wanted.len()], sorted.len() / wanted.len());
    let (mut low, mut high) = (0, count);
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if at(middle) < wanted { (middle + 1, high) } else { (low, middle) };
    }
    low < count && at(low) == wanted
}

/// Keeps those matches from a place on that pass. The test sees the match, and all that are kept so far.
pub(super) fn retain<E>(
    versions: &mut Vec<VersionId>,
    from: usize,
    width: usize,
    mut keeps: impl FnMut(&[VersionId], &[VersionId]) -> Result<bool, E>,
) -> Result<(), E> {
    let mut end = from;
    for start in (from..versions.len()).step_by(width) {
        if keeps(&versions[start..start + width], &versions[..end])? {
            if start > end {
                versions.copy_within(start..start + width, end);
            }
            end += width;
        }
    }
    versions.truncate(end);
    Ok(())
}

impl Waiting {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.head == self.versions.len()
    }

    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.versions.clear();
        (self.head, self.doubted, self.is_shuffled) = (0, 0, false);
        if !self.requeued.is_empty() {
            self.requeued = HashMap::new();
        }
    }

    #[inline(always)]
    pub(super) fn advance(&mut self, width: usize) {
        self.head += width;
        if self.is_empty() {
            self.clear();
        }
    }

    /// Notes that the matches from `start` on are a new batch, of which those with no version newer than `seen` may be
    /// waiting already. Returns by how many bytes the queue has grown.
    #[inline(always)]
    pub(super) fn admit(&mut self, start: usize, width: usize, seen: VersionId) -> usize {
        if start > self.head {
            self.admit_behind(start, width, seen);
        }
        (self.versions.capacity() - std::mem::replace(&mut self.capacity, self.versions.capacity()))
            * size_of::<VersionId>()
    }

    #[inline]
    fn admit_behind(&mut self, start: usize, width: usize, seen: VersionId) {
        const LONG: usize = 1 << 10;
        let (earlier, batch) = self.versions.split_at(start);
        self.is_shuffled = self.is_shuffled || earlier[start - width..] > batch[..width];
        // Only a change to a fact that is not its own brings back a match.
        if self.doubted == start {
            let (mut rest, mut place) = (batch, start);
            while let Some((versions, later)) = rest.split_at_checked(width) {
                if versions.iter().all(|&id| id <= seen) {
                    self.requeued.insert(frame_of(versions), place);
                }
                (rest, place) = (later, place + width);
            }
        }
        if self.head > LONG + self.versions.len() * 3 / 4 {
            self.rewrite(width, |_| true);
        }
    }

    #[inline(always)]
    pub(super) fn is_void(&self, place: usize, width: usize) -> bool {
        !self.requeued.is_empty()
            && self.requeued.get(&frame_of(&self.versions[place..place + width])).is_some_and(|&later| later > place)
    }

    /// Whether a match is among those before `end`, and how many had to be visited to tell.
    pub(super) fn has(&self, wanted: &[VersionId], end: usize) -> (bool, usize) {
        let earlier = &self.versions[self.head..end];
        match self.is_shuffled {
            true => (earlier.chunks_exact(wanted.len()).any(|versions| versions == wanted), earlier.len()),
            false => (contains(earlier, wanted), 1),
        }
    }

    /// Drops the void matches and those that `rewrite` refuses, and lets it change the versions of the others.
    #[inline(never)]
    pub(super) fn rewrite(&mut self, width: usize, mut rewrite: impl FnMut(&mut [VersionId]) -> bool) {
        let (mut end, mut doubted) = (0, 0);
        for start in (self.head..self.versions.len()).step_by(width) {
            if !self.is_void(start, width) && rewrite(&mut self.versions[start..start + width]) {
                self.versions.copy_within(start..start + width, end);
                end += width;
            }
            doubted = if start < self.doubted { end } else { doubted };
        }
        self.versions.truncate(end);
        (self.head, self.doubted, self.requeued) = (0, doubted, HashMap::new());
    }
}
