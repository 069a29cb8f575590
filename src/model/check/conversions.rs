//! Conversions between types: those that Java makes unasked, casts, and the coercion of quoted literals.

use jiff::civil;

use super::expressions::{holds, number_literal};
use super::{Checker, invalid};
use crate::diag::Span;
use crate::library;
use crate::model::{Expr, ExprKind, Literal};
use crate::syntax::literal::{self, Number, NumberError};
use crate::value::{Class, Date, DateTime, Primitive, Type};

const NUMBER: Type = Type::Library(Class::Number, None);

impl Checker<'_> {
    pub(super) fn fits(&self, from: &Type, to: &Type) -> bool {
        from == to || library::assignable(&self.program.schema, from, to)
    }

    pub(super) fn could_be(&self, from: &Type, to: &Type) -> bool {
        from == to || library::castable(&self.program.schema, from, to)
    }

    /// Whether `<` can compare values of the type. For `Object` that is left to run time.
    pub(super) fn is_ordered(&self, ty: &Type) -> bool {
        ty.extends(Class::Comparable) || self.fits(&NUMBER, ty)
    }

    #[cold]
    pub(super) fn mismatch(&mut self, value: &Expr, wanted: &Type) -> Expr {
        let (found, name) = (self.show(&value.ty), self.show(wanted));
        let help = match wanted {
            Type::Primitive(Primitive::Boolean) if value.ty != Type::OBJECT => "compare it with something".into(),
            Type::String if value.ty != Type::OBJECT => "convert it with `String.valueOf(...)`".into(),
            Type::Decimal if is_numeric(&value.ty) => "convert it with `BigDecimal.valueOf(...)`".into(),
            Type::Boxed(primitive) if is_numeric(&value.ty) => format!("cast it with `({})`", primitive.name()),
            _ if self.could_be(&value.ty, wanted) => format!("cast it with `({name})`"),
            _ => format!("give a value of type `{name}`"),
        };
        self.error("type-mismatch", value.span, format!("expected `{name}`, found `{found}`"), help)
    }

    /// Converts a value that is assigned, passed or returned.
    pub(super) fn coerce(&mut self, value: Expr, to: &Type) -> Expr {
        if self.infers()
            && let Some(inferred) = self.inferred_conversion(&value, to)
        {
            return inferred;
        }
        if self.fits(&value.ty, to) || holds(to, &value) {
            return self.convert(value, to.clone());
        }
        if self.in_java() {
            return self.mismatch(&value, to);
        }
        let value = self.coerce_literal(value, to);
        let is_number = |ty: &Type| is_numeric(ty) || *ty == NUMBER;
        if self.fits(&value.ty, to) || (is_number(&value.ty) && is_number(to)) {
            self.convert(value, to.clone())
        } else if is_number(&value.ty) && *to == Type::BIG_INTEGER {
            self.big_integer(value)
        } else if value.ty == Type::BIG_INTEGER && is_number(to) {
            let decimal = self.as_decimal(value);
            self.convert(decimal, to.clone())
        } else if value.ty == Type::OBJECT && is_numeric(to) {
            let number = self.as_number(value);
            self.convert(number, to.clone())
        } else if value.ty == Type::OBJECT {
            let span = value.span;
            self.cast(value, to.clone(), span)
        } else {
            self.respelt(&value, to).unwrap_or_else(|| self.mismatch(&value, to))
        }
    }

    /// Makes a conversion that is known to be allowed. Boxing and widening a reference change no value, and so need no
    /// node.
    pub(super) fn convert(&mut self, value: Expr, to: Type) -> Expr {
        if value.ty == to {
            return value;
        }
        let changes_value = (to.primitive().is_some() || to == Type::Decimal) && value.ty.boxed() != to.boxed();
        let unboxes = value.ty.is_nullable() && !to.is_nullable();
        if !(changes_value || unboxes) || matches!(value.ty, Type::Error | Type::Null) {
            return value;
        }
        let span = value.span;
        self.calculator.fold(Expr::new(ExprKind::Convert(value.into()), to, span))
    }

    pub(super) fn cast(&mut self, value: Expr, to: Type, span: Span) -> Expr {
        if value.ty == Type::Error || to == Type::Error {
            return invalid(span);
        }
        if self.infers()
            && let Some(inferred) = self.inferred_conversion(&value, &to)
        {
            return inferred;
        }
        let is_arithmetic = is_numeric(&value.ty) && is_numeric(&to) && (!to.is_nullable() || !self.in_java());
        let converted = if is_arithmetic || self.fits(&value.ty, &to) {
            self.convert(value, to.clone())
        } else if self.could_be(&value.ty, &to) {
            self.convert(Expr::new(ExprKind::Cast(value.into()), to.boxed(), span), to.clone())
        } else {
            let message = format!("`{}` cannot be cast to `{}`", self.show(&value.ty), self.show(&to));
            return self.error("type-mismatch", span, message, "convert it with a method instead");
        };
        // The static type chooses among overloads, so even an upcast must show.
        if converted.ty == to { converted } else { Expr::new(ExprKind::Cast(converted.into()), to, span) }
    }

    /// A value that must be some number at run time.
    pub(super) fn as_number(&mut self, value: Expr) -> Expr {
        let span = value.span;
        if value.ty == Type::OBJECT { Expr::new(ExprKind::Cast(value.into()), NUMBER, span) } else { value }
    }

    /// Reads a quoted literal as a value of the type, or a plain one as a string. Anything else is left alone.
    pub(super) fn coerce_literal(&mut self, value: Expr, to: &Type) -> Expr {
        let (ExprKind::Literal(literal), span) = (&value.kind, value.span) else { return value };
        let Literal::String(text) = literal else {
            return if *to == Type::String && !value.ty.is_nullable() { self.calculator.spell(value) } else { value };
        };
        let (literal, example) = match (to, to.primitive()) {
            (_, Some(Primitive::Boolean)) => (text.to_ascii_lowercase().parse().ok().map(Literal::Bool), "`true`"),
            (_, Some(Primitive::Char)) => {
                let units: Vec<_> = text.encode_utf16().collect();
                (<[_; 1]>::try_from(units).ok().map(|[unit]| Literal::Char(unit)), "one character")
            }
            (Type::Decimal | Type::Library(Class::BigInteger, _), _) => {
                (quoted_number(&format!("{text}B")), "a number")
            }
            (_, Some(_)) => (quoted_number(text), "a number"),
            (Type::Date, _) => (date(text).map(|date| Literal::Date(Date(date))), "a date such as \"2026-03-01\""),
            (Type::DateTime, _) => (date_time(text).map(Literal::DateTime), "a time such as \"2026-03-01T08:30:00\""),
            (&Type::Library(class, _), _) if class.is_temporal() => return self.time_literal(class, text, span),
            (&Type::Enum(id), _) => {
                let constant = self.enum_literal(id, text, span);
                return constant.unwrap_or_else(|| self.unknown_static(to, text, span));
            }
            _ => return value,
        };
        literal.map(|literal| Expr::literal(literal, span)).unwrap_or_else(|| {
            let message = format!("this text cannot be read as `{}`", self.show(to));
            self.error("type-mismatch", span, message, format!("write {example}"))
        })
    }
}

