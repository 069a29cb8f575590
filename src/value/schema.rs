//! The declared types of a rule base.

use std::ops::{Index, IndexMut};
use std::sync::OnceLock;

use indexmap::IndexMap;

use super::{Fault, Type};
use crate::diag::{Span, nearest};

/// Names a record type or an enum in its [`Schema`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TypeId(u32);

impl TypeId {
    /// The one-field record that holds a string, a number or a collection while it is a fact.
    pub(crate) const WRAPPER: Self = Self(0);
    pub(crate) const ROUNDING_MODE: Self = Self(1);
    pub(crate) const DAY_OF_WEEK: Self = Self(2);
    pub(crate) const MONTH: Self = Self(3);
    pub(crate) const CHRONO_UNIT: Self = Self(4);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The enums of Java's library, which every schema holds: id, package, name and constants.
pub(crate) const LIBRARY_ENUMS: [(TypeId, &str, &str, &str); 4] = [
    (
        TypeId::ROUNDING_MODE,
        "java.math",
        "RoundingMode",
        "UP DOWN CEILING FLOOR HALF_UP HALF_DOWN HALF_EVEN UNNECESSARY",
    ),
    (TypeId::DAY_OF_WEEK, "java.time", "DayOfWeek", "MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY"),
    (
        TypeId::MONTH,
        "java.time",
        "Month",
        "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER",
    ),
    (
        TypeId::CHRONO_UNIT,
        "java.time.temporal",
        "ChronoUnit",
        "NANOS MICROS MILLIS SECONDS MINUTES HOURS HALF_DAYS DAYS WEEKS MONTHS YEARS DECADES CENTURIES MILLENNIA",
    ),
];

/// A field's place in its record. Inherited fields come first, so it is the same in every subtype.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FieldId(pub(crate) u32);

impl FieldId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) ty: Type,
    /// Whether it is marked `@key`, and so takes part in `equals`.
    pub(crate) key: bool,
    pub(crate) span: Option<Span>,
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Record,
    /// The names of the constants.
    Enum(Vec<String>),
}

/// A record type or an enum.
#[derive(Clone, Debug)]
pub(crate) struct Declaration {
    /// The name without its package.
    pub(crate) name: String,
    pub(crate) shape: Shape,
    pub(crate) parent: Option<TypeId>,
    /// Inherited fields, then its own.
    pub(crate) fields: Vec<Field>,
    /// Whether every pattern on the type hears every change (`@classReactive`).
    pub(crate) class_reactive: bool,
    /// Absent if the engine supplies the type.
    pub(crate) span: Option<Span>,
}

impl Declaration {
    pub(crate) fn new(name: impl Into<String>, shape: Shape) -> Self {
        Self { name: name.into(), shape, parent: None, fields: Vec::new(), class_reactive: false, span: None }
    }

    pub(crate) fn field(&self, name: &str) -> Option<FieldId> {
        self.fields.iter().position(|field| field.name == name).map(|index| FieldId(index as u32))
    }

    /// The field that a user names. The search starts at `guess`, so that fields given in order cost one step each.
    #[inline]
    pub(crate) fn field_from(&self, name: &str, guess: FieldId) -> Result<FieldId, Fault> {
        let mut ids = (guess.0..self.fields.len() as u32).chain(0..guess.0).map(FieldId);
        ids.find(|&id| self[id].name == name).ok_or_else(|| {
            let hint = hint(name, self.fields.iter().map(|field| field.name.as_str()));
            Fault::new(format!("{} has no field `{}`{hint}", self.name, name.escape_debug()))
        })
    }

    pub(crate) fn field_ids(&self) -> impl Iterator<Item = FieldId> + use<> {
        (0..self.fields.len() as u32).map(FieldId)
    }

    /// The names of an enum's constants. A record has none.
    pub(crate) fn constants(&self) -> &[String] {
        match &self.shape {
            Shape::Record => &[],
            Shape::Enum(constants) => constants,
        }
    }
}

impl Index<FieldId> for Declaration {
    type Output = Field;

