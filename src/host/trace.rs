//! Learning a type's form by answering its `Deserialize` with made-up values, and noting what it asks for.
//!
//! One pass makes one value, and so sees one variant of each enum; passes repeat until all have been seen. A pass
//! explores each named type once. Where it meets one again it gives the least value that will do, so recursion ends.

use std::any::type_name;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use super::{Mismatch, Spelling};
use crate::model::Form;
use crate::value::Primitive;

/// Field names, as serde lists them.
type Names = &'static [&'static str];

/// A struct, an enum or a variant.
#[derive(Default)]
pub(super) struct Traced {
    /// Rust's name, which unlike serde's tells all types apart. A variant has that of its enum.
    pub(super) rust_name: &'static str,
    pub(super) tag: &'static str,
    /// Absent until it has been explored.
    pub(super) fields: Option<Vec<(&'static str, Form)>>,
    pub(super) variants: Vec<Traced>,
    /// Names that serde lists beside those of the fields.
    aliases: Vec<&'static str>,
    /// The last pass that explored it.
    pass: usize,
    /// How many times a variant has been chosen: to explore it, and to make a least value.
    choices: [usize; 2],
    /// The first variant of which a value was finished. It does not need the enum within itself.
    least: Option<usize>,
}

impl Traced {
    /// A type that is not looked into.
    pub(super) fn opaque(rust_name: &'static str) -> Self {
        Self { rust_name, tag: rust_name, ..Self::default() }
    }
}

#[derive(Default)]
pub(super) struct Tracer {
    pub(super) types: Vec<Traced>,
    /// By Rust's name of the type and serde's name of the field, with whether that field has been met.
    pub(super) spellings: Vec<(&'static str, String, Spelling, bool)>,
    pass: usize,
    /// Whether this pass has failed only in order to start again, knowing more.
    again: bool,
}

impl Tracer {
    const MOST_PASSES: usize = 20_000;
    const DEEPEST: usize = 64;

    pub(super) fn form<T: de::Deserialize<'static>>(&mut self) -> Result<Form, Mismatch> {
        let known = self.types.len();
        let form = self.passes::<T>(known);
        if form.is_err() {
            self.types.truncate(known);
        }
        form
    }

    fn passes<T: de::Deserialize<'static>>(&mut self, known: usize) -> Result<Form, Mismatch> {
        for _ in 0..Self::MOST_PASSES {
            (self.pass, self.again) = (self.pass + 1, false);
            let mut form = Form::Unit;
            let result = T::deserialize(Probe { tracer: self, form: &mut form, at: At::default() });
            if !self.again {
                result.map_err(|error| explained(error, &form))?;
                if self.types[known..].iter().flat_map(|ty| &ty.variants).all(|variant| variant.fields.is_some()) {
                    return Ok(form);
                }
            }
        }
        Err(Mismatch::new("its enums have too many variants"))
    }

    fn place(&mut self, rust_name: &'static str, tag: &'static str, variants: Names) -> usize {
        self.types.iter().position(|ty| ty.rust_name == rust_name && ty.tag == tag).unwrap_or_else(|| {
            let variants = variants.iter().map(|&tag| Traced { rust_name, tag, ..Traced::default() }).collect();
            self.types.push(Traced { rust_name, tag, variants, ..Traced::default() });
            self.types.len() - 1
        })
    }

    fn spelling(&mut self, rust_name: &str, field: &str) -> Option<Spelling> {
        let (.., spelling, met) = self.spellings.iter_mut().find(|(ty, name, ..)| *ty == rust_name && name == field)?;
        *met = true;
        Some(*spelling)
    }
}

/// Says what to do about a type that has refused the value made up for it.
fn explained(error: Mismatch, asked_for: &Form) -> Mismatch {
    match asked_for {
        Form::Text => {
            Mismatch::new(format!("it does not take just any text ({error}); say what it is with `Builder::field`"))
        }
        Form::Any => Mismatch::new(
            "serde does not say what it holds; use no `untagged` or `tag` on an enum, \
             and name a decimal or a date with `Builder::field`",
        ),
        _ => error,
    }
}

/// Where a probe stands.
#[derive(Clone, Copy, Default)]
struct At {
    depth: usize,
    /// Whether only the least value is wanted, and nothing is to be learnt.
    least: bool,
    spelling: Option<Spelling>,
}

