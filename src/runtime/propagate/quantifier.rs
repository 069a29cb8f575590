//! `not` and `exists` of one pattern.
//!
//! Tuples are judged against the memory as it is now, so swapping one blocker for another changes nothing.

use super::{Propagation, Site};
use crate::network::Input;
use crate::runtime::arena::Id;
use crate::runtime::graph::{BucketId, MemoryRef};
use crate::value::Fault;

impl Propagation<'_> {
    /// With equalities alone, all the tuples of a bucket fare alike: they only need to know whether it has a fact.
    pub(super) fn count(&mut self, site: &Site, input: &Input, wanted: bool) -> Result<(), Fault> {
        let (memory, mut changed) = self.begin(site)?;
        while let Some(entry) = changed {
            if let Some(bucket) = self.graph.bucket_of(entry) {
                self.recount(site, memory, bucket, wanted)?;
            }
            changed = self.graph.newer(entry);
        }
        while let Some(bucket) = self.graph.nodes[site.node].emptied.pop() {
            self.graph.nodes[site.node].sides[bucket.place()].noted = false;
            self.recount(site, memory, bucket, wanted)?;
        }
        self.each_staged(site, |this, tuple| {
            let bucket = this.bucket_for(site, input, memory, tuple)?;
            let occupied = bucket.map(|bucket| {
                let occupied = this.graph.memories[memory].buckets.first(bucket).is_some();
                this.graph.join_side(tuple, memory, bucket).occupied = occupied;
                occupied
            });
            this.judge(site, tuple, occupied == Some(wanted));
            Ok(())
        })?;
        self.graph.count_facts(site.node, memory);
        self.graph.listen(site.node, memory);
        Ok(())
    }

    #[inline(always)]
    fn recount(&mut self, site: &Site, memory: MemoryRef, bucket: BucketId, wanted: bool) -> Result<(), Fault> {
        let Some(side) = self.graph.nodes[site.node].sides.get_mut(bucket.place()) else { return Ok(()) };
        let (mut next, mut judged) = (side.first, 1);
        let occupied = self.graph.memories[memory].buckets.first(bucket).is_some();
        if std::mem::replace(&mut side.occupied, occupied) != occupied {
            while let Some(tuple) = next {
                self.judge(site, tuple, occupied == wanted);
                (next, judged) = (self.graph.tuples[tuple].list.next, judged + 1);
            }
        }
        self.account(judged)
    }

    /// With further tests, a tuple remembers one fact that fits, and looks again only when that one changes or goes.
    pub(super) fn find_blockers(&mut self, site: &Site, input: &Input, wanted: bool) -> Result<(), Fault> {
        let (memory, mut changed) = self.begin(site)?;
        while let Some(entry) = changed {
            self.each_fitting_tuple(site, input, entry, |this, tuple| this.graph.stage(tuple))?;
            changed = self.graph.newer(entry);
        }
        self.each_staged(site, |this, tuple| {
            let mut passes = false;
            if let Some(bucket) = this.bucket_for(site, input, memory, tuple)? {
                let blocker = this.each_candidate(input, memory, bucket, |this, entry| {
                    this.machine.burn(1)?;
                    this.fits(site, input, entry)
                })?;
                match blocker {
                    Some(entry) => this.graph.block(tuple, entry),
                    None => this.file(site, input, memory, bucket, tuple)?,
                }
                passes = blocker.is_some() == wanted;
            }
            this.judge(site, tuple, passes);
            Ok(())
        })?;
        self.graph.listen(site.node, memory);
        Ok(())
    }
}
