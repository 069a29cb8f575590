//! From [`Objects`] to a heap, whose types may have changed meanwhile.

use std::sync::Arc;

use bigdecimal::BigDecimal;
use indexmap::IndexSet;
use num_bigint::BigInt;

use super::SnapshotError;
use super::objects::{Item, Kind, NamedType, Node, Objects};
use crate::value::{
    self, Access, Class, End, FieldId, Heap, Maker, Object, Part, Primitive, Schema, Shape, Sorted, Store, Table, Type,
    TypeId, Value, hint,
};

/// The objects on their new heap. Nothing roots them, so the collector must not run until they are facts or globals.
pub(crate) struct Rebuilt<'a> {
    objects: &'a Objects,
    schema: Arc<Schema>,
    /// Each type, and the places that its members have now.
    types: Vec<Option<(TypeId, Vec<Option<u32>>)>>,
    texts: Vec<Value>,
    /// By place.
    pub(crate) nodes: Vec<Value>,
    /// What does not fit the rules. Work goes on, so that all of it is reported at once.
    misfits: IndexSet<String>,
}

impl<'a> Rebuilt<'a> {
    pub(crate) fn new(objects: &'a Objects, maker: &mut impl Maker) -> Self {
        let schema = Arc::clone(maker.heap().schema());
        let texts = objects.texts.iter().map(|text| maker.heap().string(text)).collect();
        let types = objects.types.iter().map(|named| find_type(&schema, named)).collect();
        let mut this = Self { objects, schema, types, texts, nodes: Vec::new(), misfits: IndexSet::new() };
        for node in &objects.nodes {
            let blank = this.blank(node, maker);
            this.nodes.push(blank);
        }
        let heap = maker.heap();
        let places = || objects.nodes.iter().enumerate();
        // Whether a value fits a field depends on its class, so records come after the library's objects.
        places().for_each(|(place, node)| this.fill_object(heap, place, node));
        places().for_each(|(place, node)| this.fill_record(heap, place, node));
        // A key's hash depends on all that it holds. That may be another table, so tables are filled twice.
        for (place, node) in places().chain(places()).filter(|(_, node)| matches!(node.kind, Kind::Hashed(..))) {
            this.fill_object(heap, place, node);
        }
        this
    }

    pub(crate) fn misfit(&mut self, reason: String) {
        self.misfits.insert(reason);
    }

    /// Fails if anything so far has not fitted.
    pub(crate) fn check(&mut self) -> Result<(), SnapshotError> {
        if self.misfits.is_empty() { Ok(()) } else { Err(SnapshotError::Misfit(self.misfits.drain(..).collect())) }
    }

    pub(crate) fn value(&mut self, item: Item) -> Value {
        match item {
            Item::Null => Value::Null,
            Item::Bool(flag) => Value::Bool(flag),
            Item::Char(unit) => Value::Char(unit),
            Item::Int(n) => Value::Int(n),
            Item::Long(n) => Value::Long(n),
            Item::Float(bits) => Value::Float(f32::from_bits(bits)),
            Item::Double(bits) => Value::Double(f64::from_bits(bits)),
            Item::Date(days) => Value::Date(days),
            Item::DateTime(seconds, nanos) => Value::DateTime(nanos, seconds),
            Item::Text(place) => self.texts[place],
            Item::Node(place) => self.nodes[place],
            Item::Constant(ty, member) => {
                if let Some((id, members)) = &self.types[ty]
                    && let Some(constant) = members[member].filter(|_| !self.schema[*id].constants().is_empty())
                {
                    return Value::Enum(*id, constant);
                }
                let NamedType { name, members } = &self.objects.types[ty];
                self.misfit(format!("the constant `{name}.{}` is no longer declared", members[member]));
                Value::Null
            }
        }
    }

    /// The field that a member of a record's type has become.
    pub(crate) fn field(&self, record: Item, member: usize) -> Option<FieldId> {
        let Item::Node(place) = record else { return None };
        let Kind::Record(ty) = self.objects.nodes[place].kind else { return None };
        self.types[ty].as_ref()?.1[member].map(FieldId)
    }

    /// The value for a field or a global, which `holder` names. A number may become a wider one, if that loses nothing.
    pub(crate) fn fit(&mut self, heap: &mut Heap, item: Item, ty: &Type, holder: impl Fn() -> String) -> Value {
        let value = self.value(item);
        if value::is_instance(heap, value, ty) || (value == Value::Null && ty.is_nullable()) {
            return value;
        }
        match (value, ty.primitive()) {
            (Value::Int(n), Some(Primitive::Long)) => Value::Long(n.into()),
            (Value::Int(n), Some(Primitive::Double)) => Value::Double(n.into()),
            (Value::Float(x), Some(Primitive::Double)) => Value::Double(x.into()),
            (Value::Int(n), _) if *ty == Type::Decimal => value::decimal(heap, i64::from(n)),
            (Value::Long(n), _) if *ty == Type::Decimal => value::decimal(heap, n),
            _ => {
                let (found, wanted) = (value::class_name(heap, value), ty.display(&self.schema));
                self.misfit(format!("{} is now of type `{wanted}`, and a saved value is `{found}`", holder()));
                ty.zero()
            }
        }
    }

