//! Copies of values for people to read, which are small and cannot fail.

use super::{Data, Heap, Record, Value, class_name, elements, entries, export};

const MOST_ITEMS: usize = 10;
const DEEPEST: usize = 3;
const LONGEST_TEXT: usize = 200;
const MORE: &str = "...";

/// A copy in which the text `...` stands for what nests deep, and for the rest of a long list or text.
pub(crate) fn sketch(heap: &Heap, value: Value) -> Data {
    sketch_at(heap, value, 0)
}

/// A fact that is not of a declared type gets one field, `value`.
pub(crate) fn sketch_fact(heap: &Heap, value: Value) -> Record {
    match sketch(heap, value) {
        Data::Record(record) => record,
        other => Record::new(class_name(heap, value)).with("value", other),
    }
}

fn sketch_at(heap: &Heap, value: Value, depth: usize) -> Data {
    let inner = |value| match value {
        Value::Record(_) if depth + 1 >= DEEPEST => MORE.into(),
        _ if depth >= DEEPEST => MORE.into(),
        _ => sketch_at(heap, value, depth + 1),
    };
    if let Value::Record(record) = value {
        let declaration = &heap.schema()[heap.type_of(record)];
        let fields = declaration.field_ids().map(|id| (declaration[id].name.clone(), inner(heap.field(record, id))));
        return Data::Record(Record::from_fields(declaration.name.clone(), fields.collect()));
    }
    if let Some(items) = elements(heap, value) {
        let more = (items.len() > MOST_ITEMS).then(|| MORE.into());
        return Data::List(items.into_iter().take(MOST_ITEMS).map(inner).chain(more).collect());
    }
    if let Some(entries) = entries(heap, value) {
        let more = (entries.len() > MOST_ITEMS).then(|| (MORE.into(), MORE.into()));
        let entry = |(key, value)| match inner(key) {
            Data::Text(key) => (key, inner(value)),
            key => (key.to_string(), inner(value)),
        };
        return Data::Map(entries.into_iter().take(MOST_ITEMS).map(entry).chain(more).collect());
    }
    match export(heap, value) {
        Ok(Data::Text(text)) if text.len() > LONGEST_TEXT => {
            Data::Text(format!("{}{MORE}", &text[..text.floor_char_boundary(LONGEST_TEXT)]))
        }
        copy => copy.unwrap_or_else(|_| Data::Text(class_name(heap, value))),
    }
}
