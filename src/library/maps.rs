//! `Map`, its hashed implementations, and `Map.Entry`.

use super::functions::call;
use super::member::{Outcome, unexpected};
use super::tables::{self, get, locate, put, table, table_mut, write};
use super::{Builtin, Context, lists};
use crate::value::{Class, End, Fault, Heap, Object, Part, Store, Table, Value, entries, equals};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "HashMap::new() HashMap<K, V>" |_| Table::new(Class::HashMap);
    read "HashMap::new(int) HashMap<K, V>" |_, capacity: i32| tables::sized(Class::HashMap, capacity)?;
    pure "HashMap::new(Map<K, V>) HashMap<K, V>" |cx, from: Value| copy(cx, Table::new(Class::HashMap), from)?;
    read "LinkedHashMap::new() LinkedHashMap<K, V>" |_| Table::new(Class::LinkedHashMap);
    read "LinkedHashMap::new(int) LinkedHashMap<K, V>" |_, capacity: i32| {
        tables::sized(Class::LinkedHashMap, capacity)?
    };
    pure "LinkedHashMap::new(Map<K, V>) LinkedHashMap<K, V>" |cx, from: Value| {
        copy(cx, Table::new(Class::LinkedHashMap), from)?
    };
    read "Map::of() Map<K, V>" |heap| literal(heap, &[])?;
    read "Map::of(K, V) Map<K, V>" |heap, all: &[Value]| literal(heap, all)?;
    read "Map::of(K, V, K, V) Map<K, V>" |heap, all: &[Value]| literal(heap, all)?;
    read "Map::of(K, V, K, V, K, V) Map<K, V>" |heap, all: &[Value]| literal(heap, all)?;
    read "Map::of(K, V, K, V, K, V, K, V) Map<K, V>" |heap, all: &[Value]| literal(heap, all)?;
    read "Map::of(K, V, K, V, K, V, K, V, K, V) Map<K, V>" |heap, all: &[Value]| literal(heap, all)?;
    read "Map::of(K, V, K, V, K, V, K, V, K, V, K, V) Map<K, V>" |heap, all: &[Value]| literal(heap, all)?;
    read "Map::ofEntries(Entry<K, V>...) Map<K, V>" |heap, all: &[Value]| {
        tables::literal(heap, Class::Map, all.iter().map(|&one| entry(heap, one)).collect::<Result<_, _>>()?)?
    };
    pure "Map::copyOf(Map<K, V>) Map<K, V>" |cx, from: Value| frozen_map(cx, from)?;
    read "Map::entry(K, V) Entry<K, V>" |_, key: Value, value: Value| detached((key, value));

    read "Map.size() int" |heap, map: Value| table(heap, map)?.len();
    read "Map.isEmpty() boolean" |heap, map: Value| table(heap, map)?.len() == 0;
    pure "Map.get(Object) V" |cx, map: Value, key: Value| get(cx, map, key)?;
    pure "Map.getOrDefault(Object, V) V" |cx, map: Value, key: Value, default: Value| {
        get(cx, map, key)?.unwrap_or(default)
    };
    pure "Map.containsKey(Object) boolean" |cx, map: Value, key: Value| get(cx, map, key)?.is_some();
    pure "Map.containsValue(Object) boolean" |cx, map: Value, value: Value| {
        pairs(cx, map)?.iter().any(|&(_, held)| equals(cx.heap(), held, value))
    };
    read "Map.keySet() Set<K>" |_, map: Value| Object::View(Part::Keys, map);
    read "Map.values() Collection<V>" |_, map: Value| Object::View(Part::Values, map);
    pure "Map.entrySet() Set<Entry<K, V>>" |cx, map: Value| {
        let entry = |(key, value)| Object::Entry { key, value, map };
        let all = pairs(cx, map)?.into_iter().map(|pair| entry(pair).into_value(cx.heap()));
        Object::Entries(map, all.collect::<Result<_, _>>()?)
    };

    impure "Map.put(K, V) V" |cx, map: Value, key: Value, value: Value| put(cx, map, key, value)?;
    impure "Map.putAll(Map<K, V>) void" |cx, map: Value, from: Value| put_all(cx, map, from)?;
    impure "Map.putIfAbsent(K, V) V" |cx, map: Value, key: Value, value: Value| match non_null(get(cx, map, key)?) {
        None => put(cx, map, key, value)?,
        old => old,
    };
    impure "Map.replace(K, V) V" |cx, map: Value, key: Value, value: Value| match get(cx, map, key)? {
        None => None,
        Some(_) => put(cx, map, key, value)?,
    };
    impure "Map.remove(Object) V" |cx, map: Value, key: Value| tables::remove(cx, map, key)?;
    impure "Map.remove(Object, Object) boolean" |cx, map: Value, key: Value, value: Value| {
        get(cx, map, key)?.is_some_and(|held| equals(cx.heap(), held, value)) && tables::remove(cx, map, key)?.is_some()
    };
    impure "Map.clear() void" |cx, map: Value| table_mut(cx.heap(), map)?.clear();
    impure "Map.merge(K, V, BiFunction<V, V, V>) V" |cx, map: Value, key: Value, value: Value, combine: Value| {
        merge(cx, map, key, value, combine)?
    };
    impure "Map.compute(K, BiFunction<K, V, V>) V" |cx, map: Value, key: Value, change: Value| {
        compute(cx, map, key, |cx, old| call(cx, change, &[key, old.unwrap_or_default()]).map(Some))?
    };
    impure "Map.computeIfAbsent(K, Function<K, V>) V" |cx, map: Value, key: Value, make: Value| {
        compute(cx, map, key, |cx, old| match old {
            Some(_) => Ok(None),
            None => call(cx, make, &[key]).map(|made| non_null(Some(made))),
        })?
    };
    impure "Map.computeIfPresent(K, BiFunction<K, V, V>) V" |cx, map: Value, key: Value, change: Value| {
        compute(cx, map, key, |cx, old| old.map(|old| call(cx, change, &[key, old])).transpose())?
    };
    impure "Map.forEach(BiConsumer<K, V>) void" |cx, map: Value, action: Value| {
        for_each(cx, map, |cx, key, value| call(cx, action, &[key, value]).map(drop))?
    };
    impure "Map.replaceAll(BiFunction<K, V, V>) void" |cx, map: Value, change: Value| {
        for_each(cx, map, |cx, key, old| {
            call(cx, change, &[key, old]).and_then(|new| put(cx, map, key, new)).map(drop)
        })?
    };

    read "Entry.getKey() K" |heap, one: Value| entry(heap, one)?.0;
    read "Entry.getValue() V" |heap, one: Value| entry(heap, one)?.1;
    impure "Entry.setValue(V) V" |cx, one: Value, new: Value| set_value(cx, one, new)?;
};

