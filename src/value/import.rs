//! Copies data into a heap, as the type that the rules declare. Nothing is rounded or dropped without an error.

use std::sync::Arc;

use bigdecimal::BigDecimal;
use num_traits::ToPrimitive;

use super::{
    Access, Class, DEEPEST, Data, Date, DateTime, Decimal, Exact, Fault, FieldId, Heap, Object, Primitive, Record,
    RecordId, Schema, Store, Table, Temporal, Type, TypeId, Value, big_integer, decimal, hint, is_instance, order,
};

/// What importing needs of a session.
pub(crate) trait Maker {
    fn heap(&mut self) -> &mut Heap;

    /// Makes a record with its declared defaults.
    fn blank(&mut self, ty: TypeId) -> Result<RecordId, Fault>;
}

/// Makes a value of the type from data.
pub(crate) fn import(maker: &mut dyn Maker, data: &Data, ty: &Type) -> Result<Value, Fault> {
    if let Data::List(_) | Data::Map(_) | Data::Record(_) = data {
        let schema = Arc::clone(maker.heap().schema());
        return Importer { maker, schema: &schema }.value(data, ty, &Path::Root, 0);
    }
    import_scalar(maker.heap(), data, ty)
}

/// Makes a value of the type from data that holds no other.
pub(crate) fn import_scalar(heap: &mut Heap, data: &Data, ty: &Type) -> Result<Value, Fault> {
    heap.ensure_room(if let Data::Text(text) = data { text.len() } else { 0 })?;
    scalar(heap, data, ty).ok_or_else(|| Fault::new(mismatch(heap.schema(), data, ty)))
}

/// Makes an instance of a declared type.
pub(crate) fn import_record(maker: &mut dyn Maker, record: &Record) -> Result<Value, Fault> {
    maker.heap().ensure_room(0)?;
    let schema = Arc::clone(maker.heap().schema());
    Importer { maker, schema: &schema }.record(record.fields(), schema.named(record.type_name())?, &Path::Root, 1)
}

/// Where a part lies in the data. It is spelt out only for an error.
enum Path<'a> {
    Root,
    Field(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
    Key(&'a Path<'a>, &'a str),
}

impl Path<'_> {
    fn spell(&self) -> String {
        match self {
            Self::Root => String::new(),
            Self::Field(Self::Root, name) => name.to_string(),
            Self::Field(outer, name) => format!("{}.{name}", outer.spell()),
            Self::Index(outer, index) => format!("{}[{index}]", outer.spell()),
            Self::Key(outer, key) => format!("{}[{key:?}]", outer.spell()),
        }
    }

    #[cold]
    fn fault(&self, message: String) -> Fault {
        Fault::new(if let Self::Root = self { message } else { format!("field `{}`: {message}", self.spell()) })
    }
}

struct Importer<'a> {
    maker: &'a mut dyn Maker,
    schema: &'a Schema,
}

