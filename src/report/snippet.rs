//! Messages with their source lines, in the manner of rustc.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::diag::{Diagnostic, Severity, Sources, Span};

/// Whether text may hold ANSI colour codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Colour {
    /// Plain text.
    Never,
    /// Text for a terminal.
    Always,
}

/// Renders a diagnostic with the lines that it points to. The text ends without a line end.
pub fn diagnostic(diagnostic: &Diagnostic, sources: &Sources, colour: Colour) -> String {
    let level = level(diagnostic.severity);
    let mut group = Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.code)).elements(snippet(
        sources,
        diagnostic.span,
        AnnotationKind::Primary,
        None,
    ));
    for label in &diagnostic.related {
        group = group.elements(snippet(sources, label.span, AnnotationKind::Context, Some(&label.text)));
    }
    let group = group.elements(diagnostic.help.iter().map(|help| Level::HELP.message(help)));
    colour.render(group)
}

impl Colour {
    pub(super) fn render(self, group: Group<'_>) -> String {
        let renderer = if self == Self::Always { Renderer::styled() } else { Renderer::plain() };
        // A snippet that has no path, as under the name of a cell, still gets the arrow for one.
        let is_bare_arrow = |line: &&str| line.trim_end_matches("\x1b[0m").ends_with("::: ") && !line.contains('|');
        renderer.render(&[group]).split('\n').filter(|line| !is_bare_arrow(line)).collect::<Vec<_>>().join("\n")
    }
}

pub(super) fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Note => Level::NOTE,
        Severity::Warning => Level::WARNING,
        Severity::Error => Level::ERROR,
    }
}

/// Hands the renderer only the lines of the span, since it would scan the whole file for each message.
pub(super) fn snippet<'a>(
    sources: &'a Sources,
    span: Span,
    kind: AnnotationKind,
    label: Option<&'a str>,
) -> Vec<Element<'a>> {
    let source = &sources[span.source()];
    let [start, end] = [span.bytes().start, span.bytes().end].map(|offset| source.text().floor_char_boundary(offset));
    let first_line = source.position(start).line;
    let from = source.line_bytes(first_line).start;
    let to = source.line_bytes(source.position(end).line).end.max(end);
    let snippet =
        Snippet::source(&source.text()[from..to]).annotation(kind.span(start - from..end - from).label(label));
    match sources.cell(span) {
        None if source.text().is_empty() => vec![Origin::path(source.name()).into()],
        // The lines of a text that was made from cells mean nothing to its reader.
        Some(_) => vec![Origin::path(sources.locate(span)).into(), snippet.line_numbering(false).into()],
        None => vec![snippet.path(source.name()).line_start(first_line).into()],
    }
}
