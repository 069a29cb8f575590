//! Java's arithmetic on dates, done once for those with a time and those without.

use jiff::civil;

use crate::value::{Class, Fault, Object, Temporal, TypeId, Value, Zone, calendar};

/// In a second.
pub(super) const NANOS: i128 = 1_000_000_000;
const DAY: i128 = calendar::DAY as i128 * NANOS;

/// A date or a time of any class.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    /// Since the start of 1970, on the clock of its zone.
    pub(super) nanos: i128,
    pub(super) form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Date,
    DateTime,
    /// A [`Temporal`].
    Object(Class, Zone),
}

/// A `ChronoUnit`, as its length.
#[derive(Clone, Copy)]
pub(super) enum Unit {
    Nanos(i128),
    Months(i64),
}

/// A `Period` or a `Duration`.
#[derive(Clone, Copy)]
pub(super) struct Amount {
    pub(super) months: i64,
    pub(super) nanos: i128,
}

impl Unit {
    pub(super) const NANOS: Self = Self::Nanos(1);
    pub(super) const MILLIS: Self = Self::Nanos(1_000_000);
    pub(super) const SECONDS: Self = Self::Nanos(NANOS);
    pub(super) const MINUTES: Self = Self::Nanos(60 * NANOS);
    pub(super) const HOURS: Self = Self::Nanos(3600 * NANOS);
    pub(super) const DAYS: Self = Self::Nanos(DAY);
    pub(super) const WEEKS: Self = Self::Nanos(7 * DAY);

    /// In the enum's order.
    const ALL: [Self; 14] = [
        Self::NANOS,
        Self::Nanos(1000),
        Self::MILLIS,
        Self::SECONDS,
        Self::MINUTES,
        Self::HOURS,
        Self::Nanos(DAY / 2),
        Self::DAYS,
        Self::WEEKS,
        Self::Months(1),
        Self::Months(12),
        Self::Months(120),
        Self::Months(1200),
        Self::Months(12000),
    ];

    /// Its length, if that is fixed and at most a day.
    pub(super) fn nanos(self) -> Result<i128, Fault> {
        match self {
            Self::Nanos(length) if length <= DAY => Ok(length),
            _ => Err(Fault::of(Class::DateTimeException, "the unit must be no longer than a day")),
        }
    }
}

parameters! {
    Moment, "a date", |heap, value| match value {
        Value::Date(days) => Some(Moment { nanos: i128::from(days) * DAY, form: Form::Date }),
        Value::DateTime(..) => Moment::of_time(value),
        _ => Temporal::of(heap, value).and_then(|time| Some(Moment::of_time(time.utc)?.seen_from(time.class, time.zone))),
    };
    Unit, "a ChronoUnit", |heap, value| match value {
        Value::Enum(TypeId::CHRONO_UNIT, place) => Unit::ALL.get(place as usize).copied(),
        _ => None,
    };
    Amount, "a Period or a Duration", |heap, value| match heap.as_object(value) {
        Some(Object::Composite(class, parts)) => Amount::of(*class, parts),
        _ => None,
    };
}

outcomes! {
    Moment, |heap, at| match at.form {
        Form::Date => Value::Date(at.days() as i32),
        Form::DateTime => at.utc_value(),
        Form::Object(class, zone) => heap.allocate(Temporal { class, utc: at.utc_value(), zone }.object()),
    };
}

impl Amount {
    fn of(class: Class, parts: &[Value]) -> Option<Self> {
        match (class, parts) {
            (Class::Period, &[Value::Int(years), Value::Int(months), Value::Int(days)]) => {
                Some(Self { months: i64::from(years) * 12 + i64::from(months), nanos: i128::from(days) * DAY })
            }
            (Class::Duration, &[Value::Long(seconds), Value::Int(nanos)]) => {
                Some(Self { months: 0, nanos: i128::from(seconds) * NANOS + i128::from(nanos) })
            }
            _ => None,
        }
    }
}

