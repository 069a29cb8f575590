//! Comparisons, word operators, and comparisons whose left operand is left out.

use super::conversions::is_numeric;
use super::operators::{any, not};
use super::{Checker, invalid};
use crate::diag::{Diagnostic, Span};
use crate::library::{self, WordOperator};
use crate::model::{Expr, ExprKind, Literal};
use crate::syntax::ast::{self, Infix, Word};
use crate::value::{Class, Comparison, Type};

/// An operand that later comparisons may leave out, with the guards that it needs.
pub(super) struct Subject {
    pub(super) value: Expr,
    guards: Vec<Expr>,
}

impl<'s> Checker<'s> {
    /// The guards from `first_guard` on are those of `left`.
    pub(super) fn relation(&mut self, left: Expr, first_guard: usize, link: &ast::Link<'s>, span: Span) -> Expr {
        let subject = self.subject(&left, first_guard);
        let test = match link.operator {
            Infix::Compare(comparison) if let Some(test) = self.emptiness(comparison, &left, &link.operand) => test,
            Infix::Compare(comparison) => {
                let right = self.value(&link.operand);
                self.compare(comparison, left, right, span)
            }
            Infix::Word(word, false) => self.word_test(word, left, link, span),
            Infix::Word(word, true) => not(self.word_test(word, left, link, span)),
            _ => self.no_subject(link.operand.span),
        };
        self.body.subject = subject;
        test
    }

    fn subject(&self, left: &Expr, first_guard: usize) -> Option<Subject> {
        let is_kept = self.body.keeps_subject && self.in_condition();
        is_kept.then(|| Subject { value: left.clone(), guards: self.body.guards[first_guard..].to_vec() })
    }

