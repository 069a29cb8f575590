//! Reading a model as facts.

use std::collections::BTreeMap;

use super::objects::{FieldKey, ObjectId};
use super::symbols::{Content, Symbol};
use super::{State, World};
use crate::model::GlobalId;
use crate::sets::{Domain, Scalar};
use crate::solve::{Model, Rational};
use crate::value::{Data, Decimal, Record, Type, TypeId};
use crate::verify::drl::hierarchy::descendants;

/// Objects nested deeper than this hold themselves.
const DEEPEST: usize = 16;

/// Facts and globals that the real matcher can be given.
#[derive(Clone, Debug, Default)]
pub(in crate::verify::drl) struct Memory {
    pub(in crate::verify::drl) facts: Vec<Record>,
    pub(in crate::verify::drl) globals: Vec<(GlobalId, Data)>,
    /// The objects that each fact stands for.
    objects: Vec<Vec<ObjectId>>,
}

impl Memory {
    pub(in crate::verify::drl) fn of(fact: Record) -> Self {
        Self { facts: vec![fact], ..Self::default() }
    }

    /// Where a fact of the world is among these.
    pub(in crate::verify::drl) fn place(&self, fact: Symbol) -> Option<usize> {
        self.objects.iter().position(|objects| objects.iter().any(|&id| Content::Object(id) == fact.content))
    }
}

struct Reading<'w, 'a> {
    world: &'w World<'a>,
    model: &'w Model,
    state: State,
    /// The strings that have been made up for places that no literal has.
    invented: BTreeMap<Rational, String>,
}

impl World<'_> {
    /// The memory that a model describes in a state, unless data cannot express it.
    pub(in crate::verify::drl) fn memory(&self, model: &Model, state: State) -> Option<Memory> {
        let mut reading = Reading { world: self, model, state, invented: BTreeMap::new() };
        let mut memory = Memory::default();
        let moment = &self.states[state.0];
        let inserted = moment.inserted.iter().map(|row| (row.present, row.values[0], row.ty.clone()));
        for (present, fact, _) in self.facts(state).into_iter().chain(inserted) {
            let Content::Object(id) = fact.content else {
                if model.holds(&self.problem, present) { return None } else { continue }
            };
            let aliases = reading.aliases(id);
            let is_gone = moment.deleted.iter().any(|&(guard, deleted)| {
                aliases.iter().any(|&id| deleted.content == Content::Object(id)) && model.holds(&self.problem, guard)
            });
            if model.holds(&self.problem, present) && !is_gone && memory.place(fact).is_none() {
                let record = reading.record(id, 0)?;
                // Where identity was never asked about, two facts that look alike may as well be one.
                let twin = memory.facts.iter().position(|known| *known == record);
                match twin.filter(|_| self.objects[id.0].identity.is_none() && self.states.len() == 1) {
                    Some(twin) => memory.objects[twin].push(id),
                    None => {
                        memory.facts.push(record);
                        memory.objects.push(aliases);
                    }
                }
            }
        }
        Some(Memory { globals: reading.globals()?, ..memory })
    }

    /// The memory of one fact alone.
    pub(in crate::verify::drl) fn memory_of(&self, model: &Model, fact: Symbol) -> Option<Memory> {
        let mut reading = Reading { world: self, model, state: State::START, invented: BTreeMap::new() };
        let Content::Object(id) = fact.content else { return None };
        Some(Memory { globals: reading.globals()?, ..Memory::of(reading.record(id, 0)?) })
    }
}

impl Reading<'_, '_> {
    fn globals(&mut self) -> Option<Vec<(GlobalId, Data)>> {
        let world = self.world;
        let global = |(&id, &value): (&GlobalId, _)| {
            Some((id, self.data(value, &world.base.program.globals[id.0 as usize].ty, 0)?))
        };
        world.globals.iter().map(global).collect()
    }

