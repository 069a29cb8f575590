//! Finding, replacing and splitting at the occurrences of a text or of a regular expression.

use std::ops::Range;

use regex::{Captures, Regex};
use smallvec::SmallVec;

use super::member::{Excerpt, Outcome, Text};
use super::patterns;
use crate::value::{Class, Fault, Heap, Object, Value};

/// The byte at which a part first occurs. The standard search prepares for longer than a short text takes.
#[inline]
pub(super) fn first(text: &str, part: &str) -> Option<usize> {
    const SHORT: usize = 32;
    match (text.as_bytes(), part.as_bytes()) {
        (text, &[only]) if text.len() <= SHORT => text.iter().position(|&byte| byte == only),
        (text, &[only]) => memchr::memchr(only, text),
        (text, part) => memchr::memmem::find(text, part),
    }
}

/// The occurrences of a part that is not empty, from left to right and without overlap.
fn occurrences(text: &str, part: &str) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + first(&text[from..], part)?;
        from = start + part.len();
        Some(start..from)
    })
}

pub(super) fn replace_text(heap: &Heap, text: &str, old: &str, new: &str) -> Result<String, Fault> {
    if new.len() > old.len() {
        let count = if old.is_empty() { text.len() + 1 } else { occurrences(text, old).count() };
        heap.ensure_room(count.saturating_mul(new.len() - old.len()))?;
    }
    if old.is_empty() {
        return Ok(text.replace(old, new));
    }
    let (mut out, mut done) = (heap.buffer(), 0);
    for found in occurrences(text, old) {
        out.push_str(&text[done..found.start]);
        out.push_str(new);
        done = found.end;
    }
    Ok(out + &text[done..])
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
    let (mut out, mut done) = (heap.buffer(), 0);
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

/// The parts of a text, which become an array of strings.
pub(super) struct Pieces(Value, SmallVec<[Range<usize>; 16]>);

pub(super) fn split(text: Text<'_>, pattern: &str, limit: i32) -> Result<Pieces, Fault> {
    let most = if limit > 0 { limit as usize - 1 } else { usize::MAX };
    let (mut pieces, mut start) = (SmallVec::new(), 0);
    let mut cut = |at: Range<usize>| pieces.push(std::mem::replace(&mut start, at.end)..at.start);
    match patterns::as_plain_text(pattern) {
        Some(separator) => occurrences(&text, separator).take(most).for_each(&mut cut),
        None => {
            let regex = patterns::searcher(pattern)?;
            matches(&regex, &text).map(|found| found.range()).filter(|at| at.end > 0).take(most).for_each(&mut cut);
        }
    }
    cut(text.len()..text.len());
    if limit == 0 && pieces.len() > 1 {
        pieces.truncate(pieces.iter().rposition(|piece| !Range::is_empty(piece)).map_or(0, |last| last + 1));
    }
    Ok(Pieces(text.value, pieces))
}

impl Outcome for Pieces {
    fn into_value(self, heap: &mut Heap) -> Result<Value, Fault> {
        heap.ensure_room(self.1.len() * size_of::<Value>())?;
        let mut strings = Vec::with_capacity(self.1.len());
        for piece in &self.1 {
            strings.push(Excerpt(self.0, piece.clone()).into_value(heap)?);
        }
        Ok(heap.allocate(Object::Array(strings)))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn plain_texts_are_found_as_by_the_standard_search_and_by_a_regex() {
        let (heap, mut rng) = (Heap::new(Arc::default(), Arc::default()), fastrand::Rng::with_seed(1));
        let mut random = |most| -> String {
            (0..rng.usize(..=most)).filter_map(|_| rng.choice(['a', 'a', ',', 'é', '.', '\\'])).collect()
        };
        for _ in 0..300 {
            let (text, part, new) = (random(50), random(2), random(3));
            assert_eq!(first(&text, &part), text.find(&part), "{text} {part}");
            assert_eq!(replace_text(&heap, &text, &part, &new).unwrap(), text.replace(&part, &new));
            if let Some(plain) = patterns::as_plain_text(&part) {
                let regex = patterns::searcher(&part).unwrap();
                assert!(matches(&regex, &text).map(|found| found.range()).eq(occurrences(&text, plain)), "{part}");
            }
        }
    }
}
