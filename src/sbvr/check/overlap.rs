//! Overlaps: two rules whose conclusions contradict each other, and whose premises can hold together.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::Checker;
use super::logic::Decided;
use super::ranges::Ranges;
use crate::sbvr::variables::VariableId;
use crate::solve::Formula;
use crate::verify::Kind;

/// Rules with one conclusion, which need be compared with another only once.
struct Class {
    conclusion: Ranges,
    /// Each rule, with the ranges of its premise.
    members: Vec<(usize, Ranges)>,
}

impl Checker<'_> {
    /// The rules are binding, and their conclusions can hold.
    pub(super) fn find_overlaps(&mut self, rules: &[usize]) {
        let document = self.logic.document;
        let mut classes: IndexMap<Formula, Class> = IndexMap::new();
        for (&index, rule) in rules.iter().map(|index| (index, &document.rules[*index])) {
            let class =
                classes.entry(self.logic.problem.formula(self.logic.parts[index].conclusion)).or_insert_with(|| {
                    let (effects, is_all) = rule.effects();
                    Class {
                        conclusion: Ranges::of(&document.variables, &effects).partial(!is_all),
                        members: Vec::new(),
                    }
                });
            class.members.push((index, Ranges::of(&document.variables, rule.required())));
        }

        let mut earlier: HashMap<VariableId, Vec<usize>> = HashMap::default();
        for (place, class) in classes.values().enumerate() {
            let rule = class.members[0].0;
            let variables = self.topics(document.rules[rule].conclusion.clauses());
            self.attempt(Kind::Overlap, &[rule], |this| {
                this.logic.spend(0)?;
                let mut rivals: Vec<usize> =
                    variables.iter().filter_map(|topic| earlier.get(topic)).flatten().copied().collect();
                rivals.sort_unstable();
                rivals.dedup();
                rivals.into_iter().try_for_each(|rival| this.compare(&classes[rival], class))
            });
            variables.into_iter().for_each(|variable| earlier.entry(variable).or_default().push(place));
        }
    }

    /// Fails only when the allowance of work runs out.
    fn compare(&mut self, one: &Class, other: &Class) -> Decided {
        self.logic.spend(1)?;
        let mut agree = one.conclusion.meet(&other.conclusion);
        if agree == Some(true) {
            return Ok(());
        }
        self.logic.spend(one.members.len() * other.members.len())?;
        for (a, ours) in &one.members {
            for (b, _) in other.members.iter().filter(|(_, theirs)| ours.meet(theirs) != Some(false)) {
                let pair = [*a.min(b), *a.max(b)];
                self.attempt(Kind::Overlap, &pair, |this| this.examine(pair, &mut agree));
                self.logic.spend(0)?;
                if agree == Some(true) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// `agree` remembers whether the two conclusions can hold together.
    fn examine(&mut self, pair: [usize; 2], agree: &mut Option<bool>) -> Decided {
        let ([a, b], [first, second]) =
            (pair.map(|rule| self.logic.parts[rule]), pair.map(|rule| self.logic.name(rule)));
        if agree.is_none() {
            let title = format_args!("overlap: can the conclusions of {first} and {second} both hold?");
            *agree = Some(self.logic.is_possible(title, &[a.conclusion, b.conclusion], &[])?);
        }
        let title = format_args!("overlap: can {first} and {second} both apply?");
        if *agree == Some(false)
            && let Some(model) = self.logic.witness(title, &[a.premise, b.premise])?
            && !self.conflicts.join(&mut self.logic, pair)?
        {
            self.report_overlap(pair, &model);
        }
        Ok(())
    }
}
