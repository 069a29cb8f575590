//! `accumulate` with `init`, `action`, `reverse` and `result`.
//!
//! The network gathers the bindings that the code reads, and the code becomes a function of what was gathered. With
//! `reverse`, that is an [`AggregateKind::Journal`], in which the function keeps the variables of `init` from one change
//! to the next. Without it, or if the code reads earlier conditions, the function starts afresh from a list of all.

use std::collections::BTreeSet;

use super::body::Owner;
use super::conditions::joined;
use super::statements::Flow;
use super::{Checker, invalid};
use crate::diag::Span;
use crate::library::{self, Journal};
use crate::model::{Aggregate, AggregateKind, Condition, Expr, ExprKind, Literal, Statement, VarId};
use crate::syntax::ast;
use crate::value::{Class, Comparison, Type};

/// The checked parts.
struct Code {
    init: Vec<Statement>,
    /// The variables that `init` declares.
    state: Vec<VarId>,
    action: Vec<Statement>,
    reverse: Option<Vec<Statement>>,
    result: Expr,
}

impl<'s> Checker<'s> {
    /// Appends the accumulation, and returns what computes its result.
    pub(super) fn inline_accumulate(
        &mut self,
        syntax: &ast::Accumulate<'s>,
        span: Span,
        out: &mut Vec<Condition>,
    ) -> Expr {
        let (mark, first_binding) = (self.body.scope.mark(), self.body.variables.len());
        let mut source = Vec::new();
        self.condition(&syntax.source, &mut source);
        let bindings: Vec<_> = self.body.scope.since(mark).collect();
        self.body.scope.leave(mark);

        let first_own = self.body.variables.len();
        let gathered = self.temporary(Type::OBJECT, span);
        // The code gets copies, since it is no part of the match.
        let copies: Vec<_> = bindings
            .iter()
            .map(|&(name, variable)| (name, self.temporary(self.read(variable, span).ty, span)))
            .collect();
        let Some(code) = self.as_function(|this| this.until_types_settle(|this| this.code(syntax, &copies, span)))
        else {
            return invalid(span);
        };
        let read = variables_read(code.action.iter().chain(code.reverse.iter().flatten()));
        let pairs = bindings.iter().zip(&copies).map(|(binding, copy)| (binding.1, copy.1));
        let (inputs, copies): (Vec<_>, Vec<_>) = pairs.filter(|(_, copy)| read.contains(copy)).unzip();

        let is_own = |variable: &VarId| variable.index() >= first_binding;
        let resumes = code.reverse.is_some() && read.iter().chain(&variables_read(&code.init)).all(is_own);
        let returns = code.result.ty.boxed();
        let body = if resumes { self.resuming(code, gathered, &copies) } else { self.afresh(code, gathered, &copies) };
        let (function, mut arguments) = self.lift(body, first_own, 1, returns.clone(), span);

        let (kind, ty) = match resumes {
            true => (AggregateKind::Journal, Type::OBJECT),
            false => (AggregateKind::CollectList, Type::Library(Class::ArrayList, None)),
        };
        let (input, result) = (self.pack(&inputs, span), self.temporary(ty, span));
        let aggregates = vec![Aggregate { kind, input, result }];
        out.push(Condition::Accumulate { source: Box::new(joined(source)), aggregates, span });
        arguments.push(self.read(result, span));
        Expr::new(ExprKind::Call(function, arguments), returns, span)
    }

