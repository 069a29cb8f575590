//! `TreeSet` and `TreeMap`.

use super::collection::walk;
use super::comparators::reversed;
use super::deques::present;
use super::maps::{self, detached};
use super::member::unexpected;
use super::tables::{self, locate, nth, set_of, sorted_by, table};
use super::{Builtin, Context};
use crate::value::End::{Back, Front};
use crate::value::{Access, Class, End, Fault, Heap, Sorted, Store, Table, Value};

type Entry = Option<(Value, Value)>;

pub(super) const MEMBERS: &[Builtin] = members! {
    pure "TreeSet::of(E...) TreeSet<E>" |cx, items: &[Value]| set_of(cx, Table::new(Class::TreeSet), items.to_vec())?;
    read "TreeSet::noneOf(Class) TreeSet<E>" |_| Table::new(Class::TreeSet);
    pure "TreeSet::allOf(Class) TreeSet<E>" |cx, class: Value| {
        let constants = super::objects::constants_of(cx.heap(), class)?;
        set_of(cx, Table::new(Class::TreeSet), constants)?
    };
    read "TreeSet::new() TreeSet<E>" |_| Table::new(Class::TreeSet);
    read "TreeSet::new(Comparator<E>) TreeSet<E>" |_, by: Value| sorted_by(Class::TreeSet, by);
    pure "TreeSet::new(Collection<E>) TreeSet<E>" |cx, from: Value| {
        walk(cx, from).and_then(|items| set_of(cx, Table::new(Class::TreeSet), items))?
    };
    read "TreeSet::new(SortedSet<E>) TreeSet<E>" |heap, from: Value| copy(heap, from)?;
    read "SortedSet.first() E" |heap, set: Value| present(end(heap, set, Front)?)?.0;
    read "SortedSet.last() E" |heap, set: Value| present(end(heap, set, Back)?)?.0;
    pure "SortedSet.headSet(E) S" |cx, set: Value, to: Value| part(cx, set, None, Some((to, false)))?;
    pure "SortedSet.tailSet(E) S" |cx, set: Value, from: Value| part(cx, set, Some((from, true)), None)?;
    pure "SortedSet.subSet(E, E) S" |cx, set: Value, from: Value, to: Value| {
        part(cx, set, Some((from, true)), Some((to, false)))?
    };
    pure "NavigableSet.headSet(E, boolean) S" |cx, set: Value, to: Value, with: bool| {
        part(cx, set, None, Some((to, with)))?
    };
    pure "NavigableSet.tailSet(E, boolean) S" |cx, set: Value, from: Value, with: bool| {
        part(cx, set, Some((from, with)), None)?
    };
    pure "NavigableSet.lower(E) E" |cx, set: Value, item: Value| key(below(cx, set, item, false)?);
    pure "NavigableSet.floor(E) E" |cx, set: Value, item: Value| key(below(cx, set, item, true)?);
    pure "NavigableSet.ceiling(E) E" |cx, set: Value, item: Value| key(above(cx, set, item, true)?);
    pure "NavigableSet.higher(E) E" |cx, set: Value, item: Value| key(above(cx, set, item, false)?);
    impure "NavigableSet.pollFirst() E" |cx, set: Value| key(poll(cx, set, Front)?);
    impure "NavigableSet.pollLast() E" |cx, set: Value| key(poll(cx, set, Back)?);
    pure "NavigableSet.descendingSet() S" |cx, set: Value| descending(cx.heap(), set)?;

    read "TreeMap::new() TreeMap<K, V>" |_| Table::new(Class::TreeMap);
    read "TreeMap::new(Comparator<K>) TreeMap<K, V>" |_, by: Value| sorted_by(Class::TreeMap, by);
    pure "TreeMap::new(Map<K, V>) TreeMap<K, V>" |cx, from: Value| maps::copy(cx, Table::new(Class::TreeMap), from)?;
    read "TreeMap::new(SortedMap<K, V>) TreeMap<K, V>" |heap, from: Value| copy(heap, from)?;
    read "SortedMap.firstKey() K" |heap, map: Value| present(end(heap, map, Front)?)?.0;
    read "SortedMap.lastKey() K" |heap, map: Value| present(end(heap, map, Back)?)?.0;
    pure "SortedMap.headMap(K) S" |cx, map: Value, to: Value| part(cx, map, None, Some((to, false)))?;
    pure "SortedMap.tailMap(K) S" |cx, map: Value, from: Value| part(cx, map, Some((from, true)), None)?;
    pure "SortedMap.subMap(K, K) S" |cx, map: Value, from: Value, to: Value| {
        part(cx, map, Some((from, true)), Some((to, false)))?
    };
    pure "NavigableMap.headMap(K, boolean) S" |cx, map: Value, to: Value, with: bool| {
        part(cx, map, None, Some((to, with)))?
    };
    pure "NavigableMap.tailMap(K, boolean) S" |cx, map: Value, from: Value, with: bool| {
        part(cx, map, Some((from, with)), None)?
    };
    read "NavigableMap.firstEntry() Entry<K, V>" |heap, map: Value| end(heap, map, Front)?.map(detached);
    read "NavigableMap.lastEntry() Entry<K, V>" |heap, map: Value| end(heap, map, Back)?.map(detached);
    pure "NavigableMap.lowerKey(K) K" |cx, map: Value, near: Value| key(below(cx, map, near, false)?);
    pure "NavigableMap.floorKey(K) K" |cx, map: Value, near: Value| key(below(cx, map, near, true)?);
    pure "NavigableMap.ceilingKey(K) K" |cx, map: Value, near: Value| key(above(cx, map, near, true)?);
    pure "NavigableMap.higherKey(K) K" |cx, map: Value, near: Value| key(above(cx, map, near, false)?);
    pure "NavigableMap.lowerEntry(K) Entry<K, V>" |cx, map: Value, near: Value| {
        below(cx, map, near, false)?.map(detached)
    };
    pure "NavigableMap.floorEntry(K) Entry<K, V>" |cx, map: Value, near: Value| {
        below(cx, map, near, true)?.map(detached)
    };
    pure "NavigableMap.ceilingEntry(K) Entry<K, V>" |cx, map: Value, near: Value| {
        above(cx, map, near, true)?.map(detached)
    };
    pure "NavigableMap.higherEntry(K) Entry<K, V>" |cx, map: Value, near: Value| {
        above(cx, map, near, false)?.map(detached)
    };
    impure "NavigableMap.pollFirstEntry() Entry<K, V>" |cx, map: Value| poll(cx, map, Front)?.map(detached);
    impure "NavigableMap.pollLastEntry() Entry<K, V>" |cx, map: Value| poll(cx, map, Back)?.map(detached);
    pure "NavigableMap.descendingMap() S" |cx, map: Value| descending(cx.heap(), map)?;
};

