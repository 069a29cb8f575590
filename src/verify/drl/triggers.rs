//! Whether one rule's action can give another a new match. The sets propose, and the decision procedure confirms.

use std::ops::ControlFlow;

use super::action::{Deed, Step};
use super::hierarchy::related;
use super::index::{Budget, Entry, Patterns, cost};
use super::judge::{Judge, Verdict};
use super::outline::{Base, Role, Use, Way};
use super::plain::constant;
use super::world::{Aim, Scope, State};
use crate::model::ExprKind;
use crate::sets::{Block, Path};
use crate::solve::Formula;
use crate::value::Type;

/// Whether a step can bring a fact into a pattern, and whether it can take one out, so that a new match arises.
fn effects(step: &Step, usage: &Use<'_>) -> (bool, bool) {
    let (enters, leaves) = match &step.deed {
        Deed::Write(..) => (false, false),
        Deed::Announce(mask) => (mask.meets(&usage.matcher.listens), mask.meets(&usage.matcher.listens)),
        Deed::Delete => (false, true),
        Deed::Insert => (true, false),
    };
    (enters && usage.role != Role::Hinders, leaves && matches!(usage.role, Role::Hinders | Role::Counts))
}

impl<'a> Base<'a> {
    /// Whether a rule's action may concern a pattern at all.
    pub(super) fn concerns(&self, step: &Step, usage: &Use<'_>) -> bool {
        effects(step, usage) != (false, false) && related(self.schema, &step.target.ty, &usage.pattern.ty)
    }

    /// The constants of the fact that a step inserts.
    pub(super) fn inserted(&self, step: &Step) -> Block {
        let ExprKind::New(ty, fields) = &step.target.kind else { return Block::default() };
        let constants = fields.iter().filter_map(|(field, value)| {
            Some((Path::of(*field), constant(self.schema, &self.schema[*ty][*field].ty, value)?))
        });
        constants.fold(Block::default(), |block, (path, set)| block.restricted(&path, &set).unwrap_or_default())
    }

    /// What a block of the step's target has become once the whole action has run.
    fn changed(&self, way: &Way<'_>, target: &Step, block: &Block) -> Block {
        let mut block = block.keeping(|_| true);
        for (step, field, value) in way.action.writes() {
            let is_related = related(self.schema, &step.target.ty, &target.target.ty);
            block.retain(|path| {
                !path.0.iter().enumerate().any(|(depth, &own)| own == field && (is_related || depth > 0))
            });
            let is_sure = step.guard.is_empty()
                && step.target.kind == target.target.kind
                && way.own().any(|usage| step.is_on(usage.matcher.slot));
            if let (&Type::Record(ty), true) = (&step.target.ty, is_sure)
                && let Some(value) = constant(self.schema, &self.schema[ty][field].ty, value)
            {
                block = block.restricted(&Path::of(field), &value).unwrap_or_default();
            }
        }
        block
    }

    /// Visits the patterns in which a step may make a new match, as far as the sets tell.
    pub(super) fn propose(
        &self,
        (way, step): (&Way<'_>, &Step),
        listeners: &Patterns<'a>,
        budget: &mut Budget,
        mut visit: impl FnMut(Entry<'a>),
    ) -> ControlFlow<()> {
        let mut visit = |entry, budget: &mut Budget| {
            visit(entry);
            budget.spend(cost::BY_SETS)
        };
        let (ty, anything) = (&step.target.ty, [Block::default()]);
        let enters = |entry: &Entry<'a>| effects(step, entry.usage).0;
        if matches!(step.deed, Deed::Insert) {
            let is_rewritten = way.action.writes().any(|(write, ..)| {
                related(self.schema, &write.target.ty, ty) && !way.own().any(|usage| write.is_on(usage.matcher.slot))
            });
            return listeners.meeting(
                (ty, &if is_rewritten { Block::default() } else { self.inserted(step) }),
                budget,
                enters,
                visit,
            );
        }
        let pattern = way.own().find(|usage| step.is_on(usage.matcher.slot)).map(|usage| usage.pattern);
        for block in pattern.map_or(&anything[..], |pattern| pattern.region.blocks()) {
            listeners.meeting((ty, block), budget, |entry| effects(step, entry.usage).1, &mut visit)?;
            if matches!(step.deed, Deed::Announce(_)) {
                listeners.meeting((ty, &self.changed(way, step, block)), budget, enters, &mut visit)?;
            }
        }
        ControlFlow::Continue(())
    }
}

impl<'a> Judge<'a> {
    /// Whether an action may give a way a new match. A test that is not decided is taken to pass.
    pub(super) fn triggers(
        &mut self,
        (from, cause): (usize, &'a Way<'a>),
        (to, effect): (usize, &'a Way<'a>),
    ) -> Verdict {
        let base = self.base;
        let mut world = self.world();
        let slots = self.suppose(&mut world, from, cause, &[]);
        let done = world.run(&cause.action, &slots, State::START);
        let state = world.after(State::START, Formula::TRUE, &done);
        let (mut ways, mut indirect) = (Vec::new(), Vec::new());
        for (done, usage) in done.iter().flat_map(|done| effect.uses.iter().map(move |usage| (done, usage))) {
            if base.concerns(done.step, usage) && usage.role == Role::Own {
                // A match that hears of a change fires again, even if it stood before.
                let holds =
                    world.assume(effect.elements(), &mut Vec::new(), &[(usage.matcher.slot, done.target)], state);
                ways.push(world.problem.and([done.runs, holds]));
            } else if base.concerns(done.step, usage) {
                indirect.push((done.runs, usage.role));
            }
        }
        if !indirect.is_empty() {
            let mut slots = Vec::new();
            let holds = world.assume(effect.elements(), &mut slots, &[], state);
            // A result that changes makes a new match, whether or not the old one passed.
            let is_counted = indirect.iter().any(|(_, role)| *role == Role::Counts);
            let held = if is_counted {
                Formula::FALSE
            } else {
                world.has_match(effect.elements(), (Vec::new(), Scope::Like(&slots)), (State::START, Aim::Fail))
            };
            let runs = world.problem.or(indirect.into_iter().map(|(runs, _)| runs));
            ways.push(world.problem.and([runs, holds, !held]));
        }
        let any = world.problem.or(ways);
        world.require(format!("{} gets a new match", base.program.rules[to].name), any);
        self.has_model(world, format_args!("trigger {} {}", base.program.rules[from].name, base.program.rules[to].name))
    }
}
