//! The application's functions, methods, constructors and constants, and the rule that conditions call only pure ones.

use foldhash::HashMap;

use super::Checker;
use super::bound_types::{answers_to, last_part};
use super::infer::Callable;
use super::names::capitalised;
use crate::diag::Span;
use crate::model::{BoundCode, Expr, ExprKind, Form, Function, FunctionId, Role, Variable};
use crate::value::{Class, Type};

/// The bound code, as functions of the program.
#[derive(Default)]
pub(super) struct Natives<'s> {
    /// By the last part of the name. Constructors have none.
    by_name: HashMap<&'s str, Vec<(&'s BoundCode, FunctionId)>>,
    /// The calls that conditions make, of any function.
    in_conditions: Vec<(FunctionId, Span)>,
}

impl<'s> Checker<'s> {
    pub(super) fn define_bound_code(&mut self) {
        let span = Span::default();
        for bound in &self.bindings.code {
            let parameter = |form: &Form| Variable { name: None, ty: self.parameter_type(form), span };
            let function = Function {
                name: bound.name.clone(),
                parameters: bound.parameters.len(),
                variables: bound.parameters.iter().map(parameter).collect(),
                returns: if bound.returns == Form::Unit { Type::Void } else { self.form_type(&bound.returns) },
                body: Vec::new(),
                native: Some(bound.native.clone()),
                span,
            };
            let name = if bound.role == Role::Constructor { "" } else { last_part(&bound.name) };
            self.natives
                .by_name
                .entry(name)
                .or_default()
                .push((bound, FunctionId(self.program.functions.len() as u32)));
            self.program.functions.push(function);
        }
    }

    /// A list is copied on its way out, so any collection will do.
    fn parameter_type(&self, form: &Form) -> Type {
        match form {
            Form::List(item) => Type::generic(Class::Collection, [self.form_type(item).boxed()]),
            _ => self.form_type(form),
        }
    }

    fn bound_code(&self, role: Role, name: &str, fits: impl Fn(&str, &Function) -> bool) -> Vec<FunctionId> {
        let named = self.natives.by_name.get(name).into_iter().flatten().filter(|(bound, _)| bound.role == role);
        named
            .filter(|(bound, id)| fits(&bound.name, &self.program.functions[id.0 as usize]))
            .map(|&(_, id)| id)
            .collect()
    }

    /// The functions or constants that a name means by itself: those bound with no class, and those imported.
    pub(super) fn bound_bare(&self, role: Role, name: &str) -> Vec<FunctionId> {
        self.bound_code(role, name, |bound, _| {
            bound.rsplit_once('.').is_none_or(|(class, _)| self.member_owners(name).any(|owner| alike(class, owner)))
        })
    }

    /// The functions or constants that a name means after that of a class.
    pub(super) fn bound_static(&self, role: Role, class: &str, name: &str) -> Vec<FunctionId> {
        let class = self.package().imports.get(class).map_or(class, String::as_str);
        self.bound_code(role, name, |bound, _| bound.rsplit_once('.').is_some_and(|(owner, _)| alike(owner, class)))
    }

    pub(super) fn bound_methods(&self, receiver: &Type, name: &str) -> Vec<FunctionId> {
        let takes = |method: &Function| method.variables.first().is_some_and(|this| self.fits(receiver, &this.ty));
        self.bound_code(Role::Method, name, |_, method| *receiver != Type::Error && takes(method))
    }

    /// The method with no arguments that a property stands for.
    pub(super) fn bound_getter(&self, receiver: &Type, property: &str) -> Option<FunctionId> {
        if self.natives.by_name.is_empty() {
            return None;
        }
        let names = [format!("get{}", capitalised(property)), format!("is{}", capitalised(property)), property.into()];
        names.iter().flat_map(|name| self.bound_methods(receiver, name)).find(|id| {
            let method = &self.program.functions[id.0 as usize];
            method.parameters == 1 && method.returns != Type::Void
        })
    }

