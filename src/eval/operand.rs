//! Compiled expressions.
//!
//! The commonest forms are data and not closures. That spares a call, and lets a test look at a value where it lies.

use super::Machine;
use crate::diag::Span;
use crate::model::VarId;
use crate::value::{self, Comparison, Fault, FieldId, Heap, Operator, RecordId, Value};

type Closure<T> = Box<dyn Fn(&mut Machine) -> Result<T, Fault> + Send + Sync>;

pub(crate) enum Operand {
    Constant(Value),
    Slot(VarId),
    Field(VarId, FieldId, Span),
    Whole(Box<WholeArithmetic>),
    Code(Closure<Value>),
}

/// Arithmetic on `int`s or `long`s.
pub(crate) struct WholeArithmetic {
    pub(super) operator: Operator,
    pub(super) operands: [Operand; 2],
    pub(super) is_long: bool,
    pub(super) span: Span,
}

impl Operand {
    pub(super) fn code(code: impl Fn(&mut Machine) -> Result<Value, Fault> + Send + Sync + 'static) -> Self {
        Self::Code(Box::new(code))
    }

    #[inline(always)]
    pub(crate) fn get(&self, machine: &mut Machine) -> Result<Value, Fault> {
        match self.peek(machine) {
            Some(value) => Ok(*value),
            None => self.compute(machine),
        }
    }

    /// The value, if it only has to be looked up.
    #[inline(always)]
    pub(crate) fn peek<'a>(&'a self, machine: &'a Machine) -> Option<&'a Value> {
        // By far the commonest, and a jump through a table is dearer than this test.
        if let Self::Field(slot, field, _) = self {
            let Value::Record(record) = machine.slot_ref(*slot) else { return None };
            return Some(machine.heap.field_ref(*record, *field));
        }
        match self {
            Self::Slot(slot) => Some(machine.slot_ref(*slot)),
            Self::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The value, if it is a whole number that takes no code to compute, and nothing fails on the way.
    #[inline(always)]
    fn whole(&self, machine: &Machine) -> Option<i64> {
        match (self, self.peek(machine)) {
            (_, Some(&Value::Int(value))) => Some(value.into()),
            (_, Some(&Value::Long(value))) => Some(value),
            (Self::Whole(arithmetic), _) => arithmetic.whole(machine),
            _ => None,
        }
    }

    #[inline]
    fn compute(&self, machine: &mut Machine) -> Result<Value, Fault> {
        match self {
            Self::Code(code) => code(machine),
            Self::Whole(arithmetic) => arithmetic.get(machine),
            Self::Field(slot, _, span) => Err(no_record(machine.slot(*slot), *span)),
            Self::Constant(_) | Self::Slot(_) => unreachable!("these can always be looked up"),
        }
    }
}

impl WholeArithmetic {
    fn whole(&self, machine: &Machine) -> Option<i64> {
        let (left, right) = (self.operands[0].whole(machine)?, self.operands[1].whole(machine)?);
        self.apply(left, right)
    }

    #[inline(always)]
    fn apply(&self, left: i64, right: i64) -> Option<i64> {
        let result = match self.operator {
            Operator::Add => left.wrapping_add(right),
            Operator::Subtract => left.wrapping_sub(right),
            Operator::Multiply => left.wrapping_mul(right),
            Operator::Divide => left.checked_div(right)?,
            Operator::Remainder => left.checked_rem(right)?,
            _ => return None,
        };
        Some(if self.is_long { result } else { (result as i32).into() })
    }

    #[inline(always)]
    fn get(&self, machine: &mut Machine) -> Result<Value, Fault> {
        match self.whole(machine) {
            Some(result) if self.is_long => Ok(Value::Long(result)),
            Some(result) => Ok(Value::Int(result as i32)),
            None => self.get_slowly(machine),
        }
    }

    fn get_slowly(&self, machine: &mut Machine) -> Result<Value, Fault> {
        let (left, right) = (self.operands[0].get(machine)?, self.operands[1].get(machine)?);
        match (left, right) {
            (Value::Int(left), Value::Int(right)) => {
                self.apply(left.into(), right.into()).map(|result| Value::Int(result as i32))
            }
            (Value::Long(left), Value::Long(right)) => self.apply(left, right).map(Value::Long),
            _ => None,
        }
        .map_or_else(
            || value::arithmetic(&mut machine.heap, self.operator, left, right).map_err(|fault| fault.at(self.span)),
            Ok,
        )
    }
}

/// A compiled `boolean` expression.
pub(crate) enum Test {
    /// A comparison of whole numbers, with a bit for each of less, equal and greater that passes.
    Whole(u8, Comparison, [Operand; 2]),
    Compare(Comparison, [Operand; 2]),
    Code(Closure<bool>),
}

impl Test {
    pub(super) fn code(code: impl Fn(&mut Machine) -> Result<bool, Fault> + Send + Sync + 'static) -> Self {
        Self::Code(Box::new(code))
    }

    pub(super) fn of_whole_numbers(comparison: Comparison, operands: [Operand; 2]) -> Self {
        let passing = (0..3).map(|bit: u8| u8::from(comparison.accepts(Some(bit.cmp(&1)))) << bit).sum();
        Self::Whole(passing, comparison, operands)
    }

    #[inline(always)]
    pub(crate) fn holds(&self, machine: &mut Machine) -> Result<bool, Fault> {
        match self {
            Self::Whole(passing, comparison, operands) => {
                if let Some(left) = operands[0].whole(machine)
                    && let Some(right) = operands[1].whole(machine)
                {
                    return Ok(passing >> (u8::from(left >= right) + u8::from(left > right)) & 1 == 1);
                }
                compare_operands(*comparison, operands, machine)
            }
            Self::Compare(comparison, operands) => compare_operands(*comparison, operands, machine),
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

#[inline(never)]
fn compare_operands(
    comparison: Comparison,
    [left, right]: &[Operand; 2],
    machine: &mut Machine,
) -> Result<bool, Fault> {
    if let (Some(left), Some(right)) = (left.peek(machine), right.peek(machine)) {
        return Ok(compare(&machine.heap, comparison, left, right));
    }
    let (left, right) = (left.get(machine)?, right.get(machine)?);
    Ok(compare(&machine.heap, comparison, &left, &right))
}

#[inline]
pub(super) fn compare(heap: &Heap, comparison: Comparison, left: &Value, right: &Value) -> bool {
    match (left, right, comparison) {
        (Value::Str(left), Value::Str(right), Comparison::Eq) => left == right,
        (Value::Str(left), Value::Str(right), Comparison::Ne) => left != right,
        (Value::Bool(left), Value::Bool(right), Comparison::Eq) => left == right,
        (Value::Double(left), Value::Double(right), _) => comparison.accepts(left.partial_cmp(right)),
        (Value::Int(left), Value::Int(right), _) => comparison.accepts(Some(left.cmp(right))),
        _ => value::compare(heap, comparison, *left, *right),
    }
}

#[inline(always)]
pub(super) fn record(value: Value, span: Span) -> Result<RecordId, Fault> {
    match value {
        Value::Record(record) => Ok(record),
        _ => Err(no_record(value, span)),
    }
}

/// A raw collection can bring a value of any type to where the checker expects a record.
#[cold]
pub(super) fn no_record(value: Value, span: Span) -> Fault {
    Fault::misfit(value, if value == Value::Null { "null has no fields" } else { "this value has no such field" })
        .at(span)
}
