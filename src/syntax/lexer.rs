//! Cuts text into tokens. It never fails: what is no token becomes a [`Kind::Stray`], for a later stage to report.

use std::ops::Range;

use logos::Logos;

use super::mistakes;
use super::token::{Kind, Lexed, Tokens};
use crate::diag::{Diagnostic, Source, SourceId, Span};

impl<'s> Tokens<'s> {
    pub(crate) fn of(id: SourceId, source: &'s Source, diagnostics: &mut Vec<Diagnostic>) -> Self {
        const MOST_BYTES: usize = 1 << 30;
        if source.text().len() > MOST_BYTES {
            let error = Diagnostic::error("too-large", Span::new(id, 0..0), "the file is larger than 1 GiB");
            diagnostics.push(error.with_help("split it into several files"));
            return Self::read(id, "", glance, diagnostics);
        }
        diagnostics.extend(source.remarks(id));
        Self::read(id, source.text(), glance, diagnostics)
    }

    fn read(
        source: SourceId,
        text: &'s str,
        short_cut: impl Fn(&[u8], usize, &mut Vec<Lexed>) -> usize,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut tokens = Vec::with_capacity(text.len() / 3);
        let mut warned_of_space = false;
        let mut lexer = Kind::lexer(text);
        loop {
            let from = lexer.span().end;
            lexer.bump(short_cut(text.as_bytes(), from, &mut tokens) - from);
            let Some(lexed) = lexer.next() else { break };
            let Range { start, end } = lexer.span();
            let rest = lexer.remainder();
            match lexed {
                Ok(Kind::OpenComment) => {
                    let length = rest.find("*/").map(|offset| offset + 2);
                    if length.is_none() {
                        diagnostics.push(mistakes::open_comment(Span::new(source, start..end)));
                    }
                    lexer.bump(length.unwrap_or(rest.len()));
                }
                Ok(Kind::Hash) if starts_comment(&text[..start], rest) => {
                    diagnostics.push(mistakes::hash_comment(Span::new(source, start..end)));
                    lexer.bump(rest.find('\n').unwrap_or(rest.len()));
                }
                Ok(Kind::OpenQuote) => {
                    let length = if lexer.slice() == "\"" { wrapped_string_length(rest) } else { None };
                    // Each escaped quote in the rest of the line would start another search for its partner.
                    let escapes = || rest.split('\n').next().filter(|line| line.contains('\\')).map_or(0, str::len);
                    lexer.bump(length.unwrap_or_else(escapes));
                    let kind = if length.is_some() { Kind::Text } else { Kind::Stray };
                    tokens.push((start as u32, kind, lexer.span().end as u32));
                }
                Ok(kind) => tokens.push((start as u32, kind, end as u32)),
                Err(()) if lexer.slice().starts_with(is_odd_space) => {
                    if !std::mem::replace(&mut warned_of_space, true) {
                        diagnostics.push(mistakes::odd_space(Span::new(source, start..end), lexer.slice()));
                    }
                }
                Err(()) => tokens.push((start as u32, Kind::Stray, end as u32)),
            }
        }
        Self { source, text, tokens }
    }
}

/// Takes the tokens that are told at a glance, and returns where the first other one starts. They are most of a file, and
/// the automaton is several times slower.
#[inline]
fn glance(text: &[u8], mut start: usize, tokens: &mut Vec<Lexed>) -> usize {
    /// By byte, whether it may be in a name.
    const IN_NAME: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
            byte += 1;
        }
        table
    };
    while let [first, rest @ ..] = &text[start..] {
        let (kind, more) = match first {
            b' ' | b'\n' => {
                start += 1;
                continue;
            }
            b'(' => (Kind::Open, 0),
            b')' => (Kind::Close, 0),
            b',' => (Kind::Comma, 0),
            b';' => (Kind::Semicolon, 0),
            b'0'..=b'9' => match rest.iter().position(|byte| !byte.is_ascii_digit()) {
                Some(more) if !IN_NAME[usize::from(rest[more])] && rest[more] != b'.' => (Kind::Number, more),
                _ => break,
            },
            &first if IN_NAME[usize::from(first)] => match rest.iter().position(|&byte| !IN_NAME[usize::from(byte)]) {
                Some(more) if rest[more].is_ascii() => (Kind::Name, more),
                _ => break,
            },
            _ => break,
        };
        tokens.push((start as u32, kind, (start + 1 + more) as u32));
        start += 1 + more;
    }
    start
}

/// How far a string runs that is closed on the next line, as Drools allows. One that seems to be closed only by the
/// start of another string is taken for a mistake.
fn wrapped_string_length(rest: &str) -> Option<usize> {
    let mut lines = rest.split_inclusive('\n');
    let (first, second) = (lines.next()?, lines.next()?);
    let (inside, after) = second.split_once('"')?;
    (!inside.ends_with('\\') && after.matches('"').count() % 2 == 0).then_some(first.len() + inside.len() + 1)
}

/// Tells the comments of old DRL from the inline cast `a#B`.
fn starts_comment(before: &str, after: &str) -> bool {
    let follows_operand = before.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | ')' | ']'));
    !(follows_operand && after.starts_with(char::is_alphabetic))
}

fn is_odd_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diag::Sources;

    #[test]
    fn a_glance_gives_the_tokens_of_the_automaton() {
        let (id, mut rng) = (Sources::default().add(Source::new("", "")), fastrand::Rng::with_seed(1));
        let letters: Vec<_> = "aeL_$019  \n\t(),;.+-#/*\"é\u{a0}".chars().collect();
        for _ in 0..3000 {
            let text: String = (0..rng.usize(..24)).filter_map(|_| rng.choice(&letters)).collect();
            let [mut ours, mut plain] = [Vec::new(), Vec::new()];
            let expected = Tokens::read(id, &text, |_, start, _| start, &mut plain).tokens;
            assert_eq!((Tokens::read(id, &text, glance, &mut ours).tokens, ours), (expected, plain), "{text:?}");
        }
    }
}