/// Answers one `Deserialize`, and writes down its form.
struct Probe<'a> {
    tracer: &'a mut Tracer,
    form: &'a mut Form,
    at: At,
}

impl<'a> Probe<'a> {
    /// Goes into a named type, and gives its place.
    fn enter(&mut self, rust_name: &'static str, tag: &'static str, variants: Names) -> Result<usize, Mismatch> {
        if self.at.depth >= Tracer::DEEPEST {
            return Err(Mismatch::new(format!("no value of `{tag}` could be made without another within it")));
        }
        if rust_name.starts_with("core::result::Result<") {
            return Err(Mismatch::new("rules have no `Result`; wrap a function that returns one in `fallible`"));
        }
        let place = self.tracer.place(rust_name, tag, variants);
        let (ty, pass) = (&mut self.tracer.types[place], self.tracer.pass);
        let least = self.at.least || std::mem::replace(&mut ty.pass, pass) == pass;
        (*self.form, self.at) = (Form::Named(place), At { depth: self.at.depth + 1, least, spelling: None });
        Ok(place)
    }

    fn parts(self, names: Vec<&'static str>, count: usize, owner: &'static str) -> (Parts<'a>, &'a mut Form) {
        (Parts { tracer: self.tracer, at: self.at, owner, names, count, forms: Vec::new() }, self.form)
    }

    fn text<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        let example;
        (*self.form, example) = self.at.spelling.map_or((Form::Text, "1"), Spelling::form_and_example);
        visitor.visit_borrowed_str(example)
    }

    /// Explores the fields of a struct, or of one of the variants of an enum.
    fn fields<T>(
        self,
        (place, variant): (usize, Option<usize>),
        names: Names,
        visit: impl FnOnce(&mut Parts<'_>) -> Result<T, Mismatch>,
    ) -> Result<T, Mismatch> {
        fn traced(tracer: &mut Tracer, place: usize, variant: Option<usize>) -> &mut Traced {
            let ty = &mut tracer.types[place];
            if let Some(variant) = variant { &mut ty.variants[variant] } else { ty }
        }
        let ty = traced(self.tracer, place, variant);
        let names: Vec<_> = names.iter().copied().filter(|name| !ty.aliases.contains(name)).collect();
        let (count, owner) = (names.len(), ty.rust_name);
        let (mut parts, _) = self.parts(names, count, owner);
        let result = visit(&mut parts);
        let Parts { tracer, names, forms, at, .. } = parts;
        if let Some(repeated) = result.as_ref().err().and_then(Mismatch::repeated_field)
            && let [.., earlier, later] = names[..count.min(forms.len() + 1)]
        {
            // Serde lists the names of one field together, so these two are a name and an alias, or two aliases.
            traced(tracer, place, variant).aliases.push(if later == repeated { earlier } else { later });
            tracer.again = true;
        } else if result.is_ok() && !at.least {
            traced(tracer, place, variant).fields = Some(names.into_iter().zip(forms).collect());
        }
        result
    }
}

macro_rules! primitives {
    ($($method:ident $visit:ident $example:literal $primitive:ident,)*) => {$(
        fn $method<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            *self.form = Form::Primitive(Primitive::$primitive);
            visitor.$visit($example)
        }
    )*};
}

impl Deserializer<'static> for Probe<'_> {
    type Error = Mismatch;

    // Rules compute with `int`, so a narrower type would only make them cast.
    primitives! {
        deserialize_bool visit_bool false Boolean,
        deserialize_char visit_char 'a' Char,
        deserialize_i8 visit_i8 1 Int,
        deserialize_u8 visit_u8 1 Int,
        deserialize_i16 visit_i16 1 Int,
        deserialize_u16 visit_u16 1 Int,
        deserialize_i32 visit_i32 1 Int,
        deserialize_u32 visit_u32 1 Long,
        deserialize_i64 visit_i64 1 Long,
        deserialize_u64 visit_u64 1 Long,
        deserialize_f32 visit_f32 1.0 Float,
        deserialize_f64 visit_f64 1.0 Double,
    }

