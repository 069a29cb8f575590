//! Telling the network of changes to facts: versions for the stores, and entries for the memories.

use super::direct::{Direct, NONE, VersionId};
use super::engine::State;
use super::facts::Change;
use super::graph::{EntryId, Stamp};
use super::propagate::Propagation;
use crate::network::direct::Classes;
use crate::network::{Intake, Network, Roster};
use crate::pattern::FieldMask;
use crate::value::{FactKey, Fault, RecordId, TypeId};

/// A fact that is new or has changed.
#[derive(Clone, Copy)]
struct Arrival<'a> {
    record: RecordId,
    ty: TypeId,
    intake: &'a Intake,
    /// Absent if it is new.
    changed: Option<&'a FieldMask>,
    hearing: Classes,
}

impl<'a> Arrival<'a> {
    #[inline(always)]
    fn new(network: &'a Network, record: RecordId, ty: TypeId) -> Self {
        Self { record, ty, intake: network.alpha.intake(ty), changed: None, hearing: Classes::MAX }
    }
}

impl State {
    /// Under `no-loop` it must be `remembered` which versions the changes replace.
    #[inline(always)]
    pub(super) fn apply_changes(&mut self, network: &Network, remembered: bool) -> Result<(), Fault> {
        if self.facts.changes.len() > 1 {
            self.reverse_changes();
        }
        // Mostly there is one. If its code were inside the loop, the compiler would first load all that any might need.
        while let Some(change) = self.facts.changes.pop() {
            match change {
                Change::Insert(key) => self.apply_insert(network, key)?,
                Change::Modify(key, stamp, fields) => self.apply_modify(network, key, stamp, &fields, remembered)?,
                Change::Delete(_, first, version) => self.apply_delete(network, first, version),
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn reverse_changes(&mut self) {
        self.facts.changes.reverse();
    }

    #[inline(never)]
    fn apply_delete(&mut self, network: &Network, first: Option<EntryId>, version: VersionId) {
        self.direct.delete(network, &mut self.graph, version);
        first.into_iter().for_each(|first| self.graph.leave_all(first));
    }

    /// Inserts a record that has just been made, and that the action at hand cannot change, nor anything that it refers
    /// to. If no change comes before it and testing it cannot fail, the network need not wait for the action's end.
    #[inline(always)]
    pub(super) fn insert_promptly(&mut self, network: &Network, record: RecordId, ty: TypeId) -> Result<(), Fault> {
        let arrival = Arrival::new(network, record, ty);
        let must_wait =
            !self.facts.changes.is_empty() | self.direct.has_handed_over | network.logical_types[ty.index()];
        if must_wait | !arrival.intake.is_plain() {
            self.insert_later(network, record, ty);
            return Ok(());
        }
        self.graph.clock = self.facts.tick();
        let Self { graph, direct, machine, workspace, .. } = self;
        let version = Parts { direct, nodes: Propagation { network, graph, machine, workspace } }.version(arrival)?;
        let key = self.facts.add_known(&mut self.machine.heap, record, version);
        self.tell_inserted(key);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn insert_later(&mut self, network: &Network, record: RecordId, ty: TypeId) {
        self.state_new_fact(network, record, ty);
    }

    #[inline(never)]
    fn apply_insert(&mut self, network: &Network, key: FactKey) -> Result<(), Fault> {
        let Self { facts, graph, direct, machine, workspace, .. } = self;
        let Some(fact) = facts.table.get_mut(key) else { return Ok(()) };
        let arrival = Arrival::new(network, fact.record, machine.heap.type_of(fact.record));
        graph.clock = fact.born;
        let parts = Parts { direct, nodes: Propagation { network, graph, machine, workspace } };
        fact.newest_version = parts.version(arrival)?;
        if arrival.intake.feeds_nodes || direct.has_handed_over {
            fact.first_entry = Propagation { network, graph, machine, workspace }.insert(fact.record, arrival.intake);
        }
        Ok(())
    }

    #[inline(never)]
    fn apply_modify(
        &mut self,
        network: &Network,
        key: FactKey,
        stamp: Stamp,
        fields: &FieldMask,
        remembered: bool,
    ) -> Result<(), Fault> {
        let Self { facts, graph, direct, machine, workspace, .. } = self;
        let Some(fact) = facts.table.get_mut(key) else { return Ok(()) };
        let ty = machine.heap.type_of(fact.record);
        let hearing = network.stores.shapes[ty.index()].hearing(fields);
        let arrival = Arrival { changed: Some(fields), hearing, ..Arrival::new(network, fact.record, ty) };
        graph.clock = stamp;
        let successor = Parts { direct, nodes: Propagation { network, graph, machine, workspace } }.version(arrival)?;
        fact.newest_version = direct.replace(network, graph, [fact.newest_version, successor], hearing, remembered);
        if arrival.intake.feeds_nodes || direct.has_handed_over {
            let mut propagation = Propagation { network, graph, machine, workspace };
            fact.first_entry = propagation.modify(fact.record, arrival.intake, fact.first_entry, fields);
        }
        Ok(())
    }
}

/// The parts of a session that a fact goes into.
struct Parts<'a> {
    direct: &'a mut Direct,
    nodes: Propagation<'a>,
}

impl Parts<'_> {
    /// Makes the fact's version, if a store wants one. If any memory may want the fact, its patterns are found too.
    #[inline(always)]
    fn version(mut self, arrival: Arrival<'_>) -> Result<VersionId, Fault> {
        let network = self.nodes.network;
        if let Some(roster) = self.direct.roster(network, &mut self.nodes.graph.agenda) {
            return self.enrol(roster, arrival);
        }
        self.classify(arrival)?;
        let Propagation { graph, machine, workspace, .. } = self.nodes;
        if self.direct.is_retired {
            return Ok(NONE);
        }
        let shaped = (arrival.record, &network.stores.shapes[arrival.ty.index()]);
        Ok(self.direct.enter(
            network,
            graph,
            &machine.heap,
            shaped,
            workspace.patterns(arrival.intake),
            arrival.hearing,
        ))
    }

    #[inline(always)]
    fn classify(&mut self, Arrival { record, intake, changed, .. }: Arrival<'_>) -> Result<(), Fault> {
        if intake.certain.is_some() { Ok(()) } else { self.nodes.classify(record, intake, changed) }
    }

    #[inline(never)]
    fn enrol(mut self, roster: &Roster, arrival: Arrival<'_>) -> Result<VersionId, Fault> {
        let Arrival { record, ty, intake, hearing, .. } = arrival;
        let is_sifted = roster.entrances[ty.index()].is_sifted;
        if !is_sifted {
            self.classify(arrival)?;
        }
        let Propagation { network, graph, machine, workspace } = self.nodes;
        let (shape, patterns) = (&network.stores.shapes[ty.index()], (!is_sifted).then(|| workspace.patterns(intake)));
        Ok(self.direct.enrol(roster, (graph, &machine.heap), (record, ty, shape), patterns, hearing))
    }
}
