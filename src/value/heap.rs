//! A session's records, strings and library objects, and the collector that frees them.
//!
//! Objects have Java's reference semantics. The collector marks and sweeps, so it copes with cycles; its caller runs
//! it only between firings, when no value is held on the native stack.

use std::cell::RefCell;
use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;

use super::strings::Strings;
use super::{Fault, Field, FieldId, Limit, Literals, Object, Schema, StrId, TypeId, Value};

slotmap::new_key_type! {
    /// Names a fact in its session's working memory.
    pub(crate) struct FactKey;
}

/// Names an instance of a declared type. It is the place of the first field, so a field is one load away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RecordId(NonZeroU32);

impl RecordId {
    #[inline]
    fn after(header: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(header as u32))
    }

    #[inline]
    fn fields(self) -> usize {
        self.0.get() as usize
    }

    #[inline]
    fn header(self) -> usize {
        self.fields() - 1
    }

    pub(crate) fn bits(self) -> u32 {
        self.0.get()
    }

    /// The inverse of [`RecordId::bits`].
    #[inline]
    pub(crate) fn from_bits(bits: u32) -> Self {
        Self(NonZeroU32::new(bits).unwrap_or(NonZeroU32::MIN))
    }
}

/// Names a library object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ObjectId(u32);

impl ObjectId {
    pub(crate) fn bits(self) -> u32 {
        self.0
    }
}

/// A record is a header followed by its fields.
#[derive(Clone, Copy, Debug)]
enum Cell {
    Header { ty: TypeId, fact: Option<FactKey> },
    Field(Value),
}

const _: () = assert!(size_of::<Cell>() == size_of::<Value>());

/// What the collector has reached, by place.
struct Marks {
    strings: Vec<bool>,
    cells: Vec<bool>,
    objects: Vec<bool>,
    /// By type, how many fields it has, and whether they are all of types that hold nothing on the heap.
    layouts: Vec<(usize, bool)>,
}

/// The heap of one session.
#[derive(Debug)]
pub(crate) struct Heap {
    schema: Arc<Schema>,
    strings: Strings,
    /// An empty buffer, for the next text that is put together.
    spare_text: RefCell<String>,
    cells: Vec<Cell>,
    /// Free records, by their number of fields.
    free_records: Vec<Vec<RecordId>>,
    objects: Vec<Option<Object>>,
    free_objects: Vec<ObjectId>,
    /// In records and objects; strings keep their own count.
    bytes: usize,
    collect_at: usize,
    limit: usize,
}

impl Heap {
    /// Short sessions stay below this, and never meet the collector.
    const FIRST_COLLECTION: usize = 1 << 19;
    const LARGEST_SPARE_TEXT: usize = 1 << 14;

    pub(crate) fn new(schema: Arc<Schema>, literals: Arc<Literals>) -> Self {
        Self {
            schema,
            strings: Strings::new(literals),
            spare_text: RefCell::default(),
            cells: Vec::new(),
            free_records: Vec::new(),
            objects: Vec::new(),
            free_objects: Vec::new(),
            bytes: 0,
            collect_at: Self::FIRST_COLLECTION,
            limit: usize::MAX,
        }
    }

    pub(crate) fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    pub(crate) fn string(&mut self, text: &str) -> Value {
        Value::Str(self.strings.intern(text))
    }

    /// Some bytes of a string, which must start and end between characters.
    #[inline]
    pub(crate) fn substring(&mut self, whole: StrId, part: Range<usize>) -> Value {
        Value::Str(self.strings.intern_part(whole, part))
    }

    /// An empty buffer, which has room already if the last one was given back.
    #[inline]
    pub(crate) fn buffer(&self) -> String {
        self.spare_text.take()
    }

    #[inline]
    pub(crate) fn give_back(&mut self, mut buffer: String) {
        if buffer.capacity() <= Self::LARGEST_SPARE_TEXT {
            buffer.clear();
            *self.spare_text.get_mut() = buffer;
        }
    }

    /// Makes a string of a buffer, if there is room, and keeps the buffer.
    pub(crate) fn string_of(&mut self, buffer: String) -> Result<Value, Fault> {
        self.ensure_room(buffer.len())?;
        let string = self.string(&buffer);
        self.give_back(buffer);
        Ok(string)
    }

    #[inline]
    pub(crate) fn str(&self, id: StrId) -> &str {
        self.strings.get(id)
    }

    /// Makes a record. `fields` has a value for each field of the type.
    #[inline]
    pub(crate) fn record(&mut self, ty: TypeId, fields: &[Value]) -> RecordId {
        debug_assert_eq!(fields.len(), self.schema[ty].fields.len());
        let id = self.unfilled_record(ty, fields.len());
        self.cells[id.fields()..].iter_mut().zip(fields).for_each(|(cell, &field)| *cell = Cell::Field(field));
        id
    }

    /// Makes a record whose fields the caller must all set before anything else can reach it.
    #[inline(always)]
    pub(crate) fn unfilled_record(&mut self, ty: TypeId, fields: usize) -> RecordId {
        self.bytes += (1 + fields) * size_of::<Cell>();
        let id = self.free_records.get_mut(fields).and_then(Vec::pop).unwrap_or_else(|| {
            let id = RecordId::after(self.cells.len());
            self.cells.extend(std::iter::repeat_n(Cell::Field(Value::Null), 1 + fields));
            id
        });
        self.cells[id.header()] = Cell::Header { ty, fact: None };
        id
    }

