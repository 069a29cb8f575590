//! Sets of facts.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::sets::Region;
use crate::value::{Schema, Shape, Type, TypeId};

/// A set of facts of one rule base's declared types.
///
/// It is a union of boxes, and stays one: a union adds no fact that is in neither operand. A complement or a
/// difference may take time exponential in the number of fields. `==` compares members, not spelling.
///
/// # Panics
/// Every operation on two sets panics unless their rule bases declare the same types.
#[derive(Clone)]
pub struct PatternSet {
    schema: Arc<Schema>,
    /// The members of exactly each type, subtypes apart. No region is empty.
    regions: BTreeMap<TypeId, Region>,
}

fn records(schema: &Schema) -> impl Iterator<Item = TypeId> {
    schema
        .iter()
        .filter(|(id, _, declared)| *id != TypeId::WRAPPER && matches!(declared.shape, Shape::Record))
        .map(|(id, ..)| id)
}

impl PatternSet {
    pub(super) fn empty(schema: &Arc<Schema>) -> Self {
        Self { schema: Arc::clone(schema), regions: BTreeMap::new() }
    }

    pub(super) fn new(schema: &Arc<Schema>, ty: TypeId, region: &Region) -> Self {
        Self::empty(schema).by_type(|own| if schema.extends(own, ty) { region.clone() } else { Region::empty() })
    }

    fn by_type(&self, region: impl Fn(TypeId) -> Region) -> Self {
        let regions = records(&self.schema).map(|ty| (ty, region(ty))).filter(|(_, region)| !region.is_empty());
        Self { schema: Arc::clone(&self.schema), regions: regions.collect() }
    }

    fn region(&self, ty: TypeId) -> Region {
        self.regions.get(&ty).cloned().unwrap_or_else(Region::empty)
    }

    fn combine(&self, other: &Self, operation: impl Fn(Region, Region) -> Region) -> Self {
        fn outline(schema: &Schema) -> impl Iterator<Item = impl PartialEq> {
            schema.iter().map(|(_, name, ty)| {
                (
                    name,
                    ty.parent,
                    ty.constants(),
                    Vec::from_iter(ty.fields.iter().map(|field| (&field.name, &field.ty))),
                )
            })
        }
        let is_alike = Arc::ptr_eq(&self.schema, &other.schema) || outline(&self.schema).eq(outline(&other.schema));
        assert!(is_alike, "sets can be combined only if their rule bases declare the same types");
        self.by_type(|ty| operation(self.region(ty), other.region(ty)))
    }

    /// The facts in both sets.
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a.intersection(&b))
    }

    /// The facts in either set.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        self.combine(other, Region::union)
    }

    /// The facts in this set and not in the other.
    #[must_use]
    pub fn difference(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a.difference(&b))
    }

    /// The facts of every declared type that are not in this set.
    #[must_use]
    pub fn complement(&self) -> Self {
        self.by_type(|ty| Region::full().difference(&self.region(ty)))
    }

    /// Whether the set has no members.
    pub fn is_empty(&self) -> bool {
        self.regions.is_empty()
    }

    /// Whether every member is in the other set.
    pub fn is_subset(&self, other: &Self) -> bool {
        self.difference(other).is_empty()
    }

    /// The same set in a simplest form: no box can grow, and none can be left out.
    #[must_use]
    pub fn simplified(&self) -> Self {
        self.by_type(|ty| self.region(ty).simplified())
    }

    /// Patterns whose union is the set. A type and those of its subtypes that have the same members share one.
    pub(super) fn patterns(&self) -> Vec<String> {
        let schema = &self.schema;
        let is_like_parent = |ty: TypeId| {
            let alike = |[a, b]: [Region; 2]| a.difference(&b).is_empty() && b.difference(&a).is_empty();
            schema[ty].parent.is_some_and(|parent| alike([ty, parent].map(|ty| self.region(ty))))
        };
        let head = |ty: TypeId| schema.ancestry(ty).find(|&ty| !is_like_parent(ty));
        let pattern = |(&ty, region): (&TypeId, &Region)| {
            let apart = records(schema)
                .filter(|&other| !is_like_parent(other) && schema[other].parent.and_then(head) == Some(ty));
            let mut tests: Vec<_> =
                apart.map(|other| format!("!( this instanceof {} )", schema.shortest_name(other))).collect();
            tests.extend(region.constraints(schema, &Type::Record(ty)));
            Region::pattern(&schema.shortest_name(ty), &tests)
        };
        self.regions.iter().filter(|(ty, _)| !is_like_parent(**ty)).map(pattern).collect()
    }
}

impl PartialEq for PatternSet {
    fn eq(&self, other: &Self) -> bool {
        self.is_subset(other) && other.is_subset(self)
    }
}

impl Eq for PatternSet {}

/// Prints DRL conditions that match just these facts.
impl fmt::Display for PatternSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() { f.write_str("eval( false )") } else { f.write_str(&self.patterns().join(" or ")) }
    }
}

impl fmt::Debug for PatternSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PatternSet({self})")
    }
}