    pub(super) fn bound_constructors(&self, ty: &Type, arguments: usize) -> Vec<FunctionId> {
        self.bound_code(Role::Constructor, "", |_, made| made.returns == *ty && made.parameters == arguments)
    }

    pub(super) fn bound_names(&self, role: Role) -> impl Iterator<Item = String> {
        self.bindings.code.iter().filter(move |bound| bound.role == role).map(|bound| last_part(&bound.name).into())
    }

    /// A plain constant becomes a literal, so that the verifier and the indexes see its value.
    pub(super) fn bound_constant(&mut self, candidates: &[FunctionId], span: Span) -> Option<Expr> {
        let id = *candidates.first()?;
        let constant = &self.program.functions[id.0 as usize];
        let call = Expr::new(ExprKind::Call(id, Vec::new()), constant.returns.clone(), span);
        let literal = self.calculator.constant(constant, &self.program);
        Some(literal.map_or(call, |literal| Expr::literal(literal, span)))
    }

    /// Notes what a call may write, and whether it stands in a condition.
    pub(super) fn note_call(&mut self, id: FunctionId, arguments: &[Expr], span: Span) {
        self.note_use(Callable::Function(id.0 as usize));
        if self.in_condition() && !self.natives.by_name.is_empty() {
            self.natives.in_conditions.push((id, span));
        }
        let native = self.program.functions[id.0 as usize].native.as_ref();
        for argument in native.map(|native| native.writes.clone()).unwrap_or_default().iter().map(|&i| &arguments[i]) {
            let Type::Record(ty) = argument.ty else { continue };
            for field in self.program.schema[ty].field_ids() {
                self.note_write(&Expr::new(ExprKind::Field(argument.clone().into(), field), Type::Error, span));
            }
        }
    }

    /// A condition is tested whenever the engine sees fit, so it may not reach bound code that has effects.
    pub(super) fn require_pure_conditions(&mut self) {
        let calls = std::mem::take(&mut self.natives.in_conditions);
        let culprits = if calls.is_empty() { Vec::new() } else { impure_callees(&self.program.functions) };
        for (id, span) in calls {
            let Some(culprit) = culprits[id.0 as usize] else { continue };
            let name = |place: usize| &self.program.functions[place].name;
            let through =
                if culprit == id.0 as usize { String::new() } else { format!(" through `{}`", name(id.0 as usize)) };
            let message = format!("a condition calls `{}`{through}, which is not bound as pure", name(culprit));
            let help = "bind it with `pure_function` or `pure_method` if it has no effects, or call it in an action";
            self.error("impure-call", span, message, help);
        }
    }
}

/// For each function, an impure native one that it reaches.
fn impure_callees(functions: &[Function]) -> Vec<Option<usize>> {
    let mut callers = vec![Vec::new(); functions.len()];
    for (caller, function) in functions.iter().enumerate() {
        for statement in &function.body {
            statement.walk_exprs(&mut |expr| {
                if let ExprKind::Call(callee, _) | ExprKind::Lambda(callee, _) = expr.kind {
                    callers[callee.0 as usize].push(caller);
                }
            });
        }
    }
    let is_impure = |&place: &usize| functions[place].native.as_ref().is_some_and(|native| !native.pure);
    let mut pending: Vec<_> = (0..functions.len()).filter(is_impure).map(|place| (place, place)).collect();
    let mut culprits = vec![None; functions.len()];
    while let Some((function, culprit)) = pending.pop() {
        if culprits[function].is_none() {
            culprits[function] = Some(culprit);
            pending.extend(callers[function].iter().map(|&caller| (caller, culprit)));
        }
    }
    culprits
}

/// Whether two names of a class differ only in that one leaves out its package.
fn alike(one: &str, other: &str) -> bool {
    answers_to(one, other) || answers_to(other, one)
}
