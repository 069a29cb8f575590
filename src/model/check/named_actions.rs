//! Named actions: `do[name]`, `if (test) break[name]` and `then[name]`.
//!
//! Each call is an [`Exit`] among the conditions. The rule keeps one action, which first asks by which exit its match
//! has come.

use super::Checker;
use super::operators::{all, not};
use crate::diag::Diagnostic;
use crate::model::{Condition, Exit, Expr, ExprKind, Literal, Statement, VarId};
use crate::syntax::Reader;
use crate::syntax::ast::{self, ConditionKind};
use crate::value::{Comparison, Type};

/// Each call is a branch with a copy of its action, and a level of the `if` that chooses among those.
const MOST_EXITS: usize = 64;

/// The calls so far of the rule that is being checked.
#[derive(Default)]
pub(super) struct Exits<'s> {
    selector: Option<VarId>,
    /// The name that each calls, and the mark of the scope that it sees.
    calls: Vec<(ast::Name<'s>, usize)>,
}

impl Exits<'_> {
    pub(super) fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }
}

impl<'s> Checker<'s> {
    /// Appends the conditions of a rule, among which alone calls may stand.
    pub(super) fn outermost_conditions(&mut self, written: &[ast::Condition<'s>], out: &mut Vec<Condition>) {
        // What must hold for an `else` to be reached, if one may come next.
        let mut otherwise = None;
        for condition in written {
            let reached = otherwise.take();
            match &condition.kind {
                ConditionKind::Jump(jump) => otherwise = self.exit(jump, reached, out),
                ConditionKind::And(parts) => self.outermost_conditions(parts, out),
                _ => self.condition(condition, out),
            }
        }
    }

    fn exit(
        &mut self,
        jump: &ast::Jump<'s>,
        reached: Option<Vec<Expr>>,
        out: &mut Vec<Condition>,
    ) -> Option<Vec<Expr>> {
        let span = jump.name.span;
        if jump.is_else && reached.is_none() {
            self.error("syntax", span, "this `else` follows no `if`", "write `if (test) do[name]` before it");
        } else if jump.breaks && !jump.is_else && jump.test.is_none() {
            self.error("syntax", span, "`break` needs a test", "write `if (test) break[name]`, or `do[name]`");
        } else if self.body.exits.calls.len() == MOST_EXITS {
            let message = format!("a rule may call named actions at most {MOST_EXITS} times");
            self.error("too-large", span, message, "split the rule");
        }
        let reached = reached.filter(|_| jump.is_else).unwrap_or_default();
        let own = jump.test.as_deref().map(|test| self.exit_test(test, out));
        if self.body.exits.calls.len() > MOST_EXITS {
            return Some(Vec::new());
        }
        let tests: Vec<_> = reached.iter().chain(&own).cloned().collect();
        let test = (!tests.is_empty()).then(|| all(tests, span));
        let selector = self.body.exits.selector.unwrap_or_else(|| self.temporary(Type::INT, span));
        self.body.exits.selector = Some(selector);
        self.body.exits.calls.push((jump.name, self.body.scope.mark()));
        let number = self.body.exits.calls.len() as i32;
        out.push(Condition::Exit(Box::new(Exit { test, breaks: jump.breaks, selector, number, span })));
        own.map(|own| reached.into_iter().chain([not(own)]).collect())
    }

    /// The bare names in the test are fields of the last pattern before it.
    fn exit_test(&mut self, test: &ast::Expr<'s>, before: &[Condition]) -> Expr {
        match before.iter().rev().find_map(matched) {
            Some(this) => self.within(self.read(this, test.span), |checker| checker.test(test)),
            None => self.test(test),
        }
    }

    /// Makes the action choose between itself and the named ones. `ancestors` lend theirs, nearest first.
    pub(super) fn add_named_actions(
        &mut self,
        action: &mut Vec<Statement>,
        mut named: Vec<(ast::Name<'s>, Vec<ast::Statement<'s>>)>,
        ancestors: &[&'s ast::Rule<'s>],
    ) {
        let Exits { selector, calls } = std::mem::take(&mut self.body.exits);
        self.check_action_names(&named, &calls);
        let Some(selector) = selector else { return };
        for ancestor in ancestors {
            named.extend(self.read_part(ancestor, Reader::action).named);
        }
        // From the last, so that each sees fewer bindings than the one before.
        for (place, &(name, mark)) in calls.iter().enumerate().rev() {
            let Some((_, written)) = named.iter().find(|(other, _)| other.text == name.text) else {
                let error = Diagnostic::error("unknown-name", name.span, format!("there is no action `{}`", name.text))
                    .with_help(format!("add `then[{}]` before the rule's `end`", name.text));
                self.unknown(error, name.text, |_| named.iter().map(|(name, _)| name.text.into()).collect());
                continue;
            };
            self.body.scope.leave(mark);
            self.body.writes.clear();
            let mut yes = self.routine(written, Type::Void, name.span);
            self.complete_changes(&mut yes);
            let number = Expr::literal(Literal::Int(place as i32 + 1), name.span);
            let is_called = ExprKind::Compare(Comparison::Eq, self.read(selector, name.span).into(), number.into());
            let test = Expr::new(is_called, Type::BOOLEAN, name.span);
            *action = vec![Statement::If { test, yes, no: std::mem::take(action) }];
        }
    }

    fn check_action_names(
        &mut self,
        named: &[(ast::Name<'s>, Vec<ast::Statement<'s>>)],
        calls: &[(ast::Name<'s>, usize)],
    ) {
        let mut seen = foldhash::HashMap::default();
        for (name, _) in named {
            if let Some(first) = seen.insert(name.text, name.span) {
                self.duplicate("an action", name.text, name.span, Some(first));
            } else if !self.body.is_damaged && calls.iter().all(|(called, _)| called.text != name.text) {
                let warning = Diagnostic::warning("unused-action", name.span, "this rule never calls this action");
                self.diagnostics.push(warning.with_help(format!("add `do[{}]` to its conditions", name.text)));
            }
        }
    }
}

/// The variable of the last pattern in a condition, if every branch has the same.
fn matched(condition: &Condition) -> Option<VarId> {
    match condition {
        Condition::Pattern(pattern) => Some(pattern.this),
        Condition::And(parts) => parts.iter().rev().find_map(matched),
        Condition::Or(parts) => {
            matched(parts.first()?).filter(|&first| parts.iter().all(|part| matched(part) == Some(first)))
        }
        _ => None,
    }
}
