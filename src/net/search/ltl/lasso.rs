//! Turns an accepting component into a run: a way in, and a cycle that meets every until.
//!
//! Each leg is a shortest one among the pairs that the search visited, since the depth-first path can be very long.

use indexmap::IndexMap;

use super::automaton::Obligations;
use super::product::{FINISHED, Pair, Product, UNSEEN};
use crate::net::search::{Run, Stop};

/// The pairs after the start of a path, each with what the edge into it puts off.
type Leg = Vec<(Pair, Obligations)>;

/// A run through the component of the open pairs from `root` on.
pub(super) fn through(product: &mut Product<'_, '_>, root: u32) -> Result<Run, Stop> {
    let inside = |order: u32| order >= root && order != FINISHED;
    let start = Pair::default();
    let mut way_in = Vec::new();
    if !inside(product.order(start)) {
        way_in = leg(product, start, |order| order != UNSEEN, |_, order, _| inside(order))?;
    }
    let entry = way_in.last().map_or(start, |&(pair, _)| pair);
    let (mut cycle, mut here, mut owed) = (Vec::new(), entry, Obligations::MAX);
    while owed != 0 || here != entry {
        let arrives = |pair, _, postponed: Obligations| if owed == 0 { pair == entry } else { owed & !postponed != 0 };
        for (pair, postponed) in leg(product, here, inside, arrives)? {
            cycle.push((pair, postponed));
            (here, owed) = (pair, owed & postponed);
        }
    }
    let firings = |from: Pair, leg: &Leg| {
        let markings: Vec<_> = std::iter::once(from.marking).chain(leg.iter().map(|(pair, _)| pair.marking)).collect();
        product.graph.space.firings_along(&markings)
    };
    Ok(tighten(firings(start, &way_in), firings(entry, &cycle)))
}

/// A shortest path of at least one edge, over pairs whose order is `allowed`, whose last edge `arrives`.
fn leg(
    product: &mut Product<'_, '_>,
    from: Pair,
    allowed: impl Fn(u32) -> bool,
    arrives: impl Fn(Pair, u32, Obligations) -> bool,
) -> Result<Leg, Stop> {
    // Each pair with its parent's position and the automaton's edge from there.
    let mut queue: IndexMap<Pair, (u32, u32), foldhash::fast::RandomState> = IndexMap::from_iter([(from, (0, 0))]);
    for position in 0.. {
        let (&pair, _) = queue.get_index(position).expect("the component is strongly connected and accepting");
        for index in product.edges(pair)? {
            let edge = product.automaton.edges[index as usize];
            for &marking in product.graph.successors(pair.marking) {
                let target = Pair { marking, automaton: edge.target };
                let order = product.order(target);
                if !allowed(order) {
                    continue;
                }
                if arrives(target, order, edge.postponed) {
                    let mut leg = vec![(target, edge.postponed)];
                    let mut back = position;
                    while let Some((&pair, &(parent, index))) = queue.get_index(back).filter(|_| back != 0) {
                        leg.push((pair, product.automaton.edges[index as usize].postponed));
                        back = parent as usize;
                    }
                    leg.reverse();
                    return Ok(leg);
                }
                queue.entry(target).or_insert((position as u32, index));
            }
        }
    }
    unreachable!("the loop ends only by returning")
}

/// The same infinite run, without the repetitions that only the automaton needed.
fn tighten(mut prefix: Vec<usize>, mut cycle: Vec<usize>) -> Run {
    let repeats =
        |period: &usize| cycle.len().is_multiple_of(*period) && cycle[*period..] == cycle[..cycle.len() - period];
    if let Some(period) = (1..cycle.len()).find(repeats) {
        cycle.truncate(period);
    }
    let shared = prefix.iter().rev().zip(cycle.iter().rev().cycle()).take_while(|(a, b)| a == b).count();
    prefix.truncate(prefix.len() - shared);
    let turn = shared.checked_rem(cycle.len()).unwrap_or(0);
    cycle.rotate_right(turn);
    Run { prefix, cycle: Some(cycle), shortest: false }
}
