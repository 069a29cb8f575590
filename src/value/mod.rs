//! Values, their types, the heap that holds them, and Java's rules for comparing, computing and printing them.
//!
//! Inside the engine a [`Value`] is `Copy` and means something only beside its session's [`Heap`]. [`Data`] is the
//! owned form that crosses the API. This module knows nothing of rules.

mod arithmetic;
pub(crate) mod calendar;
mod class;
mod collection;
mod data;
pub(crate) mod decimals;
mod equality;
mod export;
mod fault;
mod float;
mod hash_code;
mod heap;
mod import;
mod object;
mod ordering;
mod ranked;
mod schema;
mod sketch;
mod strings;
mod table;
mod temporal;
#[cfg(test)]
mod tests;
mod text;
mod types;

pub(crate) use arithmetic::{arithmetic, convert, int_arithmetic, long_arithmetic, negate, real_arithmetic};
pub(crate) use class::Class;
pub(crate) use collection::{elements, entries, new_list, new_set, size};
pub use data::{Data, Date, DateTime, Decimal, Record, SpellingError};
pub(crate) use decimals::{Exact, as_decimal, big_integer, decimal};
pub(crate) use equality::{equals, hash};
pub(crate) use export::export;
pub(crate) use fault::Fault;
pub use fault::Limit;
pub(crate) use float::Digits;
pub(crate) use hash_code::hash_code;
pub(crate) use heap::{FactKey, Heap, ObjectId, RecordId, ample_room};
pub(crate) use import::{Maker, import, import_record, import_scalar, list_of, map_of};
pub(crate) use object::{Access, Object, Part};
pub(crate) use ordering::{compare, loose_hash, order, stand_in};
pub(crate) use ranked::Ranked;
pub(crate) use schema::{Declaration, Field, FieldId, LIBRARY_ENUMS, Schema, Shape, TypeId, hint};
pub(crate) use sketch::{sketch, sketch_fact};
pub(crate) use strings::{Literals, StrId};
pub(crate) use table::{End, Sorted, Store, Table};
pub(crate) use temporal::{Temporal, Zone};
pub(crate) use text::{to_text, write_padded, write_text};
pub(crate) use types::{Primitive, Type, class_name, is_instance, runtime_type};

/// A value inside the engine. The derived `==` is Java's identity, with equal strings always identical.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
// With a narrower tag, a value is copied in odd pieces.
#[repr(u32)]
pub(crate) enum Value {
    #[default]
    Null,
    Bool(bool),
    Char(u16),
    /// Also holds `byte` and `short`, which the static type keeps in range.
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Str(StrId),
    /// A `LocalDate`, in days since 1970-01-01.
    Date(i32),
    /// A `LocalDateTime`, as nanoseconds and then seconds since 1970-01-01T00:00. The other order would not fit.
    DateTime(u32, i64),
    /// A constant, by its place in its enum.
    Enum(TypeId, u32),
    /// An instance of a declared type.
    Record(RecordId),
    /// A decimal, a collection or another library object.
    Object(ObjectId),
}

const _: () = assert!(size_of::<Value>() == 16);

impl Value {
    /// The value of a `char`, an `int` or a `long`.
    #[inline]
    pub(crate) fn whole(self) -> Option<i64> {
        match self {
            Self::Char(unit) => Some(unit.into()),
            Self::Int(n) => Some(n.into()),
            Self::Long(n) => Some(n),
            _ => None,
        }
    }

    /// Any primitive number, widened to a `double`.
    #[inline]
    pub(crate) fn real(self) -> Option<f64> {
        match self {
            Self::Float(x) => Some(x.into()),
            Self::Double(x) => Some(x),
            _ => self.whole().map(|n| n as f64),
        }
    }

    /// Like `==`, but as for Java's boxes NaN is itself and the two zeros differ.
    #[inline]
    pub(crate) fn is_identical(self, other: Self) -> bool {
        match (self, other) {
            (Self::Double(a), Self::Double(b)) => a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan(),
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan(),
            _ => self == other,
        }
    }
}

/// How deeply values may nest in one that is printed, hashed, read or handed out. It also catches cycles.
pub(crate) const DEEPEST: usize = 128;

/// An operator that compares two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Comparison {
    /// The operator that says the same with its operands swapped.
    pub(crate) fn mirrored(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
        }
    }

    /// Whether operands in this order pass. Unordered ones (NaN, or null against a value) pass only `!=`.
    #[inline]
    pub(crate) fn accepts(self, order: Option<std::cmp::Ordering>) -> bool {
        // A bit for each of less, equal, greater and unordered.
        let passing: u8 = match self {
            Self::Eq => 0b0010,
            Self::Ne => 0b1101,
            Self::Lt => 0b0001,
            Self::Le => 0b0011,
            Self::Gt => 0b0100,
            Self::Ge => 0b0110,
        };
        passing >> order.map_or(3, |order| order as i8 + 1) & 1 == 1
    }

    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Eq => "==",
            Self::Ne => "!=",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
        }
    }
}

/// An operator that computes with two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
}
