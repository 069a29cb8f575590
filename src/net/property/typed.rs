//! Formulas as people type them, such as `G (W1 >= 1 -> F fireable(Tr14))`.
//!
//! From the loosest to the tightest: `<->`, `->`, `||`, `&&`, `U W R`, `! G F X`, comparisons of sums. A letter that
//! could be an operator is a place if what follows it shows that it is one.

use logos::Logos;

use super::formula::Comparison;
use super::{Formula, MOST_DEPTH, Sum, too_deep, within_limits};
use crate::diag::{Diagnostic, SourceId, Span};
use crate::net::Net;
use crate::net::read::Parsed;
use crate::net::read::tokens::{Tokens, unquote};

/// `<->` and `W` repeat an operand, so nesting them doubles a formula's size each time.
const MOST_REPEATED: usize = 10_000;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"\s+")]
enum Token {
    #[regex(r"[A-Za-z_[^\x00-\x7f\s]][A-Za-z0-9_.[^\x00-\x7f\s]]*")]
    Word,
    #[regex(r#""([^"\\]|\\.)*""#)]
    Quoted,
    #[regex("[0-9]+")]
    Number,
    #[token("<", |_| Comparison::Less)]
    #[token("<=", |_| Comparison::AtMost)]
    #[token("==", |_| Comparison::Equal)]
    #[token("!=", |_| Comparison::Unequal)]
    #[token(">=", |_| Comparison::AtLeast)]
    #[token(">", |_| Comparison::Greater)]
    Compare(Comparison),
    #[token("=")]
    Is,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Times,
    #[token("!")]
    #[token("not")]
    Not,
    #[regex("&&?")]
    #[token("and")]
    And,
    #[regex(r"\|\|?")]
    #[token("or")]
    Or,
    #[regex("->|=>")]
    Implies,
    #[regex("<->|<=>")]
    Iff,
    #[token("[]")]
    Always,
    #[token("<>")]
    Eventually,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token(",")]
    Comma,
}

/// An LTL formula.
pub(in crate::net) fn temporal(net: &Net, text: &str, source: SourceId) -> Parsed<Formula> {
    let formula = Parser::new(net, text, source)?.whole(Parser::equivalence)?;
    within_limits(formula, Span::new(source, 0..text.len()))
}

/// A formula about one marking.
pub(in crate::net) fn condition(net: &Net, text: &str, source: SourceId) -> Parsed<Formula> {
    let formula = temporal(net, text, source)?;
    if formula.is_temporal() {
        let problem = "a condition on one marking cannot have temporal operators";
        let problem = Diagnostic::error("temporal-condition", Span::new(source, 0..text.len()), problem);
        return Err(problem.with_help("check it as an LTL formula").into());
    }
    Ok(formula)
}

pub(in crate::net) fn sum(net: &Net, text: &str, source: SourceId) -> Parsed<Sum> {
    Parser::new(net, text, source)?.whole(Parser::sum)
}

/// One marking, such as `done, idle=2`, in which all other places are empty; or else a condition.
pub(in crate::net) fn markings(net: &Net, text: &str, source: SourceId) -> Parsed<Formula> {
    let mut parser = Parser::new(net, text, source)?;
    if text.trim() == "(empty)" {
        return Ok(Formula::NotPositive(Sum::of(0..net.places.len())));
    }
    let is_listed = |token| matches!(token, Token::Word | Token::Quoted | Token::Is | Token::Number | Token::Comma);
    let is_list = (0..).map_while(|ahead| parser.tokens.peek_at(ahead)).all(is_listed);
    if is_list && !parser.is_keyword() { parser.whole(Parser::marking) } else { condition(net, text, source) }
}