    fn deserialize_any<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.at.spelling.is_some() {
            return self.text(visitor);
        }
        *self.form = Form::Any;
        visitor.visit_unit()
    }

    fn deserialize_str<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.text(visitor)
    }

    fn deserialize_string<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.text(visitor)
    }

    fn deserialize_option<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.at.least {
            return visitor.visit_none();
        }
        let mut inner = Form::Unit;
        let value = visitor.visit_some(Probe { form: &mut inner, tracer: self.tracer, at: self.at });
        let value = value.map_err(|error| explained(error, &inner))?;
        if let Form::Optional(_) = inner {
            return Err(Mismatch::new("rules have only one null, so an `Option` cannot hold another"));
        }
        *self.form = Form::Optional(inner.into());
        Ok(value)
    }

    fn deserialize_unit<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        *self.form = Form::Unit;
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'static>>(
        mut self,
        tag: &'static str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        let place = self.enter(type_name::<V::Value>(), tag, &[])?;
        self.fields((place, None), &[], |_| visitor.visit_unit())
    }

    fn deserialize_newtype_struct<V: Visitor<'static>>(
        mut self,
        tag: &'static str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        self.at.spelling = Spelling::of_newtype(tag).or(self.at.spelling);
        self.at.depth += 1;
        if self.at.depth >= Tracer::DEEPEST {
            return Err(Mismatch::new(format!("`{tag}` holds itself, and so must be a struct with named fields")));
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        let count = usize::from(!self.at.least);
        self.deserialize_tuple(count, visitor)
    }

    /// An array or a tuple is a list, of `Object` if its items differ.
    fn deserialize_tuple<V: Visitor<'static>>(self, count: usize, visitor: V) -> Result<V::Value, Mismatch> {
        let (mut parts, form) = self.parts(Vec::new(), count, "");
        let value = visitor.visit_seq(&mut parts)?;
        let item = parts.forms.pop().filter(|last| parts.forms.iter().all(|other| other == last));
        *form = Form::List(item.unwrap_or(Form::Any).into());
        Ok(value)
    }

    fn deserialize_tuple_struct<V: Visitor<'static>>(
        mut self,
        tag: &'static str,
        count: usize,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        let place = self.enter(type_name::<V::Value>(), tag, &[])?;
        self.fields((place, None), numbered(count)?, |parts| visitor.visit_seq(parts))
    }

    fn deserialize_map<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        let count = if self.at.least { 0 } else { 2 };
        let (mut parts, form) = self.parts(Vec::new(), count, "");
        let value = visitor.visit_map(&mut parts)?;
        let mut next = || Box::new(parts.forms.pop().unwrap_or(Form::Any));
        let (values, keys) = (next(), next());
        *form = Form::Map(keys, values);
        Ok(value)
    }

    fn deserialize_struct<V: Visitor<'static>>(
        mut self,
        tag: &'static str,
        names: Names,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        let place = self.enter(type_name::<V::Value>(), tag, &[])?;
        self.fields((place, None), names, |parts| visitor.visit_map(parts))
    }

    fn deserialize_enum<V: Visitor<'static>>(
        mut self,
        tag: &'static str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        let place = self.enter(type_name::<V::Value>(), tag, variants)?;
        let (ty, least) = (&mut self.tracer.types[place], self.at.least);
        ty.choices[usize::from(least)] += 1;
        let in_turn = ty.choices[usize::from(least)].checked_rem(ty.variants.len());
        let wanted = if least { ty.least } else { ty.variants.iter().position(|variant| variant.fields.is_none()) };
        let variant = wanted.or(in_turn).ok_or_else(|| Mismatch::new(format!("`{tag}` has no variants")))?;
        let Self { tracer, form, at } = self;
        let value = visitor.visit_enum(Variant { probe: Probe { tracer, form, at }, place, variant })?;
        tracer.types[place].least.get_or_insert(variant);
        Ok(value)
    }

    fn deserialize_identifier<V: Visitor<'static>>(self, _: V) -> Result<V::Value, Mismatch> {
        Err(Mismatch::new("`#[serde(flatten)]` hides the fields of a struct; nest the inner one instead"))
    }

    fn deserialize_bytes<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.deserialize_byte_buf(visitor)
    }

    fn deserialize_byte_buf<V: Visitor<'static>>(self, _: V) -> Result<V::Value, Mismatch> {
        Err(Mismatch::new("rules have no strings of bytes; use a plain `Vec<u8>`"))
    }

    fn deserialize_ignored_any<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.deserialize_any(visitor)
    }
}

