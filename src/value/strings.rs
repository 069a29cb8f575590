//! Interned strings, at two levels.
//!
//! The rule base has a frozen table of literals; any other string goes into its session's table. Equal strings thus
//! have equal ids, and none outlives its session.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// Names a string. Ids below the number of literals are the same in every session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StrId(u32);

impl StrId {
    pub(crate) fn bits(self) -> u32 {
        self.0
    }
}

/// The strings that the rules spell out.
#[derive(Debug, Default)]
pub(crate) struct Literals {
    hasher: RandomState,
    table: Table,
}

impl Literals {
    pub(crate) fn intern(&mut self, text: &str) -> StrId {
        let hash = self.hasher.hash_one(text);
        StrId(self.table.find(hash, text).unwrap_or_else(|| self.table.add(hash, text, &self.hasher)))
    }
}

#[derive(Debug, Default)]
struct Table {
    texts: Vec<Box<str>>,
    places: HashTable<u32>,
    free: Vec<u32>,
}

impl Table {
    fn find(&self, hash: u64, text: &str) -> Option<u32> {
        self.places.find(hash, |&place| &*self.texts[place as usize] == text).copied()
    }

    fn add(&mut self, hash: u64, text: &str, hasher: &RandomState) -> u32 {
        let place = self.free.pop().unwrap_or_else(|| {
            self.texts.push(Box::default());
            self.texts.len() as u32 - 1
        });
        self.texts[place as usize] = text.into();
        self.places.insert_unique(hash, place, |&place| hasher.hash_one(&*self.texts[place as usize]));
        place
    }
}

/// A session's strings.
#[derive(Debug)]
pub(super) struct Strings {
    literals: Arc<Literals>,
    own: Table,
    bytes: usize,
}

impl Strings {
    /// What a string costs beside its text: the box, the table's slot and the allocator's header.
    const OVERHEAD: usize = 40;

    pub(super) fn new(literals: Arc<Literals>) -> Self {
        Self { literals, own: Table::default(), bytes: 0 }
    }

    pub(super) fn intern(&mut self, text: &str) -> StrId {
        let hash = self.literals.hasher.hash_one(text);
        if let Some(place) = self.literals.table.find(hash, text) {
            return StrId(place);
        }
        let place = self.own.find(hash, text).unwrap_or_else(|| {
            self.bytes += text.len() + Self::OVERHEAD;
            self.own.add(hash, text, &self.literals.hasher)
        });
        StrId(place + self.literals.table.texts.len() as u32)
    }

    #[inline]
    pub(super) fn get(&self, id: StrId) -> &str {
        match self.own_place(id) {
            Some(place) => &self.own.texts[place],
            None => &self.literals.table.texts[id.0 as usize],
        }
    }

    /// Where the string is among the session's own, unless it is a literal.
    #[inline]
    pub(super) fn own_place(&self, id: StrId) -> Option<usize> {
        (id.0 as usize).checked_sub(self.literals.table.texts.len())
    }

    pub(super) fn own_places(&self) -> usize {
        self.own.texts.len()
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Frees the session's strings whose places are not marked.
    pub(super) fn sweep(&mut self, marked: &[bool]) {
        let Table { texts, places, free } = &mut self.own;
        places.retain(|&mut place| {
            let keep = marked[place as usize];
            if !keep {
                self.bytes -= std::mem::take(&mut texts[place as usize]).len() + Self::OVERHEAD;
                free.push(place);
            }
            keep
        });
    }

    pub(super) fn clear(&mut self) {
        self.own.texts.clear();
        self.own.places.clear();
        self.own.free.clear();
        self.bytes = 0;
    }
}
