//! A session's records, strings and library objects, which have Java's reference semantics.

mod collector;

pub(crate) use collector::ample_room;

use std::cell::RefCell;
use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;

use super::strings::Strings;
use super::{Fault, FieldId, Limit, Literals, Object, Schema, StrId, TypeId, Value};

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

/// The heap of one session.
#[derive(Debug)]
pub(crate) struct Heap {
    schema: Arc<Schema>,
    strings: Strings,
    /// An empty buffer, for the next text that is put together.
    spare_text: RefCell<String>,
    /// Those from `top` on belong to no record yet.
    cells: Vec<Cell>,
    top: usize,
    /// How many there are, garbage included.
    records: usize,
    /// Free records, by their number of fields.
    free_records: Vec<Vec<RecordId>>,
    objects: Vec<Option<Object>>,
    free_objects: Vec<ObjectId>,
    /// In records and objects; strings keep their own count.
    bytes: usize,
    object_bytes: usize,
    collect_at: usize,
    limit: usize,
    session_limit: usize,
    /// Steps of work that no fuel has been burnt for yet.
    debt: std::cell::Cell<u64>,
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
            top: 0,
            records: 0,
            free_records: Vec::new(),
            objects: Vec::new(),
            free_objects: Vec::new(),
            bytes: 0,
            object_bytes: 0,
            collect_at: Self::FIRST_COLLECTION,
            limit: usize::MAX,
            session_limit: usize::MAX,
            debt: 0.into(),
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
        // The buffer and the interned copy exist side by side.
        self.ensure_room(2 * buffer.len())?;
        self.owe(buffer.len() / 16);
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
        self.records += 1;
        let id = self.free_records.get_mut(fields).and_then(Vec::pop).unwrap_or_else(|| {
            let id = RecordId::after(self.top);
            self.top += 1 + fields;
            if self.top > self.cells.len() {
                self.add_cells();
            }
            id
        });
        self.cells[id.header()] = Cell::Header { ty, fact: None };
        id
    }

    /// Adds so few that they are still in the processor's cache when they are used.
    #[cold]
    fn add_cells(&mut self) {
        self.cells.resize(self.top + self.top.clamp(32, 512), Cell::Field(Value::Null));
    }

    /// Brings the start of a record into the processor's cache.
    #[inline(always)]
    pub(crate) fn touch(&self, record: RecordId) {
        const CELLS_A_LINE: usize = 4;
        for place in [record.fields(), record.fields() + CELLS_A_LINE] {
            std::hint::black_box(matches!(self.cells.get(place), Some(Cell::Field(_))));
        }
    }

    /// The value of an `int` or `long`, or the id of a string. With more cases this would be a jump through a table.
    #[inline(always)]
    pub(crate) fn plain_field(&self, record: RecordId, field: FieldId) -> Option<i64> {
        match *self.cells.get(record.fields() + field.index())? {
            Cell::Field(Value::Int(value)) => Some(value.into()),
            Cell::Field(Value::Long(value)) => Some(value),
            Cell::Field(Value::Str(id)) => Some(id.bits().into()),
            _ => None,
        }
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
        self.count_in_objects(size_of::<Object>() + bytes);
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
        (self.limit, self.session_limit) = (bytes, bytes);
    }

    /// Leaves so much of the limit to the rest of the session.
    pub(crate) fn leave_room(&mut self, bytes: usize) {
        self.limit = self.session_limit.saturating_sub(bytes);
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
        Fault::limit(Limit::Memory, format!("the session needs more than {} bytes", self.session_limit))
    }

    /// Accounts for an existing object that is about to grow.
    #[inline]
    pub(crate) fn reserve(&mut self, bytes: usize) -> Result<(), Fault> {
        self.ensure_room(bytes)?;
        self.count_in_objects(bytes);
        Ok(())
    }

    /// Notes work that grows with a value, in steps of fuel. The evaluator pays for it soon after.
    #[inline]
    pub(crate) fn owe(&self, steps: usize) {
        self.debt.set(self.debt.get() + steps as u64);
    }

    #[inline]
    pub(crate) fn take_debt(&self) -> u64 {
        self.debt.take()
    }

    #[inline(always)]
    fn count_in_objects(&mut self, bytes: usize) {
        self.bytes += bytes;
        self.object_bytes += bytes;
    }

    /// Roughly the bytes that [`Heap::clear`] would keep.
    pub(crate) fn capacity(&self) -> usize {
        let places = self.cells.capacity() + self.strings.own_places();
        places * size_of::<Cell>() + self.objects.capacity() * size_of::<Object>()
    }

    /// Frees everything, and keeps the buffers.
    pub(crate) fn clear(&mut self) {
        self.strings.clear();
        self.free_records.iter_mut().for_each(Vec::clear);
        self.objects.clear();
        self.free_objects.clear();
        (self.top, self.records, self.bytes, self.object_bytes) = (0, 0, 0, 0);
        self.collect_at = Self::FIRST_COLLECTION;
    }
}
