//! Clusters of rules that share something, and within one, the few rules that can bear on a question.
//!
//! A cluster gets one *baseline*: a case that satisfies its rules. Each rule is true there for some reason, and *watches*
//! the variables of that reason. A question changes only some variables. A rule that watches none of them stays true
//! and can be left out; one that does joins the question's *pool*, and its own variables may then change too. So
//! whatever set of rules refutes a question about a rule, a subset of it lies in that rule's pool and refutes it too.

use std::fmt::Display;

use foldhash::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;

use super::logic::Logic;
use crate::sbvr::rule::{Clause, Test};
use crate::sbvr::variables::{Sort, VariableId};
use crate::solve::Model;

/// Groups rules that share, transitively, a variable that `links`. The groups and their rules keep their order.
pub(super) fn group(logic: &Logic<'_>, rules: &[usize], links: impl Fn(VariableId) -> bool) -> Vec<Vec<usize>> {
    let mut sets = UnionFind::new(rules.len());
    let mut first_user = HashMap::default();
    for (place, &rule) in rules.iter().enumerate() {
        for &variable in logic.scopes[rule].iter().filter(|&&variable| links(variable)) {
            sets.union(place, *first_user.entry(variable).or_insert(place));
        }
    }
    let mut groups = indexmap::IndexMap::<usize, Vec<usize>>::new();
    for (label, &rule) in sets.into_labeling().into_iter().zip(rules) {
        groups.entry(label).or_default().push(rule);
    }
    groups.into_values().collect()
}

pub(super) fn clusters(logic: &Logic<'_>, rules: &[usize]) -> Vec<Vec<usize>> {
    group(logic, rules, |variable| logic.document.variables[variable].sort != Sort::Thing)
}

/// Finds the pool of any rule among some rules of a cluster.
#[derive(Default)]
pub(super) struct Pools {
    watchers: HashMap<VariableId, Vec<usize>>,
    /// The variables that imply each variable and are not zero in the baseline, and so may have to change with it.
    dependants: HashMap<VariableId, Vec<VariableId>>,
    /// The rules that the baseline breaks, which are in every pool.
    broken: Vec<usize>,
}

impl Pools {
    pub(super) fn new(logic: &mut Logic<'_>, title: impl Display, rules: &[usize]) -> Self {
        let mut pools = Self::default();
        if rules.is_empty() {
            return pools;
        }
        let mut users = HashMap::default();
        rules
            .iter()
            .flat_map(|&rule| &logic.scopes[rule])
            .for_each(|&variable| *users.entry(variable).or_default() += 1);
        let mut variables: Vec<VariableId> = users.keys().copied().collect();
        variables.sort_unstable();

        let model = baseline(logic, title, rules, &variables);
        for &variable in variables.iter().filter(|&&variable| !logic.value(&model, variable).is_zero()) {
            for &implied in &logic.document.variables[variable].implies {
                pools.dependants.entry(implied).or_default().push(variable);
            }
        }
        let mut reasons = Reasons { logic, model, users };
        for &rule in rules {
            match reasons.of_rule(rule) {
                Some(reason) => {
                    reason.into_iter().for_each(|watched| pools.watchers.entry(watched).or_default().push(rule))
                }
                None => pools.broken.push(rule),
            }
        }
        pools
    }

    /// The pool of a rule, in file order and without the rule itself.
    pub(super) fn of(&self, logic: &Logic<'_>, rule: usize) -> Vec<usize> {
        let (mut members, mut changed) = (HashSet::from_iter([rule]), HashSet::default());
        members.extend(&self.broken);
        let mut pending: Vec<VariableId> =
            members.iter().flat_map(|&member: &usize| &logic.scopes[member]).copied().collect();
        while let Some(variable) = pending.pop() {
            if !changed.insert(variable) {
                continue;
            }
            pending.extend(self.dependants.get(&variable).into_iter().flatten());
            pending.extend(&logic.document.variables[variable].implies);
            for &watcher in self.watchers.get(&variable).into_iter().flatten() {
                if members.insert(watcher) {
                    pending.extend(&logic.scopes[watcher]);
                }
            }
        }
        let mut pool: Vec<usize> = members.into_iter().filter(|&member| member != rule).collect();
        pool.sort_unstable();
        pool
    }
}

/// A case that satisfies as many of the rules as is easily had. Everything is present in it, or else each rule would
/// watch its subject, which every question changes.
fn baseline(logic: &mut Logic<'_>, title: impl Display, rules: &[usize], variables: &[VariableId]) -> Model {
    let document = logic.document;
    let things = variables.iter().filter(|&&variable| document.variables[variable].sort == Sort::Thing);
    let things: Vec<_> = things.map(|&thing| logic.clause(&Clause::flag(thing, true))).collect();
    let present = logic.problem.and(things);
    let present = logic.claim("everything is present".into(), present, variables);
    let mut rules = rules.to_vec();
    loop {
        match logic.ask(&title, &[present], &rules) {
            Ok(Ok(model)) => return model,
            Ok(Err(core)) if !core.is_empty() => rules.retain(|rule| core.binary_search(rule).is_err()),
            // Any case will do as a baseline; a poor one only makes the pools larger.
            _ => return Model::default(),
        }
    }
}

/// The variables on which something's truth in the baseline rests.
type Reason = Vec<VariableId>;

struct Reasons<'l, 'a> {
    logic: &'l mut Logic<'a>,
    model: Model,
    /// How many rules mention each variable.
    users: HashMap<VariableId, usize>,
}

impl Reasons<'_, '_> {
    fn of_rule(&mut self, rule: usize) -> Option<Reason> {
        let rule = &self.logic.document.rules[rule];
        let mut reasons: Vec<_> =
            rule.subjects.iter().chain(&rule.restrictions).map(|part| self.of_clause(part, false)).collect();
        reasons.extend([self.of_test(&rule.condition, false), self.of_test(&rule.conclusion, !rule.prohibits)]);
        self.combine(reasons, false)
    }

    fn of_test(&mut self, test: &Test, wanted: bool) -> Option<Reason> {
        let mut branches = Vec::new();
        for branch in &test.0 {
            let clauses = branch.iter().map(|clause| self.of_clause(clause, wanted)).collect();
            branches.push(self.combine(clauses, wanted));
        }
        self.combine(branches, !wanted)
    }

    fn of_clause(&mut self, clause: &Clause, wanted: bool) -> Option<Reason> {
        let formula = self.logic.clause(clause);
        (self.model.holds(&self.logic.problem, formula) == wanted).then(|| clause.variables())
    }

    /// Needs all of the reasons, or else takes the one whose variables the fewest rules mention.
    fn combine(&self, reasons: Vec<Option<Reason>>, all: bool) -> Option<Reason> {
        if all {
            return reasons.into_iter().collect::<Option<Vec<_>>>().map(|reasons| reasons.concat());
        }
        reasons
            .into_iter()
            .flatten()
            .min_by_key(|reason| reason.iter().map(|variable| self.users[variable]).sum::<usize>())
    }
}
