//! Requests to the engine: `insert`, `delete` and the like, and what can be reached through `drools` or `kcontext`.

use std::collections::BTreeSet;

use super::Checker;
use super::body::Owner;
use super::calls::operands;
use super::names::Meaning;
use crate::diag::{Diagnostic, Span};
use crate::library::{self, Callee};
use crate::model::{Effect, Expr, ExprKind, Literal, Statement};
use crate::syntax::ast;
use crate::value::{Class, Type};

/// An object of Drools' own API. None exists at run time, so each can only be on the way to a request.
pub(super) enum Engine {
    /// `drools`, and the session and agenda that it leads to.
    Helper,
    Rule,
    /// An agenda group, by its name.
    Group(Box<Expr>),
}

impl<'s> Checker<'s> {
    pub(super) fn require_action(&mut self, request: &str, span: Span) {
        if !matches!(self.body.owner, Owner::Rule(_)) || self.in_condition() {
            let message = format!("`{request}` can be used only in a rule's action");
            self.error("misplaced", span, message, "move it between `then` and `end`");
        }
    }

    /// The request that a call with this name makes, if it is one.
    pub(super) fn engine_function(&mut self, name: &str, arguments: &[ast::Expr<'s>], span: Span) -> Option<Expr> {
        let effect = match name {
            "insert" => Some(Effect::Insert),
            "insertLogical" => Some(Effect::InsertLogical),
            "delete" | "retract" => Some(Effect::Delete),
            "update" => None,
            _ => return None,
        };
        Some(match (effect, arguments) {
            (Some(effect), [fact]) => request(effect, vec![self.fact(fact, name)], span),
            (None, [_]) => self.unsupported(span, "`update` within an expression", "make it a statement of its own"),
            _ => {
                self.discard(operands(arguments));
                self.error("argument-count", span, format!("`{name}` takes one fact"), format!("write `{name}($fact)`"))
            }
        })
    }

    /// The fact, if the expression is `update(fact)`.
    pub(super) fn updated_fact<'a>(&self, expr: &'a ast::Expr<'s>) -> Option<&'a ast::Expr<'s>> {
        let ast::ExprKind::Member(call) = &expr.kind else { return None };
        let is_engine = match &call.target {
            Some(target) => matches!(target.kind, ast::ExprKind::Name("drools" | "kcontext")),
            None => call.name.text == "update" && self.functions_named("update").is_empty(),
        };
        match call.arguments.as_deref()? {
            [fact] if is_engine && call.name.text == "update" => Some(fact),
            _ => None,
        }
    }

    pub(super) fn engine_member(&mut self, engine: Engine, member: &ast::Member<'s>, span: Span) -> Meaning<'s> {
        let (name, arguments) = (member.name.text, member.arguments.as_deref().unwrap_or_default());
        let property = name.strip_prefix("get").unwrap_or(name).to_ascii_lowercase();
        let Owner::Rule(rule) = self.body.owner else {
            return Meaning::Value(self.error(
                "misplaced",
                span,
                "`drools` belongs to a rule",
                "move this into an action",
            ));
        };
        let text = |text: &str| Expr::literal(Literal::String(text.into()), span);
        Meaning::Value(match (engine, property.as_str(), arguments) {
            (
                Engine::Helper,
                "kieruntime" | "knowledgeruntime" | "workingmemory" | "agenda" | "match" | "sessionclock",
                [],
            ) => {
                return Meaning::Engine(Engine::Helper);
            }
            (Engine::Helper, "rule", []) => return Meaning::Engine(Engine::Rule),
            (Engine::Helper, "agendagroup" | "ruleflowgroup", [group]) => {
                return Meaning::Engine(Engine::Group(self.expr_as(group, &Type::String).into()));
            }
            (Engine::Helper, "currenttime", []) => {
                let clock = Callee::Static(&Type::Library(Class::System, None), "currentTimeMillis");
                self.library_call(clock, None, Vec::new(), None, span)
            }
            (Engine::Helper, "global", [name]) => self.global_by_name(name, None, span),
            (Engine::Helper, "setglobal", [name, value]) => self.global_by_name(name, Some(value), span),
            (Engine::Rule, "name", []) => text(&rule.plain()),
            (Engine::Rule, "packagename", []) => text(&self.package().name),
            (Engine::Helper, "halt", []) => self.agenda_request(Effect::Halt, Vec::new(), span),
            (Engine::Group(group), "setfocus", []) => self.agenda_request(Effect::SetFocus, vec![*group], span),
            (Engine::Helper, "setfocus" | "activateruleflowgroup", [group]) => {
                let group = self.expr_as(group, &Type::String);
                self.agenda_request(Effect::SetFocus, vec![group], span)
            }
            _ => self.engine_function(name, arguments, span).unwrap_or_else(|| self.unsupported_engine_use(span)),
        })
    }

    fn global_by_name(&mut self, name: &ast::Expr<'s>, value: Option<&ast::Expr<'s>>, span: Span) -> Expr {
        self.require_action("drools", span);
        let name = self.expr_as(name, &Type::String);
        let ExprKind::Literal(Literal::String(text)) = &name.kind else {
            return self.unsupported(name.span, "a global whose name is computed", "write its name in quotes");
        };
        let Some(&id) = self.globals.get(&**text) else {
            let error = Diagnostic::error("unknown-name", name.span, format!("there is no global `{text}`"));
            let globals = |this: &Self| this.program.globals.iter().map(|global| global.name.clone()).collect();
            return self.unknown(error.with_help("declare it with `global`"), text, globals);
        };
        let mut arguments = vec![Expr::literal(Literal::Int(id.0 as i32), span)];
        if let Some(value) = value {
            arguments.push(self.expr_as(value, &self.program.globals[id.0 as usize].ty.clone()));
            self.body.set_globals.push(id);
        }
        self.apply(&library::global_access(value.is_some()), None, arguments, span)
    }

    /// As in Drools, the name of a global stands for the value that it had when the action began.
    pub(super) fn pin_globals(&mut self, action: &mut Vec<Statement>, span: Span) {
        for id in BTreeSet::from_iter(std::mem::take(&mut self.body.set_globals)) {
            let ty = self.program.globals[id.0 as usize].ty.clone();
            let copy = self.temporary(ty.clone(), span);
            for statement in &mut *action {
                statement.exprs_mut(&mut |expr| expr.replace(&ExprKind::Global(id), &ExprKind::Var(copy)));
            }
            action.insert(0, self.initialise(copy, Expr::new(ExprKind::Global(id), ty, span)));
        }
    }

    fn agenda_request(&mut self, effect: Effect, operands: Vec<Expr>, span: Span) -> Expr {
        self.require_action("drools", span);
        request(effect, operands, span)
    }

    pub(super) fn unsupported_engine_use(&mut self, span: Span) -> Expr {
        let what = format!("`{}`", self.sources.text(span).lines().next().unwrap_or_default());
        self.unsupported(
            span,
            &what,
            "`drools` offers `halt()`, `setFocus(group)`, `setGlobal(name, value)` and `getRule().getName()`",
        )
    }
}

fn request(effect: Effect, operands: Vec<Expr>, span: Span) -> Expr {
    Expr::new(ExprKind::Effect(effect, operands), Type::Void, span)
}
