//! Putting conditions in order, from whichever facts are known.
//!
//! Equalities are transitive, so one known word serves for all that must equal it. The next pattern is the first that
//! can be looked up by key, and each test comes as soon as all that it reads is known.

use super::term::{Check, Column, Slots, Term};
use super::{Accumulation, Classes, Function, IndexPlan, Lookup, Step, StoreId, Warehouse};
use crate::value::Comparison;

/// Going through so few facts is quicker than an index.
const FEW: usize = 4;

/// Where the facts of a place are.
pub(super) type Shelf = (StoreId, Classes);

/// Conditions that must hold together.
#[derive(Clone, Default)]
pub(super) struct Scope {
    /// The slot and the place of each pattern.
    pub(super) facts: Vec<(u8, u8)>,
    pub(super) checks: Vec<Check>,
    pub(super) nested: Vec<Nested>,
}

/// `not`, `exists` or, with functions, `accumulate`.
#[derive(Clone)]
pub(super) struct Nested {
    /// The slots of all the patterns within.
    pub(super) own: Slots,
    pub(super) alternatives: Vec<Scope>,
    pub(super) wanted: bool,
    /// With the place of the results.
    pub(super) functions: Option<(Vec<Function>, u32)>,
}

impl Nested {
    fn each_column(&mut self, visit: &mut dyn FnMut(&mut Column)) {
        for scope in &mut self.alternatives {
            scope.checks.iter_mut().for_each(|check| check.each_column(visit));
            scope.nested.iter_mut().for_each(|nested| nested.each_column(visit));
        }
    }
}

fn has(slots: Slots, slot: u8) -> bool {
    slots >> slot & 1 == 1
}

/// The tests that are yet to be placed, and what is known so far.
#[derive(Clone, Default)]
struct Knowledge {
    known: Slots,
    /// Columns that must be equal.
    classes: Vec<Vec<Column>>,
    checks: Vec<Check>,
}

impl Knowledge {
    fn require(&mut self, check: Check) {
        let (Comparison::Eq, [Some(left), Some(right)]) = (check.comparison, check.sides.each_ref().map(Term::column))
        else {
            return self.checks.push(check);
        };
        let joined = self.classes.extract_if(.., |class| class.contains(&left) || class.contains(&right));
        let mut class: Vec<_> = joined.flatten().collect();
        for column in [left, right] {
            class.extend((!class.contains(&column)).then_some(column));
        }
        self.classes.push(class);
    }

    /// Replaces a column by a known one that must equal it, if need be, and says whether there is one.
    fn resolve(&self, column: &mut Column) -> bool {
        let class = self.classes.iter().filter(|class| !has(self.known, column.slot) && class.contains(column));
        *column = class.flatten().copied().find(|equal| has(self.known, equal.slot)).unwrap_or(*column);
        has(self.known, column.slot)
    }

    /// Returns the checks that become possible once these slots are known too.
    fn learn(&mut self, slots: Slots) -> Vec<Check> {
        let mut ready = Vec::new();
        for class in &self.classes {
            let among = |slots| class.iter().copied().filter(move |column| has(slots, column.slot));
            let Some(first) = among(self.known).chain(among(slots)).next() else { continue };
            let others = among(slots).filter(|&column| column != first);
            ready.extend(others.map(|column| Check::new(Term::Column(column), Comparison::Eq, Term::Column(first))));
        }
        self.known |= slots;
        for check in std::mem::take(&mut self.checks) {
            let (mut resolved, mut is_ready) = (check.clone(), true);
            resolved.each_column(&mut |column| is_ready &= self.resolve(column));
            if is_ready { ready.push(resolved) } else { self.checks.push(check) }
        }
        ready
    }

    /// The checks on a newly known slot, turned so that a bare column of it is on the left where that can be.
    fn learn_slot(&mut self, slot: u8) -> Vec<Check> {
        let is_own = |term: &Term| term.column().is_some_and(|column| column.slot == slot);
        let turned = |check: Check| if is_own(&check.sides[0]) { check } else { check.mirrored() };
        self.learn(1 << slot).into_iter().map(turned).collect()
    }
}

/// The column of the slot that a check compares with something known before.
fn compared(check: &mut Check, slot: u8) -> Option<u32> {
    let column = check.sides[0].column().filter(|column| column.slot == slot)?;
    (!has(check.sides[1].reads(), slot)).then_some(column.index)
}

fn is_key(check: &mut Check, slot: u8) -> bool {
    check.comparison == Comparison::Eq && check.sides[1].reads() != 0 && compared(check, slot).is_some()
}

pub(super) struct Planner<'a, 'b> {
    warehouse: &'b mut Warehouse<'a>,
    /// By place.
    shelves: &'b [Shelf],
    knowledge: Knowledge,
    steps: Vec<Step>,
}

impl<'a, 'b> Planner<'a, 'b> {
    /// The steps that find every way in which a scope holds, once the `known` slots are filled.
    pub(super) fn steps(
        warehouse: &'b mut Warehouse<'a>,
        shelves: &'b [Shelf],
        Scope { mut facts, checks, mut nested }: Scope,
        known: Slots,
    ) -> Box<[Step]> {
        let mut planner = Self { warehouse, shelves, knowledge: Knowledge::default(), steps: Vec::new() };
        checks.into_iter().for_each(|check| planner.knowledge.require(check));
        planner.check(known);
        loop {
            if let Some((place, ready)) = (0..).zip(&nested).find_map(|(place, n)| Some((place, planner.ready(n)?))) {
                nested.remove(place);
                planner.nest(ready);
            } else if facts.is_empty() {
                return planner.steps.into();
            } else {
                let keyed = facts.iter().position(|&(slot, _)| facts.len() == 1 || planner.has_key(slot));
                let (slot, place) = facts.remove(keyed.unwrap_or(0));
                let checks = planner.knowledge.learn_slot(slot);
                let lookup = planner.lookup(slot, place, checks, None);
                planner.steps.push(Step::Join(lookup));
            }
        }
    }

