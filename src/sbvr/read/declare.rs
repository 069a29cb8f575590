//! The entries of the vocabulary: terms and names first, then how they relate, then the fact types that use them.

use super::layout::{Entry, Token, is_invisible, join};
use super::{Caption, Document, MOST_SUGGESTIONS};
use crate::sbvr::lexicon::Word;
use crate::sbvr::vocabulary::{Form, LONGEST_PHRASE, Name, Numeric, Term, TermId, Wording};
use crate::{Diagnostic, Severity, Sources, Span};

/// How many general concepts may lie above a term.
const DEEPEST_HIERARCHY: usize = 32;

pub(super) const ARTICLES: [&str; 4] = ["each", "the", "a", "an"];

/// The entry that the indented ones after it describe.
#[derive(Clone, Copy)]
enum Head {
    None,
    Term(TermId),
    Name(usize),

    FactType,
    /// It had an error, so what describes it is passed over.
    Broken,
}

type Step<T = ()> = Result<T, Diagnostic>;

pub(super) fn declare(document: &mut Document, sources: &Sources, entries: &[Entry]) {
    let mut declarer = Declarer { document, sources };
    let mut head = Head::None;
    let mut heads = Vec::new();
    for entry in entries {
        head = declarer.designate(entry, head).unwrap_or_else(|error| {
            declarer.document.diagnostics.push(error);
            if matches!(Caption::of(entry), Caption::Term | Caption::Name) { Head::Broken } else { head }
        });
        heads.push(head);
    }
    for (entry, &head) in entries.iter().zip(&heads) {
        let outcome = declarer.classify(entry, head);
        declarer.document.diagnostics.extend(outcome.err());
    }
    declarer.check_hierarchy();
    declarer.check_names();
    let mut primary = None;
    for (entry, head) in entries.iter().zip(heads) {
        let outcome = match (Caption::of(entry), head) {
            (Caption::FactType, _) => {
                let form = declarer.form(entry, None);
                primary = form.as_ref().ok().copied();
                form.map(drop)
            }
            (Caption::SynonymousForm, Head::FactType) if primary.is_some() => declarer.form(entry, primary).map(drop),
            _ => Ok(()),
        };
        declarer.document.diagnostics.extend(outcome.err());
    }
}

/// A span's text on one line, without what cannot be seen. A `phrase` also loses its quotes and underscores.
pub(super) fn as_written(sources: &Sources, span: Span, phrase: bool) -> String {
    let text = sources.text(span).replace(is_invisible, "");
    let words = text.split(|c: char| c.is_whitespace() || (phrase && "_\"“”".contains(c)));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn span_of(tokens: &[Token]) -> Span {
    tokens.iter().map(|token| token.span).reduce(Span::to).unwrap_or_default()
}

struct Declarer<'a> {
    document: &'a mut Document,
    sources: &'a Sources,
}

