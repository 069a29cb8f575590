//! Statements, and where control can flow among them.

use super::Checker;
use crate::diag::Span;
use crate::library;
use crate::model::{Case, Expr, ExprKind, Literal, Place, Statement, VarId};
use crate::syntax::ast::{self, LoopHead, StatementKind as Syntax};
use crate::value::{Primitive, Type};

/// What `return`, `break` and `continue` need to know of the function, action or lambda around them.
pub(super) struct Flow<'s> {
    pub(super) in_lambda: bool,
    returns: Type,
    /// The type of the first value returned, before it was converted.
    pub(super) returned: Option<Type>,
    pub(super) reachable: bool,
    exits: Vec<Exit<'s>>,
}

/// A statement that `break` can leave.
struct Exit<'s> {
    kind: ExitKind,
    label: Option<&'s str>,
    is_used: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ExitKind {
    Loop,
    Switch,
    /// Any other statement that has a label.
    Block,
}

impl Default for Flow<'_> {
    fn default() -> Self {
        Self { in_lambda: false, returns: Type::Void, returned: None, reachable: true, exits: Vec::new() }
    }
}

impl Flow<'_> {
    pub(super) fn of_lambda(returns: Type) -> Self {
        Self { in_lambda: true, returns, ..Self::default() }
    }
}

impl<'s> Checker<'s> {
    /// The body of a function, or an action.
    pub(super) fn routine(&mut self, body: &[ast::Statement<'s>], returns: Type, span: Span) -> Vec<Statement> {
        let mut out = self.until_types_settle(|this| {
            this.body.flow = Flow { returns: returns.clone(), ..Flow::default() };
            let mut out = Vec::with_capacity(body.len());
            body.iter().for_each(|statement| this.statement(statement, &mut out));
            out
        });
        self.require_return(span);
        self.pin_globals(&mut out, span);
        out
    }

    pub(super) fn require_return(&mut self, span: Span) {
        let Flow { returns, reachable, .. } = &self.body.flow;
        if *reachable && !matches!(returns, Type::Void | Type::Error) && !self.body.is_damaged {
            self.error("missing-return", span, "this function can end without a value", "add a `return` at its end");
        }
    }

    pub(super) fn block(&mut self, statement: &ast::Statement<'s>) -> Vec<Statement> {
        let mut out = Vec::new();
        self.scoped(|this| this.statement(statement, &mut out));
        out
    }

    /// Appends the statements that one stands for.
    pub(super) fn statement(&mut self, statement: &ast::Statement<'s>, out: &mut Vec<Statement>) {
        let span = statement.span;
        match &statement.kind {
            Syntax::Expr(expr) => self.expression_statement(expr, out),
            Syntax::Local(ty, declarators) => self.locals(ty, declarators, out),
            Syntax::Block(body) => self.scoped(|this| body.iter().for_each(|inner| this.statement(inner, out))),
            Syntax::If(test, yes, no) => self.branch(test, yes, no.as_deref(), out),
            Syntax::Loop(head, body) => self.scoped(|this| this.repetition(None, head, body, out)),
            Syntax::Switch(subject, cases) => self.scoped(|this| this.switch(subject, cases, out)),
            Syntax::Labelled(label, inner) => self.scoped(|this| this.labelled(label.text, inner, out)),
            Syntax::Break(label) => out.push(Statement::Break(self.jump(*label, false, span))),
            Syntax::Continue(label) => out.push(Statement::Continue(self.jump(*label, true, span))),
            Syntax::Return(value) => self.give(value.as_deref(), span, out),
            Syntax::Throw(exception) => self.throw(exception, out),
            Syntax::Modify(fact, changes) => self.modify(fact, changes, span, out),
            Syntax::With(subject, changes) => out.push(Statement::Expr(self.with(subject, changes, span))),
            Syntax::Try(attempt) => self.try_statement(attempt, span, out),
            Syntax::Error => self.body.is_damaged = true,
            Syntax::Opaque(what) => {
                self.body.is_damaged = true;
                self.unsupported(span, what, "test with `if` instead; an action that fails stops the run");
            }
        }
    }

    fn expression_statement(&mut self, expr: &ast::Expr<'s>, out: &mut Vec<Statement>) {
        if let Some(fact) = self.updated_fact(expr).filter(|_| self.java.current.is_none()) {
            return out.push(self.update(fact, expr.span));
        }
        out.push(Statement::Expr(self.declaring_assignment(expr).unwrap_or_else(|| self.effect(expr))));
    }

    /// An expression whose value is dropped.
    pub(super) fn effect(&mut self, expr: &ast::Expr<'s>) -> Expr {
        let has_effect = match &expr.kind {
            ast::ExprKind::Postfix(operator, place) => return self.step(*operator, place, expr.span),
            ast::ExprKind::Member(member) => member.arguments.is_some(),
            ast::ExprKind::With(..)
            | ast::ExprKind::Assign(..)
            | ast::ExprKind::Prefix(ast::Prefix::Step(_), _)
            | ast::ExprKind::New(..) => true,
            _ => false,
        };
        let checked = self.expr(expr, None);
        if has_effect || checked.ty == Type::Error || !self.in_java() {
            return checked;
        }
        self.error("no-effect", expr.span, "this is not a statement", "assign it with `=`, or remove it")
    }

    fn locals(&mut self, written: &ast::Type<'s>, declarators: &[ast::Declarator<'s>], out: &mut Vec<Statement>) {
        if let ("var", [ast::Declarator { name, value: Some(value), .. }]) = (written.name.text, declarators) {
            return out.push(Statement::Expr(self.untyped_local(*name, value)));
        }
        let ty = self.value_type(written);
        for ast::Declarator { name, dimensions, value } in declarators {
            let ty = self.array_type(ty.clone(), *dimensions, *name);
            let value = match value {
                Some(value) => self.expr_as(value, &ty),
                None => self.zero(&ty, name.span),
            };
            let variable = self.declare(*name, ty);
            out.push(self.initialise(variable, value));
        }
    }

