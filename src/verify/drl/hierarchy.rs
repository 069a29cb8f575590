//! Which types can have a value in common.

use crate::value::{FieldId, Schema, Type, TypeId};

/// Whether every value of the first type is of the second.
pub(super) fn is_subtype(schema: &Schema, ty: &Type, ancestor: &Type) -> bool {
    match (ty, ancestor) {
        (Type::Record(ty), Type::Record(ancestor)) => schema.extends(*ty, *ancestor),
        _ => ty.boxed() == ancestor.boxed(),
    }
}

/// The type of the values that are of both, if one extends the other.
pub(super) fn narrower<'a>(schema: &Schema, a: &'a Type, b: &'a Type) -> Option<&'a Type> {
    if is_subtype(schema, a, b) { Some(a) } else { is_subtype(schema, b, a).then_some(b) }
}

pub(super) fn related(schema: &Schema, a: &Type, b: &Type) -> bool {
    narrower(schema, a, b).is_some()
}

/// The top of a type's hierarchy.
pub(super) fn root(schema: &Schema, ty: &Type) -> Type {
    match ty {
        Type::Record(id) => Type::Record(schema.ancestry(*id).last().unwrap_or(*id)),
        _ => ty.boxed(),
    }
}

/// The type and all that extend it.
pub(super) fn descendants(schema: &Schema, ty: TypeId) -> impl Iterator<Item = TypeId> {
    schema.iter().map(|(id, ..)| id).filter(move |&id| schema.extends(id, ty))
}

/// The type that declares a field. Sibling types use the same ids for different fields.
pub(super) fn declarer(schema: &Schema, ty: TypeId, field: FieldId) -> TypeId {
    schema.ancestry(ty).take_while(|&id| field.index() < schema[id].fields.len()).last().unwrap_or(ty)
}
