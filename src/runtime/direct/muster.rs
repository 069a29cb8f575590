//! A session that has had few facts since it was last empty, as one that serves a request has.
//!
//! Most of its facts would go into many stores that no branch ever reads. So they are only logged in the layers of the
//! roster, and every branch is *dormant* until each of its patterns has had a fact. It is then *roused*: its stores are
//! *attached*, which fills them from the logs and keeps them filled, and it goes on like any other.
//!
//! A store that is not attached holds no living version. Whatever still listens to it from earlier days is dormant.

use super::list::Living;
use super::versions::{NONE, Renumbering, VersionId};
use super::{ABSENT, BranchRef, Direct, plan_of};
use crate::network::direct::{Classes, Shape, each};
use crate::network::{BranchId, Network, Roster, Seats};
use crate::pattern::PatternId;
use crate::runtime::graph::{Agenda, Graph};
use crate::value::{Heap, RecordId, TypeId};

#[derive(Default)]
pub(super) struct Muster {
    is_on: bool,
    /// Whether a layer has had a fact since the roll was last called.
    pub(super) has_news: bool,
    /// Counts the times that it has begun, so that stores can tell whether they are attached.
    round: u64,
    versions: u32,
    /// By layer.
    layers: Vec<Attendance>,
    /// By panel.
    dormant: Vec<Seats>,
}

#[derive(Default)]
struct Attendance {
    /// The seats that have had a fact, and those that have no pattern here.
    served: Seats,
    /// For each attached store, the one seat through which it is filled.
    attached: Seats,
    /// Those of the fact at hand, if the trees have found them.
    found: Seats,
    log: Vec<(VersionId, Seats)>,
}

impl Muster {
    fn begin(&mut self, roster: &Roster) {
        (self.is_on, self.round, self.versions) = (true, self.round + 1, 0);
        self.layers.resize_with(roster.layers.len(), Attendance::default);
        for (attendance, layer) in self.layers.iter_mut().zip(&roster.layers) {
            (attendance.served, attendance.attached) = (!layer.taken, Seats::default());
            attendance.log.clear();
        }
        self.dormant.clear();
        self.dormant.extend(roster.panels.iter().map(|panel| panel.taken));
    }

    pub(super) fn renumber(&mut self, living: Living<'_>, renumbering: &Renumbering) {
        for attendance in self.layers.iter_mut().filter(|_| self.is_on) {
            attendance.log.retain(|&(id, _)| living.has(id));
            attendance.log.iter_mut().for_each(|(id, _)| *id = renumbering.of(*id));
        }
    }
}

