//! The matches that logical facts rest on. These alone are kept after they have fired.

use smallvec::SmallVec;

use super::versions::{Holder, NONE, VersionId};
use super::waiting::{self, frame_of};
use super::{BranchRef, Direct, SupportRef, plan_of};
use crate::network::Network;
use crate::network::direct::DirectPlan;
use crate::runtime::graph::{Graph, Supported};

pub(super) struct Support {
    pub(super) branch: BranchRef,
    /// Empty once the match is gone. Its ties may outlive it, and find another in its place.
    pub(super) versions: SmallVec<[VersionId; 4]>,
    pub(super) facts: Supported,
    /// Whether it is among its branch's doubtful ones.
    is_doubtful: bool,
}

impl Direct {
    /// Gives a match that has just fired the facts that it has supported, in place of any from an earlier firing.
    #[inline]
    pub(super) fn support(
        &mut self,
        plan: &DirectPlan,
        graph: &mut Graph,
        branch: BranchRef,
        versions: &[VersionId],
        facts: Supported,
    ) {
        let renewed = &mut self.branches[branch].renewed;
        if let Some(former) = if renewed.is_empty() { None } else { renewed.remove(&frame_of(versions)) } {
            graph.unsupported.extend(std::mem::replace(&mut self.supports[former].facts, facts));
        } else if !facts.is_empty() {
            let support = Support { branch, versions: SmallVec::from_slice(versions), facts, is_doubtful: false };
            let support = self.supports.add(support);
            self.tie_support(plan, support);
        }
    }

    #[inline(always)]
    pub(super) fn tie_support(&mut self, plan: &DirectPlan, support: SupportRef) {
        for ((&id, place), number) in self.supports[support].versions.iter().zip(&plan.places).zip(0..) {
            self.versions.tie(id, place.class, Holder::Support(support, number));
        }
    }

    /// Tells a match that one of its versions has died. It lives on if the fact is still in the store.
    #[inline]
    pub(super) fn undermine(
        &mut self,
        network: &Network,
        graph: &mut Graph,
        id: SupportRef,
        place: u8,
        [dead, successor]: [VersionId; 2],
    ) {
        let (support, at) = (&mut self.supports[id], usize::from(place));
        if support.versions.get(at) != Some(&dead) {
            return;
        }
        let branch = &mut self.branches[support.branch];
        let class = plan_of(network, branch.plan).places[at].class;
        if self.versions.classes(dead) & class != 0 {
            return; // The tie was another match's.
        }
        if successor != NONE && self.stores.of(&branch.stores, at).shelf.log.last() == Some(&successor) {
            support.versions[at] = successor;
            self.versions.tie(successor, class, Holder::Support(id, place));
            branch.doubtful.extend((!std::mem::replace(&mut support.is_doubtful, true)).then_some(id));
        } else {
            self.lose(network, graph, id);
        }
    }

    #[inline]
    fn lose(&mut self, network: &Network, graph: &mut Graph, id: SupportRef) {
        let support = &mut self.supports[id];
        let branch = &mut self.branches[support.branch];
        let lost = if network[branch.plan].eager { &mut graph.unsupported } else { &mut branch.lost };
        support.facts.iter().for_each(|&fact| lost.push(fact));
        graph.agenda.enqueue(branch.turn);
        support.versions.clear();
        support.facts.clear();
        support.is_doubtful = false;
        self.supports.free(id);
    }

    /// Settles which doubtful matches still hold: those among the ones just found, from `start` on.
    pub(super) fn settle_doubts(&mut self, network: &Network, graph: &mut Graph, branch: BranchRef, start: usize) {
        while let Some(id) = self.branches[branch].doubtful.pop() {
            let (state, support) = (&mut self.branches[branch], &mut self.supports[id]);
            if support.branch != branch || !std::mem::take(&mut support.is_doubtful) {
                continue;
            }
            if waiting::contains(&state.waiting.versions[start..], &support.versions) {
                state.renewed.insert(frame_of(&support.versions), id);
            } else {
                self.lose(network, graph, id);
            }
        }
    }
}
