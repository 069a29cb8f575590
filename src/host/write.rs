//! Writing the application's values straight into a heap, as the types that the rules expect.

use std::fmt::{Display, Write};

use serde::ser::{self, Serialize, Serializer};

use super::trace::{ONLY_FIELD, numbered};
use super::{Mismatch, Spelling};
use crate::model::{Form, Layouts, Slot};
use crate::value::{self, Data, Fault, Maker, Primitive, RecordId, Schema, Type, TypeId, Value};

/// Makes values in one heap.
pub(crate) struct Writer<'a, M: ?Sized> {
    pub(super) maker: &'a mut M,
    pub(super) schema: &'a Schema,
    pub(super) layouts: &'a Layouts,
    depth: usize,
}

impl<'a, M: Maker + ?Sized> Writer<'a, M> {
    pub(crate) fn new(maker: &'a mut M, schema: &'a Schema, layouts: &'a Layouts) -> Self {
        Self { maker, schema, layouts, depth: 0 }
    }

    /// Makes a value of the type. For `Object`, the value says what it is.
    #[inline]
    pub(crate) fn write<T: Serialize + ?Sized>(&mut self, value: &T, ty: &Type) -> Result<Value, Mismatch> {
        if self.depth > value::DEEPEST {
            return Err(Fault::too_deep().into());
        }
        self.depth += 1;
        let written = value.serialize(Target { writer: self, ty });
        self.depth -= 1;
        written
    }
}

/// The place for one value.
struct Target<'w, 'a, M: ?Sized> {
    writer: &'w mut Writer<'a, M>,
    ty: &'w Type,
}

impl<'w, 'a, M: Maker + ?Sized> Target<'w, 'a, M> {
    /// Converts as for any other data, with the same errors.
    #[cold]
    fn import(self, data: &Data) -> Result<Value, Mismatch> {
        Ok(value::import_scalar(self.writer.maker.heap(), data, self.ty)?)
    }

    #[inline]
    fn exactly(self, primitive: Primitive, value: Value, data: impl FnOnce() -> Data) -> Result<Value, Mismatch> {
        if self.ty.primitive() == Some(primitive) || *self.ty == Type::OBJECT {
            Ok(value)
        } else {
            self.import(&data())
        }
    }

    #[cold]
    fn mismatch(&self, found: &str) -> Mismatch {
        Mismatch::new(format!("expected {}, found {found}", self.ty.display(self.writer.schema)))
    }

    /// The struct or the enum that a value with this tag is of.
    #[inline]
    fn type_tagged(&self, tag: &str) -> Result<TypeId, Mismatch> {
        let Writer { schema, layouts, .. } = &*self.writer;
        if let Type::Record(id) | Type::Enum(id) = *self.ty
            && layouts.by_type[id.index()].tag == Some(tag)
        {
            return Ok(id);
        }
        match (layouts.by_tag.get(tag), self.ty) {
            (Some(&Some(id)), &Type::Record(wanted)) if schema.extends(id, wanted) => Ok(id),
            (Some(&Some(id)), ty) if *ty == Type::OBJECT => Ok(id),
            (Some(Some(_)), _) => Err(self.mismatch(&format!("`{tag}`"))),
            (Some(None), _) => Err(Mismatch::new(format!("serde calls several types `{tag}`, so rename one of them"))),
            (None, _) => Err(Mismatch::new(format!("the rules do not know `{tag}`; give it to `Builder::fact`"))),
        }
    }

    #[inline]
    fn record(self, ty: TypeId) -> Result<Fields<'w, 'a, M>, Mismatch> {
        let Self { writer, .. } = self;
        writer.maker.heap().ensure_room(0)?;
        let record = writer.maker.blank(ty)?;
        Ok(Fields { slots: &writer.layouts.by_type[ty.index()].slots, next: 0, record, writer })
    }

