//! Choosing where to cut a crowd of boxes in two.

use super::scale::Cells;

/// Fewer boxes than this get the best cut of all, which keeps small examples tidy.
const CROWD: usize = 16;

/// The starts and ends of some boxes along one axis.
#[derive(Clone, Default)]
pub(super) struct Extents {
    starts: Vec<u32>,
    ends: Vec<u32>,
    tally: Vec<u32>,
}

impl Extents {
    pub(super) fn extend(&mut self, boxes: impl Iterator<Item = Cells> + Clone) {
        self.starts.extend(boxes.clone().map(|(start, _)| start));
        self.ends.extend(boxes.map(|(_, end)| end));
    }

    /// The axis and the place of a cut that parts `total` boxes well, unless no cut has a box on each side.
    ///
    /// `fill` adds the boxes' extents along an axis, and may leave out those that span it.
    pub(super) fn choose(
        &mut self,
        axes: impl Iterator<Item = usize>,
        total: usize,
        mut fill: impl FnMut(usize, &mut Self),
    ) -> Option<(usize, u32)> {
        let mut best: Option<(usize, usize, u32)> = None;
        for axis in axes {
            self.starts.clear();
            self.ends.clear();
            fill(axis, self);
            let Some((cost, at)) = self.best_cut(total) else { continue };
            if total >= CROWD && 3 * cost <= 2 * total {
                return Some((axis, at));
            }
            best = best.filter(|&(least, ..)| least <= cost).or(Some((cost, axis, at)));
        }
        best.map(|(_, axis, at)| (axis, at))
    }

    /// The cost and the place of the best cut. A box astride it costs three times as much as one on its fuller side.
    fn best_cut(&mut self, total: usize) -> Option<(usize, u32)> {
        let (first_end, last_start) = (*self.ends.iter().min()?, *self.starts.iter().max()?);
        if last_start < first_end {
            return None;
        }
        let cost = |before: usize, after: usize| before.max(after) + 3 * (total - before - after);
        let width = (last_start - first_end) as usize + 1;
        if width <= 4 * self.starts.len() { self.by_tally(first_end, width, cost) } else { self.by_sorting(cost) }
    }

    /// Tries each of `width` places from `first` on.
    fn by_tally(&mut self, first: u32, width: usize, cost: impl Fn(usize, usize) -> usize) -> Option<(usize, u32)> {
        self.tally.clear();
        self.tally.resize(2 * width, 0);
        let (starting, ending) = self.tally.split_at_mut(width);
        for (edges, tally) in [(&self.starts, &mut *starting), (&self.ends, &mut *ending)] {
            for edge in edges {
                if let Some(count) = edge.checked_sub(first).and_then(|place| tally.get_mut(place as usize)) {
                    *count += 1;
                }
            }
        }
        let (mut before, mut after, mut best) = (0, starting.iter().sum::<u32>(), (usize::MAX, first));
        for (at, (starting, ending)) in (first..).zip(starting.iter().zip(&*ending)) {
            if *ending > 0 {
                before += ending;
                best = best.min((cost(before as usize, after as usize), at));
            }
            after -= starting;
        }
        Some(best)
    }

    fn by_sorting(&mut self, cost: impl Fn(usize, usize) -> usize) -> Option<(usize, u32)> {
        self.starts.sort_unstable();
        self.ends.sort_unstable();
        let mut begun = 0;
        let cuts = self.ends.iter().enumerate().map_while(|(place, &end)| {
            begun += self.starts[begun..].iter().take_while(|&&start| start < end).count();
            let after = self.starts.len() - begun;
            (after > 0).then(|| (cost(place + 1, after), end))
        });
        cuts.min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tally_finds_the_cut_that_sorting_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (mut extents, count) = (Extents::default(), rng.usize(5..30));
            for _ in 0..count {
                let start = rng.u32(0..20);
                extents.extend([(start, start + rng.u32(1..15))].into_iter());
            }
            let total = count + rng.usize(0..3);
            let cost = |before: usize, after: usize| before.max(after) + 3 * (total - before - after);
            assert_eq!(extents.clone().best_cut(total), extents.by_sorting(cost));
        }
    }
}
