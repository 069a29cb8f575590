//! Arithmetic and casts on `int`, `long` and `double`, whose results pass between closures in a register.

use super::operand::{Closure, Word};
use super::{Machine, Operand};
use crate::diag::Span;
use crate::value::{self, Fault, Operator, Primitive, Type, Value};

/// The Rust type of a primitive that has closures of its own.
pub(super) trait Number: Copy + Send + Sync + 'static {
    const PRIMITIVE: Primitive;

    fn of(value: &Value) -> Option<Self>;
    fn of_word(word: Word) -> Self;
    fn word(self) -> Word;
    fn apply(operator: Operator, left: Self, right: Self) -> Result<Self, Fault>;
    fn operand(code: Closure<Word>) -> Operand;
    /// The inverse of [`Number::operand`].
    fn code(operand: &Operand) -> Option<&Closure<Word>>;
}

macro_rules! number {
    ($ty:ty, $name:ident, $apply:path, $of_word:expr, $word:expr) => {
        impl Number for $ty {
            const PRIMITIVE: Primitive = Primitive::$name;

            #[inline(always)]
            fn of(value: &Value) -> Option<Self> {
                if let Value::$name(number) = value { Some(*number) } else { None }
            }

            #[inline(always)]
            fn of_word(word: Word) -> Self {
                $of_word(word)
            }

            #[inline(always)]
            fn word(self) -> Word {
                $word(self)
            }

            #[inline(always)]
            fn apply(operator: Operator, left: Self, right: Self) -> Result<Self, Fault> {
                $apply(operator, left, right)
            }

            fn operand(code: Closure<Word>) -> Operand {
                Operand::$name(code)
            }

            #[inline(always)]
            fn code(operand: &Operand) -> Option<&Closure<Word>> {
                if let Operand::$name(code) = operand { Some(code) } else { None }
            }
        }
    };
}

number!(i32, Int, value::int_arithmetic, |word| word as i32, |n| n as Word);
number!(i64, Long, value::long_arithmetic, Word::cast_signed, i64::cast_unsigned);
number!(f64, Double, value::real_arithmetic, f64::from_bits, f64::to_bits);

fn code<N: Number>(code: impl Fn(&mut Machine) -> Result<N, Fault> + Send + Sync + 'static) -> Operand {
    N::operand(Box::new(move |machine| code(machine).map(N::word)))
}

/// The value of an operand whose type is `N`.
#[inline(always)]
fn get<N: Number>(operand: &Operand, machine: &mut Machine, span: &Span) -> Result<N, Fault> {
    if let Some(code) = N::code(operand) {
        return code(machine).map(N::of_word);
    }
    match operand.peek(machine).and_then(N::of) {
        Some(number) => Ok(number),
        None => compute::<N>(operand, machine, span).map(N::of_word),
    }
}

#[inline(never)]
fn compute<N: Number>(operand: &Operand, machine: &mut Machine, span: &Span) -> Result<Word, Fault> {
    let value = if let Operand::Code(code) = operand { code(machine)? } else { operand.compute(machine)? };
    N::of(&value).map_or_else(|| converted(value, machine, *span), Ok).map(N::word)
}

#[cold]
fn converted<N: Number>(value: Value, machine: &mut Machine, span: Span) -> Result<N, Fault> {
    let value = value::convert(&mut machine.heap, value, &Type::Primitive(N::PRIMITIVE));
    Ok(N::of(&value.map_err(|fault| fault.at(span))?).expect("a conversion gives its type"))
}

pub(super) fn arithmetic<N: Number>(operator: Operator, operands: [Operand; 2], span: Span) -> Operand {
    macro_rules! closure_for_each {
        ($($name:ident),*) => {
            match operator {
                $(Operator::$name => binary(operands, span, |left, right| N::apply(Operator::$name, left, right)),)*
                _ => binary(operands, span, move |left, right| N::apply(operator, left, right)),
            }
        };
    }
    closure_for_each!(Add, Subtract, Multiply, Divide, Remainder)
}

fn binary<N: Number>(
    [left, right]: [Operand; 2],
    span: Span,
    apply: impl Fn(N, N) -> Result<N, Fault> + Send + Sync + 'static,
) -> Operand {
    if let Operand::Constant(constant) = &right
        && let Some(right) = N::of(constant)
    {
        return code(move |machine| apply(get(&left, machine, &span)?, right).map_err(|fault| fault.at(span)));
    }
    code(move |machine| {
        apply(get(&left, machine, &span)?, get(&right, machine, &span)?).map_err(|fault| fault.at(span))
    })
}

