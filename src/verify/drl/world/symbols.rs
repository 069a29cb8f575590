//! Values whose parts are variables, and how they compare.

use std::ops::Bound;
use std::sync::Arc;

use super::World;
use super::objects::ObjectId;
use crate::model::Literal;
use crate::sets::{Domain, Scalar, ValueSet};
use crate::solve::{Formula, Rational, Term};
use crate::value::{Comparison, Primitive, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TermId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::verify::drl) struct Symbol {
    pub(in crate::verify::drl) null: Formula,
    pub(super) content: Content,
    /// Whether it owes nothing to a guess.
    pub(in crate::verify::drl) known: bool,
}

/// What a value is if it is not null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Content {
    /// It is always null.
    Nothing,
    Truth(Formula),
    /// A number, or the place of a string, a date or an enum constant in its order.
    Point(Point),
    Object(ObjectId),
    /// A library object, of which nothing is known. Its null flag tells it from others.
    Other(Formula),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Point {
    pub(super) term: TermId,
    pub(super) nan: Formula,
    /// The exact number that it is the rounding of.
    pub(super) exact: Option<TermId>,
}

impl Symbol {
    pub(in crate::verify::drl) const NULL: Self = Self { null: Formula::TRUE, content: Content::Nothing, known: true };

    pub(super) fn of(content: Content) -> Self {
        Self { null: Formula::FALSE, content, known: true }
    }

    pub(super) fn truth(formula: Formula) -> Self {
        Self::of(Content::Truth(formula))
    }
}

