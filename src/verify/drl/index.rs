//! Finding the patterns that a fact could pass, and bounding the work that follows.

use std::ops::ControlFlow;

use foldhash::HashMap;

use super::hierarchy::{related, root};
use super::outline::{Base, Use, Way};
use crate::sets::{Block, BlockIndex};
use crate::value::{Schema, Type};

/// Why a rule's questions were cut short.
pub(super) const OVER_BUDGET: &str = "it meets more rules than the budget allows to be looked at";

/// What each piece of work costs, in about the time that it takes.
pub(super) mod cost {
    pub(in crate::verify::drl) const VISIT: u64 = 1;
    pub(in crate::verify::drl) const BY_SETS: u64 = 10;
    pub(in crate::verify::drl) const BY_SOLVER: u64 = 2000;
}

impl Base<'_> {
    /// What it costs to compare two rules by the solver, which may be asked about each pair of their ways.
    pub(super) fn cost_of_comparing(&self, rules: [usize; 2]) -> u64 {
        const PAIRS_A_QUESTION: usize = 16;
        let [ours, theirs] = rules.map(|rule| self.ways(rule).count());
        cost::BY_SOLVER * (ours * theirs).div_ceil(PAIRS_A_QUESTION).max(1) as u64
    }
}

/// The work that one analysis may do: a share for each rule, and a pool for those that need more.
///
/// The total grows linearly with the rules, and rules that meet all others cannot starve the rest.
pub(super) struct Budget {
    own: u64,
    share: u64,
    pool: u64,
}

impl Budget {
    /// Scales with the steps that one question may take.
    pub(super) fn new(steps: u64) -> Self {
        const FEWEST_STEPS: u64 = 10_000;
        let steps = steps.max(FEWEST_STEPS);
        Self { own: 0, share: steps / 100, pool: steps.saturating_mul(100) }
    }

    pub(super) fn next_rule(&mut self) {
        self.own = self.share;
    }

    pub(super) fn spend(&mut self, cost: u64) -> ControlFlow<()> {
        let purse = if self.own >= cost { &mut self.own } else { &mut self.pool };
        purse.checked_sub(cost).map_or(ControlFlow::Break(()), |left| {
            *purse = left;
            ControlFlow::Continue(())
        })
    }
}

/// One block of a pattern.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub(super) rule: usize,
    pub(super) way: &'a Way<'a>,
    pub(super) usage: &'a Use<'a>,
    block: &'a Block,
}

/// Some patterns of some rules, by the top of their type's hierarchy.
pub(super) struct Patterns<'a> {
    schema: &'a Schema,
    by_root: HashMap<Type, (BlockIndex, Vec<Entry<'a>>)>,
}

impl<'a> Patterns<'a> {
    pub(super) fn new(base: &'a Base<'a>, rules: &[usize], keep: impl Fn(&Use<'_>) -> bool) -> Self {
        let mut entries = HashMap::<_, Vec<_>>::default();
        for (rule, way) in rules.iter().flat_map(|&rule| base.ways(rule).map(move |way| (rule, way))) {
            for usage in way.uses.iter().filter(|usage| keep(usage)) {
                let blocks = usage.pattern.region.blocks().iter().map(|block| Entry { rule, way, usage, block });
                entries.entry(root(base.schema, &usage.pattern.ty)).or_default().extend(blocks);
            }
        }
        let indexed = entries.into_iter().map(|(root, entries)| {
            let blocks: Vec<_> = entries.iter().map(|entry| entry.block).collect();
            (root, (BlockIndex::new(&blocks), entries))
        });
        Self { schema: base.schema, by_root: indexed.collect() }
    }

    /// Visits the `wanted` patterns that some fact of the type and the block passes, as far as their sets tell.
    pub(super) fn meeting(
        &self,
        (ty, block): (&Type, &Block),
        budget: &mut Budget,
        wanted: impl Fn(&Entry<'a>) -> bool,
        mut visit: impl FnMut(Entry<'a>, &mut Budget) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some((index, entries)) = self.by_root.get(&root(self.schema, ty)) else { return ControlFlow::Continue(()) };
        index.near(block, |place| {
            let entry = entries[place];
            budget.spend(cost::VISIT)?;
            if wanted(&entry) && related(self.schema, ty, &entry.usage.pattern.ty) && block.intersects(entry.block) {
                visit(entry, budget)?;
            }
            ControlFlow::Continue(())
        })
    }
}

/// Whether one fact could pass both patterns, as far as their sets tell.
pub(super) fn may_share(schema: &Schema, a: &Use<'_>, b: &Use<'_>) -> bool {
    related(schema, &a.pattern.ty, &b.pattern.ty) && a.pattern.region.intersects(&b.pattern.region)
}
