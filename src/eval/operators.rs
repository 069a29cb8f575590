//! Closures for operators. Each handles its commonest operands in line, and leaves the rest to [`crate::value`].

use super::Operand;
use super::operand::WholeArithmetic;
use crate::diag::Span;
use crate::value::{self, Fault, Operator, Primitive, Type, Value};

pub(super) fn arithmetic(operator: Operator, operands: [Operand; 2], ty: &Type, span: Span) -> Operand {
    if let Some(primitive @ (Primitive::Int | Primitive::Long)) = ty.primitive() {
        return Operand::Whole(Box::new(WholeArithmetic {
            operator,
            operands,
            is_long: primitive == Primitive::Long,
            span,
        }));
    }
    let [left, right] = operands;
    Operand::code(move |machine| match (operator, left.get(machine)?, right.get(machine)?) {
        (Operator::Add, Value::Double(left), Value::Double(right)) => Ok(Value::Double(left + right)),
        (Operator::Multiply, Value::Double(left), Value::Double(right)) => Ok(Value::Double(left * right)),
        (_, left, right) => value::arithmetic(&mut machine.heap, operator, left, right).map_err(|fault| fault.at(span)),
    })
}

pub(super) fn negate(operand: Operand, span: Span) -> Operand {
    Operand::code(move |machine| {
        let value = operand.get(machine)?;
        value::negate(&mut machine.heap, value).map_err(|fault| fault.at(span))
    })
}

pub(super) fn convert(operand: Operand, to: Type, span: Span) -> Operand {
    let primitive = to.primitive();
    Operand::code(move |machine| match (operand.get(machine)?, primitive) {
        (value @ Value::Int(_), Some(Primitive::Int))
        | (value @ Value::Long(_), Some(Primitive::Long))
        | (value @ Value::Double(_), Some(Primitive::Double)) => Ok(value),
        (Value::Int(value), Some(Primitive::Long)) => Ok(Value::Long(value.into())),
        (Value::Int(value), Some(Primitive::Double)) => Ok(Value::Double(value.into())),
        (value, _) => value::convert(&mut machine.heap, value, &to).map_err(|fault| fault.at(span)),
    })
}

pub(super) fn cast(operand: Operand, to: Type, span: Span) -> Operand {
    Operand::code(move |machine| {
        let value = operand.get(machine)?;
        let heap = &machine.heap;
        if value == Value::Null || value::is_instance(heap, value, &to) {
            return Ok(value);
        }
        let message = format!("a `{}` is not a `{}`", value::class_name(heap, value), to.display(heap.schema()));
        Err(Fault::misfit(value, message).at(span))
    })
}

pub(super) fn instance_of(operand: Operand, ty: Type) -> Operand {
    Operand::code(move |machine| {
        let value = operand.get(machine)?;
        Ok(Value::Bool(value::is_instance(&machine.heap, value, &ty)))
    })
}

pub(super) fn same(left: Operand, right: Operand) -> Operand {
    Operand::code(move |machine| Ok(Value::Bool(left.get(machine)? == right.get(machine)?)))
}

/// Builds the whole chain in one buffer, and interns it once.
pub(super) fn concat(parts: Box<[Operand]>, span: Span) -> Operand {
    const BYTES_PER_STEP: u64 = 8;
    Operand::code(move |machine| {
        let mut text = machine.spare_texts.pop().unwrap_or_default();
        for part in &parts {
            let value = part.get(machine)?;
            value::write_text(&machine.heap, value, &mut text).map_err(|fault| fault.at(span))?;
        }
        machine.burn(text.len() as u64 / BYTES_PER_STEP).map_err(|fault| fault.at(span))?;
        // The buffer and the interned copy exist side by side.
        machine.heap.ensure_room(2 * text.len()).map_err(|fault| fault.at(span))?;
        let value = machine.heap.string(&text);
        text.clear();
        machine.spare_texts.push(text);
        Ok(value)
    })
}
