//! Finds the transitions that a packed marking enables, 64 at a time.
//!
//! A few neighbouring bits of the marking index a table of the transitions that those places allow, and the enabled
//! set is the intersection over all such windows. So the cost follows the marking's size in bytes rather than the
//! number of arcs, and nothing branches on the tokens. [`Row::is_enabled`](super::Row::is_enabled) is the plain twin.

use std::collections::BTreeMap;
use std::ops::Range;

use super::bits::Bits;
use super::layout::{Field, Layout};
use super::{Guard, Row, Table};

/// Above this many table entries, narrower windows keep more of the tables in the cache.
const CACHED_ENTRIES: usize = 1 << 17;

pub(super) struct Guards {
    blocks: Vec<Block>,
    entries: Vec<u64>,
}

/// The guards of up to 64 transitions.
struct Block {
    all: u64,
    /// A window, and where its table starts among the entries.
    lookups: Vec<(Field, usize)>,
    /// The guards on places that are wider than a window, each with its transition's bit.
    wide: Vec<(Field, Range<u64>, u64)>,
}

impl Guards {
    pub fn new(table: &Table, layout: &Layout) -> Self {
        Self::with_windows(table, layout, 8, CACHED_ENTRIES)
            .or_else(|| Self::with_windows(table, layout, 4, usize::MAX))
            .expect("narrow windows have no limit")
    }

    fn with_windows(table: &Table, layout: &Layout, width: u32, most_entries: usize) -> Option<Self> {
        let mut guards = Self { blocks: Vec::new(), entries: Vec::new() };
        for rows in table.rows.chunks(64) {
            guards.add_block(rows, layout, width);
            if guards.entries.len() > most_entries {
                return None;
            }
        }
        Some(guards)
    }

    fn add_block(&mut self, rows: &[Row], layout: &Layout, width: u32) {
        let mut block = Block { all: u64::MAX >> (64 - rows.len()), lookups: Vec::new(), wide: Vec::new() };
        let mut by_place: BTreeMap<usize, Vec<(&Guard, u64)>> = BTreeMap::new();
        for (index, row) in rows.iter().enumerate() {
            for guard in &row.guards {
                match layout.fields[guard.place] {
                    field if field.width > width => block.wide.push((field, guard.allowed.clone(), 1 << index)),
                    _ => by_place.entry(guard.place).or_default().push((guard, 1 << index)),
                }
            }
        }
        let mut places = by_place.into_iter().map(|(place, guards)| (layout.fields[place], guards)).peekable();
        while let Some(&(mut window, _)) = places.peek() {
            let fits = |field: Field| field.word == window.word && field.shift + field.width <= window.shift + width;
            let inside: Vec<_> = std::iter::from_fn(|| places.next_if(|(field, _)| fits(*field))).collect();
            window.width = inside.last().map_or(0, |(last, _)| last.shift + last.width - window.shift);
            block.lookups.push((window, self.entries.len()));
            self.entries.extend((0..=window.mask()).map(|bits| {
                let refusals = inside.iter().flat_map(|(field, guards)| {
                    let tokens = bits >> (field.shift - window.shift) & field.mask();
                    guards.iter().filter(move |(guard, _)| !guard.allowed.contains(&tokens))
                });
                refusals.fold(u64::MAX, |allowed, (_, bit)| allowed & !bit)
            }));
        }
        self.blocks.push(block);
    }

    #[inline]
    pub fn find_enabled(&self, words: &[u64], enabled: &mut Bits) {
        for (block, enabled) in self.blocks.iter().zip(&mut enabled.0) {
            let mut allowed = block.all;
            for &(window, start) in &block.lookups {
                allowed &= self.entries[start + window.read(words) as usize];
            }
            for (field, range, bit) in &block.wide {
                allowed &= if range.contains(&field.read(words)) { u64::MAX } else { !bit };
            }
            *enabled = allowed;
        }
    }
}
