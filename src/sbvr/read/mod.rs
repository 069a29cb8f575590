//! From Structured English to a vocabulary and rules, with every error found in one pass.
//!
//! What a sentence means depends on the declared words, so the reader is written by hand and makes no syntax tree.
//! The order of the entries does not matter, and all files share one vocabulary.

mod arithmetic;
mod clause;
mod cursor;
mod declare;
mod layout;
mod sentence;

use foldhash::HashMap;

use super::rule::Rule;
use super::variables::{Meaning, Sort, Variables};
use super::vocabulary::{LONGEST_PHRASE, TermId, Vocabulary};
use crate::verify::RuleRef;
use crate::{Diagnostic, SourceId, Sources, Span};
use cursor::Cursor;
use layout::Entry;

const LARGEST_FILE: usize = 64 << 20;

/// A suggestion looks at the whole vocabulary, and nobody reads this many errors before fixing the first.
const MOST_SUGGESTIONS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Caption {
    Comment,
    Definition,
    Term,
    Name,
    FactType,
    Synonym,
    SynonymousForm,
    GeneralConcept,
    ConceptType,
    Rule,
    Necessity,
    Label,
}

const CAPTIONS: [(&str, Caption); 12] = [
    ("Vocabulary", Caption::Comment),
    ("Note", Caption::Comment),
    ("Definition", Caption::Definition),
    ("Term", Caption::Term),
    ("Name", Caption::Name),
    ("Fact type", Caption::FactType),
    ("Synonym", Caption::Synonym),
    ("Synonymous form", Caption::SynonymousForm),
    ("General concept", Caption::GeneralConcept),
    ("Concept type", Caption::ConceptType),
    ("Rule", Caption::Rule),
    ("Necessity", Caption::Necessity),
];

pub(super) fn captions() -> impl Iterator<Item = &'static str> {
    CAPTIONS.iter().map(|caption| caption.0)
}

impl Caption {
    fn of(entry: &Entry) -> Self {
        CAPTIONS.iter().find(|known| known.0.eq_ignore_ascii_case(&entry.caption)).map_or(Self::Label, |known| known.1)
    }
}

/// All that could be read, errors or not.
#[derive(Debug, Default)]
pub(super) struct Document {
    pub(super) vocabulary: Vocabulary,
    pub(super) variables: Variables,
    pub(super) rules: Vec<Rule>,
    /// Each use of a term, name or fact type, with its declaration.
    pub(super) references: Vec<(Span, Span)>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

pub(super) fn read(sources: &Sources) -> Document {
    let mut document = Document::default();
    let mut entries = Vec::new();
    for (id, source) in sources.iter() {
        let at = |offset| Span::new(id, offset..offset);
        if source.text().len() > LARGEST_FILE {
            document.diagnostics.push(Diagnostic::error("too-large", at(0), "the file is larger than 64 MiB"));
        } else if let Some(offset) = source.damage() {
            let error = Diagnostic::error("encoding", at(offset), "this character is not valid UTF-8");
            document.diagnostics.push(error.with_help("save the file as UTF-8"));
        } else {
            entries.extend(layout::entries(id, source.text(), &mut document.diagnostics));
        }
    }
    declare::declare(&mut document, sources, &entries);
    document.read_rules(sources, &entries);
    document.variables.relate(&document.vocabulary);
    document.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    document
}

impl Document {
    fn read_rules(&mut self, sources: &Sources, entries: &[Entry]) {
        let mut labels: HashMap<String, Span> = HashMap::default();
        let is_rule =
            |entry: &&Entry| matches!(Caption::of(entry), Caption::Rule | Caption::Necessity | Caption::Label);
        for (place, entry) in (1..).zip(entries.iter().filter(is_rule)) {
            let (caption, label) = (Caption::of(entry), entry.caption_span);
            let written = declare::as_written(sources, label, false);
            if caption == Caption::Label && entry.body.first().is_none_or(|token| token.text != "it") {
                let message = format!("`{written}` is neither a caption nor the label of a rule");
                let error = Diagnostic::error("unknown-caption", label, message);
                let error = error.with_help("a rule starts like `It is obligatory that`; `Note:` starts a comment");
                self.diagnostics.push(error.suggesting(&written, captions()));
                continue;
            }
            let name = if caption == Caption::Label && !written.is_empty() { written } else { format!("rule-{place}") };
            if let Some(first) = labels.insert(name.clone(), label) {
                let error = Diagnostic::error("repeated-label", label, format!("two rules are called `{name}`"));
                self.diagnostics.push(error.with_related(first, "the other one").with_help("give each its own label"));
            }
            let mut cursor = Cursor::new(&self.vocabulary, &mut self.variables, &entry.body, entry.span);
            cursor.suggests = self.diagnostics.len() < MOST_SUGGESTIONS;
            self.rules.extend(cursor.rule(name, entry, caption == Caption::Necessity));
            self.references.append(&mut cursor.references);
            self.diagnostics.append(&mut cursor.errors);
        }
    }

    pub(super) fn rule_refs(&self) -> Vec<RuleRef> {
        let refer = |(index, rule): (usize, &Rule)| RuleRef {
            index,
            name: rule.name.as_str().into(),
            span: rule.span,
            focus: rule.span,
        };
        self.rules.iter().enumerate().map(refer).collect()
    }

    /// The name that a text spells, among those that the term can take.
    pub(super) fn name(&self, text: &str, term: TermId) -> Option<usize> {
        let tokens = layout::tokens(SourceId::default(), text, 0..text.len());
        let words: Vec<_> = tokens.iter().map(|token| self.vocabulary.lexicon.get(&token.text)).collect();
        self.vocabulary.name_at(&words, term).filter(|&(_, length)| length == words.len()).map(|(name, _)| name)
    }

    /// The term that a text ends with, `that` and `does not` aside.
    pub(super) fn last_subject(&self, text: &str) -> Option<TermId> {
        let mut tokens = layout::tokens(SourceId::default(), text, 0..text.len());
        while tokens.pop_if(|token| ["that", "does", "not"].contains(&token.text.as_str())).is_some() {}
        let words: Vec<_> = tokens.iter().map(|token| self.vocabulary.lexicon.get(&token.text)).collect();
        let mut starts = words.len().saturating_sub(LONGEST_PHRASE)..words.len();
        starts.find_map(|start| Some(self.vocabulary.designations.get(&words[start..])?.0))
    }

    /// What a case's field stands for, given as a term, a value or a fact type in any of its forms.
    pub(super) fn field(&self, text: &str) -> Result<(Meaning, Sort), Diagnostic> {
        let (source, mut scratch) = (SourceId::default(), Variables::default());
        let tokens = layout::tokens(source, text, 0..text.len());
        let variable =
            Cursor::new(&self.vocabulary, &mut scratch, &tokens, Span::new(source, 0..text.len())).field()?;
        Ok((scratch.meaning(variable), scratch[variable].sort))
    }
}
