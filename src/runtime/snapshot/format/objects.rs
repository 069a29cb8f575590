//! A graph of objects apart from any heap. Types, fields and constants go by name, and objects by their place in a list,
//! so that sharing and cycles are kept and nothing nests.

use crate::value::{Access, Class, Object};

#[derive(Clone, Debug, Default)]
pub(crate) struct Objects {
    pub(super) texts: Vec<String>,
    pub(super) types: Vec<NamedType>,
    pub(super) nodes: Vec<Node>,
}

/// A record type or an enum.
#[derive(Clone, Debug)]
pub(super) struct NamedType {
    /// With its package.
    pub(super) name: String,
    /// The names of its fields, or of its constants.
    pub(super) members: Vec<String>,
}

/// A value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Item {
    Null,
    Bool(bool),
    Char(u16),
    Int(i32),
    Long(i64),
    /// As bits, as is a double.
    Float(u32),
    Double(u64),
    Text(usize),
    Date(i32),
    DateTime(i64, u32),
    /// A type, and one of its members.
    Constant(usize, usize),
    Node(usize),
}

/// An object, and the values that it holds.
#[derive(Clone, Debug)]
pub(super) struct Node {
    pub(super) kind: Kind,
    pub(super) items: Vec<Item>,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    /// Holds a value for each member of this type.
    Record(usize),
    /// The unscaled value in two's complement, lowest byte first, and the scale.
    Decimal(Vec<u8>, i64),
    Builder(String),
    Array,
    Sequence(Class, Access),
    /// Holds keys and values by turns, in Java's order. Has the number of buckets, unless the order is that of insertion.
    Hashed(Class, Access, Option<usize>),
    /// Holds the comparator, and then keys and values by turns.
    Sorted(Class, Access),
    /// Holds its map, as does a view of the values.
    Keys,
    Values,
    /// Holds its map, and then its entries.
    Entries,
    /// Holds its key, its value and its map.
    Entry,
    /// An immutable value of the library, such as a `Period`. Holds its parts.
    Composite(Class),
    /// Code, or an object of the application. It can go to another heap of the same rules, but it has no bytes.
    Transient(Box<Object>),
}

/// How many parts a library object has, if it is one that can be saved.
pub(super) fn parts_of(class: Class) -> Option<std::ops::RangeInclusive<usize>> {
    match class {
        Class::Period => Some(3..=3),
        Class::Duration | Class::MathContext => Some(2..=2),
        Class::DateTimeFormatter | Class::SimpleDateFormat | Class::Pattern => Some(1..=1),
        Class::BigInteger | Class::UUID | Class::Random | Class::ZoneId | Class::ZoneOffset => Some(1..=1),
        _ if class.is_atomic() => Some(1..=1),
        _ if class.is_temporal() => Some(3..=3),
        _ if class.extends(Class::Throwable) || class == Class::DecimalFormat => Some(2..=2),
        _ => class.extends(Class::Optional).then_some(0..=1),
    }
}
