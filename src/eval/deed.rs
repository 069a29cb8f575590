//! Actions that only insert, modify and delete, which most do.
//!
//! Such an action needs no variables, since it can read the match where it lies, and no requests, since nothing in it
//! can tell when they are carried out. So it is a list of deeds, which its session does itself.

use super::{Compiler, Machine, Operand};
use crate::model::{Effect, Expr, ExprKind, Place, Statement, VarId};
use crate::pattern::FieldMask;
use crate::value::{Fault, FieldId, RecordId, Type, TypeId};

pub(crate) enum Deed {
    Insert(Novelty),
    InsertLogical(Novelty),
    /// Of the fact in a slot.
    Delete(VarId),
    Modify(VarId, Writes, FieldMask),
}

/// A record to be made.
pub(crate) struct Novelty {
    pub(crate) ty: TypeId,
    writes: Writes,
    /// Whether every field is written, and none has a default to compute.
    is_whole: bool,
}

pub(crate) struct Writes(Box<[(FieldId, Operand)]>);

impl Novelty {
    #[inline(always)]
    pub(crate) fn make(&self, machine: &mut Machine) -> Result<RecordId, Fault> {
        let record = match self.is_whole {
            true => machine.heap.unfilled_record(self.ty, self.writes.0.len()),
            false => machine.blank(self.ty)?,
        };
        self.writes.apply(machine, record).map(|()| record)
    }
}

impl Writes {
    #[inline(always)]
    pub(crate) fn apply(&self, machine: &mut Machine, record: RecordId) -> Result<(), Fault> {
        for (field, operand) in &self.0 {
            match operand.peek(machine) {
                Some(&value) => machine.heap.set_field(record, *field, value),
                None => write_computed(machine, record, *field, operand)?,
            }
        }
        Ok(())
    }
}

#[inline(never)]
fn write_computed(machine: &mut Machine, record: RecordId, field: FieldId, operand: &Operand) -> Result<(), Fault> {
    operand.get(machine).map(|value| machine.heap.set_field(record, field, value))
}

/// Translates the statements of one action, in order.
struct Scribe<'a, 'b> {
    compiler: &'b mut Compiler<'a>,
    /// By variable, what it stands for in the match.
    bindings: &'a [Option<Expr>],
    /// A variable keeps the value that its field had, so it cannot be read from the match after one of these.
    written: Vec<FieldId>,
    has_supported: bool,
}

impl<'a> Compiler<'a> {
    /// The deeds of an action, if it consists of nothing else.
    pub(crate) fn deeds(&mut self, action: &[Statement], bindings: &'a [Option<Expr>]) -> Option<Box<[Deed]>> {
        self.bindings = Some(bindings);
        let mut scribe = Scribe { compiler: self, bindings, written: Vec::new(), has_supported: false };
        let deeds = all(action.iter().map(|statement| scribe.deed(statement)));
        self.bindings = None;
        deeds
    }
}

/// The items, if none is missing. `collect` would make room for more, and then give that back.
fn all<T>(items: impl ExactSizeIterator<Item = Option<T>>) -> Option<Box<[T]>> {
    let mut all = Vec::with_capacity(items.len());
    for item in items {
        all.push(item?);
    }
    Some(all.into())
}

impl Scribe<'_, '_> {
    fn deed(&mut self, statement: &Statement) -> Option<Deed> {
        match statement {
            Statement::Expr(Expr { kind: ExprKind::Effect(effect, operands), .. }) => match (effect, &operands[..]) {
                (Effect::Insert, [fact]) => self.novelty(fact).map(Deed::Insert),
                (Effect::InsertLogical, [fact]) => {
                    self.has_supported = true;
                    self.novelty(fact).map(Deed::InsertLogical)
                }
                (Effect::Delete, [fact]) => self.slot(fact).map(Deed::Delete),
                _ => None,
            },
            // A logical fact is compared with others as it is at the end of the action.
            Statement::Modify { fact, body, changed, .. } if !self.has_supported => {
                let writes = all(body.iter().map(|write| self.write(fact, write)))?;
                Some(Deed::Modify(self.slot(fact)?, Writes(writes), changed.into()))
            }
            _ => None,
        }
    }

    /// The slot of a variable that is bound to a record of the match.
    fn slot(&self, fact: &Expr) -> Option<VarId> {
        let (ExprKind::Var(variable), Type::Record(_)) = (&fact.kind, &fact.ty) else { return None };
        if let ExprKind::Var(slot) = self.bindings.get(variable.index())?.as_ref()?.kind { Some(slot) } else { None }
    }

    fn novelty(&mut self, fact: &Expr) -> Option<Novelty> {
        let ExprKind::New(ty, fields) = &fact.kind else { return None };
        let writes = all(fields.iter().map(|(field, value)| Some((*field, self.operand(value)?))))?;
        let declared = self.compiler.program.schema[*ty].field_ids();
        let is_whole =
            declared.eq(fields.iter().map(|&(field, _)| field)) && self.compiler.defaults(ty.index()).is_empty();
        Some(Novelty { ty: *ty, writes: Writes(writes), is_whole })
    }

    fn write(&mut self, fact: &Expr, write: &Expr) -> Option<(FieldId, Operand)> {
        let ExprKind::Assign(Place::Field(object, field), value) = &write.kind else { return None };
        let value = (object.kind == fact.kind).then(|| self.operand(value))??;
        self.written.push(*field);
        Some((*field, value))
    }

    fn operand(&mut self, value: &Expr) -> Option<Operand> {
        self.can_read_from_match(value).then(|| self.compiler.operand(value))
    }

    /// Whether each variable can be replaced by what it stands for.
    fn can_read_from_match(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Var(variable) => {
                let is_unchanged = |value: &Expr| match &value.kind {
                    ExprKind::Field(object, field) => {
                        matches!(object.kind, ExprKind::Var(_)) && !self.written.contains(field)
                    }
                    kind => matches!(kind, ExprKind::Var(_)),
                };
                self.bindings.get(variable.index()).and_then(Option::as_ref).is_some_and(is_unchanged)
            }
            ExprKind::Literal(_)
            | ExprKind::Global(_)
            | ExprKind::Field(..)
            | ExprKind::Convert(_)
            | ExprKind::Negate(_)
            | ExprKind::Arithmetic(..)
            | ExprKind::Compare(..)
            | ExprKind::Not(_)
            | ExprKind::All(_)
            | ExprKind::Any(_)
            | ExprKind::Conditional(..) => {
                let mut can = true;
                expr.operands(&mut |operand| can = can && self.can_read_from_match(operand));
                can
            }
            _ => false,
        }
    }
}
