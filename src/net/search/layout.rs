//! Where each place's count lies in a packed marking.
//!
//! A marking is a few words, and a place is a field in one of them. The top bit of each word is unused, so that every
//! field has a bit above it in which a carry shows.

use super::Table;

const USABLE_BITS: u32 = 63;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Field {
    pub word: usize,
    pub shift: u32,
    pub width: u32,
}

impl Field {
    pub fn mask(self) -> u64 {
        (1 << self.width) - 1
    }

    pub fn read(self, words: &[u64]) -> u64 {
        words[self.word] >> self.shift & self.mask()
    }
}

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub fields: Vec<Field>,
    pub words: usize,
    /// For each word, the bit above each of its fields.
    pub carries: Vec<u64>,
    /// A word, and the bits in it that are each worth two to the given power.
    planes: Vec<(usize, u64, u32)>,
}

/// The bits that a count needs.
pub(super) fn width_of(tokens: u64) -> u32 {
    tokens.max(1).ilog2() + 1
}

impl Layout {
    /// The narrowest layout that holds the initial marking and every single change.
    pub fn first(table: &Table) -> Self {
        let mut widths: Vec<u32> = table.initial.iter().map(|&tokens| width_of(tokens.into())).collect();
        for change in table.rows.iter().flat_map(|row| &row.changes) {
            widths[change.place] = widths[change.place].max(width_of(change.by.unsigned_abs()));
        }
        Self::new(&widths)
    }

    pub fn new(widths: &[u32]) -> Self {
        let (mut word, mut shift) = (0, 0);
        let mut fields = Vec::with_capacity(widths.len());
        for &width in widths {
            if shift + width > USABLE_BITS {
                (word, shift) = (word + 1, 0);
            }
            fields.push(Field { word, shift, width });
            shift += width;
        }
        let mut carries = vec![0; word + 1];
        let mut planes = Vec::new();
        for neighbours in fields.chunk_by(|a, b| a.word == b.word) {
            let word = neighbours[0].word;
            carries[word] = neighbours.iter().map(|field| 1 << (field.shift + field.width)).sum();
            for power in 0..neighbours.iter().map(|field| field.width).max().unwrap_or(0) {
                let wide_enough = neighbours.iter().filter(|field| field.width > power);
                planes.push((word, wide_enough.map(|field| 1 << (field.shift + power)).sum(), power));
            }
        }
        Self { fields, words: word + 1, carries, planes }
    }

    pub fn pack(&self, tokens: &[u32]) -> Vec<u64> {
        let mut words = vec![0; self.words];
        for (field, &count) in self.fields.iter().zip(tokens) {
            words[field.word] |= u64::from(count) << field.shift;
        }
        words
    }

    /// The copies that turn a marking of this layout into one of a wider layout. Neighbours that stay neighbours move
    /// together.
    pub fn moves_to(&self, wider: &Self) -> Vec<(Field, Field)> {
        let mut moves: Vec<(Field, Field)> = Vec::new();
        for (&from, &to) in self.fields.iter().zip(&wider.fields) {
            match moves.last_mut() {
                Some((run, start))
                    if (run.word, start.word) == (from.word, to.word) && start.shift + run.width == to.shift =>
                {
                    run.width += from.width;
                }
                _ => moves.push((from, to)),
            }
        }
        moves
    }
}

/// A packed marking.
#[derive(Clone, Copy)]
pub(super) struct Packed<'a> {
    pub layout: &'a Layout,
    pub words: &'a [u64],
}

impl Packed<'_> {
    pub fn tokens(self, place: usize) -> u32 {
        self.layout.fields[place].read(self.words) as u32
    }

    pub fn total(self) -> u64 {
        let worth =
            |&(word, bits, power): &(usize, u64, u32)| u64::from((self.words[word] & bits).count_ones()) << power;
        self.layout.planes.iter().map(worth).sum()
    }

    /// Whether no place holds fewer tokens than in the other marking: then subtracting it borrows from no field.
    pub fn covers(self, other: Self) -> bool {
        let mut words = self.words.iter().zip(other.words).zip(&self.layout.carries);
        words.all(|((&ours, &theirs), carries)| (ours ^ theirs ^ ours.wrapping_sub(theirs)) & carries == 0)
    }
}
