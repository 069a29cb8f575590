//! Reading a row of a query as the application's type.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, IntoDeserializer, Visitor};

use super::Mismatch;
use super::read::Reader;
use crate::value::{Heap, Value};

/// A tuple takes the columns in order, and a struct by name, less any `$`. A lone column may be read by itself.
pub(crate) fn read_row<T: DeserializeOwned>(heap: &Heap, columns: &[&str], values: &[Value]) -> Result<T, Mismatch> {
    let mut copied = vec![0; values.len()];
    let cells = values.iter().zip(&mut copied).map(|(&value, copied)| Reader::new(heap, value, copied)).collect();
    T::deserialize(Row { columns, cells })
}

struct Row<'a> {
    columns: &'a [&'a str],
    cells: Vec<Reader<'a>>,
}

impl<'a> Row<'a> {
    fn only(self) -> Result<Reader<'a>, Mismatch> {
        let several =
            |_| Mismatch::new(format!("read the columns ({}) as a tuple or a struct", self.columns.join(", ")));
        <[_; 1]>::try_from(self.cells).map(|[cell]| cell).map_err(several)
    }

    fn names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.columns.iter().map(|column| column.trim_start_matches('$'))
    }
}

impl<'de> IntoDeserializer<'de, Mismatch> for Reader<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! of_the_only_column {
    ($($method:ident($($name:ident: $ty:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($name: $ty,)* visitor: V) -> Result<V::Value, Mismatch> {
            self.only()?.$method($($name,)* visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Row<'_> {
    type Error = Mismatch;

    of_the_only_column! {
        deserialize_any()
        deserialize_option()
        deserialize_seq()
        deserialize_map()
        deserialize_unit_struct(tag: &'static str)
        deserialize_newtype_struct(tag: &'static str)
        deserialize_tuple_struct(tag: &'static str, count: usize)
        deserialize_enum(tag: &'static str, variants: &'static [&'static str])
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_unit()
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Mismatch> {
        SeqDeserializer::new(self.cells.into_iter()).deserialize_any(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        tag: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        let is_the_column = matches!(&self.cells[..], [cell] if cell.is_record_called(tag));
        if is_the_column || (self.cells.len() == 1 && !self.names().any(|name| fields.contains(&name))) {
            return self.only()?.deserialize_struct(tag, fields, visitor);
        }
        MapDeserializer::new(self.names().zip(self.cells)).deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf identifier ignored_any
    }
}