impl World<'_> {
    pub(super) fn intern(&mut self, term: Term) -> TermId {
        TermId(self.terms.insert_full(term).0)
    }

    pub(super) fn term(&self, id: TermId) -> Term {
        self.terms[id.0].clone()
    }

    pub(super) fn point(&mut self, term: impl Into<Term>) -> Symbol {
        Symbol::of(Content::Point(Point { term: self.intern(term.into()), nan: Formula::FALSE, exact: None }))
    }

    /// Any value of a type, null too if the type allows it.
    pub(super) fn variable(&mut self, name: &str, ty: &Type) -> Symbol {
        let null = if ty.is_nullable() { self.problem.boolean(format!("{name} is null")) } else { Formula::FALSE };
        Symbol { null, ..self.present_variable(name, ty) }
    }

    /// Any value of a type but null.
    pub(in crate::verify::drl) fn present_variable(&mut self, name: &str, ty: &Type) -> Symbol {
        let domain = match ty {
            Type::Record(id) => return Symbol::of(Content::Object(self.object(name, *id))),
            _ => Domain::of(ty, self.schema),
        };
        let term = match (&domain, domain.ranks()) {
            (Domain::Reference, _) => return Symbol::of(Content::Other(self.problem.boolean(name))),
            (Domain::Primitive(Primitive::Boolean), _) => return Symbol::truth(self.problem.boolean(name)),
            (_, Some(_)) if domain.has_nan() => return self.floating_variable(name),
            (_, Some((least, greatest))) => self.whole_variable(name, least, greatest.max(least)),
            (_, None) => self.problem.real(name),
        };
        if domain == Domain::Text {
            let past_empty = self.problem.ge(&term, 0);
            self.laws.push(past_empty);
        }
        self.point(term)
    }

    fn whole_variable(&mut self, name: &str, least: i128, greatest: i128) -> Term {
        if let (Ok(least), Ok(greatest)) = (i64::try_from(least), i64::try_from(greatest)) {
            return self.problem.integer(name, least..=greatest);
        }
        let term = self.problem.integer(name, ..);
        self.laws.extend([self.problem.ge(&term, least), self.problem.le(&term, greatest)]);
        term
    }

    /// A constant. NaN and the infinities have no term.
    pub(super) fn constant(&mut self, literal: &Literal) -> Option<Symbol> {
        let number = match literal {
            Literal::Null => return Some(Symbol::NULL),
            Literal::Bool(value) => return Some(Symbol::truth((*value).into())),
            Literal::Char(value) => i32::from(*value).into(),
            Literal::Int(value) => (*value).into(),
            Literal::Long(value) => (*value).into(),
            Literal::Float(bits) => Rational::from_f64(f32::from_bits(*bits).into())?,
            Literal::Double(bits) => Rational::from_f64(f64::from_bits(*bits))?,
            Literal::Decimal(value, _) => (&value.0).into(),
            Literal::String(text) => self.place_of(text),
            Literal::Date(date) => Scalar::rank_of((*date).into())?.into(),
            Literal::DateTime(time) => Scalar::rank_of((*time).into())?.into(),
            Literal::Enum(_, place) => i64::from(*place).into(),
        };
        Some(self.point(number))
    }

    /// A number for a string, which keeps its order among those that have one.
    pub(super) fn place_of(&mut self, text: &Arc<str>) -> Rational {
        const STRIDE: i32 = 1024;
        if let Some(place) = self.texts.get(text) {
            return place.clone();
        }
        let before = self.texts.range::<Arc<str>, _>(..text).next_back().map_or(Rational::ZERO, |(_, at)| at.clone());
        let place = match self.texts.range::<Arc<str>, _>(text..).next() {
            // Lists come in order, so a small step leaves room for the rest where halving would not.
            Some((_, after)) if (after - &before) > Rational::from(8) => &before + &Rational::from(4),
            Some((_, after)) => {
                let share = Rational::from(1 + self.texts.len().min(STRIDE as usize) as i32);
                &before + &(&(after - &before) / &share).min(Rational::ONE)
            }
            None => &before + &Rational::from(STRIDE * STRIDE),
        };
        self.texts.insert(Arc::clone(text), place.clone());
        place
    }

    /// Whether a value is in a set of its field's values.
    pub(in crate::verify::drl) fn member(&mut self, value: Symbol, set: &ValueSet) -> Formula {
        let inside = match value.content {
            Content::Truth(truth) => {
                let cases = [false, true].map(|case| set.points().contains(&Scalar::Rank(case.into())).into());
                self.problem.ite(truth, cases[1], cases[0])
            }
            Content::Point(point) if *set.domain() != Domain::Reference => {
                let among = self.among_points(&self.term(point.term), set);
                self.problem.ite(point.nan, set.has_nan().into(), among)
            }
            _ => (!set.points().is_empty()).into(),
        };
        self.problem.ite(value.null, set.has_null().into(), inside)
    }

    fn among_points(&mut self, term: &Term, set: &ValueSet) -> Formula {
        let interval = |(low, high): (Bound<&Scalar>, Bound<&Scalar>)| {
            let sides = [(low, false), (high, true)].map(|(bound, is_high)| match bound {
                Bound::Included(point) => self.below(term, set.domain(), point, is_high).signed(is_high),
                Bound::Excluded(point) => self.below(term, set.domain(), point, !is_high).signed(is_high),
                Bound::Unbounded => Formula::TRUE,
            });
            self.problem.and(sides)
        };
        let intervals: Vec<_> = set.points().intervals().map(interval).collect();
        self.problem.or(intervals)
    }

    /// Whether a term is below a point, or if `or_at`, at most that.
    fn below(&mut self, term: &Term, domain: &Domain, point: &Scalar, or_at: bool) -> Formula {
        let limit = match point {
            Scalar::Rank(rank) if domain.has_nan() => {
                return self.at_most_rank(term, domain, rank - i128::from(!or_at));
            }
            Scalar::Rank(rank) => (*rank).into(),
            Scalar::Text(text) => self.place_of(text),
            Scalar::Decimal(decimal) => (&decimal.0).into(),
        };
        if or_at { self.problem.le(term, limit) } else { self.problem.lt(term, limit) }
    }

    /// Compares two values of one type as a constraint does, if that can be said exactly.
    pub(in crate::verify::drl) fn compare(
        &mut self,
        comparison: Comparison,
        [left, right]: [Symbol; 2],
        ty: &Type,
    ) -> Option<Formula> {
        let values = match (comparison, left.content, right.content) {
            (Comparison::Ne, ..) => return self.compare(Comparison::Eq, [left, right], ty).map(|equal| !equal),
            (Comparison::Gt | Comparison::Ge, ..) => return self.compare(comparison.mirrored(), [right, left], ty),
            (_, Content::Nothing, _) | (_, _, Content::Nothing) => Formula::FALSE,
            (Comparison::Eq, Content::Truth(a), Content::Truth(b)) => self.problem.iff(a, b),
            (Comparison::Lt, Content::Truth(a), Content::Truth(b)) => self.problem.and([!a, b]),
            (Comparison::Le, Content::Truth(a), Content::Truth(b)) => self.problem.or([!a, b]),
            (Comparison::Eq, Content::Object(a), Content::Object(b)) => self.equal_objects(a, b)?,
            (_, Content::Point(a), Content::Point(b)) => {
                let holds = match comparison {
                    Comparison::Lt => !self.at_most(b, a, ty),
                    Comparison::Le => self.at_most(a, b, ty),
                    _ => {
                        let sides = [self.at_most(a, b, ty), self.at_most(b, a, ty)];
                        self.problem.and(sides)
                    }
                };
                self.problem.and([!a.nan, !b.nan, holds])
            }
            _ => return None,
        };
        let present = self.problem.and([!left.null, !right.null, values]);
        let absent = self.problem.and([(comparison == Comparison::Eq).into(), left.null, right.null]);
        Some(self.problem.or([present, absent]))
    }

    /// Whether two values of one type are the same: the same object, or equal with NaN as a value like any other.
    pub(in crate::verify::drl) fn identical(&mut self, left: Symbol, right: Symbol) -> Formula {
        let contents = match (left.content, right.content) {
            (a, b) if a == b => Formula::TRUE,
            (Content::Truth(a), Content::Truth(b)) => self.problem.iff(a, b),
            (Content::Object(a), Content::Object(b)) => self.same(a, b),
            (Content::Point(a), Content::Point(b)) => {
                let equal = self.problem.eq(self.term(a.term), self.term(b.term));
                let numbers = self.problem.and([!b.nan, equal]);
                self.problem.ite(a.nan, b.nan, numbers)
            }
            (Content::Nothing, _) | (_, Content::Nothing) => Formula::FALSE,
            _ => self.guess_identical(left, right),
        };
        let present = self.problem.and([!right.null, contents]);
        self.problem.ite(left.null, right.null, present)
    }

    /// One value or the other.
    pub(super) fn select(&mut self, condition: Formula, [then, otherwise]: [Symbol; 2], ty: &Type) -> Symbol {
        if condition == Formula::TRUE || then == otherwise {
            return then;
        } else if condition == Formula::FALSE {
            return otherwise;
        }
        let is_typed = !matches!(ty, Type::Library(..));
        let content = match (then.content, otherwise.content) {
            (Content::Nothing, content) | (content, Content::Nothing) => content,
            (Content::Truth(a), Content::Truth(b)) => Content::Truth(self.problem.ite(condition, a, b)),
            (Content::Point(a), Content::Point(b)) if is_typed => {
                let term = self.problem.choose(condition, self.term(a.term), self.term(b.term));
                let nan = self.problem.ite(condition, a.nan, b.nan);
                Content::Point(Point { term: self.intern(term), nan, exact: None })
            }
            (Content::Object(a), Content::Object(b)) if matches!(ty, Type::Record(_)) => {
                Content::Object(self.either_object(condition, [a, b], ty))
            }
            _ => self.present_variable("one or the other", ty).content,
        };
        let null = self.problem.ite(condition, then.null, otherwise.null);
        Symbol { null, content, known: then.known && otherwise.known }
    }
}
