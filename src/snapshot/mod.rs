//! What a saved session holds, and its bytes.
//!
//! Everything goes by name or by its place in a list. This module knows values, and nothing of the network: the runtime
//! says which matches wait, and finds them again in a network that it builds afresh.

mod capture;
mod error;
mod objects;
mod rebuild;

pub(crate) use capture::Capture;
pub use error::SnapshotError;
pub(crate) use rebuild::Rebuilt;
