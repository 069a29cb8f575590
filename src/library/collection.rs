//! What every collection can do, whatever its class: `Iterable`, `Collection` and `Set`.

use super::functions::{call, test};
use super::member::{Outcome, unexpected};
use super::{Builtin, Context, deques, lists, maps, streams, tables};
use crate::value::{Access, Class, End, Fault, Heap, Object, Part, Table, Value, elements, equals, size};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "Collection.size() int" |heap, all: Value| length(heap, all)?;
    read "Collection.isEmpty() boolean" |heap, all: Value| length(heap, all)? == 0;
    pure "Collection.contains(Object) boolean" |cx, all: Value, item: Value| contains(cx, all, item)?;
    pure "Collection.containsAll(Collection) boolean" |cx, all: Value, some: Value| {
        let items = walk(cx, some)?;
        find(items, |item| Ok(!contains(cx, all, item)?))?.is_none()
    };
    impure "Collection.add(E) boolean" |cx, all: Value, item: Value| add(cx, all, item)?;
    impure "Collection.addAll(Collection<E>) boolean" |cx, all: Value, from: Value| {
        let items = walk(cx, from)?;
        add_all(cx, all, &items)?
    };
    impure "Collection.remove(Object) boolean" |cx, all: Value, item: Value| remove(cx, all, item)?;
    impure "Collection.removeIf(Predicate<E>) boolean" |cx, all: Value, doomed: Value| {
        remove_if(cx, all, |cx, item| test(cx, doomed, item))?
    };
    impure "Collection.removeAll(Collection) boolean" |cx, all: Value, some: Value| {
        remove_if(cx, all, |cx, item| contains(cx, some, item))?
    };
    impure "Collection.retainAll(Collection) boolean" |cx, all: Value, some: Value| {
        remove_if(cx, all, |cx, item| Ok(!contains(cx, some, item)?))?
    };
    impure "Collection.clear() void" |cx, all: Value| match cx.heap().as_object(all) {
        Some(Object::Sequence(_)) => lists::items_mut(cx.heap(), all, Access::Full)?.clear(),
        Some(Object::Table(_)) => tables::table_mut(cx.heap(), all)?.clear(),
        _ => _ = remove_if(cx, all, |_, _| Ok(true))?,
    };
    pure "Collection.toArray() Object[]" |cx, all: Value| Object::Array(walk(cx, all)?);
    impure "Collection.toArray(T[]) T[]" |cx, all: Value, array: Value| to_array(cx, all, array)?;
    pure "Collection.stream() Stream<E>" |cx, all: Value| streams::stream(walk(cx, all)?);

    impure "Iterable.forEach(Consumer<E>) void" |cx, all: Value, action: Value| {
        visit(cx, all, |cx, item| call(cx, action, &[item])).map(drop)?
    };

    read "HashSet::new() HashSet<E>" |_| Table::new(Class::HashSet);
    read "HashSet::new(int) HashSet<E>" |_, capacity: i32| tables::sized(Class::HashSet, capacity)?;
    pure "HashSet::new(Collection<E>) HashSet<E>" |cx, from: Value| copy(cx, Class::HashSet, from)?;
    read "LinkedHashSet::new() LinkedHashSet<E>" |_| Table::new(Class::LinkedHashSet);
    read "LinkedHashSet::new(int) LinkedHashSet<E>" |_, capacity: i32| tables::sized(Class::LinkedHashSet, capacity)?;
    pure "LinkedHashSet::new(Collection<E>) LinkedHashSet<E>" |cx, from: Value| copy(cx, Class::LinkedHashSet, from)?;
    read "Set::of(E...) Set<E>" |heap, items: &[Value]| tables::literal(heap, Class::Set, keys(items))?;
    pure "Set::of(E[]) Set<E>" |cx, items: Value| {
        walk(cx, items).and_then(|items| tables::literal(cx.heap(), Class::Set, keys(&items)))?
    };
    pure "Set::copyOf(Collection<E>) Set<E>" |cx, from: Value| frozen_set(cx, from)?;
};

pub(super) fn keys(items: &[Value]) -> Vec<(Value, Value)> {
    items.iter().map(|&item| (item, Value::Null)).collect()
}

pub(super) fn frozen_set(cx: &mut dyn Context, from: Value) -> Result<Table, Fault> {
    walk(cx, from).map(|items| tables::frozen(cx.heap(), Class::Set, keys(&items)))
}

fn copy(cx: &mut dyn Context, class: Class, from: Value) -> Result<Value, Fault> {
    let items = walk(cx, from)?;
    tables::set_of(cx, Table::with_capacity(class, (items.len() * 4 / 3 + 1).max(16)), items)
}

#[inline]
pub(super) fn length(heap: &Heap, collection: Value) -> Result<usize, Fault> {
    size(heap, collection).ok_or_else(|| unexpected(heap, collection, "a collection"))
}

/// Pays for looking at or moving items, which is much quicker than a step of the rules.
#[inline]
pub(super) fn burn_scan(cx: &mut dyn Context, items: usize) -> Result<(), Fault> {
    const ITEMS_A_STEP: usize = 16;
    if items < ITEMS_A_STEP { Ok(()) } else { cx.burn((items / ITEMS_A_STEP) as u64) }
}

/// The items of a collection or an array, paid for.
pub(super) fn walk(cx: &mut dyn Context, collection: Value) -> Result<Vec<Value>, Fault> {
    let heap = &*cx.heap();
    let items = elements(heap, collection).ok_or_else(|| unexpected(heap, collection, "a collection"))?;
    cx.burn(items.len() as u64).map(|()| items)
}

