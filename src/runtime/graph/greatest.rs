//! The greatest of some numbers that come and go.

use std::collections::BinaryHeap;

/// A multiset that only tells its greatest member. Most changes are far from the top, and cost one push.
#[derive(Default)]
pub(super) struct Greatest {
    inserted: BinaryHeap<i64>,
    /// Those that have been removed, and are still among the inserted.
    removed: BinaryHeap<i64>,
}

impl Greatest {
    pub(super) fn insert(&mut self, number: i64) {
        self.inserted.push(number);
    }

    /// The number must be a member.
    pub(super) fn remove(&mut self, number: i64) {
        const FEW: usize = 16;
        self.removed.push(number);
        if self.removed.len() > FEW + self.inserted.len() * 2 / 3 {
            let [mut inserted, mut removed] =
                [&mut self.inserted, &mut self.removed].map(|heap| std::mem::take(heap).into_vec());
            inserted.sort_unstable();
            removed.sort_unstable();
            let mut gone = removed.drain(..).peekable();
            inserted.retain(|number| gone.next_if_eq(number).is_none());
            drop(gone);
            (self.inserted, self.removed) = (inserted.into(), removed.into());
        }
    }

    pub(super) fn get(&mut self) -> Option<i64> {
        while self.removed.peek().is_some_and(|removed| self.inserted.peek() == Some(removed)) {
            self.removed.pop();
            self.inserted.pop();
        }
        self.inserted.peek().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::Greatest;

    #[test]
    fn agrees_with_a_list() {
        let (mut random, mut greatest, mut list) = (fastrand::Rng::with_seed(5), Greatest::default(), vec![1000]);
        greatest.insert(1000);
        for step in 0..4000 {
            // The first number shields the others for a while, so that removals pile up below it.
            let keep = usize::from(step < 2000);
            if list.len() > keep && random.bool() {
                greatest.remove(list.swap_remove(random.usize(keep..list.len())));
            } else {
                list.push(random.i64(-9..9));
                greatest.insert(list[list.len() - 1]);
            }
            assert_eq!(greatest.get(), list.iter().copied().max());
        }
    }
}
