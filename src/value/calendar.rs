//! Between the counts that a [`Value`] holds and dates on the calendar, in the years -9999 to 9999.

use std::fmt::Write;
use std::ops::RangeInclusive;

use jiff::{SignedDuration, civil};

use super::{Date, DateTime, Value, write_padded};

/// In seconds.
pub(crate) const DAY: i64 = 86_400;

const EPOCH: civil::DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

/// The first and the last day of the calendar.
pub(crate) const DAYS: RangeInclusive<i32> = -4_371_587..=2_932_896;

// Days are counted from 1 March of a year long before the first, so that no count is negative and a leap day ends its
// year. The calendar repeats every 400 years, and from March on the lengths of months every five.
const FIRST_YEAR: i32 = -10_000;
const DAYS_IN_400_YEARS: u32 = 146_097;
const DAYS_IN_4_YEARS: u32 = 1461;
const DAYS_IN_5_MONTHS: u32 = 153;
const DAYS_TO_EPOCH: i32 = 4_371_893;

/// The date of a [`Value::Date`]. Rules ask so often that the library's general arithmetic would show.
pub(crate) fn date(days: i32) -> civil::Date {
    let quarters = 4 * (days.clamp(*DAYS.start(), *DAYS.end()) + DAYS_TO_EPOCH) as u32 + 3;
    let (centuries, quarters) = (quarters / DAYS_IN_400_YEARS, (quarters % DAYS_IN_400_YEARS) | 3);
    let (years, day) = (100 * centuries + quarters / DAYS_IN_4_YEARS, quarters % DAYS_IN_4_YEARS / 4);
    let (months, day) = ((5 * day + 2) / DAYS_IN_5_MONTHS + 2, (5 * day + 2) % DAYS_IN_5_MONTHS / 5);
    civil::date((FIRST_YEAR + (years + months / 12) as i32) as i16, (months % 12 + 1) as i8, day as i8 + 1)
}

pub(crate) fn days(date: civil::Date) -> i32 {
    let months = (12 * (i32::from(date.year()) - FIRST_YEAR) + i32::from(date.month()) - 3) as u32;
    let (years, months) = (months / 12, months % 12);
    let whole = 365 * years + years / 4 - years / 100 + years / 400 + (DAYS_IN_5_MONTHS * months + 2) / 5;
    whole as i32 + i32::from(date.day()) - 1 - DAYS_TO_EPOCH
}

/// The date and time of a [`Value::DateTime`].
pub(crate) fn date_time(seconds: i64, nanos: u32) -> civil::DateTime {
    EPOCH.saturating_add(SignedDuration::new(seconds, nanos as i32))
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
    if date.year() < 0 {
        out.push('-');
    }
    write_padded(date.year().unsigned_abs().into(), 4, out);
    for part in [date.month(), date.day()] {
        out.push('-');
        write_padded(part as u64, 2, out);
    }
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
