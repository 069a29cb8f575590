//! XML with positions, for nets and for formulas. Namespaces are disregarded, since tools disagree on them.

use std::sync::LazyLock;

use encoding_rs::Encoding;
use foldhash::HashSet;
use regex::bytes::Regex;

use super::Parsed;
use crate::diag::{Diagnostic, Source, SourceId, Span};

/// Each element that declares a namespace gets a copy of all those around it.
const MOST_PREFIXES: usize = 100;

/// Decodes a document in the encoding that it declares.
pub(in crate::net) fn decode(name: &str, bytes: &[u8]) -> Source {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)^\s*<\?xml[^>]*encoding\s*=\s*["']([^"']*)"#).expect("the pattern is valid")
    });
    let declared = DECLARATION.captures(bytes).and_then(|captures| Encoding::for_label(&captures[1]));
    // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    let encoding = declared.map(Encoding::output_encoding);
    match encoding.and_then(|encoding| encoding.decode_without_bom_handling_and_without_replacement(bytes)) {
        Some(text) => Source::new(name, text),
        None => Source::from_bytes(name, bytes),
    }
}

pub(in crate::net) struct Xml<'a> {
    document: roxmltree::Document<'a>,
    origin: Origin,
}

/// Where the parsed text starts in its source.
#[derive(Clone, Copy)]
struct Origin {
    source: SourceId,
    offset: usize,
}

impl Origin {
    fn span(self, start: usize, length: usize) -> Span {
        Span::new(self.source, self.offset + start..self.offset + start + length)
    }
}

impl<'a> Xml<'a> {
    pub fn parse(whole: &'a str, source: SourceId) -> Parsed<Self> {
        const ENTITY: &str = "<!ENTITY";
        let text = whole.trim_start();
        let origin = Origin { source, offset: whole.len() - text.len() };
        if let Some(start) = text.find("<!DOCTYPE").and_then(|_| text.find(ENTITY)) {
            let message = "entity declarations are not supported";
            let problem = Diagnostic::error("xml-entity", origin.span(start, ENTITY.len()), message);
            return Err(problem.with_help("write the entity's text in its place").into());
        }
        if let Some(start) = surplus_prefix(text) {
            let message = format!("the document declares more than {MOST_PREFIXES} namespace prefixes");
            return Err(Diagnostic::error("too-large", origin.span(start, 0), message).into());
        }
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        match roxmltree::Document::parse_with_options(text, options) {
            Ok(document) => Ok(Self { document, origin }),
            Err(error) => {
                let message = error.to_string().replace(&format!(" at {}", error.pos()), "");
                let span = origin.span(offset_of(text, &error), 0);
                Err(Diagnostic::error("xml", span, format!("this is not well-formed XML: {message}")).into())
            }
        }
    }

    pub fn root(&self) -> Element<'_> {
        Element { node: self.document.root_element(), origin: self.origin }
    }
}

/// Where the first namespace prefix beyond the limit is declared.
fn surplus_prefix(text: &str) -> Option<usize> {
    let mut prefixes = HashSet::default();
    let mut starts = text.match_indices("xmlns:").map(|(start, _)| start);
    starts.find(|&start| {
        prefixes.insert(text[start + "xmlns:".len()..].split(['=', ':']).next());
        prefixes.len() > MOST_PREFIXES
    })
}

fn offset_of(text: &str, error: &roxmltree::Error) -> usize {
    if matches!(error, roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream) {
        return text.trim_end().len();
    }
    let [row, column] = [error.pos().row, error.pos().col].map(|from_one| from_one.saturating_sub(1) as usize);
    let line: usize = text.split_inclusive('\n').take(row).map(str::len).sum();
    line + text[line..].chars().take(column).map(char::len_utf8).sum::<usize>()
}

#[derive(Clone, Copy)]
pub(in crate::net) struct Element<'a> {
    node: roxmltree::Node<'a, 'a>,
    origin: Origin,
}

impl<'a> Element<'a> {
    pub fn tag(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node.attribute(name)
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> {
        self.node.children().filter(roxmltree::Node::is_element).map(move |node| Self { node, ..self })
    }

    pub fn child(self, tag: &str) -> Option<Self> {
        self.children().find(|child| child.tag() == tag)
    }

    /// The text directly inside, without comments or the space around it.
    pub fn text(self) -> String {
        let pieces = self.node.children().filter(roxmltree::Node::is_text).filter_map(|node| node.text());
        pieces.collect::<String>().trim().to_owned()
    }

    /// The start tag.
    pub fn span(self) -> Span {
        let bytes = self.node.range();
        let length = self.node.document().input_text()[bytes.clone()].find('>').map_or(0, |end| end + 1);
        self.origin.span(bytes.start, length)
    }

    pub fn error(self, code: &'static str, message: impl Into<String>) -> Box<Diagnostic> {
        Diagnostic::error(code, self.span(), message).into()
    }
}
