//! What many blocks ask of one field, answered for all of them in one lookup.
//!
//! The ends of all their ranges cut the field into stretches, and each stretch has a bit for each block that it passes.

use std::ops::{BitOr, BitXor, Not};

use super::rows::code;
use crate::value::{FieldId, Heap, RecordId};

/// A bit for each block.
pub(super) trait Blocks:
    Copy + Default + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<B: Copy + Default + BitOr<Output = B> + BitXor<Output = B> + Not<Output = B>> Blocks for B {}

/// From this code on, a block is turned on or off.
pub(super) type Turn<B> = (FieldId, i64, B);

pub(super) struct Mesh<B> {
    field: FieldId,
    /// The blocks that ask nothing of the field, which are all that null and NaN pass.
    pub(super) silent: B,
    /// The first code of each stretch but the first.
    cuts: Box<[i64]>,
    passing: Box<[B]>,
    /// Where the cuts are close together, the stretch of each code from `least` on. Other codes are in the outer ones.
    stretches: Box<[u16]>,
    least: i64,
}

/// The turns of a block that asks for these ranges of codes.
pub(super) fn turns<B: Copy>(field: FieldId, codes: &[(i64, i64)], block: B) -> impl Iterator<Item = Turn<B>> {
    codes.iter().flat_map(|&(low, high)| [Some(low), high.checked_add(1)]).flatten().map(move |at| (field, at, block))
}

impl<B: Blocks> Mesh<B> {
    /// A mesh for each field. The finest come first, since they are likeliest to leave nothing for the others.
    pub(super) fn all(turns: &mut [Turn<B>]) -> Box<[Self]> {
        turns.sort_unstable_by_key(|&(field, code, _)| (field, code));
        let mut meshes: Box<[_]> = turns.chunk_by(|a, b| a.0 == b.0).map(Self::new).collect();
        meshes.sort_by_key(|mesh| std::cmp::Reverse(mesh.cuts.len()));
        meshes
    }

    fn new(turns: &[Turn<B>]) -> Self {
        let silent = !turns.iter().fold(B::default(), |blocks, turn| blocks | turn.2);
        let (mut cuts, mut passing, mut blocks) = (Vec::new(), Vec::new(), silent);
        for &(_, code, block) in turns {
            if code > cuts.last().copied().unwrap_or(i64::MIN) {
                cuts.push(code);
                passing.push(blocks);
            }
            blocks = blocks ^ block;
        }
        passing.push(blocks);
        let (least, stretches) = stretches(&cuts).unwrap_or_default();
        Self { field: turns[0].0, silent, cuts: cuts.into(), passing: passing.into(), stretches, least }
    }

    #[inline(always)]
    pub(super) fn passing(&self, heap: &Heap, record: RecordId) -> B {
        let Some(code) = code(heap, heap.field_ref(record, self.field)) else { return self.silent };
        self.passing[match self.stretches.len().checked_sub(1) {
            Some(last) => self.stretches[(code.max(self.least).abs_diff(self.least).min(last as u64)) as usize].into(),
            None => self.cuts.partition_point(|&cut| cut <= code),
        }]
    }
}

/// The last code of the first stretch, and the stretch of each code from there on, unless that would take much room.
fn stretches(cuts: &[i64]) -> Option<(i64, Box<[u16]>)> {
    let (least, last) = (cuts.first()? - 1, u16::try_from(cuts.len()).ok()?);
    (cuts.last()?.abs_diff(least) <= 16 * (4 + u64::from(last))).then_some(())?;
    let mut stretches = Vec::new();
    (0..).zip(cuts).for_each(|(stretch, &cut)| stretches.resize(cut.abs_diff(least) as usize, stretch));
    stretches.push(last);
    Some((least, stretches.into()))
}
