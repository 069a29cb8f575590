//! Numbering the stretches of a field, so that many sets can be compared as small integers.

use super::interval::Cut;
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
}

impl Scale {
    /// There must be at least one set.
    pub(crate) fn new(sets: &[&ValueSet]) -> Self {
        let whole = sets[0].whole();
        let ends = sets.iter().copied().chain([&whole]).flat_map(|set| set.points().cut_pairs());
        let distinct: foldhash::HashSet<_> = ends.flat_map(|(start, end)| start.into_iter().chain(end)).collect();
        let mut cuts: Vec<_> = distinct.into_iter().cloned().collect();
        cuts.sort_unstable();
        Self { whole, cuts }
    }

    /// One past the last cell.
    pub(super) fn end(&self) -> u32 {
        FIRST_POINT + self.cuts.len() as u32 + 1
    }

    /// The cells that a set touches, in order. A set that the scale was made from fills them.
    pub(super) fn cells(&self, set: &ValueSet) -> impl Iterator<Item = Cells> {
        let special = [(set.has_null(), NULL), (set.has_nan(), NAN)];
        let points = set.points().cut_pairs().map(|(start, end)| {
            let first = start.map_or(0, |start| self.cuts.partition_point(|cut| cut <= start));
            let last = end.map_or(self.cuts.len(), |end| self.cuts.partition_point(|cut| cut < end));
            (FIRST_POINT + first as u32, FIRST_POINT + last as u32 + 1)
        });
        special.into_iter().filter(|(has, _)| *has).map(|(_, cell)| (cell, cell + 1)).chain(points)
    }

    /// From the first cell that a set touches to the last.
    pub(super) fn hull(&self, set: &ValueSet) -> Cells {
        self.cells(set).reduce(|hull, cells| (hull.0, cells.1)).unwrap_or_default()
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

/// The starts and ends of some boxes along one axis.
#[derive(Clone, Default)]
pub(super) struct Extents {
    starts: Vec<u32>,
    ends: Vec<u32>,
}

impl Extents {
    pub(super) fn add(&mut self, (start, end): Cells) {
        self.starts.push(start);
        self.ends.push(end);
    }

    /// The cost and the place of the cut that best parts `total` boxes, of which those not added span the axis.
    /// There is none if no cut has a box on each side. The extents are left empty.
    pub(super) fn best_cut(&mut self, total: usize) -> Option<(usize, u32)> {
        self.starts.sort_unstable();
        self.ends.sort_unstable();
        let mut begun = 0;
        let cuts = self.ends.iter().enumerate().map_while(|(place, &end)| {
            begun += self.starts[begun..].iter().take_while(|&&start| start < end).count();
            let (before, after) = (place + 1, self.starts.len() - begun);
            (after > 0).then(|| (before.max(after) + 3 * (total - before - after), end))
        });
        let best = cuts.min();
        self.starts.clear();
        self.ends.clear();
        best
    }
}
