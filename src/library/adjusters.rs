//! `TemporalAdjusters`. An adjuster is held as its aim, and the day of the week that it seeks.

use super::Builtin;
use super::moment::{Moment, Unit};
use crate::value::{Class, Fault, Object, Value};

#[derive(Clone, Copy)]
enum Aim {
    FirstOfMonth,
    LastOfMonth,
    FirstOfNextMonth,
    FirstOfYear,
    LastOfYear,
    Next,
    NextOrSame,
    Previous,
    PreviousOrSame,
}

macro_rules! adjusters {
    ($($signature:literal $aim:ident),*) => {
        const AIMS: &[Aim] = &[$(Aim::$aim),*];

        pub(super) const MEMBERS: &[Builtin] = members! {
            $(read "TemporalAdjusters::" $signature " TemporalAdjuster" |_, day: &[Value]| {
                Object::Composite(Class::TemporalAdjuster, [&[Value::Int(Aim::$aim as i32)], day].concat())
            };)*
            read "LocalDate.with(TemporalAdjuster) S" |_, at: Moment, adjuster: Adjuster| adjuster.apply(at)?;
            read "LocalDateTime.with(TemporalAdjuster) S" |_, at: Moment, adjuster: Adjuster| adjuster.apply(at)?;
            read "ZonedDateTime.with(TemporalAdjuster) S" |_, at: Moment, adjuster: Adjuster| adjuster.apply(at)?;
        };
    };
}

// In the order of `Aim`.
adjusters! {
    "firstDayOfMonth()" FirstOfMonth, "lastDayOfMonth()" LastOfMonth, "firstDayOfNextMonth()" FirstOfNextMonth,
    "firstDayOfYear()" FirstOfYear, "lastDayOfYear()" LastOfYear, "next(DayOfWeek)" Next,
    "nextOrSame(DayOfWeek)" NextOrSame, "previous(DayOfWeek)" Previous, "previousOrSame(DayOfWeek)" PreviousOrSame
}

struct Adjuster {
    aim: Aim,
    /// From Monday.
    weekday: i64,
}

parameters! {
    Adjuster, "a TemporalAdjuster", |heap, value| match heap.parts(value, Class::TemporalAdjuster) {
        Some(&[Value::Int(aim)]) => Some(Adjuster { aim: AIMS[aim as usize], weekday: 0 }),
        Some(&[Value::Int(aim), Value::Enum(_, day)]) => Some(Adjuster { aim: AIMS[aim as usize], weekday: day.into() }),
        _ => None,
    };
}

impl Adjuster {
    fn apply(self, at: Moment) -> Result<Moment, Fault> {
        let date = at.date();
        let ahead = self.weekday - i64::from(date.weekday().to_monday_zero_offset());
        let days = match self.aim {
            Aim::FirstOfMonth => (1 - date.day()).into(),
            Aim::LastOfMonth => (date.days_in_month() - date.day()).into(),
            Aim::FirstOfNextMonth => (date.days_in_month() - date.day() + 1).into(),
            Aim::FirstOfYear => (1 - date.day_of_year()).into(),
            Aim::LastOfYear => (date.days_in_year() - date.day_of_year()).into(),
            Aim::Next => (ahead - 1).rem_euclid(7) + 1,
            Aim::NextOrSame => ahead.rem_euclid(7),
            Aim::Previous => ahead.rem_euclid(7) - 7,
            Aim::PreviousOrSame => -(-ahead).rem_euclid(7),
        };
        at.plus(days, Unit::DAYS)
    }
}
