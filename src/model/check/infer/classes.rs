//! Where classes that are there in Java source meet classes that are not.

use super::super::Checker;
use super::super::calls::Operand;
use crate::diag::{Diagnostic, Severity, Span};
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

    /// Whether a bare name that means nothing can only be a slip for a member of the class that a pattern matches.
    pub(in crate::model::check) fn is_slip_for_member(&self, name: &str) -> bool {
        let matched = self.body.this.as_ref().and_then(|this| self.class_behind(&this.ty));
        matched.is_some_and(|class| self.classes().is_complete(class))
            && name.starts_with(char::is_lowercase)
            && !name.contains('.')
            && self.member_owners(name).next().is_none()
    }

    /// Follows up the error that a member is unknown. Where other classes are missing, such an error is let pass; but a
    /// class that is here in full surely lacks the member, and one that inherits from a missing class may well have it.
    pub(in crate::model::check) fn judge_unknown_member(&mut self, ty: &Type, span: Span) {
        let Some(class) = self.class_behind(ty).filter(|_| self.infers()) else { return };
        if !self.classes().is_complete(class) {
            self.mark_open(span);
        } else if let Some(error) = self.diagnostics.last().filter(|last| last.span == span && self.is_open(span)) {
            // A name that means nothing at all is warned of anyway.
            let warning = Diagnostic { severity: Severity::Warning, ..error.clone() };
            self.diagnostics.extend(Some(warning).filter(|warning| warning.code != "unknown-name"));
        }
    }
}
