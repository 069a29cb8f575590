//! A policy as it is being typed: whatever could be read of it, for an editor.

use super::read::{self, Document};
use crate::{SourceId, Sources, Span};

pub(crate) struct Draft(Document);

impl Draft {
    pub(crate) fn read(sources: &Sources) -> Self {
        Self(read::read(sources))
    }

    /// The words that may stand before a colon.
    pub(crate) fn captions() -> impl Iterator<Item = &'static str> {
        read::captions()
    }

    /// Each term, with its general term if it has one.
    pub(crate) fn terms(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let vocabulary = &self.0.vocabulary;
        vocabulary.terms.iter().map(|term| (&*term.text, term.general.map(|general| &*vocabulary.term(general).text)))
    }

    /// Each name, with its concept if it has one.
    pub(crate) fn names(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let vocabulary = &self.0.vocabulary;
        vocabulary.names.iter().map(|name| (&*name.text, name.concept.map(|concept| &*vocabulary.term(concept).text)))
    }

    /// What can be said of the term that a text ends with: each fact type without its subject, and whole.
    pub(crate) fn predicates_after(&self, text: &str) -> Vec<(String, String)> {
        let vocabulary = &self.0.vocabulary;
        let Some(subject) = self.0.last_subject(text) else { return Vec::new() };
        let forms =
            vocabulary.forms.iter().filter(|form| vocabulary.lineage(subject).any(|term| term == form.wording.subject));
        forms.map(|form| (vocabulary.predicate(form, None), vocabulary.spell(form, None))).collect()
    }

    /// Where the term, name or verb at an offset is declared.
    pub(crate) fn definition(&self, source: SourceId, offset: usize) -> Option<Span> {
        let covers =
            |usage: Span| usage.source() == source && (usage.bytes().start..=usage.bytes().end).contains(&offset);
        let references = self.0.references.iter().filter(|reference| covers(reference.0));
        references.min_by_key(|reference| reference.0.bytes().len()).map(|reference| reference.1)
    }
}
