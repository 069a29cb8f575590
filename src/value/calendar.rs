//! Between the counts that a [`Value`] holds and dates on the calendar, in the years -9999 to 9999.

use std::fmt::Write;

use jiff::{SignedDuration, civil};

use super::{Date, DateTime, Value};

/// In seconds.
pub(crate) const DAY: i64 = 86_400;

const EPOCH: civil::DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

/// The date of a [`Value::Date`].
pub(crate) fn date(days: i32) -> civil::Date {
    date_time(i64::from(days) * DAY, 0).date()
}

/// The date and time of a [`Value::DateTime`].
pub(crate) fn date_time(seconds: i64, nanos: u32) -> civil::DateTime {
    EPOCH.saturating_add(SignedDuration::new(seconds, nanos as i32))
}

pub(crate) fn days(date: civil::Date) -> i32 {
    (date.duration_since(EPOCH.date()).as_secs() / DAY) as i32
}

impl From<Date> for Value {
    fn from(date: Date) -> Self {
        Self::Date(days(date.0))
    }
}

impl From<DateTime> for Value {
    fn from(DateTime(time): DateTime) -> Self {
        let clock = time.time().duration_since(civil::Time::midnight());
        Self::DateTime(clock.subsec_nanos() as u32, i64::from(days(time.date())) * DAY + clock.as_secs())
    }
}

pub(super) fn write_date(date: civil::Date, out: &mut String) {
    let sign = if date.year() < 0 { "-" } else { "" };
    _ = write!(out, "{sign}{:04}-{:02}-{:02}", date.year().abs(), date.month(), date.day());
}

/// As Java prints it: with no seconds if they are zero, and with a fraction in groups of three digits.
pub(super) fn write_date_time(time: civil::DateTime, out: &mut String) {
    write_date(time.date(), out);
    out.push('T');
    write_time(time.time(), out);
}

pub(super) fn write_time(time: civil::Time, out: &mut String) {
    _ = write!(out, "{:02}:{:02}", time.hour(), time.minute());
    _ = match (time.second(), time.subsec_nanosecond()) {
        (0, 0) => Ok(()),
        (second, 0) => write!(out, ":{second:02}"),
        (second, nanos) => write!(out, ":{second:02}.{}", format!("{nanos:09}").trim_end_matches("000")),
    };
}
