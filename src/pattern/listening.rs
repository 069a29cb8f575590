//! Which changes a pattern hears.
//!
//! A pattern listens to the fields that conditions read from it, and `@watch` edits that list. In a few places Drools
//! cannot tell which fields matter and hears every change. Rules fire again because of that, so it is followed here.

use std::ptr;

use super::FieldMask;
use crate::model::{Condition, Constraint, Expr, ExprKind, Pattern, PatternSource, Program};
use crate::value::{FieldId, Type};

/// Where a pattern stands.
pub(super) struct Position<'a> {
    pub(super) in_query: bool,
    pub(super) first_of_rule: bool,
    pub(super) followed_by: Option<&'a Condition>,
}

/// A pattern in one branch of a condition.
pub(super) struct Listener<'a> {
    pub(super) pattern: &'a Pattern,
    pub(super) position: Position<'a>,
    /// The index of the branch, and that of the element in it.
    pub(super) place: (usize, usize),
    /// The fields that the branch reads from it.
    pub(super) read: Vec<FieldId>,
}

/// Tells what each hears. A pattern that several branches share listens in each to what any of them reads.
pub(super) fn settle(program: &Program, mut all: Vec<Listener<'_>>, mut tell: impl FnMut((usize, usize), FieldMask)) {
    all.sort_unstable_by_key(|listener| ptr::from_ref(listener.pattern));
    for copies in all.chunk_by_mut(|one, other| ptr::eq(one.pattern, other.pattern)) {
        let mut read = std::mem::take(&mut copies[0].read);
        read.extend(copies.iter().flat_map(|copy| &copy.read));
        read.sort_unstable();
        read.dedup();
        for copy in copies {
            tell(copy.place, listens(program, copy.pattern, &copy.position, &read));
        }
    }
}

fn listens(program: &Program, pattern: &Pattern, position: &Position<'_>, read: &[FieldId]) -> FieldMask {
    let watch = &pattern.watch;
    let class_reactive = matches!(pattern.ty, Type::Record(id) if program.schema[id].class_reactive);
    let is_narrowed = watch.only_listed || !watch.remove.is_empty();
    if class_reactive || watch.everything || (!is_narrowed && hears_everything(program, pattern, position)) {
        return FieldMask::everything();
    }
    let read = if watch.only_listed { &[] } else { read };
    read.iter().chain(&watch.add).copied().filter(|field| !watch.remove.contains(field)).collect()
}

fn hears_everything(program: &Program, pattern: &Pattern, position: &Position<'_>) -> bool {
    position.in_query
        || matches!(position.followed_by, Some(Condition::Eval(_)))
        || (position.first_of_rule && position.followed_by.is_some_and(|next| hides_fields(program, next)))
        || pattern.constraints.iter().any(|constraint| tests_whole_fact(program, pattern, constraint))
}

/// Drools gives a rule's first pattern the mask of the node after it, and these nodes have a full one.
fn hides_fields(program: &Program, condition: &Condition) -> bool {
    match condition {
        Condition::Pattern(pattern) => {
            let has_mask = matches!(pattern.ty, Type::Record(id) if !program.schema[id].class_reactive);
            matches!(pattern.source, PatternSource::Each(_)) && !has_mask
        }
        Condition::Call { .. } => true,
        Condition::Not(inner, _) | Condition::Exists(inner, _) | Condition::Accumulate { source: inner, .. } => {
            hides_fields(program, inner)
        }
        Condition::And(parts) | Condition::Or(parts) => parts.first().is_some_and(|first| hides_fields(program, first)),
        Condition::Exit(exit) => exit.test.is_some(),
        Condition::Eval(_) => false,
    }
}

/// Whether the constraint uses `this` and none of its fields or getters, as `this != $other` does.
fn tests_whole_fact(program: &Program, pattern: &Pattern, constraint: &Constraint) -> bool {
    let Constraint::Test(test) = constraint else { return false };
    let is_this = |expr: &Expr| matches!(expr.kind, ExprKind::Var(variable) if variable == pattern.this);
    let reads_property = |expr: &Expr| match &expr.kind {
        ExprKind::Field(record, _) => is_this(record),
        ExprKind::Call(method, arguments) => program.classes.heard.contains_key(method) && is_this(&arguments[0]),
        _ => false,
    };
    !test.contains(reads_property) && test.contains(is_this)
}