impl Importer<'_> {
    fn value(&mut self, data: &Data, ty: &Type, path: &Path<'_>, depth: usize) -> Result<Value, Fault> {
        self.maker.heap().ensure_room(if let Data::Text(text) = data { text.len() } else { 0 })?;
        let value = match (data, ty) {
            (Data::List(_) | Data::Map(_) | Data::Record(_), _) if depth == DEEPEST => return Err(Fault::too_deep()),
            (Data::Record(record), _) => {
                let id =
                    self.record_type(record.type_name(), ty).map_err(|fault| path.fault(fault.message().into()))?;
                Some(self.record(record.fields(), id, path, depth + 1)?)
                    .filter(|&made| is_instance(self.maker.heap(), made, ty))
            }
            (Data::Map(fields), Type::Record(id)) => Some(self.record(fields, *id, path, depth + 1)?),
            (Data::Map(entries), _) => self.map(entries, ty, path, depth + 1)?,
            (Data::List(items), _) => self.list(items, ty, path, depth + 1)?,
            _ => scalar(self.maker.heap(), data, ty),
        };
        value.ok_or_else(|| path.fault(mismatch(self.schema, data, ty)))
    }

    /// The wanted type settles a simple name that two packages share.
    fn record_type(&self, name: &str, wanted: &Type) -> Result<TypeId, Fault> {
        match wanted {
            Type::Record(id) if self.schema[*id].name == name => Ok(*id),
            _ => self.schema.named(name),
        }
    }

    fn record(&mut self, fields: &[(String, Data)], id: TypeId, path: &Path<'_>, depth: usize) -> Result<Value, Fault> {
        let declaration = &self.schema[id];
        let record = self.maker.blank(id)?;
        let mut guess = FieldId(0);
        for (name, data) in fields {
            let field = declaration.field_from(name, guess).map_err(|fault| path.fault(fault.message().into()))?;
            guess = FieldId(field.0 + 1);
            let value = self.value(data, &declaration[field].ty, &Path::Field(path, name), depth)?;
            self.maker.heap().set_field(record, field, value);
        }
        Ok(Value::Record(record))
    }

    fn list(&mut self, items: &[Data], ty: &Type, path: &Path<'_>, depth: usize) -> Result<Option<Value>, Fault> {
        let element = match (ty, implementation(ty, LISTS)) {
            (Type::Array(element), _) => element,
            (_, Some(_)) => ty.argument(0),
            _ => return Ok(None),
        };
        let mut values = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            values.push(self.value(item, element, &Path::Index(path, index), depth)?);
        }
        list_of(self.maker.heap(), values, ty).map(Some).map_err(|fault| path.fault(fault.message().into()))
    }

    fn map(
        &mut self,
        given: &[(String, Data)],
        ty: &Type,
        path: &Path<'_>,
        depth: usize,
    ) -> Result<Option<Value>, Fault> {
        if implementation(ty, MAPS).is_none() {
            return Ok(None);
        }
        let mut entries = Vec::with_capacity(given.len());
        for (key, data) in given {
            let path = Path::Key(path, key);
            let key = self.value(&key_data(key, ty.argument(0)), ty.argument(0), &path, depth)?;
            entries.push((key, self.value(data, ty.argument(1), &path, depth)?));
        }
        map_of(self.maker.heap(), entries, ty).map(Some).map_err(|fault| path.fault(fault.message().into()))
    }
}

/// The classes that a list or a map may be made as, in order of preference.
const LISTS: &[Class] = &[Class::ArrayList, Class::LinkedHashSet, Class::LinkedList, Class::ArrayDeque, Class::TreeSet];
const MAPS: &[Class] = &[Class::LinkedHashMap, Class::TreeMap];

/// Makes a collection or an array of the type.
pub(crate) fn list_of(heap: &mut Heap, items: Vec<Value>, ty: &Type) -> Result<Value, Fault> {
    let object = match implementation(ty, LISTS) {
        None if matches!(ty, Type::Array(_)) => Object::Array(items),
        None => return Err(Fault::new(mismatch(heap.schema(), &Data::List(Vec::new()), ty))),
        Some(class @ (Class::LinkedHashSet | Class::TreeSet)) => {
            table(heap, class, items.into_iter().map(|item| (item, Value::Null)).collect())?
        }
        Some(class) => Object::sequence(class, Access::Full, items),
    };
    Ok(heap.allocate(object))
}

/// Makes a map of the type.
pub(crate) fn map_of(heap: &mut Heap, entries: Vec<(Value, Value)>, ty: &Type) -> Result<Value, Fault> {
    let class =
        implementation(ty, MAPS).ok_or_else(|| Fault::new(mismatch(heap.schema(), &Data::Map(Vec::new()), ty)))?;
    let given = entries.len();
    match table(heap, class, entries)? {
        Object::Table(table) if table.len() < given => Err(Fault::new("the map has a key twice")),
        table => Ok(heap.allocate(table)),
    }
}

