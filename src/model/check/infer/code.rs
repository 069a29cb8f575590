//! Functions, methods, constructors and constants that are not there.

use std::sync::Arc;

use super::super::Checker;
use super::super::bound_types::last_part;
use super::super::calls::{Operand, operands};
use super::evidence::{Clues, Node, Observation, member_label};
use crate::diag::{Span, nearest};
use crate::library::{self, Callee};
use crate::model::{Expr, ExprKind, Function, FunctionId, Literal, NameKind, Native, Variable};
use crate::syntax::ast;
use crate::value::{Fault, Type};

/// Methods that only a string is likely to have.
const TEXT_METHODS: [&str; 10] = [
    "charAt",
    "endsWith",
    "equalsIgnoreCase",
    "replaceAll",
    "split",
    "startsWith",
    "substring",
    "toLowerCase",
    "toUpperCase",
    "trim",
];

/// The body of a function of which nothing is known.
pub(super) fn absent_code(pure: bool) -> Native {
    Native { pure, writes: Vec::new(), code: Arc::new(|_| Err(Fault::new("this code is not known"))) }
}

impl<'s> Checker<'s> {
    /// A call of the unknown function with this key. One that is pure has one value for the same arguments.
    pub(super) fn stand_in(&mut self, key: &str, arguments: Vec<Expr>, returns: Type, pure: bool, span: Span) -> Expr {
        let functions = &mut self.program.functions;
        let signature = (key.to_owned(), arguments.len(), returns.clone(), pure);
        let id = *self.inference.stand_ins.entry(signature).or_insert_with(|| {
            functions.push(Function {
                name: key.into(),
                parameters: arguments.len(),
                variables: vec![Variable { name: None, ty: Type::OBJECT, span }; arguments.len()],
                returns: returns.clone(),
                body: Vec::new(),
                native: Some(absent_code(pure)),
                span,
            });
            FunctionId(functions.len() as u32 - 1)
        });
        Expr::new(ExprKind::Call(id, arguments), returns, span)
    }

    /// Drools too relies on a condition's calls being pure. An action's may do anything.
    fn unknown_call(&mut self, key: &str, arguments: Vec<Expr>, result: Node, span: Span) -> Expr {
        let returns = self.inferred_type_of(result);
        self.stand_in(key, arguments, returns, self.in_condition(), span)
    }

    fn unknown_arguments(&mut self, operands: Vec<Operand<'_, 's>>) -> Vec<Expr> {
        operands.into_iter().map(|operand| self.settle(operand, None)).collect()
    }

    fn unknown_function_call(&mut self, name: &str, operands: Vec<Operand<'_, 's>>, span: Span) -> Expr {
        self.need(NameKind::Function, name, span);
        let (arguments, key) = (self.unknown_arguments(operands), self.key_in_package(name));
        let result = self.evidence().named(&format!("{key}()"), &format!("{}()", last_part(name)), Clues::NONE);
        self.unknown_call(&key, arguments, result, span)
    }

    /// A name that does not start with its package may mean something else in another.
    fn key_in_package(&self, name: &str) -> String {
        let is_qualified = name.starts_with(char::is_lowercase) && name.contains('.');
        if is_qualified { name.into() } else { format!("{}:{name}", self.package().name) }
    }

    pub(super) fn unknown_method_call(
        &mut self,
        target: Expr,
        name: &str,
        operands: Vec<Operand<'_, 's>>,
        span: Span,
    ) -> Expr {
        let label = member_label(&self.show(&target.ty), name);
        self.need(NameKind::Method, &label, span);
        let result = match self.open_node(&target.ty) {
            Some(owner) => self.evidence().member(owner, &format!("{name}()")),
            None => {
                // Many values may share the type, and their results need have nothing in common.
                let key = format!("{}()", self.sources.text(target.span.to(span)));
                self.evidence().named(&key, &format!("{label}()"), Clues::NONE)
            }
        };
        let arguments = std::iter::once(target).chain(self.unknown_arguments(operands)).collect();
        self.unknown_call(&format!(".{name}"), arguments, result, span)
    }

    /// A call on a value of an open type, unless it is an accessor or one of `Object`'s methods.
    pub(in crate::model::check) fn inferred_method(
        &mut self,
        target: &Expr,
        name: &str,
        operands: &mut Vec<Operand<'_, 's>>,
        span: Span,
    ) -> Option<Expr> {
        if let ("equals", 1) = (name, operands.len()) {
            let other = self.unknown_arguments(std::mem::take(operands)).remove(0);
            self.relate(target, &other, Clues::EQUATED);
            operands.push(Operand::Checked(other));
        }
        let owner = self.open_node(&target.ty).filter(|_| self.bound_methods(&target.ty, name).is_empty())?;
        if let Some(property) = self.accessed_property(name, operands) {
            if !name.starts_with("set") {
                return self.inferred_property(target, &property, span);
            }
            if self.infer_property(&target.ty, &property, span).is_some() {
                return None;
            }
        }
        let clues = match name {
            "equals" => Clues::NONE,
            _ if TEXT_METHODS.contains(&name) => Clues::TEXT,
            _ => Clues::OBJECT,
        };
        self.evidence().observe(owner, Observation::Clues(clues));
        Some(self.unknown_method_call(target.clone(), name, std::mem::take(operands), span))
    }