    fn check(&mut self, slots: Slots) {
        let checks = self.knowledge.learn(slots);
        self.steps.extend((!checks.is_empty()).then(|| Step::Check(checks.into())));
    }

    fn has_key(&self, slot: u8) -> bool {
        self.knowledge.clone().learn_slot(slot).iter_mut().any(|check| is_key(check, slot))
    }

    /// The condition in terms of what is known, if that is enough.
    fn ready(&self, nested: &Nested) -> Option<Nested> {
        let (mut resolved, mut is_ready) = (nested.clone(), true);
        resolved.each_column(&mut |column| is_ready &= has(nested.own, column.slot) || self.knowledge.resolve(column));
        is_ready.then_some(resolved)
    }

    fn nest(&mut self, Nested { own, mut alternatives, wanted, functions }: Nested) {
        let known = self.knowledge.known;
        let Some((functions, results)) = functions else {
            let steps = |scope| Planner::steps(self.warehouse, self.shelves, scope, known);
            return self.steps.push(quantifier(wanted, alternatives.into_iter().map(steps).collect()));
        };
        let source = alternatives.remove(0);
        let (slot, place) = source.facts[0];
        let checks = Knowledge { known, checks: source.checks, classes: Vec::new() }.learn_slot(slot);
        let lookup = self.lookup(slot, place, checks, Some(&functions));
        self.steps.push(Step::Accumulate(Accumulation { lookup, functions: functions.into(), results }));
        self.check(own);
    }

    fn lookup(&mut self, slot: u8, place: u8, mut checks: Vec<Check>, functions: Option<&[Function]>) -> Lookup {
        let mut keys: Vec<_> = checks.extract_if(.., |check| is_key(check, slot)).collect();
        keys.sort_by_key(|check| check.sides[0].column().map(|column| column.index));
        let key = keys.iter_mut().filter_map(|check| compared(check, slot)).collect();
        let (axes, limits) = axes(&mut checks, slot).into_iter().unzip::<_, _, Vec<_>, Vec<_>>();
        // More words are mixed into one key, which then proves nothing.
        let settled = if keys.len() <= 2 { keys.len() } else { 0 };
        let functions = functions.filter(|_| keys.len() + checks.len() == settled).map(Box::from);
        let (plan, (store, class)) = (IndexPlan { key, axes, functions }, self.shelves[usize::from(place)]);
        let tuning = self.warehouse.tuning;
        let is_indexed = tuning.join_indexes && plan != IndexPlan::default();
        Lookup {
            place,
            slot,
            class,
            bit: 1 << place,
            known: self.knowledge.known & !(1 << slot),
            few: if is_indexed { FEW.min(tuning.order_from as usize) } else { usize::MAX },
            large: tuning.order_from as usize / 8,
            index: if is_indexed { self.warehouse.index(store, &plan) } else { 0 },
            plan,
            key: keys.iter().map(|check| check.sides[1].clone()).collect(),
            limits: limits.into(),
            checks: keys.into_iter().chain(checks).collect(),
            settled,
        }
    }
}

/// The last join of an alternative needs only one fact, and if that is all there is to it, it needs no step of its own.
fn quantifier(wanted: bool, alternatives: Vec<Box<[Step]>>) -> Step {
    let mut alternatives: Vec<_> = alternatives.into_iter().map(Vec::from).collect();
    let is_single = matches!(&alternatives[..], [only] if only.len() == 1);
    for steps in &mut alternatives {
        match steps.pop() {
            Some(Step::Join(lookup)) if is_single => return Step::Exists(lookup, wanted),
            Some(Step::Join(lookup)) => steps.push(Step::Exists(lookup, true)),
            other => steps.extend(other),
        }
    }
    Step::Quantifier { wanted, alternatives: alternatives.into_iter().map(Vec::into).collect() }
}

/// Up to two inequalities for an index to answer, as its axes and the lookup's limits.
fn axes(checks: &mut [Check], slot: u8) -> Vec<((u32, bool), (Term, i64))> {
    let axis = |check: &mut Check| {
        let (from_below, margin) = match check.comparison {
            Comparison::Lt => (false, 1),
            Comparison::Le => (false, 0),
            Comparison::Gt => (true, 1),
            Comparison::Ge => (true, 0),
            Comparison::Eq | Comparison::Ne => return None,
        };
        Some(((compared(check, slot)?, from_below), (check.sides[1].clone(), margin)))
    };
    let mut axes: Vec<_> = checks.iter_mut().filter_map(axis).collect();
    // A lower and an upper bound together cut out a window, where two of a kind leave a whole side.
    if let Some(opposite) = axes.iter().position(|((_, from_below), _)| *from_below != axes[0].0.1) {
        axes.swap(1, opposite);
    }
    axes.truncate(2);
    // So that both ways into a window share one index.
    axes.sort_by_key(|&((_, from_below), _)| from_below);
    axes
}
