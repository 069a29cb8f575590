//! Compiled expressions.
//!
//! The commonest forms are data and not closures. That spares a call, and lets a test look at a value where it lies.

use super::Machine;
use super::numbers::Number;
use crate::diag::Span;
use crate::model::VarId;
use crate::value::{Fault, FieldId, RecordId, Value};

pub(super) type Closure<T> = Box<dyn Fn(&mut Machine) -> Result<T, Fault> + Send + Sync>;

/// The bits of a number. A result of this type comes back in registers, which one of `i32` or `f64` would not.
pub(super) type Word = u64;

// A tag of its own is quicker to read than one folded into the constant's.
#[repr(u32)]
pub(crate) enum Operand {
    Constant(Value),
    Slot(VarId),
    Field(VarId, FieldId, Span),
    Int(Closure<Word>),
    Long(Closure<Word>),
    Double(Closure<Word>),
    Code(Closure<Value>),
}

impl Operand {
    pub(super) fn code(code: impl Fn(&mut Machine) -> Result<Value, Fault> + Send + Sync + 'static) -> Self {
        Self::Code(Box::new(code))
    }

    #[inline(always)]
    pub(crate) fn get(&self, machine: &mut Machine) -> Result<Value, Fault> {
        let mut value = Value::Null;
        self.put(machine, &mut value).map(|()| value)
    }

    /// Writes the value where it is wanted, which spares copying it out of a result.
    #[inline(always)]
    pub(super) fn put(&self, machine: &mut Machine, value: &mut Value) -> Result<(), Fault> {
        match self {
            Self::Constant(constant) => *value = *constant,
            Self::Slot(slot) => *value = machine.slot(*slot),
            Self::Field(slot, field, span) => {
                *value = machine.heap.field(record(machine.slot_ref(*slot), span)?, *field)
            }
            Self::Int(code) => *value = Value::Int(Number::of_word(code(machine)?)),
            Self::Long(code) => *value = Value::Long(Number::of_word(code(machine)?)),
            Self::Double(code) => *value = Value::Double(Number::of_word(code(machine)?)),
            Self::Code(code) => *value = code(machine)?,
        }
        Ok(())
    }

    /// [`Operand::get`], for places that are not worth its size.
    #[inline(never)]
    pub(super) fn compute(&self, machine: &mut Machine) -> Result<Value, Fault> {
        self.get(machine)
    }

    /// Computes the value into a variable.
    #[inline(always)]
    pub(super) fn assign(&self, machine: &mut Machine, variable: VarId) -> Result<(), Fault> {
        // A number that is written in pieces and then copied whole stalls the processor.
        match self {
            Self::Int(code) => code(machine).map(|word| machine.set_slot(variable, Value::Int(Number::of_word(word)))),
            Self::Long(code) => {
                code(machine).map(|word| machine.set_slot(variable, Value::Long(Number::of_word(word))))
            }
            Self::Double(code) => {
                code(machine).map(|word| machine.set_slot(variable, Value::Double(Number::of_word(word))))
            }
            _ => self.get(machine).map(|value| machine.set_slot(variable, value)),
        }
    }

    /// Computes the value for the sake of its effects.
    #[inline(always)]
    pub(super) fn run(&self, machine: &mut Machine) -> Result<(), Fault> {
        if let Self::Code(code) = self { code(machine) } else { self.compute(machine) }.map(drop)
    }

    /// Whether it takes no code to compute.
    pub(super) fn is_at_hand(&self) -> bool {
        matches!(self, Self::Constant(_) | Self::Slot(_) | Self::Field(..))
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
}

#[inline(always)]
pub(super) fn record(value: &Value, span: &Span) -> Result<RecordId, Fault> {
    match value {
        Value::Record(record) => Ok(*record),
        _ => Err(no_record(value, span)),
    }
}

/// A raw collection can bring a value of any type to where the checker expects a record.
#[cold]
pub(super) fn no_record(&value: &Value, &span: &Span) -> Fault {
    Fault::misfit(value, if value == Value::Null { "null has no fields" } else { "this value has no such field" })
        .at(span)
}
