//! Finding, adding and removing keys in sets and maps.

use super::comparators::order_by;
use super::member::{Outcome, unexpected};
use super::{Context, lists};
use crate::value::{Access, Class, End, Fault, Heap, Object, Sorted, Store, Table, Value, hash};

/// Where a key is, or would go.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Among sorted keys its index. Otherwise its place if it was found, and its hash if not.
    pub(super) at: u64,
    /// The key that the table holds, and its value.
    pub(super) found: Option<(Value, Value)>,
}

#[inline(always)]
pub(super) fn table(heap: &Heap, value: Value) -> Result<&Table, Fault> {
    heap.as_table(value).ok_or_else(|| unexpected(heap, value, "a Set or a Map"))
}

#[inline(always)]
pub(super) fn table_mut(heap: &mut Heap, value: Value) -> Result<&mut Table, Fault> {
    lists::allow(table(heap, value)?.access, Access::Full)?;
    match heap.as_object_mut(value) {
        Some(Object::Table(table)) => Ok(table),
        _ => unreachable!("it was a table a moment ago"),
    }
}

#[inline]
pub(super) fn locate(cx: &mut dyn Context, map: Value, key: Value) -> Result<Place, Fault> {
    let heap = &*cx.heap();
    let table = table(heap, map)?;
    let length = table.len();
    match &table.store {
        Store::Hashed(hashed) => {
            // A large table misses the cache.
            heap.owe(if length < 1 << 16 { 4 } else { 24 });
            let hash = hash(heap, key);
            let found = hashed.find(heap, hash, key);
            Ok(Place { at: found.map_or(hash, |(place, _)| place.into()), found: found.map(|(_, entry)| entry) })
        }
        Store::Sorted(sorted) => {
            let comparator = sorted.comparator;
            search(cx, map, key, comparator, length)
        }
    }
}

/// The entry at an index of a sorted table.
pub(super) fn nth(heap: &Heap, map: Value, index: usize) -> Result<Option<(Value, Value)>, Fault> {
    match &table(heap, map)?.store {
        Store::Sorted(sorted) => Ok(sorted.entries.get(index)),
        Store::Hashed(_) => Err(unexpected(heap, map, "a TreeSet or a TreeMap")),
    }
}

fn search(cx: &mut dyn Context, map: Value, key: Value, comparator: Value, length: usize) -> Result<Place, Fault> {
    let (mut low, mut high) = (0, length);
    // This pays for renumbering the entries too, if a write follows.
    cx.burn(length as u64 / 16_384 + 4 * u64::from((length + 1).ilog2()))?;
    while low < high {
        let middle = low.midpoint(high);
        let entry = nth(cx.heap(), map, middle)?.ok_or_else(lists::changed_meanwhile)?;
        match order_by(cx, comparator, key, entry.0)? {
            std::cmp::Ordering::Less => high = middle,
            std::cmp::Ordering::Greater => low = middle + 1,
            std::cmp::Ordering::Equal => return Ok(Place { at: middle as u64, found: Some(entry) }),
        }
    }
    if length == 0 {
        // As in Java, a first key that has no order fails at once.
        order_by(cx, comparator, key, key)?;
    }
    Ok(Place { at: low as u64, found: None })
}

