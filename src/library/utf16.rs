//! Java counts a string in UTF-16 units, but the heap holds it as UTF-8. In ASCII the two agree, which is the fast path.

use std::ops::Range;

use super::{lists, occurrences};
use crate::value::{Class, Fault};

pub(super) fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// Half of a surrogate pair cannot be held, and becomes the question mark that Java would print.
pub(super) fn character(unit: u16) -> char {
    char::from_u32(unit.into()).unwrap_or('?')
}

/// The byte at which a unit starts, or the end of the text if the index is past it.
/// An index inside a surrogate pair is moved to the pair's end.
pub(super) fn offset(text: &str, index: usize) -> usize {
    let end = index.min(text.len());
    if text.as_bytes()[..end].is_ascii() {
        return end;
    }
    let mut units = 0;
    let start = text.char_indices().find(|(_, character)| {
        units += character.len_utf16();
        units - character.len_utf16() >= index
    });
    start.map_or(text.len(), |(offset, _)| offset)
}

/// The bytes of a range of units.
pub(super) fn span(text: &str, from: i32, to: i32) -> Result<Range<usize>, Fault> {
    if let Ok(bytes) = lists::range(from, to, text.len())
        && text.as_bytes()[..bytes.end].is_ascii()
    {
        return Ok(bytes);
    }
    let Range { start, end } = lists::range(from, to, length(text)).map_err(in_text)?;
    let bytes = offset(text, start)..offset(text, end);
    if length(&text[..bytes.start]) != start || length(&text[..bytes.end]) != end {
        return Err(Fault::unsupported(format!("the range from {from} to {to} would split a character in two")));
    }
    Ok(bytes)
}

pub(super) fn unit(text: &str, index: i32) -> Result<u16, Fault> {
    let unit = usize::try_from(index).ok().and_then(|index| match text.as_bytes().get(..=index) {
        Some(bytes) if bytes.is_ascii() => Some(bytes[index].into()),
        _ => text.encode_utf16().nth(index),
    });
    unit.ok_or_else(|| in_text(lists::out_of_bounds(index, length(text))))
}

/// Java's `indexOf`.
pub(super) fn find(text: &str, part: &str, from: i32) -> i32 {
    let start = offset(text, from.max(0) as usize);
    lists::or_minus_one(occurrences::first(&text[start..], part).map(|found| length(&text[..start + found])))
}

/// Java's `lastIndexOf`.
pub(super) fn find_last(text: &str, part: &str, from: i32) -> i32 {
    let end = usize::try_from(from).ok().map(|from| text.floor_char_boundary(offset(text, from) + part.len()));
    lists::or_minus_one(end.and_then(|end| text[..end].rfind(part)).map(|found| length(&text[..found])))
}

fn in_text(fault: Fault) -> Fault {
    fault.narrowed(Class::StringIndexOutOfBoundsException)
}
