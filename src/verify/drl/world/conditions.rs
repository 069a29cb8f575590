//! Conditions as formulas.
//!
//! A quantifier stands for its truth in the real memory. One that the question needs true gets new facts of its own. One
//! that it needs false is a flag, which every match among the facts at hand implies.

use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use smallvec::{SmallVec, smallvec};

use super::expressions::{Guess, Operation};
use super::symbols::{Content, Symbol};
use super::{Doubt, Slots, State, World};
use crate::diag::Span;
use crate::model::{AggregateKind, Expr, VarId};
use crate::pattern::{Element, Matcher, QueryFormId};
use crate::solve::Formula;
use crate::value::{Class, Type};
use crate::verify::drl::hierarchy::{descendants, related};
use crate::verify::drl::outline::each_slot_read;
use crate::verify::drl::shape::Shape;

/// How many times facts that quantifiers call for may call for more.
const ROUNDS_WITH_NEW_FACTS: usize = 2;
/// How many facts may be added in that way.
const MOST_ADDED_FACTS: usize = 24;

/// Which way the question needs a formula to come out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::verify::drl) enum Aim {
    Hold,
    Fail,
}

impl Aim {
    fn opposite(self) -> Self {
        if self == Self::Hold { Self::Fail } else { Self::Hold }
    }
}

/// The facts that a branch's own patterns may match. Those under quantifiers may match any.
#[derive(Clone, Copy)]
pub(in crate::verify::drl) enum Scope<'s> {
    All,
    /// These facts, each with the type of the pattern that matched it.
    Among(&'s [(Symbol, Type)]),
    /// The fact in the same slot of this match.
    Like(&'s [Symbol]),
}

/// Something that patterns or calls range over.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Relation {
    Memory(usize),
    From { source: Symbol, each: bool, ty: Type, state: State },
    Answers { query: QueryFormId, arguments: Vec<Symbol>, state: State },
}

#[derive(Clone)]
pub(super) struct Row {
    pub(super) present: Formula,
    pub(super) values: SmallVec<[Symbol; 1]>,
    /// The type of a fact.
    pub(super) ty: Type,
}

pub(super) struct Quantifiers<'a> {
    /// By the place of the branches in the normal form, and the values that they read.
    known: HashMap<(*const Vec<Element>, Slots, State, Aim), Formula>,
    open: Vec<Open<'a>>,
    may_add_facts: bool,
    trials_left: u64,
}

/// A quantifier that has a flag, and is tried on all facts once they are known.
#[derive(Clone)]
struct Open<'a> {
    flag: Formula,
    branches: &'a [Vec<Element>],
    slots: Slots,
    state: State,
    aim: Aim,
    /// Whether it has a match among the facts so far.
    matched: Formula,
}

impl Quantifiers<'_> {
    pub(super) fn new(trials_left: u64) -> Self {
        Self { known: HashMap::default(), open: Vec::new(), may_add_facts: true, trials_left }
    }
}

impl<'a> World<'a> {
    /// Says that a branch has a match, and leaves its values in `slots`. A slot that is not `pinned` gets a new fact.
    pub(in crate::verify::drl) fn assume(
        &mut self,
        elements: &'a [Element],
        slots: &mut Slots,
        pinned: &[(VarId, Symbol)],
        state: State,
    ) -> Formula {
        let mut parts = Vec::new();
        for element in elements {
            let row = match self.relation(element, slots, state) {
                Ok(row) => row,
                Err(relation) => match pinned.iter().find(|(slot, _)| slot.index() == slots.len()) {
                    Some(&(_, fact)) => self.kept(Formula::TRUE, fact, self.type_of(element), state),
                    None => self.add_row(relation, element, state),
                },
            };
            parts.push(self.step(element, &row, slots, state, Aim::Hold));
        }
        self.problem.and(parts)
    }

