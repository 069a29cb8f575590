//! What checking some rules has found out about the classes, for the stages after it.

use foldhash::HashMap;

use super::ClassId;
use crate::model::{Expr, ExprKind, FunctionId};
use crate::value::{FieldId, TypeId};

#[derive(Clone, Debug, Default)]
pub(crate) struct Usage {
    /// Those that the rules name.
    pub(crate) named: Vec<ClassId>,
    /// For a method, the fields of its object that a pattern listens to for calling it.
    pub(crate) heard: HashMap<FunctionId, Vec<FieldId>>,
    /// For each constant of an enum, the values of its fields.
    pub(crate) enum_values: HashMap<TypeId, Vec<Vec<Expr>>>,
    /// The methods that only return a small expression over their parameters, with that expression.
    pub(crate) formulas: HashMap<FunctionId, Expr>,
}

impl Usage {
    /// Puts formulas in place of their calls, so that the indexes and the verifier see `age >= 18` for `isAdult()`.
    #[inline]
    pub(crate) fn unfold(&self, test: &mut Expr) {
        /// Formulas may call one another, or themselves.
        const MOST_CALLS: usize = 8;
        if !self.formulas.is_empty() {
            self.unfold_within(test, &mut { MOST_CALLS });
        }
    }

    fn unfold_within(&self, expr: &mut Expr, calls_left: &mut usize) {
        while let ExprKind::Call(method, arguments) = &expr.kind
            && let Some(formula) = self.formulas.get(method)
            && *calls_left > 0
            && arguments.iter().all(is_path)
        {
            *calls_left -= 1;
            let mut unfolded = formula.clone();
            fill(&mut unfolded, arguments, expr);
            *expr = unfolded;
        }
        expr.operands_mut(&mut |operand| self.unfold_within(operand, calls_left));
    }
}

/// Whether it is as good to evaluate it many times as once.
fn is_path(expr: &Expr) -> bool {
    !expr.contains(|part| !matches!(part.kind, ExprKind::Literal(_) | ExprKind::Var(_) | ExprKind::Field(..)))
}

/// Gives a formula its arguments, and the place of the call.
fn fill(formula: &mut Expr, arguments: &[Expr], call: &Expr) {
    if let ExprKind::Var(parameter) = formula.kind {
        return formula.clone_from(&arguments[parameter.index()]);
    }
    formula.span = call.span;
    formula.operands_mut(&mut |operand| fill(operand, arguments, call));
}
