//! The matches of a direct branch, as the agenda and the application see them.

use super::batch::new_level;
use super::index::Bucket;
use super::list::Living;
use super::versions::{NONE, VersionId, record_and_classes};
use super::{ABSENT, BranchRef, Direct, plan_of};
use crate::eval::Machine;
use crate::network::direct::{Check, DirectPlan, MOST_SLOTS, Place, Step, StoreId};
use crate::network::{BranchId, Network};
use crate::runtime::graph::{Stamp, Supported};
use crate::value::{FactKey, Fault, RecordId, Value};

/// What a branch leaves to its nodes. Each match is given by its facts.
#[derive(Default)]
pub(in crate::runtime) struct Remains {
    /// In order. Those that hold no more are among them.
    pub(in crate::runtime) waiting: Vec<Vec<RecordId>>,
    pub(in crate::runtime) supports: Vec<(Vec<RecordId>, Supported)>,
    pub(in crate::runtime) lost: Vec<FactKey>,
}

impl Direct {
    #[inline(always)]
    fn all_live(&self, plan: &DirectPlan, versions: &[VersionId]) -> bool {
        let words = self.versions.words();
        versions.iter().zip(&plan.places).all(|(&id, place)| Living { words, class: place.class }.has(id))
    }

    /// Puts the first waiting match of a clean branch into the slots, and says whether there is one.
    #[inline(always)]
    pub(in crate::runtime) fn fill_first(
        &mut self,
        machine: &mut Machine,
        id: BranchRef,
        plan: &DirectPlan,
    ) -> Result<bool, Fault> {
        loop {
            let waiting = &mut self.branches[id.0 as usize].waiting;
            if waiting.is_empty() {
                return Ok(false);
            }
            let (slots, words, mut is_alive) = (machine.match_slots(), self.versions.words(), true);
            let places = plan.own_places.iter().zip(&mut self.frame);
            for (&version, (&(variable, class), slot)) in waiting.versions[waiting.head..].iter().zip(places) {
                let (record, classes) = record_and_classes(words, version);
                (*slot, slots[variable.index()]) = (version, Value::Record(record));
                is_alive &= classes & class != 0;
            }
            let is_sure = waiting.head >= waiting.doubted && plan.totals.is_empty();
            if is_alive && (is_sure || self.screen_first(machine, id, plan)?) {
                return Ok(true);
            }
            self.dismiss_first(id, plan);
        }
    }

    /// Reads the facts of the next few waiting matches. In a tight loop the processor waits for many at once, where the
    /// firings would wait for each in turn.
    #[inline(never)]
    pub(in crate::runtime) fn warm_up(&self, id: BranchRef, count: usize, mut read: impl FnMut(RecordId)) {
        let waiting = &self.branches[id.0 as usize].waiting;
        let next = waiting.versions[waiting.head..].iter().take(count);
        next.filter(|&&id| self.versions.classes(id) != 0).for_each(|&id| read(self.versions.record(id)));
    }

    /// Whether the first facts of the next few waiting matches are too far apart for the processor to foresee.
    #[inline(always)]
    pub(in crate::runtime) fn lie_far_apart(&self, id: BranchRef, count: usize) -> bool {
        const FAR: u32 = 1 << 12;
        let waiting = &self.branches[id.0 as usize].waiting;
        waiting
            .versions
            .get(waiting.head + count)
            .is_some_and(|last| last.abs_diff(waiting.versions[waiting.head]) > FAR)
    }

    /// Does what [`Direct::warm_up`] does for the entries of large indexes that screening them will read.
    #[inline(never)]
    pub(in crate::runtime) fn warm_up_screen(&mut self, id: BranchRef, plan: &DirectPlan, count: usize) {
        let branch = &self.branches[id.0 as usize];
        let next = &branch.waiting.versions[branch.waiting.head..];
        for step in &plan.screen {
            let Step::Exists(lookup, _) = step else { return };
            let shelf = &mut branch.store(&mut self.stores, lookup.place.into()).shelf;
            if shelf.has_large_index(lookup) {
                let mut level = self.scratch.levels.pop().unwrap_or_else(new_level);
                let living = Living { words: self.versions.words(), class: lookup.class };
                level.frames.load(&next[..next.len().min(count * plan.facts)], plan.facts);
                shelf.probe_all(lookup, living, &mut level.frames, &mut level.buckets);
                self.scratch.levels.push(level);
            }
        }
    }

    /// Whether the match in the frame holds, if that takes no more than looking up single facts.
    #[inline(never)]
    fn glance(&mut self, id: BranchRef, screen: &[Step]) -> Option<bool> {
        let (branch, words) = (&self.branches[id.0 as usize], self.versions.words());
        for step in screen {
            let Step::Exists(lookup, wanted) = step else { return None };
            let living = Living { words, class: lookup.class };
            let candidates =
                branch.store(&mut self.stores, lookup.place.into()).shelf.probe(lookup, living, &self.frame);
            let exists = match candidates.bucket {
                Bucket::Empty => false,
                Bucket::One(id) => {
                    self.frame[usize::from(lookup.slot) % MOST_SLOTS] = id;
                    living.has(id) && Check::all(candidates.checks(lookup), words, &self.frame)
                }
                Bucket::List(_) => return None,
            };
            if exists != *wanted {
                return Some(false);
            }
        }
        Some(true)
    }

