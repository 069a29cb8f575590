//! What mvel leaves to run time, in static types: variables without a type, values of type `Object`, and null-safe paths.

use foldhash::HashMap;

use super::body::Dialect;
use super::calls::Operand;
use super::conversions::is_numeric;
use super::operators::{all, not, sequence};
use super::{Checker, invalid};
use crate::diag::Span;
use crate::library::{self, Callee};
use crate::model::{Expr, ExprKind, Literal, Place, Statement, VarId};
use crate::syntax::ast;
use crate::value::{Class, Comparison, Operator, Type};

/// The variables that an assignment has declared. Each takes a type that holds all that is ever assigned to it.
#[derive(Default)]
pub(super) struct Untyped {
    /// By the span of the declaring name.
    types: HashMap<Span, Type>,
    has_widened: bool,
}

impl<'s> Checker<'s> {
    pub(super) fn in_mvel(&self) -> bool {
        self.body.dialect == Dialect::Mvel
    }

    /// Checks code again for as long as that widens a variable, which it can do only a few times to each.
    pub(super) fn until_types_settle<T>(&mut self, mut check: impl FnMut(&mut Self) -> T) -> T {
        const MOST_ROUNDS: usize = 16;
        let (mark, mut rounds) = (self.body.scope.mark(), 1);
        loop {
            let checked = check(self);
            if !std::mem::take(&mut self.body.untyped.has_widened) {
                return checked;
            } else if rounds == MOST_ROUNDS {
                let span = self.body.untyped.types.keys().copied().min().unwrap_or_default();
                self.error("too-large", span, "the types of these variables take too long to settle", "declare them");
                return checked;
            }
            self.body.scope.leave(mark);
            rounds += 1;
        }
    }

    /// Declares the name that an assignment is to, if it is new, and returns the assignment.
    pub(super) fn declaring_assignment(&mut self, expr: &ast::Expr<'s>) -> Option<Expr> {
        let ast::ExprKind::Assign(place, None, value) = &expr.kind else { return None };
        let name = self.free_name(place).filter(|_| self.in_mvel() && self.body.this.is_none())?;
        Some(self.untyped_local(name, value))
    }

    pub(super) fn untyped_local(&mut self, name: ast::Name<'s>, value: &ast::Expr<'s>) -> Expr {
        let value = self.value(value);
        let mut ty = value.ty.clone();
        if self.in_mvel() {
            ty = self.body.untyped.types.entry(name.span).or_insert(ty).clone();
        }
        let variable = self.declare(name, if ty == Type::Null { Type::OBJECT } else { ty });
        let span = value.span;
        let value = if self.widens(variable, &value) {
            invalid(span)
        } else {
            self.coerce(value, &self.read(variable, span).ty)
        };
        Expr::new(ExprKind::Assign(Place::Var(variable), value.into()), self.read(variable, span).ty, span)
    }

    /// Whether the value does not fit a variable without a type, which will then be wider in the next round.
    pub(super) fn widens(&mut self, variable: VarId, value: &Expr) -> bool {
        let span = self.body.variables[variable.index()].span;
        let Some(ty) = self.body.untyped.types.get(&span).filter(|ty| !self.fits(&value.ty, ty)) else { return false };
        let wider = match library::promote(ty, &value.ty) {
            Some(number) if ty.is_nullable() => number.boxed(),
            Some(number) => number,
            None => library::common_type(&self.program.schema, ty, &value.ty),
        };
        let is_wider = wider != *ty;
        self.body.untyped.has_widened |= is_wider;
        self.body.untyped.types.insert(span, wider);
        is_wider
    }

    pub(super) fn is_untyped(&self, place: &Expr) -> bool {
        matches!(place.kind, ExprKind::Var(variable) if self.body.untyped.types.contains_key(&self.body.variables[variable.index()].span))
    }

