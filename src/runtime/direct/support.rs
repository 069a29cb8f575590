//! The matches that logical facts rest on. These alone are kept after they have fired.

use smallvec::SmallVec;

use super::versions::{Holder, NONE, VersionId};
use super::waiting::{self, frame_of};
use super::{BranchRef, Direct, SupportRef, plan_of};
use crate::network::Network;
use crate::runtime::graph::{Graph, Supported};

const FEW: usize = 4;

pub(super) struct Support {
    pub(super) branch: BranchRef,
    /// Empty once the match is gone. Its ties may outlive it, and find another in its place.
    pub(super) versions: SmallVec<[VersionId; FEW]>,
    pub(super) facts: Supported,
    /// Whether it is among its branch's doubtful ones.
    is_doubtful: bool,
}

impl Direct {
    /// Gives the match that has just fired the facts that it has supported, in place of any from an earlier firing.
    #[inline(always)]
    pub(in crate::runtime) fn support(&mut self, graph: &mut Graph, branch: BranchRef, width: usize, facts: Supported) {
        let (renewed, frame) = (&mut self.branches[branch.0 as usize].renewed, &self.frame);
        if let Some(former) = if renewed.is_empty() { None } else { renewed.remove(&frame_of(&frame[..width])) } {
            graph.unsupported.extend(std::mem::replace(&mut self.supports[former].facts, facts));
        } else if !facts.is_empty() {
            let versions = match width {
                ..=FEW => SmallVec::from_buf_and_len(std::array::from_fn(|place| frame[place]), width),
                _ => frame[..width].into(),
            };
            let support = self.supports.add(Support { branch, versions, facts, is_doubtful: false });
            for (place, &id) in frame[..width].iter().enumerate() {
                self.versions.tie(id, Holder::support(support, place));
            }
            self.tidiness += Self::BIRTH;
        }
    }

    /// Tells a match that a version which it may hold has died for some class. If the fact is still in the store, the
    /// match lives on.
    #[inline(never)]
    pub(super) fn undermine(
        &mut self,
        network: &Network,
        graph: &mut Graph,
        id: SupportRef,
        place: usize,
        [dead, successor]: [VersionId; 2],
    ) {
        let support = &mut self.supports[id];
        if support.versions.get(place) != Some(&dead) {
            return;
        }
        let (branch, alive) = (&mut self.branches[support.branch.0 as usize], self.versions.classes(dead));
        if alive != 0 && alive & plan_of(network, branch.plan).places[place].class != 0 {
            return;
        }
        if successor != NONE && branch.store(&mut self.stores, place).shelf.log.last() == Some(&successor) {
            support.versions[place] = successor;
            self.versions.tie(successor, Holder::support(id, place));
            branch.doubtful.extend((!std::mem::replace(&mut support.is_doubtful, true)).then_some(id));
        } else {
            self.lose(graph, id);
        }
    }

    #[inline(always)]
    fn lose(&mut self, graph: &mut Graph, id: SupportRef) {
        let support = &mut self.supports[id];
        let branch = &mut self.branches[support.branch.0 as usize];
        if branch.lost.is_empty() {
            graph.agenda.enqueue(branch.turn);
        }
        let lost = if branch.is_eager { &mut graph.unsupported } else { &mut branch.lost };
        match support.facts[..] {
            [only] => lost.push(only),
            ref several => lost.extend_from_slice(several),
        }
        support.facts.clear();
        support.versions.clear();
        support.is_doubtful = false;
        self.supports.free(id);
        self.tidiness -= Self::DEATH;
    }

    /// Settles which doubtful matches still hold: those among the ones just found, from `start` on.
    pub(super) fn settle_doubts(&mut self, graph: &mut Graph, branch: BranchRef, start: usize) {
        while let Some(id) = self.branches[branch.0 as usize].doubtful.pop() {
            let (state, support) = (&mut self.branches[branch.0 as usize], &mut self.supports[id]);
            if support.branch != branch || !std::mem::take(&mut support.is_doubtful) {
                continue;
            }
            if waiting::contains(&state.waiting.versions[start..], &support.versions) {
                state.renewed.insert(frame_of(&support.versions), id);
            } else {
                self.lose(graph, id);
            }
        }
    }
}
