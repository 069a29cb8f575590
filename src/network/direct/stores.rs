//! The stores that direct plans read, and the words that are kept of each type of fact.

use hashbrown::HashMap;

use super::unannounced::Unannounced;
use super::{DirectPlan, Gate, GateId, IndexPlan};
use crate::model::Program;
use crate::network::{BranchId, Tuning};
use crate::pattern::{FieldMask, Matcher, PatternId};
use crate::value::{Declaration, FieldId, Schema, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StoreId(pub(crate) u32);

/// The patterns on one family of types that listen to the same fields form a class, and each class has a bit.
pub(crate) type Classes = u32;

/// The facts that pass a pattern, as those that listen to certain fields know them.
pub(crate) struct StorePlan {
    pub(crate) class: Classes,
    pub(crate) indexes: Vec<IndexPlan>,
    /// The branches that sleep until it has a fact.
    pub(crate) watchers: Vec<BranchId>,
}

/// What one column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reading {
    Field(FieldId),
    /// 1 if the field is not null.
    Presence(FieldId),
    /// The record itself.
    Identity,
}

/// What is kept of the facts of one type. A type agrees on it with all that share its root.
#[derive(Clone, Default)]
pub(crate) struct Shape {
    pub(crate) columns: Vec<Reading>,
    /// What each class listens to.
    pub(crate) classes: Vec<FieldMask>,
}

impl Shape {
    /// The last bit belongs to the runtime.
    const MOST_CLASSES: usize = Classes::BITS as usize - 1;
    const MOST_COLUMNS: usize = 64;

    #[inline(always)]
    pub(crate) fn all_classes(&self) -> Classes {
        (1 << self.classes.len()) - 1
    }

    /// The classes that hear of a change to these fields.
    #[inline]
    pub(crate) fn hearing(&self, changed: &FieldMask) -> Classes {
        self.classes.iter().enumerate().fold(0, |all, (bit, class)| all | Classes::from(class.meets(changed)) << bit)
    }
}

/// A store of a pattern, and its others. Nearly all patterns have just one. Without any, the class is zero.
pub(crate) struct Target {
    pub(crate) store: StoreId,
    pub(crate) class: Classes,
    pub(crate) next: Option<Box<Target>>,
}

/// The stores and shapes of a network.
#[derive(Default)]
pub(crate) struct Stores {
    pub(crate) plans: Vec<StorePlan>,
    pub(crate) gates: Vec<Gate>,
    /// By pattern.
    pub(crate) targets: Vec<Target>,
    /// By type.
    pub(crate) shapes: Vec<Shape>,
}

impl Stores {
    fn add(&mut self, class: Classes) -> StoreId {
        self.plans.push(StorePlan { class, indexes: Vec::new(), watchers: Vec::new() });
        StoreId(self.plans.len() as u32 - 1)
    }
}

/// Gathers the stores and shapes while branches are planned.
pub(in crate::network) struct Warehouse<'a> {
    pub(super) schema: &'a Schema,
    pub(super) tuning: Tuning,
    unannounced: Unannounced,
    stores: Stores,
    identities: HashMap<(PatternId, FieldMask), StoreId>,
}

fn place_in<T: PartialEq>(items: &mut Vec<T>, item: T, most: usize) -> Option<usize> {
    let place = items.iter().position(|known| *known == item).unwrap_or(items.len());
    if place == items.len() && place < most {
        items.push(item);
    }
    (place < most).then_some(place)
}

pub(super) fn root(schema: &Schema, ty: TypeId) -> TypeId {
    schema.ancestry(ty).last().unwrap_or(ty)
}

impl<'a> Warehouse<'a> {
    pub(in crate::network) fn new(program: &'a Program, patterns: usize, tuning: Tuning) -> Self {
        let shapes = vec![Shape::default(); program.schema.iter().count()];
        Self {
            schema: &program.schema,
            tuning,
            unannounced: Unannounced::of(program),
            stores: Stores { shapes, plans: Vec::with_capacity(patterns), ..Stores::default() },
            identities: HashMap::with_capacity(patterns),
        }
    }

