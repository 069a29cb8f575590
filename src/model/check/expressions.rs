//! The way in for every expression, and literals.

use std::sync::Arc;

use super::operators::all;
use super::{Checker, invalid};
use crate::diag::Span;
use crate::library;
use crate::model::{Expr, ExprKind, Literal};
use crate::syntax::ast::{self, ExprKind as Syntax};
use crate::syntax::literal::{self, Number, NumberError};
use crate::value::Type;

impl<'s> Checker<'s> {
    /// `expected` only guides inference: of lambdas, array initialisers and type arguments.
    pub(super) fn expr(&mut self, expr: &ast::Expr<'s>, expected: Option<&Type>) -> Expr {
        let span = expr.span;
        match &expr.kind {
            Syntax::Null => Expr::literal(Literal::Null, span),
            Syntax::Bool(value) => Expr::literal(Literal::Bool(*value), span),
            Syntax::Number(spelling) => self.number(spelling, false, span),
            Syntax::Text(quoted) => self.quoted(quoted, span),
            Syntax::Name(_) | Syntax::Member(_) => self.null_safe_path(|this| this.named_value(expr, expected)),
            Syntax::Elided => self.elided(span),
            Syntax::Bound(binding, value) => self.bound_value(*binding, value),
            Syntax::Index(target, key) => self.index(target, key, span),
            Syntax::InlineCast(target, name) => self.null_safe_path(|this| this.inline_cast(target, *name, span)),
            Syntax::Grouped(target, tests) => self.grouped(target, tests, span),
            Syntax::Prefix(operator, operand) => self.prefix(*operator, operand, span),
            Syntax::Postfix(operator, place) => self.postfix(*operator, place, span),
            Syntax::Chain(first, links) => self.chain(first, links, span),
            Syntax::Assign(place, operator, value) => self.assignment(place, *operator, value, span),
            _ => self.rarer_expr(expr, expected),
        }
    }

    /// Kept apart so that the frame of [`Self::expr`], which recursion repeats, stays small.
    fn rarer_expr(&mut self, expr: &ast::Expr<'s>, expected: Option<&Type>) -> Expr {
        let span = expr.span;
        match &expr.kind {
            Syntax::Cast(ty, operand) => {
                let ty = self.value_type(ty);
                let operand = self.value_for(operand, Some(&ty));
                self.cast(operand, ty, span)
            }
            Syntax::Conditional(parts) => self.conditional(parts, expected, span),
            Syntax::New(ty, arguments) => self.new_object(ty, arguments, expected, span),
            Syntax::NewArray(ty, lengths) => self.new_array(ty, lengths, span),
            Syntax::Array(ty, elements) => self.array(ty.as_deref(), elements, expected, span),
            Syntax::List(elements) => self.list(elements, expected, span),
            Syntax::With(subject, changes) => self.with(subject, changes, span),
            Syntax::Map(entries) => self.map(entries, span),
            Syntax::Lambda(..) | Syntax::Reference(..) => self.lambda(expr, expected).0,
            Syntax::Opaque(what) => {
                self.unsupported(span, what, "write a lambda, a function or plain patterns instead")
            }
            _ => {
                self.body.is_damaged = true;
                invalid(span)
            }
        }
    }

    /// An expression that is not `void`.
    pub(super) fn value(&mut self, expr: &ast::Expr<'s>) -> Expr {
        self.value_for(expr, None)
    }

    pub(super) fn value_for(&mut self, expr: &ast::Expr<'s>, expected: Option<&Type>) -> Expr {
        let value = if self.infers() { self.excusable(expr, expected) } else { self.expr(expr, expected) };
        if value.ty != Type::Void {
            return value;
        }
        self.error("type-mismatch", value.span, "this call gives no value", "make it a statement of its own")
    }

    /// An expression that is assigned, passed or returned as this type.
    pub(super) fn expr_as(&mut self, expr: &ast::Expr<'s>, ty: &Type) -> Expr {
        let value = self.value_for(expr, Some(ty));
        self.coerce(value, ty)
    }

    /// A `boolean` expression, behind the guards that it needs. A binding alone is no test, and so holds.
    pub(super) fn test(&mut self, expr: &ast::Expr<'s>) -> Expr {
        let outer = self.body.guards.len();
        let value = self.value(expr);
        let test = match expr.kind {
            Syntax::Bound(..) => Expr::literal(Literal::Bool(true), expr.span),
            _ => self.coerce(value, &Type::BOOLEAN),
        };
        if self.body.guards.len() == outer {
            return test;
        }
        all(self.body.guards.drain(outer..).chain([test]).collect(), expr.span)
    }

    /// Checks an expression that belongs to no test, and so has nowhere to put guards.
    pub(super) fn unguarded(&mut self, check: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let outer = self.body.guards.len();
        let value = check(self);
        match self.body.guards.split_off(outer).first() {
            Some(guard) => self.unsupported(guard.span, "`!.` or `#` outside a constraint", "test the value first"),
            None => value,
        }
    }

    /// A copy of an operand that sugar needs more than once. Large ones are refused, since copies of copies double.
    pub(super) fn repeat(&mut self, operand: &Expr) -> Expr {
        const LARGEST: usize = 500;
        let mut size = 0;
        operand.walk(&mut |_| size += 1);
        if size <= LARGEST {
            return operand.clone();
        }
        let span = operand.span;
        self.error("too-large", span, "this operand is too involved to be tested many times", "move it into a function")
    }

