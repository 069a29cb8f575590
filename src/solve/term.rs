//! Linear terms: plain values, written with `+`, `-` and `*`.

use std::ops::{Add, Mul, Neg, Sub};

use smallvec::{SmallVec, smallvec};

use super::Rational;
use super::problem::NodeId;

/// Variables with their coefficients, in the order of the variables. No coefficient is zero.
pub(super) type Parts = SmallVec<[(NodeId, Rational); 2]>;

/// A constant plus multiples of the variables of one [`Problem`](super::Problem).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub(super) parts: Parts,
    pub(super) constant: Rational,
}

impl Term {
    pub(super) fn variable(variable: NodeId) -> Self {
        Self { parts: smallvec![(variable, Rational::ONE)], constant: Rational::ZERO }
    }

    /// The value of a term without variables.
    pub(crate) fn as_constant(&self) -> Option<&Rational> {
        self.parts.is_empty().then_some(&self.constant)
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = NodeId> {
        self.parts.iter().map(|&(variable, _)| variable)
    }

    fn plus(mut self, other: Self) -> Self {
        for (variable, coefficient) in other.parts {
            match self.parts.binary_search_by_key(&variable, |part| part.0) {
                Ok(at) => self.parts[at].1 = &self.parts[at].1 + &coefficient,
                Err(at) => self.parts.insert(at, (variable, coefficient)),
            }
        }
        self.parts.retain(|part| !part.1.is_zero());
        self.constant = &self.constant + &other.constant;
        self
    }

    fn times(mut self, factor: &Rational) -> Self {
        if factor.is_zero() {
            return Self::default();
        }
        for (_, coefficient) in &mut self.parts {
            *coefficient = &*coefficient * factor;
        }
        self.constant = &self.constant * factor;
        self
    }
}

impl<N: Into<Rational>> From<N> for Term {
    fn from(constant: N) -> Self {
        Self { parts: Parts::new(), constant: constant.into() }
    }
}

impl From<&Term> for Term {
    fn from(term: &Term) -> Self {
        term.clone()
    }
}

macro_rules! operators {
    ($term:ty) => {
        impl<T: Into<Term>> Add<T> for $term {
            type Output = Term;

            fn add(self, other: T) -> Term {
                Term::from(self).plus(other.into())
            }
        }

        impl<T: Into<Term>> Sub<T> for $term {
            type Output = Term;

            fn sub(self, other: T) -> Term {
                Term::from(self).plus(-other.into())
            }
        }

        impl<N: Into<Rational>> Mul<N> for $term {
            type Output = Term;

            fn mul(self, factor: N) -> Term {
                Term::from(self).times(&factor.into())
            }
        }

        impl Neg for $term {
            type Output = Term;

            fn neg(self) -> Term {
                Term::from(self).times(&Rational::from(-1))
            }
        }
    };
}

operators!(Term);
operators!(&Term);
