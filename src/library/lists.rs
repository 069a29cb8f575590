//! `List` and its implementations.

use std::collections::VecDeque;
use std::ops::Range;

use super::collection::{self, walk};
use super::comparators::sort;
use super::functions::call;
use super::member::unexpected;
use super::{Builtin, Context};
use crate::value::{Access, Class, Fault, Heap, Object, Value, equals};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "ArrayList::new() ArrayList<E>" |_| array_list(Vec::new());
    read "ArrayList::new(int) ArrayList<E>" |_, capacity: i32| count(capacity).map(|_| array_list(Vec::new()))?;
    pure "ArrayList::new(Collection<E>) ArrayList<E>" |cx, from: Value| array_list(walk(cx, from)?);
    read "List::of(E...) List<E>" |_, items: &[Value]| literal(items.to_vec())?;
    pure "List::of(E[]) List<E>" |cx, items: Value| literal(walk(cx, items)?)?;
    pure "List::copyOf(Collection<E>) List<E>" |cx, from: Value| literal(walk(cx, from)?)?;

    read "List.get(int) E" |heap, list: Value, index: i32| get(heap, list, index)?;
    impure "List.set(int, E) E" |cx, list: Value, index: i32, item: Value| set(cx.heap(), list, index, item)?;
    impure "List.add(int, E) void" |cx, list: Value, index: i32, item: Value| insert(cx, list, index, &[item])?;
    impure "List.addAll(int, Collection<E>) boolean" |cx, list: Value, index: i32, from: Value| {
        let items = walk(cx, from)?;
        insert(cx, list, index, &items).map(|()| !items.is_empty())?
    };
    impure "List.remove(int) E" |cx, list: Value, index: i32| {
        let place = place(index, items(cx.heap(), list)?.len())?;
        remove(cx, list, place)?
    };
    pure "List.indexOf(Object) int" |cx, list: Value, item: Value| or_minus_one(position(cx, list, item)?);
    pure "List.lastIndexOf(Object) int" |cx, list: Value, item: Value| {
        or_minus_one(walk(cx, list)?.iter().rposition(|&held| equals(cx.heap(), held, item)))
    };
    pure "List.subList(int, int) List<E>" |cx, list: Value, from: i32, to: i32| {
        let length = items(cx.heap(), list)?.len();
        let is_reversed = from > to && from >= 0 && i64::from(to) <= length as i64;
        let class = if is_reversed { Class::IllegalArgumentException } else { Class::IndexOutOfBoundsException };
        let range = range(from, to, length).map_err(|fault| fault.narrowed(class))?;
        read_only(items(cx.heap(), list)?.range(range).copied().collect())
    };
    impure "List.sort(Comparator<E>) void" |cx, list: Value, by: Value| {
        rearrange(cx, list, |cx, items| sort(cx, items, by))?
    };
    impure "List.replaceAll(UnaryOperator<E>) void" |cx, list: Value, change: Value| {
        rearrange(cx, list, |cx, items| items.into_iter().map(|item| call(cx, change, &[item])).collect())?
    };
};

pub(super) fn array_list(items: Vec<Value>) -> Object {
    Object::sequence(Class::ArrayList, Access::Full, items)
}

pub(super) fn read_only(items: Vec<Value>) -> Object {
    Object::sequence(Class::List, Access::ReadOnly, items)
}

fn literal(items: Vec<Value>) -> Result<Object, Fault> {
    if items.contains(&Value::Null) {
        Err(Fault::null("this kind of list takes no null"))
    } else {
        Ok(read_only(items))
    }
}

pub(super) fn or_minus_one(index: Option<usize>) -> i32 {
    index.map_or(-1, |index| index as i32)
}

/// Checks a size.
pub(super) fn count(n: impl Into<i64>) -> Result<usize, Fault> {
    let n = n.into();
    usize::try_from(n).map_err(|_| Fault::of(Class::IllegalArgumentException, format!("a size cannot be {n}")))
}

/// Checks a pair of bounds.
#[inline]
pub(super) fn range(from: i32, to: i32, length: usize) -> Result<Range<usize>, Fault> {
    if 0 <= from && from <= to && to as usize <= length {
        return Ok(from as usize..to as usize);
    }
    Err(Fault::of(
        Class::IndexOutOfBoundsException,
        format!("the range from {from} to {to} is out of bounds for length {length}"),
    ))
}

