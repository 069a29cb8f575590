//! Unions of intervals over an ordered type.

use std::cmp::Ordering;
use std::ops::{Bound, RangeBounds};

use smallvec::SmallVec;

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

impl Point for crate::value::Decimal {}

/// A place between values. Where one place has two names, `Below(4)` and `Above(3)`, it goes by the second.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Cut<T> {
    point: T,
    side: Side,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Side {
    Below,
    Above,
}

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
    cuts: SmallVec<[Cut<T>; 2]>,
}

impl<T: Point> IntervalSet<T> {
    /// The set with no members.
    pub fn empty() -> Self {
        Self { starts_inside: false, cuts: SmallVec::new() }
    }

    /// The set of all values.
    pub fn full() -> Self {
        Self { starts_inside: true, cuts: SmallVec::new() }
    }

    /// The set of one value.
    pub fn point(point: T) -> Self {
        Self::range(point.clone()..=point)
    }

    /// The values of one range, which may be empty.
    pub fn range(range: impl RangeBounds<T>) -> Self {
        let from = match range.start_bound() {
            Bound::Included(point) => Self::below(point, Side::Below).complement(),
            Bound::Excluded(point) => Self::below(point, Side::Above).complement(),
            Bound::Unbounded => Self::full(),
        };
        let to = match range.end_bound() {
            Bound::Included(point) => Self::below(point, Side::Above),
            Bound::Excluded(point) => Self::below(point, Side::Below),
            Bound::Unbounded => return from,
        };
        if range.start_bound() == Bound::Unbounded { to } else { from.intersection(&to) }
    }

    /// The values below a cut.
    fn below(point: &T, side: Side) -> Self {
        let cut = match (side, point.previous()) {
            (Side::Below, _) if point.is_least() => return Self::empty(),
            (Side::Above, _) if point.is_greatest() => return Self::full(),
            (Side::Below, Some(point)) => Cut { point, side: Side::Above },
            _ => Cut { point: point.clone(), side },
        };
        Self { starts_inside: true, cuts: SmallVec::from_iter([cut]) }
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
        !self.stretches(other).any(|(_, a, b)| a && !b)
    }

    /// Whether the sets have a member in common.
    pub fn intersects(&self, other: &Self) -> bool {
        self.stretches(other).any(|(_, a, b)| a && b)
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
        let mut cuts = self.starts_inside.then_some(None).into_iter().chain(self.cuts.iter().map(Some));
        std::iter::from_fn(move || Some((cuts.next()?, cuts.next().flatten())))
    }

    /// The interval between two cuts that are in order.
    pub(super) fn between(start: Option<&Cut<T>>, end: Option<&Cut<T>>) -> Self {
        Self { starts_inside: start.is_none(), cuts: start.into_iter().chain(end).cloned().collect() }
    }

    fn combine(&self, other: &Self, keep: impl Fn(bool, bool) -> bool) -> Self {
        let starts_inside = keep(self.starts_inside, other.starts_inside);
        let mut inside = starts_inside;
        let flips = self.stretches(other).filter(|&(_, a, b)| std::mem::replace(&mut inside, keep(a, b)) != inside);
        Self { starts_inside, cuts: flips.filter_map(|(cut, ..)| cut.cloned()).collect() }
    }

    /// Each stretch between the cuts of two sets: the cut that it starts at, and whether it is in each set.
    fn stretches<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (Option<&'a Cut<T>>, bool, bool)> {
        let (mut ours, mut theirs) = (self.cuts.iter().peekable(), other.cuts.iter().peekable());
        std::iter::successors(Some((None, self.starts_inside, other.starts_inside)), move |&(_, a, b)| {
            let order = match (ours.peek(), theirs.peek()) {
                (Some(our), Some(their)) => our.cmp(their),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => return None,
            };
            let (our, their) = (ours.next_if(|_| order.is_le()), theirs.next_if(|_| order.is_ge()));
            Some((our.or(their), a ^ our.is_some(), b ^ their.is_some()))
        })
    }
}