impl Direct {
    /// The roster, if the next version is to go by it.
    #[inline(always)]
    pub(in crate::runtime) fn roster<'a>(&mut self, network: &'a Network, agenda: &mut Agenda) -> Option<&'a Roster> {
        let roster = network.roster.as_ref()?;
        if self.versions.are_all_dead() && !self.has_handed_over {
            self.muster.begin(roster);
        } else if self.muster.is_on && self.muster.versions >= network.tuning.small_session {
            self.end_muster(network, agenda);
        }
        self.muster.is_on.then_some(roster)
    }

    /// Does what [`Direct::enter`] does. Without `patterns`, the layers sift the fact.
    #[inline(always)]
    pub(in crate::runtime) fn enrol(
        &mut self,
        roster: &Roster,
        (graph, heap): (&mut Graph, &Heap),
        (record, ty, shape): (RecordId, TypeId, &Shape),
        patterns: Option<&[PatternId]>,
        hearing: Classes,
    ) -> VersionId {
        for &(layer, seat) in patterns.unwrap_or_default().iter().flat_map(|pattern| &roster.seats[pattern.index()]) {
            self.muster.layers[layer as usize].found.add(seat);
        }
        let (id, alive, mut is_wanted) = (self.versions.vacancy(), hearing & shape.all_classes(), false);
        for &number in &roster.entrances[ty.index()].layers {
            let (layer, attendance) = (&roster.layers[number as usize], &mut self.muster.layers[number as usize]);
            let seats =
                if patterns.is_some() { std::mem::take(&mut attendance.found) } else { layer.sift(heap, record) };
            if seats.is_empty() || alive == 0 {
                continue;
            }
            (attendance.served, is_wanted) = (attendance.served | seats, true);
            attendance.log.push((id, seats));
            let mut attached = seats & attendance.attached;
            while let Some(seat) = attached.pop() {
                let store = self.store_places[layer.stores[usize::from(seat)].0 as usize] as usize;
                if self.stores[store].class & alive != 0 {
                    self.stores[store].shelf.push(id, self.versions.floor);
                    self.alert::<false>(&mut graph.agenda, store);
                }
            }
        }
        if !is_wanted {
            return NONE;
        }
        (self.muster.has_news, self.muster.versions) = (true, self.muster.versions + 1);
        self.tidiness += Self::BIRTH;
        self.versions.add(heap, record, &shape.columns, graph.clock, alive);
        id
    }

    /// Rouses the dormant branches that have had a fact for each pattern.
    #[inline(never)]
    pub(super) fn call_the_roll(&mut self, network: &Network, agenda: &mut Agenda) {
        self.muster.has_news = false;
        for (number, panel) in network.roster.iter().flat_map(|roster| &roster.panels).enumerate() {
            let Muster { layers, dormant, .. } = &mut self.muster;
            let mut ready = panel.needed.iter().fold(dormant[number], |ready, &l| ready & layers[l as usize].served);
            dormant[number] = dormant[number] ^ ready;
            while let Some(seat) = ready.pop() {
                let (branch, layers) = &panel.members[usize::from(seat)];
                self.rouse(network, agenda, *branch, layers, seat);
            }
        }
    }

    #[inline(always)]
    fn rouse(&mut self, network: &Network, agenda: &mut Agenda, id: BranchId, layers: &[u32], seat: u8) {
        if self.branch_places[id.0 as usize] == ABSENT {
            self.make_branch(network, id);
        }
        let (state, plan) = (BranchRef(self.branch_places[id.0 as usize]), plan_of(network, id));
        let branch = &mut self.branches[state.0 as usize];
        branch.forget_matches();
        (branch.dirty, branch.missed) = (true, plan.fact_places | plan.inner_places);
        agenda.enqueue(branch.turn);
        let stores = branch.stores;
        for (&store, &layer) in stores.iter().zip(layers) {
            self.attach(store, layer as usize, seat);
        }
        // A gate may be asleep on one of those.
        each(plan.gated_places).for_each(|place| self.alert::<false>(agenda, stores[place] as usize));
    }

    #[inline(always)]
    fn attach(&mut self, store: u32, layer: usize, seat: u8) {
        let (store, attendance) = (&mut self.stores[store as usize], &mut self.muster.layers[layer]);
        if std::mem::replace(&mut store.attached_in, self.muster.round) != self.muster.round {
            attendance.attached.add(seat);
            store.tied = NONE;
            let living = Living { words: self.versions.words(), class: store.class };
            store.shelf.refill(attendance.log.iter().map(|(id, seats)| (*id, seats.has(seat) & living.has(*id))));
        }
    }

    /// Fills every store, and leaves the branches to watch for facts themselves. [`Direct::wake_sleepers`] must follow.
    #[cold]
    pub(in crate::runtime) fn end_muster(&mut self, network: &Network, agenda: &mut Agenda) {
        let Some(roster) = network.roster.as_ref().filter(|_| std::mem::take(&mut self.muster.is_on)) else { return };
        self.muster.has_news = false;
        for (number, layer) in roster.layers.iter().enumerate() {
            let mut served = self.muster.layers[number].served & layer.taken;
            while let Some(seat) = served.pop() {
                let store = self.add_watchers(network, layer.stores[usize::from(seat)]);
                self.attach(store as u32, number, seat);
                self.alert::<false>(agenda, store);
            }
        }
    }
}
