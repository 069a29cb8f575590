//! Facts into stores, and out of them.

use super::store::Store;
use super::versions::{Held, NONE, VersionId};
use super::{BranchRef, Direct};
use crate::network::Network;
use crate::network::direct::{Classes, Shape, StoreId};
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
        (record, shape): (RecordId, &Shape),
        patterns: &[PatternId],
        hearing: Classes,
    ) -> VersionId {
        let (id, floor, mut alive) = (self.versions.vacancy(), self.versions.floor, 0);
        for &pattern in patterns {
            let mut target = &network.stores.targets[pattern.index()];
            loop {
                if target.class & hearing != 0 {
                    alive |= target.class;
                    let place = self.store_places[target.store.0 as usize];
                    match self.stores.get_mut(place as usize) {
                        Some(store) if !store.is_heard => store.shelf.push(id, floor),
                        _ => self.enter_and_alert(network, &mut graph.agenda, target.store, id),
                    }
                }
                let Some(next) = &target.next else { break };
                target = next;
            }
        }
        if alive == 0 {
            return NONE;
        }
        self.mentions += patterns.len();
        self.tidiness += Self::BIRTH;
        self.versions.add(heap, record, &shape.columns, graph.clock, alive);
        id
    }

    #[inline(never)]
    fn enter_and_alert(&mut self, network: &Network, agenda: &mut Agenda, plan: StoreId, id: VersionId) {
        let mut place = self.store_places[plan.0 as usize] as usize;
        if self.stores.get(place).is_none_or(|store| store.has_watchers) {
            place = self.add_watchers(network, plan);
        }
        self.stores[place].shelf.push(id, self.versions.floor);
        self.alert::<false>(agenda, place);
    }

    /// Makes the listeners of a store dirty.
    #[inline(always)]
    pub(super) fn alert<const IS_PAST_GATE: bool>(&mut self, agenda: &mut Agenda, store: usize) {
        let store = &mut self.stores[store];
        store.is_heard = store.has_watchers;
        while let Some(reader) = store.listeners.pop() {
            let branch = &mut self.branches[reader.branch as usize];
            *(if IS_PAST_GATE { &mut branch.listening_past_gate } else { &mut branch.listening }) &= !reader.bit;
            if std::mem::replace(&mut branch.dirty, true) {
                continue;
            } else if branch.seen <= self.versions.floor || branch.gate.is_some() {
                self.stirred.push(BranchRef(reader.branch));
            } else {
                agenda.enqueue(branch.turn);
            }
        }
    }

    /// Returns the place of the store's state.
    #[cold]
    pub(super) fn add_watchers(&mut self, network: &Network, plan: StoreId) -> usize {
        let place = self.store_place(network, plan) as usize;
        if std::mem::take(&mut self.stores[place].has_watchers) {
            for &branch in &network.stores.plans[plan.0 as usize].watchers {
                if self.find(branch).is_none() && !self.is_handed_over(branch) {
                    self.make_branch(network, branch);
                }
            }
        }
        place
    }

    /// Ends a fact's versions, from its newest on.
    #[inline(always)]
    pub(in crate::runtime) fn delete(&mut self, network: &Network, graph: &mut Graph, mut id: VersionId) {
        while id != NONE {
            self.end(network, graph, id, self.versions.classes(id), NONE);
            self.count_death();
            id = self.versions.earlier(id);
        }
    }

    /// Ends the versions of a modified fact for the classes that hear of it, and returns its newest. `successor` is
    /// what [`Direct::enter`] has made of the change.
    #[inline(always)]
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
                if remember {
                    self.replaced.push(Replacement { successor, former, classes: alive & hearing });
                }
            }
            if alive & !hearing != 0 {
                if last == NONE {
                    newest = former
                } else {
                    self.versions.set_earlier(last, former)
                }
                last = former;
            } else {
                self.count_death();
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
    fn count_death(&mut self) {
        self.tidiness -= Self::DEATH;
        self.versions.count_death();
    }

    #[inline(always)]
    fn end(&mut self, network: &Network, graph: &mut Graph, id: VersionId, classes: Classes, successor: VersionId) {
        let mut ties = self.versions.end(id, classes);
        while let Some(held) = self.versions.next_tie(&mut ties) {
            match held {
                Held::ByStore(store) => self.mourn(network, &mut graph.agenda, store, id, classes),
                Held::BySupport(support, place) => self.undermine(network, graph, support, place, [id, successor]),
            }
        }
    }

    /// If a version has died for a store's class, tells the branches that have seen it there.
    #[inline(never)]
    fn mourn(&mut self, network: &Network, agenda: &mut Agenda, store: u32, id: VersionId, classes: Classes) {
        let Store { plan, class, shelf, mourners, .. } = &mut self.stores[store as usize];
        if *class & classes == 0 {
            return;
        }
        shelf.withdraw(&network.stores.plans[plan.0 as usize].indexes, self.versions.words(), id);
        let mut next = 0;
        while let Some(&reader) = mourners.get(next) {
            let branch = &mut self.branches[reader.branch as usize];
            if branch.seen == NONE {
                branch.mourning &= !reader.bit;
                mourners.swap_remove(next);
                continue;
            } else if id <= branch.seen {
                branch.departed[usize::from(reader.place)].log.push(id);
                branch.has_departures = true;
                if !std::mem::replace(&mut branch.dirty, true) {
                    agenda.enqueue(branch.turn);
                }
            }
            next += 1;
        }
    }
}
