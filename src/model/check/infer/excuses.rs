//! Puts an unknown value in place of a part of a condition that makes no sense here.
//!
//! The value is a function of the text and of the variables in it, so it is the same wherever the same is written.

use super::super::Checker;
use super::evidence::Clues;
use super::losses::NEVER_MATCHES;
use crate::diag::Span;
use crate::model::{Condition, Constraint, Expr, Part, PatternSource};
use crate::syntax::ast;
use crate::value::Type;

impl<'s> Checker<'s> {
    /// An expression, or in a condition an unknown value if it has a mistake.
    pub(in crate::model::check) fn excusable(&mut self, expr: &ast::Expr<'s>, expected: Option<&Type>) -> Expr {
        if !self.in_condition() {
            return self.expr(expr, expected);
        }
        let ambiguous = self.infer_subject(expr);
        let (mark, subject) = (self.diagnostics.len(), self.body.subject.as_ref().map(|subject| subject.value.clone()));
        let value = self.expr(expr, expected);
        if let Some(name) = ambiguous {
            let message = format!("`{name}` may be the variable, or a property of that name");
            self.error("ambiguous", expr.span, message, format!("rename the variable to `${name}`"));
        }
        let is_broken = |constraint: &Constraint| {
            !matches!(constraint, Constraint::Field(_)) && constraint.test().is_some_and(|test| test.ty == Type::Error)
        };
        let is_binding = matches!(expr.kind, ast::ExprKind::Bound(..));
        let has_failed = value.ty == Type::Error || self.has_errors(mark);
        if !has_failed || is_binding || self.body.constraints.iter().flatten().any(is_broken) {
            return value;
        }
        self.excuse(mark, Part::Conditions, expr.span);
        let (key, mut arguments) = self.spelling(expr.span);
        // A comparison may leave out its left operand, which is then that of the one before.
        arguments.extend(self.body.this.clone().into_iter().chain(subject));
        let node = self.evidence().named(&key, "an unknown value", Clues::NONE);
        let ty = self.inferred_type_of(node);
        self.stand_in(&key, arguments, ty, true, expr.span)
    }

    /// Where a pattern's values come from. A stream, a window or the like is an unknown collection.
    pub(in crate::model::check) fn excusable_source(
        &mut self,
        syntax: &ast::Pattern<'s>,
        ty: &mut Type,
        span: Span,
        out: &mut Vec<Condition>,
    ) -> PatternSource {
        self.infer_watched(ty, &syntax.annotations);
        let (mark, scope, conditions) = (self.diagnostics.len(), self.body.scope.mark(), out.len());
        let source = self.source(syntax, ty, span, out);
        if !self.has_errors(mark) {
            return source;
        }
        if !self.uses_unknowns() {
            // Drools compiles a pattern whose source never gives its type.
            let mismatches = self.diagnostics[mark..].iter_mut().filter(|error| error.code == "type-mismatch");
            mismatches.for_each(|error| error.code = NEVER_MATCHES);
        }
        self.excuse(mark, Part::Conditions, span);
        self.body.scope.leave(scope);
        out.truncate(conditions);
        // What a window holds depends on the pattern's tests, and an entry point on nothing.
        let text = match (syntax.source.as_deref(), syntax.window) {
            (Some(ast::PatternSource::EntryPoint(name)), None) => *name,
            _ => span,
        };
        let (key, arguments) = self.spelling(text);
        PatternSource::Each(self.stand_in(&key, arguments, Type::OBJECT, true, text))
    }

    /// What follows `from`, if a guessed type may be a collection of the pattern's, or a subtype of it.
    pub(in crate::model::check) fn inferred_source(&mut self, items: &Expr) -> Option<Expr> {
        self.clue(&items.ty, Clues::OBJECT);
        self.uses_unknowns().then(|| self.stand_in("from", vec![items.clone()], Type::OBJECT, true, items.span))
    }

    /// Some text with its variables numbered and its spaces evened out, and those variables.
    fn spelling(&self, span: Span) -> (String, Vec<Expr>) {
        let (mut key, mut variables) = (format!("{}:", self.package().name), Vec::new());
        let mut previous = "";
        for piece in pieces(self.sources.text(span)) {
            let variable = self.body.scope.get(piece).filter(|_| previous != ".");
            match variable {
                Some(variable) => variables.push(self.read(variable, span)),
                // Bound within the text, or by something that was not read: the same name may mean anything elsewhere.
                None if piece.starts_with('$') => key += &format!("{span:?}"),
                None => key += piece,
            }
            key += if variable.is_some() { "# " } else { " " };
            previous = piece;
        }
        (key, variables)
    }
}

/// Cuts text into words, quoted strings and single signs.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
    std::iter::from_fn(move || {
        text = text.trim_start();
        let first = text.chars().next()?;
        let mut is_escaped = false;
        let mut closes = |c: char| {
            let was_escaped = std::mem::replace(&mut is_escaped, false);
            is_escaped = c == '\\' && !was_escaped;
            c == first && !was_escaped
        };
        let length = match first {
            '"' | '\'' => text[1..].find(&mut closes).map(|inside| inside + 2),
            _ if is_word(first) => text.find(|c| !is_word(c)),
            _ => Some(first.len_utf8()),
        };
        let piece;
        (piece, text) = text.split_at(length.unwrap_or(text.len()));
        Some(piece)
    })
}