    /// The property that a method reads or sets. `get("key")` and conversions such as `asText()` count as reading one.
    fn accessed_property(&self, method: &str, operands: &[Operand<'_, 's>]) -> Option<String> {
        let after = |prefix| method.strip_prefix(prefix).filter(|rest| rest.starts_with(char::is_uppercase));
        let bean = |name: &str| if name == "Class" { None } else { Some(super::types::decapitalised(name)) };
        match operands {
            [] if after("as").is_some() => Some(format!("{method}()")),
            [] => after("get").or_else(|| after("is")).and_then(bean),
            [Operand::Written(ast::Expr { kind: ast::ExprKind::Text(text), span })] if method == "get" => {
                Some(format!("[{:?}]", ast::Name { text, span: *span }.plain()))
            }
            [_] => after("set").and_then(bean),
            _ => None,
        }
    }

    /// `target[key]`, where the target has an open type.
    pub(in crate::model::check) fn inferred_element(&mut self, target: &Expr, key: &Expr, span: Span) -> Option<Expr> {
        self.open_node(&target.ty)?;
        match &key.kind {
            ExprKind::Literal(Literal::String(text)) => self.inferred_property(target, &format!("[{text:?}]"), span),
            _ => Some(self.unknown_method_call(target.clone(), "get", vec![Operand::Checked(key.clone())], span)),
        }
    }

    /// A field that is given by its position. Which it is, only the class knows.
    pub(in crate::model::check) fn inferred_position(&mut self, this: Expr, place: usize) -> Expr {
        let span = this.span;
        self.unknown_method_call(this, &format!("@Position({place})"), Vec::new(), span)
    }

