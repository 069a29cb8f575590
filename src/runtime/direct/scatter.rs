//! A hash table from 32-bit keys to 32-bit numbers that are not zero.
//!
//! With entries this small and no removal, a probe of a plain array takes a third of the instructions that a general table
//! needs, and half the memory.

use std::hash::BuildHasher;
use std::sync::LazyLock;

/// Facts come from outside, and with a known factor could be chosen to collide.
pub(super) static FACTOR: LazyLock<u64> = LazyLock::new(|| foldhash::fast::RandomState::default().hash_one(0) | 1);

#[derive(Clone, Copy, Default)]
struct Entry {
    key: u32,
    /// Zero while the place is free.
    value: u32,
}

/// The default has no room, and must not be asked for a key.
#[derive(Default)]
pub(super) struct Scatter {
    /// A power of two of them, of which at most half are in use.
    entries: Vec<Entry>,
    factor: u64,
    len: usize,
}

impl Scatter {
    /// Has room for some times this many keys.
    pub(super) fn with_room(keys: usize) -> Self {
        const SMALL: usize = 1 << 12;
        let size = (keys * if keys < SMALL { 8 } else { 4 }).max(16).next_power_of_two();
        Self { entries: vec![Entry::default(); size], factor: *FACTOR, len: 0 }
    }

    /// The place of the key or else the free one where it belongs, and its value.
    #[inline(always)]
    fn place(&self, key: u32) -> (usize, u32) {
        // The second round breaks up the patterns that one product leaves in keys that rise evenly.
        let product = u64::from(key).wrapping_mul(self.factor);
        let mut place = ((product ^ product >> 32).wrapping_mul(self.factor) >> 32) as usize;
        loop {
            place &= self.entries.len() - 1;
            let entry = self.entries[place];
            if entry.key == key || entry.value == 0 {
                return (place, entry.value);
            }
            place += 1;
        }
    }

    /// Zero if the key has no value.
    #[inline(always)]
    pub(super) fn get(&self, key: u32) -> u32 {
        self.place(key).1
    }

    /// The key's value, which the caller must set if it is zero. There must be room.
    #[inline(always)]
    pub(super) fn entry(&mut self, key: u32) -> &mut u32 {
        let (place, value) = self.place(key);
        self.len += usize::from(value == 0);
        let entry = &mut self.entries[place];
        entry.key = key;
        &mut entry.value
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.entries.len() <= 2 * self.len
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.entries[..])
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = (u32, u32)> {
        self.entries.iter().filter(|entry| entry.value != 0).map(|entry| (entry.key, entry.value))
    }

    pub(super) fn grow(&mut self) {
        let former = std::mem::replace(self, Self::with_room(self.len));
        former.pairs().for_each(|(key, value)| *self.entry(key) = value);
    }

    pub(super) fn clear(&mut self) {
        self.entries.fill(Entry::default());
        self.len = 0;
    }
}