    pub(super) fn initialise(&self, variable: VarId, value: Expr) -> Statement {
        let Expr { ty, span, .. } = self.read(variable, value.span);
        Statement::Expr(Expr::new(ExprKind::Assign(Place::Var(variable), value.into()), ty, span))
    }

    fn branch(
        &mut self,
        test: &ast::Expr<'s>,
        yes: &ast::Statement<'s>,
        no: Option<&ast::Statement<'s>>,
        out: &mut Vec<Statement>,
    ) {
        let (test, before) = (self.test(test), self.body.flow.reachable);
        let yes = self.block(yes);
        let after_yes = std::mem::replace(&mut self.body.flow.reachable, before);
        let no = no.map(|no| self.block(no)).unwrap_or_default();
        self.body.flow.reachable |= after_yes;
        out.push(Statement::If { test, yes, no });
    }

    /// Checks the inside of a statement that `break` can leave. Also says whether one does.
    fn breakable<T>(
        &mut self,
        kind: ExitKind,
        label: Option<&'s str>,
        check: impl FnOnce(&mut Self) -> T,
    ) -> (T, bool) {
        self.body.flow.exits.push(Exit { kind, label, is_used: false });
        let checked = check(self);
        (checked, self.body.flow.exits.pop().is_some_and(|exit| exit.is_used))
    }

    fn labelled(&mut self, label: &'s str, inner: &ast::Statement<'s>, out: &mut Vec<Statement>) {
        if let Syntax::Loop(head, body) = &inner.kind {
            return self.repetition(Some(label), head, body, out);
        }
        let (body, is_left) = self.breakable(ExitKind::Block, Some(label), |this| this.block(inner));
        self.body.flow.reachable |= is_left;
        let test = Expr::literal(Literal::Bool(false), inner.span);
        out.push(Statement::Loop { test, test_first: false, body, step: Vec::new() });
    }

    fn repetition(
        &mut self,
        label: Option<&'s str>,
        head: &LoopHead<'s>,
        body: &ast::Statement<'s>,
        out: &mut Vec<Statement>,
    ) {
        let mut statement = self.loop_head(head, body.span, out);
        let before = self.body.flow.reachable;
        let (checked, is_left) = self.breakable(ExitKind::Loop, label, |this| this.block(body));
        let always_leaves = matches!(head, LoopHead::TestLast(_)) && !self.body.flow.reachable && !continues(&checked);
        let is_endless =
            matches!(&statement, Statement::Loop { test, .. } if test.kind == ExprKind::Literal(Literal::Bool(true)));
        self.body.flow.reachable = before && (is_left || !(is_endless || always_leaves));
        if let Statement::Loop { body, .. } | Statement::ForEach { body, .. } = &mut statement {
            body.extend(checked);
        }
        out.push(statement);
    }

    /// The loop, without what is written as its body.
    fn loop_head(&mut self, head: &LoopHead<'s>, span: Span, out: &mut Vec<Statement>) -> Statement {
        match head {
            LoopHead::TestFirst { start, test, step } => {
                start.iter().for_each(|statement| self.statement(statement, out));
                let test = test.as_ref().map_or(Expr::literal(Literal::Bool(true), span), |test| self.test(test));
                let step = step.iter().map(|step| self.effect(step)).collect();
                Statement::Loop { test, test_first: true, body: Vec::new(), step }
            }
            LoopHead::TestLast(test) => {
                Statement::Loop { test: self.test(test), test_first: false, body: Vec::new(), step: Vec::new() }
            }
            LoopHead::Each(variable, items) => self.for_each(variable, items),
        }
    }

