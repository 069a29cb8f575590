//! Expressions as symbols, each with the condition under which it fails.

use std::sync::Arc;

use super::symbols::{Content, Symbol};
use super::{Doubt, Slots, State, World};
use crate::diag::Span;
use crate::model::{Expr, ExprKind, FunctionId, Literal, Place};
use crate::solve::Formula;
use crate::value::{Comparison, FieldId, Operator, Type};
use crate::verify::drl::shape::Piece;

/// What lies deeper in an expression is not looked at, to save stack.
const DEEPEST: usize = 48;
/// Longer arithmetic is guessed, since each operator adds variables that all later ones must carry.
const MOST_OPERATORS: usize = 200;

/// Something that is computed in a way that the verifier does not follow. Equal guesses have equal values.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Guess {
    pub(super) operation: Operation,
    pub(super) operands: Vec<(Symbol, Type)>,
    pub(super) result: Type,
    /// When it is computed, if objects that may change go into it.
    pub(super) state: Option<State>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    Named(&'static str),
    Field(FieldId),
    InstanceOf(Type),
    Arithmetic(Operator),
    Compare(Comparison),
    Call(FunctionId),
    Lambda(FunctionId),
    /// One of the results of an `accumulate`.
    Aggregate(Arc<[Piece]>, usize),
}

/// A value, and when computing it fails.
pub(super) type Outcome = (Symbol, Formula);

/// Where an expression is evaluated.
struct Frame<'s> {
    slots: &'s mut Slots,
    state: State,
    depth: usize,
}

