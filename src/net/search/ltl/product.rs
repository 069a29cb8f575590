//! Couvreur's search of the product of markings and automaton states for an accepting cycle.
//!
//! A depth-first walk merges components as it closes cycles, and stops as soon as one of them has, for each until, an
//! edge that does not put it off.

use std::ops::Range;

use super::automaton::{Automaton, Obligations};
use super::lasso;
use crate::net::search::bits::Bits;
use crate::net::search::graph::Graph;
use crate::net::search::store::State;
use crate::net::search::{Run, Stop};

pub(super) const UNSEEN: u32 = 0;
pub(super) const FINISHED: u32 = u32::MAX;
const UNREAD: u32 = u32::MAX;
const PAGE: usize = 256;

/// A marking, with the automaton's state before it reads that marking.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Pair {
    pub marking: State,
    pub automaton: u32,
}

pub(super) struct Product<'g, 'a> {
    pub graph: &'g mut Graph<'a>,
    pub automaton: Automaton,
    /// For each marking, what the automaton reads there.
    letters: Vec<u32>,
    /// By automaton state and then by marking, each open pair's position in `open`, from 1.
    orders: Vec<Vec<Option<Box<[u32; PAGE]>>>>,
    pages: usize,
    open: Vec<Pair>,
    path: Vec<Frame>,
    components: Vec<Component>,
    enabled: Bits,
    truths: Vec<bool>,
}

struct Frame {
    pair: Pair,
    /// The automaton's edges that are left; the first is being combined with each successor of the marking.
    edges: Range<u32>,
    next_successor: u32,
}

struct Component {
    root: u32,
    /// The automaton's edge by which the walk entered.
    entry: u32,
    /// What every edge inside puts off.
    postponed: Obligations,
}

impl<'g, 'a> Product<'g, 'a> {
    pub fn new(graph: &'g mut Graph<'a>, automaton: Automaton) -> Self {
        let enabled = Bits::empty(graph.space.table.rows.len());
        let (letters, orders, open, path, components, truths) = Default::default();
        Self { graph, automaton, letters, orders, pages: 0, open, path, components, enabled, truths }
    }

    pub fn search(mut self) -> Result<Option<Run>, Stop> {
        self.enter(Pair::default(), 0)?;
        while let Some(frame) = self.path.last_mut() {
            if frame.edges.is_empty() {
                self.leave();
                continue;
            }
            let edge = frame.edges.start;
            let Some(&marking) = self.graph.successors(frame.pair.marking).get(frame.next_successor as usize) else {
                (frame.edges.start, frame.next_successor) = (edge + 1, 0);
                continue;
            };
            frame.next_successor += 1;
            let target = Pair { marking, automaton: self.automaton.edges[edge as usize].target };
            match self.order(target) {
                UNSEEN => self.enter(target, edge)?,
                FINISHED => {}
                order => {
                    if let Some(root) = self.close_cycle(order, edge) {
                        return lasso::through(&mut self, root).map(Some);
                    }
                }
            }
        }
        Ok(None)
    }

    pub fn order(&self, pair: Pair) -> u32 {
        let page = self.orders.get(pair.automaton as usize).and_then(|pages| pages.get(pair.marking as usize / PAGE));
        page.and_then(Option::as_ref).map_or(UNSEEN, |page| page[pair.marking as usize % PAGE])
    }

    fn set_order(&mut self, pair: Pair, order: u32) {
        let page = grown(grown(&mut self.orders, pair.automaton as usize), pair.marking as usize / PAGE);
        self.pages += usize::from(page.is_none());
        page.get_or_insert_with(|| Box::new([UNSEEN; PAGE]))[pair.marking as usize % PAGE] = order;
    }

    /// The automaton's edges from a pair. If there are any, the marking's successors are known afterwards.
    pub fn edges(&mut self, pair: Pair) -> Result<Range<u32>, Stop> {
        let space = &self.graph.space;
        self.letters.resize(space.len(), UNREAD);
        let letter = &mut self.letters[pair.marking as usize];
        if *letter == UNREAD {
            let marking = space.marking(pair.marking);
            space.find_enabled(pair.marking, &mut self.enabled);
            self.truths.clear();
            self.truths.extend(self.automaton.atoms.iter().map(|it| it.holds(&|p| marking.tokens(p), &self.enabled)));
            *letter = self.automaton.letter(&self.truths);
        }
        let edges = self.automaton.step(pair.automaton, *letter)?;
        if !edges.is_empty() {
            self.graph.expand(pair.marking)?;
        }
        Ok(edges)
    }

    fn enter(&mut self, pair: Pair, entry: u32) -> Result<(), Stop> {
        self.graph.space.budget.afford(self.bytes())?;
        let edges = self.edges(pair)?;
        self.open.push(pair);
        let root = u32::try_from(self.open.len()).ok().filter(|&order| order != FINISHED).ok_or(Stop::Memory)?;
        self.set_order(pair, root);
        self.components.push(Component { root, entry, postponed: Obligations::MAX });
        self.path.push(Frame { pair, edges, next_successor: 0 });
        Ok(())
    }

    fn leave(&mut self) {
        let Some(frame) = self.path.pop() else { return };
        let order = self.order(frame.pair);
        if self.components.pop_if(|component| component.root == order).is_some() {
            while self.open.len() >= order as usize
                && let Some(pair) = self.open.pop()
            {
                self.set_order(pair, FINISHED);
            }
        }
    }

    /// Merges the components on the cycle that an edge to an open pair closes. Gives their root if that accepts.
    fn close_cycle(&mut self, order: u32, edge: u32) -> Option<u32> {
        let mut postponed = self.automaton.edges[edge as usize].postponed;
        while let Some(inner) = self.components.pop_if(|component| component.root > order) {
            postponed &= inner.postponed & self.automaton.edges[inner.entry as usize].postponed;
        }
        let merged = self.components.last_mut()?;
        merged.postponed &= postponed;
        (merged.postponed == 0).then_some(merged.root)
    }

    fn bytes(&self) -> usize {
        let stacks = size_of_val(&self.open[..]) + size_of_val(&self.path[..]) + size_of_val(&self.components[..]);
        let tables = self.pages * size_of::<[u32; PAGE]>() + size_of_val(&self.letters[..]);
        self.graph.bytes() + self.automaton.bytes() + stacks + tables
    }
}

fn grown<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    if items.len() <= index {
        items.resize_with(index + 1, T::default);
    }
    &mut items[index]
}
