//! The functions of `accumulate`, as running totals that a contribution can be taken back out of.

use std::collections::BTreeMap;

use bigdecimal::{BigDecimal, RoundingMode};
use smallvec::SmallVec;

use super::collected::Collected;
use super::greatest::Greatest;
use super::{Row, RowId};
use crate::library::Journal;
use crate::model::AggregateKind;
use crate::sets::{Scalar, double_rank};
use crate::value::{self, Exact, Fault, Heap, Primitive, Type, Value};

/// The totals of one `accumulate` for one tuple.
#[derive(Default)]
pub(in crate::runtime) struct Group {
    totals: Vec<Total>,
    /// The contributions that have ended, and are still in the totals.
    pub(in crate::runtime) withdrawn: Vec<RowId>,
    tickets: u64,
    /// Whether it is a `Pull` that has been taken since its tuple last changed.
    pub(in crate::runtime) is_pulled: bool,
}

enum Total {
    Count(i64),
    Sum {
        sum: Sum,
        terms: i64,
        average: bool,
    },
    /// By value, and then by ticket, so that each entry's value is kept alive by its own contribution.
    Extreme {
        values: BTreeMap<(Magnitude, u64), Value>,
        greatest: bool,
    },
    /// The same for whole numbers. For `min` they are kept complemented.
    WholeExtreme {
        numbers: Greatest,
        greatest: bool,
        is_long: bool,
    },
    Collect {
        values: Collected,
        distinct: bool,
    },
    Journal {
        journal: Value,
        /// The inputs that have left and come since the last result.
        news: [Vec<Value>; 2],
    },
}

enum Sum {
    Int(i32),
    Long(i64),
    Real(RealSum),
    Decimal(Exact),
}

/// A value's place in its natural order, without the heap.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Magnitude {
    Rank(i64),
    Wide(Box<WideMagnitude>),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum WideMagnitude {
    Time(i64, u32),
    Text(Vec<u16>),
    Decimal(BigDecimal),
}

impl Group {
    pub(in crate::runtime) fn new(kinds: &[(AggregateKind, Type)]) -> Self {
        Self { totals: kinds.iter().map(|(kind, ty)| Total::new(*kind, ty)).collect(), ..Self::default() }
    }

    /// Whether the order of contributions shows in the results.
    pub(in crate::runtime) fn minds_order(kinds: &[(AggregateKind, Type)]) -> bool {
        kinds.iter().any(|(kind, ty)| match kind {
            AggregateKind::Count => false,
            AggregateKind::CollectList | AggregateKind::CollectSet | AggregateKind::Average => true,
            _ => !matches!(ty.primitive(), Some(Primitive::Int | Primitive::Long)),
        })
    }

    /// Adds a contribution, and gives it the ticket by which it is taken back.
    pub(in crate::runtime) fn add(&mut self, heap: &Heap, contribution: &mut Row) -> Result<(), Fault> {
        self.tickets += 1;
        contribution.order = self.tickets;
        self.apply(heap, contribution, true)
    }

    pub(in crate::runtime) fn subtract(&mut self, heap: &Heap, contribution: &Row) -> Result<(), Fault> {
        self.apply(heap, contribution, false)
    }

    #[inline]
    fn apply(&mut self, heap: &Heap, row: &Row, adding: bool) -> Result<(), Fault> {
        let sign = if adding { 1 } else { -1 };
        for (total, &value) in self.totals.iter_mut().zip(&row.values) {
            match total {
                Total::Count(count) => *count += sign,
                Total::Collect { values, .. } if adding => values.add(row.order, value),
                Total::Collect { values, .. } => values.withdraw(row.order),
                Total::Journal { news, .. } => news[usize::from(adding)].push(value),
                _ if value == Value::Null => {}
                Total::Sum { sum, terms, .. } => {
                    *terms += sign;
                    sum.apply(heap, value, sign)?;
                }
                Total::WholeExtreme { numbers, greatest, .. } => {
                    let number = value.whole().map_or(0, |number| if *greatest { number } else { !number });
                    if adding { numbers.insert(number) } else { numbers.remove(number) }
                }
                Total::Extreme { values, .. } if adding => {
                    _ = values.insert((magnitude(heap, value), row.order), value)
                }
                Total::Extreme { values, .. } => _ = values.remove(&(magnitude(heap, value), row.order)),
            }
        }
        Ok(())
    }

