//! Numbering the stretches of a field, so that many sets can be compared as small integers.

use foldhash::HashSet;

use super::cuts::{Cut, Side};
use super::{IntervalSet, Scalar, ValueSet};

/// The cells from the first up to, but without, the second.
pub(super) type Cells = (u32, u32);

const NULL: u32 = 0;
const NAN: u32 = 1;
const FIRST_POINT: u32 = 2;

/// The values of one field, cut wherever one of some sets begins or ends. Null and NaN have a cell each.
#[derive(Debug)]
pub(crate) struct Scale {
    whole: ValueSet,
    cuts: Vec<Cut<Scalar>>,
    /// The cuts of a discrete domain again, as plain numbers, which are searched several times as fast.
    ranks: Vec<i128>,
}

impl Scale {
    /// There must be at least one set.
    pub(crate) fn new(sets: &[&ValueSet]) -> Self {
        let whole = sets[0].whole();
        // The cuts of a discrete domain, which are all above their points, are gathered as plain numbers.
        let (mut ranks, mut others) = (HashSet::default(), HashSet::default());
        for cut in sets.iter().copied().chain([&whole]).flat_map(|set| set.points().cuts()) {
            match cut.point {
                Scalar::Rank(rank) => ranks.insert(rank),
                _ => others.insert(cut),
            };
        }
        let (mut ranks, mut others) = (Vec::from_iter(ranks), Vec::from_iter(others));
        ranks.sort_unstable();
        others.sort_unstable();
        let above = ranks.iter().map(|&rank| Cut { point: Scalar::Rank(rank), side: Side::Above });
        let cuts = above.chain(others.into_iter().cloned()).collect();
        Self { whole, cuts, ranks }
    }

    fn search(&self, cut: &Cut<Scalar>) -> Result<usize, usize> {
        if let Scalar::Rank(rank) = &cut.point { self.ranks.binary_search(rank) } else { self.cuts.binary_search(cut) }
    }

    /// The cells that an interval touches.
    fn between(&self, (start, end): (Option<&Cut<Scalar>>, Option<&Cut<Scalar>>)) -> Cells {
        let first = start.map_or(0, |start| self.search(start).map_or_else(|place| place, |place| place + 1));
        let last = end.map_or(self.cuts.len(), |end| self.search(end).unwrap_or_else(|place| place));
        (FIRST_POINT + first as u32, FIRST_POINT + last as u32 + 1)
    }

    /// One past the last cell.
    pub(super) fn end(&self) -> u32 {
        FIRST_POINT + self.cuts.len() as u32 + 1
    }

    /// The cells that a set touches, in order. A set that the scale was made from fills them.
    pub(super) fn cells(&self, set: &ValueSet) -> impl Iterator<Item = Cells> {
        let special = [(set.has_null(), NULL), (set.has_nan(), NAN)];
        let points = set.points().cut_pairs().map(|ends| self.between(ends));
        special.into_iter().filter(|(has, _)| *has).map(|(_, cell)| (cell, cell + 1)).chain(points)
    }

    /// From the first cell that a set touches to the last.
    pub(super) fn hull(&self, set: &ValueSet) -> Cells {
        let Some((start, end)) = set.points().ends().map(|ends| self.between(ends)) else {
            return self.cells(set).reduce(|hull, cells| (hull.0, cells.1)).unwrap_or_default();
        };
        match (set.has_null(), set.has_nan()) {
            (true, _) => (NULL, end),
            (false, true) => (NAN, end),
            (false, false) => (start, end),
        }
    }

    /// The values in some cells.
    pub(super) fn values(&self, (start, end): Cells) -> ValueSet {
        let cut = |cell: u32| cell.checked_sub(FIRST_POINT + 1).and_then(|place| self.cuts.get(place as usize));
        let points = if end > FIRST_POINT { IntervalSet::between(cut(start), cut(end)) } else { IntervalSet::empty() };
        self.whole.with(points, start == NULL, (start..end).contains(&NAN)).intersection(&self.whole)
    }

    /// The values of each cell that has any, with null last and NaN left out.
    pub(crate) fn stretches(&self) -> impl Iterator<Item = ValueSet> {
        let cells = (FIRST_POINT..self.end()).chain([NULL]);
        cells.map(|cell| self.values((cell, cell + 1))).filter(|values| !values.is_empty())
    }
}
