//! Diagnostics and findings in the forms that people and tools read.

mod snippet;
mod text;
mod wording;

pub use snippet::{Colour, diagnostic};
pub use text::text;