    fn variant(self, tag: &str, index: u32, name: &str) -> Result<Fields<'w, 'a, M>, Mismatch> {
        let variants = &self.writer.layouts.by_type[self.type_tagged(tag)?.index()].variants;
        match variants.get(index as usize).into_iter().chain(variants).find(|(variant, _)| *variant == name) {
            Some(&(_, ty)) => self.record(ty),
            None => Err(self.mismatch(&format!("the variant `{name}`"))),
        }
    }

    fn items(self, count: usize) -> Items<'w, 'a, M> {
        Items { values: Vec::with_capacity(count), target: self }
    }
}

macro_rules! widened {
    ($($method:ident($narrow:ty) => $wide:ident,)*) => {$(
        #[inline]
        fn $method(self, number: $narrow) -> Result<Value, Mismatch> {
            self.$wide(number.into())
        }
    )*};
}

impl<'w, 'a, M: Maker + ?Sized> Serializer for Target<'w, 'a, M> {
    type Ok = Value;
    type Error = Mismatch;
    type SerializeSeq = Items<'w, 'a, M>;
    type SerializeTuple = Items<'w, 'a, M>;
    type SerializeMap = Items<'w, 'a, M>;
    type SerializeStruct = Fields<'w, 'a, M>;
    type SerializeStructVariant = Fields<'w, 'a, M>;
    type SerializeTupleStruct = Fields<'w, 'a, M>;
    type SerializeTupleVariant = Fields<'w, 'a, M>;

    widened! {
        serialize_i8(i8) => serialize_i32,
        serialize_u8(u8) => serialize_i32,
        serialize_i16(i16) => serialize_i32,
        serialize_u16(u16) => serialize_i32,
        serialize_u32(u32) => serialize_i64,
    }

    #[inline]
    fn serialize_bool(self, flag: bool) -> Result<Value, Mismatch> {
        self.exactly(Primitive::Boolean, Value::Bool(flag), || flag.into())
    }

    #[inline]
    fn serialize_i32(self, number: i32) -> Result<Value, Mismatch> {
        self.exactly(Primitive::Int, Value::Int(number), || number.into())
    }

    #[inline]
    fn serialize_i64(self, number: i64) -> Result<Value, Mismatch> {
        self.exactly(Primitive::Long, Value::Long(number), || number.into())
    }

    #[inline]
    fn serialize_u64(self, number: u64) -> Result<Value, Mismatch> {
        self.serialize_i64(number.try_into().map_err(|_| Mismatch::new(format!("{number} is too large for a long")))?)
    }

    #[inline]
    fn serialize_f32(self, number: f32) -> Result<Value, Mismatch> {
        self.exactly(Primitive::Float, Value::Float(number), || f64::from(number).into())
    }

    #[inline]
    fn serialize_f64(self, number: f64) -> Result<Value, Mismatch> {
        self.exactly(Primitive::Double, Value::Double(number), || number.into())
    }

