//! Finding the blocks that may meet a given one, without trying them all.

use std::cmp::Reverse;
use std::ops::{ControlFlow, Range};

use super::extents::Extents;
use super::scale::Cells;
use super::{Block, Path, Scale, ValueSet};

/// Only the paths that are restricted most often are indexed.
const MOST_AXES: usize = 16;
const LARGEST_LEAF: usize = 8;
const DEEPEST: usize = 64;

/// A tree over the bounding boxes of blocks. A node cuts one axis, and the boxes astride the cut have a third branch.
pub(crate) struct BlockIndex {
    scales: Vec<(Path, Scale)>,
    /// By block, then by axis.
    boxes: Vec<Cells>,
    /// The blocks, arranged so that those of a leaf are together.
    order: Vec<u32>,
    /// The root is last.
    nodes: Vec<Node>,
}

enum Node {
    Leaf(Range<usize>),
    Cut { axis: usize, at: u32, before: usize, astride: usize, after: usize },
}

/// For each path, in order, the sets that the blocks give it.
pub(super) fn sets_by_path<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Vec<(&'a Path, Vec<&'a ValueSet>)> {
    let mut by_path = foldhash::HashMap::<_, Vec<_>>::default();
    for (path, set) in blocks.into_iter().flat_map(Block::sets) {
        by_path.entry(path).or_default().push(set);
    }
    let mut by_path: Vec<_> = by_path.into_iter().collect();
    by_path.sort_unstable_by_key(|(path, _)| *path);
    by_path
}

impl BlockIndex {
    pub(crate) fn new(blocks: &[&Block]) -> Self {
        let mut paths = sets_by_path(blocks.iter().copied());
        paths.sort_by_key(|(_, sets)| Reverse(sets.len()));
        let scales = paths.into_iter().take(MOST_AXES).map(|(path, sets)| (path.clone(), Scale::new(&sets))).collect();
        let mut index =
            Self { scales, boxes: Vec::new(), order: (0..blocks.len() as u32).collect(), nodes: Vec::new() };
        let mut boxes = Vec::with_capacity(blocks.len() * index.scales.len());
        blocks.iter().for_each(|block| boxes.extend(index.bounds(block)));
        index.boxes = boxes;
        index.build(0..blocks.len(), 0, &mut Extents::default());
        index
    }

    fn bounds(&self, block: &Block) -> impl Iterator<Item = Cells> {
        self.scales.iter().map(|(path, scale)| block.get(path).map_or((0, u32::MAX), |set| scale.hull(set)))
    }

    fn build(&mut self, range: Range<usize>, depth: usize, extents: &mut Extents) -> usize {
        let axes = self.scales.len();
        let tried = (0..axes).filter(|_| range.len() > LARGEST_LEAF && depth < DEEPEST);
        let cut = extents.choose(tried, range.len(), |axis, extents| {
            extents.extend(self.order[range.clone()].iter().map(|&block| self.boxes[block as usize * axes + axis]));
        });
        let node = match cut {
            None => Node::Leaf(range),
            Some((axis, at)) => {
                let side = |&block: &u32| {
                    let (start, end) = self.boxes[block as usize * axes + axis];
                    u8::from(end > at) + u8::from(start >= at)
                };
                let order = &mut self.order[range.clone()];
                order.sort_by_key(side);
                let [a, b] = [1, 2].map(|next| range.start + order.partition_point(|block| side(block) < next));
                let [before, astride, after] =
                    [range.start..a, a..b, b..range.end].map(|part| self.build(part, depth + 1, extents));
                Node::Cut { axis, at, before, astride, after }
            }
        };
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Visits, by their places, all blocks that meet this one, and some that do not.
    pub(crate) fn near(&self, block: &Block, mut visit: impl FnMut(usize) -> ControlFlow<()>) -> ControlFlow<()> {
        let mut bounds = [(0, 0); MOST_AXES];
        bounds.iter_mut().zip(self.bounds(block)).for_each(|(place, cells)| *place = cells);
        self.descend(self.nodes.len() - 1, &bounds[..self.scales.len()], &mut visit)
    }

    fn descend(
        &self,
        node: usize,
        bounds: &[Cells],
        visit: &mut impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        match self.nodes[node] {
            Node::Leaf(ref range) => {
                for other in self.order[range.clone()].iter().map(|&other| other as usize) {
                    if bounds.iter().zip(&self.boxes[other * bounds.len()..]).all(|(a, b)| a.0 < b.1 && b.0 < a.1) {
                        visit(other)?;
                    }
                }
            }
            Node::Cut { axis, at, before, astride, after } => {
                if bounds[axis].0 < at {
                    self.descend(before, bounds, visit)?;
                }
                self.descend(astride, bounds, visit)?;
                if bounds[axis].1 > at {
                    self.descend(after, bounds, visit)?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}
