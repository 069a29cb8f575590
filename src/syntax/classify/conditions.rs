//! Condition elements, outside the brackets of patterns.

use super::Classifier;
use super::expressions::Mode;
use crate::syntax::ast::Infix;
use crate::syntax::token::Kind;

impl Classifier<'_> {
    /// The conditions of a rule or a query.
    pub(in crate::syntax) fn when(&mut self, end: usize) {
        self.mark(Kind::When);
        self.at += usize::from(self.peek(0) == Kind::Colon);
        self.elements(end);
    }

    fn elements(&mut self, end: usize) {
        while self.at < end {
            match self.peek(0) {
                Kind::Name if matches!(self.peek(1), Kind::Colon | Kind::Unify) => self.retag(Kind::Binding),
                Kind::Name => self.element_word(end),
                Kind::Open => self.group(),
                Kind::Relation(Infix::And) => self.retag(Kind::And),
                Kind::Relation(Infix::Or) => self.retag(Kind::Or),
                Kind::At => self.annotation(),
                Kind::SLASH => self.path(),
                Kind::Semicolon => self.at += 1,
                _ => self.pass(),
            }
        }
    }

    /// Only `forall` allows commas between its conditions.
    fn listed_elements(&mut self, end: usize) {
        while self.at < end {
            self.elements(self.find(end, |kind| kind == Kind::Comma));
            self.at += usize::from(self.at < end);
        }
    }

    fn element_word(&mut self, end: usize) {
        match (self.word(0), self.peek(1)) {
            ("not", _) => self.retag(Kind::Not),
            ("exists", _) => self.retag(Kind::Exists),
            ("and", _) => self.retag(Kind::And),
            ("or", _) => self.retag(Kind::Or),
            ("else", _) => self.retag(Kind::Else),
            ("from", _) => self.source(end),
            ("forall", Kind::Open) => self.keyword_before(Kind::Forall, Self::listed_elements),
            ("eval", Kind::Open) => self.keyword_before(Kind::Eval, Self::constraints),
            ("if", Kind::Open) => self.keyword_before(Kind::If, Self::constraints),
            ("accumulate" | "acc", Kind::Open) => self.keyword_before(Kind::Accumulate, Self::accumulate),
            (word @ ("do" | "break"), Kind::OpenSquare) => {
                self.join(Kind::Jump(word == "break"), self.after(self.at + 1))
            }
            ("over", Kind::Name) => self.join(Kind::Window, self.after(self.find(end, |kind| kind == Kind::Open))),
            _ => {
                self.pass_until(self.tokens.qualified_end(self.at));
                self.bracketed(Self::constraints);
            }
        }
    }

    pub(super) fn keyword_before(&mut self, keyword: Kind, read_brackets: fn(&mut Self, usize)) {
        self.retag(keyword);
        self.bracketed(read_brackets);
    }

    fn group(&mut self) {
        let kind = match self.word(1) {
            "and" => Kind::OpenAnd,
            "or" => Kind::OpenOr,
            _ => Kind::Open,
        };
        self.enclosed(kind, |this, end| {
            this.at += usize::from(kind != Kind::Open);
            this.elements(end);
        });
    }

    fn source(&mut self, end: usize) {
        self.retag(Kind::From);
        let (word_end, word) = self.tokens.hyphenated(self.at);
        match (word, self.peek(1)) {
            ("collect", Kind::Open) => self.keyword_before(Kind::Collect, Self::elements),
            ("accumulate" | "acc", Kind::Open) => self.keyword_before(Kind::Accumulate, Self::accumulate),
            ("entry-point", _) | ("window", Kind::Name) => self.join(Kind::EntryPoint, (word_end + 1).min(end)),
            _ => {
                self.expression(self.expression_end(end, Mode::Constraint), Mode::Constraint);
                self.mark_end(Kind::Stop);
            }
        }
    }

    fn accumulate(&mut self, end: usize) {
        self.elements(self.find(end, |kind| matches!(kind, Kind::Comma | Kind::Semicolon)));
        if self.at < end {
            self.retag(Kind::Semicolon);
        }
        if !matches!(self.word(0), "init" | "action") {
            return self.constraints(end);
        }
        // The rule's dialect is not known here, and Java that compiles reads the same as mvel.
        let was_mvel = std::mem::replace(&mut self.mvel, true);
        while self.at < end {
            match self.word(0) {
                "init" | "action" | "reverse" | "result" => self.keyword_before(Kind::InlineCode, Self::statements),
                _ if matches!(self.peek(0), Kind::Comma | Kind::Semicolon) => self.at += 1,
                _ => self.pass(),
            }
        }
        self.mvel = was_mvel;
    }

    /// An OOPath, such as `/crates[ripe]/fruit`.
    pub(super) fn path(&mut self) {
        self.retag(Kind::OpenPath);
        while self.peek(0) == Kind::Name {
            self.pass();
            if self.peek(0) == Kind::Hash {
                self.inline_cast();
            }
            if self.peek(0) == Kind::OpenSquare {
                self.enclosed(Kind::OpenSquare, Self::constraints);
            }
            if !matches!(self.peek(0), Kind::SLASH | Kind::Dot) || !self.tokens.touches_previous(self.at) {
                break;
            }
            self.retag(Kind::PathStep);
        }
        self.mark_end(Kind::Stop);
    }
}
