//! Random walks, which find deep markings in nets that are too large to search. They prove nothing by failing.

use super::bits::Bits;
use super::goal::Goal;
use super::{Run, Table};

/// The markings that a search is given before walks are tried, since their trails are not the shortest. A marking of a
/// larger net costs more.
pub(super) fn head_start(table: &Table) -> usize {
    ((1 << 27) / (1 + table.initial.len() + table.rows.len())).max(1 << 12)
}

/// Walks for about so many steps in all. The same input gives the same walks.
pub(super) fn walk(table: &Table, goal: &Goal, steps: usize) -> Option<Run> {
    let mut random = fastrand::Rng::with_seed(steps as u64);
    let mut guarded = vec![Vec::new(); table.initial.len()];
    for (transition, row) in table.rows.iter().enumerate() {
        row.guards.iter().for_each(|guard| guarded[guard.place].push(transition));
    }
    // The first walk takes turns, which drives all the processes of a symmetric net into the same corner.
    let (mut spent, mut length, mut policy) = (0, steps / 4, Policy::LongestWaiting);
    while spent < steps {
        let (path, reached) =
            walk_once(table, goal, &guarded, length, |enabled, since| policy.pick(enabled, since, &mut random));
        if reached {
            return Some(Run { prefix: path, cycle: None, shortest: false });
        }
        spent += path.len() + 1 + table.rows.len() / 8;
        (length, policy) = (1 << random.u32(6..16), Policy::random(table, &mut random));
    }
    None
}

enum Policy {
    LongestWaiting,
    /// A weight for each transition.
    Biased(Vec<u64>),
}

impl Policy {
    /// Each walk has its own favourite transitions, since fair choices seldom pile tokens up.
    fn random(table: &Table, random: &mut fastrand::Rng) -> Self {
        let skew = if random.u8(..4) == 0 { 1 } else { random.u32(2..16) };
        Self::Biased(table.rows.iter().map(|_| 1 << random.u32(..skew)).collect())
    }

    fn pick(&self, enabled: &Bits, since: &[usize], random: &mut fastrand::Rng) -> Option<usize> {
        let Self::Biased(weights) = self else { return enabled.iter().min_by_key(|&transition| since[transition]) };
        let mut lot = random.u64(..=enabled.iter().map(|it| weights[it]).sum::<u64>().saturating_sub(1));
        enabled.iter().find(|&it| lot.checked_sub(weights[it]).map(|rest| lot = rest).is_none())
    }
}

/// The path, and whether it reaches the goal. `pick` is told since which step each enabled transition has waited.
fn walk_once(
    table: &Table,
    goal: &Goal,
    guarded: &[Vec<usize>],
    length: usize,
    mut pick: impl FnMut(&Bits, &[usize]) -> Option<usize>,
) -> (Vec<usize>, bool) {
    let mut tokens = table.initial.clone();
    let mut enabled = Bits::empty(table.rows.len());
    table.rows.iter().enumerate().for_each(|(transition, row)| enabled.set(transition, row.is_enabled(&tokens)));
    let (mut path, mut since) = (Vec::new(), vec![0; table.rows.len()]);
    while !goal.holds(&|place| tokens[place], &enabled) {
        let picked = pick(&enabled, &since).filter(|_| path.len() < length);
        let Some(transition) = picked.filter(|&it| table.rows[it].fire(&mut tokens).is_some()) else {
            return (path, false);
        };
        path.push(transition);
        since[transition] = path.len();
        for &other in table.rows[transition].changes.iter().flat_map(|change| &guarded[change.place]) {
            if !enabled.contains(other) {
                since[other] = path.len();
            }
            enabled.set(other, table.rows[other].is_enabled(&tokens));
        }
    }
    (path, true)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::property::{Formula, Sum};
    use crate::net::{Net, Notation, Rules};

    /// The marking that the walks reach.
    fn reached(text: &str, goal: impl Fn(&Table) -> Formula) -> Option<Vec<u32>> {
        let table = Rules::new(&Net::read(Notation::Tina, "test", text.as_bytes()).unwrap().net).table();
        let run = walk(&table, &Goal::new(&table, &goal(&table), true), 20_000)?;
        let mut tokens = table.initial.clone();
        for row in run.prefix.iter().map(|&transition| &table.rows[transition]) {
            assert!(row.is_enabled(&tokens));
            row.fire(&mut tokens)?;
        }
        Some(tokens)
    }

    #[test]
    fn taking_turns_starves_the_philosophers() {
        let seat = |n| {
            let next = (n + 1) % 40;
            format!("pl t{n} (1) pl f{n} (1) tr l{n} t{n} f{n} -> h{n} tr r{n} h{n} f{next} -> t{n} f{n} f{next}\n")
        };
        let tokens = reached(&(0..40).map(seat).collect::<String>(), |table| Formula::deadlock(table.rows.len()));
        assert_eq!(tokens.unwrap().iter().sum::<u32>(), 40);
    }

    #[test]
    fn bias_piles_tokens_up_but_cannot_make_them() {
        let net = "pl heap pl pool (500) tr up pool -> heap tr down heap -> pool";
        let at_least = |tokens| move |_: &Table| Formula::NotPositive(Sum::constant(tokens).minus(&Sum::of([0])));
        assert_eq!(reached(net, at_least(500)), Some(vec![500, 0]));
        assert_eq!(reached(net, at_least(501)), None);
    }
}
