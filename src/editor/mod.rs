//! What an editor asks about rules that are being typed: what is wrong, what may come next, and where a name is from.
//!
//! Every answer is made from whatever could be read, so half-typed text is welcome. Nothing here knows of files or of
//! the Language Server Protocol.
//!
//! ```
//! use verete::Source;
//! use verete::editor::{Document, Language};
//!
//! let text = "Term: credit card\nr1: It is necessary that each cre";
//! let document = Document::new(Language::Sbvr, Source::new("a.sbvr", text));
//! let completion = document.completions(text.len()).into_iter().find(|found| found.label == "credit card").unwrap();
//! assert_eq!(&text[completion.replaces], "cre");
//! assert_eq!(document.diagnostics()[0].code, "unknown-term");
//! ```

mod drl;
mod sbvr;

use std::ops::Range;

use crate::verify::{Finding, Options, Report, RuleRef};
use crate::{Diagnostic, Source, SourceId, Sources, Span};

/// How many findings of one kind and severity an editor is given.
const MOST_FINDINGS: usize = 200;

/// How many other rules one diagnostic links to.
const MOST_LINKS: usize = 20;

/// The language of a [`Document`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// Drools' rule language.
    Drl,
    /// SBVR Structured English.
    Sbvr,
}

/// Text that may be typed at a place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completion {
    /// The text.
    pub label: String,
    /// What it names.
    pub kind: CompletionKind,
    /// A few words on it, such as a field's type.
    pub detail: Option<String>,
    /// The bytes of it that have been typed so far, which may be several words.
    pub replaces: Range<usize>,
}

/// What a [`Completion`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CompletionKind {
    /// Words of the language itself.
    Keyword,
    /// A declared type, or a term.
    Type,
    /// A field, or a fact type.
    Field,
    /// An enum's constant, or a name.
    Constant,
    /// A binding, a parameter or a global.
    Variable,
    /// A function, a query, a getter or a setter.
    Function,
}

/// One text, and any others that it is read with. Offsets count bytes of the first.
#[derive(Clone, Debug)]
pub struct Document {
    language: Language,
    sources: Sources,
    id: SourceId,
}

impl Document {
    /// A text that is read by itself.
    pub fn new(language: Language, text: Source) -> Self {
        let mut sources = Sources::default();
        Self { language, id: sources.add(text), sources }
    }

    /// Whether the text declares no term or no type, and so must get them from others.
    pub fn needs_companions(&self) -> bool {
        match self.language {
            Language::Drl => !drl::declares_types(&self.sources),
            Language::Sbvr => crate::sbvr::Draft::read(&self.sources).terms().next().is_none(),
        }
    }

    /// Reads another text with it.
    pub fn add_companion(&mut self, text: Source) {
        self.sources.add(text);
    }

    /// The texts that spans point into.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// The text's errors or, once it has none, the verifier's findings.
    ///
    /// DRL is read as [`Builder::check`](crate::Builder::check) reads it, so it may import classes that are not there.
    /// A finding appears on each of its rules, with the others as related places and its kind as its code.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let options = Options::default().max_findings(MOST_FINDINGS);
        let (mut diagnostics, report) = match self.language {
            Language::Drl => drl::check(&self.sources, &options),
            Language::Sbvr => sbvr::check(&self.sources, &options),
        };
        match report {
            Some(report) => diagnostics.extend(self.describe(&report)),
            None => diagnostics.extend(self.blame_companion(&diagnostics)),
        }
        diagnostics.retain(|diagnostic| diagnostic.span.source() == self.id);
        diagnostics
    }

    /// What may be typed at an offset, the likeliest first.
    pub fn completions(&self, offset: usize) -> Vec<Completion> {
        let offset = self.text().floor_char_boundary(offset);
        match self.language {
            Language::Drl => drl::completions(self, offset),
            Language::Sbvr => sbvr::completions(self, offset),
        }
    }

    /// Where the name at an offset is declared.
    pub fn definition(&self, offset: usize) -> Option<Span> {
        let offset = self.text().floor_char_boundary(offset);
        match self.language {
            Language::Drl => drl::definition(self, offset),
            Language::Sbvr => crate::sbvr::Draft::read(&self.sources).definition(self.id, offset),
        }
    }

    fn text(&self) -> &str {
        self.sources[self.id].text()
    }

    /// An error in another text must not pass for a clean bill of health in this one.
    fn blame_companion(&self, diagnostics: &[Diagnostic]) -> Option<Diagnostic> {
        let error = diagnostics.iter().find(|diagnostic| diagnostic.severity == crate::Severity::Error)?;
        let message = "these rules are not verified, because a file that they are read with has an error";
        let warning = Diagnostic::warning("not-verified", Span::new(self.id, 0..0), message);
        (error.span.source() != self.id).then(|| warning.with_related(error.span, &error.message))
    }

    fn describe(&self, report: &Report) -> Vec<Diagnostic> {
        let mut diagnostics = report.warnings().to_vec();
        for finding in report.findings() {
            let diagnostic = Diagnostic::new(finding.severity, finding.kind.name(), Span::default(), message(finding));
            diagnostics.extend(self.on_each(&finding.rules, Diagnostic { help: finding.help.clone(), ..diagnostic }));
        }
        for question in report.undecided() {
            let message = format!("undecided ({}): {}", question.kind, question.reason);
            let diagnostic = Diagnostic::new(crate::Severity::Note, "undecided", Span::default(), message);
            diagnostics.extend(self.on_each(&question.rules, diagnostic));
        }
        for part in report.not_analysed() {
            let message = format!("not analysed: {}", part.reason);
            diagnostics.push(Diagnostic::new(crate::Severity::Note, "not-analysed", part.span, message));
        }
        diagnostics
    }

    fn on_each(&self, rules: &[RuleRef], diagnostic: Diagnostic) -> impl Iterator<Item = Diagnostic> {
        rules.iter().map(move |rule| {
            let others = rules.iter().filter(|other| other.index != rule.index).take(MOST_LINKS);
            others.fold(Diagnostic { span: self.heading(rule), ..diagnostic.clone() }, |diagnostic, other| {
                diagnostic.with_related(self.heading(other), format!("rule `{}`", other.name))
            })
        })
    }

    /// A rule's first line.
    fn heading(&self, rule: &RuleRef) -> Span {
        let (start, line) = (rule.span.bytes().start, self.sources.text(rule.span).lines().next().unwrap_or_default());
        Span::new(rule.span.source(), start..start + line.len())
    }
}

fn message(finding: &Finding) -> String {
    let witness = finding.witness.iter().flatten().map(|fact| format!("witness: {fact}"));
    let lines: Vec<String> =
        [finding.message.clone()].into_iter().chain(finding.notes.iter().cloned()).chain(witness).collect();
    lines.join("\n")
}

fn copies(sources: &Sources) -> impl Iterator<Item = Source> {
    sources.iter().map(|(_, source)| source.clone())
}
