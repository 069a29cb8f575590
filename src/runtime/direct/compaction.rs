//! Dropping the dead versions, and every mention of them.
//!
//! It runs once they have tripled the size of the whole, so it costs a constant for each version made.

use super::list::Living;
use super::versions::{Holder, Renumbering, VersionId};
use super::{Direct, plan_of};
use crate::network::Network;
use crate::network::direct::Frame;
use crate::runtime::arena::Id;

impl Direct {
    /// Small enough that a session with few facts stays in the processor's cache.
    const FIRST_COMPACTION: usize = 1 << 17;

    #[inline(always)]
    pub(in crate::runtime) fn wants_compaction(&self) -> bool {
        self.versions.bytes() + self.mentions > self.compact_at + Self::FIRST_COMPACTION
    }

    /// `newest` are the ids that the facts hold.
    #[inline(never)]
    pub(in crate::runtime) fn compact<'a>(
        &mut self,
        network: &Network,
        newest: impl Iterator<Item = &'a mut VersionId>,
    ) {
        for (_, branch) in self.branches.slots().filter(|(_, branch)| branch.has_departures) {
            branch.departed.iter().flat_map(|shelf| &shelf.log).for_each(|&id| self.versions.pin(id));
        }
        let renumbering = self.versions.renumbering(std::mem::take(&mut self.seeds));
        let facts = newest.map(|id| *id = renumbering.of(*id)).count();
        self.mentions = 0;
        self.renumber_stores(network, &renumbering);
        self.renumber_branches(network, &renumbering);
        self.versions.compact(&renumbering);
        self.tie_again(network);
        self.seeds = renumbering.0;
        self.seeds.clear();
        let states = facts + self.stores.states.len() + self.branches.len();
        self.compact_at = 3 * (self.versions.bytes() + self.mentions) + 16 * states;
    }

    fn renumber_stores(&mut self, network: &Network, renumbering: &Renumbering) {
        for store in self.stores.states.items_mut() {
            let class = network.stores.plans[store.plan.0 as usize].class;
            store.shelf.rewrite(|log| {
                Living { words: self.versions.words(), class }.purge(log, 0);
                log.iter_mut().for_each(|id| *id = renumbering.of(*id));
            });
            store.tied = renumbering.of(store.tied);
            self.mentions += size_of_val(&store.shelf.log[..]);
        }
    }

    fn renumber_branches(&mut self, network: &Network, renumbering: &Renumbering) {
        let renumber = |ids: &mut [VersionId]| ids.iter_mut().for_each(|id| *id = renumbering.of(*id));
        let words = self.versions.words();
        for branch in self.branches.items_mut() {
            let plan = plan_of(network, branch.plan);
            let live = |ids: &[VersionId]| {
                ids.iter().zip(&plan.places).all(|(&id, place)| Living { words, class: place.class }.has(id))
            };
            branch.seen = renumbering.of(branch.seen);
            branch.departed.iter_mut().for_each(|shelf| shelf.rewrite(|log| renumber(log)));
            branch.waiting.rewrite(plan.facts, |ids| live(ids).then(|| renumber(ids)).is_some());
            self.mentions += size_of_val(&branch.waiting.versions[..]);
            if !branch.renewed.is_empty() {
                let renewed = branch.renewed.drain().filter(|(frame, _)| live(&frame[..plan.facts]));
                let renumbered = |(frame, support): (Frame, _)| (frame.map(|id| renumbering.of(id)), support);
                branch.renewed = renewed.map(renumbered).collect();
            }
        }
        self.supports.items_mut().for_each(|support| renumber(&mut support.versions));
    }

    fn tie_again(&mut self, network: &Network) {
        for (id, store) in self.stores.states.slots() {
            let class = network.stores.plans[store.plan.0 as usize].class;
            for &version in store.shelf.log.iter().take_while(|&&version| version <= store.tied) {
                self.versions.tie(version, class, Holder::Store(id));
            }
        }
        for support in (0..self.supports.capacity()).map(Id::at) {
            self.tie_support(plan_of(network, self.branches[self.supports[support].branch].plan), support);
        }
    }
}
