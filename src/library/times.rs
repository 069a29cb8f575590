//! `LocalTime`, `Instant`, zones, and the dates that have one.

use super::moment::{Amount, Form, Moment, NANOS, Unit};
use super::strings::quoted;
use super::{Builtin, dates};
use crate::value::{Class, Date, Fault, Temporal, Value, Zone};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "LocalTime::MIN S" |_| time(&[])?;
    read "LocalTime::MIDNIGHT S" |_| time(&[])?;
    read "LocalTime::NOON S" |_| time(&[Value::Int(12)])?;
    read "LocalTime::MAX S" |_| time(&[])?.minus(1, Unit::NANOS)?;
    read "LocalTime::of(int, int) S" |_, parts: &[Value]| time(parts)?;
    read "LocalTime::of(int, int, int) S" |_, parts: &[Value]| time(parts)?;
    read "LocalTime::of(int, int, int, int) S" |_, parts: &[Value]| time(parts)?;
    read "LocalTime::parse(CharSequence) S" |_, text: &str| parse(Class::LocalTime, text, "08:30")?.object();
    read "LocalTime.toSecondOfDay() int" |_, at: Moment| (at.nanos / NANOS) as i32;
    read "LocalTime.atDate(LocalDate) LocalDateTime" |_, at: Moment, date: Moment| date.with_time(at);
    read "LocalDate.atTime(LocalTime) LocalDateTime" |_, date: Moment, at: Moment| date.with_time(at);
    read "LocalDateTime::of(LocalDate, LocalTime) S" |_, date: Moment, at: Moment| date.with_time(at);
    read "LocalDateTime.toLocalTime() LocalTime" |_, at: Moment| at.recast(Class::LocalTime);

    read "ZoneOffset::UTC S" |_| Zone::default().object();
    read "ZoneOffset::ofHours(int) S" |_, hours: i64| offset(Zone::offset(hours * 3600))?.object();
    read "ZoneOffset::of(String) S" |_, text: &str| offset(Zone::parse(text).filter(|zone| !zone.is_region))?.object();
    read "ZoneOffset.getTotalSeconds() int" |_, zone: Zone| zone.seconds;
    read "ZoneId::systemDefault() ZoneId" |_| Zone::UTC.object();
    read "ZoneId::of(String) ZoneId" |_, text: &str| Zone::parse(text).ok_or_else(|| no_zone(text))?.object();
    read "ZoneId.getId() String" |_, zone: Zone| zone.to_string();

    read "Instant::EPOCH S" |_| Moment::EPOCH.recast(Class::Instant);
    read "Instant::ofEpochMilli(long) S" |_, n: i64| Moment::since_epoch(Class::Instant, n, Unit::MILLIS)?;
    read "Instant::ofEpochSecond(long) S" |_, n: i64| Moment::since_epoch(Class::Instant, n, Unit::SECONDS)?;
    read "Instant::parse(CharSequence) S" |_, text: &str| parse(Class::Instant, text, ZONED)?.object();
    read "Instant.toEpochMilli() long" |_, at: Moment| at.millis();
    read "Instant.getEpochSecond() long" |_, at: Moment| at.millis().div_euclid(1000);
    read "Instant.plusSeconds(long) S" |_, at: Moment, n: i64| at.plus(n, Unit::SECONDS)?;
    read "Instant.minusSeconds(long) S" |_, at: Moment, n: i64| at.minus(n, Unit::SECONDS)?;
    read "Instant.plusMillis(long) S" |_, at: Moment, n: i64| at.plus(n, Unit::MILLIS)?;
    read "Instant.minusMillis(long) S" |_, at: Moment, n: i64| at.minus(n, Unit::MILLIS)?;
    read "Instant.plus(Duration) S" |_, at: Moment, amount: Amount| at.shift(amount, 1)?;
    read "Instant.minus(Duration) S" |_, at: Moment, amount: Amount| at.shift(amount, -1)?;
    read "Instant.truncatedTo(ChronoUnit) S" |_, at: Moment, unit: Unit| at.truncated(unit)?;
    read "Instant.atZone(ZoneId) ZonedDateTime" |_, at: Moment, zone: Zone| at.seen_from(Class::ZonedDateTime, zone);
    read "Instant.atOffset(ZoneOffset) OffsetDateTime" |_, at: Moment, zone: Zone| {
        at.seen_from(Class::OffsetDateTime, zone)
    };

    read "LocalDate::ofInstant(Instant, ZoneId) S" |_, at: Moment, zone: Zone| Date(local(at, zone).date());
    read "LocalDateTime::ofInstant(Instant, ZoneId) S" |_, at: Moment, zone: Zone| local(at, zone);
    read "LocalDate.atStartOfDay(ZoneId) ZonedDateTime" |_, at: Moment, zone: Zone| at.placed(Class::ZonedDateTime, zone);
    read "LocalDateTime.atZone(ZoneId) ZonedDateTime" |_, at: Moment, zone: Zone| at.placed(Class::ZonedDateTime, zone);
    read "LocalDateTime.atOffset(ZoneOffset) OffsetDateTime" |_, at: Moment, zone: Zone| {
        at.placed(Class::OffsetDateTime, zone)
    };
    read "LocalDateTime.toInstant(ZoneOffset) Instant" |_, at: Moment, zone: Zone| {
        at.placed(Class::OffsetDateTime, zone).recast(Class::Instant)
    };
    read "ZonedDateTime.getZone() ZoneId" |_, at: Moment| at.zone().object();
    read "ZonedDateTime.withZoneSameInstant(ZoneId) S" |_, at: Moment, zone: Zone| {
        at.seen_from(Class::ZonedDateTime, zone)
    };
};

