//! Random walks, which find deep markings in nets that are too large to search. They prove nothing by failing.

use super::bits::Bits;
use super::goal::Goal;
use super::{Run, Table};

/// The markings that a search is given before walks are tried, since their trails are not the shortest. A marking of a
/// larger net costs more.
pub(super) fn head_start(table: &Table) -> usize {
    ((1 << 28) / (1 + table.initial.len() + table.rows.len())).max(1 << 12)
}

/// Walks for about so many steps in all. The same input gives the same walks.
pub(super) fn walk(table: &Table, goal: &Goal, steps: usize) -> Option<Run> {
    let mut random = fastrand::Rng::with_seed(steps as u64);
    let mut guarded = vec![Vec::new(); table.initial.len()];
    for (transition, row) in table.rows.iter().enumerate() {
        row.guards.iter().for_each(|guard| guarded[guard.place].push(transition));
    }
    let mut spent = 0;
    while spent < steps {
        let (path, reached) = walk_once(table, goal, &guarded, &mut random);
        if reached {
            return Some(Run { prefix: path, cycle: None, shortest: false });
        }
        spent += path.len() + 1 + table.rows.len() / 8;
    }
    None
}

/// Each walk has its own length and its own favourite transitions, since fair choices seldom pile tokens up.
fn walk_once(table: &Table, goal: &Goal, guarded: &[Vec<usize>], random: &mut fastrand::Rng) -> (Vec<usize>, bool) {
    let length = 1 << random.u32(6..16);
    let skew = random.u32(1..16);
    let weights: Vec<u64> = table.rows.iter().map(|_| 1 << random.u32(..skew)).collect();
    let mut tokens = table.initial.clone();
    let mut enabled = Bits::empty(table.rows.len());
    table.rows.iter().enumerate().for_each(|(transition, row)| enabled.set(transition, row.is_enabled(&tokens)));
    let mut path = Vec::new();
    while !goal.holds(&|place| tokens[place], &enabled) {
        let mut lot = random.u64(..=enabled.iter().map(|it| weights[it]).sum::<u64>().saturating_sub(1));
        let drawn = enabled.iter().find(|&it| lot.checked_sub(weights[it]).map(|rest| lot = rest).is_none());
        let Some(transition) = drawn.filter(|&it| path.len() < length && table.rows[it].fire(&mut tokens).is_some())
        else {
            return (path, false);
        };
        path.push(transition);
        for &other in table.rows[transition].changes.iter().flat_map(|change| &guarded[change.place]) {
            enabled.set(other, table.rows[other].is_enabled(&tokens));
        }
    }
    (path, true)
}
