//! The state of segments and nodes: dirty or clean, awake or asleep.
//!
//! A sleeping branch has no tuples and hears of no change. It watches one of the memories that it needs, and wakes when
//! all of them have a fact. So a pattern that thousands of idle rules share costs no more than any other.

use smallvec::SmallVec;

use super::agenda::Seat;
use super::buckets::Side;
use super::ordered::Ordered;
use super::{BucketId, Graph, MemoryRef, NodeRef, SegmentRef, Source, Stamp, TupleId};
use crate::network::{BranchId, Network, NodeKind, SegmentId, Verdict};
use crate::runtime::arena::Id;
use crate::value::FactKey;

/// What removing a tuple from a node has to undo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::runtime) enum Role {
    Plain,
    /// No tuple is ever at a scan. Its `filed` is 1 while it is awake, so that it listens.
    Scan,
    /// A sink of `not` or `exists`.
    Witness,
    /// A sink of `accumulate`.
    Contributor,
    /// The `Close` of `accumulate`.
    Totals,
    Match,
    /// The end of a branch whose salience is computed.
    RankedMatch,
}

impl Role {
    /// Whether a tuple stays at the node for as long as it holds.
    pub(in crate::runtime) fn keeps_tuples(self) -> bool {
        !matches!(self, Self::Match | Self::RankedMatch)
    }
}

pub(in crate::runtime) struct NodeState {
    pub(in crate::runtime) segment: SegmentRef,
    pub(in crate::runtime) role: Role,
    pub(in crate::runtime) dirty: bool,
    pub(super) listening: bool,
    pub(super) counting: bool,
    /// The first slot that its incoming tuples' sources fill.
    pub(in crate::runtime) slot: u32,
    /// Whether their facts may be in wrappers.
    pub(in crate::runtime) may_wrap: bool,
    pub(in crate::runtime) staged: Option<TupleId>,
    /// The two ends of the list of resting tuples.
    pub(super) newest: Option<TupleId>,
    pub(in crate::runtime) oldest: Option<TupleId>,
    pub(in crate::runtime) memory: Option<MemoryRef>,
    pub(super) next_listener: Option<NodeRef>,
    /// How many tuples are in its sides.
    pub(in crate::runtime) filed: u32,
    /// The changes to its memory up to here have reached those tuples.
    pub(in crate::runtime) seen: Stamp,
    /// By bucket.
    pub(in crate::runtime) sides: Vec<Side>,
    pub(in crate::runtime) ordered: Ordered<TupleId>,
    /// For a node that counts, the buckets that have lost their last fact.
    pub(in crate::runtime) emptied: Vec<BucketId>,
}

pub(in crate::runtime) struct SegmentState {
    pub(in crate::runtime) plan: SegmentId,
    pub(in crate::runtime) parent: Option<SegmentRef>,
    pub(in crate::runtime) first: NodeRef,
    pub(in crate::runtime) last: NodeRef,
    pub(in crate::runtime) awake: bool,
    /// Whether it or a segment above has a dirty node. The branches below a dirty segment are all on the agenda.
    pub(in crate::runtime) dirty: bool,
    /// No node before this place is dirty.
    pub(in crate::runtime) clean_until: usize,
    /// The empty tuple that an awake segment without a parent starts from.
    root: Option<TupleId>,
    /// The awake segments below its fork.
    pub(in crate::runtime) children: SmallVec<[SegmentRef; 2]>,
    /// Scratch for a fork: whether the tuple at hand has a child here.
    pub(in crate::runtime) served: bool,
    /// The fuel that has gone into its tuples since it woke.
    pub(in crate::runtime) invested: u64,
    /// For the last segment of a branch, the fuel burnt since then although a memory that it needs was empty.
    pub(in crate::runtime) wasted: u64,
    /// For the last segment of a branch, how many times a memory had run empty when it last had all that it needs.
    pub(in crate::runtime) fed_at: u64,
    /// For the last segment of a branch, its place on the agenda.
    pub(in crate::runtime) seat: Option<Seat>,
    /// For the last segment of a branch, what its dead matches supported. They do until the agenda reaches it.
    pub(in crate::runtime) lost: Vec<FactKey>,
    /// Whether it is among a memory's sleepers.
    waiting: bool,
    next_sleeper: Option<SegmentRef>,
}

