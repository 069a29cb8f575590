//! Interned strings, at two levels.
//!
//! The rule base has a frozen table of literals; any other string goes into its session's table. Equal strings thus
//! have equal ids, and none outlives its session. A table keeps all its text in one buffer, so making a string
//! allocates nothing, a part of one is not even copied, and a dead one costs next to nothing to free.

use std::hash::BuildHasher;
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
        let digest = self.digest(text.as_bytes());
        StrId(self.table.find(digest, text.as_bytes()).unwrap_or_else(|| self.table.append(digest, text)))
    }

    #[inline(always)]
    fn digest(&self, text: &[u8]) -> Digest {
        let ends = ends(text);
        let hash = if text.len() <= Digest::WHOLE { self.hasher.hash_one((ends[0], ends[1])) } else { self.hash(text) };
        Digest { ends, hash }
    }

    #[inline(never)]
    fn hash(&self, text: &[u8]) -> u64 {
        self.hasher.hash_one(text)
    }
}

/// What a text is looked up by. Most texts are short, and are then told apart without a look at their bytes.
#[derive(Clone, Copy, Debug, Default)]
struct Digest {
    ends: [u64; 2],
    hash: u64,
}

impl Digest {
    /// Up to this length, texts of one length are equal if their ends are.
    const WHOLE: usize = 16;
}

/// Some bytes from each end of a text, which may overlap.
#[inline(always)]
fn ends(text: &[u8]) -> [u64; 2] {
    if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        return [u64::from_le_bytes(*first), u64::from_le_bytes(*last)];
    }
    if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        return [u32::from_le_bytes(*first).into(), u32::from_le_bytes(*last).into()];
    }
    match (text.first_chunk(), text.last()) {
        (Some(first), Some(&last)) => [u16::from_le_bytes(*first).into(), last.into()],
        (_, last) => [0, last.map_or(0, |&last| last.into())],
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
    digest: Digest,
}

impl Table {
    #[inline(always)]
    fn get(&self, place: usize) -> &str {
        &self.text[self.entries[place].bytes.clone()]
    }

    #[inline(always)]
    fn find(&self, digest: Digest, text: &[u8]) -> Option<u32> {
        let holds = |&place: &u32| {
            let Entry { bytes, digest: Digest { ends: [first, last], .. } } = &self.entries[place as usize];
            (*first, *last, bytes.end - bytes.start) == (digest.ends[0], digest.ends[1], text.len())
                && (text.len() <= Digest::WHOLE || &self.text.as_bytes()[bytes.clone()] == text)
        };
        self.places.find(digest.hash, holds).copied()
    }

    #[inline(always)]
    fn append(&mut self, digest: Digest, text: &str) -> u32 {
        let start = self.text.len();
        self.text.push_str(text);
        self.add(Entry { bytes: start..start + text.len(), digest })
    }

    #[inline(always)]
    fn add(&mut self, entry: Entry) -> u32 {
        let place = self.free.pop().unwrap_or_else(|| {
            self.entries.push(Entry::default());
            self.entries.len() as u32 - 1
        });
        self.places.insert_unique(entry.digest.hash, place, |&place| self.entries[place as usize].digest.hash);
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
                self.places
                    .insert_unique(entry.digest.hash, place as u32, |&place| self.entries[place as usize].digest.hash);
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
    const OVERHEAD: usize = 48;

    pub(super) fn new(literals: Arc<Literals>) -> Self {
        Self { literals, own: Table::default(), bytes: 0 }
    }

    pub(super) fn intern(&mut self, text: &str) -> StrId {
        let digest = self.literals.digest(text.as_bytes());
        self.find(digest, text.as_bytes()).unwrap_or_else(|| {
            let place = self.own.append(digest, text);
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
        let digest = self.literals.digest(text);
        self.find(digest, text).unwrap_or_else(|| {
            let place = self.own.add(Entry { bytes, digest });
            self.count(place, part.len())
        })
    }

    #[inline(always)]
    fn find(&self, digest: Digest, text: &[u8]) -> Option<StrId> {
        self.literals.table.find(digest, text).map(StrId).or_else(|| Some(self.own_id(self.own.find(digest, text)?)))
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
