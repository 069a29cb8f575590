//! Reading the application's values straight from a heap.

use std::vec;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};

use super::Mismatch;
use crate::value::{self, Data, Fault, Field, FieldId, Heap, RecordId, Value};

/// Copies a value out. Fails if it holds itself, or if the copy would pass the heap's limit.
pub(crate) fn read<T: DeserializeOwned>(heap: &Heap, value: Value) -> Result<T, Mismatch> {
    T::deserialize(Reader::new(heap, value, &mut 0))
}

pub(super) struct Reader<'a> {
    heap: &'a Heap,
    value: Value,
    depth: usize,
    /// Parts that are shared are copied each time, so the copy can be far larger than the heap.
    copied: &'a mut usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(heap: &'a Heap, value: Value, copied: &'a mut usize) -> Self {
        Self { heap, value, depth: 0, copied }
    }

    pub(super) fn is_record_called(&self, name: &str) -> bool {
        matches!(self.value, Value::Record(record) if self.heap.schema()[self.heap.type_of(record)].name == name)
    }

    #[inline]
    fn part(&mut self, value: Value) -> Result<Reader<'_>, Mismatch> {
        if self.depth == value::DEEPEST {
            return Err(Fault::too_deep().into());
        }
        *self.copied += size_of::<Value>() + if let Value::Str(id) = value { self.heap.str(id).len() } else { 0 };
        self.heap.ensure_room(self.copied.saturating_sub(self.heap.bytes()))?;
        Ok(Reader { heap: self.heap, value, depth: self.depth + 1, copied: self.copied })
    }

    fn fields(self, record: RecordId) -> Fields<'a> {
        Fields { fields: &self.heap.schema()[self.heap.type_of(record)].fields, next: 0, record, reader: self }
    }

    fn items(self, values: Vec<Value>) -> Items<'a> {
        Items { count: values.len(), values: values.into_iter(), reader: self }
    }

    fn list<'de, V: Visitor<'de>>(self, values: Vec<Value>, visitor: V) -> Result<V::Value, Mismatch> {
        let mut items = self.items(values);
        let list = visitor.visit_seq(&mut items)?;
        match items.values.len() {
            0 => Ok(list),
            left => Err(Mismatch::new(format!("expected {} items, found {}", items.count - left, items.count))),
        }
    }

    fn other<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if let Some(items) = value::elements(self.heap, self.value) {
            return self.list(items, visitor);
        }
        if let Some(entries) = value::entries(self.heap, self.value) {
            return visitor.visit_map(self.items(entries.into_iter().flat_map(<[Value; 2]>::from).collect()));
        }
        visitor.visit_string(match value::export(self.heap, self.value)? {
            Data::Text(text) => text,
            Data::Decimal(decimal) if decimal.0.fractional_digit_count() < 0 => value::to_text(self.heap, self.value)?,
            spelt => spelt.to_string(),
        })
    }
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Mismatch;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(flag),
            Value::Int(number) => visitor.visit_i32(number),
            Value::Long(number) => visitor.visit_i64(number),
            Value::Float(number) => visitor.visit_f32(number),
            Value::Double(number) => visitor.visit_f64(number),
            Value::Str(id) => visitor.visit_str(self.heap.str(id)),
            Value::Record(record) => visitor.visit_map(self.fields(record)),
            _ => self.other(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.value == Value::Null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Mismatch> {
        if let Value::Record(_) = self.value { visitor.visit_unit() } else { self.deserialize_any(visitor) }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        if let Value::Record(record) = self.value {
            visitor.visit_seq(self.fields(record))
        } else {
            self.deserialize_any(visitor)
        }
    }

    /// A rule that makes a record leaves its collections null, and Rust has only empty ones.
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.value == Value::Null { self.list(Vec::new(), visitor) } else { self.deserialize_any(visitor) }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.value == Value::Null {
            visitor.visit_map(self.items(Vec::new()))
        } else {
            self.deserialize_any(visitor)
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        match self.value {
            Value::Enum(ty, place) => visitor.visit_enum(name(&self.heap.schema()[ty].constants()[place as usize])),
            Value::Str(id) => visitor.visit_enum(name(self.heap.str(id))),
            Value::Record(record) => visitor.visit_enum(self.fields(record)),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit tuple struct identifier
    }
}

pub(super) fn name(text: &str) -> StrDeserializer<'_, Mismatch> {
    StrDeserializer::new(text)
}

/// A record: as a struct, a tuple struct, or the variant of an enum that its type names.
struct Fields<'a> {
    reader: Reader<'a>,
    record: RecordId,
    fields: &'a [Field],
    next: usize,
}

impl<'de> de::MapAccess<'de> for Fields<'_> {
    type Error = Mismatch;

    #[inline]
    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Mismatch> {
        self.fields.get(self.next).map(|field| seed.deserialize(name(&field.name))).transpose()
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Mismatch> {
        let field = self.fields.get(self.next).ok_or_else(|| Mismatch::new("the record has too few fields"))?;
        let value = self.reader.heap.field(self.record, FieldId(self.next as u32));
        self.next += 1;
        seed.deserialize(self.reader.part(value)?).map_err(|error| error.in_field(&field.name))
    }
}

impl<'de> de::SeqAccess<'de> for Fields<'_> {
    type Error = Mismatch;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Mismatch> {
        (self.next < self.fields.len()).then(|| de::MapAccess::next_value_seed(self, seed)).transpose()
    }
}

impl<'de> de::EnumAccess<'de> for Fields<'_> {
    type Error = Mismatch;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self), Mismatch> {
        let heap = self.reader.heap;
        Ok((seed.deserialize(name(&heap.schema()[heap.type_of(self.record)].name))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Fields<'_> {
    type Error = Mismatch;

    fn unit_variant(self) -> Result<(), Mismatch> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(mut self, seed: T) -> Result<T::Value, Mismatch> {
        de::MapAccess::next_value_seed(&mut self, seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_seq(self)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &'static [&'static str], visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_map(self)
    }
}

/// The items of a collection, or a map's keys and values in turn.
struct Items<'a> {
    reader: Reader<'a>,
    values: vec::IntoIter<Value>,
    count: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Mismatch;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Mismatch> {
        let index = self.count - self.values.len();
        let Some(item) = self.values.next() else { return Ok(None) };
        seed.deserialize(self.reader.part(item)?).map(Some).map_err(|error| error.in_item(index))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.values.len())
    }
}

impl<'de> de::MapAccess<'de> for Items<'_> {
    type Error = Mismatch;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Mismatch> {
        self.values.as_slice().first().copied().map(|key| seed.deserialize(self.reader.part(key)?)).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Mismatch> {
        let (key, value) = (self.values.next().unwrap_or_default(), self.values.next().unwrap_or_default());
        let heap = self.reader.heap;
        let at_key =
            |error: Mismatch| error.in_item(format_args!("{:?}", value::to_text(heap, key).unwrap_or_default()));
        seed.deserialize(self.reader.part(value)?).map_err(at_key)
    }
}