/// The members of a date and time that has a zone of this class.
macro_rules! zoned {
    ($name:literal, $class:ident, $zone:literal) => {
        members! {
            read $name "::of(LocalDateTime, " $zone ") S" |_, at: Moment, zone: Zone| at.placed(Class::$class, zone);
            read $name "::of(int, int, int, int, int, int, int, " $zone ") S" |heap, y: i64, m: i64, d: i64, rest: &[Value]| {
                dates::of(y, m, d, &rest[..4])?.placed(Class::$class, super::member::read(heap, rest[4])?)
            };
            read $name "::ofInstant(Instant, ZoneId) S" |_, at: Moment, zone: Zone| at.seen_from(Class::$class, zone);
            read $name "::parse(CharSequence) S" |_, text: &str| parse(Class::$class, text, ZONED)?.object();
            read $name ".toInstant() Instant" |_, at: Moment| at.recast(Class::Instant);
            read $name ".toEpochSecond() long" |_, at: Moment| at.millis().div_euclid(1000);
            read $name ".toLocalDate() LocalDate" |_, at: Moment| Date(at.date());
            read $name ".toLocalTime() LocalTime" |_, at: Moment| at.placed(Class::LocalTime, Zone::default());
            read $name ".toLocalDateTime() LocalDateTime" |_, at: Moment| Moment { form: Form::DateTime, ..at };
            read $name ".getOffset() ZoneOffset" |_, at: Moment| Zone { is_region: false, ..at.zone() }.object();
        }
    };
}

pub(super) const SHARED: &[&[Builtin]] =
    &[zoned!("ZonedDateTime", ZonedDateTime, "ZoneId"), zoned!("OffsetDateTime", OffsetDateTime, "ZoneOffset")];

const ZONED: &str = "2026-03-01T08:30:00Z";

parameters! {
    Zone, "a ZoneId", |heap, value| Zone::of(heap, value);
}

fn time(parts: &[Value]) -> Result<Moment, Fault> {
    Ok(Moment::EPOCH.at(parts)?.recast(Class::LocalTime))
}

/// What clocks in the zone show at the instant.
pub(super) fn local(at: Moment, zone: Zone) -> Moment {
    Moment { form: Form::DateTime, ..at.seen_from(Class::ZonedDateTime, zone) }
}

fn offset(zone: Option<Zone>) -> Result<Zone, Fault> {
    zone.ok_or_else(|| Fault::of(Class::DateTimeException, "an offset runs from -18:00 to +18:00"))
}

fn no_zone(name: &str) -> Fault {
    Fault::unsupported(format!("the time zone {} is not supported: give UTC or an offset such as +01:00", quoted(name)))
}

fn parse(class: Class, text: &str, example: &str) -> Result<Temporal, Fault> {
    Temporal::parse(class, text).ok_or_else(|| match text.split_once('[') {
        Some((_, region)) if region != "UTC]" => no_zone(region.trim_end_matches(']')),
        _ => Fault::of(Class::DateTimeParseException, format!("{} is not of the form {example}", quoted(text))),
    })
}
