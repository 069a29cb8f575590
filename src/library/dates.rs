//! `LocalDate`, `LocalDateTime`, `DayOfWeek`, `Month` and `ChronoUnit`, and what other dates and times share with them.

use jiff::civil;

use super::Builtin;
use super::moment::{Amount, Moment, NANOS, Unit, date, within};
use super::objects::Constant;
use super::strings::quoted;
use crate::value::{Class, Date, DateTime, Fault, TypeId, Value};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "LocalDate::MIN S" |_| Date(civil::Date::MIN);
    read "LocalDate::MAX S" |_| Date(civil::Date::MAX);
    read "LocalDate::EPOCH S" |_| Moment::EPOCH;
    read "LocalDateTime::MIN S" |_| DateTime(civil::DateTime::MIN);
    read "LocalDateTime::MAX S" |_| DateTime(civil::DateTime::MAX);
    read "LocalDate::of(int, int, int) S" |_, year: i64, month: i64, day: i64| Date(date(year, month, day)?);
    read "LocalDate::of(int, Month, int) S" |_, year: i64, month: Constant, day: i64| {
        Date(date(year, i64::from(month.1) + 1, day)?)
    };
    read "LocalDate::ofEpochDay(long) S" |_, days: i64| Moment::EPOCH.plus(days, Unit::DAYS)?;
    read "LocalDate::ofYearDay(int, int) S" |_, year: i64, day: i64| {
        Moment::of_date(date(year, 1, 1)?).with_day_of_year(day)?
    };
    read "LocalDate::parse(CharSequence) S" |_, text: &str| parse::<Date>(text, &[10], "2026-03-01")?;
    read "LocalDate.toEpochDay() long" |_, at: Moment| at.days();
    read "LocalDate.isLeapYear() boolean" |_, at: Moment| at.date().in_leap_year();
    read "LocalDate.lengthOfMonth() int" |_, at: Moment| i32::from(at.date().days_in_month());
    read "LocalDate.lengthOfYear() int" |_, at: Moment| i32::from(at.date().days_in_year());
    read "LocalDate.atStartOfDay() LocalDateTime" |_, at: Moment| at.at(&[])?;
    read "LocalDate.atTime(int, int) LocalDateTime" |_, at: Moment, time: &[Value]| at.at(time)?;
    read "LocalDate.atTime(int, int, int) LocalDateTime" |_, at: Moment, time: &[Value]| at.at(time)?;

    read "LocalDateTime::of(int, int, int, int, int) S" |_, y: i64, m: i64, d: i64, time: &[Value]| of(y, m, d, time)?;
    read "LocalDateTime::of(int, int, int, int, int, int) S" |_, y: i64, m: i64, d: i64, time: &[Value]| {
        of(y, m, d, time)?
    };
    read "LocalDateTime::of(int, int, int, int, int, int, int) S" |_, y: i64, m: i64, d: i64, time: &[Value]| {
        of(y, m, d, time)?
    };
    read "LocalDateTime::of(int, Month, int, int, int) S" |_, y: i64, m: Constant, d: i64, time: &[Value]| {
        of(y, i64::from(m.1) + 1, d, time)?
    };
    read "LocalDateTime::parse(CharSequence) S" |_, text: &str| {
        parse::<DateTime>(text, &[16, 19], "2026-03-01T08:30:00")?
    };
    read "LocalDateTime.toLocalDate() LocalDate" |_, at: Moment| Date(at.date());

    read "DayOfWeek.getValue() int" |_, day: Constant| day.1 as i32 + 1;
    read "DayOfWeek.plus(long) S" |_, day: Constant, n: i64| rotate(day, n % 7, 7);
    read "DayOfWeek.minus(long) S" |_, day: Constant, n: i64| rotate(day, -(n % 7), 7);
    read "DayOfWeek::of(int) S" |_, n: i64| {
        Value::Enum(TypeId::DAY_OF_WEEK, within(n, 1, 7, "day of the week")? as u32 - 1)
    };
    read "Month.getValue() int" |_, month: Constant| month.1 as i32 + 1;
    read "Month.plus(long) S" |_, month: Constant, n: i64| rotate(month, n % 12, 12);
    read "Month.minus(long) S" |_, month: Constant, n: i64| rotate(month, -(n % 12), 12);
    read "Month::of(int) S" |_, n: i64| Value::Enum(TypeId::MONTH, within(n, 1, 12, "month")? as u32 - 1);
};

