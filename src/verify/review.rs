//! Holds each finding on rules without their classes against what is not known of them.
//!
//! A finding that an unknown part could overturn becomes an undecided question. Any other says what it assumes.

use std::collections::BTreeSet;

use super::{Finding, HostName, Kind, NotAnalysed, Recorder, RuleRef};
use crate::model::{NameKind, Need, Part, Unknown, Unknowns};

/// How many names an assumption spells out.
const MOST_NAMED: usize = 6;

pub(crate) struct Review<'a> {
    unknowns: &'a Unknowns,
    /// Whether a finding is made too when inferred types are given all the values that their use allows.
    holds_widely: &'a dyn Fn(Kind, &[usize]) -> bool,
    /// Whether some rule may do anything at all.
    has_unseen_effects: bool,
}

impl<'a> Review<'a> {
    pub(crate) fn new(unknowns: &'a Unknowns, holds_widely: &'a dyn Fn(Kind, &[usize]) -> bool) -> Self {
        let has_unseen_effects = unknowns.rules.iter().any(|rule| has_lost_effects(rule) || rule.moves_unknown_fact);
        Self { unknowns, holds_widely, has_unseen_effects }
    }

    fn of(&self, rules: &[usize]) -> impl Iterator<Item = &Unknown> + Clone {
        rules.iter().filter_map(|&rule| self.unknowns.rules.get(rule))
    }

    pub(super) fn knows_little_of(&self, rule: usize) -> bool {
        self.of(&[rule]).any(|rule| !rule.needs.is_empty() || !rule.obstacles.is_empty())
    }

    /// Why a finding cannot stand, if it cannot.
    pub(super) fn doubt(&self, kind: Kind, rules: &[usize]) -> Option<String> {
        let needs = || self.of(rules).flat_map(|rule| &rule.needs);
        if let Some(loss) = self.of(rules).find_map(|rule| rule.loss(Part::Attributes))
            && kind != Kind::Unsatisfiable
        {
            return Some(format!("it turns on when the rules fire, and {}", loss.error.message));
        }
        let obstacle = || self.of(rules).flat_map(|rule| &rule.obstacles).next();
        match kind {
            Kind::Gap | Kind::Unreachable | Kind::ChainRedundant if self.has_unseen_effects => {
                Some("what some other rule does is not known, and it may bear on this".into())
            }
            Kind::Cycle if let Some(code) = needs().find(|need| is_code(need)) => {
                Some(format!("the rules may trigger each other, unless {} prevents it", short_name(code)))
            }
            Kind::Cycle => {
                obstacle().map(|found| format!("the rules may trigger each other, but {}", found.error.message))
            }
            Kind::Conflict | Kind::Overlap | Kind::Gap | Kind::Policy => None,
            _ => (needs().next().is_some() && !(self.holds_widely)(kind, rules)).then(|| {
                "it holds only if inferred values are whole numbers, not text, not null, or unlike each other".into()
            }),
        }
    }

    pub(super) fn annotate(&self, mut finding: Finding, rules: &[usize]) -> Finding {
        if finding.kind == Kind::Overlap && self.of(rules).any(has_lost_effects) {
            finding.notes = vec!["an action was not analysed, so what happens when they fire is not known".into()];
        }
        let needs = self.of(rules).flat_map(|rule| &rule.needs);
        let rests_on_actions = !matches!(finding.kind, Kind::Unsatisfiable | Kind::Subsumption | Kind::Shadowed);
        Finding {
            assumptions: assumptions(needs.filter(|need| rests_on_actions || need.part != Part::Action)),
            ..finding
        }
    }

