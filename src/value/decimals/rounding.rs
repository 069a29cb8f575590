//! Which way a decimal is rounded, and to how many digits.

use std::cmp::Ordering;

/// Java's `RoundingMode`, in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    Up,
    Down,
    Ceiling,
    Floor,
    HalfUp,
    HalfDown,
    HalfEven,
    Unnecessary,
}

impl Rounding {
    pub(crate) const ALL: [Self; 8] = [
        Self::Up,
        Self::Down,
        Self::Ceiling,
        Self::Floor,
        Self::HalfUp,
        Self::HalfDown,
        Self::HalfEven,
        Self::Unnecessary,
    ];

    /// Whether a quotient that is not exact goes away from zero, if it may be rounded at all.
    /// `half` is how the remainder compares with half of the divisor.
    #[inline(always)]
    pub(super) fn goes_away(self, is_positive: bool, half: Ordering, is_odd: bool) -> Option<bool> {
        Some(match self {
            Self::Up => true,
            Self::Down => false,
            Self::Ceiling => is_positive,
            Self::Floor => !is_positive,
            Self::HalfUp => half.is_ge(),
            Self::HalfDown => half.is_gt(),
            Self::HalfEven => half.is_gt() || half.is_eq() && is_odd,
            Self::Unnecessary => return None,
        })
    }
}

/// Java's `MathContext`. Zero digits mean an exact result.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Precision {
    pub(crate) digits: u32,
    pub(crate) rounding: Rounding,
}

impl Precision {
    pub(crate) const UNLIMITED: Self = Self { digits: 0, rounding: Rounding::HalfUp };
    pub(crate) const DECIMAL128: Self = Self { digits: 34, rounding: Rounding::HalfEven };
}
