//! A table from 32-bit keys to 32-bit numbers, from which nothing is removed.
//!
//! Looking up a join key is the engine's most frequent step. Most keys are ids, which lie close together, so the table
//! lays itself out anew, whenever it is full, to suit the keys that it has.

use super::scatter::Scatter;

/// The keys of one block differ only in their last bits. Their values fill a cache line.
const BLOCK: u32 = 16;

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
enum Layout {
    /// The keys are small, and each is the place of its value.
    #[default]
    Dense,
    /// They come in clusters. The scatter has the place of each block, and the first block is empty.
    Blocks,
    /// The scatter has the values.
    Scattered,
}

#[derive(Default)]
pub(super) struct Table {
    layout: Layout,
    values: Vec<u32>,
    scatter: Scatter,
    used: usize,
}

impl Table {
    /// Zero if the key has no value.
    #[inline(always)]
    pub(super) fn get(&self, key: u32) -> u32 {
        match self.layout {
            Layout::Dense => self.at(key),
            Layout::Blocks => self.in_block(key),
            Layout::Scattered => self.scatter.get(key),
        }
    }

    /// Replaces each key by its value.
    #[inline(always)]
    pub(super) fn get_all(&self, keys: &mut [u32]) {
        match self.layout {
            Layout::Dense => keys.iter_mut().for_each(|key| *key = self.at(*key)),
            Layout::Blocks => keys.iter_mut().for_each(|key| *key = self.in_block(*key)),
            Layout::Scattered => keys.iter_mut().for_each(|key| *key = self.scatter.get(*key)),
        }
    }

    #[inline(always)]
    fn at(&self, place: u32) -> u32 {
        self.values.get(place as usize).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn in_block(&self, key: u32) -> u32 {
        self.at(self.scatter.get(key / BLOCK) + key % BLOCK)
    }

    /// The key's value, which the caller must set if it is zero.
    #[inline(always)]
    pub(super) fn entry(&mut self, key: u32) -> &mut u32 {
        if if self.layout == Layout::Dense { key as usize >= self.values.len() } else { self.scatter.is_full() } {
            self.make_room(key);
        }
        let value = match self.layout {
            Layout::Dense => &mut self.values[key as usize],
            Layout::Blocks => {
                let block = self.scatter.entry(key / BLOCK);
                if *block == 0 {
                    *block = add_block(&mut self.values);
                }
                &mut self.values[(*block + key % BLOCK) as usize]
            }
            Layout::Scattered => self.scatter.entry(key),
        };
        self.used += usize::from(*value == 0);
        value
    }

    /// Roughly, and with the room that is free.
    #[inline(always)]
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.values[..]) + self.scatter.bytes()
    }

    #[cold]
    fn make_room(&mut self, key: u32) {
        let is_dense = |greatest: u32| greatest as usize <= 16 * self.used + 256;
        let span = |greatest: u32| (greatest as usize + 1).next_power_of_two().max(BLOCK as usize);
        match self.layout {
            Layout::Dense if is_dense(key) => return self.values.resize(span(key), 0),
            Layout::Blocks if self.used >= 2 * self.scatter.len() => return self.scatter.grow(),
            _ => {}
        }
        let pairs = self.pairs();
        let greatest = pairs.iter().fold(key, |greatest, &(key, _)| greatest.max(key));
        let (layout, values, scattered) = match self.count_blocks(&pairs) {
            _ if is_dense(greatest) => (Layout::Dense, span(greatest), 0),
            blocks if 3 * blocks < self.used => (Layout::Blocks, BLOCK as usize, blocks),
            _ => (Layout::Scattered, 0, self.used),
        };
        *self = Self { layout, values: vec![0; values], scatter: Scatter::with_room(scattered), used: 0 };
        for (key, value) in pairs {
            self.put(key, value);
        }
        if layout != Layout::Dense && self.scatter.is_full() {
            self.scatter.grow();
        }
    }

    /// The count of blocks may have been too low, which is no reason to choose another layout halfway.
    #[inline(always)]
    fn put(&mut self, key: u32, value: u32) {
        if self.layout == Layout::Blocks && self.scatter.is_full() {
            self.scatter.grow();
        }
        *self.entry(key) = value;
    }

    fn pairs(&self) -> Vec<(u32, u32)> {
        fn of_run(first_key: u32, values: &[u32]) -> impl Iterator<Item = (u32, u32)> {
            (0..).zip(values).filter(|(_, value)| **value != 0).map(move |(place, &value)| (first_key + place, value))
        }
        let of_block =
            |(block, place): (u32, u32)| of_run(block * BLOCK, &self.values[place as usize..][..BLOCK as usize]);
        match self.layout {
            Layout::Dense => of_run(0, &self.values).collect(),
            Layout::Blocks => self.scatter.pairs().flat_map(of_block).collect(),
            Layout::Scattered => self.scatter.pairs().collect(),
        }
    }

    /// Judges by a sample. A key that shares its block with n others counts for one part in n + 1 of a block.
    fn count_blocks(&self, pairs: &[(u32, u32)]) -> usize {
        const SAMPLE: usize = 32;
        if pairs.len() < 2 * SAMPLE {
            return pairs.len();
        }
        let mates = |key: u32| (0..BLOCK).filter(|place| self.get(key / BLOCK * BLOCK + place) != 0).count();
        let step = pairs.len() / SAMPLE;
        pairs.iter().step_by(step).map(|&(key, _)| step.div_ceil(mates(key))).sum()
    }

    pub(super) fn clear(&mut self) {
        // Clearing costs the whole size, which one burst must not fix for ever.
        if self.bytes() > 2048 + 256 * std::mem::take(&mut self.used) {
            *self = Self::default();
        } else if self.layout == Layout::Dense {
            self.values.fill(0);
        } else {
            self.values.truncate(BLOCK as usize);
            self.scatter.clear();
        }
    }
}

/// Returns its place.
#[inline(never)]
fn add_block(values: &mut Vec<u32>) -> u32 {
    values.extend_from_slice(&[0; BLOCK as usize]);
    values.len() as u32 - BLOCK
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, HashSet};

    use super::Table;

    #[test]
    fn agrees_with_a_map_in_every_layout() {
        let (mut random, mut table, mut map) = (fastrand::Rng::with_seed(9), Table::default(), HashMap::new());
        let mut changes = HashSet::new();
        for _ in 0..80 {
            let (base, span, shift) =
                (random.choice([0, 0, u32::MAX - 4000]), random.u32(1..4000), random.choice([0, 0, 20]));
            for value in 1..random.u32(2..2000) {
                let key = (base.expect("some") + random.u32(..=span)) << shift.expect("some");
                assert_eq!(table.get(key), map.get(&key).copied().unwrap_or(0));
                let before = table.layout;
                *table.entry(key) = value;
                map.insert(key, value);
                changes.extend((before != table.layout).then(|| format!("{before:?} {:?}", table.layout)));
            }
            let (mut keys, values): (Vec<u32>, Vec<u32>) = map.iter().unzip();
            table.get_all(&mut keys);
            assert_eq!(keys, values);
            match random.u8(..3) {
                0 => (table, map) = Default::default(),
                1 => {
                    table.clear();
                    map.clear();
                }
                _ => {}
            }
        }
        assert!(changes.len() >= 5, "only {changes:?}");
    }
}
