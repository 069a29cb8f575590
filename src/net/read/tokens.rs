//! A cursor over the tokens of a small text format, which all the hand-written readers share.

use logos::Logos;

use super::Parsed;
use crate::diag::{Diagnostic, SourceId, Span};

pub(in crate::net) struct Tokens<'a, T> {
    text: &'a str,
    tokens: Vec<(T, Span)>,
    next: usize,
    end: Span,
}

impl<'a, T: Logos<'a, Source = str, Extras = ()> + Copy + PartialEq> Tokens<'a, T> {
    pub fn new(text: &'a str, source: SourceId) -> Parsed<Self> {
        let mut tokens = Vec::new();
        for (token, bytes) in T::lexer(text).spanned() {
            let Ok(token) = token else {
                let first = text[bytes.start..].chars().next().unwrap_or_default();
                let message = match first {
                    '"' | '{' => format!("this `{first}` is never closed"),
                    _ => format!("unexpected character {first:?}"),
                };
                let span = Span::new(source, bytes.start..bytes.start + first.len_utf8());
                return Err(Diagnostic::error("syntax", span, message).into());
            };
            tokens.push((token, Span::new(source, bytes)));
        }
        let end = text.trim_end().len();
        Ok(Self { text, tokens, next: 0, end: Span::new(source, end..end) })
    }

    pub fn peek(&self) -> Option<T> {
        self.peek_at(0)
    }

    pub fn peek_at(&self, ahead: usize) -> Option<T> {
        self.tokens.get(self.next + ahead).map(|&(token, _)| token)
    }

    /// Where the next token is, or the end.
    pub fn span(&self) -> Span {
        self.tokens.get(self.next).map_or(self.end, |&(_, span)| span)
    }

    /// The next token's text.
    pub fn text(&self) -> &'a str {
        &self.text[self.span().bytes()]
    }

    /// Moves past the next token, and gives its text.
    pub fn advance(&mut self) -> &'a str {
        let text = self.text();
        self.next += 1;
        text
    }

    pub fn eat(&mut self, token: T) -> bool {
        let found = self.peek() == Some(token);
        self.next += usize::from(found);
        found
    }

    pub fn expect(&mut self, token: T, expected: &str) -> Parsed<&'a str> {
        if self.peek() == Some(token) { Ok(self.advance()) } else { Err(self.unexpected(expected)) }
    }

    pub fn unexpected(&self, expected: &str) -> Box<Diagnostic> {
        let found = self.peek().map_or_else(|| "the end".to_owned(), |_| format!("`{:.40}`", self.text()));
        Diagnostic::error("syntax", self.span(), format!("expected {expected}, found {found}")).into()
    }
}

/// The text between a pair of delimiters, where a backslash before one of `escaped` stands for that character.
pub(in crate::net) fn unquote(quoted: &str, escaped: &[char]) -> String {
    let mut characters = quoted[1..quoted.len() - 1].chars().peekable();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        text.push(characters.next_if(|next| character == '\\' && escaped.contains(next)).unwrap_or(character));
    }
    text
}