    /// `with (subject) { changes }`, whose value is the subject.
    pub(super) fn with(&mut self, subject: &ast::Expr<'s>, changes: &[ast::Expr<'s>], span: Span) -> Expr {
        let subject = self.declaring_assignment(subject).unwrap_or_else(|| self.value(subject));
        let mut first = Vec::new();
        let (subject, changes) = self.changes(subject, changes, &mut first);
        let first =
            first.into_iter().filter_map(|step| if let Statement::Expr(step) = step { Some(step) } else { None });
        sequence(first.chain(changes).collect(), subject, span)
    }

    /// In an action, a path is null if a `!.`, a `.?` or a `#` on its way fails.
    pub(super) fn null_safe_path(&mut self, check: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let outer = self.body.guards.len();
        let value = check(self);
        if !self.in_mvel() || self.body.guards.len() == outer {
            return value;
        }
        let (ty, span) = (value.ty.boxed(), value.span);
        let (test, null) = (all(self.body.guards.split_off(outer), span), Expr::literal(Literal::Null, span));
        Expr::new(ExprKind::Conditional(test.into(), value.into(), null.into()), ty, span)
    }

    /// Guards the rest of a path with a test of its target, and returns that target. An action computes it only once.
    pub(super) fn guarded_target(&mut self, target: Expr, test: impl FnOnce(&mut Self, Expr) -> Expr) -> Expr {
        let (mut steps, span) = (Vec::new(), target.span);
        let is_path = !target.contains(|part| !matches!(part.kind, ExprKind::Var(_) | ExprKind::Field(..)));
        let target = if is_path || self.in_condition() { target } else { self.stored(target, &mut steps) };
        let tested = self.repeat(&target);
        let guard = test(self, tested);
        if guard.ty == Type::Error {
            return guard;
        }
        self.guard(sequence(steps, guard, span));
        target
    }

    /// `a == empty` or `a != empty`, if the operand is that word and means nothing else.
    pub(super) fn emptiness(&mut self, comparison: Comparison, left: &Expr, operand: &ast::Expr<'s>) -> Option<Expr> {
        let is_field = self.body.this.as_ref().is_some_and(|this| self.find_field(&this.ty, "empty").is_some());
        let is_word = matches!(operand.kind, ast::ExprKind::Name("empty")) && self.free_name(operand).is_some();
        if self.in_java() || !is_word || is_field || comparison > Comparison::Ne {
            return None;
        }
        let test = self.apply(&library::emptiness(), None, vec![left.clone()], left.span.to(operand.span));
        Some(if comparison == Comparison::Eq { test } else { not(test) })
    }

    /// Arithmetic on an `Object` or a `Number` goes by what it turns out to be.
    pub(super) fn late_arithmetic(&mut self, operator: Operator, operands: [&Expr; 2], span: Span) -> Option<Expr> {
        let is_open = |operand: &&Expr| matches!(operand.ty, Type::Library(Class::Object | Class::Number, _));
        let may_be_number = |operand: &&Expr| is_open(operand) || is_numeric(&operand.ty);
        let overload = library::late_arithmetic(operator)
            .filter(|_| !self.in_java() && operands.iter().any(is_open) && operands.iter().all(may_be_number))?;
        Some(self.apply(&overload, None, operands.map(Expr::clone).into(), span))
    }

    /// An `Object` as the one type that has a member of this name, if there is just one. Otherwise it stays as it is.
    pub(super) fn late_target(&mut self, target: Expr, member: &ast::Member<'s>) -> Expr {
        let name = member.name.text;
        if !self.in_mvel() || target.ty != Type::OBJECT || self.has(Callee::Method(&target.ty, name)) {
            return target;
        }
        let has_field = |ty: &Type| match member.arguments {
            None => self.find_field(ty, name).is_some(),
            Some(_) => ["get", "is", "set"].iter().any(|prefix| self.accessed_field(ty, name, prefix).is_some()),
        };
        // The first type of a schema is the engine's own.
        let declared = self.program.schema.iter().skip(1).filter(|(id, _, declaration)| {
            has_field(&self.declared_type(*id))
                && !declaration.parent.is_some_and(|parent| has_field(&Type::Record(parent)))
        });
        let common = [
            Type::String,
            Type::Library(Class::Number, None),
            Type::Library(Class::List, None),
            Type::Library(Class::Map, None),
        ];
        let mut owners: Vec<_> = declared.map(|(id, ..)| self.declared_type(id)).collect();
        if owners.is_empty() {
            owners.extend(common.into_iter().filter(|ty| self.has(Callee::Method(ty, name))));
        }
        let span = target.span;
        match <[_; 1]>::try_from(owners) {
            Ok([only]) => self.cast(target, only, span),
            Err(_) => target,
        }
    }

    /// The string form of a value, or null for null.
    pub(super) fn spelt(&mut self, value: Expr) -> Expr {
        let span = value.span;
        let operands = [value, Expr::literal(Literal::Null, span)].map(Operand::Checked).into();
        self.library_call(Callee::Static(&Type::Library(Class::Objects, None), "toString"), None, operands, None, span)
    }

    /// A number as a string, or a string as a number, a boolean or a constant, where an action wants one.
    pub(super) fn respelt(&mut self, value: &Expr, to: &Type) -> Option<Expr> {
        let (span, operands) = (value.span, vec![Operand::Checked(value.clone())]);
        let parsed = match to {
            _ if !self.in_mvel() => return None,
            Type::String if is_numeric(&value.ty) || value.ty.primitive().is_some() => self.spelt(value.clone()),
            _ if value.ty != Type::String => return None,
            Type::Decimal => self.library_call(Callee::New(to), None, operands, None, span),
            Type::Enum(_) | Type::Primitive(_) | Type::Boxed(_) => {
                self.library_call(Callee::Static(&to.boxed(), "valueOf"), None, operands, None, span)
            }
            _ => return None,
        };
        Some(self.convert(parsed, to.clone()))
    }
}
