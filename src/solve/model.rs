//! Values for variables, and what formulas and terms come to under them.

use foldhash::HashMap;

use super::problem::{Node, NodeId};
use super::{Formula, Problem, Rational, Term};

/// A value for every variable of a problem. One that was not asked about is false, or as near to zero as it may be.
#[derive(Clone, Debug, Default)]
pub(crate) struct Model {
    /// Booleans are 0 or 1.
    values: HashMap<NodeId, Rational>,
}

impl Model {
    pub(crate) fn holds(&self, problem: &Problem, formula: Formula) -> bool {
        self.evaluate(problem, [formula.node()]).holds(formula)
    }

    pub(crate) fn value(&self, problem: &Problem, term: &Term) -> Rational {
        self.evaluate(problem, term.variables()).total(term)
    }

    pub(super) fn set(&mut self, variable: NodeId, value: Rational) {
        self.values.insert(variable, value);
    }

    /// Whether the goals hold, and each of their variables lies in its domain.
    #[cfg(any(test, feature = "smt"))]
    pub(super) fn satisfies(&self, problem: &Problem, goals: &[Formula]) -> bool {
        let values = self.evaluate(problem, goals.iter().map(|goal| goal.node()));
        let in_domain = |(&id, value): (&NodeId, &Rational)| {
            let domain = problem.domain(id);
            (value.is_integer() || !domain.whole)
                && domain.least.as_ref().is_none_or(|least| least <= value)
                && domain.greatest.as_ref().is_none_or(|greatest| value <= greatest)
        };
        goals.iter().all(|&goal| values.holds(goal))
            && values.0.iter().filter(|&(&id, _)| matches!(problem.node(id), Node::Number(_))).all(in_domain)
    }

    pub(super) fn evaluate(&self, problem: &Problem, roots: impl IntoIterator<Item = NodeId>) -> Values {
        let mut values = Values::default();
        self.evaluate_into(&mut values, problem, roots);
        values
    }

    /// Adds the roots, and all that they are made of, to what has been evaluated.
    pub(super) fn evaluate_into(
        &self,
        values: &mut Values,
        problem: &Problem,
        roots: impl IntoIterator<Item = NodeId>,
    ) {
        let truth = |holds: bool| Rational::from(i64::from(holds));
        for id in problem.cone(roots, |id| values.0.contains_key(&id)) {
            let value = match problem.node(id) {
                Node::Flag(_) => self.values.get(&id).cloned().unwrap_or_default(),
                Node::Number(_) => self.values.get(&id).cloned().unwrap_or_else(|| nearest_to_zero(problem, id)),
                Node::Choice(choice) => values.total(if values.holds(choice.0) { &choice.1 } else { &choice.2 }),
                Node::Floor(term) => values.total(term).floor(),
                Node::Sum(parts) => values.sum(parts),
                Node::AtMost { subject, limit, strict: true } => truth(values.0[subject] < *limit),
                Node::AtMost { subject, limit, strict: false } => truth(values.0[subject] <= *limit),
                node => truth(node.conjuncts().into_iter().flatten().all(|&part| values.holds(part))),
            };
            values.0.insert(id, value);
        }
    }
}

fn nearest_to_zero(problem: &Problem, variable: NodeId) -> Rational {
    let domain = problem.domain(variable);
    let raised = domain.least.iter().fold(&Rational::ZERO, Ord::max);
    domain.greatest.iter().fold(raised, Ord::min).clone()
}

/// The values of the nodes that have been evaluated.
#[derive(Default)]
pub(super) struct Values(HashMap<NodeId, Rational>);

impl Values {
    pub(super) fn holds(&self, formula: Formula) -> bool {
        self.0[&formula.node()].is_zero() == formula.is_negated()
    }

    fn sum(&self, parts: &[(NodeId, Rational)]) -> Rational {
        parts.iter().fold(Rational::ZERO, |sum, (variable, factor)| &sum + &(factor * &self.0[variable]))
    }

    fn total(&self, term: &Term) -> Rational {
        &self.sum(&term.parts) + &term.constant
    }
}
