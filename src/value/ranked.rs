//! A list that finds an item by its rank, and takes or loses one anywhere, in about the square root of its length.

/// The most items in a run. Inserting moves half a run, and renumbers the runs after it.
const LONGEST_RUN: usize = 512;

#[derive(Clone, Debug)]
pub(crate) struct Ranked<T> {
    /// None is empty.
    runs: Vec<Vec<T>>,
    /// By run, how many items there are up to its end.
    ends: Vec<usize>,
}

impl<T> Default for Ranked<T> {
    fn default() -> Self {
        Self { runs: Vec::new(), ends: Vec::new() }
    }
}

impl<T: Copy> Ranked<T> {
    pub(crate) fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// The run that holds a rank, or else the last, and the place in it.
    fn locate(&self, rank: usize) -> (usize, usize) {
        let run = self.ends.partition_point(|&end| end <= rank).min(self.runs.len().saturating_sub(1));
        (run, rank - run.checked_sub(1).map_or(0, |before| self.ends[before]))
    }

    pub(crate) fn get(&self, rank: usize) -> Option<T> {
        let (run, place) = self.locate(rank);
        self.runs.get(run)?.get(place).copied()
    }

    pub(crate) fn get_mut(&mut self, rank: usize) -> Option<&mut T> {
        let (run, place) = self.locate(rank);
        self.runs.get_mut(run)?.get_mut(place)
    }

    /// The rank must be at most the length.
    pub(crate) fn insert(&mut self, rank: usize, item: T) {
        if self.runs.is_empty() {
            (self.runs, self.ends) = (vec![Vec::new()], vec![0]);
        }
        let (run, place) = self.locate(rank);
        self.runs[run].insert(place, item);
        self.ends[run..].iter_mut().for_each(|end| *end += 1);
        if self.runs[run].len() > LONGEST_RUN {
            let half = self.runs[run].split_off(LONGEST_RUN / 2);
            self.ends.insert(run, self.ends[run] - half.len());
            self.runs.insert(run + 1, half);
        }
    }

    /// The rank must be less than the length.
    pub(crate) fn remove(&mut self, rank: usize) {
        let (run, place) = self.locate(rank);
        self.runs[run].remove(place);
        self.ends[run..].iter_mut().for_each(|end| *end -= 1);
        if self.runs[run].is_empty() {
            self.runs.remove(run);
            self.ends.remove(run);
        }
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = T> {
        self.runs.iter().flatten().copied()
    }
}

impl<T: Copy> FromIterator<T> for Ranked<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut list = Self::default();
        items.into_iter().for_each(|item| list.insert(list.len(), item));
        list
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_vector_as_it_grows_and_shrinks() {
        let (mut list, mut plain) = (Ranked::default(), Vec::new());
        let scattered = |step: usize, length: usize| step * 7919 % length;
        for step in 0..4 * LONGEST_RUN {
            list.insert(scattered(step, plain.len() + 1), step);
            plain.insert(scattered(step, plain.len() + 1), step);
        }
        assert!(list.iter().eq(plain.iter().copied()));
        for step in 0..plain.len() {
            let rank = scattered(step, plain.len());
            assert_eq!(list.get(rank), Some(plain.remove(rank)));
            list.remove(rank);
            assert_eq!((list.len(), list.get(plain.len())), (plain.len(), None));
        }
    }
}
