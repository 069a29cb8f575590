//! Java's operators on numbers, and its casts between them.

use super::decimals::Precision;
use super::{Class, Exact, Fault, Heap, Operator, Primitive, Type, Value, as_decimal, class_name, decimal};

macro_rules! integer_arithmetic {
    ($name:ident, $int:ty) => {
        #[inline(always)]
        pub(crate) fn $name(operator: Operator, a: $int, b: $int) -> Result<$int, Fault> {
            Ok(match operator {
                Operator::Add => a.wrapping_add(b),
                Operator::Subtract => a.wrapping_sub(b),
                Operator::Multiply => a.wrapping_mul(b),
                Operator::Divide | Operator::Remainder if b == 0 => return Err(Fault::division_by_zero()),
                Operator::Divide => a.wrapping_div(b),
                Operator::Remainder => a.wrapping_rem(b),
                Operator::And => a & b,
                Operator::Or => a | b,
                Operator::Xor => a ^ b,
                Operator::ShiftLeft => a.wrapping_shl(b as u32),
                Operator::ShiftRight => a.wrapping_shr(b as u32),
                Operator::ShiftRightUnsigned => a.cast_unsigned().wrapping_shr(b as u32).cast_signed(),
            })
        }
    };
}

integer_arithmetic!(int_arithmetic, i32);
integer_arithmetic!(long_arithmetic, i64);

/// Applies an operator. Unlike numbers are promoted first; decimals are exact, but for division to 34 digits.
#[inline]
pub(crate) fn arithmetic(heap: &mut Heap, operator: Operator, left: Value, right: Value) -> Result<Value, Fault> {
    match (left, right) {
        (Value::Int(a), Value::Int(b)) => int_arithmetic(operator, a, b).map(Value::Int),
        (Value::Long(a), Value::Long(b)) => long_arithmetic(operator, a, b).map(Value::Long),
        (Value::Object(_), Value::Object(_)) => decimal_arithmetic(heap, operator, left, right),
        _ => other_arithmetic(heap, operator, left, right),
    }
}

fn other_arithmetic(heap: &mut Heap, operator: Operator, left: Value, right: Value) -> Result<Value, Fault> {
    let either = |test: fn(&Value) -> bool| test(&left) || test(&right);
    if let (Value::Bool(a), Value::Bool(b)) = (left, right) {
        return int_arithmetic(operator, a.into(), b.into()).map(|bit| Value::Bool(bit != 0));
    }
    if let (Some(a), Some(b)) = (left.whole(), right.whole()) {
        return match either(|value| matches!(value, Value::Long(_))) {
            true => long_arithmetic(operator, a, b).map(Value::Long),
            false => int_arithmetic(operator, a as i32, b as i32).map(Value::Int),
        };
    }
    if let (Some(a), Some(b)) = (left.real(), right.real()) {
        if either(|value| matches!(value, Value::Double(_))) {
            return real_arithmetic(operator, a, b).map(Value::Double);
        }
        // A long that became a float by way of a double would be rounded twice.
        let as_float = |value: Value, real: f64| value.whole().map_or(real, |n| (n as f32).into());
        // A double has digits enough that rounding its result again gives the float's.
        return real_arithmetic(operator, as_float(left, a), as_float(right, b)).map(|x| Value::Float(x as f32));
    }
    let (left, right) = (to_decimal(heap, left)?, to_decimal(heap, right)?);
    decimal_arithmetic(heap, operator, left, right)
}

#[inline(always)]
pub(crate) fn real_arithmetic(operator: Operator, a: f64, b: f64) -> Result<f64, Fault> {
    match operator {
        Operator::Add => Ok(a + b),
        Operator::Subtract => Ok(a - b),
        Operator::Multiply => Ok(a * b),
        Operator::Divide => Ok(a / b),
        Operator::Remainder => Ok(a % b),
        _ => Err(Fault::new("bitwise operators need whole numbers")),
    }
}

