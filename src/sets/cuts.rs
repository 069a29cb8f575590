//! The places at which a set of intervals begins and ends.

use std::cmp::Ordering;
use std::ops::Deref;

/// A place between values. Where one place has two names, `Below(4)` and `Above(3)`, it goes by the second.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Cut<T> {
    pub(super) point: T,
    pub(super) side: Side,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Side {
    Below,
    Above,
}

/// Cuts in order. Nearly every set is one interval, which this holds with no allocation and copies with no loop.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Cuts<T> {
    None,
    One([Cut<T>; 1]),
    Two([Cut<T>; 2]),
    /// More than two.
    Many(Vec<Cut<T>>),
}

impl<T> Cuts<T> {
    /// Those of two cuts that are present.
    #[inline]
    pub(super) fn of(start: Option<Cut<T>>, end: Option<Cut<T>>) -> Self {
        match (start, end) {
            (Some(start), Some(end)) => Self::Two([start, end]),
            (Some(only), None) | (None, Some(only)) => Self::One([only]),
            (None, None) => Self::None,
        }
    }
}

impl<T> Deref for Cuts<T> {
    type Target = [Cut<T>];

    #[inline]
    fn deref(&self) -> &[Cut<T>] {
        match self {
            Self::None => &[],
            Self::One(cuts) => cuts,
            Self::Two(cuts) => cuts,
            Self::Many(cuts) => cuts,
        }
    }
}

impl<'a, T: Clone> FromIterator<&'a Cut<T>> for Cuts<T> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = &'a Cut<T>>>(cuts: I) -> Self {
        let (mut first, mut second, mut all) = (None, None, Vec::new());
        for cut in cuts {
            match (first, second) {
                (None, _) => first = Some(cut),
                (_, None) => second = Some(cut),
                (Some(first), Some(second)) if all.is_empty() => all.extend([first, second, cut].map(Cut::clone)),
                _ => all.push(cut.clone()),
            }
        }
        if all.is_empty() { Self::of(first.cloned(), second.cloned()) } else { Self::Many(all) }
    }
}

/// Walks two sets from left to right. Each step gives a cut, and whether the values just above it are in each set.
pub(super) struct Sweep<'a, T> {
    pub(super) ahead: (&'a [Cut<T>], &'a [Cut<T>]),
    pub(super) inside: (bool, bool),
}

impl<'a, T: Ord> Iterator for Sweep<'a, T> {
    type Item = (&'a Cut<T>, bool, bool);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (cut, order) = match self.ahead {
            ([ours, ..], [theirs, ..]) => match ours.cmp(theirs) {
                Ordering::Greater => (theirs, Ordering::Greater),
                order => (ours, order),
            },
            ([ours, ..], []) => (ours, Ordering::Less),
            ([], [theirs, ..]) => (theirs, Ordering::Greater),
            ([], []) => return None,
        };
        if order.is_le() {
            (self.ahead.0, self.inside.0) = (&self.ahead.0[1..], !self.inside.0);
        }
        if order.is_ge() {
            (self.ahead.1, self.inside.1) = (&self.ahead.1[1..], !self.inside.1);
        }
        Some((cut, self.inside.0, self.inside.1))
    }
}
