//! Computes constant expressions at load, with the code that would run them, so that the verifier sees plain values.

use std::sync::Arc;

use crate::library::Context;
use crate::model::{Call, Expr, ExprKind, Function, Host, Literal, Program, Service};
use crate::value::{self, Data, Fault, Heap, Maker, RecordId, Type, TypeId, Value};

pub(super) struct Calculator {
    heap: Heap,
}

impl Calculator {
    pub(super) fn new() -> Self {
        Self { heap: Heap::new(Arc::default(), Arc::default()) }
    }

    /// The literal that the expression comes to, if its operands are literals. One that fails is left to fail when run.
    pub(super) fn fold(&mut self, expr: Expr) -> Expr {
        let Some(literal) = self.evaluate(&expr).and_then(|value| self.literal(value)) else { return expr };
        let ty = expr.ty.primitive().map_or(expr.ty, Type::Primitive);
        Expr::new(ExprKind::Literal(literal), ty, expr.span)
    }

    /// The value of a constant that the application has bound, if a literal can spell it.
    pub(super) fn constant(&mut self, constant: &Function, program: &Program) -> Option<Literal> {
        let (native, returns) = (constant.native.as_ref()?, &constant.returns);
        if !(is_plain(returns) || matches!(returns, Type::String | Type::Enum(_))) {
            return None;
        }
        let call = Call { host: self, schema: &program.schema, layouts: &program.layouts, arguments: &[], returns };
        match (native.code)(call).ok()? {
            Value::Str(text) => Some(Literal::String(self.heap.str(text).into())),
            Value::Enum(ty, place) => Some(Literal::Enum(ty, place)),
            value => self.literal(value),
        }
    }

    /// A primitive literal as a string.
    pub(super) fn spell(&mut self, literal: Expr) -> Expr {
        let text = self.operand(&literal).and_then(|value| value::to_text(&self.heap, value).ok());
        text.map_or(literal.clone(), |text| Expr::literal(Literal::String(text.into()), literal.span))
    }

    fn evaluate(&mut self, expr: &Expr) -> Option<Value> {
        match &expr.kind {
            ExprKind::Convert(operand) => {
                let operand = self.operand(operand)?;
                value::convert(&mut self.heap, operand, &expr.ty).ok()
            }
            ExprKind::Negate(operand) => {
                let operand = self.operand(operand)?;
                value::negate(&mut self.heap, operand).ok()
            }
            ExprKind::Arithmetic(operator, left, right) => {
                let (left, right) = (self.operand(left)?, self.operand(right)?);
                value::arithmetic(&mut self.heap, *operator, left, right).ok()
            }
            ExprKind::Compare(comparison, left, right) => {
                let (left, right) = (self.operand(left)?, self.operand(right)?);
                Some(Value::Bool(value::compare(&self.heap, *comparison, left, right)))
            }
            // Such as `Integer.MAX_VALUE`, `LocalDate.of(2026, 3, 1)` and `new BigDecimal("1.5")`.
            ExprKind::Library(builtin, arguments) if builtin.pure && !builtin.has_receiver && is_plain(&expr.ty) => {
                let arguments: Vec<_> = arguments.iter().map(|operand| self.operand(operand)).collect::<Option<_>>()?;
                (builtin.code)(self, &arguments).ok()
            }
            _ => None,
        }
    }

    fn operand(&mut self, expr: &Expr) -> Option<Value> {
        let ExprKind::Literal(literal) = &expr.kind else { return None };
        match *literal {
            Literal::Decimal(ref decimal, scale) => Some(value::decimal(&mut self.heap, decimal.0.with_scale(scale))),
            Literal::String(ref text) => Some(self.heap.string(text)),
            // This heap does not know the declared enums.
            Literal::Null | Literal::Enum(..) => None,
            _ => literal.scalar(),
        }
    }

    fn literal(&self, value: Value) -> Option<Literal> {
        Some(match value {
            Value::Bool(value) => Literal::Bool(value),
            Value::Char(value) => Literal::Char(value),
            Value::Int(value) => Literal::Int(value),
            Value::Long(value) => Literal::Long(value),
            Value::Float(value) => Literal::Float(value.to_bits()),
            Value::Double(value) => Literal::Double(value.to_bits()),
            _ => match value::export(&self.heap, value).ok()? {
                Data::Decimal(decimal) if decimal.0.digits() <= MOST_DIGITS => Literal::decimal(decimal.0),
                Data::Date(date) => Literal::Date(date),
                Data::DateTime(time) => Literal::DateTime(time),
                _ => return None,
            },
        })
    }
}

/// A product of decimals grows with each factor, and only run time has limits for that.
const MOST_DIGITS: u64 = 1000;

/// Whether values of the type are small and never change.
fn is_plain(ty: &Type) -> bool {
    matches!(ty, Type::Primitive(_) | Type::Decimal | Type::Date | Type::DateTime)
}

impl Maker for Calculator {
    fn heap(&mut self) -> &mut Heap {
        &mut self.heap
    }

    fn blank(&mut self, _: TypeId) -> Result<RecordId, Fault> {
        Err(Fault::new("a record is not constant"))
    }
}

impl Host for Calculator {
    fn service(&self, _: RecordId) -> Option<&Service> {
        None
    }
}

impl Context for Calculator {
    fn heap(&mut self) -> &mut Heap {
        &mut self.heap
    }

    /// Only pure code is run, which prints nothing.
    fn print(&mut self, _: &str) {}

    fn apply(&mut self, _: Value, _: &[Value]) -> Result<Value, Fault> {
        Err(Fault::new("a lambda is not constant"))
    }

    fn burn(&mut self, fuel: u64) -> Result<(), Fault> {
        const MOST_FUEL: u64 = 1000;
        if fuel <= MOST_FUEL { Ok(()) } else { Err(Fault::new("too much work for a constant")) }
    }
}
