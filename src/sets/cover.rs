//! Whether many blocks together fill another.

use smallvec::SmallVec;

use super::extents::Extents;
use super::index::sets_by_path;
use super::scale::Cells;
use super::{Block, Scale};

pub(crate) enum Cover {
    /// The blocks at these places, in order, are enough.
    Whole(Vec<usize>),
    /// A part that no block touches.
    Hole(Block),
    OutOfSteps,
}

/// For each axis that a block restricts, the cells that it accepts.
type Tile = Vec<(usize, SmallVec<[Cells; 2]>)>;

/// Cuts the space where the blocks part best, until each piece is inside a block or outside all.
///
/// A table whose rows tile its space takes about n log n steps.
pub(crate) fn cover(space: &Block, blocks: &[&Block], mut steps: usize) -> Cover {
    let by_path = sets_by_path(blocks.iter().copied().chain([space]));
    let (paths, scales): (Vec<_>, Vec<_>) = by_path.into_iter().map(|(path, sets)| (path, Scale::new(&sets))).unzip();
    let tile = |block: &&Block| {
        let axes = block.sets().iter().map(|(path, set)| (paths.partition_point(|own| *own < path), set));
        axes.map(|(axis, set)| (axis, scales[axis].cells(set).collect())).collect()
    };
    let mut tiles: Vec<Tile> = blocks.iter().map(tile).collect();
    let mut bounds = Vec::new();
    for (axis, scale) in scales.iter().enumerate() {
        // What lies outside the space needs no cover, so it gets a tile of its own.
        let inside = space.get(paths[axis]).cloned().unwrap_or_else(|| scale.values((0, scale.end())));
        let cells: Vec<_> = scale.cells(&inside).collect();
        let gaps = cells.windows(2).map(|pair| (pair[0].1, pair[1].0)).filter(|gap| gap.0 < gap.1);
        tiles.push(vec![(axis, gaps.collect())]);
        bounds.push(scale.hull(&inside));
    }

    let mut used = vec![false; tiles.len()];
    let (mut extents, mut hulls) = (Extents::default(), vec![Vec::new(); scales.len()]);
    let touches = |tile: &Tile| tile.iter().all(|(axis, cells)| !touching(cells, bounds[*axis]).is_empty());
    let near: Vec<_> = (0..tiles.len()).filter(|&tile| touches(&tiles[tile])).collect();
    let mut pending = vec![(bounds, near)];
    while let Some((piece, near)) = pending.pop() {
        let Some(left) = steps.checked_sub(2 * near.len() + scales.len()) else { return Cover::OutOfSteps };
        steps = left;
        if near.is_empty() {
            let mut sets = paths.iter().zip(&scales).zip(piece);
            let hole = sets
                .try_fold(Block::default(), |hole, ((path, scale), cells)| hole.restricted(path, &scale.values(cells)));
            return Cover::Hole(hole.expect("every cell within the space has a value"));
        }
        if let Some(&tile) = near.iter().find(|&&tile| edge(&tiles[tile], &piece).is_none()) {
            used[tile] = true;
            continue;
        }
        let (axis, at) = best_cut(&tiles, &near, &piece, &mut extents, &mut hulls);
        let [mut before, mut after] = [piece.clone(), piece];
        (before[axis].1, after[axis].0) = (at, at);
        let (mut near_before, mut near_after) = (near.clone(), near);
        near_before.retain(|&tile| reaches(&tiles[tile], axis, before[axis]));
        near_after.retain(|&tile| reaches(&tiles[tile], axis, after[axis]));
        pending.extend([(after, near_after), (before, near_before)]);
    }
    Cover::Whole((0..blocks.len()).filter(|&block| used[block]).collect())
}

/// Whether a tile accepts any of these cells of one axis.
fn reaches(tile: &Tile, axis: usize, within: Cells) -> bool {
    tile.iter().find(|(own, _)| *own == axis).is_none_or(|(_, cells)| !touching(cells, within).is_empty())
}

#[inline]
fn touching(cells: &[Cells], (start, end): Cells) -> &[Cells] {
    if let [only] = cells {
        return if start < only.1 && only.0 < end { cells } else { &[] };
    }
    let cells = &cells[cells.partition_point(|own| own.1 <= start)..];
    &cells[..cells.partition_point(|own| own.0 < end)]
}

/// An axis and a place where a tile that touches the piece begins or ends within it.
fn edge(tile: &Tile, piece: &[Cells]) -> Option<(usize, u32)> {
    tile.iter().find_map(|&(axis, ref cells)| {
        let (cells, (start, end)) = (touching(cells, piece[axis]), piece[axis]);
        let middle = cells[cells.len() / 2];
        [middle.0, middle.1].into_iter().find(|&at| start < at && at < end).map(|at| (axis, at))
    })
}

/// `hulls` is room for the tiles' extents along each axis.
fn best_cut(
    tiles: &[Tile],
    near: &[usize],
    piece: &[Cells],
    extents: &mut Extents,
    hulls: &mut [Vec<Cells>],
) -> (usize, u32) {
    hulls.iter_mut().for_each(Vec::clear);
    for (axis, cells) in near.iter().flat_map(|&tile| &tiles[tile]) {
        let (cells, (start, end)) = (touching(cells, piece[*axis]), piece[*axis]);
        let hull = (cells[0].0.max(start), cells[cells.len() - 1].1.min(end));
        if hull != (start, end) {
            hulls[*axis].push(hull);
        }
    }
    let cut = extents.choose(0..hulls.len(), near.len(), |axis, extents| extents.extend(hulls[axis].iter().copied()));
    cut.or_else(|| edge(&tiles[near[0]], piece)).expect("no tile holds the whole piece")
}
