//! Working memory: which objects are facts, why, and what has changed since the network last heard.
//!
//! As in Drools, changes are queued and the network hears of them when the action has ended, or when the application
//! next fires or queries. So it tests a fact's fields as they are then.

use hashbrown::HashTable;
use slotmap::{SecondaryMap, SlotMap};

use super::direct::{NONE, VersionId};
use super::graph::{EntryId, Stamp};
use crate::pattern::FieldMask;
use crate::value::{self, FactKey, FieldId, Heap, RecordId, TypeId, Value};

// Without padding, a fact and its slot's version fill half a cache line.
#[repr(Rust, packed(4))]
pub(super) struct Fact {
    pub(super) record: RecordId,
    pub(super) first_entry: Option<EntryId>,
    pub(super) newest_version: VersionId,
    pub(super) born: Stamp,
    pub(super) changed: Stamp,
}

/// What truth maintenance knows of a fact whose type rules insert logically.
#[derive(Clone, Copy)]
struct Belief {
    /// Its hash when it was filed, since its fields may change.
    hash: u64,
    /// How many times matches support it. A stated fact has none, and needs none.
    support: u32,
}

pub(super) enum Change {
    Insert(FactKey),
    Modify(FactKey, Stamp, FieldMask),
    /// The record is named so that the collector keeps it for the entries.
    Delete(RecordId, Option<EntryId>, VersionId),
}

#[derive(Default)]
pub(super) struct Facts {
    pub(super) table: SlotMap<FactKey, Fact>,
    pub(super) changes: Vec<Change>,
    pub(super) clock: Stamp,
    /// The latest stamp among the facts that have changed since this was last cleared.
    pub(super) newest_change: Stamp,
    /// The records that stand for facts which are no records, by the identity of what they hold.
    wrappers: HashTable<RecordId>,
    beliefs: SecondaryMap<FactKey, Belief>,
    by_equality: HashTable<(u64, FactKey)>,
}

fn identity_hash(heap: &Heap, value: Value) -> u64 {
    value::hash(heap, if let Value::Object(id) = value { Value::Long(id.bits().into()) } else { value })
}

fn wrapped(heap: &Heap, wrapper: RecordId) -> Value {
    heap.field(wrapper, FieldId(0))
}

impl Facts {
    /// The fact that this very object is.
    #[inline(always)]
    pub(super) fn find(&self, heap: &Heap, value: Value) -> Option<FactKey> {
        heap.fact_of(match value {
            Value::Record(record) => record,
            _ => self.find_wrapper(heap, value)?,
        })
    }

    #[inline(never)]
    fn find_wrapper(&self, heap: &Heap, value: Value) -> Option<RecordId> {
        self.wrappers.find(identity_hash(heap, value), |&wrapper| wrapped(heap, wrapper).is_identical(value)).copied()
    }

    #[inline(always)]
    pub(super) fn tick(&mut self) -> Stamp {
        self.clock += 1;
        self.newest_change = self.clock;
        self.clock
    }

    /// States a fact, and says whether it is new. `logical_types` tells which types truth maintenance must know of.
    #[inline]
    pub(super) fn insert(&mut self, heap: &mut Heap, value: Value, logical_types: &[bool]) -> (FactKey, bool) {
        if let Some(key) = self.find(heap, value) {
            if let Some(belief) = self.beliefs.get_mut(key) {
                belief.support = 0;
            }
            return (key, false);
        }
        let record = as_record(heap, value);
        let key = self.add(heap, record);
        if logical_types[heap.type_of(record).index()] {
            self.believe(key, Belief { hash: value::hash(heap, Value::Record(record)), support: 0 });
        }
        (key, true)
    }

    /// Supports the fact that equals the value, and says whether it is new. A stated fact needs no support.
    #[inline]
    pub(super) fn insert_logical(&mut self, heap: &mut Heap, value: Value) -> Option<(FactKey, bool)> {
        let record = as_record(heap, value);
        let hash = value::hash(heap, Value::Record(record));
        if let Some(key) = self.find(heap, value).or_else(|| self.find_equal(heap, record, hash)) {
            let belief = self.beliefs.get_mut(key).filter(|belief| belief.support > 0)?;
            belief.support += 1;
            return Some((key, false));
        }
        let key = self.add(heap, record);
        self.believe(key, Belief { hash, support: 1 });
        Some((key, true))
    }

    /// A fact that equals the record, among those that truth maintenance knows of.
    #[inline]
    pub(super) fn find_equal(&self, heap: &Heap, record: RecordId, hash: u64) -> Option<FactKey> {
        let is_equal = |&(other, key): &(u64, FactKey)| {
            other == hash && value::equals(heap, Value::Record(record), Value::Record(self.table[key].record))
        };
        Some(self.by_equality.find(hash, is_equal)?.1)
    }

    pub(super) fn is_logical(&self, key: FactKey) -> bool {
        self.beliefs.get(key).is_some_and(|belief| belief.support > 0)
    }

