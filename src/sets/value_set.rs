//! The values that one field may have.

use std::hash::{Hash, Hasher};
use std::ops::{Bound, RangeInclusive};

use super::{Domain, IntervalSet, Scalar};
use crate::value::{self, Comparison, Heap, Value};

/// Intervals of a domain, and whether null and NaN belong. Sets that are combined have one domain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ValueSet {
    domain: Domain,
    nullable: bool,
    /// Always within the domain's points.
    points: IntervalSet<Scalar>,
    null: bool,
    nan: bool,
}

impl Hash for ValueSet {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // The sides of cuts and the high halves of ranks seldom tell sets apart, and would triple the cost.
        for cut in self.points.cuts() {
            match &cut.point {
                Scalar::Rank(rank) => state.write_u64(*rank as u64),
                point => point.hash(state),
            }
        }
        state.write_u8(u8::from(self.null) + 2 * u8::from(self.nan) + 4 * u8::from(self.points.is_empty()));
    }
}

impl ValueSet {
    /// Every value that a field can hold.
    pub(crate) fn all(domain: Domain, nullable: bool) -> Self {
        Self { points: domain.points(), null: nullable, nan: domain.has_nan(), domain, nullable }
    }

    /// The values of a field that pass a comparison with one point. The commonest cases take no steps through other sets.
    #[inline]
    pub(crate) fn passing(domain: Domain, nullable: bool, comparison: Comparison, point: Scalar) -> Self {
        let points = match (domain.ranks(), point, comparison) {
            (Some((least, greatest)), Scalar::Rank(rank), _) if comparison != Comparison::Ne => {
                let (low, high) = match comparison {
                    Comparison::Lt => (least, rank - 1),
                    Comparison::Le => (least, rank),
                    Comparison::Gt => (rank + 1, greatest),
                    Comparison::Ge => (rank, greatest),
                    Comparison::Eq | Comparison::Ne => (rank, rank),
                };
                IntervalSet::range(Scalar::Rank(low.max(least))..=Scalar::Rank(high.min(greatest)))
            }
            (None, point, Comparison::Eq) => IntervalSet::point(point),
            (_, point, _) => return Self::all(domain, nullable).compared(comparison, point.clone(), point),
        };
        Self { domain, nullable, points, null: false, nan: false }
    }

    /// The members that are among these points, and so neither null nor NaN.
    pub(crate) fn within(&self, points: &IntervalSet<Scalar>) -> Self {
        self.with(self.points.intersection(points), false, false)
    }

    /// The members that pass a comparison with null.
    pub(crate) fn compared_with_null(&self, comparison: Comparison) -> Self {
        match comparison {
            Comparison::Ne => self.with(self.points.clone(), false, self.nan),
            _ => self.with(IntervalSet::empty(), self.null && comparison == Comparison::Eq, false),
        }
    }

    /// The members that pass a comparison with a constant, to which the points from `first` to `last` are equal.
    ///
    /// No integer equals 2.5, which has 3 as its first and 2 as its last; several longs may round to one double.
    pub(crate) fn compared(&self, comparison: Comparison, first: Scalar, last: Scalar) -> Self {
        match comparison {
            Comparison::Eq => self.within(&IntervalSet::range(first..=last)),
            Comparison::Ne => self.with(self.points.difference(&IntervalSet::range(first..=last)), self.null, self.nan),
            Comparison::Lt => self.within(&IntervalSet::range(..first)),
            Comparison::Le => self.within(&IntervalSet::range(..=last)),
            Comparison::Gt => self.within(&IntervalSet::range((Bound::Excluded(last), Bound::Unbounded))),
            Comparison::Ge => self.within(&IntervalSet::range(first..)),
        }
    }

    /// Every value of the field that this set is of.
    pub(crate) fn whole(&self) -> Self {
        Self::all(self.domain.clone(), self.nullable)
    }

    /// The members other than null, NaN and the infinities.
    pub(crate) fn ordinary(&self) -> Self {
        match self.domain.ranks().filter(|_| self.domain.has_nan()) {
            Some((low, high)) => self.within(&IntervalSet::range(Scalar::Rank(low + 1)..=Scalar::Rank(high - 1))),
            None => self.within(&self.points),
        }
    }

    /// The values from the least point to the greatest.
    pub(crate) fn hull(&self) -> Self {
        let points =
            self.points.ends().map_or_else(IntervalSet::empty, |(start, end)| IntervalSet::between(start, end));
        self.with(points, false, false)
    }

    pub(super) fn with(&self, points: IntervalSet<Scalar>, null: bool, nan: bool) -> Self {
        Self { domain: self.domain.clone(), nullable: self.nullable, points, null, nan }
    }

