//! An embedded production-rule engine that verifies rules as they load.

mod diag;
mod eval;
mod library;
mod model;
#[cfg(feature = "net")]
pub mod net;
mod pattern;
#[cfg(feature = "report")]
pub mod report;
#[cfg(feature = "sbvr")]
pub mod sbvr;
pub mod sets;
mod solve;
mod syntax;
mod value;
pub mod verify;

pub use diag::{Diagnostic, Label, Position, Severity, Source, SourceId, Sources, Span};
pub use value::{Data, Date, DateTime, Decimal, Limit, Record, SpellingError};
