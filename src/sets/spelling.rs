//! Sets as DRL constraints, which read back as the same sets.

use std::fmt::Write;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

use super::{Block, Domain, Region, Scalar, ValueSet};
use crate::value::{Data, Primitive, Schema, Type};

/// A string as a DRL literal.
pub(crate) fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    for c in text.chars() {
        let _ = match c {
            '"' | '\\' => write!(literal, "\\{c}"),
            '\n' => literal.write_str("\\n"),
            '\r' => literal.write_str("\\r"),
            _ if c.is_control() => write!(literal, "\\u{:04x}", u32::from(c)),
            _ => literal.write_char(c),
        };
    }
    literal + "\""
}

impl Domain {
    pub(crate) fn literal(&self, point: &Scalar) -> String {
        match (self, self.data(point), point) {
            (Self::Enum(constants), Some(Data::Text(name)), _) => format!("{}.{name}", constants.type_name),
            (Self::Primitive(Primitive::Char), Some(Data::Text(c)), _)
                if c.bytes().all(|c| c.is_ascii_alphanumeric()) =>
            {
                format!("'{c}'")
            }
            (Self::Primitive(Primitive::Char), _, Scalar::Rank(code)) => code.to_string(),
            (Self::Primitive(Primitive::Float), Some(value), _) => format!("{value}f"),
            (_, Some(Data::Integer(value)), _) if i32::try_from(value).is_err() => format!("{value}L"),
            (_, Some(Data::Decimal(value)), _) => format!("{value}B"),
            (_, Some(Data::Text(text)), _) => quoted(&text),
            (_, Some(value @ (Data::Date(_) | Data::DateTime(_))), _) => format!("\"{value}\""),
            (_, value, _) => value.unwrap_or(Data::Null).to_string(),
        }
    }
}

type Interval = (Bound<Scalar>, Bound<Scalar>);

impl ValueSet {
    /// The intervals, with the ends that are plainest to write, and none where the domain ends too.
    fn plain_intervals(&self) -> Vec<Interval> {
        let domain = self.domain();
        let Some((least, greatest)) = domain.ranks() else {
            let cloned = self.points().intervals().map(|(low, high)| (low.cloned(), high.cloned()));
            let empty = || Included(Scalar::Text("".into()));
            return cloned.map(|(low, high)| (if high == empty() { empty() } else { low }, high)).collect();
        };
        let listed = matches!(domain, Domain::Enum(_) | Domain::Primitive(Primitive::Boolean));
        let point = |rank| (Included(Scalar::Rank(rank)), Included(Scalar::Rank(rank)));
        if listed {
            return self.ranks().flatten().map(point).collect();
        }
        let floating = domain.has_nan();
        let interval = |(low, high): (i128, i128)| {
            if low == high && !(floating && (low == least || high == greatest)) {
                return point(low);
            }
            let low = match low {
                _ if low == least => Unbounded,
                _ if floating && !domain.next_is_plainer(low - 1) => Excluded(Scalar::Rank(low - 1)),
                _ => Included(Scalar::Rank(low)),
            };
            let high = match high {
                _ if high == greatest => Unbounded,
                _ if floating && domain.next_is_plainer(high) => Excluded(Scalar::Rank(high + 1)),
                _ => Included(Scalar::Rank(high)),
            };
            (low, high)
        };
        self.ranks().map(|range| interval(range.into_inner())).collect()
    }

    /// The lower and the upper bound of a set of numbers, where it has them.
    pub(crate) fn extremes(&self) -> [Option<f64>; 2] {
        let intervals = self.plain_intervals();
        [intervals.first().map(|first| &first.0), intervals.last().map(|last| &last.1)].map(|bound| {
            let (Included(point) | Excluded(point)) = bound? else { return None };
            match self.domain().data(point)? {
                number @ (Data::Integer(_) | Data::Float(_) | Data::Decimal(_)) => number.to_string().parse().ok(),
                _ => None,
            }
        })
    }

    /// The literals of the set's points, if they stand apart.
    fn literals(&self) -> Option<Vec<String>> {
        let literal = |interval: Interval| match interval {
            (Included(low), Included(high)) if low == high => Some(self.domain().literal(&low)),
            _ => None,
        };
        self.plain_intervals().into_iter().map(literal).collect()
    }

