//! Rules that are one block and some constants, such as the rows of a decision table. The sets answer for these.

use std::sync::Arc;

use super::action::{Deed, Step};
use super::hierarchy::{narrower, related};
use super::judge::{Judge, NO_WITNESS, Verdict};
use super::meeting::{Dispute, Meeting, Sought, common_ground};
use super::outline::{Use, Way};
use super::world::Memory;
use crate::model::{Expr, ExprKind, Literal, VarId};
use crate::sets::{Block, Domain, Path, Scalar, ValueSet};
use crate::value::{Comparison, Decimal, FieldId, Schema, Type, TypeId, Value};

/// The set of just the value of a literal that is stored in a field of this type.
pub(super) fn constant(schema: &Schema, ty: &Type, value: &Expr) -> Option<ValueSet> {
    let all = ValueSet::all(Domain::of(ty, schema), ty.is_nullable());
    let value = match literal(value)? {
        Literal::Null => return Some(all.compared_with_null(Comparison::Eq)),
        _ if *all.domain() == Domain::Reference => return None,
        Literal::String(text) => return Some(only(&all, Scalar::Text(Arc::clone(text)))),
        Literal::Decimal(decimal, _) => {
            return Some(only(&all, Scalar::Decimal(Decimal(decimal.0.normalized()).into())));
        }
        Literal::Bool(value) => Value::Bool(*value),
        Literal::Char(value) => Value::Char(*value),
        Literal::Int(value) => Value::Int(*value),
        Literal::Long(value) => Value::Long(*value),
        Literal::Float(bits) => Value::Float(f32::from_bits(*bits)),
        Literal::Double(bits) => Value::Double(f64::from_bits(*bits)),
        Literal::Date(date) => (*date).into(),
        Literal::DateTime(time) => (*time).into(),
        Literal::Enum(ty, place) => Value::Enum(*ty, *place),
    };
    Some(only(&all, Scalar::Rank(Scalar::rank_of(value)?)))
}

fn only(all: &ValueSet, point: Scalar) -> ValueSet {
    all.compared(Comparison::Eq, point.clone(), point)
}

/// The literal that an expression is, boxing aside.
pub(super) fn literal(value: &Expr) -> Option<&Literal> {
    match &value.kind {
        ExprKind::Literal(literal) => Some(literal),
        ExprKind::Convert(inner) | ExprKind::Cast(inner)
            if inner.ty.boxed() == value.ty.boxed() || inner.ty == Type::Null =>
        {
            literal(inner)
        }
        _ => None,
    }
}

/// A rule of one block, whose action surely does what it does to the one fact.
struct Row<'a> {
    way: &'a Way<'a>,
    usage: Use<'a>,
    block: &'a Block,
    /// The last value of each field that is written. One that depends on the field itself has none.
    writes: Vec<(FieldId, Option<ValueSet>)>,
    deletes: bool,
}

impl Row<'_> {
    fn dispute(&self, other: &Self) -> Option<Dispute> {
        let sets = |row: &Self| !row.deletes && row.writes.iter().any(|(_, value)| value.is_some());
        if self.deletes || other.deletes {
            return (sets(self) || sets(other)).then_some(Dispute::Deletion { by_first: self.deletes });
        }
        let differs = |(field, ours): &&(FieldId, Option<ValueSet>)| {
            other
                .writes
                .iter()
                .any(|(theirs, value)| theirs == field && ours.is_some() && value.is_some() && value != ours)
        };
        self.writes.iter().find(differs).map(|(field, _)| Dispute::Field(*field))
    }

    /// Whether its `modify` ends the other's match, if the constants tell.
    fn cancels(&self, other: &Self) -> Option<bool> {
        let is_heard =
            |step: &Step| matches!(&step.deed, Deed::Announce(mask) if mask.meets(&other.usage.matcher.listens));
        if !self.way.action.steps.iter().any(is_heard) {
            return Some(false);
        }
        let tested = self.writes.iter().filter_map(|(field, value)| Some((other.block.get(&Path::of(*field))?, value)));
        tested
            .map(|(accepted, value)| Some(!value.as_ref()?.is_subset(accepted)))
            .try_fold(false, |any, ends| Some(any | ends?))
    }
}