pub(super) fn is_numeric(ty: &Type) -> bool {
    *ty == Type::Decimal || ty.primitive().is_some_and(|primitive| primitive != Primitive::Boolean)
}

fn quoted_number(text: &str) -> Option<Literal> {
    let (digits, negative) = text.strip_prefix('-').map_or((text, false), |digits| (digits, true));
    // A leading zero means nothing here, where in code it would mean octal.
    if let Ok(whole) = text.parse::<i64>() {
        return Some(i32::try_from(whole).map_or(Literal::Long(whole), Literal::Int));
    }
    match literal::number(digits, negative) {
        _ if !digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') => None,
        Ok(number) => Some(number_literal(number)),
        Err(NumberError::NeedsLong(value)) => Some(number_literal(Number::Long(value))),
        Err(_) => None,
    }
}

/// Reads ISO's form, or Drools' own `01-Mar-2026`.
pub(super) fn date(text: &str) -> Option<civil::Date> {
    civil::Date::strptime("%Y-%m-%d", text).or_else(|_| civil::Date::strptime("%d-%b-%Y", text)).ok()
}

/// Reads a date of either form, and the time after it if there is one.
pub(super) fn date_time(text: &str) -> Option<DateTime> {
    text.parse().ok().or_else(|| {
        let (day, time) = text.split_once(' ').unwrap_or((text, "00:00"));
        format!("{}T{time}", date(day)?).parse().ok()
    })
}