    fn index(&self, id: FieldId) -> &Field {
        &self.fields[id.index()]
    }
}

/// All record types and enums, by qualified name. Inheritance has no cycles.
#[derive(Clone, Debug)]
pub(crate) struct Schema {
    types: IndexMap<String, Declaration>,
    /// By type. Listed when first asked for, and again after any change.
    keys: OnceLock<Box<[Box<[FieldId]>]>>,
}

impl Default for Schema {
    fn default() -> Self {
        let mut wrapper = Declaration::new("<wrapper>", Shape::Record);
        wrapper.fields.push(Field { name: "value".into(), ty: Type::OBJECT, key: true, span: None });
        let enums = LIBRARY_ENUMS.iter().map(|&(_, package, name, constants)| {
            let constants = constants.split(' ').map(String::from).collect();
            (format!("{package}.{name}"), Declaration::new(name, Shape::Enum(constants)))
        });
        let types = std::iter::once((wrapper.name.clone(), wrapper)).chain(enums).collect();
        Self { types, keys: OnceLock::new() }
    }
}

impl Schema {
    /// Adds a type, or fails with the one that has the name already.
    pub(crate) fn declare(&mut self, qualified_name: String, declaration: Declaration) -> Result<TypeId, TypeId> {
        self.keys.take();
        match self.qualified(&qualified_name) {
            Some(existing) => Err(existing),
            None => Ok(TypeId(self.types.insert_full(qualified_name, declaration).0 as u32)),
        }
    }

    pub(crate) fn qualified(&self, qualified_name: &str) -> Option<TypeId> {
        self.types.get_index_of(qualified_name).map(|index| TypeId(index as u32))
    }

    /// The record type that a user means by a simple or qualified name.
    pub(crate) fn named(&self, name: &str) -> Result<TypeId, Fault> {
        let is_record = |id: TypeId| id != TypeId::WRAPPER && matches!(self[id].shape, Shape::Record);
        if let Some(id) = self.qualified(name).filter(|&id| is_record(id)) {
            return Ok(id);
        }
        let records = || self.iter().filter(|&(id, ..)| is_record(id));
        let mut found = records().filter(|(.., declaration)| declaration.name == name);
        match (found.next(), found.next()) {
            (Some((id, ..)), None) => Ok(id),
            (Some((_, first, _)), Some((_, second, _))) => {
                Err(Fault::new(format!("`{name}` is ambiguous: write `{first}` or `{second}`")))
            }
            (None, _) => {
                let names = records().flat_map(|(_, qualified, declaration)| [declaration.name.as_str(), qualified]);
                Err(Fault::new(format!("the rules declare no type `{}`{}", name.escape_debug(), hint(name, names))))
            }
        }
    }

    /// Every type with its qualified name.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (TypeId, &str, &Declaration)> {
        (0..).zip(&self.types).map(|(index, (name, declaration))| (TypeId(index), name.as_str(), declaration))
    }

    /// The `@key` fields of a type.
    #[inline(always)]
    pub(super) fn keys(&self, id: TypeId) -> &[FieldId] {
        let of = |ty: &Declaration| ty.field_ids().filter(|&field| ty[field].key).collect();
        &self.keys.get_or_init(|| self.types.values().map(of).collect())[id.index()]
    }

    /// The type itself, then its parent, and so on.
    pub(crate) fn ancestry(&self, id: TypeId) -> impl Iterator<Item = TypeId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    pub(crate) fn extends(&self, id: TypeId, ancestor: TypeId) -> bool {
        self.ancestry(id).any(|id| id == ancestor)
    }
}

impl Index<TypeId> for Schema {
    type Output = Declaration;

    fn index(&self, id: TypeId) -> &Declaration {
        &self.types[id.index()]
    }
}

impl IndexMut<TypeId> for Schema {
    fn index_mut(&mut self, id: TypeId) -> &mut Declaration {
        self.keys.take();
        &mut self.types[id.index()]
    }
}

/// The end of a message that suggests the nearest name, if one is near.
pub(crate) fn hint<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, candidates).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
}
