//! Compiling and running `boolean` expressions.

use super::operand::Closure;
use super::{Compiler, Machine, Operand};
use crate::model::{Expr, ExprKind, Literal};
use crate::value::{self, Comparison, Exact, Fault, Heap, Primitive, Type, Value};

/// A compiled `boolean` expression.
pub(crate) enum Test {
    /// A comparison of whole numbers that only have to be looked up, with a bit for each of less, equal and greater
    /// that passes.
    Whole(u8, Comparison, [Operand; 2]),
    Code(Closure<bool>),
}

impl Test {
    fn code(code: impl Fn(&mut Machine) -> Result<bool, Fault> + Send + Sync + 'static) -> Self {
        Self::Code(Box::new(code))
    }

    #[inline(always)]
    pub(crate) fn holds(&self, machine: &mut Machine) -> Result<bool, Fault> {
        match self {
            Self::Whole(passing, comparison, operands) => {
                if let Some(left) = whole(&operands[0], machine)
                    && let Some(right) = whole(&operands[1], machine)
                {
                    return Ok(passing >> (u8::from(left >= right) + u8::from(left > right)) & 1 == 1);
                }
                compare_rarely(*comparison, operands, machine)
            }
            Self::Code(code) => code(machine),
        }
    }

    /// Whether every test comes out as `wanted`. Stops at the first that does not.
    pub(crate) fn all_are(wanted: bool, tests: &[Self], machine: &mut Machine) -> Result<bool, Fault> {
        for test in tests {
            if test.holds(machine)? != wanted {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

#[inline(always)]
fn whole(operand: &Operand, machine: &Machine) -> Option<i64> {
    match *operand.peek(machine)? {
        Value::Int(value) => Some(value.into()),
        Value::Long(value) => Some(value),
        _ => None,
    }
}

#[inline(never)]
fn compare_rarely(comparison: Comparison, [left, right]: &[Operand; 2], machine: &mut Machine) -> Result<bool, Fault> {
    let (left, right) = (left.compute(machine)?, right.compute(machine)?);
    Ok(value::compare(&machine.heap, comparison, left, right))
}

#[inline(always)]
pub(super) fn compare(heap: &Heap, comparison: Comparison, left: &Value, right: &Value) -> bool {
    match (left, right, comparison) {
        (Value::Int(left), Value::Int(right), _) => comparison.accepts(Some(left.cmp(right))),
        (Value::Double(left), Value::Double(right), _) => comparison.accepts(left.partial_cmp(right)),
        (Value::Str(left), Value::Str(right), Comparison::Eq) => left == right,
        (Value::Str(left), Value::Str(right), Comparison::Ne) => left != right,
        (Value::Bool(left), Value::Bool(right), Comparison::Eq) => left == right,
        _ => value::compare(heap, comparison, *left, *right),
    }
}

impl Compiler<'_> {
    pub(crate) fn test(&mut self, expr: &Expr) -> Test {
        match &expr.kind {
            ExprKind::Compare(comparison, left, right) => self.comparison(*comparison, left, right),
            ExprKind::Same(left, right) => {
                let (left, right) = (self.operand(left), self.operand(right));
                Test::code(move |machine| Ok(left.get(machine)? == right.get(machine)?))
            }
            ExprKind::Not(operand) => {
                let operand = self.test(operand);
                Test::code(move |machine| Ok(!operand.holds(machine)?))
            }
            ExprKind::All(operands) => {
                let tests = self.tests(operands);
                Test::code(move |machine| Test::all_are(true, &tests, machine))
            }
            ExprKind::Any(operands) => {
                let tests = self.tests(operands);
                Test::code(move |machine| Ok(!Test::all_are(false, &tests, machine)?))
            }
            _ => {
                let operand = self.operand(expr);
                Test::code(move |machine| Ok(matches!(operand.get(machine)?, Value::Bool(true))))
            }
        }
    }

    pub(crate) fn tests(&mut self, exprs: &[Expr]) -> Box<[Test]> {
        exprs.iter().map(|expr| self.test(expr)).collect()
    }

    pub(crate) fn comparison(&mut self, comparison: Comparison, left: &Expr, right: &Expr) -> Test {
        if let [Some(left), Some(right)] = [left, right].map(whole_number) {
            return of_whole_numbers(comparison, [self.operand(left), self.operand(right)]);
        }
        if let ExprKind::Literal(Literal::Decimal(bound, _)) = &right.kind {
            return against_decimal(comparison, self.operand(left), bound.0.clone().into());
        }
        match [self.operand(left), self.operand(right)] {
            operands if operands.iter().all(Operand::is_at_hand) => of_values_at_hand(comparison, operands),
            [left, right] => Test::code(move |machine| {
                let (left, right) = (left.get(machine)?, right.get(machine)?);
                Ok(compare(&machine.heap, comparison, &left, &right))
            }),
        }
    }
}

/// The operand of a comparison, if it is an `int` or a `long`. Comparing needs no widening from one to the other.
fn whole_number(operand: &Expr) -> Option<&Expr> {
    let is_whole = |expr: &Expr| matches!(expr.ty.primitive(), Some(Primitive::Int | Primitive::Long));
    match &operand.kind {
        ExprKind::Convert(int) if int.ty == Type::INT && is_whole(operand) => Some(int),
        _ => is_whole(operand).then_some(operand),
    }
}

fn of_whole_numbers(comparison: Comparison, operands: [Operand; 2]) -> Test {
    if operands.iter().all(Operand::is_at_hand) {
        let passing = (0..3).map(|bit: u8| u8::from(comparison.accepts(Some(bit.cmp(&1)))) << bit).sum();
        return Test::Whole(passing, comparison, operands);
    }
    let [left, right] = operands;
    Test::code(move |machine| {
        let (left, right) = (left.get(machine)?.whole(), right.get(machine)?.whole());
        Ok(match left.zip(right) {
            Some((left, right)) => comparison.accepts(Some(left.cmp(&right))),
            // Null equals only null, and has no order.
            None => comparison == if left == right { Comparison::Eq } else { Comparison::Ne },
        })
    })
}

/// Looks at both values where they lie.
fn of_values_at_hand(comparison: Comparison, operands: [Operand; 2]) -> Test {
    Test::code(move |machine| match (operands[0].peek(machine), operands[1].peek(machine)) {
        (Some(left), Some(right)) => Ok(compare(&machine.heap, comparison, left, right)),
        _ => compare_rarely(comparison, &operands, machine),
    })
}

/// Spares the literal a place on the heap.
fn against_decimal(comparison: Comparison, operand: Operand, bound: Exact) -> Test {
    Test::code(move |machine| {
        let value = operand.get(machine)?;
        if let Some(number) = value::as_decimal(&machine.heap, value) {
            return Ok(comparison.accepts(Some(number.order(&bound))));
        }
        let bound = value::decimal(&mut machine.heap, bound.clone());
        Ok(value::compare(&machine.heap, comparison, value, bound))
    })
}
