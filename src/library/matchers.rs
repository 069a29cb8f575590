//! `Pattern` and `Matcher`. A pattern is held as its text, which the cache in [`patterns`] compiles.

use super::member::{as_text, read, toll, unexpected};
use super::{Builtin, Context, lists, occurrences, patterns, utf16};
use crate::value::{Class, Fault, Heap, Object, Value};

pub(super) const MEMBERS: &[Builtin] = members! {
    read "Pattern::CASE_INSENSITIVE int" |_| 2;
    read "Pattern::MULTILINE int" |_| 8;
    read "Pattern::DOTALL int" |_| 32;
    pure "Pattern::compile(String) S" |cx, text: Value| compile(cx.heap(), text, 0)?;
    pure "Pattern::compile(String, int) S" |cx, text: Value, flags: i32| compile(cx.heap(), text, flags)?;
    read "Pattern::matches(String, CharSequence) boolean" |_, pattern: &str, text: &str| patterns::matches(pattern, text)?;
    read "Pattern::quote(String) String" |_, text: &str| format!(r"\Q{}\E", text.replace(r"\E", r"\E\\E\Q"));
    pure "Pattern.matcher(CharSequence) Matcher" |cx, this: Value, text: Value| {
        let heap = cx.heap();
        let pattern = heap.parts(this, Class::Pattern).ok_or_else(|| unexpected(heap, this, "a Pattern"))?[0];
        let text = read::<&str>(heap, text)?.to_owned();
        Object::Composite(Class::Matcher, vec![pattern, heap.string(&text), Value::Int(0)])
    };
    impure "Matcher.find() boolean" |cx, this: Value| advance(cx, this, false)?;
    impure "Matcher.matches() boolean" |cx, this: Value| advance(cx, this, true)?;
    read "Matcher.group() String" |_, this: Matcher| this.group(0)?.map(|range| this.text[range].to_owned());
    read "Matcher.group(int) String" |_, this: Matcher, n: i32| this.group(n)?.map(|range| this.text[range].to_owned());
    read "Matcher.group(String) String" |_, this: Matcher, name: &str| {
        this.group(this.number_of(name)?)?.map(|range| this.text[range].to_owned())
    };
    read "Matcher.groupCount() int" |_, this: Matcher| patterns::searcher(this.pattern)?.captures_len() - 1;
    read "Matcher.start() int" |_, this: Matcher| this.group(0)?.map(|range| utf16::length(&this.text[..range.start]));
    read "Matcher.end() int" |_, this: Matcher| this.group(0)?.map(|range| utf16::length(&this.text[..range.end]));
    read "Matcher.replaceAll(String) String" |heap, this: Matcher, with: &str| {
        occurrences::replace(heap, this.text, &*patterns::searcher(this.pattern)?, with, usize::MAX)?
    };
};

struct Matcher<'h> {
    pattern: &'h str,
    text: &'h str,
    /// The byte at which the next search starts.
    next: usize,
    /// The first byte and the end of each group of the last match, or nulls.
    groups: &'h [Value],
}

parameters! {
    Matcher<'h>, "a Matcher", |heap, value| Matcher::of(heap, value);
}

impl<'h> Matcher<'h> {
    fn of(heap: &'h Heap, value: Value) -> Option<Self> {
        let [pattern, text, next, groups @ ..] = heap.parts(value, Class::Matcher)? else { return None };
        Some(Self {
            pattern: as_text(heap, *pattern)?,
            text: as_text(heap, *text)?,
            next: next.whole()? as usize,
            groups,
        })
    }

    fn group(&self, number: i32) -> Result<Option<std::ops::Range<usize>>, Fault> {
        if self.groups.is_empty() {
            return Err(Fault::of(Class::IllegalStateException, "No match found"));
        }
        let place = 2 * lists::place(number, self.groups.len() / 2)?;
        Ok(self.groups[place]
            .whole()
            .zip(self.groups[place + 1].whole())
            .map(|(start, end)| start as usize..end as usize))
    }

    fn number_of(&self, name: &str) -> Result<i32, Fault> {
        let place = patterns::searcher(self.pattern)?.capture_names().position(|own| own == Some(name));
        let unknown = || Fault::of(Class::IllegalArgumentException, format!("No group with name <{name}>"));
        place.map(|place| place as i32).ok_or_else(unknown)
    }
}

fn compile(heap: &mut Heap, text: Value, flags: i32) -> Result<Object, Fault> {
    const FLAGS: [(i32, &str); 3] = [(2, "(?i)"), (8, "(?m)"), (32, "(?s)")];
    if FLAGS.iter().fold(flags, |rest, (bit, _)| rest & !bit) != 0 {
        return Err(Fault::unsupported(format!("the flags {flags} of a Pattern are not supported")));
    }
    let prefixes = FLAGS.iter().filter(|(bit, _)| flags & bit != 0).map(|flag| flag.1);
    let pattern: String = prefixes.chain([read::<&str>(heap, text)?]).collect();
    patterns::searcher(&pattern).map(|_| Object::Composite(Class::Pattern, vec![heap.string(&pattern)]))
}

/// Looks for the next match, or for one of the whole text.
fn advance(cx: &mut dyn Context, matcher: Value, is_whole: bool) -> Result<bool, Fault> {
    let searched = cx.heap().parts(matcher, Class::Matcher).map_or(Value::Null, |parts| parts[1]);
    let heap = toll(cx, &[searched])?;
    let Matcher { pattern, text, next, .. } = read(heap, matcher)?;
    let found = match is_whole {
        true => patterns::whole(pattern)?.captures(text),
        false if next > text.len() => None,
        false => patterns::searcher(pattern)?.captures_at(text, next),
    };
    // An empty match must not be found again.
    let next = found.as_ref().and_then(|groups| groups.get(0)).map_or(next, |all| {
        let step = text[all.end()..].chars().next().map_or(1, char::len_utf8);
        all.end() + if all.is_empty() { step } else { 0 }
    });
    let ends = |group: Option<regex::Match<'_>>| {
        group.map_or([Value::Null; 2], |group| [group.start(), group.end()].map(|byte| Value::Long(byte as i64)))
    };
    let groups: Vec<_> = found.iter().flat_map(regex::Captures::iter).flat_map(ends).collect();
    let is_found = found.is_some();
    if let Some(Object::Composite(_, parts)) = heap.as_object_mut(matcher) {
        parts.splice(2.., [Value::Long(next as i64)].into_iter().chain(groups));
    }
    Ok(is_found)
}