pub(super) fn within(n: i64, least: i64, most: i64, what: &str) -> Result<i64, Fault> {
    let outside =
        || Fault::of(Class::DateTimeException, format!("{n} is not a valid {what}, which runs from {least} to {most}"));
    Some(n).filter(|n| (least..=most).contains(n)).ok_or_else(outside)
}

pub(super) fn date(year: i64, month: i64, day: i64) -> Result<civil::Date, Fault> {
    let first = civil::date(within(year, -9999, 9999, "year")? as i16, within(month, 1, 12, "month")? as i8, 1);
    within(day, 1, first.days_in_month().into(), "day of that month")
        .map(|day| civil::date(first.year(), first.month(), day as i8))
}

fn off_the_calendar() -> Fault {
    Fault::unsupported("the date is outside the years -9999 to 9999")
}

impl Moment {
    pub(super) const EPOCH: Self = Self { nanos: 0, form: Form::Date };

    pub(super) fn of_date(date: civil::Date) -> Self {
        Self { nanos: i128::from(calendar::days(date)) * DAY, form: Form::Date }
    }

    pub(super) fn of_time(time: Value) -> Option<Self> {
        let Value::DateTime(nanos, seconds) = time else { return None };
        Some(Self { nanos: i128::from(seconds) * NANOS + i128::from(nanos), form: Form::DateTime })
    }

    /// A `Date` or an `Instant`, so many units after the start of 1970.
    pub(super) fn since_epoch(class: Class, n: i64, unit: Unit) -> Result<Self, Fault> {
        Self::EPOCH.placed(class, Zone::default()).plus(n, unit)
    }

    pub(super) fn zone(self) -> Zone {
        if let Form::Object(_, zone) = self.form { zone } else { Zone::default() }
    }

    /// Since the start of 1970 in UTC, which stands in where there is no zone.
    pub(super) fn utc(self) -> i128 {
        self.nanos - i128::from(self.zone().seconds) * NANOS
    }

    pub(super) fn millis(self) -> i64 {
        self.utc().div_euclid(NANOS / 1000) as i64
    }

    pub(super) fn utc_value(self) -> Value {
        Value::DateTime(self.utc().rem_euclid(NANOS) as u32, self.utc().div_euclid(NANOS) as i64)
    }

    /// The same reading of the clock, in another class and zone. A `Date` counts milliseconds, and a `LocalTime` no days.
    pub(super) fn placed(self, class: Class, zone: Zone) -> Self {
        let nanos = match class {
            Class::LocalTime => self.nanos.rem_euclid(DAY),
            Class::Date | Class::Calendar => self.nanos - self.nanos.rem_euclid(NANOS / 1000),
            _ => self.nanos,
        };
        Self {
            nanos,
            form: Form::Object(class, Zone { is_region: zone.is_region && class == Class::ZonedDateTime, ..zone }),
        }
    }

    /// The same instant, in another class and zone.
    pub(super) fn seen_from(self, class: Class, zone: Zone) -> Self {
        Self { nanos: self.utc() + i128::from(zone.seconds) * NANOS, ..self }.placed(class, zone)
    }

    /// The same instant, in a class that has no zone.
    pub(super) fn recast(self, class: Class) -> Self {
        self.seen_from(class, Zone::default())
    }

    /// The `LocalDateTime` of this date at that time of day.
    pub(super) fn with_time(self, time: Self) -> Self {
        Self { nanos: i128::from(self.days()) * DAY + time.nanos.rem_euclid(DAY), form: Form::DateTime }
    }

    pub(super) fn days(self) -> i64 {
        // Without the twos that a day holds the count fits a word, which is far quicker to divide.
        const TWOS: u32 = DAY.trailing_zeros();
        ((self.nanos >> TWOS) as i64).div_euclid((DAY >> TWOS) as i64)
    }

    /// Since midnight.
    fn time(self) -> i64 {
        (self.nanos - i128::from(self.days()) * DAY) as i64
    }

    pub(super) fn date(self) -> civil::Date {
        calendar::date(self.days() as i32)
    }

    /// Since the start of year 0.
    fn months(self) -> i64 {
        let date = self.date();
        i64::from(date.year()) * 12 + i64::from(date.month()) - 1
    }

