//! Random nets and formulas, with the firing rule and the logic written out plainly, apart from the library's.

use std::collections::HashMap;

use fastrand::Rng;
use verete::net::{ArcKind, Marking, Net};

pub type Tokens = Vec<u32>;

#[derive(Debug)]
pub struct PlainNet {
    pub initial: Tokens,
    capacities: Vec<u32>,
    pub transitions: Vec<Vec<(ArcKind, usize, u32)>>,
}

/// The reachable markings in breadth-first order, each with its depth and its edges as (transition, target).
pub struct Graph {
    pub markings: Vec<Tokens>,
    pub depths: Vec<usize>,
    pub edges: Vec<Vec<(usize, usize)>>,
}

impl PlainNet {
    /// Mostly local arcs, so that there is concurrency for a reduction to find; now and then any kind of arc.
    pub fn random(rng: &mut Rng) -> Self {
        let places = rng.usize(2..10);
        let initial: Tokens = (0..places).map(|_| [0, 0, 1, 1, 1, 2, 3][rng.usize(..7)]).collect();
        let capacities =
            initial.iter().map(|&tokens| if rng.u8(..5) == 0 { tokens + rng.u32(..3) } else { 0 }).collect();
        let transition = |_| {
            let from = rng.usize(..places);
            let to = if rng.bool() { (from ^ 1) % places } else { rng.usize(..places) };
            let mut arcs = vec![(ArcKind::Input, from, 1), (ArcKind::Output, to, 1)];
            arcs.retain(|_| rng.u8(..12) > 0);
            for _ in 0..[0, 0, 1, 1, 2, 3][rng.usize(..6)] {
                let kind = [ArcKind::Input, ArcKind::Output, ArcKind::Test, ArcKind::Inhibitor][rng.usize(..4)];
                arcs.push((kind, rng.usize(..places), [1, 1, 2, 3][rng.usize(..4)]));
            }
            arcs
        };
        let count = 2 + places * 3 / 4;
        Self { initial, capacities, transitions: (0..count).map(transition).collect() }
    }

    pub fn build(&self) -> Net {
        let mut net = Net::builder("random");
        for (place, (&tokens, &capacity)) in self.initial.iter().zip(&self.capacities).enumerate() {
            net = net.place(format!("p{place}"), tokens).capacity(format!("p{place}"), capacity);
        }
        for (transition, arcs) in self.transitions.iter().enumerate() {
            net = net.transition(format!("t{transition}"), &[], &[]);
            for &(kind, place, weight) in arcs {
                net = net.arc(kind, &format!("p{place}"), &format!("t{transition}"), weight);
            }
        }
        net.build().unwrap()
    }

    /// The marking after a transition, if it is enabled.
    pub fn fire(&self, before: &Tokens, transition: usize) -> Option<Tokens> {
        let (mut left, mut added) = (before.clone(), vec![0; before.len()]);
        for &(kind, place, weight) in &self.transitions[transition] {
            match kind {
                ArcKind::Input => left[place] = left[place].checked_sub(weight)?,
                ArcKind::Output => added[place] += weight,
                ArcKind::Test if before[place] >= weight => {}
                ArcKind::Inhibitor if before[place] < weight => {}
                _ => return None,
            }
        }
        let after: Tokens = left.iter().zip(added).map(|(left, added)| left + added).collect();
        after.iter().zip(&self.capacities).all(|(&tokens, &most)| most == 0 || tokens <= most).then_some(after)
    }

    pub fn enabled(&self, tokens: &Tokens) -> Vec<String> {
        let enabled = (0..self.transitions.len()).filter(|&transition| self.fire(tokens, transition).is_some());
        enabled.map(|transition| format!("t{transition}")).collect()
    }

    pub fn play<'a>(&self, from: &Tokens, ids: impl IntoIterator<Item = &'a str>) -> Option<Tokens> {
        ids.into_iter().try_fold(from.clone(), |tokens, id| self.fire(&tokens, id[1..].parse().unwrap()))
    }

    pub fn tokens(&self, marking: &Marking) -> Tokens {
        (0..self.initial.len()).map(|place| marking.tokens(&format!("p{place}"))).collect()
    }

    /// `None` if there are more markings than `most`.
    pub fn graph(&self, most: usize) -> Option<Graph> {
        let mut graph = Graph { markings: vec![self.initial.clone()], depths: vec![0], edges: Vec::new() };
        let mut numbers = HashMap::from([(self.initial.clone(), 0)]);
        while let Some(tokens) = graph.markings.get(graph.edges.len()).cloned() {
            let depth = graph.depths[graph.edges.len()] + 1;
            let mut edges = Vec::new();
            for transition in 0..self.transitions.len() {
                let Some(after) = self.fire(&tokens, transition) else { continue };
                let target = *numbers.entry(after.clone()).or_insert(graph.markings.len());
                if target == graph.markings.len() {
                    graph.markings.push(after);
                    graph.depths.push(depth);
                }
                edges.push((transition, target));
            }
            graph.edges.push(edges);
            if graph.markings.len() > most {
                return None;
            }
        }
        Some(graph)
    }
}

