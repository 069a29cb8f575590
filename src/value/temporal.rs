//! The dates and times that are objects: `java.util.Date`, `Calendar`, `Instant`, `LocalTime` and those with a zone.
//!
//! No table of time zones is built in, so a zone is UTC or a fixed offset, and the default one is UTC.

use std::fmt::{self, Write};

use jiff::{SignedDuration, civil};

use super::{Class, Date, DateTime, Heap, Object, Value, calendar};

/// How Java prints a `Date`, in the terms of `strftime`.
const LEGACY_FORM: &str = "%a %b %d %H:%M:%S UTC %Y";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Zone {
    /// Ahead of UTC.
    pub(crate) seconds: i32,
    /// Whether it is the region `UTC`, which Java tells from the offset `Z`.
    pub(crate) is_region: bool,
}

impl Zone {
    pub(crate) const UTC: Self = Self { seconds: 0, is_region: true };

    pub(crate) fn offset(seconds: i64) -> Option<Self> {
        (seconds.abs() <= 18 * 3600).then_some(Self { seconds: seconds as i32, is_region: false })
    }

    /// Reads `UTC`, `Z`, `+01:00`, `+0100` or `+1`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (sign, digits) = match text.split_at_checked(1)? {
            _ if matches!(text, "UTC" | "Etc/UTC" | "GMT") => return Some(Self::UTC),
            ("Z", "") => return Some(Self::default()),
            ("+", digits) => (1, digits.replacen(':', "", 1)),
            ("-", digits) => (-1, digits.replacen(':', "", 1)),
            _ => return None,
        };
        let number: u16 =
            digits.parse().ok().filter(|_| !digits.starts_with('+') && matches!(digits.len(), 1 | 2 | 4))?;
        let (hours, minutes) = if digits.len() == 4 { (number / 100, number % 100) } else { (number, 0) };
        Self::offset(sign * (i64::from(hours) * 3600 + i64::from(minutes) * 60)).filter(|_| minutes < 60)
    }

    pub(crate) fn of(heap: &Heap, value: Value) -> Option<Self> {
        let [Value::Int(seconds)] = *heap.parts(value, Class::ZoneId)? else { return None };
        Some(Self { seconds, is_region: heap.parts(value, Class::ZoneOffset).is_none() })
    }

    pub(crate) fn object(self) -> Object {
        Object::Composite(
            if self.is_region { Class::ZoneId } else { Class::ZoneOffset },
            vec![Value::Int(self.seconds)],
        )
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, minutes) = (if self.seconds < 0 { '-' } else { '+' }, self.seconds.unsigned_abs() / 60);
        match self.seconds {
            _ if self.is_region => f.write_str("UTC"),
            0 => f.write_str("Z"),
            _ => write!(f, "{sign}{:02}:{:02}", minutes / 60, minutes % 60),
        }
    }
}

/// An object of a class that [`Class::is_temporal`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Temporal {
    pub(crate) class: Class,
    /// A [`Value::DateTime`] in UTC. A `LocalTime` lies on the first day of 1970.
    pub(crate) utc: Value,
    pub(crate) zone: Zone,
}

impl Temporal {
    pub(crate) fn of(heap: &Heap, value: Value) -> Option<Self> {
        let Object::Composite(class, parts) = heap.as_object(value)? else { return None };
        let [utc @ Value::DateTime(..), Value::Int(seconds), Value::Bool(is_region)] = parts[..] else { return None };
        class.is_temporal().then_some(Self { class: *class, utc, zone: Zone { seconds, is_region } })
    }

    pub(crate) fn object(self) -> Object {
        Object::Composite(self.class, vec![self.utc, Value::Int(self.zone.seconds), Value::Bool(self.zone.is_region)])
    }

    /// Reads ISO's form. For a `Date` or a `Calendar` the zone and the time may be left out, or it may be as Java prints.
    pub(crate) fn parse(class: Class, text: &str) -> Option<Self> {
        let is_legacy = matches!(class, Class::Date | Class::Calendar);
        let unzoned = match class {
            Class::LocalTime => format!("1970-01-01T{text}").parse::<DateTime>().ok().map(|time| time.0),
            _ if is_legacy => (text.parse::<DateTime>().ok().map(|time| time.0))
                .or_else(|| text.parse::<Date>().ok().map(|date| date.0.into()))
                .or_else(|| civil::DateTime::strptime(LEGACY_FORM, text).ok()),
            _ => None,
        };
        if unzoned.is_some() || class == Class::LocalTime {
            return unzoned.map(|time| Self { class, utc: DateTime(time).into(), zone: Zone::default() });
        }
        let (text, is_region) = text.strip_suffix("[UTC]").map_or((text, false), |rest| (rest, true));
        let (local, offset) = text.split_at(text.rfind(['Z', '+', '-'])?);
        let offset = Zone::parse(offset).filter(|offset| !is_region || offset.seconds == 0)?;
        let utc =
            local.parse::<DateTime>().ok()?.0.checked_sub(SignedDuration::from_secs(offset.seconds.into())).ok()?;
        let zone = match class {
            Class::ZonedDateTime => Zone { is_region, ..offset },
            Class::OffsetDateTime => offset,
            _ => Zone::default(),
        };
        Some(Self { class, utc: DateTime(utc).into(), zone })
    }

    /// Appends Java's string form.
    pub(super) fn write(self, out: &mut String) {
        let Value::DateTime(nanos, seconds) = self.utc else { return };
        let local = calendar::date_time(seconds + i64::from(self.zone.seconds), nanos);
        match self.class {
            Class::Date | Class::Calendar => _ = write!(out, "{}", local.strftime(LEGACY_FORM)),
            Class::LocalTime => calendar::write_time(local.time(), out),
            _ => {
                calendar::write_date_time(local, out);
                let lacks_seconds = self.class == Class::Instant && (local.second(), nanos) == (0, 0);
                let offset = Zone { is_region: false, ..self.zone };
                let region = if self.zone.is_region { "[UTC]" } else { "" };
                _ = write!(out, "{}{offset}{region}", if lacks_seconds { ":00" } else { "" });
            }
        }
    }
}
