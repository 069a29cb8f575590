//! Bringing a branch up to date: from the versions that have come and gone to its new matches.

use std::convert::Infallible;

use super::list::Living;
use super::search::{Aim, Search};
use super::versions::{Holder, NONE, VersionId};
use super::waiting::{self, frame_of};
use super::{Branch, BranchRef, Direct, plan_of};
use crate::eval::Machine;
use crate::network::Network;
use crate::network::direct::{DirectPlan, MOST_SLOTS, Place, Slots};
use crate::runtime::graph::Graph;
use crate::runtime::propagate::Admission;
use crate::value::Fault;

/// What came of reaching a branch.
#[derive(Clone, Copy, Default)]
pub(in crate::runtime) struct Reached {
    /// Over all the new matches.
    pub(in crate::runtime) versions_queued: usize,
    /// Whether its nodes would do better.
    pub(in crate::runtime) is_in_debt: bool,
}

/// How the stores of a match's own facts stand.
enum Supply {
    /// This place has no fact.
    Empty(usize),
    /// This one has no old fact, so every match is new.
    Fresh(usize),
    Mixed,
}

fn each(mut slots: Slots) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (slots != 0).then(|| slots.trailing_zeros() as usize)?;
        slots &= slots - 1;
        Some(slot)
    })
}

impl Direct {
    #[inline(always)]
    pub(in crate::runtime) fn reach(
        &mut self,
        network: &Network,
        graph: &mut Graph,
        machine: &mut Machine,
        id: BranchRef,
        admission: Admission,
    ) -> Result<Reached, Fault> {
        self.branches[id].dirty = false;
        let plan = plan_of(network, self.branches[id].plan);
        match self.supply(plan, id) {
            Supply::Empty(place) => {
                self.sleep(id, place);
                Ok(Reached::default())
            }
            Supply::Fresh(place) => self.update(network, graph, machine, id, Some(place), admission),
            Supply::Mixed => self.update(network, graph, machine, id, None, admission),
        }
    }

    #[inline(always)]
    fn supply(&mut self, plan: &DirectPlan, id: BranchRef) -> Supply {
        let (branch, mut supply, mut fewest) = (&self.branches[id], Supply::Mixed, usize::MAX);
        // It is best to sleep on the place that is most often empty, so that one is looked at first.
        for place in (plan.watched..plan.facts).chain(0..plan.watched) {
            let living = Living { words: self.versions.words(), class: plan.places[place].class };
            let log = self.stores.of(&branch.stores, place).shelf.tidy(living, self.versions.deaths);
            match log.first() {
                None => return Supply::Empty(place),
                Some(&oldest) if oldest > branch.seen && log.len() < fewest => {
                    (supply, fewest) = (Supply::Fresh(place), log.len());
                }
                Some(_) => {}
            }
        }
        supply
    }

    /// Forgets all matches, since they have lost a fact, and listens only to the place that is empty.
    #[inline(always)]
    fn sleep(&mut self, id: BranchRef, place: usize) {
        let branch = &mut self.branches[id];
        if std::mem::replace(&mut branch.seen, NONE) != NONE {
            branch.waiting.clear();
            branch.forget_departures();
        }
        if branch.listening >> place & 1 == 0 {
            branch.listening |= 1 << place;
            self.stores.of(&branch.stores, place).listeners.push((id, place as u8));
        }
    }