/// The first item that passes a test.
pub(super) fn find(
    items: Vec<Value>,
    mut test: impl FnMut(Value) -> Result<bool, Fault>,
) -> Result<Option<Value>, Fault> {
    items.into_iter().find_map(|item| test(item).map(|passes| passes.then_some(item)).transpose()).transpose()
}

/// Each item with what the visitor makes of it. Fails if the visitor changes the collection's size.
fn visit<T>(
    cx: &mut dyn Context,
    collection: Value,
    mut visitor: impl FnMut(&mut dyn Context, Value) -> Result<T, Fault>,
) -> Result<Vec<(Value, T)>, Fault> {
    let items = walk(cx, collection)?;
    let results: Vec<_> = items.into_iter().map(|item| Ok((item, visitor(cx, item)?))).collect::<Result<_, _>>()?;
    if length(cx.heap(), collection)? == results.len() { Ok(results) } else { Err(lists::changed_meanwhile()) }
}

pub(super) fn contains(cx: &mut dyn Context, collection: Value, item: Value) -> Result<bool, Fault> {
    match cx.heap().as_object(collection) {
        Some(Object::Sequence(_)) => Ok(lists::position(cx, collection, item)?.is_some()),
        Some(Object::Table(_)) => Ok(tables::get(cx, collection, item)?.is_some()),
        Some(&Object::View(Part::Keys, map)) => Ok(tables::get(cx, map, item)?.is_some()),
        _ => Ok(walk(cx, collection)?.iter().any(|&held| equals(cx.heap(), held, item))),
    }
}

pub(super) fn add(cx: &mut dyn Context, collection: Value, item: Value) -> Result<bool, Fault> {
    match cx.heap().as_object(collection) {
        Some(Object::Table(_)) => Ok(tables::put(cx, collection, item, Value::Null)?.is_none()),
        Some(Object::View(..) | Object::Entries(..)) => {
            Err(Fault::of(Class::UnsupportedOperationException, "nothing can be added to a view of a map"))
        }
        _ => deques::push(cx.heap(), collection, item, End::Back).map(|()| true),
    }
}

pub(super) fn add_all(cx: &mut dyn Context, collection: Value, items: &[Value]) -> Result<bool, Fault> {
    items.iter().try_fold(false, |changed, &item| Ok(add(cx, collection, item)? || changed))
}

fn remove(cx: &mut dyn Context, collection: Value, item: Value) -> Result<bool, Fault> {
    let index = match cx.heap().as_object(collection) {
        Some(Object::Table(_)) => return Ok(tables::remove(cx, collection, item)?.is_some()),
        Some(&Object::View(Part::Keys, map)) => return Ok(tables::remove(cx, map, item)?.is_some()),
        Some(Object::Sequence(_)) => lists::position(cx, collection, item)?,
        _ => walk(cx, collection)?.iter().position(|&held| equals(cx.heap(), held, item)),
    };
    index.map_or(Ok(false), |index| remove_at(cx, collection, index, item).map(|()| true))
}

/// Removes an item, given with its place in the order of iteration.
pub(super) fn remove_at(cx: &mut dyn Context, collection: Value, index: usize, item: Value) -> Result<(), Fault> {
    let (map, key) = match cx.heap().as_object_mut(collection) {
        Some(Object::Table(_)) => (collection, Some(item)),
        Some(&mut Object::View(Part::Keys, map)) => (map, Some(item)),
        Some(&mut Object::View(Part::Values, map)) => (map, maps::pairs(cx, map)?.get(index).map(|pair| pair.0)),
        Some(Object::Entries(map, entries)) if index < entries.len() => {
            let (map, entry) = (*map, entries.remove(index));
            (map, Some(maps::entry(cx.heap(), entry)?.0))
        }
        _ => return lists::remove(cx, collection, index).map(drop),
    };
    tables::remove(cx, map, key.ok_or_else(lists::changed_meanwhile)?).map(drop)
}

fn remove_if(
    cx: &mut dyn Context,
    collection: Value,
    doomed: impl FnMut(&mut dyn Context, Value) -> Result<bool, Fault>,
) -> Result<bool, Fault> {
    let mut verdicts = visit(cx, collection, doomed)?;
    let any = verdicts.iter().any(|&(_, doomed)| doomed);
    let mut target = collection;
    match cx.heap().as_object(collection) {
        Some(Object::Sequence(_)) if any => {
            let kept = verdicts.into_iter().filter_map(|(item, doomed)| (!doomed).then_some(item));
            return lists::items_mut(cx.heap(), collection, Access::Full)
                .map(|items| *items = kept.collect())
                .map(|()| true);
        }
        // Going by key spares finding each value's place anew.
        Some(&Object::View(Part::Values, map)) => {
            verdicts.iter_mut().zip(maps::pairs(cx, map)?).for_each(|(verdict, (key, _))| verdict.0 = key);
            target = map;
        }
        _ => {}
    }
    let mut doomed = verdicts.into_iter().enumerate().rev().filter(|(_, (_, doomed))| *doomed);
    doomed.try_for_each(|(index, (item, _))| remove_at(cx, target, index, item)).map(|()| any)
}

fn to_array(cx: &mut dyn Context, collection: Value, array: Value) -> Result<Value, Fault> {
    let items = walk(cx, collection)?;
    match cx.heap().as_object_mut(array) {
        Some(Object::Array(slots)) if slots.len() >= items.len() => {
            slots.iter_mut().zip(items.into_iter().chain([Value::Null])).for_each(|(slot, item)| *slot = item);
            Ok(array)
        }
        _ => Object::Array(items).into_value(cx.heap()),
    }
}
