//! What an action does to facts, as a flat list of guarded steps.
//!
//! It has no locals: every expression reads the slots of the match, as they were before the action ran.

use crate::diag::Span;
use crate::model::{Expr, ExprKind, VarId};
use crate::pattern::FieldMask;
use crate::value::FieldId;

#[derive(Debug, Default)]
pub(super) struct Action {
    pub(super) steps: Vec<Step>,
    /// Whether it also prints, moves the focus or the like.
    pub(super) does_more: bool,
    /// Whether it changes a collection or another library object.
    pub(super) mutates: bool,
}

#[derive(Debug)]
pub(super) struct Step {
    /// All must hold for the step to run.
    pub(super) guard: Vec<Expr>,
    /// The object that is written, announced or deleted; or what is inserted, as a `New` with every field if it is new.
    pub(super) target: Expr,
    pub(super) deed: Deed,
}

#[derive(Debug)]
pub(super) enum Deed {
    Write(FieldId, Expr),
    /// `modify` or `update` tells the network.
    Announce(FieldMask),
    Delete,
    Insert,
}

impl Step {
    pub(super) fn is_on(&self, slot: VarId) -> bool {
        self.target.kind == ExprKind::Var(slot)
    }

    /// The text that says most about when it runs and what it does.
    pub(super) fn span(&self) -> Span {
        match (&self.deed, self.guard.first()) {
            (_, Some(guard)) => guard.span,
            (Deed::Write(_, value), _) => value.span,
            _ => self.target.span,
        }
    }

    /// Whether it writes a value that depends on the one that it replaces.
    pub(super) fn reads_own_field(&self) -> bool {
        let Deed::Write(field, value) = &self.deed else { return false };
        value.contains(
            |expr| matches!(&expr.kind, ExprKind::Field(of, read) if read == field && of.kind == self.target.kind),
        )
    }
}

impl Action {
    pub(super) fn writes(&self) -> impl Iterator<Item = (&Step, FieldId, &Expr)> {
        self.steps.iter().filter_map(|step| match &step.deed {
            Deed::Write(field, value) => Some((step, *field, value)),
            _ => None,
        })
    }

    pub(super) fn inserts(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| matches!(step.deed, Deed::Insert))
    }

    pub(super) fn deletes(&self, slot: VarId) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(move |step| matches!(step.deed, Deed::Delete) && step.is_on(slot))
    }

    pub(super) fn only_inserts(&self) -> bool {
        !self.steps.is_empty() && !self.does_more && self.inserts().count() == self.steps.len()
    }
}
