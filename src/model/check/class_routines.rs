//! The code of Java classes as functions of the program.
//!
//! A function is declared when something calls it, and gets its body afterwards, from a work list. So calls may recurse,
//! and code that no rule reaches is never read.

use std::mem::take;

use foldhash::HashMap;

use super::Checker;
use super::infer::Callable;
use crate::diag::{Diagnostic, Span};
use crate::model::classes::{ClassId, Classes, Excerpt, MemberId, Method, Operand};
use crate::model::{Expr, ExprKind, Function, FunctionId, Literal, Statement, VarId, Variable};
use crate::syntax::ast;
use crate::value::Type;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Routine {
    /// Only a method's parameters, for choosing among overloads. It is never called.
    Signature(MemberId),
    /// This very method. It takes its object first, unless it is static.
    Method(MemberId),
    /// Picks the override of a method for a value of the class.
    Dispatch(ClassId, MemberId),
    New(MemberId),
    /// Runs a constructor on the object that it takes first.
    Initialise(MemberId),
    /// By its place in [`Routines::values`].
    Value(usize),
    /// Gives a value that prints as Java would print one of the type.
    Text(Type),
}

/// What a field is given, or else why that is not known.
pub(super) struct Value {
    pub(super) field: MemberId,
    pub(super) operand: Result<Operand, &'static str>,
    pub(super) ty: Type,
}

/// A place where the rules call a routine.
pub(super) struct Use {
    pub(super) function: FunctionId,
    pub(super) span: Span,
    pub(super) in_condition: bool,
    /// The class, if the call is there only because an object of it is made.
    pub(super) made: Option<ClassId>,
}

#[derive(Default)]
pub(super) struct Routines {
    ids: HashMap<Routine, FunctionId>,
    pub(super) by_id: HashMap<FunctionId, Routine>,
    pub(super) values: Vec<Value>,
    pub(super) uses: Vec<Use>,
}

/// Why a routine's own code cannot run.
pub(super) enum Obstacle {
    Absent(&'static str),
    Beyond(Box<Diagnostic>),
}

impl Routine {
    pub(super) fn member<'c>(&self, classes: &'c Classes) -> Option<&'c Method> {
        match *self {
            Self::Signature(id) | Self::Method(id) | Self::Dispatch(_, id) => Some(classes.method(id)),
            Self::New(id) | Self::Initialise(id) => Some(classes.constructor(id)),
            Self::Value(_) | Self::Text(_) => None,
        }
    }
}

impl<'s> Checker<'s> {
    pub(super) fn routine_id(&mut self, routine: Routine) -> FunctionId {
        if let Some(&id) = self.java.routines.ids.get(&routine) {
            return id;
        }
        let (function, id) = (self.signature(&routine), FunctionId(self.program.functions.len() as u32));
        self.program.functions.push(function);
        self.java.routines.ids.insert(routine.clone(), id);
        self.java.routines.by_id.insert(id, routine);
        id
    }

    pub(super) fn routine_call(&mut self, routine: Routine, arguments: Vec<Expr>, span: Span) -> Expr {
        let id = self.routine_id(routine);
        let Function { variables, returns, .. } = &self.program.functions[id.0 as usize];
        let (types, returns): (Vec<_>, _) =
            (variables.iter().map(|variable| variable.ty.clone()).collect(), returns.clone());
        let arguments: Vec<_> = arguments.into_iter().zip(&types).map(|(value, ty)| self.lowered(value, ty)).collect();
        self.note_call(id, &arguments, span);
        Expr::new(ExprKind::Call(id, arguments), returns, span)
    }

