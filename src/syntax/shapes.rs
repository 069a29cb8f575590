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
use super::wording::Wording;
use crate::diag::Span;

/// The most tokens in a part that is kept.
const LONGEST: usize = 1 << 10;
/// Past this many tokens all is forgotten, so that a file with few repeats is read in little memory.
const CAPACITY: usize = 1 << 16;
/// The most wordings that are kept. A file that has more has mostly such as never come again.
const MOST_WORDINGS: usize = 1 << 9;

/// A token's kind, how its start compares with the end of the token before it, and whether it has no width.
type Trait = (Kind, Ordering, bool);

/// Counts the edges of a part's tokens: the start of the first is 0, its end 1, the start of the second 2.
type Edge = u16;

struct Shape<K> {
    tree: Rc<[Node<K>]>,
    /// Where each of the tree's spans starts and ends, in the order of [`Places`].
    spans: Vec<[Edge; 2]>,
}

/// How a shape's tree lies over the tokens of a wording.
struct Echo {
    shape: u32,
    spans: Vec<[Edge; 2]>,
}

/// A node of a trie over traits. Links are places among the steps, where 0, the root, stands for none.
struct Step {
    token: Trait,
    sibling: u32,
    child: u32,
    /// The place among the shapes of the one that ends here.
    shape: Option<u32>,
}

impl Step {
    const ROOT: Self = Self { token: (Kind::Stop, Ordering::Equal, true), sibling: 0, child: 0, shape: None };
}

/// The trees of the parts that one file has had so far.
pub(super) struct Shapes<'s, K> {
    file: &'s Tokens<'s>,
    steps: Vec<Step>,
    shapes: Vec<Shape<K>>,
    echoes: HashMap<Wording<'s>, Echo>,
    /// How many tokens have been added, as steps or in trees.
    size: usize,
}

impl<'s, K> Shapes<'s, K>
where
    Node<K>: Places<'s>,
{
    pub(super) fn new(file: &'s Tokens<'s>) -> Self {
        Self { file, steps: vec![Step::ROOT], shapes: Vec::new(), echoes: HashMap::default(), size: 0 }
    }

    /// The tree of a part, if its wording is known.
    pub(super) fn echo(&mut self, wording: Wording<'s>) -> Option<Rc<[Node<K>]>> {
        let Echo { shape, spans } = self.echoes.get(&wording)?;
        moved(self.file, &mut self.shapes[*shape as usize].tree, spans, wording.tokens)
    }

    /// The tree of a part. `parse` is called if its shape is new, and says whether it found no mistake.
    pub(super) fn tree(
        &mut self,
        wording: Option<Wording<'s>>,
        part: &[Token],
        parse: impl FnOnce() -> Option<(Vec<Node<K>>, bool)>,
    ) -> Option<Rc<[Node<K>]>> {
        if self.size > CAPACITY {
            *self = Self::new(self.file);
        }
        let end = (part.len() <= LONGEST).then(|| self.follow(part));
        let known = end.and_then(|end| self.steps[end].shape);
        if let Some(shape) = known
            && let Shape { tree, spans } = &mut self.shapes[shape as usize]
            && let Some(tree) = moved(self.file, tree, spans, part)
        {
            wording.and_then(|wording| self.note(wording, shape, part));
            return Some(tree);
        }
        let (tree, is_faultless) = parse()?;
        let mut tree = Rc::from(tree);
        if let Some(end) = end.filter(|_| is_faultless && known.is_none())
            && let Some(spans) = Rc::get_mut(&mut tree).and_then(|tree| self.edges(part, tree))
        {
            self.steps[end].shape = Some(self.shapes.len() as u32);
            self.shapes.push(Shape { tree: Rc::clone(&tree), spans });
            self.size += part.len();
        }
        Some(tree)
    }

    /// The step at which a part ends. Those that are missing are added.
    fn follow(&mut self, part: &[Token]) -> usize {
        let (mut at, mut previous) = (0, 0);
        for &(start, kind, end) in part {
            let (token, first) = ((kind, start.cmp(&previous), start == end), self.steps[at].child);
            let mut next = first as usize;
            while next != 0 && self.steps[next].token != token {
                next = self.steps[next].sibling as usize;
            }
            if next == 0 {
                (next, self.size) = (self.steps.len(), self.size + 1);
                self.steps.push(Step { token, sibling: first, child: 0, shape: None });
                self.steps[at].child = next as u32;
            }
            (at, previous) = (next, end);
        }
        at
    }

    /// Keeps the wording of a part whose shape has come before.
    fn note(&mut self, wording: Wording<'s>, shape: u32, part: &[Token]) -> Option<()> {
        (self.echoes.len() < MOST_WORDINGS).then_some(())?;
        let among_lexed = |own| edge(wording.tokens, offset(part, own));
        let spans = self.shapes[shape as usize].spans.iter();
        let spans = spans.map(|&[start, end]| Some([among_lexed(start)?, among_lexed(end)?])).collect::<Option<_>>()?;
        self.echoes.insert(wording, Echo { shape, spans }).map(drop)
    }

    /// Nothing, unless the tokens are in order, every span runs from edge to edge and every spelling is the text of its span.
    fn edges(&self, part: &[Token], tree: &mut [Node<K>]) -> Option<Vec<[Edge; 2]>> {
        part.is_sorted_by(|(.., end), (start, ..)| end <= start).then_some(())?;
        let mut spans = Vec::with_capacity(2 * part.len());
        tree.places(&mut |span, spelling| {
            let bytes = span.bytes();
            spans.push([edge(part, bytes.start)?, edge(part, bytes.end)?]);
            spelling.is_none_or(|spelling| std::ptr::eq(*spelling, &self.file.text[bytes])).then_some(())
        })?;
        Some(spans)
    }
}

/// Moves a tree to these tokens, unless it is still in use.
fn moved<'s, K>(
    file: &Tokens<'s>,
    tree: &mut Rc<[Node<K>]>,
    spans: &[[Edge; 2]],
    part: &[(impl Offset, Kind, impl Offset)],
) -> Option<Rc<[Node<K>]>>
where
    Node<K>: Places<'s>,
{
    let mut spans = spans.iter();
    Rc::get_mut(tree)?.places(&mut |span, spelling| {
        let &[start, end] = spans.next()?;
        let bytes = offset(part, start)..offset(part, end);
        *span = Span::new(file.source, bytes.clone());
        if let Some(spelling) = spelling {
            *spelling = &file.text[bytes];
        }
        Some(())
    })?;
    Some(Rc::clone(tree))
}

/// A place in the text, as the lexer or the parser counts it.
trait Offset: Copy {
    fn get(self) -> usize;
}

impl Offset for u32 {
    #[inline]
    fn get(self) -> usize {
        self as usize
    }
}

impl Offset for usize {
    #[inline]
    fn get(self) -> usize {
        self
    }
}

#[inline]
fn offset(part: &[(impl Offset, Kind, impl Offset)], edge: Edge) -> usize {
    let (start, _, end) = part[usize::from(edge / 2)];
    if edge.is_multiple_of(2) { start.get() } else { end.get() }
}

fn edge(part: &[(impl Offset, Kind, impl Offset)], at: usize) -> Option<Edge> {
    let token = part.partition_point(|&(.., end)| end.get() < at).min(part.len() - 1);
    let start = Edge::try_from(2 * token).ok()?;
    [start, start + 1].into_iter().find(|&edge| offset(part, edge) == at)
}
