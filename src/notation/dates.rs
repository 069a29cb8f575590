//! Dates and times in the usual spellings.

use std::sync::LazyLock;

use jiff::{SignedDuration, civil};
use regex::Regex;

use super::Readings;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// A text, read as a date with or without a time.
#[derive(Default)]
pub(crate) struct Moment {
    /// If the day comes before the month, and if it comes after.
    pub(crate) readings: Readings<civil::DateTime>,
    pub(super) has_points: bool,
    pub(crate) lacks_century: bool,
}

impl Moment {
    pub(crate) fn of(text: &str) -> Self {
        const LONGEST: usize = 80;
        if let Some(date) = (text.len() == "2026-03-14".len()).then(|| text.parse::<civil::Date>().ok()).flatten() {
            return Self { readings: [Some(date.into()); 2], ..Self::default() };
        }
        (text.len() <= LONGEST).then(|| read(&text.to_lowercase())).flatten().unwrap_or_default()
    }

    /// Its reading, if there is only one that people mean.
    #[cfg(feature = "sheets")]
    pub(crate) fn certain(&self) -> Option<civil::DateTime> {
        match self.readings {
            [Some(day_first), Some(month_first)] if day_first != month_first && !self.has_points => None,
            [day_first, month_first] => day_first.or(month_first),
        }
    }
}

fn read(text: &str) -> Option<Moment> {
    let (date, time) = split_time(text)?;
    let separators = |c: char| c.is_whitespace() || "-/.,年月日".contains(c);
    let mut parts: Vec<&str> = date.split(separators).filter(|part| !part.is_empty()).collect();
    parts.retain(|&part| part != "of" && place_among(part, &WEEKDAYS).is_none());
    if let [compact] = parts[..]
        && compact.len() == 8
    {
        parts = vec![compact.get(..4)?, compact.get(4..6)?, compact.get(6..)?];
    }
    let [first, second, third] = parts[..] else { return None };
    let (year, orders) = match (first.len(), place_among(first, &MONTHS), place_among(second, &MONTHS)) {
        (_, Some(_), _) => (third, [(first, second); 2]),
        (4, ..) if first.parse::<u16>().is_ok() => (first, [(second, third); 2]),
        (.., Some(_)) => (third, [(second, first); 2]),
        _ => (third, [(second, first), (first, second)]),
    };
    let full_year = match (year.len(), year.parse::<i16>().ok()?) {
        (4, year) => year,
        (2, year @ ..30) => 2000 + year,
        (2, year) => 1900 + year,
        _ => return None,
    };
    let readings = orders.map(|(month, day)| {
        let month = place_among(month, &MONTHS).map(|place| place as i8 + 1).or_else(|| month.parse().ok())?;
        let day = ["st", "nd", "rd", "th"].iter().find_map(|ending| day.strip_suffix(ending)).unwrap_or(day);
        Some(civil::Date::new(full_year, month, day.parse().ok()?).ok()?.to_datetime(time))
    });
    Some(Moment { readings, has_points: date.contains('.'), lacks_century: year.len() == 2 })
}

/// The name that a word of three letters or more begins.
fn place_among(word: &str, names: &[&str]) -> Option<usize> {
    names.iter().position(|name| word.len() >= 3 && name.starts_with(word))
}

fn split_time(text: &str) -> Option<(&str, civil::Time)> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?:t|\s+(?:at\s+)?)([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,]([0-9]{1,9}))?)?\s*(?:([ap])\.?m\.?)?$",
        )
        .expect("the pattern is sound")
    });
    if !text.contains(':') {
        return Some((text, civil::Time::midnight()));
    }
    let found = TIME.captures(text)?;
    let part = |index| found.get(index).map_or("0", |part| part.as_str());
    let hour = match (part(1).parse::<i8>().ok()?, part(5)) {
        (hour @ 1..=12, "a") => hour % 12,
        (hour @ 1..=12, "p") => hour % 12 + 12,
        (_, "a" | "p") => return None,
        (hour, _) => hour,
    };
    let nanoseconds = format!("{:0<9}", part(4)).parse().ok()?;
    let time = civil::Time::new(hour, part(2).parse().ok()?, part(3).parse().ok()?, nanoseconds).ok()?;
    Some((&text[..found.get(0)?.start()], time))
}

/// A date that has lost its format. Only those from 1927 to 2119 count, so that a year alone is not taken for one.
pub(super) fn from_serial(days: f64) -> Option<civil::DateTime> {
    let since = SignedDuration::from_secs((days * 86_400.0).round() as i64);
    (10_000.0..80_000.0).contains(&days).then(|| civil::datetime(1899, 12, 30, 0, 0, 0, 0).saturating_add(since))
}
