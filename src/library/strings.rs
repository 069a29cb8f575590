//! `String`, `CharSequence` and `Normalizer`.

use unicode_normalization::UnicodeNormalization;

use super::characters::{is_whitespace, lower, upper};
use super::member::{Text, read, unexpected};
use super::occurrences::{first, replace, replace_text, split};
use super::utf16::{self, find, find_last, length, span};
use super::{Builtin, lists, patterns};
use crate::value::{Fault, Heap, Object, Value, elements, to_text, write_text};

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
    read "CharSequence.substring(int) String" |_, text: Text, from: i32| {
        text.excerpt(&text[span(&text, from, length(&text) as i32)?])
    };
    read "CharSequence.substring(int, int) String" |_, text: Text, from: i32, to: i32| {
        text.excerpt(&text[span(&text, from, to)?])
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
    read "String.contains(CharSequence) boolean" |_, text: &str, part: &str| first(text, part).is_some();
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

    read "String.toLowerCase() String" |heap, text: &str| in_lower_case(heap, text);
    read "String.toUpperCase() String" |heap, text: &str| in_upper_case(heap, text);
    read "String.toLowerCase(Locale) String" |heap, text: &str| in_lower_case(heap, text);
    read "String.toUpperCase(Locale) String" |heap, text: &str| in_upper_case(heap, text);
    read "String.trim() String" |_, text: Text| text.excerpt(trim(&text));
    read "String.strip() String" |_, text: Text| text.excerpt(text.trim_matches(is_whitespace));
    read "String.stripLeading() String" |_, text: Text| text.excerpt(text.trim_start_matches(is_whitespace));
    read "String.stripTrailing() String" |_, text: Text| text.excerpt(text.trim_end_matches(is_whitespace));
    read "String.intern() String" |_, text: Value| text;
    read "String.concat(String) String" |heap, text: &str, more: &str| heap.buffer() + text + more;
    read "String.repeat(int) String" |heap, text: &str, times: i32| {
        heap.ensure_room(text.len().saturating_mul(lists::count(times)?))?;
        text.repeat(times as usize)
    };
    read "String.replace(char, char) String" |heap, text: &str, old: u16, new: u16| {
        let (old, new) = (utf16::character(old), utf16::character(new));
        replace_text(heap, text, old.encode_utf8(&mut [0; 4]), new.encode_utf8(&mut [0; 4]))?
    };
    read "String.replace(CharSequence, CharSequence) String" |heap, text: &str, old: &str, new: &str| {
        replace_text(heap, text, old, new)?
    };
    read "String.replaceAll(String, String) String" |heap, text: &str, pattern: &str, with: &str| {
        replace(heap, text, &*patterns::searcher(pattern)?, with, usize::MAX)?
    };
    read "String.replaceFirst(String, String) String" |heap, text: &str, pattern: &str, with: &str| {
        replace(heap, text, &*patterns::searcher(pattern)?, with, 1)?
    };
    read "String.split(String) String[]" |_, text: Text, pattern: &str| split(text, pattern, 0)?;
    read "String.split(String, int) String[]" |_, text: Text, pattern: &str, limit: i32| split(text, pattern, limit)?;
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

/// Drops spaces and control characters from both ends.
pub(super) fn trim(text: &str) -> &str {
    let start = text.bytes().position(|byte| byte > b' ').unwrap_or(text.len());
    &text[start..text.bytes().rposition(|byte| byte > b' ').map_or(start, |last| last + 1)]
}

fn in_lower_case(heap: &Heap, text: &str) -> String {
    recased(heap, text, str::make_ascii_lowercase).unwrap_or_else(|| text.to_lowercase())
}

fn in_upper_case(heap: &Heap, text: &str) -> String {
    recased(heap, text, str::make_ascii_uppercase).unwrap_or_else(|| text.to_uppercase())
}

/// A copy in another case, if the text is ASCII.
#[inline(always)]
fn recased(heap: &Heap, text: &str, change: impl Fn(&mut str)) -> Option<String> {
    let mut copy = text.is_ascii().then(|| heap.buffer() + text)?;
    change(&mut copy);
    Some(copy)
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
    let mut out = heap.buffer();
    for (index, &item) in items.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { between });
        write_text(heap, item, &mut out)?;
    }
    Ok(out)
}
