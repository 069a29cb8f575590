//! Values, their types, the heap that holds them, and Java's rules for comparing, computing and printing them.
//!
//! Inside the engine a [`Value`] is `Copy` and means something only beside its session's [`Heap`]. [`Data`] is the
//! owned form that crosses the API. This module knows nothing of rules.

mod data;
mod fault;
mod heap;
mod object;
mod schema;
mod strings;
mod types;

pub use data::{Data, Date, DateTime, Decimal, Record, SpellingError};
pub(crate) use fault::Fault;
pub use fault::Limit;
pub(crate) use heap::{FactKey, Heap, ObjectId, RecordId};
pub(crate) use object::Object;
pub(crate) use schema::{Declaration, Field, FieldId, Schema, Shape, TypeId};
pub(crate) use strings::{Literals, StrId};
pub(crate) use types::{Class, Primitive, Type};

/// A value inside the engine. The derived `==` is Java's identity, with equal strings always identical.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
    /// A `LocalDateTime`, in seconds since 1970-01-01T00:00 and nanoseconds.
    DateTime(i64, u32),
    /// A constant, by its place in its enum.
    Enum(TypeId, u32),
    /// An instance of a declared type.
    Record(RecordId),
    /// A decimal, a collection or another library object.
    Object(ObjectId),
}

const _: () = assert!(size_of::<Value>() == 16);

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
        order.map_or(self == Self::Ne, |order| match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Lt => order.is_lt(),
            Self::Le => order.is_le(),
            Self::Gt => order.is_gt(),
            Self::Ge => order.is_ge(),
        })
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