    /// The date at a time, given as hour, minute, second and nanosecond, or the first few of those.
    pub(super) fn at(self, time: &[Value]) -> Result<Self, Fault> {
        let fields = [(Unit::HOURS, 24), (Unit::MINUTES, 60), (Unit::SECONDS, 60), (Unit::NANOS, NANOS as i64)];
        let set = |at: Self, ((unit, count), n): (_, &Value)| at.with_clock(unit, count, n.whole().unwrap_or(0));
        fields.into_iter().zip(time).try_fold(Self { form: Form::DateTime, ..self }, set)
    }

    /// A field of the time, which counts so many of its unit.
    pub(super) fn clock(self, unit: Unit, count: i64) -> i64 {
        unit.nanos().map_or(0, |length| self.time() / length as i64 % count)
    }

    pub(super) fn with_clock(self, unit: Unit, count: i64, n: i64) -> Result<Self, Fault> {
        self.plus(within(n, 0, count - 1, "part of a time")? - self.clock(unit, count), unit)
    }

    pub(super) fn with_day_of_year(self, day: i64) -> Result<Self, Fault> {
        let date = self.date();
        self.plus(
            within(day, 1, date.days_in_year().into(), "day of that year")? - i64::from(date.day_of_year()),
            Unit::DAYS,
        )
    }

    pub(super) fn truncated(self, unit: Unit) -> Result<Self, Fault> {
        Ok(Self { nanos: self.nanos - self.nanos.rem_euclid(unit.nanos()?), ..self })
    }

    fn supports(self, unit: Unit) -> Result<Unit, Fault> {
        match unit {
            Unit::Nanos(..DAY) if self.form == Form::Date => {
                Err(Fault::of(Class::DateTimeException, "a LocalDate has no unit shorter than a day"))
            }
            _ => Ok(unit),
        }
    }

    pub(super) fn plus(self, n: i64, unit: Unit) -> Result<Self, Fault> {
        match self.supports(unit)? {
            Unit::Nanos(length) => self.shift(Amount { months: 0, nanos: i128::from(n) * length }, 1),
            Unit::Months(length) => self.shift(Amount { months: n.saturating_mul(length), nanos: 0 }, 1),
        }
    }

    pub(super) fn minus(self, n: i64, unit: Unit) -> Result<Self, Fault> {
        self.plus(n.saturating_neg(), unit)
    }

    /// Moves by the months first, which may shorten the day to fit, and then by the rest.
    pub(super) fn shift(self, amount: Amount, sign: i64) -> Result<Self, Fault> {
        let mut nanos = self.nanos;
        if amount.months != 0 {
            let months = self.months().saturating_add(amount.months * sign);
            let first = date(months.div_euclid(12), months.rem_euclid(12) + 1, 1).map_err(|_| off_the_calendar())?;
            let day = self.date().day().min(first.days_in_month());
            nanos = Self::of_date(first).nanos + i128::from(day - 1) * DAY + i128::from(self.time());
        }
        nanos += amount.nanos * i128::from(sign);
        if let Form::Object(Class::LocalTime, _) = self.form {
            nanos = nanos.rem_euclid(DAY);
        }
        let calendar = i128::from(*calendar::DAYS.start()) * DAY..i128::from(*calendar::DAYS.end() + 1) * DAY;
        if calendar.contains(&nanos) { Ok(Self { nanos, ..self }) } else { Err(off_the_calendar()) }
    }

    /// How many whole units lie between.
    pub(super) fn until(self, end: Self, unit: Unit) -> Result<i64, Fault> {
        let end = Self { nanos: end.utc() + (self.nanos - self.utc()), ..end };
        match self.supports(unit)? {
            Unit::Nanos(length) => super::math::exact(((end.nanos - self.nanos) / length).try_into().ok()),
            Unit::Months(length) => {
                // A last day that is not complete does not count.
                let end = Self { nanos: (self.days() as i128 + (end.nanos - self.nanos) / DAY) * DAY, ..end };
                let packed = |at: Self| at.months() * 32 + i64::from(at.date().day());
                Ok((packed(end) - packed(self)) / 32 / length)
            }
        }
    }
}
