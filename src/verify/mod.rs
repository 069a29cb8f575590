//! The verifier: what is wrong with a rule base, proved.
//!
//! A [`Report`] holds [`Finding`]s, each of which is true, and the questions that stayed [`Undecided`]. This module
//! knows nothing of output formats.

mod drl;
mod finding;
mod kind;
mod merge;
mod options;
mod recorder;
mod report;
mod review;
mod unknowns;

pub(crate) use drl::{describe, inventory, verify, verify_reviewed, with_second_reading};
use finding::{Axis, Picture};
pub use finding::{Finding, RuleRef, Undecided};
pub use kind::{Kind, UnknownKind};
pub use options::Options;
pub(crate) use recorder::Recorder;
pub use report::{Questions, Report};
pub(crate) use review::Review;
pub use unknowns::{HostName, NotAnalysed};

pub use crate::model::{NameKind, Part};
#[cfg(feature = "smt")]
pub use crate::solve::OutsideSolver;
pub use crate::solve::SmtQuery;
