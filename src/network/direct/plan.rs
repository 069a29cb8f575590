//! A direct plan, as data.

use super::term::{Check, Slots, Term};
use super::{Classes, StoreId};
use crate::model::VarId;
use crate::pattern::PatternId;
use crate::value::TypeId;

/// How to find the matches of one branch that a changed fact brings about.
pub(crate) struct DirectPlan {
    /// The patterns that fill a match, in source order, and then those inside `not`, `exists` and `accumulate`.
    /// Each has the slot of its own number.
    pub(crate) places: Box<[Place]>,
    /// How many places fill a match.
    pub(crate) facts: usize,
    /// Those places, and the others.
    pub(crate) fact_places: Slots,
    pub(crate) inner_places: Slots,
    /// The gate before its first places, those places, and all the others.
    pub(crate) gate: Option<GateId>,
    pub(crate) gated_places: Slots,
    pub(crate) ungated_places: Slots,
    /// The places at which a new fact may bring a match about.
    pub(crate) helped_by_arrival: Slots,
    /// For each place that fills a match, where the action expects its fact, and its class.
    pub(crate) own_places: Box<[(VarId, Classes)]>,
    /// The same places with their classes, from the likeliest to be empty on. The branch sleeps on the first at first.
    pub(crate) by_rarity: Box<[(u8, Classes)]>,
    /// How many candidates it may try for each change and each match, before the nodes take over.
    pub(crate) patience: usize,
    /// Judges a match by all that is not its own facts: `not`, `exists` and `accumulate`.
    pub(crate) screen: Box<[Step]>,
    /// The results of `accumulate`, which the screen leaves in the frame.
    pub(crate) totals: Box<[Total]>,
}

#[derive(Clone, Copy)]
pub(crate) struct GateId(pub(crate) u32);

/// The first patterns of several branches.
pub(crate) struct Gate {
    pub(crate) plan: DirectPlan,
    /// By place, the store of the facts that it lets through.
    pub(crate) passed: Box<[StoreId]>,
}

/// One pattern, with the route from a fact of it to the matches.
pub(crate) struct Place {
    pub(crate) ty: TypeId,
    pub(crate) pattern: PatternId,
    pub(crate) store: StoreId,
    pub(crate) class: Classes,
    /// The slot that the route expects the fact in.
    pub(crate) seed: u8,
    pub(crate) route: Box<[Step]>,
    /// Whether a fact that goes may bring a match about.
    pub(crate) helped_by_departure: bool,
    /// Whether all that the route finds is new. If not, it may have held before, for other reasons.
    pub(crate) finds_only_new: bool,
    /// The one word of the fact that the route reads, if there is just one. Facts that agree in it lead to the same.
    pub(crate) telling: Option<u32>,
}

#[repr(u8)]
pub(crate) enum Step {
    Check(Box<[Check]>),
    /// Goes on with each fact that fits.
    Join(Lookup),
    /// Goes on if whether some fact fits is as wanted.
    Exists(Lookup, bool),
    /// Goes on if whether any of the alternatives can be followed to its end is as `wanted`.
    Quantifier {
        wanted: bool,
        alternatives: Box<[Box<[Step]>]>,
    },
    Accumulate(Accumulation),
}

/// The most words in the results of one `accumulate`, and in those of one branch.
pub(crate) const MOST_RESULTS: usize = 6;
pub(crate) const RESULT_WORDS: usize = 4 * MOST_RESULTS;

/// Fills the lookup's slot with the number of facts that fit, and then the result of each function.
pub(crate) struct Accumulation {
    pub(crate) lookup: Lookup,
    pub(crate) functions: Box<[Function]>,
    /// Where among the words the results go.
    pub(crate) results: u32,
}

/// The facts of one place that fit what is in the frame.
pub(crate) struct Lookup {
    pub(crate) place: u8,
    pub(crate) slot: u8,
    pub(crate) class: Classes,
    /// That of its place.
    pub(crate) bit: Slots,
    /// The slots that are filled before it.
    pub(crate) known: Slots,
    /// So few facts are gone through in turn, rather than looked up.
    pub(crate) few: usize,
    /// A bucket with more facts than this is kept in order.
    pub(crate) large: usize,
    /// The index, and its place among its store's.
    pub(crate) plan: IndexPlan,
    pub(crate) index: usize,
    /// What the index's key columns must equal.
    pub(crate) key: Box<[Term]>,
    /// For each axis of the index, the limit of the fact's column and 1 if it must stay short of that.
    pub(crate) limits: Box<[(Term, i64)]>,
    /// Including those that the index helps with.
    pub(crate) checks: Box<[Check]>,
    /// How many of the first checks an exact key settles.
    pub(crate) settled: usize,
}

/// How one store is arranged for lookups.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct IndexPlan {
    pub(crate) key: Vec<u32>,
    /// Up to two columns by which large buckets are ordered, each with whether it is bounded from below.
    pub(crate) axes: Vec<(u32, bool)>,
    /// If present, buckets keep their totals.
    pub(crate) functions: Option<Box<[Function]>>,
}

/// A function of `accumulate` on whole numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Function {
    pub(crate) fold: Fold,
    /// Over slot 0.
    pub(crate) input: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fold {
    IntSum,
    LongSum,
    Least,
    Greatest,
}

/// Where a result of `accumulate` is, and where the action expects it.
pub(crate) struct Total {
    pub(crate) variable: VarId,
    pub(crate) slot: u8,
    pub(crate) column: u32,
    pub(crate) is_long: bool,
    /// Whether it is null when there are no facts.
    pub(crate) is_extreme: bool,
}
