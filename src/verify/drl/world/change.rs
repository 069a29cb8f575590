//! What a memory is like after an action has run.

use smallvec::smallvec;

use super::conditions::{Relation, Row};
use super::objects::{FieldKey, ObjectId};
use super::symbols::{Content, Symbol};
use super::{State, World};
use crate::solve::Formula;
use crate::value::{Type, TypeId};
use crate::verify::drl::action::{Action, Deed, Step};
use crate::verify::drl::hierarchy::{declarer, related};

/// How a state differs from the start of its memory.
#[derive(Clone, Default)]
pub(super) struct Moment {
    pub(super) memory: usize,
    pub(super) writes: Vec<Write>,
    pub(super) deleted: Vec<(Formula, Symbol)>,
    pub(super) inserted: Vec<Row>,
}

#[derive(Clone, Copy)]
pub(super) struct Write {
    pub(super) guard: Formula,
    pub(super) object: ObjectId,
    pub(super) field: FieldKey,
    pub(super) value: Symbol,
}

/// A step of an action, with what its expressions come to.
#[derive(Clone, Copy)]
pub(in crate::verify::drl) struct Done<'a> {
    pub(in crate::verify::drl) step: &'a Step,
    pub(in crate::verify::drl) runs: Formula,
    pub(in crate::verify::drl) target: Symbol,
    /// What a write writes.
    value: Symbol,
    /// Whether nothing in it is guessed.
    pub(in crate::verify::drl) known: bool,
}

impl<'a> World<'a> {
    /// The steps of an action on a match. Its guesses cast no doubt on the world: see [`Done::known`].
    pub(in crate::verify::drl) fn run(&mut self, action: &'a Action, slots: &[Symbol], state: State) -> Vec<Done<'a>> {
        let doubt = self.doubt;
        let done = |step: &'a Step| {
            let guessed = self.guessed;
            let mut guards: Vec<_> = step.guard.iter().map(|test| self.passes(test, slots, state)).collect();
            let mut evaluate = |expr| {
                let (value, fails) = self.evaluate(expr, slots, state);
                guards.push(!fails);
                value
            };
            let target = evaluate(&step.target);
            let value = if let Deed::Write(_, value) = &step.deed { evaluate(value) } else { Symbol::NULL };
            Done { step, runs: self.problem.and(guards), target, value, known: self.guessed == guessed }
        };
        let steps = action.steps.iter().map(done).collect();
        self.doubt = doubt;
        steps
    }

    /// The state after some steps, if `fires` holds.
    pub(in crate::verify::drl) fn after<'d>(
        &mut self,
        state: State,
        fires: Formula,
        steps: impl IntoIterator<Item = &'d Done<'a>>,
    ) -> State
    where
        'a: 'd,
    {
        let mut moment = self.states[state.0].clone();
        for &Done { step, runs, target, value, .. } in steps {
            let guard = self.problem.and([fires, runs, !target.null]);
            match (&step.deed, target.content, &step.target.ty) {
                (Deed::Write(field, _), Content::Object(object), Type::Record(ty)) => {
                    moment.writes.push(Write {
                        guard,
                        object,
                        field: (declarer(self.schema, *ty, *field), *field),
                        value,
                    });
                }
                (Deed::Delete, ..) => moment.deleted.push((guard, target)),
                (Deed::Insert, _, ty) => {
                    moment.inserted.push(Row { present: guard, values: smallvec![target], ty: ty.clone() })
                }
                _ => {}
            }
        }
        self.states.push(moment);
        State(self.states.len() - 1)
    }

    /// Whether a fact is of the type of a new one, and has the same values in that type's fields.
    pub(in crate::verify::drl) fn is_like(&mut self, fact: Symbol, new: Symbol, ty: TypeId) -> Formula {
        let Content::Object(id) = fact.content else { return Formula::FALSE };
        let mut parts = vec![self.is_instance(id, ty)];
        for field in self.schema[ty].field_ids() {
            let [a, b] = [fact, new].map(|of| self.field(of, ty, field, State::START));
            parts.push(self.identical(a, b));
        }
        self.problem.and(parts)
    }

    /// A memory that has nothing to do with the others, but for the globals.
    pub(in crate::verify::drl) fn another_memory(&mut self) -> State {
        self.states.push(Moment { memory: self.states.len(), ..Moment::default() });
        State(self.states.len() - 1)
    }

    /// The facts that have been called for in a state's memory, each with its presence and its type.
    pub(in crate::verify::drl) fn facts(&self, state: State) -> Vec<(Formula, Symbol, Type)> {
        let rows = self.relations.get(&Relation::Memory(self.states[state.0].memory)).into_iter().flatten();
        rows.map(|row| (row.present, row.values[0], row.ty.clone())).collect()
    }

    /// A fact as a row that is present unless it has been deleted.
    pub(super) fn kept(&mut self, present: Formula, fact: Symbol, ty: Type, state: State) -> Row {
        let mut parts = vec![present];
        for (guard, deleted) in self.states[state.0].deleted.clone() {
            let same = self.identical(fact, deleted);
            parts.push(!self.problem.and([guard, same]));
        }
        Row { present: self.problem.and(parts), values: smallvec![fact], ty }
    }

    /// A new row as a later state sees it: present from the start and kept, or else one of the inserted facts.
    pub(super) fn seen_later(&mut self, row: &Row, state: State) -> Row {
        let mut ways = vec![row.present];
        for inserted in self.states[state.0].inserted.clone() {
            if related(self.schema, &inserted.ty, &row.ty) {
                let same = self.identical(row.values[0], inserted.values[0]);
                ways.push(self.problem.and([inserted.present, same]));
            } else if matches!((&inserted.ty, &row.ty), (Type::Library(..), _) | (_, Type::Library(..))) {
                ways.push(inserted.present);
            }
        }
        let present = self.problem.or(ways);
        self.kept(present, row.values[0], row.ty.clone(), state)
    }
}