    /// The values that no contribution keeps alive.
    pub(super) fn roots(&self) -> impl Iterator<Item = Value> {
        self.totals
            .iter()
            .filter_map(|total| if let Total::Journal { journal, .. } = total { Some(*journal) } else { None })
    }

    /// The results, and how many elements went into those that are collections.
    pub(in crate::runtime) fn results(&mut self, heap: &mut Heap) -> Result<(SmallVec<[Value; 3]>, u64), Fault> {
        let (mut results, mut copied) = (SmallVec::new(), 0);
        for total in &mut self.totals {
            results.push(match total {
                Total::Count(count) => Value::Long(*count),
                Total::Sum { terms: 0, average: true, .. } => Value::Null,
                Total::Sum { sum, terms, average } => sum.result(heap, *terms, *average)?,
                Total::Extreme { values, greatest } => {
                    let end = if *greatest { values.last_key_value() } else { values.first_key_value() };
                    end.map_or(Value::Null, |(_, &value)| value)
                }
                Total::WholeExtreme { numbers, greatest, is_long } => {
                    let number = numbers.get().map(|number| if *greatest { number } else { !number });
                    number.map_or(
                        Value::Null,
                        |number| if *is_long { Value::Long(number) } else { Value::Int(number as i32) },
                    )
                }
                Total::Journal { journal, news } => {
                    Journal::extend(heap, journal, std::mem::take(news))?;
                    *journal
                }
                Total::Collect { values, distinct } => {
                    let items = values.values().to_vec();
                    copied += items.len() as u64;
                    if *distinct { value::new_set(heap, items) } else { value::new_list(heap, items) }
                }
            });
        }
        Ok((results, copied))
    }
}

impl Total {
    fn new(kind: AggregateKind, input: &Type) -> Self {
        let sum = match (kind, input.primitive()) {
            _ if *input == Type::Decimal => Sum::Decimal(0.into()),
            (AggregateKind::Sum, Some(Primitive::Int)) => Sum::Int(0),
            (AggregateKind::Sum, Some(Primitive::Long)) => Sum::Long(0),
            _ => Sum::Real(RealSum::default()),
        };
        match kind {
            AggregateKind::Count => Self::Count(0),
            AggregateKind::Sum | AggregateKind::Average => {
                Self::Sum { sum, terms: 0, average: kind == AggregateKind::Average }
            }
            AggregateKind::Min | AggregateKind::Max
                if matches!(input.primitive(), Some(Primitive::Int | Primitive::Long)) =>
            {
                let is_long = input.primitive() == Some(Primitive::Long);
                Self::WholeExtreme { numbers: Greatest::default(), greatest: kind == AggregateKind::Max, is_long }
            }
            AggregateKind::Min | AggregateKind::Max => {
                Self::Extreme { values: BTreeMap::new(), greatest: kind == AggregateKind::Max }
            }
            AggregateKind::Journal => Self::Journal { journal: Value::Null, news: Default::default() },
            AggregateKind::CollectList | AggregateKind::CollectSet | AggregateKind::Pull => {
                Self::Collect { values: Collected::default(), distinct: kind == AggregateKind::CollectSet }
            }
        }
    }
}

impl Sum {
    #[inline]
    fn apply(&mut self, heap: &Heap, value: Value, sign: i64) -> Result<(), Fault> {
        match self {
            Self::Int(sum) => *sum = sum.wrapping_add(value.whole().unwrap_or(0).wrapping_mul(sign) as i32),
            Self::Long(sum) => *sum = sum.wrapping_add(value.whole().unwrap_or(0).wrapping_mul(sign)),
            Self::Real(sum) => sum.apply(value.real().unwrap_or(0.0), sign),
            Self::Decimal(sum) => {
                if let Some(term) = value::as_decimal(heap, value) {
                    *sum = if sign > 0 { sum.add(term) } else { sum.subtract(term) }?;
                }
            }
        }
        Ok(())
    }

