//! Rules that insert what a chain of other rules inserts anyway.

use std::collections::{BTreeMap, VecDeque};
use std::ops::ControlFlow;

use super::Verifier;
use super::action::Step;
use super::hierarchy::{descendants, related};
use super::index::{Budget, OVER_BUDGET, cost};
use super::judge::{Judge, Verdict};
use super::outline::{Base, Role, Way};
use super::world::{Aim, Scope, State, Symbol};
use crate::diag::Severity;
use crate::model::ExprKind;
use crate::sets::Block;
use crate::value::{Type, TypeId};
use crate::verify::{Finding, Kind};

/// The rules that only insert new facts, by the type that they insert, with the constants that they put in.
type Links = BTreeMap<TypeId, Vec<(usize, Block)>>;

fn new_type(step: &Step) -> Option<TypeId> {
    if let ExprKind::New(ty, _) = step.target.kind { Some(ty) } else { None }
}

impl Verifier<'_> {
    pub(super) fn find_shortcuts(&mut self, group: &[usize]) {
        let base = self.base;
        let only_inserts = |&rule: &usize| {
            self.recorder.wants(Kind::ChainRedundant) && base.ways(rule).all(|way| way.action.only_inserts())
        };
        let rules: Vec<_> = group.iter().copied().filter(only_inserts).collect();
        let mut links = Links::new();
        for (rule, step) in rules
            .iter()
            .flat_map(|&rule| base.ways(rule).flat_map(|way| way.action.inserts()).map(move |step| (rule, step)))
        {
            new_type(step).into_iter().for_each(|ty| links.entry(ty).or_default().push((rule, base.inserted(step))));
        }
        let is_fed = |rule| {
            base.ways(rule)
                .flat_map(Way::own)
                .any(|usage| links.keys().any(|&ty| related(base.schema, &Type::Record(ty), &usage.pattern.ty)))
        };
        let mut last_links = links.clone();
        last_links.values_mut().for_each(|links| links.retain(|(rule, _)| is_fed(*rule)));

        let mut budget = Budget::new(self.judge.steps);
        for &rule in &rules {
            let Some([step]) = base.ways(rule).next().map(|way| &way.action.steps[..]) else { continue };
            let Some(lasts) = new_type(step).and_then(|ty| last_links.get(&ty)).filter(|lasts| !lasts.is_empty())
            else {
                continue;
            };
            budget.next_rule();
            match self.judge.chain_for((rule, &base.inserted(step)), lasts, &links, &mut budget) {
                ControlFlow::Break(()) => self.recorder.undecided(Kind::ChainRedundant, &[rule], OVER_BUDGET),
                ControlFlow::Continue(Verdict::Unknown(reason)) => {
                    self.recorder.undecided(Kind::ChainRedundant, &[rule], reason)
                }
                ControlFlow::Continue(Verdict::No) => self.recorder.decided(1),
                ControlFlow::Continue(Verdict::Yes(chain)) => self.report_shortcut(rule, &chain),
            }
        }
    }

    fn report_shortcut(&mut self, rule: usize, chain: &[usize]) {
        let (base, mut rules) = (self.base, chain.to_vec());
        rules.sort_unstable();
        rules.push(rule);
        self.recorder.decided(1);
        self.recorder.found(Kind::ChainRedundant, Severity::Note, &rules, |finding| {
            let chain: Vec<_> = chain.iter().map(|&link| base.name(link)).collect();
            let message = format!(
                "{} inserts what {} inserts anyway, unless another rule interrupts that chain",
                base.name(rule),
                chain.join(" then ")
            );
            Finding { message, ..finding }.with_help("remove the shortcut, unless the fact is wanted twice")
        });
    }
}

impl Base<'_> {
    /// Whether a rule could match the facts that another needs, by their types alone.
    fn may_start(&self, first: usize, shortcut: usize) -> bool {
        let offers = |way: &Way<'_>, ty| {
            way.uses.iter().any(|usage| usage.role != Role::Hinders && related(self.schema, &usage.pattern.ty, ty))
        };
        self.ways(shortcut)
            .all(|theirs| self.ways(first).any(|ours| ours.own().all(|usage| offers(theirs, &usage.pattern.ty))))
    }
}

