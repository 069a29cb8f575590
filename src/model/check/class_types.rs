//! Java classes as types of the schema: their names, their parents and their fields.

use foldhash::{HashMap, HashSet};

use super::Checker;
use super::declarations::Declared;
use super::names::differ_only_in_initial;
use crate::diag::Diagnostic;
use crate::model::classes::{ClassId, ClassKind, Forest, MemberId};
use crate::value::{Declaration, Field, FieldId, Shape, Type, TypeId};

impl<'s> Checker<'s> {
    /// Gives each class a type, with its parent. Returns them, parents first.
    pub(super) fn name_classes(&mut self, declared: &[Declared<'s>]) -> Vec<ClassId> {
        let classes = self.classes();
        if classes.is_empty() {
            return Vec::new();
        }
        self.open_java_files();
        let words = self.words_of_rules();
        let is_visible = |id: ClassId| {
            let name = &classes[id].name;
            self.rule_packages().iter().any(|package| self.class_in(package, name) == Some(id))
        };
        let is_spoken_of = |id: ClassId| {
            let is_spelt = |package: &_| self.class_in(package, &classes[id].name).is_none();
            words.contains(&*classes[id].name)
                && (classes.enclosing(Some(id)).any(is_visible) || self.rule_packages().iter().all(is_spelt))
        };
        let spoken_of: HashSet<_> = classes.ids().filter(|&id| is_spoken_of(id)).collect();
        let mut taken: HashSet<_> = declared.iter().map(|ty| self.program.schema[ty.id].name.clone()).collect();
        taken.extend(spoken_of.iter().map(|&id| classes[id].name.clone()));

        let forest = Forest::new(classes, |id| spoken_of.contains(&id));
        let placed = forest.placed();
        self.java.types = vec![None; classes.ids().count()];
        for &id in &placed {
            // In a file of facts, a simple name means the class that the rules mean by it.
            let gives_way = taken.contains(&classes[id].name) && !spoken_of.contains(&id);
            let ty = self.name_class(id, gives_way, forest.parent(id).and_then(|parent| self.java.types[parent.0]));
            self.java.types[id.0] = Some(ty);
            self.java.by_type.insert(ty, id);
        }
        placed
    }

    pub(super) fn words_of_rules(&self) -> HashSet<&'s str> {
        let rules = self.sources.iter().filter(|(id, _)| !self.bindings.is_java(*id));
        rules.flat_map(|(_, source)| source.text().split(|c: char| !c.is_alphanumeric() && c != '_')).collect()
    }

    /// A `declare` of the same name has taken the id already, and now stands for the class.
    fn name_class(&mut self, id: ClassId, is_qualified: bool, parent: Option<TypeId>) -> TypeId {
        let class = &self.classes()[id];
        let constants = || class.constants.iter().map(|constant| constant.name.clone()).collect();
        let shape = if class.kind == ClassKind::Enum { Shape::Enum(constants()) } else { Shape::Record };
        let mut declaration = Declaration::new(if is_qualified { &class.qualified } else { &class.name }, shape);
        declaration.parent = parent.filter(|&parent| matches!(self.program.schema[parent].shape, Shape::Record));
        declaration.class_reactive = class.class_reactive;
        declaration.span = Some(self.span_of(&class.at));
        let schema = &mut self.program.schema;
        schema.declare(class.qualified.clone(), declaration.clone()).unwrap_or_else(|existing| {
            // The library's own enums stay as they are.
            if schema[existing].span.is_some() {
                schema[existing] = declaration;
            }
            existing
        })
    }

    /// Gives the classes their fields. What is left of `declared` are the types that are no classes.
    pub(super) fn lay_out_classes(&mut self, placed: &[ClassId], declared: &mut Vec<Declared<'s>>) {
        let names = self.slot_names();
        for (&class, id) in
            placed.iter().filter_map(|class| Some((class, self.java.types[class.0]?))).collect::<Vec<_>>()
        {
            self.lay_out_class(class, id, &names);
            self.positions.insert(id, self.program.schema[id].field_ids().collect());
            self.reconcile_class(id);
        }
        for ty in declared.extract_if(.., |ty| self.java.by_type.contains_key(&ty.id)).collect::<Vec<_>>() {
            self.annotate_class(&ty);
        }
    }

