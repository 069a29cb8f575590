//! From typed expressions to tests over words. Whatever might fail, or needs the heap, has no translation.

use super::term::{Check, Column, Formula, NULL, Term, word};
use super::{Reading, Warehouse};
use crate::eval::Compiler;
use crate::model::{Expr, ExprKind, VarId};
use crate::pattern::Matcher;
use crate::value::{Comparison, FieldId, Operator, Primitive, Type, TypeId};

/// What a variable of the normal form stands for.
#[derive(Clone, Copy)]
pub(super) enum Binding<'a> {
    Fact {
        slot: u8,
        ty: TypeId,
        matcher: &'a Matcher,
    },
    /// A result of `accumulate`. An extreme is null if the count, in the first column, is zero.
    Total {
        column: Column,
        is_extreme: bool,
    },
}

/// Words of one sort can be compared.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Whole,
    Real,
    Truth,
    Text,
    Date,
    Enum(TypeId),
    /// Of a type whose records equal only themselves.
    Record,
    Null,
}

struct Translated {
    term: Term,
    sort: Sort,
    /// If it may be null, a term that is 1 when it is not.
    presence: Option<Term>,
}

pub(super) struct Translator<'a, 'b> {
    pub(super) warehouse: &'b mut Warehouse<'a>,
    pub(super) compiler: &'b mut Compiler<'a>,
    /// By variable.
    pub(super) bindings: Vec<Binding<'a>>,
}

fn truth(checks: Vec<Check>) -> Term {
    Term::formula(Formula::All(checks))
}

fn is(term: Term, wanted: bool) -> Check {
    Check::new(term, Comparison::Eq, Term::Constant(wanted.into()))
}

pub(super) fn has_facts(slot: u8) -> Check {
    Check::new(Term::Column(Column { slot, index: 0 }), Comparison::Ne, Term::Constant(0))
}

impl Translator<'_, '_> {
    /// Checks that all hold just when the test does.
    pub(super) fn test(&mut self, test: &Expr) -> Option<Vec<Check>> {
        Some(match &test.kind {
            ExprKind::Compare(comparison, left, right) => self.comparison(*comparison, left, right)?,
            ExprKind::Not(operand) => vec![is(truth(self.test(operand)?), false)],
            ExprKind::All(tests) => tests.iter().map(|test| self.test(test)).collect::<Option<Vec<_>>>()?.concat(),
            ExprKind::Any(tests) => {
                let one = |test| {
                    let checks = <[_; 1]>::try_from(self.test(test)?);
                    Some(checks.map_or_else(|several| is(truth(several), true), |[only]| only))
                };
                vec![is(Term::formula(Formula::Any(tests.iter().map(one).collect::<Option<_>>()?)), true)]
            }
            _ => vec![is(self.translate(test).filter(|value| value.sort == Sort::Truth)?.term, true)],
        })
    }

    pub(super) fn comparison(&mut self, comparison: Comparison, left: &Expr, right: &Expr) -> Option<Vec<Check>> {
        let is_wide = [left, right].iter().any(|side| side.ty.primitive() == Some(Primitive::Long));
        let (left, right) = (self.translate(left)?, self.translate(right)?);
        let is_order = !matches!(comparison, Comparison::Eq | Comparison::Ne);
        let sort = if left.sort == Sort::Null { right.sort } else { left.sort };
        if (right.sort != sort && right.sort != Sort::Null) || (is_order && matches!(sort, Sort::Text | Sort::Record)) {
            return None;
        }
        let presences = [left.presence, right.presence];
        if sort == Sort::Real {
            let compared = Term::formula(Formula::CompareReals(comparison, [left.term, right.term]));
            return (presences == [None, None]).then(|| vec![is(compared, true)]);
        }
        let mut checks = vec![Check::new(left.term, comparison, right.term)];
        if is_order {
            checks.extend(presences.into_iter().flatten().map(|presence| is(presence, true)));
        } else if is_wide && presences != [None, None] {
            let [left, right] = presences.map(|presence| presence.unwrap_or(Term::Constant(1)));
            checks.push(Check::new(left, comparison, right));
            if comparison == Comparison::Ne {
                checks = vec![is(Term::formula(Formula::Any(checks)), true)];
            }
        }
        Some(checks)
    }

    /// A whole number that is never null.
    pub(super) fn whole(&mut self, expr: &Expr) -> Option<Term> {
        self.translate(expr).filter(|value| value.sort == Sort::Whole && value.presence.is_none()).map(|v| v.term)
    }

