//! Calls of functions, accessors and the library's methods.

use super::type_names::bounded;
use super::{Checker, invalid};
use crate::diag::Span;
use crate::library::{self, Argument, Callee, Overload, Unresolved};
use crate::model::{Expr, ExprKind, Function, FunctionId, Literal, Role};
use crate::syntax::ast;
use crate::value::Type;

/// An argument. A lambda cannot be checked until the overload has been chosen.
pub(super) enum Operand<'a, 's> {
    Checked(Expr),
    Written(&'a ast::Expr<'s>),
}

pub(super) fn operands<'a, 's>(arguments: &'a [ast::Expr<'s>]) -> Vec<Operand<'a, 's>> {
    arguments.iter().map(Operand::Written).collect()
}

impl<'s> Checker<'s> {
    pub(super) fn settle(&mut self, operand: Operand<'_, 's>, expected: Option<&Type>) -> Expr {
        match operand {
            Operand::Checked(value) => value,
            Operand::Written(expr) => self.value_for(expr, expected),
        }
    }

    /// A call with no dot before it. In a constraint, `eval(test)` is an old way to write `test`.
    pub(super) fn bare_call(&mut self, call: &ast::Member<'s>, expected: Option<&Type>, span: Span) -> Expr {
        let (name, written) = (call.name, call.arguments.as_deref().unwrap_or_default());
        if let ("eval", [test], Some(_)) = (name.text, written, &self.body.constraints) {
            return self.test(test);
        }
        let this = self.body.this.clone().map(|this| Expr { span: name.span, ..this });
        if !this.as_ref().is_some_and(|this| self.is_own_method(this, name.text)) {
            if let Some(value) = self.class_bare_call(call, expected, span) {
                return value;
            }
            let own = self.functions_named(name.text);
            let functions = if own.is_empty() { self.bound_bare(Role::Function, name.text) } else { own.to_vec() };
            if !functions.is_empty() {
                return self.function_call(name.text, &functions, operands(written), span);
            }
            if let Some(effect) = self.engine_function(name.text, written, span) {
                return effect;
            }
            if let Some(owner) = self.imported_method_owner(name.text) {
                return self.library_call(Callee::Static(&owner, name.text), None, operands(written), expected, span);
            }
        }
        if self.infers()
            && !self.is_slip_for_member(name.text)
            && let Some(inferred) = self.inferred_bare_call(name, written, span)
        {
            return inferred;
        }
        match this.filter(|this| self.has(Callee::Method(&this.ty, name.text)) || self.is_own_method(this, name.text)) {
            Some(this) => self.method_call(this, name, operands(written), expected, span),
            None => {
                self.discard(operands(written));
                let invalid = self.unknown_function(name);
                self.body.this.clone().iter().for_each(|this| self.judge_unknown_member(&this.ty, name.span));
                invalid
            }
        }
    }

    fn imported_method_owner(&self, name: &str) -> Option<Type> {
        self.member_owners(name).filter_map(|owner| self.find_type(owner)).find(|ty| self.has(Callee::Static(ty, name)))
    }

    /// Whether it is an accessor, or a method that the application has bound.
    pub(super) fn is_own_method(&self, target: &Expr, name: &str) -> bool {
        ["get", "is", "set"].iter().any(|prefix| self.accessed_field(&target.ty, name, prefix).is_some())
            || !self.bound_methods(&target.ty, name).is_empty()
            || self.has_class_method(&target.ty, name)
    }

    /// Whether the library has anything of that name.
    pub(super) fn has(&self, callee: Callee<'_>) -> bool {
        !matches!(library::resolve(&self.program.schema, callee, &[], None), Err(Unresolved::Unknown))
    }

    /// Calls the one of `all` that takes the operands.
    pub(super) fn function_call(
        &mut self,
        name: &str,
        all: &[FunctionId],
        operands: Vec<Operand<'_, 's>>,
        span: Span,
    ) -> Expr {
        let candidates: Vec<_> =
            all.iter().copied().filter(|id| self.parameter_types(*id).len() == operands.len()).collect();
        let hints = if let [only] = candidates[..] { self.parameter_types(only) } else { Vec::new() };
        let arguments: Vec<_> =
            operands.into_iter().enumerate().map(|(i, operand)| self.settle(operand, hints.get(i))).collect();
        let chosen = if let [only] = candidates[..] { Some(only) } else { self.best_function(&candidates, &arguments) };
        let Some(id) = chosen else {
            let spellings = all.iter().map(|&id| format!("{name}({})", self.list_types(&self.parameter_types(id))));
            let types: Vec<_> = arguments.into_iter().map(|argument| argument.ty).collect();
            return self.no_overload(name, &self.list_types(&types), &spellings.collect::<Vec<_>>(), span);
        };
        let parameters = self.parameter_types(id);
        let arguments: Vec<_> =
            arguments.into_iter().zip(&parameters).map(|(value, ty)| self.coerce(value, ty)).collect();
        self.note_call(id, &arguments, span);
        Expr::new(ExprKind::Call(id, arguments), self.program.functions[id.0 as usize].returns.clone(), span)
    }

