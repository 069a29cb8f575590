//! `java.util.Date`, `Calendar` and `TimeUnit`, in UTC and on the Gregorian calendar throughout.

use super::member::{read, unexpected};
use super::moment::{Moment, NANOS, Unit};
use super::operators::overload;
use super::{Builtin, Context, Overload};
use crate::value::{Class, Fault, Heap, Object, Type, Value};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "Date::new(long) S" |_, millis: i64| Moment::since_epoch(Class::Date, millis, Unit::MILLIS)?;
    read "Date::new(int, int, int) S" |_, year: i64, month: i64, day: i64| {
        on_day(Moment::EPOCH.recast(Class::Date), year + 1900, month, day)?
    };
    read "Date::from(Instant) S" |_, at: Moment| at.recast(Class::Date);
    read "Date.getTime() long" |_, at: Moment| at.millis();
    impure "Date.setTime(long) void" |cx, this: Value, millis: i64| {
        reset(cx, this, |_| Moment::since_epoch(Class::Date, millis, Unit::MILLIS))?
    };
    read "Date.before(S) boolean" |_, at: Moment, other: Moment| at.nanos < other.nanos;
    read "Date.after(S) boolean" |_, at: Moment, other: Moment| at.nanos > other.nanos;
    read "Date.toInstant() Instant" |_, at: Moment| at.recast(Class::Instant);
    read "Date.getYear() int" |_, at: Moment| get(at, YEAR)? as i32 - 1900;
    read "Date.getMonth() int" |_, at: Moment| get(at, MONTH)? as i32;
    read "Date.getDate() int" |_, at: Moment| get(at, DAY_OF_MONTH)? as i32;
    read "Date.getDay() int" |_, at: Moment| get(at, DAY_OF_WEEK)? as i32 - 1;
    read "Date.getHours() int" |_, at: Moment| get(at, HOUR_OF_DAY)? as i32;
    read "Date.getMinutes() int" |_, at: Moment| get(at, MINUTE)? as i32;

    read "Calendar.getTime() Date" |_, at: Moment| at.recast(Class::Date);
    read "Calendar.getTimeInMillis() long" |_, at: Moment| at.millis();
    read "Calendar.toInstant() Instant" |_, at: Moment| at.recast(Class::Instant);
    read "Calendar.before(S) boolean" |_, at: Moment, other: Moment| at.nanos < other.nanos;
    read "Calendar.after(S) boolean" |_, at: Moment, other: Moment| at.nanos > other.nanos;
    read "Calendar.get(int) int" |_, at: Moment, field: i32| get(at, field)? as i32;
    impure "Calendar.setTime(Date) void" |cx, this: Value, to: Moment| reset(cx, this, |_| Ok(to))?;
    impure "Calendar.setTimeInMillis(long) void" |cx, this: Value, millis: i64| {
        reset(cx, this, |_| Moment::since_epoch(Class::Date, millis, Unit::MILLIS))?
    };
    impure "Calendar.clear() void" |cx, this: Value| reset(cx, this, |_| Ok(Moment::EPOCH))?;
    impure "Calendar.add(int, int) void" |cx, this: Value, field: i32, n: i64| {
        reset(cx, this, |at| at.plus(n, unit(field)?))?
    };
    impure "Calendar.set(int, int) void" |cx, this: Value, field: i32, n: i64| reset(cx, this, |at| set(at, field, n))?;
    impure "Calendar.set(int, int, int) void" |cx, this: Value, all: &[Value]| reset(cx, this, |at| set_all(at, all))?;
    impure "Calendar.set(int, int, int, int, int) void" |cx, this: Value, all: &[Value]| {
        reset(cx, this, |at| set_all(at, all))?
    };
    impure "Calendar.set(int, int, int, int, int, int) void" |cx, this: Value, all: &[Value]| {
        reset(cx, this, |at| set_all(at, all))?
    };

    read "TimeUnit.convert(long, TimeUnit) long" |_, to: &str, n: i64, from: &str| convert(n, from, to);
    read "TimeUnit.toMillis(long) long" |_, from: &str, n: i64| convert(n, from, "MILLISECONDS");
    read "TimeUnit.toSeconds(long) long" |_, from: &str, n: i64| convert(n, from, "SECONDS");
    read "TimeUnit.toMinutes(long) long" |_, from: &str, n: i64| convert(n, from, "MINUTES");
    read "TimeUnit.toHours(long) long" |_, from: &str, n: i64| convert(n, from, "HOURS");
    read "TimeUnit.toDays(long) long" |_, from: &str, n: i64| convert(n, from, "DAYS");
};

macro_rules! constants {
    ($($name:literal $number:expr),*; $($unit:literal),*) => {
        members! {
            $(read "Calendar::" $name " int" |_| $number;)*
            $(read "TimeUnit::" $unit " S" |_| String::from($unit);)*
        }
    };
}

