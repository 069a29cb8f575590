//! The markings found so far, and the firing of transitions in them.
//!
//! Places start as narrow as they can be, and are widened when a count overflows. The space does not choose what to
//! fire, or in what order.

use super::bits::Bits;
use super::guards::Guards;
use super::layout::{Layout, Packed, width_of};
use super::store::{self, MOST_STATES, State, Store};
use super::{Budget, Progress, Stop, Table};

const PROGRESS_INTERVAL: usize = 1 << 16;

/// A transition to fire in a marking that enables it.
#[derive(Clone, Copy)]
pub(super) struct Firing {
    pub from: State,
    pub transition: u32,
}

pub(super) struct Space<'a> {
    pub table: &'a Table,
    pub budget: Budget<'a>,
    layout: Layout,
    guards: Guards,
    /// For each transition, what it does to the words that it touches.
    edits: Vec<Box<[Edit]>>,
    store: Store,

    /// The markings rewritten by all widenings so far.
    repacked: usize,
    successors: Vec<u64>,
    hashes: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
struct Edit {
    word: usize,
    add: u64,
    subtract: u64,
    carries: u64,
}

/// A count did not fit its field.
struct Overflow;

impl<'a> Space<'a> {
    /// The initial marking alone, as state 0.
    pub fn new(table: &'a Table, budget: Budget<'a>) -> Self {
        let layout = Layout::first(table);
        let mut store = Store::new(layout.words);
        let initial = layout.pack(&table.initial);
        let hash = store::hash(&initial);
        if let Err(position) = store.find(&initial, hash) {
            store.add(&initial, hash, position);
        }
        Self {
            table,
            budget: budget.at_most(MOST_STATES),
            guards: Guards::new(table, &layout),
            edits: edits(table, &layout),
            layout,
            store,

            repacked: 0,
            successors: Vec::new(),
            hashes: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.store.len()
    }

    pub fn bytes(&self) -> usize {
        Store::bytes_for(self.len(), self.layout.words)
    }

    pub fn marking(&self, state: State) -> Packed<'_> {
        Packed { layout: &self.layout, words: self.store.get(state) }
    }

    #[inline]
    pub fn find_enabled(&self, state: State, enabled: &mut Bits) {
        self.guards.find_enabled(self.store.get(state), enabled);
    }

    /// Fires each transition, and lists the markings reached. New ones are numbered in that order. If a limit stops
    /// it, the list covers the firings before that.
    pub fn fire(&mut self, firings: &[Firing], reached: &mut Vec<State>) -> Result<(), Stop> {
        reached.clear();
        let before = self.len();
        let most = (before + firings.len()).min(self.budget.states);
        self.budget.afford(Store::bytes_for(most, self.layout.words))?;
        self.store.reserve(most);
        loop {
            // With the size known at compile time, copying, hashing and comparing a marking need no loop.
            let outcome = match self.layout.words {
                1 => self.fire_sized(1, firings, reached),
                2 => self.fire_sized(2, firings, reached),
                3 => self.fire_sized(3, firings, reached),
                4 => self.fire_sized(4, firings, reached),
                words => self.fire_sized(words, firings, reached),
            };
            match outcome {
                Ok(()) => break,
                Err(Overflow) => self.widen(firings)?,
            }
        }
        if before / PROGRESS_INTERVAL != self.len() / PROGRESS_INTERVAL {
            (self.budget.progress)(Progress { states: self.len(), bytes: self.bytes() });
        }
        if reached.len() == firings.len() { Ok(()) } else { Err(Stop::States) }
    }

