//! Rules as formulas, and the one place where questions about them are put to the solver.
//!
//! Each question gets the axioms of the vocabulary that its claims need, and is paid for from one allowance of work.

use std::fmt::{self, Display};

use foldhash::{HashMap, HashSet};

use crate::sbvr::read::Document;
use crate::sbvr::rule::{Clause, Relation, Rule, Statement, Test};
use crate::sbvr::variables::{Meaning, Sort, VariableId};
use crate::solve::{self, Answer, Claim, Formula, Model, Problem, Rational, Solver, Term, Unknown};

/// The work that one policy may take, in comparisons of two rules' ranges. A claim in a question costs ten.
const ALLOWANCE: usize = 300_000_000;
const COST_OF_CLAIM: usize = 10;

/// Why a question has no answer.
#[derive(Clone, Debug)]
pub(super) enum Stop {
    Solver(Unknown),
    Allowance,
    TooManySets,
}

impl Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Solver(reason) => reason.fmt(f),
            Self::Allowance => f.write_str("the limit on work for the whole policy was reached"),
            Self::TooManySets => {
                f.write_str("too many sets of rules had to be tried; resolve the other findings first")
            }
        }
    }
}

pub(super) type Decided<T = ()> = Result<T, Stop>;

/// The claims that questions make about one rule.
#[derive(Clone, Copy)]
pub(super) struct Parts {
    pub(super) whole: Claim,
    pub(super) premise: Claim,
    pub(super) conclusion: Claim,
    /// The conclusion fails.
    pub(super) denial: Claim,
}

enum Slot {
    Flag(Formula),
    Number(Term),
}

pub(super) struct Logic<'a> {
    pub(super) document: &'a Document,
    pub(super) problem: Problem,
    pub(super) solver: Solver,
    /// By rule. Those of a rule with an obstacle mean nothing.
    pub(super) parts: Vec<Parts>,
    /// By rule, its variables and all that they imply.
    pub(super) scopes: Vec<Vec<VariableId>>,
    /// By variable.
    slots: Vec<Slot>,
    /// By variable, what ties it to those that it implies.
    axioms: Vec<Vec<Claim>>,
    needs: HashMap<Claim, Vec<Claim>>,
    /// The claims that the solver has clauses for.
    loaded: HashSet<Claim>,
    spent: usize,
}

impl<'a> Logic<'a> {
    pub(super) fn new(document: &'a Document, options: &solve::Options) -> Self {
        let mut problem = Problem::default();
        let slot = |(id, _)| declare(&mut problem, document, id, options.export);
        let slots = document.variables.iter().map(slot).collect();
        let (parts, scopes, axioms, needs, loaded) = Default::default();
        let solver = Solver::new(options.clone());
        let mut logic = Self { document, problem, solver, parts, scopes, slots, axioms, needs, loaded, spent: 0 };
        for (id, variable) in document.variables.iter() {
            let axioms = variable.implies.iter().map(|&implied| logic.axiom(id, implied)).collect();
            logic.axioms.push(axioms);
        }
        document.rules.iter().for_each(|rule| logic.add(rule));
        logic
    }

    fn axiom(&mut self, from: VariableId, to: VariableId) -> Claim {
        let (narrow, wide) = (&self.document.variables[from].label, &self.document.variables[to].label);
        let formula = if let (Slot::Number(part), Slot::Number(all)) = (&self.slots[from.0], &self.slots[to.0]) {
            self.problem.le(part, all)
        } else {
            let [from, to] = [from, to].map(|variable| self.clause(&Clause::flag(variable, true)));
            self.problem.implies(from, to)
        };
        self.problem.claim(format!("vocabulary: {narrow} implies {wide}"), formula)
    }

    fn add(&mut self, rule: &Rule) {
        let mut premise: Vec<Formula> =
            rule.subjects.iter().chain(&rule.restrictions).map(|part| self.clause(part)).collect();
        premise.push(self.test(&rule.condition));
        let (premise, conclusion) = (self.problem.and(premise), self.test(&rule.conclusion).signed(!rule.prohibits));
        let whole = self.problem.implies(premise, conclusion);
        let (name, scope) = (&rule.name, self.document.variables.closure(rule.variables()));
        let parts = Parts {
            whole: self.claim(name.clone(), whole, &scope),
            premise: self.claim(format!("premise of {name}"), premise, &scope),
            conclusion: self.claim(format!("conclusion of {name}"), conclusion, &scope),
            denial: self.claim(format!("denied conclusion of {name}"), !conclusion, &scope),
        };
        self.parts.push(parts);
        self.scopes.push(scope);
    }

