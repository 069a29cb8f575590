//! What a saved session holds, and its bytes.
//!
//! Everything goes by name or by its place in a list. This module knows values, and nothing of the network: the runtime
//! says which matches wait, and finds them again in a network that it builds afresh.

mod capture;
mod contents;
mod envelope;
mod error;
mod objects;
mod rebuild;
mod soundness;
mod wire;

pub(crate) use capture::{Capture, address};
pub use contents::Snapshot;
pub(crate) use contents::{Part, SavedBranch, SavedChange, SavedFact, SavedMatch, SavedRule};
pub use error::SnapshotError;
pub(crate) use rebuild::Rebuilt;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/snapshots.md")]
struct Manual;
