//! The state of the rule, query or function that is being checked: its variables and their scopes.

use foldhash::HashMap;

use super::Checker;
use super::comparisons::Subject;
use super::mvel::Untyped;
use super::named_actions::Exits;
use super::patterns::SafeSteps;
use super::statements::Flow;
use crate::diag::Span;
use crate::model::{Constraint, Expr, ExprKind, GlobalId, VarId, Variable};
use crate::syntax::ast;
use crate::value::{FieldId, Type};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Dialect {
    #[default]
    Java,
    /// `==` compares by value, single quotes make a string, and values are converted more freely.
    Mvel,
    /// As mvel, but nothing may be changed.
    Condition,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Owner<'s> {
    #[default]
    Declaration,
    Function,
    /// With the number of its parameters.
    Query(usize),
    Rule(ast::Name<'s>),
}

#[derive(Default)]
pub(super) struct Body<'s> {
    pub(super) owner: Owner<'s>,
    pub(super) dialect: Dialect,
    /// The dialect of the rule's actions, which the inline code among its conditions shares.
    pub(super) action_dialect: Dialect,
    pub(super) untyped: Untyped,
    pub(super) exits: Exits<'s>,
    pub(super) variables: Vec<Variable>,
    pub(super) scope: Scope<'s>,
    /// Whether an unreadable part may have defined names, so that an unknown one is not worth reporting.
    pub(super) is_damaged: bool,
    /// What bare names of fields belong to: the matched value in a pattern, or the fact in `modify`.
    pub(super) this: Option<Expr>,
    pub(super) flow: Flow<'s>,
    pub(super) set_globals: Vec<GlobalId>,
    /// The fields written so far through each variable.
    pub(super) writes: HashMap<VarId, Vec<FieldId>>,

    /// The constraints so far of the pattern that is being checked, if one is.
    pub(super) constraints: Option<Vec<Constraint>>,
    /// Tests that `!.` and `#` want made before the comparison that they stand in.
    pub(super) guards: Vec<Expr>,
    pub(super) safe_steps: SafeSteps,
    /// What `instanceof` has shown in this pattern.
    pub(super) narrowings: Vec<(Expr, Type)>,
    /// The left operand of the last comparison, which the next may leave out.
    pub(super) subject: Option<Subject>,
    /// Whether it is worth keeping, as it is only among `&&` and `||`.
    pub(super) keeps_subject: bool,
    /// The variables of the earlier branches of `or`, which later branches share by name.
    pub(super) alternatives: Option<HashMap<&'s str, VarId>>,
}

impl Body<'_> {
    /// Moves them to a list of their exact size, and keeps the room for the next rule.
    pub(super) fn take_variables(&mut self) -> Vec<Variable> {
        let mut variables = Vec::with_capacity(self.variables.len());
        variables.append(&mut self.variables);
        variables
    }
}

/// The names in view.
#[derive(Default)]
pub(super) struct Scope<'s> {
    names: HashMap<&'s str, VarId>,
    /// Each name in order of declaration, with the variable that it hid.
    declared: Vec<(&'s str, Option<VarId>)>,
}

impl<'s> Scope<'s> {
    pub(super) fn get(&self, name: &str) -> Option<VarId> {
        self.names.get(name).copied()
    }

    pub(super) fn add(&mut self, name: &'s str, variable: VarId) {
        self.declared.push((name, self.names.insert(name, variable)));
    }

    pub(super) fn mark(&self) -> usize {
        self.declared.len()
    }

    /// The names declared since the mark, with what each means now.
    pub(super) fn since(&self, mark: usize) -> impl Iterator<Item = (&'s str, VarId)> {
        self.declared[mark..].iter().map(|&(name, _)| (name, self.names[name]))
    }

    /// Forgets the names declared since the mark.
    pub(super) fn leave(&mut self, mark: usize) {
        for (name, hidden) in self.declared.drain(mark..).rev() {
            match hidden {
                Some(variable) => self.names.insert(name, variable),
                None => self.names.remove(name),
            };
        }
    }
}

impl<'s> Checker<'s> {
    pub(super) fn begin(&mut self, owner: Owner<'s>, dialect: Dialect) {
        let (mut scope, mut variables) =
            (std::mem::take(&mut self.body.scope), std::mem::take(&mut self.body.variables));
        scope.leave(0);
        variables.clear();
        self.body = Body { owner, dialect, variables, scope, ..Body::default() };
    }

    /// Runs `check` in a scope of its own.
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.body.scope.mark();
        let checked = check(self);
        self.body.scope.leave(mark);
        checked
    }

    /// Runs `check` with bare names of fields belonging to `this`.
    pub(super) fn within<T>(&mut self, this: Expr, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.body.this.replace(this);
        let checked = check(self);
        self.body.this = outer;
        checked
    }

    pub(super) fn in_condition(&self) -> bool {
        self.body.dialect == Dialect::Condition
    }

    pub(super) fn in_java(&self) -> bool {
        self.body.dialect == Dialect::Java
    }

    pub(super) fn is_query_parameter(&self, variable: VarId) -> bool {
        matches!(self.body.owner, Owner::Query(parameters) if variable.index() < parameters)
    }

    /// A variable that no name refers to.
    pub(super) fn temporary(&mut self, ty: Type, span: Span) -> VarId {
        self.body.variables.push(Variable { name: None, ty, span });
        VarId(self.body.variables.len() as u32 - 1)
    }

    /// Declares a parameter or a local variable.
    pub(super) fn declare(&mut self, name: ast::Name<'s>, ty: Type) -> VarId {
        if let Some(first) = self.body.scope.get(name.text) {
            self.duplicate("a variable", name.text, name.span, Some(self.body.variables[first.index()].span));
        }
        self.introduce(name, ty)
    }

    /// Adds a variable, which hides any other of its name.
    pub(super) fn introduce(&mut self, name: ast::Name<'s>, ty: Type) -> VarId {
        let variable = self.temporary(ty, name.span);
        self.body.variables[variable.index()].name = Some(name.text.into());
        self.body.scope.add(name.text, variable);
        variable
    }

    pub(super) fn read(&self, variable: VarId, span: Span) -> Expr {
        Expr::new(ExprKind::Var(variable), self.body.variables[variable.index()].ty.clone(), span)
    }
}
