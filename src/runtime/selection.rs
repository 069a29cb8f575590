//! Finding the next match: the agenda reaches its best branches in turn, until one has a match.

use super::RuleCost;
use super::direct::{BranchRef, plan_of};
use super::engine::State;
use super::graph::{Choice, SegmentRef, TupleId, Turn};
use super::propagate::{Admission, Culprit};
use crate::network::direct::DirectPlan;
use crate::network::{BranchId, Network};
use crate::value::Fault;

/// A match that waits to fire.
#[derive(Clone, Copy)]
pub(super) enum Match {
    Tuple(TupleId),
    /// The first of a direct branch.
    First(BranchRef),
}

/// What the agenda has to offer.
pub(super) enum Next {
    /// Its facts are in the slots.
    Match(Match, BranchId),
    /// A branch without a match has let go of logical facts, which the network must hear of first.
    Retractions,
    Nothing,
}

impl State {
    #[inline(always)]
    pub(super) fn next_match(&mut self, network: &Network) -> Result<Next, Fault> {
        loop {
            let offer = match self.graph.agenda.best(network) {
                Some(Choice::Branch(branch)) => match self.direct.find(branch) {
                    Some(state) => self.direct_offer(network, branch, state)?,
                    None => self.nodes_offer(network, branch)?,
                },
                Some(Choice::Match(tuple)) => self.ranked_offer(network, tuple),
                None if self.graph.agenda.pop_focus() => continue,
                None => return Ok(Next::Nothing),
            };
            match offer {
                Next::Nothing => continue,
                Next::Match(..) => _ = self.graph.agenda.active_since.get_or_insert(self.facts.clock),
                Next::Retractions => {}
            }
            return Ok(offer);
        }
    }

    #[inline(always)]
    fn direct_offer(&mut self, network: &Network, branch: BranchId, state: BranchRef) -> Result<Next, Fault> {
        let plan = plan_of(network, branch);
        self.workspace.culprit = Culprit::Branch(branch);
        if self.direct.is_dirty(state) && !self.reach_direct(network, branch, (state, plan), Admission::Open)? {
            return Ok(Next::Nothing);
        }
        let has_match = self.direct.fill_first(&mut self.machine, state, plan)?;
        let has_lost = !self.direct.lost(state).is_empty();
        if has_lost {
            self.graph.unsupported.append(self.direct.lost(state));
        }
        Ok(self.offer(network, branch, has_match.then_some(Match::First(state)), has_lost))
    }

    #[inline(never)]
    fn nodes_offer(&mut self, network: &Network, branch: BranchId) -> Result<Next, Fault> {
        let leaf = self.graph.segment(network, network[branch].leaf);
        if self.graph.segments[leaf].dirty {
            self.reach_nodes(network, leaf, branch, Admission::Open)?;
            // Putting a branch to sleep or filing facts may have brought a better one onto the agenda.
            return Ok(Next::Nothing);
        }
        let segment = &mut self.graph.segments[leaf];
        let (oldest, has_lost) = (self.graph.nodes[segment.last].oldest, !segment.lost.is_empty());
        self.graph.unsupported.append(&mut segment.lost);
        oldest.into_iter().for_each(|tuple| self.propagation(network).fill(tuple));
        Ok(self.offer(network, branch, oldest.map(Match::Tuple), has_lost))
    }

    #[inline(always)]
    fn offer(&mut self, network: &Network, branch: BranchId, first: Option<Match>, has_lost: bool) -> Next {
        if has_lost {
            self.retract_unsupported();
        }
        match first {
            // As in Drools, it fires before the network hears of the retractions.
            Some(first) => Next::Match(first, branch),
            None if has_lost => Next::Retractions,
            None => {
                self.graph.agenda.dequeue(Turn::of(&network[branch]));
                Next::Nothing
            }
        }
    }

    #[inline(never)]
    fn ranked_offer(&mut self, network: &Network, tuple: TupleId) -> Next {
        self.propagation(network).fill(tuple);
        let leaf = self.graph.nodes[self.graph.tuples[tuple].node].segment;
        Next::Match(Match::Tuple(tuple), self.graph.segments[leaf].seat.expect("a match ends a branch").branch)
    }

    /// Brings a branch up to date, in whichever way it is matched.
    #[inline(never)]
    pub(super) fn reach_if_dirty(
        &mut self,
        network: &Network,
        branch: BranchId,
        admission: Admission,
    ) -> Result<(), Fault> {
        if let Some(state) = self.direct.find(branch) {
            if self.direct.is_dirty(state) {
                self.reach_direct(network, branch, (state, plan_of(network, branch)), admission)?;
            }
        } else if let Some(leaf) = self.graph.find_segment(network[branch].leaf)
            && self.graph.segments[leaf].dirty
        {
            self.reach_nodes(network, leaf, branch, admission)?;
        }
        Ok(())
    }

    /// Says whether the branch is still matched directly.
    #[inline(always)]
    pub(super) fn reach_direct(
        &mut self,
        network: &Network,
        branch: BranchId,
        state: (BranchRef, &DirectPlan),
        admission: Admission,
    ) -> Result<bool, Fault> {
        let is_in_debt = match self.profile {
            None => self.direct.reach(network, &mut self.graph, &mut self.machine, state, admission)?,
            Some(_) => self.reach_direct_profiled(network, branch, state, admission)?,
        };
        if is_in_debt {
            self.hand_over(network, branch)?;
        }
        Ok(!is_in_debt)
    }

    #[cold]
    fn reach_direct_profiled(
        &mut self,
        network: &Network,
        branch: BranchId,
        state: (BranchRef, &DirectPlan),
        admission: Admission,
    ) -> Result<bool, Fault> {
        let work = |this: &mut Self| {
            this.direct.versions_queued = 0;
            let reached = this.direct.reach(network, &mut this.graph, &mut this.machine, state, admission);
            (reached, this.direct.versions_queued / state.1.facts)
        };
        let charge = |cost: &mut RuleCost, &(_, queued): &(_, usize), time| {
            cost.matches += queued as u64;
            cost.matching += time;
        };
        self.profiled(network, branch, work, charge).0
    }

    /// Returns how many new matches the branch has.
    pub(super) fn reach_nodes(
        &mut self,
        network: &Network,
        leaf: SegmentRef,
        branch: BranchId,
        admission: Admission,
    ) -> Result<u64, Fault> {
        let work = |state: &mut Self| state.propagation(network).reach(leaf, branch, admission);
        self.profiled(network, branch, work, |cost, queued, time| {
            cost.matches += queued.as_ref().unwrap_or(&0);
            cost.matching += time;
        })
    }

    #[inline(always)]
    pub(super) fn dirty_branch(&self, leaf: SegmentRef) -> Option<BranchId> {
        let segment = &self.graph.segments[leaf];
        segment.seat.as_ref().filter(|_| segment.dirty).map(|seat| seat.branch)
    }
}
