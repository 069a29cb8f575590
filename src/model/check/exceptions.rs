//! `throw` and `try`. No exception is a checked one here.

use super::Checker;
use super::operators::concat;
use crate::diag::Span;
use crate::model::{Catch, Expr, Literal, Statement};
use crate::syntax::ast;
use crate::value::{Class, Type};

impl<'s> Checker<'s> {
    pub(super) fn throw(&mut self, exception: &ast::Expr<'s>, out: &mut Vec<Statement>) {
        let thrown = match &exception.kind {
            ast::ExprKind::New(ty, arguments) if self.exception_class(ty.name).is_none() => {
                self.foreign_exception(ty.name, arguments, exception.span)
            }
            _ => self.expr_as(exception, &Type::Library(Class::Throwable, None)),
        };
        self.body.flow.reachable = false;
        out.push(Statement::Throw(thrown));
    }

    fn exception_class(&self, name: ast::Name<'s>) -> Option<Class> {
        let Type::Library(class, _) = self.find_type(&name.plain())? else { return None };
        class.extends(Class::Throwable).then_some(class)
    }

    /// No `catch` can name a class of the application's, so such an exception need only be its message.
    fn foreign_exception(&mut self, name: ast::Name<'s>, arguments: &[ast::Expr<'s>], span: Span) -> Expr {
        let text = |text: &str| Expr::literal(Literal::String(text.into()), span);
        let add = |message, argument| concat(concat(message, text(": "), span), self.value(argument), span);
        arguments.iter().fold(text(&name.plain()), add)
    }

    pub(super) fn try_statement(&mut self, syntax: &ast::Try<'s>, span: Span, out: &mut Vec<Statement>) {
        if syntax.catches.is_empty() && syntax.finally.is_none() {
            self.error("syntax", span, "this `try` has no `catch` and no `finally`", "add one, or remove the `try`");
        }
        let before = self.body.flow.reachable;
        let body = self.block(&syntax.body);
        let mut catches = Vec::new();
        for catch in &syntax.catches {
            let so_far = std::mem::replace(&mut self.body.flow.reachable, before);
            catches.push(self.scoped(|this| this.catch(catch)));
            self.body.flow.reachable |= so_far;
        }
        let so_far = std::mem::replace(&mut self.body.flow.reachable, before);
        let finally = syntax.finally.as_ref().map(|finally| self.block(finally)).unwrap_or_default();
        self.body.flow.reachable &= so_far;
        out.push(Statement::Try { body, catches, finally, span });
    }

    fn catch(&mut self, syntax: &ast::Catch<'s>) -> Catch {
        let classes: Vec<_> = syntax.classes.iter().filter_map(|&name| self.caught_class(name)).collect();
        let first = classes.first().copied().filter(|_| classes.len() == syntax.classes.len());
        let mut ancestry = std::iter::successors(first, |class| class.parents().first().copied());
        let shared = ancestry.find(|&ancestor| classes.iter().all(|class| class.extends(ancestor)));
        let variable = self.declare(syntax.name, shared.map_or(Type::Error, |class| Type::Library(class, None)));
        Catch { classes, variable, body: self.block(&syntax.body) }
    }

    fn caught_class(&mut self, name: ast::Name<'s>) -> Option<Class> {
        let class = self.exception_class(name);
        if class.is_none() {
            let help = "catch `Exception`, or one of the exceptions of Java's own library";
            self.unsupported(name.span, &format!("catching `{}`", name.text), help);
        }
        class
    }
}
