//! Which transitions can always fire again.
//!
//! Every run can go on into a bottom component of the graph, one that no edge leaves. So a transition is live just if
//! each bottom component enables it somewhere.

use super::bits::Bits;
use super::graph::Graph;
use super::store::State;
use super::tree::Tree;
use super::{Budget, Run, Stop, Table};

#[derive(Debug)]
pub(in crate::net) struct Liveness {
    /// The transitions that some run disables for good.
    pub not_live: Vec<usize>,
    /// A run that does so, with the transitions that it loses.
    pub witness: Option<(Run, Vec<usize>)>,
}

pub(in crate::net) fn liveness(table: &Table, budget: Budget<'_>) -> Result<Liveness, Stop> {
    let mut graph = Graph::new(table, None, budget);
    let (mut tree, mut next) = (Tree::new(), 0);
    while !graph.is_complete() {
        graph.expand(next)?;
        (tree.len()..graph.space.len()).for_each(|_| tree.push(next));
        next += 1;
    }
    budget.afford(graph.bytes() + graph.space.len() * (size_of::<Frame>() + 2 * size_of::<State>()))?;
    let transitions = table.rows.len();
    let (mut not_live, mut enabled) = (Bits::empty(transitions), Bits::empty(transitions));
    let mut nearest: Option<(State, Vec<usize>)> = None;
    for_each_bottom_component(&graph, |members| {
        let mut alive = Bits::empty(transitions);
        for &state in members {
            graph.space.find_enabled(state, &mut enabled);
            alive.add_all(&enabled);
        }
        let lost: Vec<usize> = (0..transitions).filter(|&transition| !alive.contains(transition)).collect();
        lost.iter().for_each(|&transition| not_live.insert(transition));
        let entry = members.iter().copied().min().unwrap_or_default();
        if !lost.is_empty() && nearest.as_ref().is_none_or(|&(best, _)| entry < best) {
            nearest = Some((entry, lost));
        }
    });
    let run_to = |state| Run { prefix: graph.space.firings_along(&tree.path_to(state)), ..Run::default() };
    Ok(Liveness { not_live: not_live.iter().collect(), witness: nearest.map(|(state, lost)| (run_to(state), lost)) })
}

struct Frame {
    state: State,
    next_edge: u32,
    lowest: u32,
    /// Whether an edge leads from here to a finished component.
    leaks: bool,
}

/// Tarjan's algorithm, without recursion. A state's order is its position among the open states, from 1.
fn for_each_bottom_component(graph: &Graph<'_>, mut found: impl FnMut(&[State])) {
    const FINISHED: u32 = u32::MAX;
    let mut order = vec![0; graph.space.len()];
    order[0] = 1;
    let mut open = vec![0];
    let mut path = vec![Frame { state: 0, next_edge: 0, lowest: 1, leaks: false }];
    while let Some(mut frame) = path.pop() {
        if let Some(&target) = graph.successors(frame.state).get(frame.next_edge as usize) {
            frame.next_edge += 1;
            match order[target as usize] {
                0 => {
                    open.push(target);
                    order[target as usize] = open.len() as u32;
                    path.push(frame);
                    frame = Frame { state: target, next_edge: 0, lowest: open.len() as u32, leaks: false };
                }
                FINISHED => frame.leaks = true,
                position => frame.lowest = frame.lowest.min(position),
            }
            path.push(frame);
            continue;
        }
        if frame.lowest == order[frame.state as usize] {
            let start = frame.lowest as usize - 1;
            if !frame.leaks {
                found(&open[start..]);
            }
            open.drain(start..).for_each(|state| order[state as usize] = FINISHED);
            frame.leaks = true;
        }
        if let Some(parent) = path.last_mut() {
            parent.lowest = parent.lowest.min(frame.lowest);
            parent.leaks |= frame.leaks;
        }
    }
}