/// Gives the key at a place a value, or removes it.
pub(super) fn write(
    heap: &mut Heap,
    map: Value,
    place: Place,
    key: Value,
    value: Option<Value>,
    end: End,
) -> Result<(), Fault> {
    if place.found.is_none() && value.is_some() {
        heap.reserve(Table::ENTRY_BYTES)?;
    }
    let index = place.at as usize;
    match (&mut table_mut(heap, map)?.store, place.found, value) {
        (_, None, None) => {}
        (Store::Hashed(hashed), None, Some(value)) => hashed.add(place.at, key, value, end),
        (Store::Hashed(hashed), Some(_), Some(value)) => hashed.replace(index as u32, value),
        (Store::Hashed(hashed), Some(_), None) => hashed.remove(index as u32),
        (Store::Sorted(sorted), found, _) if index + usize::from(found.is_some()) > sorted.entries.len() => {
            return Err(lists::changed_meanwhile());
        }
        (Store::Sorted(sorted), None, Some(value)) => sorted.entries.insert(index, (key, value)),
        (Store::Sorted(sorted), Some(_), Some(value)) => {
            sorted.entries.get_mut(index).into_iter().for_each(|entry| entry.1 = value)
        }
        (Store::Sorted(sorted), Some(_), None) => sorted.entries.remove(index),
    }
    Ok(())
}

pub(super) fn get(cx: &mut dyn Context, map: Value, key: Value) -> Result<Option<Value>, Fault> {
    Ok(locate(cx, map, key)?.found.map(|(_, value)| value))
}

/// Returns the value that the key had.
pub(super) fn put(cx: &mut dyn Context, map: Value, key: Value, value: Value) -> Result<Option<Value>, Fault> {
    let place = locate(cx, map, key)?;
    write(cx.heap(), map, place, key, Some(value), End::Back).map(|()| place.found.map(|(_, old)| old))
}

/// Returns the value that the key had.
pub(super) fn remove(cx: &mut dyn Context, map: Value, key: Value) -> Result<Option<Value>, Fault> {
    let place = locate(cx, map, key)?;
    write(cx.heap(), map, place, key, None, End::Back).map(|()| place.found.map(|(_, old)| old))
}

pub(super) fn allocate(heap: &mut Heap, table: Table) -> Result<Value, Fault> {
    Object::Table(Box::new(table)).into_value(heap)
}

/// An empty `TreeSet` or `TreeMap`.
pub(super) fn sorted_by(class: Class, comparator: Value) -> Table {
    Table { store: Store::Sorted(Sorted { comparator, ..Sorted::default() }), ..Table::new(class) }
}

/// An empty table with Java's initial capacity, which here only decides the order of iteration.
pub(super) fn sized(class: Class, capacity: i32) -> Result<Table, Fault> {
    Ok(Table::with_capacity(class, lists::count(capacity)?.min(1 << 30)))
}

/// Puts the table on the heap, and the entries into it.
pub(super) fn filled(
    cx: &mut dyn Context,
    table: Table,
    entries: impl IntoIterator<Item = (Value, Value)>,
) -> Result<Value, Fault> {
    let map = allocate(cx.heap(), table)?;
    entries.into_iter().try_for_each(|(key, value)| put(cx, map, key, value).map(drop)).map(|()| map)
}

pub(super) fn set_of(cx: &mut dyn Context, table: Table, items: Vec<Value>) -> Result<Value, Fault> {
    filled(cx, table, items.into_iter().map(|item| (item, Value::Null)))
}

/// A set or a map that keeps the entries in this order, and cannot be changed.
pub(super) fn frozen(heap: &Heap, class: Class, entries: impl IntoIterator<Item = (Value, Value)>) -> Table {
    Table { access: Access::ReadOnly, ..Table::new(class) }.filled(heap, entries)
}

/// The result of `Set.of` or `Map.of`, which refuse null and repeated keys.
pub(super) fn literal(heap: &Heap, class: Class, entries: Vec<(Value, Value)>) -> Result<Table, Fault> {
    let table = frozen(heap, class, entries.iter().copied());
    if entries.iter().any(|&(key, value)| key == Value::Null || table.is_map() && value == Value::Null) {
        return Err(Fault::null(format!("{}.of takes no null", class.name())));
    }
    if table.len() < entries.len() {
        return Err(Fault::of(Class::IllegalArgumentException, format!("{}.of was given a key twice", class.name())));
    }
    Ok(table)
}

outcomes! {
    Table, |heap, table| allocate(heap, table)?;
}
