//! An LTL formula as an automaton that is built only as far as a search drives it.
//!
//! A state is a set of obligations: subformulas that must hold from here on. Given the truth of the atoms in one
//! marking, they unroll into alternatives, each with the obligations for the next step and the *untils* that it puts
//! off. A run is accepted if it puts off no until for ever. Knowing the atoms first means that no alternative is made
//! for a combination of them that the net never shows.

use std::ops::Range;

use foldhash::HashMap;
use indexmap::IndexSet;

use crate::net::property::{Formula, MOST_TEMPORAL_OPERATORS};
use crate::net::search::goal::Goal;
use crate::net::search::{Stop, Table};

const MOST_ALTERNATIVES: usize = 2048;

/// A set of obligations, a bit each.
pub(super) type Obligations = u128;

// The whole formula is an obligation, and each temporal operator adds at most one.
const _: () = assert!(MOST_TEMPORAL_OPERATORS < Obligations::BITS as usize);

/// A subformula in negation normal form. Operands are indices of earlier nodes.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    Atom(usize),
    And(Vec<usize>),
    Or(Vec<usize>),
    Next(usize),
    Until(usize, usize),
    /// The second holds for ever, or up to and including a step in which the first does.
    Release(usize, usize),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Alternative {
    next: Obligations,
    postponed: Obligations,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub target: u32,
    pub postponed: Obligations,
}

pub(super) struct Automaton {
    /// The largest subformulas without temporal operators.
    pub atoms: Vec<Goal>,
    pub edges: Vec<Edge>,
    atom_formulas: IndexSet<(Formula, bool)>,
    nodes: IndexSet<Node>,
    /// The node that each bit of a set of obligations stands for.
    obligations: IndexSet<usize>,
    /// State 0 is the initial one.
    states: IndexSet<Obligations>,
    /// The combinations of the atoms' truth values that have been seen.
    letters: IndexSet<Vec<bool>, foldhash::fast::RandomState>,
    known: HashMap<(u32, u32), Range<u32>>,
}

impl Automaton {
    /// Accepts the runs on which the formula has the given truth value.
    pub fn new(table: &Table, formula: &Formula, truth: bool) -> Self {
        let (atoms, edges, atom_formulas, nodes, obligations, states, letters, known) = Default::default();
        let mut this = Self { atoms, edges, atom_formulas, nodes, obligations, states, letters, known };
        let root = this.add(formula, truth);
        let initial = this.obligation(root);
        this.states.insert(initial);
        this.atoms = this.atom_formulas.iter().map(|(formula, truth)| Goal::new(table, formula, *truth)).collect();
        this
    }

    fn add(&mut self, formula: &Formula, truth: bool) -> usize {
        let node = match formula {
            Formula::Next(inner) => Node::Next(self.add(inner, truth)),
            Formula::Until(left, right) if truth => Node::Until(self.add(left, true), self.add(right, true)),
            Formula::Until(left, right) => Node::Release(self.add(left, false), self.add(right, false)),
            Formula::Not(inner) => return self.add(inner, !truth),
            Formula::And(parts) | Formula::Or(parts) if formula.is_temporal() => {
                let parts = parts.iter().map(|part| self.add(part, truth)).collect();
                if matches!(formula, Formula::And(_)) == truth { Node::And(parts) } else { Node::Or(parts) }
            }
            _ => Node::Atom(self.atom_formulas.insert_full((formula.clone(), truth)).0),
        };
        self.nodes.insert_full(node).0
    }

    fn obligation(&mut self, node: usize) -> Obligations {
        1 << self.obligations.insert_full(node).0
    }

    /// Numbers a combination of the atoms' truth values.
    pub fn letter(&mut self, truths: &[bool]) -> u32 {
        self.letters.get_index_of(truths).unwrap_or_else(|| self.letters.insert_full(truths.to_vec()).0) as u32
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.edges[..]) + 32 * (self.known.len() + self.states.len())
    }

    /// The positions in `edges` of those that leave a state on reading a letter.
    pub fn step(&mut self, state: u32, letter: u32) -> Result<Range<u32>, Stop> {
        if let Some(edges) = self.known.get(&(state, letter)) {
            return Ok(edges.clone());
        }
        let due = self.states[state as usize];
        let mut alternatives = vec![Alternative::default()];
        for bit in (0..self.obligations.len()).filter(|bit| due >> bit & 1 == 1) {
            alternatives = both(&alternatives, &self.unroll(self.obligations[bit], letter)?)?;
        }
        // Those that ask the least come first, since they are the likeliest to be accepted.
        alternatives.sort_by_key(|it| (it.postponed.count_ones(), it.next.count_ones()));
        let start = self.edges.len() as u32;
        for Alternative { next, postponed } in alternatives {
            self.edges.push(Edge { target: self.states.insert_full(next).0 as u32, postponed });
        }
        self.known.insert((state, letter), start..self.edges.len() as u32);
        Ok(start..self.edges.len() as u32)
    }

    /// The ways in which a node can hold from a step that reads the letter.
    fn unroll(&mut self, node: usize, letter: u32) -> Result<Vec<Alternative>, Stop> {
        let done = Alternative::default();
        match self.nodes[node].clone() {
            Node::Atom(atom) => Ok(if self.letters[letter as usize][atom] { vec![done] } else { Vec::new() }),
            Node::And(parts) => parts.iter().try_fold(vec![done], |all, &part| both(&all, &self.unroll(part, letter)?)),
            Node::Or(parts) => parts.iter().try_fold(Vec::new(), |any, &part| either(any, self.unroll(part, letter)?)),
            Node::Next(inner) => Ok(vec![Alternative { next: self.obligation(inner), postponed: 0 }]),
            Node::Until(left, right) => {
                let again = self.obligation(node);
                let later = both(&self.unroll(left, letter)?, &[Alternative { next: again, postponed: again }])?;
                either(self.unroll(right, letter)?, later)
            }
            Node::Release(left, right) => {
                let again = Alternative { next: self.obligation(node), postponed: 0 };
                both(&self.unroll(right, letter)?, &either(self.unroll(left, letter)?, [again])?)
            }
        }
    }
}

impl Alternative {
    fn asks_no_more_than(self, other: Self) -> bool {
        self.next & !other.next == 0 && self.postponed & !other.postponed == 0
    }
}

fn both(left: &[Alternative], right: &[Alternative]) -> Result<Vec<Alternative>, Stop> {
    let join =
        |a: &Alternative, b: &Alternative| Alternative { next: a.next | b.next, postponed: a.postponed | b.postponed };
    either(Vec::new(), left.iter().flat_map(|a| right.iter().map(move |b| join(a, b))))
}

/// Adds alternatives, and keeps only those that ask the least.
fn either(mut kept: Vec<Alternative>, more: impl IntoIterator<Item = Alternative>) -> Result<Vec<Alternative>, Stop> {
    for new in more {
        if !kept.iter().any(|old| old.asks_no_more_than(new)) {
            kept.retain(|&old| !new.asks_no_more_than(old));
            kept.push(new);
        }
        if kept.len() > MOST_ALTERNATIVES {
            return Err(Stop::Automaton);
        }
    }
    Ok(kept)
}
