//! Which pairs of rules are worth comparing. An index finds them, so that rules which cannot meet cost nothing.

use std::cell::{LazyCell, RefCell};
use std::cmp::Reverse;
use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};

use super::Verifier;
use super::index::{Budget, Entry, OVER_BUDGET, Patterns, cost};
use super::meeting::common_ground;
use super::outline::{Role, Use};
use crate::sets::Block;
use crate::value::Type;
use crate::verify::Kind;

const KINDS: [Kind; 5] = [Kind::Conflict, Kind::Duplicate, Kind::Redundant, Kind::Subsumption, Kind::Overlap];

impl<'a> Verifier<'a> {
    pub(super) fn compare_pairs(&mut self, group: &[usize]) {
        if group.len() < 2 || !KINDS.iter().any(|&kind| self.recorder.wants(kind)) {
            return;
        }
        let base = self.base;
        let own = Patterns::new(base, group, |usage| usage.role == Role::Own);
        let all = LazyCell::new(|| Patterns::new(base, group, |_| true));
        let mut sharers = HashMap::<_, usize>::default();
        for usage in group.iter().flat_map(|&rule| base.ways(rule)).flat_map(|way| way.own()) {
            *sharers.entry(usage.matcher.pattern).or_default() += 1;
        }
        let (mut budget, mut compared) = (Budget::new(self.judge.steps), HashSet::default());
        for &rule in group {
            budget.next_rule();
            let mut compare = |other: Entry<'a>, budget: &mut Budget| {
                let rules = [rule.min(other.rule), rule.max(other.rule)];
                if !compared.contains(&rules) {
                    let is_plain = rules.iter().all(|&rule| self.judge.plain_pattern(rule).is_some());
                    budget.spend(if is_plain { cost::BY_SETS } else { base.cost_of_comparing(rules) })?;
                    compared.insert(rules);
                    self.compare(rules);
                }
                ControlFlow::Continue(())
            };
            let (has_one_way, covered) = (base.ways(rule).nth(1).is_none(), RefCell::new(HashMap::default()));
            // Each way of a rule meets the same other rules.
            let may_cover = |other| match has_one_way && base.ways(other).nth(1).is_none() {
                true => base.may_cover(rule, other),
                false => *covered.borrow_mut().entry(other).or_insert_with(|| base.may_cover(rule, other)),
            };
            let flow = base.ways(rule).try_for_each(|way| {
                // A rule that this one subsumes meets each of its patterns, so the rarest is enough to find it by.
                let rarity = |usage: &&Use<'_>| {
                    (sharers[&usage.matcher.pattern], Reverse(usage.pattern.region.blocks()[0].sets().len()))
                };
                let Some(anchor) = way.own().min_by_key(rarity) else {
                    let wanted = |other: &Entry<'a>| other.rule != rule;
                    return way.uses.iter().try_for_each(|usage| {
                        all.meeting((&usage.pattern.ty, &Block::default()), &mut budget, wanted, &mut compare)
                    });
                };
                way.own().try_for_each(|usage| {
                    let is_anchor = std::ptr::eq(usage, anchor);
                    let wanted = |other: &Entry<'a>| {
                        (other.rule > rule
                            && common_ground(base.schema, [(way, usage), (other.way, other.usage)]).is_some())
                            || (other.rule != rule && is_anchor && may_cover(other.rule))
                    };
                    let is_idle = !is_anchor && common_ground(base.schema, [(way, usage); 2]).is_none();
                    let mut blocks = usage.pattern.region.blocks().iter().filter(|_| !is_idle);
                    blocks.try_for_each(|block| {
                        own.meeting((&usage.pattern.ty, block), &mut budget, wanted, &mut compare)
                    })
                })
            });
            self.record_search(rule, flow.is_break());
        }
    }

    /// Records whether all the rules that this one can meet were found.
    fn record_search(&mut self, rule: usize, ran_out: bool) {
        let is_wide = |usage: &Use<'_>| matches!(usage.pattern.ty, Type::Library(..));
        if ran_out {
            self.recorder.undecided(Kind::Overlap, &[rule], OVER_BUDGET);
        } else if self.base.ways(rule).flat_map(|way| way.own()).any(is_wide) {
            self.recorder.undecided(
                Kind::Subsumption,
                &[rule],
                "a pattern on a library type is compared only with patterns on that very type",
            );
        } else {
            self.recorder.decided(1);
        }
    }
}