impl World<'_> {
    pub(super) fn evaluate(&mut self, expr: &Expr, slots: &[Symbol], state: State) -> Outcome {
        self.outcome(expr, &mut Frame { slots: &mut slots.to_vec(), state, depth: 0 })
    }

    pub(in crate::verify::drl) fn value(&mut self, expr: &Expr, slots: &[Symbol], state: State) -> Symbol {
        self.evaluate(expr, slots, state).0
    }

    /// A test that fails is not passed.
    pub(super) fn passes(&mut self, test: &Expr, slots: &[Symbol], state: State) -> Formula {
        let (value, fails) = self.evaluate(test, slots, state);
        let holds = self.is_true(value);
        self.problem.and([holds, !fails])
    }

    pub(super) fn is_true(&mut self, value: Symbol) -> Formula {
        let Content::Truth(truth) = value.content else { return Formula::FALSE };
        self.problem.and([!value.null, truth])
    }

    fn outcome(&mut self, expr: &Expr, frame: &mut Frame<'_>) -> Outcome {
        let guessed = self.guessed;
        frame.depth += 1;
        let (value, fails) = if frame.depth > DEEPEST || is_long_arithmetic(expr) {
            self.anything(&expr.ty, expr.span)
        } else {
            self.node(expr, frame)
        };
        frame.depth -= 1;
        self.guessed += usize::from(!value.known);
        (Symbol { known: self.guessed == guessed, ..value }, fails)
    }

    fn node(&mut self, expr: &Expr, frame: &mut Frame<'_>) -> Outcome {
        let sure = |value| (value, Formula::FALSE);
        match &expr.kind {
            ExprKind::Literal(literal) => {
                self.constant(literal).map_or_else(|| self.anything(&expr.ty, expr.span), sure)
            }
            ExprKind::Var(slot) => {
                frame.slots.get(slot.index()).copied().map_or_else(|| self.anything(&expr.ty, expr.span), sure)
            }
            ExprKind::Global(id) => {
                let global = &self.base.program.globals[id.0 as usize];
                let value = self.globals.get(id).copied().unwrap_or_else(|| self.variable(&global.name, &global.ty));
                sure(*self.globals.entry(*id).or_insert(value))
            }
            ExprKind::All(operands) => self.connective(operands, true, frame),
            ExprKind::Any(operands) => self.connective(operands, false, frame),
            ExprKind::Conditional(test, yes, no) => {
                let [test, yes, no] = [test, yes, no].map(|operand| self.outcome(operand, frame));
                let holds = self.is_true(test.0);
                let branch_fails = self.problem.ite(holds, yes.1, no.1);
                (self.select(holds, [yes.0, no.0], &expr.ty), self.problem.or([test.1, branch_fails]))
            }
            _ => self.strict(expr, frame),
        }
    }

    /// `&&` if `all`, and otherwise `||`. An operand can fail only if those before it leave the answer open.
    fn connective(&mut self, operands: &[Expr], all: bool, frame: &mut Frame<'_>) -> Outcome {
        let (mut open, mut failures) = (Vec::new(), Vec::new());
        for operand in operands {
            let (value, fails) = self.outcome(operand, frame);
            if fails != Formula::FALSE {
                let reached = self.problem.and(open.drain(..));
                failures.push(self.problem.and([reached, fails]));
                open.push(reached);
            }
            open.push(self.is_true(value).signed(all));
        }
        (Symbol::truth(self.problem.and(open).signed(all)), self.problem.or(failures))
    }

    /// An expression that evaluates all its operands first.
    fn strict(&mut self, expr: &Expr, frame: &mut Frame<'_>) -> Outcome {
        let (mut operands, mut failures) = (Vec::new(), Vec::new());
        expr.operands(&mut |operand| {
            let (value, fails) = self.outcome(operand, frame);
            operands.push((value, operand.ty.clone()));
            failures.push(fails);
        });
        let (value, fails) = match self.exactly(expr, &operands, frame) {
            Some(outcome) => outcome,
            None => self.inexactly(expr, operands, frame.state),
        };
        failures.push(fails);
        (value, self.problem.or(failures))
    }

    fn exactly(&mut self, expr: &Expr, operands: &[(Symbol, Type)], frame: &mut Frame<'_>) -> Option<Outcome> {
        let sure = |value| (value, Formula::FALSE);
        Some(match (&expr.kind, operands) {
            (ExprKind::Field(_, field), &[(of, Type::Record(ty))]) if !matches!(of.content, Content::Other(_)) => {
                (self.field(of, ty, *field, frame.state), of.null)
            }
            (ExprKind::Select(..), [(constant, _), choices @ ..]) => {
                let mut value = choices.first()?.0;
                for (place, (choice, _)) in (0..).zip(choices).skip(1) {
                    let place = self.point(place);
                    let is_chosen = self.identical(*constant, place);
                    value = self.select(is_chosen, [*choice, value], &expr.ty);
                }
                (value, constant.null)
            }
            (ExprKind::Convert(_), [(value, from)]) => {
                let content = self.converted(*value, from, &expr.ty)?;
                let fails = self.problem.and([value.null, (!expr.ty.is_nullable()).into()]);
                (
                    Symbol {
                        null: self.problem.and([value.null, !fails, expr.ty.is_nullable().into()]),
                        content,
                        ..*value
                    },
                    fails,
                )
            }
            (ExprKind::Cast(_), [(value, from)]) => {
                let fits = self.fits(*value, from, &expr.ty)?;
                (*value, self.problem.and([!value.null, !fits]))
            }
            (ExprKind::InstanceOf(_, ty), [(value, from)]) => {
                let fits = self.fits(*value, from, ty)?;
                sure(Symbol::truth(self.problem.and([!value.null, fits])))
            }
            (ExprKind::Not(_), [(value, _)]) => sure(Symbol::truth(!self.is_true(*value))),
            (ExprKind::Negate(_), [(value, _)]) => (self.negated(*value, &expr.ty)?, value.null),
            (ExprKind::Arithmetic(operator, ..), [(a, _), (b, _)]) => {
                (self.arithmetic(*operator, [*a, *b], &expr.ty)?, self.problem.or([a.null, b.null]))
            }
            (ExprKind::Compare(comparison, ..), [a, b]) => {
                sure(Symbol::truth(self.compare_typed(*comparison, a, b)?))
            }
            (ExprKind::Same(..), [a, b]) if has_plain_identity(&a.1) || a.0 == Symbol::NULL || b.0 == Symbol::NULL => {
                let is_typed = are_alike(&a.1, &b.1) || a.0 == Symbol::NULL || b.0 == Symbol::NULL;
                sure(Symbol::truth(is_typed.then(|| self.identical(a.0, b.0))?))
            }
            (ExprKind::Assign(Place::Var(slot), _), [(value, _)]) => {
                frame.slots.resize(frame.slots.len().max(slot.index() + 1), Symbol::NULL);
                frame.slots[slot.index()] = *value;
                sure(*value)
            }
            (ExprKind::Sequence(_), [.., (last, _)]) => sure(*last),
            (ExprKind::New(ty, fields), _) => sure(
                self.new_object(*ty, fields.iter().zip(operands).map(|(field, value)| (field.0, value.0)).collect()),
            ),
            (ExprKind::Library(builtin, _), _) => {
                self.method(builtin.name, operands).filter(|_| builtin.has_receiver)?
            }
            _ => return None,
        })
    }

    /// The library's methods that only compare.
    fn method(&mut self, name: &str, operands: &[(Symbol, Type)]) -> Option<Outcome> {
        let [a, b] = operands else { return None };
        let comparison = match (name, &a.1) {
            ("equals", Type::String | Type::Enum(_) | Type::Date | Type::DateTime) => Comparison::Eq,
            ("isBefore", Type::Date | Type::DateTime) => Comparison::Lt,
            ("isAfter", Type::Date | Type::DateTime) => Comparison::Gt,
            _ => return None,
        };
        let fails = if comparison == Comparison::Eq { a.0.null } else { self.problem.or([a.0.null, b.0.null]) };
        Some((Symbol::truth(self.compare_typed(comparison, a, b)?), fails))
    }

    fn compare_typed(&mut self, comparison: Comparison, a: &(Symbol, Type), b: &(Symbol, Type)) -> Option<Formula> {
        let has_null = [a, b].iter().any(|(value, _)| value.content == Content::Nothing);
        self.compare(comparison, [a.0, b.0], &a.1).filter(|_| has_null || are_alike(&a.1, &b.1))
    }

    /// Compares two values as a join does.
    pub(super) fn comparison(
        &mut self,
        comparison: Comparison,
        [a, b]: [(Symbol, Type); 2],
        span: Span,
        state: State,
    ) -> Formula {
        self.compare_typed(comparison, &a, &b).unwrap_or_else(|| {
            let (value, _) = self.guess_at(Operation::Compare(comparison), vec![a, b], &Type::BOOLEAN, span, state);
            self.is_true(value)
        })
    }

    /// Whether a value that is not null is of a type, if that can be told.
    pub(super) fn fits(&mut self, value: Symbol, from: &Type, to: &Type) -> Option<Formula> {
        match (value.content, to) {
            (Content::Object(id), Type::Record(ty)) => Some(self.is_instance(id, *ty)),
            (Content::Other(_), Type::Record(_)) => None,
            _ => (from.boxed() == to.boxed() || *to == Type::OBJECT).then_some(Formula::TRUE),
        }
    }

    fn inexactly(&mut self, expr: &Expr, operands: Vec<(Symbol, Type)>, state: State) -> Outcome {
        let is_steady = |function: &FunctionId| self.base.steady[function.0 as usize];
        let operation = match &expr.kind {
            ExprKind::Field(_, field) => Operation::Field(*field),
            ExprKind::Convert(_) => Operation::Named("convert"),
            ExprKind::Cast(_) => Operation::Named("cast"),
            ExprKind::InstanceOf(_, ty) => Operation::InstanceOf(ty.clone()),
            ExprKind::Negate(_) => Operation::Named("negate"),
            ExprKind::Arithmetic(operator, ..) => Operation::Arithmetic(*operator),
            ExprKind::Compare(comparison, ..) => Operation::Compare(*comparison),
            ExprKind::Same(..) => Operation::Named("same"),
            ExprKind::Concat(_) => Operation::Named("concat"),
            ExprKind::Library(builtin, arguments) if builtin.pure => {
                self.note_hunch(arguments, &operands);
                Operation::Named(builtin.signature)
            }
            ExprKind::Call(function, _) if is_steady(function) => Operation::Call(*function),
            ExprKind::Lambda(function, _) if is_steady(function) => Operation::Lambda(*function),
            _ => return self.anything(&expr.ty, expr.span),
        };
        self.guess_at(operation, operands, &expr.ty, expr.span, state)
    }

    /// A string that is tested against a literal often passes if it is that literal, less any signs of a regex.
    fn note_hunch(&mut self, arguments: &[Expr], operands: &[(Symbol, Type)]) {
        if let ([_, Expr { kind: ExprKind::Literal(Literal::String(text)), .. }], [(value, Type::String), _]) =
            (arguments, operands)
        {
            let plain = text.replace(".*", "").replace(".+", "x").replace(['^', '$', '\\'], "");
            let place = self.place_of(&plain.into());
            let plain = self.point(place);
            let hunch = self.identical(*value, plain);
            self.hunches.push(hunch);
        }
    }

    fn guess_at(
        &mut self,
        operation: Operation,
        operands: Vec<(Symbol, Type)>,
        ty: &Type,
        span: Span,
        state: State,
    ) -> Outcome {
        let may_change = matches!(operation, Operation::Call(_) | Operation::Lambda(_))
            || operands.iter().any(|(value, _)| matches!(value.content, Content::Object(_) | Content::Other(_)));
        let cannot_fail =
            matches!(operation, Operation::Compare(_) | Operation::InstanceOf(_) | Operation::Named("same"));
        self.wishes.extend(operands.iter().filter(|(value, _)| *value != Symbol::NULL).map(|(value, _)| !value.null));
        let (value, fails) =
            self.guess(Guess { operation, operands, result: ty.clone(), state: may_change.then_some(state) }, span);
        (value, if cannot_fail { Formula::FALSE } else { fails })
    }

    pub(super) fn guess(&mut self, guess: Guess, span: Span) -> Outcome {
        let outcome = self.guesses.get(&guess).copied().unwrap_or_else(|| self.anything(&guess.result, span));
        *self.guesses.entry(guess).or_insert(outcome)
    }

    pub(super) fn guess_identical(&mut self, left: Symbol, right: Symbol) -> Formula {
        let operands = vec![(left, Type::OBJECT), (right, Type::OBJECT)];
        let guess = Guess { operation: Operation::Named("same"), operands, result: Type::BOOLEAN, state: None };
        let (same, _) = self.guess(guess, Span::default());
        self.is_true(same)
    }

    /// A guess that equals no other.
    fn anything(&mut self, ty: &Type, span: Span) -> Outcome {
        self.suspect(Doubt::Guess(span));
        let name = self.base.excerpt(span);
        let fails = self.problem.boolean(format!("{name} fails"));
        self.wishes.push(!fails);
        (Symbol { known: false, ..self.variable(&name, ty) }, fails)
    }
}

fn is_long_arithmetic(expr: &Expr) -> bool {
    let mut operators = 0;
    matches!(expr.kind, ExprKind::Arithmetic(..) | ExprKind::Sequence(_))
        && expr.contains(|part| {
            operators += usize::from(matches!(part.kind, ExprKind::Arithmetic(..)));
            operators > MOST_OPERATORS
        })
}

/// Whether values of the types lie on one scale. A value that is typed `Object` may be anything.
fn are_alike(a: &Type, b: &Type) -> bool {
    matches!((a, b), (Type::Record(_), Type::Record(_))) || (a.boxed() == b.boxed() && !matches!(a, Type::Library(..)))
}

/// Whether Java's `==` on references of the type is what [`World::identical`] says.
fn has_plain_identity(ty: &Type) -> bool {
    matches!(ty, Type::Record(_) | Type::Enum(_) | Type::String)
}
