//! TINA's `.net` text. A node exists once it is mentioned, and several declarations of one node add up.

use indexmap::IndexMap;
use logos::Logos;

use super::tokens::{Tokens, unquote};
use super::{Parsed, Warnings, count};
use crate::diag::{Diagnostic, SourceId, Span};
use crate::net::{ArcKind, Builder, Net, Place};

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"\s+")]
#[logos(skip(r"#[^\n\r]*", allow_greedy = true))]
enum Token {
    #[regex("net|tr|pl|pr|nt|lb", priority = 10)]
    Keyword,
    #[regex(r"[A-Za-z0-9_'[^\x00-\x7f\s]]+")]
    Word,
    #[regex(r"\{([^}\\]|\\.)*\}")]
    Braced,
    #[regex(r"[\[\]][0-9w, ]+[\[\]]")]
    Interval,
    #[token("->")]
    Arrow,
    #[token(":")]
    Colon,
    #[token("*")]
    Times,
    #[token("?")]
    Test,
    #[token("?-")]
    Inhibit,
    #[regex("!-?")]
    Stopwatch,
    #[token("-")]
    Minus,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[regex("[<>]")]
    Ranks,
}

struct Reader<'a, 'w> {
    tokens: Tokens<'a, Token>,
    warnings: &'w mut Warnings,
    builder: Builder,
    places: IndexMap<String, (Place, Span)>,
    transitions: IndexMap<String, (Option<String>, Span)>,
}

pub(super) fn read(text: &str, source: SourceId, warnings: &mut Warnings) -> Parsed<Builder> {
    let (places, transitions) = Default::default();
    let mut reader =
        Reader { tokens: Tokens::new(text, source)?, warnings, builder: Net::builder(""), places, transitions };
    reader.declaration()?;
    while reader.tokens.peek().is_some() {
        reader.declaration()?;
    }
    reader.builder.places.extend(reader.places.into_values());
    for (id, (name, span)) in reader.transitions {
        reader.builder.add_transition(id, name, span);
    }
    Ok(reader.builder)
}

impl Reader<'_, '_> {
    fn declaration(&mut self) -> Parsed<()> {
        let span = self.tokens.span();
        match self.tokens.expect(Token::Keyword, "`net`, `tr`, `pl`, `pr` or `nt`")? {
            "net" => self.builder.id = self.name()?,
            "tr" => self.transition_declaration()?,
            "pl" => self.place_declaration()?,
            keyword => {
                if keyword == "pr" {
                    self.warnings.priority(span);
                }
                while self.at_name() || self.tokens.peek() == Some(Token::Ranks) {
                    self.tokens.advance();
                }
            }
        }
        Ok(())
    }

    fn transition_declaration(&mut self) -> Parsed<()> {
        let transition = self.transition()?;
        if self.tokens.eat(Token::Colon) {
            self.transitions[&transition].0 = Some(self.name()?);
        }
        while self.tokens.peek() == Some(Token::Interval) {
            if self.tokens.text().replace(' ', "") != "[0,w[" {
                self.warnings.time(self.tokens.span());
            }
            self.tokens.advance();
        }
        self.sides([ArcKind::Input, ArcKind::Output], |this| Ok((this.place()?, transition.clone())))
    }

    fn place_declaration(&mut self) -> Parsed<()> {
        let place = self.place()?;
        if self.tokens.eat(Token::Colon) {
            self.places[&place].0.name = Some(self.name()?);
        }
        if self.tokens.eat(Token::Open) {
            let span = self.tokens.span();
            let tokens = self.number("a marking")?;
            if ![0, tokens].contains(&std::mem::replace(&mut self.places[&place].0.initial, tokens)) {
                return Err(Diagnostic::error("duplicate-id", span, format!("`{place}` has two markings")).into());
            }
            self.tokens.expect(Token::Close, "`)`")?;
        }
        self.sides([ArcKind::Output, ArcKind::Input], |this| Ok((place.clone(), this.transition()?)))
    }

    /// The arcs on both sides of an arrow, if there are any. `ends` reads a node, and gives the place and transition.
    fn sides(&mut self, kinds: [ArcKind; 2], ends: impl Fn(&mut Self) -> Parsed<(String, String)>) -> Parsed<()> {
        if !self.at_name() && self.tokens.peek() != Some(Token::Arrow) {
            return Ok(());
        }
        for (side, plain) in kinds.into_iter().enumerate() {
            while self.at_name() {
                let span = self.tokens.span();
                let (place, transition) = ends(self)?;
                let (kind, weight) = self.inscription(plain)?;
                self.builder.add_arc(kind, &place, &transition, weight, span);
            }
            if side == 0 {
                self.tokens.expect(Token::Arrow, "`->`")?;
            }
        }
        Ok(())
    }

    fn inscription(&mut self, plain: ArcKind) -> Parsed<(ArcKind, u32)> {
        let refuse = |code, message| Err(Diagnostic::error(code, self.tokens.span(), message).into());
        let kind = match self.tokens.peek() {
            Some(Token::Times) => plain,
            Some(Token::Test | Token::Inhibit) if plain == ArcKind::Output => {
                return refuse("bad-arc", "a test or inhibitor arc must lead from a place to a transition");
            }
            Some(Token::Test) => ArcKind::Test,
            Some(Token::Inhibit) => ArcKind::Inhibitor,
            Some(Token::Stopwatch) => return refuse("unsupported", "stopwatch arcs are not supported"),
            _ => return Ok((plain, 1)),
        };
        self.tokens.advance();
        Ok((kind, self.number("a weight")?))
    }

    /// `K` is a thousand, and `M` a million.
    fn number(&mut self, noun: &str) -> Parsed<u32> {
        let span = self.tokens.span();
        let sign = if self.tokens.eat(Token::Minus) { "-" } else { "" };
        let word = self.tokens.expect(Token::Word, noun)?;
        let scaled = [("K", "000"), ("M", "000000")]
            .into_iter()
            .find_map(|(unit, zeros)| Some((word.strip_suffix(unit).filter(|digits| !digits.is_empty())?, zeros)));
        let (digits, zeros) = scaled.unwrap_or((word, ""));
        count(&format!("{sign}{digits}{zeros}"), noun, span)
    }

    fn place(&mut self) -> Parsed<String> {
        let (span, id) = (self.tokens.span(), self.name()?);
        self.places
            .entry(id.clone())
            .or_insert((Place { id: id.clone(), name: None, initial: 0, capacity: None }, span));
        Ok(id)
    }

    fn transition(&mut self) -> Parsed<String> {
        let (span, id) = (self.tokens.span(), self.name()?);
        self.transitions.entry(id.clone()).or_insert((None, span));
        Ok(id)
    }

    fn at_name(&self) -> bool {
        matches!(self.tokens.peek(), Some(Token::Word | Token::Braced))
    }

    fn name(&mut self) -> Parsed<String> {
        match self.tokens.peek() {
            Some(Token::Word) => Ok(self.tokens.advance().to_owned()),
            Some(Token::Braced) => Ok(unquote(self.tokens.advance(), &['{', '}', '\\'])),
            _ => Err(self.tokens.unexpected("a name")),
        }
    }
}
