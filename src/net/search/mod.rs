//! Searches of the reachable markings.
//!
//! The input is a [`Table`] of guards and changes, in which places and transitions are indices. Nothing here knows
//! their ids, or where the table came from.
//!
//! [`space::Space`] holds packed markings and computes successors. [`explore`] walks it breadth first, and
//! [`graph::Graph`] remembers its edges for liveness and LTL. [`stubborn`] thins out what either of them fires.

mod bits;
mod budget;
mod explore;
mod goal;
mod graph;
mod guards;
mod layout;
mod liveness;
mod ltl;
mod pump;
mod reach;
mod space;
mod store;
mod stubborn;
mod survey;
mod table;
mod tree;
mod walk;

pub(super) use budget::Budget;
pub use budget::{Progress, Stop};
pub(super) use liveness::liveness;
pub(super) use ltl::Lassos;
pub(super) use reach::{Answer, Target, reach};
pub(super) use survey::{Extent, Survey, survey};
pub(super) use table::{Change, Guard, Row, Table};

/// A firing sequence from the initial marking, perhaps followed by one that can repeat for ever.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Run {
    pub prefix: Vec<usize>,
    pub cycle: Option<Vec<usize>>,
    /// Whether no shorter run shows the same.
    pub shortest: bool,
}

impl Run {
    pub fn shortest(prefix: Vec<usize>) -> Self {
        Self { prefix, cycle: None, shortest: true }
    }
}

/// Whether a search may leave out firings that cannot change its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reduction {
    Off,
    Stubborn,
}

/// The markings that a search stored, and the firings that it followed. Of several, the largest is reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Effort {
    pub states: u64,
    pub edges: u64,
}
