//! Lambdas and method references. Each is checked in the scope around it, and then lifted into a function of its own.

use indexmap::IndexSet;

use super::calls::Operand;
use super::names::Meaning;
use super::statements::Flow;
use super::{Checker, invalid};
use crate::diag::Span;
use crate::library::{self, Callee, LambdaSignature};
use crate::model::{Expr, ExprKind, Function, FunctionId, Place, Role, Statement, VarId};
use crate::syntax::ast;
use crate::value::Type;

impl<'s> Checker<'s> {
    /// The lambda, and the type of what its body gives.
    pub(super) fn lambda(&mut self, expr: &ast::Expr<'s>, expected: Option<&Type>) -> (Expr, Option<Type>) {
        let span = expr.span;
        let Some((ty, signature)) = expected.and_then(|ty| Some((ty, library::lambda_signature(ty)?))) else {
            if expected != Some(&Type::Error) {
                let (message, help) = match self.infers() && self.uses_unknowns() {
                    true => ("what this lambda is given cannot be told without the classes", "add their Java source"),
                    false => ("a lambda or a method reference cannot stand here", "pass it to a method that takes one"),
                };
                self.error("type-mismatch", span, message, help);
            }
            return (invalid(span), None);
        };
        let (first, count) = (self.body.variables.len(), signature.parameters.len());
        let outer = std::mem::replace(&mut self.body.flow, Flow::of_lambda(signature.returns.clone()));
        let mut body = Vec::new();
        self.scoped(|this| match &expr.kind {
            ast::ExprKind::Lambda(names, written) => this.lambda_body(names, written, &signature, span, &mut body),
            ast::ExprKind::Reference(target, name) => this.reference(target, *name, &signature, span, &mut body),
            _ => {}
        });
        let returned = std::mem::replace(&mut self.body.flow, outer).returned;
        let (id, captured) = self.lift(body, first, count, signature.returns, span);
        (Expr::new(ExprKind::Lambda(id, captured), ty.clone(), span), returned)
    }

    fn lambda_body(
        &mut self,
        names: &[ast::Name<'s>],
        written: &ast::Statement<'s>,
        signature: &LambdaSignature,
        span: Span,
        out: &mut Vec<Statement>,
    ) {
        if names.len() != signature.parameters.len() {
            let message = format!("this function must take {} parameters", signature.parameters.len());
            self.error("argument-count", span, message, "name that many before the `->`");
            return;
        }
        for (name, ty) in names.iter().zip(&signature.parameters) {
            let parameter = self.introduce(*name, ty.clone());
            out.extend(self.item_check(parameter, name.span));
        }
        match &written.kind {
            ast::StatementKind::Expr(value) if signature.returns != Type::Void => self.give(Some(value), span, out),
            _ => self.statement(written, out),
        }
        self.require_return(span);
    }

    /// A raw collection can hold anything, so a variable that takes its items is checked before its type is trusted.
    pub(super) fn item_check(&self, variable: VarId, span: Span) -> Option<Statement> {
        let ty = self.read(variable, span).ty;
        let item = Expr::new(ExprKind::Var(variable), Type::OBJECT, span);
        (ty != Type::OBJECT).then(|| Statement::Expr(Expr::new(ExprKind::Cast(item.into()), ty.boxed(), span)))
    }

    fn reference(
        &mut self,
        target: &ast::Expr<'s>,
        name: ast::Name<'s>,
        signature: &LambdaSignature,
        span: Span,
        out: &mut Vec<Statement>,
    ) {
        let mut parameters = Vec::new();
        for ty in &signature.parameters {
            let parameter = self.temporary(ty.clone(), span);
            out.extend(self.item_check(parameter, span));
            parameters.push(self.read(parameter, span));
        }
        let owner = self.meaning(target, None);
        let bound = self.class_of(&owner).map(|class| self.bound_static(Role::Function, &class, name.text));
        let result = match owner {
            _ if let Some(bound) = bound.filter(|bound| !bound.is_empty()) => {
                self.function_call(name.text, &bound, checked(parameters), span)
            }
            Meaning::Type(ty) if let Some(call) = self.static_reference(&ty, name.text, &parameters, span) => call,
            Meaning::Value(receiver) => self.method_call(receiver, name, checked(parameters), None, span),
            Meaning::Type(ty) => self.unbound_reference(&ty, name, parameters, span),
            Meaning::Unknown(first, _) => self.unknown_name(first),
            Meaning::Engine(_) => self.unsupported_engine_use(span),
        };
        if signature.returns == Type::Void {
            out.push(Statement::Expr(result));
        } else {
            self.give_value(result, out);
        }
    }

    /// `T::name` is a constructor, a static method, or a method of the first parameter.
    fn unbound_reference(&mut self, ty: &Type, name: ast::Name<'s>, mut parameters: Vec<Expr>, span: Span) -> Expr {
        if name.text == "new" {
            return self.construct(ty, checked(parameters), None, span);
        }
        let types: Vec<_> = parameters.iter().map(|found| library::Argument::Typed(found.ty.clone())).collect();
        let callee = Callee::Static(ty, name.text);
        if parameters.is_empty() || library::resolve(&self.program.schema, callee, &types, None).is_ok() {
            return self.library_call(callee, None, checked(parameters), None, span);
        }
        let first = parameters.remove(0);
        let receiver = if self.fits(&first.ty, ty) { first } else { self.cast(first, ty.clone(), span) };
        self.method_call(receiver, name, checked(parameters), None, span)
    }

    /// Makes a function of the body and the variables from `first` on. Earlier ones that it reads are captured.
    pub(super) fn lift(
        &mut self,
        mut body: Vec<Statement>,
        first: usize,
        parameters: usize,
        returns: Type,
        span: Span,
    ) -> (FunctionId, Vec<Expr>) {
        let (mut captured, mut assigned) = (IndexSet::new(), Vec::new());
        for statement in &body {
            statement.walk_exprs(&mut |expr| match expr.kind {
                ExprKind::Var(variable) if variable.index() < first => drop(captured.insert(variable)),
                ExprKind::Assign(Place::Var(variable), _) if variable.index() < first => assigned.push(expr.span),
                _ => {}
            });
        }
        for span in assigned {
            self.error("assignment", span, "a lambda cannot assign to a variable outside it", "use a `for` loop");
        }
        let renumbered = |variable: VarId| {
            let own = || captured.len() + variable.index().saturating_sub(first);
            VarId(captured.get_index_of(&variable).unwrap_or_else(own) as u32)
        };
        body.iter_mut().for_each(|statement| statement.rename(&renumbered));
        self.body.writes.retain(|variable, _| variable.index() < first);
        let mut variables: Vec<_> = captured.iter().map(|found| self.body.variables[found.index()].clone()).collect();
        variables.extend(self.body.variables.drain(first..));
        let parameters = captured.len() + parameters;
        self.program.functions.push(Function {
            name: "lambda".into(),
            parameters,
            variables,
            returns,
            body,
            native: None,
            span,
        });
        let id = FunctionId(self.program.functions.len() as u32 - 1);
        (id, captured.into_iter().map(|variable| self.read(variable, span)).collect())
    }
}

fn checked<'a, 's>(values: Vec<Expr>) -> Vec<Operand<'a, 's>> {
    values.into_iter().map(Operand::Checked).collect()
}
