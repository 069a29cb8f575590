//! Named texts and byte ranges in them.

use std::fmt;
use std::ops::{Index, Range};
use std::sync::{Arc, OnceLock};

use super::{Cell, CellMap, Decoded, Diagnostic, decode};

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
    #[inline]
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
#[non_exhaustive]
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

#[derive(Debug, Default)]
struct Text {
    name: String,
    text: String,
    damage: Option<usize>,
    cells: Option<CellMap>,
    /// What came up while the text was made. The spans name no source yet.
    remarks: Vec<Diagnostic>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// Names a text. A leading byte order mark is dropped.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Self(Arc::new(Text { name: name.into(), text, ..Text::default() }))
    }

    /// Decodes a file in UTF-8 or UTF-16.
    ///
    /// Any other is read as Windows-1252, and stray bytes in UTF-8 become U+FFFD. Loading it then warns of that.
    pub fn from_bytes(name: impl Into<String>, bytes: &[u8]) -> Self {
        Self::from_decoded(name, decode(bytes, None))
    }

    pub(crate) fn from_decoded(name: impl Into<String>, decoded: Decoded) -> Self {
        let remarks = Vec::from_iter(decoded.doubt.map(|offset| {
            let span = Span::new(SourceId::default(), offset..decoded.text.ceil_char_boundary(offset + 1));
            Diagnostic::warning("encoding", span, decoded.warning()).with_help("save the file as UTF-8")
        }));
        let Decoded { text, doubt, .. } = decoded;
        Self(Arc::new(Text { name: name.into(), text, damage: doubt, remarks, ..Text::default() }))
    }

    /// A text that was made from the cells of a sheet, or, without a map, that stands for a whole file.
    #[cfg(feature = "sheets")]
    pub(crate) fn made(name: &str, text: String, cells: Option<CellMap>, remarks: Vec<Diagnostic>) -> Self {
        Self(Arc::new(Text { name: name.into(), text, cells, remarks, ..Text::default() }))
    }

    /// The errors and warnings of making the text from its file.
    pub(crate) fn remarks(&self, id: SourceId) -> impl Iterator<Item = Diagnostic> {
        self.0
            .remarks
            .iter()
            .map(move |remark| Diagnostic { span: Span { source: id, ..remark.span }, ..remark.clone() })
    }

    /// The name, usually a path.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The offset of the first character whose bytes were neither UTF-8 nor UTF-16.
    #[cfg_attr(not(any(feature = "json", feature = "sbvr")), allow(dead_code, reason = "only their readers ask"))]
    pub(crate) fn damage(&self) -> Option<usize> {
        self.0.damage
    }

    /// The cell that some bytes of the text were made from, if the source is a spreadsheet.
    pub(crate) fn cell(&self, bytes: Range<usize>) -> Option<Cell<'_>> {
        self.0.cells.as_ref().map(|cells| cells.cell(bytes))
    }

    /// The line and column of a byte offset in the text.
    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text().floor_char_boundary(offset);
        let line = self.line_starts().partition_point(|&start| start <= offset);
        Position { line, column: self.text()[self.line_starts()[line - 1]..offset].chars().count() + 1 }
    }

    /// The bytes of a line, counted from 1, without its line end. Empty past the last line.
    #[cfg(any(test, feature = "net", feature = "report"))]
    pub(crate) fn line_bytes(&self, line: usize) -> Range<usize> {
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

    /// The errors and warnings of making the texts from their files, such as a mistake in a decision table's layout.
    /// Building a rule base reports these too.
    pub fn remarks(&self) -> impl Iterator<Item = Diagnostic> {
        self.iter().flat_map(|(id, source)| source.remarks(id))
    }

    /// The text that a span covers.
    pub fn text(&self, span: Span) -> &str {
        self[span.source].text().get(span.bytes()).unwrap_or_default()
    }

    /// The cell that a span was made from, if its source is a spreadsheet.
    pub fn cell(&self, span: Span) -> Option<Cell<'_>> {
        self[span.source].cell(span.bytes())
    }

    /// Where a span starts in its file: the line and column or, in a spreadsheet, the row and column.
    pub fn position(&self, span: Span) -> Position {
        match self.cell(span) {
            Some(cell) => Position { line: cell.row, column: cell.column },
            None => self[span.source].position(span.bytes().start),
        }
    }

    /// Where a span starts, as `name:line:column` or `name:Sheet!C12`.
    pub fn locate(&self, span: Span) -> String {
        let name = self[span.source].name();
        self.cell(span).map_or_else(|| format!("{name}:{}", self.position(span)), |cell| format!("{name}:{cell}"))
    }

    /// Keeps one of the diagnostics that a mistake in a table's heading causes in each of its rows.
    pub(crate) fn drop_repeats(&self, diagnostics: &mut Vec<Diagnostic>) {
        let mut seen = std::collections::HashSet::new();
        diagnostics.retain(|diagnostic| {
            self.cell(diagnostic.span).is_none()
                || seen.insert((self.locate(diagnostic.span), diagnostic.message.clone()))
        });
    }
}

impl FromIterator<Source> for Sources {
    fn from_iter<I: IntoIterator<Item = Source>>(sources: I) -> Self {
        Self(sources.into_iter().collect())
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
        assert_eq!(Source::from_bytes("a", b"o\0k\0").text(), "ok");
        assert_eq!(Source::from_bytes("a", b"a\rb").text(), "a\nb");
        let western = Source::from_bytes("a", b"cr\xe8me");
        assert_eq!((western.text(), western.damage()), ("crème", Some(2)));
        let stray = Source::from_bytes("a", b"\xc3\xa9\xe8");
        assert_eq!((stray.text(), stray.damage()), ("é\u{fffd}", Some(2)));
    }
}
