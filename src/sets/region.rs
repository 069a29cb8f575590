//! Sets of facts: unions of blocks, each of which gives some fields a set of values.

use smallvec::SmallVec;

use super::ValueSet;
use crate::value::{Field, FieldId, Heap, Schema, Type, Value};

/// The fields that lead from a matched value to a part of it. The empty path is the value itself.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Path(pub(crate) SmallVec<[FieldId; 2]>);

/// `SmallVec` clones element by element, which costs several times as much.
impl Clone for Path {
    #[inline]
    fn clone(&self) -> Self {
        if let [field] = self.0[..] { Self::of(field) } else { Self(SmallVec::from_slice(&self.0)) }
    }
}

impl Path {
    #[inline]
    pub(crate) fn of(field: FieldId) -> Self {
        Self(SmallVec::from_buf_and_len([field; 2], 1))
    }

    /// The declarations of the fields on the way from a value of this type.
    pub(crate) fn fields<'a>(&'a self, schema: &'a Schema, ty: &'a Type) -> impl Iterator<Item = &'a Field> {
        self.0.iter().scan(ty, |ty, &field| {
            let (Type::Record(id) | Type::Enum(id)) = **ty else { return None };
            *ty = &schema[id][field].ty;
            Some(&schema[id][field])
        })
    }

    /// The path as a constraint spells it.
    pub(crate) fn spell(&self, schema: &Schema, ty: &Type) -> String {
        let names: Vec<_> = self.fields(schema, ty).map(|field| field.name.as_str()).collect();
        if names.is_empty() { "this".into() } else { names.join(".") }
    }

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
        self.restrict(path, set.clone()).then_some(self)
    }

    /// Whether any of the block is left. If not, it must be dropped.
    fn restrict(&mut self, path: &Path, set: ValueSet) -> bool {
        match self.0.binary_search_by(|(own, _)| own.cmp(path)) {
            Ok(place) => {
                let own = &mut self.0[place].1;
                *own = own.intersection(&set);
                return !own.is_empty();
            }
            Err(_) if set.is_empty() => return false,
            Err(_) if set.is_full() => {}
            Err(place) => {
                // Blocks are short and many, so spare room would outweigh their sets.
                self.0.reserve_exact(1);
                self.0.insert(place, (path.clone(), set));
            }
        }
        true
    }

    pub(crate) fn intersection(self, other: &Self) -> Option<Self> {
        other.0.iter().try_fold(self, |block, (path, set)| block.restricted(path, set))
    }

    pub(crate) fn is_subset(&self, other: &Self) -> bool {
        other.0.iter().all(|(path, set)| self.get(path).is_some_and(|own| own.is_subset(set)))
    }

    pub(crate) fn intersects(&self, other: &Self) -> bool {
        other.0.iter().all(|(path, set)| self.get(path).is_none_or(|own| own.intersects(set)))
    }

    /// The wider block that keeps only some of the restrictions.
    pub(crate) fn keeping(&self, keep: impl Fn(&Path) -> bool) -> Self {
        // With room for the restriction that usually follows.
        let mut kept = Vec::with_capacity(self.0.len() + 1);
        kept.extend(self.0.iter().filter(|(path, _)| keep(path)).cloned());
        Self(kept)
    }

    /// As [`Self::keeping`], in place.
    pub(crate) fn retain(&mut self, keep: impl Fn(&Path) -> bool) {
        self.0.retain(|(path, _)| keep(path));
    }

    /// Disjoint blocks that hold the facts of this block which are not in the other.
    fn without(&self, other: &Self) -> Vec<Self> {
        if !self.intersects(other) {
            return vec![self.clone()];
        }
        // A path comes after its prefixes, so by its turn `rest` has no null on the way.
        let (mut parts, mut rest) = (Vec::new(), Some(self.clone()));
        for (path, set) in &other.0 {
            parts.extend(rest.clone().and_then(|rest| rest.restricted(path, &set.complement())));
            rest = rest.and_then(|rest| rest.restricted(path, set));
        }
        parts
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
        Self::with_room(0)
    }

    /// The full region, ready to be restricted at so many paths.
    pub(crate) fn with_room(paths: usize) -> Self {
        Self(SmallVec::from_buf([Block(Vec::with_capacity(paths))]))
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.0.iter_mut().for_each(|block| block.0.shrink_to_fit());
    }

    /// Keeps the facts whose value at `path` is in `set`.
    pub(crate) fn restrict(&mut self, path: &Path, set: ValueSet) {
        if let [only] = &mut self.0[..] {
            if !only.restrict(path, set) {
                self.0.clear();
            }
        } else {
            *self = self.0.drain(..).filter_map(|block| block.restricted(path, &set)).collect();
        }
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

    pub(crate) fn intersects(&self, other: &Self) -> bool {
        self.0.iter().any(|ours| other.0.iter().any(|theirs| ours.intersects(theirs)))
    }

    /// May have exponentially many blocks, as a complement in disjunctive form must.
    pub(crate) fn difference(&self, other: &Self) -> Self {
        other.0.iter().fold(self.clone(), |rest, theirs| rest.0.iter().flat_map(|ours| ours.without(theirs)).collect())
    }

    /// The same facts, in blocks of which none can grow and none can go.
    pub(crate) fn simplified(&self) -> Self {
        let outside = Self::full().difference(self);
        let mut blocks: Self = self.0.iter().map(|block| outside.widest_beside(block.clone())).collect();
        for place in (0..blocks.0.len()).rev() {
            let block = blocks.0.remove(place);
            if !Self::from_iter([block.clone()]).difference(&blocks).is_empty() {
                blocks.0.insert(place, block);
            }
        }
        blocks
    }

    /// Grows a block that lies outside the region, path by path, for as long as it stays outside.
    fn widest_beside(&self, mut block: Block) -> Block {
        for (path, set) in block.0.clone().into_iter().rev() {
            if block.0.iter().any(|(longer, _)| longer.0.len() > path.0.len() && longer.0.starts_with(&path.0)) {
                continue;
            }
            let rest = block.keeping(|own| *own != path);
            let barred = self.0.iter().filter(|theirs| theirs.intersects(&rest));
            let free = barred.fold(set.whole(), |free, theirs| {
                theirs.get(&path).map_or_else(|| set.clone(), |barred| free.intersection(&barred.complement()))
            });
            block = rest.restricted(&path, &free).unwrap_or(block);
        }
        block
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
