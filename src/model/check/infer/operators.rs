//! Comparisons, arithmetic and conversions of values whose types are inferred. They are what the evidence comes from.

use super::super::Checker;
use super::super::conversions::is_numeric;
use super::super::operators::not;
use super::evidence::{Clues, Observation};
use crate::diag::Span;
use crate::library::{self, WordOperator};
use crate::model::{Expr, ExprKind, Literal, Reading};
use crate::value::{Class, Comparison, Operator, Primitive, Type};

impl Checker<'_> {
    pub(super) fn clue(&mut self, ty: &Type, clues: Clues) {
        if let Some(node) = self.unsettled(ty) {
            self.evidence().observe(node, Observation::Clues(clues));
        }
    }

    /// A value that is added up, ranked or negated, but is no number yet.
    pub(in crate::model::check) fn inferred_number(&mut self, value: Expr) -> Expr {
        self.clue(&value.ty, Clues::ORDERED);
        let span = value.span;
        self.stand_in("as", vec![value], Type::DOUBLE, true, span)
    }

    /// Notes that two values meet in the way that the clues say.
    pub(super) fn relate(&mut self, a: &Expr, b: &Expr, how: Clues) {
        for (own, other) in [(a, b), (b, a)] {
            self.clue(&own.ty, if other.ty == Type::Null { Clues::NULL } else { how });
            match (&other.kind, self.unsettled(&own.ty)) {
                (ExprKind::Literal(Literal::String(text)), Some(node)) => {
                    self.evidence().observe(node, Observation::Quoted(text.to_string()));
                }
                _ => self.meet(&own.ty, &other.ty),
            }
        }
    }

    fn meet(&mut self, own: &Type, other: &Type) {
        let Some(node) = self.unsettled(own) else { return };
        let observation = match (other, other.primitive()) {
            _ if let Some(other) = self.unsettled(other) => Observation::Like(other),
            _ if let Some(class) = self.open_node(other) => Observation::Instance(class),
            (_, Some(Primitive::Boolean)) => Observation::Clues(Clues::BOOLEAN),
            (_, Some(Primitive::Char)) => Observation::Clues(Clues::QUOTED_WORD),
            (_, Some(Primitive::Long)) => Observation::Clues(Clues::LONG),
            (_, Some(Primitive::Float | Primitive::Double)) => Observation::Clues(Clues::FRACTION),
            (_, Some(_)) | (Type::Library(Class::Number, _), _) => Observation::Clues(Clues::NUMBER),
            (Type::Decimal, _) => Observation::Clues(Clues::DECIMAL),
            (Type::String, _) => Observation::Clues(Clues::TEXT),
            (Type::Date | Type::DateTime | Type::Record(_) | Type::Enum(_), _) => Observation::Known(other.clone()),
            (Type::Library(class, _), _) if class.is_temporal() => Observation::Known(other.clone()),
            (Type::Library(..), _) if other.extends(Class::Iterable) || other.extends(Class::Map) => {
                Observation::Clues(Clues::OBJECT)
            }
            _ => return,
        };
        self.evidence().observe(node, observation);
    }

    pub(in crate::model::check) fn is_inferred(&self, ty: &Type) -> bool {
        self.open_node(ty).is_some()
    }

    /// A comparison that rests on an unknown `equals` or `compareTo`.
    pub(in crate::model::check) fn inferred_comparison(
        &mut self,
        comparison: Comparison,
        [left, right]: [&Expr; 2],
        span: Span,
    ) -> Option<Expr> {
        let is_equality = matches!(comparison, Comparison::Eq | Comparison::Ne);
        let is_plain = [left, right].iter().any(|side| matches!(side.ty, Type::Null | Type::Error));
        if !self.is_inferred(&left.ty) && !self.is_inferred(&right.ty) {
            return None;
        }
        self.relate(left, right, if is_equality { Clues::EQUATED } else { Clues::ORDERED });
        let is_identity = self.in_java() || self.inference.reading == Some(Reading::Narrow);
        if is_plain || (is_equality && is_identity && left.ty == right.ty) {
            return None;
        }
        let positive = if comparison == Comparison::Ne { Comparison::Eq } else { comparison };
        let test = self.stand_in(positive.symbol(), vec![left.clone(), right.clone()], Type::BOOLEAN, true, span);
        Some(if positive == comparison { test } else { not(test) })
    }

    /// `instanceof`, where it is not known which classes extend which.
    pub(in crate::model::check) fn inferred_instance_test(&mut self, value: Expr, ty: &Type, span: Span) -> Expr {
        self.stand_in(&format!("instanceof {ty:?}"), vec![value], Type::BOOLEAN, true, span)
    }

    /// `contains`, `matches` and the like, on a value that is no string or collection yet.
    pub(in crate::model::check) fn inferred_word_test(
        &mut self,
        operator: WordOperator,
        [left, right]: [&Expr; 2],
        span: Span,
    ) -> Option<Expr> {
        let (container, element) = match operator {
            WordOperator::Contains => (left, right),
            WordOperator::MemberOf => (right, left),
            _ => {
                self.clue(&left.ty, Clues::TEXT);
                self.clue(
                    &right.ty,
                    if matches!(operator, WordOperator::Length) { Clues::NUMBER } else { Clues::TEXT },
                );
                return None;
            }
        };
        self.clue(&container.ty, Clues::OBJECT);
        let operands = vec![container.clone(), element.clone()];
        self.is_inferred(&container.ty).then(|| self.stand_in("contains", operands, Type::BOOLEAN, true, span))
    }

    /// Arithmetic on a value that is no number yet. The result has its type, so that what is done with it counts too.
    pub(in crate::model::check) fn inferred_arithmetic(
        &mut self,
        operator: Operator,
        [left, right]: [&Expr; 2],
        span: Span,
    ) -> Option<Expr> {
        let (own, other) = if self.is_inferred(&left.ty) { (left, right) } else { (right, left) };
        if !self.is_inferred(&own.ty) || matches!(other.ty, Type::String | Type::Error) {
            return None;
        }
        let clues = match operator {
            _ if other.ty.primitive() == Some(Primitive::Boolean) => Clues::BOOLEAN,
            _ if is_numeric(&other.ty) => Clues::NUMBER,
            Operator::Add | Operator::And | Operator::Or | Operator::Xor => Clues::ORDERED,
            _ => Clues::NUMBER,
        };
        [own, other].iter().for_each(|side| self.clue(&side.ty, clues));
        let is_fraction = other.ty == Type::Decimal || other.ty.primitive() >= Some(Primitive::Float);
        let ty = if is_fraction { other.ty.clone() } else { own.ty.clone() };
        Some(self.stand_in(&format!("{operator:?}"), vec![left.clone(), right.clone()], ty, true, span))
    }

    /// A value that is assigned, passed or cast, where a wrong guess at a type must not count as a mistake.
    pub(in crate::model::check) fn inferred_conversion(&mut self, value: &Expr, to: &Type) -> Option<Expr> {
        if self.unsettled(to).is_some() {
            self.relate(value, &Expr::new(ExprKind::Literal(Literal::Null), to.clone(), value.span), Clues::EQUATED);
        } else {
            // Any number widens to a `double`.
            self.meet(&value.ty, if is_numeric(to) && *to != Type::Decimal { &Type::INT } else { to });
        }
        let is_guessed = self.uses_unknowns() || self.is_inferred(&value.ty) || self.is_inferred(to);
        let is_quoted = matches!(value.kind, ExprKind::Literal(Literal::String(_))) && !self.is_inferred(to);
        if !is_guessed || self.fits(&value.ty, to) || value.ty == Type::Void || (is_quoted && !self.in_java()) {
            return None;
        } else if is_numeric(&value.ty) && is_numeric(to) {
            return Some(self.convert(value.clone(), to.clone()));
        } else if matches!(value.ty, Type::Record(_)) && !self.is_inferred(&value.ty) && self.could_be(&value.ty, to) {
            return None;
        }
        Some(self.stand_in("as", vec![value.clone()], to.clone(), true, value.span))
    }

    /// What a loop goes through, as a collection.
    pub(in crate::model::check) fn inferred_items(&mut self, items: Expr) -> Expr {
        if library::element_type(&items.ty).is_some() {
            return items;
        }
        self.inferred_conversion(&items, &Type::Library(Class::Collection, None)).unwrap_or(items)
    }
}
