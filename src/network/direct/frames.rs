//! Many frames at once, held slot by slot.
//!
//! A test then looks at its form once for all of them, and runs as a few tight loops, in which the processor waits for
//! many facts at a time. Each *row* extends a *stem* by one version, so that dropping a row moves five bytes.

use super::term::{Check, Formula, Frame, MOST_SLOTS, Slots, Term, Word, each, whole};
use crate::value::Operator;

/// So that a byte names a row, and needs no test of its bounds.
pub(crate) const MOST_ROWS: usize = 1 << u8::BITS;

/// Something for each row.
pub(crate) type Lane<T> = [T; MOST_ROWS];

/// A formula that needs more is computed row by row.
const VALUE_LANES: usize = 4;

pub(crate) struct Frames {
    rows: Rows,
    values: [Lane<Word>; VALUE_LANES],
}

struct Rows {
    len: usize,
    stem_of: Lane<u8>,
    /// The versions that the rows add, and their slot.
    tips: Lane<u32>,
    tip_slot: usize,
    /// By slot, as far as it is among `stem_slots`.
    stems: [Lane<u32>; MOST_SLOTS],
    stem_slots: Slots,
}

impl Default for Frames {
    fn default() -> Self {
        let (stem_of, tips, stems) = ([0; _], [0; _], [[0; _]; _]);
        Self { rows: Rows { len: 0, stem_of, tips, tip_slot: 0, stems, stem_slots: 0 }, values: [[0; _]; _] }
    }
}

impl Frames {
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.rows.len.min(MOST_ROWS)
    }

    #[inline(always)]
    pub(crate) fn set_len(&mut self, len: usize) {
        self.rows.len = len;
    }

    /// Writes a row, which counts only once the length takes it in.
    #[inline(always)]
    pub(crate) fn put(&mut self, row: usize, stem: usize, tip: u32) {
        (self.rows.stem_of[row % MOST_ROWS], self.rows.tips[row % MOST_ROWS]) = (stem as u8, tip);
    }

    /// Starts with no row, and with the `known` slots of a frame as the only stem.
    #[inline(always)]
    pub(crate) fn grow_from_one(&mut self, frame: &Frame, known: Slots, slot: u8) {
        each(known).for_each(|slot| self.rows.stems[slot][0] = frame[slot]);
        (self.rows.len, self.rows.stem_slots, self.rows.tip_slot) = (0, known, slot.into());
    }

    /// Starts with no row, and with the rows of other frames as the stems.
    #[inline(always)]
    pub(crate) fn grow_from(&mut self, Self { rows: earlier, .. }: &Self, slot: u8) {
        let known = earlier.stem_slots | 1 << earlier.tip_slot;
        each(known).for_each(|slot| earlier.read(slot, self.rows.stems[slot].iter_mut(), |id| id));
        (self.rows.len, self.rows.stem_slots, self.rows.tip_slot) = (0, known, slot.into());
    }

    /// Takes as many matches as there is room for.
    pub(crate) fn load(&mut self, matches: &[u32], width: usize) {
        let rows = &mut self.rows;
        (rows.len, rows.stem_slots, rows.tip_slot) = ((matches.len() / width).min(MOST_ROWS), (1 << width) - 2, 0);
        rows.stem_of[..rows.len].iter_mut().zip(0..=u8::MAX).for_each(|(stem, row)| *stem = row);
        for slot in 0..width {
            let lane = if slot == 0 { &mut rows.tips } else { &mut rows.stems[slot] };
            lane.iter_mut().zip(matches.chunks_exact(width)).for_each(|(id, versions)| *id = versions[slot]);
        }
    }

    /// Adds the first slots of each row to some matches.
    #[inline(always)]
    pub(crate) fn unload(&self, matches: &mut Vec<u32>, width: usize) {
        let start = matches.len();
        matches.resize(start + width * self.len(), 0);
        for slot in 0..width {
            self.rows.read(slot, matches[start..].chunks_exact_mut(width).map(|ids| &mut ids[slot]), |id| id);
        }
    }

    #[inline(always)]
    pub(crate) fn stem(&self, stem: usize) -> Frame {
        self.rows.stem(stem)
    }

    #[inline(always)]
    pub(crate) fn frame(&self, row: usize) -> Frame {
        self.rows.frame(row)
    }

    /// For each term, its value in each row.
    #[inline(always)]
    pub(crate) fn values<const N: usize>(&mut self, terms: &[Term; N], words: &[Word]) -> [&[Word]; N] {
        for (place, term) in terms.iter().enumerate() {
            self.rows.compute(term, words, &mut self.values[place..]);
        }
        std::array::from_fn(|place| &self.values[place][..self.len()])
    }

    /// Keeps the rows whose places are wanted.
    #[inline(always)]
    pub(crate) fn retain(&mut self, is_wanted: impl Fn(usize) -> bool) {
        self.rows.retain(is_wanted);
    }

    /// Keeps the rows that pass the checks.
    #[inline(never)]
    pub(crate) fn check(&mut self, checks: &[Check], words: &[Word]) {
        for check in checks {
            self.values(&check.sides, words);
            let ([left, right, ..], verdicts) = (&self.values, check.verdicts);
            self.rows.retain(|row| verdicts.of(left[row], right[row]));
        }
    }
}

