//! Values that serde carries as text: decimals and dates, ours and other crates'.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::de::{self, Deserialize, Deserializer, Visitor};
use serde::{Serialize, Serializer};

use crate::model::Form;
use crate::value::{Date, DateTime, Decimal, Exact, SpellingError};

/// What a field is, if serde only says that it is text. See [`Builder::field`](crate::Builder::field).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spelling {
    /// A `BigDecimal`, written like `19.90`.
    Decimal,
    /// A `LocalDate`, written like `2026-03-01`.
    Date,
    /// A `LocalDateTime`, written like `2026-03-01T08:30:00`.
    DateTime,
    /// A `String` of a type that does not take just any text, such as a UUID. This is an example that it does take.
    Like(&'static str),
}

impl Spelling {
    /// Our own types announce themselves by the name of a newtype, which other formats ignore.
    const OURS: [(&str, Self); 3] =
        [("verete::Decimal", Self::Decimal), ("verete::Date", Self::Date), ("verete::DateTime", Self::DateTime)];

    pub(super) fn of_newtype(name: &str) -> Option<Self> {
        Self::OURS.iter().find(|(ours, _)| *ours == name).map(|&(_, spelling)| spelling)
    }

    pub(super) fn form_and_example(self) -> (Form, &'static str) {
        match self {
            Self::Decimal => (Form::Decimal, "1"),
            Self::Date => (Form::Date, "2026-03-01"),
            Self::DateTime => (Form::DateTime, "2026-03-01T08:30:00"),
            Self::Like(example) => (Form::Text, example),
        }
    }
}

/// Java's form, which keeps a negative scale, as in `1E+2`.
impl Serialize for Decimal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut text = String::new();
        Exact::from(self.0.clone()).write(&mut text);
        serializer.serialize_newtype_struct(Spelling::OURS[0].0, &text)
    }
}

impl Serialize for Date {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(Spelling::OURS[1].0, &format_args!("{self}"))
    }
}

impl Serialize for DateTime {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(Spelling::OURS[2].0, &format_args!("{self}"))
    }
}

/// Takes text, and in a format such as JSON a number too.
impl<'de> Deserialize<'de> for Decimal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(Spelling::OURS[0].0, Spelt("a decimal", PhantomData))
    }
}

impl<'de> Deserialize<'de> for Date {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(Spelling::OURS[1].0, Spelt("a date", PhantomData))
    }
}

impl<'de> Deserialize<'de> for DateTime {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(Spelling::OURS[2].0, Spelt("a date and time", PhantomData))
    }
}

struct Spelt<T>(&'static str, PhantomData<T>);

impl<'de, T: FromStr<Err = SpellingError>> Visitor<'de> for Spelt<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<T, D::Error> {
        if inner.is_human_readable() { inner.deserialize_any(self) } else { inner.deserialize_str(self) }
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<T, E> {
        self.visit_str(&format!("{number:?}"))
    }
}