    /// Checks code in the dialect of the rule's actions, but with no way to the engine.
    fn as_function<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let dialect = std::mem::replace(&mut self.body.dialect, self.body.action_dialect);
        let owner = std::mem::replace(&mut self.body.owner, Owner::Function);
        let flow = std::mem::replace(&mut self.body.flow, Flow::of_lambda(Type::Void));
        let checked = self.scoped(check);
        (self.body.dialect, self.body.owner, self.body.flow) = (dialect, owner, flow);
        checked
    }

    fn code(&mut self, syntax: &ast::Accumulate<'s>, bindings: &[(&'s str, VarId)], span: Span) -> Option<Code> {
        let names: Vec<_> = syntax.inline_code.iter().map(|(name, _)| name.text).collect();
        let (["init", "action", "result"] | ["init", "action", "reverse", "result"]) = names[..] else {
            let help = "write `init(...), action(...), reverse(...), result(...)`; only `reverse` may be left out";
            self.error("syntax", span, "the inline code of this `accumulate` has the wrong parts", help);
            return None;
        };
        let (parts, mark) = (&syntax.inline_code, self.body.scope.mark());
        let init = self.part(&parts[0]);
        let state = self.body.scope.since(mark).map(|(_, variable)| variable).collect();
        let step = |this: &mut Self, part| {
            this.scoped(|this| {
                bindings.iter().for_each(|&(name, variable)| this.body.scope.add(name, variable));
                this.part(part)
            })
        };
        let action = step(self, &parts[1]);
        let reverse = (parts.len() == 4).then(|| step(self, &parts[2]));
        let (name, written) = parts.last()?;
        let [ast::Statement { kind: ast::StatementKind::Expr(result), .. }] = &written[..] else {
            self.error("syntax", name.span, "`result` takes one expression", "write `result(total)`");
            return None;
        };
        let result = self.value(result);
        (result.ty != Type::Error).then_some(Code { init, state, action, reverse, result })
    }

    fn part(&mut self, (name, written): &(ast::Name<'s>, Vec<ast::Statement<'s>>)) -> Vec<Statement> {
        let (mut out, mut returns) = (Vec::new(), false);
        written.iter().for_each(|statement| self.statement(statement, &mut out));
        out.iter().for_each(|statement| statement.walk(&mut |inner| returns |= matches!(inner, Statement::Return(_))));
        if returns {
            self.unsupported(name.span, "`return` in the inline code of `accumulate`", "use `if` and `else`");
        }
        out
    }

    fn afresh(&mut self, code: Code, inputs: VarId, bindings: &[VarId]) -> Vec<Statement> {
        let Code { init: mut body, action, result, .. } = code;
        body.push(self.for_each_input(self.read(inputs, result.span), bindings, action));
        body.push(Statement::Return(Some(result)));
        body
    }

    fn resuming(&mut self, code: Code, journal: VarId, bindings: &[VarId]) -> Vec<Statement> {
        let Code { init, state, action, reverse, result } = code;
        let (span, journal) = (result.span, self.read(journal, result.span));
        let [saved, left, come] = [Journal::Saved, Journal::TakeLeft, Journal::TakeCome]
            .map(|access| self.apply(&access.overload(), None, vec![journal.clone()], span));
        let is_new = ExprKind::Compare(Comparison::Eq, saved.clone().into(), Expr::literal(Literal::Null, span).into());
        let packed = self.pack(&state, span);
        vec![
            Statement::If { test: Expr::new(is_new, Type::BOOLEAN, span), yes: init, no: self.restore(&saved, &state) },
            self.for_each_input(left, bindings, reverse.unwrap_or_default()),
            self.for_each_input(come, bindings, action),
            Statement::Expr(self.apply(&Journal::Save.overload(), None, vec![journal, packed], span)),
            Statement::Return(Some(result)),
        ]
    }

    fn for_each_input(&mut self, items: Expr, bindings: &[VarId], step: Vec<Statement>) -> Statement {
        let element = self.temporary(Type::OBJECT, items.span);
        let mut body = self.restore(&self.read(element, items.span), bindings);
        body.extend(step);
        Statement::ForEach { element, items, body }
    }

    fn restore(&mut self, array: &Expr, variables: &[VarId]) -> Vec<Statement> {
        self.unpack(array, variables).into_iter().map(|(variable, value)| self.initialise(variable, value)).collect()
    }

    /// An array of the variables' values.
    pub(super) fn pack(&mut self, variables: &[VarId], span: Span) -> Expr {
        let values = variables.iter().map(|&variable| self.read(variable, span)).collect();
        self.apply(&library::array_of(&Type::OBJECT), None, values, span)
    }

    /// Each variable with its value in an array that [`Self::pack`] has made.
    pub(super) fn unpack(&mut self, array: &Expr, variables: &[VarId]) -> Vec<(VarId, Expr)> {
        let (span, array) = (array.span, Expr { ty: Type::Array(Type::OBJECT.into()), ..array.clone() });
        let item = |(place, &variable): (i32, &VarId)| {
            let item = self.element(array.clone(), Expr::literal(Literal::Int(place), span), span);
            (variable, Expr { ty: self.read(variable, span).ty, ..item })
        };
        (0..).zip(variables).map(item).collect()
    }
}

fn variables_read<'a>(code: impl IntoIterator<Item = &'a Statement>) -> BTreeSet<VarId> {
    let mut read = BTreeSet::new();
    for statement in code {
        statement.walk_exprs(&mut |expr| {
            if let ExprKind::Var(variable) = expr.kind {
                read.insert(variable);
            }
        });
    }
    read
}
