//! Typed expressions.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{FunctionId, GlobalId, VarId};
use crate::diag::Span;
use crate::library::Builtin;
use crate::value::{Comparison, Date, DateTime, Decimal, FieldId, Operator, Primitive, Type, TypeId, Value};

/// An expression. Equality and hashing ignore where it was written.
#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) ty: Type,
    pub(crate) span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ExprKind {
    Literal(Literal),
    Var(VarId),
    Global(GlobalId),
    /// A field of a record, however it was spelt. Fails on null.
    Field(Box<Expr>, FieldId),
    /// Picks one of the expressions by an enum constant's place: a field of the enum. Fails on null.
    Select(Box<Expr>, Vec<Expr>),
    /// Converts among primitives, their boxes, `Number` and `BigDecimal`, to the expression's type, as a Java cast
    /// would. Null fails if that type is primitive, and otherwise stays null.
    Convert(Box<Expr>),
    /// Fails unless the operand is null or an instance of the expression's type.
    Cast(Box<Expr>),
    InstanceOf(Box<Expr>, Type),
    Negate(Box<Expr>),
    /// Both operands have the expression's type: `int`, `long`, `float`, `double`, `BigDecimal` or `boolean`.
    Arithmetic(Operator, Box<Expr>, Box<Expr>),
    /// Compares by value, as constraints do. Null equals only null, NaN nothing, and neither has an order; numbers of
    /// any kinds compare by magnitude, and other objects by `equals`. Numeric operands have one type, boxing aside.
    Compare(Comparison, Box<Expr>, Box<Expr>),
    /// Java's `==` on references.
    Same(Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    /// `&&` over any number of operands.
    All(Vec<Expr>),
    /// `||` over any number of operands.
    Any(Vec<Expr>),
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Joins the operands' Java string forms.
    Concat(Vec<Expr>),
    /// Stores the value, which has the place's type, and yields it.
    Assign(Place, Box<Expr>),
    /// Evaluates each in turn, and yields the last. Compound assignment and `i++` use it with made-up variables.
    Sequence(Vec<Expr>),
    /// A record with these fields, evaluated in this order, and defaults in the others.
    New(TypeId, Vec<(FieldId, Expr)>),
    Library(Box<Builtin>, Vec<Expr>),
    Call(FunctionId, Vec<Expr>),
    /// A function with the values that it captures.
    Lambda(FunctionId, Vec<Expr>),
    /// Has type `void`, and stands only in actions.
    Effect(Effect, Vec<Expr>),
}

/// A constant. Floats are kept as bits, so that literals can be hashed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Literal {
    Null,
    Bool(bool),
    Char(u16),
    Int(i32),
    Long(i64),
    Float(u32),
    Double(u64),
    /// With its scale, since equal decimals of different scales print differently.
    Decimal(Box<Decimal>, i64),
    String(Arc<str>),
    Date(Date),
    DateTime(DateTime),
    Enum(TypeId, u32),
}

impl Literal {
    pub(crate) fn ty(&self) -> Type {
        match *self {
            Self::Null => Type::Null,
            Self::Bool(_) => Type::BOOLEAN,
            Self::Char(_) => Type::Primitive(Primitive::Char),
            Self::Int(_) => Type::INT,
            Self::Long(_) => Type::LONG,
            Self::Float(_) => Type::Primitive(Primitive::Float),
            Self::Double(_) => Type::DOUBLE,
            Self::Decimal(..) => Type::Decimal,
            Self::String(_) => Type::String,
            Self::Date(_) => Type::Date,
            Self::DateTime(_) => Type::DateTime,
            Self::Enum(id, _) => Type::Enum(id),
        }
    }

    pub(crate) fn decimal(number: bigdecimal::BigDecimal) -> Self {
        let scale = number.fractional_digit_count();
        Self::Decimal(Box::new(Decimal(number)), scale)
    }