    #[inline(never)]
    fn update(
        &mut self,
        network: &Network,
        graph: &mut Graph,
        machine: &mut Machine,
        id: BranchRef,
        fresh: Option<usize>,
        admission: Admission,
    ) -> Result<Reached, Fault> {
        let plan = plan_of(network, self.branches[id].plan);
        let touched = self.listen(plan, id);
        let branch = &mut self.branches[id];
        if fresh.is_some() && admission == Admission::Open {
            branch.waiting.clear();
        }
        let (start, seen) = (branch.waiting.versions.len(), branch.seen);
        if touched & !plan.fact_places() != 0 || branch.has_departures {
            branch.waiting.doubted = start;
        }
        let mut is_in_debt = false;
        if let [place] = &plan.places[..]
            && place.route.is_empty()
        {
            let living = Living { words: self.versions.words(), class: place.class };
            let new = self.stores.of(&branch.stores, 0).shelf.since(seen);
            new.iter().filter(|&&id| living.has(id)).for_each(|&id| branch.waiting.versions.push(id));
            machine.burn(new.len() as u64)?;
        } else {
            is_in_debt = self.find_matches(network, machine, id, fresh, touched)?;
        }
        if !self.branches[id].doubtful.is_empty() {
            self.settle_doubts(network, graph, id, start);
        }
        if admission == Admission::Closed {
            is_in_debt |= self.keep_only_waiting(network, id, start);
        }
        let branch = &mut self.branches[id];
        let added = branch.waiting.versions.len() - start;
        branch.waiting.admit(start, plan.facts, seen);
        branch.seen = self.versions.newest();
        branch.forget_departures();
        self.longest_queue = self.longest_queue.max(start + added);
        self.mentions += added * size_of::<VersionId>();
        Ok(Reached { versions_queued: added, is_in_debt })
    }

    /// Has the branch told of the next change at each place, and returns those that may have had a new fact.
    #[inline(always)]
    fn listen(&mut self, plan: &DirectPlan, id: BranchRef) -> Slots {
        let branch = &mut self.branches[id];
        let touched = plan.all_places() & !std::mem::replace(&mut branch.listening, plan.all_places());
        for place in each(touched) {
            self.stores.of(&branch.stores, place).listeners.push((id, place as u8));
        }
        for place in each((touched | !branch.mourning) & plan.all_places() & !plan.fact_places()) {
            let (class, holder) = (plan.places[place].class, branch.stores[place].map(Holder::Store));
            let store = self.stores.of(&branch.stores, place);
            if branch.mourning >> place & 1 == 0 {
                branch.mourning |= 1 << place;
                store.mourners.push((id, place as u8));
            }
            for (&version, holder) in store.shelf.since(store.tied).iter().zip(holder.iter().cycle()) {
                self.versions.tie(version, class, *holder);
            }
            store.tied = self.versions.newest();
        }
        touched
    }

