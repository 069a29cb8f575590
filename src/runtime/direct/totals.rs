//! Counts, sums and extremes of whole numbers, as words.

use super::versions::VersionId;
use crate::network::direct::{Fold, Function, MOST_RESULTS, MOST_SLOTS, NULL, Term, Word};

/// How many facts there are, and then the result of each function.
#[derive(Clone, Copy)]
pub(super) struct Totals(pub(super) [Word; MOST_RESULTS]);

#[inline(always)]
fn input(function: &Function, words: &[Word], id: VersionId) -> Word {
    match function.input {
        Term::Column(column) => words[(id + column.index) as usize],
        Term::Constant(word) => word,
        Term::Formula(_) => function.input.get(words, &[id; MOST_SLOTS]),
    }
}

impl Totals {
    pub(super) fn new(functions: &[Function]) -> Self {
        let mut totals = [0; MOST_RESULTS];
        for (result, function) in totals[1..].iter_mut().zip(functions) {
            *result = if matches!(function.fold, Fold::Least | Fold::Greatest) { NULL } else { 0 };
        }
        Self(totals)
    }

    #[inline(always)]
    pub(super) fn add(&mut self, functions: &[Function], words: &[Word], id: VersionId) {
        let [count, results @ ..] = &mut self.0;
        for (result, function) in results.iter_mut().zip(functions) {
            let input = input(function, words, id);
            *result = match function.fold {
                Fold::LongSum => result.wrapping_add(input),
                Fold::IntSum => (result.wrapping_add(input) as i32).into(),
                Fold::Least if *count == 0 => input,
                Fold::Least => input.min(*result),
                Fold::Greatest => input.max(*result),
            };
        }
        *count += 1;
    }

    /// Says whether the totals are still right. They are not if the fact was an extreme.
    #[inline(always)]
    pub(super) fn withdraw(&mut self, functions: &[Function], words: &[Word], id: VersionId) -> bool {
        let [count, results @ ..] = &mut self.0;
        *count -= 1;
        for (result, function) in results.iter_mut().zip(functions) {
            let input = input(function, words, id);
            match function.fold {
                Fold::LongSum => *result = result.wrapping_sub(input),
                Fold::IntSum => *result = (result.wrapping_sub(input) as i32).into(),
                Fold::Least | Fold::Greatest if input == *result => return false,
                Fold::Least | Fold::Greatest => {}
            }
        }
        true
    }
}
