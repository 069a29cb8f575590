//! The typed tree of a rule base, and the checker that builds it from syntax.
//!
//! In the tree every name is resolved, every conversion is explicit and all sugar is gone. It knows nothing of matching.

mod bindings;
mod check;
pub(crate) mod classes;
mod expr;
mod field_test;
mod program;
mod statement;
mod unknowns;

pub(crate) use bindings::{
    Bindings, BoundCode, BoundType, Call, Form, Host, Layout, Layouts, Native, Role, Service, Slot,
};
#[cfg(any(feature = "java", feature = "sbvr"))]
pub(crate) use check::capitalised;
#[cfg(feature = "java")]
pub(crate) use check::sketch_types;
pub(crate) use check::{Findings, Sketch, check};
pub(crate) use expr::{Effect, Expr, ExprKind, Literal, Place};
pub(crate) use field_test::FieldTest;
pub(crate) use program::{
    Aggregate, AggregateKind, Annotation, Argument, Attributes, Condition, Constraint, Exit, Function, FunctionId,
    Global, GlobalId, Pattern, PatternSource, Period, Program, Query, QueryId, Rule, Salience, VarId, Variable, Watch,
};
pub(crate) use statement::{Case, Catch, Changed, Gist, Statement};
pub use unknowns::{NameKind, Part};
pub(crate) use unknowns::{Need, Obstacle, Reading, Unknown, Unknowns};
