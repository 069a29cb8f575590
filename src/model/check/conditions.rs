//! Condition elements, and which of their bindings are seen outside them.

use indexmap::IndexMap;

use super::Checker;
use super::body::Owner;
use super::infer::Callable;
use super::operators::{all, not};
use crate::diag::{Diagnostic, Span};
use crate::library;
use crate::model::{Argument, Condition, Constraint, QueryId, VarId, Variable};
use crate::syntax::ast::{self, ConditionKind};
use crate::value::{Class, Type};

impl<'s> Checker<'s> {
    pub(super) fn conjunction(&mut self, conditions: &[ast::Condition<'s>]) -> Condition {
        let mut checked = Vec::with_capacity(conditions.len());
        conditions.iter().for_each(|condition| self.condition(condition, &mut checked));
        joined(checked)
    }

    /// Appends the conditions that one element stands for.
    pub(super) fn condition(&mut self, condition: &ast::Condition<'s>, out: &mut Vec<Condition>) {
        let span = condition.span;
        match &condition.kind {
            ConditionKind::Error => self.body.is_damaged = true,
            ConditionKind::Pattern(pattern) => self.pattern_or_call(None, pattern, span, out),
            ConditionKind::Bound(binding, inner) => self.bound(*binding, inner, span, out),
            ConditionKind::And(all) => all.iter().for_each(|inner| self.condition(inner, out)),
            ConditionKind::Or(branches) => out.push(self.disjunction(branches, Self::condition)),
            ConditionKind::Not(inner) => out.push(Condition::Not(self.quantified(inner), span)),
            ConditionKind::Exists(inner) => out.push(Condition::Exists(self.quantified(inner), span)),
            ConditionKind::Forall(all) => out.push(self.scoped(|this| this.forall(all, span))),
            ConditionKind::Eval(test) => out.push(Condition::Eval(self.test(test))),
            ConditionKind::Accumulate(accumulate) => drop(self.accumulate(accumulate, span, out)),
            ConditionKind::Jump(_) => {
                self.body.is_damaged = true;
                let what = "a call of a named action within `or`, a quantifier or a query";
                self.unsupported(span, what, "move it among the rule's outermost conditions");
            }
            ConditionKind::Opaque(what) => {
                self.body.is_damaged = true;
                self.unsupported(span, what, "write plain patterns, in several rules if need be");
            }
        }
    }

    fn bound(&mut self, binding: ast::Binding<'s>, inner: &ast::Condition<'s>, span: Span, out: &mut Vec<Condition>) {
        match &inner.kind {
            ConditionKind::Pattern(pattern) => self.pattern_or_call(Some(binding), pattern, span, out),
            ConditionKind::Or(branches) => {
                out.push(self.disjunction(branches, |this, branch, out| this.bound(binding, branch, branch.span, out)));
            }
            ConditionKind::Error | ConditionKind::Opaque(_) => self.condition(inner, out),
            _ => {
                self.error(
                    "syntax",
                    binding.name.span,
                    "only a pattern can be bound",
                    "move the binding onto a pattern",
                );
                self.introduce(binding.name, Type::Error);
                self.condition(inner, out);
            }
        }
    }

    fn quantified(&mut self, inner: &ast::Condition<'s>) -> Box<Condition> {
        Box::new(self.scoped(|this| this.conjunction(std::slice::from_ref(inner))))
    }

    /// No match of the first condition may lack a match of the rest. A lone pattern must hold for all of its type.
    fn forall(&mut self, conditions: &[ast::Condition<'s>], span: Span) -> Condition {
        let (first, rest) = conditions.split_at(1);
        let mut counterexample = Vec::new();
        self.condition(&first[0], &mut counterexample);
        if !rest.is_empty() {
            counterexample.push(Condition::Not(Box::new(self.conjunction(rest)), span));
        } else if let Some(Condition::Pattern(pattern)) = counterexample.last_mut() {
            let mut tests = Vec::new();
            for constraint in std::mem::take(&mut pattern.constraints) {
                match constraint {
                    Constraint::Test(test) => tests.push(test),
                    Constraint::Field(test) => tests.push(test.to_expr()),
                    Constraint::Unify { test, .. } => tests.push(*test),
                    Constraint::Bind(..) => pattern.constraints.push(constraint),
                }
            }
            pattern.constraints.push(Constraint::Test(not(all(tests, span))));
        } else if !self.body.is_damaged {
            self.error("syntax", span, "`forall` needs a pattern", "write `forall(Domain() Requirement())`");
        }
        Condition::Not(Box::new(joined(counterexample)), span)
    }

    /// A name stays in view if every branch binds it, and takes a type that covers them all.
    fn disjunction(
        &mut self,
        branches: &[ast::Condition<'s>],
        check: impl Fn(&mut Self, &ast::Condition<'s>, &mut Vec<Condition>),
    ) -> Condition {
        let is_outermost = self.body.alternatives.is_none();
        let mut shared: Option<IndexMap<&str, (VarId, Type)>> = None;
        let mut checked = Vec::with_capacity(branches.len());
        self.body.alternatives.get_or_insert_default();
        for branch in branches {
            let (mark, mut conditions) = (self.body.scope.mark(), Vec::new());
            check(self, branch, &mut conditions);
            checked.push(joined(conditions));
            let mut bound = IndexMap::new();
            for (name, variable) in self.body.scope.since(mark) {
                let ty = &self.body.variables[variable.index()].ty;
                let ty = match shared.as_ref().map(|shared| shared.get(name)) {
                    None => ty.clone(),
                    Some(Some((earlier, earlier_ty))) if *earlier == variable => self.covering_type(earlier_ty, ty),
                    Some(_) => continue,
                };
                bound.insert(name, (variable, ty));
            }
            self.body.alternatives.get_or_insert_default().extend(bound.iter().map(|(&name, found)| (name, found.0)));
            self.body.scope.leave(mark);
            shared = Some(bound);
        }
        for (name, (variable, ty)) in shared.unwrap_or_default() {
            self.body.variables[variable.index()].ty = ty;
            self.body.scope.add(name, variable);
        }
        if is_outermost {
            self.body.alternatives = None;
        }
        Condition::Or(checked)
    }

    /// A type that holds the values of both with no conversion.
    fn covering_type(&self, one: &Type, other: &Type) -> Type {
        match (one.primitive(), other.primitive()) {
            _ if one == other => one.clone(),
            (Some(a), Some(b)) if a == b => one.boxed(),
            (Some(_), Some(_)) if one.extends(Class::Number) && other.extends(Class::Number) => {
                Type::Library(Class::Number, None)
            }
            (Some(_), Some(_)) => Type::OBJECT,
            _ => library::common_type(&self.program.schema, one, other),
        }
    }

    /// Declares a binding. As in Drools, it may hide an earlier one.
    pub(super) fn bind(&mut self, name: ast::Name<'s>, ty: Type) -> VarId {
        let hidden = self.body.scope.get(name.text);
        if let Some(first) = hidden {
            let message = format!("`{}` is bound again, which hides its first value", name.text);
            let warning = Diagnostic::warning("rebound", name.span, message)
                .with_related(self.body.variables[first.index()].span, "first bound here")
                .with_help("to require the same value, write `:=`; otherwise choose another name");
            self.diagnostics.push(warning);
        }
        let alternative = self.body.alternatives.as_ref().and_then(|alternatives| alternatives.get(name.text)).copied();
        let Some(variable) = alternative.filter(|&variable| Some(variable) != hidden) else {
            return self.introduce(name, ty);
        };
        self.body.variables[variable.index()].ty = ty;
        self.body.scope.add(name.text, variable);
        variable
    }

    fn pattern_or_call(
        &mut self,
        binding: Option<ast::Binding<'s>>,
        syntax: &ast::Pattern<'s>,
        span: Span,
        out: &mut Vec<Condition>,
    ) {
        let name = syntax.name.plain();
        match (self.query_named(&name), self.find_type(&name)) {
            (Some(query), ty) if syntax.pulls || !matches!(ty, Some(Type::Record(_))) => {
                if binding.is_some() || syntax.source.is_some() || syntax.window.is_some() {
                    self.body.is_damaged = true;
                    self.unsupported(span, "a binding or a `from` on a query call", "take results through arguments");
                }
                let mark = self.body.scope.mark();
                let call = self.query_call(query, syntax, span);
                if syntax.pulls && matches!(self.body.owner, Owner::Rule(_)) {
                    self.pull(call, mark, span, out);
                } else {
                    out.push(call);
                }
            }
            (_, Some(_)) if syntax.pulls => {
                self.error("syntax", span, format!("`{name}` is a type, not a query"), "remove the `?`");
                self.body.is_damaged = true;
            }
            (_, ty) => {
                let ty = ty.unwrap_or_else(|| self.unknown_type(syntax.name));
                self.pattern(binding, syntax, ty.boxed(), span, out);
            }
        }
    }

    fn query_call(&mut self, query: QueryId, syntax: &ast::Pattern<'s>, span: Span) -> Condition {
        self.note_use(Callable::Query(query.0 as usize));
        let callee = &self.program.queries[query.0 as usize];
        let parameters = callee.variables[..callee.parameters].to_vec();
        let written = syntax.positional.iter().chain(&syntax.constraints);
        let mut placed: Vec<_> = written.enumerate().map(|(place, it)| Placed::of(it, place, &parameters)).collect();
        placed.sort_by_key(|argument| argument.place);
        if !placed.iter().map(|argument| argument.place).eq(0..parameters.len()) {
            let message = format!("the query `{}` takes {} arguments", callee.name, parameters.len());
            let help = "give each once: by position, ending them with `;`, or as `$value : parameter`";
            self.error("argument-count", span, message, help);
        }
        let types = parameters.into_iter().map(|parameter| parameter.ty).chain(std::iter::repeat(Type::Error));
        let first_new = self.body.scope.mark();
        let arguments =
            placed.iter().zip(types).map(|(it, ty)| self.query_argument(it.value(), ty, first_new)).collect();
        Condition::Call { query, arguments, span }
    }

    /// `mark` is that of the scope before the call, whose own variables have no value yet.
    fn query_argument(&mut self, value: &ast::Expr<'s>, ty: Type, mark: usize) -> Argument {
        if let Some(name) = self.free_name(value) {
            return Argument::Variable(self.bind(name, ty));
        }
        let variable = self.variable_named(value);
        let may_be_unbound = |&variable: &VarId| {
            self.is_query_parameter(variable) || self.body.scope.since(mark).any(|(_, new)| new == variable)
        };
        let Some(variable) = variable.filter(may_be_unbound) else {
            return Argument::Value(self.unguarded(|this| this.expr_as(value, &ty)));
        };
        // The value may flow either way, so there is no place for a conversion.
        let own = self.read(variable, value.span);
        let is_alike = own.ty.boxed() == ty.boxed() || self.fits(&own.ty.boxed(), &ty.boxed());
        if !is_alike && !self.fits(&ty.boxed(), &own.ty.boxed()) {
            self.mismatch(&own, &ty);
        }
        Argument::Variable(variable)
    }
}

/// An argument of a query call, and the place of the parameter that it is for.
struct Placed<'a, 's> {
    place: usize,
    written: &'a ast::Expr<'s>,
    /// In `$value : parameter`, the name before the colon.
    variable: Option<ast::Expr<'s>>,
}

impl<'a, 's> Placed<'a, 's> {
    /// As in Drools, a parameter may be named on either side of a colon.
    fn of(written: &'a ast::Expr<'s>, place: usize, parameters: &[Variable]) -> Self {
        let place_of = |name| parameters.iter().position(|parameter| parameter.name.as_deref() == Some(name));
        if let ast::ExprKind::Bound(ast::Binding { name, .. }, value) = &written.kind {
            if let ast::ExprKind::Name(parameter) = value.kind
                && let Some(place) = place_of(parameter)
            {
                let variable = ast::Expr { kind: ast::ExprKind::Name(name.text), span: name.span };
                return Self { place, written, variable: Some(variable) };
            }
            if let Some(place) = place_of(name.text) {
                return Self { place, written: value, variable: None };
            }
        }
        Self { place, written, variable: None }
    }

    fn value(&self) -> &ast::Expr<'s> {
        self.variable.as_ref().unwrap_or(self.written)
    }
}

pub(super) fn joined(conditions: Vec<Condition>) -> Condition {
    <[_; 1]>::try_from(conditions).map_or_else(Condition::And, |[only]| only)
}
