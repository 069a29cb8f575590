//! Versions: the words of a fact as they were at one change.
//!
//! A version is *alive* for the classes of pattern that have heard of no later change. Nothing that mentions it is told
//! when it dies, unless it is *tied* to the version: stores, indexes and waiting matches find out when they next look.
//! Versions lie in one array in the order of their changes, so comparing two ids tells which is older.

use super::SupportRef;
use crate::network::direct::{Classes, RESULT_WORDS, Reading, Word, word};
use crate::runtime::arena::Id;
use crate::runtime::graph::Stamp;
use crate::value::{Heap, RecordId, Value, ample_room};

/// The place of a version's first column.
pub(in crate::runtime) type VersionId = u32;

/// Older than every version.
pub(in crate::runtime) const NONE: VersionId = 0;

/// The class for which a version never dies.
pub(super) const EVER: Classes = 1 << (Classes::BITS - 1);

/// The words before a version's columns, by how far before. Each holds two things.
const STAMP_AND_WIDTH: usize = 3;
const EARLIER_AND_TIE: usize = 2;
const RECORD_AND_CLASSES: usize = 1;
pub(super) const HEADER: usize = STAMP_AND_WIDTH;
const WIDTH_BITS: u32 = 8;
/// In place of a tie, during a compaction.
const PINNED: u32 = u32::MAX;

/// Before the first version lie the results of `accumulate`, for as long as a search needs them.
const FIRST: VersionId = (RESULT_WORDS + HEADER) as VersionId;

/// Who must be told when a version dies. There are millions, so it is packed.
#[derive(Clone, Copy)]
pub(super) struct Holder(u32);

pub(super) enum Held {
    /// By a store that `not`, `exists` or `accumulate` reads.
    ByStore(u32),
    /// By a match that supports facts, at this place.
    BySupport(SupportRef, usize),
}

impl Holder {
    const PLACES: u32 = 16;
    /// No match has a fact at the last place, which a route needs to spare.
    const STORE: u32 = Self::PLACES - 1;

    #[inline(always)]
    pub(super) fn store(store: u32) -> Self {
        Self(store * Self::PLACES + Self::STORE)
    }

    #[inline(always)]
    pub(super) fn support(support: SupportRef, place: usize) -> Self {
        Self(support.place() as u32 * Self::PLACES + place as u32)
    }

    #[inline(always)]
    fn unpack(self) -> Held {
        match (self.0 / Self::PLACES, self.0 % Self::PLACES) {
            (store, Self::STORE) => Held::ByStore(store),
            (support, place) => Held::BySupport(Id::at(support as usize), place as usize),
        }
    }
}

#[derive(Clone, Copy)]
struct Tie {
    holder: Holder,
    /// The place of the version's next tie, plus one.
    next: u32,
}

/// Where a walk through the ties of a version has got to.
pub(super) struct Ties(u32);

#[derive(Default)]
pub(super) struct Versions {
    words: Vec<Word>,
    ties: Vec<Tie>,
    newest: VersionId,
    living: usize,
    /// No version up to this one lives. Where all facts go after each request, that spares looking at any of them.
    pub(super) floor: VersionId,
    /// Tells whether any has died since some earlier look.
    pub(super) deaths: u64,
}

#[inline(always)]
fn pair(high: u32, low: u32) -> Word {
    (u64::from(high) << 32 | u64::from(low)).cast_signed()
}

#[inline(always)]
pub(super) fn is_alive(words: &[Word], id: VersionId, class: Classes) -> bool {
    words[id as usize - RECORD_AND_CLASSES] as u32 & class != 0
}

#[inline(always)]
pub(super) fn record_and_classes(words: &[Word], id: VersionId) -> (RecordId, Classes) {
    let word = words[id as usize - RECORD_AND_CLASSES];
    (RecordId::from_bits((word >> 32) as u32), word as u32)
}

#[inline(never)]
fn read(heap: &Heap, record: RecordId, reading: Reading) -> Word {
    match reading {
        Reading::Field(field) => word(heap.field_ref(record, field)),
        Reading::Presence(field) => (!matches!(heap.field_ref(record, field), Value::Null)).into(),
        Reading::Identity => record.bits().into(),
    }
}

impl Versions {
    #[inline(always)]
    pub(super) fn words(&self) -> &[Word] {
        &self.words
    }

    #[inline(always)]
    pub(super) fn words_mut(&mut self) -> &mut [Word] {
        &mut self.words
    }

    /// Must come before the first version.
    pub(super) fn open(&mut self) {
        self.words.resize(RESULT_WORDS, 0);
    }

    #[inline(always)]
    pub(super) fn newest(&self) -> VersionId {
        self.newest
    }

    /// The id that the next version will get.
    #[inline(always)]
    pub(super) fn vacancy(&self) -> VersionId {
        (self.words.len() + HEADER) as VersionId
    }

    #[inline(always)]
    pub(super) fn add(&mut self, heap: &Heap, record: RecordId, columns: &[Reading], stamp: Stamp, alive: Classes) {
        (self.newest, self.living) = (self.vacancy(), self.living + 1);
        let stamp_and_width = (stamp << WIDTH_BITS | columns.len() as u64).cast_signed();
        self.words.extend_from_slice(&[stamp_and_width, 0, pair(record.bits(), alive | EVER)]);
        for &reading in columns {
            let plain = if let Reading::Field(field) = reading { heap.plain_field(record, field) } else { None };
            self.words.push(plain.unwrap_or_else(|| read(heap, record, reading)));
        }
    }