impl Graph {
    /// The segment's state, which is made on first use.
    #[inline]
    pub(in crate::runtime) fn segment(&mut self, network: &Network, plan: SegmentId) -> SegmentRef {
        self.segment_refs.get(plan.0).unwrap_or_else(|| self.make_segment(network, plan))
    }

    pub(in crate::runtime) fn find_segment(&self, plan: SegmentId) -> Option<SegmentRef> {
        self.segment_refs.get(plan.0)
    }

    #[cold]
    fn make_segment(&mut self, network: &Network, id: SegmentId) -> SegmentRef {
        let plan = &network[id];
        let parent = plan.parent.map(|parent| self.segment(network, parent));
        let first = self.nodes.vacancy();
        let seat = plan.branch.map(|branch| Seat::new(network, branch));
        let segment = self.segments.add(SegmentState {
            plan: id,
            parent,
            first,
            last: NodeRef::at(first.place() + plan.nodes.len() - 1),
            awake: false,
            dirty: false,
            clean_until: usize::MAX,
            root: None,
            children: SmallVec::new(),
            served: false,
            invested: 0,
            wasted: 0,
            fed_at: u64::MAX,
            seat,
            lost: Vec::new(),
            waiting: false,
            next_sleeper: None,
        });
        for node in &plan.nodes {
            let (role, memory) = match &node.kind {
                NodeKind::Scan(input) => (Role::Scan, Some(self.memory(network, input.memory))),
                NodeKind::Join(input) | NodeKind::Quantifier { input, .. } => {
                    (Role::Plain, Some(self.memory(network, input.memory)))
                }
                NodeKind::Sink { inputs: None, .. } => (Role::Witness, None),
                NodeKind::Sink { .. } => (Role::Contributor, None),
                NodeKind::Close(Verdict::Accumulate(_)) => (Role::Totals, None),
                NodeKind::Match if seat.is_some_and(|seat| seat.ranked) => (Role::RankedMatch, None),
                NodeKind::Match => (Role::Match, None),
                _ => (Role::Plain, None),
            };
            self.nodes.add(NodeState::new(segment, role, memory));
        }
        for node in &plan.nodes {
            if let NodeKind::Scan(_)
            | NodeKind::Join(_)
            | NodeKind::From { .. }
            | NodeKind::Close(_)
            | NodeKind::Call { .. } = node.kind
            {
                let next = &mut self.nodes[NodeRef::at(first.place() + node.next as usize)];
                next.slot = node.width;
                next.may_wrap = matches!(&node.kind, NodeKind::Scan(input) | NodeKind::Join(input) if input.may_wrap);
            }
        }
        self.segment_refs.set(id.0, segment);
        segment
    }

    /// Notes that a node has work to do.
    #[inline(always)]
    pub(in crate::runtime) fn touch(&mut self, node: NodeRef) {
        let state = &mut self.nodes[node];
        if !std::mem::replace(&mut state.dirty, true) {
            let id = state.segment;
            let segment = &mut self.segments[id];
            segment.clean_until = segment.clean_until.min(node.place());
            if !segment.dirty {
                self.soil(id);
            }
        }
    }

    fn soil(&mut self, id: SegmentRef) {
        let segment = &mut self.segments[id];
        if std::mem::replace(&mut segment.dirty, true) {
            return;
        }
        if let Some(seat) = &segment.seat {
            self.agenda.summon(seat, id);
        }
        for place in 0..segment.children.len() {
            self.soil(self.segments[id].children[place]);
        }
    }

    /// Notes that a dead match of the branch supported a fact.
    #[inline]
    pub(in crate::runtime) fn park_support(&mut self, leaf: SegmentRef, fact: FactKey) {
        let segment = &mut self.segments[leaf];
        match &segment.seat {
            Some(seat) if !seat.eager => {
                segment.lost.push(fact);
                self.agenda.enqueue(seat.turn);
            }
            _ => self.unsupported.push(fact),
        }
    }

    /// Wakes the branches whose memories all have a fact now.
    #[inline(never)]
    pub(in crate::runtime) fn wake_sleepers(&mut self, network: &Network) {
        while let Some(memory) = self.filled.pop() {
            if self.memories[memory].newest.is_none() {
                continue;
            }
            let mut sleeper = self.memories[memory].sleeper.take();
            while let Some(leaf) = sleeper {
                let state = &mut self.segments[leaf];
                (sleeper, state.waiting) = (state.next_sleeper.take(), false);
                if let Some(seat) = state.seat {
                    self.wake_if_ready(network, seat.branch);
                }
            }
            for &branch in &network[self.memories[memory].plan].watchers {
                self.wake_if_ready(network, branch);
            }
        }
    }

