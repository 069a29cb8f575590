//! Classes as Rust's structs and enums, with a function that binds them.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::{First, Types};
use crate::model::classes::JavaClass;
use crate::model::{Literal, capitalised};
use crate::value::{Class, FieldId, Primitive, Shape, Type, TypeId};

/// The names that the written code uses for other things.
const RESERVED: [&str; 9] = ["Box", "Default", "Deserialize", "None", "Option", "Serialize", "Some", "String", "Vec"];

const KEYWORDS: &str = "_ Self abstract as async await become box break const continue crate do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct \
    super trait true try type typeof unsafe unsized use virtual where while yield";

struct Writer<'e> {
    export: &'e Types<'e>,
    names: HashMap<TypeId, String>,
}

impl Types<'_> {
    /// A Rust module of structs and enums, with a function `bind` that gives them to a [`Builder`](crate::Builder).
    pub fn to_rust(&self) -> String {
        // No value could be made of an enum without constants.
        let has_values =
            |id: TypeId| !matches!(&self.program.schema[id].shape, Shape::Enum(constants) if constants.is_empty());
        let types: Vec<_> = self.types.iter().filter(|&&(id, _)| has_values(id)).collect();
        let name = |class: &JavaClass| {
            let has_namesake = types.iter().filter(|(_, other)| other.name == class.name).count() > 1;
            let owner = class.qualified.rsplit('.').nth(1).filter(|_| has_namesake).unwrap_or_default();
            type_name(&format!("{owner}.{}", class.name))
        };
        let names = distinct(types.iter().map(|(_, class)| name(class)), &RESERVED);
        let writer = Writer { export: self, names: types.iter().map(|&&(id, _)| id).zip(names).collect() };
        let (mut items, mut bindings) = (String::new(), String::new());
        for &&(id, class) in &types {
            let note = self.left_out(class).map(|note| format!(" {note}")).unwrap_or_default();
            let item =
                if self.program.schema[id].constants().is_empty() { writer.record(id) } else { writer.enumeration(id) };
            items += &format!("/// `{}`.{note}\n{item}\n", class.qualified);
            bindings += &format!("\n        .fact::<{}>({:?})", writer.names[&id], class.qualified);
        }
        format!(
            "use serde::{{Deserialize, Serialize}};\n\n{items}/// Makes these the types that the rules import.\n\
             pub fn bind(builder: verete::Builder) -> verete::Builder {{\n    builder{bindings}\n}}\n"
        )
    }
}

