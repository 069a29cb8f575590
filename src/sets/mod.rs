//! The set algebra that patterns are made of.
//!
//! Every set has one canonical form, so equal sets are equal values. This module knows nothing of rules.

mod cover;
mod cuts;
mod domain;
mod extents;
mod index;
mod interval;
mod region;
mod sample;
mod scale;
mod spelling;
mod value_set;

pub(crate) use cover::{Cover, cover};
pub(crate) use domain::{Domain, Scalar, double_rank, float_rank};
pub(crate) use index::BlockIndex;
pub use interval::{IntervalSet, Point};
pub(crate) use region::{Block, Path, Region};
pub(crate) use scale::Scale;
pub(crate) use spelling::quoted;
pub(crate) use value_set::ValueSet;
