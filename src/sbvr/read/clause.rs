//! One clause: a subject and what is said of it.

use super::cursor::{Cursor, Parsed, nearest_phrase};
use super::declare::ARTICLES;
use super::layout::join;
use super::sentence::Qualified;
use crate::Diagnostic;
use crate::sbvr::lexicon::Word;
use crate::sbvr::rule::{Clause, Obstacle, Statement};
use crate::sbvr::variables::{Meaning, Sort, VariableId};
use crate::sbvr::vocabulary::{Form, LONGEST_PHRASE, TermId, VerbId, Wording};

/// The counts that a quantifier accepts: those in the range or, unless it `holds`, all others.
#[derive(Clone, Copy)]
struct Quantity {
    least: i64,
    most: Option<i64>,
    holds: bool,
    numbered: bool,
}

impl Quantity {
    const SOME: Self = Self { least: 1, most: None, holds: true, numbered: false };
}

/// A verb as it stands in a sentence.
#[derive(Clone, Copy)]
struct Verb {
    id: VerbId,
    negated: bool,
    /// The token after it.
    end: usize,
}

impl Cursor<'_> {
    pub(super) fn clause(&mut self) -> Parsed<Qualified> {
        let start = self.at;
        if self.vocabulary.term_at(self.words()).is_none() && self.starts_sum() {
            return Ok((None, self.comparison()?));
        }
        let subject = self.noun()?;
        let restriction = if self.eat("that") { Some(self.predicate(subject)?) } else { None };
        if restriction.is_some() {
            self.eat(",");
        }
        match self.predicate(subject) {
            Ok(clause) => {
                self.subjects.push(subject);
                Ok((restriction, clause))
            }
            Err(_) if restriction.is_none() && self.is_value(subject) => {
                self.at = start;
                Ok((None, if self.vocabulary.numeric(subject).is_some() { self.comparison()? } else { self.naming()? }))
            }
            Err(error) => Err(error),
        }
    }

    /// Whether a term that no predicate follows is meant as a value.
    fn is_value(&mut self, term: TermId) -> bool {
        let vocabulary = self.vocabulary;
        let start = self.at;
        let is_value = vocabulary.numeric(term).is_some()
            || self.eat("of")
            || self.operator_or_comparison_follows()
            || (self.copula().is_some() && vocabulary.name_at(self.words(), term).is_some())
            || (self.at > start && self.suggests && vocabulary.names.iter().any(|name| name.concept == Some(term)));
        self.at = start;
        is_value
    }

    /// `is [not] [equal to]`, and whether it affirms.
    fn copula(&mut self) -> Option<bool> {
        let holds = self.eat_word(Word::IS).then(|| !self.eat("not"))?;
        self.eat("equal to");
        Some(holds)
    }

    /// `value is [not] name`
    fn naming(&mut self) -> Parsed<Clause> {
        let start = self.at;
        let (term, variable) = self.value()?;
        let (vocabulary, is_compared, span) =
            (self.vocabulary, self.operator_or_comparison_follows(), self.span_from(start));
        let names =
            vocabulary.names.iter().filter(|name| vocabulary.can_take(term, name)).map(|name| name.text.as_str());
        let holds = self.copula();
        let Some((holds, (name, length))) = holds.zip(vocabulary.name_at(self.words(), term)) else {
            let term = &vocabulary.term(term).text;
            return Err(if is_compared || names.clone().next().is_none() {
                Diagnostic::error("not-a-number", span, format!("`{term}` is not a number")).with_help(format!(
                    "put `Concept type: Integer` or `Decimal` under `Term: {term}`, or declare its names"
                ))
            } else if holds.is_none() {
                self.expected("`is` and a name")
            } else {
                self.expected_one_of(&format!("a name for `{term}`"), names.filter(|_| self.suggests))
            });
        };
        self.at += length;
        self.refer(self.at - length, vocabulary.names[name].span);
        let number = name as i64 + 1;
        Ok(Clause {
            statement: Statement::Within { variable, least: number, most: Some(number) },
            holds,
            numbered: false,
        })
    }

    fn predicate(&mut self, subject: TermId) -> Parsed<Clause> {
        let start = self.at;
        let verbs = self.verbs();
        // Of the readings, that which gets furthest wins: `is insured by a card` over `is insured`.
        let mut best = self.attempt(|this| this.subterm(subject)).map(|clause| (self.at, Reading::Subterm(clause)));
        for &verb in &verbs {
            self.at = verb.end;
            let wording = Wording { subject, verb: verb.id, object: None };
            let unary = self.vocabulary.form(wording).map(|form| (verb.end, Reading::Unary(verb, form)));
            let binary = self.attempt(|this| {
                let (quantity, object) = this.object()?;
                let form = this.vocabulary.form(Wording { object: Some(object), ..wording })?;
                Some((this.at, Reading::Binary(verb, form, quantity, object)))
            });
            best = [unary, binary, best].into_iter().flatten().max_by_key(|reading| reading.0);
        }
        let Some((end, reading)) = best else {
            self.at = start;
            return Err(self.no_predicate(subject, &verbs));
        };
        if let Reading::Unary(verb, form) | Reading::Binary(verb, form, ..) = reading {
            self.at = verb.end;
            self.refer(start, form.span);
        }
        self.at = end;
        Ok(match reading {
            Reading::Subterm(clause) => clause,
            Reading::Unary(verb, form) => Clause::flag(self.unary(form), !verb.negated),
            Reading::Binary(verb, form, quantity, object) => {
                let variable = self.count(form, object, quantity.is_some());
                let Quantity { least, most, holds, numbered } = quantity.unwrap_or(Quantity::SOME);
                Clause {
                    statement: Statement::Within { variable, least, most },
                    holds: holds != verb.negated,
                    numbered,
                }
            }
        })
    }

    /// Every declared verb that could start here, after `does not` or with `not` as its second word.
    fn verbs(&self) -> Vec<Verb> {
        let has_not = self.rest().get(1).is_some_and(|token| token.text == "not");
        let mut words: Vec<Word> = self.words().iter().take(LONGEST_PHRASE + 2).copied().collect();
        let mut skipped = 0;
        if has_not {
            skipped = if words[0] == Word::DOES { words.drain(..2).count() } else { words.drain(1..2).count() };
        }
        let verb = |length| Some((self.vocabulary.verb(&words[..length])?, self.at + skipped + length));
        (1..=words.len()).filter_map(verb).map(|(id, end)| Verb { id, negated: has_not, end }).collect()
    }

    /// `is [not] [article] subterm`
    fn subterm(&mut self, subject: TermId) -> Option<Clause> {
        let holds = self.eat_word(Word::IS).then(|| !self.eat("not"))?;
        let kind = self.term().or_else(|| ARTICLES.iter().any(|article| self.eat(article)).then(|| self.term())?)?;
        // Between two prices, `is` would be meant as `is equal to`.
        let is_kin =
            self.vocabulary.root(kind) == self.vocabulary.root(subject) && self.vocabulary.numeric(kind).is_none();
        is_kin.then(|| Clause::flag(self.variables.presence(self.vocabulary, kind), holds))
    }

    /// `[quantifier] term`
    fn object(&mut self) -> Option<(Option<Quantity>, TermId)> {
        let quantified = self.attempt(|this| Some((Some(this.quantifier()?), this.term()?)));
        quantified.or_else(|| Some((None, self.term()?)))
    }

    fn quantifier(&mut self) -> Option<Quantity> {
        let from = |least, holds| Quantity { least, most: None, holds, numbered: true };
        if let Some(holds) = self.eat_any(&[("a", true), ("an", true), ("the", true), ("some", true), ("no", false)]) {
            Some(Quantity { holds, ..Quantity::SOME })
        } else if self.eat("exactly") {
            self.whole_number().map(|count| Quantity { most: Some(count), ..from(count, true) })
        } else if self.eat("at least") {
            let least = self.whole_number()?;
            let most = self.attempt(|this| this.eat("and at most").then(|| this.whole_number())?);
            Some(Quantity { most, ..from(least, true) })
        } else {
            let limits = [
                ("more than", (1, true)),
                ("at most", (1, false)),
                ("fewer than", (0, false)),
                ("less than", (0, false)),
            ];
            let (offset, holds) = self.eat_any(&limits)?;
            Some(from(self.whole_number()? + offset, holds))
        }
    }

    fn unary(&mut self, form: &Form) -> VariableId {
        let (vocabulary, primary) = (self.vocabulary, &self.vocabulary.forms[form.primary]);
        let meaning = Meaning::Holds { subject: vocabulary.root(primary.wording.subject), verb: primary.wording.verb };
        self.variables.intern(meaning, Sort::Flag, || vocabulary.spell(primary, None))
    }

    /// A reversed form counts the other term, so it shares its fact type's count only when it counts nothing.
    fn count(&mut self, form: &Form, object: TermId, quantified: bool) -> VariableId {
        let (vocabulary, primary) = (self.vocabulary, &self.vocabulary.forms[form.primary]);
        if vocabulary.root(form.wording.subject) == vocabulary.root(object) {
            self.obstacle = Some(Obstacle::TwoOfAKind);
        }
        let reversed = form.reversed && (quantified || Some(object) != form.wording.object);
        let shared = form.reversed && !reversed;
        let (spelling, counted) =
            (if reversed { form } else { primary }, if shared { form.wording.subject } else { object });
        let subject = vocabulary.root(spelling.wording.subject);
        let meaning = Meaning::Count { subject, verb: primary.wording.verb, object: counted, reversed };
        let count = self.variables.intern(meaning, Sort::Count, || vocabulary.spell(spelling, Some(counted)));
        if shared {
            let present = self.variables.presence(vocabulary, object);
            self.variables.link(count, present);
        }
        count
    }

    fn no_predicate(&mut self, subject: TermId, verbs: &[Verb]) -> Diagnostic {
        let (vocabulary, start) = (self.vocabulary, self.at);
        let subject_text = &vocabulary.term(subject).text;
        let written = self.rest_of_clause().to_vec();
        let (Some(first), Some(last)) = (written.first(), written.last()) else {
            return self.expected(&format!("a verb after `{subject_text}`"));
        };
        let error = Diagnostic::error(
            "unknown-fact-type",
            first.span.to(last.span),
            format!("no fact type reads `{subject_text} {}`", join(&written)),
        );
        // A value also comes this way, and must not pay for a search whose result is dropped.
        if !self.suggests || self.is_value(subject) {
            return error;
        }
        let is_about_subject = |form: &&Form| vocabulary.lineage(subject).any(|term| term == form.wording.subject);
        let forms: Vec<&Form> = vocabulary.forms.iter().filter(is_about_subject).collect();
        let takes_object =
            |verb: &&Verb| forms.iter().any(|form| form.wording.verb == verb.id && form.wording.object.is_some());
        if let Some(verb) = verbs.iter().rfind(takes_object) {
            self.at = verb.end;
            let error = self.no_object();
            self.at = start;
            if let Some(error) = error {
                return error;
            }
        }

        let is_filler = |text: &str| ["does", "do", "not", "no", "some"].contains(&text) || ARTICLES.contains(&text);
        let mut bare: Vec<_> = written.iter().filter(|token| !is_filler(&token.text)).cloned().collect();
        bare.retain(|token| !token.is_number() && !["at", "least", "most", "exactly"].contains(&token.text.as_str()));
        let predicates: Vec<String> = forms.iter().map(|form| vocabulary.predicate(form, None)).collect();
        error.with_help(match nearest_phrase(&bare, predicates.iter().map(String::as_str)) {
            Some((_, meant)) => format!("did you mean `{subject_text} {meant}`?"),
            None => format!("declare it with `Fact type: {subject_text} {}`", join(&bare)),
        })
    }

    /// What is wrong with the words after a verb that takes an object, unless they are a good object.
    fn no_object(&mut self) -> Option<Diagnostic> {
        let start = self.at;
        if self.quantifier().is_none() {
            if self.at > start {
                return Some(self.expected("a whole number").with_help("write it in digits, or as `one` to `ten`"));
            } else if self.whole_number().is_some() {
                let error = Diagnostic::error("syntax", self.span_from(start), "a bare number is ambiguous");
                return Some(error.with_help("put `exactly`, `at least` or `at most` before it"));
            }
        }
        self.term().is_none().then(|| self.no_term())
    }

    /// The variable that the field of a case names.
    pub(super) fn field(&mut self) -> Parsed<VariableId> {
        let vocabulary = self.vocabulary;
        let term = self.noun()?;
        let is_value =
            |term| vocabulary.numeric(term).is_some() || vocabulary.names.iter().any(|name| name.concept == Some(term));
        let after_term = self.at;
        let owned =
            self.attempt(|this| this.eat_word(Word::HAS).then(|| this.noun().ok())?.filter(|&owned| is_value(owned)));
        let variable = if let Some(owned) = owned {
            self.owned_value(owned, term, 0)?
        } else if self.rest().is_empty() && !is_value(term) {
            self.variables.presence(vocabulary, term)
        } else if self.rest().is_empty() || self.eat("of") {
            self.at = 0;
            self.value()?.1
        } else {
            self.at = after_term;
            match self.predicate(term)? {
                Clause { statement: Statement::Within { variable, .. }, holds: true, numbered: false } => variable,
                _ => return Err(Diagnostic::error("syntax", self.span_from(0), "a field has no `not` and no number")),
            }
        };
        if self.rest().is_empty() { Ok(variable) } else { Err(self.expected("the end of the field's name")) }
    }
}

enum Reading<'a> {
    Subterm(Clause),
    Unary(Verb, &'a Form),
    Binary(Verb, &'a Form, Option<Quantity>, TermId),
}
