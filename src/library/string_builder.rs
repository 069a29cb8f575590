//! `StringBuilder` and `StringJoiner`. What it shares with `String` is in `strings`.

use super::member::{read, toll, unexpected};
use super::utf16::{self, length, span};
use super::{Builtin, Context, lists, strings};
use crate::value::{Class, Fault, Heap, Object, Value, to_text, write_text};

pub(super) const MEMBERS: &[Builtin] = members! {
    pure "StringJoiner::new(String) S" |cx, between: Value| {
        let nothing = cx.heap().string("");
        Object::Composite(Class::StringJoiner, vec![between, nothing, nothing])
    };
    read "StringJoiner::new(String, String, String) S" |_, texts: &[Value]| {
        Object::Composite(Class::StringJoiner, texts.to_vec())
    };
    impure "StringJoiner.add(String) S" |cx, this: Value, text: Value| {
        cx.heap().reserve(size_of::<Value>())?;
        if let Some(Object::Composite(Class::StringJoiner, parts)) = cx.heap().as_object_mut(this) {
            parts.push(text);
        }
        this
    };
    read "StringBuilder::new() S" |_| Object::Builder(String::new());
    read "StringBuilder::new(int) S" |_, capacity: i32| lists::count(capacity).map(|_| Object::Builder(String::new()))?;
    read "StringBuilder::new(CharSequence) S" |_, text: &str| Object::Builder(text.into());
    impure "StringBuilder.append(Object) S" |cx, this: Value, value: Value| append(cx.heap(), this, value)?;
    impure "StringBuilder.append(char[]) S" |cx, this: Value, units: Value| {
        let more = strings::from_chars(cx.heap(), units)?;
        splice(cx, this, |length| (length, length), &more)?
    };
    impure "StringBuilder.insert(int, Object) S" |cx, this: Value, at: i32, value: Value| {
        to_text(cx.heap(), value).and_then(|text| splice(cx, this, |_| (at, at), &text))?
    };
    impure "StringBuilder.replace(int, int, String) S" |cx, this: Value, from: i32, to: i32, with: Value| {
        to_text(cx.heap(), with).and_then(|text| splice(cx, this, |length| (from, to.min(length)), &text))?
    };
    impure "StringBuilder.delete(int, int) S" |cx, this: Value, from: i32, to: i32| {
        splice(cx, this, |length| (from, to.min(length)), "")?
    };
    impure "StringBuilder.deleteCharAt(int) S" |cx, this: Value, at: i32| {
        splice(cx, this, |_| (at, at.saturating_add(1)), "")?
    };
    impure "StringBuilder.setCharAt(int, char) void" |cx, this: Value, at: i32, unit: u16| {
        splice(cx, this, |_| (at, at.saturating_add(1)), &utf16::character(unit).to_string()).map(drop)?
    };
    impure "StringBuilder.setLength(int) void" |cx, this: Value, wanted: i32| {
        let padding = lists::count(wanted)?.saturating_sub(length(read(cx.heap(), this)?));
        cx.heap().ensure_room(padding)?;
        splice(cx, this, |length| (wanted.min(length), length), &"\0".repeat(padding)).map(drop)?
    };
    impure "StringBuilder.reverse() S" |cx, this: Value| {
        buffer(toll(cx, &[this])?, this).map(|text| *text = text.chars().rev().collect()).map(|()| this)?
    };
};

#[inline(always)]
fn buffer(heap: &mut Heap, builder: Value) -> Result<&mut String, Fault> {
    if !matches!(heap.as_object(builder), Some(Object::Builder(_))) {
        return Err(unexpected(heap, builder, "a StringBuilder"));
    }
    match heap.as_object_mut(builder) {
        Some(Object::Builder(text)) => Ok(text),
        _ => unreachable!("it was a builder a moment ago"),
    }
}

fn append(heap: &mut Heap, builder: Value, value: Value) -> Result<Value, Fault> {
    // The buffer leaves the heap while it is written to, unless the value might lead back to it.
    let mut text = match value {
        Value::Record(_) | Value::Object(_) => {
            let more = to_text(heap, value)?;
            heap.reserve(more.len())?;
            buffer(heap, builder)?.push_str(&more);
            heap.give_back(more);
            return Ok(builder);
        }
        _ => std::mem::take(buffer(heap, builder)?),
    };
    let old = text.len();
    let outcome = write_text(heap, value, &mut text).and_then(|()| heap.reserve(text.len() - old));
    if outcome.is_err() {
        text.truncate(old);
    }
    *buffer(heap, builder)? = text;
    outcome.map(|()| builder)
}

/// Replaces the units between the bounds, which may depend on the length.
fn splice(
    cx: &mut dyn Context,
    builder: Value,
    bounds: impl Fn(i32) -> (i32, i32),
    with: &str,
) -> Result<Value, Fault> {
    let heap = toll(cx, &[builder])?;
    heap.reserve(with.len())?;
    let text = buffer(heap, builder)?;
    let (from, to) = bounds(length(text) as i32);
    text.replace_range(span(text, from, to)?, with);
    Ok(builder)
}
