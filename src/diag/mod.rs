//! Source texts, positions in them, and the diagnostics that point there.
//!
//! Every reader reports through these types. They know nothing of rules, and nothing of terminals.

mod cell;
mod decode;
mod diagnostic;
#[cfg(feature = "json")]
mod remarks;
mod source;
mod suggest;

pub use cell::Cell;
pub(crate) use cell::CellMap;
#[cfg(feature = "sheets")]
pub(crate) use cell::Part;
pub(crate) use decode::{Decoded, decode};
pub use diagnostic::{Diagnostic, Label, Severity};
#[cfg(feature = "json")]
pub use remarks::Remarks;
pub use source::{Position, Source, SourceId, Sources, Span};
pub(crate) use suggest::nearest;