    fn test(&mut self, test: &Test) -> Formula {
        let mut branches = Vec::new();
        for branch in &test.0 {
            let clauses: Vec<Formula> = branch.iter().map(|clause| self.clause(clause)).collect();
            branches.push(self.problem.and(clauses));
        }
        self.problem.or(branches)
    }

    pub(super) fn clause(&mut self, clause: &Clause) -> Formula {
        let formula = match &clause.statement {
            &Statement::Within { variable, least, most } => match (&self.slots[variable.0], most) {
                (&Slot::Flag(flag), _) => flag,
                (Slot::Number(number), None) => self.problem.ge(number, least),
                (Slot::Number(number), Some(most)) if most == least => self.problem.eq(number, least),
                (Slot::Number(number), Some(most)) => {
                    let sides = [self.problem.ge(number, least), self.problem.le(number, most)];
                    self.problem.and(sides)
                }
            },
            Statement::Compare { difference, relation } => {
                let linear = difference.linear().unwrap_or_default();
                let add = |sum, (variable, factor): (VariableId, Rational)| match &self.slots[variable.0] {
                    Slot::Number(number) => number * factor + sum,
                    Slot::Flag(_) => unreachable!("the reader lets only numbers into a sum"),
                };
                let sum = linear.parts.into_iter().fold(Term::from(linear.constant), add);
                match relation {
                    Relation::Less => self.problem.lt(sum, 0),
                    Relation::AtMost => self.problem.le(sum, 0),
                    Relation::Equal => self.problem.eq(sum, 0),
                }
            }
        };
        formula.signed(clause.holds)
    }

    /// Names a formula whose variables, with all that they imply, are among those of `scope`.
    pub(super) fn claim(&mut self, name: String, formula: Formula, scope: &[VariableId]) -> Claim {
        let claim = self.problem.claim(name, formula);
        let needs: Vec<Claim> = scope.iter().flat_map(|variable| &self.axioms[variable.0]).copied().collect();
        if !needs.is_empty() {
            self.needs.insert(claim, needs);
        }
        claim
    }

    /// A variable's value in a model; a Boolean is 0 or 1.
    pub(super) fn value(&self, model: &Model, variable: VariableId) -> Rational {
        match &self.slots[variable.0] {
            &Slot::Flag(flag) => i64::from(model.holds(&self.problem, flag)).into(),
            Slot::Number(number) => model.value(&self.problem, number),
        }
    }