    pub(super) fn make_room(&mut self) {
        self.words.reserve(ample_room::<Word>(self.words.len()));
    }

    #[inline(always)]
    pub(super) fn are_all_dead(&self) -> bool {
        self.living == 0
    }

    #[inline(always)]
    fn halves(&self, id: VersionId, back: usize) -> (u32, u32) {
        let word = self.words[id as usize - back];
        ((word >> 32) as u32, word as u32)
    }

    #[inline(always)]
    pub(super) fn record(&self, id: VersionId) -> RecordId {
        record_and_classes(&self.words, id).0
    }

    #[inline(always)]
    pub(super) fn classes(&self, id: VersionId) -> Classes {
        self.halves(id, RECORD_AND_CLASSES).1 & !EVER
    }

    pub(super) fn stamp(&self, id: VersionId) -> Stamp {
        self.words[id as usize - STAMP_AND_WIDTH].cast_unsigned() >> WIDTH_BITS
    }

    /// The same fact's next older version that is still alive for some class.
    #[inline(always)]
    pub(super) fn earlier(&self, id: VersionId) -> VersionId {
        self.halves(id, EARLIER_AND_TIE).0
    }

    #[inline(always)]
    pub(super) fn set_earlier(&mut self, id: VersionId, earlier: VersionId) {
        self.words[id as usize - EARLIER_AND_TIE] = pair(earlier, self.halves(id, EARLIER_AND_TIE).1);
    }

    /// Notes that a version has died for the last of its classes.
    #[inline(always)]
    pub(super) fn count_death(&mut self) {
        self.living -= 1;
        if self.living == 0 {
            self.floor = self.newest;
        }
    }

    /// Returns its ties, whose holders the caller must tell.
    #[inline(always)]
    pub(super) fn end(&mut self, id: VersionId, classes: Classes) -> Ties {
        self.words[id as usize - RECORD_AND_CLASSES] &= !Word::from(classes);
        self.deaths += 1;
        Ties(self.halves(id, EARLIER_AND_TIE).1)
    }

    #[inline(always)]
    pub(super) fn tie(&mut self, id: VersionId, holder: Holder) {
        let (earlier, next) = self.halves(id, EARLIER_AND_TIE);
        self.ties.push(Tie { holder, next });
        self.words[id as usize - EARLIER_AND_TIE] = pair(earlier, self.ties.len() as u32);
    }

    #[inline(always)]
    pub(super) fn next_tie(&self, ties: &mut Ties) -> Option<Held> {
        let tie = self.ties[ties.0.checked_sub(1)? as usize];
        ties.0 = tie.next;
        Some(tie.holder.unpack())
    }

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.ties[..])
    }

    /// In bytes.
    pub(super) fn capacity(&self) -> usize {
        self.words.capacity() * size_of::<Word>() + self.ties.capacity() * size_of::<Tie>()
    }

    /// Has a version kept through the next compaction, although it is dead.
    pub(super) fn pin(&mut self, id: VersionId) {
        self.words[id as usize - EARLIER_AND_TIE] = pair(self.earlier(id), PINNED);
    }

    fn is_kept(&self, id: VersionId) -> bool {
        self.classes(id) != 0 || self.halves(id, EARLIER_AND_TIE).1 == PINNED
    }

    fn width(&self, id: VersionId) -> u32 {
        self.words[id as usize - STAMP_AND_WIDTH] as u32 % (1 << WIDTH_BITS)
    }

    /// The id that each version will have once the dead ones are gone.
    pub(super) fn renumbering(&self, mut ids: Vec<VersionId>) -> Renumbering {
        ids.clear();
        ids.resize(self.words.len() / HEADER + 1, NONE);
        let (mut id, mut next, mut last) = (FIRST, FIRST, NONE);
        while id as usize <= self.words.len() {
            let size = self.width(id) + HEADER as u32;
            if self.is_kept(id) {
                (last, next) = (next, next + size);
            }
            ids[id as usize / HEADER] = last;
            id += size;
        }
        Renumbering(ids)
    }

    /// Moves the versions that are kept to their new places, and drops all ties. Returns how many there are.
    pub(super) fn compact(&mut self, renumbering: &Renumbering) -> usize {
        let mut kept = 0;
        let (mut id, mut end) = (FIRST, RESULT_WORDS);
        while id as usize <= self.words.len() {
            let (start, size) = (id as usize - HEADER, self.width(id) as usize + HEADER);
            if self.is_kept(id) {
                let earlier = if self.classes(id) == 0 { NONE } else { renumbering.of(self.earlier(id)) };
                self.words[id as usize - EARLIER_AND_TIE] = pair(earlier, 0);
                if start > end {
                    self.words.copy_within(start..start + size, end);
                }
                (end, kept) = (end + size, kept + 1);
            }
            id += size as u32;
        }
        self.words.truncate(end);
        self.ties.clear();
        (self.newest, self.floor) = (renumbering.of(self.newest), renumbering.of(self.floor));
        kept
    }
}

/// By old id, over the least size of a version.
pub(super) struct Renumbering(pub(super) Vec<VersionId>);

impl Renumbering {
    /// A version that is not kept gets the id of the last one before it that is, so that comparisons stay true.
    #[inline(always)]
    pub(super) fn of(&self, id: VersionId) -> VersionId {
        self.0[id as usize / HEADER]
    }
}
