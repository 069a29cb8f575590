//! Java's arithmetic: integers that wrap, and floating-point numbers that round.
//!
//! A floating-point value is a real with a flag for NaN, and an infinity is a real too large to matter. Of rounding, only
//! this is used: it keeps the order of a number and any value that can be represented, and its error is small.

use super::symbols::{Content, Point, Symbol};
use super::{Doubt, World};
use crate::sets::Domain;
use crate::solve::{Formula, Rational, Term};
use crate::value::{Operator, Primitive, Type, Value};

/// Whole numbers up to this size are exact in a `double`, and those up to the second in a `float`.
const EXACT_WHOLES: [i64; 2] = [1 << 53, 1 << 24];

impl World<'_> {
    pub(super) fn floating_variable(&mut self, name: &str) -> Symbol {
        let (term, nan) = (self.problem.real(name), self.problem.boolean(format!("{name} is NaN")));
        self.finite.push(!nan);
        Symbol::of(Content::Point(Point { term: self.intern(term), nan, exact: None }))
    }

    /// Whether a floating-point term has at most this rank. The cut between two neighbours is always put at the same
    /// one of them, so that between two cuts there is a real only if there is a value.
    pub(super) fn at_most_rank(&mut self, term: &Term, domain: &Domain, rank: i128) -> Formula {
        let Some((least, greatest)) = domain.ranks().filter(|&(least, greatest)| (least..greatest).contains(&rank))
        else {
            return (rank > 0).into();
        };
        let value = |rank| domain.value_at(rank).and_then(Value::real).unwrap_or_default();
        let real = |rank| Rational::from_f64(value(rank)).unwrap_or_default();
        let at = rank + i128::from(domain.next_is_plainer(rank));
        let at_most = if at == rank { self.problem.le(term, real(at)) } else { self.problem.lt(term, real(at)) };
        if rank == least || rank + 1 == greatest {
            self.finite.push(at_most.signed(rank != least));
        } else if (value(at) * 1024.0).fract() != 0.0 {
            // Or else a model could take 1/10, which is below 0.1 and yet rounds to it.
            let neighbours = [self.problem.le(term, real(rank)), self.problem.ge(term, real(rank + 1))];
            self.wishes.push(self.problem.or(neighbours));
        }
        at_most
    }

    pub(super) fn at_most(&mut self, left: Point, right: Point, ty: &Type) -> Formula {
        let (a, b) = (self.term(left.term), self.term(right.term));
        let Some(primitive @ (Primitive::Float | Primitive::Double)) = ty.primitive() else {
            return self.problem.le(a, b);
        };
        for (rounded, other) in [(left, &b), (right, &a)] {
            if let Some(exact) = rounded.exact {
                self.keep_order(&self.term(exact), &self.term(rounded.term), other);
            }
        }
        if let Some((x, y)) = left.exact.zip(right.exact) {
            for [x, y, a, b] in [[x, y, left.term, right.term], [y, x, right.term, left.term]] {
                let sides = [(x, y), (a, b)].map(|(low, high)| self.problem.le(self.term(low), self.term(high)));
                self.law(sides[0], sides[1]);
            }
        }
        let domain = Domain::Primitive(primitive);
        match (a.as_constant(), b.as_constant()) {
            (None, Some(limit)) => self.at_most_rank(&a, &domain, domain.nearest_rank(limit.to_f64())),
            (Some(limit), None) => !self.at_most_rank(&b, &domain, domain.nearest_rank(limit.to_f64()) - 1),
            _ => self.problem.le(a, b),
        }
    }

    /// Rounding does not carry a number past one that needs none.
    fn keep_order(&mut self, exact: &Term, rounded: &Term, other: &Term) {
        let below = [self.problem.le(exact, other), self.problem.le(rounded, other)];
        let above = [self.problem.ge(exact, other), self.problem.ge(rounded, other)];
        self.law(below[0], below[1]);
        self.law(above[0], above[1]);
    }

    fn within(&mut self, term: &Term, size: i64) -> Formula {
        let sides = [self.problem.ge(term, -size), self.problem.le(term, size)];
        self.problem.and(sides)
    }

    fn rounded(&mut self, exact: Term, nan: Formula, to: Primitive) -> Symbol {
        let is_float = to == Primitive::Float;
        let id = self.intern(exact.clone());
        self.suspect(Doubt::Rounding);
        let term = self.roundings.get(&(id, is_float)).copied().unwrap_or_else(|| {
            let rounded = self.problem.real("rounded");
            let precision = &Rational::ONE / &Rational::from(if is_float { 1 << 20 } else { 1_i64 << 40 });
            for sign in [1, -1] {
                let size = &exact * sign;
                let slack = (&size + 1) * precision.clone();
                let modest = [self.problem.ge(&size, 0), self.problem.le(&size, EXACT_WHOLES[0])];
                let near = [self.problem.le(&rounded - &exact, &slack), self.problem.le(&exact - &rounded, &slack)];
                let sides = [modest, near].map(|parts| self.problem.and(parts));
                self.law(sides[0], sides[1]);
            }
            self.wishes.push(self.problem.eq(&rounded, &exact));
            self.intern(rounded)
        });
        self.roundings.insert((id, is_float), term);
        Symbol::of(Content::Point(Point { term, nan, exact: Some(id) }))
    }

    /// Bounds a rounded number that goes into more arithmetic by the whole numbers around it, which need no rounding.
    fn bracket(&mut self, point: Point, of: Primitive) {
        let Some(exact) = point.exact.map(|exact| self.term(exact)) else { return };
        let rounded = self.term(point.term);
        let modest = self.within(&exact, EXACT_WHOLES[usize::from(of == Primitive::Float)]);
        let clamped = self.problem.choose(modest, &exact, 0);
        let (floor, ceiling) = (self.problem.floor(clamped.clone()), -self.problem.floor(-clamped));
        let sides = [self.problem.ge(&rounded, floor), self.problem.le(&rounded, ceiling)];
        let between = self.problem.and(sides);
        self.law(modest, between);
    }

    /// The result of an operator on values that are not null, if it is linear.
    pub(super) fn arithmetic(&mut self, operator: Operator, operands: [Symbol; 2], ty: &Type) -> Option<Symbol> {
        let (a, b) = match (operator, operands.map(|operand| operand.content)) {
            (Operator::And, [Content::Truth(a), Content::Truth(b)]) => {
                return Some(Symbol::truth(self.problem.and([a, b])));
            }
            (Operator::Or, [Content::Truth(a), Content::Truth(b)]) => {
                return Some(Symbol::truth(self.problem.or([a, b])));
            }
            (Operator::Xor, [Content::Truth(a), Content::Truth(b)]) => {
                return Some(Symbol::truth(self.problem.iff(a, !b)));
            }
            (_, [Content::Point(a), Content::Point(b)]) => (a, b),
            _ => return None,
        };
        let (x, y) = (self.term(a.term), self.term(b.term));
        let floating = ty.primitive().filter(|&primitive| primitive >= Primitive::Float);
        let factor = |term: &Term| term.as_constant().filter(|factor| !factor.is_zero()).cloned();
        let exact = match (operator, factor(&x), factor(&y)) {
            (Operator::Add, ..) => &x + &y,
            (Operator::Subtract, ..) => &x - &y,
            (Operator::Multiply, Some(factor), _) => &y * factor,
            (Operator::Multiply, _, Some(factor)) => &x * factor,
            (Operator::Divide, _, Some(divisor)) if floating.is_some() => &x * (&Rational::ONE / &divisor),
            (Operator::Divide, _, Some(divisor)) if *ty != Type::Decimal => self.quotient(&x, &divisor),
            (Operator::Remainder, _, Some(divisor)) if floating.is_none() => &x - self.quotient(&x, &divisor) * divisor,
            _ => return None,
        };
        let Some(primitive) = floating else { return Some(self.wrapped(exact, ty)) };
        self.bracket(a, primitive);
        self.bracket(b, primitive);
        let mut nans = vec![a.nan, b.nan];
        if x.as_constant().is_none() && y.as_constant().is_none() {
            // Infinities that cancel.
            let sizes = [&x, &y].map(|term| !self.within(term, EXACT_WHOLES[0]));
            let cancel = self.problem.boolean("infinities cancel");
            self.finite.push(!cancel);
            nans.push(self.problem.and([cancel, sizes[0], sizes[1]]));
        }
        let nan = self.problem.or(nans);
        Some(self.rounded(exact, nan, primitive))
    }

    /// Rounds towards zero.
    fn quotient(&mut self, dividend: &Term, divisor: &Rational) -> Term {
        let exact = dividend * (&Rational::ONE / divisor);
        let (positive, down, up) =
            (self.problem.ge(&exact, 0), self.problem.floor(exact.clone()), -self.problem.floor(-exact));
        self.problem.choose(positive, down, up)
    }

    fn wrapped(&mut self, exact: Term, ty: &Type) -> Symbol {
        let term = match ty.primitive() {
            Some(Primitive::Byte) => self.problem.wrap(exact, 8),
            Some(Primitive::Short) => self.problem.wrap(exact, 16),
            Some(Primitive::Char) => self.problem.wrap(exact - (1 << 15), 16) + (1 << 15),
            Some(Primitive::Int) => self.problem.wrap(exact, 32),
            Some(Primitive::Long) => self.problem.wrap(exact, 64),
            _ => exact,
        };
        self.point(term)
    }

    pub(super) fn negated(&mut self, value: Symbol, ty: &Type) -> Option<Symbol> {
        let Content::Point(Point { term, nan, exact }) = value.content else { return None };
        let [term, exact] = [Some(term), exact].map(|id| id.map(|id| -self.term(id)));
        let Content::Point(point) = self.wrapped(term?, ty).content else { return None };
        Some(Symbol::of(Content::Point(Point { nan, exact: exact.map(|exact| self.intern(exact)), ..point })))
    }

    /// What a cast makes of a value that is not null, unless it cuts off a fraction.
    pub(super) fn converted(&mut self, value: Symbol, from: &Type, to: &Type) -> Option<Content> {
        use Primitive::{Double, Float, Long, Short};
        if from.boxed() == to.boxed() || value.content == Content::Nothing {
            return Some(value.content);
        }
        let Content::Point(point) = value.content else { return None };
        let (term, from) = (self.term(point.term), from.primitive()?);
        Some(match to.primitive() {
            Some(Double) if from != Long => Content::Point(Point { exact: None, ..point }),
            Some(Float) if from <= Short => value.content,
            Some(to @ (Float | Double)) => {
                let rounded = self.rounded(term.clone(), point.nan, to).content;
                if let (Content::Point(rounded), true) = (rounded, from <= Long) {
                    let modest = self.within(&term, EXACT_WHOLES[usize::from(to == Float)]);
                    let unchanged = self.problem.eq(self.term(rounded.term), term);
                    self.law(modest, unchanged);
                }
                rounded
            }
            Some(_) if from <= Long => self.wrapped(term, to).content,
            None if from <= Long && *to == Type::Decimal => value.content,
            _ => return None,
        })
    }
}
