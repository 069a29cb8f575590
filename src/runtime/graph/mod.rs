//! The state of a network in one session, and the operations on it that evaluate nothing.
//!
//! An *entry* is a fact in a memory. A *tuple* is a partial match at the one node that it has arrived at: it extends
//! its parent by an entry or a row of values, and dies with either. Fields change behind the network's back, so
//! entries and tuples remember where they are filed, and removing them reads no fact.

mod accumulator;
mod agenda;
mod buckets;
mod collected;
mod greatest;
mod memory;
mod ordered;
mod segment;
mod tuple;

pub(super) use accumulator::Group;
pub(super) use agenda::{Agenda, Choice, Turn};
pub(super) use segment::Role;
pub(super) use tuple::{Place, Row, Source};

use super::arena::{Arena, Sparse, ids};
use crate::value::{FactKey, Value};

ids! {
    TupleId;
    EntryId;
    RowId;
    /// Names a bucket within its memory.
    BucketId;
    /// Names the running totals of one `accumulate` for one tuple.
    GroupRef;
    /// Names the logical facts that one match supports.
    SupportId;
    /// Names a session's state of a memory.
    MemoryRef;
    /// Names a session's state of a segment.
    SegmentRef;
    /// Names a session's state of a node. Those of one segment are consecutive.
    NodeRef;
}

/// Orders the changes to working memory.
pub(super) type Stamp = u64;

pub(super) type Supported = smallvec::SmallVec<[FactKey; 2]>;

#[derive(Default)]
pub(super) struct Graph {
    pub(super) clock: Stamp,
    pub(super) tuples: Arena<TupleId, tuple::Tuple>,
    pub(super) entries: Arena<EntryId, memory::Entry>,
    pub(super) rows: Arena<RowId, Row>,
    pub(super) groups: Arena<GroupRef, Group>,
    pub(super) supports: Arena<SupportId, Supported>,
    pub(super) memories: Arena<MemoryRef, memory::Memory>,
    pub(super) segments: Arena<SegmentRef, segment::SegmentState>,
    pub(super) nodes: Arena<NodeRef, segment::NodeState>,
    memory_refs: Sparse<MemoryRef>,
    segment_refs: Sparse<SegmentRef>,
    pub(super) agenda: Agenda,
    /// The memories that have got their first fact, whose sleepers have yet to be looked at.
    pub(super) filled: Vec<MemoryRef>,
    /// How many times a memory has lost its last fact.
    pub(super) emptyings: u64,
    /// One mention for each support that a logical fact has lost.
    pub(super) unsupported: Vec<FactKey>,
    /// Whether the memories in reserve are all in use.
    pub(super) has_no_reserve: bool,
    /// The tuples that a removal has yet to free.
    doomed: Vec<TupleId>,
}

impl Graph {
    /// Forgets all facts.
    pub(super) fn clear(&mut self) {
        if self.memories.capacity() + self.segments.capacity() > 0 {
            *self = Self { agenda: std::mem::take(&mut self.agenda), ..Self::default() };
        }
        self.agenda.forget_graph();
        self.unsupported.clear();
        (self.clock, self.has_no_reserve) = (0, false);
    }

    /// Roughly the memory in use. The factors stand for the buckets and trees that grow in step.
    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.tuples.bytes()
            + self.tuples.bytes() / 4
            + self.entries.bytes() * 3 / 2
            + self.rows.bytes() * 2
            + self.groups.bytes()
    }

    /// The values that the collector must keep for the graph's sake. Entries need none, since their facts are kept.
    pub(super) fn roots(&self) -> impl Iterator<Item = Value> {
        let journals = self.groups.slots().flat_map(|(_, group)| group.roots());
        self.rows.slots().flat_map(|(_, row)| row.values.iter().copied()).chain(journals)
    }
}
