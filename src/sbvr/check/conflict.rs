//! Conflicts: minimal sets of rules that cannot be satisfied once the premise of one of them holds.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::logic::{Decided, Logic};
use super::search::{Verdict, with, without};
use crate::solve::Claim;

#[derive(Clone)]
pub(super) struct Conflict {
    /// In file order.
    pub(super) rules: Vec<usize>,
    /// The rule whose premise is assumed.
    pub(super) trigger: usize,
    /// Small conflicts are all reported, larger ones only as far as is needed to account for each refuted premise.
    pub(super) reported: bool,
}

#[derive(Default)]
pub(super) struct Conflicts {
    pub(super) known: Vec<Conflict>,
    /// For each rule, the places of its conflicts.
    by_rule: HashMap<usize, Vec<usize>>,
    /// The rules that cannot be applied without breaking a rule, with their pools, unless all their conflicts are known.
    unexplored: BTreeMap<usize, Vec<usize>>,
    self_contradictory: HashSet<usize>,
}

fn applied(logic: &Logic<'_>, rule: usize) -> [Claim; 2] {
    [logic.parts[rule].premise, logic.parts[rule].conclusion]
}

impl Conflicts {
    /// Whether the rule is in a conflict all by itself.
    pub(super) fn is_self_contradictory(&self, rule: usize) -> bool {
        self.self_contradictory.contains(&rule)
    }

    /// The first step, for every rule of a cluster: can it be applied at all? If not, is it alone to blame?
    pub(super) fn screen(&mut self, logic: &mut Logic<'_>, rule: usize, pool: &[usize]) -> Decided {
        let (name, applied) = (logic.name(rule), applied(logic, rule));
        if logic.is_possible(format_args!("conflict: can {name} be applied?"), &applied, pool)? {
            return Ok(());
        }
        if logic.is_possible(format_args!("conflict: can {name} be applied by itself?"), &applied, &[])? {
            self.unexplored.insert(rule, pool.to_vec());
        } else {
            self.self_contradictory.insert(rule);
            self.add(vec![rule], rule, true);
        }
        Ok(())
    }

    /// The second step: finds all pairs that refute the rule's premise or, if there is none, one larger set.
    pub(super) fn explain(&mut self, logic: &mut Logic<'_>, rule: usize) -> Decided {
        let Some(pool) = self.unexplored.get(&rule).map(|pool| self.consistent(pool)) else { return Ok(()) };
        let title = format!("conflict: which rules refute {}?", logic.name(rule));
        let mut is_explained = false;
        for other in logic.singles(&title, &applied(logic, rule), &pool)? {
            if logic.is_possible(&title, &[logic.parts[rule].premise], &[other])? {
                self.add(with(&[other], rule), rule, true);
                is_explained = true;
            }
        }
        if !is_explained && let Some(others) = self.search(logic, rule, &pool, false)? {
            self.add(with(&others, rule), rule, true);
        }
        Ok(())
    }

    /// Whether some conflict holds both rules. If so, one such is reported.
    pub(super) fn join(&mut self, logic: &mut Logic<'_>, pair: [usize; 2]) -> Decided<bool> {
        loop {
            let mut places = self.by_rule.get(&pair[0]).into_iter().flatten().copied().collect::<Vec<_>>();
            places.retain(|&place| self.known[place].rules.contains(&pair[1]));
            if let Some(place) = places.into_iter().max_by_key(|&place| self.known[place].reported) {
                self.known[place].reported = true;
                return Ok(true);
            }
            logic.spend(self.unexplored.len())?;
            let concerns_both = |(rule, pool): &(&usize, &Vec<usize>)| {
                pair.iter().all(|member| member == *rule || pool.binary_search(member).is_ok())
            };
            let Some((&rule, pool)) = self.unexplored.iter().find(concerns_both) else { return Ok(false) };
            let pool = self.consistent(pool);
            self.search(logic, rule, &pool, true)?;
            self.unexplored.remove(&rule);
        }
    }

