//! Plans for matching a branch *directly*: from each changed fact outwards, with no partial match kept in between.
//!
//! That is several times quicker than nodes, and needs far less memory. It tests old facts again, so it is open only to
//! branches whose tests cannot fail, and read nothing that may change unannounced. Every branch has its nodes as well.

mod frames;
mod outline;
mod plan;
mod route;
mod stores;
mod term;
mod unannounced;
mod words;

pub(crate) use frames::{Frames, Lane, MOST_ROWS};
pub(super) use outline::plan;
pub(crate) use plan::{
    Accumulation, DirectPlan, Fold, Function, Gate, GateId, IndexPlan, Lookup, MOST_RESULTS, Place, RESULT_WORDS, Step,
    Total,
};
pub(crate) use stores::{Classes, Reading, Shape, StoreId, StorePlan};
pub(super) use stores::{Stores, Warehouse};
pub(crate) use term::{Check, Frame, MOST_SLOTS, NULL, Slots, Term, Word, each, word};
