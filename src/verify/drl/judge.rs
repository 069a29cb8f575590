//! Putting questions to the decision procedure, and its models to the real matcher.

use std::fmt::Display;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::outline::{Base, Way};
use super::world::{Doubt, Memory, Preferences, Slots, State, Symbol, World};
use crate::model::VarId;
use crate::network::Network;
use crate::runtime::Probe;
use crate::solve::{Answer, Claim, Formula, Model, Solver};
use crate::verify::{Finding, Options};

#[derive(Clone, Debug)]
pub(super) enum Verdict<T = ()> {
    Yes(T),
    No,
    /// With the reason.
    Unknown(String),
}

impl<T> Verdict<T> {
    /// Whether any of the cases is so. The cases after the first that is are not looked at.
    pub(super) fn any(cases: impl IntoIterator<Item = Self>) -> Self {
        let mut verdict = Self::No;
        for case in cases {
            match case {
                Self::Yes(_) => return case,
                Self::Unknown(_) if matches!(verdict, Self::No) => verdict = case,
                _ => {}
            }
        }
        verdict
    }

    pub(super) fn is_yes(&self) -> bool {
        matches!(self, Self::Yes(_))
    }
}

impl Verdict {
    pub(super) fn of(holds: bool) -> Self {
        if holds { Self::Yes(()) } else { Self::No }
    }

    pub(super) fn negated(self) -> Self {
        match self {
            Self::Yes(()) => Self::No,
            Self::No => Self::Yes(()),
            unknown => unknown,
        }
    }
}

pub(super) struct Judge<'a> {
    pub(super) base: &'a Base<'a>,
    pub(super) solver: Solver,
    pub(super) matcher: Matcher<'a>,
    /// The steps that one question may take.
    pub(super) steps: u64,
    /// Whether the sets may answer what they can. If not, every question is one that can be exported.
    pub(super) by_sets: bool,
    /// By rule, a memory in which it holds.
    pub(super) examples: HashMap<usize, Verdict<Memory>>,
    /// The rules on missing classes that the real matcher could not be made to match, even alone.
    pub(super) unwitnessed: HashSet<usize>,
}

/// The real matcher, made when it is first needed.
pub(super) struct Matcher<'a> {
    network: &'a Arc<Network>,
    probe: Option<Probe>,
}

impl Matcher<'_> {
    pub(super) fn load(&mut self, memory: &Memory) -> Option<&mut Probe> {
        let probe = self.probe.get_or_insert_with(|| Probe::new(self.network));
        probe.load(&memory.facts, &memory.globals).ok().map(|()| probe)
    }

    /// Whether each rule has a match in the memory, or if not `wanted`, none has.
    pub(super) fn confirms(&mut self, memory: &Memory, rules: &[usize], wanted: bool) -> bool {
        let agrees =
            |probe: &mut Probe| rules.iter().all(|&rule| probe.matches(rule).is_ok_and(|all| all.is_empty() != wanted));
        self.load(memory).is_some_and(agrees)
    }

    /// Whether a rule has a match on just the facts that these slots hold.
    pub(super) fn has_match(&mut self, memory: &Memory, rule: usize, way: &Way<'_>, slots: &[Symbol]) -> Option<bool> {
        let facts: Option<Vec<_>> = way.own().map(|usage| memory.place(slots[usage.matcher.slot.index()])).collect();
        let matches = self.load(memory)?.matches(rule).ok()?;
        Some(facts.is_some_and(|facts| matches.contains(&facts)))
    }
}

/// Checks a model against the real matcher, and gives what is wanted of it.
pub(super) trait Confirm<'a, T>: FnMut(&World<'a>, &Model, &mut Matcher<'a>) -> Option<T> {}

impl<'a, T, F: FnMut(&World<'a>, &Model, &mut Matcher<'a>) -> Option<T>> Confirm<'a, T> for F {}

impl<'a> Judge<'a> {
    pub(super) fn new(base: &'a Base<'a>, network: &'a Arc<Network>, options: &Options) -> Self {
        Self {
            base,
            solver: Solver::new(options.solver.clone()),
            matcher: Matcher { network, probe: None },
            steps: options.solver.budget,
            by_sets: !options.solver.export,
            examples: HashMap::default(),
            unwitnessed: HashSet::default(),
        }
    }

