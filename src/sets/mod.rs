//! The set algebra that patterns are made of.
//!
//! Every set has one canonical form, so equal sets are equal values. This module knows nothing of rules.

mod domain;
mod interval;
mod region;
mod value_set;

pub(crate) use domain::{Constants, Domain, Scalar, double_rank, float_rank};
pub use interval::{IntervalSet, Point};
pub(crate) use region::{Block, Path, Region};
pub(crate) use value_set::ValueSet;
