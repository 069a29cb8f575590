//! Finds a run that satisfies an LTL formula, or shows that there is none.
//!
//! [`automaton`] unrolls the formula a step at a time, [`product`] searches its product with the graph of markings for
//! a fair cycle, and [`lasso`] turns that into a short run. A dead marking repeats for ever.

mod automaton;
mod lasso;
mod product;

use super::bits::Bits;
use super::graph::Graph;
use super::{Budget, Effort, Reduction, Run, Stop, Table};
use crate::net::property::Formula;
use automaton::Automaton;
use product::Product;

/// Searches for one formula after another. Those that need the whole graph share it.
pub(in crate::net) struct Lassos<'a> {
    table: &'a Table,
    reduction: Reduction,
    budget: Budget<'a>,
    shared: Option<Graph<'a>>,
    spent: Effort,
}

impl<'a> Lassos<'a> {
    pub fn new(table: &'a Table, reduction: Reduction, budget: Budget<'a>) -> Self {
        Self { table, reduction, budget, shared: None, spent: Effort::default() }
    }

    pub fn effort(&self) -> Effort {
        self.spent.max(self.shared.as_ref().map(Graph::effort).unwrap_or_default())
    }

    /// A run on which the formula has the given truth value.
    pub fn find(&mut self, formula: &Formula, truth: bool) -> Result<Option<Run>, Stop> {
        let attempt = |this: &mut Self| this.search(Automaton::new(this.table, formula, truth), formula.counts_steps());
        let inherited = self.shared.is_some();
        let mut outcome = attempt(self);
        if outcome.is_err() && inherited {
            // What other formulas left in the graph must not count against this one's limits.
            self.discard_shared();
            outcome = attempt(self);
        }
        if outcome.is_err() {
            self.discard_shared();
        }
        outcome
    }

    fn discard_shared(&mut self) {
        self.spent = self.effort();
        self.shared = None;
    }

    fn search(&mut self, automaton: Automaton, counts_steps: bool) -> Result<Option<Run>, Stop> {
        let has_everything = self.shared.as_ref().is_some_and(Graph::is_complete);
        if self.reduction == Reduction::Off || counts_steps || has_everything {
            let graph = self.shared.get_or_insert_with(|| Graph::new(self.table, None, self.budget));
            return Product::new(graph, automaton).search();
        }
        let mut visible = Bits::empty(self.table.rows.len());
        automaton.atoms.iter().for_each(|atom| atom.add_visible(self.table, &mut visible));
        let bytes = self.budget.bytes.saturating_sub(self.shared.as_ref().map_or(0, Graph::bytes));
        let mut graph = Graph::new(self.table, Some(visible), Budget { bytes, ..self.budget });
        let outcome = Product::new(&mut graph, automaton).search();
        self.spent = self.spent.max(graph.effort());
        outcome
    }
}
