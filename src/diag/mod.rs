//! Source texts, positions in them, and the diagnostics that point there.
//!
//! Every reader reports through these types. They know nothing of rules, and nothing of terminals.

mod cell;
mod decode;
mod diagnostic;
#[cfg(any(feature = "json", feature = "sbvr"))]
mod remarks;
mod source;
mod suggest;

pub use cell::Cell;
pub(crate) use cell::CellMap;
#[cfg(feature = "sheets")]
pub(crate) use cell::Part;
pub(crate) use decode::{Decoded, decode};
pub use diagnostic::{Diagnostic, Label, Severity};
#[cfg(any(feature = "json", feature = "sbvr"))]
pub use remarks::{InputError, Remarks};
pub use source::{Position, Source, SourceId, Sources, Span};
pub(crate) use suggest::nearest;
