//! Searches a pool for the sets of rules that refute some assumptions.

use std::collections::VecDeque;
use std::fmt::Display;

use foldhash::HashSet;

use super::cluster::group;
use super::logic::{Decided, Logic, Stop};
use crate::sbvr::rule::Statement;
use crate::solve::Claim;

/// How many ways of leaving rules out are tried in one part of a pool.
const MOST_ATTEMPTS: usize = 200;

/// What to make of a minimal set that was found.
pub(super) enum Verdict {
    Accept,
    /// Look for another, which lacks at least one of these rules.
    Avoid(Vec<usize>),
}

impl<'a> Logic<'a> {
    /// Every rule of the pool that refutes the assumptions by itself. Halves that do not are passed over whole.
    pub(super) fn singles(&mut self, title: &dyn Display, assumed: &[Claim], pool: &[usize]) -> Decided<Vec<usize>> {
        if pool.is_empty() || self.is_possible(title, assumed, pool)? {
            return Ok(Vec::new());
        } else if pool.len() == 1 {
            return Ok(pool.to_vec());
        }
        let (first, second) = pool.split_at(pool.len() / 2);
        Ok([self.singles(title, assumed, first)?, self.singles(title, assumed, second)?].concat())
    }

    /// A minimal set of the pool that refutes the assumptions and that `judge` accepts.
    ///
    /// The assumptions are about `rule`, and include its premise.
    pub(super) fn find_set(
        &mut self,
        title: &dyn Display,
        (rule, assumed): (usize, &[Claim]),
        pool: &[usize],
        mut judge: impl FnMut(&mut Logic<'a>, &[usize]) -> Decided<Verdict>,
    ) -> Decided<Option<Vec<usize>>> {
        let mut outcome = Ok(None);
        for part in self.independent_parts(rule, pool) {
            let (mut pending, mut tried) = (VecDeque::from([Vec::new()]), HashSet::default());
            while let Some(left_out) = pending.pop_front() {
                if !tried.insert(left_out.clone()) {
                    continue;
                } else if tried.len() > MOST_ATTEMPTS {
                    outcome = Err(Stop::TooManySets);
                    break;
                }
                let rules: Vec<usize> = part.iter().copied().filter(|rule| !left_out.contains(rule)).collect();
                let Some(set) = self.refute(title, assumed, &rules)? else { continue };
                match judge(self, &set)? {
                    Verdict::Accept => return Ok(Some(set)),
                    Verdict::Avoid(culprits) => {
                        pending.extend(culprits.into_iter().map(|culprit| with(&left_out, culprit)))
                    }
                }
            }
        }
        outcome
    }

    /// Parts that share only flags which the rule's premise settles. A minimal set lies within one of them, so several
    /// conflicts under one premise add to the work and do not multiply it.
    fn independent_parts(&self, rule: usize, pool: &[usize]) -> Vec<Vec<usize>> {
        let variables = &self.document.variables;
        let settled = self.document.rules[rule].required().filter_map(|clause| match clause.statement {
            Statement::Within { variable, .. } if variables[variable].sort.is_boolean() => Some(variable),
            _ => None,
        });
        let settled: HashSet<_> = settled.collect();
        let mut parts = group(self, &with(pool, rule), |variable| !settled.contains(&variable));
        parts.iter_mut().for_each(|part| part.retain(|&member| member != rule));
        parts.retain(|part| !part.is_empty());
        parts
    }
}

/// The rules and one more, in file order.
pub(super) fn with(rules: &[usize], rule: usize) -> Vec<usize> {
    let (before, after) = rules.split_at(rules.partition_point(|&other| other < rule));
    [before, &[rule], after].concat()
}

pub(super) fn without(rules: &[usize], rule: usize) -> Vec<usize> {
    rules.iter().copied().filter(|&other| other != rule).collect()
}