/// The members that a date has with or without a time.
macro_rules! dated {
    ($class:literal) => {
        members! {
            read $class ".getYear() int" |_, at: Moment| i32::from(at.date().year());
            read $class ".getMonthValue() int" |_, at: Moment| i32::from(at.date().month());
            read $class ".getMonth() Month" |_, at: Moment| Value::Enum(TypeId::MONTH, at.date().month() as u32 - 1);
            read $class ".getDayOfMonth() int" |_, at: Moment| i32::from(at.date().day());
            read $class ".getDayOfYear() int" |_, at: Moment| i32::from(at.date().day_of_year());
            read $class ".getDayOfWeek() DayOfWeek" |_, at: Moment| {
                Value::Enum(TypeId::DAY_OF_WEEK, at.date().weekday().to_monday_zero_offset() as u32)
            };
            read $class ".plus(Period) S" |_, at: Moment, amount: Amount| at.shift(amount, 1)?;
            read $class ".plusDays(long) S" |_, at: Moment, n: i64| at.plus(n, Unit::DAYS)?;
            read $class ".plusWeeks(long) S" |_, at: Moment, n: i64| at.plus(n, Unit::WEEKS)?;
            read $class ".plusMonths(long) S" |_, at: Moment, n: i64| at.plus(n, Unit::Months(1))?;
            read $class ".plusYears(long) S" |_, at: Moment, n: i64| at.plus(n, Unit::Months(12))?;
            read $class ".minus(Period) S" |_, at: Moment, amount: Amount| at.shift(amount, -1)?;
            read $class ".minusDays(long) S" |_, at: Moment, n: i64| at.minus(n, Unit::DAYS)?;
            read $class ".minusWeeks(long) S" |_, at: Moment, n: i64| at.minus(n, Unit::WEEKS)?;
            read $class ".minusMonths(long) S" |_, at: Moment, n: i64| at.minus(n, Unit::Months(1))?;
            read $class ".minusYears(long) S" |_, at: Moment, n: i64| at.minus(n, Unit::Months(12))?;
            read $class ".withYear(int) S" |_, at: Moment, year: i64| {
                at.plus(year - i64::from(at.date().year()), Unit::Months(12))?
            };
            read $class ".withMonth(int) S" |_, at: Moment, month: i64| {
                at.plus(within(month, 1, 12, "month")? - i64::from(at.date().month()), Unit::Months(1))?
            };
            read $class ".withDayOfMonth(int) S" |_, at: Moment, day: i64| {
                let date = at.date();
                let day = within(day, 1, date.days_in_month().into(), "day of that month")?;
                at.plus(day - i64::from(date.day()), Unit::DAYS)?
            };
            read $class ".withDayOfYear(int) S" |_, at: Moment, day: i64| at.with_day_of_year(day)?;
        }
    };
}