    /// Gives a restored fact its count of supports, and says whether it has any.
    pub(super) fn set_support(&mut self, key: FactKey, support: u32) -> bool {
        self.beliefs.get_mut(key).is_some_and(|belief| {
            belief.support = support;
            support > 0
        })
    }

    /// Takes one support from a fact, and says whether it was the last.
    #[inline]
    pub(super) fn withdraw_support(&mut self, key: FactKey) -> bool {
        self.beliefs.get_mut(key).filter(|belief| belief.support > 0).is_some_and(|belief| {
            belief.support -= 1;
            belief.support == 0
        })
    }

    #[inline]
    fn add(&mut self, heap: &mut Heap, record: RecordId) -> FactKey {
        if heap.type_of(record) == TypeId::WRAPPER {
            self.add_wrapper(heap, record);
        }
        self.add_record(heap, record)
    }

    #[cold]
    fn add_wrapper(&mut self, heap: &Heap, record: RecordId) {
        let hash = |&wrapper: &RecordId| identity_hash(heap, wrapped(heap, wrapper));
        self.wrappers.insert_unique(hash(&record), record, hash);
    }

    /// Makes a fact of a record that is none yet, and that truth maintenance need not know of.
    #[inline(always)]
    pub(super) fn add_record(&mut self, heap: &mut Heap, record: RecordId) -> FactKey {
        self.tick();
        let key = self.add_known(heap, record, NONE);
        self.changes.push(Change::Insert(key));
        key
    }

    /// The same for a record that was born at the last tick, and that the network has heard of.
    #[inline(always)]
    pub(super) fn add_known(&mut self, heap: &mut Heap, record: RecordId, newest_version: VersionId) -> FactKey {
        let fact = Fact { record, first_entry: None, newest_version, born: self.clock, changed: self.clock };
        let key = self.table.insert(fact);
        heap.set_fact(record, Some(key));
        key
    }

    fn believe(&mut self, key: FactKey, belief: Belief) {
        self.beliefs.insert(key, belief);
        self.by_equality.insert_unique(belief.hash, (belief.hash, key), |&(hash, _)| hash);
    }

    #[inline(always)]
    fn disbelieve(&mut self, key: FactKey) -> Option<Belief> {
        let belief = if self.by_equality.is_empty() { None } else { self.beliefs.remove(key) }?;
        if let Ok(entry) = self.by_equality.find_entry(belief.hash, |&(_, other)| other == key) {
            entry.remove();
        }
        Some(belief)
    }

    #[inline]
    pub(super) fn modify(&mut self, heap: &Heap, key: FactKey, fields: FieldMask) {
        let stamp = self.tick();
        self.table[key].changed = stamp;
        self.changes.push(Change::Modify(key, stamp, fields));
        if let Some(belief) = self.disbelieve(key) {
            self.believe(key, Belief { hash: value::hash(heap, Value::Record(self.table[key].record)), ..belief });
        }
    }

    #[inline]
    pub(super) fn delete(&mut self, heap: &mut Heap, key: FactKey) {
        let Some(fact) = self.table.remove(key) else { return };
        self.newest_change = self.newest_change.max(fact.changed);
        self.disbelieve(key);
        heap.set_fact(fact.record, None);
        if !self.wrappers.is_empty() && heap.type_of(fact.record) == TypeId::WRAPPER {
            let hash = identity_hash(heap, wrapped(heap, fact.record));
            if let Ok(entry) = self.wrappers.find_entry(hash, |&wrapper| wrapper == fact.record) {
                entry.remove();
            }
        }
        self.changes.push(Change::Delete(fact.record, fact.first_entry, fact.newest_version));
    }

    /// Forgets all facts, and keeps the buffers. `visit` is given the newest version of each that the network knows.
    pub(super) fn clear(&mut self, mut visit: impl FnMut(VersionId)) {
        self.table.drain().for_each(|(_, fact)| visit(fact.newest_version));
        for change in self.changes.drain(..) {
            if let Change::Delete(.., version) = change {
                visit(version);
            }
        }
        (self.clock, self.newest_change) = (0, 0);
        self.wrappers.clear();
        self.beliefs.clear();
        self.by_equality.clear();
    }

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.table.len() * size_of::<(Fact, u32)>() + self.by_equality.len() * 2 * size_of::<(Belief, FactKey)>()
    }

    /// The values that the collector must keep for working memory's sake.
    pub(super) fn roots(&self) -> impl Iterator<Item = Value> {
        let deleted = |change: &Change| if let Change::Delete(record, ..) = change { Some(*record) } else { None };
        self.table.values().map(|fact| fact.record).chain(self.changes.iter().filter_map(deleted)).map(Value::Record)
    }
}

#[inline]
pub(super) fn as_record(heap: &mut Heap, value: Value) -> RecordId {
    if let Value::Record(record) = value { record } else { heap.record(TypeId::WRAPPER, &[value]) }
}