    /// Without the rules that would be a smaller conflict within any set.
    pub(super) fn consistent(&self, pool: &[usize]) -> Vec<usize> {
        pool.iter().copied().filter(|&rule| !self.is_self_contradictory(rule)).collect()
    }

    /// The other rules of a conflict that the rule triggers. An `exhaustive` search learns them all, and returns none.
    fn search(
        &mut self,
        logic: &mut Logic<'_>,
        rule: usize,
        pool: &[usize],
        exhaustive: bool,
    ) -> Decided<Option<Vec<usize>>> {
        let title = format!("conflict: which rules refute {}?", logic.name(rule));
        logic.find_set(&title, (rule, &applied(logic, rule)), pool, |logic, others| {
            let set = with(others, rule);
            if !logic.is_possible(&title, &[logic.parts[rule].premise], others)? {
                let inner = self.within(logic, others)?;
                Ok(Verdict::Avoid(inner.unwrap_or_else(|| others.to_vec())))
            } else if let Some(inner) = self.smaller(logic, &set, set.len())? {
                Ok(Verdict::Avoid(without(&inner, rule)))
            } else if exhaustive {
                self.add(set, rule, false);
                Ok(Verdict::Avoid(others.to_vec()))
            } else {
                Ok(Verdict::Accept)
            }
        })
    }

    /// A conflict among the rules, none of which the others imply.
    pub(super) fn within(&mut self, logic: &mut Logic<'_>, rules: &[usize]) -> Decided<Option<Vec<usize>>> {
        self.smaller(logic, rules, usize::MAX)
    }

    /// Like [`Self::within`], for conflicts of fewer than `size` rules.
    fn smaller(&mut self, logic: &mut Logic<'_>, rules: &[usize], mut size: usize) -> Decided<Option<Vec<usize>>> {
        if let Some(known) = self.known_within(rules).find(|known| known.len() < size) {
            return Ok(Some(known.to_vec()));
        }
        let is_binding = |&rule: &usize| logic.document.rules[rule].binding;
        let mut set: Vec<usize> = rules.iter().copied().filter(is_binding).collect();
        // A trigger that finds nothing smaller in a set finds nothing in its subsets, so each is tried once.
        let mut found = None;
        for trigger in set.clone() {
            let title = format!("conflict: is there a smaller set under the premise of {}?", logic.name(trigger));
            while set.contains(&trigger)
                && let Some(others) = logic.refute(&title, &applied(logic, trigger), &without(&set, trigger))?
                && others.len() + 1 < size
            {
                set = with(&others, trigger);
                (size, found) = (set.len(), Some(trigger));
            }
        }
        Ok(found.map(|trigger| {
            self.add(set.clone(), trigger, false);
            set
        }))
    }

    /// The known conflicts that lie among some rules, which are in file order.
    pub(super) fn known_within<'s>(&'s self, rules: &'s [usize]) -> impl Iterator<Item = &'s [usize]> {
        let touching = rules.iter().filter_map(|rule| self.by_rule.get(rule)).flatten();
        let sets = touching.map(|&place| &self.known[place].rules[..]);
        sets.filter(|set| set.iter().all(|rule| rules.binary_search(rule).is_ok()))
    }

    fn add(&mut self, rules: Vec<usize>, trigger: usize, reported: bool) {
        let rarest = rules
            .iter()
            .map(|rule| self.by_rule.get(rule).map_or(&[][..], Vec::as_slice))
            .min_by_key(|places| places.len());
        if let Some(&place) = rarest.unwrap_or_default().iter().find(|&&place| self.known[place].rules == rules) {
            self.known[place].reported |= reported;
            return;
        }
        rules.iter().for_each(|&rule| self.by_rule.entry(rule).or_default().push(self.known.len()));
        self.known.push(Conflict { rules, trigger, reported });
    }
}
