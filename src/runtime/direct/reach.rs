//! Bringing a branch up to date, or putting it to sleep.

use smallvec::SmallVec;

use super::list::Living;
use super::search::{Scratch, Search};
use super::sowing::{Sowing, ceiling};
use super::store::{Reader, Store};
use super::versions::{Holder, NONE, VersionId, Versions};
use super::{Branch, BranchRef, Direct, plan_of};
use crate::eval::Machine;
use crate::network::Network;
use crate::network::direct::{DirectPlan, MOST_SLOTS, Place, Slots, each};
use crate::runtime::graph::Graph;
use crate::runtime::propagate::Admission;
use crate::value::Fault;

/// How the stores of a match's own facts stand.
enum Supply {
    /// This place has no fact.
    Empty(usize),
    /// This one has no old fact, so every match is new.
    Fresh(usize),
    Mixed,
}

#[inline(always)]
fn reader(branch: BranchRef, place: usize) -> Reader {
    Reader { branch: branch.0, place: place as u16, bit: 1 << place }
}

impl Branch {
    #[inline(always)]
    pub(super) fn store<'s>(&self, stores: &'s mut [Store], place: usize) -> &'s mut Store {
        &mut stores[self.stores[place % MOST_SLOTS] as usize]
    }

    #[inline(always)]
    fn supply(&self, plan: &DirectPlan, stores: &mut [Store], versions: &Versions) -> Supply {
        let (mut supply, mut fewest) = (Supply::Mixed, usize::MAX);
        for &(place, class) in &plan.by_rarity {
            let shelf = &mut self.store(stores, place.into()).shelf;
            match shelf.oldest(Living { words: versions.words(), class }) {
                None => return Supply::Empty(place.into()),
                Some(oldest) if oldest > self.seen && shelf.len() < fewest => {
                    (supply, fewest) = (Supply::Fresh(place.into()), shelf.len());
                }
                Some(_) => {}
            }
        }
        supply
    }

    /// Forgets all matches, since they have lost a fact, and listens only to the place that is empty.
    #[inline(always)]
    pub(super) fn sleep(&mut self, id: BranchRef, stores: &mut [Store], place: usize) {
        self.forget_matches();
        if self.listening >> place & 1 == 0 {
            self.listening |= 1 << place;
            self.store(stores, place).listen(reader(id, place));
        }
    }

    #[inline(always)]
    pub(super) fn forget_matches(&mut self) {
        if std::mem::replace(&mut self.seen, NONE) != NONE {
            self.waiting.clear();
            self.forget_departures();
        }
    }

    #[inline(always)]
    fn forget_departures(&mut self) {
        if std::mem::take(&mut self.has_departures) {
            self.departed.iter_mut().for_each(|shelf| shelf.rewrite(Vec::clear));
        }
    }

    /// Has the branch told of the next change at each place, and returns those that may have had a new fact.
    #[inline(always)]
    pub(super) fn listen(
        &mut self,
        id: BranchRef,
        plan: &DirectPlan,
        stores: &mut [Store],
        versions: &mut Versions,
    ) -> Slots {
        let mut touched = plan.ungated_places & !self.listening;
        self.listening |= touched;
        for place in each(touched) {
            self.store(stores, place).listen(reader(id, place));
        }
        for place in each(plan.gated_places & !self.listening_past_gate) {
            (self.listening_past_gate, touched) = (self.listening_past_gate | 1 << place, touched | 1 << place);
            stores[self.past_gate[place] as usize].listen(reader(id, place));
        }
        touched |= std::mem::take(&mut self.missed);
        for place in each((touched | !self.mourning) & plan.inner_places) {
            let (holder, store) = (Holder::store(self.stores[place % MOST_SLOTS]), self.store(stores, place));
            if self.mourning >> place & 1 == 0 {
                self.mourning |= 1 << place;
                store.mourners.push(Reader { place: (place - plan.facts) as u16, ..reader(id, place) });
            }
            store.shelf.since(store.tied).for_each(|version| versions.tie(version, holder));
            store.tied = versions.newest();
        }
        touched
    }
}

impl Direct {
    /// Works the gates, and puts the sleeping branches that have heard of a fact on the agenda unless they lack another.
    #[inline(always)]
    pub(in crate::runtime) fn wake_sleepers(
        &mut self,
        network: &Network,
        graph: &mut Graph,
        machine: &mut Machine,
    ) -> Result<(), Fault> {
        if self.muster.has_news {
            self.call_the_roll(network, &mut graph.agenda);
        }
        if self.stirred.is_empty() { Ok(()) } else { self.wake_stirred(network, graph, machine) }
    }

    #[inline(never)]
    fn wake_stirred(&mut self, network: &Network, graph: &mut Graph, machine: &mut Machine) -> Result<(), Fault> {
        while let Some(id) = self.stirred.pop() {
            let (branch, floor, words) =
                (&mut self.branches[id.0 as usize], self.versions.floor, self.versions.words());
            if let Some(gate) = branch.gate {
                self.work_gate(network, graph, machine, (id, gate))?;
                continue;
            }
            let stores = &mut self.stores[..];
            let is_empty = |&&(place, class): &&(u8, _)| {
                let shelf = &mut branch.store(stores, place.into()).shelf;
                shelf.is_below(floor) || shelf.oldest(Living { words, class }).is_none()
            };
            match plan_of(network, branch.plan).by_rarity.iter().find(is_empty) {
                Some(&(place, _)) => {
                    branch.dirty = false;
                    branch.sleep(id, stores, place.into());
                }
                None => graph.agenda.enqueue(branch.turn),
            }
        }
        Ok(())
    }

