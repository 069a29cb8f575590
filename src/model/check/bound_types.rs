//! The application's types: their names, and whether a `declare` of the same name agrees with them.

use std::sync::Arc;

use super::Checker;
use super::declarations::Declared;
use crate::diag::{Diagnostic, Span};
use crate::library;
use crate::model::{BoundType, Form, Layout, Layouts, Slot};
use crate::value::{Class, Declaration, Field, Primitive, Shape, Type, TypeId};

impl<'s> Checker<'s> {
    /// Gives each bound type the id of its `declare`, or else a declaration of its own.
    pub(super) fn name_bound_types(&mut self, declared: &[Declared<'s>]) {
        let names: Vec<_> = self.program.schema.iter().map(|(_, qualified, _)| qualified.to_owned()).collect();
        for bound in &self.bindings.types {
            let own = declared.iter().map(|ty| ty.id).filter(|id| !self.java.by_type.contains_key(id));
            // A class that has given way to a namesake answers only to its qualified name.
            let schema = &self.program.schema;
            let classes = self.java.types.iter().flatten().filter(|&&id| answers_to(&schema[id].name, &bound.name));
            let namesakes = own.chain(classes.copied()).filter(|id| answers_to(&bound.name, &names[id.index()]));
            let mut namesakes = namesakes.collect::<Vec<_>>().into_iter();
            let id = namesakes.next().unwrap_or_else(|| self.declare_bound(bound));
            if let Some(other) = namesakes.next() {
                let message = format!("the application's `{}` could be this type or another", bound.name);
                let span = self.program.schema[other].span.unwrap_or_default();
                self.error("host-mismatch", span, message, "bind it by its qualified name");
            }
            self.bound_types.push(id);
        }
        for (bound, id) in self.bindings.types.iter().zip(self.bound_types.clone()) {
            if self.program.schema[id].span.is_none() {
                self.take_fields(id, bound);
            }
        }
    }

    fn declare_bound(&mut self, bound: &BoundType) -> TypeId {
        let constants = bound.constants.as_ref().map(|names| names.iter().map(ToString::to_string).collect());
        let mut declaration = Declaration::new(last_part(&bound.name), constants.map_or(Shape::Record, Shape::Enum));
        declaration.parent = bound.parent.map(|parent| self.bound_types[parent]);
        self.program.schema.declare(bound.name.clone(), declaration).unwrap_or_else(|existing| existing)
    }

    /// Adds the fields that the declaration lacks. All are keys, since the application's values are copies, and so
    /// can only be equal by their contents.
    fn take_fields(&mut self, id: TypeId, bound: &BoundType) {
        for (name, form) in &bound.fields {
            if self.program.schema[id].field(name).is_none() {
                let field = Field { name: name.to_string(), ty: self.form_type(form), key: true, span: None };
                self.program.schema[id].fields.push(field);
            }
        }
        self.positions.insert(id, self.program.schema[id].field_ids().collect());
    }

    /// Compares a `declare` with the application's type, if there is one. One that lists no fields takes them from it.
    pub(super) fn reconcile(&mut self, ty: &Declared<'s>) {
        let Some(place) = self.bound_types.iter().position(|&id| id == ty.id) else { return };
        let (bound, span) = (&self.bindings.types[place], ty.syntax.name.span);
        if ty.syntax.fields.is_empty() {
            self.take_fields(ty.id, bound);
        }
        self.compare_shapes(bound, ty.id, span);
    }

    /// Compares a Java class with the application's type, if there is one. That need not have all its fields.
    pub(super) fn reconcile_class(&mut self, id: TypeId) {
        if let Some(place) = self.bound_types.iter().position(|&bound| bound == id) {
            self.compare_shapes(&self.bindings.types[place], id, self.program.schema[id].span.unwrap_or_default());
        }
    }

    fn compare_shapes(&mut self, bound: &BoundType, id: TypeId, span: Span) {
        let mut declaration = self.program.schema[id].clone();
        if self.java.by_type.contains_key(&id) {
            declaration.fields.retain(|field| bound.fields.iter().any(|(name, _)| *name == field.name));
            declaration.fields.iter_mut().for_each(|field| field.ty = with_ints(&field.ty));
        }
        match (&bound.constants, &declaration.shape) {
            (None, Shape::Record) => self.compare_fields(bound, &declaration, span),
            (Some(constants), Shape::Enum(declared)) => {
                let declared: Vec<_> = declared.iter().map(|name| (name.as_str(), span)).collect();
                self.compare_names("constant", bound, constants, &declared, span);
            }
            (constants, _) => {
                let what = if constants.is_some() { "an enum of constants" } else { "no enum of constants" };
                let message = format!("the application's `{}` is {what}", bound.name);
                self.error("host-mismatch", span, message, "remove this `declare`, or rename one of the two");
            }
        }
    }

    fn compare_fields(&mut self, bound: &BoundType, declaration: &Declaration, span: Span) {
        let names: Vec<_> = bound.fields.iter().map(|&(name, _)| name).collect();
        let declared = declaration.fields.iter().map(|field| (field.name.as_str(), field.span.unwrap_or(span)));
        self.compare_names("field", bound, &names, &declared.collect::<Vec<_>>(), span);
        for (name, form) in &bound.fields {
            let Some(field) = declaration.field(name).map(|field| &declaration[field]) else { continue };
            if !self.holds_form(&field.ty, form) {
                let (declared, actual) = (self.show(&field.ty), self.show(&self.form_type(form)));
                let message =
                    format!("`{}.{name}` is `{declared}` here, but `{actual}` in the application", declaration.name);
                self.error("host-mismatch", field.span.unwrap_or(span), message, format!("declare it as `{actual}`"));
            }
        }
    }

    fn compare_names(&mut self, what: &str, bound: &BoundType, names: &[&str], declared: &[(&str, Span)], span: Span) {
        for &(name, span) in declared.iter().filter(|(name, _)| !names.contains(name)) {
            let message = format!("the application's `{}` has no {what} `{name}`", bound.name);
            let error = Diagnostic::error("host-mismatch", span, message).with_help("remove it here, or add it there");
            self.diagnostics.push(error.suggesting(name, names.iter().copied()));
        }
        for name in names.iter().filter(|&name| declared.iter().all(|(other, _)| other != name)) {
            let message = format!("the application's `{}` has a {what} `{name}` that is not declared here", bound.name);
            self.error("host-mismatch", span, message, "declare it, or remove this `declare`");
        }
    }

    /// Whether every value of the form can be stored in a field of the type.
    fn holds_form(&self, ty: &Type, form: &Form) -> bool {
        match form {
            _ if *ty == Type::OBJECT || *ty == Type::Error => true,
            Form::Optional(inner) => ty.is_nullable() && self.holds_form(ty, inner),
            Form::Primitive(primitive) => {
                ty.primitive().is_some_and(|to| self.fits(&Type::Primitive(*primitive), &Type::Primitive(to)))
            }
            Form::List(item) => library::element_type(ty).is_some_and(|element| self.holds_form(&element, item)),
            Form::Map(key, value) => {
                ty.extends(Class::Map) && self.holds_form(ty.argument(0), key) && self.holds_form(ty.argument(1), value)
            }
            _ => self.fits(&self.form_type(form), ty),
        }
    }

    pub(super) fn form_type(&self, form: &Form) -> Type {
        let boxed = |form: &Form| self.form_type(form).boxed();
        match form {
            Form::Unit | Form::Any => Type::OBJECT,
            Form::Primitive(primitive) => Type::Primitive(*primitive),
            Form::Text => Type::String,
            Form::Decimal => Type::Decimal,
            Form::Date => Type::Date,
            Form::DateTime => Type::DateTime,
            Form::Optional(inner) => boxed(inner),
            Form::List(item) => Type::generic(Class::List, [boxed(item)]),
            Form::Map(key, value) => Type::generic(Class::Map, [boxed(key), boxed(value)]),
            Form::Named(place) => self.declared_type(self.bound_types[*place]),
        }
    }

    /// The bound type that answers to a name, or else the only one whose name ends in it.
    pub(super) fn bound_type(&self, name: &str) -> Option<Type> {
        let types = || self.bindings.types.iter().map(|bound| bound.name.as_str()).zip(&self.bound_types);
        let only = || {
            let mut found = types().filter(|(bound, _)| answers_to(name, bound));
            found.next().filter(|_| found.next().is_none())
        };
        let exact = types().find(|&(bound, _)| bound == name);
        let found = exact.or_else(|| types().find(|(bound, _)| answers_to(bound, name))).or_else(only);
        found.map(|(_, &id)| self.declared_type(id))
    }

    /// The bound type whose name ends in `Outer.Inner`, such as a variant of an enum.
    pub(super) fn bound_nested_type(&self, name: &str) -> Option<Type> {
        let place = self.bindings.types.iter().position(|bound| answers_to(name, &bound.name))?;
        Some(self.declared_type(self.bound_types[place]))
    }

    /// Notes where each field and variant has ended up, so that nothing need be searched for when values cross.
    pub(super) fn lay_out(&mut self) {
        let schema = &self.program.schema;
        let by_rust_type = self.bindings.by_rust_type.iter().map(|(&ty, &place)| (ty, self.bound_types[place]));
        let mut layouts = Layouts { by_rust_type: by_rust_type.collect(), ..Layouts::default() };
        layouts.by_type.resize_with(schema.iter().count(), Layout::default);
        for (bound, &id) in self.bindings.types.iter().zip(&self.bound_types) {
            let slot = |(name, form): &(&'static str, Form)| {
                let field = schema[id].field(name)?;
                Some(Slot { name, field, ty: schema[id][field].ty.clone(), form: form.clone() })
            };
            layouts.by_type[id.index()].slots = bound.fields.iter().filter_map(slot).collect();
            layouts.by_type[id.index()].tag = Some(bound.tag);
            match bound.parent {
                Some(parent) => layouts.by_type[self.bound_types[parent].index()].variants.push((bound.tag, id)),
                None => drop(layouts.by_tag.entry(bound.tag).and_modify(|first| *first = None).or_insert(Some(id))),
            }
        }
        self.program.layouts = Arc::new(layouts);
    }
}

/// Rust's small integers have the form of `int`, so that is what `byte` and `short` are compared as.
fn with_ints(ty: &Type) -> Type {
    match ty {
        Type::Primitive(Primitive::Byte | Primitive::Short) => Type::INT,
        Type::Boxed(Primitive::Byte | Primitive::Short) => Type::INT.boxed(),
        Type::Array(element) => Type::Array(with_ints(element).into()),
        Type::Library(class, Some(arguments)) => Type::generic(*class, arguments.iter().map(with_ints)),
        _ => ty.clone(),
    }
}

/// Whether `full` is `short`, with or without more qualifiers before it.
pub(super) fn answers_to(short: &str, full: &str) -> bool {
    full.strip_suffix(short).is_some_and(|before| before.is_empty() || before.ends_with('.'))
}

pub(super) fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or_default()
}
