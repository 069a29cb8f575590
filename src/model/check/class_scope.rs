//! The application's Java classes within the checker: what is known of them so far, and which one a name means.
//!
//! Every class becomes a type, but its code is checked only if the rules come to need it, and nothing that is wrong
//! with a class is reported unless they do. The other `class_` modules are entered through one call each, at the places
//! where a name of a member is looked up.

use std::cell::Cell;
use std::mem::{replace, take};
use std::sync::Arc;

use foldhash::HashMap;

use super::Checker;
use super::body::{Dialect, Owner};
use super::class_routines::Routines;
use super::definitions::Package;
use crate::diag::{Diagnostic, Severity, Span};
use crate::library;
use crate::model::Expr;
use crate::model::classes::{ClassId, Classes, Excerpt, MemberId, TypeName};
use crate::syntax::ast;
use crate::value::{Class, FieldId, Type, TypeId};

#[derive(Default)]
pub(super) struct Java {
    /// By class. An interface that found no place among the classes has none.
    pub(super) types: Vec<Option<TypeId>>,
    pub(super) by_type: HashMap<TypeId, ClassId>,
    /// Where each field of each object is kept.
    pub(super) slots: HashMap<MemberId, FieldId>,
    /// The value of each static field: a literal, or a call that makes it.
    pub(super) constants: HashMap<MemberId, Expr>,
    pub(super) routines: Routines,
    /// The class whose code is being checked, if it is not the rules.
    pub(super) current: Option<ClassId>,
    /// By class, whether the rules have named it.
    named: Vec<Cell<bool>>,
    /// Each Java file has a package of its own, from this one on, for its imports.
    first_package: usize,
}