fn table(heap: &Heap, class: Class, mut entries: Vec<(Value, Value)>) -> Result<Object, Fault> {
    let mut table = Table::new(class);
    if let Store::Sorted(sorted) = &mut table.store {
        let order = |a: &(Value, Value), b: &(Value, Value)| order(heap, a.0, b.0);
        let alike = |a: Value, b: Value| std::mem::discriminant(&a) == std::mem::discriminant(&b);
        if entries.iter().any(|entry| !alike(entry.0, entries[0].0) || order(entry, &entries[0]).is_none()) {
            return Err(Fault::new(format!("the keys of a {} must be of one kind that has an order", class.name())));
        }
        entries.sort_by(|a, b| order(a, b).unwrap_or(std::cmp::Ordering::Equal));
        entries.dedup_by(|a, b| order(a, b).is_some_and(|order| order.is_eq()));
        sorted.entries = entries.drain(..).collect();
    }
    Ok(Object::Table(Box::new(table.filled(heap, entries))))
}

fn scalar(heap: &mut Heap, data: &Data, ty: &Type) -> Option<Value> {
    Some(match (data, ty) {
        (Data::Null, _) => return ty.is_nullable().then_some(Value::Null),
        (_, Type::Primitive(primitive) | Type::Boxed(primitive)) => return to_primitive(data, *primitive),
        (Data::Text(text), Type::String) => heap.string(text),
        (Data::Text(text), Type::Decimal) => decimal(heap, Exact::parse(text)?),
        (_, Type::Decimal) => decimal(heap, exact(data)?),
        (Data::Text(text), Type::Date) => text.parse::<Date>().ok()?.into(),
        (Data::Text(text), Type::DateTime) => text.parse::<DateTime>().ok()?.into(),
        (Data::Text(text), Type::Enum(id)) => {
            Value::Enum(*id, heap.schema()[*id].constants().iter().position(|name| name == text)? as u32)
        }
        (_, Type::Library(class, _)) if let Some(object) = library_object(heap, data, *class) => object,
        _ => return untyped(heap, data).filter(|&value| is_instance(heap, value, ty)),
    })
}

/// An object of a class that a number or a text can spell.
fn library_object(heap: &mut Heap, data: &Data, class: Class) -> Option<Value> {
    let part = match (class, data) {
        (Class::BigInteger, _) => {
            let number = if let Data::Text(text) = data { text.parse::<Decimal>().ok()?.0 } else { exact(data)? };
            return number
                .is_integer()
                .then(|| big_integer(heap, number.with_scale(0).into_bigint_and_scale().0).ok())?;
        }
        (_, Data::Text(_) | Data::Date(_) | Data::DateTime(_)) if class.is_temporal() => {
            let text = if let Data::Text(text) = data { text } else { &data.to_string() };
            return Temporal::parse(class, text.trim_matches('"')).map(|time| heap.allocate(time.object()));
        }
        (Class::UUID, Data::Text(text)) if is_uuid(text) => heap.string(&text.to_ascii_lowercase()),
        (Class::AtomicBoolean, _) => to_primitive(data, Primitive::Boolean)?,
        (Class::AtomicInteger, _) => to_primitive(data, Primitive::Int)?,
        (Class::AtomicLong, _) => to_primitive(data, Primitive::Long)?,
        (Class::AtomicReference, _) => untyped(heap, data)?,
        _ => return None,
    };
    Some(heap.allocate(Object::Composite(class, vec![part])))
}

fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
}

/// The value that the data is by itself, as in a raw `List`.
fn untyped(heap: &mut Heap, data: &Data) -> Option<Value> {
    Some(match data {
        Data::Bool(flag) => Value::Bool(*flag),
        Data::Integer(n) => i32::try_from(*n).map_or(Value::Long(*n), Value::Int),
        Data::Float(x) => Value::Double(*x),
        Data::Decimal(number) => decimal(heap, number.0.clone()),
        Data::Text(text) => heap.string(text),
        Data::Date(date) => (*date).into(),
        Data::DateTime(time) => (*time).into(),
        _ => return None,
    })
}

