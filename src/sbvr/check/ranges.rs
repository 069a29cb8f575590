//! The interval that some clauses leave each variable. It settles most pairs of rules without the solver.

use std::collections::BTreeMap;

use crate::sbvr::rule::{Clause, Relation, Statement};
use crate::sbvr::variables::{Sort, VariableId, Variables};
use crate::solve::Rational;

/// A number, nudged down or up if the end is open.
type End = (Rational, i8);

#[derive(Default)]
struct Interval {
    least: Option<End>,
    most: Option<End>,
}

impl Interval {
    fn lies_below(&self, other: &Self) -> bool {
        self.most.as_ref().zip(other.least.as_ref()).is_some_and(|(most, least)| most < least)
    }
}

pub(super) struct Ranges {
    intervals: Vec<(VariableId, Interval)>,
    /// Whether every case within the intervals satisfies the clauses and the vocabulary.
    exact: bool,
}

impl Ranges {
    pub(super) fn of<'c>(variables: &Variables, clauses: impl IntoIterator<Item = &'c Clause>) -> Self {
        let (mut intervals, mut exact) = (BTreeMap::<VariableId, Interval>::new(), true);
        for clause in clauses {
            let Some((variable, new)) = interval(variables, clause) else {
                exact = false;
                continue;
            };
            exact &= variables[variable].implies.iter().all(|&implied| variables[implied].sort == Sort::Thing);
            let old = intervals.entry(variable).or_default();
            old.least = old.least.take().max(new.least);
            old.most = old.most.take().into_iter().chain(new.most).min();
        }
        Self { intervals: intervals.into_iter().collect(), exact }
    }

    /// Whether the clauses of both can hold together, if the intervals tell. Each must be possible by itself.
    pub(super) fn meet(&self, other: &Self) -> Option<bool> {
        let excludes = |(variable, ours): &(VariableId, Interval)| {
            let theirs =
                other.intervals.binary_search_by_key(variable, |entry| entry.0).map(|at| &other.intervals[at].1);
            theirs.is_ok_and(|theirs| ours.lies_below(theirs) || theirs.lies_below(ours))
        };
        if self.intervals.iter().any(excludes) { Some(false) } else { (self.exact && other.exact).then_some(true) }
    }

    /// The same intervals, for clauses that are only part of what holds.
    pub(super) fn partial(self, is_partial: bool) -> Self {
        Self { exact: self.exact && !is_partial, ..self }
    }
}

fn interval(variables: &Variables, clause: &Clause) -> Option<(VariableId, Interval)> {
    let (variable, Interval { least, most }) = match &clause.statement {
        &Statement::Within { variable, least, most } => {
            (variable, Interval { least: Some((least.into(), 0)), most: most.map(|most| (most.into(), 0)) })
        }
        Statement::Compare { difference, relation } => {
            let linear = difference.linear().filter(|linear| linear.parts.len() == 1)?;
            let (&variable, factor) = linear.parts.first_key_value()?;
            let limit = |nudge| Some((-&(&linear.constant / factor), nudge));
            let open = i8::from(*relation == Relation::Less);
            let interval = match relation {
                Relation::Equal => Interval { least: limit(0), most: limit(0) },
                _ if factor.is_negative() => Interval { least: limit(open), most: None },
                _ => Interval { least: None, most: limit(-open) },
            };
            (variable, interval)
        }
    };
    let (mut least, mut most) = match (clause.holds, least, most) {
        (true, least, most) => (least, most),
        (false, Some((limit, nudge)), None) => (None, Some((limit, nudge - 1))),
        (false, None, Some((limit, nudge))) => (Some((limit, nudge + 1)), None),
        (false, ..) => return None,
    };
    if variables[variable].sort != Sort::Decimal {
        let one = &Rational::ONE;
        least = least.map(|(limit, nudge)| (if nudge > 0 { &limit.floor() + one } else { limit.ceil() }, 0));
        most = most.map(|(limit, nudge)| (if nudge < 0 { &limit.ceil() - one } else { limit.floor() }, 0));
    }
    Some((variable, Interval { least, most }))
}