/// The members of all that have a time of day.
macro_rules! timed {
    ($class:literal) => {
        members! {
            read $class ".getHour() int" |_, at: Moment| at.clock(Unit::HOURS, 24) as i32;
            read $class ".getMinute() int" |_, at: Moment| at.clock(Unit::MINUTES, 60) as i32;
            read $class ".getSecond() int" |_, at: Moment| at.clock(Unit::SECONDS, 60) as i32;
            read $class ".getNano() int" |_, at: Moment| at.clock(Unit::NANOS, NANOS as i64) as i32;
            read $class ".withHour(int) S" |_, at: Moment, n: i64| at.with_clock(Unit::HOURS, 24, n)?;
            read $class ".withMinute(int) S" |_, at: Moment, n: i64| at.with_clock(Unit::MINUTES, 60, n)?;
            read $class ".withSecond(int) S" |_, at: Moment, n: i64| at.with_clock(Unit::SECONDS, 60, n)?;
            read $class ".withNano(int) S" |_, at: Moment, n: i64| at.with_clock(Unit::NANOS, NANOS as i64, n)?;
            read $class ".plusHours(long) S" |_, at: Moment, n: i64| at.plus(n, Unit::HOURS)?;
            read $class ".plusMinutes(long) S" |_, at: Moment, n: i64| at.plus(n, Unit::MINUTES)?;
            read $class ".plusSeconds(long) S" |_, at: Moment, n: i64| at.plus(n, Unit::SECONDS)?;
            read $class ".plusNanos(long) S" |_, at: Moment, n: i64| at.plus(n, Unit::NANOS)?;
            read $class ".minusHours(long) S" |_, at: Moment, n: i64| at.minus(n, Unit::HOURS)?;
            read $class ".minusMinutes(long) S" |_, at: Moment, n: i64| at.minus(n, Unit::MINUTES)?;
            read $class ".minusSeconds(long) S" |_, at: Moment, n: i64| at.minus(n, Unit::SECONDS)?;
            read $class ".plus(Duration) S" |_, at: Moment, amount: Amount| at.shift(amount, 1)?;
            read $class ".minus(Duration) S" |_, at: Moment, amount: Amount| at.shift(amount, -1)?;
            read $class ".truncatedTo(ChronoUnit) S" |_, at: Moment, unit: Unit| at.truncated(unit)?;
        }
    };
}

/// The members of every class of `java.time` that lies on a line.
macro_rules! ordered {
    ($class:literal) => {
        members! {
            read $class ".isBefore(S) boolean" |_, at: Moment, other: Moment| at.utc() < other.utc();
            read $class ".isAfter(S) boolean" |_, at: Moment, other: Moment| at.utc() > other.utc();
            read $class ".isEqual(S) boolean" |_, at: Moment, other: Moment| at.utc() == other.utc();
            read $class ".until(S, ChronoUnit) long" |_, at: Moment, to: Moment, unit: Unit| at.until(to, unit)?;
            read $class ".plus(long, ChronoUnit) S" |_, at: Moment, n: i64, unit: Unit| at.plus(n, unit)?;
            read $class ".minus(long, ChronoUnit) S" |_, at: Moment, n: i64, unit: Unit| at.minus(n, unit)?;
            read "ChronoUnit.between(" $class ", " $class ") long" |_, unit: Unit, from: Moment, to: Moment| {
                from.until(to, unit)?
            };
        }
    };
}

pub(super) const SHARED: &[&[Builtin]] = &[
    dated!("LocalDate"),
    dated!("LocalDateTime"),
    dated!("ZonedDateTime"),
    dated!("OffsetDateTime"),
    timed!("LocalTime"),
    timed!("LocalDateTime"),
    timed!("ZonedDateTime"),
    timed!("OffsetDateTime"),
    ordered!("LocalDate"),
    ordered!("LocalTime"),
    ordered!("LocalDateTime"),
    ordered!("ZonedDateTime"),
    ordered!("OffsetDateTime"),
    ordered!("Instant"),
];

outcomes! {
    Date, |_, date| date.into();
    DateTime, |_, time| time.into();
}

pub(super) fn of(year: i64, month: i64, day: i64, time: &[Value]) -> Result<Moment, Fault> {
    Moment::of_date(date(year, month, day)?).at(time)
}

fn rotate(Constant(ty, place): Constant, by: i64, count: i64) -> Value {
    Value::Enum(ty, (i64::from(place) + by).rem_euclid(count) as u32)
}

/// Java takes only the extended ISO form, cut at one of these lengths or with a fraction of a second.
fn parse<T: std::str::FromStr>(text: &str, lengths: &[usize], example: &str) -> Result<T, Fault> {
    let whole = text.split('.').next().unwrap_or_default();
    let alike = whole.bytes().zip(example.bytes()).all(|(a, b)| a == b || a.is_ascii_digit() && b.is_ascii_digit());
    let parsed = text.parse().ok().filter(|_| alike && lengths.contains(&whole.len()) && !whole.ends_with(":60"));
    parsed.ok_or_else(|| {
        Fault::of(Class::DateTimeParseException, format!("{} is not a valid date of the form {example}", quoted(text)))
    })
}