    pub(super) fn class(&mut self, ty: TypeId, matcher: &Matcher) -> Option<Classes> {
        let classes = &mut self.stores.shapes[root(self.schema, ty).index()].classes;
        place_in(classes, matcher.listens.clone(), Shape::MOST_CLASSES).map(|bit| 1 << bit)
    }

    pub(super) fn store(&mut self, matcher: &Matcher, class: Classes) -> StoreId {
        *self.identities.entry((matcher.pattern, matcher.listens.clone())).or_insert_with(|| self.stores.add(class))
    }

    pub(in crate::network) fn add_gate(&mut self, plan: DirectPlan) -> GateId {
        let passed = plan.places.iter().map(|place| self.stores.add(place.class)).collect();
        self.stores.gates.push(Gate { plan, passed });
        GateId(self.stores.gates.len() as u32 - 1)
    }

    pub(in crate::network) fn put_behind(&self, plan: &mut DirectPlan, gate: GateId) {
        plan.gated_places = self.stores.gates[gate.0 as usize].plan.fact_places;
        (plan.gate, plan.ungated_places) = (Some(gate), plan.ungated_places & !plan.gated_places);
    }

    /// The column of a reading, if the matcher is sure to hear of every change to it.
    pub(super) fn column(&mut self, ty: TypeId, matcher: &Matcher, reading: Reading) -> Option<u32> {
        let root = root(self.schema, ty);
        if let Reading::Field(field) | Reading::Presence(field) = reading
            && (!matcher.listens.contains(field) || self.unannounced.contains(root, field))
        {
            return None;
        }
        place_in(&mut self.stores.shapes[root.index()].columns, reading, Shape::MOST_COLUMNS).map(|index| index as u32)
    }

    pub(super) fn index(&mut self, store: StoreId, plan: &IndexPlan) -> usize {
        let indexes = &mut self.stores.plans[store.0 as usize].indexes;
        indexes.iter().position(|known| known == plan).unwrap_or_else(|| {
            indexes.push(plan.clone());
            indexes.len() - 1
        })
    }

    pub(in crate::network) fn watch(&mut self, store: StoreId, branch: BranchId) {
        self.stores.plans[store.0 as usize].watchers.push(branch);
    }

    /// The store that holds the same facts as the memories of this pattern and mask.
    pub(in crate::network) fn find(&self, pattern: PatternId, listens: &FieldMask) -> Option<StoreId> {
        self.identities.get(&(pattern, listens.clone())).copied()
    }

    pub(in crate::network) fn finish(self, patterns: usize) -> Stores {
        let Stores { plans, gates, shapes: of_roots, .. } = self.stores;
        let mut targets: Vec<_> = (0..patterns).map(|_| Target { store: StoreId(0), class: 0, next: None }).collect();
        let mut stores: Vec<_> = self.identities.into_iter().map(|((pattern, _), store)| (store.0, pattern)).collect();
        stores.sort_unstable();
        for (place, pattern) in stores {
            let target = Target { store: StoreId(place), class: plans[place as usize].class, next: None };
            let former = std::mem::replace(&mut targets[pattern.index()], target);
            targets[pattern.index()].next = (former.class != 0).then(|| Box::new(former));
        }
        let shape = |(ty, _, declaration): (_, _, &Declaration)| {
            let mut shape = of_roots[root(self.schema, ty).index()].clone();
            for reading in &mut shape.columns {
                // A column for a field of some other subtype is never read, so anything will do.
                if let Reading::Field(field) | Reading::Presence(field) = *reading
                    && field.index() >= declaration.fields.len()
                {
                    *reading = Reading::Identity;
                }
            }
            shape
        };
        Stores { plans, gates, targets, shapes: self.schema.iter().map(shape).collect() }
    }
}