impl Rows {
    /// Writes what comes of the version that each row has in a slot.
    #[inline(always)]
    fn read<'a, T: 'a>(&self, slot: usize, targets: impl Iterator<Item = &'a mut T>, value: impl Fn(u32) -> T) {
        let len = self.len.min(MOST_ROWS);
        if slot == self.tip_slot {
            targets.zip(&self.tips[..len]).for_each(|(target, &id)| *target = value(id));
        } else {
            let stems = &self.stems[slot % MOST_SLOTS];
            targets.zip(&self.stem_of[..len]).for_each(|(target, &stem)| *target = value(stems[usize::from(stem)]));
        }
    }

    #[inline(always)]
    fn stem(&self, stem: usize) -> Frame {
        let mut frame = [0; MOST_SLOTS];
        each(self.stem_slots).for_each(|slot| frame[slot] = self.stems[slot][stem % MOST_ROWS]);
        frame
    }

    #[inline(always)]
    fn frame(&self, row: usize) -> Frame {
        let mut frame = self.stem(self.stem_of[row % MOST_ROWS].into());
        frame[self.tip_slot % MOST_SLOTS] = self.tips[row % MOST_ROWS];
        frame
    }

    /// Which rows stay is often as good as random, so nothing here branches on that.
    #[inline(always)]
    fn retain(&mut self, is_wanted: impl Fn(usize) -> bool) {
        let mut kept = 0;
        for row in 0..self.len.min(MOST_ROWS) {
            (self.stem_of[kept % MOST_ROWS], self.tips[kept % MOST_ROWS]) = (self.stem_of[row], self.tips[row]);
            kept += usize::from(is_wanted(row));
        }
        self.len = kept;
    }

    /// Leaves a term's values in the first lane, and may overwrite the others.
    #[inline(always)]
    fn compute(&self, term: &Term, words: &[Word], lanes: &mut [Lane<Word>]) {
        match term {
            Term::Column(column) => {
                let words = words.get(column.index as usize..).unwrap_or_default();
                self.read(column.slot.into(), lanes[0].iter_mut(), |id| words[id as usize]);
            }
            Term::Constant(word) => lanes[0][..self.len].fill(*word),
            Term::Formula(formula) => self.compute_formula(formula, words, lanes),
        }
    }

    #[inline(never)]
    fn compute_formula(&self, formula: &Formula, words: &[Word], lanes: &mut [Lane<Word>]) {
        let (&Formula::Whole { operator, is_long, ref operands }, 2..) = (formula, lanes.len()) else {
            let values = lanes[0][..self.len].iter_mut().enumerate();
            return values.for_each(|(row, value)| *value = formula.get(words, &self.frame(row)));
        };
        self.compute(&operands[0], words, lanes);
        self.compute(&operands[1], words, &mut lanes[1..]);
        let (left, right) = lanes.split_at_mut(1);
        let pairs = left[0][..self.len].iter_mut().zip(&right[0]);
        // One loop for each, so that none asks for the operator again.
        match operator {
            Operator::Add => pairs.for_each(|(left, &right)| *left = whole(Operator::Add, is_long, *left, right)),
            Operator::Multiply => {
                pairs.for_each(|(left, &right)| *left = whole(Operator::Multiply, is_long, *left, right))
            }
            _ => pairs.for_each(|(left, &right)| *left = whole(operator, is_long, *left, right)),
        }
    }
}