    /// A call with no dot before it, which is no known function.
    pub(in crate::model::check) fn inferred_bare_call(
        &mut self,
        name: ast::Name<'s>,
        arguments: &[ast::Expr<'s>],
        span: Span,
    ) -> Option<Expr> {
        let this = self.body.this.clone().map(|this| Expr { span: name.span, ..this });
        if self.is_imported_member(name.text) {
            let qualified = format!("{}.{}", self.member_owners(name.text).last()?, name.text);
            return Some(self.unknown_function_call(&qualified, operands(arguments), span));
        }
        match this {
            Some(this) if self.open_node(&this.ty).is_some() => {
                Some(self.method_call(this, name, operands(arguments), None, span))
            }
            Some(this) if self.has(Callee::Method(&this.ty, name.text)) || self.is_own_method(&this, name.text) => None,
            _ => self.is_open(span).then(|| self.unknown_function_call(name.text, operands(arguments), span)),
        }
    }

    /// `path.name(...)`, where the path means nothing: a static method, or a method of a constant or of a global.
    pub(in crate::model::check) fn inferred_static_call(
        &mut self,
        first: ast::Name<'s>,
        path: &str,
        member: &ast::Member<'s>,
        span: Span,
    ) -> Option<Expr> {
        let arguments = member.arguments.as_deref().filter(|_| self.may_be_foreign(first, path))?;
        self.mark_open(span);
        let name = format!("{path}.{}", member.name.text);
        if !path.contains(char::is_uppercase) || first.text == path && path.starts_with(char::is_lowercase) {
            let global = self.inferred_name(first, path, first.span)?;
            return Some(self.method_call(global, member.name, operands(arguments), None, span));
        }
        let is_constant = |part: &str| part.len() > 1 && !part.contains(char::is_lowercase);
        if arguments.is_empty() && path.contains('.') && is_constant(last_part(path)) {
            return Some(self.unknown_constant(&format!("{name}()"), span));
        }
        Some(self.unknown_function_call(&self.qualify(&name), operands(arguments), span))
    }

    fn may_be_foreign(&self, first: ast::Name<'s>, path: &str) -> bool {
        let is_class = first.text.starts_with(char::is_uppercase) && first.text != path;
        let is_qualified = path.split('.').skip(2).any(|part| part.starts_with(char::is_uppercase));
        let is_hidden = || self.body.variables.iter().any(|variable| variable.name.as_deref() == Some(first.text));
        let is_called = || self.sources[first.span.source()].text()[first.span.bytes().end..].starts_with('.');
        match first.text {
            name if name.starts_with('$') || self.body.is_damaged || is_hidden() => false,
            name if self.is_open(first.span) || is_qualified || self.is_imported_member(name) => true,
            name => {
                (is_class || name.starts_with(char::is_uppercase) && is_called()) && self.may_be_class(name, first.span)
            }
        }
    }

    /// A path that means nothing, as a constant of a class or as a global that another file declares.
    pub(in crate::model::check) fn inferred_name(
        &mut self,
        first: ast::Name<'s>,
        path: &str,
        span: Span,
    ) -> Option<Expr> {
        if !self.may_be_foreign(first, path) || self.is_slip_for_member(path) {
            return None;
        }
        self.mark_open(span);
        if path.split('.').any(|part| part.starts_with(char::is_uppercase)) || self.is_imported_member(path) {
            return Some(self.unknown_constant(path, span));
        }
        self.need(NameKind::Global, first.text, first.span);
        let key = self.key_in_package(path);
        let node = self.evidence().named(&key, path, Clues::NONE);
        let ty = self.inferred_type_of(node);
        Some(self.stand_in(&key, Vec::new(), ty, true, span))
    }

    /// A constant that is only ever equal to a value or not is a string that spells its name.
    fn unknown_constant(&mut self, path: &str, span: Span) -> Expr {
        let owner = self.member_owners(path).last().filter(|_| self.is_imported_member(path));
        let qualified = owner.map_or_else(|| self.qualify(path), |owner| format!("{owner}.{path}"));
        self.need(NameKind::Constant, &qualified, span);
        let parts: Vec<_> = qualified.split('.').collect();
        let from_class = &parts[parts.iter().position(|part| part.starts_with(char::is_uppercase)).unwrap_or(0)..];
        let (name, key) = (from_class.join("."), self.key_in_package(&qualified));
        let node = self.evidence().named(&key, &name, Clues::NONE);
        let class = if from_class.len() > 1 { from_class[0] } else { "some class" };
        self.evidence().observe(node, Observation::ConstantOf(class.into()));
        // What is computed from a constant, or has no class to tell it by, may well equal another.
        let is_derived = last_part(&name).starts_with(char::is_lowercase);
        if is_derived || from_class.len() == 1 {
            self.evidence().observe(node, Observation::Clues(Clues::LOOSE_CONSTANT));
        }
        let ty = self.inferred_type_of(node);
        let is_variable = is_derived && from_class.len() <= 2;
        let is_token = |reading| self.inference.found.evidence.is_token(node, reading);
        if ty == Type::String && !is_variable && self.inference.reading.is_some_and(is_token) {
            return Expr::literal(Literal::String(name.into()), span);
        }
        self.stand_in(&key, Vec::new(), ty, true, span)
    }

    /// `new`, of a class that is not there. What it does with its arguments is not known.
    pub(in crate::model::check) fn inferred_object(
        &mut self,
        ty: &Type,
        operands: &mut Vec<Operand<'_, 's>>,
        span: Span,
    ) -> Option<Expr> {
        let (Some(_), &Type::Record(id)) = (self.open_node(ty), ty) else { return None };
        if !self.bound_constructors(ty, operands.len()).is_empty() {
            return None;
        }
        let name = self.show(ty);
        self.need(NameKind::Constructor, &name, span);
        let arguments = self.unknown_arguments(std::mem::take(operands));
        Some(self.stand_in(&format!("new {name}#{}", id.index()), arguments, ty.clone(), self.in_condition(), span))
    }

    /// Whether a call that the library does not take may be right all the same.
    pub(in crate::model::check) fn may_be_absent(&self, callee: Callee<'_>) -> bool {
        let (Callee::Method(ty, name) | Callee::Static(ty, name)) = callee else { return self.uses_unknowns() };
        let is_misspelt = || nearest(name, library::member_names(ty)).is_some();
        let is_beyond_library = matches!(ty, Type::Library(..)) && *ty != Type::OBJECT && !is_misspelt();
        *ty != Type::Error && (self.uses_unknowns() || is_beyond_library)
    }

    /// A call that the library does not take, for want of the method or of its arguments' types.
    pub(in crate::model::check) fn absent_call(
        &mut self,
        callee: Callee<'_>,
        receiver: Option<Expr>,
        operands: Vec<Operand<'_, 's>>,
        span: Span,
    ) -> Expr {
        match (callee, receiver) {
            (Callee::Method(_, name), Some(receiver)) => self.unknown_method_call(receiver, name, operands, span),
            (Callee::Method(ty, name) | Callee::Static(ty, name), _) => {
                self.unknown_function_call(&format!("{}.{name}", self.show(ty)), operands, span)
            }
            (Callee::New(ty), _) => {
                let (name, arguments) = (self.show(ty), self.unknown_arguments(operands));
                self.need(NameKind::Constructor, &name, span);
                self.stand_in(&format!("new {name}"), arguments, ty.clone(), self.in_condition(), span)
            }
        }
    }
}
