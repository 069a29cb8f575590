//! Reads the search's guards and changes from the compiled rules.
//!
//! A guard is the very set of values that the network tests a `Place` fact's tokens against, and a change is the write
//! in the typed action. The net itself is asked only which place has which id.

use std::ops::Bound;

use crate::model::{Expr, ExprKind, Literal, Place, Rule, Statement};
use crate::net::Net;
use crate::net::model::UNLIMITED;
use crate::net::search::{Change, Guard, Row, Table};
use crate::network::Network;
use crate::pattern::{Branch, Element, Form, Matcher};
use crate::sets::{IntervalSet, Scalar, ValueSet};
use crate::value::{FieldId, Operator};

/// The fields of `Place`.
#[derive(Clone, Copy)]
struct Fields {
    id: FieldId,
    tokens: FieldId,
}

/// `None` if a transition's rule does anything that a row cannot express.
pub(super) fn read(net: &Net, network: &Network) -> Option<Table> {
    let (program, form) = (&network.program, &network.form);
    let place = &program.schema[program.schema.named("Place").ok()?];
    let fields = Fields { id: place.field("id")?, tokens: place.field("tokens")? };
    let rules = program.rules.iter().zip(&form.rules).take(net.transitions.len());
    let rows = rules.map(|(rule, compiled)| row(net, fields, form, rule, &compiled.branches)).collect::<Option<_>>()?;
    Some(Table { initial: net.initial_tokens(), rows })
}

fn row(net: &Net, fields: Fields, form: &Form, rule: &Rule, branches: &[Branch]) -> Option<Row> {
    // A condition that nothing can satisfy fails on any place.
    let never = || Row { guards: vec![Guard { place: 0, allowed: 0..0 }], changes: Vec::new() };
    let [branch] = branches else { return branches.is_empty().then(never) };
    let mut row = Row::default();
    let mut places_by_slot = Vec::new();
    for element in &branch.elements {
        let Element::Fact(matcher) = element else { return None };
        let guard = guard(net, fields, form, matcher)?;
        if guard.allowed.is_empty() {
            return Some(never());
        }
        places_by_slot.push(guard.place);
        row.guards.extend(Some(guard).filter(|guard| guard.allowed != (0..UNLIMITED)));
    }
    for statement in &rule.action {
        let Statement::Modify { fact, body, .. } = statement else { return None };
        let (ExprKind::Var(variable), [write]) = (&fact.kind, &body[..]) else { return None };
        let ExprKind::Var(slot) = branch.bindings[variable.index()].as_ref()?.kind else { return None };
        row.changes.push(Change { place: places_by_slot[slot.index()], by: increment(fields, fact, write)? });
    }
    Some(row)
}

fn guard(net: &Net, fields: Fields, form: &Form, matcher: &Matcher) -> Option<Guard> {
    let pattern = &form[matcher.pattern];
    if !(pattern.residue.is_empty() && matcher.residue.is_empty() && matcher.joins.is_empty()) {
        return None;
    }
    let [block] = pattern.region.blocks() else {
        return pattern.region.is_empty().then_some(Guard { place: 0, allowed: 0..0 });
    };
    let set = |field: FieldId| block.sets().iter().find(|(path, _)| path.0[..] == [field]).map(|(_, set)| set);
    let place = *net.place_index.get(only_text(set(fields.id)?)?)?;
    let Some(tokens) = set(fields.tokens) else { return Some(Guard { place, allowed: 0..UNLIMITED }) };
    let [range] = &tokens.ranks().collect::<Vec<_>>()[..] else { return None };
    let count = |rank: i128| u64::try_from(rank.max(0)).unwrap_or(UNLIMITED);
    let end = if *range.end() == i128::from(i64::MAX) { UNLIMITED } else { count(range.end() + 1) };
    Some(Guard { place, allowed: count(*range.start())..end })
}

fn only_text(set: &ValueSet) -> Option<&str> {
    let Some((_, Bound::Included(point @ Scalar::Text(text)))) = set.points().intervals().next() else { return None };
    (*set.points() == IntervalSet::point(point.clone())).then_some(text)
}

/// The `n` of `fact.tokens = fact.tokens + n`.
fn increment(fields: Fields, fact: &Expr, write: &Expr) -> Option<i64> {
    let is_tokens = |owner: &Expr, field: &FieldId| owner == fact && *field == fields.tokens;
    let ExprKind::Assign(Place::Field(owner, written), value) = &write.kind else { return None };
    let ExprKind::Arithmetic(operator, old, amount) = &value.kind else { return None };
    let ExprKind::Field(source, read) = &old.kind else { return None };
    let sign = match operator {
        Operator::Add => 1,
        Operator::Subtract => -1,
        _ => return None,
    };
    (is_tokens(owner, written) && is_tokens(source, read)).then_some(sign * integer(amount)?)
}

fn integer(expr: &Expr) -> Option<i64> {
    match &expr.kind {
        ExprKind::Literal(Literal::Int(value)) => Some(i64::from(*value)),
        ExprKind::Literal(Literal::Long(value)) => Some(*value),
        ExprKind::Convert(operand) => integer(operand),
        _ => None,
    }
}
