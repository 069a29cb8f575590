//! Proves a net unbounded, by a sequence that can repeat for ever and adds tokens each time.
//!
//! Such a sequence leads from a marking to a strictly larger one, and no transition in it has a ceiling on a place
//! that grows. Comparing each marking with all its ancestors would be quadratic, so only two kinds are compared: those
//! that set a record for a place, which finds most pumps at once, and now and then all pairs on one path, which finds
//! one in the end in every unbounded net without ceilings, by Dickson's lemma.

use super::Run;
use super::explore::Search;
use super::space::Space;
use super::store::State;

/// The comparisons that are allowed beyond one for each marking.
const ALLOWANCE: usize = 1 << 16;

#[derive(Default)]
pub(super) struct PumpFinder {
    pub found: Option<Run>,
    comparisons: usize,
}

impl PumpFinder {
    /// Considers a marking that has just been stored.
    #[inline]
    pub fn consider(&mut self, search: &Search<'_>, state: State, is_record: bool) {
        if (is_record || state.is_power_of_two()) && self.found.is_none() {
            self.examine(search, state);
        }
    }

    #[cold]
    fn examine(&mut self, search: &Search<'_>, state: State) {
        let is_due = state.is_power_of_two();
        if !is_due && self.comparisons > ALLOWANCE + search.space.len() {
            return;
        }
        let path = search.tree.path_to(state);
        self.comparisons += path.len();
        let at_end = closing(&search.space, &path);
        if is_due || at_end.is_some() {
            let mut beginnings = (2..path.len()).take(search.space.len().isqrt() + 16);
            self.found = beginnings.find_map(|length| closing(&search.space, &path[..length])).or(at_end);
        }
    }
}

/// A pump whose cycle ends where the path does.
fn closing(space: &Space<'_>, path: &[State]) -> Option<Run> {
    let (&end, earlier) = path.split_last()?;
    let last = space.marking(end);
    let start = earlier.iter().rposition(|&state| last.covers(space.marking(state)))?;
    let (first, cycle) = (space.marking(path[start]), space.firings_along(&path[start..]));
    let mut guards = cycle.iter().flat_map(|&transition| &space.table.rows[transition].guards);
    let blocked = guards.any(|guard| guard.has_ceiling() && last.tokens(guard.place) > first.tokens(guard.place));
    (!blocked).then(|| Run { prefix: space.firings_along(&path[..=start]), cycle: Some(cycle), shortest: false })
}