    pub(super) fn called_method(&self, function: FunctionId) -> Option<&'s Method> {
        self.java.routines.by_id.get(&function)?.member(self.classes())
    }

    /// The class in whose terms the routine is written.
    fn home(&self, routine: &Routine) -> ClassId {
        match *routine {
            Routine::Signature(id) | Routine::Method(id) | Routine::Dispatch(_, id) => id.0,
            Routine::New(id) | Routine::Initialise(id) => id.0,
            Routine::Value(place) => self.java.routines.values[place].field.0,
            Routine::Text(ref ty) => self.class_behind(ty).unwrap_or(ClassId(0)),
        }
    }

    fn signature(&mut self, routine: &Routine) -> Function {
        let (class, member) = (self.home(routine), routine.member(self.classes()));
        let written =
            member.and_then(|member| member.returns.as_ref()).map_or(Type::Void, |ty| self.written_type(class, ty));
        let (this, returns) = match *routine {
            Routine::Dispatch(receiver, _) => (Some(self.type_of(receiver)), written),
            Routine::Method(_) | Routine::Initialise(_) if member.is_some_and(|member| !member.is_static) => {
                (Some(self.type_of(class)), written)
            }
            Routine::New(_) => (None, self.type_of(class)),
            Routine::Value(place) => (None, self.java.routines.values[place].ty.clone()),
            Routine::Text(ref ty) => (Some(ty.clone()), Type::OBJECT),
            _ => (None, written),
        };
        let (name, at) = match (routine, member) {
            (Routine::New(_), Some(member)) => (format!("new {}", member.name), &member.at),
            (_, Some(member)) => (member.name.clone(), &member.at),
            (&Routine::Value(place), _) => {
                let field = self.classes().field(self.java.routines.values[place].field);
                (field.name.clone(), &field.at)
            }
            _ => ("toString".into(), &self.classes()[class].at),
        };
        let span = self.span_of(at);
        let parameters = member.into_iter().flat_map(|member| &member.parameters);
        let types = this.into_iter().chain(parameters.map(|parameter| self.written_type(class, &parameter.ty)));
        let variables: Vec<_> = types.map(|ty| Variable { name: None, ty, span }).collect();
        Function { name, parameters: variables.len(), variables, returns, body: Vec::new(), native: None, span }
    }

    /// The routines that evaluating this node runs, itself and not through its operands.
    pub(super) fn routines_run_by(&self, expr: &Expr) -> Vec<FunctionId> {
        let called = |expr: &Expr| match expr.kind {
            ExprKind::Call(id, _) if self.java.routines.by_id.contains_key(&id) => Some(id),
            _ => None,
        };
        match &expr.kind {
            ExprKind::Select(_, choices) => choices.iter().filter_map(called).collect(),
            ExprKind::Convert(operand) => self.routines_run_by(operand),
            ExprKind::New(id, given) => {
                let defaults = self.program.defaults.get(id.index()).into_iter().flatten();
                defaults
                    .filter(|(field, _)| given.iter().all(|(own, _)| own != field))
                    .filter_map(|(_, value)| called(value))
                    .collect()
            }
            _ => called(expr).into_iter().collect(),
        }
    }

    /// Notes what the rules now need, if it is they that are being checked.
    pub(super) fn note_uses(&mut self, expr: Expr) -> Expr {
        if self.java.current.is_none() {
            let (span, in_condition) = (expr.span, self.in_condition());
            let made = self.class_behind(&expr.ty).filter(|_| matches!(expr.kind, ExprKind::New(..)));
            for function in self.routines_run_by(&expr) {
                self.note_use(Callable::Function(function.0 as usize));
                self.java.routines.uses.push(Use { function, span, in_condition, made });
            }
        }
        expr
    }

    /// Gives the routine its body.
    pub(super) fn complete_routine(&mut self, id: FunctionId) -> Result<(), Obstacle> {
        let routine = self.java.routines.by_id[&id].clone();
        match routine {
            Routine::Method(method) if self.classes().method(method).body.is_none() => {
                return Err(Obstacle::Absent("the Java source has no one body for it"));
            }
            Routine::Value(place) if let Err(why) = self.java.routines.values[place].operand => {
                return Err(Obstacle::Absent(why));
            }
            _ => {}
        }
        let body =
            self.attempt(self.home(&routine), |this| this.routine_body(id, &routine)).map_err(Obstacle::Beyond)?;
        let function = &mut self.program.functions[id.0 as usize];
        (function.body, function.variables) = (body, take(&mut self.body.variables));
        Ok(())
    }

    fn routine_body(&mut self, id: FunctionId, routine: &Routine) -> Vec<Statement> {
        let Function { variables, returns, span, .. } = self.program.functions[id.0 as usize].clone();
        let written = routine.member(self.classes()).map_or(&[][..], |member| &member.parameters);
        let this = (variables.len() > written.len()).then_some(ast::Name { text: "this", span });
        let names: Vec<_> =
            this.into_iter().chain(written.iter().map(|parameter| self.name_at(&parameter.at))).collect();
        names.into_iter().zip(variables).for_each(|(name, variable)| _ = self.declare(name, variable.ty));
        let parameters: Vec<_> =
            (0..self.body.variables.len() as u32).map(|place| self.read(VarId(place), span)).collect();
        match *routine {
            Routine::Signature(_) => Vec::new(),
            Routine::Method(method) => self.written_body(self.classes().method(method).body.as_ref(), returns, span),
            Routine::Dispatch(class, method) => self.dispatch_body(class, method, &parameters, &returns, span),
            Routine::New(constructor) => {
                let (mut steps, fresh) = (Vec::new(), self.fresh_object(constructor.0, Vec::new(), span));
                let this = self.stored(fresh, &mut steps);
                steps.push(self.routine_call(
                    Routine::Initialise(constructor),
                    [vec![this.clone()], parameters].concat(),
                    span,
                ));
                steps.into_iter().map(Statement::Expr).chain([Statement::Return(Some(this))]).collect()
            }
            Routine::Initialise(constructor) => self.constructor_body(constructor, parameters[0].clone(), span),
            Routine::Value(place) => {
                let operand = self.java.routines.values[place].operand.clone();
                operand.iter().map(|operand| Statement::Return(Some(self.operand_value(operand, &returns)))).collect()
            }
            Routine::Text(_) => self.text_body(&parameters[0]),
        }
    }

    pub(super) fn code_at(&mut self, excerpt: &Excerpt) -> Vec<ast::Statement<'s>> {
        let span = self.span_of(excerpt);
        self.readers.get_mut(&span.source()).expect("every source has a reader").code(span, &mut self.diagnostics)
    }

    fn written_body(&mut self, body: Option<&Excerpt>, returns: Type, span: Span) -> Vec<Statement> {
        let code = body.map(|body| self.code_at(body)).unwrap_or_default();
        self.routine(&code, returns, span)
    }

    fn constructor_body(&mut self, id @ (class, _): MemberId, this: Expr, span: Span) -> Vec<Statement> {
        let (classes, mut body) = (self.classes(), Vec::new());
        let constructor = classes.constructor(id);
        if let Some(block) = &classes[class].initialiser {
            self.unsupported(self.span_of(block), "an initialiser block", "move its code into the constructors");
        }
        let has_bare = |parent: &ClassId| classes[*parent].constructors.iter().any(|made| made.parameters.is_empty());
        if let Some(parent) = classes[class].superclass.filter(|parent| !constructor.delegates && has_bare(parent)) {
            body.push(Statement::Expr(self.delegation(parent, this, Vec::new(), span)));
        }
        body.extend(self.written_body(constructor.body.as_ref(), Type::Void, span));
        body
    }

    fn dispatch_body(
        &mut self,
        class: ClassId,
        method: MemberId,
        given: &[Expr],
        returns: &Type,
        span: Span,
    ) -> Vec<Statement> {
        let mut body = Vec::new();
        for (other, target) in self.targets(class, method) {
            let call = self.invoke(&target, given.to_vec(), span);
            let yes = match returns {
                Type::Void => vec![Statement::Expr(call), Statement::Return(None)],
                _ => vec![Statement::Return(Some(self.coerce(call, returns)))],
            };
            body.push(if_instance(&given[0], self.type_of(other), yes));
        }
        let name = &self.classes().method(method).name;
        let message = format!("`{name}` was called on null, or on a fact of a type that does not implement it");
        body.push(Statement::Throw(Expr::literal(Literal::String(message.into()), span)));
        body
    }
}

pub(super) fn if_instance(value: &Expr, ty: Type, yes: Vec<Statement>) -> Statement {
    let test = Expr::new(ExprKind::InstanceOf(value.clone().into(), ty), Type::BOOLEAN, value.span);
    Statement::If { test, yes, no: Vec::new() }
}
