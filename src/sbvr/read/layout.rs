//! Splits a file into entries, and their text into tokens.
//!
//! Whatever a word processor does to plain text is undone here: no later stage sees a curly quote or a no-break space.

use std::ops::Range;

use crate::{Diagnostic, SourceId, Span};

/// A word, a number or a single mark.
#[derive(Clone, Debug)]
pub(in crate::sbvr) struct Token {
    /// In lower case, with plain hyphens and apostrophes.
    pub(in crate::sbvr) text: String,
    pub(in crate::sbvr) span: Span,
}

impl Token {
    pub(super) fn is_mark(&self) -> bool {
        !self.text.contains(char::is_alphanumeric)
    }

    pub(super) fn is_number(&self) -> bool {
        let digits = self.text.strip_prefix('-').unwrap_or(&self.text);
        digits.starts_with(|c: char| c.is_ascii_digit())
            && digits.chars().all(|c| c.is_ascii_digit() || ".,".contains(c))
    }
}

/// A caption or label, a colon, and the text up to the next line that has one.
#[derive(Debug)]
pub(super) struct Entry {
    pub(super) caption: String,
    pub(super) caption_span: Span,
    /// Without a final stop.
    pub(super) body: Vec<Token>,
    pub(super) span: Span,
}

/// The tokens' texts, with spaces between.
pub(super) fn join(tokens: &[Token]) -> String {
    tokens.iter().map(|token| token.text.as_str()).collect::<Vec<_>>().join(" ")
}

pub(super) fn entries(source: SourceId, text: &str, diagnostics: &mut Vec<Diagnostic>) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive(['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}']) {
        let content = trimmed(text, start..start + without_comment(line).len());
        start += line.len();
        let span = Span::new(source, content.clone());
        if let Some(colon) = text[content.clone()].find(':').map(|at| content.start + at) {
            let caption = trimmed(text, content.start..colon);
            let (caption_span, body) =
                (Span::new(source, caption.clone()), tokens(source, text, colon + 1..content.end));
            entries.push(Entry { caption: join(&tokens(source, text, caption)), caption_span, body, span });
        } else if !content.is_empty() {
            let more = tokens(source, text, content);
            match entries.last_mut() {
                Some(entry) if !entry.is_interrupted_by(&more) => {
                    entry.body.extend(more);
                    entry.span = entry.span.to(span);
                }
                _ => {
                    let error = Diagnostic::error("missing-caption", span, "this line belongs to no entry");
                    diagnostics
                        .push(error.with_help("start it with a label such as `r1:`, or a caption such as `Term:`"));
                    // Its own continuations need no errors of their own.
                    entries.push(Entry { caption: "note".into(), caption_span: span, body: more, span });
                }
            }
        }
    }
    for entry in &mut entries {
        entry.body.pop_if(|token| token.text == ".");
    }
    entries
}

impl Entry {
    /// A rule that has lost its label must not vanish into the note or the term above it.
    fn is_interrupted_by(&self, line: &[Token]) -> bool {
        !self.body.is_empty() && super::sentence::opens_rule(line)
    }
}

/// Word processors turn a typed `--` into a dash.
fn without_comment(line: &str) -> &str {
    let starts_comment = |&(at, c): &(usize, char)| {
        let rest = &line[at + c.len_utf8()..];
        (c == '-' && rest.starts_with('-')) || ("–—".contains(c) && line[..at].trim_matches(is_blank).is_empty())
    };
    line.char_indices().find(starts_comment).map_or(line, |(at, _)| &line[..at])
}

fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let rest = text[range.clone()].trim_start_matches(is_blank);
    let start = range.end - rest.len();
    start..start + rest.trim_end_matches(is_blank).len()
}

pub(super) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || is_invisible(c)
}

fn plain(c: char) -> char {
    match c {
        '\u{2010}'..='\u{2013}' | '\u{2212}' => '-',
        '‘' | '’' | '‚' => '\'',
        '“' | '”' | '„' | '«' | '»' => '"',
        '_' => ' ',
        _ => c,
    }
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || ('\u{300}'..='\u{36f}').contains(&c)
}

pub(in crate::sbvr) fn tokens(source: SourceId, text: &str, range: Range<usize>) -> Vec<Token> {
    let mut chars = text[range.clone()].char_indices().filter(|&(_, c)| !is_invisible(c)).peekable();
    let mut tokens: Vec<Token> = Vec::new();
    let (mut previous, mut in_word) = (' ', false);
    while let Some((at, original)) = chars.next() {
        let (c, next) = (plain(original), chars.peek().map_or(' ', |&(_, next)| next));
        let span = Span::new(source, range.start + at..range.start + at + original.len_utf8());
        let belongs = match c {
            '-' if !in_word => next.is_ascii_digit(),
            '-' | '\'' => in_word && is_letter(next),
            '.' | ',' => previous.is_ascii_digit() && next.is_ascii_digit(),
            _ => is_letter(c),
        };
        match tokens.last_mut() {
            Some(word) if belongs && in_word => {
                word.text.extend(c.to_lowercase());
                word.span = word.span.to(span);
            }
            _ if c.is_whitespace() || c == '"' || c == '\'' => {}
            _ => tokens.push(Token { text: c.to_lowercase().collect(), span }),
        }
        (previous, in_word) = (c, belongs);
    }
    tokens
}
