//! Uses one tree again for parts of one shape, such as the rows of a decision table.
//!
//! The parser sees only the kinds of tokens and where they lie. So two parts whose tokens are of the same kinds, and
//! touch in the same places, have one tree but for its spans and spellings, and moving those costs a tenth of parsing.

use std::cmp::Ordering;
use std::rc::Rc;

use foldhash::HashMap;

use super::ast::Node;
use super::places::Places;
use super::token::{Kind, Token, Tokens};
use crate::diag::Span;

/// The most tokens in a part that is kept.
const LONGEST: usize = 1 << 10;
/// The most tokens in all the parts that are kept.
const CAPACITY: usize = 1 << 16;

/// A token's kind, how its start compares with the end of the token before it, and whether it has no width.
type Trait = (Kind, Ordering, bool);

/// Counts the edges of a part's tokens: the start of the first is 0, its end 1, the start of the second 2.
type Edge = u16;

struct Shape<K> {
    tree: Rc<[Node<K>]>,
    /// Where each of the tree's spans starts and ends, in the order of [`Places`].
    spans: Vec<[Edge; 2]>,
}

/// The trees of the parts that one file has had so far.
pub(super) struct Shapes<'s, K> {
    file: &'s Tokens<'s>,
    known: HashMap<Vec<Trait>, Shape<K>>,
    size: usize,
    /// Of the part that was last looked for.
    traits: Vec<Trait>,
}

impl<'s, K> Shapes<'s, K>
where
    Node<K>: Places<'s>,
{
    pub(super) fn new(file: &'s Tokens<'s>) -> Self {
        Self { file, known: HashMap::default(), size: 0, traits: Vec::new() }
    }

    /// The tree of a part, if that of one like it is known and no longer in use.
    pub(super) fn reuse(&mut self, part: &[Token]) -> Option<Rc<[Node<K>]>> {
        let mut previous = 0;
        self.traits.clear();
        self.traits.extend(
            part.iter()
                .map(|&(start, kind, end)| (kind, start.cmp(&std::mem::replace(&mut previous, end)), start == end)),
        );
        let Shape { tree, spans } = self.known.get_mut(&self.traits)?;
        let (Tokens { source, text, .. }, mut spans) = (self.file, spans.iter());
        Rc::get_mut(tree)?.places(&mut |span, spelling| {
            let &[start, end] = spans.next()?;
            let bytes = offset(part, start)..offset(part, end);
            *span = Span::new(*source, bytes.clone());
            if let Some(spelling) = spelling {
                *spelling = &text[bytes];
            }
            Some(())
        })?;
        Some(Rc::clone(tree))
    }

    /// Takes the faultless tree of the part that was last looked for, and keeps it if it can be moved.
    pub(super) fn keep(&mut self, part: &[Token], tree: Vec<Node<K>>) -> Rc<[Node<K>]> {
        let mut tree = Rc::from(tree);
        let is_fit = part.len() <= LONGEST && self.traits.iter().all(|(_, order, _)| order.is_ge());
        if is_fit && let Some(spans) = Rc::get_mut(&mut tree).and_then(|tree| self.edges(part, tree)) {
            self.size += part.len();
            if self.size > CAPACITY {
                self.known.clear();
                self.size = part.len();
            }
            self.known.insert(self.traits.clone(), Shape { tree: Rc::clone(&tree), spans });
        }
        tree
    }

    /// Nothing, unless every span runs from edge to edge and every spelling is the text of its span.
    fn edges(&self, part: &[Token], tree: &mut [Node<K>]) -> Option<Vec<[Edge; 2]>> {
        let mut spans = Vec::with_capacity(2 * part.len());
        tree.places(&mut |span, spelling| {
            let bytes = span.bytes();
            spans.push([edge(part, bytes.start)?, edge(part, bytes.end)?]);
            spelling.is_none_or(|spelling| std::ptr::eq(*spelling, &self.file.text[bytes])).then_some(())
        })?;
        Some(spans)
    }
}

#[inline]
fn offset(part: &[Token], edge: Edge) -> usize {
    let (start, _, end) = part[usize::from(edge / 2)];
    if edge.is_multiple_of(2) { start } else { end }
}

fn edge(part: &[Token], at: usize) -> Option<Edge> {
    let start = 2 * Edge::try_from(part.partition_point(|&(.., end)| end < at).min(part.len() - 1)).ok()?;
    [start, start + 1].into_iter().find(|&edge| offset(part, edge) == at)
}
