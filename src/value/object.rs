//! Objects of Java's library.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Class, Exact, Heap, Table, Type, Value};

/// A library object on the heap.
#[derive(Clone, Debug)]
pub(crate) enum Object {
    Decimal(Exact),
    /// A `StringBuilder`.
    Builder(String),
    Array(Vec<Value>),
    /// A list or a deque.
    Sequence(Sequence),
    /// A set or a map.
    Table(Box<Table>),
    /// A live view of a map's keys or values.
    View(Part, Value),
    /// A map's `entrySet`: the map, and its entries when the set was made.
    Entries(Value, Vec<Value>),
    /// A `Map.Entry`, with the map that `setValue` writes to, or null.
    Entry {
        key: Value,
        value: Value,
        map: Value,
    },
    /// An object of any other class, such as an `Optional`, a stream or an exception, as its parts.
    Composite(Class, Vec<Value>),
    /// A function of the rule base, by its index, with the values that it captured.
    Lambda(u32, Vec<Value>),
}

/// What may be changed in a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    ReadOnly,
    /// Items may be replaced, as in the result of `Arrays.asList`.
    FixedSize,
    Full,
}

#[derive(Clone, Debug)]
pub(crate) struct Sequence {
    pub(crate) class: Class,
    pub(crate) access: Access,
    pub(crate) items: VecDeque<Value>,
}

/// What a view shows of its map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Keys,
    Values,
}

impl Object {
    pub(crate) fn sequence(class: Class, access: Access, items: Vec<Value>) -> Self {
        Self::Sequence(Sequence { class, access, items: items.into() })
    }

    pub(crate) fn as_array(&self) -> Option<&[Value]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    pub(crate) fn runtime_type(&self) -> Type {
        let class = match self {
            Self::Decimal(_) => return Type::Decimal,
            Self::Array(_) => return Type::Array(Arc::new(Type::OBJECT)),
            Self::Builder(_) => Class::StringBuilder,
            Self::Sequence(Sequence { class, .. }) | Self::Composite(class, _) => *class,
            Self::Table(table) => table.class,
            Self::View(Part::Values, _) => Class::Collection,
            Self::View(..) | Self::Entries(..) => Class::Set,
            Self::Entry { .. } => Class::Entry,
            Self::Lambda(..) => Class::Function,
        };
        Type::Library(class, None)
    }

    /// Shows the collector every value that the object holds.
    pub(super) fn trace(&self, visit: &mut impl FnMut(Value)) {
        match self {
            Self::Decimal(_) | Self::Builder(_) => {}
            Self::Array(values) | Self::Composite(_, values) | Self::Lambda(_, values) => {
                values.iter().copied().for_each(visit);
            }
            Self::Sequence(sequence) => sequence.items.iter().copied().for_each(visit),
            Self::Table(table) => table.trace(visit),
            Self::View(_, map) => visit(*map),
            Self::Entries(map, entries) => entries.iter().chain([map]).copied().for_each(visit),
            Self::Entry { key, value, map } => [*key, *value, *map].into_iter().for_each(visit),
        }
    }

    /// Roughly how much memory it holds outside its own slot.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Decimal(decimal) => decimal.bytes(),
            Self::Builder(text) => text.len(),
            Self::Array(values) | Self::Composite(_, values) | Self::Entries(_, values) | Self::Lambda(_, values) => {
                size_of_val(&values[..])
            }
            Self::Sequence(sequence) => sequence.items.len() * size_of::<Value>(),
            Self::Table(table) => size_of::<Table>() + table.len() * Table::ENTRY_BYTES,
            Self::View(..) | Self::Entry { .. } => 0,
        }
    }
}

impl Heap {
    #[inline]
    pub(crate) fn as_object(&self, value: Value) -> Option<&Object> {
        if let Value::Object(id) = value { Some(self.object(id)) } else { None }
    }

    #[inline]
    pub(crate) fn as_object_mut(&mut self, value: Value) -> Option<&mut Object> {
        if let Value::Object(id) = value { Some(self.object_mut(id)) } else { None }
    }

    /// The parts of a [`Object::Composite`] of the class, or of one that extends it.
    #[inline]
    pub(crate) fn parts(&self, value: Value, class: Class) -> Option<&[Value]> {
        match self.as_object(value)? {
            Object::Composite(own, parts) if own.extends(class) => Some(parts),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn as_table(&self, value: Value) -> Option<&Table> {
        if let Some(Object::Table(table)) = self.as_object(value) { Some(table) } else { None }
    }
}
