//! Between the library's byte offsets and the protocol's lines and UTF-16 columns.

use std::collections::BTreeMap;
use std::ops::Range;

use lsp_types as lsp;
use verete::editor::{Completion, CompletionKind};
use verete::{Diagnostic, Severity, SourceId, Sources, Span};

/// The lines of a document's texts. Each text is named by its URI, and the document's own comes first.
pub struct Places<'a> {
    sources: &'a Sources,
    /// Unlike messages on a terminal, the protocol also ends a line at a lone carriage return.
    line_starts: BTreeMap<SourceId, Vec<usize>>,
}

impl<'a> Places<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        let line_starts = |text: &str| {
            let ends = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
            [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect()
        };
        Self { sources, line_starts: sources.iter().map(|(id, source)| (id, line_starts(source.text()))).collect() }
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, position: lsp::Position) -> usize {
        let text = self.sources[SourceId::default()].text();
        let Some(&start) = self.line_starts[&SourceId::default()].get(position.line as usize) else {
            return text.len();
        };
        let mut column = 0;
        let before = text[start..].chars().take_while(|c| {
            column += c.len_utf16();
            column <= position.character as usize && !"\r\n".contains(*c)
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }

    fn range(&self, source: SourceId, bytes: Range<usize>) -> lsp::Range {
        let (text, starts) = (self.sources[source].text(), &self.line_starts[&source]);
        let position = |offset| {
            let offset = text.floor_char_boundary(offset);
            let line = starts.partition_point(|&start| start <= offset) - 1;
            lsp::Position::new(line as u32, text[starts[line]..offset].encode_utf16().count() as u32)
        };
        lsp::Range::new(position(bytes.start), position(bytes.end))
    }

    pub fn location(&self, span: Span) -> Option<lsp::Location> {
        Some(lsp::Location::new(
            self.sources[span.source()].name().parse().ok()?,
            self.range(span.source(), span.bytes()),
        ))
    }

    pub fn diagnostic(&self, diagnostic: Diagnostic) -> lsp::Diagnostic {
        let related = diagnostic.related.into_iter().filter_map(|label| {
            Some(lsp::DiagnosticRelatedInformation { location: self.location(label.span)?, message: label.text })
        });
        lsp::Diagnostic {
            range: self.range(diagnostic.span.source(), diagnostic.span.bytes()),
            severity: Some(match diagnostic.severity {
                Severity::Error => lsp::DiagnosticSeverity::ERROR,
                Severity::Warning => lsp::DiagnosticSeverity::WARNING,
                Severity::Note => lsp::DiagnosticSeverity::INFORMATION,
            }),
            code: Some(lsp::NumberOrString::String(diagnostic.code.into())),
            source: Some("verete".into()),
            message: diagnostic
                .help
                .iter()
                .fold(diagnostic.message, |message, help| format!("{message}\nhelp: {help}")),
            related_information: Some(related.collect()),
            ..Default::default()
        }
    }

    pub fn completion(&self, rank: usize, completion: Completion) -> lsp::CompletionItem {
        let edit = lsp::TextEdit::new(self.range(SourceId::default(), completion.replaces), completion.label.clone());
        lsp::CompletionItem {
            label: completion.label,
            kind: Some(match completion.kind {
                CompletionKind::Type => lsp::CompletionItemKind::CLASS,
                CompletionKind::Field => lsp::CompletionItemKind::FIELD,
                CompletionKind::Constant => lsp::CompletionItemKind::ENUM_MEMBER,
                CompletionKind::Variable => lsp::CompletionItemKind::VARIABLE,
                CompletionKind::Function => lsp::CompletionItemKind::FUNCTION,
                _ => lsp::CompletionItemKind::KEYWORD,
            }),
            detail: completion.detail,
            sort_text: Some(format!("{rank:06}")),
            text_edit: Some(edit.into()),
            ..Default::default()
        }
    }
}
