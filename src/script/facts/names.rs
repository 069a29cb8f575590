//! Which type and which field a name in a file stands for.

use crate::notation::{Complaint, fold, position_of};
use crate::value::{Declaration, FieldId, Schema, Shape, Type, TypeId};

/// The keys and headings under which a fact may name its type. The first is for a type with a field called `type`.
pub(super) const TYPE_KEYS: [&str; 2] = ["_type", "type"];

pub(super) fn records(schema: &Schema) -> impl Iterator<Item = (TypeId, &Declaration)> + Clone {
    let all: Vec<_> = schema.iter().map(|(id, _, declaration)| (id, declaration)).collect();
    all.into_iter().filter(|&(id, declaration)| id != TypeId::WRAPPER && matches!(declaration.shape, Shape::Record))
}

/// The type of this name, or else the only one that it names in another case or in the plural.
pub(super) fn type_named(schema: &Schema, name: &str) -> Result<TypeId, String> {
    schema.named(name).or_else(|fault| {
        let name = fold(name);
        let stems = [("", ""), ("s", ""), ("es", ""), ("ies", "y")];
        let singulars =
            stems.iter().filter_map(|(plural, singular)| Some(format!("{}{singular}", name.strip_suffix(plural)?)));
        let mut found =
            singulars.filter_map(|name| position_of(&name, records(schema).map(|(_, it)| it.name.as_str())));
        let id = found.next().and_then(|place| records(schema).nth(place)).map(|(id, _)| id);
        id.filter(|&id| schema.named(&schema[id].name).is_ok()).ok_or_else(|| fault.message().into())
    })
}

pub(super) fn field_named(declaration: &Declaration, name: &str) -> Option<FieldId> {
    position_of(name, declaration.fields.iter().map(|field| field.name.as_str())).map(|place| FieldId(place as u32))
}

/// The fields that a name such as `address.city` leads through, each with the type that has it.
pub(super) fn path(schema: &Schema, ty: TypeId, name: &str) -> Option<Vec<(TypeId, FieldId)>> {
    const DEEPEST: usize = 16;
    if let Some(field) = field_named(&schema[ty], name) {
        return Some(vec![(ty, field)]);
    }
    let mut owner = Some(ty);
    let steps = name.splitn(DEEPEST, '.').map(|name| {
        let (ty, field) = (owner?, field_named(&schema[owner?], name)?);
        owner = if let Type::Record(inner) = schema[ty][field].ty { Some(inner) } else { None };
        Some((ty, field))
    });
    steps.collect()
}

/// The type that has most of these fields. A type that a title names needs only more than half as many.
pub(super) fn type_with(schema: &Schema, names: &[&str], titles: &[&str]) -> Result<TypeId, Option<Complaint>> {
    let count = |ty| names.iter().filter(|name| path(schema, ty, name).is_some()).count();
    let counts: Vec<_> = records(schema).map(|(ty, _)| (ty, count(ty))).collect();
    let most = counts.iter().map(|&(_, count)| count).max().filter(|&most| most > 0).ok_or(None)?;
    if let Some(ty) = titles.iter().filter_map(|title| type_named(schema, title).ok()).find(|&ty| count(ty) * 2 > most)
    {
        return Ok(ty);
    }
    let best: Vec<_> = counts.iter().filter(|&&(_, count)| count == most).map(|&(ty, _)| ty).collect();
    let ancestor = best.iter().find(|&&ancestor| best.iter().all(|&ty| schema.extends(ty, ancestor)));
    ancestor.copied().ok_or_else(|| {
        let names: Vec<_> = best.iter().map(|&ty| schema[ty].name.as_str()).collect();
        let help = format!("name the type, as in `--facts {}=FILE`", names[0]);
        Some(Complaint::new(format!("these fields fit {} equally well", names.join(" and ")), help))
    })
}