    fn serialize_char(self, letter: char) -> Result<Value, Mismatch> {
        match u16::try_from(letter) {
            Ok(unit) => self.exactly(Primitive::Char, Value::Char(unit), || letter.to_string().into()),
            Err(_) => self.import(&letter.to_string().into()),
        }
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result<Value, Mismatch> {
        let heap = self.writer.maker.heap();
        let parsed = match self.ty {
            Type::String => return Ok(heap.ensure_room(text.len()).map(|()| heap.string(text))?),
            Type::Date => text.parse::<value::Date>().ok().map(Value::from),
            Type::DateTime => text.parse::<value::DateTime>().ok().map(Value::from),
            _ => None,
        };
        parsed.map_or_else(|| self.import(&text.into()), Ok)
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result<Value, Mismatch> {
        // Enough for a date and a time, so that the text need not grow.
        let mut text = String::with_capacity(32);
        write!(text, "{value}").map_err(|error| Mismatch::new(error.to_string()))?;
        self.serialize_str(&text)
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Value, Mismatch> {
        self.collect_seq(bytes)
    }

    #[inline]
    fn serialize_none(self) -> Result<Value, Mismatch> {
        if self.ty.is_nullable() { Ok(Value::Null) } else { self.import(&Data::Null) }
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value, Mismatch> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Value, Mismatch> {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, tag: &'static str) -> Result<Value, Mismatch> {
        ser::SerializeStruct::end(self.serialize_struct(tag, 0)?)
    }

    fn serialize_unit_variant(self, tag: &'static str, index: u32, name: &'static str) -> Result<Value, Mismatch> {
        let ty = self.type_tagged(tag)?;
        let constants = self.writer.schema[ty].constants();
        match constants.get(index as usize) {
            Some(constant) if constant == name => Ok(Value::Enum(ty, index)),
            _ if constants.is_empty() => ser::SerializeStruct::end(self.variant(tag, index, name)?),
            _ => Target { ty: &Type::Enum(ty), writer: self.writer }.import(&name.into()),
        }
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, tag: &'static str, value: &T) -> Result<Value, Mismatch> {
        let ty = match Spelling::of_newtype(tag).filter(|_| *self.ty == Type::OBJECT) {
            Some(Spelling::Decimal) => &Type::Decimal,
            Some(Spelling::Date) => &Type::Date,
            Some(Spelling::DateTime) => &Type::DateTime,
            _ => self.ty,
        };
        self.writer.write(value, ty)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        tag: &'static str,
        index: u32,
        name: &'static str,
        value: &T,
    ) -> Result<Value, Mismatch> {
        let mut fields = self.variant(tag, index, name)?;
        fields.set(ONLY_FIELD, value).map(|()| Value::Record(fields.record))
    }

    fn serialize_seq(self, count: Option<usize>) -> Result<Items<'w, 'a, M>, Mismatch> {
        Ok(self.items(count.unwrap_or(0)))
    }

    fn serialize_tuple(self, count: usize) -> Result<Items<'w, 'a, M>, Mismatch> {
        Ok(self.items(count))
    }

    fn serialize_map(self, count: Option<usize>) -> Result<Items<'w, 'a, M>, Mismatch> {
        Ok(self.items(2 * count.unwrap_or(0)))
    }

    #[inline]
    fn serialize_struct(self, tag: &'static str, _: usize) -> Result<Fields<'w, 'a, M>, Mismatch> {
        let ty = self.type_tagged(tag)?;
        self.record(ty)
    }

    fn serialize_tuple_struct(self, tag: &'static str, count: usize) -> Result<Fields<'w, 'a, M>, Mismatch> {
        self.serialize_struct(tag, count)
    }

    fn serialize_tuple_variant(
        self,
        tag: &'static str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Fields<'w, 'a, M>, Mismatch> {
        self.variant(tag, index, name)
    }

    fn serialize_struct_variant(
        self,
        tag: &'static str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Fields<'w, 'a, M>, Mismatch> {
        self.variant(tag, index, name)
    }
}

/// A record that is being filled.
struct Fields<'w, 'a, M: ?Sized> {
    writer: &'w mut Writer<'a, M>,
    record: RecordId,
    slots: &'a [Slot],
    next: usize,
}

impl<'a, M: Maker + ?Sized> Fields<'_, 'a, M> {
    /// Fields come in the order in which they were traced, unless `Serialize` and `Deserialize` disagree.
    #[inline]
    fn slot(&mut self, name: &str) -> Result<&'a Slot, Mismatch> {
        let expected = self.slots.get(self.next).filter(|slot| std::ptr::eq(slot.name, name) || slot.name == name);
        self.next += 1;
        expected.or_else(|| self.slots.iter().find(|slot| slot.name == name)).ok_or_else(|| {
            Mismatch::new("serde writes this field but does not read it, so rules do not know it").in_field(name)
        })
    }

    #[inline]
    fn set<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<(), Mismatch> {
        let slot = self.slot(name)?;
        let value = self.writer.write(value, &slot.ty).map_err(|error| error.in_field(name))?;
        self.writer.maker.heap().set_field(self.record, slot.field, value);
        Ok(())
    }

    fn push<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Mismatch> {
        self.set(numbered(self.next + 1)?[self.next], value)
    }

    /// `skip_serializing_if` does not show the value. It is nearly always for one that is absent, empty or zero.
    fn skip(&mut self, name: &str) -> Result<(), Mismatch> {
        let slot = self.slot(name)?;
        let value = match slot.form {
            Form::Text => self.writer.write("", &slot.ty)?,
            Form::List(_) => self.writer.write(&[(); 0], &slot.ty)?,
            Form::Map(..) => value::map_of(self.writer.maker.heap(), Vec::new(), &slot.ty)?,
            _ => slot.ty.zero(),
        };
        self.writer.maker.heap().set_field(self.record, slot.field, value);
        Ok(())
    }
}

macro_rules! fields {
    (named: $($named:ident)*; numbered: $($numbered:ident)*) => {
        $(impl<M: Maker + ?Sized> ser::$named for Fields<'_, '_, M> {
            type Ok = Value;
            type Error = Mismatch;

            #[inline]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Mismatch> {
                self.set(name, value)
            }

            fn skip_field(&mut self, name: &'static str) -> Result<(), Mismatch> {
                self.skip(name)
            }

            #[inline]
            fn end(self) -> Result<Value, Mismatch> {
                Ok(Value::Record(self.record))
            }
        })*

        $(impl<M: Maker + ?Sized> ser::$numbered for Fields<'_, '_, M> {
            type Ok = Value;
            type Error = Mismatch;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Mismatch> {
                self.push(value)
            }

            fn end(self) -> Result<Value, Mismatch> {
                Ok(Value::Record(self.record))
            }
        })*
    };
}

fields!(named: SerializeStruct SerializeStructVariant; numbered: SerializeTupleStruct SerializeTupleVariant);

/// The items of a list so far, or a map's keys and values in turn.
struct Items<'w, 'a, M: ?Sized> {
    target: Target<'w, 'a, M>,
    values: Vec<Value>,
}

impl<M: Maker + ?Sized> Items<'_, '_, M> {
    fn push<T: Serialize + ?Sized>(&mut self, value: &T, argument: usize) -> Result<(), Mismatch> {
        let Target { writer, ty } = &mut self.target;
        let ty = if let Type::Array(element) = ty { element } else { ty.argument(argument) };
        self.values.push(writer.write(value, ty)?);
        Ok(())
    }
}

impl<M: Maker + ?Sized> ser::SerializeSeq for Items<'_, '_, M> {
    type Ok = Value;
    type Error = Mismatch;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Mismatch> {
        self.push(item, 0).map_err(|error| error.in_item(self.values.len()))
    }

    fn end(self) -> Result<Value, Mismatch> {
        Ok(value::list_of(self.target.writer.maker.heap(), self.values, self.target.ty)?)
    }
}

impl<M: Maker + ?Sized> ser::SerializeTuple for Items<'_, '_, M> {
    type Ok = Value;
    type Error = Mismatch;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Mismatch> {
        ser::SerializeSeq::serialize_element(self, item)
    }

    fn end(self) -> Result<Value, Mismatch> {
        ser::SerializeSeq::end(self)
    }
}

impl<M: Maker + ?Sized> ser::SerializeMap for Items<'_, '_, M> {
    type Ok = Value;
    type Error = Mismatch;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Mismatch> {
        self.push(key, 0)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Mismatch> {
        self.push(value, 1).map_err(|error| {
            let key = self.values.last().and_then(|&key| value::to_text(self.target.writer.maker.heap(), key).ok());
            error.in_item(format_args!("{:?}", key.unwrap_or_default()))
        })
    }

    fn end(self) -> Result<Value, Mismatch> {
        let entries = self.values.as_chunks().0.iter().map(|&[key, value]| (key, value)).collect();
        Ok(value::map_of(self.target.writer.maker.heap(), entries, self.target.ty)?)
    }
}
