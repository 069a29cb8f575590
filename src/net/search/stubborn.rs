//! Stubborn sets: the few enabled transitions that a search must fire in a marking.
//!
//! A set is closed if it holds, for each disabled member, all that could mend one failing guard, and for each enabled
//! member, all that it could disable. The first member in any firing sequence can then be moved to the front, so
//! firing only members loses neither a target nor the shortest way to it, provided that every way there fires one:
//!
//! - towards a goal, the set starts from transitions of which one must fire before the goal can hold;
//! - for deadlocks and LTL, it holds an enabled member and all that could disable any enabled member.
//!
//! Transitions depend on each other through groups, such as "all that add to this place". Groups are nodes of the
//! dependency graph too, which keeps it linear in the number of arcs.

use super::bits::Bits;
use super::goal::Goal;
use super::layout::Packed;
use super::{Guard, Table};

/// The transitions that stand in one relation to a place.
#[derive(Clone, Copy)]
enum Group {
    Adding,
    Taking,
    WithFloor,
    WithCeiling,
}

/// A transition's index, or a number past those for a group.
type Node = u32;

const UNSEEN: u32 = 0;
const FINISHED: u32 = u32::MAX;

pub(super) struct Stubborn<'a> {
    table: &'a Table,
    /// For a group, its members. For a transition, the groups that it could disable, then those that could disable it.
    edges: Vec<Vec<Node>>,
    /// For each transition, how many of its edges are of the first kind.
    victims: Vec<usize>,
    /// For each node, when the present walk reached it.
    order: Vec<u32>,
    seen: Vec<Node>,
    /// The markings in a row in which nothing could be left out.
    failures: u32,
}

/// A node on the path of the depth-first walk.
struct Frame {
    node: Node,
    next_edge: usize,
    lowest: u32,
}

impl<'a> Stubborn<'a> {
    pub fn new(table: &'a Table) -> Self {
        let nodes = table.rows.len() + 4 * table.initial.len();
        let (edges, order) = (vec![Vec::new(); nodes], vec![UNSEEN; nodes]);
        let mut this = Self { table, edges, victims: Vec::new(), order, seen: Vec::new(), failures: 0 };
        for (transition, row) in table.rows.iter().enumerate() {
            for change in &row.changes {
                let (own, victims) =
                    if change.by > 0 { (Group::Adding, Group::WithCeiling) } else { (Group::Taking, Group::WithFloor) };
                this.relate(transition, change.place, own, victims);
            }
            this.victims.push(this.edges[transition].len());
            for guard in &row.guards {
                if guard.allowed.start > 0 {
                    this.relate(transition, guard.place, Group::WithFloor, Group::Taking);
                }
                if guard.has_ceiling() {
                    this.relate(transition, guard.place, Group::WithCeiling, Group::Adding);
                }
            }
        }
        this
    }

    fn relate(&mut self, transition: usize, place: usize, own: Group, opposed: Group) {
        let (own, opposed) = (self.group(place, own), self.group(place, opposed));
        self.edges[own as usize].push(transition as Node);
        self.edges[transition].push(opposed);
    }

    fn group(&self, place: usize, group: Group) -> Node {
        (self.table.rows.len() + 4 * place + group as usize) as Node
    }

    /// Keeps enough of the enabled transitions to reach a goal that does not hold yet.
    pub fn keep_towards(&mut self, goal: &Goal, marking: Packed<'_>, enabled: &mut Bits) {
        self.attempt(enabled, |this, enabled| {
            this.seed(goal, marking, enabled);
            this.close(marking, enabled);
        });
    }

    /// Keeps enough of the enabled transitions for every run in which one of `needed` fires.
    pub fn keep_enabling(&mut self, needed: &[usize], marking: Packed<'_>, enabled: &mut Bits) {
        self.attempt(enabled, |this, enabled| {
            needed.iter().for_each(|&transition| this.see(transition as Node));
            this.close(marking, enabled);
        });
    }

    /// Keeps a set of enabled transitions that no other can disturb, which preserves every dead marking. If one of
    /// them would be `visible`, keeps all.
    pub fn keep_persistent(&mut self, visible: Option<&Bits>, marking: Packed<'_>, enabled: &mut Bits) {
        let is_visible = |transition: usize| visible.is_some_and(|visible| visible.contains(transition));
        let Some(root) = enabled.iter().find(|&it| !is_visible(it)).filter(|_| enabled.len() > 1) else { return };
        self.attempt(enabled, |this, enabled| {
            let kept = this.first_enabled_component(root as Node, marking, enabled);
            if !kept.iter().any(|&transition| is_visible(transition)) {
                enabled.clear();
                kept.into_iter().for_each(|transition| enabled.insert(transition));
            }
        });
    }

