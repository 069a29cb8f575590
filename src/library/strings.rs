//! `String`, `CharSequence` and `Normalizer`.

use regex::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;

use super::characters::{is_whitespace, lower, upper};
use super::member::{read, toll, unexpected};
use super::utf16::{self, find, find_last, length, span};
use super::{Builtin, Context, lists, patterns};
use crate::value::{Class, Fault, Heap, Object, Value, elements, to_text, write_text};

pub(super) const MEMBERS: &[Builtin] = members! {
    // A form is held as its name.
    read "NormalizerForm::NFC S" |_| String::from("NFC");
    read "NormalizerForm::NFD S" |_| String::from("NFD");
    read "NormalizerForm::NFKC S" |_| String::from("NFKC");
    read "NormalizerForm::NFKD S" |_| String::from("NFKD");
    read "Normalizer::normalize(CharSequence, NormalizerForm) String" |_, text: &str, form: &str| match form {
        "NFC" => text.nfc().collect::<String>(),
        "NFD" => text.nfd().collect(),
        "NFKC" => text.nfkc().collect(),
        _ => text.nfkd().collect(),
    };

    read "CharSequence.length() int" |_, text: &str| length(text);
    read "CharSequence.isEmpty() boolean" |_, text: &str| text.is_empty();
    read "CharSequence.charAt(int) char" |_, text: &str, index: i32| utf16::unit(text, index)?;
    read "CharSequence.substring(int) String" |_, text: &str, from: i32| {
        text[span(text, from, length(text) as i32)?].to_owned()
    };
    read "CharSequence.substring(int, int) String" |_, text: &str, from: i32, to: i32| {
        text[span(text, from, to)?].to_owned()
    };
    read "CharSequence.indexOf(String) int" |_, text: &str, part: &str| find(text, part, 0);
    read "CharSequence.indexOf(String, int) int" |_, text: &str, part: &str, from: i32| find(text, part, from);
    read "CharSequence.lastIndexOf(String) int" |_, text: &str, part: &str| find_last(text, part, i32::MAX);
    read "CharSequence.lastIndexOf(String, int) int" |_, text: &str, part: &str, from: i32| find_last(text, part, from);
    read "String.indexOf(int) int" |_, text: &str, code: i32| search(code, |part| find(text, part, 0));
    read "String.indexOf(int, int) int" |_, text: &str, code: i32, from: i32| {
        search(code, |part| find(text, part, from))
    };
    read "String.lastIndexOf(int) int" |_, text: &str, code: i32| search(code, |part| find_last(text, part, i32::MAX));
    read "String.lastIndexOf(int, int) int" |_, text: &str, code: i32, from: i32| {
        search(code, |part| find_last(text, part, from))
    };

    read "String.isBlank() boolean" |_, text: &str| text.chars().all(is_whitespace);
    read "String.contains(CharSequence) boolean" |_, text: &str, part: &str| text.contains(part);
    read "String.contentEquals(CharSequence) boolean" |_, text: &str, other: &str| text == other;
    read "String.startsWith(String) boolean" |_, text: &str, part: &str| text.starts_with(part);
    read "String.startsWith(String, int) boolean" |_, text: &str, part: &str, from: i32| {
        from >= 0 && find(text, part, from) == from
    };
    read "String.endsWith(String) boolean" |_, text: &str, part: &str| text.ends_with(part);
    read "String.equalsIgnoreCase(String) boolean" |heap, text: &str, other: Value| {
        other != Value::Null && caseless_difference(text, read(heap, other)?) == 0
    };
    read "String.compareToIgnoreCase(String) int" |_, text: &str, other: &str| caseless_difference(text, other);
    read "String.matches(String) boolean" |_, text: &str, pattern: &str| patterns::matches(pattern, text)?;

    read "String.toLowerCase() String" |_, text: &str| text.to_lowercase();
    read "String.toUpperCase() String" |_, text: &str| text.to_uppercase();
    read "String.toLowerCase(Locale) String" |_, text: &str| text.to_lowercase();
    read "String.toUpperCase(Locale) String" |_, text: &str| text.to_uppercase();
    read "String.trim() String" |_, text: &str| text.trim_matches(|c| c <= ' ').to_owned();
    read "String.strip() String" |_, text: &str| text.trim_matches(is_whitespace).to_owned();
    read "String.stripLeading() String" |_, text: &str| text.trim_start_matches(is_whitespace).to_owned();
    read "String.stripTrailing() String" |_, text: &str| text.trim_end_matches(is_whitespace).to_owned();
    read "String.intern() String" |_, text: Value| text;
    read "String.concat(String) String" |_, text: &str, more: &str| [text, more].concat();
    read "String.repeat(int) String" |heap, text: &str, times: i32| {
        heap.ensure_room(text.len().saturating_mul(lists::count(times)?))?;
        text.repeat(times as usize)
    };
    read "String.replace(char, char) String" |_, text: &str, old: u16, new: u16| {
        text.replace(utf16::character(old), utf16::character(new).encode_utf8(&mut [0; 4]))
    };
    read "String.replace(CharSequence, CharSequence) String" |heap, text: &str, old: &str, new: &str| {
        if new.len() > old.len() {
            heap.ensure_room(text.matches(old).count().saturating_mul(new.len() - old.len()))?;
        }
        text.replace(old, new)
    };
    read "String.replaceAll(String, String) String" |heap, text: &str, pattern: &str, with: &str| {
        replace(heap, text, &*patterns::searcher(pattern)?, with, usize::MAX)?
    };
    read "String.replaceFirst(String, String) String" |heap, text: &str, pattern: &str, with: &str| {
        replace(heap, text, &*patterns::searcher(pattern)?, with, 1)?
    };
    pure "String.split(String) String[]" |cx, text: Value, pattern: Value| split(cx, text, pattern, 0)?;
    pure "String.split(String, int) String[]" |cx, text: Value, pattern: Value, limit: i32| {
        split(cx, text, pattern, limit)?
    };
    read "String.toCharArray() char[]" |heap, text: &str| {
        heap.ensure_room(length(text) * size_of::<Value>())?;
        Object::Array(text.encode_utf16().map(Value::Char).collect())
    };

    read "String::new() String" |_| String::new();
    read "String::new(CharSequence) String" |_, text: &str| text.to_owned();
    read "String::new(char[]) String" |heap, units: Value| from_chars(heap, units)?;
    read "String::valueOf(char[]) String" |heap, units: Value| from_chars(heap, units)?;
    read "String::valueOf(Object) String" |heap, value: Value| to_text(heap, value)?;
    read "String::join(CharSequence, CharSequence...) String" |heap, between: &str, items: &[Value]| {
        join(heap, between, items)?
    };
    read "String::join(CharSequence, CharSequence[]) String" |heap, between: &str, all: Value| {
        join(heap, between, &items(heap, all)?)?
    };
    read "String::join(CharSequence, Iterable) String" |heap, between: &str, all: Value| {
        join(heap, between, &items(heap, all)?)?
    };
};