    pub(super) fn name(&self, rule: usize) -> &'a str {
        &self.document.rules[rule].name
    }

    pub(super) fn wholes(&self, rules: &[usize]) -> Vec<Claim> {
        rules.iter().map(|&rule| self.parts[rule].whole).collect()
    }

    pub(super) fn spend(&mut self, work: usize) -> Decided {
        self.spent = self.spent.saturating_add(work);
        if self.spent > ALLOWANCE { Err(Stop::Allowance) } else { Ok(()) }
    }

    /// A model of the assumptions and the rules, or else rules that are enough to refute the assumptions.
    pub(super) fn ask(
        &mut self,
        title: impl Display,
        assumed: &[Claim],
        rules: &[usize],
    ) -> Decided<Result<Model, Vec<usize>>> {
        let claims = [self.prepare(assumed, rules)?, self.wholes(rules)].concat();
        match self.solver.check(&mut self.problem, title, &claims) {
            Answer::Sat(model) => Ok(Ok(model)),
            Answer::Unsat(core) => Ok(Err(self.among(rules, &core))),
            Answer::Unknown(reason) => Err(Stop::Solver(reason)),
        }
    }

    pub(super) fn is_possible(&mut self, title: impl Display, assumed: &[Claim], rules: &[usize]) -> Decided<bool> {
        Ok(self.ask(title, assumed, rules)?.is_ok())
    }

    /// A minimal set of the rules that refutes the assumptions, if all together do.
    pub(super) fn refute(
        &mut self,
        title: impl Display,
        assumed: &[Claim],
        rules: &[usize],
    ) -> Decided<Option<Vec<usize>>> {
        let needed = self.refute_with(title, assumed, &self.wholes(rules))?;
        Ok(needed.map(|needed| self.among(rules, &needed)))
    }

    /// The same for any claims.
    pub(super) fn refute_with(
        &mut self,
        title: impl Display,
        assumed: &[Claim],
        claims: &[Claim],
    ) -> Decided<Option<Vec<Claim>>> {
        let kept = [self.axioms_for(&[assumed, claims].concat())?, assumed.to_vec()].concat();
        match self.solver.check(&mut self.problem, &title, &[&kept, claims].concat()) {
            Answer::Sat(_) => Ok(None),
            Answer::Unsat(core) => {
                self.spend(core.len().saturating_mul(kept.len() + core.len()).saturating_mul(COST_OF_CLAIM))?;
                self.solver.minimise(&mut self.problem, title, &kept, &core).map(Some).map_err(Stop::Solver)
            }
            Answer::Unknown(reason) => Err(Stop::Solver(reason)),
        }
    }

    /// A model of the assumptions that is fit to show.
    pub(super) fn witness(&mut self, title: impl Display, assumed: &[Claim]) -> Decided<Option<Model>> {
        let claims = self.prepare(assumed, &[])?;
        match self.solver.witness(&mut self.problem, title, &claims) {
            Answer::Sat(model) => Ok(Some(model)),
            Answer::Unsat(_) => Ok(None),
            Answer::Unknown(reason) => Err(Stop::Solver(reason)),
        }
    }

    fn among(&self, rules: &[usize], claims: &[Claim]) -> Vec<usize> {
        let claims: HashSet<Claim> = claims.iter().copied().collect();
        rules.iter().copied().filter(|&rule| claims.contains(&self.parts[rule].whole)).collect()
    }

    /// All claims of a question but its rules.
    fn prepare(&mut self, assumed: &[Claim], rules: &[usize]) -> Decided<Vec<Claim>> {
        Ok([self.axioms_for(&[assumed, &self.wholes(rules)].concat())?, assumed.to_vec()].concat())
    }

    /// Also pays for the question, and clears the solver if most of what it holds is no part of it.
    fn axioms_for(&mut self, claims: &[Claim]) -> Decided<Vec<Claim>> {
        let mut axioms: Vec<Claim> =
            claims.iter().filter_map(|claim| self.needs.get(claim)).flatten().copied().collect();
        axioms.sort_unstable();
        axioms.dedup();
        self.spend((10 + claims.len() + axioms.len()) * COST_OF_CLAIM)?;
        if self.loaded.len() > 2 * claims.len() + 8 {
            self.problem.reset();
            self.loaded = HashSet::default();
        }
        self.loaded.extend(claims);
        Ok(axioms)
    }
}

fn declare(problem: &mut Problem, document: &Document, id: VariableId, with_legend: bool) -> Slot {
    const LONGEST_LEGEND: usize = 12;
    let (variable, vocabulary) = (&document.variables[id], &document.vocabulary);
    let label = variable.label.as_str();
    match (variable.sort, document.variables.meaning(id)) {
        (Sort::Thing | Sort::Flag, _) => Slot::Flag(problem.boolean(label)),
        (Sort::Name, Meaning::Value { term, .. }) if with_legend => {
            let names = (1..).zip(&vocabulary.names).filter(|(_, name)| vocabulary.can_take(term, name));
            let legend: Vec<_> =
                names.take(LONGEST_LEGEND).map(|(number, name)| format!("{number} = {}", name.text)).collect();
            Slot::Number(problem.integer(format!("{label} ({})", legend.join(", ")), 0..))
        }
        (Sort::Count | Sort::Name, _) => Slot::Number(problem.integer(label, 0..)),
        (Sort::Integer, _) => Slot::Number(problem.integer(label, ..)),
        (Sort::Decimal, _) => Slot::Number(problem.real(label)),
    }
}