    #[inline]
    pub(crate) fn field(&self, record: RecordId, field: FieldId) -> Value {
        *self.field_ref(record, field)
    }

    /// Looking at a value in place is quicker than copying it first.
    #[inline]
    pub(crate) fn field_ref(&self, record: RecordId, field: FieldId) -> &Value {
        match &self.cells[record.fields() + field.index()] {
            Cell::Field(value) => value,
            Cell::Header { .. } => unreachable!("a field lies inside its record"),
        }
    }

    #[inline]
    pub(crate) fn set_field(&mut self, record: RecordId, field: FieldId, value: Value) {
        self.cells[record.fields() + field.index()] = Cell::Field(value);
    }

    #[inline]
    fn header(&self, record: RecordId) -> (TypeId, Option<FactKey>) {
        match self.cells[record.header()] {
            Cell::Header { ty, fact } => (ty, fact),
            Cell::Field(_) => unreachable!("a record starts with its header"),
        }
    }

    #[inline]
    pub(crate) fn type_of(&self, record: RecordId) -> TypeId {
        self.header(record).0
    }

    /// The fact that the record is, while it is in working memory.
    #[inline]
    pub(crate) fn fact_of(&self, record: RecordId) -> Option<FactKey> {
        self.header(record).1
    }

    #[inline]
    pub(crate) fn set_fact(&mut self, record: RecordId, key: Option<FactKey>) {
        if let Cell::Header { fact, .. } = &mut self.cells[record.header()] {
            *fact = key;
        }
    }

    pub(crate) fn allocate(&mut self, object: Object) -> Value {
        self.place(object.bytes(), object)
    }

    /// Allocates an object whose [`Object::bytes`] are known.
    #[inline(always)]
    pub(super) fn place(&mut self, bytes: usize, object: Object) -> Value {
        self.bytes += size_of::<Object>() + bytes;
        let id = self.free_objects.pop().unwrap_or_else(|| {
            self.objects.push(None);
            ObjectId(self.objects.len() as u32 - 1)
        });
        self.objects[id.0 as usize] = Some(object);
        Value::Object(id)
    }

    #[inline]
    pub(crate) fn object(&self, id: ObjectId) -> &Object {
        self.objects[id.0 as usize].as_ref().expect("a reachable object is never freed")
    }

    /// Code that grows the object calls [`Heap::reserve`] first.
    #[inline]
    pub(crate) fn object_mut(&mut self, id: ObjectId) -> &mut Object {
        self.objects[id.0 as usize].as_mut().expect("a reachable object is never freed")
    }

    /// The bytes in use, garbage included.
    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.bytes + self.strings.bytes()
    }

    pub(crate) fn set_limit(&mut self, bytes: usize) {
        self.limit = bytes;
    }

    /// Fails if `bytes` more would pass the limit. Call it before making a value whose size the rules control.
    #[inline]
    pub(crate) fn ensure_room(&self, bytes: usize) -> Result<(), Fault> {
        if self.bytes().saturating_add(bytes) > self.limit {
            return Err(self.no_room());
        }
        Ok(())
    }

    #[cold]
    fn no_room(&self) -> Fault {
        Fault::limit(Limit::Memory, format!("the session needs more than {} bytes", self.limit))
    }

    /// Accounts for an existing object that is about to grow.
    #[inline]
    pub(crate) fn reserve(&mut self, bytes: usize) -> Result<(), Fault> {
        self.ensure_room(bytes)?;
        self.bytes += bytes;
        Ok(())
    }

    /// Whether the heap has at least doubled since the last collection.
    #[inline]
    pub(crate) fn wants_collection(&self) -> bool {
        self.bytes() >= self.collect_at
    }

    /// Frees all that `roots` does not reach.
    pub(crate) fn collect(&mut self, roots: impl Iterator<Item = Value>) {
        let is_flat = |field: &Field| field.ty.primitive().is_some();
        let mut marks = Marks {
            strings: vec![false; self.strings.own_places()],
            cells: vec![false; self.cells.len()],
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
        self.bytes = self.sweep_records(&marks) + self.sweep_objects(&marks.objects);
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
        let (mut place, mut live) = (0, 0);
        while let Some(Cell::Header { ty, .. }) = self.cells.get(place) {
            let fields = marks.layouts[ty.index()].0;
            if marks.cells[place] {
                live += 1 + fields;
            } else {
                if self.free_records.len() <= fields {
                    self.free_records.resize_with(fields + 1, Vec::new);
                }
                self.free_records[fields].push(RecordId::after(place));
            }
            place += 1 + fields;
        }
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

    /// Roughly the bytes that [`Heap::clear`] would keep.
    pub(crate) fn capacity(&self) -> usize {
        let places = self.cells.capacity() + self.strings.own_places();
        places * size_of::<Cell>() + self.objects.capacity() * size_of::<Object>()
    }

    /// Frees everything, and keeps the buffers.
    pub(crate) fn clear(&mut self) {
        self.strings.clear();
        self.cells.clear();
        self.free_records.iter_mut().for_each(Vec::clear);
        self.objects.clear();
        self.free_objects.clear();
        self.bytes = 0;
        self.collect_at = Self::FIRST_COLLECTION;
    }
}