    /// A test that accepts just these values of the field. It may have `||` at the top.
    pub(crate) fn spell(&self, field: &str) -> String {
        let outside = self.complement();
        let null_test = |symbol: &str| format!("{field} {symbol} null");
        if self.points().is_empty() && !self.has_nan() {
            return null_test("==");
        } else if outside.points().is_empty() && !outside.has_nan() {
            return null_test("!=");
        }
        let listed = self.literals().filter(|_| !self.has_nan());
        let excluded = outside.literals().filter(|_| !outside.has_nan());
        let list = |one: &str, many: &str, literals: &[String]| match literals {
            [only] => format!("{field} {one} {only}"),
            _ => format!("{field} {many} ( {} )", literals.join(", ")),
        };
        let test = match (listed, excluded) {
            (listed, Some(excluded))
                if listed.as_ref().is_none_or(|listed| self.has_null() || listed.len() > excluded.len() + 1) =>
            {
                let test = list("!=", "not in", &excluded);
                return if outside.has_null() { format!("{} && {test}", null_test("!=")) } else { test };
            }
            _ if self.has_nan() => return format!("!( {} )", outside.spell(field)),
            (Some(listed), _) => list("==", "in", &listed),
            (None, _) => {
                let tests: Vec<_> =
                    self.plain_intervals().iter().map(|interval| self.bounds(field, interval)).collect();
                tests.join(" || ")
            }
        };
        if self.has_null() { format!("{} || {test}", null_test("==")) } else { test }
    }

    fn bounds(&self, field: &str, interval: &Interval) -> String {
        let side = |bound: &Bound<Scalar>, symbol: &str| match bound {
            Included(point) => Some(format!("{field} {symbol}= {}", self.domain().literal(point))),
            Excluded(point) => Some(format!("{field} {symbol} {}", self.domain().literal(point))),
            Unbounded => None,
        };
        match interval {
            (Included(low), Included(high)) if low == high => format!("{field} == {}", self.domain().literal(low)),
            (Unbounded, Unbounded) => format!("{field} < 0 || {field} >= 0"),
            (low, high) => side(low, ">").into_iter().chain(side(high, "<")).collect::<Vec<_>>().join(" && "),
        }
    }

    /// One stretch of a [`Scale`](super::Scale) in few words, such as `18 … 64`.
    pub(crate) fn label(&self) -> String {
        let literal = |point| self.domain().literal(point);
        match &self.plain_intervals()[..] {
            [] => "null".into(),
            _ if *self.domain() == Domain::Reference => "not null".into(),
            [(Included(low), Included(high))] if low == high => literal(low),
            [(Included(low), Included(high))] => format!("{} … {}", literal(low), literal(high)),
            [interval] => self.bounds("", interval).replace(" && ", ",").trim().into(),
            _ => self.literals().unwrap_or_default().join(", "),
        }
    }
}

impl Block {
    fn tests(&self, schema: &Schema, ty: &Type) -> impl Iterator<Item = String> {
        self.sets().iter().map(|(path, set)| set.spell(&path.spell(schema, ty)))
    }
}

impl Region {
    /// The constraints that accept just these values of a type.
    pub(crate) fn constraints(&self, schema: &Schema, ty: &Type) -> Vec<String> {
        let conjunction = |block: &Block| {
            let bracketed = |test: String| if test.contains(" || ") { format!("( {test} )") } else { test };
            block.tests(schema, ty).map(bracketed).collect::<Vec<_>>().join(" && ")
        };
        match self.blocks() {
            [] => vec!["false".into()],
            [block] => block.tests(schema, ty).collect(),
            blocks => vec![blocks.iter().map(conjunction).collect::<Vec<_>>().join(" || ")],
        }
    }

    /// A pattern that matches just these values of a type.
    pub(crate) fn spell(&self, schema: &Schema, ty: &Type) -> String {
        Self::pattern(&ty.display(schema), &self.constraints(schema, ty))
    }

    pub(crate) fn pattern(type_name: &str, constraints: &[String]) -> String {
        if constraints.is_empty() {
            format!("{type_name}()")
        } else {
            format!("{type_name}( {} )", constraints.join(", "))
        }
    }
}
