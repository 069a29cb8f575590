//! Rules that add nothing to the others: those that are subsumed, that follow from a chain, or that can never apply.

use foldhash::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;

use super::conflict::Conflicts;
use super::logic::{Decided, Logic};
use super::search::Verdict;
use crate::sbvr::rule::Clause;
use crate::sbvr::variables::VariableId;
use crate::solve::Claim;

fn broken(logic: &Logic<'_>, rule: usize) -> [Claim; 2] {
    [logic.parts[rule].premise, logic.parts[rule].denial]
}

/// Whether the pool as a whole implies the rule. If not, none of the other questions here need be asked.
pub(super) fn is_implied(logic: &mut Logic<'_>, rule: usize, pool: &[usize]) -> Decided<bool> {
    let title = format_args!("subsumption: can {} alone be broken?", logic.name(rule));
    Ok(!pool.is_empty() && !logic.is_possible(title, &broken(logic, rule), pool)?)
}

/// The rules of the pool that imply the rule and leave its premise possible.
pub(super) fn subsumers(logic: &mut Logic<'_>, rule: usize, pool: &[usize]) -> Decided<Vec<usize>> {
    let title = format!("subsumption: which rules imply {}?", logic.name(rule));
    let mut subsumers = Vec::new();
    for general in logic.singles(&title, &broken(logic, rule), pool)? {
        if logic.is_possible(&title, &[logic.parts[rule].premise], &[general])? {
            subsumers.push(general);
        }
    }
    Ok(subsumers)
}

/// A minimal set without a conflict that forbids the rule's premise.
pub(super) fn forbidders(
    logic: &mut Logic<'_>,
    conflicts: &mut Conflicts,
    rule: usize,
    pool: &[usize],
) -> Decided<Option<Vec<usize>>> {
    let title = format!("unreachable: which rules forbid the premise of {}?", logic.name(rule));
    let (premise, pool) = ([logic.parts[rule].premise], conflicts.consistent(pool));
    if let Some(&single) = logic.singles(&title, &premise, &pool)?.first() {
        return Ok(Some(vec![single]));
    }
    logic.find_set(&title, (rule, &premise), &pool, |logic, set| {
        Ok(conflicts.within(logic, set)?.map_or(Verdict::Accept, Verdict::Avoid))
    })
}

/// A minimal set of rules that feed each other, imply the rule and leave its premise possible.
pub(super) fn chain(
    logic: &mut Logic<'_>,
    conflicts: &mut Conflicts,
    rule: usize,
    pool: &[usize],
) -> Decided<Option<Vec<usize>>> {
    let title = format!("chain-redundant: which rules together imply {}?", logic.name(rule));
    let pool = conflicts.consistent(pool);
    let linked: HashSet<usize> = links(logic, &pool).into_iter().flatten().collect();
    let pool: Vec<usize> = (0..pool.len()).filter(|place| linked.contains(place)).map(|place| pool[place]).collect();
    logic.find_set(&title, (rule, &broken(logic, rule)), &pool, |logic, set| {
        let mut paths = UnionFind::new(set.len());
        let joins = links(logic, set).into_iter().filter(|&[from, to]| paths.union(from, to)).count();
        if !logic.is_possible(&title, &[logic.parts[rule].premise], set)? {
            Ok(Verdict::Avoid(conflicts.within(logic, set)?.unwrap_or_else(|| set.to_vec())))
        } else if joins == 0 || joins + 1 < set.len() {
            Ok(Verdict::Avoid(set.to_vec()))
        } else {
            Ok(Verdict::Accept)
        }
    })
}

/// Pairs of places, enough to connect each rule with those whose premise its conclusion speaks of, numbers aside.
fn links(logic: &Logic<'_>, rules: &[usize]) -> Vec<[usize; 2]> {
    let mut users: HashMap<VariableId, [Vec<usize>; 2]> = HashMap::default();
    for (place, rule) in rules.iter().map(|&rule| &logic.document.rules[rule]).enumerate() {
        for variable in logic.document.variables.closure(rule.conclusion.clauses().flat_map(Clause::variables)) {
            users.entry(variable).or_default()[0].push(place);
        }
        for variable in rule.subjects.iter().chain(rule.written_premise()).flat_map(Clause::variables) {
            users.entry(variable).or_default()[1].push(place);
        }
    }
    let mut links = Vec::new();
    for [writers, readers] in users.values() {
        for (ours, theirs) in [(writers, readers), (readers, writers)] {
            links.extend(ours.iter().filter_map(|&one| Some([one, *theirs.iter().find(|&&other| other != one)?])));
        }
    }
    links
}
