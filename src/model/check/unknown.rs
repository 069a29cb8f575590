//! Reports of names that mean nothing, each with what was probably meant.

use super::names::capitalised;
use super::{Checker, invalid};
use crate::diag::{Diagnostic, Span};
use crate::library;
use crate::model::{Expr, Role};
use crate::syntax::ast;
use crate::value::Type;

impl<'s> Checker<'s> {
    #[cold]
    pub(super) fn unknown_name(&mut self, name: ast::Name<'s>) -> Expr {
        let ast::Name { text, span } = name;
        let this = self.body.this.as_ref().map(|this| this.ty.clone());
        if self.body.is_damaged || this == Some(Type::Error) {
            return invalid(span);
        }
        if self.package().imports.contains_key(text) {
            self.unknown_type(name);
            return invalid(span);
        }
        if let Some(hidden) = self.body.variables.iter().rev().take(1000).find(|v| v.name.as_deref() == Some(text)) {
            let help = "a name is not seen outside its block, `not`, `exists` or `accumulate`, \
                        nor after an `or` unless every branch binds it";
            let error = Diagnostic::error("unknown-name", span, format!("`{text}` is not in view here"));
            return self
                .unknown(error.with_related(hidden.span, "it is bound here").with_help(help), text, |_| Vec::new());
        }
        let error = match this.as_ref().filter(|_| self.in_condition() && !text.starts_with('$')) {
            Some(ty) => self.no_field(ty, name),
            None if text.starts_with(char::is_uppercase) => {
                Diagnostic::error("unknown-name", span, format!("there is no type or variable `{text}`"))
                    .with_help("describe the type with `declare`, or import it")
            }
            None => Diagnostic::error("unknown-name", span, format!("there is no variable `{text}`"))
                .with_help("bind it in a pattern, or declare it as a local or a `global`"),
        };
        let invalid = self.unknown(error, text, |checker| {
            let variables = checker.body.scope.since(0).map(|(name, _)| name).chain(checker.globals.keys().copied());
            let mut names: Vec<_> = variables.map(String::from).collect();
            names.extend(this.iter().flat_map(|ty| checker.property_names(ty)));
            if text.starts_with(char::is_uppercase) {
                names.extend(checker.type_names());
            }
            names
        });
        this.iter().for_each(|ty| self.judge_unknown_member(ty, span));
        invalid
    }

    #[cold]
    pub(super) fn unknown_field(&mut self, ty: &Type, name: ast::Name<'_>) -> Expr {
        if *ty == Type::Error {
            return invalid(name.span);
        }
        let invalid = self.unknown(self.no_field(ty, name), name.text, |checker| checker.property_names(ty));
        self.judge_unknown_member(ty, name.span);
        invalid
    }

    fn no_field(&self, ty: &Type, name: ast::Name<'_>) -> Diagnostic {
        const MOST_LISTED: usize = 12;
        let fields = self.field_names(ty);
        let help = match fields.len() {
            0 if *ty == Type::OBJECT => "cast it to its own type first".into(),
            1..=MOST_LISTED => format!("its fields are {}", fields.join(", ")),
            _ => "check the type's declaration".into(),
        };
        let message = format!("`{}` has no field `{}`", self.show(ty), name.text);
        Diagnostic::error("unknown-field", name.span, message).with_help(help)
    }

    #[cold]
    pub(super) fn unknown_static(&mut self, ty: &Type, name: &str, span: Span) -> Expr {
        let message = format!("`{}` has no constant `{}`", self.show(ty), name.escape_debug());
        let error = Diagnostic::error("unknown-name", span, message).with_help("check the type's declaration");
        self.unknown(error, name, |checker| match ty {
            Type::Enum(id) => checker.program.schema[*id].constants().to_vec(),
            _ => library::member_names(ty).into_iter().map(String::from).collect(),
        })
    }

    #[cold]
    pub(super) fn unknown_method(&mut self, ty: &Type, name: &str, span: Span) -> Expr {
        let help = match ty {
            _ if self.class_behind(ty).is_some() => "check its Java source, or bind the method from Rust",
            Type::Record(_) => "a declared type has only a getter and a setter for each field",
            _ if *ty == Type::OBJECT && !self.classes().is_empty() => {
                "cast it to its own type first; or, if that is not in the Java source, bind the method from Rust"
            }
            _ if *ty == Type::OBJECT => "cast it to its own type first",
            _ => "verete has a part of Java's library; use another method, or write a function",
        };
        let message = format!("`{}` has no method `{name}`", self.show(ty));
        let error = Diagnostic::error("unknown-method", span, message).with_help(help);
        let invalid = self.unknown(error, name, |this| this.method_names(ty));
        self.judge_unknown_member(ty, span);
        invalid
    }

    #[cold]
    pub(super) fn unknown_function(&mut self, name: ast::Name<'s>) -> Expr {
        let this = self.body.this.as_ref().map(|this| this.ty.clone());
        if this == Some(Type::Error) {
            return invalid(name.span);
        }
        let error = Diagnostic::error("unknown-function", name.span, format!("there is no function `{}`", name.text));
        let absent = self.member_owners(name.text).find(|owner| self.find_type(owner).is_none());
        if let Some(owner) = absent {
            let help = format!("`{owner}` is not in verete's library: define it here with `function`");
            return self.unknown(error.with_help(help), name.text, |_| Vec::new());
        }
        self.unknown(error.with_help("define it with `function`, or import it"), name.text, |checker| {
            let engine = ["insert", "insertLogical", "modify", "update", "delete"];
            let functions = checker.package().functions.keys().copied().chain(engine).map(String::from);
            functions
                .chain(checker.bound_names(Role::Function))
                .chain(this.iter().flat_map(|ty| checker.method_names(ty)))
                .collect()
        })
    }

    fn field_names(&self, ty: &Type) -> Vec<String> {
        let (Type::Record(id) | Type::Enum(id)) = ty else { return Vec::new() };
        self.program.schema[*id].fields.iter().map(|field| field.name.clone()).collect()
    }

    pub(super) fn property_names(&self, ty: &Type) -> Vec<String> {
        match ty {
            Type::Record(_) | Type::Enum(_) => self.field_names(ty),
            _ => library::member_names(ty).into_iter().map(String::from).collect(),
        }
    }

    fn method_names(&self, ty: &Type) -> Vec<String> {
        let accessors = |field: String| ["get", "set"].map(|prefix| format!("{prefix}{}", capitalised(&field)));
        let bound = self.bound_names(Role::Method).filter(|name| !self.bound_methods(ty, name).is_empty());
        let inherited = library::member_names(ty).into_iter().map(String::from);
        let declared = || self.field_names(ty).into_iter().flat_map(accessors).collect();
        self.class_method_names(ty).unwrap_or_else(declared).into_iter().chain(inherited).chain(bound).collect()
    }
}
