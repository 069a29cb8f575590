//! Named texts and byte ranges in them.

use std::fmt;
use std::ops::{Index, Range};
use std::sync::{Arc, OnceLock};

/// Names one [`Source`] among its [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId(u32);

/// A range of bytes in one source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    source: SourceId,
    start: u32,
    end: u32,
}

impl Span {
    /// Offsets past 4 GiB are clamped; readers refuse such input long before.
    pub(crate) fn new(source: SourceId, bytes: Range<usize>) -> Self {
        let clamp = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Self { source, start: clamp(bytes.start), end: clamp(bytes.end) }
    }

    /// The source that the span lies in.
    pub fn source(self) -> SourceId {
        self.source
    }

    /// The byte offsets in [`Source::text`].
    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The smallest span that covers both.
    pub(crate) fn to(self, other: Self) -> Self {
        Self { source: self.source, start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// A line and a column, both counted from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// A text and the name that messages call it by. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Source(Arc<Text>);

#[derive(Debug)]
struct Text {
    name: String,
    text: String,
    damage: Option<usize>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// Names a text. A leading byte order mark is dropped.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::with_damage(name.into(), text.into(), None)
    }

    /// Decodes a file: as UTF-16 if its byte order mark says so, and otherwise as UTF-8.
    ///
    /// Bytes that are not valid become U+FFFD, as they do in Drools; [`Source::damage`] tells where.
    pub fn from_bytes(name: impl Into<String>, bytes: &[u8]) -> Self {
        let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
        let damage = damaged.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten();
        Self::with_damage(name.into(), text.into_owned(), damage)
    }

    fn with_damage(name: String, mut text: String, damage: Option<usize>) -> Self {
        if damage.is_none() && text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Self(Arc::new(Text { name, text, damage, line_starts: OnceLock::new() }))
    }

    /// The name, usually a path.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The offset of the first character that stands for bytes which could not be decoded.
    pub fn damage(&self) -> Option<usize> {
        self.0.damage
    }

    /// The line and column of a byte offset.
    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text().floor_char_boundary(offset);
        let line = self.line_starts().partition_point(|&start| start <= offset);
        Position { line, column: self.text()[self.line_starts()[line - 1]..offset].chars().count() + 1 }
    }

    /// The bytes of a line, counted from 1, without its line end. Empty past the last line.
    pub fn line_bytes(&self, line: usize) -> Range<usize> {
        let start_of = |index: usize| self.line_starts().get(index).copied().unwrap_or(self.text().len());
        let start = start_of(line.saturating_sub(1));
        start..start + self.text()[start..start_of(line)].trim_end_matches(['\n', '\r']).len()
    }

    fn line_starts(&self) -> &[usize] {
        self.0.line_starts.get_or_init(|| {
            std::iter::once(0).chain(self.text().match_indices('\n').map(|(offset, _)| offset + 1)).collect()
        })
    }
}

/// The sources that were loaded together, in order.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Source>);

impl Sources {
    pub(crate) fn add(&mut self, source: Source) -> SourceId {
        self.0.push(source);
        SourceId(self.0.len() as u32 - 1)
    }

    /// Every source with its id.
    pub fn iter(&self) -> impl Iterator<Item = (SourceId, &Source)> {
        (0..).map(SourceId).zip(&self.0)
    }

    /// The text that a span covers.
    pub fn text(&self, span: Span) -> &str {
        self[span.source].text().get(span.bytes()).unwrap_or_default()
    }

    /// Where a span starts, as `name:line:column`.
    pub fn locate(&self, span: Span) -> String {
        let source = &self[span.source];
        format!("{}:{}", source.name(), source.position(span.bytes().start))
    }
}

impl Index<SourceId> for Sources {
    type Output = Source;

    fn index(&self, id: SourceId) -> &Source {
        &self.0[id.0 as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_lines_drop_their_ends() {
        let source = Source::new("a", "\u{feff}é x\r\nlast");
        assert_eq!(source.position(3), Position { line: 1, column: 3 });
        assert_eq!(source.position(99), Position { line: 2, column: 5 });
        assert_eq!(&source.text()[source.line_bytes(1)], "é x");
        assert_eq!(&source.text()[source.line_bytes(3)], "");
    }

    #[test]
    fn decodes_by_byte_order_mark_and_remembers_damage() {
        assert_eq!(Source::from_bytes("a", b"\xff\xfeo\0k\0").text(), "ok");
        assert_eq!(Source::from_bytes("a", b"cr\xe8me").damage(), Some(2));
    }
}