/// Seeds with their nets, for the first so many that have between 4 and 300 markings.
pub fn bounded_nets(count: usize) -> impl Iterator<Item = (u64, Rng, PlainNet, Graph)> {
    let net = |seed| {
        let mut rng = Rng::with_seed(seed);
        let plain = PlainNet::random(&mut rng);
        plain.graph(300).filter(|graph| graph.markings.len() >= 4).map(|graph| (seed, rng, plain, graph))
    };
    let scale: usize = std::env::var("VERETE_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap());
    (0..).filter_map(net).take(count * scale)
}

impl Graph {
    /// Whether a transition can still fire after each marking.
    pub fn is_live(&self, transition: usize) -> bool {
        let mut can = vec![false; self.edges.len()];
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for state in (0..can.len()).rev() {
                let leads_there = self.edges[state].iter().any(|&(by, to)| by == transition || can[to]);
                grew |= leads_there != std::mem::replace(&mut can[state], leads_there);
            }
        }
        can.into_iter().all(|can| can)
    }

    /// A random run up to its first repeated marking, and the position to which it then returns.
    pub fn random_lasso(&self, rng: &mut Rng) -> (Vec<usize>, usize) {
        let mut states = vec![0];
        loop {
            let here = states[states.len() - 1];
            let next = rng.choice(&self.edges[here]).map_or(here, |&(_, target)| target);
            match states.iter().position(|&state| state == next) {
                Some(again) if next == here || rng.bool() => return (states, again),
                _ => states.push(next),
            }
        }
    }
}

#[derive(Debug)]
pub enum Logic {
    AtMost(usize, Option<usize>, u32),
    Fireable(usize),
    Unary(&'static str, Box<Logic>),
    Binary(Box<Logic>, &'static str, Box<Logic>),
}

impl Logic {
    pub fn random(rng: &mut Rng, net: &PlainNet, operators: &[&'static str], depth: u32) -> Self {
        let places = ..net.initial.len();
        if depth == 0 || rng.u8(..8) == 0 {
            return match rng.u8(..4) {
                0 => Self::Fireable(rng.usize(..net.transitions.len())),
                kind => Self::AtMost(rng.usize(places), (kind == 1).then(|| rng.usize(places)), rng.u32(..3)),
            };
        }
        let operator = operators[rng.usize(..operators.len())];
        let mut operand = || Box::new(Self::random(rng, net, operators, depth - 1));
        match operator {
            "!" | "G" | "F" | "X" => Self::Unary(operator, operand()),
            _ => Self::Binary(operand(), operator, operand()),
        }
    }

    pub fn text(&self) -> String {
        match self {
            Self::AtMost(place, None, most) => format!("p{place} <= {most}"),
            Self::AtMost(place, Some(other), most) => format!("p{place} <= p{other} + {most}"),
            Self::Fireable(transition) => format!("fireable(t{transition})"),
            Self::Unary(operator, inner) => format!("{operator} ({})", inner.text()),
            Self::Binary(left, operator, right) => format!("({}) {operator} ({})", left.text(), right.text()),
        }
    }

    /// The truth at a position of a run that goes on at `again` after its last marking.
    pub fn holds(&self, net: &PlainNet, run: &[&Tokens], again: usize, at: usize) -> bool {
        let holds = |formula: &Self, at: usize| formula.holds(net, run, again, at);
        let mut future = (at..run.len()).chain(again..run.len());
        match self {
            Self::AtMost(place, other, most) => run[at][*place] <= other.map_or(0, |other| run[at][other]) + most,
            Self::Fireable(transition) => net.fire(run[at], *transition).is_some(),
            Self::Unary("!", inner) => !holds(inner, at),
            Self::Unary("G", inner) => future.all(|at| holds(inner, at)),
            Self::Unary("F", inner) => future.any(|at| holds(inner, at)),
            Self::Unary(_, inner) => holds(inner, future.nth(1).unwrap()),
            Self::Binary(left, "&&", right) => holds(left, at) && holds(right, at),
            Self::Binary(left, "||", right) => holds(left, at) || holds(right, at),
            Self::Binary(left, "->", right) => !holds(left, at) || holds(right, at),
            Self::Binary(left, "<->", right) => holds(left, at) == holds(right, at),
            Self::Binary(left, "R", right) => {
                future.find(|&at| holds(left, at) || !holds(right, at)).is_none_or(|at| holds(right, at))
            }
            Self::Binary(left, until, right) => {
                future.find(|&at| holds(right, at) || !holds(left, at)).map_or(*until == "W", |at| holds(right, at))
            }
        }
    }
}
