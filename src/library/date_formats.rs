//! `DateTimeFormatter` and `SimpleDateFormat`, for patterns of numbers and English names.

use smallvec::SmallVec;

use super::Builtin;
use super::legacy_dates::on_day;
use super::member::{as_text, read};
use super::moment::{Form, Moment, Unit, date};
use super::strings::quoted;
use crate::value::{Class, Fault, Heap, LIBRARY_ENUMS, Object, TypeId, Value, write_padded};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "DateTimeFormatter::ofPattern(String) S" |heap, text: Value| {
        pieces(read(heap, text)?).map(|_| formatter(text))?
    };
    pure "DateTimeFormatter::ISO_LOCAL_DATE S" |cx| formatter(cx.heap().string("yyyy-MM-dd"));
    pure "DateTimeFormatter::ISO_DATE S" |cx| formatter(cx.heap().string("yyyy-MM-dd"));
    pure "DateTimeFormatter::BASIC_ISO_DATE S" |cx| formatter(cx.heap().string("yyyyMMdd"));
    read "DateTimeFormatter.format(LocalDate) String" |heap, pattern: Pattern, at: Moment| {
        format(heap, pattern.0, at)?
    };
    read "DateTimeFormatter.format(LocalDateTime) String" |heap, pattern: Pattern, at: Moment| {
        format(heap, pattern.0, at)?
    };
    read "LocalDate.format(DateTimeFormatter) String" |heap, at: Moment, pattern: Pattern| {
        format(heap, pattern.0, at)?
    };
    read "LocalDateTime.format(DateTimeFormatter) String" |heap, at: Moment, pattern: Pattern| {
        format(heap, pattern.0, at)?
    };
    read "LocalTime.format(DateTimeFormatter) String" |heap, at: Moment, pattern: Pattern| {
        format(heap, pattern.0, at)?
    };
    read "ZonedDateTime.format(DateTimeFormatter) String" |heap, at: Moment, pattern: Pattern| {
        format(heap, pattern.0, at)?
    };
    read "OffsetDateTime.format(DateTimeFormatter) String" |heap, at: Moment, pattern: Pattern| {
        format(heap, pattern.0, at)?
    };
    read "SimpleDateFormat::new(String) S" |heap, text: Value| {
        pieces(read(heap, text)?).map(|_| Object::Composite(Class::SimpleDateFormat, vec![text]))?
    };
    read "DateFormat.format(Date) String" |heap, pattern: Pattern, at: Moment| {
        format(heap, pattern.0, at)?
    };
    read "DateFormat.parse(String) Date" |_, pattern: Pattern, text: &str| parse_leniently(text, pattern.0)?;
    read "LocalDate::parse(CharSequence, DateTimeFormatter) S" |_, text: &str, pattern: Pattern| {
        parse(text, pattern.0, false)?
    };
    read "LocalDateTime::parse(CharSequence, DateTimeFormatter) S" |_, text: &str, pattern: Pattern| {
        parse(text, pattern.0, true)?
    };
};

struct Pattern<'h>(&'h str);

parameters! {
    Pattern<'h>, "a DateTimeFormatter", |heap, value| match heap.as_object(value) {
        Some(Object::Composite(Class::DateTimeFormatter | Class::SimpleDateFormat, parts)) => {
            as_text(heap, parts[0]).map(Pattern)
        }
        _ => None,
    };
}

fn formatter(pattern: Value) -> Object {
    Object::Composite(Class::DateTimeFormatter, vec![pattern])
}

/// The letters of the numeric fields, from the year to the second.
const FIELDS: &str = "yMdHms";

enum Piece<'a> {
    Text(&'a str),
    /// A place in [`FIELDS`], and the least number of digits.
    Number(usize, usize),
    /// The name of a month or a day of the week, cut to so many letters.
    Name(TypeId, usize),
}

fn pieces(pattern: &str) -> Result<SmallVec<[Piece<'_>; 12]>, Fault> {
    let (mut pieces, mut rest) = (SmallVec::new(), pattern);
    while let Some(letter) = rest.chars().next() {
        let run = rest.chars().take_while(|&next| next == letter).count() * letter.len_utf8();
        let unsupported = || Fault::unsupported(format!("{} in a date pattern is not supported", quoted(&rest[..run])));
        let (piece, used) = match (letter, run) {
            ('\'', _) => match rest[1..].split_once('\'').ok_or_else(unsupported)?.0 {
                "" => (Piece::Text("'"), 2),
                text => (Piece::Text(text), text.len() + 2),
            },
            ('y' | 'u', 2 | 4) => (Piece::Number(0, run), run),
            ('M', 3 | 4) => (Piece::Name(TypeId::MONTH, if run == 3 { 3 } else { 9 }), run),
            ('E', ..=4) => (Piece::Name(TypeId::DAY_OF_WEEK, if run <= 3 { 3 } else { 9 }), run),
            ('M' | 'd' | 'H' | 'm' | 's', ..=2) => {
                (Piece::Number(FIELDS.chars().position(|field| field == letter).unwrap_or(0), run), run)
            }
            _ if letter.is_ascii_alphabetic() || matches!(letter, '[' | ']' | '{' | '}' | '#') => {
                return Err(unsupported());
            }
            _ => (Piece::Text(&rest[..run]), run),
        };
        pieces.push(piece);
        rest = &rest[used..];
    }
    Ok(pieces)
}

