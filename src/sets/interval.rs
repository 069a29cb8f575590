//! Unions of intervals over an ordered type.

use std::cmp::Ordering;
use std::ops::{Bound, RangeBounds};

use super::cuts::{Cut, Cuts, Side, Sweep};

/// A value that intervals can be made of.
///
/// The methods tell where the order has no room, so that `3 < x < 4` is known to be empty on the integers. Their
/// defaults describe a dense order without ends.
pub trait Point: Clone + Ord {
    /// The value just below this one, if there is one with none in between.
    fn previous(&self) -> Option<Self> {
        None
    }

    /// Whether no value is below this one.
    fn is_least(&self) -> bool {
        false
    }

    /// Whether no value is above this one.
    fn is_greatest(&self) -> bool {
        false
    }
}

macro_rules! integer_points {
    ($($integer:ty),*) => {$(
        impl Point for $integer {
            fn previous(&self) -> Option<Self> {
                self.checked_sub(1)
            }

            fn is_least(&self) -> bool {
                *self == Self::MIN
            }

            fn is_greatest(&self) -> bool {
                *self == Self::MAX
            }
        }
    )*};
}

integer_points!(i8, i16, i32, i64, u8, u16, u32, u64);

/// Where something starts and ends. An absent cut is unbounded.
type Ends<'a, T> = (Option<&'a Cut<T>>, Option<&'a Cut<T>>);

impl Point for crate::value::Decimal {}

/// A union of intervals. Operations on two sets take time linear in their intervals.
///
/// ```
/// use verete::sets::IntervalSet;
///
/// let teens = IntervalSet::range(13..20);
/// let adults = IntervalSet::range(18..);
/// assert_eq!(teens.intersection(&adults), IntervalSet::range(18..=19));
/// assert_eq!(teens.union(&adults).complement(), IntervalSet::range(..=12));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntervalSet<T> {
    /// Whether the values below the first cut are members. Each cut flips that.
    starts_inside: bool,
    cuts: Cuts<T>,
}

impl<T: Point> IntervalSet<T> {
    /// The set with no members.
    pub fn empty() -> Self {
        Self { starts_inside: false, cuts: Cuts::None }
    }

    /// The set of all values.
    pub fn full() -> Self {
        Self { starts_inside: true, cuts: Cuts::None }
    }

    /// The set of one value.
    pub fn point(point: T) -> Self {
        Self::range(point.clone()..=point)
    }

    /// The values of one range, which may be empty.
    pub fn range(range: impl RangeBounds<T>) -> Self {
        let start = match range.start_bound() {
            Bound::Included(point) if !point.is_least() => Some(Self::below(point)),
            Bound::Excluded(point) if point.is_greatest() => return Self::empty(),
            Bound::Excluded(point) => Some(Self::above(point)),
            _ => None,
        };
        let end = match range.end_bound() {
            Bound::Included(point) if !point.is_greatest() => Some(Self::above(point)),
            Bound::Excluded(point) if point.is_least() => return Self::empty(),
            Bound::Excluded(point) => Some(Self::below(point)),
            _ => None,
        };
        match (&start, &end) {
            (Some(start), Some(end)) if start >= end => Self::empty(),
            _ => Self { starts_inside: start.is_none(), cuts: Cuts::of(start, end) },
        }
    }

    fn below(point: &T) -> Cut<T> {
        match point.previous() {
            Some(point) => Cut { point, side: Side::Above },
            None => Cut { point: point.clone(), side: Side::Below },
        }
    }

    fn above(point: &T) -> Cut<T> {
        Cut { point: point.clone(), side: Side::Above }
    }

    /// Whether the set has no members.
    pub fn is_empty(&self) -> bool {
        !self.starts_inside && self.cuts.is_empty()
    }

    /// Whether the value is a member.
    pub fn contains(&self, point: &T) -> bool {
        self.contains_by(|other| other.cmp(point))
    }