/// What rules call the fields of a tuple struct or variant.
pub(super) fn numbered(count: usize) -> Result<Names, Mismatch> {
    const NAMES: Names = &["_0", "_1", "_2", "_3", "_4", "_5", "_6", "_7", "_8", "_9", "_10", "_11"];
    NAMES.get(..count).ok_or_else(|| Mismatch::new(format!("name the fields, if there are more than {}", NAMES.len())))
}

/// The one field of a variant such as `Voucher(String)`.
pub(super) const ONLY_FIELD: &str = "value";

/// The fields of a struct, the items of a list, or a key and a value of a map.
struct Parts<'a> {
    tracer: &'a mut Tracer,
    at: At,
    owner: &'static str,
    /// Empty for a list or a map.
    names: Vec<&'static str>,
    count: usize,
    forms: Vec<Form>,
}

impl Parts<'_> {
    fn next<T: DeserializeSeed<'static>>(
        &mut self,
        seed: T,
        mut spelling: Option<Spelling>,
    ) -> Result<T::Value, Mismatch> {
        let name = self.names.get(self.forms.len());
        if let Some(name) = name {
            spelling = self.tracer.spelling(self.owner, name);
        }
        let (mut form, at) = (Form::Unit, At { spelling, ..self.at });
        let value = seed.deserialize(Probe { tracer: self.tracer, form: &mut form, at });
        let value = value.map_err(|error| explained(error, &form));
        self.forms.push(form);
        value.map_err(|error| if let Some(name) = name { error.in_field(name) } else { error })
    }
}

impl de::SeqAccess<'static> for Parts<'_> {
    type Error = Mismatch;

    fn next_element_seed<T: DeserializeSeed<'static>>(&mut self, seed: T) -> Result<Option<T::Value>, Mismatch> {
        (self.forms.len() < self.count).then(|| self.next(seed, self.at.spelling)).transpose()
    }
}

impl de::MapAccess<'static> for Parts<'_> {
    type Error = Mismatch;

    fn next_key_seed<K: DeserializeSeed<'static>>(&mut self, seed: K) -> Result<Option<K::Value>, Mismatch> {
        match self.names.get(self.forms.len()) {
            Some(name) => seed.deserialize(BorrowedStrDeserializer::new(name)).map(Some),
            None => (self.forms.len() < self.count).then(|| self.next(seed, None)).transpose(),
        }
    }

    fn next_value_seed<V: DeserializeSeed<'static>>(&mut self, seed: V) -> Result<V::Value, Mismatch> {
        self.next(seed, self.at.spelling)
    }
}

struct Variant<'a> {
    probe: Probe<'a>,
    place: usize,
    variant: usize,
}

impl de::EnumAccess<'static> for Variant<'_> {
    type Error = Mismatch;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'static>>(self, seed: V) -> Result<(V::Value, Self), Mismatch> {
        let tag = self.probe.tracer.types[self.place].variants[self.variant].tag;
        Ok((seed.deserialize(BorrowedStrDeserializer::<Mismatch>::new(tag))?, self))
    }
}

impl Variant<'_> {
    fn fields<T>(self, names: Names, visit: impl FnOnce(&mut Parts<'_>) -> Result<T, Mismatch>) -> Result<T, Mismatch> {
        self.probe.fields((self.place, Some(self.variant)), names, visit)
    }
}

impl de::VariantAccess<'static> for Variant<'_> {
    type Error = Mismatch;

    fn unit_variant(self) -> Result<(), Mismatch> {
        self.fields(&[], |_| Ok(()))
    }

    fn newtype_variant_seed<T: DeserializeSeed<'static>>(self, seed: T) -> Result<T::Value, Mismatch> {
        self.fields(&[ONLY_FIELD], |parts| parts.next(seed, None))
    }

    fn tuple_variant<V: Visitor<'static>>(self, count: usize, visitor: V) -> Result<V::Value, Mismatch> {
        self.fields(numbered(count)?, |parts| visitor.visit_seq(parts))
    }

    fn struct_variant<V: Visitor<'static>>(self, names: Names, visitor: V) -> Result<V::Value, Mismatch> {
        self.fields(names, |parts| visitor.visit_map(parts))
    }
}