    /// Whether the first waiting match still holds. If so, puts its totals into their slots.
    #[inline(always)]
    fn screen_first(&mut self, machine: &mut Machine, id: BranchRef, plan: &DirectPlan) -> Result<bool, Fault> {
        let waiting = &self.branches[id.0 as usize].waiting;
        if waiting.is_void(waiting.head, plan.facts) {
            return Ok(false);
        }
        let glanced = if plan.totals.is_empty() { self.glance(id, &plan.screen) } else { None };
        glanced.map_or_else(|| self.screen_in_full(machine, id, plan), Ok)
    }

    #[inline(never)]
    fn screen_in_full(&mut self, machine: &mut Machine, id: BranchRef, plan: &DirectPlan) -> Result<bool, Fault> {
        let branch = &mut self.branches[id.0 as usize];
        let mut search = branch.search(plan, machine, &mut self.versions, &mut self.stores, &mut self.scratch);
        let holds = search.holds(&plan.screen, &mut self.frame)?;
        search.pay()?;
        branch.debt += search.paid.saturating_sub(plan.patience);
        for total in plan.totals.iter().filter(|_| holds) {
            let words = &self.versions.words()[self.frame[usize::from(total.slot)] as usize..];
            let value = match words[total.column as usize] {
                _ if total.is_extreme && words[0] == 0 => Value::Null,
                word if total.is_long => Value::Long(word),
                word => Value::Int(word as i32),
            };
            machine.set_slot(total.variable, value);
        }
        Ok(holds)
    }

    /// Takes the first waiting match off the agenda.
    #[inline(always)]
    pub(in crate::runtime) fn dismiss_first(&mut self, id: BranchRef, plan: &DirectPlan) {
        self.branches[id.0 as usize].waiting.advance(plan.facts);
    }

    /// What the branch's dead matches support.
    #[inline(always)]
    pub(in crate::runtime) fn lost(&mut self, id: BranchRef) -> &mut Vec<FactKey> {
        &mut self.branches[id.0 as usize].lost
    }

    fn records(&self, versions: &[VersionId]) -> Vec<RecordId> {
        versions.iter().map(|&id| self.versions.record(id)).collect()
    }

    /// Whether the branch has changes that it has not seen, or may have a match waiting.
    pub(in crate::runtime) fn awaits_its_turn(&self, network: &Network, id: BranchRef) -> bool {
        let (branch, plan) = (&self.branches[id.0 as usize], plan_of(network, self.branches[id.0 as usize].plan));
        let mut waiting = branch.waiting.versions[branch.waiting.head..].chunks_exact(plan.facts);
        branch.dirty || waiting.any(|versions| self.all_live(plan, versions))
    }

    /// The branch and the facts of each match that supports a fact.
    pub(in crate::runtime) fn supporters(&self, fact: FactKey) -> impl Iterator<Item = (BranchId, Vec<RecordId>)> {
        let supports = self.supports.slots().map(|(_, support)| support).filter(move |s| s.facts.contains(&fact));
        supports.map(|support| (self.branches[support.branch.0 as usize].plan, self.records(&support.versions)))
    }

    /// The living facts of a store, oldest first, each with the last change that the store has heard of.
    pub(in crate::runtime) fn contents(&self, network: &Network, store: StoreId) -> Vec<(RecordId, Stamp)> {
        let living = Living { words: self.versions.words(), class: network.stores.plans[store.0 as usize].class };
        let store = self.store_places.get(store.0 as usize).and_then(|&place| self.stores.get(place as usize));
        let log = store.map_or(&[][..], |store| &store.shelf.log);
        log.iter()
            .filter(|&&id| living.has(id))
            .map(|&id| (self.versions.record(id), self.versions.stamp(id)))
            .collect()
    }

    /// Gives up a branch that is up to date.
    pub(in crate::runtime) fn hand_over(&mut self, network: &Network, id: BranchRef) -> Remains {
        let (plan, words) = (plan_of(network, self.branches[id.0 as usize].plan), self.versions.words());
        let lives = |(&id, place): (&VersionId, &Place)| Living { words, class: place.class }.has(id);
        let branch = &mut self.branches[id.0 as usize];
        (branch.dirty, branch.seen, self.has_handed_over) = (true, NONE, true);
        self.branch_places[branch.plan.0 as usize] = ABSENT;
        self.handed_over.push(branch.plan);
        branch.renewed.clear();
        let (mut waiting, lost) = (std::mem::take(&mut branch.waiting), std::mem::take(&mut branch.lost));
        waiting.rewrite(plan.facts, |versions| versions.iter().zip(&plan.places).all(lives));
        let waiting = waiting.versions.chunks_exact(plan.facts).map(|versions| self.records(versions)).collect();
        let own = self.supports.slots().filter(|(_, support)| support.branch == id && !support.versions.is_empty());
        let mut supports = Vec::new();
        for support in own.map(|(support, _)| support).collect::<Vec<_>>() {
            let versions = std::mem::take(&mut self.supports[support].versions);
            supports.push((self.records(&versions), std::mem::take(&mut self.supports[support].facts)));
            self.supports.free(support);
        }
        Remains { waiting, supports, lost }
    }

    /// Whether a branch with a direct plan is matched by its nodes.
    pub(in crate::runtime) fn is_handed_over(&self, branch: BranchId) -> bool {
        self.is_retired || self.handed_over.contains(&branch)
    }
}