impl<'a> Judge<'a> {
    /// The type and the block of a rule that tests nothing else, if the sets may answer.
    pub(super) fn plain_pattern(&self, rule: usize) -> Option<(TypeId, &'a Block)> {
        let (_, usage) = self.base.sole_pattern(rule).filter(|(_, usage)| self.by_sets && usage.is_all_sets())?;
        let (&Type::Record(ty), [block]) = (&usage.pattern.ty, usage.pattern.region.blocks()) else { return None };
        Some((ty, block))
    }

    fn row(&self, rule: usize) -> Option<Row<'a>> {
        let ((ty, block), (way, usage)) = (self.plain_pattern(rule)?, self.base.sole_pattern(rule)?);
        let mut row = Row { way, usage, block, writes: Vec::new(), deletes: false };
        for step in way.action.steps.iter().filter(|step| !matches!(step.deed, Deed::Insert)) {
            if !step.guard.is_empty() || !step.is_on(VarId(0)) {
                return None;
            }
            row.deletes |= matches!(step.deed, Deed::Delete);
            if let Deed::Write(field, value) = &step.deed {
                let declared = &self.base.schema[ty].fields.get(field.index())?.ty;
                let is_first = row.writes.iter().all(|(earlier, _)| earlier != field);
                let value =
                    if step.reads_own_field() { None } else { Some(constant(self.base.schema, declared, value)?) };
                // A write to a reference also changes the paths through it.
                (is_first && !matches!(declared, Type::Record(_))).then(|| row.writes.push((*field, value)))?;
            }
        }
        let is_cyclic = block.sets().iter().any(|(path, _)| path.0.len() > 1 && self.leads_back(path, ty));
        (!is_cyclic).then_some(row)
    }

    /// Whether an object on a path could be the fact itself.
    fn leads_back(&self, path: &Path, ty: TypeId) -> bool {
        let own = Type::Record(ty);
        path.fields(self.base.schema, &own).any(|field| related(self.base.schema, &field.ty, &own))
    }

    /// Whether the sets alone can tell which rules a rule triggers.
    pub(super) fn writes_constants(&self, rule: usize) -> bool {
        self.row(rule).is_some_and(|row| {
            row.way.action.inserts().next().is_none() && row.writes.iter().all(|(_, value)| value.is_some())
        })
    }

    /// Answers [`Judge::meeting`], if both rules are rows. The witness is left out unless it is to be `shown`.
    pub(super) fn rows_meeting(
        &mut self,
        rules: [usize; 2],
        sought: Sought,
        shown: bool,
    ) -> Option<Verdict<Meeting<'a>>> {
        let (a, b, schema) = (self.row(rules[0])?, self.row(rules[1])?, self.base.schema);
        let sides = [(a.way, &a.way.uses[0]), (b.way, &b.way.uses[0])];
        let (modifies, dispute) = ([a.cancels(&b)?, b.cancels(&a)?], a.dispute(&b));
        let cancels = [modifies[0] || a.deletes, modifies[1] || b.deletes];
        let fits = match sought {
            Sought::Conflict => dispute.is_some() && modifies == [false; 2],
            Sought::Race => dispute.is_some() && cancels == [true; 2],
            Sought::Overlap => common_ground(schema, sides).is_some(),
        };
        let ty = narrower(schema, &a.usage.pattern.ty, &b.usage.pattern.ty).filter(|_| fits);
        let shared =
            ty.and_then(|ty| Some((ty, a.block.clone().intersection(b.block).filter(Block::has_finite_member)?)));
        let Some((&Type::Record(ty), block)) = shared else { return Some(Verdict::No) };
        let memory = if shown { block.sample(schema, ty).map(Memory::of) } else { Some(Memory::default()) };
        Some(match memory.filter(|memory| !shown || self.matcher.confirms(memory, &rules, true)) {
            Some(memory) => Verdict::Yes(Meeting { sides, memory, dispute, cancels: cancels.map(Some) }),
            None => Verdict::Unknown(NO_WITNESS.into()),
        })
    }
}
