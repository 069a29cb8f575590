//! The kinds of token, and the tokens of a file.
//!
//! Every word is a [`Kind::Name`] and `>` is never joined, since only context tells more.

use std::ops::Range;

use logos::Logos;

use super::ast::{Infix, Prefix};
use crate::diag::{SourceId, Span};
use crate::value::{Comparison, Operator};

/// What a token is. The lexer makes the kinds that have a pattern, and the classifier the rest.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
// With a tag of its own, a kind is told by one comparison.
#[repr(u8)]
#[logos(skip r"[ \t\r\n\x0c]+")]
#[logos(skip(r"//[^\r\n]*", allow_greedy = true))]
// All beyond ASCII but spaces, punctuation and symbols. Unicode's exact classes would make the lexer many times larger.
#[logos(subpattern letter = r"[a-zA-Z_$]|[^\x00-\u{bf}\u{d7}\u{f7}\u{2000}-\u{2bff}\u{3000}-\u{3003}\u{feff}-\u{ff20}\u{fffd}]")]
pub(super) enum Kind {
    #[regex(r"(?&letter)((?&letter)|[0-9])*")]
    Name,
    /// With any suffix, so that `2m30s` is one token.
    #[regex(r"([0-9][0-9_]*(\.[0-9_]*)?|\.[0-9][0-9_]*)([eE][+-][0-9])?[a-zA-Z0-9_]*")]
    Number,
    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*""#)]
    #[regex(r"'([^'\\\r\n]|\\[^\r\n])*'")]
    Text,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("[")]
    OpenSquare,
    #[token("]")]
    CloseSquare,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(".")]
    Dot,
    #[token("!.")]
    SafeDot,
    #[token(":")]
    Colon,
    #[token(":=")]
    Unify,
    #[token("::")]
    Reference,
    #[token("?")]
    Question,
    #[token("->")]
    Arrow,
    #[token("@")]
    At,
    #[token("#")]
    Hash,
    #[token("=")]
    Equals,
    #[token("+=", |_| Operator::Add)]
    #[token("-=", |_| Operator::Subtract)]
    #[token("*=", |_| Operator::Multiply)]
    #[token("/=", |_| Operator::Divide)]
    #[token("%=", |_| Operator::Remainder)]
    #[token("&=", |_| Operator::And)]
    #[token("|=", |_| Operator::Or)]
    #[token("^=", |_| Operator::Xor)]
    #[token("<<=", |_| Operator::ShiftLeft)]
    Compound(Operator),
    /// An operator that binds more tightly than a comparison.
    #[token("+", |_| Operator::Add)]
    #[token("-", |_| Operator::Subtract)]
    #[token("*", |_| Operator::Multiply)]
    #[token("/", |_| Operator::Divide)]
    #[token("%", |_| Operator::Remainder)]
    #[token("<<", |_| Operator::ShiftLeft)]
    Arithmetic(Operator),
    /// A comparison, or an operator that binds more loosely.
    #[token("||", |_| Infix::Or)]
    #[token("&&", |_| Infix::And)]
    #[token("|", |_| Infix::Arithmetic(Operator::Or))]
    #[token("^", |_| Infix::Arithmetic(Operator::Xor))]
    #[token("&", |_| Infix::Arithmetic(Operator::And))]
    #[token("==", |_| Infix::Compare(Comparison::Eq))]
    #[token("!=", |_| Infix::Compare(Comparison::Ne))]
    #[token("<", |_| Infix::Compare(Comparison::Lt))]
    #[token("<=", |_| Infix::Compare(Comparison::Le))]
    #[token(">", |_| Infix::Compare(Comparison::Gt))]
    #[token(">=", |_| Infix::Compare(Comparison::Ge))]
    Relation(Infix),
    #[token("!", |_| Prefix::Not)]
    #[token("~", |_| Prefix::Complement)]
    Prefix(Prefix),
    #[token("++", |_| Operator::Add)]
    #[token("--", |_| Operator::Subtract)]
    Step(Operator),
    #[token("/*")]
    OpenComment,
    /// A quote that is not closed on its line.
    #[token("\"")]
    #[token("'")]
    OpenQuote,
    /// A character that is no part of DRL. It is a mistake only where it is parsed: an annotation may hold any text.
    Stray,

    // Items.
    Package,
    Unit,
    Import,
    Static,
    Global,
    Function,
    Query,
    Declare,
    Enum,
    Extends,
    Rule,
    Attribute,
    Annotation,
    When,
    Then,

    // Conditions.
    Binding,
    Not,
    Exists,
    Forall,
    Eval,
    And,
    Or,
    OpenAnd,
    OpenOr,
    From,
    Collect,
    Accumulate,
    InlineCode,
    EntryPoint,
    Window,
    /// `do[name]`, or if true `break[name]`.
    Jump(bool),
    OpenPath,
    PathStep,
    /// Of no width: closes a `from` expression or a path.
    Stop,

    // Expressions.
    Null,
    Bool(bool),
    New,
    InstanceOf(bool),
    In(bool),
    /// Of no width: the operand left out of `a > 1 && < 5`.
    Elided,
    /// Of no width: comes before a lambda's parameters.
    Lambda,
    OpenCast,
    CloseCast,
    OpenType,
    CloseType,
    /// `[]`.
    Dimension,
    /// Text that is not parsed further, such as a timer or the body of a class.
    Opaque,

    // Statements.
    OpenBlock,
    /// Of no width: comes before the type of a local variable.
    Local,
    Label,
    If,
    Else,
    While,
    Do,
    For,
    Switch,
    Case,
    Default,
    Break,
    Continue,
    Return,
    Throw,
    Assert,
    Try,
    Catch,
    Finally,
    Synchronized,
    Modify,
    With,
    /// `with` within an expression.
    WithValue,
    Class,
}