    pub(crate) fn domain(&self) -> &Domain {
        &self.domain
    }

    pub(crate) fn points(&self) -> &IntervalSet<Scalar> {
        &self.points
    }

    /// The intervals of a discrete domain's set, with both ends included.
    pub(crate) fn ranks(&self) -> impl Iterator<Item = RangeInclusive<i128>> {
        self.points.intervals().filter_map(|interval| match interval {
            (Bound::Excluded(Scalar::Rank(low)), Bound::Included(Scalar::Rank(high))) => Some(low + 1..=*high),
            _ => None,
        })
    }

    pub(crate) fn has_null(&self) -> bool {
        self.null
    }

    pub(crate) fn has_nan(&self) -> bool {
        self.nan
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.points.is_empty() && !self.null && !self.nan
    }

    pub(crate) fn is_full(&self) -> bool {
        let has_every_point = || match (self.domain.ranks(), self.points.cuts()) {
            (Some((low, high)), [start, end]) => {
                start.point == Scalar::Rank(low - 1) && end.point == Scalar::Rank(high)
            }
            _ => self.points == self.domain.points(),
        };
        self.null == self.nullable && self.nan == self.domain.has_nan() && has_every_point()
    }

    pub(crate) fn intersection(&self, other: &Self) -> Self {
        self.with(self.points.intersection(&other.points), self.null && other.null, self.nan && other.nan)
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        self.with(self.points.union(&other.points), self.null || other.null, self.nan || other.nan)
    }

    /// The union of any number of sets, unless there are none. Many distinct values cost n log n.
    pub(crate) fn union_of<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        const FEW_CUTS: usize = 16;
        let mut parts: Vec<Self> = Vec::new();
        for set in sets {
            match parts.last_mut().filter(|part| part.points.cuts().len() <= FEW_CUTS) {
                Some(part) if set.is_subset(part) => {}
                Some(part) => *part = part.union(set),
                None => parts.push(set.clone()),
            }
        }
        while parts.len() > 1 {
            parts = parts.chunks(2).map(|pair| pair[0].union(&pair[pair.len() - 1])).collect();
        }
        parts.pop()
    }

    pub(crate) fn complement(&self) -> Self {
        let points = self.domain.points().difference(&self.points);
        self.with(points, self.nullable && !self.null, self.domain.has_nan() && !self.nan)
    }

    pub(crate) fn is_subset(&self, other: &Self) -> bool {
        (other.null || !self.null) && (other.nan || !self.nan) && self.points.is_subset(&other.points)
    }

    pub(crate) fn intersects(&self, other: &Self) -> bool {
        (self.null && other.null) || (self.nan && other.nan) || self.points.intersects(&other.points)
    }

    /// Whether a value of the field's type is a member.
    pub(crate) fn contains(&self, heap: &Heap, value: Value) -> bool {
        use std::cmp::Ordering::Less;
        match (value, &self.domain) {
            (Value::Null, _) => self.null,
            (_, Domain::Reference) => !self.points.is_empty(),
            (Value::Str(text), _) => self.points.contains_by(|point| match point {
                Scalar::Text(point) => (**point).cmp(heap.str(text)),
                _ => Less,
            }),
            (Value::Object(_), _) => value::as_decimal(heap, value).map(value::Exact::wide).is_some_and(|decimal| {
                self.points.contains_by(|point| match point {
                    Scalar::Decimal(point) => point.0.cmp(&decimal),
                    _ => Less,
                })
            }),
            _ => Scalar::rank_of(value).map_or(self.nan, |rank| self.points.contains(&Scalar::Rank(rank))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Primitive;

    #[test]
    fn what_passes_is_the_whole_field_compared() {
        use Comparison::*;
        let ranks = [-129, -128, -127, 0, 126, 127, 128].map(Scalar::Rank);
        let texts = ["", "a", "a\0"].map(|text| Scalar::Text(text.into()));
        let numbers = [Primitive::Byte, Primitive::Char, Primitive::Double].map(Domain::Primitive);
        let cases = numbers.iter().flat_map(|domain| ranks.iter().map(move |rank| (domain, rank)));
        for (domain, point) in cases.chain(texts.iter().map(|text| (&Domain::Text, text))) {
            for (comparison, nullable) in [Eq, Ne, Lt, Le, Gt, Ge].into_iter().flat_map(|c| [(c, false), (c, true)]) {
                let plain = ValueSet::all(domain.clone(), nullable).compared(comparison, point.clone(), point.clone());
                assert_eq!(ValueSet::passing(domain.clone(), nullable, comparison, point.clone()), plain);
            }
        }
    }
}