    /// The value, if it needs no heap.
    pub(crate) fn scalar(&self) -> Option<Value> {
        Some(match *self {
            Self::Null => Value::Null,
            Self::Bool(value) => Value::Bool(value),
            Self::Char(value) => Value::Char(value),
            Self::Int(value) => Value::Int(value),
            Self::Long(value) => Value::Long(value),
            Self::Float(bits) => Value::Float(f32::from_bits(bits)),
            Self::Double(bits) => Value::Double(f64::from_bits(bits)),
            Self::Date(date) => date.into(),
            Self::DateTime(time) => time.into(),
            Self::Enum(ty, place) => Value::Enum(ty, place),
            Self::String(_) | Self::Decimal(..) => return None,
        })
    }
}

/// What can be assigned to. Setters are assignments to fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Var(VarId),
    Field(Box<Expr>, FieldId),
}

/// A request to the engine, with one operand unless noted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effect {
    Insert,
    InsertLogical,
    Delete,
    SetFocus,
    /// No operand.
    Halt,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.ty == other.ty
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.kind.hash(state);
    }
}

/// The body of `operands` and `operands_mut`, which differ only in how they borrow.
macro_rules! for_each_operand {
    ($kind:expr, $visit:ident, $iter:ident) => {
        match $kind {
            ExprKind::Literal(_) | ExprKind::Var(_) | ExprKind::Global(_) => {}
            ExprKind::Field(operand, _)
            | ExprKind::Convert(operand)
            | ExprKind::Cast(operand)
            | ExprKind::InstanceOf(operand, _)
            | ExprKind::Negate(operand)
            | ExprKind::Not(operand)
            | ExprKind::Assign(Place::Var(_), operand) => $visit(operand),
            ExprKind::Arithmetic(_, left, right)
            | ExprKind::Compare(_, left, right)
            | ExprKind::Same(left, right)
            | ExprKind::Assign(Place::Field(left, _), right) => {
                $visit(left);
                $visit(right);
            }
            ExprKind::Conditional(test, yes, no) => {
                $visit(test);
                $visit(yes);
                $visit(no);
            }
            ExprKind::Select(constant, choices) => {
                $visit(constant);
                choices.$iter().for_each($visit);
            }
            ExprKind::New(_, fields) => fields.$iter().for_each(|(_, value)| $visit(value)),
            ExprKind::All(operands)
            | ExprKind::Any(operands)
            | ExprKind::Concat(operands)
            | ExprKind::Sequence(operands)
            | ExprKind::Library(_, operands)
            | ExprKind::Call(_, operands)
            | ExprKind::Lambda(_, operands)
            | ExprKind::Effect(_, operands) => operands.$iter().for_each($visit),
        }
    };
}

impl Expr {
    pub(crate) fn new(kind: ExprKind, ty: Type, span: Span) -> Self {
        Self { kind, ty, span }
    }

    /// The literal, with its own type.
    pub(crate) fn literal(literal: Literal, span: Span) -> Self {
        let ty = literal.ty();
        Self::new(ExprKind::Literal(literal), ty, span)
    }

    /// Replaces every variable that is read or assigned.
    pub(crate) fn rename(&mut self, renamed: &dyn Fn(VarId) -> VarId) {
        if let ExprKind::Var(variable) | ExprKind::Assign(Place::Var(variable), _) = &mut self.kind {
            *variable = renamed(*variable);
        }
        self.operands_mut(&mut |operand| operand.rename(renamed));
    }

    pub(crate) fn replace(&mut self, old: &ExprKind, new: &ExprKind) {
        if self.kind == *old {
            self.kind.clone_from(new)
        } else {
            self.operands_mut(&mut |operand| operand.replace(old, new))
        }
    }

    /// Visits the direct operands in the order in which they are evaluated.
    pub(crate) fn operands<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        for_each_operand!(&self.kind, visit, iter);
    }

    pub(crate) fn operands_mut(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        for_each_operand!(&mut self.kind, visit, iter_mut);
    }

    /// Visits the expression and all within it, outermost first.
    pub(crate) fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        visit(self);
        let mut descend = |operand: &'a Self| operand.walk(visit);
        for_each_operand!(&self.kind, descend, iter);
    }

    /// Whether the expression or any within it passes the test.
    pub(crate) fn contains(&self, mut test: impl FnMut(&Self) -> bool) -> bool {
        self.search(&mut test)
    }

    fn search(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        let mut found = test(self);
        let mut descend = |operand: &Self| found = found || operand.search(test);
        for_each_operand!(&self.kind, descend, iter);
        found
    }
}