#[inline]
pub(super) fn allow(has: Access, needs: Access) -> Result<(), Fault> {
    match has {
        _ if has >= needs => Ok(()),
        Access::FixedSize => Err(Fault::of(
            Class::UnsupportedOperationException,
            "the list has a fixed size: copy it into a new ArrayList",
        )),
        _ => Err(Fault::of(
            Class::UnsupportedOperationException,
            "the collection cannot be changed: copy it into a new one",
        )),
    }
}

#[cold]
pub(super) fn changed_meanwhile() -> Fault {
    Fault::of(Class::ConcurrentModificationException, "the collection was changed while it was being walked")
}

/// Checks an index.
#[inline]
pub(super) fn place(index: i32, length: usize) -> Result<usize, Fault> {
    let place = usize::try_from(index).ok().filter(|&place| place < length);
    place.ok_or_else(|| out_of_bounds(index, length))
}

#[cold]
pub(super) fn out_of_bounds(index: i32, length: usize) -> Fault {
    Fault::of(Class::IndexOutOfBoundsException, format!("index {index} is out of bounds for length {length}"))
        .in_java(format!("Index {index} out of bounds for length {length}"))
}

#[inline]
pub(super) fn items(heap: &Heap, list: Value) -> Result<&VecDeque<Value>, Fault> {
    match heap.as_object(list) {
        Some(Object::Sequence(sequence)) => Ok(&sequence.items),
        _ => Err(unexpected(heap, list, "a List")),
    }
}

#[inline]
pub(super) fn items_mut(heap: &mut Heap, list: Value, needs: Access) -> Result<&mut VecDeque<Value>, Fault> {
    items(heap, list)?;
    match heap.as_object_mut(list) {
        Some(Object::Sequence(sequence)) => allow(sequence.access, needs).map(|()| &mut sequence.items),
        _ => unreachable!("it was a list a moment ago"),
    }
}

pub(super) fn get(heap: &Heap, list: Value, index: i32) -> Result<Value, Fault> {
    let items = items(heap, list)?;
    Ok(items[place(index, items.len())?])
}

/// Returns the item that was there.
pub(super) fn set(heap: &mut Heap, list: Value, index: i32, item: Value) -> Result<Value, Fault> {
    let items = items_mut(heap, list, Access::FixedSize)?;
    let place = place(index, items.len())?;
    Ok(std::mem::replace(&mut items[place], item))
}

pub(super) fn position(cx: &mut dyn Context, list: Value, item: Value) -> Result<Option<usize>, Fault> {
    let heap = &*cx.heap();
    let items = items(heap, list)?;
    let found = items.iter().position(|&held| equals(heap, held, item));
    let scanned = found.unwrap_or(items.len());
    cx.burn(scanned as u64 / 2).map(|()| found)
}

pub(super) fn insert(cx: &mut dyn Context, list: Value, index: i32, new: &[Value]) -> Result<(), Fault> {
    cx.heap().reserve(size_of_val(new))?;
    let items = items_mut(cx.heap(), list, Access::Full)?;
    let length = items.len();
    let place = if index as usize == length { length } else { place(index, length)? };
    items.rotate_left(place);
    new.iter().rev().for_each(|&item| items.push_front(item));
    items.rotate_right(place);
    collection::burn_scan(cx, place.min(length - place))
}

pub(super) fn remove(cx: &mut dyn Context, list: Value, place: usize) -> Result<Value, Fault> {
    let items = items_mut(cx.heap(), list, Access::Full)?;
    let item = items.remove(place).ok_or_else(changed_meanwhile)?;
    let moved = place.min(items.len() - place);
    collection::burn_scan(cx, moved).map(|()| item)
}

/// Replaces the items of a list or an array with as many others.
pub(super) fn rearrange(
    cx: &mut dyn Context,
    list: Value,
    change: impl FnOnce(&mut dyn Context, Vec<Value>) -> Result<Vec<Value>, Fault>,
) -> Result<(), Fault> {
    let old = walk(cx, list)?;
    let new = change(cx, old)?;
    if let Some(Object::Array(items)) = cx.heap().as_object_mut(list) {
        *items = new;
        return Ok(());
    }
    let items = items_mut(cx.heap(), list, Access::FixedSize)?;
    if items.len() != new.len() {
        return Err(changed_meanwhile());
    }
    *items = new.into();
    Ok(())
}
