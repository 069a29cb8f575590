//! Retags the tokens of one part by their context, so that the grammar is LR(1).
//!
//! It looks ahead freely, joins tokens, drops those that mean nothing and adds markers of no width. It judges almost
//! nothing: what it does not recognise goes to the parser unchanged. Each method consumes tokens up to an `end`, and
//! only brackets, whose depth is bounded, make it recurse.

mod conditions;
mod expressions;
mod items;
mod statements;
mod types;

use std::ops::Range;

pub(super) use items::ATTRIBUTES;

use super::brackets::Brackets;
use super::token::{Kind, Token, Tokens};
use crate::diag::Diagnostic;

pub(super) struct Classifier<'s> {
    tokens: &'s Tokens<'s>,
    /// Whether a line's end may close a statement.
    pub(super) mvel: bool,
    brackets: Brackets,
    at: usize,
    /// The end of the part, past which nothing is seen.
    limit: usize,
    output: Vec<Token>,
    error: Option<Box<Diagnostic>>,
}

impl<'s> Classifier<'s> {
    pub(super) fn new(tokens: &'s Tokens<'s>) -> Self {
        Self { tokens, mvel: false, brackets: Brackets::default(), at: 0, limit: 0, output: Vec::new(), error: None }
    }

    pub(super) fn run(&mut self, part: Range<usize>, read: fn(&mut Self, usize)) -> Result<&[Token], Box<Diagnostic>> {
        self.brackets.pair(self.tokens, part.clone())?;
        self.output.clear();
        (self.at, self.limit) = (part.start, part.end);
        read(self, part.end);
        self.error.take().map_or(Ok(&self.output), Err)
    }

    /// Gives up on the part.
    fn fail(&mut self, error: Diagnostic) {
        self.error.get_or_insert(Box::new(error));
        self.at = self.limit;
    }

    fn kind_at(&self, index: usize) -> Kind {
        if index < self.limit { self.tokens.kind(index) } else { Kind::Stop }
    }

    fn word_at(&self, index: usize) -> &'s str {
        if index < self.limit { self.tokens.word(index) } else { "" }
    }

    fn peek(&self, ahead: usize) -> Kind {
        self.kind_at(self.at + ahead)
    }

    fn word(&self, ahead: usize) -> &'s str {
        self.word_at(self.at + ahead)
    }

    fn previous(&self) -> Kind {
        self.output.last().map_or(Kind::Semicolon, |token| token.1)
    }

    /// The index after a token, or after all that it opens.
    fn after(&self, index: usize) -> usize {
        self.brackets.closer(index) + 1
    }

    /// The first token from here that passes the test and is in no inner brackets, or else `end`.
    fn find(&self, end: usize, test: impl Fn(Kind) -> bool) -> usize {
        let mut index = self.at;
        while index < end && !test(self.kind_at(index)) {
            index = self.after(index);
        }
        index.min(end)
    }

    /// Passes the next token on as it is.
    fn pass(&mut self) {
        if self.at < self.limit {
            self.output.push(self.tokens.get(self.at));
            self.at += 1;
        }
    }

    fn pass_until(&mut self, end: usize) {
        while self.at < end.min(self.limit) {
            self.pass();
        }
    }

    fn retag(&mut self, kind: Kind) {
        self.join(kind, self.at + 1);
    }

    /// Passes on all up to `end` as one token.
    fn join(&mut self, kind: Kind, end: usize) {
        let end = end.min(self.limit);
        if self.at < end {
            self.output.push((self.tokens.get(self.at).0, kind, self.tokens.get(end - 1).2));
            self.at = end;
        }
    }

    /// Adds a marker before the next token.
    fn mark(&mut self, kind: Kind) {
        let offset = self.tokens.get(self.at).0;
        self.output.push((offset, kind, offset));
    }

    /// Adds a marker just after the last token.
    fn mark_end(&mut self, kind: Kind) {
        let offset = self.output.last().map_or(0, |token| token.2);
        self.output.push((offset, kind, offset));
    }

    /// Passes on the opening bracket as `kind`, has the inside read, and passes on the closing one.
    fn enclosed(&mut self, kind: Kind, read: impl FnOnce(&mut Self, usize)) {
        let close = self.brackets.closer(self.at);
        self.retag(kind);
        read(self, close);
        self.pass_until(close + 1);
    }

    /// Reads round brackets, if they come next.
    fn bracketed(&mut self, read: impl FnOnce(&mut Self, usize)) {
        if self.peek(0) == Kind::Open {
            self.enclosed(Kind::Open, read);
        }
    }

    fn annotation(&mut self) {
        if self.peek(1) != Kind::Name {
            return self.retag(Kind::Stray);
        }
        let end = self.tokens.qualified_end(self.at + 1);
        let has_text = self.kind_at(end) == Kind::Open && !self.tokens.starts_line(end);
        self.join(Kind::Annotation, if has_text { self.after(end) } else { end });
    }
}
