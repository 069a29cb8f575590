//! The bridge between the application's Rust and the engine: its types through serde, and its closures as functions.
//!
//! At load, [`Registry`] learns each type's form by tracing its `Deserialize`, and describes it to the checker. At run
//! time values are written straight into a heap and read straight from it. This module knows nothing of sessions.

mod error;
mod function;
mod overwrite;
mod read;
mod registry;
mod row;
mod spelling;
mod trace;
mod write;

pub(crate) use error::Mismatch;
pub(crate) use function::result_name;
pub use function::{Fallible, HostFunction, fallible};
pub(crate) use read::read;
pub(crate) use registry::{Refusal, Registry};
pub(crate) use row::read_row;
pub use spelling::Spelling;
pub(crate) use write::Writer;
