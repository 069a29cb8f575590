//! Multiplying out `and` and `or`.

use crate::model::Condition;

/// The most branches that one condition may have.
pub(super) const MOST_BRANCHES: usize = 4096;

/// Every way through the condition's `or`s, as lists without `And` and `Or`; or nothing, if there are too many.
pub(crate) fn branches(condition: &Condition) -> Option<Vec<Vec<&Condition>>> {
    (count(condition) <= MOST_BRANCHES).then(|| expand(condition))
}

fn count(condition: &Condition) -> usize {
    match condition {
        Condition::And(parts) => parts.iter().map(count).fold(1, usize::saturating_mul),
        Condition::Or(parts) => parts.iter().map(count).fold(0, usize::saturating_add),
        _ => 1,
    }
}

fn expand(condition: &Condition) -> Vec<Vec<&Condition>> {
    let is_single = |part: &Condition| !matches!(part, Condition::And(_) | Condition::Or(_));
    match condition {
        Condition::And(parts) if parts.iter().all(is_single) => vec![parts.iter().collect()],
        Condition::Or(parts) => parts.iter().flat_map(expand).collect(),
        Condition::And(parts) => parts.iter().map(expand).fold(vec![Vec::new()], |mut heads, tails| {
            if let [tail] = tails.as_slice() {
                heads.iter_mut().for_each(|head| head.extend(tail));
                return heads;
            }
            heads.iter().flat_map(|head| tails.iter().map(|tail| [head.as_slice(), tail].concat())).collect()
        }),
        _ => vec![vec![condition]],
    }
}
