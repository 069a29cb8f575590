//! A leaf of a discrimination tree, which tests up to 64 blocks at once.

use smallvec::SmallVec;

use super::mesh::{Mesh, Turn, turns};
use super::rows::Row;
use crate::pattern::PatternId;
use crate::sets::{Path, ValueSet};
use crate::value::{Heap, Value};

/// A bit for each block.
type Blocks = u64;

pub(super) struct Sieve {
    patterns: Box<[PatternId]>,
    meshes: Box<[Mesh<Blocks>]>,
    /// The sets that codes do not settle, each with its block.
    others: Box<[(Blocks, Path, ValueSet)]>,
}

impl Sieve {
    pub(super) const WIDTH: usize = Blocks::BITS as usize;

    /// `hashed` are the paths whose codes the tree has matched.
    pub(super) fn new(rows: &[&Row<'_>], hashed: &[&Path]) -> Self {
        let (mut all, mut others) = (SmallVec::<[Turn<Blocks>; 32]>::new(), Vec::new());
        for (place, row) in rows.iter().enumerate() {
            for restriction in row.restrictions.iter().filter(|set| !(set.exact && hashed.contains(&set.path))) {
                match restriction.as_ranges() {
                    Some((field, codes)) => all.extend(turns(field, codes, 1 << place)),
                    None => others.push((1 << place, restriction.path.clone(), restriction.set.clone())),
                }
            }
        }
        let meshes = Mesh::all(&mut all);
        Self { patterns: rows.iter().map(|row| row.pattern).collect(), meshes, others: others.into() }
    }

    /// Adds the pattern of each block that holds the subject.
    #[inline(always)]
    pub(super) fn sift(&self, heap: &Heap, subject: &Value, found: &mut Vec<PatternId>) {
        let mut passing = Blocks::MAX >> (Self::WIDTH - self.patterns.len());
        for mesh in &self.meshes {
            passing &= match *subject {
                Value::Record(record) => mesh.passing(heap, record),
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