fn names(of: TypeId, letters: usize) -> impl Iterator<Item = String> {
    let constants = LIBRARY_ENUMS.into_iter().filter(move |row| row.0 == of).flat_map(|row| row.3.split(' '));
    constants.map(move |name| name[..1].to_owned() + &name[1..letters.min(name.len())].to_lowercase())
}

fn format(heap: &Heap, pattern: &str, at: Moment) -> Result<String, Fault> {
    let date = at.date();
    let [hour, minute, second] = [at.clock(Unit::HOURS, 24), at.clock(Unit::MINUTES, 60), at.clock(Unit::SECONDS, 60)];
    let fields = [date.year().into(), date.month().into(), date.day().into(), hour, minute, second];
    let mut out = heap.buffer();
    for piece in pieces(pattern)? {
        match piece {
            Piece::Text(text) => out.push_str(text),
            Piece::Number(3.., _) if at.form == Form::Date => {
                return Err(Fault::of(Class::DateTimeException, "a LocalDate has no time to format"));
            }
            Piece::Number(0, 2) => write_number(fields[0] % 100, 2, &mut out),
            Piece::Number(field, width) => write_number(fields[field], width, &mut out),
            Piece::Name(TypeId::MONTH, letters) => {
                out.extend(names(TypeId::MONTH, letters).nth(fields[1] as usize - 1))
            }
            Piece::Name(of, letters) => {
                out.extend(names(of, letters).nth(date.weekday().to_monday_zero_offset() as usize))
            }
        }
    }
    Ok(out)
}

fn write_number(n: i64, width: usize, out: &mut String) {
    if n < 0 {
        out.push('-');
    }
    write_padded(n.unsigned_abs(), width - usize::from(n < 0), out);
}

fn parse(text: &str, pattern: &str, with_time: bool) -> Result<Moment, Fault> {
    let mismatch = || {
        Fault::of(
            Class::DateTimeParseException,
            format!("{} does not fit the date pattern {}", quoted(text), quoted(pattern)),
        )
    };
    let [Some(year), Some(month), Some(day), hour, minute, second] =
        scan(text, &pieces(pattern)?, false).ok_or_else(mismatch)?
    else {
        return Err(mismatch());
    };
    // Java reads 31 April as 30 April.
    let last = date(year, month, 1)?.days_in_month().into();
    let day = Moment::of_date(date(year, month, if day <= 31 { day.min(last) } else { day })?);
    if !with_time {
        return Ok(day);
    }
    day.at(&[hour.ok_or_else(mismatch)?, minute.unwrap_or(0), second.unwrap_or(0)].map(Value::Long))
}

/// As `SimpleDateFormat` does: it takes fewer digits, lets a field run over, and ignores what follows.
fn parse_leniently(text: &str, pattern: &str) -> Result<Moment, Fault> {
    let [year, month, day, hour, minute, second] = scan(text, &pieces(pattern)?, true)
        .ok_or_else(|| Fault::of(Class::ParseException, format!("Unparseable date: \"{text}\"")))?;
    let start = Moment::EPOCH.recast(Class::Date);
    let seconds = (hour.unwrap_or(0) * 60 + minute.unwrap_or(0)) * 60 + second.unwrap_or(0);
    on_day(start, year.unwrap_or(1970), month.unwrap_or(1) - 1, day.unwrap_or(1))?.plus(seconds, Unit::SECONDS)
}

fn scan(mut text: &str, pieces: &[Piece<'_>], is_lenient: bool) -> Option<[Option<i64>; 6]> {
    let mut fields = [None; 6];
    for piece in pieces {
        let used = match *piece {
            Piece::Text(literal) => text.starts_with(literal).then_some(literal.len())?,
            Piece::Number(field, width) => {
                let digits = text.bytes().take(width.max(2)).take_while(u8::is_ascii_digit).count();
                let number: i64 = text[..digits].parse().ok().filter(|_| digits >= width || is_lenient)?;
                fields[field] = Some(number + if (field, width) == (0, 2) { 2000 } else { 0 });
                digits
            }
            Piece::Name(of, letters) => {
                let (number, name) = (1..).zip(names(of, letters)).find(|(_, name)| text.starts_with(name))?;
                fields[1] = if of == TypeId::MONTH { Some(number) } else { fields[1] };
                name.len()
            }
        };
        text = &text[used..];
    }
    (text.is_empty() || is_lenient).then_some(fields)
}
