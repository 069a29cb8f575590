//! Diagnostics and findings in the forms that people and tools read.

mod snippet;

pub use snippet::{Colour, diagnostic};