impl Writer<'_> {
    fn variants(&self, id: TypeId) -> Vec<String> {
        distinct(self.export.program.schema[id].constants().iter().map(|constant| type_name(constant)), &[])
    }

    fn enumeration(&self, id: TypeId) -> String {
        let constants = self.export.program.schema[id].constants().iter();
        let variants: String =
            constants.zip(self.variants(id)).map(|(java, own)| format!("{}    {own},\n", rename(&own, java))).collect();
        let derives = "Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize";
        format!("#[derive({derives})]\npub enum {} {{\n{variants}}}\n", self.names[&id])
    }

    /// Rust has no inheritance, so a struct has the fields of its superclasses too.
    fn record(&self, id: TypeId) -> String {
        let (declaration, name) = (&self.export.program.schema[id], &self.names[&id]);
        let names = distinct(declaration.fields.iter().map(|field| snake_case(&field.name)), &[]);
        let (mut fields, mut values, mut has_values) = (String::new(), String::new(), false);
        for (field, own) in declaration.field_ids().zip(names) {
            let java = &declaration[field];
            let Some(ty) = self.field_type(id, &java.ty) else {
                let ty = java.ty.display(&self.export.program.schema);
                fields += &format!("    // `{}` is left out, since `{ty}` has no counterpart.\n", java.name);
                continue;
            };
            let value = self.first_value(id, field);
            has_values |= value.is_some();
            fields += &format!("{}    pub {own}: {ty},\n", rename(&own, &java.name));
            values += &format!("            {own}: {},\n", value.unwrap_or_else(|| "Default::default()".into()));
        }
        let derives = if has_values { "" } else { " Default," };
        let record = format!(
            "#[derive(Clone, Debug,{derives} PartialEq, Serialize, Deserialize)]\npub struct {name} {{\n{fields}}}\n"
        );
        let default = format!(
            "\nimpl Default for {name} {{\n    fn default() -> Self {{\n        Self {{\n{values}        }}\n    }}\n}}\n"
        );
        if has_values { record + &default } else { record }
    }

    fn field_type(&self, owner: TypeId, ty: &Type) -> Option<String> {
        let inner = self.item_type(ty)?;
        Some(match ty {
            Type::Primitive(_) => inner,
            Type::Record(id) if self.contains(*id, owner) => format!("Option<Box<{inner}>>"),
            _ => format!("Option<{inner}>"),
        })
    }

    /// The type of a value that is not null.
    fn item_type(&self, ty: &Type) -> Option<String> {
        let is_key = |key: &Type| {
            matches!(key, Type::String | Type::Enum(_)) || key.primitive().is_some_and(|own| own < Primitive::Float)
        };
        Some(match ty {
            _ if let Some(primitive) = ty.primitive() => {
                ["bool", "i8", "i16", "char", "i32", "i64", "f32", "f64"][primitive as usize].into()
            }
            Type::String => "String".into(),
            Type::Decimal => "verete::Decimal".into(),
            Type::Date => "verete::Date".into(),
            Type::DateTime => "verete::DateTime".into(),
            Type::Record(id) | Type::Enum(id) => self.names.get(id)?.clone(),
            Type::Array(element) => format!("Vec<{}>", self.item_type(element)?),
            _ if ty.extends(Class::Collection) => format!("Vec<{}>", self.item_type(ty.argument(0))?),
            _ if ty.extends(Class::Map) && is_key(ty.argument(0)) => {
                format!(
                    "std::collections::BTreeMap<{}, {}>",
                    self.item_type(ty.argument(0))?,
                    self.item_type(ty.argument(1))?
                )
            }
            _ => return None,
        })
    }

    /// Whether a value of the first type is or holds one of the second, with no collection between them.
    fn contains(&self, outer: TypeId, inner: TypeId) -> bool {
        let (mut held, mut next) = (IndexSet::from([outer]), 0);
        while let Some(&id) = held.get_index(next) {
            let fields = self.export.program.schema[id].fields.iter();
            held.extend(fields.filter_map(|field| if let Type::Record(id) = field.ty { Some(id) } else { None }));
            next += 1;
        }
        held.contains(&inner)
    }

    /// Nothing, where Rust's own default is the same.
    fn first_value(&self, id: TypeId, field: FieldId) -> Option<String> {
        let ty = &self.export.program.schema[id][field].ty;
        let value = match self.export.first(id, field)? {
            First::Empty(_) => "Default::default()".into(),
            First::Literal(literal) => self.literal(literal)?,
            First::Computed => return None,
        };
        match ty {
            Type::Primitive(_) => Some(value).filter(|value| !matches!(&**value, "0" | "0.0" | "false")),
            _ => Some(format!("Some({value})")),
        }
    }

    fn literal(&self, literal: &Literal) -> Option<String> {
        let parsed = |text: String| format!("{text:?}.parse().expect(\"it is spelt correctly\")");
        Some(match literal {
            Literal::Null => return None,
            Literal::Bool(value) => value.to_string(),
            Literal::Char(unit) => format!("{:?}", char::from_u32((*unit).into())?),
            Literal::Int(value) => value.to_string(),
            Literal::Long(value) => value.to_string(),
            Literal::Float(bits) => format!("{:?}", f32::from_bits(*bits)),
            Literal::Double(bits) => format!("{:?}", f64::from_bits(*bits)),
            Literal::Decimal(value, _) => parsed(value.to_string()),
            Literal::String(text) => format!("{text:?}.into()"),
            Literal::Date(date) => parsed(date.to_string()),
            Literal::DateTime(time) => parsed(time.to_string()),
            Literal::Enum(id, place) => format!("{}::{}", self.names.get(id)?, self.variants(*id)[*place as usize]),
        })
    }
}

fn rename(own: &str, java: &str) -> String {
    if own == java { String::new() } else { format!("    #[serde(rename = {java:?})]\n") }
}

/// The names in order, each made different from those before it, from the reserved ones and from Rust's keywords.
fn distinct(names: impl Iterator<Item = String>, reserved: &[&str]) -> Vec<String> {
    let mut taken = IndexSet::<String>::new();
    for name in names {
        let name = if name.starts_with(char::is_alphabetic) { name } else { format!("_{name}") };
        let is_free = |name: &String| {
            !taken.contains(name) && !reserved.contains(&&**name) && !KEYWORDS.split(' ').any(|word| word == name)
        };
        let mut spellings =
            [name.clone(), format!("{name}_")].into_iter().chain((2..).map(|number| format!("{name}{number}")));
        let free = spellings.find(is_free);
        taken.extend(free);
    }
    taken.into_iter().collect()
}

/// The words of a name in camel case or with underscores, in lower case.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<_> = name.chars().collect();
    let mut spaced = String::new();
    for (place, &letter) in letters.iter().enumerate() {
        let follows_lower = place > 0 && letters[place - 1].is_lowercase();
        let starts_word =
            letter.is_uppercase() && (follows_lower || letters.get(place + 1).is_some_and(|next| next.is_lowercase()));
        spaced.extend(starts_word.then_some(' '));
        spaced.extend(if letter.is_alphanumeric() { letter } else { ' ' }.to_lowercase());
    }
    spaced.split_whitespace().map(String::from).collect()
}

fn snake_case(name: &str) -> String {
    words(name).join("_")
}

fn type_name(name: &str) -> String {
    words(name).iter().map(|word| capitalised(word)).collect()
}