    /// A search for the branch's matches, which adds them to the waiting ones.
    #[inline(always)]
    pub(super) fn search<'a>(
        &'a mut self,
        network: &'a Network,
        machine: &'a mut Machine,
        id: BranchRef,
    ) -> Search<'a> {
        let branch = &mut self.branches[id];
        Search {
            network,
            machine,
            versions: &mut self.versions,
            all_stores: &mut self.stores,
            stores: &branch.stores,
            departed: &mut branch.departed,
            facts: plan_of(network, branch.plan).facts,
            seen: branch.seen,
            old: 0,
            found: &mut branch.waiting.versions,
            candidates: &mut self.candidates,
            visits: 0,
            paid: 0,
        }
    }

    /// Adds the new matches in order, and says whether the branch is too deep in debt.
    #[inline(always)]
    fn find_matches(
        &mut self,
        network: &Network,
        machine: &mut Machine,
        id: BranchRef,
        fresh: Option<usize>,
        touched: Slots,
    ) -> Result<bool, Fault> {
        let (branch, patience) = (&self.branches[id], network.tuning.patience as usize);
        let (plan, start, has_departures) =
            (plan_of(network, branch.plan), branch.waiting.versions.len(), branch.has_departures);
        let account = Account { debt: branch.debt, patience, ceiling: self.debt_ceiling(patience), start };
        let mut seeds = std::mem::take(&mut self.seeds);
        let mut sowing =
            Sowing { search: self.search(network, machine, id), plan, seeds: &mut seeds, sown: 0, account };
        let mut is_complete = true;
        match fresh {
            Some(place) => sowing.everything(place)?,
            None => {
                is_complete = sowing.changes(touched, has_departures)?;
                if !is_complete {
                    sowing.start_afresh()?;
                }
            }
        }
        sowing.search.pay()?;
        let debt = sowing.debt();
        let is_in_debt = !is_complete || debt > sowing.account.ceiling;
        (self.seeds, self.branches[id].debt) = (seeds, debt);
        Ok(is_in_debt)
    }

    /// Building nodes costs something for each fact, so the debt must be worth that.
    #[inline(always)]
    fn debt_ceiling(&self, patience: usize) -> usize {
        patience * (patience + self.versions.words().len() / 64) / 4
    }

    /// Under `no-loop`, drops the new matches that are not newer versions of waiting ones.
    fn keep_only_waiting(&mut self, network: &Network, id: BranchRef, start: usize) -> bool {
        let (patience, ceiling) =
            (network.tuning.patience as usize, self.debt_ceiling(network.tuning.patience as usize));
        let branch = &mut self.branches[id];
        let batch = if start > branch.waiting.head { branch.waiting.versions.split_off(start) } else { Vec::new() };
        branch.waiting.versions.truncate(start);
        let plan = plan_of(network, branch.plan);
        self.replaced.sort_unstable_by_key(|replacement| replacement.successor);
        for versions in batch.chunks_exact(plan.facts) {
            let original = |(&version, place): (&VersionId, &Place)| {
                std::iter::successors(Some(version), |&successor| {
                    let from = self.replaced.partition_point(|replacement| replacement.successor < successor);
                    let mut own = self.replaced[from..].iter().take_while(|r| r.successor == successor);
                    Some(own.find(|replacement| replacement.classes & place.class != 0)?.former)
                })
                .find(|&version| version <= branch.seen)
            };
            let originals: Option<smallvec::SmallVec<[_; 4]>> =
                versions.iter().zip(&plan.places).map(original).collect();
            let (was_waiting, visits) = originals.map_or((false, 0), |originals| branch.waiting.has(&originals, start));
            branch.waiting.versions.extend_from_slice(if was_waiting { versions } else { &[] });
            branch.debt = (branch.debt + visits).saturating_sub(patience);
        }
        branch.debt > ceiling
    }
}

impl Branch {
    #[inline(always)]
    fn forget_departures(&mut self) {
        if std::mem::take(&mut self.has_departures) {
            self.departed.iter_mut().for_each(|shelf| shelf.rewrite(Vec::clear));
        }
    }
}

struct Account {
    /// From earlier searches.
    debt: usize,
    patience: usize,
    ceiling: usize,
    /// Where the new matches start.
    start: usize,
}

/// A search from each of the versions that have come or gone: its *seeds*.
struct Sowing<'a> {
    search: Search<'a>,
    plan: &'a DirectPlan,
    seeds: &'a mut Vec<VersionId>,
    sown: usize,
    account: Account,
}