    pub(super) fn world(&self) -> World<'a> {
        World::new(self.base, self.steps)
    }

    /// Requires that a rule has a match at the start, and gives its slots.
    pub(super) fn suppose(
        &self,
        world: &mut World<'a>,
        rule: usize,
        way: &Way<'a>,
        pinned: &[(VarId, Symbol)],
    ) -> Slots {
        let mut slots = Vec::new();
        world.is_beyond_matcher |= self.unwitnessed.contains(&rule);
        let holds = world.assume(way.elements(), &mut slots, pinned, State::START);
        world.require(format!("{} matches", self.base.program.rules[rule].name), holds);
        slots
    }

    /// Whether a world has a model, real or not.
    pub(super) fn has_model(&mut self, mut world: World<'a>, title: impl Display) -> Verdict {
        world.finish();
        match self.solver.check(&mut world.problem, title, &[]) {
            Answer::Sat(_) => Verdict::Yes(()),
            Answer::Unsat(_) => Verdict::No,
            Answer::Unknown(reason) => Verdict::Unknown(reason.to_string()),
        }
    }

    /// Whether some real memory fits a world. `confirm` is asked only if the world is in doubt.
    pub(super) fn is_possible(
        &mut self,
        mut world: World<'a>,
        title: impl Display,
        confirm: impl Confirm<'a, ()>,
    ) -> Verdict {
        let preferences = world.finish();
        match self.solver.check(&mut world.problem, &title, &[]) {
            Answer::Sat(_) if world.doubt.is_none() => Verdict::Yes(()),
            Answer::Sat(model) => self.search(world, &preferences, (&[], model), title, confirm),
            Answer::Unsat(_) => Verdict::No,
            Answer::Unknown(reason) => Verdict::Unknown(reason.to_string()),
        }
    }

    /// What `confirm` makes of a memory without NaN and infinities that fits a world.
    pub(super) fn find<T>(
        &mut self,
        mut world: World<'a>,
        title: impl Display,
        confirm: impl Confirm<'a, T>,
    ) -> Verdict<T> {
        let preferences = world.finish();
        let finite = [world.problem.claim("no value is NaN or infinite", preferences.finite)];
        match self.solver.check(&mut world.problem, &title, &finite) {
            Answer::Sat(model) => self.search(world, &preferences, (&finite, model), title, confirm),
            Answer::Unsat(_) => Verdict::No,
            Answer::Unknown(reason) => Verdict::Unknown(reason.to_string()),
        }
    }

    /// Tries the models that are likeliest to be real, and last the one at hand.
    fn search<T>(
        &mut self,
        mut world: World<'a>,
        &Preferences { finite, wishes, hunches }: &Preferences,
        (claims, model): (&[Claim], Model),
        title: impl Display,
        mut confirm: impl Confirm<'a, T>,
    ) -> Verdict<T> {
        if world.is_beyond_matcher {
            return Verdict::Unknown(self.reason(world.doubt));
        }
        let mut wanted = finite;
        for more in [wishes, hunches].into_iter().filter(|&more| more != Formula::TRUE) {
            let both = world.problem.and([wanted, more]);
            let claim = world.problem.claim("the values are fit for a witness", both);
            if let Answer::Sat(model) =
                self.solver.witness(&mut world.problem, format_args!("witness for {title}"), &[claim])
            {
                if let Some(found) = confirm(&world, &model, &mut self.matcher) {
                    return Verdict::Yes(found);
                }
                wanted = both;
            }
        }
        let model = self.solver.tidy(&mut world.problem, claims, model);
        confirm(&world, &model, &mut self.matcher)
            .map_or_else(|| Verdict::Unknown(self.reason(world.doubt)), Verdict::Yes)
    }

    fn reason(&self, doubt: Option<Doubt>) -> String {
        match doubt {
            Some(Doubt::Guess(span)) if span.bytes().is_empty() => {
                "it turns on whether two objects are the same".into()
            }
            Some(Doubt::Guess(span)) => {
                format!(
                    "it turns on `{}` ({}), which the verifier does not decide",
                    self.base.excerpt(span),
                    self.base.sources.locate(span)
                )
            }
            Some(Doubt::Rounding) => "it turns on how floating-point results are rounded".into(),
            Some(Doubt::Size) => "the conditions call for more facts than the budget allows to be tried".into(),
            None => NO_WITNESS.into(),
        }
    }
}

pub(super) const NO_WITNESS: &str =
    "no witness could be written as plain data, in which no object is shared and every fact is of a declared type";

impl Base<'_> {
    pub(super) fn witnessed(&self, mut finding: Finding, memory: Option<Memory>) -> Finding {
        if let Some(Memory { facts, globals, .. }) = memory {
            let named =
                globals.into_iter().map(|(id, value)| (self.program.globals[id.0 as usize].name.clone(), value));
            (finding.witness, finding.globals) = (Some(facts), named.collect());
        }
        finding
    }
}