impl Kind {
    pub(super) const LESS: Self = Self::Relation(Infix::Compare(Comparison::Lt));
    pub(super) const GREATER: Self = Self::Relation(Infix::Compare(Comparison::Gt));
    pub(super) const MINUS: Self = Self::Arithmetic(Operator::Subtract);
    pub(super) const SLASH: Self = Self::Arithmetic(Operator::Divide);

    pub(super) fn opens(self) -> bool {
        matches!(self, Self::Open | Self::OpenSquare | Self::OpenBrace)
    }

    pub(super) fn closes(self) -> bool {
        matches!(self, Self::Close | Self::CloseSquare | Self::CloseBrace)
    }

    /// Whether an operator may come next.
    pub(super) fn ends_operand(self) -> bool {
        self.closes()
            || matches!(self, Self::Name | Self::Number | Self::Text | Self::Null | Self::Bool(_) | Self::Step(_))
            || matches!(self, Self::Elided | Self::CloseType | Self::Dimension | Self::Opaque | Self::Stop)
    }
}

/// A token as the parser takes it: its start, its kind and its end.
pub(super) type Token = (usize, Kind, usize);

/// A token as it is kept.
pub(super) type Lexed = (u32, Kind, u32);

/// The tokens of a file, by index. Looking past the end is harmless.
pub(crate) struct Tokens<'s> {
    pub(super) source: SourceId,
    pub(super) text: &'s str,
    pub(super) tokens: Vec<Lexed>,
}

impl<'s> Tokens<'s> {
    pub(super) fn len(&self) -> usize {
        self.tokens.len()
    }

    pub(super) fn lexed(&self) -> &[Lexed] {
        &self.tokens
    }

    /// The first token that starts at this byte or later.
    pub(super) fn first_from(&self, offset: usize) -> usize {
        self.tokens.partition_point(|&(start, ..)| (start as usize) < offset)
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> Token {
        let past_the_end = (self.text.len(), Kind::Stop, self.text.len());
        self.tokens.get(index).map_or(past_the_end, |&(start, kind, end)| (start as usize, kind, end as usize))
    }

    #[inline]
    pub(super) fn kind(&self, index: usize) -> Kind {
        self.tokens.get(index).map_or(Kind::Stop, |token| token.1)
    }

    #[inline]
    pub(super) fn spelling(&self, index: usize) -> &'s str {
        let (start, _, end) = self.get(index);
        &self.text[start..end]
    }

    /// The spelling of a word that could be a keyword, and otherwise nothing. No word after a dot is one.
    #[inline]
    pub(super) fn word(&self, index: usize) -> &'s str {
        let is_member = || matches!(self.kind(index.wrapping_sub(1)), Kind::Dot | Kind::SafeDot | Kind::Reference);
        if matches!(self.kind(index), Kind::Name) && !is_member() { self.spelling(index) } else { "" }
    }

    /// The first token in the range that is one of these words and passes the test. Nearly all tokens are ruled out by
    /// their first letter.
    #[inline]
    pub(super) fn find_word<const N: usize>(
        &self,
        range: Range<usize>,
        words: [&str; N],
        mut test: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        let initials = words.map(|word| word.as_bytes()[0]);
        let mut tokens = range.clone().zip(self.tokens.get(range)?);
        let found = tokens.find(|&(index, &(start, ..))| {
            initials.contains(&self.text.as_bytes()[start as usize]) && words.contains(&self.word(index)) && test(index)
        });
        found.map(|(index, _)| index)
    }

    pub(super) fn span(&self, index: usize) -> Span {
        self.span_of(index..index + 1)
    }

    /// An empty range gives the place just after the token before it.
    pub(super) fn span_of(&self, range: Range<usize>) -> Span {
        let end = range.end.checked_sub(1).map_or(0, |last| self.get(last).2);
        Span::new(self.source, self.get(range.start).0.min(end)..end)
    }

    fn gap_before(&self, index: usize) -> Option<&'s str> {
        self.text.get(self.get(index.checked_sub(1)?).2..self.get(index).0)
    }

    pub(super) fn starts_line(&self, index: usize) -> bool {
        self.gap_before(index).is_none_or(|gap| gap.contains(['\n', '\r']))
    }

    pub(super) fn touches_previous(&self, index: usize) -> bool {
        self.gap_before(index) == Some("")
    }

    /// Where a word such as `lock-on-active` ends, and its spelling.
    pub(super) fn hyphenated(&self, start: usize) -> (usize, &'s str) {
        const MOST_TOKENS: usize = 16;
        let joins = |index, kind| self.kind(index) == kind && self.touches_previous(index);
        let mut end = start + 1;
        while end < start + MOST_TOKENS && joins(end, Kind::MINUS) && joins(end + 1, Kind::Name) {
            end += 2;
        }
        (end, &self.text[self.span_of(start..end).bytes()])
    }

    /// Where a name such as `java.util.List` ends.
    pub(super) fn qualified_end(&self, start: usize) -> usize {
        let mut end = start + 1;
        while self.kind(end) == Kind::Dot && self.kind(end + 1) == Kind::Name {
            end += 2;
        }
        end
    }
}
