//! Values as they cross the API: owned, and independent of any session.

use std::fmt;
use std::str::FromStr;

use bigdecimal::BigDecimal;
use jiff::civil;
use serde::ser::{Serialize, SerializeMap, Serializer};

/// A value that is handed to a session or read from one.
///
/// On the way in, a value is converted to the type that the rules declare: a [`Data::Text`] may spell a decimal, a date
/// or an enum constant, and a [`Data::Map`] may give the fields of a record.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Data {
    /// Java's `null`.
    Null,
    /// A `boolean`.
    Bool(bool),
    /// A `byte`, `short`, `int` or `long`.
    Integer(i64),
    /// A `float` or `double`.
    Float(f64),
    /// A `BigDecimal`.
    Decimal(Decimal),
    /// A `String`, a `char`, or the name of an enum constant.
    Text(String),
    /// A `LocalDate`.
    Date(Date),
    /// A `LocalDateTime`.
    DateTime(DateTime),
    /// A list, a set or an array.
    List(Vec<Data>),
    /// A map, with its keys as text.
    Map(Vec<(String, Data)>),
    /// An instance of a declared type.
    Record(Record),
}

/// An instance of a declared type, such as a fact.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    type_name: String,
    fields: Vec<(String, Data)>,
}

impl Record {
    /// A record whose fields all have their defaults.
    pub fn new(type_name: impl Into<String>) -> Self {
        Self { type_name: type_name.into(), fields: Vec::new() }
    }

    /// A record with these fields, whose names differ.
    pub(crate) fn from_fields(type_name: String, fields: Vec<(String, Data)>) -> Self {
        Self { type_name, fields }
    }

    /// Gives a field a value.
    #[must_use]
    pub fn with(mut self, field: impl Into<String>, value: impl Into<Data>) -> Self {
        let (field, value) = (field.into(), value.into());
        match self.fields.iter_mut().find(|(name, _)| *name == field) {
            Some((_, old)) => *old = value,
            None => self.fields.push((field, value)),
        }
        self
    }

    /// The name of its type.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    /// The fields that have been given, in order.
    pub fn fields(&self) -> &[(String, Data)] {
        &self.fields
    }

    /// The value of a field.
    pub fn get(&self, field: &str) -> Option<&Data> {
        self.fields.iter().find(|(name, _)| name == field).map(|(_, value)| value)
    }
}

/// A decimal number of any precision that remembers its scale. `==` ignores the scale.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decimal(pub(crate) BigDecimal);

/// A date without a time zone, written `2026-03-01`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(pub(crate) civil::Date);

/// A date and a time without a time zone, written `2026-03-01T08:30:00`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DateTime(pub(crate) civil::DateTime);

/// A text does not spell a value of the wanted type.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not {expected}")]
pub struct SpellingError {
    text: String,
    expected: &'static str,
}

impl FromStr for Decimal {
    type Err = SpellingError;

    fn from_str(text: &str) -> Result<Self, SpellingError> {
        // Comparing or adding decimals of very different scales spells out all the digits in between.
        const LARGEST_SCALE: u64 = 100_000;
        // The crate would take a sign after the point.
        let plain = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte))
            && !text.split_once('.').is_some_and(|(_, fraction)| fraction.starts_with(['+', '-']));
        let decimal = (plain && text.len() as u64 <= LARGEST_SCALE).then(|| text.parse::<BigDecimal>().ok()).flatten();
        decimal
            .filter(|decimal| decimal.fractional_digit_count().unsigned_abs() <= LARGEST_SCALE)
            .map(Self)
            .ok_or_else(|| SpellingError { text: text.into(), expected: "a decimal such as 19.90" })
    }
}

impl FromStr for Date {
    type Err = SpellingError;

    fn from_str(text: &str) -> Result<Self, SpellingError> {
        // jiff would drop a time without a word.
        let date = text.parse().ok().filter(|_| !text.contains(['T', 't', ' ']));
        date.map(Self).ok_or_else(|| SpellingError { text: text.into(), expected: "a date such as 2026-03-01" })
    }
}

impl FromStr for DateTime {
    type Err = SpellingError;

    fn from_str(text: &str) -> Result<Self, SpellingError> {
        // jiff would drop an offset without a word.
        let local = text.split_once(['T', 't', ' ']).is_some_and(|(_, time)| !time.contains(['+', '-', '[']));
        let expected = "a date and time without a zone, such as 2026-03-01T08:30:00";
        text.parse().ok().filter(|_| local).map(Self).ok_or_else(|| SpellingError { text: text.into(), expected })
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.to_plain_string())
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for DateTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Writes the value on one line for people to read. Control characters in text are escaped.
impl fmt::Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Decimal(value) => value.fmt(f),
            Self::Text(value) => write!(f, "{value:?}"),
            Self::Date(value) => value.fmt(f),
            Self::DateTime(value) => value.fmt(f),
            Self::List(items) => write_list(f, "[", items, "]", |f, item| item.fmt(f)),
            Self::Map(entries) => write_list(f, "{", entries, "}", |f, (key, value)| write!(f, "{key:?}: {value}")),
            Self::Record(record) => record.fmt(f),
        }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.type_name)?;
        write_list(f, "(", &self.fields, ")", |f, (name, value)| write!(f, "{name}: {value}"))
    }
}

fn write_list<T>(
    f: &mut fmt::Formatter<'_>,
    open: &str,
    items: &[T],
    close: &str,
    write: impl Fn(&mut fmt::Formatter<'_>, &T) -> fmt::Result,
) -> fmt::Result {
    f.write_str(open)?;
    for (index, item) in items.iter().enumerate() {
        f.write_str(if index == 0 { "" } else { ", " })?;
        write(f, item)?;
    }
    f.write_str(close)
}

/// Decimals, dates and floats that are not finite become strings, and a nested record a map of its fields.
impl Serialize for Data {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Integer(value) => serializer.serialize_i64(*value),
            Self::Float(value) if value.is_finite() => serializer.serialize_f64(*value),
            Self::Float(value) if value.is_nan() => serializer.serialize_str("NaN"),
            Self::Float(value) => serializer.serialize_str(if *value > 0.0 { "Infinity" } else { "-Infinity" }),
            Self::Decimal(value) => {
                // Java's form keeps a negative scale, as in 1E+2.
                let mut text = String::new();
                super::Exact::from(value.0.clone()).write(&mut text);
                serializer.serialize_str(&text)
            }
            Self::Text(value) => serializer.serialize_str(value),
            Self::Date(value) => serializer.collect_str(value),
            Self::DateTime(value) => serializer.collect_str(value),
            Self::List(items) => serializer.collect_seq(items),
            Self::Map(fields) | Self::Record(Record { fields, .. }) => Fields(fields).serialize(serializer),
        }
    }
}

/// Serialises as `{"type": ..., "fields": {...}}`.
impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry("type", &self.type_name)?;
        map.serialize_entry("fields", &Fields(&self.fields))?;
        map.end()
    }
}

struct Fields<'a>(&'a [(String, Data)]);

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

macro_rules! data_from {
    ($($source:ty => $variant:ident),* $(,)?) => {$(
        impl From<$source> for Data {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

data_from! {
    bool => Bool, i32 => Integer, u32 => Integer, i64 => Integer, f64 => Float, Decimal => Decimal, &str => Text,
    String => Text, Date => Date, DateTime => DateTime, Record => Record,
}

impl<T: Into<Data>> From<Option<T>> for Data {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Data>> From<Vec<T>> for Data {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
