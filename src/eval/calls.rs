//! Compiling calls of the library and of functions.

use smallvec::SmallVec;

use super::{Compiler, Machine, Operand, operators};
use crate::diag::Span;
use crate::library::{Builtin, Fare};
use crate::model::Expr;
use crate::value::{Fault, Object, Type, Value};

impl Compiler<'_> {
    pub(super) fn library_call(&mut self, builtin: Builtin, arguments: &[Expr], returns: &Type, span: Span) -> Operand {
        let site = Site { builtin, fare: Fare::of(&builtin), span };
        let call = match arguments {
            [a] => site.with([a].map(|argument| self.operand(argument))),
            [a, b] => site.with([a, b].map(|argument| self.operand(argument))),
            [a, b, c] => site.with([a, b, c].map(|argument| self.operand(argument))),
            [a, b, c, d] => site.with([a, b, c, d].map(|argument| self.operand(argument))),
            _ => site.with_any(self.operands(arguments)),
        };
        // As in Java, a collection's element type is checked where an element is taken out.
        if matches!(returns, Type::Record(_)) { operators::cast(call, returns.clone(), span) } else { call }
    }

    pub(super) fn function_call(&mut self, routine: usize, arguments: &[Expr], span: Span) -> Operand {
        let arguments = self.operands(arguments);
        Operand::code(move |machine| {
            let base = machine.stack.len();
            for argument in &arguments {
                let value = argument.get(machine).inspect_err(|_| machine.stack.truncate(base))?;
                machine.stack.push(value);
            }
            machine.call(routine, base).map_err(|fault| fault.at(span))
        })
    }

    pub(super) fn lambda(&mut self, routine: u32, captured: &[Expr]) -> Operand {
        let captured = self.operands(captured);
        Operand::code(move |machine| {
            let values = captured.iter().map(|value| value.compute(machine)).collect::<Result<_, _>>()?;
            Ok(machine.heap.allocate(Object::Lambda(routine, values)))
        })
    }
}

/// Where a member of the library is called.
struct Site {
    builtin: Builtin,
    fare: Option<Fare>,
    span: Span,
}

impl Site {
    fn with<const N: usize>(self, arguments: [Operand; N]) -> Operand {
        Operand::code(move |machine| {
            let mut values = [Value::Null; N];
            for (value, argument) in values.iter_mut().zip(&arguments) {
                argument.put(machine, value)?;
            }
            self.call(machine, &values)
        })
    }

    fn with_any(self, arguments: Box<[Operand]>) -> Operand {
        Operand::code(move |machine| {
            let mut values = SmallVec::<[Value; 8]>::new();
            for argument in &arguments {
                values.push(argument.get(machine)?);
            }
            self.call(machine, &values)
        })
    }

    #[inline(always)]
    fn call(&self, machine: &mut Machine, arguments: &[Value]) -> Result<Value, Fault> {
        if matches!(arguments, [Value::Null, ..]) && self.builtin.has_receiver {
            return Err(self.on_null());
        }
        let mut result = (self.builtin.code)(machine, arguments);
        if let Some(fare) = self.fare
            && let Err(fault) = machine.settle(fare.steps(&machine.heap, arguments))
        {
            result = Err(fault);
        }
        if let Err(fault) = &mut result {
            fault.place(self.span);
        }
        result
    }

    #[cold]
    fn on_null(&self) -> Fault {
        Fault::null(format!("`{}` is called on null", self.builtin.name)).at(self.span)
    }
}