    /// Lists what was not analysed and what is needed, with the questions that are left open by that alone.
    pub(crate) fn record(&self, recorder: &mut Recorder<'_>) {
        let Unknowns { rules, declarations } = self.unknowns;
        list(recorder, None, declarations);
        for (rule, unknown) in rules.iter().enumerate() {
            list(recorder, Some(recorder.rule(rule)), unknown);
            let losses = [
                (Part::Conditions, Kind::Unsatisfiable, "its conditions were"),
                (Part::Action, Kind::Conflict, "its action was"),
                (Part::Attributes, Kind::Overlap, "its attributes were"),
            ];
            match losses.into_iter().find_map(|(part, kind, what)| Some((unknown.loss(part)?, kind, what))) {
                Some((loss, kind, what)) => {
                    recorder.undecided(kind, &[rule], format!("{what} not analysed: {}", loss.error.message));
                }
                None if unknown.moves_unknown_fact => {
                    recorder.undecided(Kind::Cycle, &[rule], "it changes a fact whose class is not known");
                }
                None => {}
            }
        }
        recorder.assume(assumptions(rules.iter().flat_map(|rule| &rule.needs)));
    }
}

fn has_lost_effects(rule: &Unknown) -> bool {
    rule.loss(Part::Action).or(rule.loss(Part::Conditions)).is_some()
}

fn is_code(need: &Need) -> bool {
    matches!(need.kind, NameKind::Function | NameKind::Method | NameKind::Constructor)
}

fn list(recorder: &mut Recorder<'_>, rule: Option<RuleRef>, unknown: &Unknown) {
    let not_analysed = unknown.obstacles.iter().map(|obstacle| NotAnalysed {
        rule: rule.clone(),
        part: obstacle.part,
        whole: obstacle.is_total,
        unsupported: obstacle.error.code == "unsupported",
        reason: obstacle.error.message.clone(),
        span: obstacle.error.span,
    });
    let mut seen = BTreeSet::new();
    let names = unknown.needs.iter().filter(|need| seen.insert((need.kind, &need.name))).map(|need| HostName {
        rule: rule.clone(),
        kind: need.kind,
        name: need.name.clone(),
        inferred: need.guess.clone(),
        span: need.span,
    });
    recorder.unknown(not_analysed, names);
}

/// What is taken for granted of these names, in sentences.
fn assumptions<'n>(needs: impl Iterator<Item = &'n Need> + Clone) -> Vec<String> {
    let named = |wanted: &dyn Fn(&Need) -> bool| listed(needs.clone().filter(|need| wanted(need)).map(short_name));
    let guesses = needs.clone().filter_map(|need| Some(format!("`{}` is {}", need.name, need.guess.as_ref()?)));
    let sentences = [
        named(&|need| need.kind == NameKind::Type)
            .map(|types| format!("these classes are as their use suggests, and unrelated: {types}")),
        needs
            .clone()
            .any(|need| need.kind == NameKind::Property)
            .then(|| "inferred properties are independent of each other, and a setter only stores its value".into()),
        listed(guesses).map(|guesses| format!("by their use, {guesses}")),
        named(&|need| need.kind == NameKind::Constant)
            .map(|constants| format!("each constant differs from the others and from every literal: {constants}")),
        named(&|need| is_code(need) && need.part == Part::Conditions)
            .map(|code| format!("unknown code in conditions gives equal results for equal arguments: {code}")),
        named(&|need| is_code(need) && need.part == Part::Action)
            .map(|code| format!("unknown code in actions changes nothing that rules test or set: {code}")),
    ];
    sentences.into_iter().flatten().collect()
}

/// A name without its package, in quotes.
fn short_name(need: &Need) -> String {
    let package = need.name.split_inclusive('.').take_while(|part| part.starts_with(char::is_lowercase));
    let short = &need.name[package.map(str::len).sum::<usize>()..];
    format!("`{}`", if short.is_empty() { &need.name } else { short })
}

fn listed(names: impl Iterator<Item = String>) -> Option<String> {
    let names = BTreeSet::from_iter(names);
    let first = Vec::from_iter(names.iter().take(MOST_NAMED).map(String::as_str)).join(", ");
    match names.len() {
        0 => None,
        1..=MOST_NAMED => Some(first),
        count => Some(format!("{first} and {} more", count - MOST_NAMED)),
    }
}
