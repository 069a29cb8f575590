//! Copies a value out of its heap.

use num_traits::ToPrimitive;

use super::{
    Class, DEEPEST, Data, Date, DateTime, Decimal, Fault, Heap, Object, Record, RecordId, Value, as_decimal, calendar,
    elements, entries, to_text,
};

/// The value as owned data. Fails if it holds itself, or if its copy would pass the heap's limit.
pub(crate) fn export(heap: &Heap, value: Value) -> Result<Data, Fault> {
    Exporter { heap, bytes: 0 }.value(value, 0)
}

struct Exporter<'a> {
    heap: &'a Heap,
    /// Parts that are shared are copied each time, so the copy can be far larger than the heap.
    bytes: usize,
}

impl Exporter<'_> {
    fn value(&mut self, value: Value, depth: usize) -> Result<Data, Fault> {
        let data = match value {
            Value::Record(_) | Value::Object(_) if depth == DEEPEST => return Err(Fault::too_deep()),
            Value::Record(record) => self.record(record, depth + 1)?,
            Value::Object(_) => self.object(value, depth + 1)?,
            _ => self.plain(value)?,
        };
        self.bytes += size_of::<Value>() + if let Data::Text(text) = &data { text.len() } else { 0 };
        self.heap.ensure_room(self.bytes.saturating_sub(self.heap.bytes())).map(|()| data)
    }

    fn plain(&self, value: Value) -> Result<Data, Fault> {
        Ok(match value {
            Value::Null => Data::Null,
            Value::Bool(flag) => Data::Bool(flag),
            Value::Int(n) => Data::Integer(n.into()),
            Value::Long(n) => Data::Integer(n),
            // By way of its digits, so that 0.1f does not become 0.10000000149.
            Value::Float(x) => Data::Float(x.to_string().parse().unwrap_or(x.into())),
            Value::Double(x) => Data::Float(x),
            Value::Date(days) => Data::Date(Date(calendar::date(days))),
            Value::DateTime(nanos, seconds) => Data::DateTime(DateTime(calendar::date_time(seconds, nanos))),
            Value::Str(id) => Data::Text(self.heap.str(id).into()),
            Value::Enum(ty, place) => Data::Text(self.heap.schema()[ty].constants()[place as usize].clone()),
            _ => Data::Text(to_text(self.heap, value)?),
        })
    }

    fn record(&mut self, record: RecordId, depth: usize) -> Result<Data, Fault> {
        let heap = self.heap;
        let declaration = &heap.schema()[heap.type_of(record)];
        let mut fields = Vec::with_capacity(declaration.fields.len());
        for field in declaration.field_ids() {
            fields.push((declaration[field].name.clone(), self.value(heap.field(record, field), depth)?));
        }
        Ok(Data::Record(Record::from_fields(declaration.name.clone(), fields)))
    }

    fn object(&mut self, value: Value, depth: usize) -> Result<Data, Fault> {
        let heap = self.heap;
        if let Some(number) = as_decimal(heap, value).map(|number| number.wide()) {
            let whole = heap.parts(value, Class::BigInteger).and_then(|_| number.to_i64());
            return Ok(whole.map_or_else(|| Data::Decimal(Decimal(number.into_owned())), Data::Integer));
        }
        if let Some(Object::Composite(class, held)) = heap.as_object(value)
            && class.is_atomic()
        {
            return self.value(held[0], depth);
        }
        if let Some(items) = elements(heap, value) {
            return items.into_iter().map(|item| self.value(item, depth)).collect::<Result<_, _>>().map(Data::List);
        }
        let Some(entries) = entries(heap, value) else { return self.plain(value) };
        let entry = |(key, value)| Ok((to_text(heap, key)?, self.value(value, depth)?));
        entries.into_iter().map(entry).collect::<Result<_, _>>().map(Data::Map)
    }
}
