//! The graph of markings, whose edges are computed when they are first asked for, and then kept.

use std::ops::Range;

use super::bits::Bits;
use super::space::{Firing, Space};
use super::store::State;
use super::stubborn::Stubborn;
use super::{Budget, Effort, Stop, Table};

/// Every marking has a successor, since a dead one follows itself.
pub(super) struct Graph<'a> {
    pub space: Space<'a>,
    /// Present if the graph need keep runs only up to stuttering; with the transitions that the observer can see.
    reduction: Option<(Stubborn<'a>, Bits)>,
    /// For each state, where its successors lie in `targets`. Empty until they are computed.
    spans: Vec<Range<u32>>,
    targets: Vec<State>,
    expanded: usize,
    edges: u64,
    enabled: Bits,
    chosen: Bits,
    firings: Vec<Firing>,
    reached: Vec<State>,
}

impl<'a> Graph<'a> {
    pub fn new(table: &'a Table, visible: Option<Bits>, budget: Budget<'a>) -> Self {
        Self {
            space: Space::new(table, budget),
            reduction: visible.map(|visible| (Stubborn::new(table), visible)),
            spans: Vec::new(),
            targets: Vec::new(),
            expanded: 0,
            edges: 0,
            enabled: Bits::empty(table.rows.len()),
            chosen: Bits::empty(table.rows.len()),
            firings: Vec::new(),
            reached: Vec::new(),
        }
    }

    pub fn effort(&self) -> Effort {
        Effort { states: self.space.len() as u64, edges: self.edges }
    }

    pub fn bytes(&self) -> usize {
        self.space.bytes() + size_of_val(&self.spans[..]) + size_of_val(&self.targets[..])
    }

    /// Whether the successors of every reachable marking are known.
    pub fn is_complete(&self) -> bool {
        self.expanded == self.space.len()
    }

    /// The successors of a state that has been expanded.
    pub fn successors(&self, state: State) -> &[State] {
        let span = &self.spans[state as usize];
        &self.targets[span.start as usize..span.end as usize]
    }

    pub fn expand(&mut self, state: State) -> Result<(), Stop> {
        if self.spans.get(state as usize).is_some_and(|span| !span.is_empty()) {
            return Ok(());
        }
        self.space.budget.afford(self.bytes())?;
        self.space.find_enabled(state, &mut self.enabled);
        self.chosen.0.copy_from_slice(&self.enabled.0);
        if let Some((stubborn, visible)) = &mut self.reduction {
            stubborn.keep_persistent(Some(visible), self.space.marking(state), &mut self.chosen);
        }
        self.fire_chosen(state)?;
        // No transition may be put off for ever, and every cycle has an edge that does not lead to a later state. The
        // test looks at markings alone: one on the product with an automaton would be unsound for some automata.
        if self.chosen != self.enabled && self.reached.iter().any(|&target| target <= state) {
            self.chosen.0.copy_from_slice(&self.enabled.0);
            self.fire_chosen(state)?;
        }
        self.edges += self.reached.len() as u64;
        if self.reached.is_empty() {
            self.reached.push(state);
        }
        let end = u32::try_from(self.targets.len() + self.reached.len()).map_err(|_| Stop::Memory)?;
        self.spans.resize(self.space.len(), 0..0);
        self.spans[state as usize] = self.targets.len() as u32..end;
        self.targets.extend_from_slice(&self.reached);
        self.expanded += 1;
        Ok(())
    }

    fn fire_chosen(&mut self, from: State) -> Result<(), Stop> {
        self.firings.clear();
        self.firings.extend(self.chosen.iter().map(|transition| Firing { from, transition: transition as u32 }));
        self.space.fire(&self.firings, &mut self.reached)
    }
}
