//! The immutable plan of a rule base: which memories hold which facts, and which nodes combine them.
//!
//! Facts pass through the [`Alpha`] trees into *memories*. Each branch of a rule is a path of *segments*, the first of
//! which it may share with others, and a segment is a run of [`Node`]s. Most branches also have a [`direct`]
//! plan, which a session follows instead for as long as that pays. This module holds no mutable state: that is the
//! runtime's, and is made only for the parts of the plan that a session touches.

mod alpha;
mod builder;
mod conduct;
pub(crate) mod direct;
mod index;
mod mesh;
mod nodes;
mod plan;
mod prefixes;
mod roster;
mod rows;
mod sieve;
mod tree;

pub(crate) use alpha::{Alpha, Intake};
pub(crate) use conduct::Conduct;
pub(crate) use index::{Bounds, Key, Position};
pub(crate) use plan::{
    Action, BranchId, BranchPlan, Filter, GroupId, Input, MemoryId, MemoryPlan, Network, Node, NodeKind, RulePlan,
    SegmentId, Tuning, Variables, Verdict,
};
pub(crate) use roster::{Roster, Seats};
