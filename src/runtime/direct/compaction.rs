//! Dropping the dead versions, and every mention of them.
//!
//! It runs once they are twice as many as the living, so it costs a constant for each version made.

use super::list::Living;
use super::versions::{EVER, Holder, NONE, Renumbering, VersionId};
use super::{Direct, plan_of};
use crate::network::Network;
use crate::network::direct::Frame;

impl Direct {
    pub(super) const BIRTH: isize = 2;
    pub(super) const DEATH: isize = Self::BIRTH + 1;
    /// So many dead versions are let be. A session with few facts then stays in the processor's cache.
    const SLACK: isize = 1 << 11;

    #[inline(always)]
    pub(in crate::runtime) fn wants_compaction(&self) -> bool {
        self.tidiness < -Self::SLACK
    }

    /// `newest` are the ids that the facts hold.
    #[inline(never)]
    pub(in crate::runtime) fn compact<'a>(
        &mut self,
        network: &Network,
        newest: impl Iterator<Item = &'a mut VersionId>,
    ) {
        if self.versions.newest() == NONE {
            return;
        }
        for branch in self.branches.iter().filter(|branch| branch.has_departures) {
            branch.departed.iter().flat_map(|shelf| &shelf.log).for_each(|&id| self.versions.pin(id));
        }
        let renumbering = self.versions.renumbering(std::mem::take(&mut self.scratch.pending));
        let facts = newest.map(|id| *id = renumbering.of(*id)).count();
        self.mentions = 0;
        self.muster.renumber(Living { words: self.versions.words(), class: !EVER }, &renumbering);
        self.renumber_stores(&renumbering);
        self.renumber_branches(network, &renumbering);
        let living = self.versions.compact(&renumbering) + self.supports.len();
        self.tie_again();
        self.scratch.pending = renumbering.0;
        self.scratch.pending.clear();
        self.tidiness = Self::BIRTH * living as isize + (facts / 8 + self.stores.len() + self.branches.len()) as isize;
    }

    fn renumber_stores(&mut self, renumbering: &Renumbering) {
        for store in &mut self.stores {
            let class = store.class;
            store.shelf.rewrite(|log| {
                Living { words: self.versions.words(), class }.purge(log, 0);
                log.iter_mut().for_each(|id| *id = renumbering.of(*id));
            });
            store.tied = renumbering.of(store.tied);
            self.mentions += store.shelf.log.len();
        }
    }

    fn renumber_branches(&mut self, network: &Network, renumbering: &Renumbering) {
        let renumber = |ids: &mut [VersionId]| ids.iter_mut().for_each(|id| *id = renumbering.of(*id));
        let words = self.versions.words();
        for branch in &mut self.branches {
            let plan = plan_of(network, branch.plan);
            let live = |ids: &[VersionId]| {
                ids.iter().zip(&plan.places).all(|(&id, place)| Living { words, class: place.class }.has(id))
            };
            branch.seen = renumbering.of(branch.seen);
            branch.departed.iter_mut().for_each(|shelf| shelf.rewrite(|log| renumber(log)));
            if !branch.waiting.is_empty() {
                branch.waiting.rewrite(plan.facts, |ids| live(ids).then(|| renumber(ids)).is_some());
            }
            if !branch.renewed.is_empty() {
                let renewed = branch.renewed.drain().filter(|(frame, _)| live(&frame[..plan.facts]));
                let renumbered = |(frame, support): (Frame, _)| (frame.map(|id| renumbering.of(id)), support);
                branch.renewed = renewed.map(renumbered).collect();
            }
        }
        self.supports.items_mut().for_each(|support| renumber(&mut support.versions));
    }

    fn tie_again(&mut self) {
        for (store, place) in self.stores.iter().zip(0..) {
            let tied = store.shelf.log.iter().take_while(|&&version| version <= store.tied);
            tied.for_each(|&version| self.versions.tie(version, Holder::store(place)));
        }
        for (id, support) in self.supports.slots() {
            for (place, &version) in support.versions.iter().enumerate() {
                self.versions.tie(version, Holder::support(id, place));
            }
        }
    }
}
