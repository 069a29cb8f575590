//! Taking a snapshot of an engine, and making an engine from one.
//!
//! No tuple is saved. Restoring inserts the facts again at their old times and lets every rule match them. That makes
//! every match wait; then all but those that did wait are taken off the agenda, as if they had fired.

pub(crate) mod format;
mod restore;
mod save;

use super::RunError;
use super::engine::State;
use super::graph::{Source, TupleId};
use crate::network::{BranchId, Network};
use crate::pattern::Element;
use crate::runtime::snapshot::format::Part;
use crate::value::Value;

impl State {
    /// Brings every rule up to date, as if the agenda had reached it.
    pub(super) fn catch_up(&mut self, network: &Network) -> Result<(), RunError> {
        loop {
            self.hand_over_all(network)?;
            let mut dirty: Vec<_> =
                self.graph.leaves().filter(|&(_, leaf)| self.dirty_branch(leaf).is_some()).collect();
            if dirty.is_empty() {
                return Ok(());
            }
            dirty.sort_unstable();
            dirty.into_iter().try_for_each(|(branch, _)| self.catch_up_with(network, branch))?;
        }
    }

    /// What tells a match from the others of its branch. `place` finds a record among the snapshot's objects.
    fn parts(&self, tuple: TupleId, place: impl Fn(Value) -> Option<usize>) -> Vec<Part> {
        let part = |source| match source {
            Source::Nothing => None,
            Source::Entry(entry) => {
                let key = self.machine.heap.fact_of(self.graph.entries[entry].record)?;
                Some(Part::Fact(self.facts.table[key].born))
            }
            Source::Row(row) => {
                // A record keeps its identity, while its place in a set or a collected list may not last.
                let row = &self.graph.rows[row];
                let node = match row.values[..] {
                    [record @ Value::Record(_)] if !row.starts_frame => place(record),
                    _ => None,
                };
                Some(node.map_or(Part::Place(row.order), Part::Node))
            }
        };
        self.graph.sources(tuple).into_iter().filter_map(part).collect()
    }
}

/// A branch's place in its rule, and the conditions that add a part to its matches.
fn outline(network: &Network, branch: BranchId) -> (usize, Vec<String>) {
    let (form, program, rule) = (&network.form, &network.program, network[branch].rule);
    let place = (branch.0 - network.rules[rule].branches.start) as usize;
    let name = |element: &Element| match element {
        Element::Fact(matcher) => Some(form[matcher.pattern].ty.display(&program.schema)),
        Element::From { .. } => Some("from".to_owned()),
        Element::Accumulate { .. } => Some("accumulate".to_owned()),
        Element::Call { query, .. } => Some(program.queries[form[*query].query.0 as usize].name.clone()),
        Element::Test(_) | Element::Not(_) | Element::Exists(_) => None,
    };
    (place, form.rules[rule].branches[place].elements.iter().filter_map(name).collect())
}
