//! Expressions: signs, casts, lambdas, bindings, word operators and operands that were left out.

use super::Classifier;
use crate::syntax::ast::{Infix, Prefix, Word};
use crate::syntax::token::Kind;
use crate::value::{Comparison, Operator};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Constraint,
    /// Java or mvel.
    Code,
}

impl Classifier<'_> {
    pub(in crate::syntax) fn is_operator(word: &str) -> bool {
        word == "not" || word_operator(word).is_some()
    }

    pub(super) fn constraints(&mut self, end: usize) {
        self.expression(end, Mode::Constraint);
    }

    pub(super) fn code(&mut self, end: usize) {
        self.expression(end, Mode::Code);
    }

    pub(super) fn expression(&mut self, end: usize, mode: Mode) {
        let mut open_questions = 0_usize;
        while self.at < end {
            match self.peek(0) {
                Kind::Question => open_questions += 1,
                Kind::Colon => open_questions = open_questions.saturating_sub(1),
                _ => {}
            }
            if self.previous().ends_operand() {
                self.operator(mode);
            } else if mode == Mode::Constraint && open_questions == 0 && self.is_binding() {
                self.retag(Kind::Binding);
            } else {
                self.operand(mode);
            }
        }
    }

    /// Where an expression with no terminator ends: at the first token that cannot continue it. Among conditions,
    /// `&&`, `||`, the `?` of a query call, and a bracket or a path on a new line all start the next one.
    pub(super) fn expression_end(&self, end: usize, mode: Mode) -> usize {
        let (mut index, mut after_operand, mut open_questions) = (self.at, false, 0);
        while index < end {
            let kind = self.kind_at(index);
            let continues = match kind {
                Kind::Semicolon | Kind::Comma | Kind::At => false,
                _ if !after_operand => true,
                Kind::Open => self.kind_at(index - 1) == Kind::Name && !self.opens_conditions(index),
                Kind::Question if self.is_query_call(index) => false,
                Kind::Question => {
                    open_questions += 1;
                    true
                }
                Kind::Colon => {
                    open_questions -= 1;
                    open_questions >= 0
                }
                Kind::Relation(Infix::And | Infix::Or) => mode == Mode::Code,
                Kind::SLASH => !self.tokens.starts_line(index),
                Kind::Name | Kind::Number | Kind::Text => false,
                _ => true,
            };
            if !continues {
                break;
            }
            if self.word_at(index) == "new" {
                index = self.type_end(index + 1).unwrap_or(index + 1);
                continue;
            }
            let is_cast = !after_operand && self.is_cast(index, mode) && !self.tokens.starts_line(self.after(index));
            after_operand = (kind.opens() && !is_cast) || kind.ends_operand();
            index = self.after(index);
        }
        index.min(end)
    }

    /// Drools takes any bracket after `from $a.b` for a call's, and then fails on the patterns in it.
    fn opens_conditions(&self, open: usize) -> bool {
        let word = self.word_at(open + 1);
        let is_pattern = word.starts_with(char::is_uppercase) && self.kind_at(open + 2) == Kind::Open;
        let is_element = matches!(word, "not" | "exists" | "and" | "or") || self.kind_at(open + 2) == Kind::Colon;
        self.tokens.starts_line(open) || (!self.tokens.touches_previous(open) && (is_pattern || is_element))
    }

    fn is_query_call(&self, question: usize) -> bool {
        self.kind_at(question + 2) == Kind::Open
            && self.tokens.touches_previous(question + 1)
            && self.kind_at(self.after(question + 2)) != Kind::Colon
    }

    fn is_binding(&self) -> bool {
        let starts_term = matches!(
            self.previous(),
            Kind::Open | Kind::Comma | Kind::Semicolon | Kind::Relation(Infix::And | Infix::Or) | Kind::OpenSquare
        );
        starts_term && self.peek(0) == Kind::Name && matches!(self.peek(1), Kind::Colon | Kind::Unify)
    }

    pub(super) fn operand(&mut self, mode: Mode) {
        let may_be_elided = matches!(self.previous(), Kind::Relation(Infix::And | Infix::Or) | Kind::Open);
        if mode == Mode::Constraint && may_be_elided && self.starts_restriction(self.at) {
            return self.mark(Kind::Elided);
        }
        match self.peek(0) {
            Kind::Name if self.peek(1) == Kind::Arrow => self.lambda(),
            Kind::Open if self.kind_at(self.after(self.at)) == Kind::Arrow => self.lambda(),
            Kind::Open if self.is_cast(self.at, mode) => {
                self.retag(Kind::OpenCast);
                self.ty();
                self.retag(Kind::CloseCast);
            }
            Kind::Name => self.operand_word(),
            Kind::MINUS => self.retag(Kind::Prefix(Prefix::Minus)),
            Kind::Arithmetic(Operator::Add) => self.retag(Kind::Prefix(Prefix::Plus)),
            Kind::Step(operator) => self.retag(Kind::Prefix(Prefix::Step(operator))),
            Kind::SLASH if mode == Mode::Constraint => self.path(),
            // The checker infers the type arguments of `Collections.<T>emptyList()`.
            Kind::LESS if self.previous() == Kind::Dot => match self.type_arguments_end(self.at) {
                Some(end) => self.at = end,
                None => self.pass(),
            },
            Kind::At => self.retag(Kind::Stray),
            _ => self.pass(),
        }
    }

    fn operand_word(&mut self) {
        match self.word(0) {
            "null" => self.retag(Kind::Null),
            "true" => self.retag(Kind::Bool(true)),
            "false" => self.retag(Kind::Bool(false)),
            "with" if self.previous() != Kind::Dot && self.is_before_block(1) => self.changes(Kind::WithValue),
            "isdef" if self.mvel && self.peek(1) == Kind::Name => {
                self.refuse(1, "give the variable a value beforehand")
            }
            "new" => {
                self.retag(Kind::New);
                self.ty();
                if self.peek(0) == Kind::Open && self.kind_at(self.after(self.at)) == Kind::OpenBrace {
                    self.bracketed(Self::code);
                    self.join(Kind::Opaque, self.after(self.at));
                }
            }
            _ => self.pass(),
        }
    }

    fn is_cast(&self, open: usize, mode: Mode) -> bool {
        let close = self.brackets.closer(open);
        if self.kind_at(open) != Kind::Open || self.type_end(open + 1) != Some(close) {
            return false;
        }
        match self.kind_at(close + 1) {
            Kind::Name if mode == Mode::Constraint => !Self::is_operator(self.word_at(close + 1)),
            Kind::Name => self.word_at(close + 1) != "instanceof",
            Kind::Number | Kind::Text | Kind::Open | Kind::Prefix(_) => true,
            Kind::Arithmetic(Operator::Add | Operator::Subtract) | Kind::Step(_) => {
                matches!(self.word_at(open + 1), "byte" | "short" | "char" | "int" | "long" | "float" | "double")
            }
            _ => false,
        }
    }

    /// Passes on only the names of a lambda's parameters, since the checker infers their types.
    fn lambda(&mut self) {
        self.mark(Kind::Lambda);
        let arrow = self.after(self.at);
        while self.at < arrow {
            let is_parameter = matches!(self.peek(1), Kind::Close | Kind::Arrow)
                || (self.peek(1) == Kind::Comma && self.tokens.kind(self.at - 1) != Kind::LESS);
            if self.peek(0) == Kind::Name && is_parameter { self.pass() } else { self.at += 1 }
        }
        self.pass();
        if self.peek(0) == Kind::OpenBrace {
            self.enclosed(Kind::OpenBlock, Self::statements);
        }
    }

    /// Whether a comparison with no left operand starts here.
    fn starts_restriction(&self, index: usize) -> bool {
        let index = index + usize::from(self.word_at(index) == "not");
        let (word, next) = (self.word_at(index), self.kind_at(index + 1));
        match self.kind_at(index) {
            Kind::Relation(Infix::Compare(_)) => true,
            Kind::Name if word == "in" => next == Kind::Open,
            Kind::Name if word == "str" => next == Kind::OpenSquare && str_operator(self.word_at(index + 2)).is_some(),
            Kind::Name if word_operator(word).is_some() => match next {
                Kind::Name => !Self::is_operator(self.word_at(index + 1)),
                Kind::OpenSquare => self.kind_at(self.after(index + 1)) == Kind::Name,
                _ => matches!(next, Kind::Text | Kind::Number),
            },
            _ => false,
        }
    }

    fn operator(&mut self, mode: Mode) {
        match self.peek(0) {
            Kind::Name => self.operator_word(mode),
            Kind::GREATER => self.greater(),
            Kind::Hash => self.inline_cast(),
            Kind::Dot => self.dot(),
            Kind::Prefix(Prefix::Complement)
                if self.peek(1) == Kind::Equals && (self.mvel || mode == Mode::Constraint) =>
            {
                self.join(Kind::Relation(Infix::Word(Word::Matches, false)), self.at + 2);
            }
            star @ Kind::Arithmetic(Operator::Multiply) if self.peek(1) == star => {
                self.refuse(2, "write `Math.pow(a, b)`")
            }
            Kind::OpenSquare if self.is_dimension(self.at) => match self.peek(2) {
                // `int[].class` and `int[]::new` do not run, with or without their brackets.
                Kind::Dot | Kind::Reference => self.at += 2,
                _ => self.join(Kind::Dimension, self.at + 2),
            },
            Kind::Comma if self.peek(1) == Kind::CloseBrace => self.at += 1,
            Kind::Open if mode == Mode::Constraint && self.opens_restriction() => {
                self.mark(Kind::Relation(Infix::Restrict));
            }
            Kind::At => self.retag(Kind::Stray),
            _ => self.pass(),
        }
    }

    /// In mvel's `a.?b.c`, both `a` and `b` may be null.
    fn dot(&mut self) {
        let is_safe = |dot: usize| self.kind_at(dot) == Kind::Dot && self.kind_at(dot + 1) == Kind::Question;
        if is_safe(self.at) {
            self.join(Kind::SafeDot, self.at + 2);
        } else if self.at.checked_sub(3).is_some_and(is_safe) {
            self.retag(Kind::SafeDot);
        } else {
            self.pass();
            self.change_block();
        }
    }

    fn opens_restriction(&self) -> bool {
        let inside = (self.at..self.limit).find(|&index| self.kind_at(index) != Kind::Open);
        inside.is_some_and(|index| self.starts_restriction(index))
    }

    /// Joins adjacent `>` into a shift.
    fn greater(&mut self) {
        const AT_LEAST: Kind = Kind::Relation(Infix::Compare(Comparison::Ge));
        let touching = |ahead| self.tokens.touches_previous(self.at + ahead).then(|| self.peek(ahead));
        let (kind, length) = match (touching(1), touching(2)) {
            (Some(Kind::GREATER), Some(Kind::GREATER)) => (Kind::Arithmetic(Operator::ShiftRightUnsigned), 3),
            (Some(Kind::GREATER), Some(AT_LEAST)) => (Kind::Compound(Operator::ShiftRightUnsigned), 3),
            (Some(Kind::GREATER), _) => (Kind::Arithmetic(Operator::ShiftRight), 2),
            (Some(AT_LEAST), _) => (Kind::Compound(Operator::ShiftRight), 2),
            _ => (Kind::GREATER, 1),
        };
        self.join(kind, self.at + length);
    }

    /// In `a#org.b.C.d` the type runs to the first name with a capital.
    pub(super) fn inline_cast(&mut self) {
        self.pass();
        if self.peek(0) == Kind::Name {
            let is_class = |&index: &usize| self.tokens.spelling(index).starts_with(char::is_uppercase);
            let class = (self.at..self.tokens.qualified_end(self.at)).find(is_class).unwrap_or(self.at);
            self.join(Kind::Name, class + 1);
        }
    }

    fn operator_word(&mut self, mode: Mode) {
        let negated = self.word(0) == "not" && self.peek(1) == Kind::Name;
        let spelling = match self.word(usize::from(negated)) {
            "is" if self.mvel => "instanceof",
            spelling => spelling,
        };
        let mut end = self.at + usize::from(negated) + 1;
        let Some((mut word, inverted)) = word_operator(spelling).or_else(|| self.unknown_operator(spelling, end, mode))
        else {
            return self.pass();
        };
        let negated = negated != inverted;
        if word == Word::InstanceOf {
            self.join(Kind::InstanceOf(negated), end);
            return self.ty();
        }
        if mode == Mode::Code && !self.mvel {
            return self.pass();
        }
        if matches!(word, Word::Temporal | Word::Unknown) && self.kind_at(end) == Kind::OpenSquare {
            word = str_operator(self.word_at(end + 1)).filter(|_| spelling == "str").unwrap_or(word);
            end = self.after(end);
        }
        self.join(if word == Word::In { Kind::In(negated) } else { Kind::Relation(Infix::Word(word, negated)) }, end);
    }

    /// Any word between two operands of a constraint may be an operator that the project defines.
    fn unknown_operator(&self, spelling: &str, next: usize, mode: Mode) -> Option<(Word, bool)> {
        let has_operand = matches!(self.kind_at(next), Kind::Name | Kind::Number | Kind::Text | Kind::OpenSquare);
        (mode == Mode::Constraint && has_operand && !matches!(spelling, "and" | "or")).then_some((Word::Unknown, false))
    }
}

/// The operator that a word spells, and whether it spells its negation.
fn word_operator(word: &str) -> Option<(Word, bool)> {
    let operator = match word {
        "in" | "notin" => Word::In,
        "contains" | "excludes" => Word::Contains,
        "instanceof" => Word::InstanceOf,
        "memberOf" => Word::MemberOf,
        "matches" => Word::Matches,
        "soundslike" => Word::SoundsLike,
        // Its brackets say which.
        "str" => Word::Unknown,
        "after" | "before" | "coincides" | "during" | "includes" | "finishes" | "finishedby" | "meets" | "metby"
        | "overlaps" | "overlappedby" | "starts" | "startedby" => Word::Temporal,
        _ => return None,
    };
    Some((operator, matches!(word, "notin" | "excludes")))
}

fn str_operator(word: &str) -> Option<Word> {
    match word {
        "startsWith" => Some(Word::StartsWith),
        "endsWith" => Some(Word::EndsWith),
        "length" => Some(Word::Length),
        _ => None,
    }
}
