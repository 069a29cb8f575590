//! Finds classes and members by name.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::Builtin;
use crate::value::{Class, LIBRARY_ENUMS, Primitive, Type};

static TABLES: &[&[Builtin]] = &[
    super::adjusters::MEMBERS,
    super::arrays::MEMBERS,
    super::big_integers::MEMBERS,
    super::characters::MEMBERS,
    super::collection::MEMBERS,
    super::collections::MEMBERS,
    super::collectors::MEMBERS,
    super::comparators::MEMBERS,
    super::date_formats::MEMBERS,
    super::dates::MEMBERS,
    super::decimals::MEMBERS,
    super::deques::MEMBERS,
    super::exceptions::CONSTRUCTORS,
    super::exceptions::MEMBERS,
    super::format::MEMBERS,
    super::functions::MEMBERS,
    super::iterators::MEMBERS,
    super::legacy_dates::CONSTANTS,
    super::legacy_dates::MEMBERS,
    super::lists::MEMBERS,
    super::maps::MEMBERS,
    super::matchers::MEMBERS,
    super::math::INT,
    super::math::LONG,
    super::math::MEMBERS,
    super::number_formats::MEMBERS,
    super::numbers::BYTE,
    super::numbers::DOUBLE,
    super::numbers::FLOAT,
    super::numbers::INTEGER,
    super::numbers::LONG,
    super::numbers::MEMBERS,
    super::numbers::SHORT,
    super::objects::MEMBERS,
    super::optionals::MEMBERS,
    super::periods::MEMBERS,
    super::sorted::MEMBERS,
    super::streams::DOUBLE,
    super::streams::INT,
    super::streams::LONG,
    super::streams::MEMBERS,
    super::string_builder::MEMBERS,
    super::strings::MEMBERS,
    super::surroundings::MEMBERS,
    super::times::MEMBERS,
];

/// Tables that are stamped out for several classes.
static FAMILIES: &[&[&[Builtin]]] = &[super::atomics::SHARED, super::dates::SHARED, super::times::SHARED];

/// Every class by its simple name, with its package.
static CLASSES: LazyLock<HashMap<&str, (&str, Type)>> = LazyLock::new(|| {
    let own = [
        ("String", ("java.lang", Type::String)),
        ("StringBuffer", ("java.lang", Type::Library(Class::StringBuilder, None))),
        ("EnumSet", ("java.util", Type::Library(Class::TreeSet, None))),
        ("BigDecimal", ("java.math", Type::Decimal)),
        ("LocalDate", ("java.time", Type::Date)),
        ("LocalDateTime", ("java.time", Type::DateTime)),
    ];
    let boxes = Primitive::ALL.map(|primitive| (primitive.box_name(), ("java.lang", Type::Boxed(primitive))));
    let enums = LIBRARY_ENUMS.map(|(id, package, name, _)| (name, (package, Type::Enum(id))));
    let classes = Class::ALL.iter().map(|&class| (class.name(), (class.package(), Type::Library(class, None))));
    own.into_iter().chain(boxes).chain(enums).chain(classes).collect()
});

/// Every member by its name. Signatures are parsed only when a rule uses them.
static MEMBERS: LazyLock<HashMap<&str, Vec<&Builtin>>> = LazyLock::new(|| {
    let mut members: HashMap<_, Vec<_>> = HashMap::default();
    all_members().for_each(|member| members.entry(member.name).or_default().push(member));
    members
});

pub(super) fn all_members() -> impl Iterator<Item = &'static Builtin> {
    TABLES.iter().chain(FAMILIES.iter().copied().flatten()).copied().flatten()
}

/// The raw type of a class, by a name such as `List`, `java.util.List` or `Map.Entry`. Imports are the caller's affair.
///
/// A class that takes type arguments says how many in [`Class::parameters`]; [`Type::generic`] supplies them.
pub(crate) fn class(name: &str) -> Option<Type> {
    // A bare `Form` is left to applications.
    if matches!(name, "Normalizer.Form" | "java.text.Normalizer.Form") {
        return Some(Type::Library(Class::NormalizerForm, None));
    }
    let (qualifier, simple) = name.rsplit_once('.').unwrap_or(("", name));
    let (package, ty) = CLASSES.get(simple)?;
    (qualifier.is_empty() || qualifier == *package || name == "Map.Entry").then(|| ty.clone())
}

/// The package of a class with this simple name.
pub(super) fn package(name: &str) -> Option<&'static str> {
    CLASSES.get(name).map(|&(package, _)| package)
}

/// The simple names of all classes, in no order.
pub(crate) fn class_names() -> impl Iterator<Item = &'static str> {
    CLASSES.keys().copied()
}

/// The names of a type's methods and constants, static or not, sorted.
pub(crate) fn member_names(ty: &Type) -> Vec<&'static str> {
    let owners = owners(ty);
    let members = all_members().filter(|member| member.name != "new" && owners.contains(&owner(member)));
    let mut names: Vec<_> = members.map(|member| member.name).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// The members of this name that a type declares or inherits, nearest first.
pub(super) fn members(ty: &Type, name: &str) -> Vec<&'static Builtin> {
    let Some(named) = MEMBERS.get(name) else { return Vec::new() };
    let mut owners = owners(ty);
    if name == "new" {
        owners.truncate(1);
    }
    owners.iter().flat_map(|&name| named.iter().copied().filter(move |member| owner(member) == name)).collect()
}

pub(super) fn owner(member: &Builtin) -> &'static str {
    member.signature.split(['.', ':']).next().unwrap_or_default()
}

/// The names of the classes whose members a type has, nearest first.
fn owners(ty: &Type) -> Vec<&'static str> {
    let own = match ty {
        Type::Primitive(primitive) | Type::Boxed(primitive) => Some(primitive.box_name()),
        Type::String => Some("String"),
        Type::Decimal => Some("BigDecimal"),
        Type::Date => Some("LocalDate"),
        Type::DateTime => Some("LocalDateTime"),
        Type::Array(_) => Some("Array"),
        Type::Enum(id) => LIBRARY_ENUMS.iter().find(|row| row.0 == *id).map(|row| row.2),
        _ => None,
    };
    own.into_iter().chain(super::typing::ancestry(ty).into_iter().map(Class::name)).collect()
}
