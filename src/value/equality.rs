//! Java's `equals`, and a fast hash that agrees with it. Both end on cyclic and deeply nested values.

use std::hash::{BuildHasher, Hash};
use std::sync::LazyLock;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::{Class, Heap, Object, Part, RecordId, Value};

/// The parts of a value that `equals` looks at.
pub(super) enum Structure {
    /// Only the value itself is equal to it, but for decimals.
    Opaque,
    Ordered(Kind, SmallVec<[Value; 4]>),
    /// The entries of a map, or the items of a set with nulls.
    Unordered(Kind, Vec<(Value, Value)>),
}

/// Values of different kinds are never equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Record(super::TypeId),
    Library(Class),
}

pub(super) fn structure(heap: &Heap, value: Value) -> Structure {
    let ordered = |class, parts| Structure::Ordered(Kind::Library(class), parts);
    let set = |items: &mut dyn Iterator<Item = Value>| {
        Structure::Unordered(Kind::Library(Class::Set), items.map(|item| (item, Value::Null)).collect())
    };
    if let Value::Record(record) = value {
        let ty = heap.type_of(record);
        let keys: SmallVec<_> = heap.schema().keys(ty).iter().map(|&field| heap.field(record, field)).collect();
        return if keys.is_empty() { Structure::Opaque } else { Structure::Ordered(Kind::Record(ty), keys) };
    }
    heap.owe(8 + 2 * super::size(heap, value).unwrap_or(0));
    match heap.as_object(value) {
        Some(Object::Sequence(list)) if list.class != Class::ArrayDeque => {
            ordered(Class::List, list.items.iter().copied().collect())
        }
        Some(Object::Table(table)) => {
            let class = if table.is_map() { Class::Map } else { Class::Set };
            Structure::Unordered(Kind::Library(class), table.unordered().collect())
        }
        Some(Object::View(Part::Keys, map)) => {
            set(&mut heap.as_table(*map).into_iter().flat_map(|table| table.unordered()).map(|(key, _)| key))
        }
        Some(Object::Entries(_, entries)) => set(&mut entries.iter().copied()),
        Some(Object::Entry { key, value, .. }) => ordered(Class::Entry, [*key, *value][..].into()),
        Some(Object::Composite(class, parts)) if class.equals_by_parts() => ordered(*class, parts[..].into()),
        _ => Structure::Opaque,
    }
}

/// Java's `equals`: by `@key` fields for a record, or by identity if it has none. Null equals null.
#[inline]
pub(crate) fn equals(heap: &Heap, left: Value, right: Value) -> bool {
    let verdict = match (left, right) {
        (Value::Record(a), Value::Record(b)) if a != b => by_plain_keys(heap, a, b),
        _ => at_a_glance(heap, left, right),
    };
    verdict.unwrap_or_else(|| deeply_equal(heap, left, right))
}

/// The answer, if it needs no look inside the values.
#[inline]
fn at_a_glance(heap: &Heap, left: Value, right: Value) -> Option<bool> {
    match (left, right) {
        (Value::Str(a), Value::Str(b)) => Some(a == b),
        (Value::Record(a), Value::Record(b)) if a != b => (heap.type_of(a) != heap.type_of(b)).then_some(false),
        (Value::Object(a), Value::Object(b)) if a != b => match (heap.object(a), heap.object(b)) {
            (Object::Decimal(a), Object::Decimal(b)) => Some(a.equals(b)),
            _ => None,
        },
        _ => Some(left.is_identical(right)),
    }
}

/// The answer for two records, if their keys need no work list. That is the common case.
#[inline]
fn by_plain_keys(heap: &Heap, left: RecordId, right: RecordId) -> Option<bool> {
    let ty = heap.type_of(left);
    if ty != heap.type_of(right) {
        return Some(false);
    }
    let keys = heap.schema().keys(ty);
    for &field in keys {
        let is_equal = match (heap.field_ref(left, field), heap.field_ref(right, field)) {
            (Value::Int(a), Value::Int(b)) => a == b,
            (&a, &b) => at_a_glance(heap, a, b)?,
        };
        if !is_equal {
            return Some(false);
        }
    }
    Some(!keys.is_empty())
}

#[inline(never)]
fn deeply_equal(heap: &Heap, left: Value, right: Value) -> bool {
    Matcher { heap, assumed: HashSet::default(), trail: Vec::new() }.run(&[(left, right)], 0)
}

/// Compares two graphs, taking a pair that it meets again to be equal.
struct Matcher<'a> {
    heap: &'a Heap,
    assumed: HashSet<(u64, u64)>,
    /// The assumptions in order, so that those of a failed trial can be taken back.
    trail: Vec<(u64, u64)>,
}

