//! `Period` and `Duration`.

use super::Builtin;
use super::math::exact;
use super::moment::{Amount, Moment, NANOS, Unit};
use crate::value::{Class, Fault, Object, Value};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "Period::ZERO S" |_| Period([0; 3]);
    read "Period::of(int, int, int) S" |_, years: i32, months: i32, days: i32| Period([years, months, days]);
    read "Period::ofYears(int) S" |_, years: i32| Period([years, 0, 0]);
    read "Period::ofMonths(int) S" |_, months: i32| Period([0, months, 0]);
    read "Period::ofWeeks(int) S" |_, weeks: i32| Period([0, 0, exact(weeks.checked_mul(7))?]);
    read "Period::ofDays(int) S" |_, days: i32| Period([0, 0, days]);
    read "Period::between(LocalDate, LocalDate) S" |_, from: Moment, to: Moment| between(from, to)?;
    read "LocalDate.until(S) Period" |_, from: Moment, to: Moment| between(from, to)?;
    read "Period.getYears() int" |_, this: Period| this.0[0];
    read "Period.getMonths() int" |_, this: Period| this.0[1];
    read "Period.getDays() int" |_, this: Period| this.0[2];
    read "Period.toTotalMonths() long" |_, this: Amount| this.months;
    read "Period.isZero() boolean" |_, this: Period| this.0 == [0; 3];
    read "Period.isNegative() boolean" |_, this: Period| this.0.iter().any(|&part| part < 0);

    read "Duration::ZERO S" |_| duration(0)?;
    read "Duration::of(long, ChronoUnit) S" |_, n: i64, unit: Unit| of(n, unit)?;
    read "Duration::ofDays(long) S" |_, n: i64| of(n, Unit::DAYS)?;
    read "Duration::ofHours(long) S" |_, n: i64| of(n, Unit::HOURS)?;
    read "Duration::ofMinutes(long) S" |_, n: i64| of(n, Unit::MINUTES)?;
    read "Duration::ofSeconds(long) S" |_, n: i64| of(n, Unit::SECONDS)?;
    read "Duration::ofMillis(long) S" |_, n: i64| of(n, Unit::MILLIS)?;
    read "Duration::between(LocalDateTime, LocalDateTime) S" |_, from: Moment, to: Moment| {
        duration(to.nanos - from.nanos)?
    };
    read "Duration::between(LocalTime, LocalTime) S" |_, from: Moment, to: Moment| duration(to.utc() - from.utc())?;
    read "Duration::between(Instant, Instant) S" |_, from: Moment, to: Moment| duration(to.utc() - from.utc())?;
    read "Duration::between(ZonedDateTime, ZonedDateTime) S" |_, from: Moment, to: Moment| {
        duration(to.utc() - from.utc())?
    };
    read "Duration::between(OffsetDateTime, OffsetDateTime) S" |_, from: Moment, to: Moment| {
        duration(to.utc() - from.utc())?
    };
    read "Duration.toDays() long" |_, this: Amount| count(this, Unit::DAYS)?;
    read "Duration.toHours() long" |_, this: Amount| count(this, Unit::HOURS)?;
    read "Duration.toMinutes() long" |_, this: Amount| count(this, Unit::MINUTES)?;
    read "Duration.toSeconds() long" |_, this: Amount| count(this, Unit::SECONDS)?;
    read "Duration.getSeconds() long" |_, this: Amount| count(this, Unit::SECONDS)?;
    read "Duration.toMillis() long" |_, this: Amount| count(this, Unit::MILLIS)?;
    read "Duration.plus(S) S" |_, a: Amount, b: Amount| duration(a.nanos + b.nanos)?;
    read "Duration.minus(S) S" |_, a: Amount, b: Amount| duration(a.nanos - b.nanos)?;
    read "Duration.abs() S" |_, this: Amount| duration(this.nanos.abs())?;
    read "Duration.isZero() boolean" |_, this: Amount| this.nanos == 0;
    read "Duration.isNegative() boolean" |_, this: Amount| this.nanos < 0;
    read "Duration.compareTo(S) int" |_, a: Amount, b: Amount| a.nanos.cmp(&b.nanos);
};

/// Years, months and days.
struct Period([i32; 3]);

parameters! {
    Period, "a Period", |heap, value| match heap.as_object(value) {
        Some(Object::Composite(Class::Period, parts)) => {
            Some(Period([0, 1, 2].map(|index| parts[index].whole().unwrap_or(0) as i32)))
        }
        _ => None,
    };
}

outcomes! {
    Period, |heap, period| heap.allocate(Object::Composite(Class::Period, period.0.map(Value::Int).into()));
}

fn between(from: Moment, to: Moment) -> Result<Period, Fault> {
    let months = from.until(to, Unit::Months(1))?;
    let (start, end) = (from.date(), to.date());
    let days = match i64::from(end.day() - start.day()) {
        days if to.nanos > from.nanos && days < 0 => to.days() - from.plus(months, Unit::Months(1))?.days(),
        days if to.nanos < from.nanos && days > 0 => days - i64::from(end.days_in_month()),
        days => days,
    };
    Ok(Period([months / 12, months % 12, days].map(|part| part as i32)))
}

fn duration(nanos: i128) -> Result<Object, Fault> {
    let seconds = exact(nanos.div_euclid(NANOS).try_into().ok())?;
    Ok(Object::Composite(Class::Duration, vec![Value::Long(seconds), Value::Int(nanos.rem_euclid(NANOS) as i32)]))
}

fn of(n: i64, unit: Unit) -> Result<Object, Fault> {
    duration(i128::from(n) * unit.nanos()?)
}

/// For units of a second or more, Java rounds down to seconds first and then toward zero.
fn count(duration: Amount, unit: Unit) -> Result<i64, Fault> {
    let length = unit.nanos()?;
    let nanos = duration.nanos - if length >= NANOS { duration.nanos.rem_euclid(NANOS) } else { 0 };
    exact((nanos / length).try_into().ok())
}
