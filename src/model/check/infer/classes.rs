//! Where classes that are there in Java source meet classes that are not.

use super::super::Checker;
use super::super::calls::Operand;
use crate::diag::{Diagnostic, Severity, Span, nearest};
use crate::model::Expr;
use crate::value::Type;

impl<'s> Checker<'s> {
    /// The type for a name that a Java signature uses and no source defines. No rule needs it for being named there.
    pub(in crate::model::check) fn missing_class(&mut self, name: &str, span: Span) -> Option<Type> {
        self.inference.is_on.then(|| {
            let ledger = std::mem::take(&mut self.inference.ledger);
            let ty = self.inferred_class(&self.qualify(name), span);
            self.inference.ledger = ledger;
            ty
        })
    }

    /// A call of a method that a class may inherit from one that is missing.
    pub(in crate::model::check) fn inherited_call(
        &mut self,
        target: &Expr,
        name: &str,
        operands: Vec<Operand<'_, 's>>,
        span: Span,
    ) -> Expr {
        self.mark_open(span);
        self.unknown_method_call(target.clone(), name, operands, span)
    }

    /// Whether a bare name that means nothing must be a slip for a member of the type that a pattern matches.
    pub(in crate::model::check) fn is_slip_for_member(&self, name: &str) -> bool {
        let is_near = |ty: &Type| nearest(name, self.property_names(ty).iter().map(String::as_str)).is_some();
        let is_likely = |this: &Expr| match self.class_behind(&this.ty) {
            Some(class) => self.classes().is_complete(class),
            None => self.is_declared_in_full(&this.ty) && is_near(&this.ty),
        };
        self.body.this.as_ref().is_some_and(is_likely)
            && name.starts_with(char::is_lowercase)
            && !name.contains('.')
            && self.member_owners(name).next().is_none()
    }

    fn is_declared_in_full(&self, ty: &Type) -> bool {
        let schema = &self.program.schema;
        let is_closed = |id| schema[id].span.is_some() && self.open_node(&Type::Record(id)).is_none();
        matches!(ty, &Type::Record(id) if schema.ancestry(id).all(is_closed))
    }

    /// Follows up the error that a member is unknown. Where other classes are missing, such an error is let pass; but a
    /// class that is here in full surely lacks the member, and one that inherits from a missing class may well have it.
    pub(in crate::model::check) fn judge_unknown_member(&mut self, ty: &Type, span: Span) {
        let class = self.class_behind(ty);
        if !self.infers() || (class.is_none() && !self.is_declared_in_full(ty)) {
            return;
        }
        if class.is_some_and(|class| !self.classes().is_complete(class)) {
            self.mark_open(span);
        } else if let Some(error) = self.diagnostics.last().filter(|last| last.span == span && self.is_open(span)) {
            // A name that means nothing at all is warned of anyway.
            let warning = Diagnostic { severity: Severity::Warning, ..error.clone() };
            self.diagnostics.extend(Some(warning).filter(|warning| warning.code != "unknown-name"));
        }
    }
}
