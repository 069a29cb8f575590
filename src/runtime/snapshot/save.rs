//! From an engine to a snapshot.

use std::collections::BTreeMap;

use super::outline;
use crate::network::{BranchId, Network};
use crate::runtime::Engine;
use crate::runtime::engine::State;
use crate::runtime::facts::Fact;
use crate::runtime::graph::{Stamp, SupportId, TupleId};
use crate::runtime::snapshot::format::{
    Capture, SavedBranch, SavedChange, SavedFact, SavedMatch, SavedRule, Snapshot, SnapshotError,
};
use crate::value::{self, FactKey, TypeId, Value};

impl Engine {
    pub(crate) fn snapshot(&mut self) -> Result<Snapshot, SnapshotError> {
        self.state.catch_up(&self.network)?;
        self.state.report_mishap(&self.network)?;
        let (network, state, heap) = (&*self.network, &self.state, &self.state.machine.heap);
        let mut capture = Capture::new(heap);
        let mut add = |value, holder: &dyn Fn() -> String| {
            let item = capture.add(value);
            let unsaveable = |what| SnapshotError::Unsaveable(format!("{} holds {what}", holder()));
            let mut services = state.machine.services.iter().map(|&(record, _)| Value::Record(record));
            let service = services.find(|&service| capture.place(service).is_some());
            let service = service.map(|service| format!("the service `{}`", value::class_name(heap, service)));
            capture.transient().or(service).map(unsaveable).map_or(Ok(item), Err)
        };
        let mut facts = Vec::new();
        for (key, view) in self.facts() {
            let fact = &state.facts.table[key];
            facts.push(SavedFact {
                number: fact.born,
                value: add(view.value, &|| format!("a `{}` fact", view.type_name()))?,
                logical: state.facts.is_logical(key),
                changes: state.changes(network, fact),
            });
        }
        let mut globals = Vec::new();
        for (global, &value) in network.program.globals.iter().zip(&state.machine.globals) {
            if value != Value::Null {
                globals.push((global.name.clone(), add(value, &|| format!("the global `{}`", global.name))?));
            }
        }
        Ok(Snapshot {
            facts,
            globals,
            clock: state.facts.clock,
            focus: state.graph.agenda.focus.iter().map(|group| network.groups[group.0 as usize].clone()).collect(),
            active_since: state.graph.agenda.active_since,
            rules: state.saved_rules(network, &capture),
            objects: capture.finish(),
            labels: BTreeMap::new(),
        })
    }

    /// When a fact was inserted. No other fact of the session has the same number, and restoring keeps it.
    pub(crate) fn fact_number(&self, key: FactKey) -> u64 {
        self.state.facts.table[key].born
    }

    pub(crate) fn numbered_fact(&self, number: u64) -> Option<FactKey> {
        self.state.facts.table.iter().find(|(_, fact)| fact.born == number).map(|(key, _)| key)
    }
}

impl State {
    /// Modifications that give each pattern the same idea as now of how recent the fact is.
    ///
    /// The engine remembers only when each pattern last heard of a change. So a change is said to have touched all the
    /// fields that it can have: those that no pattern with an older time listens to.
    fn changes(&self, network: &Network, fact: &Fact) -> Vec<SavedChange> {
        let (graph, heap) = (&self.graph, &self.machine.heap);
        let entries = std::iter::successors(fact.first_entry, |&entry| graph.entries[entry].sibling);
        let heard: Vec<_> = entries
            .map(|entry| &graph.entries[entry])
            .map(|entry| (entry.stamp, &network[graph.memories[entry.memory].plan].listens))
            .collect();
        let mut times: Vec<_> = heard.iter().map(|&(time, _)| time).chain([fact.changed]).collect();
        times.retain(|&time| time > fact.born);
        times.sort_unstable();
        times.dedup();
        let ty = heap.type_of(fact.record);
        let change = |time: Stamp| {
            let deaf = || heard.iter().filter(move |&&(last, _)| last < time).map(|&(_, listens)| listens);
            let fields = heap.schema()[ty].field_ids().filter(|_| ty != TypeId::WRAPPER);
            let fields = fields.filter(|&field| !deaf().any(|listens| listens.contains(field)));
            SavedChange { time, fields: deaf().next().map(|_| fields.map(|field| field.index()).collect()) }
        };
        times.into_iter().map(change).collect()
    }

    fn saved_rules(&self, network: &Network, capture: &Capture<'_>) -> Vec<SavedRule> {
        let graph = &self.graph;
        let mut kept = BTreeMap::<BranchId, Vec<SavedMatch>>::new();
        for (branch, leaf) in graph.leaves() {
            for tuple in graph.resting(graph.segments[leaf].last) {
                kept.entry(branch).or_default().push(self.saved_match(tuple, capture));
            }
        }
        // Sorted, so that the bytes do not depend on where the tuples happen to lie.
        let fired = graph.supporters().filter(|&(tuple, ..)| !graph.tuples[tuple].passing);
        let mut fired: Vec<_> = fired.map(|(tuple, branch, _)| (branch, self.saved_match(tuple, capture))).collect();
        fired.retain(|(_, saved)| !saved.supports.is_empty());
        fired.sort_by(|(_, a), (_, b)| a.parts.cmp(&b.parts));
        fired.into_iter().for_each(|(branch, saved)| kept.entry(branch).or_default().push(saved));

        let leaves: BTreeMap<_, _> = graph.leaves().collect();
        let mut saved_branch = |branch| {
            let lingering = self.logical_numbers(&graph.segments[*leaves.get(&branch)?].lost);
            let matches = kept.remove(&branch).unwrap_or_default();
            let (place, outline) = outline(network, branch);
            (matches.len() + lingering.len() > 0).then_some(SavedBranch { place, outline, matches, lingering })
        };
        let enabled = network.program.rules.iter().zip(&network.rules).filter(|(rule, _)| rule.attributes.enabled);
        enabled
            .map(|(rule, plan)| SavedRule {
                name: rule.name.clone(),
                branches: plan.branches.clone().map(BranchId).filter_map(&mut saved_branch).collect(),
            })
            .collect()
    }

    fn saved_match(&self, id: TupleId, capture: &Capture<'_>) -> SavedMatch {
        let tuple = &self.graph.tuples[id];
        let supports = tuple.note::<SupportId>().map(|support| self.logical_numbers(&self.graph.supports[support]));
        let parts = self.parts(id, |value| capture.place(value));
        SavedMatch { parts, waiting: tuple.passing, supports: supports.unwrap_or_default() }
    }

    /// Leaves out the facts that have been deleted or stated since they got their support.
    fn logical_numbers(&self, keys: &[FactKey]) -> Vec<u64> {
        keys.iter().filter(|&&key| self.facts.is_logical(key)).map(|&key| self.facts.table[key].born).collect()
    }
}
