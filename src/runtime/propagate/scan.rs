//! The first pattern of a branch, which has no tuples to join with and needs no index.

use super::{Propagation, Site};
use crate::runtime::graph::Source;
use crate::value::Fault;

impl Propagation<'_> {
    /// Starts a tuple from each new fact, and passes on each change.
    #[inline]
    pub(super) fn scan(&mut self, site: &Site) -> Result<(), Fault> {
        let graph = &mut *self.graph;
        let node = &mut graph.nodes[site.node];
        let memory = node.memory.expect("a scan has a memory");
        let seen = std::mem::replace(&mut node.seen, graph.clock);
        let (mut changed, mut count) = (graph.oldest_since(memory, seen), 0);
        while let Some(entry) = changed {
            match graph.dependent_at(entry, site.next) {
                Some(tuple) => graph.update(tuple),
                None => _ = graph.create(site.next, None, Source::Entry(entry)),
            }
            (changed, count) = (graph.newer(entry), count + 1);
        }
        graph.listen(site.node, memory);
        self.account(count)
    }
}