pub(super) fn non_null(value: Option<Value>) -> Option<Value> {
    value.filter(|&value| value != Value::Null)
}

/// The entries of a map, paid for.
pub(super) fn pairs(cx: &mut dyn Context, map: Value) -> Result<Vec<(Value, Value)>, Fault> {
    let heap = &*cx.heap();
    let pairs = entries(heap, map).ok_or_else(|| unexpected(heap, map, "a Map"))?;
    cx.burn(pairs.len() as u64).map(|()| pairs)
}

pub(super) fn entry(heap: &Heap, entry: Value) -> Result<(Value, Value), Fault> {
    match heap.as_object(entry) {
        Some(&Object::Entry { key, value, .. }) => Ok((key, value)),
        _ => Err(unexpected(heap, entry, "a Map.Entry")),
    }
}

/// An entry that belongs to no map.
pub(super) fn detached((key, value): (Value, Value)) -> Object {
    Object::Entry { key, value, map: Value::Null }
}

fn set_value(cx: &mut dyn Context, entry: Value, new: Value) -> Result<Value, Fault> {
    let Some(&Object::Entry { key, value, map: map @ Value::Object(_) }) = cx.heap().as_object(entry) else {
        return Err(Fault::of(Class::UnsupportedOperationException, "the entry cannot be changed"));
    };
    if get(cx, map, key)?.is_some() {
        put(cx, map, key, new)?;
    }
    if let Some(object) = cx.heap().as_object_mut(entry) {
        *object = Object::Entry { key, value: new, map };
    }
    Ok(value)
}

fn literal(heap: &Heap, alternating: &[Value]) -> Result<Table, Fault> {
    tables::literal(heap, Class::Map, alternating.as_chunks().0.iter().map(|&[key, value]| (key, value)).collect())
}

pub(super) fn frozen_map(cx: &mut dyn Context, from: Value) -> Result<Table, Fault> {
    pairs(cx, from).map(|pairs| tables::frozen(cx.heap(), Class::Map, pairs))
}

pub(super) fn copy(cx: &mut dyn Context, table: Table, from: Value) -> Result<Value, Fault> {
    let map = tables::allocate(cx.heap(), table)?;
    put_all(cx, map, from).map(|()| map)
}

fn put_all(cx: &mut dyn Context, map: Value, from: Value) -> Result<(), Fault> {
    let pairs = pairs(cx, from)?;
    if let Store::Hashed(hashed) = &mut table_mut(cx.heap(), map)?.store {
        hashed.expect(pairs.len());
    }
    pairs.into_iter().try_for_each(|(key, value)| put(cx, map, key, value).map(drop))
}

fn for_each(
    cx: &mut dyn Context,
    map: Value,
    mut visit: impl FnMut(&mut dyn Context, Value, Value) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let pairs = pairs(cx, map)?;
    pairs.iter().try_for_each(|&(key, value)| visit(cx, key, value))?;
    if table(cx.heap(), map)?.len() == pairs.len() { Ok(()) } else { Err(lists::changed_meanwhile()) }
}

pub(super) fn merge(
    cx: &mut dyn Context,
    map: Value,
    key: Value,
    value: Value,
    combine: Value,
) -> Result<Value, Fault> {
    if value == Value::Null {
        return Err(Fault::null("null cannot be merged into a map"));
    }
    compute(cx, map, key, |cx, old| old.map_or(Ok(value), |old| call(cx, combine, &[old, value])).map(Some))
}

/// Gives a key the value that `change` makes of its old one, and returns the value that the key then has.
/// Null removes the key, and `None` leaves all as it was.
pub(super) fn compute(
    cx: &mut dyn Context,
    map: Value,
    key: Value,
    change: impl FnOnce(&mut dyn Context, Option<Value>) -> Result<Option<Value>, Fault>,
) -> Result<Value, Fault> {
    let held = table_mut(cx.heap(), map)?;
    let length = held.len();
    // These methods of Java's grow the table on the way in, not after they add.
    if let Store::Hashed(hashed) = &mut held.store {
        hashed.grow_for(length);
    }
    let old = non_null(get(cx, map, key)?);
    let Some(new) = change(cx, old)? else { return Ok(old.unwrap_or_default()) };
    if table(cx.heap(), map)?.len() != length {
        return Err(lists::changed_meanwhile());
    }
    let place = locate(cx, map, key)?;
    write(cx.heap(), map, place, key, non_null(Some(new)), End::Front).map(|()| new)
}
