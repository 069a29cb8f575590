//! Instances of declared types, whose class, identity and fields become variables when they are first asked about.

use super::symbols::{Content, Symbol};
use super::{State, World};
use crate::sets::{Path, Region};
use crate::solve::{Formula, Term};
use crate::value::{Comparison, FieldId, Primitive, Type, TypeId};
use crate::verify::drl::hierarchy::{declarer, descendants, related};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ObjectId(pub(super) usize);

/// A field with the type that declares it.
pub(super) type FieldKey = (TypeId, FieldId);

pub(super) struct Object {
    name: String,
    /// Its class is this type or a subtype.
    pub(super) ty: TypeId,
    /// Whether an action made it, so that its class is `ty` and no write to an older object reaches it.
    pub(super) is_new: bool,
    pub(super) is_fact: bool,
    /// The index of its class.
    pub(super) class: Option<Term>,
    pub(super) identity: Option<Term>,
    /// The values before any action has run.
    pub(super) fields: Vec<(FieldKey, Symbol)>,
}

impl World<'_> {
    pub(super) fn object(&mut self, name: &str, ty: TypeId) -> ObjectId {
        let (name, fields) = (name.to_string(), Vec::new());
        self.objects.push(Object { name, ty, is_new: false, is_fact: false, class: None, identity: None, fields });
        ObjectId(self.objects.len() - 1)
    }

    pub(super) fn new_object(&mut self, ty: TypeId, values: Vec<(FieldId, Symbol)>) -> Symbol {
        let id = self.object(&format!("new {}", self.schema[ty].name), ty);
        let fields = values.into_iter().map(|(field, value)| ((declarer(self.schema, ty, field), field), value));
        let object = &mut self.objects[id.0];
        (object.is_new, object.class, object.fields) = (true, Some((ty.index() as i64).into()), fields.collect());
        Symbol::of(Content::Object(id))
    }

    pub(super) fn either_object(&mut self, condition: Formula, choices: [ObjectId; 2], ty: &Type) -> ObjectId {
        let &Type::Record(ty) = ty else { unreachable!("objects are of declared types") };
        let chosen = self.object("one or the other", ty);
        for (choice, holds) in choices.into_iter().zip([true, false]) {
            let same = self.same(chosen, choice);
            self.law(condition.signed(holds), same);
        }
        chosen
    }

    fn class(&mut self, id: ObjectId) -> Term {
        if let Some(class) = &self.objects[id.0].class {
            return class.clone();
        }
        let class = self.problem.integer(format!("class of {}", self.objects[id.0].name), 0..);
        let possible = self.is_among_descendants(&class, self.objects[id.0].ty);
        self.laws.push(possible);
        self.objects[id.0].class.insert(class).clone()
    }

    fn is_among_descendants(&mut self, class: &Term, ty: TypeId) -> Formula {
        let cases: Vec<_> = descendants(self.schema, ty).map(|ty| self.problem.eq(class, ty.index() as i64)).collect();
        self.problem.or(cases)
    }

    pub(super) fn is_instance(&mut self, id: ObjectId, ty: TypeId) -> Formula {
        let own = self.objects[id.0].ty;
        if self.schema.extends(own, ty) || !self.schema.extends(ty, own) {
            return self.schema.extends(own, ty).into();
        }
        let class = self.class(id);
        self.is_among_descendants(&class, ty)
    }

    fn identity(&mut self, id: ObjectId) -> Term {
        let Object { name, identity, .. } = &mut self.objects[id.0];
        identity.get_or_insert_with(|| self.problem.integer(format!("identity of {name}"), 0..)).clone()
    }

    fn may_be_one(&self, a: ObjectId, b: ObjectId) -> bool {
        related(self.schema, &Type::Record(self.objects[a.0].ty), &Type::Record(self.objects[b.0].ty))
    }

    /// Whether they are one object.
    pub(super) fn same(&mut self, a: ObjectId, b: ObjectId) -> Formula {
        if a == b || !self.may_be_one(a, b) {
            return (a == b).into();
        }
        let (a, b) = (self.identity(a), self.identity(b));
        self.problem.eq(a, b)
    }

    /// Java's `equals`, unless it rests on keys that change, that subtypes add, or that are not plain values.
    pub(super) fn equal_objects(&mut self, a: ObjectId, b: ObjectId) -> Option<Formula> {
        if a == b || !self.may_be_one(a, b) {
            return Some((a == b).into());
        }
        let schema = self.schema;
        let keys = |ty: TypeId| schema[ty].field_ids().filter(move |&field| schema[ty][field].key);
        let ty = [a, b].map(|id| self.objects[id.0].ty).into_iter().max_by_key(|&ty| schema.ancestry(ty).count())?;
        if descendants(schema, ty).any(|subtype| keys(subtype).count() != keys(ty).count()) {
            return None;
        } else if keys(ty).next().is_none() {
            return Some(self.same(a, b));
        }
        let classes = [self.class(a), self.class(b)];
        let mut parts = vec![self.problem.eq(&classes[0], &classes[1])];
        for field in keys(ty) {
            let (key, of) = ((declarer(schema, ty, field), field), &schema[ty][field].ty);
            let is_plain = of.primitive().is_some_and(|primitive| primitive < Primitive::Float)
                || matches!(of, Type::String | Type::Enum(_) | Type::Date | Type::DateTime);
            if !is_plain || self.states.iter().any(|moment| moment.writes.iter().any(|write| write.field == key)) {
                return None;
            }
            let values = [a, b].map(|id| self.first_value(id, key));
            parts.push(self.compare(Comparison::Eq, values, of)?);
        }
        Some(self.problem.and(parts))
    }

    fn first_value(&mut self, id: ObjectId, key: FieldKey) -> Symbol {
        if let Some((_, value)) = self.objects[id.0].fields.iter().find(|(own, _)| *own == key) {
            return *value;
        }
        let field = &self.schema[key.0][key.1];
        let value = self.variable(&format!("{}.{}", self.objects[id.0].name, field.name), &field.ty);
        self.objects[id.0].fields.push((key, value));
        value
    }

    /// A field of a value of a declared type. It means nothing if the value is null.
    pub(in crate::verify::drl) fn field(&mut self, of: Symbol, ty: TypeId, field: FieldId, state: State) -> Symbol {
        let (key, declared) = ((declarer(self.schema, ty, field), field), &self.schema[ty][field].ty);
        let Content::Object(id) = of.content else { return self.variable("a field of no object", declared) };
        let mut value = self.first_value(id, key);
        for write in self.states[state.0].writes.clone() {
            if write.field == key && !self.objects[id.0].is_new {
                let same = self.same(id, write.object);
                let hits = self.problem.and([write.guard, same]);
                value = self.select(hits, [write.value, value], declared);
            }
        }
        value
    }

    /// The value at the end of a path. It means nothing if there is a null on the way.
    pub(in crate::verify::drl) fn at_path(&mut self, of: Symbol, ty: &Type, path: &Path, state: State) -> Symbol {
        let (mut value, mut ty) = (of, ty);
        for &field in &path.0 {
            let &Type::Record(record) = ty else { unreachable!("a path leads through declared types") };
            (value, ty) = (self.field(value, record, field, state), &self.schema[record][field].ty);
        }
        value
    }

    pub(in crate::verify::drl) fn in_region(
        &mut self,
        value: Symbol,
        ty: &Type,
        region: &Region,
        state: State,
    ) -> Formula {
        let mut blocks = Vec::new();
        for block in region.blocks() {
            let mut sets = Vec::new();
            for (path, set) in block.sets() {
                let part = self.at_path(value, ty, path, state);
                sets.push(self.member(part, set));
            }
            blocks.push(self.problem.and(sets));
        }
        self.problem.or(blocks)
    }

    /// Says that one object has one class and one value in each field.
    pub(super) fn settle_identities(&mut self) {
        let mut settled: Vec<ObjectId> = Vec::new();
        // Comparing fields may give identities to the objects in them.
        while let Some(a) = (0..self.objects.len())
            .map(ObjectId)
            .find(|id| self.objects[id.0].identity.is_some() && !settled.contains(id))
        {
            for &b in &settled {
                if self.may_be_one(a, b) {
                    self.settle_pair(a, b);
                }
            }
            settled.push(a);
        }
    }

    fn settle_pair(&mut self, a: ObjectId, b: ObjectId) {
        let (same, ty) = (self.same(a, b), self.objects[a.0].ty);
        let mut parts = Vec::new();
        if ty != self.objects[b.0].ty || descendants(self.schema, ty).nth(1).is_some() {
            let classes = [self.class(a), self.class(b)];
            parts.push(self.problem.eq(&classes[0], &classes[1]));
        }
        for (key, ours) in self.objects[a.0].fields.clone() {
            if let Some(&(_, theirs)) = self.objects[b.0].fields.iter().find(|(other, _)| *other == key) {
                parts.push(match (ours.content, theirs.content) {
                    (Content::Other(_), _) | (_, Content::Other(_)) => self.problem.iff(ours.null, theirs.null),
                    _ => self.identical(ours, theirs),
                });
            }
        }
        let alike = self.problem.and(parts);
        self.law(same, alike);
        if !(self.objects[a.0].is_fact && self.objects[b.0].is_fact) {
            // A witness is plain data, in which no object stands in two places.
            self.wishes.push(!same);
        }
    }
}
