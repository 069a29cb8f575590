//! Source texts, positions in them, and the diagnostics that point there.
//!
//! Every reader reports through these types. They know nothing of rules, and nothing of terminals.

mod diagnostic;
mod source;
mod suggest;

pub use diagnostic::{Diagnostic, Label, Severity};
pub use source::{Position, Source, SourceId, Sources, Span};
pub(crate) use suggest::nearest;