fn key(entry: Entry) -> Option<Value> {
    entry.map(|(key, _)| key)
}

fn end(heap: &Heap, tree: Value, end: End) -> Result<Entry, Fault> {
    nth(heap, tree, if end == Front { 0 } else { table(heap, tree)?.len().saturating_sub(1) })
}

fn poll(cx: &mut dyn Context, tree: Value, from: End) -> Result<Entry, Fault> {
    let entry = end(cx.heap(), tree, from)?;
    entry.map(|(key, _)| tables::remove(cx, tree, key)).transpose().map(|_| entry)
}

/// How many keys lie below this one, counting it too if asked.
fn rank(cx: &mut dyn Context, tree: Value, key: Value, counting_it: bool) -> Result<usize, Fault> {
    sorted(cx.heap(), tree)?;
    locate(cx, tree, key).map(|place| place.at as usize + usize::from(counting_it && place.found.is_some()))
}

fn below(cx: &mut dyn Context, tree: Value, key: Value, inclusive: bool) -> Result<Entry, Fault> {
    rank(cx, tree, key, inclusive)?.checked_sub(1).map_or(Ok(None), |index| nth(cx.heap(), tree, index))
}

fn above(cx: &mut dyn Context, tree: Value, key: Value, inclusive: bool) -> Result<Entry, Fault> {
    rank(cx, tree, key, !inclusive).and_then(|index| nth(cx.heap(), tree, index))
}

fn sorted(heap: &Heap, tree: Value) -> Result<&Sorted, Fault> {
    match &table(heap, tree)?.store {
        Store::Sorted(sorted) => Ok(sorted),
        Store::Hashed(_) => Err(unexpected(heap, tree, "a TreeSet or a TreeMap")),
    }
}

fn copy(heap: &Heap, tree: Value) -> Result<Table, Fault> {
    Ok(Table { access: Access::Full, ..table(heap, tree)?.clone() })
}

/// A copy stands in for Java's view. It is read-only, so that a write fails and is not lost.
fn view(heap: &Heap, tree: Value, sorted: Sorted) -> Result<Table, Fault> {
    Ok(Table { class: table(heap, tree)?.class, access: Access::ReadOnly, store: Store::Sorted(sorted) })
}

/// The entries between two keys, each given with whether it is included.
fn part(
    cx: &mut dyn Context,
    tree: Value,
    from: Option<(Value, bool)>,
    to: Option<(Value, bool)>,
) -> Result<Table, Fault> {
    let start = from.map_or(Ok(0), |(key, with)| rank(cx, tree, key, !with))?;
    let end = to.map(|(key, with)| rank(cx, tree, key, with)).transpose()?;
    let heap = &*cx.heap();
    let Sorted { comparator, entries } = sorted(heap, tree)?;
    let range = start..end.unwrap_or(entries.len());
    if range.start > range.end {
        return Err(Fault::of(Class::IllegalArgumentException, "the range ends before it starts"));
    }
    let entries = range.filter_map(|rank| entries.get(rank)).collect();
    view(heap, tree, Sorted { comparator: *comparator, entries })
}

fn descending(heap: &mut Heap, tree: Value) -> Result<Table, Fault> {
    let Sorted { comparator, entries } = sorted(heap, tree)?;
    let (comparator, entries) = (*comparator, entries.iter().rev().collect());
    let comparator = reversed(heap, comparator)?;
    view(heap, tree, Sorted { comparator, entries })
}
