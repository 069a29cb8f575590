//! A set of packed markings, numbered in the order of their arrival.
//!
//! Whole markings are kept, so the set is exact. They lie in one arena, and a hash table of four-byte slots finds
//! them. A slot holds a marking's number plus one in its low bits, and more of the hash in the bits that the number
//! does not need, so that a probe seldom reads the arena in vain. A general table costs more for each marking, holds
//! both generations while it grows, and cannot be asked to fetch a slot early.

use std::hint::black_box;

use super::layout::Field;

/// A marking's number.
pub(super) type State = u32;

/// The table has at most 2³² slots, and is at most four fifths full.
pub(super) const MOST_STATES: usize = 3 << 29;

pub(super) struct Store {
    words: usize,
    arena: Vec<u64>,
    slots: Vec<u32>,
    len: usize,
}

#[inline]
pub(super) fn hash(marking: &[u64]) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let fold = |value: u64| {
        let product = u128::from(value) * u128::from(ODD);
        product as u64 ^ (product >> 64) as u64
    };
    fold(marking.iter().fold(ODD, |hash, &word| fold(hash ^ word)))
}

impl Store {
    pub fn new(words: usize) -> Self {
        Self { words, arena: Vec::new(), slots: vec![0; 64], len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn get(&self, state: State) -> &[u64] {
        &self.arena[state as usize * self.words..][..self.words]
    }

    /// The memory that so many markings of so many words take.
    pub fn bytes_for(states: usize, words: usize) -> usize {
        states * words * size_of::<u64>() + Self::slots_for(states) * size_of::<u32>()
    }

    fn slots_for(states: usize) -> usize {
        (states + states / 4 + 1).next_power_of_two()
    }

    /// Makes room for a number of markings in all.
    pub fn reserve(&mut self, states: usize) {
        if Self::slots_for(states) > self.slots.len() {
            self.index(Self::slots_for(states));
        }
    }

    /// Reads the slots at which these hashes start. No read waits for another, so their cache misses overlap.
    #[inline]
    pub fn warm(&self, hashes: &[u64]) {
        let mask = self.slots.len() - 1;
        black_box(hashes.iter().fold(0, |sum, &hash| sum ^ self.slots[hash as usize & mask]));
    }

    /// The marking's number, or else the free slot in which it belongs.
    #[inline(always)]
    pub fn find(&self, marking: &[u64], hash: u64) -> Result<State, usize> {
        let mask = self.slots.len() - 1;
        let tag = self.tag(hash);
        let mut position = hash as usize & mask;
        loop {
            let slot = self.slots[position];
            if slot == 0 {
                return Err(position);
            }
            if (slot ^ tag) as usize <= mask {
                let state = (slot ^ tag) - 1;
                let stored = &self.arena[state as usize * marking.len()..][..marking.len()];
                if stored.iter().zip(marking).all(|(a, b)| a == b) {
                    return Ok(state);
                }
            }
            position = (position + 1) & mask;
        }
    }

    /// Adds a marking in the slot that `find` gave. Room must have been reserved before that.
    #[inline(always)]
    pub fn add(&mut self, marking: &[u64], hash: u64, position: usize) -> State {
        self.arena.extend_from_slice(marking);
        self.len += 1;
        self.slots[position] = self.tag(hash) | self.len as u32;
        self.len as State - 1
    }

    /// Rewrites every marking in a layout that is no narrower. Their numbers stay.
    pub fn repack(&mut self, words: usize, moves: &[(Field, Field)]) {
        self.arena.resize(self.len * words, 0);
        let mut wider = vec![0; words];
        for state in (0..self.len).rev() {
            wider.fill(0);
            for (from, to) in moves {
                wider[to.word] |= from.read(self.get(state as State)) << to.shift;
            }
            self.arena[state * words..][..words].copy_from_slice(&wider);
        }
        self.words = words;
        self.index(self.slots.len());
    }

    fn tag(&self, hash: u64) -> u32 {
        (hash >> 32) as u32 & !((self.slots.len() - 1) as u32)
    }

    /// Builds the table anew from the arena, in the memory of the old one.
    fn index(&mut self, slots: usize) {
        const BATCH: usize = 64;
        self.slots.clear();
        self.slots.resize(slots, 0);
        let mut hashes = Vec::with_capacity(BATCH);
        for first in (0..self.len).step_by(BATCH) {
            hashes.clear();
            hashes.extend(self.arena[first * self.words..].chunks_exact(self.words).take(BATCH).map(hash));
            self.warm(&hashes);
            for (number, &hash) in (first as u32 + 1..).zip(&hashes) {
                let mut position = hash as usize & (slots - 1);
                while self.slots[position] != 0 {
                    position = (position + 1) & (slots - 1);
                }
                self.slots[position] = self.tag(hash) | number;
            }
        }
    }
}
