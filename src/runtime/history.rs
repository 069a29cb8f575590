//! The record of who changed which fact, kept only on request.
//!
//! It holds copies and no values of the heap, so it keeps nothing from the collector.

use std::collections::VecDeque;
use std::sync::Arc;

use hashbrown::HashMap;
use slotmap::SecondaryMap;

use super::Engine;
use super::engine::State;
use super::propagate::unwrapped;
use crate::network::{BranchId, Network};
use crate::pattern::FieldMask;
use crate::value::{FactKey, Record, sketch_fact};

/// Counts the changes since recording began.
pub(crate) type Serial = u64;

/// An insertion or a modification.
pub(crate) struct Change {
    pub(crate) key: FactKey,
    /// Absent for an insertion.
    pub(crate) fields: Option<Vec<String>>,
    pub(crate) after: Record,
    /// The same fact's change before this one, if it was recorded.
    pub(crate) previous: Option<Serial>,
    /// Absent if the application made it.
    pub(crate) cause: Option<Arc<Cause>>,
}

/// A firing.
pub(crate) struct Cause {
    pub(crate) rule: usize,
    /// Each fact of the match as it was then, and its last change, if that was recorded.
    pub(crate) matched: Vec<(Record, Option<Serial>)>,
}

#[derive(Default)]
pub(crate) struct History {
    changes: VecDeque<Change>,
    /// How many changes have been dropped from the front.
    forgotten: Serial,
    latest: SecondaryMap<FactKey, Serial>,
    /// The facts that have been in a match that fired.
    pub(crate) matched: SecondaryMap<FactKey, ()>,
    /// By rule, for those that have fired.
    pub(crate) firings: HashMap<usize, u64>,
    /// The firing whose changes are being made.
    pub(super) acting: Option<Arc<Cause>>,
}

impl History {
    /// A session that runs for months must not fill the memory with its past.
    pub(crate) const MOST_CHANGES: usize = 100_000;

    pub(crate) fn latest(&self, key: FactKey) -> Option<Serial> {
        self.latest.get(key).copied()
    }

    pub(crate) fn change(&self, serial: Serial) -> Option<&Change> {
        self.changes.get(serial.checked_sub(self.forgotten)? as usize)
    }
}

impl Engine {
    pub(crate) fn history(&self) -> Option<&History> {
        self.state.history.as_deref()
    }

    pub(crate) fn keep_history(&mut self, keep: bool) {
        self.state.history = keep.then(|| self.state.history.take().unwrap_or_default());
    }
}

impl State {
    /// Notes that the match in the slots fires.
    #[cold]
    pub(super) fn note_firing(&mut self, network: &Network, branch: BranchId) {
        let (Some(history), plan, heap) = (&mut self.history, &network[branch], &self.machine.heap) else { return };
        let mut matched = Vec::new();
        for fact in plan.fact_slots.iter().map(|&slot| self.machine.slot(slot)) {
            let key = self.facts.find(heap, fact);
            history.matched.extend(key.map(|key| (key, ())));
            matched.push((sketch_fact(heap, fact), key.and_then(|key| history.latest(key))));
        }
        *history.firings.entry(plan.rule).or_default() += 1;
        history.acting = Some(Arc::new(Cause { rule: plan.rule, matched }));
    }

    /// Notes that a fact has been inserted, or that these of its fields have been modified.
    #[cold]
    pub(super) fn note_change(&mut self, key: FactKey, fields: Option<&FieldMask>) {
        let (Some(history), Some(fact)) = (&mut self.history, self.facts.table.get(key)) else { return };
        let heap = &self.machine.heap;
        let declaration = &heap.schema()[heap.type_of(fact.record)];
        let names = |fields: &FieldMask| {
            let changed = declaration.field_ids().filter(|&field| fields.contains(field));
            changed.map(|field| declaration[field].name.clone()).collect()
        };
        let previous = history.latest.insert(key, history.forgotten + history.changes.len() as Serial);
        if history.changes.len() == History::MOST_CHANGES {
            history.changes.pop_front();
            history.forgotten += 1;
        }
        let (after, cause) = (sketch_fact(heap, unwrapped(heap, fact.record)), history.acting.clone());
        history.changes.push_back(Change { key, fields: fields.map(names), after, previous, cause });
    }
}
