//! Numbers, dates, truth values and names as people write them.
//!
//! A text that has two readings is settled by the [`Conventions`] that the user states, or else by the other values of
//! its file, and is otherwise refused. This module knows nothing of files or of rules.

mod conventions;
mod dates;
mod numbers;
mod words;

use jiff::civil;

use crate::diag::nearest;
use crate::value::{Data, Date, DateTime};
pub use conventions::{Conventions, DateOrder, DecimalMark};
pub(crate) use dates::Moment;
pub(crate) use numbers::Numeral;
pub(crate) use words::{fold, position_of, quoted};

/// What a text is wanted as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind<'a> {
    Text,
    Whole,
    Fractional,
    Truth,
    Date,
    DateTime,
    /// One of these names.
    Choice(&'a [String]),
}

/// What is wrong with a value, and what to do about it.
#[derive(Clone, Debug)]
pub(crate) struct Complaint {
    pub(crate) message: String,
    pub(crate) help: Option<String>,
}

impl Complaint {
    pub(crate) fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: Some(help.into()) }
    }
}

/// Both on one line.
impl std::fmt::Display for Complaint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

/// A value, and what had to be assumed to read it.
pub(crate) type Reading = (Data, Option<Complaint>);

/// What a text means under each of two conventions, if anything.
type Readings<T> = [Option<T>; 2];

/// For each of two conventions, whether some value of a file can be read by it alone.
#[derive(Clone, Copy, Default)]
struct Evidence([bool; 2]);

impl Evidence {
    fn add<T>(&mut self, [first, second]: &Readings<T>) {
        self.0[0] |= first.is_some() && second.is_none();
        self.0[1] |= second.is_some() && first.is_none();
    }

    fn verdict(self) -> Option<usize> {
        (self.0[0] != self.0[1]).then_some(usize::from(self.0[1]))
    }
}

/// The habits of one file or sheet.
pub(crate) struct Notation<'a> {
    conventions: &'a Conventions,
    /// The decimal mark that such a file most likely has.
    usual_mark: DecimalMark,
    marks: Evidence,
    orders: Evidence,
}

impl<'a> Notation<'a> {
    pub(crate) fn new(conventions: &'a Conventions, usual_mark: DecimalMark) -> Self {
        Self { conventions, usual_mark, marks: Evidence::default(), orders: Evidence::default() }
    }

    /// Learns from a value of the file. All are observed before any is read.
    pub(crate) fn observe(&mut self, text: &str, kind: Kind<'_>) {
        match kind {
            Kind::Whole | Kind::Fractional if text.contains([',', '.']) => self.marks.add(&Numeral::of(text).readings),
            Kind::Date | Kind::DateTime => self.orders.add(&Moment::of(text).readings),
            _ => {}
        }
    }

    pub(crate) fn is_blank(&self, text: &str) -> bool {
        text.is_empty() || self.conventions.blanks.iter().any(|blank| blank.eq_ignore_ascii_case(text))
    }

    /// Reads a text that is trimmed and not blank.
    pub(crate) fn read(&self, text: &str, kind: Kind<'_>) -> Result<Reading, Complaint> {
        let data = match kind {
            Kind::Text => text.into(),
            Kind::Fractional if ["NaN", "Infinity", "-Infinity"].contains(&text) => text.into(),
            Kind::Whole | Kind::Fractional => self.number(text, kind == Kind::Whole)?,
            Kind::Truth => Data::Bool(words::truth(text).ok_or_else(|| unreadable(text, "true or false", "yes"))?),
            Kind::Date | Kind::DateTime => {
                let (moment, assumption) = self.moment(text)?;
                return Ok((moment_as(moment, kind)?, assumption));
            }
            Kind::Choice(names) => choice(text, names)?,
        };
        Ok((data, None))
    }

    fn number(&self, text: &str, is_whole: bool) -> Result<Data, Complaint> {
        if let Ok(whole) = text.parse() {
            return Ok(Data::Integer(whole));
        }
        let numeral = Numeral::of(text);
        if numeral.is_percent && is_whole {
            return Err(percent_for_whole(text));
        }
        let plain = match (&numeral.readings, self.conventions.decimal_mark) {
            ([None, None], _) => return Err(unreadable(text, "a number", "1234.5")),
            (readings, Some(mark)) => readings[mark as usize].as_ref().ok_or_else(|| {
                Complaint::new(format!("{} has another decimal mark", quoted(text)), "see `--decimal-mark`")
            })?,
            ([Some(point), Some(comma)], None) if point != comma => {
                let mark = self.marks.verdict().or_else(|| self.likely_mark(text, is_whole));
                [point, comma][mark.ok_or_else(|| {
                    let message = format!("{} is ambiguous: it may be {point} or {comma}", quoted(text));
                    Complaint::new(message, "settle it with `--decimal-mark point` or `--decimal-mark comma`")
                })?]
            }
            ([Some(only), _] | [_, Some(only)], None) => only,
        };
        plain.parse().map(Data::Decimal).map_err(|_| unreadable(text, "a number of a usable size", "1234.5"))
    }