    #[inline(always)]
    fn fire_sized(&mut self, words: usize, firings: &[Firing], reached: &mut Vec<State>) -> Result<(), Overflow> {
        self.successors.resize(firings.len() * words, 0);
        let mut carried = 0;
        for (firing, successor) in firings.iter().zip(self.successors.chunks_exact_mut(words)) {
            successor.copy_from_slice(&self.store.get(firing.from)[..words]);
            for edit in &self.edits[firing.transition as usize] {
                let old = successor[edit.word];
                let sum = old.wrapping_add(edit.add);
                carried |= (old ^ edit.add ^ sum) & edit.carries;
                successor[edit.word] = sum.wrapping_sub(edit.subtract);
            }
        }
        if carried != 0 {
            return Err(Overflow);
        }
        self.hashes.clear();
        self.hashes.extend(self.successors.chunks_exact(words).map(store::hash));
        self.store.warm(&self.hashes);
        for (successor, &hash) in self.successors.chunks_exact(words).zip(&self.hashes) {
            reached.push(match self.store.find(successor, hash) {
                Ok(state) => state,
                Err(_) if self.store.len() >= self.budget.states => break,
                Err(position) => self.store.add(successor, hash, position),
            });
        }
        Ok(())
    }

    /// Makes room for what the firings produce.
    #[cold]
    fn widen(&mut self, firings: &[Firing]) -> Result<(), Stop> {
        let mut widths: Vec<u32> = self.layout.fields.iter().map(|field| field.width).collect();
        let mut widest = 0;
        for firing in firings {
            for change in &self.table.rows[firing.transition as usize].changes {
                let tokens = i64::from(self.marking(firing.from).tokens(change.place)) + change.by;
                let needed = width_of(u32::try_from(tokens).map_err(|_| Stop::Tokens)?.into());
                if needed > widths[change.place] {
                    // A count that overflows late is likely to do so again, when rewriting costs yet more.
                    let spare = if self.len() < 1 << 12 { 0 } else { needed.div_ceil(2) };
                    widths[change.place] = (needed + spare).min(u32::BITS);
                    widest = widest.max(needed);
                }
            }
        }
        // Many places that overflow one by one would make the rewriting quadratic.
        self.repacked += self.len() + self.table.rows.len();
        if self.repacked > 8 * self.len() + (1 << 20) {
            widths.iter_mut().for_each(|width| *width = widest.max(*width));
        }
        let layout = Layout::new(&widths);
        self.budget.afford(Store::bytes_for(self.len() + firings.len(), layout.words))?;
        self.store.repack(layout.words, &self.layout.moves_to(&layout));
        self.guards = Guards::new(self.table, &layout);
        self.edits = edits(self.table, &layout);
        self.layout = layout;
        Ok(())
    }

    /// Transitions that lead from each state to the next. A dead marking follows itself with none.
    pub fn firings_along(&self, states: &[State]) -> Vec<usize> {
        let mut enabled = Bits::empty(self.table.rows.len());
        let mut successor = Vec::new();
        let between = |pair: &[State]| {
            self.find_enabled(pair[0], &mut enabled);
            enabled.iter().find(|&transition| {
                self.store.get(pair[0]).clone_into(&mut successor);
                let fits = self.edits[transition].iter().all(|edit| {
                    let old = successor[edit.word];
                    let sum = old.wrapping_add(edit.add);
                    successor[edit.word] = sum.wrapping_sub(edit.subtract);
                    (old ^ edit.add ^ sum) & edit.carries == 0
                });
                fits && successor == self.store.get(pair[1])
            })
        };
        states.windows(2).filter_map(between).collect()
    }
}

fn edits(table: &Table, layout: &Layout) -> Vec<Box<[Edit]>> {
    let of_row = |row: &super::Row| {
        let mut edits: Vec<Edit> = Vec::new();
        for change in &row.changes {
            let field = layout.fields[change.place];
            let mut edit = edits.pop_if(|edit| edit.word == field.word).unwrap_or_default();
            (edit.word, edit.carries) = (field.word, layout.carries[field.word]);
            *if change.by > 0 { &mut edit.add } else { &mut edit.subtract } |= change.by.unsigned_abs() << field.shift;
            edits.push(edit);
        }
        edits.into_boxed_slice()
    };
    table.rows.iter().map(of_row).collect()
}
