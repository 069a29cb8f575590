//! Lists and deques.

use std::collections::VecDeque;

use super::member::unexpected;
use super::{Context, maps};
use crate::value::{Access, Fault, Heap, Object, Part, Value, elements, equals};

pub(super) fn allow(has: Access, needs: Access) -> Result<(), Fault> {
    match has {
        _ if has >= needs => Ok(()),
        Access::FixedSize => Err(Fault::new("the list has a fixed size: copy it into a new ArrayList")),
        _ => Err(Fault::new("the collection cannot be changed: copy it into a new one")),
    }
}

#[cold]
pub(super) fn changed_meanwhile() -> Fault {
    Fault::new("the collection was changed while it was being walked")
}

/// Checks an index.
#[inline]
pub(super) fn place(index: i32, length: usize) -> Result<usize, Fault> {
    let place = usize::try_from(index).ok().filter(|&place| place < length);
    place.ok_or_else(|| Fault::new(format!("index {index} is out of bounds for length {length}")))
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

pub(super) fn contains(cx: &mut dyn Context, collection: Value, item: Value) -> Result<bool, Fault> {
    let heap = &*cx.heap();
    match heap.as_object(collection) {
        Some(Object::Sequence(sequence)) => Ok(sequence.items.iter().any(|&held| equals(heap, held, item))),
        Some(Object::Table(_)) => Ok(maps::get(cx, collection, item)?.is_some()),
        Some(&Object::View(Part::Keys, map)) => Ok(maps::get(cx, map, item)?.is_some()),
        _ => {
            let items = elements(heap, collection).ok_or_else(|| unexpected(heap, collection, "a collection"))?;
            Ok(items.iter().any(|&held| equals(heap, held, item)))
        }
    }
}
