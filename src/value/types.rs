//! Static types.

use std::sync::Arc;

use super::{Class, Heap, Object, Schema, TypeId, Value};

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

impl Primitive {
    pub(crate) const ALL: [Self; 8] =
        [Self::Boolean, Self::Byte, Self::Short, Self::Char, Self::Int, Self::Long, Self::Float, Self::Double];

    pub(crate) fn name(self) -> &'static str {
        ["boolean", "byte", "short", "char", "int", "long", "float", "double"][self as usize]
    }

    pub(crate) fn box_name(self) -> &'static str {
        ["Boolean", "Byte", "Short", "Character", "Integer", "Long", "Float", "Double"][self as usize]
    }
}

/// The static type of an expression, a field or a variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    /// The type of an expression that has been reported. It fits everywhere, so that one mistake gives one error.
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
    pub(crate) const BIG_INTEGER: Self = Self::Library(Class::BigInteger, None);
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

    /// A library class with these type arguments, or raw if there are none.
    pub(crate) fn generic(class: Class, arguments: impl IntoIterator<Item = Self>) -> Self {
        let arguments: Arc<[Self]> = arguments.into_iter().collect();
        Self::Library(class, (!arguments.is_empty()).then_some(arguments))
    }

    /// The box of a primitive type. Any other type is itself.
    pub(crate) fn boxed(&self) -> Self {
        self.primitive().map_or_else(|| self.clone(), Self::Boxed)
    }

    /// A type argument, which is `Object` in a raw type.
    pub(crate) fn argument(&self, index: usize) -> &Self {
        match self {
            Self::Library(_, Some(arguments)) => arguments.get(index).unwrap_or(&Self::OBJECT),
            _ => &Self::OBJECT,
        }
    }

    /// The library classes that the type is or directly extends, once boxed.
    pub(crate) fn classes(&self) -> &[Class] {
        match self {
            Self::Library(class, _) => std::slice::from_ref(class),
            Self::String => &[Class::CharSequence, Class::Comparable],
            Self::Enum(_) => &[Class::Enum],
            Self::Date | Self::DateTime => &[Class::Comparable],
            _ if matches!(self.primitive(), Some(Primitive::Boolean | Primitive::Char)) => &[Class::Comparable],
            Self::Primitive(_) | Self::Boxed(_) | Self::Decimal => &[Class::Number, Class::Comparable],
            Self::Record(_) | Self::Array(_) => &[Class::Object],
            Self::Error | Self::Void | Self::Null => &[],
        }
    }

    /// Whether its values, once boxed, are instances of the class.
    pub(crate) fn extends(&self, ancestor: Class) -> bool {
        self.classes().iter().any(|class| class.extends(ancestor))
    }

    /// The type as a rule would spell it, without packages.
    pub(crate) fn display(&self, schema: &Schema) -> String {
        match self {
            Self::Error => "an unknown type".into(),
            Self::Void => "void".into(),
            Self::Null => "null".into(),
            Self::Primitive(primitive) => primitive.name().into(),
            Self::Boxed(primitive) => primitive.box_name().into(),
            Self::String => "String".into(),
            Self::Decimal => "BigDecimal".into(),
            Self::Date => "LocalDate".into(),
            Self::DateTime => "LocalDateTime".into(),
            Self::Record(id) | Self::Enum(id) => schema[*id].name.clone(),
            Self::Array(element) => element.display(schema) + "[]",
            Self::Library(class, None) => class.name().into(),
            Self::Library(class, Some(arguments)) => {
                let arguments: Vec<_> = arguments.iter().map(|argument| argument.display(schema)).collect();
                format!("{}<{}>", class.name(), arguments.join(", "))
            }
        }
    }
}

/// The class of a value at run time, which has no type arguments.
pub(crate) fn runtime_type(heap: &Heap, value: Value) -> Type {
    match value {
        Value::Null => Type::Null,
        Value::Bool(_) => Type::Boxed(Primitive::Boolean),
        Value::Char(_) => Type::Boxed(Primitive::Char),
        Value::Int(_) => Type::Boxed(Primitive::Int),
        Value::Long(_) => Type::Boxed(Primitive::Long),
        Value::Float(_) => Type::Boxed(Primitive::Float),
        Value::Double(_) => Type::Boxed(Primitive::Double),
        Value::Str(_) => Type::String,
        Value::Date(_) => Type::Date,
        Value::DateTime(..) => Type::DateTime,
        Value::Enum(id, _) => Type::Enum(id),
        Value::Record(record) => Type::Record(heap.type_of(record)),
        Value::Object(id) => heap.object(id).runtime_type(),
    }
}

/// The simple name of a value's class, such as `Integer` or `ArrayList`.
pub(crate) fn class_name(heap: &Heap, value: Value) -> String {
    runtime_type(heap, value).display(heap.schema())
}

/// Java's `instanceof`: false for null, and blind to type arguments. A primitive type stands for its box.
#[inline(always)]
pub(crate) fn is_instance(heap: &Heap, value: Value, ty: &Type) -> bool {
    match (value, ty) {
        (Value::Null, _) => false,
        (Value::Str(_), Type::String)
        | (Value::Int(_), Type::Boxed(Primitive::Int))
        | (Value::Long(_), Type::Boxed(Primitive::Long))
        | (Value::Double(_), Type::Boxed(Primitive::Double)) => true,
        (Value::Object(id), Type::Decimal) => matches!(heap.object(id), Object::Decimal(_)),
        (Value::Record(record), Type::Record(ancestor)) => heap.schema().extends(heap.type_of(record), *ancestor),
        _ => is_rarer_instance(heap, value, ty),
    }
}

fn is_rarer_instance(heap: &Heap, value: Value, ty: &Type) -> bool {
    match (value, ty) {
        (Value::Int(n), _) if ty.primitive() == Some(Primitive::Byte) => i8::try_from(n).is_ok(),
        (Value::Int(n), _) if ty.primitive() == Some(Primitive::Short) => i16::try_from(n).is_ok(),
        (Value::Object(id), Type::Array(element)) => heap.object(id).as_array().is_some_and(|items| {
            items.iter().all(|&item| is_instance(heap, item, element) || item == Value::Null && element.is_nullable())
        }),
        (_, Type::Library(class, _)) => match runtime_type(heap, value) {
            // A lambda does not remember which interface it was written for.
            Type::Library(actual, _) if actual.is_functional() && class.is_functional() => true,
            actual => actual.extends(*class),
        },
        _ => runtime_type(heap, value) == ty.boxed(),
    }
}