impl Matcher<'_> {
    /// Trials nest only where keys of one set share a hash. Past this, such sets count as unequal.
    const DEEPEST_TRIAL: usize = 8;

    fn run(&mut self, pairs: &[(Value, Value)], trials: usize) -> bool {
        let (mut pending, start) = (pairs.to_vec(), self.trail.len());
        while let Some((left, right)) = pending.pop() {
            if !at_a_glance(self.heap, left, right).unwrap_or_else(|| self.expand(left, right, &mut pending, trials)) {
                self.trail.drain(start..).for_each(|pair| _ = self.assumed.remove(&pair));
                return false;
            }
        }
        true
    }

    fn expand(&mut self, left: Value, right: Value, pending: &mut Vec<(Value, Value)>, trials: usize) -> bool {
        let pair = (bits(left), bits(right));
        if !self.assumed.insert(pair) {
            return true;
        }
        self.trail.push(pair);
        match (structure(self.heap, left), structure(self.heap, right)) {
            (Structure::Ordered(kind, a), Structure::Ordered(other, b)) if kind == other && a.len() == b.len() => {
                pending.extend(a.into_iter().zip(b));
                true
            }
            (Structure::Unordered(kind, a), Structure::Unordered(other, b)) if kind == other && a.len() == b.len() => {
                let mut by_hash: HashMap<_, SmallVec<[_; 1]>> = HashMap::default();
                b.into_iter().for_each(|entry| by_hash.entry(hash(self.heap, entry.0)).or_default().push(entry));
                a.into_iter().all(|(key, value)| match by_hash.get(&hash(self.heap, key)).map(|found| &found[..]) {
                    Some(&[only]) => {
                        pending.extend([(key, only.0), (value, only.1)]);
                        true
                    }
                    Some(several) if trials < Self::DEEPEST_TRIAL => {
                        several.iter().any(|other| self.run(&[(key, other.0), (value, other.1)], trials + 1))
                    }
                    _ => false,
                })
            }
            _ => false,
        }
    }
}

/// Equal for identical values, and distinct for distinct records and objects.
#[inline]
fn bits(value: Value) -> u64 {
    let float = |x: f64| if x.is_nan() { u64::MAX } else { x.to_bits() };
    match value {
        Value::Null => 1 << 40,
        Value::Bool(flag) => flag.into(),
        Value::Char(unit) => unit.into(),
        Value::Int(n) | Value::Date(n) => n as u64,
        Value::Long(n) => n as u64,
        Value::Float(x) => float(x.into()),
        Value::Double(x) => float(x),
        Value::DateTime(nanos, seconds) => seconds as u64 ^ u64::from(nanos) << 34,
        Value::Enum(ty, place) => (ty.index() as u64) << 32 | u64::from(place),
        Value::Str(id) => 2 << 40 | u64::from(id.bits()),
        Value::Record(id) => 3 << 40 | u64::from(id.bits()),
        Value::Object(id) => 4 << 40 | u64::from(id.bits()),
    }
}

/// Facts come from outside, and with a known seed could be chosen to collide.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);

#[inline]
pub(super) fn mix(value: impl Hash) -> u64 {
    HASHER.hash_one(value)
}

/// A well-mixed hash that is the same for values that are `equals`, within one session.
#[inline]
pub(crate) fn hash(heap: &Heap, value: Value) -> u64 {
    hash_within(heap, value, 1 << 14)
}

/// The parts of a value share its budget, and one with no budget is not opened. That bounds both depth and time.
#[inline]
fn hash_within(heap: &Heap, value: Value, budget: usize) -> u64 {
    match value {
        Value::Record(_) if budget == 0 => 0,
        Value::Record(record) => hash_record(heap, record, budget),
        Value::Object(_) => hash_parts(heap, value, budget),
        _ => mix(bits(value)),
    }
}

/// Truth maintenance hashes every logical fact, so records go without the list of their parts.
fn hash_record(heap: &Heap, record: RecordId, budget: usize) -> u64 {
    let (ty, hasher) = (heap.type_of(record), &*HASHER);
    let keys = heap.schema().keys(ty);
    if keys.is_empty() {
        return hasher.hash_one(record);
    }
    let mut sum = ty.index() as u64;
    for &field in keys {
        let part = match *heap.field_ref(record, field) {
            Value::Int(number) => number as u64,
            Value::Long(number) => number as u64,
            Value::Str(id) => id.bits().into(),
            part => hash_key(heap, part, budget / (keys.len() + 1)),
        };
        sum = hasher.hash_one((sum, part));
    }
    sum
}

#[inline(never)]
fn hash_key(heap: &Heap, key: Value, budget: usize) -> u64 {
    hash_within(heap, key, budget)
}

fn hash_parts(heap: &Heap, value: Value, budget: usize) -> u64 {
    if let Some(Object::Decimal(decimal)) = heap.as_object(value) {
        return decimal.hash();
    }
    if budget == 0 {
        return 0;
    }
    match structure(heap, value) {
        Structure::Opaque => mix(bits(value)),
        Structure::Ordered(kind, parts) => {
            let share = budget / (parts.len() + 1);
            parts.iter().fold(mix(kind), |sum, &part| mix((sum, hash_within(heap, part, share))))
        }
        Structure::Unordered(kind, entries) => {
            let share = budget / (2 * entries.len() + 1);
            let entry = |&(key, value)| mix((hash_within(heap, key, share), hash_within(heap, value, share)));
            entries.iter().map(entry).fold(mix(kind), u64::wrapping_add)
        }
    }
}
