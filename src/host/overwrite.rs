//! Updating a record from one of the application's values, so that only the fields that differ count as changed.

use foldhash::HashMap;
use serde::Serialize;

use super::{Mismatch, Writer};
use crate::value::{self, FieldId, Heap, Maker, RecordId, Type, TypeId, Value};

impl<M: Maker + ?Sized> Writer<'_, M> {
    /// Gives a record the contents of the value, and says which fields that changed. The others keep their objects,
    /// and so stay the same to those that share them. Nothing is written if the value does not fit.
    pub(crate) fn overwrite<T: Serialize + ?Sized>(
        &mut self,
        record: RecordId,
        value: &T,
    ) -> Result<Vec<FieldId>, Mismatch> {
        let ty = self.maker.heap().type_of(record);
        let root = self.schema.ancestry(ty).find(|id| !self.layouts.by_type[id.index()].variants.is_empty());
        let bound = root
            .or_else(|| self.schema.ancestry(ty).find(|id| self.layouts.by_type[id.index()].tag.is_some()))
            .unwrap_or(ty);
        let written = self.write(value, &Type::Record(bound))?;
        let heap = self.maker.heap();
        let (Value::Record(new), true) = (written, self.schema.extends(ty, record_type(heap, written).unwrap_or(ty)))
        else {
            return Err(Mismatch::new(format!("a `{}` cannot become another type or variant", self.schema[ty].name)));
        };
        let fields = self.layouts.by_type[heap.type_of(new).index()].slots.iter().map(|slot| slot.field);
        let changed: Vec<_> =
            fields.filter(|&field| !alike(heap, heap.field(record, field), heap.field(new, field))).collect();
        changed.iter().for_each(|&field| heap.set_field(record, field, heap.field(new, field)));
        Ok(changed)
    }
}

fn record_type(heap: &Heap, value: Value) -> Option<TypeId> {
    if let Value::Record(record) = value { Some(heap.type_of(record)) } else { None }
}

/// Whether two values have the same contents. `new` has just been written, so it has no cycles and is not too deep.
fn alike(heap: &Heap, old: Value, new: Value) -> bool {
    let pairwise = |old: &[Value], new: &[Value]| {
        old.len() == new.len() && old.iter().zip(new).all(|(&old, &new)| alike(heap, old, new))
    };
    match (old, new) {
        (Value::Record(old), Value::Record(new)) if heap.schema().extends(heap.type_of(old), heap.type_of(new)) => {
            let mut fields = heap.schema()[heap.type_of(new)].field_ids();
            fields.all(|field| alike(heap, heap.field(old, field), heap.field(new, field)))
        }
        (Value::Object(_), Value::Object(_)) => {
            if let Some((old, new)) = value::as_decimal(heap, old).zip(value::as_decimal(heap, new)) {
                old.equals(new)
            } else if let Some((old, new)) = heap.as_table(old).zip(heap.as_table(new)) {
                // Rust's hash maps list their entries in another order each time.
                let held: HashMap<_, _> = old.unordered().map(|entry| (value::hash(heap, entry.0), entry)).collect();
                let is_held = |(key, value)| {
                    held.get(&value::hash(heap, key)).is_some_and(|old| pairwise(&[old.0, old.1], &[key, value]))
                };
                old.len() == new.len() && new.unordered().all(is_held)
            } else {
                value::elements(heap, old)
                    .zip(value::elements(heap, new))
                    .is_some_and(|(old, new)| pairwise(&old, &new))
            }
        }
        _ => old.is_identical(new),
    }
}
