//! `modify` and `update`, and which fields they count as changed.
//!
//! Drools decides that from the action's text, and so does this. `update($a)` changes the fields written through `$a`
//! before it, and `modify($a)` those written through `$a` anywhere in the action. Changing the object in a field, as in
//! `$a.getTags().add(x)`, counts as writing the field. If none is written, everything counts.

use super::Checker;
use crate::diag::Span;
use crate::model::{Changed, Expr, ExprKind, Statement};
use crate::syntax::ast;
use crate::value::Type;

impl<'s> Checker<'s> {
    /// Notes that this place, or the object in it, is changed.
    pub(super) fn note_write(&mut self, mut place: &Expr) {
        let mut outermost = None;
        loop {
            match &place.kind {
                ExprKind::Field(record, field) => (place, outermost) = (record, Some(*field)),
                ExprKind::Cast(operand) => place = operand,
                ExprKind::Library(builtin, operands) if builtin.has_receiver => place = &operands[0],
                ExprKind::Var(variable) => {
                    let Some(field) = outermost else { return };
                    let fields = self.body.writes.entry(*variable).or_default();
                    return fields
                        .binary_search(&field)
                        .err()
                        .into_iter()
                        .for_each(|place| fields.insert(place, field));
                }
                _ => return,
            }
        }
    }

    fn changed(&self, fact: &Expr) -> Changed {
        match &fact.kind {
            ExprKind::Var(variable) => {
                self.body.writes.get(variable).cloned().map_or(Changed::Everything, Changed::Fields)
            }
            ExprKind::Cast(operand) => self.changed(operand),
            _ => Changed::Everything,
        }
    }

    pub(super) fn update(&mut self, fact: &ast::Expr<'s>, span: Span) -> Statement {
        let fact = self.fact(fact, "update");
        Statement::Modify { changed: self.changed(&fact), fact, body: Vec::new(), span }
    }

    pub(super) fn modify(
        &mut self,
        fact: &ast::Expr<'s>,
        changes: &[ast::Expr<'s>],
        span: Span,
        out: &mut Vec<Statement>,
    ) {
        let fact = self.fact(fact, "modify");
        let (fact, body) = self.changes(fact, changes, out);
        // As in Drools, an empty block tells the network nothing.
        if !body.is_empty() {
            out.push(Statement::Modify { changed: self.changed(&fact), fact, body, span });
        }
    }

    /// Checks the block of `modify` or `with`, and returns a variable that holds its subject.
    pub(super) fn changes(
        &mut self,
        mut subject: Expr,
        changes: &[ast::Expr<'s>],
        out: &mut Vec<Statement>,
    ) -> (Expr, Vec<Expr>) {
        if !matches!(subject.kind, ExprKind::Var(_)) {
            let mut steps = Vec::new();
            subject = self.stored(subject, &mut steps);
            out.extend(steps.into_iter().map(Statement::Expr));
        }
        let body = self.within(subject.clone(), |this| changes.iter().map(|change| this.effect(change)).collect());
        (subject, body)
    }

    /// The operand of a request to the engine.
    pub(super) fn fact(&mut self, fact: &ast::Expr<'s>, request: &str) -> Expr {
        let fact = self.value(fact);
        self.require_action(request, fact.span);
        if fact.ty == Type::Null {
            return self.error("type-mismatch", fact.span, "null cannot be a fact", "give an object");
        }
        fact
    }

    /// Gives each `modify` its fields, now that the whole action has been seen.
    pub(super) fn complete_changes(&self, action: &mut [Statement]) {
        for statement in action {
            statement.walk_mut(&mut |statement| match statement {
                Statement::Modify { fact, body, changed, .. } if !body.is_empty() => *changed = self.changed(fact),
                _ => {}
            });
        }
    }
}
