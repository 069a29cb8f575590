//! Static types.

use std::sync::Arc;

use super::{TypeId, Value};

/// Java's primitive types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Primitive {
    Boolean,
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
}

/// A class or interface of Java's library that has no variant of its own in [`Type`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    Object,
    Number,
    Collection,
    List,
    Set,
    Map,
}

/// The static type of an expression, a field or a variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    /// The type of an expression that has already been reported. It fits everywhere, so that one mistake gives one error.
    Error,
    Void,
    /// The type of the literal `null`.
    Null,
    Primitive(Primitive),
    /// The same values as the primitive type, and null.
    Boxed(Primitive),
    String,
    /// `BigDecimal`.
    Decimal,
    /// `LocalDate`.
    Date,
    /// `LocalDateTime`.
    DateTime,
    Record(TypeId),
    Enum(TypeId),
    Array(Arc<Type>),
    /// A library class with its type arguments, of which a raw type has none.
    Library(Class, Option<Arc<[Type]>>),
}

impl Type {
    pub(crate) const BOOLEAN: Self = Self::Primitive(Primitive::Boolean);
    pub(crate) const INT: Self = Self::Primitive(Primitive::Int);
    pub(crate) const LONG: Self = Self::Primitive(Primitive::Long);
    pub(crate) const DOUBLE: Self = Self::Primitive(Primitive::Double);
    pub(crate) const OBJECT: Self = Self::Library(Class::Object, None);

    /// The primitive type that this is or boxes.
    pub(crate) fn primitive(&self) -> Option<Primitive> {
        match *self {
            Self::Primitive(primitive) | Self::Boxed(primitive) => Some(primitive),
            _ => None,
        }
    }

    pub(crate) fn is_nullable(&self) -> bool {
        !matches!(self, Self::Primitive(_))
    }

    /// What a field of this type holds before anything is stored in it.
    pub(crate) fn zero(&self) -> Value {
        match self {
            Self::Primitive(Primitive::Boolean) => Value::Bool(false),
            Self::Primitive(Primitive::Byte | Primitive::Short | Primitive::Int) => Value::Int(0),
            Self::Primitive(Primitive::Char) => Value::Char(0),
            Self::Primitive(Primitive::Long) => Value::Long(0),
            Self::Primitive(Primitive::Float) => Value::Float(0.0),
            Self::Primitive(Primitive::Double) => Value::Double(0.0),
            _ => Value::Null,
        }
    }
}