    /// Firing everything is always right, so a reduction that keeps failing is tried only now and then.
    fn attempt(&mut self, enabled: &mut Bits, reduce: impl FnOnce(&mut Self, &mut Bits)) {
        const PATIENCE: u32 = 256;
        self.failures = self.failures.wrapping_add(1);
        if self.failures > PATIENCE && !self.failures.is_multiple_of(32) {
            return;
        }
        let before = enabled.len();
        reduce(self, enabled);
        if enabled.len() < before {
            self.failures = 0;
        }
        for node in self.seen.drain(..) {
            self.order[node as usize] = UNSEEN;
        }
    }

    fn see(&mut self, node: Node) {
        if self.order[node as usize] == UNSEEN {
            self.seen.push(node);
            self.order[node as usize] = self.seen.len() as u32;
        }
    }

    /// Sees transitions of which one must fire before the goal, which is false, can hold.
    fn seed(&mut self, goal: &Goal, marking: Packed<'_>, enabled: &Bits) {
        match goal {
            Goal::NotPositive { lowering, .. } => lowering.iter().for_each(|&transition| self.see(transition as Node)),
            Goal::Enabled(transition) => self.see(self.remedy(*transition, marking)),
            Goal::Disabled(transition) => {
                for edge in self.victims[*transition]..self.edges[*transition].len() {
                    self.see(self.edges[*transition][edge]);
                }
            }
            Goal::All(parts) => {
                if let Some(part) = parts.iter().find(|part| !part.holds(&|place| marking.tokens(place), enabled)) {
                    self.seed(part, marking, enabled);
                }
            }
            Goal::Any(parts) => parts.iter().for_each(|part| self.seed(part, marking, enabled)),
        }
    }

    /// Closes the set of seen nodes, and drops the enabled transitions outside it.
    fn close(&mut self, marking: Packed<'_>, enabled: &mut Bits) {
        let mut outside = enabled.len();
        let mut next = 0;
        while let Some(node) = self.seen.get(next).map(|&node| node as usize) {
            next += 1;
            let edges = match self.victims.get(node) {
                None => self.edges[node].len(),
                Some(_) if !enabled.contains(node) => {
                    self.see(self.remedy(node, marking));
                    continue;
                }
                Some(_) if outside == 1 => return,
                Some(&victims) => {
                    outside -= 1;
                    victims
                }
            };
            (0..edges).for_each(|edge| self.see(self.edges[node][edge]));
        }
        let dropped: Vec<usize> = enabled.iter().filter(|&transition| self.order[transition] == UNSEEN).collect();
        dropped.into_iter().for_each(|transition| enabled.set(transition, false));
    }

    /// A group of which one must fire before a disabled transition can. One that is in the set already adds nothing.
    fn remedy(&self, transition: usize, marking: Packed<'_>) -> Node {
        let mending = |guard: &Guard| {
            let tokens = u64::from(marking.tokens(guard.place));
            let group = if tokens < guard.allowed.start { Group::Adding } else { Group::Taking };
            (!guard.allowed.contains(&tokens)).then(|| self.group(guard.place, group))
        };
        let cost = |&node: &Node| (self.order[node as usize] == UNSEEN, self.edges[node as usize].len());
        let remedies = self.table.rows[transition].guards.iter().filter_map(mending);
        remedies.min_by_key(cost).expect("a disabled transition has a failing guard")
    }

    /// The enabled transitions of the first strongly connected component that has any. Tarjan's algorithm finishes all
    /// that a component depends on before it, so these are the enabled members of a closed set.
    fn first_enabled_component(&mut self, root: Node, marking: Packed<'_>, enabled: &Bits) -> Vec<usize> {
        let transitions = self.table.rows.len();
        let is_enabled = |node: usize| node < transitions && enabled.contains(node);
        self.see(root);
        let mut open = vec![root as usize];
        let mut path = vec![Frame { node: root, next_edge: 0, lowest: self.order[root as usize] }];
        while let Some(frame) = path.last_mut() {
            let node = frame.node as usize;
            let target = if node >= transitions || is_enabled(node) {
                self.edges[node].get(frame.next_edge).copied()
            } else {
                (frame.next_edge == 0).then(|| self.remedy(node, marking))
            };
            frame.next_edge += 1;
            match target {
                Some(target) if self.order[target as usize] == UNSEEN => {
                    self.see(target);
                    open.push(target as usize);
                    path.push(Frame { node: target, next_edge: 0, lowest: self.order[target as usize] });
                }
                Some(target) => frame.lowest = frame.lowest.min(self.order[target as usize]),
                None => {
                    let lowest = frame.lowest;
                    path.pop();
                    if lowest == self.order[node] {
                        let start = open.partition_point(|&member| self.order[member] < lowest);
                        if open[start..].iter().any(|&member| is_enabled(member)) {
                            return open.drain(start..).filter(|&member| is_enabled(member)).collect();
                        }
                        open.drain(start..).for_each(|member| self.order[member] = FINISHED);
                    } else if let Some(parent) = path.last_mut() {
                        parent.lowest = parent.lowest.min(lowest);
                    }
                }
            }
        }
        unreachable!("the root is enabled, and lies in some component")
    }
}