impl Sowing<'_> {
    #[inline(always)]
    fn debt(&self) -> usize {
        let Account { debt, patience, start, .. } = self.account;
        (debt + self.search.visits).saturating_sub(patience * (self.sown + self.search.found.len() - start))
    }

    /// Adds the living versions of a place that are newer than `seen` to the seeds.
    #[inline(always)]
    fn take_arrivals(&mut self, place: usize, seen: VersionId) {
        let Search { versions, all_stores, stores, .. } = &mut self.search;
        let living = Living { words: versions.words(), class: self.plan.places[place].class };
        let arrivals = all_stores.of(stores, place).shelf.since(seen);
        arrivals.iter().filter(|&&id| living.has(id)).for_each(|&id| self.seeds.push(id));
    }

    /// Follows a place's route from each seed. Gives up, and says so, if the debt passes the ceiling.
    #[inline(always)]
    fn sow(&mut self, place: &Place, ceiling: usize) -> Result<bool, Fault> {
        let mut frame = [NONE; MOST_SLOTS];
        for next in 0..self.seeds.len() {
            frame[usize::from(place.seed) % MOST_SLOTS] = self.seeds[next];
            self.search.follow(&place.route, &mut frame, Aim::Matches)?;
            (self.sown, self.search.visits) = (self.sown + 1, self.search.visits + 1);
            self.search.pay_now_and_then()?;
            if self.search.visits > ceiling && self.debt() > ceiling {
                self.seeds.clear();
                return Ok(false);
            }
        }
        self.seeds.clear();
        Ok(true)
    }

    /// Finds every match there is, from all the facts of one place.
    #[inline(always)]
    fn everything(&mut self, place: usize) -> Result<(), Fault> {
        self.take_arrivals(place, NONE);
        self.sow(&self.plan.places[place], usize::MAX)?;
        waiting::sort(&mut self.search.found[self.account.start..], self.plan.facts);
        Ok(())
    }

    /// Finds the matches that the changes bring about, and says whether it got to the end.
    #[inline(always)]
    fn changes(&mut self, touched: Slots, has_departures: bool) -> Result<bool, Fault> {
        let (plan, seen, start) = (self.plan, self.search.seen, self.account.start);
        if has_departures {
            self.search.departed.iter_mut().for_each(|shelf| shelf.log.sort_unstable());
        }
        for place in each(touched & plan.fact_places()) {
            self.take_arrivals(place, seen);
            if !self.sow(&plan.places[place], self.account.ceiling)? {
                return Ok(false);
            }
            self.search.old |= 1 << place;
        }
        let with_new_facts = self.search.found.len();
        self.search.old = Slots::MAX;
        for place in each(if has_departures { plan.all_places() } else { touched } & !plan.fact_places()) {
            if plan.places[place].helped_by_arrival {
                self.take_arrivals(place, seen);
            }
            if plan.places[place].helped_by_departure && has_departures {
                self.seeds.extend_from_slice(&self.search.departed[place - plan.facts].log);
            }
            if !self.seeds.is_empty() && !self.sow_inner(&plan.places[place])? {
                return Ok(false);
            }
        }
        let may_repeat = self.search.found.len() > with_new_facts + plan.facts;
        waiting::sort(&mut self.search.found[start..], plan.facts);
        if may_repeat {
            let is_first = |this: &[_], kept: &[_]| Ok::<_, Infallible>(!kept[start..].ends_with(this));
            let Ok(()) = waiting::retain(self.search.found, start, plan.facts, is_first);
        }
        Ok(true)
    }

    /// Sows from a place inside `not`, `exists` or `accumulate`.
    #[inline(never)]
    fn sow_inner(&mut self, place: &Place) -> Result<bool, Fault> {
        if let Some(column) = place.telling.filter(|_| self.seeds.len() > 1) {
            let word = |id: &VersionId| self.search.versions.words()[(id + column) as usize];
            self.seeds.sort_unstable_by_key(word);
            self.seeds.dedup_by_key(|id| word(id));
        }
        let start = self.search.found.len();
        let is_complete = self.sow(place, self.account.ceiling)?;
        if is_complete && !place.finds_only_new {
            self.keep_only_new(start)?;
        }
        Ok(is_complete)
    }

    /// Drops the matches from `start` on that held when the branch was last reached.
    fn keep_only_new(&mut self, start: usize) -> Result<(), Fault> {
        let mut found = std::mem::take(self.search.found);
        let result = waiting::retain(&mut found, start, self.plan.facts, |versions, _| {
            self.search.pay_now_and_then()?;
            Ok(versions.iter().any(|&id| id > self.search.seen)
                || !self.search.follow(&self.plan.screen, &mut frame_of(versions), Aim::Before)?)
        });
        *self.search.found = found;
        result
    }

    /// Finds the same matches as [`Sowing::changes`], at the cost of building the branch's nodes from nothing.
    #[cold]
    fn start_afresh(&mut self) -> Result<(), Fault> {
        self.search.found.truncate(self.account.start);
        self.search.old = 0;
        self.everything(0)?;
        self.keep_only_new(self.account.start)
    }
}
