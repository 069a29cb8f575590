//! The storage of sets and maps, and the order in which Java walks them.
//!
//! Look-ups use a fast hash of our own. A `HashMap`'s order is worked out when it is first walked after it has grown,
//! from each key's `hashCode` and the number of buckets that Java's table would have by then.

use std::sync::OnceLock;

use hashbrown::HashTable;

use super::{Access, Class, Heap, Ranked, Value, equals, hash, hash_code};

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
    pub(crate) entries: Ranked<(Value, Value)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Hashed {
    /// In the order of insertion, with gaps where keys were removed.
    slots: Vec<Option<Slot>>,
    /// The places of the slots, by their hashes.
    places: HashTable<u32>,
    /// The places in Java's order, if that is not the order of insertion.
    order: OnceLock<Box<[u32]>>,
    /// A power of two, zero while the default capacity is unused, or none if the order is that of insertion.
    pub(crate) buckets: Option<usize>,
    is_used: bool,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    key: Value,
    value: Value,
    hash: u64,
    end: End,
}

/// Where a new key joins its bucket: `put` appends, while `merge` and the `compute` methods prepend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Front,
    Back,
}

impl Table {
    pub(crate) const ENTRY_BYTES: usize = size_of::<Slot>() + 2 * size_of::<u32>();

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
                    Some((place, _)) => hashed.replace(place, value),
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
            Store::Hashed(hashed) => hashed.places.len(),
            Store::Sorted(sorted) => sorted.entries.len(),
        }
    }

    pub(crate) fn clear(&mut self) {
        match &mut self.store {
            Store::Hashed(hashed) => *hashed = Hashed { is_used: hashed.is_used, ..Hashed::new(hashed.buckets) },
            Store::Sorted(sorted) => sorted.entries = Ranked::default(),
        }
    }

    /// The entries in the order of insertion, or in sorted order.
    pub(crate) fn unordered(&self) -> impl Iterator<Item = (Value, Value)> {
        let (hashed, sorted) = match &self.store {
            Store::Hashed(hashed) => (&hashed.slots[..], None),
            Store::Sorted(sorted) => (&[][..], Some(&sorted.entries)),
        };
        hashed.iter().flatten().map(|slot| (slot.key, slot.value)).chain(sorted.into_iter().flat_map(Ranked::iter))
    }

    /// The entries in Java's order.
    pub(crate) fn ordered(&self, heap: &Heap) -> Vec<(Value, Value)> {
        heap.owe(self.len());
        let mut entries = Vec::with_capacity(self.len());
        match &self.store {
            Store::Hashed(hashed @ Hashed { buckets: Some(buckets @ 1..), .. }) => {
                let order = hashed.order.get_or_init(|| hashed.javas_order(heap, *buckets));
                entries.extend(
                    order.iter().filter_map(|&place| hashed.slots[place as usize]).map(|slot| (slot.key, slot.value)),
                );
            }
            _ => entries.extend(self.unordered()),
        }
        entries
    }

    pub(super) fn trace(&self, visit: &mut impl FnMut(Value)) {
        if let Store::Sorted(sorted) = &self.store {
            visit(sorted.comparator);
        }
        self.unordered().flat_map(<[Value; 2]>::from).for_each(visit);
    }
}

/// Finding needs the heap and changing needs the table, which lives in the heap. So a change comes in two steps: find
/// the place of the key, then name that place.
impl Hashed {
    /// Spares a small table two rounds of growing, for under a hundred bytes.
    const FIRST_CAPACITY: usize = 14;

    fn new(buckets: Option<usize>) -> Self {
        Self { slots: Vec::new(), places: HashTable::new(), order: OnceLock::new(), buckets, is_used: false }
    }

    fn javas_order(&self, heap: &Heap, buckets: usize) -> Box<[u32]> {
        let position = |(place, slot): (u32, &Option<Slot>)| {
            let Slot { key, end, .. } = (*slot)?;
            let code = hash_code(heap, key).unwrap_or(0).cast_unsigned();
            let rank = if end == End::Front { -i64::from(place) - 1 } else { place.into() };
            Some(((code ^ code >> 16) & (buckets - 1) as u32, rank, place))
        };
        let mut positions: Vec<_> = (0..).zip(&self.slots).filter_map(position).collect();
        positions.sort_unstable();
        positions.into_iter().map(|(.., place)| place).collect()
    }

    /// The place of a key, with the key that the table holds and its value.
    #[inline(always)]
    pub(crate) fn find(&self, heap: &Heap, hash: u64, key: Value) -> Option<(u32, (Value, Value))> {
        self.places.iter_hash(hash).find_map(|&place| {
            let slot = self.slots[place as usize].as_ref()?;
            (slot.hash == hash && equals(heap, slot.key, key)).then_some((place, (slot.key, slot.value)))
        })
    }

    #[inline]
    pub(crate) fn replace(&mut self, place: u32, value: Value) {
        if let Some(slot) = &mut self.slots[place as usize] {
            slot.value = value;
        }
    }

    pub(crate) fn remove(&mut self, place: u32) {
        let Some(Slot { hash, .. }) = self.slots[place as usize].take() else { return };
        if let Ok(entry) = self.places.find_entry(hash, |&other| other == place) {
            entry.remove();
        }
        if self.slots.len() > 2 * self.places.len() {
            self.places = HashTable::with_capacity(self.places.len());
            self.order.take();
            std::mem::take(&mut self.slots).into_iter().flatten().for_each(|slot| self.push(slot));
        }
    }

    /// Adds a key that is absent.
    pub(crate) fn add(&mut self, hash: u64, key: Value, value: Value, end: End) {
        if !std::mem::replace(&mut self.is_used, true) {
            self.places = HashTable::with_capacity(Self::FIRST_CAPACITY);
        }
        self.push(Slot { key, value, hash, end });
        self.grow_for(self.places.len() - usize::from(end == End::Front));
    }

    fn push(&mut self, slot: Slot) {
        let hash_at = |&place: &u32| self.slots[place as usize].map_or(0, |slot| slot.hash);
        self.places.insert_unique(slot.hash, self.slots.len() as u32, hash_at);
        self.slots.push(Some(slot));
    }

    /// Makes room as `putAll` does, which may leave a fresh table smaller than the default.
    pub(crate) fn expect(&mut self, keys: usize) {
        match &mut self.buckets {
            _ if keys == 0 => {}
            Some(buckets) if !self.is_used => *buckets = (keys * 4 / 3 + 1).next_power_of_two().max(*buckets),
            _ => self.grow_for(keys),
        }
    }

    /// Doubles the buckets until so many keys fill at most three quarters of them.
    pub(crate) fn grow_for(&mut self, keys: usize) {
        self.order.take();
        if self.buckets == Some(0) {
            self.buckets = Some(16);
        }
        while let Some(buckets) = self.buckets.filter(|buckets| keys > buckets * 3 / 4) {
            self.buckets = Some(buckets * 2);
        }
    }
}
