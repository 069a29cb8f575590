//! The text of a part of a rule, less its literals.
//!
//! Neither the classifier nor the parser looks into a number or a string. So parts that are worded alike have one tree,
//! and telling so costs a tenth of classifying.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::ops::Range;

use super::token::{Kind, Lexed, Tokens};

#[derive(Clone, Copy)]
pub(super) struct Wording<'s> {
    text: &'s [u8],
    /// With one more at each end, since the classifier looks that far.
    pub(super) tokens: &'s [Lexed],
    mvel: bool,
}

impl<'s> Wording<'s> {
    /// Nothing, if the part starts or ends the file.
    pub(super) fn of(file: &'s Tokens<'s>, part: Range<usize>, mvel: bool) -> Option<Self> {
        let tokens = file.lexed().get(part.start.checked_sub(1)?..part.end + 1).filter(|tokens| tokens.len() > 1)?;
        Some(Self { text: file.text.as_bytes(), tokens, mvel })
    }

    /// The text between the literals.
    fn stretches(self) -> impl Iterator<Item = &'s [u8]> {
        let (mut from, mut rest) = (self.tokens[0].0, Some(self.tokens));
        std::iter::from_fn(move || {
            let tokens = rest?;
            let literal = tokens.iter().position(|token| matches!(token.1, Kind::Number | Kind::Text));
            let last = self.tokens[self.tokens.len() - 1].2;
            let (to, next) = literal.map_or((last, last), |place| (tokens[place].0, tokens[place].2));
            rest = literal.map(|place| &tokens[place + 1..]);
            Some(&self.text[std::mem::replace(&mut from, next) as usize..to as usize])
        })
    }
}

impl PartialEq for Wording<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.mvel, self.tokens.len()) == (other.mvel, other.tokens.len())
            && self
                .tokens
                .iter()
                .zip(other.tokens)
                .all(|(ours, theirs)| discriminant(&ours.1) == discriminant(&theirs.1))
            && self.stretches().eq(other.stretches())
    }
}

impl Eq for Wording<'_> {}

impl Hash for Wording<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.stretches().for_each(|stretch| state.write(stretch));
    }
}
