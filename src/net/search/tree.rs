//! The tree of a breadth-first search, in about two bits for each state.
//!
//! Such a search finds children in the order of their parents, so the parents never decrease. A state plus its parent
//! then grows strictly, and the set of those sums holds the whole tree: a state's parent is its sum less the state.

use super::store::State;

/// The parent of one state in so many is kept, as a place from which to start counting.
const STRIDE: usize = 64;

pub(super) struct Tree {
    sums: Vec<u64>,
    sampled: Vec<State>,
    len: usize,
}

impl Tree {
    /// The root alone, as state 0.
    pub fn new() -> Self {
        Self { sums: vec![1], sampled: vec![0], len: 1 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Adds the next state. Its parent is no earlier than any parent so far.
    #[inline]
    pub fn push(&mut self, parent: State) {
        let sum = self.len + parent as usize;
        self.sums.resize(sum / 64 + 1, 0);
        self.sums[sum / 64] |= 1 << (sum % 64);
        if self.len.is_multiple_of(STRIDE) {
            self.sampled.push(parent);
        }
        self.len += 1;
    }

    fn parent(&self, state: State) -> State {
        let (sample, mut later) = (state as usize / STRIDE, (state as usize % STRIDE) as u32);
        let start = sample * STRIDE + self.sampled[sample] as usize;
        let (mut index, mut word) = (start / 64, self.sums[start / 64] & u64::MAX << (start % 64));
        while word.count_ones() <= later {
            later -= word.count_ones();
            index += 1;
            word = self.sums[index];
        }
        let word = (0..later).fold(word, |word, _| word & (word - 1));
        (index * 64 + word.trailing_zeros() as usize - state as usize) as State
    }

    /// A state, then its parent, and so on back to the root.
    pub fn ancestry(&self, state: State) -> impl Iterator<Item = State> {
        std::iter::successors(Some(state), |&state| (state != 0).then(|| self.parent(state)))
    }

    /// The states from the root to this one.
    pub fn path_to(&self, state: State) -> Vec<State> {
        let mut states: Vec<State> = self.ancestry(state).collect();
        states.reverse();
        states
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_back_every_parent() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut tree, mut parents) = (Tree::new(), vec![0]);
        for state in 1..5000 {
            let stride = if random.u8(..200) == 0 { 400 } else { random.u32(..2) };
            parents.push((parents[state - 1] + stride).min(state as State - 1));
            tree.push(parents[state]);
        }
        assert_eq!((0..5000).map(|state| tree.parent(state)).collect::<Vec<_>>(), parents);
    }
}