    /// Wakes a sleeping branch, or has it wait for a memory that is empty.
    pub(in crate::runtime) fn wake_if_ready(&mut self, network: &Network, branch: BranchId) {
        let plan = &network[branch];
        let empty = plan.required.iter().position(|&memory| self.is_empty(memory));
        if empty == Some(0) && plan.direct.is_none() {
            return; // It is among that memory's watchers for good.
        }
        let leaf = self.segment(network, plan.leaf);
        if self.segments[leaf].awake || self.segments[leaf].waiting {
            return;
        }
        match empty {
            Some(place) => {
                let memory = self.memory(network, plan.required[place]);
                let state = &mut self.segments[leaf];
                (state.waiting, state.next_sleeper) = (true, self.memories[memory].sleeper.replace(leaf));
            }
            None => self.wake(leaf, Source::Nothing),
        }
    }

    /// Wakes a segment and those above it. `start` is what the first tuple of all holds.
    pub(in crate::runtime) fn wake(&mut self, id: SegmentRef, start: Source) {
        let segment = &mut self.segments[id];
        if std::mem::replace(&mut segment.awake, true) {
            return;
        }
        (segment.invested, segment.wasted, segment.fed_at) = (0, 0, self.emptyings);
        let first = segment.first;
        let Some(parent) = segment.parent else {
            if self.nodes[first].role == Role::Scan {
                (self.nodes[first].seen, self.nodes[first].filed) = (0, 1);
                return self.touch(first);
            }
            self.segments[id].root = Some(self.create(first, None, start));
            return;
        };
        self.wake(parent, start);
        self.segments[parent].children.push(id);
        self.soil(id);
        let mut next = self.nodes[self.segments[parent].last].oldest;
        while let Some(tuple) = next {
            self.create(first, Some(tuple), Source::Nothing);
            next = self.tuples[tuple].list.previous;
        }
    }

    /// Drops the tuples of a segment, and of those above that no other branch is using.
    pub(in crate::runtime) fn sleep(&mut self, id: SegmentRef) {
        let segment = &mut self.segments[id];
        if !std::mem::take(&mut segment.awake) {
            return;
        }
        let (first, root, parent) = (segment.first, segment.root.take(), segment.parent);
        // Removing tuples may stage others, which is no reason to come onto the agenda.
        segment.dirty = true;
        match (root, parent) {
            (Some(root), _) => self.remove(root),
            (None, Some(parent)) => {
                self.segments[parent].children.retain(|child| *child != id);
                if self.segments[parent].children.is_empty() {
                    self.sleep(parent);
                }
                let fork = self.segments[parent].last;
                let own = |tuple| self.children(tuple).find(|&child| self.tuples[child].node == first);
                let own: Vec<_> = self.resting(fork).chain(self.staged(fork)).filter_map(own).collect();
                own.into_iter().for_each(|tuple| self.remove(tuple));
            }
            (None, None) => self.stop_scan(first),
        }
        let segment = &mut self.segments[id];
        for place in std::mem::replace(&mut segment.clean_until, usize::MAX)..=segment.last.place() {
            self.nodes[NodeRef::at(place)].dirty = false;
        }
        segment.dirty = false;
    }

    /// Removes the tuples that a scan has started.
    fn stop_scan(&mut self, scan: NodeRef) {
        self.nodes[scan].filed = 0;
        let mut next = self.nodes[scan].memory.and_then(|memory| self.memories[memory].newest);
        while let Some(entry) = next {
            if let Some(tuple) = self.dependent_at(entry, NodeRef::at(scan.place() + 1)) {
                self.remove(tuple);
            }
            next = self.entries[entry].recency.next;
        }
    }
}

impl NodeState {
    fn new(segment: SegmentRef, role: Role, memory: Option<MemoryRef>) -> Self {
        Self {
            segment,
            role,
            dirty: false,
            listening: false,
            counting: false,
            slot: 0,
            may_wrap: false,
            staged: None,
            newest: None,
            oldest: None,
            memory,
            next_listener: None,
            filed: 0,
            seen: 0,
            sides: Vec::new(),
            ordered: Ordered::default(),
            emptied: Vec::new(),
        }
    }
}