    /// The matches of a branch among the facts at hand, each with the condition under which it is one.
    ///
    /// Matches that differ only in slots that are not `wanted` are merged, which keeps independent patterns cheap.
    pub(in crate::verify::drl) fn matches(
        &mut self,
        elements: &'a [Element],
        (start, scope): (Slots, Scope<'_>),
        wanted: &dyn Fn(usize) -> bool,
        (state, aim): (State, Aim),
    ) -> Vec<(Slots, Formula)> {
        let mut last_read = HashMap::default();
        for (place, element) in elements.iter().enumerate() {
            each_slot_read(element, &mut |slot| _ = last_read.insert(slot.index(), place));
        }
        let mut partial = vec![(start, Formula::TRUE)];
        for (place, element) in elements.iter().enumerate() {
            let mut longer = IndexMap::<Slots, Vec<Formula>, RandomState>::default();
            for (slots, so_far) in partial {
                for row in self.rows(element, &slots, scope, state) {
                    let Some(left) = self.quantifiers.trials_left.checked_sub(1) else {
                        self.suspect(Doubt::Size);
                        return Vec::new();
                    };
                    self.quantifiers.trials_left = left;
                    let mut slots = slots.clone();
                    let passes = self.step(element, &row, &mut slots, state, aim);
                    for (slot, value) in slots.iter_mut().enumerate() {
                        if !wanted(slot) && last_read.get(&slot).is_none_or(|&last| last <= place) {
                            *value = Symbol::NULL;
                        }
                    }
                    if passes != Formula::FALSE {
                        longer.entry(slots).or_default().push(self.problem.and([so_far, passes]));
                    }
                }
            }
            partial = longer.into_iter().map(|(slots, ways)| (slots, self.problem.or(ways))).collect();
        }
        partial
    }

    /// Whether a branch has a match among the facts at hand.
    pub(in crate::verify::drl) fn has_match(
        &mut self,
        elements: &'a [Element],
        start: (Slots, Scope<'_>),
        when: (State, Aim),
    ) -> Formula {
        let matches = self.matches(elements, start, &|_| false, when);
        self.problem.or(matches.into_iter().map(|(_, formula)| formula))
    }

    fn type_of(&self, element: &Element) -> Type {
        match element {
            Element::Fact(matcher) | Element::From { matcher, .. } => self.base.form[matcher.pattern].ty.clone(),
            _ => Type::Void,
        }
    }

    /// The one row that an element can take, or else the relation that it ranges over.
    fn relation(&mut self, element: &Element, slots: &[Symbol], state: State) -> Result<Row, Relation> {
        let row = |present, values| Ok(Row { present, values, ty: self.type_of(element) });
        match element {
            Element::Test(_) | Element::Not(_) | Element::Exists(_) => row(Formula::TRUE, SmallVec::new()),
            Element::Fact(_) => Err(Relation::Memory(self.states[state.0].memory)),
            Element::From { source, each, matcher } => {
                let ((value, fails), ty) = (self.evaluate(source, slots, state), self.type_of(element));
                let is_single = !each || !matches!(source.ty, Type::Library(..) | Type::Array(_));
                match is_single.then(|| self.fits(value, &source.ty, &ty)).flatten() {
                    Some(fits) => {
                        Ok(Row { present: self.problem.and([!fails, !value.null, fits]), values: smallvec![value], ty })
                    }
                    None => {
                        self.suspect(Doubt::Guess(matcher.span));
                        self.wishes.push(!value.null);
                        Err(Relation::From { source: value, each: *each, ty, state })
                    }
                }
            }
            Element::Accumulate { contributors, kinds, slot } => {
                let span = contributors
                    .iter()
                    .flat_map(|way| &way.inputs)
                    .next()
                    .map_or_else(Span::default, |input| input.span);
                let types = kinds.iter().map(|(kind, input)| result_type(*kind, input));
                Ok(self.accumulated(element, types.map(|ty| (ty, span)).collect(), *slot, slots, state))
            }
            Element::Call { query, arguments, .. } => {
                let source = &self.base.program.queries[self.base.form[*query].query.0 as usize];
                self.suspect(Doubt::Guess(source.span));
                let arguments = arguments.iter().map(|argument| self.value(argument, slots, state)).collect();
                Err(Relation::Answers { query: *query, arguments, state })
            }
        }
    }

    fn accumulated(
        &mut self,
        element: &Element,
        results: Vec<(Type, Span)>,
        first: VarId,
        slots: &[Symbol],
        state: State,
    ) -> Row {
        let Shape { pieces, variables } = Shape::of_element(element);
        let pieces: Arc<[_]> = pieces.into();
        let outer = |slot: &VarId| (if *slot < first { slots[slot.index()] } else { Symbol::NULL }, Type::OBJECT);
        let operands: Vec<_> = variables.iter().map(outer).collect();
        let (mut values, mut failures) = (SmallVec::new(), Vec::new());
        for (place, (result, span)) in results.into_iter().enumerate() {
            let operation = Operation::Aggregate(Arc::clone(&pieces), place);
            let (value, fails) =
                self.guess(Guess { operation, operands: operands.clone(), result, state: Some(state) }, span);
            values.push(value);
            failures.push(fails);
        }
        Row { present: !self.problem.or(failures), values, ty: Type::Void }
    }

    /// A fact that is not yet in any memory.
    pub(in crate::verify::drl) fn fact(&mut self, ty: &Type) -> Symbol {
        let fact = self.present_variable(&format!("{}{}", ty.display(self.schema), self.objects.len() + 1), ty);
        if let Content::Object(id) = fact.content {
            self.objects[id.0].is_fact = true;
        }
        fact
    }

    /// A new fact that the first memory surely holds.
    pub(in crate::verify::drl) fn given_fact(&mut self, ty: &Type) -> Symbol {
        let fact = self.fact(ty);
        let row = Row { present: Formula::TRUE, values: smallvec![fact], ty: ty.clone() };
        self.relations.entry(Relation::Memory(0)).or_default().push(row);
        fact
    }

    /// Adds a row that may be present, and gives it as it is seen in the state.
    fn add_row(&mut self, relation: Relation, element: &Element, state: State) -> Row {
        let ty = self.type_of(element);
        let values = match &relation {
            Relation::Answers { query, .. } => {
                let form = &self.base.form[*query];
                let parameters = self.base.program.queries[form.query.0 as usize].variables.iter().zip(&form.given);
                parameters
                    .filter(|(_, given)| !**given)
                    .map(|(answer, _)| self.variable("answer", &answer.ty))
                    .collect()
            }
            Relation::Memory(_) => smallvec![self.fact(&ty)],
            Relation::From { .. } => smallvec![self.present_variable("element", &ty)],
        };
        let name = if let Some(Symbol { content: Content::Object(id), .. }) = values.first() { id.0 + 1 } else { 0 };
        let present = self.problem.boolean(format!("{}{name} is present", ty.display(self.schema)));
        let row = Row { present, values, ty };
        let seen = match relation {
            Relation::Memory(_) => self.seen_later(&row, state),
            _ => row.clone(),
        };
        self.relations.entry(relation).or_default().push(row);
        seen
    }

    fn rows(&mut self, element: &Element, slots: &[Symbol], scope: Scope<'_>, state: State) -> Vec<Row> {
        let relation = match self.relation(element, slots, state) {
            Ok(row) => return vec![row],
            Err(relation) => relation,
        };
        let (Relation::Memory(_), wanted) = (&relation, self.type_of(element)) else {
            return self.relations.get(&relation).cloned().unwrap_or_default();
        };
        let facts: Vec<_> = match scope {
            Scope::All => {
                let rows = self.relations.get(&relation).into_iter().flatten().chain(&self.states[state.0].inserted);
                rows.map(|row| (row.present, row.values[0], row.ty.clone())).collect()
            }
            Scope::Among(facts) => facts.iter().map(|(fact, ty)| (Formula::TRUE, *fact, ty.clone())).collect(),
            Scope::Like(others) => vec![(Formula::TRUE, others[slots.len()], wanted.clone())],
        };
        let mut rows = Vec::new();
        for (present, fact, ty) in facts {
            if self.may_match(fact, &ty, &wanted) {
                rows.push(self.kept(present, fact, ty, state));
            } else if matches!((&ty, &wanted), (Type::Library(..), _) | (_, Type::Library(..))) {
                self.suspect(Doubt::Size);
            }
        }
        rows
    }

    fn may_match(&self, fact: Symbol, ty: &Type, wanted: &Type) -> bool {
        match (fact.content, wanted) {
            (Content::Object(id), Type::Record(wanted)) => {
                let own = self.objects[id.0].ty;
                self.schema.extends(own, *wanted) || descendants(self.schema, own).any(|subtype| subtype == *wanted)
            }
            _ => related(self.schema, ty, wanted) || *wanted == Type::OBJECT,
        }
    }

    /// Whether an element passes with a row, whose values it puts into their slots.
    fn step(&mut self, element: &'a Element, row: &Row, slots: &mut Slots, state: State, aim: Aim) -> Formula {
        slots.extend(&row.values);
        let passes = match element {
            Element::Fact(matcher) | Element::From { matcher, .. } => self.accepts(matcher, &row.ty, slots, state),
            Element::Test(test) => self.passes(test, slots, state),
            Element::Not(branches) => !self.quantified(element, branches, slots, state, aim.opposite()),
            Element::Exists(branches) => self.quantified(element, branches, slots, state, aim),
            Element::Accumulate { .. } | Element::Call { .. } => Formula::TRUE,
        };
        self.problem.and([row.present, passes])
    }

    /// Whether a matcher accepts the value in the last slot.
    pub(in crate::verify::drl) fn accepts(
        &mut self,
        matcher: &Matcher,
        of: &Type,
        slots: &[Symbol],
        state: State,
    ) -> Formula {
        let (pattern, value) = (&self.base.form[matcher.pattern], slots[matcher.slot.index()]);
        let mut parts = vec![self.fits(value, of, &pattern.ty).unwrap_or(Formula::TRUE)];
        parts.push(self.in_region(value, &pattern.ty, &pattern.region, state));
        parts.extend(pattern.residue.iter().map(|test| self.passes(test, &[value], state)));
        for join in &matcher.joins {
            let mut operand = |expr: &Expr| {
                let (value, fails) = self.evaluate(expr, slots, state);
                parts.push(!fails);
                (value, expr.ty.clone())
            };
            let operands = [operand(&join.own), operand(&join.other)];
            parts.push(self.comparison(join.comparison, operands, matcher.span, state));
        }
        parts.extend(matcher.residue.iter().map(|test| self.passes(test, slots, state)));
        self.problem.and(parts)
    }

    /// Whether one of the branches has a match.
    fn quantified(
        &mut self,
        element: &Element,
        branches: &'a [Vec<Element>],
        outer: &[Symbol],
        state: State,
        aim: Aim,
    ) -> Formula {
        let mut slots = vec![Symbol::NULL; outer.len()];
        each_slot_read(element, &mut |slot| {
            if let Some(value) = outer.get(slot.index()) {
                slots[slot.index()] = *value;
            }
        });
        let key = (branches.as_ptr(), slots.clone(), state, aim);
        if let Some(&known) = self.quantifiers.known.get(&key) {
            return known;
        }
        let formula = if aim == Aim::Hold && self.quantifiers.may_add_facts {
            let ways: Vec<_> =
                branches.iter().map(|branch| self.assume(branch, &mut slots.clone(), &[], state)).collect();
            self.problem.or(ways)
        } else {
            let flag = self.problem.boolean("some fact matches");
            self.quantifiers.open.push(Open { flag, branches, slots, state, aim, matched: Formula::FALSE });
            flag
        };
        self.quantifiers.known.insert(key, formula);
        formula
    }

    /// Tries the open quantifiers on all facts, until that calls for no more.
    pub(super) fn settle_quantifiers(&mut self) {
        let facts = |world: &Self| world.relations.values().map(Vec::len).sum::<usize>();
        let most = facts(self) + MOST_ADDED_FACTS;
        for round in 0.. {
            let (before, mut next) = (facts(self), 0);
            while let Some(Open { branches, slots, state, aim, .. }) = self.quantifiers.open.get(next).cloned() {
                self.quantifiers.may_add_facts = round < ROUNDS_WITH_NEW_FACTS && facts(self) < most;
                let ways =
                    branches.iter().map(|branch| self.has_match(branch, (slots.clone(), Scope::All), (state, aim)));
                let ways: Vec<_> = ways.collect();
                self.quantifiers.open[next].matched = self.problem.or(ways);
                next += 1;
            }
            if facts(self) == before {
                break;
            }
        }
        for Open { flag, matched, aim, .. } in std::mem::take(&mut self.quantifiers.open) {
            if aim == Aim::Fail {
                self.law(matched, flag);
            } else {
                self.suspect(Doubt::Size);
                self.wishes.push(self.problem.implies(flag, matched));
            }
        }
    }
}

fn result_type(kind: AggregateKind, input: &Type) -> Type {
    match kind {
        AggregateKind::Count => Type::LONG.boxed(),
        AggregateKind::Journal => Type::OBJECT,
        AggregateKind::CollectList | AggregateKind::Pull => Type::Library(Class::ArrayList, None),
        AggregateKind::CollectSet => Type::Library(Class::HashSet, None),
        _ => input.boxed(),
    }
}
