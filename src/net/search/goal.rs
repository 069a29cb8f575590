//! A condition on one marking, in the form that searches test and reductions analyse.

use foldhash::HashMap;

use super::Table;
use super::bits::Bits;
use crate::net::property::{Formula, Sum};

/// A condition with no negation above its atoms.
#[derive(Debug)]
pub(super) enum Goal {
    /// The sum is at most zero. `lowering` holds the transitions that lower it.
    NotPositive {
        sum: Sum,
        lowering: Vec<usize>,
    },
    Enabled(usize),
    Disabled(usize),
    All(Vec<Goal>),
    Any(Vec<Goal>),
}

impl Goal {
    /// The goal that a formula without temporal operators has the given truth value.
    pub fn new(table: &Table, formula: &Formula, truth: bool) -> Self {
        let join = |all: bool, parts: Vec<Self>| if all { Self::All(parts) } else { Self::Any(parts) };
        let each = |parts: &[Formula]| parts.iter().map(|part| Self::new(table, part, truth)).collect();
        match formula {
            Formula::NotPositive(sum) => {
                let sum = if truth { sum.clone() } else { Sum::constant(1).minus(sum) };
                Self::NotPositive { lowering: moving(table, &sum, |effect| effect < 0), sum }
            }
            Formula::Fireable(transitions) => {
                let atom = if truth { Self::Enabled } else { Self::Disabled };
                join(!truth, transitions.iter().copied().map(atom).collect())
            }
            Formula::Not(inner) => Self::new(table, inner, !truth),
            Formula::And(parts) => join(truth, each(parts)),
            Formula::Or(parts) => join(!truth, each(parts)),
            Formula::Next(_) | Formula::Until(..) => unreachable!("a goal has no temporal operators"),
        }
    }

    pub fn holds(&self, tokens: &impl Fn(usize) -> u32, enabled: &Bits) -> bool {
        match self {
            Self::NotPositive { sum, .. } => sum.value(tokens) <= 0,
            Self::Enabled(transition) => enabled.contains(*transition),
            Self::Disabled(transition) => !enabled.contains(*transition),
            Self::All(parts) => parts.iter().all(|part| part.holds(tokens, enabled)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(tokens, enabled)),
        }
    }

    /// Adds every transition whose firing may change whether the goal holds.
    pub fn add_visible(&self, table: &Table, visible: &mut Bits) {
        let mut watched = vec![false; table.initial.len()];
        let mut pending = vec![self];
        while let Some(goal) = pending.pop() {
            match goal {
                Self::NotPositive { sum, .. } => {
                    moving(table, sum, |effect| effect != 0).into_iter().for_each(|it| visible.insert(it));
                }
                Self::Enabled(transition) | Self::Disabled(transition) => {
                    table.rows[*transition].guards.iter().for_each(|guard| watched[guard.place] = true);
                }
                Self::All(parts) | Self::Any(parts) => pending.extend(parts),
            }
        }
        for (transition, row) in table.rows.iter().enumerate() {
            if row.changes.iter().any(|change| watched[change.place]) {
                visible.insert(transition);
            }
        }
    }
}

/// The transitions whose effect on a sum passes a test.
pub(super) fn moving(table: &Table, sum: &Sum, test: impl Fn(i128) -> bool) -> Vec<usize> {
    let mut factors: HashMap<usize, i128> = HashMap::default();
    for &(place, factor) in &sum.terms {
        *factors.entry(place).or_default() += i128::from(factor);
    }
    let effect = |transition: usize| {
        let changes = table.rows[transition].changes.iter();
        changes.filter_map(|change| Some(factors.get(&change.place)? * i128::from(change.by))).sum()
    };
    (0..table.rows.len()).filter(|&transition| test(effect(transition))).collect()
}
