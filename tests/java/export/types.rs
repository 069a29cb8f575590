use serde::{Deserialize, Serialize};

/// `depot.Crate.Grade`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Grade {
    #[serde(rename = "FIRST_CLASS")]
    FirstClass,
    #[serde(rename = "Self")]
    Self_,
}

/// `depot.Crate.Option`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Option_ {
    pub mark: char,
}

impl Default for Option_ {
    fn default() -> Self {
        Self {
            mark: '\'',
        }
    }
}

/// `depot.Stock`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stock {
    pub id: Option<String>,
}

/// `legacy.Crate`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LegacyCrate {
    pub number: i8,
}

/// `depot.Crate`. Methods that are left out: isEmpty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DepotCrate {
    pub id: Option<String>,
    #[serde(rename = "type")]
    pub type_: Option<String>,
    #[serde(rename = "serialURL")]
    pub serial_url: i64,
    #[serde(rename = "$share")]
    pub share: f32,
    pub end: Option<i32>,
    pub rule: bool,
    pub grade: Option<Grade>,
    pub price: Option<verete::Decimal>,
    pub packed: Option<verete::Date>,
    pub inside: Option<Box<DepotCrate>>,
    pub option: Option<Option_>,
    pub old: Option<LegacyCrate>,
    pub sizes: Option<Vec<i32>>,
    pub tags: Option<Vec<String>>,
    pub counts: Option<std::collections::BTreeMap<Grade, Vec<i16>>>,
    // `blob` is left out, since `Object` has no counterpart.
}

impl Default for DepotCrate {
    fn default() -> Self {
        Self {
            id: Default::default(),
            type_: Some("wood\n\\".into()),
            serial_url: 5000000000,
            share: 0.5,
            end: Default::default(),
            rule: true,
            grade: Some(Grade::FirstClass),
            price: Some("1.50".parse().expect("it is spelt correctly")),
            packed: Some("2026-03-01".parse().expect("it is spelt correctly")),
            inside: Default::default(),
            option: Default::default(),
            old: Default::default(),
            sizes: Default::default(),
            tags: Some(Default::default()),
            counts: Default::default(),
        }
    }
}

/// Makes these the types that the rules import.
pub fn bind(builder: verete::Builder) -> verete::Builder {
    builder
        .fact::<Grade>("depot.Crate.Grade")
        .fact::<Option_>("depot.Crate.Option")
        .fact::<Stock>("depot.Stock")
        .fact::<LegacyCrate>("legacy.Crate")
        .fact::<DepotCrate>("depot.Crate")
}