    /// Facts and findings call a field by its property, where a plain getter gives it one: `name` for `mName`.
    fn slot_names(&self) -> HashMap<MemberId, String> {
        let (classes, mut names) = (self.classes(), HashMap::default());
        for getter in classes.ids().flat_map(|id| (0..classes[id].methods.len()).map(move |place| (id, place))) {
            let Some((field, property)) = classes.returned_field(getter).zip(classes.method(getter).gets()) else {
                continue;
            };
            let own = &classes.field(field).name;
            if differ_only_in_initial(own, &property) {
                names.insert(field, own.clone());
            } else if field.0 == getter.0 && classes.field_named(getter.0, &property).is_none() {
                names.entry(field).or_insert(property);
            }
        }
        names
    }

    fn lay_out_class(&mut self, class: ClassId, id: TypeId, names: &HashMap<MemberId, String>) {
        let classes = self.classes();
        let inherited = self.program.schema[id].parent.map(|parent| self.program.schema[parent].fields.clone());
        self.program.schema[id].fields = inherited.unwrap_or_default();
        for (place, field) in classes[class].fields.iter().enumerate().filter(|(_, field)| !field.is_static) {
            let (ty, span) = (self.written_type(class, &field.ty), Some(self.span_of(&field.at)));
            let mut name = names.get(&(class, place)).unwrap_or(&field.name).clone();
            // A field that repeats an inherited one is taken to be that one, if it can be.
            let declaration = &self.program.schema[id];
            if declaration.field(&name).is_some_and(|first| declaration[first].ty != ty) {
                name = format!("{}.{name}", classes[class].name);
            }
            let slot = self.slot(id, Field { name, ty, key: false, span });
            self.java.slots.insert((class, place), slot);
        }
        if classes[class].is_abstract() {
            self.hoist_properties(class, id, names);
        }
        let keys = classes.superclasses(class).find_map(|owner| classes[owner].keys.as_ref());
        let keys: Vec<_> = keys.into_iter().flatten().filter_map(|key| self.java.slots.get(key)).collect();
        (0..)
            .map(FieldId)
            .zip(&mut self.program.schema[id].fields)
            .for_each(|(slot, field)| field.key = keys.contains(&&slot));
    }

    fn slot(&mut self, id: TypeId, field: Field) -> FieldId {
        let declaration = &mut self.program.schema[id];
        declaration.field(&field.name).unwrap_or_else(|| {
            declaration.fields.push(field);
            FieldId(declaration.fields.len() as u32 - 1)
        })
    }

    /// An abstract getter becomes a field if every class that implements it only returns a field of that name. The
    /// indexes and the verifier then see through it. Where no class does, facts can be of the abstract type itself.
    fn hoist_properties(&mut self, class: ClassId, id: TypeId, names: &HashMap<MemberId, String>) {
        let classes = self.classes();
        let implementers = classes.instantiable(class);
        let getters = classes.all_methods(class).filter(|&method| classes.method(method).body.is_none());
        for getter in getters.filter(|&getter| classes.method(classes.implementation(class, getter)).body.is_none()) {
            let method = classes.method(getter);
            let Some((name, returns)) = method.gets().zip(method.returns.as_ref()) else { continue };
            let ty = self.written_type(getter.0, returns);
            let mut is_kept = |field: MemberId| {
                names.get(&field).unwrap_or(&classes.field(field).name) == &name
                    && self.written_type(field.0, &classes.field(field).ty) == ty
            };
            let returned = |&other: &ClassId| classes.returned_field(classes.implementation(other, getter));
            if implementers.iter().map(returned).all(|field| field.is_some_and(&mut is_kept)) {
                self.slot(id, Field { name, ty, key: false, span: Some(self.span_of(&method.at)) });
            }
        }
    }

    /// As in Drools, a `declare` of a class only says more about it.
    fn annotate_class(&mut self, ty: &Declared<'s>) {
        ty.syntax.annotations.iter().for_each(|annotation| self.annotate_type(ty.id, annotation));
        for field in &ty.syntax.fields {
            if self.find_field(&Type::Record(ty.id), field.name.text).is_none() {
                let message = format!("the class `{}` has no field `{}`", ty.syntax.name.text, field.name.text);
                let error = Diagnostic::error("host-mismatch", field.name.span, message);
                self.diagnostics.push(error.with_help("remove it here, or add it there"));
            }
        }
    }
}
