//! The breadth-first search, which every question about single markings shares.
//!
//! States are numbered as they are found, so the queue is just the next number, and parents give shortest paths.

use std::ops::ControlFlow;

use super::bits::Bits;
use super::space::{Firing, Space};
use super::store::State;
use super::tree::Tree;
use super::{Budget, Effort, Stop, Table};

/// Firings are looked up this many at a time, so that their cache misses overlap.
const BATCH: usize = 256;

/// The question that a search serves.
pub(super) trait Visitor {
    /// Sees each marking once, in order, and may remove transitions that need not be fired there.
    fn visit(&mut self, search: &Search<'_>, state: State, enabled: &mut Bits) -> ControlFlow<()>;

    /// Sees each marking but the first as soon as it is stored, with the transition that led to it.
    fn discover(&mut self, _search: &Search<'_>, _state: State, _transition: usize) {}
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    /// No marking was left.
    Exhausted,
    /// The visitor had seen enough.
    Satisfied,
    Stopped(Stop),
}

pub(super) struct Search<'a> {
    pub space: Space<'a>,
    pub tree: Tree,
}

impl<'a> Search<'a> {
    pub fn new(table: &'a Table, budget: Budget<'a>) -> Self {
        Self { space: Space::new(table, budget), tree: Tree::new() }
    }

    /// The firings by which a state was first reached.
    pub fn path_to(&self, state: State) -> Vec<usize> {
        self.space.firings_along(&self.tree.path_to(state))
    }

    pub fn run(&mut self, visitor: &mut impl Visitor) -> (End, Effort) {
        let mut enabled = Bits::empty(self.space.table.rows.len());
        let (mut firings, mut reached) = (Vec::new(), Vec::new());
        let (mut next, mut edges) = (0, 0);
        let mut end = End::Exhausted;
        while (next as usize) < self.space.len() {
            firings.clear();
            while (next as usize) < self.space.len() && firings.len() < BATCH {
                self.space.find_enabled(next, &mut enabled);
                if visitor.visit(self, next, &mut enabled).is_break() {
                    return (End::Satisfied, Effort { states: self.space.len() as u64, edges });
                }
                enabled
                    .iter()
                    .for_each(|transition| firings.push(Firing { from: next, transition: transition as u32 }));
                next += 1;
            }
            if end != End::Exhausted {
                continue; // After a limit, the markings in hand may still hold the answer.
            }
            if let Err(stop) = self.space.fire(&firings, &mut reached) {
                end = End::Stopped(stop);
            }
            edges += reached.len() as u64;
            for (firing, &state) in firings.iter().zip(&reached) {
                if state as usize == self.tree.len() {
                    self.tree.push(firing.from);
                    visitor.discover(self, state, firing.transition as usize);
                }
            }
        }
        (end, Effort { states: self.space.len() as u64, edges })
    }
}
