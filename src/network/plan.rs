//! The plan, as data.

use std::ops::Index;
use std::sync::Arc;

use indexmap::IndexSet;

use super::direct::{DirectPlan, StoreId, Stores};
use super::{Alpha, Bounds, Conduct, Key, Roster};
use crate::diag::{Sources, Span};
use crate::eval::{Block, Deed, Executable, Operand, Test};
use crate::model::{AggregateKind, Period, Program, VarId};
use crate::pattern::{FieldMask, Form, PatternId};
use crate::value::Type;

macro_rules! plan_ids {
    ($($(#[$doc:meta])* $id:ident => $list:ident: $item:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $id(pub(crate) u32);

        impl Index<$id> for Network {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0 as usize]
            }
        }
    )*};
}

plan_ids! {
    MemoryId => memories: MemoryPlan;
    SegmentId => segments: Segment;
    /// Branches are numbered in load order.
    BranchId => branches: BranchPlan;
}

/// An agenda group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct GroupId(pub(crate) u32);

impl GroupId {
    pub(crate) const MAIN: Self = Self(0);
}

/// The optimisations, which tests turn off to show that they change nothing but time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    /// Dispatch through trees, rather than testing each pattern's sets in turn.
    pub(crate) alpha_trees: bool,
    /// Do the deeds of a simple action without running its code.
    pub(crate) deeds: bool,
    /// Match directly where that is possible.
    pub(crate) direct: bool,
    /// So many branches with the same first patterns get a gate.
    pub(crate) gate_from: u32,
    /// Let branches lag behind a run of firings.
    pub(crate) lagging: bool,
    /// How many candidates a direct plan may try for each change and each match, before the nodes take over.
    pub(crate) patience: u32,
    pub(crate) join_indexes: bool,
    /// The size from which a bucket is kept in order for inequalities.
    pub(crate) order_from: u32,
    /// So many direct branches with joins get a roster, which serves a session for its first so many versions.
    pub(crate) roster_from: u32,
    pub(crate) small_session: u32,
    pub(crate) shared_prefixes: bool,
    /// Let a branch with an empty input drop its state.
    pub(crate) sleeping: bool,
    /// Collect garbage only once the heap has doubled, rather than at every chance.
    pub(crate) rare_collection: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            alpha_trees: true,
            deeds: true,
            direct: true,
            gate_from: 4,
            lagging: true,
            patience: 512,
            join_indexes: true,
            order_from: 128,
            roster_from: 12,
            small_session: 128,
            shared_prefixes: true,
            sleeping: true,
            rare_collection: true,
        }
    }
}

/// A loaded rule base.
pub(crate) struct Network {
    pub(crate) sources: Sources,
    pub(crate) program: Program,
    pub(crate) form: Form,
    pub(crate) tuning: Tuning,
    pub(crate) executable: Arc<Executable>,
    pub(crate) alpha: Alpha,
    pub(crate) memories: Vec<MemoryPlan>,
    pub(crate) stores: Stores,
    pub(crate) roster: Option<Roster>,
    pub(crate) segments: Vec<Segment>,
    pub(crate) branches: Vec<BranchPlan>,
    /// In the order of the program's rules.
    pub(crate) rules: Vec<RulePlan>,
    /// In the order of the program's queries. Each segment starts with the arguments in its slots.
    pub(crate) queries: Vec<SegmentId>,
    /// The names of the agenda groups, by [`GroupId`].
    pub(crate) groups: IndexSet<String>,
    /// By group, its branches in the order in which the agenda reaches them.
    pub(crate) turns: Vec<Vec<BranchId>>,
    /// The branches that need no fact at all, and so are awake from the start.
    pub(crate) unconditional: Vec<BranchId>,
    /// By type, whether a rule may insert it logically.
    pub(crate) logical_types: Vec<bool>,
}

impl Network {
    /// The memories that a segment and those above it read.
    pub(crate) fn memories_of(&self, segment: SegmentId) -> impl Iterator<Item = MemoryId> {
        memories_of(&self.segments, segment)
    }
}

pub(super) fn memories_of(segments: &[Segment], last: SegmentId) -> impl Iterator<Item = MemoryId> {
    let segment = |id: SegmentId| &segments[id.0 as usize];
    let path = std::iter::successors(Some(segment(last)), move |below| below.parent.map(segment));
    path.flat_map(|segment| &segment.nodes).filter_map(|node| match &node.kind {
        NodeKind::Scan(input) | NodeKind::Join(input) | NodeKind::Quantifier { input, .. } => Some(input.memory),
        _ => None,
    })
}

/// The facts that pass a pattern, in buckets by one key. Nodes that agree on all of this share the memory.
pub(crate) struct MemoryPlan {
    pub(crate) listens: FieldMask,
    /// Whether facts that are no records may get in, which have to be taken out of their wrappers.
    pub(crate) may_wrap: bool,
    /// Over slot 0, as are the bounds.
    pub(crate) key: Key,
    pub(crate) bounds: Option<Bounds>,
    /// Whether its facts block tuples in `not` and `exists`, rather than extend them.
    pub(crate) blocks: bool,
    /// The branches that sleep until it has a fact.
    pub(crate) watchers: Vec<BranchId>,
    /// If all that read it have direct plans, it stays empty until one is handed over. It is then filled from here.
    pub(crate) reserve: Option<StoreId>,
    /// The first place that uses it, to name in errors.
    pub(crate) owner: Span,
}

