//! Freeing what a session can no longer reach.
//!
//! The collector marks and sweeps, so it copes with cycles. Its caller runs it only between firings, when no value is
//! held on the native stack.

use super::{Cell, Heap, ObjectId, RecordId};
use crate::value::{Field, FieldId, Object, Value};

/// What the collector has reached, by place.
struct Marks {
    strings: Vec<bool>,
    cells: Vec<bool>,
    objects: Vec<bool>,
    /// By type, how many fields it has, and whether they are all of types that hold nothing on the heap.
    layouts: Vec<(usize, bool)>,
}

/// The room to add to one of a session's main arrays, which has so many items.
///
/// A large array that doubles is mapped anew each time, and loses its huge pages. Room that is never used costs nothing.
pub(crate) fn ample_room<T>(len: usize) -> usize {
    const SIZEABLE: usize = 1 << 19;
    const AMPLE: usize = 1 << 25;
    if len * size_of::<T>() < SIZEABLE { 0 } else { (AMPLE / size_of::<T>()).saturating_sub(len) }
}

impl Heap {
    /// Whether the heap has grown enough since the last collection.
    #[inline]
    pub(crate) fn wants_collection(&self) -> bool {
        self.bytes() >= self.collect_at
    }

    /// Puts off a collection, and says so, if at least half of the heap is sure to be in so many records of facts.
    pub(crate) fn postpone_collection(&mut self, facts: usize) -> bool {
        self.cells.reserve(ample_room::<Cell>(self.cells.len()));
        let widest = self.schema.iter().map(|(.., ty)| ty.fields.len()).max().unwrap_or(0);
        let in_other_records = self.records.saturating_sub(facts) * (1 + widest) * size_of::<Cell>();
        let is_postponed = in_other_records + self.object_bytes + self.strings.bytes() < self.bytes() / 2
            && self.bytes() < self.limit / 4;
        if is_postponed {
            self.collect_at = self.bytes() + self.bytes() / 4;
        }
        is_postponed
    }

    /// Frees all that `roots` does not reach.
    pub(crate) fn collect(&mut self, roots: impl Iterator<Item = Value>) {
        let is_flat = |field: &Field| field.ty.primitive().is_some();
        let mut marks = Marks {
            strings: vec![false; self.strings.own_places()],
            cells: vec![false; self.top],
            objects: vec![false; self.objects.len()],
            layouts: self.schema.iter().map(|(.., ty)| (ty.fields.len(), ty.fields.iter().all(is_flat))).collect(),
        };
        let mut reached = Vec::new();
        roots.for_each(|root| {
            self.mark(root, &mut marks, &mut reached);
            while let Some(value) = reached.pop() {
                self.mark(value, &mut marks, &mut reached);
            }
        });
        let before = self.bytes();
        self.strings.sweep(&marks.strings);
        self.object_bytes = self.sweep_objects(&marks.objects);
        self.bytes = self.sweep_records(&marks) + self.object_bytes;
        // A heap with next to no garbage is still being filled, and is not worth another look so soon.
        let growth = if self.bytes() > before - before / 16 { 3 * self.bytes() } else { self.bytes() };
        let headroom = self.limit.saturating_sub(self.bytes()) / 2;
        self.collect_at = self.bytes() + growth.min(headroom).max(Self::FIRST_COLLECTION);
    }

    #[inline(always)]
    fn mark(&self, value: Value, marks: &mut Marks, reached: &mut Vec<Value>) {
        let mut reach = |held| {
            if matches!(held, Value::Str(_) | Value::Record(_) | Value::Object(_)) {
                reached.push(held);
            }
        };
        match value {
            Value::Str(id) => {
                if let Some(place) = self.strings.own_place(id) {
                    marks.strings[place] = true;
                }
            }
            Value::Object(id) if !std::mem::replace(&mut marks.objects[id.0 as usize], true) => {
                self.object(id).trace(&mut reach);
            }
            Value::Record(id) if !std::mem::replace(&mut marks.cells[id.header()], true) => {
                if let (fields, false) = marks.layouts[self.type_of(id).index()] {
                    (0..fields as u32).for_each(|field| reach(self.field(id, FieldId(field))));
                }
            }
            _ => {}
        }
    }

    /// Lists every unmarked record as free, and returns the bytes of the others.
    fn sweep_records(&mut self, marks: &Marks) -> usize {
        self.free_records.iter_mut().for_each(Vec::clear);
        let (cells, mut place, mut live, mut records) = (&self.cells[..self.top], 0, 0, 0);
        while let Some(Cell::Header { ty, .. }) = cells.get(place) {
            let fields = marks.layouts[ty.index()].0;
            if marks.cells[place] {
                (live, records) = (live + 1 + fields, records + 1);
            } else {
                if self.free_records.len() <= fields {
                    self.free_records.resize_with(fields + 1, Vec::new);
                }
                self.free_records[fields].push(RecordId::after(place));
            }
            place += 1 + fields;
        }
        self.records = records;
        live * size_of::<Cell>()
    }

    fn sweep_objects(&mut self, marked: &[bool]) -> usize {
        let mut live = 0;
        for (place, slot) in self.objects.iter_mut().enumerate() {
            match slot {
                Some(object) if marked[place] => live += size_of::<Object>() + object.bytes(),
                Some(_) => {
                    *slot = None;
                    self.free_objects.push(ObjectId(place as u32));
                }
                None => {}
            }
        }
        live
    }
}
