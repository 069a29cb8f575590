//! Quoted times for the classes that have no literal, and `after`, `before` and `coincides` between two times.

use super::Checker;
use super::calls::Operand;
use super::conversions::date_time;
use super::operators::all;
use crate::diag::Span;
use crate::library::{self, Callee};
use crate::model::{Expr, ExprKind, Literal};
use crate::syntax::ast;
use crate::value::{Class, Comparison, Operator, Primitive, Temporal, Type, Value};

impl<'s> Checker<'s> {
    /// A time without a zone is in UTC.
    fn quoted_millis(&mut self, text: &str, span: Span) -> Expr {
        let time = date_time(text).map(Value::from).or_else(|| Some(Temporal::parse(Class::Instant, text)?.utc));
        match time {
            Some(Value::DateTime(nanos, seconds)) => {
                Expr::literal(Literal::Long(seconds * 1000 + i64::from(nanos / 1_000_000)), span)
            }
            _ => self.error(
                "type-mismatch",
                span,
                "this text cannot be read as a date",
                "write one such as \"01-Mar-2026\"",
            ),
        }
    }

    pub(super) fn time_literal(&mut self, class: Class, text: &str, span: Span) -> Expr {
        let ty = Type::Library(class, None);
        if class == Class::Date {
            let millis = self.quoted_millis(text, span);
            return self.library_call(Callee::New(&ty), None, vec![Operand::Checked(millis)], None, span);
        } else if class == Class::Calendar || Temporal::parse(class, text).is_none() {
            let message = format!("this text cannot be read as `{}`", class.name());
            return self.error("type-mismatch", span, message, "write it in ISO's form");
        }
        let text = Operand::Checked(Expr::literal(Literal::String(text.into()), span));
        self.library_call(Callee::Static(&ty, "parse"), None, vec![text], None, span)
    }

    /// The two sides as numbers, if an instant is compared with a quoted one, which the verifier can then reason about,
    /// or a `Date` with a local date.
    pub(super) fn as_instants(&mut self, left: &Expr, right: &Expr) -> Option<(Expr, Expr)> {
        let applies = match (&left.ty, &right.ty) {
            (Type::Library(Class::Date, _), Type::Date | Type::DateTime)
            | (Type::Date | Type::DateTime, Type::Library(Class::Date, _)) => true,
            (Type::Library(class, _), _) if class.is_temporal() && *class != Class::LocalTime => {
                matches!(right.kind, ExprKind::Literal(Literal::String(_)))
            }
            _ => false,
        };
        (applies && !self.in_java()).then(|| (self.millis(left.clone()), self.millis(right.clone())))
    }

    fn millis(&mut self, time: Expr) -> Expr {
        let span = time.span;
        match &time.kind {
            ExprKind::Literal(Literal::String(text)) => self.quoted_millis(text, span),
            _ if !is_time(&time.ty) && time.ty != Type::Error => {
                self.mismatch(&time, &Type::Library(Class::Date, None))
            }
            _ if time.ty.primitive().is_some() => time,
            _ => self.apply(&library::epoch_millis(), None, vec![time], span),
        }
    }

    /// `a after[least, most] b` and its kin, if `a` is a time and not an event.
    pub(super) fn temporal_test(&mut self, left: &Expr, link: &ast::Link<'s>, span: Span) -> Option<Expr> {
        let spelling = self.sources.text(link.operator_span);
        let spelling = spelling.strip_prefix("not").unwrap_or(spelling).trim_end_matches(']');
        let (word, bounds) = spelling.split_once('[').unwrap_or((spelling, ""));
        let bounds = bounds.split(',').filter(|bound| !bound.trim().is_empty()).map(duration);
        let bounds: Vec<_> = bounds.collect::<Option<_>>().filter(|_| is_time(&left.ty))?;
        let (least, most) = match (word.trim(), &bounds[..]) {
            ("after" | "before", []) => (1, i64::MAX),
            ("after" | "before", &[least]) => (least, i64::MAX),
            ("after" | "before", &[one, other]) => (one.min(other), one.max(other)),
            ("coincides", []) => (0, 0),
            ("coincides", &[margin]) => (margin.saturating_neg(), margin),
            _ => return None,
        };
        let right = self.value(&link.operand);
        let mut times = [self.millis(left.clone()), self.millis(right)];
        if word.trim() == "before" {
            times.reverse();
        }
        let [later, earlier] = times;
        if (least, most) == (1, i64::MAX) {
            return Some(self.compare(Comparison::Gt, later, earlier, span));
        }
        let null = Expr::literal(Literal::Null, span);
        let mut tests: Vec<_> =
            [&later, &earlier].map(|time| self.compare(Comparison::Ne, time.clone(), null.clone(), span)).into();
        let distance = self.arithmetic(Operator::Subtract, later, earlier, span);
        for (comparison, bound) in [(Comparison::Ge, least), (Comparison::Le, most)] {
            let distance = self.repeat(&distance);
            tests.push(self.compare(comparison, distance, Expr::literal(Literal::Long(bound), span), span));
        }
        Some(all(tests, span))
    }
}

fn is_time(ty: &Type) -> bool {
    matches!(ty, Type::Date | Type::DateTime)
        || ty.primitive() == Some(Primitive::Long)
        || matches!(ty, Type::Library(class, _) if class.is_temporal())
}

/// The milliseconds in `2h30m`, `-5s`, `100` or `*`.
fn duration(text: &str) -> Option<i64> {
    const UNITS: [(&str, i64); 6] =
        [("ms", 1), ("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000), ("", 1)];
    let text = text.trim().trim_start_matches('+');
    let (sign, mut rest) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    if rest == "*" {
        return Some(sign * i64::MAX);
    }
    let mut total = 0_i64;
    while !rest.is_empty() {
        let (digits, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        let (unit, length) = UNITS.into_iter().find(|(unit, _)| after.starts_with(unit))?;
        total = total.checked_add(digits.parse::<i64>().ok()?.checked_mul(length)?)?;
        rest = &after[unit.len()..];
    }
    Some(sign * total)
}