    /// Whether a value that is not at hand as a `T` is a member. `order` tells how a point compares with it.
    pub(crate) fn contains_by(&self, order: impl Fn(&T) -> Ordering) -> bool {
        let passed = self.cuts.partition_point(|cut| order(&cut.point).then(cut.side.cmp(&Side::Above)).is_lt());
        self.starts_inside ^ (passed % 2 == 1)
    }

    /// The values in both sets.
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a && b)
    }

    /// The values in either set.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a || b)
    }

    /// The values in this set and not in the other.
    #[must_use]
    pub fn difference(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a && !b)
    }

    /// The values that are not in this set.
    #[must_use]
    pub fn complement(&self) -> Self {
        Self { starts_inside: !self.starts_inside, cuts: self.cuts.clone() }
    }

    /// Whether every member is in the other set.
    pub fn is_subset(&self, other: &Self) -> bool {
        !self.anywhere(other, |a, b| a && !b)
    }

    /// Whether the sets have a member in common.
    pub fn intersects(&self, other: &Self) -> bool {
        self.anywhere(other, |a, b| a && b)
    }

    /// The fewest intervals that make up the set, in order.
    ///
    /// Where the order is discrete, a lower bound is excluded and an upper one included: `13..20` is `(12, 19]`.
    pub fn intervals(&self) -> impl Iterator<Item = (Bound<&T>, Bound<&T>)> {
        fn bound<T>(cut: Option<&Cut<T>>, included: Side) -> Bound<&T> {
            match cut {
                Some(cut) if cut.side == included => Bound::Included(&cut.point),
                Some(cut) => Bound::Excluded(&cut.point),
                None => Bound::Unbounded,
            }
        }
        self.cut_pairs().map(|(start, end)| (bound(start, Side::Below), bound(end, Side::Above)))
    }

    /// The cuts that each interval starts and ends at. An end without one is unbounded.
    pub(super) fn cut_pairs(&self) -> impl Iterator<Item = (Option<&Cut<T>>, Option<&Cut<T>>)> {
        let (cuts, unbounded) = (&*self.cuts, usize::from(self.starts_inside));
        let starts = (0..cuts.len() + unbounded).step_by(2);
        starts
            .map(move |start| (start.checked_sub(unbounded).map(|place| &cuts[place]), cuts.get(start + 1 - unbounded)))
    }

    pub(super) fn cuts(&self) -> &[Cut<T>] {
        &self.cuts
    }

    /// The start of the first interval and the end of the last, if there are any.
    pub(super) fn ends(&self) -> Option<Ends<'_, T>> {
        let (cuts, starts_inside) = (&*self.cuts, self.starts_inside);
        let ends_inside = starts_inside ^ (cuts.len() % 2 == 1);
        (!self.is_empty()).then(|| (cuts.first().filter(|_| !starts_inside), cuts.last().filter(|_| !ends_inside)))
    }

    /// The interval between two cuts that are in order.
    pub(super) fn between(start: Option<&Cut<T>>, end: Option<&Cut<T>>) -> Self {
        Self { starts_inside: start.is_none(), cuts: Cuts::of(start.cloned(), end.cloned()) }
    }

    fn combine(&self, other: &Self, keep: impl Fn(bool, bool) -> bool) -> Self {
        let starts_inside = keep(self.starts_inside, other.starts_inside);
        let mut inside = starts_inside;
        let flips = self.sweep(other).filter(|&(_, a, b)| std::mem::replace(&mut inside, keep(a, b)) != inside);
        Self { starts_inside, cuts: flips.map(|(cut, ..)| cut).collect() }
    }

    /// Whether some value passes a test of whether it is in each set.
    fn anywhere(&self, other: &Self, passes: impl Fn(bool, bool) -> bool) -> bool {
        passes(self.starts_inside, other.starts_inside) || self.sweep(other).any(|(_, a, b)| passes(a, b))
    }

    fn sweep<'a>(&'a self, other: &'a Self) -> Sweep<'a, T> {
        Sweep { ahead: (&self.cuts, &other.cuts), inside: (self.starts_inside, other.starts_inside) }
    }
}