struct Parser<'a> {
    net: &'a Net,
    tokens: Tokens<'a, Token>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(net: &'a Net, text: &'a str, source: SourceId) -> Parsed<Self> {
        Ok(Self { net, tokens: Tokens::new(text, source)?, depth: 0 })
    }

    fn whole<T>(&mut self, parse: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let parsed = parse(self)?;
        self.tokens.peek().map_or(Ok(parsed), |_| Err(self.tokens.unexpected("an operator or the end")))
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Parsed<Formula>) -> Parsed<Formula> {
        if self.depth == MOST_DEPTH {
            return Err(too_deep(self.tokens.span()));
        }
        self.depth += 1;
        let formula = parse(self);
        self.depth -= 1;
        formula
    }

    fn repeat(&self, formula: &Formula) -> Parsed<Formula> {
        if formula.count(&|_| true) > MOST_REPEATED {
            return Err(Diagnostic::error("too-large", self.tokens.span(), "`<->` and `W` nest too deeply").into());
        }
        Ok(formula.clone())
    }

    fn equivalence(&mut self) -> Parsed<Formula> {
        let left = self.implication()?;
        if !self.tokens.eat(Token::Iff) {
            return Ok(left);
        }
        let right = self.nested(Self::equivalence)?;
        let both = Formula::And(vec![self.repeat(&left)?, self.repeat(&right)?]);
        Ok(Formula::Or(vec![both, Formula::And(vec![left.negated(), right.negated()])]))
    }

    fn implication(&mut self) -> Parsed<Formula> {
        let left = self.list(Token::Or, Formula::Or, |this| this.list(Token::And, Formula::And, Self::binary))?;
        if !self.tokens.eat(Token::Implies) {
            return Ok(left);
        }
        Ok(Formula::Or(vec![left.negated(), self.nested(Self::implication)?]))
    }

    fn list(
        &mut self,
        separator: Token,
        join: fn(Vec<Formula>) -> Formula,
        part: fn(&mut Self) -> Parsed<Formula>,
    ) -> Parsed<Formula> {
        let mut parts = vec![part(self)?];
        while self.tokens.eat(separator) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn binary(&mut self) -> Parsed<Formula> {
        let left = self.unary()?;
        if !matches!(self.tokens.text(), "U" | "W" | "R") {
            return Ok(left);
        }
        let operator = self.tokens.advance();
        let right = self.nested(Self::binary)?;
        Ok(match operator {
            "U" => left.until(right),
            "W" => Formula::Or(vec![self.repeat(&left)?.globally(), left.until(right)]),
            _ => left.negated().until(right.negated()).negated(),
        })
    }

    fn unary(&mut self) -> Parsed<Formula> {
        let starts_operand = matches!(
            self.tokens.peek_at(1),
            Some(
                Token::Word
                    | Token::Quoted
                    | Token::Number
                    | Token::Open
                    | Token::Not
                    | Token::Always
                    | Token::Eventually
            )
        );
        let word = self.tokens.text();
        let letters = match self.tokens.peek() {
            Some(Token::Not) => "!",
            Some(Token::Always) => "G",
            Some(Token::Eventually) => "F",
            Some(Token::Word) if starts_operand && word.len() <= 3 && word.chars().all(|c| "GFX".contains(c)) => word,
            _ => return self.atom(),
        };
        self.tokens.advance();
        Ok(letters.chars().rev().fold(self.nested(Self::unary)?, |formula, letter| match letter {
            'G' => formula.globally(),
            'F' => formula.finally(),
            'X' => Formula::Next(Box::new(formula)),
            _ => formula.negated(),
        }))
    }

    fn is_keyword(&self) -> bool {
        let word = self.tokens.text();
        matches!(word, "true" | "false" | "deadlock") && !self.net.place_index.contains_key(word)
    }

    fn atom(&mut self) -> Parsed<Formula> {
        if self.tokens.eat(Token::Open) {
            let inner = self.nested(Self::equivalence)?;
            self.tokens.expect(Token::Close, "`)`")?;
            return Ok(inner);
        }
        if self.is_keyword() {
            return Ok(match self.tokens.advance() {
                "deadlock" => Formula::deadlock(self.net.transitions.len()),
                word => Formula::constant(word == "true"),
            });
        }
        if matches!(self.tokens.text(), "fireable" | "enabled") && self.tokens.peek_at(1) == Some(Token::Open) {
            return self.fireable();
        }
        self.comparison()
    }

    fn fireable(&mut self) -> Parsed<Formula> {
        self.tokens.advance();
        let mut transitions = Vec::new();
        while self.tokens.eat(if transitions.is_empty() { Token::Open } else { Token::Comma }) {
            let (name, span) = self.name("a transition")?;
            transitions.push(super::transition(self.net, &name, span)?);
        }
        self.tokens.expect(Token::Close, "`,` or `)`")?;
        Ok(Formula::Fireable(transitions))
    }

    /// A place on its own says that it is marked.
    fn comparison(&mut self) -> Parsed<Formula> {
        let left = self.sum()?;
        let comparison = match self.tokens.peek() {
            Some(Token::Compare(comparison)) => comparison,
            Some(Token::Is) => Comparison::Equal,
            _ if matches!(left.terms[..], [(_, 1)]) && left.constant == 0 => {
                return Ok(Formula::NotPositive(left).negated());
            }
            _ => return Err(self.tokens.unexpected("a comparison")),
        };
        self.tokens.advance();
        Ok(Formula::compare(left, comparison, self.sum()?))
    }

    fn sum(&mut self) -> Parsed<Sum> {
        let mut sum = if self.tokens.peek() == Some(Token::Minus) { Sum::default() } else { self.term()? };
        loop {
            if self.tokens.eat(Token::Plus) {
                sum = sum.plus(&self.term()?);
            } else if self.tokens.eat(Token::Minus) {
                sum = sum.minus(&self.term()?);
            } else {
                return Ok(sum);
            }
        }
    }

    fn term(&mut self) -> Parsed<Sum> {
        if self.tokens.peek() != Some(Token::Number) {
            let place = self.place()?;
            let factor = if self.tokens.eat(Token::Times) { self.number()? } else { 1 };
            return Ok(Sum { terms: vec![(place, factor)], constant: 0 });
        }
        let number = self.number()?;
        if self.tokens.eat(Token::Times) {
            return Ok(Sum { terms: vec![(self.place()?, number)], constant: 0 });
        }
        Ok(Sum::constant(number.into()))
    }

    fn marking(&mut self) -> Parsed<Formula> {
        let mut tokens = vec![0; self.net.places.len()];
        loop {
            let place = self.place()?;
            tokens[place] += if self.tokens.eat(Token::Is) { i128::from(self.number()?) } else { 1 };
            if !self.tokens.eat(Token::Comma) {
                break;
            }
        }
        let holds = |(place, count)| Formula::compare(Sum::of([place]), Comparison::Equal, Sum::constant(count));
        Ok(Formula::And(tokens.into_iter().enumerate().map(holds).collect()))
    }

    fn number(&mut self) -> Parsed<i64> {
        let span = self.tokens.span();
        let digits = self.tokens.expect(Token::Number, "a number")?;
        digits.parse().map_err(|_| Diagnostic::error("bad-number", span, "this number is too large").into())
    }

    fn place(&mut self) -> Parsed<usize> {
        let (name, span) = self.name("a place or a number")?;
        super::place(self.net, &name, span)
    }

    fn name(&mut self, expected: &str) -> Parsed<(String, Span)> {
        let span = self.tokens.span();
        match self.tokens.peek() {
            Some(Token::Word) => Ok((self.tokens.advance().to_owned(), span)),
            Some(Token::Quoted) => Ok((unquote(self.tokens.advance(), &['"', '\\']), span)),
            _ => Err(self.tokens.unexpected(expected)),
        }
    }
}
