//! Logic, arithmetic and chains of operators.

use super::{Checker, invalid};
use crate::diag::Span;
use crate::library;
use crate::model::{Expr, ExprKind, Literal, Place};
use crate::syntax::MAX_RUN;
use crate::syntax::ast::{self, Infix, Prefix};
use crate::value::{Operator, Primitive, Type};

impl<'s> Checker<'s> {
    pub(super) fn chain(&mut self, first: &ast::Expr<'s>, links: &[ast::Link<'s>], span: Span) -> Expr {
        match links[0].operator {
            operator @ (Infix::And | Infix::Or) => {
                let operands = std::iter::once(first).chain(links.iter().map(|link| &link.operand));
                let tests = self.abbreviable(|this| operands.map(|operand| this.test(operand)).collect());
                if operator == Infix::And { all(tests, span) } else { any(tests, span) }
            }
            Infix::Restrict => self.restricted(first, links),
            _ => self.left_fold(first, links, span),
        }
    }

    /// A long chain would make a deep tree, so after each run of operators its value so far goes into a variable.
    fn left_fold(&mut self, first: &ast::Expr<'s>, links: &[ast::Link<'s>], span: Span) -> Expr {
        let first_guard = self.body.guards.len();
        let (mut left, mut steps) = (self.value(first), Vec::new());
        for (place, link) in links.iter().enumerate() {
            if place > 0 && place % MAX_RUN == 0 && !matches!(left.kind, ExprKind::Concat(_) | ExprKind::Literal(_)) {
                left = self.stored(left, &mut steps);
            }
            let span = first.span.to(link.operand.span);
            left = match link.operator {
                Infix::Arithmetic(operator) => {
                    let right = self.value(&link.operand);
                    self.arithmetic(operator, left, right, span)
                }
                _ => self.relation(left, first_guard, link, span),
            };
        }
        sequence(steps, left, span)
    }

    /// Adds a step that keeps the value in a new variable, and returns that variable.
    pub(super) fn stored(&mut self, value: Expr, steps: &mut Vec<Expr>) -> Expr {
        let (ty, span) = (value.ty.clone(), value.span);
        let variable = self.temporary(ty.clone(), span);
        steps.push(Expr::new(ExprKind::Assign(Place::Var(variable), value.into()), ty, span));
        self.read(variable, span)
    }

    pub(super) fn arithmetic(&mut self, operator: Operator, left: Expr, right: Expr, span: Span) -> Expr {
        if left.ty == Type::Error || right.ty == Type::Error {
            return invalid(span);
        }
        if self.infers()
            && let Some(inferred) = self.inferred_arithmetic(operator, [&left, &right], span)
        {
            return inferred;
        }
        if operator == Operator::Add && (left.ty == Type::String || right.ty == Type::String) {
            return concat(self.printable(left), self.printable(right), span);
        }
        let Some(ty) = arithmetic_type(operator, &left.ty, &right.ty) else {
            let late = self.late_arithmetic(operator, [&left, &right], span);
            if let Some(result) = late.or_else(|| self.big_arithmetic(operator, [&left, &right], span)) {
                return result;
            }
            return self.inapplicable(&format!("`{}` and `{}`", self.show(&left.ty), self.show(&right.ty)), span);
        };
        let (left, right) = (self.convert(left, ty.clone()), self.convert(right, ty.clone()));
        self.calculator.fold(Expr::new(ExprKind::Arithmetic(operator, left.into(), right.into()), ty, span))
    }

    #[cold]
    fn inapplicable(&mut self, operands: &str, span: Span) -> Expr {
        let message = format!("this operator does not apply to {operands}");
        self.error("type-mismatch", span, message, "cast or convert to a type that it takes")
    }

    pub(super) fn prefix(&mut self, operator: Prefix, operand: &ast::Expr<'s>, span: Span) -> Expr {
        match (operator, &operand.kind) {
            (Prefix::Not, _) => Expr { span, ..not(self.test(operand)) },
            (Prefix::Step(operator), _) => self.step(operator, operand, span),
            (Prefix::Minus, ast::ExprKind::Number(spelling)) => self.number(spelling, true, span),
            _ => {
                let operand = self.value(operand);
                self.signed(operator, operand, span)
            }
        }
    }

    fn signed(&mut self, operator: Prefix, operand: Expr, span: Span) -> Expr {
        if operator == Prefix::Complement {
            return self.arithmetic(Operator::Xor, operand, Expr::literal(Literal::Int(-1), span), span);
        }
        let operand = if self.is_inferred(&operand.ty) { self.inferred_number(operand) } else { operand };
        let Some(ty) = library::promote(&operand.ty, &operand.ty) else {
            return self.inapplicable(&format!("`{}`", self.show(&operand.ty)), span);
        };
        let operand = self.convert(operand, ty.clone());
        if operator == Prefix::Plus {
            return operand;
        }
        self.calculator.fold(Expr::new(ExprKind::Negate(operand.into()), ty, span))
    }
}

