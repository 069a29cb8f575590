//! Whether a rule can match at all.

use super::Verifier;
use super::judge::{Judge, Matcher, NO_WITNESS, Verdict};
use super::outline::Way;
use super::world::{Memory, State, World};
use crate::diag::Severity;
use crate::model::{Expr, ExprKind};
use crate::pattern::{Element, Join};
use crate::sets::Path;
use crate::solve::Model;
use crate::value::{Comparison, Type};
use crate::verify::{Finding, Kind};

impl Verifier<'_> {
    pub(super) fn find_unsatisfiable(&mut self) {
        let base = self.base;
        for rule in base.live_rules() {
            let verdicts = base.ways(rule).map(|way| {
                let verdict = self.judge.can_match(rule, way);
                way.is_dead.set(matches!(verdict, Verdict::No));
                verdict
            });
            // Every way is judged, so that later questions can leave the dead ones out.
            match Verdict::any(verdicts.collect::<Vec<_>>()) {
                Verdict::Unknown(reason) => {
                    self.judge.unwitnessed.extend(self.recorder.has_host_code(rule).then_some(rule));
                    self.recorder.undecided(Kind::Unsatisfiable, &[rule], reason);
                }
                Verdict::Yes(()) => self.recorder.decided(1),
                Verdict::No => {
                    self.recorder.decided(1);
                    self.recorder.found(Kind::Unsatisfiable, Severity::Error, &[rule], |finding| {
                        let message =
                            format!("{} can never match: no facts satisfy all its conditions", base.name(rule));
                        Finding { message, ..finding }
                            .with_help("look for tests that exclude each other, or an `&&` that should be `||`")
                    });
                }
            }
        }
    }
}

impl<'a> Judge<'a> {
    pub(super) fn can_match(&mut self, rule: usize, way: &'a Way<'a>) -> Verdict {
        if self.by_sets && way.own().any(|usage| usage.pattern.region.is_empty()) {
            return Verdict::No;
        } else if self.by_sets && is_unentangled(way) {
            return Verdict::Yes(());
        }
        let mut world = self.world();
        self.suppose(&mut world, rule, way, &[]);
        let title = format_args!("unsatisfiable {}", self.base.program.rules[rule].name);
        self.is_possible(world, title, |world: &World<'a>, model: &Model, matcher: &mut Matcher<'a>| {
            matcher.confirms(&world.memory(model, State::START)?, &[rule], true).then_some(())
        })
    }

    /// A memory in which a rule holds. There is none if each would need NaN or an infinity.
    pub(super) fn example(&mut self, rule: usize) -> Verdict<Memory> {
        if let Some(known) = self.examples.get(&rule) {
            return known.clone();
        }
        let base = self.base;
        let example = match self.plain_pattern(rule) {
            Some((ty, block)) if block.has_finite_member() => {
                let memory = block.sample(base.schema, ty).map(Memory::of);
                let memory = memory.filter(|memory| self.matcher.confirms(memory, &[rule], true));
                memory.map_or_else(|| Verdict::Unknown(NO_WITNESS.into()), Verdict::Yes)
            }
            Some(_) => Verdict::No,
            None => Verdict::any(base.ways(rule).map(|way| {
                let mut world = self.world();
                self.suppose(&mut world, rule, way, &[]);
                let title = format_args!("example of {}", base.program.rules[rule].name);
                self.find(world, title, |world: &World<'a>, model: &Model, matcher: &mut Matcher<'a>| {
                    world.memory(model, State::START).filter(|memory| matcher.confirms(memory, &[rule], true))
                })
            })),
        };
        self.examples.entry(rule).or_insert(example).clone()
    }
}

/// Whether each pattern can be met by a fact of its own, whatever the earlier ones have matched: it has only sets, and
/// joins that copy an earlier field into one that nothing else restricts.
fn is_unentangled(way: &Way<'_>) -> bool {
    fn field_of_slot(expr: &Expr) -> Option<Path> {
        let ExprKind::Field(of, field) = &expr.kind else { return None };
        matches!(of.kind, ExprKind::Var(_)).then(|| Path::of(*field))
    }
    let has_only_facts = way.elements().iter().all(|element| matches!(element, Element::Fact(_)));
    has_only_facts
        && way.own().all(|usage| {
            let joins = &usage.matcher.joins;
            let is_copy = |(place, join): (usize, &Join)| {
                let is_free = |path| usage.pattern.region.blocks().iter().any(|block| block.get(&path).is_none());
                let is_exact = matches!(join.own.ty, Type::String | Type::Enum(_) | Type::INT | Type::LONG);
                join.comparison == Comparison::Eq
                    && is_exact
                    && join.own.ty == join.other.ty
                    && field_of_slot(&join.other).is_some()
                    && field_of_slot(&join.own).is_some_and(is_free)
                    && joins[..place].iter().all(|earlier| earlier.own != join.own)
            };
            let is_simple = joins.is_empty() || usage.pattern.region.blocks().len() == 1;
            usage.pattern.residue.is_empty()
                && usage.matcher.residue.is_empty()
                && is_simple
                && joins.iter().enumerate().all(is_copy)
        })
}