    fn class(&self, id: ObjectId) -> TypeId {
        let object = &self.world.objects[id.0];
        let index = object.class.as_ref().and_then(|class| self.model.value(&self.world.problem, class).to_i64());
        let class =
            index.and_then(|index| descendants(self.world.schema, object.ty).find(|ty| ty.index() as i64 == index));
        class.unwrap_or(object.ty)
    }

    /// The objects that the model makes one with this, itself included.
    fn aliases(&self, id: ObjectId) -> Vec<ObjectId> {
        let identity = |id: ObjectId| {
            let identity = self.world.objects[id.0].identity.as_ref()?;
            Some((self.class(id), self.model.value(&self.world.problem, identity)))
        };
        let Some(own) = identity(id) else { return vec![id] };
        (0..self.world.objects.len()).map(ObjectId).filter(|&other| identity(other).as_ref() == Some(&own)).collect()
    }

    fn record(&mut self, id: ObjectId, depth: usize) -> Option<Record> {
        let (world, class, aliases) = (self.world, self.class(id), self.aliases(id));
        let first = aliases.iter().flat_map(|alias| world.objects[alias.0].fields.iter().copied());
        let writes = world.states[self.state.0].writes.iter();
        let writes =
            writes.filter(|write| aliases.contains(&write.object) && self.model.holds(&world.problem, write.guard));
        let is_own = |((declarer, _), _): &(FieldKey, Symbol)| world.schema.extends(class, *declarer);
        let values = first.chain(writes.map(|write| (write.field, write.value))).filter(is_own);
        let values: BTreeMap<_, _> = values.map(|((_, field), value)| (field, value)).collect();
        let fields = values.into_iter().map(|(field, value)| {
            let field = &world.schema[class][field];
            Some((field.name.clone(), self.data(value, &field.ty, depth + 1)?))
        });
        Some(Record::from_fields(world.schema.shortest_name(class), fields.collect::<Option<_>>()?))
    }

    fn data(&mut self, value: Symbol, ty: &Type, depth: usize) -> Option<Data> {
        let (problem, model) = (&self.world.problem, self.model);
        match value.content {
            _ if model.holds(problem, value.null) => Some(Data::Null),
            Content::Truth(truth) => Some(Data::Bool(model.holds(problem, truth))),
            Content::Object(id) if depth < DEEPEST => self.record(id, depth).map(Data::Record),
            Content::Point(point) if model.holds(problem, point.nan) => None,
            Content::Point(point) => self.scalar(model.value(problem, &self.world.term(point.term)), ty),
            _ => ty.blank(),
        }
    }

    fn scalar(&mut self, number: Rational, ty: &Type) -> Option<Data> {
        let domain = Domain::of(ty, self.world.schema);
        let rank = match domain {
            Domain::Text => return self.text(number).map(Data::Text),
            Domain::Decimal => return number.to_decimal().map(|decimal| Data::Decimal(Decimal(decimal))),
            _ if domain.has_nan() => domain.nearest_rank(number.to_f64()),
            _ => num_traits::ToPrimitive::to_i128(&number.to_decimal()?)?,
        };
        let (least, greatest) = domain.ranks()?;
        let margin = i128::from(domain.has_nan());
        (least + margin..=greatest - margin).contains(&rank).then(|| domain.data(&Scalar::Rank(rank)))?
    }

    /// The string at a place, or a new one that keeps the order of all that have a place.
    fn text(&mut self, place: Rational) -> Option<String> {
        let literals = self.world.texts.iter().map(|(text, at)| (at, &**text));
        let known = literals.chain(self.invented.iter().map(|(at, text)| (at, text.as_str())));
        let (at, low) = known.clone().filter(|(at, _)| **at <= place).max()?;
        if *at == place {
            return Some(low.into());
        }
        let high = known.filter(|(at, _)| **at > place).min().map(|(_, text)| text);
        let tails = ["x", "m", "a", "X", "M", "A", "5", "0", "-", " "].map(|tail| format!("{low}{tail}"));
        let text = std::iter::once("other".into())
            .chain(tails)
            .find(|text: &String| low < &**text && high.is_none_or(|high| &**text < high))?;
        self.invented.insert(place, text.clone());
        Some(text)
    }
}
