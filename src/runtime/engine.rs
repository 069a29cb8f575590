//! One session's parts, and the changes that an application or an action makes to working memory.

use std::sync::Arc;

use super::direct::Direct;
use super::event::{Event, FactView, Listener};
use super::facts::{Fact, Facts};
use super::graph::{Graph, Supported};
use super::profile::Profile;
use super::propagate::{Culprit, Propagation, Workspace};
use super::{Failure, Limits, RunError};
use crate::eval::Machine;
use crate::network::{GroupId, Network};
use crate::pattern::FieldMask;
use crate::value::{self, Data, FactKey, Fault, RecordId, TypeId, Value};

/// A session, in the engine's own terms. Making one allocates nothing that grows with the number of rules.
pub(crate) struct Engine {
    pub(crate) network: Arc<Network>,
    pub(crate) state: State,
}

/// All that changes. It is apart from the network so that the one can be borrowed while the other is changed.
pub(crate) struct State {
    pub(crate) machine: Machine,
    pub(crate) listener: Option<Listener>,
    pub(super) profile: Option<Profile>,
    pub(super) history: Option<Box<super::History>>,
    pub(super) limits: Limits,
    pub(super) facts: Facts,
    pub(super) graph: Graph,
    pub(super) direct: Direct,
    pub(super) workspace: Workspace,
    /// The facts that the action at hand has inserted logically.
    pub(super) supported: Supported,
    /// Whether the branches that need no fact have been woken.
    pub(super) started: bool,
    pub(super) halted: bool,
    /// Whether the graph is half updated. It is set beforehand, so that a panic in host code leaves it set too.
    pub(super) poisoned: bool,
}

impl Engine {
    pub(crate) fn new(network: &Arc<Network>) -> Self {
        let state = State {
            machine: Machine::new(&network.executable),
            listener: None,
            profile: None,
            history: None,
            limits: Limits::default(),
            facts: Facts::default(),
            graph: Graph::default(),
            direct: Direct::default(),
            workspace: Workspace::default(),
            supported: Supported::new(),
            started: false,
            halted: false,
            poisoned: false,
        };
        let mut engine = Self { network: Arc::clone(network), state };
        engine.set_limits(Limits::default());
        engine
    }

    pub(crate) fn set_limits(&mut self, limits: Limits) {
        self.state.limits = limits;
        self.state.workspace.memory_limit = limits.memory;
        self.state.machine.heap.set_limit(limits.memory);
    }

    /// Forgets facts, globals and the agenda. Keeps the limits, the listener and the output.
    pub(crate) fn reset(&mut self) {
        let state = &mut self.state;
        state.machine.reset();
        state.history = state.history.take().map(|_| Box::default());
        if state.is_worth_keeping() {
            state.forget_facts(&self.network);
        } else {
            (state.facts, state.graph, state.direct, state.workspace) = Default::default();
        }
        state.supported.clear();
        (state.started, state.poisoned) = (false, false);
        self.set_limits(self.state.limits);
    }

    /// Forgets all that a session has done or set, and keeps the buffers.
    pub(super) fn renew(&mut self) {
        let State { machine, listener, profile, history, limits, .. } = &mut self.state;
        (*listener, *profile, *history, *limits) = Default::default();
        (machine.output, machine.surroundings, machine.budget) = Default::default();
        self.reset();
    }

    /// Starts a call from the application. No value may be held across it, since it may collect garbage.
    #[inline(always)]
    pub(crate) fn begin(&mut self) -> Result<(), RunError> {
        /// An application that changes facts and never fires must not pile up changes without end.
        const BACKLOG: usize = 1 << 16;
        let state = &mut self.state;
        if state.poisoned {
            return Err(RunError::Poisoned);
        }
        state.machine.refuel(state.limits.fuel, state.limits.depth);
        if state.facts.changes.len() > BACKLOG + 2 * state.facts.table.len() {
            state.settle(&self.network, None)?;
        }
        state.collect_garbage(&self.network);
        Ok(())
    }

    /// Makes a value a fact. If it is one already, gives its key.
    #[inline]
    pub(crate) fn insert(&mut self, value: Value) -> FactKey {
        self.state.state_fact(&self.network, value)
    }

    /// Makes a fact of a record that has just been made.
    #[cfg(feature = "json")]
    #[inline(always)]
    pub(crate) fn insert_new(&mut self, record: RecordId, ty: TypeId) -> FactKey {
        self.state.state_new_fact(&self.network, record, ty)
    }

    /// Announces that fields of a fact have been written.
    #[inline]
    pub(crate) fn modify(&mut self, key: FactKey, fields: FieldMask) {
        self.state.modify(key, fields);
    }

    /// Does nothing if the fact is gone.
    #[inline]
    pub(crate) fn delete(&mut self, key: FactKey) {
        self.state.delete(key);
    }

    /// Gives an agenda group the focus, above any that the changes so far make take it.
    pub(crate) fn focus(&mut self, group: GroupId) -> Result<(), RunError> {
        self.state.settle(&self.network, None)?;
        self.state.focus(group);
        self.state.report_mishap(&self.network)
    }

    #[inline]
    pub(crate) fn record(&self, key: FactKey) -> Option<RecordId> {
        self.state.facts.table.get(key).map(|fact| fact.record)
    }

    pub(crate) fn fact_count(&self) -> usize {
        self.state.facts.table.len()
    }

