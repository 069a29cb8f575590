//! Compiling expressions.

use super::operand::{no_record, record};
use super::{Compiler, Operand, Request, operators};
use crate::diag::Span;
use crate::model::{Effect, Expr, ExprKind, Literal, Place, VarId};
use crate::value::{self, Exact, Fault, FieldId, TypeId, Value};

impl<'a> Compiler<'a> {
    pub(crate) fn operands(&mut self, exprs: &[Expr]) -> Box<[Operand]> {
        exprs.iter().map(|expr| self.operand(expr)).collect()
    }

    pub(crate) fn operand(&mut self, expr: &Expr) -> Operand {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal),
            &ExprKind::Var(variable) if let Some(bindings) = self.bindings => self.bound(bindings, variable),
            ExprKind::Var(slot) => Operand::Slot(self.reserve(*slot)),
            &ExprKind::Global(global) => Operand::code(move |machine| Ok(machine.globals[global.0 as usize])),
            ExprKind::Field(object, field) => self.field(object, *field, span),
            ExprKind::Select(constant, choices) => self.select(constant, choices, span),
            ExprKind::Convert(operand) => operators::convert(self.operand(operand), &operand.ty, expr.ty.clone(), span),
            ExprKind::Cast(operand) => operators::cast(self.operand(operand), expr.ty.clone(), span),
            ExprKind::InstanceOf(operand, ty) => operators::instance_of(self.operand(operand), ty.clone()),
            ExprKind::Negate(operand) => operators::negate(self.operand(operand), span),
            ExprKind::Arithmetic(operator, left, right) => {
                operators::arithmetic(*operator, [self.operand(left), self.operand(right)], &expr.ty, span)
            }
            ExprKind::Compare(..) | ExprKind::Same(..) | ExprKind::Not(_) | ExprKind::All(_) | ExprKind::Any(_) => {
                let test = self.test(expr);
                Operand::code(move |machine| test.holds(machine).map(Value::Bool))
            }
            ExprKind::Conditional(test, yes, no) => self.conditional(test, yes, no),
            ExprKind::Concat(parts) => operators::concat(self.operands(parts), span),
            ExprKind::Assign(place, value) => self.assign(place, value, span),
            ExprKind::Sequence(steps) => {
                let steps = self.operands(steps);
                Operand::code(move |machine| steps.iter().try_fold(Value::Null, |_, step| step.get(machine)))
            }
            ExprKind::New(ty, fields) => self.new_record(*ty, fields, span),
            ExprKind::Library(builtin, arguments) => self.library_call(**builtin, arguments, &expr.ty, span),
            ExprKind::Call(function, arguments) => self.function_call(function.0 as usize, arguments, span),
            ExprKind::Lambda(function, captured) => self.lambda(function.0, captured),
            ExprKind::Effect(effect, operands) => self.effect(*effect, operands.first(), span),
        }
    }

    /// Reads from the match what a variable stands for.
    fn bound(&mut self, bindings: &'a [Option<Expr>], variable: VarId) -> Operand {
        self.bindings = None;
        let value = self.operand(bindings[variable.index()].as_ref().expect("a deed reads only bound variables"));
        self.bindings = Some(bindings);
        value
    }

    fn literal(&mut self, literal: &Literal) -> Operand {
        if let Literal::Decimal(decimal, scale) = literal {
            let decimal = Exact::from(decimal.0.with_scale(*scale));
            return Operand::code(move |machine| Ok(value::decimal(&mut machine.heap, decimal.clone())));
        }
        Operand::Constant(self.constant(literal).unwrap_or_default())
    }

    /// The value of a literal in every session. A decimal has none, since it lies on the heap.
    pub(crate) fn constant(&mut self, literal: &Literal) -> Option<Value> {
        match literal {
            Literal::String(text) => Some(self.string(text)),
            _ => literal.scalar(),
        }
    }

    fn field(&mut self, object: &Expr, field: FieldId, span: Span) -> Operand {
        match self.operand(object) {
            Operand::Slot(slot) => Operand::Field(slot, field, span),
            object => Operand::code(move |machine| {
                let record = record(&object.get(machine)?, &span)?;
                Ok(machine.heap.field(record, field))
            }),
        }
    }

    fn select(&mut self, constant: &Expr, choices: &[Expr], span: Span) -> Operand {
        let (constant, choices) = (self.operand(constant), self.operands(choices));
        Operand::code(move |machine| match constant.compute(machine)? {
            Value::Enum(_, place) if (place as usize) < choices.len() => choices[place as usize].compute(machine),
            other => Err(no_record(&other, &span)),
        })
    }

    fn conditional(&mut self, test: &Expr, yes: &Expr, no: &Expr) -> Operand {
        let (test, yes, no) = (self.test(test), self.operand(yes), self.operand(no));
        Operand::code(move |machine| if test.holds(machine)? { &yes } else { &no }.get(machine))
    }

    fn assign(&mut self, place: &Place, value: &Expr, span: Span) -> Operand {
        let value = self.operand(value);
        match *place {
            Place::Var(variable) => {
                self.reserve(variable);
                Operand::code(move |machine| value.get(machine).inspect(|&value| machine.set_slot(variable, value)))
            }
            Place::Field(ref object, field) => {
                let object = self.operand(object);
                Operand::code(move |machine| {
                    let (object, value) = (object.get(machine)?, value.get(machine)?);
                    machine.heap.set_field(record(&object, &span)?, field, value);
                    Ok(value)
                })
            }
        }
    }

    fn new_record(&mut self, ty: TypeId, fields: &[(FieldId, Expr)], span: Span) -> Operand {
        let fields: Box<[_]> = fields.iter().map(|(field, value)| (*field, self.operand(value))).collect();
        Operand::code(move |machine| {
            let record =
                machine.heap.ensure_room(0).and_then(|()| machine.blank(ty)).map_err(|fault| fault.at(span))?;
            for (field, value) in &fields {
                let value = value.get(machine)?;
                machine.heap.set_field(record, *field, value);
            }
            Ok(Value::Record(record))
        })
    }

    fn effect(&mut self, effect: Effect, operand: Option<&Expr>, span: Span) -> Operand {
        let operand = operand.map_or(Operand::Constant(Value::Null), |operand| self.operand(operand));
        Operand::code(move |machine| {
            let request = match (effect, operand.get(machine)?) {
                (Effect::Halt, _) => Request::Halt,
                (Effect::SetFocus, Value::Null) => return Err(Fault::new("the agenda group's name is null").at(span)),
                (_, Value::Null) => return Err(Fault::new("null cannot be a fact").at(span)),
                (Effect::Insert, fact) => Request::Insert(fact),
                (Effect::InsertLogical, fact) => Request::InsertLogical(fact),
                (Effect::Delete, fact) => Request::Delete(fact),
                (Effect::SetFocus, name) => Request::Focus(name),
            };
            machine.request(request).map_err(|fault| fault.at(span))?;
            Ok(Value::Null)
        })
    }
}