fn mismatch(schema: &Schema, data: &Data, ty: &Type) -> String {
    const LONGEST: usize = 60;
    let found = match data {
        Data::List(_) => "a list".into(),
        Data::Map(_) => "a map".into(),
        Data::Record(record) => format!("a record of type {}", record.type_name()),
        _ => data.to_string(),
    };
    let ellipsis = if found.chars().nth(LONGEST).is_some() { "..." } else { "" };
    let advice = match (data, ty) {
        (Data::Text(name), Type::Enum(id)) => hint(name, schema[*id].constants().iter().map(String::as_str)),
        (Data::Text(_), Type::Decimal) => "; write it like 19.90".into(),
        (_, Type::Date) => "; write it like \"2026-03-01\"".into(),
        (_, Type::DateTime) => "; write it like \"2026-03-01T08:30:00\", with no zone".into(),
        (_, Type::Library(Class::LocalTime, _)) => "; write it like \"08:30\"".into(),
        (_, Type::Library(class, _)) if class.is_temporal() => "; write it like \"2026-03-01T08:30:00Z\"".into(),
        (Data::Null, Type::Primitive(primitive)) => {
            format!("; declare it as {} to allow null", primitive.box_name())
        }
        _ => String::new(),
    };
    format!("expected {}, found {found:.LONGEST$}{ellipsis}{advice}", ty.display(schema))
}

/// The first of the classes that is of the type.
fn implementation(ty: &Type, classes: &[Class]) -> Option<Class> {
    let Type::Library(wanted, _) = ty else { return None };
    classes.iter().copied().find(|class| class.extends(*wanted))
}

/// A map's keys arrive as text, whatever their type.
fn key_data(key: &str, ty: &Type) -> Data {
    let parsed = match ty.primitive() {
        None | Some(Primitive::Char) => None,
        Some(Primitive::Boolean) => key.parse().ok().map(Data::Bool),
        Some(_) => key.parse().ok().map(Data::Decimal),
    };
    parsed.unwrap_or_else(|| key.into())
}

fn exact(data: &Data) -> Option<BigDecimal> {
    match data {
        Data::Integer(n) => Some((*n).into()),
        Data::Float(x) => format!("{x:?}").parse().ok(),
        Data::Decimal(number) => Some(number.0.clone()),
        _ => None,
    }
}

fn to_primitive(data: &Data, primitive: Primitive) -> Option<Value> {
    let whole = || match data {
        Data::Integer(n) => Some(*n),
        // Past this a float may already be the neighbour of what was written.
        Data::Float(x) if x.abs() >= (1_u64 << 53) as f64 => None,
        _ => exact(data).filter(BigDecimal::is_integer)?.to_i64(),
    };
    let real = || match data {
        Data::Float(x) => Some(*x),
        Data::Integer(n) => Some(*n as f64).filter(|&x| x as i128 == i128::from(*n)),
        Data::Decimal(number) => Some(Exact::from(number.0.clone()).to_double()).filter(|x| x.is_finite()),
        Data::Text(text) if ["NaN", "Infinity", "-Infinity"].contains(&text.as_str()) => text.parse().ok(),
        _ => None,
    };
    match (primitive, data) {
        (Primitive::Boolean, Data::Bool(flag)) => Some(Value::Bool(*flag)),
        (Primitive::Char, Data::Text(text)) => {
            let mut units = text.encode_utf16();
            units.next().filter(|_| units.next().is_none()).map(Value::Char)
        }
        (Primitive::Boolean | Primitive::Char, _) => None,
        (Primitive::Byte, _) => Some(Value::Int(i8::try_from(whole()?).ok()?.into())),
        (Primitive::Short, _) => Some(Value::Int(i16::try_from(whole()?).ok()?.into())),
        (Primitive::Int, _) => whole()?.try_into().ok().map(Value::Int),
        (Primitive::Long, _) => whole().map(Value::Long),
        (Primitive::Float, _) => {
            real().filter(|x| x.is_finite() == (*x as f32).is_finite()).map(|x| Value::Float(x as f32))
        }
        (Primitive::Double, _) => real().map(Value::Double),
    }
}
