//! Formulas as clauses for batsat, with the simplex as the theory that judges its choices.

use std::collections::BTreeMap;

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, Theory, TheoryArg, lbool};
use foldhash::{HashMap, HashSet};

use super::problem::{Node, NodeId};
use super::simplex::{Bound, Failure, Fuel, Point, Side, Simplex};
use super::{Answer, Claim, Formula, Model, Problem, Rational, Unknown};

/// What a learnt clause costs, in steps. One step is about one multiplication in the simplex.
const STEPS_PER_CLAUSE: usize = 20;

/// The clauses of all that has been asked of one problem, and what was learnt from them.
pub(super) struct Search {
    sat: batsat::Solver<Fuel>,
    arithmetic: Arithmetic,
    literals: HashMap<NodeId, Lit>,
    numbers: HashSet<NodeId>,
    flags: Vec<(NodeId, Lit)>,
    /// The literals that bound each column from above, tightest first.
    ladders: BTreeMap<(usize, Point), Lit>,
    /// How many of the problem's assertions have become clauses.
    asserted: usize,
    clause: Vec<Lit>,
}

impl Search {
    pub(super) fn new() -> Self {
        let fuel = Fuel::default();
        let mut sat = batsat::Solver::new(SolverOpts::default(), fuel.clone());
        let truth = Lit::new(sat.new_var_default(), true);
        sat.add_clause_reuse(&mut vec![truth]);
        let simplex = Simplex::new(fuel);
        Self {
            sat,
            arithmetic: Arithmetic { simplex, atoms: vec![], truth, seen: 0, levels: vec![], gave_up: false },
            literals: HashMap::from_iter([(Formula::TRUE.node(), truth)]),
            numbers: HashSet::default(),
            flags: Vec::new(),
            ladders: BTreeMap::new(),
            asserted: 0,
            clause: Vec::new(),
        }
    }

    pub(super) fn check(&mut self, problem: &Problem, claims: &[Claim], steps: u64) -> Answer {
        let fresh = &problem.assertions[std::mem::replace(&mut self.asserted, problem.assertions.len())..];
        self.encode(problem, fresh.iter().chain(claims).map(|&claim| problem.formula(claim).node()).collect());
        for &assertion in fresh {
            self.add_clause([self.literal(problem.formula(assertion))]);
        }
        let assumed: Vec<Lit> = claims.iter().map(|&claim| self.literal(problem.formula(claim))).collect();

        self.arithmetic.gave_up = false;
        self.arithmetic.simplex.fuel.fill(steps);
        let verdict = self.sat.solve_limited_preserving_trail_th(&mut self.arithmetic, &assumed);
        let answer = if verdict == lbool::FALSE {
            // Of claims with one formula, only the first is blamed.
            let mut blamed: HashSet<Lit> = self.sat.unsat_core().iter().map(|&literal| !literal).collect();
            let core = claims.iter().zip(&assumed).filter(|(_, literal)| blamed.remove(literal));
            Answer::Unsat(core.map(|(&claim, _)| claim).collect())
        } else if verdict == lbool::TRUE && !self.arithmetic.gave_up {
            Answer::Sat(self.model())
        } else {
            Answer::Unknown(Unknown::Budget)
        };
        self.sat.pop_model(&mut self.arithmetic);
        answer
    }

    fn model(&self) -> Model {
        let mut model = Model::default();
        for &(flag, _) in self.flags.iter().filter(|&&(_, literal)| self.sat.value_lit(literal) == lbool::TRUE) {
            model.set(flag, Rational::ONE);
        }
        self.arithmetic.simplex.values().for_each(|(variable, value)| model.set(variable, value));
        model
    }

    fn literal(&self, formula: Formula) -> Lit {
        let literal = self.literals[&formula.node()];
        if formula.is_negated() { !literal } else { literal }
    }

    fn add_clause(&mut self, literals: impl IntoIterator<Item = Lit>) {
        self.clause.clear();
        self.clause.extend(literals);
        self.sat.add_clause_reuse(&mut self.clause);
    }

    /// Gives each formula under the roots a literal that is true exactly when it is.
    fn encode(&mut self, problem: &Problem, mut roots: Vec<NodeId>) {
        let mut definitions = Vec::new();
        while !roots.is_empty() {
            let known = |id| self.literals.contains_key(&id) || self.numbers.contains(&id);
            for id in problem.cone(std::mem::take(&mut roots), known) {
                if let Some(literal) = self.encode_node(problem, id) {
                    self.literals.insert(id, literal);
                } else {
                    self.numbers.insert(id);
                    definitions.extend(problem.definition(id));
                    roots.extend(problem.definition(id).map(Formula::node));
                }
            }
        }
        for definition in definitions {
            self.add_clause([self.literal(definition)]);
        }
    }

