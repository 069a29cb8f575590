//! The terms, names and fact types that rules may use, looked up by their words.
//!
//! It knows nothing of sentences or of logic.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::lexicon::{Lexicon, Word};
use crate::Span;

/// The most words in a term, a name or a verb.
pub(super) const LONGEST_PHRASE: usize = 16;

/// What a case says for a value that is none of the declared names.
pub(super) const OTHER_NAME: &str = "(other)";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct TermId(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct VerbId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Numeric {
    Integer,
    Decimal,
}

#[derive(Debug)]
pub(super) struct Term {
    pub(super) text: String,
    pub(super) span: Span,
    pub(super) general: Option<TermId>,
    /// As declared; [`Vocabulary::numeric`] also looks at the general terms.
    pub(super) numeric: Option<Numeric>,
}

/// An individual, such as `Gold`.
#[derive(Debug)]
pub(super) struct Name {
    pub(super) text: String,
    pub(super) span: Span,
    pub(super) concept: Option<TermId>,
}

/// A subject, a verb and perhaps an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Wording {
    pub(super) subject: TermId,
    pub(super) verb: VerbId,
    pub(super) object: Option<TermId>,
}

/// One way to say a fact type: as it was declared, or in a synonymous form.
#[derive(Debug)]
pub(super) struct Form {
    pub(super) wording: Wording,
    pub(super) verb_text: String,
    pub(super) span: Span,
    /// The form that declared the fact type.
    pub(super) primary: usize,
    /// Whether subject and object have changed places.
    pub(super) reversed: bool,
}

#[derive(Debug, Default)]
pub(super) struct Vocabulary {
    pub(super) lexicon: Lexicon,
    pub(super) terms: Vec<Term>,
    pub(super) names: Vec<Name>,
    pub(super) forms: Vec<Form>,
    /// Terms and their synonyms, with where each was declared.
    pub(super) designations: HashMap<Vec<Word>, (TermId, Span)>,
    pub(super) names_by_words: HashMap<Vec<Word>, Vec<usize>>,
    pub(super) forms_by_wording: HashMap<Wording, usize>,
    /// For each term, the forms that say that something `has` it.
    pub(super) owners: HashMap<TermId, Vec<usize>>,
    verbs: IndexSet<Vec<Word>>,
}

impl Vocabulary {
    pub(super) fn term(&self, id: TermId) -> &Term {
        &self.terms[id.0]
    }

    /// A term and its ever more general terms.
    pub(super) fn lineage(&self, term: TermId) -> impl Iterator<Item = TermId> + Clone {
        std::iter::successors(Some(term), |&term| self.term(term).general)
    }

    /// The most general term. Terms with one root name one thing.
    pub(super) fn root(&self, term: TermId) -> TermId {
        self.lineage(term).last().unwrap_or(term)
    }

    pub(super) fn numeric(&self, term: TermId) -> Option<Numeric> {
        self.lineage(term).find_map(|term| self.term(term).numeric)
    }

    /// The longest term that the words start with, and its length.
    pub(super) fn term_at(&self, words: &[Word]) -> Option<(TermId, usize)> {
        prefixes(words).find_map(|prefix| Some((self.designations.get(prefix)?.0, prefix.len())))
    }

    /// The longest name that the words start with and that the term can take, and its length.
    pub(super) fn name_at(&self, words: &[Word], term: TermId) -> Option<(usize, usize)> {
        prefixes(words).find_map(|prefix| {
            let name = self.names_by_words.get(prefix)?.iter().find(|&&name| self.can_take(term, &self.names[name]))?;
            Some((*name, prefix.len()))
        })
    }

    pub(super) fn can_take(&self, term: TermId, name: &Name) -> bool {
        self.numeric(term).is_none() && name.concept.is_none_or(|concept| self.root(concept) == self.root(term))
    }

    pub(super) fn verb(&self, words: &[Word]) -> Option<VerbId> {
        self.verbs.get_index_of(words).map(VerbId)
    }

    pub(super) fn declare_verb(&mut self, words: &[Word]) -> VerbId {
        VerbId(self.verbs.insert_full(words.to_vec()).0)
    }

    /// The form that covers a wording: one with the same terms, or with more general ones.
    pub(super) fn form(&self, wording: Wording) -> Option<&Form> {
        let find = |subject, object| self.forms_by_wording.get(&Wording { subject, object, ..wording });
        let form = self.lineage(wording.subject).find_map(|subject| match wording.object {
            Some(object) => self.lineage(object).find_map(|object| find(subject, Some(object))),
            None => find(subject, None),
        });
        form.map(|&form| &self.forms[form])
    }

    /// The form `owner has term`.
    pub(super) fn ownership(&self, owner: TermId, term: TermId) -> Option<&Form> {
        self.form(Wording { subject: owner, verb: self.verb(&[Word::HAS])?, object: Some(term) })
    }

    /// A form as it is read, with another object if one is given.
    pub(super) fn spell(&self, form: &Form, object: Option<TermId>) -> String {
        format!("{} {}", self.term(form.wording.subject).text, self.predicate(form, object))
    }

    /// The same without its subject.
    pub(super) fn predicate(&self, form: &Form, object: Option<TermId>) -> String {
        match object.or(form.wording.object) {
            Some(object) => format!("{} {}", form.verb_text, self.term(object).text),
            None => form.verb_text.clone(),
        }
    }
}

/// Longest first.
fn prefixes(words: &[Word]) -> impl Iterator<Item = &[Word]> {
    let known = words.iter().take(LONGEST_PHRASE).take_while(|&&word| word != Word::UNKNOWN).count();
    (1..=known).rev().map(|length| &words[..length])
}