    /// The mark of a number such as 1,234 or 1.234, where the other reading would be far-fetched.
    fn likely_mark(&self, text: &str, is_whole: bool) -> Option<usize> {
        let is_likely = match (self.usual_mark, text.contains('.')) {
            (DecimalMark::Point, true) => !(is_whole && text.contains(".000")),
            (DecimalMark::Point, false) => is_whole,
            (DecimalMark::Comma, has_point) => is_whole && has_point && !text.contains(".000"),
        };
        (is_likely && self.marks.0 == [false; 2]).then_some(self.usual_mark as usize)
    }

    fn moment(&self, text: &str) -> Result<(civil::DateTime, Option<Complaint>), Complaint> {
        if let Some(moment) = text.replace(',', ".").parse().ok().and_then(dates::from_serial) {
            let message = format!("{text} is read as a spreadsheet's count of days, which is {}", moment.date());
            return Ok((moment, Some(Complaint::new(message, "format the column as dates"))));
        }
        let written = Moment::of(text);
        let moment = match (written.readings, self.conventions.dates) {
            ([None, None], _) => {
                return Err(unreadable(text, "a date, or a date and a time with no zone", "2026-03-14"));
            }
            (readings, Some(order)) => readings[order as usize].ok_or_else(|| {
                Complaint::new(format!("{} has its day and month in another order", quoted(text)), "see `--dates`")
            })?,
            ([Some(day_first), Some(month_first)], None) if day_first != month_first => {
                // No country that writes dates with points puts the month first.
                let order = self.orders.verdict().or(written.has_points.then_some(DateOrder::DayFirst as usize));
                [day_first, month_first][order.ok_or_else(|| {
                    let [first, second] = [day_first, month_first].map(|moment| moment.strftime("%-d %B"));
                    let message = format!("{} is ambiguous: it may be {first} or {second}", quoted(text));
                    Complaint::new(message, "settle it with `--dates dmy` or `--dates mdy`")
                })?]
            }
            ([Some(only), _] | [_, Some(only)], None) => only,
        };
        let assumption = written.lacks_century.then(|| {
            let message = format!("{} has no century, and is read as {}", quoted(text), moment.date());
            Complaint::new(message, "years of two digits are taken to lie from 1930 to 2029; write all four")
        });
        Ok((moment, assumption))
    }
}

/// A date and time as a value of the kind. Only a time of midnight is dropped.
pub(crate) fn moment_as(moment: civil::DateTime, kind: Kind<'_>) -> Result<Data, Complaint> {
    match kind {
        Kind::Date if moment.time() == civil::Time::midnight() => Ok(Data::Date(Date(moment.date()))),
        Kind::Date => Err(Complaint::new(
            format!("{moment} has a time of day, but a date is wanted"),
            "remove the time, or declare the field as LocalDateTime",
        )),
        _ => Ok(Data::DateTime(DateTime(moment))),
    }
}

/// 15% is 0.15, and so 100% would be 1, which is seldom what a field of whole numbers means.
pub(crate) fn percent_for_whole(text: &str) -> Complaint {
    let message = format!("{} is a fraction, but a whole number is wanted", quoted(text));
    Complaint::new(message, "remove the percent sign or format, or give the field a type with decimals")
}

fn choice(text: &str, names: &[String]) -> Result<Data, Complaint> {
    let candidates = || names.iter().map(String::as_str);
    position_of(text, candidates()).map(|place| names[place].as_str().into()).ok_or_else(|| Complaint {
        message: format!("{} is none of {}", quoted(text), quoted(&names.join(", "))),
        help: nearest(text, candidates()).map(|meant| format!("did you mean `{meant}`?")),
    })
}

fn unreadable(text: &str, wanted: &str, example: &str) -> Complaint {
    let help = format!("write it like `{example}`; if it stands for no value, name it with `--blank`");
    Complaint::new(format!("{} is not {wanted}", quoted(text)), help)
}
