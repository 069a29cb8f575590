//! Evaluation: facts into memories, and tuples through nodes.
//!
//! A test that fails counts as false, and the first such failure is reported once the batch is done. Reaching a limit
//! ends the batch at once, which leaves the graph half updated.

mod alpha;
mod join;
mod quantifier;
mod scan;
mod source;
mod subnetwork;
mod terminal;

pub(super) use terminal::Admission;

use super::arena::Id;
use super::graph::{EntryId, Graph, NodeRef, SegmentRef, Source, TupleId};
use crate::diag::Span;
use crate::eval::{Machine, Test};
use crate::model::VarId;
use crate::network::{BranchId, Intake, Network, Node, NodeKind};
use crate::pattern::PatternId;
use crate::value::{Fault, FieldId, Heap, Limit, RecordId, TypeId, Value};

/// A condition that could not be computed.
pub(super) struct Mishap {
    pub(super) fault: Fault,
    pub(super) culprit: Culprit,
    /// The values matched so far.
    pub(super) values: Vec<Value>,
}

/// What was being evaluated.
#[derive(Clone, Copy, Default)]
pub(super) enum Culprit {
    #[default]
    Nothing,
    Branch(BranchId),
    /// Whatever is written here.
    At(Span),
}

/// What evaluation keeps from one call to the next, mostly to spare allocations.
#[derive(Default)]
pub(super) struct Workspace {
    pub(super) mishap: Option<Box<Mishap>>,
    pub(super) culprit: Culprit,
    pub(super) memory_limit: usize,
    /// A tuple whose values are in the slots. It is forgotten whenever a join starts work, or overwrites slot 0.
    in_slots: Option<TupleId>,
    /// Steps by the golden ratio, so that sampling by it falls in with no rhythm of the facts.
    questions: u32,
    /// Those that the fact at hand passes.
    patterns: Vec<PatternId>,
    tuples: Vec<TupleId>,
    /// The children that a tuple or an entry had, by their other origin. Those left unclaimed no longer hold.
    former: Vec<(usize, Option<TupleId>)>,
    stamps: Vec<u64>,
    batch: Vec<(TupleId, std::ops::Range<usize>)>,
}

impl Workspace {
    /// The patterns of the fact at hand, which has been classified unless they are certain.
    #[inline(always)]
    pub(super) fn patterns<'a>(&'a self, intake: &'a Intake) -> &'a [PatternId] {
        intake.certain.as_deref().unwrap_or(&self.patterns)
    }
}

pub(super) struct Propagation<'a> {
    pub(super) network: &'a Network,
    pub(super) graph: &'a mut Graph,
    pub(super) machine: &'a mut Machine,
    pub(super) workspace: &'a mut Workspace,
}

/// A node at work.
struct Site {
    node: NodeRef,
    next: NodeRef,
    /// The first node of its segment.
    first: NodeRef,
    /// The first slot that it fills.
    slot: VarId,
}

impl Site {
    fn sibling(&self, place: u32) -> NodeRef {
        NodeRef::at(self.first.place() + place as usize)
    }
}

/// The value that a fact stands for.
#[inline(always)]
pub(super) fn unwrapped(heap: &Heap, record: RecordId) -> Value {
    if heap.type_of(record) == TypeId::WRAPPER { heap.field(record, FieldId(0)) } else { Value::Record(record) }
}

#[inline(never)]
fn put_any_fact(machine: &mut Machine, slot: VarId, record: RecordId) {
    machine.set_slot(slot, unwrapped(&machine.heap, record));
}

impl Graph {
    /// Puts a tuple's values into their slots, but for those of `in_slots`, which are there already. Returns the
    /// ancestor that holds all but the last of them.
    #[inline(always)]
    fn fill(&self, machine: &mut Machine, tuple: TupleId, in_slots: Option<TupleId>) -> Option<TupleId> {
        let (mut next, mut stem) = (Some(tuple), None);
        while let Some(id) = next.filter(|_| next != in_slots) {
            let tuple = &self.tuples[id];
            next = tuple.parent;
            match tuple.record {
                Some(record) => machine.set_slot(tuple.slot, Value::Record(record)),
                None if tuple.source() == Source::Nothing => continue,
                None => next = self.fill_slowly(machine, id),
            }
            stem = stem.or(next);
        }
        stem
    }

    /// Puts a row or a wrapped fact into the slots, and returns the tuple that holds the slots before.
    #[inline(never)]
    fn fill_slowly(&self, machine: &mut Machine, id: TupleId) -> Option<TupleId> {
        let tuple = &self.tuples[id];
        match tuple.source() {
            Source::Nothing => {}
            Source::Entry(entry) => put_any_fact(machine, tuple.slot, self.entries[entry].record),
            Source::Row(row) => {
                let row = &self.rows[row];
                (tuple.slot.0..).zip(&row.values).for_each(|(slot, &value)| machine.set_slot(VarId(slot), value));
                return row.owner.or(tuple.parent).filter(|_| !row.starts_frame);
            }
        }
        tuple.parent
    }
}