    fn encode_node(&mut self, problem: &Problem, id: NodeId) -> Option<Lit> {
        Some(match problem.node(id) {
            Node::Flag(_) => {
                let literal = Lit::new(self.sat.new_var_default(), true);
                self.flags.push((id, literal));
                literal
            }
            Node::AtMost { subject, limit, strict } => {
                let column = self.arithmetic.simplex.column(problem, *subject);
                self.encode_bound(column, limit, *strict)
            }
            node => {
                let parts: Vec<Lit> = node.conjuncts()?.iter().map(|&part| self.literal(part)).collect();
                let all = Lit::new(self.sat.new_var_default(), true);
                parts.iter().for_each(|&part| self.add_clause([!all, part]));
                self.add_clause(parts.iter().map(|&part| !part).chain([all]));
                all
            }
        })
    }

    /// Clauses tie a bound to its neighbours on the same column, so that most questions never reach a pivot.
    fn encode_bound(&mut self, column: usize, limit: &Rational, strict: bool) -> Lit {
        let bounds = [false, true].map(|holds| self.arithmetic.simplex.bound_for(column, limit, strict, holds));
        let rung = (column, bounds[1].1.clone());
        // Guessing that the column is zero keeps models small.
        let variable = self.sat.new_var(lbool::new(rung.1 >= Point::default()), true);
        let literal = Lit::new(variable, true);
        let on_column = |(other, &literal): (&(usize, Point), &Lit)| (other.0 == column).then_some(literal);
        if let Some(tighter) = self.ladders.range(..&rung).next_back().and_then(on_column) {
            self.add_clause([!tighter, literal]);
        }
        if let Some(looser) = self.ladders.range(&rung..).next().and_then(on_column) {
            self.add_clause([!literal, looser]);
        }
        self.ladders.insert(rung, literal);
        self.arithmetic.atoms.resize_with(variable.idx() as usize, || None);
        self.arithmetic.atoms.push(Some(Atom { column, bounds }));
        literal
    }
}

impl Callbacks for Fuel {
    fn on_new_clause(&mut self, _: &[Lit], _: ClauseKind) {
        self.burn(STEPS_PER_CLAUSE);
    }

    fn stop(&self) -> bool {
        self.is_empty()
    }
}

struct Atom {
    column: usize,
    /// What it means when false, and when true.
    bounds: [(Side, Point); 2],
}

struct Arithmetic {
    simplex: Simplex<Lit>,
    /// Indexed by batsat's variables.
    atoms: Vec<Option<Atom>>,
    truth: Lit,
    /// How much of batsat's trail has become bounds.
    seen: usize,
    /// `seen` and the simplex's mark, at the start of each decision level.
    levels: Vec<(usize, usize)>,
    gave_up: bool,
}

impl Arithmetic {
    fn follow(&mut self, trail: &[Lit]) -> Result<(), Failure<Lit>> {
        while let Some(&literal) = trail.get(self.seen) {
            if let Some(Some(atom)) = self.atoms.get(literal.var().idx() as usize) {
                let (side, at) = atom.bounds[usize::from(literal.sign())].clone();
                self.simplex.restrict(atom.column, side, Bound { at, reason: Some(literal) })?;
            }
            self.seen += 1;
        }
        self.simplex.check()
    }

    fn report(&mut self, outcome: Result<(), Failure<Lit>>, search: &mut TheoryArg<'_>) {
        match outcome {
            Ok(()) => {}
            Err(Failure::GaveUp) => self.gave_up = true,
            Err(Failure::Conflict(reasons)) => {
                // batsat mishandles a conflict of one literal that is already settled, so each gets a second.
                let clause: Vec<Lit> = reasons.into_iter().chain([self.truth]).map(|reason| !reason).collect();
                search.raise_conflict(&clause, false);
            }
        }
    }
}

impl Theory for Arithmetic {
    fn partial_check(&mut self, search: &mut TheoryArg<'_>) {
        let outcome = self.follow(search.model());
        self.report(outcome, search);
    }

    fn final_check(&mut self, search: &mut TheoryArg<'_>) {
        let outcome = self.follow(search.model()).and_then(|()| self.simplex.check_integers());
        self.report(outcome, search);
    }

    fn create_level(&mut self) {
        self.levels.push((self.seen, self.simplex.mark()));
    }

    fn pop_levels(&mut self, count: usize) {
        if let Some((seen, mark)) = self.levels.drain(self.levels.len() - count..).next() {
            self.seen = seen;
            self.simplex.undo(mark);
        }
    }

    fn n_levels(&self) -> usize {
        self.levels.len()
    }

    fn explain_propagation(&mut self, _: Lit) -> &[Lit] {
        unreachable!("the theory raises conflicts and propagates nothing")
    }
}