    fn parameter_types(&self, id: FunctionId) -> Vec<Type> {
        let Function { variables, parameters, .. } = &self.program.functions[id.0 as usize];
        variables[..*parameters].iter().map(|variable| variable.ty.clone()).collect()
    }

    /// The most specific of those that need no boxing, or else of all that fit.
    fn best_function(&self, candidates: &[FunctionId], arguments: &[Expr]) -> Option<FunctionId> {
        let given: Vec<_> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let takes = |id: FunctionId, types: &[Type], may_box: bool| {
            let fits =
                |(from, to): (&Type, Type)| self.fits(from, &to) && (may_box || from.is_nullable() == to.is_nullable());
            types.iter().zip(self.parameter_types(id)).all(fits)
        };
        [false, true].into_iter().find_map(|may_box| {
            let fitting = candidates.iter().copied().filter(|&id| takes(id, &given, may_box));
            fitting.reduce(|best, other| if takes(best, &self.parameter_types(other), false) { other } else { best })
        })
    }

    pub(super) fn list_types(&self, types: &[Type]) -> String {
        types.iter().map(|ty| self.show(ty)).collect::<Vec<_>>().join(", ")
    }

    #[cold]
    pub(super) fn no_overload(&mut self, name: &str, given: &str, overloads: &[String], span: Span) -> Expr {
        let help = format!("call `{}`", overloads.join("` or `"));
        self.error("argument-mismatch", span, format!("`{name}` does not take ({given})"), help)
    }

    pub(super) fn method_call(
        &mut self,
        target: Expr,
        name: ast::Name<'s>,
        mut operands: Vec<Operand<'_, 's>>,
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        if let Some(value) = self.class_method_call(&target, name, &mut operands, span) {
            return value;
        }
        if self.infers()
            && let Some(inferred) = self.inferred_method(&target, name.text, &mut operands, span)
        {
            return inferred;
        }
        let bound = self.bound_methods(&target.ty, name.text);
        let takes_them = bound.iter().any(|&id| self.parameter_types(id).len() == 1 + operands.len());
        if takes_them || !(bound.is_empty() || self.has(Callee::Method(&target.ty, name.text))) {
            operands.insert(0, Operand::Checked(target));
            return self.function_call(name.text, &bound, operands, span);
        }
        let accessed = |prefix| self.accessed_field(&target.ty, name.text, prefix);
        match (accessed("get").or_else(|| accessed("is")), accessed("set"), operands.len()) {
            (Some((owner, field)), _, 0) => self.field(span, target, owner, field),
            (_, Some((owner, field)), 1) => {
                let ty = self.program.schema[owner][field].ty.clone();
                let (place, value) =
                    (self.field(span, target, owner, field), self.settle(operands.remove(0), Some(&ty)));
                self.store(place, value, span)
            }
            (Some(_), ..) | (_, Some(_), _) => {
                self.discard(operands);
                let help = "a getter takes none, and a setter one";
                self.error("argument-count", span, format!("`{}` has the wrong number of arguments", name.text), help)
            }
            _ => {
                self.library_call(Callee::Method(&target.ty.clone(), name.text), Some(target), operands, expected, span)
            }
        }
    }

    pub(super) fn library_call(
        &mut self,
        callee: Callee<'_>,
        receiver: Option<Expr>,
        operands: Vec<Operand<'_, 's>>,
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        let (mut described, operands): (Vec<_>, Vec<_>) =
            operands.into_iter().map(|found| self.describe(found)).unzip();
        let mut overload = match library::resolve(&self.program.schema, callee, &described, expected) {
            Ok(overload) => overload,
            Err(_) if self.infers() && self.may_be_absent(callee) => {
                return self.absent_call(callee, receiver, operands, span);
            }
            Err(unresolved) => {
                self.discard(operands);
                return self.unresolved(callee, &described, unresolved, span);
            }
        };
        let mut arguments = Vec::with_capacity(operands.len());
        for (place, operand) in operands.into_iter().enumerate() {
            let is_deferred = matches!(operand, Operand::Written(_));
            arguments.push(self.complete(operand, parameter(&overload, place), &mut described[place]));
            if is_deferred && let Ok(exact) = library::resolve(&self.program.schema, callee, &described, expected) {
                overload = exact;
            }
        }
        if matches!(overload.builtin.name, "matches" | "replaceAll" | "replaceFirst" | "split") && !arguments.is_empty()
        {
            self.check_regex(&arguments[0]);
        }
        self.apply(&overload, receiver, arguments, span)
    }

