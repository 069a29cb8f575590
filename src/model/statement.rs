//! Typed statements.

use super::{Effect, Expr, ExprKind, Place, VarId};
use crate::diag::Span;
use crate::value::{Class, FieldId};

/// A statement of an action or a function. Blocks are flattened, and a declaration is an assignment.
#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Expr(Expr),
    If {
        test: Expr,
        yes: Vec<Statement>,
        no: Vec<Statement>,
    },
    /// `for`, `while` and `do`. `continue` goes on with `step`.
    Loop {
        test: Expr,
        test_first: bool,
        body: Vec<Statement>,
        step: Vec<Expr>,
    },
    /// Over a collection or an array. The body starts with any cast or conversion of the element.
    ForEach {
        element: VarId,
        items: Expr,
        body: Vec<Statement>,
    },
    /// Starts at the first case with a label equal to the subject, or else at the default, and falls through.
    Switch {
        subject: Expr,
        cases: Vec<Case>,
    },
    /// Leaves a loop or a switch: 0 is the innermost of either kind, 1 the next, and so on.
    Break(u32),
    /// Continues a loop, counted as for `Break`.
    Continue(u32),
    Return(Option<Expr>),
    /// Throws an exception, or for a string a `RuntimeException` with that message.
    Throw(Expr),
    Try {
        body: Vec<Statement>,
        catches: Vec<Catch>,
        finally: Vec<Statement>,
        span: Span,
    },
    /// `modify` and `update`: runs the body, then tells the network of the change, even if the body failed.
    /// The fact is a variable unless the body is empty.
    Modify {
        fact: Expr,
        body: Vec<Expr>,
        changed: Changed,
        span: Span,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Case {
    /// Literals of the subject's type.
    pub(crate) labels: Vec<Expr>,
    pub(crate) is_default: bool,
    pub(crate) body: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub(crate) struct Catch {
    pub(crate) classes: Vec<Class>,
    pub(crate) variable: VarId,
    pub(crate) body: Vec<Statement>,
}

/// What a `modify` or an `update` counts as changed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Changed {
    /// Every pattern hears it, even one that listens to no field.
    Everything,
    Fields(Vec<FieldId>),
}

/// What a network must know of all actions before it compiles any. It is noted while each is fresh in the cache.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gist {
    pub(crate) inserts_logically: bool,
    pub(crate) writes_fields: bool,
}

impl Gist {
    pub(crate) fn of(body: &[Statement]) -> Self {
        let mut gist = Self::default();
        for statement in body {
            statement.walk_exprs(&mut |expr| match expr.kind {
                ExprKind::Effect(Effect::InsertLogical, _) => gist.inserts_logically = true,
                ExprKind::Assign(Place::Field(..), _) => gist.writes_fields = true,
                _ => {}
            });
        }
        gist
    }
}

impl Statement {
    /// Visits the statement and all within it, outermost first.
    pub(crate) fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        visit(self);
        let mut walk_all = |body: &'a [Self]| body.iter().for_each(|statement| statement.walk(visit));
        match self {
            Self::If { yes, no, .. } => {
                walk_all(yes);
                walk_all(no);
            }
            Self::Loop { body, .. } | Self::ForEach { body, .. } => walk_all(body),
            Self::Switch { cases, .. } => cases.iter().for_each(|case| walk_all(&case.body)),
            Self::Try { body, catches, finally, .. } => {
                walk_all(body);
                catches.iter().for_each(|catch| walk_all(&catch.body));
                walk_all(finally);
            }
            _ => {}
        }
    }

    pub(crate) fn walk_mut(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        visit(self);
        let mut walk_all = |body: &mut [Self]| body.iter_mut().for_each(|statement| statement.walk_mut(visit));
        match self {
            Self::If { yes, no, .. } => {
                walk_all(yes);
                walk_all(no);
            }
            Self::Loop { body, .. } | Self::ForEach { body, .. } => walk_all(body),
            Self::Switch { cases, .. } => cases.iter_mut().for_each(|case| walk_all(&mut case.body)),
            Self::Try { body, catches, finally, .. } => {
                walk_all(body);
                catches.iter_mut().for_each(|catch| walk_all(&mut catch.body));
                walk_all(finally);
            }
            _ => {}
        }
    }

    /// Replaces every variable within the statement.
    pub(crate) fn rename(&mut self, renamed: &dyn Fn(VarId) -> VarId) {
        self.exprs_mut(&mut |expr| expr.rename(renamed));
        self.walk_mut(&mut |statement| match statement {
            Self::ForEach { element, .. } => *element = renamed(*element),
            Self::Try { catches, .. } => catches.iter_mut().for_each(|catch| catch.variable = renamed(catch.variable)),
            _ => {}
        });
    }

    /// Visits the outermost expressions of the statement, and of those within it.
    pub(crate) fn exprs_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        self.walk_mut(&mut |statement| match statement {
            Self::Expr(expr)
            | Self::Throw(expr)
            | Self::Return(Some(expr))
            | Self::If { test: expr, .. }
            | Self::ForEach { items: expr, .. }
            | Self::Switch { subject: expr, .. } => visit(expr),
            Self::Loop { test: first, step: rest, .. } | Self::Modify { fact: first, body: rest, .. } => {
                std::iter::once(first).chain(rest).for_each(&mut *visit);
            }
            Self::Break(_) | Self::Continue(_) | Self::Return(None) | Self::Try { .. } => {}
        });
    }

    /// Visits every expression within the statement, at any depth.
    pub(crate) fn walk_exprs<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        self.walk(&mut |statement| {
            let (first, rest): (_, &[Expr]) = match statement {
                Self::Expr(expr)
                | Self::Throw(expr)
                | Self::Return(Some(expr))
                | Self::If { test: expr, .. }
                | Self::ForEach { items: expr, .. }
                | Self::Switch { subject: expr, .. } => (expr, &[]),
                Self::Loop { test, step, .. } => (test, step),
                Self::Modify { fact, body, .. } => (fact, body),
                Self::Break(_) | Self::Continue(_) | Self::Return(None) | Self::Try { .. } => return,
            };
            std::iter::once(first).chain(rest).for_each(|expr| expr.walk(visit));
        });
    }
}
