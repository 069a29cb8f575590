//! Facts into stores, and out of them.

use super::store::Store;
use super::versions::{EVER, Holder, NONE, Ties, VersionId};
use super::{Direct, StoreRef};
use crate::network::Network;
use crate::network::direct::Classes;
use crate::pattern::PatternId;
use crate::runtime::graph::{Agenda, Graph};
use crate::value::{Heap, RecordId};

/// A version that has died for some classes, because its fact was modified.
pub(super) struct Replacement {
    pub(super) successor: VersionId,
    pub(super) former: VersionId,
    pub(super) classes: Classes,
}

impl Direct {
    /// Makes a version of a fact for those of the stores of its patterns that hear of it, unless there is none.
    #[inline(always)]
    pub(in crate::runtime) fn enter(
        &mut self,
        network: &Network,
        graph: &mut Graph,
        heap: &Heap,
        record: RecordId,
        patterns: &[PatternId],
        hearing: Classes,
    ) -> VersionId {
        let (id, mut alive) = (self.versions.vacancy(), 0);
        for &pattern in patterns {
            for &(store, class) in network.alpha.outlet(pattern).stores.iter().filter(|store| store.1 & hearing != 0) {
                alive |= class;
                let store = self.stores.get(network, store);
                let state = &mut self.stores.states[store];
                state.shelf.log.push(id);
                if !state.listeners.is_empty() || state.has_watchers {
                    self.alert(network, &mut graph.agenda, store);
                }
            }
        }
        if alive == 0 {
            return NONE;
        }
        self.mentions += patterns.len() * size_of::<VersionId>();
        let columns = &network.stores.shapes[heap.type_of(record).index()].columns;
        self.versions.add(heap, record, columns, graph.clock, alive);
        id
    }

    #[inline]
    fn alert(&mut self, network: &Network, agenda: &mut Agenda, store: StoreRef) {
        if std::mem::take(&mut self.stores.states[store].has_watchers) {
            let watchers = &network.stores.plans[self.stores.states[store].plan.0 as usize].watchers;
            watchers.iter().for_each(|&branch| self.make_branch(network, branch));
        }
        let listeners = &mut self.stores.states[store].listeners;
        for &(branch, place) in listeners.iter() {
            let branch = &mut self.branches[branch];
            branch.listening &= !(1 << place);
            branch.summon(agenda);
        }
        listeners.clear();
    }

    /// Ends a fact's versions, from its newest on.
    #[inline(always)]
    pub(in crate::runtime) fn delete(&mut self, network: &Network, graph: &mut Graph, mut id: VersionId) {
        while id != NONE {
            self.end(network, graph, id, self.versions.classes(id), NONE);
            id = self.versions.earlier(id);
        }
    }

    /// Ends the versions of a modified fact for the classes that hear of it, and returns its newest. `successor` is
    /// what [`Direct::enter`] has made of the change.
    #[inline]
    pub(in crate::runtime) fn replace(
        &mut self,
        network: &Network,
        graph: &mut Graph,
        [mut former, successor]: [VersionId; 2],
        hearing: Classes,
        remember: bool,
    ) -> VersionId {
        let (mut newest, mut last) = (successor, successor);
        while former != NONE {
            let (alive, earlier) = (self.versions.classes(former), self.versions.earlier(former));
            if alive & hearing != 0 {
                self.end(network, graph, former, alive & hearing, successor);
                self.replaced.extend(remember.then_some(Replacement { successor, former, classes: alive & hearing }));
            }
            if alive & !hearing != 0 {
                if last == NONE {
                    newest = former
                } else {
                    self.versions.set_earlier(last, former)
                }
                last = former;
            }
            former = earlier;
        }
        if last != NONE {
            self.versions.set_earlier(last, NONE);
        }
        newest
    }

    pub(in crate::runtime) fn forget_replacements(&mut self) {
        self.replaced.clear();
    }

    #[inline(always)]
    fn end(&mut self, network: &Network, graph: &mut Graph, id: VersionId, classes: Classes, successor: VersionId) {
        debug_assert_eq!(classes & EVER, 0);
        let ties = self.versions.end(id, classes);
        if !ties.is_empty() {
            self.tell_holders(network, graph, ties, [id, successor], classes);
        }
    }

    fn tell_holders(
        &mut self,
        network: &Network,
        graph: &mut Graph,
        mut ties: Ties,
        [id, successor]: [VersionId; 2],
        classes: Classes,
    ) {
        while let Some(tie) = self.versions.next_tie(&mut ties) {
            match tie.holder {
                _ if tie.class & classes == 0 => {}
                Holder::Store(store) => self.mourn(network, &mut graph.agenda, store, id),
                Holder::Support(support, place) => self.undermine(network, graph, support, place, [id, successor]),
            }
        }
    }

    /// Tells the branches that have seen a version in a store that it has died.
    #[inline]
    fn mourn(&mut self, network: &Network, agenda: &mut Agenda, store: StoreRef, id: VersionId) {
        let Store { plan, shelf, mourners, .. } = &mut self.stores.states[store];
        shelf.withdraw(&network.stores.plans[plan.0 as usize].indexes, self.versions.words(), id);
        mourners.retain(|&(branch, place)| {
            let branch = &mut self.branches[branch];
            if branch.seen == NONE {
                branch.mourning &= !(1 << place);
            } else if id <= branch.seen {
                let facts = super::plan_of(network, branch.plan).facts;
                branch.departed[usize::from(place) - facts].log.push(id);
                branch.has_departures = true;
                branch.summon(agenda);
            }
            branch.seen != NONE
        });
    }
}
