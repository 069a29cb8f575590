//! `Iterator`.

use super::collection::{length, remove_at, walk};
use super::member::unexpected;
use super::{Builtin, Context, lists};
use crate::value::{Class, Fault, Heap, Object, Value, size};

pub(super) const MEMBERS: &[Builtin] = members! {
    pure "Iterable.iterator() Iterator<E>" |cx, all: Value| iterator(cx, all)?;
    read "Iterator.hasNext() boolean" |heap, iterator: Value| {
        Cursor::of(heap, iterator).map(|at| at.next != at.length(heap))?
    };
    impure "Iterator.next() E" |cx, iterator: Value| next(cx.heap(), iterator)?;
    impure "Iterator.remove() void" |cx, iterator: Value| remove_last(cx, iterator)?;
};

/// The state of an iterator. A list is read in place, and anything else from a copy of its items.
struct Cursor {
    source: Value,
    /// An array, or the list itself.
    items: Value,
    next: usize,
    /// The size that the source has unless it was changed behind the iterator's back.
    expected: usize,
    /// The item that `remove` would take.
    last: Option<Value>,
}

impl Cursor {
    fn of(heap: &Heap, iterator: Value) -> Result<Self, Fault> {
        match heap.as_object(iterator) {
            Some(Object::Composite(Class::Iterator, parts)) => {
                let number = |index: usize| parts[index].whole().unwrap_or(0) as usize;
                Ok(Self {
                    source: parts[0],
                    items: parts[1],
                    next: number(2),
                    expected: number(3),
                    last: parts.get(4).copied(),
                })
            }
            _ => Err(unexpected(heap, iterator, "an Iterator")),
        }
    }

    fn parts(&self) -> impl Iterator<Item = Value> + use<> {
        [self.source, self.items, Value::Long(self.next as i64), Value::Long(self.expected as i64)]
            .into_iter()
            .chain(self.last)
    }

    fn save(&self, heap: &mut Heap, iterator: Value) {
        if let Some(Object::Composite(_, parts)) = heap.as_object_mut(iterator) {
            parts.clear();
            parts.extend(self.parts());
        }
    }

    fn length(&self, heap: &Heap) -> usize {
        size(heap, self.items).unwrap_or(0)
    }

    fn undisturbed(self, heap: &Heap) -> Result<Self, Fault> {
        if size(heap, self.source) == Some(self.expected) { Ok(self) } else { Err(lists::changed_meanwhile()) }
    }
}

fn iterator(cx: &mut dyn Context, source: Value) -> Result<Object, Fault> {
    let items = match cx.heap().as_object(source) {
        Some(Object::Sequence(_)) => source,
        _ => walk(cx, source).map(|items| cx.heap().allocate(Object::Array(items)))?,
    };
    let cursor = Cursor { source, items, next: 0, expected: length(cx.heap(), source)?, last: None };
    Ok(Object::Composite(Class::Iterator, cursor.parts().collect()))
}

fn next(heap: &mut Heap, iterator: Value) -> Result<Value, Fault> {
    let cursor = Cursor::of(heap, iterator)?.undisturbed(heap)?;
    let last = match heap.as_object(cursor.items) {
        Some(Object::Array(items)) => items.get(cursor.next).copied(),
        _ => lists::items(heap, cursor.items)?.get(cursor.next).copied(),
    };
    let item = last.ok_or_else(|| Fault::of(Class::NoSuchElementException, "the iterator has no more items"))?;
    Cursor { next: cursor.next + 1, last, ..cursor }.save(heap, iterator);
    Ok(item)
}

fn remove_last(cx: &mut dyn Context, iterator: Value) -> Result<(), Fault> {
    let heap = &*cx.heap();
    let cursor = Cursor::of(heap, iterator)?.undisturbed(heap)?;
    let item = cursor
        .last
        .ok_or_else(|| Fault::of(Class::IllegalStateException, "an iterator's remove must follow its next"))?;
    let removed = cursor.length(heap) - cursor.expected;
    remove_at(cx, cursor.source, cursor.next - 1 - removed, item)?;
    let next = cursor.next - usize::from(cursor.items == cursor.source);
    Cursor { next, expected: cursor.expected - 1, last: None, ..cursor }.save(cx.heap(), iterator);
    Ok(())
}
