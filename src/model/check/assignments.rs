//! Assignment, compound assignment, `++` and `--`.
//!
//! A place is first checked as if it were read. The shape of that read then says how to write it.

use super::operators::sequence;
use super::{Checker, invalid};
use crate::diag::Span;
use crate::library;
use crate::model::{Expr, ExprKind, Literal, Place};
use crate::syntax::ast;
use crate::value::{Operator, Type};

impl<'s> Checker<'s> {
    pub(super) fn assignment(
        &mut self,
        place: &ast::Expr<'s>,
        operator: Option<Operator>,
        value: &ast::Expr<'s>,
        span: Span,
    ) -> Expr {
        let mut place = self.place(place);
        let value = self.value_for(value, Some(&place.ty));
        let Some(operator) = operator else { return self.store(place, value, span) };
        let steps = self.pin(&mut place);
        let result = self.combined(place.clone(), operator, value, span);
        sequence(steps, self.store(place, result, span), span)
    }

    /// `++a` or `--a`.
    pub(super) fn step(&mut self, operator: Operator, place: &ast::Expr<'s>, span: Span) -> Expr {
        let mut place = self.place(place);
        let steps = self.pin(&mut place);
        let result = self.stepped(place.clone(), operator, span);
        sequence(steps, self.store(place, result, span), span)
    }

    pub(super) fn postfix(&mut self, operator: Operator, place: &ast::Expr<'s>, span: Span) -> Expr {
        let mut place = self.place(place);
        let mut steps = self.pin(&mut place);
        let before = self.stored(place.clone(), &mut steps);
        let result = self.stepped(before.clone(), operator, span);
        steps.push(self.store(place, result, span));
        sequence(steps, before, span)
    }

    /// In `modify`, a bare name that is assigned to is a field even if a variable has that name.
    fn place(&mut self, place: &ast::Expr<'s>) -> Expr {
        if let (ast::ExprKind::Name(text), Some(this)) = (&place.kind, self.body.this.clone())
            && let Ok(field) = self.property(this, ast::Name { text, span: place.span }, place.span)
        {
            return field;
        }
        let read = self.value(place);
        match &place.kind {
            ast::ExprKind::Name(_) | ast::ExprKind::Index(..) => read,
            ast::ExprKind::Member(member) if member.arguments.is_none() => read,
            _ => self.unassignable(&read),
        }
    }

    /// Moves the operands of a place into variables, so that it can be both read and written with no effect repeated.
    fn pin(&mut self, place: &mut Expr) -> Vec<Expr> {
        if let ExprKind::Cast(element) = &mut place.kind {
            return self.pin(element);
        }
        let mut steps = Vec::new();
        place.operands_mut(&mut |operand| {
            if !matches!(operand.kind, ExprKind::Var(_) | ExprKind::Literal(_)) {
                self.note_write(operand);
                *operand = self.stored(std::mem::replace(operand, invalid(operand.span)), &mut steps);
            }
        });
        steps
    }

    fn stepped(&mut self, value: Expr, operator: Operator, span: Span) -> Expr {
        if value.ty == Type::String {
            return self.mismatch(&value, &Type::INT);
        }
        self.combined(value, operator, Expr::literal(Literal::Int(1), span), span)
    }

    /// Applies the operator, and narrows a number back to the type that it came from.
    fn combined(&mut self, current: Expr, operator: Operator, operand: Expr, span: Span) -> Expr {
        let (ty, is_untyped) = (current.ty.clone(), self.is_untyped(&current));
        let result = self.arithmetic(operator, current, operand, span);
        if ty.primitive().is_some() && result.ty != Type::String && !is_untyped {
            self.convert(result, ty)
        } else {
            result
        }
    }

    /// Writes the value to where `place` reads from.
    pub(super) fn store(&mut self, place: Expr, value: Expr, span: Span) -> Expr {
        if self.in_condition() && !self.body.flow.in_lambda {
            return self.error("assignment", span, "a condition cannot assign", "to compare, write `==`");
        }
        if let Some(call) = self.class_store(&place, &value, span) {
            return call;
        }
        if let ExprKind::Var(variable) = place.kind
            && self.widens(variable, &value)
        {
            return invalid(span);
        }
        let (value, ty) = (self.coerce(value, &place.ty), place.ty.clone());
        self.note_write(&place);
        let kind = match place.kind {
            ExprKind::Var(variable) => ExprKind::Assign(Place::Var(variable), value.into()),
            ExprKind::Field(record, field) => ExprKind::Assign(Place::Field(record, field), value.into()),
            ExprKind::Cast(element) => return self.store_element(*element, value, span),
            _ => return self.store_element(place, value, span),
        };
        Expr::new(kind, ty, span)
    }

    fn store_element(&mut self, place: Expr, value: Expr, span: Span) -> Expr {
        if let ExprKind::Library(builtin, operands) = &place.kind
            && let [container, key] = &operands[..]
            && library::index(&container.ty).is_some_and(|index| index.builtin == **builtin)
            && let Some(store) = library::store(&container.ty)
        {
            return self.apply(&store, Some(container.clone()), vec![key.clone(), value], span);
        }
        self.unassignable(&place)
    }

    #[cold]
    fn unassignable(&mut self, place: &Expr) -> Expr {
        let help = match place.kind {
            _ if place.ty == Type::Error => return invalid(place.span),
            _ if self.in_condition() => "to compare, write `==`",
            ExprKind::Global(_) => "only the host sets a global; change the object that it holds, or use a fact",
            _ => "assign to a variable, to a field of a declared type, or to an item of an array",
        };
        self.error("assignment", place.span, "this cannot be assigned to", help)
    }
}