/// A run of nodes. Tuples enter at the first, from the parent's `Fork`; without a parent it is a `Scan`, or
/// one empty tuple enters.
pub(crate) struct Segment {
    pub(crate) parent: Option<SegmentId>,
    pub(crate) nodes: Box<[Node]>,
    /// The branch that ends here, unless it is shared or belongs to a query.
    pub(crate) branch: Option<BranchId>,
}

/// Nodes name each other by their places in the segment. Bringing the lowest changed node up to date first makes each
/// see its inputs settled, since only a recursive call leads back.
pub(crate) struct Node {
    pub(crate) kind: NodeKind,
    /// Where the tuples that it passes go.
    pub(crate) next: u32,
    /// How many slots a tuple has filled on arrival. What the node adds goes into the slots from here on.
    pub(crate) width: u32,
}

pub(crate) enum NodeKind {
    /// The first pattern of a branch: starts a tuple from each fact.
    Scan(Input),
    /// Extends a tuple with each fact that fits.
    Join(Input),
    /// `not` or `exists` of one pattern: passes a tuple if whether some fact fits is as `wanted`.
    Quantifier {
        input: Input,
        wanted: bool,
    },
    Test(Test),
    From {
        source: Operand,
        each: bool,
        filter: Filter,
    },
    /// Sends a tuple down each branch of a subnetwork, and to the node that gives the verdict.
    Open {
        starts: Box<[u32]>,
        close: u32,
    },
    /// The end of a branch of a subnetwork, which reports to the tuple that opened it. `inputs` go to `accumulate`.
    Sink {
        open: u32,
        inputs: Option<Box<[Operand]>>,
    },
    Close(Verdict),
    /// Starts each branch of a query with the arguments in its slots.
    Call {
        arguments: Box<[Operand]>,
        starts: Box<[u32]>,
    },
    /// The end of a branch of a query, which extends the calling tuple.
    Answer {
        outputs: Box<[Operand]>,
    },
    /// Hands tuples to the segments below that are awake.
    Fork,
    /// The end of a rule's branch.
    Match,
    /// The end of a query that the application asks.
    Rows,
}

/// The memory that a node reads, and how a tuple picks from it.
pub(crate) struct Input {
    pub(crate) memory: MemoryId,
    /// As its memory's.
    pub(crate) may_wrap: bool,
    pub(crate) key: Key,
    pub(crate) bounds: Option<Bounds>,
    /// What the key does not settle. A quantifier with no tests only counts the facts in a bucket.
    pub(crate) tests: Box<[Test]>,
}

/// A pattern on values that come from an expression.
pub(crate) struct Filter {
    pub(crate) pattern: PatternId,
    pub(crate) tests: Box<[Test]>,
}

pub(crate) enum Verdict {
    /// Passes the tuple if whether the subnetwork has a match is as wanted.
    Exists {
        wanted: bool,
    },
    Accumulate(Box<[(AggregateKind, Type)]>),
}

/// The variables that some code reads, and how to compute each from the slots of a match.
pub(crate) type Variables = Box<[(VarId, Operand)]>;

pub(crate) enum Action {
    Deeds(Box<[Deed]>),
    /// The rule's block, which reads these.
    Code(Variables),
}

pub(crate) struct BranchPlan {
    pub(crate) rule: usize,
    pub(crate) group: GroupId,
    /// Its place among the branches of its group.
    pub(crate) turn: u32,
    pub(crate) leaf: SegmentId,
    pub(crate) direct: Option<DirectPlan>,
    /// The memories without a fact in each of which it has no match. It watches the first, unless it has a
    /// direct plan.
    pub(crate) required: Box<[MemoryId]>,
    /// Whether it is brought up to date after every change, rather than when the agenda reaches it. Netted changes
    /// forget when they were made, and some attributes need to know. As in Drools, the logical facts of an eager branch
    /// go with their match, and those of any other stay until the agenda reaches it.
    pub(crate) eager: bool,
    pub(crate) action: Action,
    pub(crate) conduct: Conduct,
    pub(crate) salience_variables: Variables,
    /// The slots that hold the match's facts.
    pub(crate) fact_slots: Box<[VarId]>,
}

pub(crate) struct RulePlan {
    pub(crate) branches: std::ops::Range<u32>,
    /// Empty unless a branch needs it.
    pub(crate) action: Block,
    /// The fuel that one firing burns.
    pub(crate) cost: u64,
    pub(crate) salience: i32,
    pub(crate) computed_salience: Option<Operand>,
    pub(crate) group: GroupId,
    pub(crate) activation_group: Option<u32>,
    /// Absent if the rule is always in effect.
    pub(crate) period: Option<Box<Period>>,
    pub(crate) no_loop: bool,
    pub(crate) lock_on_active: bool,
    pub(crate) auto_focus: bool,
    /// Whether its action may insert logical facts, so that its matches must outlive their firing.
    pub(crate) logical: bool,
}
