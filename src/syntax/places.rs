//! Visits every span and spelling in a tree, so that [`shapes`](super::shapes) can move it to other tokens.
//!
//! It knows the nodes that tables are made of, and gives up at any other. A node that the grammar builds by looking at
//! the text, as it does an annotation, must stay among the others.

use super::ast::{
    Binding, Condition, ConditionKind, Declarator, Expr, ExprKind, Link, Member, Name, Pattern, Statement,
    StatementKind, Type,
};
use crate::diag::Span;

/// Is given each span, with the spelling that goes with it if there is one. It may give up too.
pub(super) trait Visit<'s>: FnMut(&mut Span, Option<&mut &'s str>) -> Option<()> {}

impl<'s, F: FnMut(&mut Span, Option<&mut &'s str>) -> Option<()>> Visit<'s> for F {}

pub(super) trait Places<'s> {
    fn places(&mut self, visit: &mut impl Visit<'s>) -> Option<()>;
}

/// Visits each in turn, until one gives up.
macro_rules! each {
    ($visit:ident: $($part:expr),+) => {{
        $($part.places($visit)?;)+
        Some(())
    }};
}

impl<'s, T: Places<'s>> Places<'s> for [T] {
    fn places(&mut self, visit: &mut impl Visit<'s>) -> Option<()> {
        self.iter_mut().try_for_each(|part| part.places(visit))
    }
}

impl<'s> Places<'s> for Name<'s> {
    fn places(&mut self, visit: &mut impl Visit<'s>) -> Option<()> {
        visit(&mut self.span, Some(&mut self.text))
    }
}

impl<'s> Places<'s> for Condition<'s> {
    fn places(&mut self, visit: &mut impl Visit<'s>) -> Option<()> {
        visit(&mut self.span, None)?;
        match &mut self.kind {
            ConditionKind::Pattern(pattern) => pattern.places(visit),
            ConditionKind::Bound(Binding { name, unifies: _ }, inner) => each!(visit: name, inner),
            ConditionKind::And(all) | ConditionKind::Or(all) => all.places(visit),
            ConditionKind::Not(inner) | ConditionKind::Exists(inner) => inner.places(visit),
            ConditionKind::Eval(test) => test.places(visit),
            _ => None,
        }
    }
}

impl<'s> Places<'s> for Pattern<'s> {
    fn places(&mut self, visit: &mut impl Visit<'s>) -> Option<()> {
        let Self { pulls: _, name, positional, constraints, annotations, window, source } = self;
        (annotations.is_empty() && window.is_none() && source.is_none()).then_some(())?;
        each!(visit: name, positional, constraints)
    }
}

impl<'s> Places<'s> for Statement<'s> {
    fn places(&mut self, visit: &mut impl Visit<'s>) -> Option<()> {
        visit(&mut self.span, None)?;
        match &mut self.kind {
            StatementKind::Expr(expr) => expr.places(visit),
            StatementKind::Local(ty, declarators) => each!(visit: ty, declarators),
            StatementKind::Block(body) => body.places(visit),
            StatementKind::If(test, yes, None) => each!(visit: test, yes),
            StatementKind::If(test, yes, Some(no)) => each!(visit: test, yes, no),
            StatementKind::Modify(fact, changes) => each!(visit: fact, changes),
            _ => None,
        }
    }
}

impl<'s> Places<'s> for Declarator<'s> {
    fn places(&mut self, visit: &mut impl Visit<'s>) -> Option<()> {
        let Self { name, dimensions: _, value } = self;
        name.places(visit)?;
        value.iter_mut().try_for_each(|value| value.places(visit))
    }
}

impl<'s> Places<'s> for Expr<'s> {
    fn places(&mut self, visit: &mut impl Visit<'s>) -> Option<()> {
        if let ExprKind::Name(text) | ExprKind::Number(text) | ExprKind::Text(text) = &mut self.kind {
            return visit(&mut self.span, Some(text));
        }
        visit(&mut self.span, None)?;
        match &mut self.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Elided => Some(()),
            ExprKind::Chain(first, links) => each!(visit: first, links),
            ExprKind::Bound(Binding { name, unifies: _ }, value) => each!(visit: name, value),
            ExprKind::Member(member) => member.places(visit),
            ExprKind::Index(left, right) | ExprKind::Assign(left, _, right) => each!(visit: left, right),
            ExprKind::Prefix(_, operand) | ExprKind::Postfix(_, operand) => operand.places(visit),
            ExprKind::Cast(ty, operand) => each!(visit: ty, operand),
            ExprKind::Conditional(parts) => parts.places(visit),
            ExprKind::New(ty, arguments) => each!(visit: ty, arguments),
            ExprKind::List(elements) => elements.places(visit),
            _ => None,
        }
    }
}

impl<'s> Places<'s> for Link<'s> {
    fn places(&mut self, visit: &mut impl Visit<'s>) -> Option<()> {
        let Self { operator: _, operator_span, operand } = self;
        visit(operator_span, None)?;
        operand.places(visit)
    }
}

impl<'s> Places<'s> for Member<'s> {
    fn places(&mut self, visit: &mut impl Visit<'s>) -> Option<()> {
        let Self { target, null_safe: _, name, arguments } = self;
        each!(visit: target.as_mut_slice(), name, arguments.as_deref_mut().unwrap_or_default())
    }
}

impl<'s> Places<'s> for Type<'s> {
    fn places(&mut self, visit: &mut impl Visit<'s>) -> Option<()> {
        let Self { name, arguments, dimensions: _ } = self;
        each!(visit: name, arguments.as_deref_mut().unwrap_or_default())
    }
}
