//! The storage of sets and maps, and the order in which Java walks them.
//!
//! Look-ups use a fast hash of our own. A `HashMap`'s order is worked out when it is walked, from each key's
//! `hashCode` and the number of buckets that Java's table would have by then.

use hashbrown::HashTable;

use super::{Access, Class, Heap, Value, equals, hash, hash_code};

/// A set or a map. A set's values are null.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub(crate) class: Class,
    pub(crate) access: Access,
    pub(crate) store: Store,
}

#[derive(Clone, Debug)]
pub(crate) enum Store {
    Hashed(Hashed),
    Sorted(Sorted),
}

/// Keys in ascending order. The library keeps them so, since a comparator may call back into the rules.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sorted {
    /// Null for the natural order.
    pub(crate) comparator: Value,
    pub(crate) entries: Vec<(Value, Value)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Hashed {
    slots: HashTable<Slot>,
    /// A power of two, zero while the default capacity is unused, or none if the order is that of insertion.
    pub(crate) buckets: Option<usize>,
    insertions: i64,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    key: Value,
    value: Value,
    hash: u64,
    /// Orders the keys of one bucket.
    rank: i64,
}

/// Where a new key joins its bucket: `put` appends, while `merge` and the `compute` methods prepend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Front,
    Back,
}

impl Table {
    pub(crate) const ENTRY_BYTES: usize = size_of::<Slot>();

    /// An empty table in the order that its class has.
    pub(crate) fn new(class: Class) -> Self {
        let store = match class {
            Class::TreeSet | Class::TreeMap => Store::Sorted(Sorted::default()),
            Class::HashSet | Class::HashMap => Store::Hashed(Hashed::new(Some(0))),
            _ => Store::Hashed(Hashed::new(None)),
        };
        Self { class, access: Access::Full, store }
    }

    /// An empty table, as made with Java's initial capacity.
    pub(crate) fn with_capacity(class: Class, capacity: usize) -> Self {
        let mut table = Self::new(class);
        if let Store::Hashed(Hashed { buckets: Some(buckets), .. }) = &mut table.store {
            *buckets = capacity.next_power_of_two();
        }
        table
    }

    /// Adds entries to a hashed table that is not on the heap yet.
    pub(crate) fn filled(mut self, heap: &Heap, entries: impl IntoIterator<Item = (Value, Value)>) -> Self {
        if let Store::Hashed(hashed) = &mut self.store {
            for (key, value) in entries {
                let hash = hash(heap, key);
                match hashed.find(heap, hash, key) {
                    Some((held, _)) => hashed.replace(hash, held, value),
                    None => hashed.add(hash, key, value, End::Back),
                }
            }
        }
        self
    }

    pub(crate) fn is_map(&self) -> bool {
        self.class.parameters().len() == 2
    }

    pub(crate) fn len(&self) -> usize {
        match &self.store {
            Store::Hashed(hashed) => hashed.slots.len(),
            Store::Sorted(sorted) => sorted.entries.len(),
        }
    }

    pub(crate) fn clear(&mut self) {
        match &mut self.store {
            Store::Hashed(hashed) => hashed.slots.clear(),
            Store::Sorted(sorted) => sorted.entries.clear(),
        }
    }

    /// The entries in an order that must not show.
    pub(crate) fn unordered(&self) -> impl Iterator<Item = (Value, Value)> {
        let (hashed, sorted) = match &self.store {
            Store::Hashed(hashed) => (Some(&hashed.slots), &[][..]),
            Store::Sorted(sorted) => (None, &sorted.entries[..]),
        };
        hashed.into_iter().flatten().map(|slot| (slot.key, slot.value)).chain(sorted.iter().copied())
    }

    /// The entries in Java's order.
    pub(crate) fn ordered(&self, heap: &Heap) -> Vec<(Value, Value)> {
        let hashed = match &self.store {
            Store::Hashed(hashed) => hashed,
            Store::Sorted(sorted) => return sorted.entries.clone(),
        };
        let bucket = |key| {
            hashed.buckets.map_or(0, |buckets| {
                let code = hash_code(heap, key).unwrap_or(0).cast_unsigned();
                (code ^ code >> 16) as usize & (buckets - 1)
            })
        };
        let mut slots: Vec<_> = hashed.slots.iter().map(|slot| ((bucket(slot.key), slot.rank), slot)).collect();
        slots.sort_unstable_by_key(|&(place, _)| place);
        slots.into_iter().map(|(_, slot)| (slot.key, slot.value)).collect()
    }

    pub(super) fn trace(&self, visit: &mut impl FnMut(Value)) {
        if let Store::Sorted(sorted) = &self.store {
            visit(sorted.comparator);
        }
        self.unordered().flat_map(<[Value; 2]>::from).for_each(visit);
    }
}

/// Finding needs the heap and changing needs the table, which lives in the heap. So a change comes in two steps: find
/// the key that the table holds, then name that very key.
impl Hashed {
    fn new(buckets: Option<usize>) -> Self {
        Self { slots: HashTable::new(), buckets, insertions: 0 }
    }

    #[inline]
    pub(crate) fn find(&self, heap: &Heap, hash: u64, key: Value) -> Option<(Value, Value)> {
        let slot = self.slots.find(hash, |slot| slot.hash == hash && equals(heap, slot.key, key))?;
        Some((slot.key, slot.value))
    }

    pub(crate) fn replace(&mut self, hash: u64, held: Value, value: Value) {
        if let Some(slot) = self.slots.find_mut(hash, |slot| slot.key.is_identical(held)) {
            slot.value = value;
        }
    }

    pub(crate) fn remove(&mut self, hash: u64, held: Value) {
        if let Ok(entry) = self.slots.find_entry(hash, |slot| slot.key.is_identical(held)) {
            entry.remove();
        }
    }

    /// Adds a key that is absent.
    pub(crate) fn add(&mut self, hash: u64, key: Value, value: Value, end: End) {
        self.insertions += 1;
        let rank = if end == End::Front && self.buckets.is_some() { -self.insertions } else { self.insertions };
        self.slots.insert_unique(hash, Slot { key, value, hash, rank }, |slot| slot.hash);
        self.grow_for(self.slots.len() - usize::from(end == End::Front));
    }

    /// Makes room as `putAll` does, which may leave a fresh table smaller than the default.
    pub(crate) fn expect(&mut self, keys: usize) {
        match &mut self.buckets {
            _ if keys == 0 => {}
            Some(buckets) if self.insertions == 0 => *buckets = (keys * 4 / 3 + 1).next_power_of_two().max(*buckets),
            _ => self.grow_for(keys),
        }
    }

    /// Doubles the buckets until so many keys fill at most three quarters of them.
    pub(crate) fn grow_for(&mut self, keys: usize) {
        if self.buckets == Some(0) {
            self.buckets = Some(16);
        }
        while let Some(buckets) = self.buckets.filter(|buckets| keys > buckets * 3 / 4) {
            self.buckets = Some(buckets * 2);
        }
    }
}
