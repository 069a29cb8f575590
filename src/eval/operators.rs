//! Closures for operators. Each handles its commonest operands in line, and leaves the rest to [`crate::value`].

use super::{Operand, numbers};
use crate::diag::Span;
use crate::value::{self, Fault, Heap, Operator, Primitive, Type, Value};

pub(super) fn arithmetic(operator: Operator, operands: [Operand; 2], ty: &Type, span: Span) -> Operand {
    match ty.primitive() {
        Some(Primitive::Int) => numbers::arithmetic::<i32>(operator, operands, span),
        Some(Primitive::Long) => numbers::arithmetic::<i64>(operator, operands, span),
        Some(Primitive::Double) => numbers::arithmetic::<f64>(operator, operands, span),
        _ => Operand::code(move |machine| {
            let (left, right) = (operands[0].get(machine)?, operands[1].get(machine)?);
            value::arithmetic(&mut machine.heap, operator, left, right).map_err(|fault| fault.at(span))
        }),
    }
}

pub(super) fn negate(operand: Operand, span: Span) -> Operand {
    Operand::code(move |machine| {
        let value = operand.get(machine)?;
        value::negate(&mut machine.heap, value).map_err(|fault| fault.at(span))
    })
}

pub(super) fn convert(operand: Operand, from: &Type, to: Type, span: Span) -> Operand {
    match (from, to.primitive()) {
        // A box holds the very value.
        (&Type::Primitive(from), Some(to)) if from == to => operand,
        (&Type::Primitive(from), Some(primitive)) if !to.is_nullable() => {
            numbers::cast(operand, from, primitive, span).unwrap_or_else(|operand| convert_value(operand, to, span))
        }
        _ => convert_value(operand, to, span),
    }
}

fn convert_value(operand: Operand, to: Type, span: Span) -> Operand {
    let primitive = to.primitive();
    Operand::code(move |machine| match (operand.get(machine)?, primitive) {
        (value @ Value::Int(_), Some(Primitive::Int))
        | (value @ Value::Long(_), Some(Primitive::Long))
        | (value @ Value::Double(_), Some(Primitive::Double)) => Ok(value),
        (Value::Char(unit), Some(Primitive::Int)) => Ok(Value::Int(unit.into())),
        (Value::Int(value), Some(Primitive::Long)) => Ok(Value::Long(value.into())),
        (Value::Int(value), Some(Primitive::Double)) => Ok(Value::Double(value.into())),
        (value, _) => value::convert(&mut machine.heap, value, &to).map_err(|fault| fault.at(span)),
    })
}

pub(super) fn cast(operand: Operand, to: Type, span: Span) -> Operand {
    Operand::code(move |machine| {
        let value = operand.get(machine)?;
        if value::is_instance(&machine.heap, value, &to) || matches!(value, Value::Null) {
            return Ok(value);
        }
        Err(miscast(&machine.heap, value, &to).at(span))
    })
}

#[cold]
fn miscast(heap: &Heap, value: Value, to: &Type) -> Fault {
    Fault::misfit(value, format!("a `{}` is not a `{}`", value::class_name(heap, value), to.display(heap.schema())))
}

pub(super) fn instance_of(operand: Operand, ty: Type) -> Operand {
    Operand::code(move |machine| {
        let value = operand.get(machine)?;
        Ok(Value::Bool(value::is_instance(&machine.heap, value, &ty)))
    })
}

/// Builds the whole chain in one buffer, and interns it once.
pub(super) fn concat(parts: Box<[Operand]>, span: Span) -> Operand {
    const STEPS: u64 = 12;
    Operand::code(move |machine| {
        let mut text = machine.heap.buffer();
        for part in &parts {
            let value = part.get(machine)?;
            value::write_text(&machine.heap, value, &mut text).map_err(|fault| fault.at(span))?;
        }
        machine.settle(STEPS).and_then(|()| machine.heap.string_of(text)).map_err(|fault| fault.at(span))
    })
}