    fn result(&mut self, heap: &mut Heap, terms: i64, average: bool) -> Result<Value, Fault> {
        Ok(match self {
            Self::Int(sum) => Value::Int(*sum),
            Self::Long(sum) => Value::Long(*sum),
            Self::Real(sum) if terms == 0 => {
                *sum = RealSum::default();
                Value::Double(0.0)
            }
            Self::Real(sum) => Value::Double(if average { sum.value() / terms as f64 } else { sum.value() }),
            // Drools rounds a mean of decimals to the scale of their sum.
            Self::Decimal(sum) if average => {
                let mean = (&*sum.wide() / terms).with_scale_round(sum.scale(), RoundingMode::HalfUp);
                value::decimal(heap, mean)
            }
            Self::Decimal(sum) => value::decimal(heap, sum.clone()),
        })
    }
}

fn magnitude(heap: &Heap, value: Value) -> Magnitude {
    let value = value::stand_in(heap, value).map_or(value, |(_, plain)| plain);
    let wide = match (value, value::as_decimal(heap, value)) {
        (Value::DateTime(nanos, seconds), _) => WideMagnitude::Time(seconds, nanos),
        (Value::Str(text), _) => WideMagnitude::Text(heap.str(text).encode_utf16().collect()),
        (_, Some(decimal)) => WideMagnitude::Decimal(decimal.wide().into_owned()),
        // As in `Double.compareTo`, NaN is above everything.
        _ => return Magnitude::Rank(Scalar::rank_of(value).map_or(double_rank(f64::NAN), |rank| rank as i64)),
    };
    Magnitude::Wide(Box::new(wide))
}

/// A floating sum that does not drift when terms are taken back.
///
/// While terms are only added it is the plain sum that Java would give. Beside that it gathers what each step rounded
/// away, and folds that in on a removal. Infinities and NaN are counted apart, since they cannot be subtracted.
#[derive(Default)]
struct RealSum {
    plain: f64,
    lost: f64,
    /// How many terms are NaN, positive infinity and negative infinity.
    unbounded: [i64; 3],
}

impl RealSum {
    fn apply(&mut self, term: f64, sign: i64) {
        if !term.is_finite() {
            self.unbounded[if term.is_nan() { 0 } else { 1 + usize::from(term < 0.0) }] += sign;
            return;
        }
        self.add(term * sign as f64);
        if sign < 0 {
            let lost = std::mem::take(&mut self.lost);
            self.add(lost);
        }
    }

    fn add(&mut self, term: f64) {
        let sum = self.plain + term;
        let (large, small) = if self.plain.abs() >= term.abs() { (self.plain, term) } else { (term, self.plain) };
        if sum.is_finite() {
            self.lost += (large - sum) + small;
        }
        self.plain = sum;
    }

    fn value(&self) -> f64 {
        let terms = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY].into_iter().zip(self.unbounded);
        terms.filter(|&(_, count)| count > 0).fold(self.plain, |sum, (term, _)| sum + term)
    }
}

#[cfg(test)]
mod tests {
    use super::RealSum;

    #[test]
    fn a_sum_is_javas_until_a_term_is_taken_back_and_then_does_not_drift() {
        let mut sum = RealSum::default();
        (0..10).for_each(|_| sum.apply(0.1, 1));
        assert_eq!(sum.value(), 0.999_999_999_999_999_9);
        for huge in [1e18, f64::INFINITY, f64::NAN] {
            sum.apply(huge, 1);
            sum.apply(0.5, 1);
            sum.apply(huge, -1);
        }
        assert_eq!(sum.value(), 2.5);
    }
}
