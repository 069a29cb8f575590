//! Classes that are not there, and their properties.

use super::super::Checker;
use super::super::bound_types::last_part;
use super::super::definitions::File;
use super::evidence::{Clues, Conclusion, Node, member_label};
use crate::diag::{Diagnostic, Span, nearest};
use crate::library;
use crate::model::{Expr, ExprKind, NameKind};
use crate::syntax::ast::{self, Infix, Item};
use crate::value::{Declaration, Field, FieldId, Shape, Type, TypeId};

/// The most properties of one inferred type, as of a declared one.
const MOST_FIELDS: usize = 2_000;

/// Properties of collections and strings, which depend on each other and on the elements.
const MEASURES: [&str; 4] = ["size", "length", "empty", "blank"];

impl<'s> Checker<'s> {
    /// The node of a record type that takes any field.
    pub(super) fn open_node(&self, ty: &Type) -> Option<Node> {
        let Type::Record(id) = ty else { return None };
        self.inference.open_types.get(id).copied()
    }

    /// The node of a value whose type is still to be found.
    pub(super) fn unsettled(&self, ty: &Type) -> Option<Node> {
        self.open_node(ty).filter(|&node| !self.inference.found.evidence.is_class(node))
    }

    pub(in crate::model::check) fn is_open(&self, span: Span) -> bool {
        self.inference.found.open_sources.contains(&span.source())
    }

    pub(in crate::model::check) fn mark_open(&mut self, span: Span) {
        self.inference.found.open_sources.insert(span.source());
    }

    pub(super) fn inferred_type_of(&mut self, node: Node) -> Type {
        let evidence = &self.inference.found.evidence;
        match evidence.conclusion(node, self.inference.reading) {
            Conclusion::Type(ty) => ty,
            Conclusion::Record => {
                let label = evidence.label(node).to_owned();
                Type::Record(self.record_of(node, &label, &format!("({label})")))
            }
        }
    }

    fn record_of(&mut self, node: Node, name: &str, qualified: &str) -> TypeId {
        let root = self.evidence().root(node);
        if let Some(&id) = self.inference.records.get(&root) {
            return id;
        }
        let schema = &mut self.program.schema;
        let declaration = || Declaration::new(name, Shape::Record);
        let id = schema.declare(qualified.into(), declaration()).unwrap_or_else(|_| {
            let unique = format!("{qualified}#{}", self.inference.records.len());
            schema.declare(unique, declaration()).unwrap_or_else(|existing| existing)
        });
        self.positions.insert(id, Vec::new());
        self.inference.records.insert(root, id);
        self.inference.open_types.insert(id, root);
        id
    }

    /// The type that stands for the class with this qualified name, which is not there.
    pub(in crate::model::check) fn inferred_class(&mut self, qualified: &str, span: Span) -> Type {
        self.mark_open(span);
        self.need(NameKind::Type, qualified, span);
        let node = self.evidence().named(qualified, last_part(qualified), Clues::CLASS);
        // In brackets, the name is out of reach of `find_type`, so that every use comes here and is noted.
        Type::Record(self.record_of(node, last_part(qualified), &format!("({qualified})")))
    }

    /// The class that an unknown name means, unless the name is a mistake.
    pub(in crate::model::check) fn inferred_type(&mut self, name: ast::Name<'_>) -> Option<Type> {
        let plain = name.plain();
        let is_query = last_part(&plain).starts_with(char::is_lowercase);
        let qualified = self.qualify(&plain);
        if is_query || !self.may_be_class(&plain, name.span) {
            return None;
        }
        let is_named_only = !self.package().imports.contains_key(&*plain) && self.package().wildcards.is_empty();
        if is_named_only && let Some(home) = self.packages.iter().find(|package| package.types.contains_key(&*plain)) {
            let message =
                format!("`{plain}` is taken for a class of this package, although `{}` declares one", home.name);
            let help = format!("if that is meant, add `import {}.{plain}` or correct the package", home.name);
            self.diagnostics.push(Diagnostic::warning("namesake", name.span, message).with_help(help));
        }
        Some(self.inferred_class(&qualified, name.span))
    }