    /// Checks an operand, unless it needs its parameter's type for that.
    fn describe<'a>(&mut self, operand: Operand<'a, 's>) -> (Argument, Operand<'a, 's>) {
        let deferred = match operand {
            Operand::Checked(_) => None,
            Operand::Written(expr) => match &expr.kind {
                ast::ExprKind::Lambda(names, _) => Some(Argument::Lambda { arity: Some(names.len()), returns: None }),
                ast::ExprKind::Reference(..) => Some(Argument::Lambda { arity: None, returns: None }),
                _ => makes_function(expr).then_some(Argument::Pending),
            },
        };
        if let Some(argument) = deferred {
            return (argument, operand);
        }
        let value = self.settle(operand, None);
        (Argument::Typed(value.ty.clone()), Operand::Checked(value))
    }

    /// Checks an operand that waited for its parameter's type, and notes what it turned out to be.
    fn complete(&mut self, operand: Operand<'_, 's>, parameter: &Type, described: &mut Argument) -> Expr {
        match (operand, described) {
            (Operand::Written(expr), Argument::Lambda { returns, .. }) => {
                let lambda;
                (lambda, *returns) = self.lambda(expr, Some(parameter));
                lambda
            }
            (operand, described) => {
                let value = self.settle(operand, Some(parameter));
                *described = Argument::Typed(value.ty.clone());
                value
            }
        }
    }

    #[cold]
    fn unresolved(&mut self, callee: Callee<'_>, arguments: &[Argument], unresolved: Unresolved, span: Span) -> Expr {
        let (ty, name) = match callee {
            Callee::Method(ty, name) | Callee::Static(ty, name) => (ty, name.to_string()),
            Callee::New(ty) => (ty, format!("new {}", self.show(ty))),
        };
        match (unresolved, callee) {
            _ if *ty == Type::Error => invalid(span),
            (Unresolved::Unknown, Callee::New(_)) => {
                self.unsupported(span, &format!("`{name}`"), "make one of a concrete class, such as `ArrayList`")
            }
            (Unresolved::Unknown, _) => self.unknown_method(ty, &name, span),
            (Unresolved::Mismatch(overloads), _) => {
                let spell = |argument: &Argument| match argument {
                    Argument::Typed(ty) => self.show(ty),
                    _ => "a function".into(),
                };
                self.no_overload(&name, &arguments.iter().map(spell).collect::<Vec<_>>().join(", "), &overloads, span)
            }
        }
    }

    /// Calls the overload, converting each argument to its parameter's type.
    pub(super) fn apply(
        &mut self,
        overload: &Overload,
        mut receiver: Option<Expr>,
        mut given: Vec<Expr>,
        span: Span,
    ) -> Expr {
        self.print_through(overload.builtin.name, &mut receiver, &mut given);
        let mut arguments = Vec::with_capacity(given.len() + 1);
        if let Some(receiver) = receiver {
            if !overload.builtin.pure {
                self.note_write(&receiver);
            }
            arguments.push(receiver);
        }
        arguments.extend(overload.enum_type.map(|id| Expr::literal(Literal::Enum(id, 0), span)));
        for (place, value) in given.into_iter().enumerate() {
            arguments.push(self.coerce(value, parameter(overload, place)));
        }
        let (call, returns) =
            (ExprKind::Library(overload.builtin.into(), arguments), bounded(overload.returns.clone()));
        if overload.needs_cast {
            return Expr::new(ExprKind::Cast(Expr::new(call, Type::OBJECT, span).into()), returns, span);
        }
        self.calculator.fold(Expr::new(call, returns, span))
    }
}

fn parameter(overload: &Overload, place: usize) -> &Type {
    overload.parameters.get(place).or(overload.parameters.last()).unwrap_or(&Type::Error)
}

/// Whether this is a call such as `Collectors.toList()`, whose type arguments come from where it is passed.
fn makes_function(mut expr: &ast::Expr<'_>) -> bool {
    while let ast::ExprKind::Member(member) = &expr.kind {
        let Some(target) = &member.target else { return false };
        let class = match &target.kind {
            ast::ExprKind::Name(name) => *name,
            ast::ExprKind::Member(qualified) if qualified.arguments.is_none() => qualified.name.text,
            _ => "",
        };
        if matches!(class, "Collectors" | "Comparator" | "Function" | "Entry") {
            return true;
        }
        expr = target;
    }
    false
}