    /// An object that holds nothing yet, but for the defaults of fields that are new.
    fn blank(&mut self, node: &Node, maker: &mut impl Maker) -> Value {
        let Kind::Record(ty) = node.kind else {
            return maker.heap().allocate(Object::Array(Vec::new()));
        };
        let name = &self.objects.types[ty].name;
        let record = match &self.types[ty] {
            Some((id, members)) if matches!(self.schema[*id].shape, Shape::Record) => {
                let fields = &self.schema[*id].fields;
                if members.len() == fields.len() && members.iter().all(Option::is_some) {
                    Ok(maker.heap().record(*id, &fields.iter().map(|field| field.ty.zero()).collect::<Vec<_>>()))
                } else {
                    maker.blank(*id).map_err(|fault| format!("a default value of `{name}` fails: {}", fault.message()))
                }
            }
            _ => {
                let hint = hint(name, self.schema.iter().map(|(_, name, _)| name));
                Err(format!("the type `{name}` is no longer declared{hint}"))
            }
        };
        record.map_err(|reason| self.misfit(reason)).map_or(Value::Null, Value::Record)
    }

    fn fill_record(&mut self, heap: &mut Heap, place: usize, node: &Node) {
        let (Value::Record(record), &Kind::Record(ty)) = (self.nodes[place], &node.kind) else { return };
        let (schema, named) = (Arc::clone(&self.schema), &self.objects.types[ty]);
        let declaration = &schema[heap.type_of(record)];
        for (member, &item) in node.items.iter().enumerate() {
            let holder = || format!("the field `{}.{}`", named.name, named.members[member]);
            match self.types[ty].as_ref().and_then(|(_, fields)| fields[member]).map(FieldId) {
                Some(field) => {
                    let value = self.fit(heap, item, &declaration[field].ty, holder);
                    heap.set_field(record, field, value);
                }
                None => self.misfit(format!("{} is no longer declared", holder())),
            }
        }
    }

    fn fill_object(&mut self, heap: &mut Heap, place: usize, node: &Node) {
        let Value::Object(id) = self.nodes[place] else { return };
        let held: Vec<_> = node.items.iter().map(|&item| self.value(item)).collect();
        let object = match &node.kind {
            Kind::Record(_) => return,
            Kind::Decimal(digits, scale) => {
                Object::Decimal(BigDecimal::new(BigInt::from_signed_bytes_le(digits), *scale).into())
            }
            Kind::Builder(text) => Object::Builder(text.clone()),
            Kind::Array => Object::Array(held),
            &Kind::Sequence(class, access) => Object::sequence(class, access, held),
            &Kind::Hashed(class, access, buckets) => Object::Table(hashed(heap, class, access, buckets, &held).into()),
            &Kind::Sorted(class, access) => {
                let store = Store::Sorted(Sorted { comparator: held[0], entries: pairs(&held[1..]).collect() });
                Object::Table(Table { class, access, store }.into())
            }
            Kind::Keys => Object::View(Part::Keys, held[0]),
            Kind::Values => Object::View(Part::Values, held[0]),
            Kind::Entries => Object::Entries(held[0], held[1..].to_vec()),
            Kind::Entry => Object::Entry { key: held[0], value: held[1], map: held[2] },
            Kind::Composite(class) => Object::Composite(*class, held),
            Kind::Transient(original) => {
                let mut object = Object::clone(original);
                if let Object::Composite(_, parts) | Object::Lambda(_, parts) = &mut object {
                    *parts = held;
                }
                object
            }
        };
        if let Err(fault) = heap.reserve(object.bytes().saturating_sub(heap.object(id).bytes())) {
            self.misfit(fault.message().to_owned());
        }
        *heap.object_mut(id) = object;
    }
}

fn find_type(schema: &Schema, named: &NamedType) -> Option<(TypeId, Vec<Option<u32>>)> {
    let id = schema.qualified(&named.name).filter(|&id| id != TypeId::WRAPPER)?;
    let place = |member: &String| match schema[id].constants() {
        [] => schema[id].field(member).map(|field| field.0),
        constants => constants.iter().position(|constant| constant == member).map(|place| place as u32),
    };
    Some((id, named.members.iter().map(place).collect()))
}

fn pairs(values: &[Value]) -> impl Iterator<Item = (Value, Value)> {
    values.as_chunks().0.iter().map(|&[key, value]| (key, value))
}

fn hashed(heap: &Heap, class: Class, access: Access, buckets: Option<usize>, held: &[Value]) -> Table {
    let mut table = Table { class, access, ..Table::new(Class::HashMap) };
    if let Store::Hashed(hashed) = &mut table.store {
        hashed.buckets = buckets;
        pairs(held).for_each(|(key, value)| hashed.add(value::hash(heap, key), key, value, End::Back));
    }
    table
}
