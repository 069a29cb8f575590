//! The commonest constraint, in a form that needs no allocation.

use std::sync::OnceLock;

use super::{Expr, ExprKind, Literal, VarId};
use crate::diag::Span;
use crate::value::{Comparison, FieldId, Type, TypeId};

/// `field comparison literal`, on the record that a pattern matches.
///
/// A table is little else, and as expressions these would be a quarter of its memory. Matching and verifying need only
/// the parts, so the expression is built when something asks for it.
#[derive(Clone, Debug)]
pub(crate) struct FieldTest {
    pub(crate) field: FieldId,
    /// The field's type.
    pub(crate) ty: Type,
    pub(crate) comparison: Comparison,
    pub(crate) literal: Literal,
    this: (VarId, TypeId),
    span: Span,
    /// How many bytes the field takes at the start of the span, and the literal at its end.
    lengths: [u16; 2],
    expr: OnceLock<Box<Expr>>,
}

impl FieldTest {
    /// Nothing, unless `value` is a literal of its own type that comes after the field.
    pub(super) fn new(
        this: (VarId, TypeId),
        (field, ty, name): (FieldId, Type, Span),
        comparison: Comparison,
        value: Expr,
    ) -> Option<Self> {
        let ExprKind::Literal(literal) = value.kind else { return None };
        let length = |span: Span| u16::try_from(span.bytes().len()).ok();
        let (span, lengths) = (name.to(value.span), [length(name)?, length(value.span)?]);
        let is_plain = name.bytes().end <= value.span.bytes().start && value.ty == literal.ty();
        is_plain.then(|| Self { field, ty, comparison, literal, this, span, lengths, expr: OnceLock::new() })
    }

    /// The test in this form, if [`Self::expr`] would give it back.
    pub(super) fn of(test: &Expr, this: VarId) -> Option<Self> {
        let ExprKind::Compare(comparison, left, right) = &test.kind else { return None };
        let (ExprKind::Field(record, field), ExprKind::Literal(_)) = (&left.kind, &right.kind) else { return None };
        let (&ExprKind::Var(variable), &Type::Record(owner)) = (&record.kind, &record.ty) else { return None };
        let packed = Self::new((this, owner), (*field, left.ty.clone(), left.span), *comparison, (**right).clone())?;
        (variable == this && record.span == left.span && packed.span == test.span).then_some(packed)
    }

    pub(crate) fn expr(&self) -> &Expr {
        self.expr.get_or_init(|| Box::new(self.to_expr()))
    }

    pub(crate) fn to_expr(&self) -> Expr {
        let (bytes, [name, value]) = (self.span.bytes(), self.lengths.map(usize::from));
        let [name, value] = [bytes.start..bytes.start + name, bytes.end - value..bytes.end]
            .map(|bytes| Span::new(self.span.source(), bytes));
        let record = Expr::new(ExprKind::Var(self.this.0), Type::Record(self.this.1), name);
        let field = Expr::new(ExprKind::Field(record.into(), self.field), self.ty.clone(), name);
        let value = Expr::literal(self.literal.clone(), value);
        Expr::new(ExprKind::Compare(self.comparison, field.into(), value.into()), Type::BOOLEAN, self.span)
    }
}
