//! A session's state: working memory, the tuples in the network's nodes, the agenda and truth maintenance.
//!
//! - [`graph`] holds the entries and tuples, and the operations on them that evaluate nothing. Removal is one of
//!   those, so it happens at once and cannot fail.
//! - [`propagate`] evaluates: it puts facts into memories, and brings a rule's nodes up to date when the agenda reaches
//!   the rule. *A rule sees the net change since the agenda last reached it.*
//! - [`direct`] finds the same matches without tuples, for the branches that allow it.
//! - [`Engine`] owns them all, and runs the cycle of settling changes, choosing a match and firing it.
//!
//! This module knows nothing of syntax or of the verifier.

mod acting;
mod arena;
#[cfg(feature = "net")]
mod choosing;
mod direct;
mod engine;
mod equality;
mod error;
mod event;
mod facts;
mod firing;
mod graph;
mod handover;
mod history;
mod inspect;
mod intake;
mod limits;
mod matches;
#[cfg(test)]
mod oracle;
mod probe;
mod profile;
mod propagate;
mod run;
mod selection;
mod settling;
pub(crate) mod snapshot;
mod spares;

pub(crate) use engine::Engine;
pub use error::{Failure, RunError};
pub use event::{Event, FactView, Firing};
pub use firing::{Outcome, Stop};
pub(crate) use history::History;
pub use limits::Limits;
pub(crate) use probe::Probe;
pub use profile::RuleCost;
pub(crate) use spares::{Lease, Spares};
