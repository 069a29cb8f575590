//! What an application uses: loading a [`RuleBase`], and working with its [`Session`]s.
//!
//! This module turns names and owned data into the engine's ids and values, and back. It knows nothing of files or
//! terminals.

mod analysis;
mod binding;
mod builder;
mod control;
mod explain;
mod live;
mod rows;
mod rule_base;
mod session;
mod snapshot;
#[cfg(feature = "tracing")]
mod tracing;
mod typed;

pub use analysis::Analysis;
pub use builder::{Builder, LoadError};
pub use control::Canceller;
pub use live::LiveRules;
pub use rows::Rows;
pub use rule_base::RuleBase;
pub use session::{FactHandle, Session};
#[cfg(feature = "tracing")]
pub use tracing::trace;
pub use typed::Arguments;
