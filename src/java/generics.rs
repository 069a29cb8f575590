//! Gives a type variable of an abstract class the one type that all its subclasses give it, as in `Entity<Long>`. Any
//! other variable stays its bound.

use std::cmp::Reverse;

use crate::model::classes::{ClassId, Classes, TypeName, TypeVariable};

pub(super) fn settle(classes: &mut Classes) {
    let mut generic: Vec<_> = classes.ids().filter(|&id| classes[id].is_abstract()).collect();
    // A subclass may pass on a variable of its own, so that is settled first.
    generic.sort_by_cached_key(|&id| Reverse(classes.lineage(id).len()));
    for id in generic {
        let arguments = common_arguments(classes, id);
        let class = &mut classes[id];
        let methods = class.methods.iter_mut().chain(&mut class.constructors);
        let signatures =
            methods.flat_map(|method| method.parameters.iter_mut().map(|own| &mut own.ty).chain(&mut method.returns));
        let others =
            class.fields.iter_mut().map(|field| &mut field.ty).chain(&mut class.extends).chain(&mut class.implements);
        signatures.chain(others).for_each(|ty| substitute(ty, &arguments));
    }
}

/// For each of the class's variables, what every class directly below it has for that.
fn common_arguments(classes: &Classes, id: ClassId) -> Vec<Option<TypeName>> {
    let given = |child: ClassId| {
        let mut supertypes = classes[child].extends.iter().chain(&classes[child].implements);
        let own = supertypes
            .find(|ty| classes.resolve(classes[child].outer, classes[child].at.file, &ty.name) == Some(id))?;
        Some(classes.qualified_type(child, own).arguments)
    };
    let lists: Vec<_> = classes.progeny(id).into_iter().filter_map(given).collect();
    let agrees = |place: usize, ty: &TypeName| {
        lists.iter().all(|list| list.get(place).is_some_and(|other| other.to_string() == ty.to_string()))
    };
    let first = lists.first().into_iter().flatten().enumerate();
    // One with arguments of its own could double in size with each class above.
    first.map(|(place, ty)| (ty.arguments.is_empty() && agrees(place, ty)).then(|| ty.clone())).collect()
}

fn substitute(ty: &mut TypeName, arguments: &[Option<TypeName>]) {
    ty.arguments.iter_mut().for_each(|argument| substitute(argument, arguments));
    if let Some(TypeVariable::OfClass(place)) = ty.variable
        && let Some(Some(given)) = arguments.get(place)
    {
        ty.name.clone_from(&given.name);
        ty.dimensions += given.dimensions;
    }
}