fn arithmetic_type(operator: Operator, left: &Type, right: &Type) -> Option<Type> {
    let whole = |ty: Option<Type>| ty.filter(|ty| *ty == Type::INT || *ty == Type::LONG);
    let is_boolean = |ty: &Type| ty.primitive() == Some(Primitive::Boolean);
    match operator {
        Operator::And | Operator::Or | Operator::Xor if is_boolean(left) && is_boolean(right) => Some(Type::BOOLEAN),
        Operator::And | Operator::Or | Operator::Xor => whole(library::promote(left, right)),
        Operator::ShiftLeft | Operator::ShiftRight | Operator::ShiftRightUnsigned => {
            whole(library::promote(right, right)).and(whole(library::promote(left, left)))
        }
        _ => library::promote(left, right),
    }
}

pub(super) fn concat(left: Expr, right: Expr, span: Span) -> Expr {
    let kind = match (left, &right.kind) {
        (Expr { kind: ExprKind::Concat(mut parts), .. }, _) => {
            parts.push(right);
            ExprKind::Concat(parts)
        }
        // Only short ones, since each join copies all that came before.
        (Expr { kind: ExprKind::Literal(Literal::String(start)), .. }, ExprKind::Literal(Literal::String(end)))
            if start.len() < 1000 =>
        {
            ExprKind::Literal(Literal::String(format!("{start}{end}").into()))
        }
        (left, _) => ExprKind::Concat(vec![left, right]),
    };
    Expr::new(kind, Type::String, span)
}

/// The value, after any steps that prepare it.
pub(super) fn sequence(mut steps: Vec<Expr>, value: Expr, span: Span) -> Expr {
    if steps.is_empty() {
        return value;
    }
    let ty = value.ty.clone();
    steps.push(value);
    Expr::new(ExprKind::Sequence(steps), ty, span)
}

pub(super) fn not(test: Expr) -> Expr {
    let span = test.span;
    match test.kind {
        ExprKind::Literal(Literal::Bool(value)) => Expr::literal(Literal::Bool(!value), span),
        _ => Expr::new(ExprKind::Not(test.into()), Type::BOOLEAN, span),
    }
}

pub(super) fn all(tests: Vec<Expr>, span: Span) -> Expr {
    junction(ExprKind::All, true, tests, span)
}

pub(super) fn any(tests: Vec<Expr>, span: Span) -> Expr {
    junction(ExprKind::Any, false, tests, span)
}

fn junction(join: fn(Vec<Expr>) -> ExprKind, neutral: bool, mut tests: Vec<Expr>, span: Span) -> Expr {
    tests.retain(|test| test.kind != ExprKind::Literal(Literal::Bool(neutral)));
    match <[_; 1]>::try_from(tests) {
        Ok([only]) => only,
        Err(tests) if tests.is_empty() => Expr::literal(Literal::Bool(neutral), span),
        Err(tests) => Expr::new(join(tests), Type::BOOLEAN, span),
    }
}
