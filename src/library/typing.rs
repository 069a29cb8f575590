//! Java's rules for relating static types. [`Type::Error`] fits everywhere.

use crate::value::{Class, Primitive, Schema, Type};

/// Whether Java widens one primitive type to the other without a cast.
fn widens(from: Primitive, to: Primitive) -> bool {
    from == to || (from != Primitive::Boolean && to != Primitive::Char && from < to)
}

/// Whether a value needs no cast and no boxing to be of the other type.
///
/// Type arguments need only be related, since wildcards are not modelled and raw types fit all.
pub(super) fn is_subtype(schema: &Schema, from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Error, _) | (_, Type::Error) => true,
        (Type::Void, _) | (_, Type::Void) => false,
        (Type::Primitive(from), Type::Primitive(to)) => widens(*from, *to),
        (Type::Primitive(_), _) | (_, Type::Primitive(_)) => false,
        (Type::Null, _) => true,
        (Type::Record(from), Type::Record(to)) => schema.extends(*from, *to),
        (Type::Array(from), Type::Array(to)) => from == to || from.is_nullable() && is_subtype(schema, from, to),
        (_, Type::Library(class, None)) => from.extends(*class),
        (_, Type::Library(class, Some(wanted))) => type_arguments(from, *class).is_some_and(|given| {
            given.iter().zip(&**wanted).all(|(a, b)| is_subtype(schema, a, b) || is_subtype(schema, b, a))
        }),
        _ => from == to,
    }
}

/// Whether a value may be assigned or passed without a cast: by subtyping, widening, boxing or unboxing.
pub(crate) fn assignable(schema: &Schema, from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Boxed(from), Type::Primitive(to)) => widens(*from, *to),
        (Type::Primitive(_), _) if to.is_nullable() => is_subtype(schema, &from.boxed(), to),
        _ => is_subtype(schema, from, to),
    }
}

/// Whether a cast, or `instanceof`, between the types could succeed.
pub(crate) fn castable(schema: &Schema, from: &Type, to: &Type) -> bool {
    let is_collection = |class: &Class| class.extends(Class::Iterable);
    match (from, to) {
        (Type::Primitive(from), Type::Primitive(to)) => (*from == Primitive::Boolean) == (*to == Primitive::Boolean),
        (Type::Library(from, _), Type::Library(to, _)) => {
            from.extends(*to) || to.extends(*from) || is_collection(from) && is_collection(to)
        }
        (Type::Library(class, _), _) | (_, Type::Library(class, _))
            if *class == Class::Comparable && (from.extends(Class::Number) || to.extends(Class::Number)) =>
        {
            true
        }
        _ => assignable(schema, from, to) || is_subtype(schema, &to.boxed(), from),
    }
}

/// The type in which two numbers are combined: `int`, `long`, `float`, `double`, or `BigDecimal` if either is one.
/// Promoting a type with itself gives the type of a unary operator.
pub(crate) fn promote(left: &Type, right: &Type) -> Option<Type> {
    let numeric = |ty: &Type| ty.primitive().filter(|&primitive| primitive != Primitive::Boolean);
    match (left, right) {
        (Type::Error, _) | (_, Type::Error) => Some(Type::Error),
        (Type::Decimal, other) | (other, Type::Decimal) => {
            (*other == Type::Decimal || numeric(other).is_some()).then_some(Type::Decimal)
        }
        _ => Some(Type::Primitive(numeric(left)?.max(numeric(right)?).max(Primitive::Int))),
    }
}

/// The type of `test ? left : right`: numbers are promoted, and anything else meets at its nearest supertype.
pub(crate) fn common_type(schema: &Schema, left: &Type, right: &Type) -> Type {
    match (left.primitive(), right.primitive()) {
        _ if left == right => left.clone(),
        (Some(a), Some(b)) if a == b => Type::Primitive(a),
        (Some(_), Some(_)) => promote(left, right).unwrap_or(Type::OBJECT),
        _ => common_supertype(schema, &left.boxed(), &right.boxed()),
    }
}