impl<'a> Judge<'a> {
    /// Grows chains backwards from their last links, the shortest first.
    fn chain_for(
        &mut self,
        (rule, made): (usize, &Block),
        lasts: &[(usize, Block)],
        links: &Links,
        budget: &mut Budget,
    ) -> ControlFlow<(), Verdict<Vec<usize>>> {
        let base = self.base;
        budget.spend(cost::VISIT * lasts.len() as u64)?;
        let lasts = lasts.iter().filter(|(last, constants)| *last != rule && constants.intersects(made));
        let (mut pending, mut verdict): (VecDeque<_>, _) = (lasts.map(|(last, _)| vec![*last]).collect(), Verdict::No);
        while let Some(chain) = pending.pop_front() {
            if !base.outlasts(chain[0], rule) {
                continue;
            }
            if chain.len() > 1 && base.may_start(chain[0], rule) {
                budget.spend(cost::BY_SOLVER)?;
                match Verdict::any(base.ways(rule).map(|way| self.outruns((rule, way), &chain))) {
                    Verdict::No => return ControlFlow::Continue(Verdict::Yes(chain)),
                    Verdict::Yes(()) => {}
                    Verdict::Unknown(reason) => verdict = Verdict::Unknown(reason),
                }
            }
            let mut feeders = Vec::new();
            for usage in base.ways(chain[0]).flat_map(Way::own) {
                let Type::Record(ty) = usage.pattern.ty else { continue };
                for (link, constants) in descendants(base.schema, ty).filter_map(|ty| links.get(&ty)).flatten() {
                    budget.spend(cost::VISIT)?;
                    let fits = usage.pattern.region.blocks().iter().any(|block| block.intersects(constants));
                    feeders.extend((fits && *link != rule && !chain.contains(link)).then_some(*link));
                }
            }
            feeders.sort_unstable();
            feeders.dedup();
            budget.spend(cost::BY_SETS * (feeders.len() * chain.len()) as u64)?;
            pending.extend(feeders.into_iter().map(|link| [&[link], &chain[..]].concat()));
        }
        ControlFlow::Continue(verdict)
    }

    /// Whether a way may insert a fact that the chain does not.
    fn outruns(&mut self, (rule, way): (usize, &'a Way<'a>), chain: &[usize]) -> Verdict {
        let base = self.base;
        let mut world = self.world();
        let slots = self.suppose(&mut world, rule, way, &[]);
        let [shortcut] = world.run(&way.action, &slots, State::START)[..] else { return Verdict::Yes(()) };
        let Some(ty) = new_type(shortcut.step) else { return Verdict::Yes(()) };
        world.require("it inserts its fact", shortcut.runs);

        let (mut state, mut latest) = (State::START, Vec::<(Symbol, _, _)>::new());
        for (place, &link) in chain.iter().enumerate() {
            let (before, feed): (_, Vec<Symbol>) = (state, latest.drain(..).map(|(fact, ..)| fact).collect());
            for way in base.ways(link) {
                for (slots, fires) in
                    world.matches(way.elements(), (Vec::new(), Scope::All), &|_| true, (before, Aim::Fail))
                {
                    if place == 0 || slots.iter().any(|fact| feed.contains(fact)) {
                        let done = world.run(&way.action, &slots, State::START);
                        state = world.after(state, fires, &done);
                        latest.extend(done.iter().map(|done| (done.target, new_type(done.step), [fires, done.runs])));
                    }
                }
            }
        }
        for (fact, _, [fires, runs]) in latest.into_iter().filter(|made| made.1 == Some(ty)) {
            let is_it = world.is_like(fact, shortcut.target, ty);
            let inserts_it = world.problem.and([fires, runs, is_it]);
            world.require("the chain does not insert that fact", !inserts_it);
        }
        self.has_model(world, format_args!("chain-redundant {}", base.program.rules[rule].name))
    }
}