    pub(super) fn number(&mut self, spelling: &str, negative: bool, span: Span) -> Expr {
        match literal::number(spelling, negative) {
            _ if let Some(digits) =
                spelling.strip_suffix('I').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit())) =>
            {
                let number = self.number(&format!("{digits}B"), negative, span);
                self.big_integer(number)
            }
            Ok(number) => Expr::literal(number_literal(number), span),
            Err(NumberError::NeedsLong(value)) if !self.in_java() => Expr::literal(Literal::Long(value), span),
            Err(NumberError::NeedsLong(_)) => {
                self.error("bad-literal", span, "this number is too large for an `int`", "add the suffix `L`")
            }
            Err(NumberError::OutOfRange) => {
                self.error("bad-literal", span, "this number is out of range", "for a `BigDecimal`, add the suffix `B`")
            }
            Err(NumberError::Malformed) => self.error(
                "bad-literal",
                span,
                "this is not a number",
                "write one such as `12`, `12L`, `1.5` or `1.5B`",
            ),
        }
    }

    fn quoted(&mut self, quoted: &str, span: Span) -> Expr {
        let text = match literal::unquote(quoted) {
            Ok(text) => text,
            Err(escape) => {
                let help = format!("for a backslash, write two: `\\\\{escape}`");
                return self.error("bad-literal", span, format!("`\\{escape}` is not an escape"), help);
            }
        };
        if quoted.starts_with('"') || !self.in_java() {
            return Expr::literal(Literal::String(self.shared_text(&text)), span);
        }
        match text.encode_utf16().collect::<Vec<_>>()[..] {
            [unit] => Expr::literal(Literal::Char(unit), span),
            // Java refuses this, but Drools makes a string of it.
            _ => Expr::literal(Literal::String(text.into()), span),
        }
    }

    fn shared_text(&mut self, text: &str) -> Arc<str> {
        self.texts.get(text).cloned().unwrap_or_else(|| {
            let text = Arc::from(text);
            self.texts.insert(Arc::clone(&text));
            text
        })
    }

    fn conditional(&mut self, [test, yes, no]: &[ast::Expr<'s>; 3], expected: Option<&Type>, span: Span) -> Expr {
        let (test, yes, no) = (self.test(test), self.value_for(yes, expected), self.value_for(no, expected));
        let narrower = |literal: &Expr, other: &Expr| other.ty.primitive().filter(|_| holds(&other.ty, literal));
        let ty = match narrower(&yes, &no).or_else(|| narrower(&no, &yes)) {
            Some(primitive) => Type::Primitive(primitive),
            None => library::common_type(&self.program.schema, &yes.ty, &no.ty),
        };
        let (yes, no) = (self.convert(yes, ty.clone()), self.convert(no, ty.clone()));
        Expr::new(ExprKind::Conditional(test.into(), yes.into(), no.into()), ty, span)
    }

    fn index(&mut self, target: &ast::Expr<'s>, key: &ast::Expr<'s>, span: Span) -> Expr {
        let (target, key) = (self.value(target), self.value(key));
        self.element(target, key, span)
    }

    pub(super) fn element(&mut self, target: Expr, key: Expr, span: Span) -> Expr {
        if self.infers()
            && let Some(inferred) = self.inferred_element(&target, &key, span)
        {
            return inferred;
        }
        match library::index(&target.ty) {
            Some(overload) => self.apply(&overload, Some(target), vec![key], span),
            None if target.ty == Type::Error => target,
            None => {
                let message = format!("`{}` cannot be indexed", self.show(&target.ty));
                self.error("type-mismatch", span, message, "cast it to a `List`, a `Map` or an array")
            }
        }
    }

    /// `a#B` holds only if `a` is a `B`.
    pub(super) fn inline_cast(&mut self, target: &ast::Expr<'s>, name: ast::Name<'s>, span: Span) -> Expr {
        let (target, ty) = (self.value(target), self.named_type(name).boxed());
        self.body.safe_steps.casts = true;
        let target = self.guarded_target(target, |this, tested| this.instance_of(tested, ty.clone(), span));
        self.cast(target, ty, span)
    }

    pub(super) fn guard(&mut self, guard: Expr) {
        if !self.in_java() {
            self.body.guards.push(guard);
        } else {
            self.unsupported(guard.span, "`!.` or `#` in Java", "test the value first, or add `dialect \"mvel\"`");
        }
    }

    fn grouped(&mut self, target: &ast::Expr<'s>, tests: &[ast::Expr<'s>], span: Span) -> Expr {
        let target = self.value(target);
        let this = self.repeat(&target);
        all(self.within(this, |checker| tests.iter().map(|test| checker.test(test)).collect()), span)
    }
}

pub(super) fn number_literal(number: Number) -> Literal {
    match number {
        Number::Int(value) => Literal::Int(value),
        Number::Long(value) => Literal::Long(value),
        Number::Float(value) => Literal::Float(value.to_bits()),
        Number::Double(value) => Literal::Double(value.to_bits()),
        Number::Decimal(value) => Literal::decimal(value),
    }
}

/// Whether the value is an `int` constant that this narrower type can hold, which Java converts without a cast.
pub(super) fn holds(ty: &Type, value: &Expr) -> bool {
    use crate::value::Primitive::{Byte, Char, Short};
    let ExprKind::Literal(Literal::Int(value)) = value.kind else { return false };
    match ty.primitive() {
        Some(Byte) => i8::try_from(value).is_ok(),
        Some(Short) => i16::try_from(value).is_ok(),
        Some(Char) => u16::try_from(value).is_ok(),
        _ => false,
    }
}
