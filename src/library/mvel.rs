//! mvel's operators on values whose types are known only at run time.

use super::member::as_text;
use super::operators::overload;
use super::{Context, Overload};
use crate::value::{Comparison, Fault, Operator, Type, Value, arithmetic, compare, size, to_text, write_text};

/// `a == empty`: null, blank text, a collection with nothing in it, zero or false.
pub(crate) fn emptiness() -> Overload {
    let builtin = member!(read "Mvel::isEmpty(Object) boolean" |heap, value: Value| {
        matches!(value, Value::Null | Value::Bool(false))
            || as_text(heap, value).is_some_and(|text| text.trim().is_empty())
            || size(heap, value) == Some(0)
            || compare(heap, Comparison::Eq, value, Value::Int(0))
    });
    overload(builtin, vec![Type::OBJECT], Type::BOOLEAN)
}

/// `+`, `-`, `*`, `/` or `%`.
pub(crate) fn late_arithmetic(operator: Operator) -> Option<Overload> {
    macro_rules! of {
        ($name:literal, $operator:ident) => {
            member!(pure "Mvel::" $name "(Object, Object) Object" |cx, a: Value, b: Value| {
                apply(cx, Operator::$operator, a, b)?
            })
        };
    }
    let builtin = match operator {
        Operator::Add => of!("add", Add),
        Operator::Subtract => of!("subtract", Subtract),
        Operator::Multiply => of!("multiply", Multiply),
        Operator::Divide => of!("divide", Divide),
        Operator::Remainder => of!("remainder", Remainder),
        _ => return None,
    };
    Some(overload(builtin, vec![Type::OBJECT], Type::OBJECT))
}

fn apply(cx: &mut dyn Context, operator: Operator, a: Value, b: Value) -> Result<Value, Fault> {
    let heap = super::member::toll(cx, &[a, b])?;
    if operator == Operator::Add && [a, b].iter().any(|side| matches!(side, Value::Str(_))) {
        let mut text = to_text(heap, a)?;
        return write_text(heap, b, &mut text).and_then(|()| heap.string_of(text));
    }
    arithmetic(heap, operator, a, b)
}