impl<'a> Propagation<'a> {
    /// Brings a branch up to date, or puts it to sleep. Returns how many new matches it has queued.
    #[inline]
    pub(super) fn reach(&mut self, leaf: SegmentRef, branch: BranchId, admission: Admission) -> Result<u64, Fault> {
        self.workspace.culprit = Culprit::Branch(branch);
        let starved = self.is_starved(leaf, branch);
        if starved && self.network.tuning.sleeping && self.is_cheap_to_rebuild(leaf) {
            self.graph.sleep(leaf);
            self.graph.wake_if_ready(self.network, branch);
            return Ok(0);
        }
        let fuel = self.machine.fuel();
        self.evaluate(leaf)?;
        let queued = self.queue_matches(leaf, branch, admission)?;
        if starved {
            self.graph.segments[leaf].wasted += fuel - self.machine.fuel();
        }
        Ok(queued)
    }

    /// Whether a memory that the branch needs is empty.
    #[inline]
    fn is_starved(&mut self, leaf: SegmentRef, branch: BranchId) -> bool {
        let graph = &mut *self.graph;
        let starved = graph.segments[leaf].fed_at != graph.emptyings
            && self.network[branch].required.iter().any(|&memory| graph.is_empty(memory));
        if !starved {
            graph.segments[leaf].fed_at = graph.emptyings;
        }
        starved
    }

    /// Dropping a large join because one small input comes and goes would cost its whole size each time. So a starved
    /// branch stays awake until that has cost it as much as its tuples did, which at worst doubles the work.
    fn is_cheap_to_rebuild(&self, leaf: SegmentRef) -> bool {
        const TRIFLE: u64 = 64;
        let segments = &self.graph.segments;
        let path = std::iter::successors(Some(leaf), |&segment| segments[segment].parent);
        path.map(|segment| segments[segment].invested).sum::<u64>() <= TRIFLE + 2 * segments[leaf].wasted
    }

    /// Brings a segment and those above it up to date. Matches are left staged at its last node.
    pub(super) fn evaluate(&mut self, segment: SegmentRef) -> Result<(), Fault> {
        const COST_OF_A_VISIT: u64 = 4;
        if let Some(parent) = self.graph.segments[segment].parent.filter(|&parent| self.graph.segments[parent].dirty) {
            self.evaluate(parent)?;
        }
        let fuel = self.machine.fuel();
        self.machine.burn(COST_OF_A_VISIT)?;
        let (first, nodes) =
            (self.graph.segments[segment].first, &self.network[self.graph.segments[segment].plan].nodes);
        let mut place = self.graph.segments[segment].clean_until;
        while let Some(plan) = nodes.get(place.wrapping_sub(first.place())) {
            let node = NodeRef::at(place);
            place += 1;
            if std::mem::take(&mut self.graph.nodes[node].dirty)
                && !matches!(plan.kind, NodeKind::Match | NodeKind::Rows)
            {
                self.graph.segments[segment].clean_until = place;
                let next = NodeRef::at(first.place() + plan.next as usize);
                self.visit(plan, &Site { node, next, first, slot: VarId(plan.width) })?;
                place = self.graph.segments[segment].clean_until;
            }
        }
        let state = &mut self.graph.segments[segment];
        (state.dirty, state.clean_until) = (false, usize::MAX);
        state.invested += fuel - self.machine.fuel();
        Ok(())
    }

    #[inline]
    fn visit(&mut self, plan: &'a Node, site: &Site) -> Result<(), Fault> {
        match &plan.kind {
            NodeKind::Scan(_) => self.scan(site),
            NodeKind::Join(input) => self.join(site, input),
            NodeKind::Quantifier { input, wanted } if input.tests.is_empty() => self.count(site, input, *wanted),
            NodeKind::Quantifier { input, wanted } => self.find_blockers(site, input, *wanted),
            NodeKind::Test(test) => self.each_staged(site, |this, tuple| {
                this.fill(tuple);
                let passes = this.passes(std::slice::from_ref(test), site.slot.0)?;
                this.judge(site, tuple, passes);
                Ok(())
            }),
            NodeKind::From { source, each, filter } => {
                self.each_staged(site, |this, tuple| this.from(site, tuple, source, *each, filter))
            }
            NodeKind::Open { starts, close } => self.each_staged(site, |this, tuple| {
                this.open(site, tuple, starts, *close);
                Ok(())
            }),
            NodeKind::Sink { open, inputs } => self.sink(site, *open, inputs.as_deref()),
            NodeKind::Close(verdict) => self.each_staged(site, |this, tuple| this.close(site, tuple, verdict)),
            NodeKind::Call { arguments, starts } => {
                self.each_staged(site, |this, tuple| this.call(site, tuple, arguments, starts))
            }
            NodeKind::Answer { outputs } => self.each_staged(site, |this, tuple| this.answer(site, tuple, outputs)),
            NodeKind::Fork => self.each_staged(site, |this, tuple| {
                this.fork(site, tuple);
                Ok(())
            }),
            NodeKind::Match | NodeKind::Rows => Ok(()),
        }
    }

