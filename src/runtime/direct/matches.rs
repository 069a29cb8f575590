//! The matches of a direct branch, as the agenda and the application see them.

use super::list::Living;
use super::search::Aim;
use super::versions::{NONE, VersionId};
use super::waiting::frame_of;
use super::{BranchRef, Direct, plan_of};
use crate::eval::Machine;
use crate::network::direct::{DirectPlan, Frame, Place, StoreId};
use crate::network::{BranchId, Network};
use crate::runtime::graph::{Graph, Stamp, Supported};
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
        network: &Network,
        machine: &mut Machine,
        id: BranchRef,
    ) -> Result<bool, Fault> {
        let plan = plan_of(network, self.branches[id].plan);
        loop {
            let waiting = &self.branches[id].waiting;
            let Some(versions) = waiting.versions.get(waiting.head..waiting.head + plan.facts) else {
                return Ok(false);
            };
            if self.all_live(plan, versions) {
                for (&version, place) in versions.iter().zip(&plan.places) {
                    machine.set_slot(place.variable, Value::Record(self.versions.record(version)));
                }
                let is_sure = waiting.head >= waiting.doubted && plan.totals.is_empty();
                if is_sure || self.screen_first(network, machine, id)? {
                    return Ok(true);
                }
            }
            self.branches[id].waiting.advance(plan.facts);
        }
    }

    /// Whether the first waiting match still holds. If so, puts its totals into their slots.
    #[inline(never)]
    fn screen_first(&mut self, network: &Network, machine: &mut Machine, id: BranchRef) -> Result<bool, Fault> {
        let (plan, waiting) = (plan_of(network, self.branches[id].plan), &self.branches[id].waiting);
        if waiting.is_void(waiting.head, plan.facts) {
            return Ok(false);
        }
        let mut frame: Frame = frame_of(&waiting.versions[waiting.head..][..plan.facts]);
        let mut search = self.search(network, machine, id);
        let (holds, visits) = (search.follow(&plan.screen, &mut frame, Aim::Now)?, search.visits);
        search.pay()?;
        self.branches[id].debt += visits.saturating_sub(network.tuning.patience as usize);
        for total in plan.totals.iter().filter(|_| holds) {
            let words = &self.versions.words()[frame[usize::from(total.slot)] as usize..];
            let value = match words[total.column as usize] {
                _ if total.is_extreme && words[0] == 0 => Value::Null,
                word if total.is_long => Value::Long(word),
                word => Value::Int(word as i32),
            };
            machine.set_slot(total.variable, value);
        }
        Ok(holds)
    }

    /// Takes the first waiting match off the agenda. If it has fired logically, gives it the facts that it supports.
    #[inline(always)]
    pub(in crate::runtime) fn dismiss_first(
        &mut self,
        network: &Network,
        graph: &mut Graph,
        id: BranchRef,
        supported: Option<Supported>,
    ) {
        let plan = plan_of(network, self.branches[id].plan);
        if let Some(facts) = supported {
            let waiting = &self.branches[id].waiting;
            let frame = frame_of(&waiting.versions[waiting.head..][..plan.facts]);
            self.support(plan, graph, id, &frame[..plan.facts], facts);
        }
        self.branches[id].waiting.advance(plan.facts);
    }

    /// What the branch's dead matches support.
    #[inline(always)]
    pub(in crate::runtime) fn lost(&mut self, id: BranchRef) -> &mut Vec<FactKey> {
        &mut self.branches[id].lost
    }

    fn records(&self, versions: &[VersionId]) -> Vec<RecordId> {
        versions.iter().map(|&id| self.versions.record(id)).collect()
    }

    /// Whether the branch has changes that it has not seen, or may have a match waiting.
    pub(in crate::runtime) fn awaits_its_turn(&self, network: &Network, id: BranchRef) -> bool {
        let (branch, plan) = (&self.branches[id], plan_of(network, self.branches[id].plan));
        let mut waiting = branch.waiting.versions[branch.waiting.head..].chunks_exact(plan.facts);
        branch.dirty || waiting.any(|versions| self.all_live(plan, versions))
    }

    /// The branch and the facts of each match that supports a fact.
    pub(in crate::runtime) fn supporters(&self, fact: FactKey) -> impl Iterator<Item = (BranchId, Vec<RecordId>)> {
        let supports = self.supports.slots().map(|(_, support)| support).filter(move |s| s.facts.contains(&fact));
        supports.map(|support| (self.branches[support.branch].plan, self.records(&support.versions)))
    }

    /// The living facts of a store, oldest first, each with the last change that the store has heard of.
    pub(in crate::runtime) fn contents(&self, network: &Network, store: StoreId) -> Vec<(RecordId, Stamp)> {
        let living = Living { words: self.versions.words(), class: network.stores.plans[store.0 as usize].class };
        let log = self.stores.refs.get(store.0).map_or(&[][..], |store| &self.stores.states[store].shelf.log);
        log.iter()
            .filter(|&&id| living.has(id))
            .map(|&id| (self.versions.record(id), self.versions.stamp(id)))
            .collect()
    }

    /// Gives up a branch that is up to date.
    pub(in crate::runtime) fn hand_over(&mut self, network: &Network, id: BranchRef) -> Remains {
        let (plan, words) = (plan_of(network, self.branches[id].plan), self.versions.words());
        let lives = |(&id, place): (&VersionId, &Place)| Living { words, class: place.class }.has(id);
        let branch = &mut self.branches[id];
        (branch.handed_over, branch.seen, self.has_handed_over) = (true, NONE, true);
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
        self.is_retired || self.branch_refs.get(branch.0).is_some_and(|branch| self.branches[branch].handed_over)
    }
}