    /// The facts, in the order in which they were inserted.
    pub(crate) fn facts(&self) -> impl ExactSizeIterator<Item = (FactKey, FactView<'_>)> {
        let mut facts: Vec<_> = self.state.facts.table.iter().collect();
        facts.sort_unstable_by_key(|(_, fact)| fact.born);
        facts.into_iter().map(|(key, fact)| (key, FactView::new(&self.state.machine.heap, fact.record)))
    }
}

impl State {
    /// Whether emptying the buffers and states is better than making new ones.
    pub(super) fn is_worth_keeping(&self) -> bool {
        const MOST_FACTS: usize = 1 << 10;
        const MOST_BYTES: usize = 1 << 20;
        let is_small = self.facts.table.capacity() <= MOST_FACTS && self.machine.heap.capacity() <= MOST_BYTES;
        is_small && !self.poisoned && self.direct.is_worth_keeping()
    }

    /// To the direct branches it is as if each fact had been deleted.
    fn forget_facts(&mut self, network: &Network) {
        self.facts.clear(|version| self.direct.delete(network, &mut self.graph, version));
        self.graph.clear();
        self.workspace.mishap = None;
    }

    #[inline(always)]
    pub(super) fn propagation<'a>(&'a mut self, network: &'a Network) -> Propagation<'a> {
        Propagation { network, graph: &mut self.graph, machine: &mut self.machine, workspace: &mut self.workspace }
    }

    #[inline]
    pub(super) fn insert(&mut self, network: &Network, value: Value) -> FactKey {
        let (key, is_new) = self.facts.insert(&mut self.machine.heap, value, &network.logical_types);
        if is_new {
            self.tell_inserted(key);
        }
        key
    }

    /// Inserts a record that has just been made.
    #[inline(always)]
    pub(super) fn state_new_fact(&mut self, network: &Network, record: RecordId, ty: TypeId) -> FactKey {
        if network.logical_types[ty.index()] {
            return self.state_fact(network, Value::Record(record));
        }
        let key = self.facts.add_record(&mut self.machine.heap, record);
        self.tell_inserted(key);
        key
    }

    #[inline(always)]
    pub(super) fn tell_inserted(&mut self, key: FactKey) {
        if self.history.is_some() {
            self.note_change(key, None);
        }
        self.tell(key, Event::Inserted);
    }

    #[inline]
    pub(super) fn modify(&mut self, key: FactKey, fields: FieldMask) {
        if self.history.is_some() {
            self.note_change(key, Some(&fields));
        }
        self.facts.modify(&self.machine.heap, key, fields);
        self.tell(key, Event::Modified);
    }

    #[inline]
    pub(super) fn delete(&mut self, key: FactKey) {
        self.tell(key, Event::Deleted);
        self.facts.delete(&mut self.machine.heap, key);
    }

    #[inline(always)]
    pub(super) fn tell<'a>(&'a mut self, key: FactKey, event: fn(FactView<'a>) -> Event<'a>) {
        if let Some(listener) = &mut self.listener
            && let Some(fact) = self.facts.table.get(key)
        {
            listener(&event(FactView::new(&self.machine.heap, fact.record)));
        }
    }

    #[inline(always)]
    pub(super) fn collect_garbage(&mut self, network: &Network) {
        if self.machine.heap.wants_collection() || self.direct.wants_compaction() || !network.tuning.rare_collection {
            self.collect_now(network);
        }
    }

    #[inline(never)]
    fn collect_now(&mut self, network: &Network) {
        let Machine { heap, globals, .. } = &mut self.machine;
        if heap.wants_collection() {
            self.facts.table.reserve(value::ample_room::<(Fact, u32)>(self.facts.table.len()));
            self.direct.make_room();
        }
        if (heap.wants_collection() && !heap.postpone_collection(self.facts.table.len()))
            || !network.tuning.rare_collection
        {
            heap.collect(self.facts.roots().chain(self.graph.roots()).chain(globals.iter().copied()));
        }
        if (self.direct.wants_compaction() || !network.tuning.rare_collection) && self.facts.changes.is_empty() {
            self.direct.compact(network, self.facts.table.values_mut().map(|fact| &mut fact.newest_version));
        }
    }

    /// Puts a fault into the application's terms.
    #[cold]
    pub(super) fn error(&self, network: &Network, fault: &Fault, culprit: Culprit, values: &[Value]) -> RunError {
        let program = &network.program;
        let (rule, place) = match culprit {
            Culprit::Nothing => (None, None),
            Culprit::Branch(branch) => {
                let rule = &program.rules[network[branch].rule];
                (Some(&rule.name), Some(rule.name_span))
            }
            Culprit::At(span) => {
                let rules = program.rules.iter().map(|rule| (&rule.name, rule.span));
                let mut items = rules.chain(program.queries.iter().map(|query| (&query.name, query.span)));
                (
                    items.find(|(_, item)| item.source() == span.source() && item.to(span) == *item).map(|item| item.0),
                    Some(span),
                )
            }
        };
        let heap = &self.machine.heap;
        let export =
            |&value: &Value| value::export(heap, value).unwrap_or_else(|_| Data::Text(value::class_name(heap, value)));
        let failure = Failure {
            message: fault.message().to_owned(),
            rule: rule.cloned(),
            facts: values.iter().map(export).collect(),
            place: fault.span().or(place).map(|span| (span, network.sources.locate(span))),
        };
        RunError::stopped(fault, failure)
    }
}
