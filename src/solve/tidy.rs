//! Turns a model into one that a person can check by eye.
//!
//! Of all that the model happens to decide, only the few flags and bounds that make the goals true are kept. Within
//! those, each variable in turn takes zero if it can, or else a nearby value with as few decimal places as will do.

use foldhash::HashSet;

use super::problem::{Node, NodeId};
use super::simplex::{Bound, Fuel, Side, Simplex};
use super::{Formula, Model, Problem, Rational};

const STEPS: u64 = 20_000;
const MOST_PLACES: usize = 18;
/// How often a variable that was left with endless decimals is given the first pick.
const ATTEMPTS: usize = 3;

/// A model of the same goals, with the values of the numeric variables that matter to them. None if it took too long.
pub(super) fn tidy(problem: &Problem, goals: &[Formula], model: &Model) -> Option<(Model, Vec<(NodeId, Rational)>)> {
    let mut tidied = Model::default();
    let mut simplex = Simplex::<()>::new(Fuel::default());
    for literal in implicant(problem, goals, model) {
        if let Node::AtMost { subject, limit, strict } = problem.node(literal.node()) {
            let column = simplex.column(problem, *subject);
            let (side, at) = simplex.bound_for(column, limit, *strict, !literal.is_negated());
            simplex.restrict(column, side, Bound { at, reason: None }).ok()?;
        } else if !literal.is_negated() {
            tidied.set(literal.node(), Rational::ONE);
        }
    }

    let is_variable = |node| matches!(problem.node(node), Node::Number(_));
    let mut order: Vec<_> =
        simplex.columns.iter().map(|column| column.node).filter(|&node| is_variable(node)).collect();
    order.sort_unstable();
    let mark = simplex.mark();
    let mut values = Vec::new();
    for _ in 0..ATTEMPTS {
        simplex.undo(mark);
        simplex.fuel.fill(STEPS);
        for &variable in &order {
            let column = simplex.column(problem, variable);
            round(&mut simplex, column)?;
        }
        simplex.check_integers().ok()?;
        values = simplex.values().filter(|&(node, _)| is_variable(node)).collect();
        let Some(&(endless, _)) = values.iter().find(|(_, value)| is_endless(value)) else { break };
        order.sort_by_key(|&variable| variable != endless);
    }
    values.iter().for_each(|(variable, value)| tidied.set(*variable, value.clone()));
    Some((tidied, values))
}

pub(super) fn is_endless(value: &Rational) -> bool {
    !value.is_integer() && value.to_decimal().is_none()
}

/// Flags and bounds, true in the model, that imply the goals.
fn implicant(problem: &Problem, goals: &[Formula], model: &Model) -> Vec<Formula> {
    let mut values = model.evaluate(problem, goals.iter().map(|goal| goal.node()));
    let (mut pending, mut seen, mut literals) = (goals.to_vec(), HashSet::default(), Vec::new());
    while let Some(formula) = pending.pop() {
        if !seen.insert(formula) {
            continue;
        }
        let node = problem.node(formula.node());
        match node.conjuncts() {
            Some(parts) if formula.is_negated() => {
                let reasons = parts.iter().map(|&part| !part).filter(|&reason| values.holds(reason));
                pending.extend(reasons.min_by_key(|reason| !seen.contains(reason)));
            }
            Some(parts) => pending.extend(parts),
            None => literals.push(formula),
        }
        if let Node::AtMost { subject, .. } = node {
            let parts = if let Node::Sum(parts) = problem.node(*subject) { &parts[..] } else { &[] };
            for definition in parts.iter().map(|part| part.0).chain([*subject]).filter_map(|id| problem.definition(id))
            {
                model.evaluate_into(&mut values, problem, [definition.node()]);
                pending.push(definition);
            }
        }
    }
    literals
}

/// Pins a column to the simplest value that is found to work, if any is.
fn round(simplex: &mut Simplex<()>, column: usize) -> Option<()> {
    simplex.check_integers().ok()?;
    let value = simplex.columns[column].value.clone();
    let steps = std::iter::successors(Some(Rational::ONE), |step| Some(step / &10.into())).take(MOST_PLACES + 1);
    for candidate in std::iter::once(Rational::ZERO).chain(steps.flat_map(|step| value.neighbours(&step))) {
        let mark = simplex.mark();
        let bound = Bound { at: candidate.into(), reason: None };
        let pinned =
            [Side::Lower, Side::Upper].into_iter().try_for_each(|side| simplex.restrict(column, side, bound.clone()));
        if pinned.and_then(|()| simplex.check_integers()).is_ok() {
            break;
        }
        simplex.undo(mark);
    }
    Some(())
}
