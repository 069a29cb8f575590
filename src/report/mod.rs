//! Diagnostics and findings in the forms that people and tools read.

mod baseline;
mod explain;
mod html;
mod json;
mod portability;
mod sarif;
mod snippet;
mod text;
mod wording;

pub use baseline::{Baseline, BaselineError};
pub use explain::explain;
pub use html::html;
pub use json::json;
pub use portability::{portability_json, portability_text};
pub use sarif::sarif;
pub use snippet::{Colour, diagnostic};
pub use text::text;
