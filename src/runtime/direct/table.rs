//! A hash table from 32-bit keys to 32-bit numbers, from which nothing is removed.
//!
//! Looking up a join key is the engine's most frequent step. With entries this small, one probe of a plain array takes
//! a third of the instructions that a general table needs, and half the memory. Where the keys are small numbers, as
//! ids mostly are, the table is *dense*: each key is its own place, and none collides.

use std::hash::BuildHasher;
use std::sync::LazyLock;

/// Facts come from outside, and with a known factor could be chosen to collide.
static FACTOR: LazyLock<u64> = LazyLock::new(|| foldhash::fast::RandomState::default().hash_one(0) | 1);

/// Keys that differ only in their last bits get neighbouring places. Ids that are close in value tend to be used close
/// in time, and then share a cache line.
const RUN: u32 = 8;
/// Steps over a run, and being odd reaches every place.
const STRIDE: usize = RUN as usize + 1;

#[derive(Clone, Copy, Default)]
struct Entry {
    key: u32,
    /// Zero while the place is free.
    value: u32,
}

pub(super) struct Table {
    /// A power of two of them. Unless it is dense, at most half are in use.
    entries: Vec<Entry>,
    pub(super) factor: u64,
    pub(super) used: usize,
    is_dense: bool,
}

impl Default for Table {
    fn default() -> Self {
        Self { entries: vec![Entry::default(); 16], factor: *FACTOR, used: 0, is_dense: true }
    }
}

impl Table {
    /// In a table that is not dense, the place of the key or else the free one where it belongs, and its value.
    #[inline(always)]
    fn place(&self, key: u32) -> (usize, u32) {
        // The second round breaks up the patterns that one product leaves in keys that rise evenly.
        let product = u64::from(key / RUN).wrapping_mul(self.factor);
        let mut place = ((product ^ product >> 32).wrapping_mul(self.factor) >> 32) as usize + (key % RUN) as usize;
        loop {
            place &= self.entries.len() - 1;
            let entry = self.entries[place];
            if entry.key == key || entry.value == 0 {
                return (place, entry.value);
            }
            place += STRIDE;
        }
    }

    /// Zero if the key has no value.
    #[inline(always)]
    pub(super) fn get(&self, key: u32) -> u32 {
        if self.is_dense { self.entries.get(key as usize).map_or(0, |entry| entry.value) } else { self.place(key).1 }
    }

    /// Replaces each key by its value.
    #[inline(always)]
    pub(super) fn get_all(&self, keys: &mut [u32]) {
        if self.is_dense {
            keys.iter_mut().for_each(|key| *key = self.entries.get(*key as usize).map_or(0, |entry| entry.value));
        } else {
            keys.iter_mut().for_each(|key| *key = self.place(*key).1);
        }
    }

    /// The key's value, which the caller must set if it is zero.
    #[inline(always)]
    pub(super) fn entry(&mut self, key: u32) -> &mut u32 {
        if self.entries.len() <= if self.is_dense { key as usize } else { self.used * 2 } {
            self.make_room(key);
        }
        let place = if self.is_dense { key as usize } else { self.place(key).0 };
        let entry = &mut self.entries[place];
        self.used += usize::from(entry.value == 0);
        entry.key = key;
        &mut entry.value
    }

    #[cold]
    fn make_room(&mut self, key: u32) {
        const SMALL: usize = 1 << 12;
        let is_used = |entry: &&Entry| entry.value != 0;
        let span = self.entries.iter().filter(is_used).map(|entry| entry.key).fold(key, u32::max) as usize + 1;
        self.is_dense = span <= 16 * self.used + 64;
        let size = if self.is_dense { span } else { (self.used * if self.used < SMALL { 8 } else { 4 }).max(16) };
        let former = std::mem::replace(&mut self.entries, vec![Entry::default(); size.next_power_of_two()]);
        for &entry in former.iter().filter(is_used) {
            let place = if self.is_dense { entry.key as usize } else { self.place(entry.key).0 };
            self.entries[place] = entry;
        }
    }

    pub(super) fn clear(&mut self) {
        // Clearing costs the whole size, which one burst must not fix for ever.
        if self.entries.len() > 128 + 32 * std::mem::take(&mut self.used) {
            *self = Self::default();
        }
        self.entries.fill(Entry::default());
    }
}

#[cfg(test)]
mod tests {
    use super::Table;

    #[test]
    fn agrees_with_a_map() {
        let (mut random, mut table) = (fastrand::Rng::with_seed(9), Table::default());
        let mut map = std::collections::HashMap::new();
        for value in 1..20_000 {
            // Small keys first, so that it becomes dense, and then stops being so.
            let key =
                random.u32(..3000) << if value % 7000 < 5000 { 0 } else { random.choice([0, 3, 20]).expect("some") };
            assert_eq!(table.get(key), map.get(&key).copied().unwrap_or(0));
            *table.entry(key) = value;
            map.insert(key, value);
            if value % 7000 == 0 {
                table.clear();
                map.clear();
            }
        }
    }
}
