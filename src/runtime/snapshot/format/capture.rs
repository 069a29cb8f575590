//! From a heap to [`Objects`].

use foldhash::HashMap;

use super::objects::{Item, Kind, NamedType, Node, Objects, parts_of};
use crate::value::{self, Heap, Object, Part, Store, TypeId, Value};

/// Copies all that some values reach. It works through a list, so a chain of any length is safe.
pub(crate) struct Capture<'a> {
    heap: &'a Heap,
    objects: Objects,
    texts: HashMap<&'a str, usize>,
    types: HashMap<TypeId, usize>,
    places: HashMap<Address, usize>,
    /// By place. Those that have no node yet are still to be copied.
    originals: Vec<Value>,
    transient: Option<usize>,
}

/// Tells an object from all others on its heap.
pub(crate) type Address = (bool, u32);

pub(crate) fn address(value: Value) -> Option<Address> {
    match value {
        Value::Record(id) => Some((true, id.bits())),
        Value::Object(id) => Some((false, id.bits())),
        _ => None,
    }
}

impl<'a> Capture<'a> {
    pub(crate) fn new(heap: &'a Heap) -> Self {
        let (objects, texts, types, places, originals) = Default::default();
        Self { heap, objects, texts, types, places, originals, transient: None }
    }

    pub(crate) fn add(&mut self, value: Value) -> Item {
        let item = self.item(value);
        while let Some(&original) = self.originals.get(self.objects.nodes.len()) {
            let (kind, held) = self.open(original);
            if matches!(kind, Kind::Transient(_)) {
                self.transient.get_or_insert(self.objects.nodes.len());
            }
            let items = held.into_iter().map(|value| self.item(value)).collect();
            self.objects.nodes.push(Node { kind, items });
        }
        item
    }

    /// The place of an object that has been copied.
    pub(crate) fn place(&self, value: Value) -> Option<usize> {
        self.places.get(&address(value)?).copied()
    }

    /// Names the first object so far that has no bytes, with the field that holds it if one does.
    pub(crate) fn transient(&self) -> Option<String> {
        let place = self.transient?;
        let holder = self.objects.nodes.iter().find_map(|node| {
            let Kind::Record(ty) = node.kind else { return None };
            let field = node.items.iter().position(|item| matches!(item, Item::Node(held) if *held == place))?;
            let NamedType { name, members } = &self.objects.types[ty];
            Some(format!(" in `{name}.{}`", members[field]))
        });
        Some(format!("a `{}`{}", value::class_name(self.heap, self.originals[place]), holder.unwrap_or_default()))
    }

    pub(crate) fn finish(self) -> Objects {
        self.objects
    }

    fn item(&mut self, value: Value) -> Item {
        match value {
            Value::Null => Item::Null,
            Value::Bool(flag) => Item::Bool(flag),
            Value::Char(unit) => Item::Char(unit),
            Value::Int(n) => Item::Int(n),
            Value::Long(n) => Item::Long(n),
            Value::Float(x) => Item::Float(x.to_bits()),
            Value::Double(x) => Item::Double(x.to_bits()),
            Value::Date(days) => Item::Date(days),
            Value::DateTime(nanos, seconds) => Item::DateTime(seconds, nanos),
            Value::Enum(ty, constant) => Item::Constant(self.named_type(ty), constant as usize),
            Value::Str(id) => Item::Text(*self.texts.entry(self.heap.str(id)).or_insert_with_key(|&text| {
                self.objects.texts.push(text.to_owned());
                self.objects.texts.len() - 1
            })),
            Value::Record(_) | Value::Object(_) => {
                Item::Node(*self.places.entry(address(value).unwrap_or_default()).or_insert_with(|| {
                    self.originals.push(value);
                    self.originals.len() - 1
                }))
            }
        }
    }

    fn named_type(&mut self, ty: TypeId) -> usize {
        *self.types.entry(ty).or_insert_with(|| {
            let (_, name, declaration) = self.heap.schema().iter().nth(ty.index()).expect("a value's type is declared");
            let members = match declaration.constants() {
                [] => declaration.fields.iter().map(|field| field.name.clone()).collect(),
                constants => constants.to_vec(),
            };
            self.objects.types.push(NamedType { name: name.to_owned(), members });
            self.objects.types.len() - 1
        })
    }

    fn open(&mut self, original: Value) -> (Kind, Vec<Value>) {
        let heap = self.heap;
        match original {
            Value::Record(record) => {
                let ty = heap.type_of(record);
                let fields = heap.schema()[ty].field_ids().map(|field| heap.field(record, field));
                (Kind::Record(self.named_type(ty)), fields.collect())
            }
            _ => open_object(heap, heap.as_object(original).expect("only records and objects have places")),
        }
    }
}

fn open_object(heap: &Heap, object: &Object) -> (Kind, Vec<Value>) {
    match object {
        Object::Decimal(decimal) => {
            (Kind::Decimal(decimal.unscaled().to_signed_bytes_le(), decimal.scale()), Vec::new())
        }
        Object::Builder(text) => (Kind::Builder(text.clone()), Vec::new()),
        Object::Array(items) => (Kind::Array, items.clone()),
        Object::Sequence(list) => (Kind::Sequence(list.class, list.access), list.items.clone().into()),
        Object::Table(table) => {
            let entries = table.ordered(heap).into_iter().flat_map(<[Value; 2]>::from);
            match &table.store {
                Store::Hashed(hashed) => (Kind::Hashed(table.class, table.access, hashed.buckets), entries.collect()),
                Store::Sorted(sorted) => {
                    (Kind::Sorted(table.class, table.access), [sorted.comparator].into_iter().chain(entries).collect())
                }
            }
        }
        Object::View(Part::Keys, map) => (Kind::Keys, vec![*map]),
        Object::View(Part::Values, map) => (Kind::Values, vec![*map]),
        Object::Entries(map, entries) => (Kind::Entries, [map].into_iter().chain(entries).copied().collect()),
        Object::Entry { key, value, map } => (Kind::Entry, vec![*key, *value, *map]),
        Object::Composite(class, parts) if parts_of(*class).is_some() => (Kind::Composite(*class), parts.clone()),
        _ => {
            let mut held = Vec::new();
            if let Object::Composite(_, parts) | Object::Lambda(_, parts) = object {
                held.clone_from(parts);
            }
            (Kind::Transient(object.clone().into()), held)
        }
    }
}