    fn sort(&self, ty: &Type) -> Option<Sort> {
        let schema = self.warehouse.schema;
        Some(match *ty {
            Type::Null => Sort::Null,
            Type::String => Sort::Text,
            Type::Date => Sort::Date,
            Type::Enum(id) => Sort::Enum(id),
            Type::Record(id) => {
                let mut keyed = schema.iter().filter(|(.., declared)| declared.fields.iter().any(|field| field.key));
                (!keyed.any(|(other, ..)| schema.extends(other, id))).then_some(Sort::Record)?
            }
            _ => match ty.primitive()? {
                Primitive::Boolean => Sort::Truth,
                Primitive::Float | Primitive::Double => Sort::Real,
                _ => Sort::Whole,
            },
        })
    }

    fn translate(&mut self, expr: &Expr) -> Option<Translated> {
        if let ExprKind::Cast(operand) = &expr.kind {
            return self.translate(operand).filter(|value| expr.ty == Type::OBJECT && value.sort == Sort::Record);
        }
        let sort = self.sort(&expr.ty)?;
        let (term, presence) = match &expr.kind {
            ExprKind::Literal(literal) => {
                let value = self.compiler.constant(literal)?;
                (Term::Constant(word(&value)), (value == Default::default()).then_some(Term::Constant(0)))
            }
            ExprKind::Var(variable) => self.variable(*variable)?,
            ExprKind::Field(object, field) => self.field(object, *field, &expr.ty)?,
            ExprKind::Convert(operand) => self.converted(operand, &expr.ty)?,
            ExprKind::Arithmetic(operator, left, right) => (self.arithmetic(*operator, left, right, &expr.ty)?, None),
            ExprKind::Compare(..) | ExprKind::Not(_) | ExprKind::All(_) | ExprKind::Any(_) => {
                (truth(self.test(expr)?), None)
            }
            _ => return None,
        };
        Some(Translated { term, sort, presence })
    }

    fn column(&mut self, variable: VarId, reading: Reading) -> Option<Term> {
        let Binding::Fact { slot, ty, matcher } = *self.bindings.get(variable.index())? else { return None };
        Some(Term::Column(Column { slot, index: self.warehouse.column(ty, matcher, reading)? }))
    }

    fn variable(&mut self, variable: VarId) -> Option<(Term, Option<Term>)> {
        Some(match *self.bindings.get(variable.index())? {
            Binding::Fact { .. } => (self.column(variable, Reading::Identity)?, None),
            Binding::Total { column, is_extreme } => {
                (Term::Column(column), is_extreme.then(|| truth(vec![has_facts(column.slot)])))
            }
        })
    }

    fn field(&mut self, object: &Expr, field: FieldId, ty: &Type) -> Option<(Term, Option<Term>)> {
        let ExprKind::Var(variable) = object.kind else { return None };
        let term = self.column(variable, Reading::Field(field))?;
        let presence = match ty {
            Type::Primitive(_) => None,
            Type::Boxed(Primitive::Float | Primitive::Double) => return None,
            Type::Boxed(Primitive::Long) => Some(self.column(variable, Reading::Presence(field))?),
            _ => Some(truth(vec![Check::new(term.clone(), Comparison::Ne, Term::Constant(NULL))])),
        };
        Some((term, presence))
    }

    /// Only boxing and widening, which change no number.
    fn converted(&mut self, operand: &Expr, to: &Type) -> Option<(Term, Option<Term>)> {
        let (from, Translated { term, presence, .. }) = (operand.ty.primitive()?, self.translate(operand)?);
        if presence.is_some() && !to.is_nullable() {
            return None;
        }
        let is_whole = (Primitive::Byte..=Primitive::Long).contains(&from);
        match to.primitive()? {
            same if same == from => Some((term, presence)),
            wider @ (Primitive::Int | Primitive::Long) if is_whole && from < wider => Some((term, presence)),
            Primitive::Double if from == Primitive::Float => Some((term, presence)),
            Primitive::Double if is_whole && presence.is_none() => Some((Term::formula(Formula::ToReal(term)), None)),
            _ => None,
        }
    }

    fn arithmetic(&mut self, operator: Operator, left: &Expr, right: &Expr, ty: &Type) -> Option<Term> {
        let mut operand = |expr| self.translate(expr).filter(|value| value.presence.is_none()).map(|value| value.term);
        let operands = [operand(left)?, operand(right)?];
        let is_safe = match operator {
            Operator::Add | Operator::Subtract | Operator::Multiply => true,
            Operator::Divide | Operator::Remainder => {
                *ty == Type::DOUBLE || matches!(operands[1], Term::Constant(divisor) if divisor != 0)
            }
            _ => false,
        };
        is_safe.then_some(())?;
        Some(Term::formula(match ty.primitive()? {
            Primitive::Double => Formula::Real(operator, operands),
            Primitive::Int => Formula::Whole { operator, is_long: false, operands },
            Primitive::Long => Formula::Whole { operator, is_long: true, operands },
            _ => return None,
        }))
    }
}
