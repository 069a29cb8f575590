//! Whether some rules have a match wherever another has one, on some of the same facts.

use super::index::may_share;
use super::judge::{Judge, Matcher, Verdict};
use super::outline::{Base, Way};
use super::shape::Shape;
use super::world::{Aim, Scope, Slots, State, Symbol, World};
use crate::model::{Attributes, Expr, ExprKind, Salience};
use crate::solve::{Formula, Model};
use crate::value::Type;

impl Base<'_> {
    /// Whether each pattern of some way of `general` can take a fact of `specific`, as far as their sets tell.
    pub(super) fn may_cover_way(&self, general: usize, specific: &Way<'_>) -> bool {
        self.ways(general)
            .any(|way| way.own().all(|ours| specific.own().any(|theirs| may_share(self.schema, ours, theirs))))
    }

    pub(super) fn may_cover(&self, general: usize, specific: usize) -> bool {
        self.ways(specific).all(|way| self.may_cover_way(general, way))
    }

    /// The shapes of two rules' actions, if those are alike and not empty, and the rules' attributes are the same.
    fn twin_actions(&self, rules: [usize; 2]) -> Option<[Shape; 2]> {
        let [a, b] = rules.map(|rule| &self.program.rules[rule]);
        let [ours, theirs] = [a, b].map(|rule| Attributes { salience: Salience::Fixed(0), ..rule.attributes.clone() });
        let shapes = (ours == theirs && !a.action.is_empty()).then(|| [a, b].map(Shape::of_action))?;
        (shapes[0].pieces == shapes[1].pieces).then_some(shapes)
    }
}

/// What each variable of an action's shape is bound to by the conditions. A local is bound to nothing.
fn arguments<'a>(shape: &Shape, way: &Way<'a>) -> Vec<Option<&'a Expr>> {
    shape.variables.iter().map(|variable| way.branch.bindings[variable.index()].as_ref()).collect()
}

impl<'a> Judge<'a> {
    /// Whether the general rules together subsume the specific one.
    pub(super) fn covers(&mut self, generals: &[usize], specific: usize) -> Verdict {
        if !generals.iter().all(|&general| self.base.outlasts(general, specific)) {
            return Verdict::No;
        }
        if let (&[general], Some((ty, block))) = (generals, self.plain_pattern(specific))
            && let Some((ancestor, wider)) = self.plain_pattern(general)
        {
            return Verdict::of(self.base.schema.extends(ty, ancestor) && block.is_subset(wider));
        }
        let base = self.base;
        if base.ways(specific).any(|way| !generals.iter().any(|&general| base.may_cover_way(general, way))) {
            return Verdict::No;
        }
        Verdict::any(base.ways(specific).map(|way| self.escapes(generals, (specific, way), None))).negated()
    }

    /// Whether a rule that subsumes another also does the same as it, to the same facts.
    pub(super) fn does_the_same(&mut self, general: usize, specific: usize) -> Verdict {
        let base = self.base;
        let Some(shapes) = base.twin_actions([general, specific]) else { return Verdict::No };
        if let (Some((ours, _)), Some((theirs, _))) = (base.sole_pattern(general), base.sole_pattern(specific)) {
            let kinds = |shape, way| arguments(shape, way).into_iter().map(|value| value.map(|value| &value.kind));
            if self.by_sets && kinds(&shapes[0], ours).eq(kinds(&shapes[1], theirs)) {
                return Verdict::Yes(());
            }
        }
        if shapes[0].variables.is_empty() {
            return Verdict::Yes(());
        }
        Verdict::any(base.ways(specific).map(|way| self.escapes(&[general], (specific, way), Some(&shapes)))).negated()
    }

    /// Whether a way can have a match on whose facts no general rule has one; or none with the same arguments.
    fn escapes(
        &mut self,
        generals: &[usize],
        (specific, way): (usize, &'a Way<'a>),
        actions: Option<&[Shape; 2]>,
    ) -> Verdict {
        let base = self.base;
        let mut world = self.world();
        let slots = self.suppose(&mut world, specific, way, &[]);
        let facts: Vec<_> =
            way.own().map(|usage| (slots[usage.matcher.slot.index()], usage.pattern.ty.clone())).collect();
        for &general in generals {
            let ways = base.ways(general).map(|wider| match actions {
                None => {
                    world.has_match(wider.elements(), (Vec::new(), Scope::Among(&facts)), (State::START, Aim::Fail))
                }
                Some([ours, theirs]) => {
                    matches_alike(&mut world, (wider, arguments(ours, wider)), (&slots, arguments(theirs, way)), &facts)
                }
            });
            let ways: Vec<_> = ways.collect();
            let matches = world.problem.or(ways);
            world.require(format!("{} does not match those facts", base.program.rules[general].name), !matches);
        }
        let kind = if actions.is_some() { "redundant" } else { "subsumption" };
        let title =
            format_args!("{kind} {} {}", base.program.rules[generals[0]].name, base.program.rules[specific].name);
        self.is_possible(world, title, |world: &World<'a>, model: &Model, matcher: &mut Matcher<'a>| {
            let probe = matcher.load(&world.memory(model, State::START).filter(|_| actions.is_none())?)?;
            let wider: Vec<_> = generals.iter().map(|&general| probe.matches(general).ok()).collect::<Option<_>>()?;
            let is_covered = |facts: &Vec<usize>| {
                wider.iter().flatten().any(|theirs| theirs.iter().all(|fact| facts.contains(fact)))
            };
            (!probe.matches(specific).ok()?.iter().all(is_covered)).then_some(())
        })
    }
}

/// Whether a way has a match among the facts that gives its action the arguments that another match gives its own.
fn matches_alike<'a>(
    world: &mut World<'a>,
    (way, ours): (&'a Way<'a>, Vec<Option<&Expr>>),
    (slots, theirs): (&Slots, Vec<Option<&Expr>>),
    facts: &[(Symbol, Type)],
) -> Formula {
    if ours.iter().zip(&theirs).any(|(a, b)| a.is_some() != b.is_some()) {
        return Formula::FALSE;
    }
    let is_read = |slot: usize| {
        ours.iter()
            .flatten()
            .any(|value| value.contains(|expr| matches!(expr.kind, ExprKind::Var(read) if read.index() == slot)))
    };
    let mut ways = Vec::new();
    for (own, holds) in
        world.matches(way.elements(), (Vec::new(), Scope::Among(facts)), &is_read, (State::START, Aim::Fail))
    {
        let mut parts = vec![holds];
        for (a, b) in ours.iter().flatten().zip(theirs.iter().flatten()) {
            let (a, b) = (world.value(a, &own, State::START), world.value(b, slots, State::START));
            parts.push(world.identical(a, b));
        }
        ways.push(world.problem.and(parts));
    }
    world.problem.or(ways)
}
