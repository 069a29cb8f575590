//! Rules that wait for facts which no chain of inserts can make.

use std::collections::{BTreeMap, BTreeSet};

use super::Verifier;
use super::action::Step;
use super::cycles::cycles;
use super::hierarchy::{descendants, related};
use super::index::{Budget, OVER_BUDGET, cost};
use super::judge::{Judge, Matcher, Verdict};
use super::outline::{Base, Role, Way};
use super::world::{Doubt, State, World};
use crate::diag::Severity;
use crate::model::ExprKind;
use crate::sets::Block;
use crate::solve::{Formula, Model};
use crate::value::{Type, TypeId};
use crate::verify::{Finding, Kind};

/// How many inserts are followed back for one rule.
const MOST_INSERTS: usize = 64;

/// A step that inserts a new fact.
struct Source<'a> {
    rule: usize,
    way: &'a Way<'a>,
    step: &'a Step,
    ty: TypeId,
    constants: Block,
}

/// For each type whose facts, those of its subtypes too, are all derived: the steps that insert them.
struct Supply<'a> {
    sources: Vec<Source<'a>>,
    by_type: BTreeMap<TypeId, Vec<usize>>,
}

impl<'a> Supply<'a> {
    fn new(base: &'a Base<'a>) -> Self {
        let (mut sources, mut tainted) = (Vec::new(), Vec::new());
        for (rule, way) in base.live_rules().flat_map(|rule| base.ways(rule).map(move |way| (rule, way))) {
            let mut taint = |ty| tainted.extend((!tainted.contains(&ty)).then_some(ty));
            way.action.writes().for_each(|(step, ..)| taint(&step.target.ty));
            for step in way.action.inserts() {
                match step.target.kind {
                    ExprKind::New(ty, _) => {
                        sources.push(Source { rule, way, step, ty, constants: base.inserted(step) })
                    }
                    _ => taint(&step.target.ty),
                }
            }
        }
        let mut derived: BTreeSet<_> = sources.iter().map(|source| source.ty).collect();
        let needs: BTreeSet<_> =
            sources.iter().flat_map(|source| needed_types(source.way).map(|needed| (needed, source.ty))).collect();
        let edges = needs.iter().flat_map(|&(needed, made)| {
            descendants(base.schema, needed).map(move |needed| (needed.index(), made.index()))
        });
        let recursive = cycles(edges).concat();
        let is_tainted =
            |ty| tainted.iter().any(|other| **other == Type::OBJECT || related(base.schema, other, &Type::Record(ty)));
        derived.retain(|&ty| !recursive.contains(&ty.index()) && !is_tainted(ty));

        let closed =
            derived.iter().filter(|&&ty| descendants(base.schema, ty).all(|subtype| derived.contains(&subtype)));
        let by_type = closed
            .map(|&ty| (ty, (0..sources.len()).filter(|&place| base.schema.extends(sources[place].ty, ty)).collect()));
        Self { by_type: by_type.collect(), sources }
    }

    fn of(&self, ty: TypeId) -> impl Iterator<Item = &Source<'a>> {
        self.by_type.get(&ty).into_iter().flatten().map(|&place| &self.sources[place])
    }

    /// The rules that insert what a rule matches, transitively, and the types that they insert.
    fn suppliers(&self, base: &Base<'_>, rule: usize) -> (BTreeSet<usize>, BTreeSet<TypeId>) {
        let (mut rules, mut types) = (BTreeSet::new(), BTreeSet::new());
        let mut pending: Vec<_> = base.ways(rule).flat_map(needed_types).collect();
        while let Some(ty) = pending.pop() {
            if self.by_type.contains_key(&ty) && types.insert(ty) {
                rules.extend(self.of(ty).map(|source| source.rule));
                pending.extend(self.of(ty).flat_map(|source| needed_types(source.way)));
            }
        }
        rules.remove(&rule);
        (rules, types)
    }
}

fn needed_types(way: &Way<'_>) -> impl Iterator<Item = TypeId> {
    let needed = way.uses.iter().filter(|usage| usage.role != Role::Hinders);
    needed.filter_map(|usage| if let Type::Record(ty) = usage.pattern.ty { Some(ty) } else { None })
}