    fn for_each(&mut self, variable: &ast::Parameter<'s>, items: &ast::Expr<'s>) -> Statement {
        let (items, span) = (self.value(items), variable.name.span);
        let items = if self.infers() { self.inferred_items(items) } else { items };
        let item = library::element_type(&items.ty).unwrap_or_else(|| {
            let message = format!("`for` cannot go through `{}`", self.show(&items.ty));
            self.error("type-mismatch", items.span, message, "give it a collection or an array").ty
        });
        let written = variable.ty.as_ref().filter(|ty| ty.name.text != "var");
        let ty = written.map_or(item.clone(), |ty| self.value_type(ty));
        if ty == item {
            let element = self.declare(variable.name, ty);
            let check = self.item_check(element, span).filter(|_| !matches!(items.ty, Type::Array(_)));
            return Statement::ForEach { element, items, body: check.into_iter().collect() };
        }
        let element = self.temporary(item, span);
        let mut body: Vec<_> = self.item_check(element, span).into_iter().collect();
        let value = self.coerce(self.read(element, span), &ty);
        let named = self.declare(variable.name, ty);
        body.push(self.initialise(named, value));
        Statement::ForEach { element, items, body }
    }

    fn switch(&mut self, subject: &ast::Expr<'s>, cases: &[ast::Case<'s>], out: &mut Vec<Statement>) {
        let subject = self.value(subject);
        let subject = match (&subject.ty, subject.ty.primitive()) {
            (Type::String | Type::Enum(_) | Type::Error, _) => subject,
            (_, Some(whole @ (Primitive::Byte | Primitive::Short | Primitive::Char | Primitive::Int))) => {
                self.convert(subject, Type::Primitive(whole))
            }
            _ => {
                let message = format!("`switch` cannot choose by `{}`", self.show(&subject.ty));
                self.error("type-mismatch", subject.span, message, "give it an `int`, a `char`, a string or an enum")
            }
        };
        let before = self.body.flow.reachable;
        let (cases, is_left) = self.breakable(ExitKind::Switch, None, |this| {
            let check = |case: &ast::Case<'s>| {
                let labels = case.labels.iter().map(|label| this.case_label(label, &subject.ty)).collect();
                let mut body = Vec::new();
                this.body.flow.reachable = before;
                case.body.iter().for_each(|statement| this.statement(statement, &mut body));
                Case { labels, is_default: case.labels.is_empty(), body }
            };
            cases.iter().map(check).collect::<Vec<_>>()
        });
        self.body.flow.reachable |= before && (is_left || !cases.iter().any(|case| case.is_default));
        out.push(Statement::Switch { subject, cases });
    }

    fn case_label(&mut self, label: &ast::Expr<'s>, ty: &Type) -> Expr {
        match (&label.kind, ty) {
            (_, Type::Error) => super::invalid(label.span),
            (ast::ExprKind::Name(name), Type::Enum(id)) => {
                self.enum_literal(*id, name, label.span).unwrap_or_else(|| self.unknown_static(ty, name, label.span))
            }
            _ => match self.expr_as(label, ty) {
                constant @ Expr { kind: ExprKind::Literal(_), .. } => constant,
                _ => self.unsupported(label.span, "a case that is not a literal", "write its value, or use `if`"),
            },
        }
    }

    /// How many loops and switches lie between a `break` or a `continue` and its own.
    fn jump(&mut self, label: Option<ast::Name<'s>>, continues: bool, span: Span) -> u32 {
        let is_target = |exit: &Exit<'_>| {
            let is_named = label.map_or(exit.kind != ExitKind::Block, |label| exit.label == Some(label.text));
            is_named && (!continues || exit.kind == ExitKind::Loop)
        };
        let flow = &mut self.body.flow;
        flow.reachable = false;
        let Some((distance, exit)) = (0..).zip(flow.exits.iter_mut().rev()).find(|(_, exit)| is_target(exit)) else {
            self.error("misplaced", span, "there is no such loop around this", "to leave the action, write `return;`");
            return 0;
        };
        exit.is_used |= !continues;
        distance
    }

    pub(super) fn give(&mut self, value: Option<&ast::Expr<'s>>, span: Span, out: &mut Vec<Statement>) {
        let returns = self.body.flow.returns.clone();
        match (value, &returns) {
            (None, Type::Void | Type::Error) => out.push(Statement::Return(None)),
            (None, _) => drop(self.error("missing-return", span, "this must return a value", "add it after `return`")),
            (Some(_), Type::Void) => drop(self.error("type-mismatch", span, "this can return no value", "remove it")),
            (Some(value), _) => {
                let value = match returns {
                    Type::Primitive(Primitive::Boolean) => self.test(value),
                    _ => self.unguarded(|this| this.value_for(value, Some(&returns))),
                };
                self.give_value(value, out);
            }
        }
        self.body.flow.reachable = false;
    }

    pub(super) fn give_value(&mut self, value: Expr, out: &mut Vec<Statement>) {
        let flow = &mut self.body.flow;
        if value.ty != Type::Null {
            let earlier = flow.returned.as_ref().unwrap_or(&value.ty);
            flow.returned = Some(library::common_type(&self.program.schema, &earlier.boxed(), &value.ty.boxed()));
        }
        let returns = flow.returns.clone();
        out.push(Statement::Return(Some(self.coerce(value, &returns))));
    }
}

fn continues(body: &[Statement]) -> bool {
    let mut found = false;
    body.iter().for_each(|statement| statement.walk(&mut |inner| found |= matches!(inner, Statement::Continue(_))));
    found
}
