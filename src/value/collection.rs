//! Reading and making collections, whatever their class.

use super::{Access, Class, Heap, Object, Part, Table, Value};

/// The items of a collection or an array, in the order of iteration.
pub(crate) fn elements(heap: &Heap, value: Value) -> Option<Vec<Value>> {
    heap.owe(size(heap, value)? / 2);
    let (table, part) = match heap.as_object(value)? {
        Object::Array(items) | Object::Entries(_, items) => return Some(items.clone()),
        Object::Sequence(sequence) => return Some(sequence.items.clone().into()),
        Object::Table(table) if !table.is_map() => (&**table, Part::Keys),
        Object::View(part, map) => (heap.as_table(*map)?, *part),
        _ => return None,
    };
    Some(table.ordered(heap).into_iter().map(|(key, value)| if part == Part::Keys { key } else { value }).collect())
}

/// The keys and values of a map, in the order of iteration.
pub(crate) fn entries(heap: &Heap, value: Value) -> Option<Vec<(Value, Value)>> {
    heap.as_table(value).filter(|table| table.is_map()).map(|table| table.ordered(heap))
}

/// The number of items in a collection, an array or a map.
pub(crate) fn size(heap: &Heap, value: Value) -> Option<usize> {
    match heap.as_object(value)? {
        Object::Array(items) | Object::Entries(_, items) => Some(items.len()),
        Object::Sequence(sequence) => Some(sequence.items.len()),
        Object::Table(table) => Some(table.len()),
        Object::View(_, map) => heap.as_table(*map).map(Table::len),
        _ => None,
    }
}

/// An `ArrayList` of the items.
pub(crate) fn new_list(heap: &mut Heap, items: Vec<Value>) -> Value {
    heap.allocate(Object::sequence(Class::ArrayList, Access::Full, items))
}

/// A `HashSet` to which the items were added in turn.
pub(crate) fn new_set(heap: &mut Heap, items: Vec<Value>) -> Value {
    let table = Table::new(Class::HashSet).filled(heap, items.into_iter().map(|item| (item, Value::Null)));
    heap.allocate(Object::Table(Box::new(table)))
}