/// A `TimeUnit` is held as its name.
pub(super) const CONSTANTS: &[Builtin] = constants! {
    "YEAR" YEAR, "MONTH" MONTH, "WEEK_OF_YEAR" WEEK_OF_YEAR, "DATE" DAY_OF_MONTH, "DAY_OF_MONTH" DAY_OF_MONTH,
    "DAY_OF_YEAR" DAY_OF_YEAR, "DAY_OF_WEEK" DAY_OF_WEEK, "HOUR" HOUR, "HOUR_OF_DAY" HOUR_OF_DAY, "MINUTE" MINUTE,
    "SECOND" SECOND, "MILLISECOND" MILLISECOND,
    "SUNDAY" 1, "MONDAY" 2, "TUESDAY" 3, "WEDNESDAY" 4, "THURSDAY" 5, "FRIDAY" 6, "SATURDAY" 7,
    "JANUARY" 0, "FEBRUARY" 1, "MARCH" 2, "APRIL" 3, "MAY" 4, "JUNE" 5, "JULY" 6, "AUGUST" 7, "SEPTEMBER" 8,
    "OCTOBER" 9, "NOVEMBER" 10, "DECEMBER" 11;
    "NANOSECONDS", "MILLISECONDS", "SECONDS", "MINUTES", "HOURS", "DAYS"
};

const YEAR: i32 = 1;
const MONTH: i32 = 2;
const WEEK_OF_YEAR: i32 = 3;
const DAY_OF_MONTH: i32 = 5;
const DAY_OF_YEAR: i32 = 6;
const DAY_OF_WEEK: i32 = 7;
const HOUR: i32 = 10;
const HOUR_OF_DAY: i32 = 11;
const MINUTE: i32 = 12;
const SECOND: i32 = 13;
const MILLISECOND: i32 = 14;

/// The milliseconds of a `Date` or any other time since the start of 1970, or null for null. Constraints compare these,
/// so that the verifier and the indexes see numbers.
pub(crate) fn epoch_millis() -> Overload {
    let builtin = member!(read "Date::millis(Object) Long" |heap, time: Value| {
        (time != Value::Null).then(|| read::<Moment>(heap, time)).transpose()?.map(Moment::millis)
    });
    overload(builtin, vec![Type::OBJECT], Type::LONG.boxed())
}

fn reset(cx: &mut dyn Context, this: Value, change: impl FnOnce(Moment) -> Result<Moment, Fault>) -> Result<(), Fault> {
    let heap: &mut Heap = cx.heap();
    let time = change(read(heap, this)?)?.utc_value();
    match heap.as_object_mut(this) {
        Some(Object::Composite(Class::Date | Class::Calendar, parts)) => parts[0] = time,
        _ => return Err(unexpected(heap, this, "a Date or a Calendar")),
    }
    Ok(())
}

fn unknown_field(field: i32) -> Fault {
    Fault::unsupported(format!("this use of field {field} of a Calendar is not supported"))
}

fn unit(field: i32) -> Result<Unit, Fault> {
    Ok(match field {
        YEAR => Unit::Months(12),
        MONTH => Unit::Months(1),
        WEEK_OF_YEAR => Unit::WEEKS,
        DAY_OF_MONTH | DAY_OF_YEAR | DAY_OF_WEEK => Unit::DAYS,
        HOUR | HOUR_OF_DAY => Unit::HOURS,
        MINUTE => Unit::MINUTES,
        SECOND => Unit::SECONDS,
        MILLISECOND => Unit::MILLIS,
        _ => return Err(unknown_field(field)),
    })
}

fn get(at: Moment, field: i32) -> Result<i64, Fault> {
    let date = at.date();
    Ok(match field {
        YEAR => date.year().into(),
        MONTH => i64::from(date.month()) - 1,
        DAY_OF_MONTH => date.day().into(),
        DAY_OF_YEAR => date.day_of_year().into(),
        DAY_OF_WEEK => date.weekday().to_sunday_one_offset().into(),
        HOUR => at.clock(Unit::HOURS, 12),
        HOUR_OF_DAY => at.clock(Unit::HOURS, 24),
        MINUTE | SECOND => at.clock(unit(field)?, 60),
        MILLISECOND => at.clock(Unit::MILLIS, 1000),
        _ => return Err(unknown_field(field)),
    })
}

/// A calendar is lenient: what is too much for one field runs over into the next.
fn set(at: Moment, field: i32, n: i64) -> Result<Moment, Fault> {
    match field {
        YEAR => on_day(at, n, get(at, MONTH)?, get(at, DAY_OF_MONTH)?),
        MONTH => on_day(at, get(at, YEAR)?, n, get(at, DAY_OF_MONTH)?),
        _ => at.plus(n - get(at, field)?, unit(field)?),
    }
}

/// Sets the year, the month and the day, and as much of the time as is given.
fn set_all(at: Moment, numbers: &[Value]) -> Result<Moment, Fault> {
    let number = |place: usize| numbers[place].whole().unwrap_or(0);
    let mut time = [HOUR_OF_DAY, MINUTE, SECOND].into_iter().zip(3..numbers.len());
    time.try_fold(on_day(at, number(0), number(1), number(2))?, |at, (field, place)| set(at, field, number(place)))
}

/// The same time on another day. Months count from 0.
pub(super) fn on_day(at: Moment, year: i64, month: i64, day: i64) -> Result<Moment, Fault> {
    let date = Moment::EPOCH.plus((year - 1970) * 12 + month, Unit::Months(1))?.plus(day - 1, Unit::DAYS)?;
    Ok(Moment { form: at.form, ..date.with_time(at) })
}

fn convert(n: i64, from: &str, to: &str) -> i64 {
    let length = |unit| match unit {
        "DAYS" => 86_400 * NANOS,
        "HOURS" => 3600 * NANOS,
        "MINUTES" => 60 * NANOS,
        "SECONDS" => NANOS,
        "MILLISECONDS" => NANOS / 1000,
        _ => 1,
    };
    (i128::from(n) * length(from) / length(to)).clamp(i64::MIN.into(), i64::MAX.into()) as i64
}
