//! The values that a field can hold, laid out on one ordered line.

use std::sync::Arc;

use super::{IntervalSet, Point};
use crate::value::{Decimal, Primitive, Schema, Type, Value};

/// What kind of values a field holds, null and NaN aside.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    Primitive(Primitive),
    Decimal,
    Text,
    Date,
    DateTime,
    Enum(Arc<Constants>),
    /// Records and library objects. Sets tell them only from null, so they all have rank 0.
    Reference,
}

/// An enum as it is written in conditions.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Constants {
    pub(crate) type_name: String,
    pub(crate) names: Vec<String>,
}

/// A point of a domain. All points of one set are of one variant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Scalar {
    /// A value of a discrete domain: an integer, a character's code, 0 or 1 for a Boolean, a constant's place, days or
    /// nanoseconds since 1970, or what [`double_rank`] and [`float_rank`] give.
    Rank(i128),
    Text(Arc<str>),
    Decimal(Arc<Decimal>),
}

impl Point for Scalar {
    #[inline]
    fn previous(&self) -> Option<Self> {
        match self {
            Self::Rank(rank) => Some(Self::Rank(rank - 1)),
            Self::Text(text) => text.strip_suffix('\0').map(|text| Self::Text(text.into())),
            Self::Decimal(_) => None,
        }
    }

    #[inline]
    fn is_least(&self) -> bool {
        matches!(self, Self::Text(text) if text.is_empty())
    }
}

const NANOS_PER_SECOND: i128 = 1_000_000_000;
const NANOS_PER_DAY: i128 = 86_400 * NANOS_PER_SECOND;
/// From -9999-01-01 to 9999-12-31.
const DAYS: (i128, i128) = (-4_371_587, 2_932_896);

/// Numbers the doubles other than NaN in order, without gaps. Both zeros have rank 0.
#[inline]
pub(crate) fn double_rank(value: f64) -> i64 {
    let magnitude = value.abs().to_bits() as i64;
    if value < 0.0 { -magnitude } else { magnitude }
}

/// As [`double_rank`], for floats.
#[inline]
pub(crate) fn float_rank(value: f32) -> i64 {
    let magnitude = i64::from(value.abs().to_bits());
    if value < 0.0 { -magnitude } else { magnitude }
}

impl Scalar {
    /// The rank of a value of a discrete domain. Null, NaN, strings and objects have none.
    #[inline]
    pub(crate) fn rank_of(value: Value) -> Option<i128> {
        Some(match value {
            Value::Bool(value) => value.into(),
            Value::Char(value) => value.into(),
            Value::Int(value) | Value::Date(value) => value.into(),
            Value::Long(value) => value.into(),
            Value::Float(value) if !value.is_nan() => float_rank(value).into(),
            Value::Double(value) if !value.is_nan() => double_rank(value).into(),
            Value::Enum(_, place) => place.into(),
            Value::DateTime(nanos, seconds) => i128::from(seconds) * NANOS_PER_SECOND + i128::from(nanos),
            _ => return None,
        })
    }
}

impl Domain {
    pub(crate) fn of(ty: &Type, schema: &Schema) -> Self {
        match ty {
            Type::Primitive(primitive) | Type::Boxed(primitive) => Self::Primitive(*primitive),
            Type::Decimal => Self::Decimal,
            Type::String => Self::Text,
            Type::Date => Self::Date,
            Type::DateTime => Self::DateTime,
            Type::Enum(id) => {
                let declaration = &schema[*id];
                Self::Enum(Arc::new(Constants {
                    type_name: declaration.name.clone(),
                    names: declaration.constants().to_vec(),
                }))
            }
            _ => Self::Reference,
        }
    }

    /// The least and the greatest rank, if the domain is discrete.
    #[inline]
    pub(crate) fn ranks(&self) -> Option<(i128, i128)> {
        let symmetric = |rank: i64| (-i128::from(rank), i128::from(rank));
        Some(match self {
            Self::Primitive(Primitive::Boolean) => (0, 1),
            Self::Primitive(Primitive::Byte) => (i8::MIN.into(), i8::MAX.into()),
            Self::Primitive(Primitive::Short) => (i16::MIN.into(), i16::MAX.into()),
            Self::Primitive(Primitive::Char) => (0, u16::MAX.into()),
            Self::Primitive(Primitive::Int) => (i32::MIN.into(), i32::MAX.into()),
            Self::Primitive(Primitive::Long) => (i64::MIN.into(), i64::MAX.into()),
            Self::Primitive(Primitive::Float) => symmetric(float_rank(f32::INFINITY)),
            Self::Primitive(Primitive::Double) => symmetric(double_rank(f64::INFINITY)),
            Self::Date => DAYS,
            Self::DateTime => (DAYS.0 * NANOS_PER_DAY, (DAYS.1 + 1) * NANOS_PER_DAY - 1),
            Self::Enum(constants) => (0, constants.names.len() as i128 - 1),
            Self::Reference => (0, 0),
            Self::Decimal | Self::Text => return None,
        })
    }

    pub(crate) fn has_nan(&self) -> bool {
        matches!(self, Self::Primitive(Primitive::Float | Primitive::Double))
    }

    /// Every point of the domain.
    pub(crate) fn points(&self) -> IntervalSet<Scalar> {
        self.ranks()
            .map_or_else(IntervalSet::full, |(low, high)| IntervalSet::range(Scalar::Rank(low)..=Scalar::Rank(high)))
    }

    /// The value of a rank within [`Domain::ranks`]. Enums and references have none that the domain could name.
    pub(crate) fn value_at(&self, rank: i128) -> Option<Value> {
        let sign = if rank < 0 { -1.0 } else { 1.0 };
        Some(match self {
            Self::Primitive(Primitive::Boolean) => Value::Bool(rank != 0),
            Self::Primitive(Primitive::Char) => Value::Char(rank as u16),
            Self::Primitive(Primitive::Byte | Primitive::Short | Primitive::Int) => Value::Int(rank as i32),
            Self::Primitive(Primitive::Long) => Value::Long(rank as i64),
            Self::Primitive(Primitive::Float) => Value::Float(f32::from_bits(rank.unsigned_abs() as u32) * sign),
            Self::Primitive(Primitive::Double) => {
                Value::Double(f64::from_bits(rank.unsigned_abs() as u64) * f64::from(sign))
            }
            Self::Date => Value::Date(rank as i32),
            Self::DateTime => {
                Value::DateTime(rank.rem_euclid(NANOS_PER_SECOND) as u32, rank.div_euclid(NANOS_PER_SECOND) as i64)
            }
            Self::Decimal | Self::Text | Self::Enum(_) | Self::Reference => return None,
        })
    }
}