/// A cast from one of the three types to another, where Rust's `as` does what Java does. Hands back any other.
pub(super) fn cast(operand: Operand, from: Primitive, to: Primitive, span: Span) -> Result<Operand, Operand> {
    fn by<From: Number, To: Number>(
        operand: Operand,
        span: Span,
        cast: impl Fn(From) -> To + Send + Sync + 'static,
    ) -> Operand {
        code(move |machine| get(&operand, machine, &span).map(&cast))
    }
    Ok(match (from, to) {
        (Primitive::Int, Primitive::Long) => by(operand, span, |n: i32| i64::from(n)),
        (Primitive::Int, Primitive::Double) => by(operand, span, |n: i32| f64::from(n)),
        (Primitive::Long, Primitive::Int) => by(operand, span, |n: i64| n as i32),
        (Primitive::Long, Primitive::Double) => by(operand, span, |n: i64| n as f64),
        (Primitive::Double, Primitive::Int) => by(operand, span, |x: f64| x as i32),
        (Primitive::Double, Primitive::Long) => by(operand, span, |x: f64| x as i64),
        _ => return Err(operand),
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use fastrand::Rng;

    use super::*;
    use crate::diag::{Source, Sources};
    use crate::eval::{Compiler, operators};
    use crate::model::{Program, VarId};

    const TYPES: [Type; 3] = [Type::INT, Type::LONG, Type::DOUBLE];

    /// Often small, or at a limit.
    fn number(rng: &mut Rng, ty: &Type) -> Value {
        let edge = [0, -1, i64::MIN, i64::MAX, i32::MIN.into(), i32::MAX.into()][rng.usize(..6)];
        let whole = if rng.bool() { edge } else { rng.i64(..) >> rng.u32(..64) };
        match ty.primitive() {
            Some(Primitive::Int) => Value::Int(whole as i32),
            Some(Primitive::Long) => Value::Long(whole),
            _ => Value::Double(whole as f64 / f64::from(rng.i32(-2..9))),
        }
    }

    /// A random expression as closures, and what the plain operators make of it.
    fn expression(
        rng: &mut Rng,
        (machine, span): (&mut Machine, Span),
        ty: &Type,
        depth: u32,
    ) -> (Operand, Result<Value, Fault>) {
        use Operator::*;
        const OPERATORS: [Operator; 11] =
            [Add, Subtract, Multiply, Divide, Remainder, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned];
        match if depth == 0 { rng.u8(..2) } else { rng.u8(..6) } {
            0 => {
                let value = number(rng, ty);
                (Operand::Constant(value), Ok(value))
            }
            1 => {
                let (slot, value) = (VarId(machine.stack.len() as u32), number(rng, ty));
                machine.stack.push(value);
                (Operand::Slot(slot), Ok(value))
            }
            2 => {
                let from = TYPES[rng.usize(..TYPES.len())].clone();
                let (operand, value) = expression(rng, (machine, span), &from, depth - 1);
                let value = value.and_then(|value| value::convert(&mut machine.heap, value, ty));
                (operators::convert(operand, &from, ty.clone(), span), value)
            }
            _ => {
                let operator = OPERATORS[rng.usize(..if *ty == Type::DOUBLE { 5 } else { OPERATORS.len() })];
                let [(left, a), (right, b)] = [(); 2].map(|()| expression(rng, (machine, span), ty, depth - 1));
                let value = a.and_then(|a| value::arithmetic(&mut machine.heap, operator, a, b?));
                (operators::arithmetic(operator, [left, right], ty, span), value)
            }
        }
    }

    #[test]
    fn closures_compute_as_the_plain_operators_do() {
        let span = Span::new(Sources::default().add(Source::new("", "")), 0..0);
        let mut machine = Machine::new(&Arc::new(Compiler::new(&Program::default()).finish()));
        let mut rng = Rng::with_seed(1);
        for case in 0..6000 {
            let (operand, expected) = expression(&mut rng, (&mut machine, span), &TYPES[case % 3].clone(), 3);
            match (operand.get(&mut machine), expected) {
                (Ok(found), Ok(expected)) => assert!(found.is_identical(expected), "{case}: {found:?} {expected:?}"),
                (found, expected) => assert_eq!(found.unwrap_err().message(), expected.unwrap_err().message()),
            }
        }
    }
}