impl Declarer<'_> {
    /// Declares terms, synonyms and names, and checks that each entry stands under one that it can describe.
    fn designate(&mut self, entry: &Entry, head: Head) -> Step<Head> {
        let misplaced = |place: &str| {
            let error = Diagnostic::error("misplaced-entry", entry.caption_span, "this entry has nothing to describe");
            Err(error.with_help(format!("put it under {place}")))
        };
        match (Caption::of(entry), head) {
            (Caption::Term, _) => {
                let term = TermId(self.document.vocabulary.terms.len());
                let span = self.designate_term(entry, term)?;
                self.document.vocabulary.terms.push(Term {
                    text: join(&entry.body),
                    span,
                    general: None,
                    numeric: None,
                });
                return Ok(Head::Term(term));
            }
            (Caption::Name, _) => {
                let name = self.document.vocabulary.names.len();
                let span = self.designate_name(entry, name)?;
                let text = as_written(self.sources, span, true);
                self.document.vocabulary.names.push(Name { text, span, concept: None });
                return Ok(Head::Name(name));
            }
            (Caption::FactType, _) => return Ok(Head::FactType),
            (Caption::Rule | Caption::Label, _) => return Ok(Head::None),
            (Caption::Definition, _) => {
                let note = Diagnostic::new(Severity::Note, "definition", entry.span, "a definition is not analysed");
                self.document.diagnostics.push(note.with_help("state it as a `Necessity:` to have it checked"));
            }
            (Caption::Synonym, Head::Term(term)) => _ = self.designate_term(entry, term)?,
            (Caption::Synonym, Head::Name(name)) => _ = self.designate_name(entry, name)?,
            (Caption::Comment | Caption::Necessity, _)
            | (_, Head::Broken)
            | (Caption::SynonymousForm, Head::FactType)
            | (Caption::GeneralConcept | Caption::ConceptType, Head::Term(_) | Head::Name(_)) => {}
            (Caption::SynonymousForm, _) => return misplaced("a `Fact type:`"),
            _ => return misplaced("a `Term:` or a `Name:`"),
        }
        Ok(head)
    }

    fn words(&mut self, entry: &Entry, longest: usize) -> Step<Vec<Word>> {
        let error = |span, message: String| Err(Diagnostic::error("bad-phrase", span, message));
        if entry.body.is_empty() {
            return error(entry.span, "expected words after the colon".into());
        } else if let Some(mark) = entry.body.iter().find(|token| token.is_mark() && !"&/".contains(&token.text)) {
            return error(mark.span, format!("expected only words here, found `{}`", mark.text.escape_debug()));
        } else if entry.body.len() > longest {
            return error(span_of(&entry.body), format!("this is longer than {longest} words"));
        }
        Ok(entry.body.iter().map(|token| self.document.vocabulary.lexicon.declare(&token.text)).collect())
    }

    fn designate_term(&mut self, entry: &Entry, term: TermId) -> Step<Span> {
        let (words, span) = (self.words(entry, LONGEST_PHRASE)?, span_of(&entry.body));
        let &mut (_, first) = self.document.vocabulary.designations.entry(words).or_insert((term, span));
        if first == span { Ok(span) } else { Err(repeated("repeated-term", "term", &join(&entry.body), span, first)) }
    }

    fn designate_name(&mut self, entry: &Entry, name: usize) -> Step<Span> {
        let words = self.words(entry, LONGEST_PHRASE)?;
        self.document.vocabulary.names_by_words.entry(words).or_default().push(name);
        Ok(span_of(&entry.body))
    }

    fn classify(&mut self, entry: &Entry, head: Head) -> Step {
        let is_about_concepts = matches!(Caption::of(entry), Caption::GeneralConcept | Caption::ConceptType);
        if !is_about_concepts || !matches!(head, Head::Term(_) | Head::Name(_)) {
            return Ok(());
        }
        let (words, span) = (self.words(entry, LONGEST_PHRASE)?, span_of(&entry.body));
        let numeric = match (join(&entry.body).as_str(), head) {
            ("integer", Head::Term(_)) => Some(Numeric::Integer),
            ("decimal", Head::Term(_)) => Some(Numeric::Decimal),
            _ => None,
        };
        let concept = self.document.vocabulary.designations.get(&words).map(|&(term, _)| term);
        if numeric.is_none() && concept.is_none() {
            return Err(self.unknown_term(&entry.body, &["Integer", "Decimal"]));
        }
        let vocabulary = &mut self.document.vocabulary;
        self.document.references.extend(concept.map(|term| (span, vocabulary.term(term).span)));
        let is_second = match head {
            Head::Term(term) if numeric.is_some() => {
                std::mem::replace(&mut vocabulary.terms[term.0].numeric, numeric).is_some()
            }
            Head::Term(term) => std::mem::replace(&mut vocabulary.terms[term.0].general, concept).is_some(),
            Head::Name(name) => std::mem::replace(&mut vocabulary.names[name].concept, concept).is_some(),
            _ => false,
        };
        if is_second {
            let error =
                Diagnostic::error("second-concept", span, "only one general concept or concept type is supported");
            return Err(error.with_help("state the other as a rule"));
        }
        Ok(())
    }

    /// Cuts the hierarchy where it loops or runs too deep, so that every later walk up it is short.
    fn check_hierarchy(&mut self) {
        let vocabulary = &mut self.document.vocabulary;
        for id in (0..vocabulary.terms.len()).map(TermId) {
            if vocabulary.lineage(id).skip(1).take(DEEPEST_HIERARCHY).any(|above| above == id) {
                let term = &mut vocabulary.terms[id.0];
                let message = format!("`{}` is its own general concept", term.text);
                self.document.diagnostics.push(Diagnostic::error("circular-concept", term.span, message));
                term.general = None;
            }
        }
        for id in (0..vocabulary.terms.len()).map(TermId) {
            if vocabulary.lineage(id).nth(DEEPEST_HIERARCHY + 1).is_some() {
                let term = &mut vocabulary.terms[id.0];
                let message = format!("`{}` has more than {DEEPEST_HIERARCHY} general concepts above it", term.text);
                self.document.diagnostics.push(Diagnostic::error("too-deep", term.span, message));
                term.general = None;
            }
        }
    }

    /// One name may serve for several kinds of thing, but only once for each.
    fn check_names(&mut self) {
        let vocabulary = &self.document.vocabulary;
        for namesakes in vocabulary.names_by_words.values().filter(|namesakes| namesakes.len() > 1) {
            let mut firsts = foldhash::HashMap::default();
            for name in namesakes.iter().map(|&name| &vocabulary.names[name]) {
                let first = *firsts.entry(name.concept.map(|concept| vocabulary.root(concept))).or_insert(name.span);
                if first != name.span {
                    self.document.diagnostics.push(repeated("repeated-name", "name", &name.text, name.span, first));
                }
            }
        }
    }

    /// Declares a fact type, or a synonymous form of `primary`.
    fn form(&mut self, entry: &Entry, primary: Option<usize>) -> Step<usize> {
        let words = self.words(entry, 3 * LONGEST_PHRASE)?;
        let (tokens, span) = (&entry.body[..], span_of(&entry.body));
        let is_article = |at: usize| ARTICLES.contains(&tokens[at].text.as_str());
        let vocabulary = &self.document.vocabulary;

        let start = usize::from(vocabulary.term_at(&words).is_none() && is_article(0) && words.len() > 1);
        let Some((subject, length)) = vocabulary.term_at(&words[start..]) else {
            return Err(self.unknown_term(&tokens[start..], &[]));
        };
        let mut verb = start + length..words.len();
        let object = verb.clone().skip(1).find_map(|at| Some((at, vocabulary.designations.get(&words[at..])?.0)));
        self.document.references.push((span_of(&tokens[start..verb.start]), vocabulary.term(subject).span));
        if let Some((at, object)) = object {
            self.document.references.push((span_of(&tokens[at..]), vocabulary.term(object).span));
            verb.end = at - usize::from(at > verb.start + 1 && is_article(at - 1));
        }
        self.check_verb(&tokens[verb.clone()], span, object.is_none())?;

        let vocabulary = &mut self.document.vocabulary;
        let object = object.map(|(_, object)| object);
        let wording = Wording { subject, verb: vocabulary.declare_verb(&words[verb.clone()]), object };
        if let Some(&first) = vocabulary.forms_by_wording.get(&wording) {
            return Err(repeated("repeated-fact-type", "fact type", &join(tokens), span, vocabulary.forms[first].span));
        }
        let reversed = primary.map_or(Ok(false), |primary| self.is_reversed(wording, primary, span))?;
        let vocabulary = &mut self.document.vocabulary;
        let form = vocabulary.forms.len();
        let verb_text = join(&tokens[verb.clone()]);
        vocabulary.forms.push(Form { wording, verb_text, span, primary: primary.unwrap_or(form), reversed });
        vocabulary.forms_by_wording.insert(wording, form);
        if let (Some(object), [Word::HAS]) = (object, &words[verb]) {
            vocabulary.owners.entry(object).or_default().push(form);
        }
        Ok(form)
    }

    fn check_verb(&mut self, verb: &[Token], span: Span, unary: bool) -> Step {
        let error =
            |span, message: &str, help: &str| Err(Diagnostic::error("bad-fact-type", span, message).with_help(help));
        if verb.is_empty() || verb.len() > LONGEST_PHRASE {
            let message = format!("a fact type needs a verb of 1 to {LONGEST_PHRASE} words");
            return error(span, &message, "write it like `car is insured` or `car has driver`");
        } else if let Some(not) = verb.iter().take(2).find(|token| token.text == "not" || token.text == "cannot") {
            return error(not.span, "a fact type cannot be negative", "declare it without `not`; rules can negate it");
        }
        // `car has drivr` is a valid unary fact type, but hardly the one that was meant.
        if let ([first, .., last], true) = (verb, unary && self.document.diagnostics.len() < MOST_SUGGESTIONS)
            && self.document.vocabulary.lexicon.get(&first.text) != Word::IS
            && let Some(meant) = self.document.vocabulary.terms.iter().find(|term| is_slip(&last.text, &term.text))
        {
            let message = format!("`{}` is not a term, so this fact type has no object", last.text);
            let warning = Diagnostic::warning("misspelt-object", last.span, message);
            self.document.diagnostics.push(warning.with_help(format!("did you mean `{}`?", meant.text)));
        }
        Ok(())
    }

    fn is_reversed(&self, form: Wording, primary: usize, span: Span) -> Step<bool> {
        let primary = &self.document.vocabulary.forms[primary];
        let Wording { subject, object, .. } = primary.wording;
        if (form.subject, form.object) == (subject, object) {
            Ok(false)
        } else if (Some(form.subject), form.object) == (object, Some(subject)) {
            Ok(true)
        } else {
            let error = Diagnostic::error("bad-fact-type", span, "a synonymous form needs the terms of its fact type");
            Err(error.with_related(primary.span, "the fact type").with_help("use the same terms, in either order"))
        }
    }

    fn unknown_term(&self, tokens: &[Token], others: &[&str]) -> Diagnostic {
        let suggests = self.document.diagnostics.len() < MOST_SUGGESTIONS;
        let terms = self.document.vocabulary.terms.iter().map(|term| term.text.as_str());
        super::cursor::unknown_term(tokens, terms.chain(others.iter().copied()).filter(|_| suggests))
    }
}

fn is_slip(written: &str, term: &str) -> bool {
    (4..100).contains(&written.len())
        && written.len().abs_diff(term.len()) < 2
        && strsim::osa_distance(written, term) == 1
}

fn repeated(code: &'static str, what: &str, text: &str, span: Span, first: Span) -> Diagnostic {
    let error = Diagnostic::error(code, span, format!("the {what} `{text}` is declared twice"));
    error.with_related(first, "first declared here").with_help("remove one of the two")
}
