//! Rules that always lose to others of their activation group.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use indexmap::IndexMap;

use super::Verifier;
use super::index::{Budget, Entry, OVER_BUDGET, Patterns, cost};
use super::judge::{Judge, Verdict};
use super::outline::Role;
use crate::diag::Severity;
use crate::sets::{Block, Cover, cover};
use crate::verify::{Finding, Kind};

impl<'a> Verifier<'a> {
    pub(super) fn find_shadowed(&mut self, group: &[usize]) {
        let base = self.base;
        let mut activation_groups = IndexMap::<_, Vec<_>>::new();
        for &rule in group.iter().filter(|&&rule| self.recorder.wants(Kind::Shadowed) && base.salience(rule).is_some())
        {
            base.attributes(rule)
                .activation_group
                .iter()
                .for_each(|name| activation_groups.entry(name).or_default().push(rule));
        }
        for (name, members) in activation_groups {
            let patterns = Patterns::new(base, &members, |usage| usage.role == Role::Own);
            let factless: Vec<_> =
                members.iter().copied().filter(|&rule| base.ways(rule).any(|way| way.own().next().is_none())).collect();
            let mut budget = Budget::new(self.judge.steps);
            for &rule in &members {
                budget.next_rule();
                let verdict = match self.rivals(rule, &patterns, &factless, &mut budget) {
                    ControlFlow::Continue(rivals) => self.judge.least_cover(rivals, rule, &mut budget),
                    ControlFlow::Break(()) => Verdict::Unknown(OVER_BUDGET.into()),
                };
                self.report_shadowed(rule, name, verdict);
            }
        }
    }

    /// The rules of higher salience that may have a match on the facts of one of this rule's.
    fn rivals(
        &self,
        rule: usize,
        patterns: &Patterns<'a>,
        factless: &[usize],
        budget: &mut Budget,
    ) -> ControlFlow<(), Vec<usize>> {
        let base = self.base;
        let outranks = |other: usize| base.salience(other) > base.salience(rule) && base.outlasts(other, rule);
        let mut rivals: BTreeSet<_> = factless.iter().copied().filter(|&other| outranks(other)).collect();
        for (way, usage) in base.ways(rule).flat_map(|way| way.own().map(move |usage| (way, usage))) {
            let wanted = |other: &Entry<'a>| outranks(other.rule) && base.may_cover_way(other.rule, way);
            for block in usage.pattern.region.blocks() {
                patterns.meeting((&usage.pattern.ty, block), budget, wanted, |other, budget| {
                    rivals.insert(other.rule);
                    budget.spend(cost::BY_SETS)
                })?;
            }
        }
        ControlFlow::Continue(rivals.into_iter().collect())
    }

    fn report_shadowed(&mut self, rule: usize, group: &str, verdict: Verdict<Vec<usize>>) {
        let winners = match verdict {
            Verdict::Yes(winners) => winners,
            Verdict::No => return self.recorder.decided(1),
            Verdict::Unknown(reason) => return self.recorder.undecided(Kind::Shadowed, &[rule], reason),
        };
        self.recorder.decided(1);
        let memory = match self.judge.example(rule) {
            Verdict::Yes(memory) => Some(memory),
            Verdict::No => return,
            Verdict::Unknown(_) => None,
        };
        let (base, rules) = (self.base, [&winners[..], &[rule]].concat());
        self.recorder.found(Kind::Shadowed, Severity::Warning, &rules, |finding| {
            let verb = if winners.len() == 1 { "matches" } else { "between them match" };
            let message = format!(
                "{} never wins in the activation group \"{group}\": {} {verb} whenever it does, with higher salience",
                base.name(rule),
                base.names(&winners)
            );
            let finding = Finding {
                message,
                region: Some(base.conditions(rule)),
                picture: base.picture_of_rules(&rules, "shadowed"),
                ..finding
            };
            let finding = finding.with_note("it can still fire on a match that arises after the others have fired");
            base.witnessed(finding.with_help("give the narrower rule the higher salience, or remove it"), memory)
        });
    }
}

impl Judge<'_> {
    /// Rivals that together subsume a rule, of which none can be spared.
    fn least_cover(&mut self, mut rivals: Vec<usize>, rule: usize, budget: &mut Budget) -> Verdict<Vec<usize>> {
        match self.cover_among(&rivals, rule, budget) {
            Verdict::Yes(used) if used.len() == 1 => return Verdict::Yes(used),
            Verdict::Yes(used) => {
                let alone = rivals.iter().find(|&&rival| self.cover_among(&[rival], rule, budget).is_yes());
                rivals = alone.map_or(used, |&rival| vec![rival]);
            }
            other => return other,
        }
        for place in (0..rivals.len()).rev() {
            let spared = rivals.remove(place);
            match self.cover_among(&rivals, rule, budget) {
                Verdict::Yes(_) => {}
                Verdict::No => rivals.insert(place, spared),
                unknown => return unknown,
            }
        }
        Verdict::Yes(rivals)
    }

    /// Some of the rivals that together subsume a rule.
    fn cover_among(&mut self, rivals: &[usize], rule: usize, budget: &mut Budget) -> Verdict<Vec<usize>> {
        let blocks: Option<Vec<_>> = rivals.iter().map(|&rival| Some((rival, self.plain_pattern(rival)?))).collect();
        let plain = self.plain_pattern(rule).zip(blocks);
        let each = |&rival| if plain.is_some() { cost::BY_SETS } else { self.base.cost_of_comparing([rival, rule]) };
        if rivals.is_empty() {
            return Verdict::No;
        } else if budget.spend(rivals.iter().map(each).sum()).is_break() {
            return Verdict::Unknown(OVER_BUDGET.into());
        }
        let Some(((ty, space), blocks)) = plain else {
            return match self.covers(rivals, rule) {
                Verdict::Yes(()) => Verdict::Yes(rivals.to_vec()),
                Verdict::No => Verdict::No,
                Verdict::Unknown(reason) => Verdict::Unknown(reason),
            };
        };
        // A fact of just the rule's type must be covered, and what covers that covers the subtypes too.
        let wider = blocks.into_iter().filter(|(_, (theirs, _))| self.base.schema.extends(ty, *theirs));
        let (rivals, blocks): (Vec<usize>, Vec<&Block>) = wider.map(|(rival, (_, block))| (rival, block)).unzip();
        match cover(space, &blocks, self.steps_for(blocks.len())) {
            Cover::Whole(used) => Verdict::Yes(used.into_iter().map(|place| rivals[place]).collect()),
            Cover::Hole(_) => Verdict::No,
            Cover::OutOfSteps => Verdict::Unknown(OVER_BUDGET.into()),
        }
    }

    /// The steps that covering a block with so many others may take.
    pub(super) fn steps_for(&self, blocks: usize) -> usize {
        const STEPS_PER_BLOCK: usize = 500;
        (self.steps as usize).saturating_mul(10).saturating_add(blocks * STEPS_PER_BLOCK)
    }
}
