//! Linear temporal logic over token counts, and its plain meaning on one run.

pub(in crate::net) const MOST_TEMPORAL_OPERATORS: usize = 127;

/// A constant plus multiples of the tokens in some places.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::net) struct Sum {
    pub terms: Vec<(usize, i64)>,
    pub constant: i128,
}

impl Sum {
    pub fn constant(constant: i128) -> Self {
        Self { terms: Vec::new(), constant }
    }

    pub fn of(places: impl IntoIterator<Item = usize>) -> Self {
        Self { terms: places.into_iter().map(|place| (place, 1)).collect(), constant: 0 }
    }

    pub fn plus(mut self, other: &Self) -> Self {
        self.terms.extend(&other.terms);
        Self { constant: self.constant + other.constant, ..self }
    }

    pub fn minus(mut self, other: &Self) -> Self {
        self.terms.extend(other.terms.iter().map(|&(place, factor)| (place, -factor)));
        Self { constant: self.constant - other.constant, ..self }
    }

    pub fn value(&self, tokens: &impl Fn(usize) -> u32) -> i128 {
        self.terms
            .iter()
            .fold(self.constant, |sum, &(place, factor)| sum + i128::from(factor) * i128::from(tokens(place)))
    }
}

/// The other operators are spelt with these.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::net) enum Formula {
    NotPositive(Sum),
    /// One of the transitions is enabled.
    Fireable(Vec<usize>),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Next(Box<Formula>),
    Until(Box<Formula>, Box<Formula>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Comparison {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

impl Formula {
    pub fn constant(truth: bool) -> Self {
        if truth { Self::And(Vec::new()) } else { Self::Or(Vec::new()) }
    }

    pub(super) fn compare(left: Sum, comparison: Comparison, right: Sum) -> Self {
        let at_most = |left: &Sum, right: &Sum| Self::NotPositive(left.clone().minus(right));
        match comparison {
            Comparison::Less => at_most(&right, &left).negated(),
            Comparison::AtMost => at_most(&left, &right),
            Comparison::Equal => Self::And(vec![at_most(&left, &right), at_most(&right, &left)]),
            Comparison::Unequal => Self::compare(left, Comparison::Equal, right).negated(),
            Comparison::AtLeast => at_most(&right, &left),
            Comparison::Greater => at_most(&left, &right).negated(),
        }
    }

    /// None of a net's transitions is enabled.
    pub fn deadlock(transitions: usize) -> Self {
        Self::Fireable((0..transitions).collect()).negated()
    }

    pub fn stuck(transitions: usize, proper_end: &Self) -> Self {
        Self::And(vec![Self::deadlock(transitions), proper_end.clone().negated()])
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    pub fn until(self, other: Self) -> Self {
        Self::Until(Box::new(self), Box::new(other))
    }

    pub fn finally(self) -> Self {
        Self::constant(true).until(self)
    }

    pub fn globally(self) -> Self {
        self.negated().finally().negated()
    }

    /// How many subformulas pass a test.
    pub fn count(&self, test: &impl Fn(&Self) -> bool) -> usize {
        let inside = match self {
            Self::NotPositive(_) | Self::Fireable(_) => 0,
            Self::Not(inner) | Self::Next(inner) => inner.count(test),
            Self::And(parts) | Self::Or(parts) => parts.iter().map(|part| part.count(test)).sum(),
            Self::Until(left, right) => left.count(test) + right.count(test),
        };
        inside + usize::from(test(self))
    }

    pub fn is_temporal_operator(&self) -> bool {
        matches!(self, Self::Next(_) | Self::Until(..))
    }

    pub fn is_temporal(&self) -> bool {
        self.count(&Self::is_temporal_operator) > 0
    }

    /// Whether it may tell apart runs that differ only in how long they dwell.
    pub fn counts_steps(&self) -> bool {
        self.count(&|formula| matches!(formula, Self::Next(_))) > 0
    }

    /// The formula's truth at each position of a run whose last position is followed by `again`.
    ///
    /// This is the definition, with no automaton, and it judges every trail that a search finds.
    pub fn truths(&self, length: usize, again: usize, atom: &mut impl FnMut(&Self) -> Vec<bool>) -> Vec<bool> {
        let after = |position: usize| if position + 1 < length { position + 1 } else { again };
        match self {
            Self::NotPositive(_) | Self::Fireable(_) => atom(self),
            Self::Not(inner) => inner.truths(length, again, atom).into_iter().map(|truth| !truth).collect(),
            Self::And(parts) | Self::Or(parts) => {
                let neutral = matches!(self, Self::And(_));
                parts.iter().fold(vec![neutral; length], |so_far, part| {
                    let pairs = so_far.into_iter().zip(part.truths(length, again, atom));
                    pairs.map(|(so_far, truth)| if so_far == neutral { truth } else { so_far }).collect()
                })
            }
            Self::Next(inner) => {
                let inner = inner.truths(length, again, atom);
                (0..length).map(|position| inner[after(position)]).collect()
            }
            Self::Until(left, right) => {
                let (left, mut truths) = (left.truths(length, again, atom), right.truths(length, again, atom));
                // The first pass settles the position at which the cycle starts, and the second all the others.
                for position in (0..length).rev().chain((0..length).rev()) {
                    truths[position] |= left[position] && truths[after(position)];
                }
                truths
            }
        }
    }

    /// The atoms, in the order in which [`Self::truths`] asks for them.
    pub fn atoms(&self) -> Vec<&Self> {
        match self {
            Self::NotPositive(_) | Self::Fireable(_) => vec![self],
            Self::Not(inner) | Self::Next(inner) => inner.atoms(),
            Self::And(parts) | Self::Or(parts) => parts.iter().flat_map(Self::atoms).collect(),
            Self::Until(left, right) => [left.atoms(), right.atoms()].concat(),
        }
    }
}
