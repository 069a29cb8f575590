//! A leaf of a discrimination tree, which tests up to 64 blocks at once.
//!
//! The ends of all their ranges cut a field into stretches, and each stretch has a bit for each block that it passes.
//! So a field costs one binary search, however many of the blocks test it.

use smallvec::SmallVec;

use super::rows::{Row, code};
use crate::pattern::PatternId;
use crate::sets::{Path, ValueSet};
use crate::value::{FieldId, Heap, Value};

/// A bit for each block.
type Blocks = u64;

pub(super) struct Sieve {
    patterns: Box<[PatternId]>,
    meshes: Box<[Mesh]>,
    /// The sets that codes do not settle, each with its block.
    others: Box<[(Blocks, Path, ValueSet)]>,
}

/// What the blocks ask of one field.
struct Mesh {
    field: FieldId,
    /// The blocks that ask nothing of it, which are all that null and NaN pass.
    silent: Blocks,
    /// The first code of each stretch, from the least of all on.
    stretches: Box<[(i64, Blocks)]>,
}

impl Sieve {
    pub(super) const WIDTH: usize = Blocks::BITS as usize;

    /// `hashed` are the paths whose codes the tree has matched.
    pub(super) fn new(rows: &[&Row<'_>], hashed: &[&Path]) -> Self {
        // Each end of a range turns its block on or off.
        let (mut ends, mut others) = (SmallVec::<[(FieldId, i64, Blocks); 32]>::new(), Vec::new());
        for (place, row) in rows.iter().enumerate() {
            for restriction in row.restrictions.iter().filter(|set| !(set.exact && hashed.contains(&set.path))) {
                match (restriction.path.0.as_slice(), restriction.codes.as_deref()) {
                    (&[field], Some(codes @ [_, ..])) if restriction.exact => {
                        let turns = codes.iter().flat_map(|&(low, high)| [Some(low), high.checked_add(1)]).flatten();
                        ends.extend(turns.map(|code| (field, code, 1 << place)));
                    }
                    _ => others.push((1 << place, restriction.path.clone(), restriction.set.clone())),
                }
            }
        }
        ends.sort_unstable();
        let mut meshes: Box<[_]> = ends.chunk_by(|a, b| a.0 == b.0).map(Mesh::new).collect();
        // The finest are likeliest to leave nothing for the others.
        meshes.sort_by_key(|mesh| std::cmp::Reverse(mesh.stretches.len()));
        Self { patterns: rows.iter().map(|row| row.pattern).collect(), meshes, others: others.into() }
    }

    /// Adds the pattern of each block that holds the subject.
    #[inline(always)]
    pub(super) fn sift(&self, heap: &Heap, subject: &Value, found: &mut Vec<PatternId>) {
        let mut passing = Blocks::MAX >> (Self::WIDTH - self.patterns.len());
        for mesh in &self.meshes {
            passing &= match *subject {
                Value::Record(record) => mesh.passing(code(heap, heap.field_ref(record, mesh.field))),
                _ => mesh.silent,
            };
            if passing == 0 {
                return;
            }
        }
        if !self.others.is_empty() {
            passing = self.sift_by_sets(heap, *subject, passing);
        }
        while passing != 0 {
            found.push(self.patterns[passing.trailing_zeros() as usize]);
            passing &= passing - 1;
        }
    }

    #[inline(never)]
    fn sift_by_sets(&self, heap: &Heap, subject: Value, mut passing: Blocks) -> Blocks {
        for (block, path, set) in &self.others {
            if passing & block != 0 && !path.read(heap, subject).is_some_and(|value| set.contains(heap, value)) {
                passing &= !block;
            }
        }
        passing
    }
}

impl Mesh {
    fn new(ends: &[(FieldId, i64, Blocks)]) -> Self {
        let silent = !ends.iter().fold(0, |blocks, end| blocks | end.2);
        let mut stretches = Vec::with_capacity(ends.len() + 1);
        let mut stretch = (i64::MIN, silent);
        for &(_, code, block) in ends {
            stretches.extend((code > stretch.0).then_some(stretch));
            stretch = (code, stretch.1 ^ block);
        }
        stretches.push(stretch);
        Self { field: ends[0].0, silent, stretches: stretches.into() }
    }

    #[inline(always)]
    fn passing(&self, code: Option<i64>) -> Blocks {
        code.map_or(self.silent, |code| self.stretches[self.stretches[1..].partition_point(|start| start.0 <= code)].1)
    }
}