impl Verifier<'_> {
    pub(super) fn find_unreachable(&mut self) {
        if !self.recorder.wants(Kind::Unreachable) {
            return;
        }
        let base = self.base;
        let (supply, mut budget) = (Supply::new(base), Budget::new(self.judge.steps));
        let needs_derived = |way: &Way<'_>| needed_types(way).any(|ty| supply.by_type.contains_key(&ty));
        for rule in base.live_rules().filter(|&rule| base.ways(rule).all(needs_derived)) {
            budget.next_rule();
            match Verdict::any(base.ways(rule).map(|way| self.judge.reaches(&supply, (rule, way), &mut budget))) {
                Verdict::Unknown(reason) => self.recorder.undecided(Kind::Unreachable, &[rule], reason),
                Verdict::Yes(()) => self.recorder.decided(1),
                Verdict::No => {
                    self.recorder.decided(1);
                    let (suppliers, types) = supply.suppliers(base, rule);
                    let rules: Vec<_> = suppliers.into_iter().chain([rule]).collect();
                    self.recorder.found(Kind::Unreachable, Severity::Note, &rules, |finding| {
                        let types: Vec<_> = types.into_iter().map(|ty| base.schema[ty].name.as_str()).collect();
                        let message = format!("{} cannot match unless the application itself inserts {} facts: no rule inserts the values that it needs", base.name(rule), types.join(" or "));
                        Finding { message, ..finding }.with_help("compare its tests with the values that the other rules insert")
                    });
                }
            }
        }
    }
}

impl<'a> Judge<'a> {
    /// Whether a way can match when each derived fact comes from an insert, made in a memory of its own time.
    fn reaches(&mut self, supply: &Supply<'a>, (rule, way): (usize, &'a Way<'a>), budget: &mut Budget) -> Verdict {
        let base = self.base;
        let mut world = self.world();
        self.suppose(&mut world, rule, way, &[]);
        let (mut pending, mut followed, mut unexplained) = (vec![(way, State::START)], 0, Vec::new());
        while let Some((consumer, state)) = pending.pop() {
            for (present, fact, ty) in world.facts(state) {
                let Type::Record(id) = ty else { continue };
                let blocks = consumer
                    .uses
                    .iter()
                    .filter(|usage| usage.pattern.ty == ty)
                    .flat_map(|usage| usage.pattern.region.blocks());
                let mut origins = vec![!present, (!supply.by_type.contains_key(&id)).into()];
                for source in supply.of(id) {
                    let fits = blocks.clone().any(|block| block.intersects(&source.constants));
                    if budget.spend(if fits { cost::BY_SOLVER / 4 } else { cost::VISIT }).is_break() {
                        return Verdict::Unknown(OVER_BUDGET.into());
                    } else if fits && followed >= MOST_INSERTS {
                        unexplained.push(world.problem.boolean("some other rule inserts it"));
                        origins.extend(unexplained.last());
                        break;
                    } else if fits {
                        let (earlier, mut slots) = (world.another_memory(), Vec::new());
                        let holds = world.assume(source.way.elements(), &mut slots, &[], earlier);
                        for done in world
                            .run(&source.way.action, &slots, earlier)
                            .iter()
                            .filter(|done| std::ptr::eq(done.step, source.step))
                        {
                            let is_it = world.is_like(fact, done.target, source.ty);
                            origins.push(world.problem.and([holds, done.runs, is_it]));
                        }
                        pending.push((source.way, earlier));
                        followed += 1;
                    }
                }
                let has_origin = world.problem.or(origins);
                world.require(format!("a rule has inserted the {}", base.schema[id].name), has_origin);
            }
        }
        let (is_explained, is_exact): (Formula, _) = (!world.problem.or(unexplained), world.doubt.is_none());
        if is_explained != Formula::TRUE {
            world.suspect(Doubt::Size);
            world.wish(is_explained);
        }
        let title = format_args!("unreachable {}", base.program.rules[rule].name);
        self.is_possible(world, title, |world: &World<'a>, model: &Model, _: &mut Matcher<'a>| {
            (is_exact && model.holds(&world.problem, is_explained)).then_some(())
        })
    }
}
