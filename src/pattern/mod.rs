//! The one compiled form of conditions, which the network runs and the verifier reasons about.
//!
//! A rule is a list of branches, one for each way through its `or`s. Variables are gone: each matched value has a
//! *slot*, and in every expression of this module `Var(n)` reads slot `n`. Slots are numbered in order, and those
//! inside `not`, `exists` and `accumulate` are free again afterwards, so equal conditions are equal values.
//!
//! This module knows nothing of sessions.

mod branches;
mod constraints;
mod form;
mod listening;
mod lower;
mod mask;
mod regions;

pub(crate) use branches::branches;
pub(crate) use constraints::move_slots;
pub(crate) use form::{
    Branch, Contributor, Element, Form, Join, Matcher, Pattern, PatternId, QueryForm, QueryFormId, RuleForm,
};
pub(crate) use lower::lower;
pub(crate) use mask::FieldMask;