    /// Checks tests that may leave out the left operand of an earlier one.
    pub(super) fn abbreviable<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.body.keeps_subject, true);
        let checked = check(self);
        self.body.keeps_subject = outer;
        checked
    }

    /// `a (> 1 && < 5)`.
    pub(super) fn restricted(&mut self, left: &ast::Expr<'s>, links: &[ast::Link<'s>]) -> Expr {
        let [only] = links else {
            return self.error(
                "syntax",
                links[1].operator_span,
                "these comparisons are not joined",
                "add `&&` or `||`",
            );
        };
        self.abbreviable(|this| {
            let first_guard = this.body.guards.len();
            let left = this.value(left);
            this.body.subject = this.subject(&left, first_guard);
            this.test(&only.operand)
        })
    }

    pub(super) fn elided(&mut self, span: Span) -> Expr {
        let Some(Subject { value, guards }) = self.body.subject.take() else { return self.no_subject(span) };
        for guard in &guards {
            let guard = self.repeat(guard);
            self.guard(guard);
        }
        self.repeat(&value)
    }

    fn no_subject(&mut self, span: Span) -> Expr {
        self.error("syntax", span, "this comparison has no left operand", "name the field before the operator")
    }

    pub(super) fn compare(&mut self, comparison: Comparison, mut left: Expr, mut right: Expr, span: Span) -> Expr {
        if is_literal(&left) && !is_literal(&right) {
            return self.compare(comparison.mirrored(), right, left, span);
        }
        if self.infers()
            && let Some(inferred) = self.inferred_comparison(comparison, [&left, &right], span)
        {
            return inferred;
        }
        let is_equality = matches!(comparison, Comparison::Eq | Comparison::Ne);
        if let Some(numbers) = self.as_instants(&left, &right) {
            (left, right) = numbers;
        } else if !self.in_java() && left.ty != right.ty {
            right = self.coerce_literal(right, &left.ty);
            // As in Drools, text equals a number or a character that is spelt so.
            if is_equality && left.ty == Type::String && is_numeric(&right.ty) {
                right = self.spelt(right);
            }
        }
        if left.ty == Type::Error || right.ty == Type::Error {
            return invalid(span);
        }
        if self.in_java() && is_equality && left.ty.is_nullable() && right.ty.is_nullable() {
            return self.same(comparison, left, right, span);
        }
        if let Some(ty) = self.shared_operand_type(&left.ty, &right.ty) {
            (left, right) = (self.compared_as(left, &ty), self.compared_as(right, &ty));
        } else if right.ty == Type::Null && !left.ty.is_nullable() && !self.in_java() {
            left = Expr::new(ExprKind::Convert(left.clone().into()), left.ty.boxed(), left.span);
        } else if is_equality && matches!((&left.ty, &right.ty), (Type::Record(_), Type::Record(_))) {
            self.warn_if_unrelated(&left.ty, &right.ty, span);
        } else if !self.could_be(&left.ty.boxed(), &right.ty.boxed()) && !are_numbers(&left.ty, &right.ty) {
            return self.incomparable(&left, &right, span);
        } else if !is_equality && (self.in_java() || !self.is_ordered(&left.ty)) {
            let message = format!("`{}` does not apply to `{}`", comparison.symbol(), self.show(&left.ty));
            return self.error("type-mismatch", span, message, "compare a field of it, or use `compareTo`");
        }
        let test = ExprKind::Compare(comparison, left.into(), right.into());
        self.calculator.fold(Expr::new(test, Type::BOOLEAN, span))
    }

    /// The primitive type or `BigDecimal` that both operands are converted to, if they are.
    fn shared_operand_type(&self, left: &Type, right: &Type) -> Option<Type> {
        match (left.primitive(), right.primitive()) {
            (Some(one), Some(other)) if one == other => Some(Type::Primitive(one)),
            _ => library::promote(left, right),
        }
    }

    /// Java unboxes an operand, but in a constraint null is a value.
    fn compared_as(&mut self, operand: Expr, ty: &Type) -> Expr {
        let ty = if operand.ty.is_nullable() && !self.in_java() { ty.boxed() } else { ty.clone() };
        self.convert(operand, ty)
    }

    fn same(&mut self, comparison: Comparison, left: Expr, right: Expr, span: Span) -> Expr {
        if !self.could_be(&left.ty, &right.ty) {
            return self.incomparable(&left, &right, span);
        }
        let same = Expr::new(ExprKind::Same(left.into(), right.into()), Type::BOOLEAN, span);
        if comparison == Comparison::Eq { same } else { not(same) }
    }

    /// Drools accepts `this != $other` whatever the two types are.
    fn warn_if_unrelated(&mut self, left: &Type, right: &Type, span: Span) {
        if !self.could_be(left, right) {
            let message = format!("`{}` and `{}` are never equal", self.show(left), self.show(right));
            let warning = Diagnostic::warning("unrelated-types", span, message);
            self.diagnostics.push(warning.with_help("remove the comparison, or compare their fields"));
        }
    }

    #[cold]
    fn incomparable(&mut self, left: &Expr, right: &Expr, span: Span) -> Expr {
        let message = format!("`{}` cannot be compared with `{}`", self.show(&left.ty), self.show(&right.ty));
        self.error("type-mismatch", span, message, "convert one side, or compare another field")
    }

    fn word_test(&mut self, word: Word, left: Expr, link: &ast::Link<'s>, span: Span) -> Expr {
        let operator = match (word, &link.operand.kind) {
            (Word::In, ast::ExprKind::List(choices)) => return self.one_of(&left, choices, span),
            (Word::InstanceOf, ast::ExprKind::Type(ty)) => {
                let ty = self.value_type(ty).boxed();
                return self.instance_of(left, ty, span);
            }
            (Word::In | Word::InstanceOf, _) => return invalid(span),
            (Word::Temporal, _) if let Some(test) = self.temporal_test(&left, link, span) => return test,
            (Word::Temporal | Word::Unknown, _) => return self.unknown_operator(word, link.operator_span),
            (Word::Contains, _) => WordOperator::Contains,
            (Word::MemberOf, _) => WordOperator::MemberOf,
            (Word::Matches, _) => WordOperator::Matches,
            (Word::SoundsLike, _) => WordOperator::SoundsLike,
            (Word::StartsWith, _) => WordOperator::StartsWith,
            (Word::EndsWith, _) => WordOperator::EndsWith,
            (Word::Length, _) => WordOperator::Length,
        };
        let right = self.value(&link.operand);
        if self.infers()
            && let Some(inferred) = self.inferred_word_test(operator, [&left, &right], span)
        {
            return inferred;
        }
        match operator {
            WordOperator::Contains => self.check_container(&left),
            WordOperator::MemberOf => self.check_container(&right),
            WordOperator::Matches => self.check_regex(&right),
            _ => {}
        }
        self.apply(&operator.overload(), None, vec![left, right], span)
    }

    fn one_of(&mut self, left: &Expr, choices: &[ast::Expr<'s>], span: Span) -> Expr {
        let first = self.repeat(left);
        let equal = |choice| {
            let choice = self.value(choice);
            self.compare(Comparison::Eq, first.clone(), choice, span)
        };
        any(choices.iter().map(equal).collect(), span)
    }

    pub(super) fn instance_of(&mut self, value: Expr, ty: Type, span: Span) -> Expr {
        if !self.could_be(&value.ty.boxed(), &ty) {
            if self.is_inferred(&value.ty) || self.is_inferred(&ty) {
                return self.inferred_instance_test(value, &ty, span);
            }
            let message = format!("`{}` is never `{}`", self.show(&value.ty), self.show(&ty));
            return self.error("type-mismatch", span, message, "test for one of its subtypes");
        }
        if self.body.constraints.is_some() && matches!(value.kind, ExprKind::Var(_) | ExprKind::Field(..)) {
            self.body.narrowings.push((value.clone(), ty.clone()));
        }
        Expr::new(ExprKind::InstanceOf(value.into(), ty), Type::BOOLEAN, span)
    }

    fn check_container(&mut self, container: &Expr) {
        let ty = &container.ty;
        if !matches!(ty, Type::String | Type::Array(_)) && !self.could_be(ty, &Type::Library(Class::Collection, None)) {
            let help = if ty.extends(Class::Map) { "use its `keySet()` or `values()`" } else { "use `==` or `in`" };
            let message = format!("`{}` is not a collection, an array or a string", self.show(ty));
            self.error("type-mismatch", container.span, message, help);
        }
    }

    pub(super) fn check_regex(&mut self, pattern: &Expr) {
        if let ExprKind::Literal(Literal::String(text)) = &pattern.kind
            && let Err(message) = library::check_pattern(text)
        {
            self.error("bad-regex", pattern.span, message, "to match a special character itself, put `\\\\` before it");
        }
    }

    fn unknown_operator(&mut self, word: Word, span: Span) -> Expr {
        let spelling = self.sources.text(span);
        let name = spelling.strip_prefix("not ").unwrap_or(spelling).trim();
        if word == Word::Temporal {
            return self.unsupported(span, &format!("the temporal operator `{name}`"), "compare dates with `<` or `>`");
        }
        let error = Diagnostic::error("unknown-operator", span, format!("there is no operator `{name}`"))
            .with_help("an operator of a project's own needs its Java class: call a function instead");
        let known =
            "contains excludes memberOf matches soundslike instanceof str[startsWith] str[endsWith] str[length]";
        self.unknown(error, name, |_| known.split(' ').map(String::from).collect())
    }
}

fn is_literal(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Literal(_))
}

/// `Number` compares with any number, by magnitude.
fn are_numbers(left: &Type, right: &Type) -> bool {
    [left, right].iter().all(|ty| is_numeric(ty) || ty.extends(Class::Number))
}