impl<'s> Checker<'s> {
    pub(super) fn classes(&self) -> &'s Classes {
        &self.bindings.classes
    }

    pub(super) fn open_java_files(&mut self) {
        self.java.named = vec![Cell::new(false); self.classes().ids().count()];
        self.java.first_package = self.packages.len();
        for file in &self.classes().files {
            self.packages.push(Package { name: file.package.clone(), ..Package::default() });
            let outer = replace(&mut self.package, self.packages.len() - 1);
            file.imports.iter().for_each(|import| self.import(&import.name, import.is_static, import.is_wildcard));
            self.package = outer;
        }
    }

    pub(super) fn rule_packages(&self) -> &[Package<'s>] {
        &self.packages[..self.java.first_package]
    }

    pub(super) fn span_of(&self, excerpt: &Excerpt) -> Span {
        self.bindings.span_of(excerpt)
    }

    pub(super) fn name_at(&self, excerpt: &Excerpt) -> ast::Name<'s> {
        ast::Name { text: self.classes().text(excerpt), span: self.span_of(excerpt) }
    }

    /// Runs `look` with names meaning what they do within the class.
    pub(super) fn seen_from<T>(&mut self, class: ClassId, look: impl FnOnce(&mut Self) -> T) -> T {
        let package = self.java.first_package + self.classes()[class].at.file;
        let outer = (replace(&mut self.package, package), self.java.current.replace(class), take(&mut self.globals));
        let seen = look(self);
        (self.package, self.java.current, self.globals) = outer;
        seen
    }

    /// Checks code of the class. If it is beyond the action language, that is no error yet, and nothing of it is kept.
    pub(super) fn attempt<T>(
        &mut self,
        class: ClassId,
        check: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, Box<Diagnostic>> {
        let (reported, first_function) = (take(&mut self.diagnostics), self.program.functions.len());
        self.begin(Owner::Function, Dialect::Java);
        let checked = self.seen_from(class, check);
        let errors = replace(&mut self.diagnostics, reported).into_iter();
        let mut error = errors.filter(|found| found.severity == Severity::Error).min_by_key(|found| found.span);
        if error.is_none() && self.body.is_damaged {
            error = Some(Diagnostic::error("syntax", self.span_of(&self.classes()[class].at), "this cannot be read"));
        }
        let Some(error) = error else { return Ok(checked) };
        self.program.functions[first_function..].iter_mut().for_each(|lambda| lambda.body.clear());
        Err(error.into())
    }

    /// The class that a simple, dotted or qualified name means here.
    pub(super) fn class_named(&self, name: &str) -> Option<ClassId> {
        match self.java.current {
            _ if self.java.types.is_empty() => None,
            Some(class) => self.classes().resolve(Some(class), self.classes()[class].at.file, name),
            None => self.class_in(self.package(), name).inspect(|class| self.java.named[class.0].set(true)),
        }
    }

    /// The names of the classes that the package at hand can use without their package.
    pub(super) fn classes_in_view(&self) -> impl Iterator<Item = &str> {
        let classes = self.classes();
        let names = classes.ids().map(|id| classes[id].name.as_str());
        names.filter(|name| self.class_in(self.package(), name).is_some())
    }

    pub(super) fn class_in(&self, package: &Package<'s>, name: &str) -> Option<ClassId> {
        let classes = self.classes();
        classes.resolve_with(name, |first| match package.imports.get(first) {
            Some(qualified) => classes.named(qualified),
            None => package.in_view().find_map(|package| classes.member_of(package, first)),
        })
    }

    /// The type of the class that the name means. Failing that, one that a `declare` has put in view by giving its
    /// package, as those of `verete types` do.
    pub(super) fn class_type(&self, name: &str) -> Option<Type> {
        let declared = || {
            let (first, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
            let named = |qualified: String| self.program.schema.qualified(&qualified);
            match self.package().imports.get(first) {
                Some(imported) => named(format!("{imported}{rest}")),
                None => self.package().in_view().find_map(|package| named(format!("{package}.{name}"))),
            }
        };
        let id = self.class_named(name).map_or_else(declared, |class| self.java.types[class.0]);
        id.map(|id| self.declared_type(id))
    }

    /// The type of a class. An interface that has none stands as `Object`.
    pub(super) fn type_of(&self, class: ClassId) -> Type {
        self.java.types[class.0].map_or(Type::OBJECT, |id| self.declared_type(id))
    }

    /// The class that the type is, or that its `declare` extends.
    pub(super) fn class_behind(&self, ty: &Type) -> Option<ClassId> {
        let (&Type::Record(id) | &Type::Enum(id)) = ty else { return None };
        self.program.schema.ancestry(id).find_map(|id| self.java.by_type.get(&id).copied())
    }

    /// The type that a signature or a field of the class names. One that is not to be had stands as `Object`, so that
    /// its values can still be kept, passed and compared.
    pub(super) fn written_type(&mut self, class: ClassId, written: &TypeName) -> Type {
        const MOST_DIMENSIONS: usize = 8;
        let arguments: Vec<_> = written.arguments.iter().map(|ty| self.written_type(class, ty).boxed()).collect();
        let element = match self
            .seen_from(class, |this| this.find_type(&written.name).or_else(|| this.stand_in_type(class, written)))
        {
            Some(Type::Library(raw, _)) if raw.parameters().len() == arguments.len() => Type::generic(raw, arguments),
            found => found.unwrap_or(Type::OBJECT),
        };
        (0..written.dimensions.min(MOST_DIMENSIONS)).fold(element, |ty, _| Type::Array(Arc::new(ty)))
    }

    /// A collection of another library counts as Java's own, such as an `ImmutableList` as a `List`.
    fn stand_in_type(&mut self, class: ClassId, written: &TypeName) -> Option<Type> {
        if self.class_named(&written.name).is_some() {
            return None;
        }
        let is_kind =
            |kind: &Class| written.name.ends_with(kind.name()) && kind.parameters().len() == written.arguments.len();
        let collection = [Class::List, Class::Set, Class::Map].into_iter().find(is_kind);
        let span = self.span_of(&self.classes()[class].at);
        collection.map(|kind| Type::Library(kind, None)).or_else(|| self.missing_class(&written.name, span))
    }

    /// Why a name that the Java source has is no type here.
    #[cold]
    pub(super) fn unusable_class(&self, name: ast::Name<'_>) -> Option<Diagnostic> {
        let (classes, plain) = (self.classes(), name.plain());
        if self.class_named(&plain).is_some() {
            let message =
                format!("the interface `{plain}` cuts across the inheritance of its classes, which is not supported");
            let error = Diagnostic::error("unsupported", name.span, message);
            return Some(error.with_help("name the classes that implement it, joined by `or`"));
        }
        let is_foreign = self.package().imports.contains_key(&*plain) || library::class(&plain).is_some();
        let namesake = classes.ids().find(|&id| classes[id].name == plain).filter(|_| !is_foreign)?;
        let error = Diagnostic::error("unknown-type", name.span, format!("there is no type `{plain}` in view"));
        Some(error.with_help(format!("add `import {}`", classes[namesake].qualified)))
    }

    /// Reports what is amiss with the classes that the rules name, and with their supertypes.
    pub(super) fn report_flaws(&mut self) {
        let classes = self.classes();
        self.program.classes.named = classes.ids().filter(|class| self.java.named[class.0].get()).collect();
        let used = self.program.classes.named.iter().flat_map(|&class| classes.lineage(class));
        let flaws = used.flat_map(|class| &classes[class].flaws);
        self.diagnostics.extend(flaws.map(|flaw| flaw.diagnostic(self.bindings.span_of(&flaw.at))));
    }

    /// Whether the Java source has a class in the package.
    pub(super) fn is_java_package(&self, name: &str) -> bool {
        self.classes().named(name).is_some() || self.classes().files.iter().any(|file| file.package == name)
    }
}

impl Package<'_> {
    /// The packages whose types need no import of their own.
    fn in_view(&self) -> impl Iterator<Item = &str> {
        [&self.name].into_iter().chain(&self.wildcards).map(String::as_str)
    }
}
