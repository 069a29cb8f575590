//! An embedded production-rule engine that verifies rules as they load.

pub mod algebra;
mod api;
mod diag;
#[cfg(feature = "sbvr")]
pub mod editor;
mod eval;
mod host;
pub mod explain;
pub mod house;
mod library;
mod model;
#[cfg(feature = "net")]
pub mod net;
mod network;
mod pattern;
#[cfg(feature = "report")]
pub mod report;
mod runtime;
#[cfg(feature = "sbvr")]
pub mod sbvr;
#[cfg(feature = "json")]
pub mod script;
pub mod sets;
mod snapshot;
mod solve;
mod syntax;
mod value;
pub mod verify;

pub use api::{Arguments, Builder, Canceller, FactHandle, LiveRules, LoadError, Rows, RuleBase, Session};
pub use diag::{Diagnostic, Label, Position, Severity, Source, SourceId, Sources, Span};
pub use host::{Fallible, HostFunction, Spelling, fallible};
pub use runtime::{Event, FactView, Failure, Firing, Limits, Outcome, RuleCost, RunError, Stop};
pub use snapshot::{Snapshot, SnapshotError};
pub use value::{Data, Date, DateTime, Decimal, Limit, Record, SpellingError};
