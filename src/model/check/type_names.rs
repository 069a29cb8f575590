//! What the name of a type means.

use std::sync::Arc;

use super::Checker;
use super::bound_types::last_part;
use crate::diag::Diagnostic;
use crate::library;
use crate::syntax::ast;
use crate::value::{Class, Primitive, Shape, Type, TypeId};

/// The most array dimensions and type arguments in one type. Comparing and printing a type recurse over them.
const LARGEST_TYPE: usize = 64;

impl Checker<'_> {
    /// Looks in the imports, the package, the wildcard imports, and then the application's types and the library,
    /// which need no import.
    pub(super) fn find_type(&self, name: &str) -> Option<Type> {
        let package = self.package();
        if let Some(&id) = package.types.get(name) {
            return Some(self.declared_type(id));
        }
        if let Some(class) = self.class_type(name) {
            return Some(class);
        }
        if let Some(qualified) = package.imports.get(name) {
            return self.qualified_type(qualified);
        }
        let declared = |other: &String| self.package_named(other)?.types.get(name).map(|&id| self.declared_type(id));
        let primitive = || Primitive::ALL.into_iter().find(|primitive| primitive.name() == name).map(Type::Primitive);
        let is_imported = |home: &str| package.wildcards.iter().any(|wildcard| wildcard == home);
        // Applications have classes of these names too, and without the classes only an import tells which is meant.
        let is_javas = |ty: &Type| match ty {
            Type::Library(class @ (Class::Pattern | Class::Matcher | Class::Calendar | Class::Random), _)
                if self.infers() =>
            {
                name != class.name() || is_imported(class.package())
            }
            _ => true,
        };
        package
            .wildcards
            .iter()
            .find_map(declared)
            .or_else(primitive)
            .or_else(|| self.qualified_type(name).filter(is_javas))
    }

    pub(super) fn qualified_type(&self, name: &str) -> Option<Type> {
        let declared = self.program.schema.qualified(name).map(|id| self.declared_type(id));
        let javas = || name.starts_with("java.").then(|| library::class(name)).flatten();
        declared.or_else(javas).or_else(|| self.bound_type(name)).or_else(|| library::class(name))
    }

    pub(super) fn declared_type(&self, id: TypeId) -> Type {
        match self.program.schema[id].shape {
            Shape::Record => Type::Record(id),
            Shape::Enum(_) => Type::Enum(id),
        }
    }

    pub(super) fn named_type(&mut self, name: ast::Name<'_>) -> Type {
        self.find_type(&name.plain()).unwrap_or_else(|| self.unknown_type(name))
    }

    #[cold]
    pub(super) fn unknown_type(&mut self, name: ast::Name<'_>) -> Type {
        if self.infers()
            && let Some(ty) = self.inferred_type(name)
        {
            return ty;
        }
        if let Some(error) = self.unusable_class(name) {
            return self.unknown(error, name.text, |_| Vec::new()).ty;
        }
        let plain = name.plain();
        let qualified = self.package().imports.get(&*plain).map_or(&*plain, String::as_str);
        if qualified.starts_with("java.") {
            let error =
                Diagnostic::error("unsupported", name.span, format!("the class `{qualified}` is not supported"));
            let help = "verete has a part of Java's library: strings, numbers, collections, dates and exceptions";
            return self.unknown(error.with_help(help), &plain, |_| Vec::new()).ty;
        }
        let error = Diagnostic::error("unknown-type", name.span, format!("there is no type `{plain}`"));
        let elsewhere = || self.packages.iter().find(|package| package.types.contains_key(&*plain));
        if let Some(qualified) = self.package().imports.get(&*plain) {
            let help = format!("`{qualified}` is not in verete's library: describe its fields with `declare {plain}`");
            return self.unknown(error.with_help(help), &plain, |_| Vec::new()).ty;
        }
        if let Some(package) = elsewhere() {
            let help = format!("add `import {}.{plain}`", package.name);
            return self.unknown(error.with_help(help), &plain, |_| Vec::new()).ty;
        }
        self.unknown(error.with_help(format!("describe its fields with `declare {plain}`")), &plain, Self::type_names)
            .ty
    }

    pub(super) fn type_names(&self) -> Vec<String> {
        let package = self.package();
        let own = package.types.keys().map(String::as_str).chain(package.queries.keys().map(|name| &**name));
        own.chain(self.bindings.types.iter().map(|bound| last_part(&bound.name)))
            .chain(self.classes_in_view())
            .chain(library::class_names().map(|name| -> &str { name }))
            .chain(Primitive::ALL.map(|primitive| primitive.name()))
            .map(String::from)
            .collect()
    }

    /// A type that a variable or a field can have.
    pub(super) fn value_type(&mut self, written: &ast::Type<'_>) -> Type {
        match self.resolve_type(written) {
            Type::Void => self.error("type-mismatch", written.name.span, "no value is `void`", "name a type").ty,
            ty => ty,
        }
    }

    pub(super) fn resolve_type(&mut self, written: &ast::Type<'_>) -> Type {
        if written.name.text == "void" && written.dimensions == 0 {
            return Type::Void;
        }
        let raw = self.named_type(written.name);
        let arguments: Vec<_> = written.arguments.iter().flatten().map(|ty| self.value_type(ty).boxed()).collect();
        let element = match raw {
            _ if arguments.is_empty() || raw == Type::Error || self.class_behind(&raw).is_some() => raw,
            Type::Record(_) if self.is_inferred(&raw) => raw,
            Type::Library(class, _) if class.parameters().len() == arguments.len() => Type::generic(class, arguments),
            // The library's `Collector` has no parameter for the accumulator.
            Type::Library(class, _) if class.parameters().len() > 1 && arguments.len() == 3 => raw,
            _ => {
                let message = format!("`{}` does not take {} type arguments", self.show(&raw), arguments.len());
                self.error("type-mismatch", written.name.span, message, "correct or remove them").ty
            }
        };
        self.array_type(element, written.dimensions, written.name)
    }

    pub(super) fn array_type(&mut self, element: Type, dimensions: usize, name: ast::Name<'_>) -> Type {
        if dimensions > LARGEST_TYPE {
            let message = format!("an array has at most {LARGEST_TYPE} dimensions");
            return self.error("too-deep", name.span, message, "use fewer").ty;
        }
        (0..dimensions).fold(element, |ty, _| if ty == Type::Error { ty } else { Type::Array(Arc::new(ty)) })
    }
}

/// An inferred type, without its arguments if they have grown too many. `var` lets them double with each statement.
pub(super) fn bounded(ty: Type) -> Type {
    fn size(ty: &Type) -> usize {
        match ty {
            Type::Array(element) => 1 + size(element),
            Type::Library(_, Some(arguments)) => 1 + arguments.iter().map(size).sum::<usize>(),
            _ => 1,
        }
    }
    match ty {
        Type::Library(class, Some(_)) if size(&ty) > LARGEST_TYPE => Type::Library(class, None),
        _ => ty,
    }
}
