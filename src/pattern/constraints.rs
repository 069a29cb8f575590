//! Sorting a pattern's tests into sets, joins and residue.

use super::regions::{Domains, RegionReader};
use super::{FieldMask, Join, Pattern};
use crate::model::{Expr, ExprKind, Place, VarId};
use crate::sets::{Path, Region, ValueSet};
use crate::value::{FieldId, Operator, Type};

/// The tests of one pattern, sorted.
///
/// Sorting reorders them, so a test that can fail never moves ahead of one that may be its guard.
pub(super) struct Constraints {
    slot: VarId,
    pub(super) pattern: Pattern,
    pub(super) joins: Vec<Join>,
    pub(super) residue: Vec<Expr>,
    pub(super) tested: FieldMask,
}

impl Constraints {
    /// `room` is about how many fields will be tested.
    pub(super) fn new(slot: VarId, ty: Type, room: usize) -> Self {
        Self {
            slot,
            pattern: Pattern { ty, region: Region::with_room(room), residue: Vec::new() },
            joins: Vec::new(),
            residue: Vec::new(),
            tested: FieldMask::default(),
        }
    }

    pub(super) fn restrict(&mut self, field: FieldId, values: ValueSet) {
        self.pattern.region.restrict(&Path::of(field), values);
        self.tested.insert(field);
    }

    pub(super) fn add(&mut self, domains: &Domains<'_>, mut test: Expr) {
        if let ExprKind::All(conjuncts) = test.kind {
            return conjuncts.into_iter().for_each(|conjunct| self.add(domains, conjunct));
        }
        let slot = self.slot;
        test.walk(&mut |expr| match field_read(expr) {
            Some((read, field)) if read == slot => self.tested.insert(field),
            _ => {}
        });
        if (RegionReader { domains, slot }).narrow(&mut self.pattern.region, &test) {
            return;
        }
        let may_move = (self.joins.is_empty() && self.residue.is_empty()) || !can_fail(&test, slot);
        if may_move && !reads_earlier(&test, slot) {
            move_slots(&mut test, slot, VarId(0));
            self.pattern.residue.push(test);
        } else if let Some(join) = may_move.then(|| as_join(&test, slot)).flatten() {
            self.joins.push(join);
        } else {
            self.residue.push(test);
        }
    }
}

/// The slot and the field, if the expression reads a field straight from a slot.
pub(super) fn field_read(expr: &Expr) -> Option<(VarId, FieldId)> {
    let ExprKind::Field(record, field) = &expr.kind else { return None };
    Some((slot_of(record)?, *field))
}

/// The slot that the expression is, perhaps cast.
pub(super) fn slot_of(expr: &Expr) -> Option<VarId> {
    let mut record = &expr.kind;
    while let ExprKind::Cast(inner) = record {
        record = &inner.kind;
    }
    if let ExprKind::Var(slot) = record { Some(*slot) } else { None }
}

fn as_join(test: &Expr, slot: VarId) -> Option<Join> {
    let ExprKind::Compare(comparison, left, right) = &test.kind else { return None };
    [(left, *comparison, right), (right, comparison.mirrored(), left)]
        .into_iter()
        .find(|(own, _, other)| reads(own, slot) && !reads_earlier(own, slot) && !reads(other, slot))
        .map(|(own, comparison, other)| Join { own: (**own).clone(), comparison, other: (**other).clone() })
}

fn reads(expr: &Expr, slot: VarId) -> bool {
    expr.contains(|expr| matches!(expr.kind, ExprKind::Var(read) if read == slot))
}

fn reads_earlier(expr: &Expr, slot: VarId) -> bool {
    expr.contains(|expr| matches!(expr.kind, ExprKind::Var(read) if read < slot))
}

/// Renumbers an expression that reads no slot before `from`, so that `from` becomes `to`.
pub(crate) fn move_slots(expr: &mut Expr, from: VarId, to: VarId) {
    if let ExprKind::Var(own) | ExprKind::Assign(Place::Var(own), _) = &mut expr.kind {
        own.0 = own.0 - from.0 + to.0;
    }
    expr.operands_mut(&mut |operand| move_slots(operand, from, to));
}

/// Errs on the side of yes. A matched value is never null, so its fields can always be read.
fn can_fail(expr: &Expr, slot: VarId) -> bool {
    expr.contains(|expr| match &expr.kind {
        ExprKind::Field(record, _) => !matches!(record.kind, ExprKind::Var(read) if read <= slot),
        ExprKind::Convert(operand) => {
            operand.ty.primitive().is_none() || (operand.ty.is_nullable() && !expr.ty.is_nullable())
        }
        ExprKind::Arithmetic(operator, ..) => {
            expr.ty.is_nullable() || matches!(operator, Operator::Divide | Operator::Remainder)
        }
        ExprKind::Negate(_) => expr.ty.is_nullable(),
        ExprKind::Literal(_)
        | ExprKind::Var(_)
        | ExprKind::Global(_)
        | ExprKind::InstanceOf(..)
        | ExprKind::Compare(..)
        | ExprKind::Same(..)
        | ExprKind::Not(_)
        | ExprKind::All(_)
        | ExprKind::Any(_)
        | ExprKind::Conditional(..) => false,
        _ => true,
    })
}
