//! Interned strings, at two levels.
//!
//! The rule base has a frozen table of literals; any other string goes into its session's table. Equal strings thus
//! have equal ids, and none outlives its session. A table keeps all its text in one buffer, so making a string
//! allocates nothing, a part of one is not even copied, and a dead one costs next to nothing to free.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;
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
        let hash = self.hash(text.as_bytes());
        StrId(self.table.find(hash, text.as_bytes()).unwrap_or_else(|| self.table.append(hash, text)))
    }

    #[inline(always)]
    fn hash(&self, text: &[u8]) -> u64 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(text);
        hasher.finish()
    }
}

#[derive(Debug, Default)]
struct Table {
    text: String,
    /// By place.
    entries: Vec<Entry>,
    places: HashTable<u32>,
    free: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
struct Entry {
    /// Of the table's text.
    bytes: Range<usize>,
    hash: u64,
}

impl Table {
    #[inline(always)]
    fn get(&self, place: usize) -> &str {
        &self.text[self.entries[place].bytes.clone()]
    }

    #[inline(always)]
    fn find(&self, hash: u64, text: &[u8]) -> Option<u32> {
        let holds = |&place: &u32| &self.text.as_bytes()[self.entries[place as usize].bytes.clone()] == text;
        self.places.find(hash, holds).copied()
    }

    #[inline(always)]
    fn append(&mut self, hash: u64, text: &str) -> u32 {
        let start = self.text.len();
        self.text.push_str(text);
        self.add(Entry { bytes: start..start + text.len(), hash })
    }

    #[inline(always)]
    fn add(&mut self, entry: Entry) -> u32 {
        let place = self.free.pop().unwrap_or_else(|| {
            self.entries.push(Entry::default());
            self.entries.len() as u32 - 1
        });
        self.places.insert_unique(entry.hash, place, |&place| self.entries[place as usize].hash);
        self.entries[place as usize] = entry;
        place
    }

    /// Moves the marked strings into a new buffer, and frees the places of the others.
    fn keep(&mut self, marked: &[bool]) {
        let old = std::mem::take(&mut self.text);
        self.text.reserve(old.len());
        self.places.clear();
        self.free.clear();
        for (place, &is_marked) in marked.iter().enumerate() {
            let entry = &mut self.entries[place];
            if is_marked {
                let start = self.text.len();
                self.text.push_str(&old[entry.bytes.clone()]);
                entry.bytes = start..self.text.len();
                self.places.insert_unique(entry.hash, place as u32, |&place| self.entries[place as usize].hash);
            } else {
                entry.bytes = 0..0;
                self.free.push(place as u32);
            }
        }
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
    /// What a string costs beside its text: its entry, and its room in the tables.
    const OVERHEAD: usize = 40;

    pub(super) fn new(literals: Arc<Literals>) -> Self {
        Self { literals, own: Table::default(), bytes: 0 }
    }

    pub(super) fn intern(&mut self, text: &str) -> StrId {
        let hash = self.literals.hash(text.as_bytes());
        self.find(hash, text.as_bytes()).unwrap_or_else(|| {
            let place = self.own.append(hash, text);
            self.count(place, text.len())
        })
    }

    pub(super) fn intern_part(&mut self, whole: StrId, part: Range<usize>) -> StrId {
        let Some(place) = self.own_place(whole) else {
            let text = self.get(whole)[part].to_owned();
            return self.intern(&text);
        };
        let all = self.own.entries[place].bytes.clone();
        if part.len() == all.len() {
            return whole;
        }
        let bytes = all.start + part.start..all.start + part.end;
        let text = &self.own.text.as_bytes()[bytes.clone()];
        let hash = self.literals.hash(text);
        self.find(hash, text).unwrap_or_else(|| {
            let place = self.own.add(Entry { bytes, hash });
            self.count(place, part.len())
        })
    }

    #[inline(always)]
    fn find(&self, hash: u64, text: &[u8]) -> Option<StrId> {
        self.literals.table.find(hash, text).map(StrId).or_else(|| Some(self.own_id(self.own.find(hash, text)?)))
    }

    /// Accounts for a new string. One that shares its text counts in full, since a collection gives it its own.
    #[inline(always)]
    fn count(&mut self, place: u32, length: usize) -> StrId {
        self.bytes += length + Self::OVERHEAD;
        self.own_id(place)
    }

    #[inline(always)]
    fn own_id(&self, place: u32) -> StrId {
        StrId(place + self.literals.table.entries.len() as u32)
    }

    #[inline]
    pub(super) fn get(&self, id: StrId) -> &str {
        let (table, place) = self.own_place(id).map_or((&self.literals.table, id.0 as usize), |own| (&self.own, own));
        table.get(place)
    }

    /// Where the string is among the session's own, unless it is a literal.
    #[inline]
    pub(super) fn own_place(&self, id: StrId) -> Option<usize> {
        (id.0 as usize).checked_sub(self.literals.table.entries.len())
    }

    pub(super) fn own_places(&self) -> usize {
        self.own.entries.len()
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Frees the session's strings whose places are not marked.
    pub(super) fn sweep(&mut self, marked: &[bool]) {
        self.own.keep(marked);
        self.bytes = self.own.text.len() + self.own.places.len() * Self::OVERHEAD;
    }

    pub(super) fn clear(&mut self) {
        self.own.text.clear();
        self.own.entries.clear();
        self.own.places.clear();
        self.own.free.clear();
        self.bytes = 0;
    }
}