/// A text for a message: in quotes, and cut short if it is long.
pub(super) fn quoted(text: &str) -> String {
    let shown = &text[..text.floor_char_boundary(60)];
    format!("{shown:?}{}", if shown.len() < text.len() { "..." } else { "" })
}

fn search(code: i32, find: impl Fn(&str) -> i32) -> i32 {
    char::from_u32(code as u32).map_or(-1, |character| find(character.encode_utf8(&mut [0; 4])))
}

/// Java's `compareTo`: the difference of the first units that differ, or else of the lengths.
pub(super) fn difference(a: &str, b: &str) -> i32 {
    difference_by(a, b, |unit| unit)
}

pub(super) fn caseless_difference(a: &str, b: &str) -> i32 {
    difference_by(a, b, |unit| lower(upper(unit)))
}

fn difference_by(a: &str, b: &str, fold: impl Fn(u16) -> u16) -> i32 {
    let mut differences = a.encode_utf16().zip(b.encode_utf16()).map(|(a, b)| i32::from(fold(a)) - i32::from(fold(b)));
    differences.find(|&difference| difference != 0).unwrap_or_else(|| length(a) as i32 - length(b) as i32)
}

fn items(heap: &Heap, collection: Value) -> Result<Vec<Value>, Fault> {
    elements(heap, collection).ok_or_else(|| unexpected(heap, collection, "a collection or an array"))
}

pub(super) fn from_chars(heap: &Heap, array: Value) -> Result<String, Fault> {
    let units = items(heap, array)?.into_iter().map(|unit| read(heap, unit)).collect::<Result<Vec<u16>, _>>()?;
    Ok(char::decode_utf16(units).map(|character| character.unwrap_or('?')).collect())
}

