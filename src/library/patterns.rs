//! Java's regular expressions, translated for an engine that runs in linear time.

use std::cell::{Cell, RefCell};
use std::fmt::Write;
use std::rc::Rc;

use foldhash::HashMap;
use regex::{Regex, RegexBuilder};

use crate::value::Fault;

/// Whether a pattern must match all of a text, or is searched for in it.
#[derive(Clone, Copy)]
enum Extent {
    Whole,
    Part,
}

#[derive(Default)]
struct Cache {
    regexes: HashMap<Box<str>, Rc<Regex>>,
    /// The sum of the size limits that they were built under.
    bytes: usize,
    has_overflowed: bool,
}

thread_local! {
    /// By extent. One for each thread, so that sessions contend for nothing.
    static COMPILED: [RefCell<Cache>; 2] = Default::default();
    static DEBT: Cell<u64> = const { Cell::new(0) };
}

/// The fuel for the compiling since it was last asked. That is free until the cache overflows, so that what ordinary
/// rules burn does not depend on the thread's past.
pub(super) fn take_debt() -> u64 {
    DEBT.take()
}

/// Says what is wrong with a pattern, if anything, so that a literal one can be refused at load.
pub(crate) fn check_pattern(pattern: &str) -> Result<(), String> {
    let checked = compiled(pattern, Extent::Whole).map(drop).map_err(|fault| fault.message().into());
    take_debt();
    checked
}

pub(super) fn matches(pattern: &str, text: &str) -> Result<bool, Fault> {
    Ok(compiled(pattern, Extent::Whole)?.is_match(text))
}

/// The one text that a pattern matches, if it is spelt plainly or is one quoted mark. It is not empty.
#[inline]
pub(super) fn as_plain_text(pattern: &str) -> Option<&str> {
    let is_special =
        |byte| matches!(byte, b'.' | b'$' | b'|' | b'(' | b')' | b'[' | b'{' | b'^' | b'?' | b'*' | b'+' | b'\\');
    match pattern.as_bytes() {
        [] => None,
        [b'\\', mark] if mark.is_ascii_punctuation() => Some(&pattern[1..]),
        bytes => (!bytes.iter().copied().any(is_special)).then_some(pattern),
    }
}

pub(super) fn whole(pattern: &str) -> Result<Rc<Regex>, Fault> {
    compiled(pattern, Extent::Whole)
}

pub(super) fn searcher(pattern: &str) -> Result<Rc<Regex>, Fault> {
    compiled(pattern, Extent::Part)
}

fn compiled(pattern: &str, extent: Extent) -> Result<Rc<Regex>, Fault> {
    const MOST_CACHED_BYTES: usize = 1 << 27;
    COMPILED.with(|caches| {
        let mut cache = caches[extent as usize].borrow_mut();
        if let Some(regex) = cache.regexes.get(pattern) {
            return Ok(Rc::clone(regex));
        }
        let (regex, bytes) = compile(pattern, extent)
            .map_err(|reason| Fault::unsupported(format!("bad regular expression: {reason}")))?;
        if cache.bytes + bytes > MOST_CACHED_BYTES {
            *cache = Cache { has_overflowed: true, ..Cache::default() };
        }
        if cache.has_overflowed {
            DEBT.set(DEBT.get() + bytes as u64 / 4);
        }
        cache.bytes += bytes;
        Ok(Rc::clone(cache.regexes.entry(pattern.into()).or_insert(Rc::new(regex))))
    })
}

/// The regex, with the size limit that it fitted. Most are small, but Unicode classes in a repetition are not.
fn compile(pattern: &str, extent: Extent) -> Result<(Regex, usize), String> {
    let translated = translate(pattern)?;
    let source = match extent {
        Extent::Whole => format!(r"\A(?:{translated})\z"),
        Extent::Part => translated,
    };
    let within = |bytes| {
        let regex =
            RegexBuilder::new(&source).crlf(true).nest_limit(50).size_limit(bytes).dfa_size_limit(bytes).build();
        regex.map(|regex| (regex, bytes))
    };
    within(1 << 15).or_else(|_| within(1 << 23)).map_err(|error| {
        // The earlier lines quote the translation, which the user did not write.
        error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
    })
}

/// Rewrites what the two dialects spell or mean differently.
fn translate(pattern: &str) -> Result<String, String> {
    let mut out = String::with_capacity(pattern.len());
    let mut rest = pattern;
    let (mut classes, mut groups, mut after_quantifier) = (0_usize, 0_usize, false);
    while let Some(next) = take(&mut rest) {
        match next {
            '\\' => escape(&mut rest, &mut out)?,
            '[' => {
                classes += 1;
                out.push('[');
                rest = ["^]", "]", ":"].iter().fold(rest, |rest, start| match rest.strip_prefix(start) {
                    Some(after) => {
                        out.push_str(&start.replace(']', r"\]").replace(':', r"\x3A"));
                        after
                    }
                    None => rest,
                });
            }
            ']' if classes > 0 => {
                classes -= 1;
                out.push(']');
            }
            '~' => literal(next, &mut out),
            _ if classes > 0 => out.push(next),
            '+' if after_quantifier => return Err("possessive quantifiers are not supported".into()),
            '(' | ')' => {
                groups = if next == '(' { groups + 1 } else { groups.checked_sub(1).ok_or("unopened group")? };
                out.push(next);
            }
            _ => out.push(next),
        }
        after_quantifier = classes == 0 && "*+?}".contains(next);
    }
    Ok(out)
}

fn take(rest: &mut &str) -> Option<char> {
    let next = rest.chars().next()?;
    *rest = &rest[next.len_utf8()..];
    Some(next)
}

fn literal(character: char, out: &mut String) {
    _ = write!(out, r"\x{{{:X}}}", u32::from(character));
}

/// Translates what follows a backslash. Java's shorthand classes hold only ASCII.
fn escape(rest: &mut &str, out: &mut String) -> Result<(), String> {
    const POSIX: [&str; 13] = [
        "Lower", "Upper", "ASCII", "Alpha", "Digit", "Alnum", "Punct", "Graph", "Print", "Blank", "Cntrl", "XDigit",
        "Space",
    ];
    match take(rest).ok_or("it ends with a backslash")? {
        'd' => out.push_str("[0-9]"),
        'D' => out.push_str("[^0-9]"),
        'w' => out.push_str("[[:word:]]"),
        'W' => out.push_str("[[:^word:]]"),
        's' => out.push_str("[[:space:]]"),
        'S' => out.push_str("[[:^space:]]"),
        'h' => out.push_str(r"[\t\p{Zs}]"),
        'R' => out.push_str(r"(?:\r\n|[\n-\r\x85\u2028\u2029])"),
        'e' => out.push_str(r"\x1B"),
        'Q' => {
            let (quoted, after) = rest.split_once(r"\E").unwrap_or((rest, ""));
            quoted.chars().for_each(|character| literal(character, out));
            *rest = after;
        }
        letter @ ('p' | 'P' | 'x') if rest.starts_with('{') => {
            let (name, after) = rest[1..].split_once('}').ok_or("a `{` is not closed")?;
            let negation = if letter == 'P' { "^" } else { "" };
            _ = match POSIX.contains(&name) {
                true => write!(out, "[[:{negation}{}:]]", name.to_lowercase()),
                false => write!(out, r"\{letter}{{{name}}}"),
            };
            *rest = after;
        }
        letter if letter.is_ascii_alphanumeric() => out.extend(['\\', letter]),
        other => literal(other, out),
    }
    Ok(())
}