    /// Says whether the branch's nodes would do better.
    #[inline(never)]
    pub(in crate::runtime) fn reach(
        &mut self,
        network: &Network,
        graph: &mut Graph,
        machine: &mut Machine,
        (id, plan): (BranchRef, &DirectPlan),
        admission: Admission,
    ) -> Result<bool, Fault> {
        if plan.gate.is_some() && self.branches[id.0 as usize].past_gate.is_empty() {
            self.man_gates(network, id, plan);
        }
        let Self { branches, stores, versions, scratch, lag, .. } = self;
        let branch = &mut branches[id.0 as usize];
        branch.dirty = false;
        let is_unchanged =
            std::mem::replace(&mut branch.deaths, versions.deaths) == versions.deaths && branch.seen != NONE;
        let fresh = match if is_unchanged { Supply::Mixed } else { branch.supply(plan, stores, versions) } {
            Supply::Empty(place) => {
                branch.sleep(id, stores, place);
                return Ok(false);
            }
            Supply::Fresh(place) => Some(place),
            Supply::Mixed => None,
        };
        let touched = branch.listen(id, plan, stores, versions);
        if fresh.is_some() && admission == Admission::Open {
            branch.waiting.clear();
        }
        let (start, has_departures) = (branch.waiting.versions.len(), branch.has_departures);
        let marks = if branch.gate.is_none() { &lag.marks[..] } else { &[] };
        let newest = marks.last().copied().unwrap_or(versions.newest());
        if touched & plan.inner_places != 0 || has_departures {
            branch.waiting.doubted = start;
        }
        if fresh.is_none() && touched & plan.helped_by_arrival == 0 && !has_departures {
            branch.seen = newest;
            return Ok(false);
        }
        let (debt, patience) = (branch.debt, plan.patience);
        let search = Search { until: newest, ..branch.search(plan, machine, versions, stores, scratch) };
        let mut sowing = Sowing { search, plan, marks, start, sown: 0, debt, patience };
        let mut is_in_debt = false;
        if let Some(place) = fresh {
            sowing.everything(place)?;
        } else if !sowing.changes(touched, has_departures)? {
            sowing.start_afresh()?;
            is_in_debt = true;
        }
        sowing.search.visits += sowing.sown;
        sowing.search.pay()?;
        (is_in_debt, branch.debt) = (is_in_debt || sowing.is_in_debt(), sowing.debt());
        if !branch.doubtful.is_empty() || admission == Admission::Closed {
            is_in_debt |= self.follow_matches(network, graph, id, start, admission);
        }
        let branch = &mut self.branches[id.0 as usize];
        if branch.waiting.versions.len() > start {
            self.versions_queued = branch.waiting.versions.len() - start;
            self.queue_bytes += branch.waiting.admit(start, plan.facts, branch.seen);
        }
        branch.seen = newest;
        branch.forget_departures();
        Ok(is_in_debt)
    }

    /// Sees which of the new matches, from `start` on, carry on old ones. Says whether that has cost too much.
    #[inline(never)]
    fn follow_matches(
        &mut self,
        network: &Network,
        graph: &mut Graph,
        id: BranchRef,
        start: usize,
        admission: Admission,
    ) -> bool {
        self.settle_doubts(graph, id, start);
        admission == Admission::Closed && self.keep_only_waiting(network, id, start)
    }

    /// Under `no-loop`, drops the new matches that are not newer versions of waiting ones.
    fn keep_only_waiting(&mut self, network: &Network, id: BranchRef, start: usize) -> bool {
        let branch = &mut self.branches[id.0 as usize];
        let plan = plan_of(network, branch.plan);
        self.replaced.sort_unstable_by_key(|replacement| replacement.successor);
        let original = |(&version, place): (&VersionId, &Place)| {
            let predecessor = |&successor: &VersionId| {
                let from = self.replaced.partition_point(|replacement| replacement.successor < successor);
                let mut own = self.replaced[from..].iter().take_while(|r| r.successor == successor);
                Some(own.find(|replacement| replacement.classes & place.class != 0)?.former)
            };
            std::iter::successors(Some(version), predecessor).find(|&version| version <= branch.seen)
        };
        let (mut end, last) = (start, if start > branch.waiting.head { branch.waiting.versions.len() } else { start });
        for next in (start..last).step_by(plan.facts) {
            let versions = &branch.waiting.versions[next..next + plan.facts];
            let originals: Option<SmallVec<[_; 4]>> = versions.iter().zip(&plan.places).map(original).collect();
            let (was_waiting, visits) = originals.map_or((false, 0), |originals| branch.waiting.has(&originals, start));
            if was_waiting {
                branch.waiting.versions.copy_within(next..next + plan.facts, end);
                end += plan.facts;
            }
            branch.debt = (branch.debt + visits).saturating_sub(plan.patience);
        }
        branch.waiting.versions.truncate(end);
        branch.debt > ceiling(plan.patience, self.versions.words().len())
    }
}

impl Branch {
    /// A search for the branch's matches, which adds them to the waiting ones.
    #[inline(always)]
    pub(super) fn search<'a>(
        &'a mut self,
        plan: &DirectPlan,
        machine: &'a mut Machine,
        versions: &'a mut Versions,
        all_stores: &'a mut [Store],
        Scratch { pending, levels }: &'a mut Scratch,
    ) -> Search<'a> {
        Search {
            machine,
            words: versions.words_mut(),
            all_stores,
            stores: &self.stores,
            past_gate: &self.past_gate,
            departed: &mut self.departed,
            facts: plan.facts,
            seen: self.seen,
            old: 0,
            found: &mut self.waiting.versions,
            until: VersionId::MAX,
            pending,
            levels,
            paid: 0,
            visits: 0,
        }
    }
}
