//! Operators and conversions on `BigInteger`, which constraints and mvel have and Java has not.

use super::Checker;
use super::calls::Operand;
use super::conversions::is_numeric;
use crate::diag::Span;
use crate::library::{self, Callee};
use crate::model::Expr;
use crate::value::{Operator, Primitive, Type};

impl Checker<'_> {
    /// The whole part of any number.
    pub(super) fn big_integer(&mut self, number: Expr) -> Expr {
        let span = number.span;
        if number.ty == Type::BIG_INTEGER {
            number
        } else {
            self.apply(&library::to_big_integer(), None, vec![number], span)
        }
    }

    /// A `BigInteger` as a `BigDecimal`. Any other value stays as it is.
    pub(super) fn as_decimal(&mut self, number: Expr) -> Expr {
        let span = number.span;
        if number.ty == Type::BIG_INTEGER {
            self.apply(&library::from_big_integer(), None, vec![number], span)
        } else {
            number
        }
    }

    /// With a whole number the result is a `BigInteger`, and with any other a `BigDecimal`.
    pub(super) fn big_arithmetic(&mut self, operator: Operator, operands: [&Expr; 2], span: Span) -> Option<Expr> {
        let is_big = |operand: &&Expr| operand.ty == Type::BIG_INTEGER;
        let is_number = |operand: &&Expr| is_big(operand) || is_numeric(&operand.ty);
        let method = ["add", "subtract", "multiply", "divide", "remainder"]
            .get(operator as usize)
            .filter(|_| !self.in_java() && operands.iter().any(is_big) && operands.iter().all(is_number))?;
        if operands
            .iter()
            .all(|operand| is_big(operand) || operand.ty.primitive().is_some_and(|own| own <= Primitive::Long))
        {
            let [left, right] = operands.map(|operand| self.big_integer(operand.clone()));
            let callee = Callee::Method(&Type::BIG_INTEGER, method);
            return Some(self.library_call(callee, Some(left), vec![Operand::Checked(right)], None, span));
        }
        let [left, right] = operands.map(|operand| self.as_decimal(operand.clone()));
        Some(self.arithmetic(operator, left, right, span))
    }
}
