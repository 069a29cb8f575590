//! A place in one sentence, and what has been gathered from it so far.

use super::declare::ARTICLES;
use super::layout::{Token, join};
use crate::sbvr::lexicon::Word;
use crate::sbvr::rule::Obstacle;
use crate::sbvr::variables::Variables;
use crate::sbvr::vocabulary::{TermId, Vocabulary};
use crate::{Diagnostic, Span};

pub(super) type Parsed<T> = Result<T, Diagnostic>;

/// The words that end a clause.
pub(super) const CONNECTIVES: [&str; 6] = ["and", "or", "then", "if", "only", ","];

pub(super) struct Cursor<'a> {
    pub(super) vocabulary: &'a Vocabulary,
    pub(super) variables: &'a mut Variables,
    tokens: Vec<Token>,
    words: Vec<Word>,
    /// Where an error goes when there are no tokens left.
    end: Span,
    pub(super) at: usize,
    /// Whether errors are worth a search for what was meant.
    pub(super) suggests: bool,
    pub(super) subjects: Vec<TermId>,
    pub(super) obstacle: Option<Obstacle>,
    pub(super) references: Vec<(Span, Span)>,
    pub(super) errors: Vec<Diagnostic>,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(
        vocabulary: &'a Vocabulary,
        variables: &'a mut Variables,
        written: &[Token],
        whole: Span,
    ) -> Self {
        let mut tokens = Vec::with_capacity(written.len());
        for token in written {
            let verb = match token.text.as_str() {
                "cannot" | "can't" => Some("can"),
                text => text.strip_suffix("n't"),
            };
            match verb {
                Some(verb) => tokens.extend([verb, "not"].map(|text| Token { text: text.into(), span: token.span })),
                None => tokens.push(token.clone()),
            }
        }
        let words = tokens.iter().map(|token| vocabulary.lexicon.get(&token.text)).collect();
        let end = tokens.last().map_or(whole, |last| last.span);
        let (subjects, references, errors) = Default::default();
        Self {
            vocabulary,
            variables,
            tokens,
            words,
            end,
            at: 0,
            suggests: true,
            subjects,
            obstacle: None,
            references,
            errors,
        }
    }

    pub(super) fn rest(&self) -> &[Token] {
        &self.tokens[self.at..]
    }

    pub(super) fn words(&self) -> &[Word] {
        &self.words[self.at..]
    }

    /// The rest of the present clause, as far as that can be told without reading it.
    pub(super) fn rest_of_clause(&self) -> &[Token] {
        let length = self.rest().iter().take_while(|token| !CONNECTIVES.contains(&token.text.as_str())).count();
        &self.rest()[..length]
    }

    /// Moves past the words of a phrase, if they come next.
    pub(super) fn eat(&mut self, phrase: &str) -> bool {
        let mut rest = self.rest().iter();
        let found = phrase.split(' ').all(|word| rest.next().is_some_and(|token| token.text == word));
        if found {
            self.at = self.tokens.len() - rest.len();
        }
        found
    }

    /// The meaning of the first of the phrases that comes next.
    pub(super) fn eat_any<T: Copy>(&mut self, phrases: &[(&str, T)]) -> Option<T> {
        phrases.iter().find(|(phrase, _)| self.eat(phrase)).map(|&(_, meaning)| meaning)
    }

    /// Moves past any inflection of a word.
    pub(super) fn eat_word(&mut self, word: Word) -> bool {
        let found = self.words().first() == Some(&word);
        self.at += usize::from(found);
        found
    }

    /// Moves on only if the reading succeeds.
    pub(super) fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (at, references) = (self.at, self.references.len());
        read(self).or_else(|| {
            self.at = at;
            self.references.truncate(references);
            None
        })
    }

    /// The longest term that comes next.
    pub(super) fn term(&mut self) -> Option<TermId> {
        let (term, length) = self.vocabulary.term_at(self.words())?;
        self.at += length;
        self.refer(self.at - length, self.vocabulary.term(term).span);
        Some(term)
    }

    /// `[article] term`
    pub(super) fn noun(&mut self) -> Parsed<TermId> {
        if let Some(term) = self.term() {
            return Ok(term);
        }
        let _ = ARTICLES.iter().any(|article| self.eat(article));
        self.term().ok_or_else(|| self.no_term())
    }

    pub(super) fn no_term(&self) -> Diagnostic {
        match self.rest_of_clause() {
            tokens @ [first, ..] if !first.is_mark() && !first.is_number() => unknown_term(
                tokens,
                self.vocabulary.terms.iter().map(|term| term.text.as_str()).filter(|_| self.suggests),
            ),
            _ => self.expected("a term"),
        }
    }

    /// Notes that the tokens from `start` up to here stand for something declared.
    pub(super) fn refer(&mut self, start: usize, declaration: Span) {
        self.references.push((self.span_from(start), declaration));
    }

    pub(super) fn span_from(&self, start: usize) -> Span {
        self.tokens[start..self.at].iter().map(|token| token.span).reduce(Span::to).unwrap_or(self.end)
    }

    pub(super) fn expected(&self, what: &str) -> Diagnostic {
        match self.rest().first() {
            Some(token) => Diagnostic::error(
                "syntax",
                token.span,
                format!("expected {what}, found `{}`", token.text.escape_debug()),
            ),
            None => Diagnostic::error("syntax", self.end, format!("expected {what}, but the sentence ends here")),
        }
    }

    /// Like [`Self::expected`], and suggests the phrase that the next words come nearest to.
    pub(super) fn expected_one_of<'p>(&self, what: &str, phrases: impl Iterator<Item = &'p str> + Clone) -> Diagnostic {
        let help = match nearest_phrase(self.rest(), phrases.clone()) {
            Some((_, meant)) => format!("did you mean `{meant}`?"),
            None => format!("write one of: {}", phrases.take(12).collect::<Vec<_>>().join(", ")),
        };
        self.expected(what).with_help(help)
    }
}

/// The phrase that the first few tokens most likely misspell, and how many they are.
pub(super) fn nearest_phrase<'p>(tokens: &[Token], phrases: impl Iterator<Item = &'p str>) -> Option<(usize, &'p str)> {
    let starts: Vec<String> = (1..=tokens.len().min(8)).map(|length| join(&tokens[..length])).collect();
    let near = phrases.filter_map(|phrase| {
        let length = phrase.split(' ').count();
        let written = starts.get(length - 1)?;
        crate::diag::nearest(written, [phrase])?;
        Some((strsim::osa_distance(written, &phrase.to_lowercase()), std::cmp::Reverse(length), phrase))
    });
    near.min().map(|(_, length, phrase)| (length.0, phrase))
}

/// Blames the first of the tokens, or as many as misspell a term.
pub(super) fn unknown_term<'t>(tokens: &[Token], terms: impl Iterator<Item = &'t str>) -> Diagnostic {
    let nearest = nearest_phrase(tokens, terms);
    let written = &tokens[..nearest.map_or(1, |(length, _)| length)];
    let (text, span) = (join(written), written[0].span.to(written[written.len() - 1].span));
    let help = match nearest {
        Some((_, meant)) => format!("did you mean `{meant}`?"),
        None => format!("declare it with `Term: {text}`"),
    };
    Diagnostic::error("unknown-term", span, format!("`{text}` is not a term")).with_help(help)
}
