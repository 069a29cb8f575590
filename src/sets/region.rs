//! Sets of facts: unions of blocks, each of which gives some fields a set of values.

use smallvec::SmallVec;

use super::ValueSet;
use crate::value::{FieldId, Heap, Value};

/// The fields that lead from a matched value to a part of it. The empty path is the value itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Path(pub(crate) SmallVec<[FieldId; 2]>);

impl Path {
    /// The value at the end of the path, unless there is a null on the way.
    #[inline]
    pub(crate) fn read(&self, heap: &Heap, subject: Value) -> Option<Value> {
        self.0.iter().try_fold(subject, |value, &field| match value {
            Value::Record(record) => Some(heap.field(record, field)),
            _ => None,
        })
    }
}

/// The facts whose value at each of some paths is in a set. Never empty.
///
/// Paths are in order, and no set is full. Whoever restricts `a.b` also excludes null from `a`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Block(Vec<(Path, ValueSet)>);

impl Block {
    pub(crate) fn sets(&self) -> &[(Path, ValueSet)] {
        &self.0
    }

    pub(crate) fn get(&self, path: &Path) -> Option<&ValueSet> {
        self.0.iter().find(|(own, _)| own == path).map(|(_, set)| set)
    }

    /// The part of the block whose value at `path` is in `set`, if there is any.
    pub(crate) fn restricted(mut self, path: &Path, set: &ValueSet) -> Option<Self> {
        match self.0.binary_search_by(|(own, _)| own.cmp(path)) {
            Ok(place) => {
                self.0[place].1 = Some(self.0[place].1.intersection(set)).filter(|both| !both.is_empty())?;
            }
            Err(_) if set.is_empty() => return None,
            Err(_) if set.is_full() => {}
            Err(place) => self.0.insert(place, (path.clone(), set.clone())),
        }
        Some(self)
    }

    pub(crate) fn intersection(self, other: &Self) -> Option<Self> {
        other.0.iter().try_fold(self, |block, (path, set)| block.restricted(path, set))
    }

    pub(crate) fn is_subset(&self, other: &Self) -> bool {
        other.0.iter().all(|(path, set)| self.get(path).is_some_and(|own| own.is_subset(set)))
    }

    /// The union, if it is a block: one holds the other, or they differ at one path only.
    fn merged(&self, other: &Self) -> Option<Self> {
        if self.0.len() == other.0.len() && self.0.iter().zip(&other.0).all(|(a, b)| a.0 == b.0) {
            let mut differing = (0..self.0.len()).filter(|&place| self.0[place].1 != other.0[place].1);
            if let (Some(place), None) = (differing.next(), differing.next()) {
                let mut merged = self.clone();
                let (path, set) = merged.0.remove(place);
                return merged.restricted(&path, &set.union(&other.0[place].1));
            }
        }
        [(self, other), (other, self)].into_iter().find(|(a, b)| a.is_subset(b)).map(|(_, wider)| wider.clone())
    }

    pub(crate) fn contains(&self, heap: &Heap, subject: Value) -> bool {
        self.0.iter().all(|(path, set)| path.read(heap, subject).is_some_and(|value| set.contains(heap, value)))
    }
}

/// A union of blocks, no two of which make one block together. They may overlap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Region(SmallVec<[Block; 1]>);

impl Region {
    pub(crate) fn empty() -> Self {
        Self(SmallVec::new())
    }

    pub(crate) fn full() -> Self {
        Self::from_iter([Block::default()])
    }

    pub(crate) fn blocks(&self) -> &[Block] {
        &self.0
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn union(mut self, other: Self) -> Self {
        other.0.into_iter().for_each(|block| self.add(block));
        self
    }

    /// Has up to the product of the operands' blocks.
    pub(crate) fn intersection(self, other: &Self) -> Self {
        match other.blocks() {
            [theirs] => self.0.into_iter().filter_map(|ours| ours.intersection(theirs)).collect(),
            theirs => self.0.iter().flat_map(|a| theirs.iter().filter_map(|b| a.clone().intersection(b))).collect(),
        }
    }

    pub(crate) fn contains(&self, heap: &Heap, subject: Value) -> bool {
        self.0.iter().any(|block| block.contains(heap, subject))
    }

    fn add(&mut self, mut block: Block) {
        while let Some((place, merged)) = self.0.iter().enumerate().find_map(|(i, own)| Some((i, own.merged(&block)?)))
        {
            self.0.remove(place);
            block = merged;
        }
        self.0.push(block);
    }
}

impl FromIterator<Block> for Region {
    fn from_iter<I: IntoIterator<Item = Block>>(blocks: I) -> Self {
        let mut region = Self::empty();
        blocks.into_iter().for_each(|block| region.add(block));
        region
    }
}
