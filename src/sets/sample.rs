//! Picking members of sets that a person can check by eye.

use std::ops::Bound;

use bigdecimal::{BigDecimal, RoundingMode};

use super::{Block, Domain, Path, Scalar, ValueSet, double_rank, float_rank};
use crate::value::{Class, Data, Date, DateTime, Decimal, Primitive, Record, Schema, Type, TypeId, Value, calendar};

const NANOS_PER_SECOND: i128 = 1_000_000_000;

impl Domain {
    /// A point as data. A reference has none, and neither has half of a surrogate pair.
    pub(crate) fn data(&self, point: &Scalar) -> Option<Data> {
        let rank = match point {
            Scalar::Text(text) => return Some(Data::Text(text.to_string())),
            Scalar::Decimal(decimal) => return Some(Data::Decimal(Decimal::clone(decimal))),
            Scalar::Rank(rank) => *rank,
        };
        if let Self::Enum(constants) = self {
            return constants.names.get(rank as usize).map(|name| Data::Text(name.clone()));
        }
        Some(match self.value_at(rank)? {
            Value::Bool(value) => Data::Bool(value),
            Value::Char(unit) => Data::Text(char::from_u32(unit.into())?.into()),
            Value::Float(value) => Data::Float(value.to_string().parse().ok()?),
            Value::Double(value) => Data::Float(value),
            Value::Date(days) => Data::Date(Date(calendar::date(days))),
            Value::DateTime(nanos, seconds) => Data::DateTime(DateTime(calendar::date_time(seconds, nanos))),
            value => Data::Integer(value.whole()?),
        })
    }

    /// The rank of the floating-point value that is nearest to a number.
    pub(crate) fn nearest_rank(&self, value: f64) -> i128 {
        if *self == Self::Primitive(Primitive::Float) { float_rank(value as f32) } else { double_rank(value) }.into()
    }

    /// Whether, of two neighbouring floating-point values, the one above this rank is the shorter to write.
    pub(crate) fn next_is_plainer(&self, rank: i128) -> bool {
        let length = |rank| match self.data(&Scalar::Rank(rank)) {
            Some(Data::Float(value)) if value.is_finite() => format!("{value:e}").len(),
            _ => usize::MAX,
        };
        length(rank + 1) < length(rank)
    }

    /// The plainest rank from `low` to `high`: near zero, and round.
    fn plainest(&self, low: i128, high: i128) -> i128 {
        if high < 0 {
            return -self.plainest(-high, -low);
        }
        let inside = |rank: &i128| (low..=high).contains(rank);
        let round = match self {
            Self::Primitive(Primitive::Char) => [b'a', b'A', b'0'].into_iter().map(i128::from).find(inside),
            _ if low <= 0 => Some(0),
            Self::DateTime => Some((low + NANOS_PER_SECOND - 1) / NANOS_PER_SECOND * NANOS_PER_SECOND).filter(inside),
            _ => self.value_at(low).filter(|_| self.has_nan()).and_then(Value::real).and_then(|least| {
                let scales = (0..17).map(|places| 10_f64.powi(places));
                let near = scales.flat_map(|scale| [0.0, 1.0].map(|step| ((least * scale).floor() + step) / scale));
                near.map(|value| self.nearest_rank(value)).find(inside)
            }),
        };
        round.unwrap_or(low.max(0))
    }
}

impl ValueSet {
    /// A plain member that is neither null, NaN nor infinite.
    fn sample(&self) -> Option<Scalar> {
        let ordinary = self.ordinary();
        if self.domain().ranks().is_some() {
            let ranks = ordinary.ranks().map(|range| self.domain().plainest(*range.start(), *range.end()));
            return ranks.min_by_key(|rank| (*rank < 0, rank.abs())).map(Scalar::Rank);
        }
        let (low, high) = self.points().intervals().next()?;
        let point = |bound: Bound<&Scalar>| match bound {
            Bound::Included(point) | Bound::Excluded(point) => Some(point.clone()),
            Bound::Unbounded => None,
        };
        let (low, high) = (point(low), point(high));
        let tries = if *self.domain() == Domain::Text { texts(low.as_ref()) } else { decimals([&low, &high]) };
        low.into_iter().chain(high).chain(tries).find(|point| self.points().contains(point))
    }
}

fn texts(low: Option<&Scalar>) -> Vec<Scalar> {
    let low = if let Some(Scalar::Text(low)) = low { low } else { "" };
    ["other".into(), String::new(), format!("{low}x"), format!("{low}\0")].map(|text| Scalar::Text(text.into())).into()
}

fn decimals(ends: [&Option<Scalar>; 2]) -> Vec<Scalar> {
    let [low, high] = ends.map(|end| if let Some(Scalar::Decimal(end)) = end { Some(&end.0) } else { None });
    let mut tries = vec![BigDecimal::from(0)];
    tries.extend(low.map(|low| low.with_scale_round(0, RoundingMode::Floor) + 1));
    tries.extend(high.map(|high| high.with_scale_round(0, RoundingMode::Ceiling) - 1));
    tries.extend(low.zip(high).map(|(low, high)| (low + high).half()));
    tries.into_iter().map(|value| Scalar::Decimal(Decimal(value).into())).collect()
}

impl Block {
    /// A member with plain values, unless each needs NaN, an infinity or an object that data cannot describe.
    pub(crate) fn sample(&self, schema: &Schema, ty: TypeId) -> Option<Record> {
        self.sample_at(schema, ty, &Path::default())
    }

    fn sample_at(&self, schema: &Schema, ty: TypeId, prefix: &Path) -> Option<Record> {
        let mut fields = Vec::new();
        for (path, set) in self.sets() {
            let Some(&[field]) = path.0.strip_prefix(&prefix.0[..]) else { continue };
            let field = &schema[ty][field];
            let value = match (set.sample(), &field.ty) {
                (None, _) => set.has_null().then_some(Data::Null),
                (Some(_), Type::Record(inner)) => self.sample_at(schema, *inner, path).map(Data::Record),
                (Some(point), _) => set.domain().data(&point).or_else(|| field.ty.blank()),
            };
            fields.push((field.name.clone(), value?));
        }
        Some(Record::from_fields(schema.shortest_name(ty), fields))
    }

    /// Whether a member needs neither NaN nor an infinity.
    pub(crate) fn has_finite_member(&self) -> bool {
        self.sets().iter().all(|(_, set)| !set.domain().has_nan() || set.has_null() || !set.ordinary().is_empty())
    }
}

impl Type {
    /// Some value other than null, for a type of which sets know nothing else.
    pub(crate) fn blank(&self) -> Option<Data> {
        match self {
            _ if self.extends(Class::Map) => Some(Data::Map(Vec::new())),
            _ if self.extends(Class::Iterable) || matches!(self, Self::Array(_)) => Some(Data::List(Vec::new())),
            Self::Library(Class::Number, _) => Some(Data::Integer(0)),
            Self::Library(Class::Object | Class::Comparable | Class::CharSequence, _) => Some("".into()),
            _ => None,
        }
    }
}

impl Schema {
    /// A type's simple name, or its qualified one if two packages share that.
    pub(crate) fn shortest_name(&self, ty: TypeId) -> String {
        let shared = self.iter().any(|(other, _, declaration)| other != ty && declaration.name == self[ty].name);
        let qualified = self.iter().find(|&(id, ..)| shared && id == ty);
        qualified.map_or(&*self[ty].name, |(_, name, _)| name).to_string()
    }
}