pub(super) fn join(heap: &Heap, between: &str, items: &[Value]) -> Result<String, Fault> {
    let mut out = String::new();
    for (index, &item) in items.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { between });
        write_text(heap, item, &mut out)?;
    }
    Ok(out)
}

/// Every match. Unlike the crate's iterator, Java's allows an empty match straight after another match.
fn matches<'t>(regex: &Regex, text: &'t str) -> impl Iterator<Item = regex::Match<'t>> {
    let mut from = Some(0);
    std::iter::from_fn(move || {
        let found = regex.find_at(text, from?)?;
        let step = if found.is_empty() { text[found.end()..].chars().next().map(char::len_utf8) } else { Some(0) };
        from = step.map(|step| found.end() + step);
        Some(found)
    })
}

pub(super) fn replace(heap: &Heap, text: &str, regex: &Regex, with: &str, most: usize) -> Result<String, Fault> {
    let (mut out, mut done) = (String::with_capacity(text.len()), 0);
    let is_plain = !with.contains(['$', '\\']);
    for found in matches(regex, text).take(most) {
        out.push_str(&text[done..found.start()]);
        match (!is_plain).then(|| regex.captures_at(text, found.start())).flatten() {
            Some(groups) => expand(heap, with, &groups, &mut out)?,
            None => out.push_str(with),
        }
        heap.ensure_room(out.len())?;
        done = found.end();
    }
    Ok(out + &text[done..])
}

/// Writes a replacement, in which `$1` and `${name}` stand for groups and a backslash quotes.
fn expand(heap: &Heap, mut rest: &str, groups: &Captures<'_>, out: &mut String) -> Result<(), Fault> {
    let malformed = || {
        Fault::of(
            Class::IllegalArgumentException,
            "the replacement has a stray `$` or `\\`, or names no group: write `\\$` for a dollar",
        )
    };
    while let Some(special) = rest.find(['$', '\\']) {
        out.push_str(&rest[..special]);
        let after = &rest[special + 1..];
        let next = after.chars().next().ok_or_else(malformed)?;
        let (piece, used) = if rest[special..].starts_with('\\') {
            (Some(&after[..next.len_utf8()]), next.len_utf8())
        } else if let Some((name, _)) = after.strip_prefix('{').and_then(|after| after.split_once('}')) {
            (groups.name(name).map(|group| group.as_str()), name.len() + 2)
        } else {
            // The number takes as many digits as still name a group.
            let digits = after.bytes().take_while(u8::is_ascii_digit).count().min(9);
            let number =
                |digits| after[..digits].parse().ok().filter(|&n: &usize| n < groups.len()).map(|n| (n, digits));
            let (group, digits) = (1..=digits).rev().find_map(number).ok_or_else(malformed)?;
            (groups.get(group).map(|group| group.as_str()), digits)
        };
        out.push_str(piece.unwrap_or_default());
        heap.ensure_room(out.len())?;
        rest = &after[used..];
    }
    out.push_str(rest);
    Ok(())
}

fn split(cx: &mut dyn Context, text: Value, pattern: Value, limit: i32) -> Result<Object, Fault> {
    let heap = toll(cx, &[text, pattern])?;
    let (text, pattern) = (read::<&str>(heap, text)?.to_owned(), read::<&str>(heap, pattern)?);
    let most = if limit > 0 { limit as usize - 1 } else { usize::MAX };
    let cuts: Vec<_> = if !pattern.is_empty() && !pattern.contains(|c| r".$|()[{^?*+\".contains(c)) {
        text.match_indices(pattern).map(|(start, _)| start..start + pattern.len()).take(most).collect()
    } else {
        let regex = patterns::searcher(pattern)?;
        matches(&regex, &text).map(|found| found.range()).filter(|cut| cut.end > 0).take(most).collect()
    };
    let starts = std::iter::once(0).chain(cuts.iter().map(|cut| cut.end));
    let mut pieces: Vec<_> =
        starts.zip(cuts.iter().map(|cut| cut.start).chain([text.len()])).map(|(a, b)| &text[a..b]).collect();
    while limit == 0 && !cuts.is_empty() && pieces.last() == Some(&"") {
        pieces.pop();
    }
    heap.ensure_room(text.len() + pieces.len() * size_of::<Value>())?;
    Ok(Object::Array(pieces.into_iter().map(|piece| heap.string(piece)).collect()))
}
