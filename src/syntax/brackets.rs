//! Pairs the brackets of one part. This comes before parsing, because a parser reports an unclosed bracket late and
//! more than once, and because it bounds how deeply the classifier recurses.

use std::ops::Range;

use super::token::{Kind, Tokens};
use super::{MAX_DEPTH, mistakes};
use crate::diag::Diagnostic;

/// Where each bracket of the part that was last paired is closed.
#[derive(Default)]
pub(super) struct Brackets {
    first: usize,
    closers: Vec<usize>,
    unclosed: Vec<usize>,
}

impl Brackets {
    pub(super) fn pair(&mut self, tokens: &Tokens<'_>, part: Range<usize>) -> Result<(), Box<Diagnostic>> {
        self.first = part.start;
        self.closers.clear();
        self.closers.extend(part.clone());
        self.unclosed.clear();
        // A string that is not closed swallows brackets, and is the better thing to report.
        let stray = || part.clone().find(|&index| tokens.kind(index) == Kind::Stray);
        let blame = |error| {
            Box::new(stray().map_or(error, |index| mistakes::stray(tokens.span(index), tokens.spelling(index))))
        };
        for index in part.clone() {
            let kind = tokens.kind(index);
            if kind.opens() {
                self.unclosed.push(index);
                if self.unclosed.len() > MAX_DEPTH {
                    return Err(Box::new(mistakes::too_deep(tokens.span(index))));
                }
            } else if kind.closes() {
                let fits = |&open: &usize| closer(tokens.kind(open)) == kind;
                match self.unclosed.pop() {
                    Some(open) if fits(&open) => self.closers[open - self.first] = index,
                    Some(open) if self.unclosed.iter().any(fits) => return Err(blame(unclosed(tokens, open))),
                    _ => return Err(blame(unopened(tokens, index))),
                }
            }
        }
        self.unclosed.pop().map_or(Ok(()), |open| Err(blame(unclosed(tokens, open))))
    }

    /// The bracket that closes this token, or the token itself if it opens nothing.
    pub(super) fn closer(&self, index: usize) -> usize {
        self.closers.get(index.wrapping_sub(self.first)).copied().unwrap_or(index)
    }
}

fn closer(open: Kind) -> Kind {
    match open {
        Kind::OpenSquare => Kind::CloseSquare,
        Kind::OpenBrace => Kind::CloseBrace,
        _ => Kind::Close,
    }
}

fn unclosed(tokens: &Tokens<'_>, open: usize) -> Diagnostic {
    let missing = match tokens.kind(open) {
        Kind::OpenSquare => ']',
        Kind::OpenBrace => '}',
        _ => ')',
    };
    Diagnostic::error("syntax", tokens.span(open), format!("this `{}` is never closed", tokens.spelling(open)))
        .with_help(format!("add the missing `{missing}`"))
}

fn unopened(tokens: &Tokens<'_>, close: usize) -> Diagnostic {
    Diagnostic::error("syntax", tokens.span(close), format!("this `{}` closes nothing", tokens.spelling(close)))
        .with_help("remove it, or add the bracket that it should close")
}
