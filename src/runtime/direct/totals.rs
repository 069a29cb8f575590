//! Counts, sums and extremes of whole numbers, as words.

use smallvec::SmallVec;

use super::versions::VersionId;
use crate::model::AggregateKind;
use crate::network::direct::{Function, MOST_SLOTS, NULL, Word};

/// How many facts there are, and then the result of each function.
#[derive(Clone)]
pub(super) struct Totals(pub(super) SmallVec<[Word; 6]>);

#[inline(always)]
fn input(function: &Function, words: &[Word], id: VersionId) -> Word {
    let mut frame = [0; MOST_SLOTS];
    frame[0] = id;
    function.input.get(words, &frame)
}

fn wrapped(function: &Function, sum: Word) -> Word {
    if function.is_long { sum } else { (sum as i32).into() }
}

impl Totals {
    pub(super) fn new(functions: &[Function]) -> Self {
        let is_extreme = |function: &Function| matches!(function.kind, AggregateKind::Min | AggregateKind::Max);
        let results = functions.iter().map(|function| if is_extreme(function) { NULL } else { 0 });
        Self([0].into_iter().chain(results).collect())
    }

    #[inline]
    pub(super) fn add(&mut self, functions: &[Function], words: &[Word], id: VersionId) {
        let [count, results @ ..] = &mut self.0[..] else { return };
        for (result, function) in results.iter_mut().zip(functions) {
            let input = input(function, words, id);
            *result = match function.kind {
                AggregateKind::Min if *count > 0 => input.min(*result),
                AggregateKind::Min => input,
                AggregateKind::Max => input.max(*result),
                _ => wrapped(function, result.wrapping_add(input)),
            };
        }
        *count += 1;
    }

    /// Says whether the totals are still right. They are not if the fact was an extreme.
    #[inline]
    pub(super) fn withdraw(&mut self, functions: &[Function], words: &[Word], id: VersionId) -> bool {
        let [count, results @ ..] = &mut self.0[..] else { return false };
        *count -= 1;
        results.iter_mut().zip(functions).all(|(result, function)| {
            let input = input(function, words, id);
            if matches!(function.kind, AggregateKind::Min | AggregateKind::Max) {
                return input != *result;
            }
            *result = wrapped(function, result.wrapping_sub(input));
            true
        })
    }
}