pub(super) fn common_supertype(schema: &Schema, left: &Type, right: &Type) -> Type {
    match (left, right) {
        (Type::Error, _) | (_, Type::Error) => Type::Error,
        _ if is_subtype(schema, right, left) => left.clone(),
        _ if is_subtype(schema, left, right) => right.clone(),
        (Type::Record(left), Type::Record(right)) => {
            schema.ancestry(*left).find(|&id| schema.extends(*right, id)).map_or(Type::OBJECT, Type::Record)
        }
        _ => {
            let shared = ancestry(left).into_iter().find(|&class| right.extends(class)).unwrap_or(Class::Object);
            let arguments =
                type_arguments(left, shared).filter(|own| Some(own) == type_arguments(right, shared).as_ref());
            Type::generic(shared, arguments.unwrap_or_default())
        }
    }
}

/// Every library class that the type extends, nearest first.
pub(super) fn ancestry(ty: &Type) -> Vec<Class> {
    let mut classes = ty.classes().to_vec();
    let mut next = 0;
    while let Some(class) = classes.get(next) {
        let unseen: Vec<_> = class.parents().iter().filter(|parent| !classes.contains(parent)).collect();
        classes.extend(unseen);
        next += 1;
    }
    if classes.last().is_some_and(|&last| last != Class::Object) {
        classes.push(Class::Object);
    }
    classes
}

/// The arguments that a type gives to an ancestor's type parameters, unless the class is no ancestor.
pub(super) fn type_arguments(ty: &Type, ancestor: Class) -> Option<Vec<Type>> {
    let argument = |index| match ty {
        Type::Library(Class::IntStream | Class::OptionalInt, _) => Type::Boxed(Primitive::Int),
        Type::Library(Class::LongStream | Class::OptionalLong, _) => Type::Boxed(Primitive::Long),
        Type::Library(Class::DoubleStream | Class::OptionalDouble, _) => Type::Boxed(Primitive::Double),
        Type::Library(Class::UnaryOperator | Class::BinaryOperator, _) => ty.argument(0).clone(),
        Type::Library(class, _) if !class.parameters().is_empty() => ty.argument(index).clone(),
        // Strings, numbers, dates and enums are comparable to themselves.
        _ => ty.boxed(),
    };
    ty.extends(ancestor).then(|| (0..ancestor.parameters().len()).map(argument).collect())
}

/// The type of the items of an array or an `Iterable`. That of a collection's items needs a checked cast.
pub(crate) fn element_type(ty: &Type) -> Option<Type> {
    match ty {
        Type::Error => Some(Type::Error),
        Type::Array(element) => Some(Type::clone(element)),
        _ => type_arguments(ty, Class::Iterable)?.pop(),
    }
}

/// What a lambda must take and give. Its parameters need checked casts, as a collection's items do.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LambdaSignature {
    pub(crate) parameters: Vec<Type>,
    /// `void` if the result is dropped, and `Object` if it is free.
    pub(crate) returns: Type,
}

/// The signature of a functional interface, such as a parameter of an [`Overload`](super::Overload).
pub(crate) fn lambda_signature(ty: &Type) -> Option<LambdaSignature> {
    let Type::Library(class, _) = ty else { return None };
    let argument = |index| ty.argument(index).clone();
    let (parameters, returns): (&[usize], _) = match class {
        Class::Function => (&[0], argument(1)),
        Class::BiFunction => (&[0, 1], argument(2)),
        Class::UnaryOperator => (&[0], argument(0)),
        Class::BinaryOperator => (&[0, 0], argument(0)),
        Class::Predicate => (&[0], Type::BOOLEAN),
        Class::BiPredicate => (&[0, 1], Type::BOOLEAN),
        Class::Consumer => (&[0], Type::Void),
        Class::BiConsumer => (&[0, 1], Type::Void),
        Class::Supplier => (&[], argument(0)),
        Class::Comparator => (&[0, 0], Type::INT),
        Class::ToIntFunction => (&[0], Type::INT),
        Class::ToLongFunction => (&[0], Type::LONG),
        Class::ToDoubleFunction => (&[0], Type::DOUBLE),
        _ => return None,
    };
    Some(LambdaSignature { parameters: parameters.iter().copied().map(argument).collect(), returns })
}