fn decimal_arithmetic(heap: &mut Heap, operator: Operator, left: Value, right: Value) -> Result<Value, Fault> {
    let operand = |value| as_decimal(heap, value).ok_or_else(|| not_a_number(heap, value));
    let (a, b) = (operand(left)?, operand(right)?);
    let result = match operator {
        Operator::Add => a.add(b),
        Operator::Subtract => a.subtract(b),
        Operator::Multiply => a.multiply(b),
        Operator::Divide => a.divide(b, Precision::DECIMAL128),
        Operator::Remainder => a.remainder(b),
        _ => Err(Fault::new("bitwise operators need whole numbers")),
    }?;
    Ok(decimal(heap, result))
}

pub(crate) fn negate(heap: &mut Heap, value: Value) -> Result<Value, Fault> {
    Ok(match value {
        Value::Char(unit) => Value::Int(-i32::from(unit)),
        Value::Int(n) => Value::Int(n.wrapping_neg()),
        Value::Long(n) => Value::Long(n.wrapping_neg()),
        Value::Float(x) => Value::Float(-x),
        Value::Double(x) => Value::Double(-x),
        _ => {
            let negated = as_decimal(heap, value).ok_or_else(|| not_a_number(heap, value))?.negate();
            decimal(heap, negated)
        }
    })
}

/// Casts among primitives, their boxes, `Number` and `BigDecimal`. Null fails if the type is primitive.
#[inline]
pub(crate) fn convert(heap: &mut Heap, value: Value, to: &Type) -> Result<Value, Fault> {
    match (value, to) {
        (Value::Null, Type::Primitive(to)) => Err(Fault::null(format!("null cannot be used as {}", to.name()))),
        (Value::Null, _) => Ok(value),
        (_, Type::Primitive(to) | Type::Boxed(to)) => to_primitive(heap, value, *to).ok_or_else(|| {
            Fault::of(Class::ClassCastException, format!("{} cannot be used as {}", class_name(heap, value), to.name()))
        }),
        (_, Type::Decimal) => to_decimal(heap, value),
        _ => Ok(value),
    }
}

#[inline]
fn to_primitive(heap: &Heap, value: Value, to: Primitive) -> Option<Value> {
    let long = || value.whole().or_else(|| as_decimal(heap, value).map(Exact::to_long));
    // Floats saturate where integers wrap.
    let int = || long().map(|n| n as i32).or_else(|| value.real().map(|x| x as i32));
    Some(match to {
        Primitive::Boolean => return matches!(value, Value::Bool(_)).then_some(value),
        Primitive::Byte => Value::Int((int()? as i8).into()),
        Primitive::Short => Value::Int((int()? as i16).into()),
        Primitive::Char => Value::Char(int()? as u16),
        Primitive::Int => Value::Int(int()?),
        Primitive::Long => Value::Long(long().or_else(|| value.real().map(|x| x as i64))?),
        Primitive::Float => Value::Float(match (value.whole(), value.real()) {
            (Some(n), _) => n as f32,
            (_, Some(x)) => x as f32,
            _ => as_decimal(heap, value)?.wide().to_scientific_notation().parse().ok()?,
        }),
        Primitive::Double => Value::Double(value.real().or_else(|| as_decimal(heap, value).map(Exact::to_double))?),
    })
}

fn to_decimal(heap: &mut Heap, value: Value) -> Result<Value, Fault> {
    match Exact::of_primitive(value) {
        Some(number) => Ok(decimal(heap, number)),
        None if let Some(&[number]) = heap.parts(value, Class::BigInteger) => Ok(number),
        None if as_decimal(heap, value).is_some() => Ok(value),
        None if value.real().is_some() => {
            Err(Fault::of(Class::NumberFormatException, "a BigDecimal cannot be infinite or NaN"))
        }
        None => Err(not_a_number(heap, value)),
    }
}

#[cold]
fn not_a_number(heap: &Heap, value: Value) -> Fault {
    Fault::misfit(value, format!("{} cannot be used as a number", class_name(heap, value)))
}