    /// A name as its import spells it.
    pub(super) fn qualify(&self, name: &str) -> String {
        let (first, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
        self.package().imports.get(first).map_or_else(|| name.into(), |imported| format!("{imported}{rest}"))
    }

    /// A class needs no import in its own package. But a file that stands alone more likely misspells a name.
    pub(super) fn may_be_class(&self, name: &str, span: Span) -> bool {
        let package = self.package();
        if self.is_open(span) || name.contains('.') || package.imports.contains_key(name) {
            return true;
        }
        let is_slip = |class: &str| class.len() > 4 && strsim::osa_distance(name, class) == 1;
        let has_no_home = package.name.is_empty() && package.wildcards.is_empty() && !package.types.is_empty();
        let is_javas = matches!(name, "Thread" | "Runtime" | "Runnable") || name.ends_with("Exception");
        let in_view = package.types.keys().map(String::as_str).chain(self.classes_in_view());
        let is_misspelt = nearest(name, in_view).is_some() || library::class_names().any(is_slip);
        is_javas || !(has_no_home || is_misspelt)
    }

    /// Notes the files that import what is not there, and opens the declarations that only add to a class.
    pub(in crate::model::check) fn open_declarations(&mut self, files: &[File<'s>]) {
        for file in if self.infers() { files } else { &[] } {
            self.package = file.package;
            for item in file.items {
                match item {
                    Item::Import { name, is_member, is_wildcard }
                        if !self.is_at_hand(&name.plain(), *is_member, *is_wildcard) =>
                    {
                        self.mark_open(name.span);
                    }
                    Item::Unit(name) => self.mark_open(name.span),
                    Item::Declare(declare) if declare.constants.is_none() => self.open_declaration(declare),
                    _ => {}
                }
            }
        }
    }

    fn is_at_hand(&self, name: &str, is_member: bool, is_wildcard: bool) -> bool {
        let owner = name.rsplit_once('.').map_or(name, |(owner, _)| owner);
        match (is_member, is_wildcard) {
            (false, true) => {
                name.starts_with("java.") || self.package_named(name).is_some() || self.is_java_package(name)
            }
            (true, false) => self.qualified_type(owner).is_some() || !self.functions_named(last_part(name)).is_empty(),
            _ => self.qualified_type(name).is_some() || self.query_named(name).is_some(),
        }
    }

    /// `declare` may annotate a class or extend one, and the type then has more properties than are declared.
    fn open_declaration(&mut self, declare: &ast::Declare<'s>) {
        let name = declare.name.plain();
        let Some(Type::Record(id)) = self.find_type(&name) else { return };
        let schema = &self.program.schema;
        let is_inferred = |id: TypeId| schema[id].span.is_none() && self.inference.open_types.contains_key(&id);
        let extends_class = schema.ancestry(id).any(|id| self.inference.open_types.contains_key(&id));
        let is_imported = name.contains('.') || self.package().imports.contains_key(&*name);
        let annotates = declare.fields.is_empty() && (is_imported || !declare.annotations.is_empty());
        if (extends_class || annotates || is_imported)
            && !self.bound_types.contains(&id)
            && !self.java.by_type.contains_key(&id)
        {
            // Inherited fields must come first, and those of an inferred parent are found one by one.
            self.program.schema[id].parent = schema[id].parent.filter(|&parent| !is_inferred(parent));
            let qualified = self.qualify(&name);
            let node = self.evidence().named(&format!("declare {qualified}"), last_part(&name), Clues::CLASS);
            self.inference.records.entry(node).or_insert(id);
            self.inference.open_types.insert(id, node);
        }
    }

    /// Gives an open type the property, if it can have one of this name.
    pub(in crate::model::check) fn infer_property(&mut self, ty: &Type, name: &str, span: Span) -> Option<FieldId> {
        let (owner, &Type::Record(id)) = (self.open_node(ty)?, ty) else { return None };
        let existing = self.find_field(ty, name).map(|(_, field)| field);
        if existing.is_some_and(|field| self.program.schema[id][field].span.is_some()) {
            return existing;
        }
        let is_measure = MEASURES.contains(&name) && !self.evidence().is_class(owner);
        if is_measure || matches!(name, "class" | "hashCode" | "toString") || name.starts_with('$') {
            return None;
        }
        let name = existing.map_or_else(|| decapitalised(name), |field| self.program.schema[id][field].name.clone());
        let node = self.evidence().member(owner, &name);
        let field = existing.or_else(|| self.add_field(id, &name, node))?;
        let shown = self.show(&self.program.schema[id][field].ty);
        let guess = self.evidence().describe(node, shown);
        self.mark_open(span);
        self.need_property(member_label(&self.program.schema[id].name, &name), guess, span);
        Some(field)
    }

    fn add_field(&mut self, id: TypeId, name: &str, node: Node) -> Option<FieldId> {
        let schema = &self.program.schema;
        let has_child = schema[id].span.is_some() && schema.iter().any(|(.., other)| other.parent == Some(id));
        if has_child || schema[id].fields.len() == MOST_FIELDS {
            return None;
        }
        let field = Field { name: name.into(), ty: self.inferred_type_of(node), key: false, span: None };
        let fields = &mut self.program.schema[id].fields;
        fields.push(field);
        Some(FieldId(fields.len() as u32 - 1))
    }

    /// The value of a property of an open type, unless it is the library's.
    pub(in crate::model::check) fn inferred_property(&mut self, target: &Expr, name: &str, span: Span) -> Option<Expr> {
        let &Type::Record(id) = &target.ty else { return None };
        if let Some(field) = self.infer_property(&target.ty, name, span) {
            return Some(self.field(span, target.clone(), id, field));
        }
        let is_measure = MEASURES.contains(&name) && self.open_node(&target.ty).is_some();
        is_measure.then(|| self.unknown_method_call(target.clone(), name, Vec::new(), span))
    }

    /// Whether a bare name, which may be a property of an open type, is rather something else.
    pub(in crate::model::check) fn is_no_property(&self, this: &Type, name: ast::Name<'_>) -> bool {
        let ast::Name { text, span } = name;
        let after = &self.sources[span.source()].text()[span.bytes().end..];
        // `Status.OPEN` names a class, though there is a property `status`.
        let is_class = text.starts_with(char::is_uppercase) && after.starts_with('.');
        if self.open_node(this).is_none() || (self.find_field(this, text).is_some() && !is_class) {
            return false;
        }
        text.starts_with(char::is_uppercase)
            || self.body.scope.get(text).is_some()
            || self.globals.contains_key(text)
            || matches!(text, "drools" | "kcontext")
            || self.is_imported_member(text)
            || !self.in_condition() && !after.trim_start().starts_with('=')
            || continues_package(after)
    }

    pub(super) fn is_imported_member(&self, name: &str) -> bool {
        self.package().member_imports.iter().any(|(_, member)| member.as_deref() == Some(name))
    }

    /// A name that is bound, or stands first in a comparison, is a property even if it has a capital. If an earlier
    /// pattern has bound a value to that name, only the class can tell which is meant, and the name is given back.
    pub(super) fn infer_subject(&mut self, expr: &ast::Expr<'s>) -> Option<&'s str> {
        let (subject, is_bound) = match &expr.kind {
            ast::ExprKind::Chain(first, links) if matches!(links[0].operator, Infix::Compare(_) | Infix::Restrict) => {
                (first, false)
            }
            ast::ExprKind::Bound(_, value) => (value, true),
            _ => return None,
        };
        let (&ast::ExprKind::Name(name), Some(this)) = (&subject.kind, self.body.this.clone()) else { return None };
        let (owner, variable) = (self.open_node(&this.ty)?, self.body.scope.get(name));
        let is_own_binding = |variable| matches!(this.kind, ExprKind::Var(this) if variable >= this);
        let is_other = name == "this"
            || name.starts_with('$')
            || self.globals.contains_key(name)
            || self.is_imported_member(name)
            || variable.is_some_and(is_own_binding);
        if is_other {
            return None;
        }
        if let Some(variable) = variable.filter(|_| !is_bound && !self.evidence().has_member(owner, name)) {
            let is_fact = matches!(self.body.variables[variable.index()].ty, Type::Record(_));
            return (!is_fact || self.unsettled(&self.body.variables[variable.index()].ty).is_some()).then_some(name);
        }
        self.infer_property(&this.ty, name, subject.span);
        None
    }

    /// Gives an open type the properties that a pattern's `@watch` names.
    pub(super) fn infer_watched(&mut self, ty: &Type, annotations: &[ast::Annotation<'s>]) {
        for annotation in annotations.iter().filter(|annotation| annotation.name.eq_ignore_ascii_case("watch")) {
            let names = annotation.text.split(',').map(|entry| entry.trim().trim_start_matches('!').trim());
            for name in names.filter(|name| !matches!(*name, "" | "*")) {
                self.infer_property(ty, name, annotation.span);
            }
        }
    }
}

/// As JavaBeans has it: `Name` is `name`, but `URL` stays.
pub(super) fn decapitalised(name: &str) -> String {
    let mut letters = name.chars();
    match (letters.next(), letters.clone().next()) {
        (Some(first), second) if !second.is_some_and(char::is_uppercase) => {
            first.to_lowercase().chain(letters).collect()
        }
        _ => name.into(),
    }
}

/// Whether the text after a word makes it the start of a name such as `com.acme.Status`.
fn continues_package(after: &str) -> bool {
    let end = after.find(|c: char| !(c.is_alphanumeric() || matches!(c, '.' | '_'))).unwrap_or(after.len());
    let mut parts = after[..end].split('.').skip(1);
    parts.position(|part| part.starts_with(char::is_uppercase)).is_some_and(|place| place > 0 || parts.next().is_some())
}
