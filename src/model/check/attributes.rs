//! The attributes of a rule.

use super::Checker;
use super::body::Dialect;
use super::conversions::date_time;
use crate::model::{Attributes, Condition, ExprKind, Literal, Salience};
use crate::syntax::ast;
use crate::value::{DateTime, Type};

/// Attributes as they are written. Those that may read bindings wait until the conditions have been checked.
#[derive(Clone, Default)]
pub(super) struct Settings<'s> {
    pub(super) dialect: Dialect,
    plain: Attributes,
    /// As in Drools, it overrules an `agenda-group`.
    ruleflow_group: Option<String>,
    salience: Option<&'s ast::Expr<'s>>,
    enabled: Option<&'s ast::Expr<'s>>,
}

impl<'s> Checker<'s> {
    pub(super) fn set(&mut self, settings: &mut Settings<'s>, attribute: &'s ast::Attribute<'s>) {
        let ast::Attribute { name, value } = attribute;
        match name.text {
            "salience" if value.is_none() => self.bad_attribute(attribute, "a number", "10"),
            "salience" => settings.salience = value.as_ref(),
            "enabled" => settings.enabled = value.as_ref(),
            "no-loop" => settings.plain.no_loop = self.flag(attribute),
            "lock-on-active" => settings.plain.lock_on_active = self.flag(attribute),
            "auto-focus" => settings.plain.auto_focus = self.flag(attribute),
            "agenda-group" => settings.plain.agenda_group = self.text(attribute),
            "ruleflow-group" => settings.ruleflow_group = self.text(attribute),
            "date-effective" => settings.plain.period.effective = self.moment(attribute),
            "date-expires" => settings.plain.period.expires = self.moment(attribute),
            "activation-group" => settings.plain.activation_group = self.text(attribute),
            "dialect" => match self.text(attribute).as_deref() {
                Some("mvel") => settings.dialect = Dialect::Mvel,
                Some("java") | None => settings.dialect = Dialect::Java,
                Some(_) => self.bad_attribute(attribute, "\"java\" or \"mvel\"", "\"java\""),
            },
            "refract" | "direct" => drop(self.unsupported(name.span, &format!("`{}`", name.text), "remove it")),
            _ => {
                let help = "insert the time as a fact, and test it in a condition";
                self.unsupported(name.span, &format!("`{}`, which needs a scheduler,", name.text), help);
            }
        }
    }

    fn flag(&mut self, attribute: &ast::Attribute<'s>) -> bool {
        match attribute.value.as_ref().map(|value| &value.kind) {
            None => return true,
            Some(ast::ExprKind::Bool(flag)) => return *flag,
            Some(_) => self.bad_attribute(attribute, "`true` or `false`", "true"),
        }
        false
    }

    fn text(&mut self, attribute: &ast::Attribute<'s>) -> Option<String> {
        let Some(ast::Expr { kind: ast::ExprKind::Text(text), span }) = attribute.value else {
            self.bad_attribute(attribute, "a name in quotes", "\"name\"");
            return None;
        };
        Some(ast::Name { text, span }.plain().into_owned())
    }

    fn moment(&mut self, attribute: &ast::Attribute<'s>) -> Option<DateTime> {
        let moment = date_time(&self.text(attribute)?);
        if moment.is_none() {
            self.bad_attribute(attribute, "a date, perhaps with a time", "\"01-Mar-2026\"");
        }
        moment
    }

    fn bad_attribute(&mut self, attribute: &ast::Attribute<'s>, wanted: &str, example: &str) {
        let ast::Name { text, span } = attribute.name;
        self.error("bad-attribute", span, format!("`{text}` takes {wanted}"), format!("write `{text} {example}`"));
    }

    /// An `enabled` that is not constant becomes the last condition. A bare `eval` would make the pattern before it
    /// hear every change.
    pub(super) fn attributes(&mut self, settings: Settings<'s>, conditions: &mut Vec<Condition>) -> Attributes {
        let mut attributes = settings.plain;
        attributes.agenda_group = settings.ruleflow_group.or(attributes.agenda_group).filter(|group| group != "MAIN");
        if let Some(salience) = settings.salience {
            let salience = self.unguarded(|this| this.expr_as(salience, &Type::INT));
            attributes.salience = match salience.kind {
                ExprKind::Literal(Literal::Int(fixed)) => Salience::Fixed(fixed),
                _ => Salience::Computed(salience),
            };
        }
        if let Some(enabled) = settings.enabled {
            let test = self.test(enabled);
            match test.kind {
                ExprKind::Literal(Literal::Bool(enabled)) => attributes.enabled = enabled,
                _ if self.body.exits.is_empty() => {
                    let span = test.span;
                    conditions.push(Condition::Exists(Condition::Eval(test).into(), span));
                }
                _ => drop(self.unsupported(test.span, "a computed `enabled` beside named actions", "use `eval`")),
            }
        }
        attributes
    }
}