    #[inline(always)]
    fn each_staged(
        &mut self,
        site: &Site,
        mut handle: impl FnMut(&mut Self, TupleId) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        while let Some(tuple) = self.graph.unstage(site.node) {
            handle(self, tuple)?;
            self.account(1)?;
        }
        Ok(())
    }

    /// Charges for work, and checks the memory limit now and then: a cross product can exhaust it with no firing.
    #[inline(always)]
    fn account(&mut self, steps: u64) -> Result<(), Fault> {
        const STEPS_BETWEEN_CHECKS: u64 = 1024;
        let is_due = self.machine.fuel() % STEPS_BETWEEN_CHECKS < steps;
        self.machine.burn(steps)?;
        if is_due { self.check_memory() } else { Ok(()) }
    }

    #[cold]
    fn check_memory(&self) -> Result<(), Fault> {
        let limit = self.workspace.memory_limit;
        if self.graph.bytes() + self.machine.heap.bytes() > limit {
            return Err(Fault::limit(Limit::Memory, format!("the session needs more than {limit} bytes")));
        }
        Ok(())
    }

    /// Puts a tuple's values into their slots.
    #[inline]
    pub(super) fn fill(&mut self, tuple: TupleId) {
        self.graph.fill(self.machine, tuple, None);
    }

    /// As [`Propagation::fill`], for one tuple after another of the node at work. They mostly come in runs that share
    /// all but their last fact, and then only that one is put in place.
    #[inline(always)]
    fn fill_next(&mut self, tuple: TupleId) {
        self.workspace.in_slots = self.graph.fill(self.machine, tuple, self.workspace.in_slots);
    }

    #[inline(always)]
    fn put(&mut self, slot: VarId, entry: EntryId, may_wrap: bool) {
        let record = self.graph.entries[entry].record;
        if may_wrap {
            put_any_fact(self.machine, slot, record)
        } else {
            self.machine.set_slot(slot, Value::Record(record))
        }
    }

    /// Runs tests over the first `width` slots.
    #[inline(always)]
    fn passes(&mut self, tests: &[Test], width: u32) -> Result<bool, Fault> {
        let result = Test::all_are(true, tests, self.machine);
        result.or_else(|fault| self.note_mishap(fault, width).map(|()| false))
    }

    /// Passes a limit on, and notes any other failure.
    #[inline(always)]
    fn tolerate<T>(&mut self, result: Result<T, Fault>, width: u32) -> Result<Option<T>, Fault> {
        result.map(Some).or_else(|fault| self.note_mishap(fault, width).map(|()| None))
    }

    #[cold]
    fn note_mishap(&mut self, fault: Fault, width: u32) -> Result<(), Fault> {
        if fault.reached().is_some() {
            return Err(fault);
        }
        if self.workspace.mishap.is_none() {
            let values = (0..width).map(|slot| self.machine.slot(VarId(slot))).collect();
            self.workspace.mishap = Some(Box::new(Mishap { fault, culprit: self.workspace.culprit, values }));
        }
        Ok(())
    }

    /// Passes a tuple on or holds it back. One that passed before goes on again only if it has changed.
    #[inline(always)]
    fn judge(&mut self, site: &Site, id: TupleId, passes: bool) {
        let tuple = &mut self.graph.tuples[id];
        let is_news = std::mem::take(&mut tuple.changed) | !std::mem::replace(&mut tuple.passing, passes);
        match (passes, tuple.first_child) {
            (false, Some(child)) => self.graph.remove(child),
            (true, Some(child)) if is_news => self.graph.update(child),
            (true, None) if is_news => _ = self.graph.create(site.next, Some(id), Source::Nothing),
            _ => {}
        }
    }

    fn fork(&mut self, site: &Site, tuple: TupleId) {
        let graph = &mut *self.graph;
        graph.rest(tuple);
        let mut next = graph.tuples[tuple].first_child;
        while let Some(child) = next {
            graph.update(child);
            let segment = graph.nodes[graph.tuples[child].node].segment;
            graph.segments[segment].served = true;
            next = graph.tuples[child].siblings.next;
        }
        let segment = graph.nodes[site.node].segment;
        for place in 0..graph.segments[segment].children.len() {
            let child = graph.segments[segment].children[place];
            if !std::mem::take(&mut graph.segments[child].served) {
                graph.create(graph.segments[child].first, Some(tuple), Source::Nothing);
            }
        }
    }
}
