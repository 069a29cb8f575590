//! Finds a condition's matches by nested loops over the typed tree.
//!
//! It takes nothing from the normal form but the fields that each pattern listens to, which Drools' recordings pin.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::diag::Span;
use crate::eval::{Compiler, Machine, Operand};
use crate::model::{
    Aggregate, AggregateKind, Argument, Condition, Constraint, Expr, ExprKind, Pattern, PatternSource, Program,
    QueryId, VarId,
};
use crate::pattern::{Element, FieldMask};
use crate::value::{self, Operator, Value};

/// A fact and all that has happened to it.
pub(super) struct Fact {
    pub(super) value: Value,
    pub(super) born: u64,
    pub(super) changes: Vec<(u64, FieldMask)>,
    /// By pattern, how often it has been found to fail the tests on it alone. That ends its matches there for good.
    pub(super) absences: HashMap<Span, u64>,
}

/// A match, or the start of one.
#[derive(Clone, Default)]
pub(super) struct Match {
    pub(super) variables: HashMap<VarId, Value>,
    /// What makes it this match and no other.
    pub(super) identity: Vec<u64>,
    /// Differs whenever the match has heard of a change.
    pub(super) version: Vec<u64>,
    /// Matches that are found together fire in this order.
    pub(super) order: Vec<u64>,
}

impl Match {
    fn extend(&mut self, identity: u64, version: u64, order: u64) {
        self.identity.push(identity);
        self.version.push(version);
        self.order.push(order);
    }
}

/// The expressions and the patterns of the conditions.
#[derive(Default)]
pub(super) struct Expressions<'a> {
    /// By their addresses in the program.
    compiled: HashMap<*const Expr, Operand>,
    patterns: Vec<&'a Pattern>,
}

impl<'a> Expressions<'a> {
    pub(super) fn note_absences(&self, machine: &mut Machine, facts: &mut [Fact]) {
        for fact in facts {
            for pattern in &self.patterns {
                if !value::is_instance(&machine.heap, fact.value, &pattern.ty) {
                    continue;
                }
                let at = Match { variables: [(pattern.this, fact.value)].into(), ..Match::default() };
                let is_other = |expr: &Expr| matches!(expr.kind, ExprKind::Var(variable) if variable != pattern.this);
                let fails = |constraint: &Constraint| {
                    let test = constraint.test().filter(|_| !matches!(constraint, Constraint::Unify { .. }));
                    test.is_some_and(|test| {
                        !test.contains(is_other) && self.get(test, machine, &at) != Value::Bool(true)
                    })
                };
                *fact.absences.entry(pattern.span).or_default() += u64::from(pattern.constraints.iter().any(fails));
            }
        }
    }

    pub(super) fn add(&mut self, compiler: &mut Compiler<'_>, expr: &Expr) {
        self.compiled.insert(expr, compiler.operand(expr));
    }

    pub(super) fn add_condition(&mut self, compiler: &mut Compiler<'_>, condition: &'a Condition) {
        match condition {
            Condition::Pattern(pattern) => {
                self.patterns.push(pattern);
                if let PatternSource::Each(source) | PatternSource::Whole(source) = &pattern.source {
                    self.add(compiler, source);
                }
                for constraint in &pattern.constraints {
                    match constraint {
                        Constraint::Test(expr) | Constraint::Bind(_, expr) => self.add(compiler, expr),
                        Constraint::Field(test) => self.add(compiler, test.expr()),
                        Constraint::Unify { value, test, .. } => {
                            [value, test].into_iter().for_each(|e| self.add(compiler, e))
                        }
                    }
                }
            }
            Condition::And(parts) | Condition::Or(parts) => {
                parts.iter().for_each(|part| self.add_condition(compiler, part))
            }
            Condition::Not(inner, _) | Condition::Exists(inner, _) => self.add_condition(compiler, inner),
            Condition::Eval(test) => self.add(compiler, test),
            Condition::Exit(_) => unreachable!("no named action is generated"),
            Condition::Accumulate { source, aggregates, .. } => {
                self.add_condition(compiler, source);
                aggregates.iter().for_each(|aggregate| self.add(compiler, &aggregate.input));
            }
            Condition::Call { arguments, .. } => {
                for argument in arguments {
                    if let Argument::Value(value) = argument {
                        self.add(compiler, value);
                    }
                }
            }
        }
    }

    pub(super) fn get(&self, expr: &Expr, machine: &mut Machine, at: &Match) -> Value {
        at.variables.iter().for_each(|(&variable, &value)| machine.set_slot(variable, value));
        self.compiled[&std::ptr::from_ref(expr)].get(machine).expect("generated conditions do not fail")
    }
}

/// What the patterns of one branch listen to, by where they are written. Those of queries hear everything.
pub(super) fn listening(elements: &[Element], masks: &mut HashMap<Span, FieldMask>) {
    for element in elements {
        match element {
            Element::Fact(matcher) => drop(masks.insert(matcher.span, matcher.listens.clone())),
            Element::Not(branches) | Element::Exists(branches) => {
                branches.iter().for_each(|inner| listening(inner, masks))
            }
            Element::Accumulate { contributors, .. } => contributors.iter().for_each(|c| listening(&c.elements, masks)),
            _ => {}
        }
    }
}

/// Every way through the condition's `or`s.
pub(super) fn branches(condition: &Condition) -> Vec<Vec<&Condition>> {
    match condition {
        Condition::Or(parts) => parts.iter().flat_map(branches).collect(),
        Condition::And(parts) => parts.iter().fold(vec![vec![]], |heads, part| {
            heads.iter().flat_map(|head| branches(part).into_iter().map(|tail| [head.clone(), tail].concat())).collect()
        }),
        _ => vec![vec![condition]],
    }
}

pub(super) struct Matcher<'a> {
    pub(super) program: &'a Program,
    pub(super) expressions: &'a Expressions<'a>,
    pub(super) listening: &'a HashMap<Span, FieldMask>,
    pub(super) facts: &'a [Fact],
    pub(super) machine: &'a mut Machine,
}

impl Matcher<'_> {
    pub(super) fn branch(&mut self, branch: &[&Condition], start: Match) -> Vec<Match> {
        branch.iter().fold(vec![start], |found, part| found.into_iter().flat_map(|at| self.step(part, at)).collect())
    }

    pub(super) fn any_branch(&mut self, condition: &Condition, start: &Match) -> Vec<Match> {
        let mut found = Vec::new();
        for (index, branch) in (0..).zip(branches(condition)) {
            let mut start = start.clone();
            start.extend(index, 0, index);
            found.extend(self.branch(&branch, start));
        }
        found
    }

    fn get(&mut self, expr: &Expr, at: &Match) -> Value {
        self.expressions.get(expr, self.machine, at)
    }

    fn step(&mut self, condition: &Condition, at: Match) -> Vec<Match> {
        let holds = match condition {
            Condition::Pattern(pattern) => return self.pattern(pattern, &at),
            Condition::Accumulate { source, aggregates, .. } => return self.accumulate(source, aggregates, at),
            Condition::Call { query, arguments, .. } => return self.call(*query, arguments, &at),
            Condition::Eval(test) => self.get(test, &at) == Value::Bool(true),
            Condition::Not(inner, _) => self.any_branch(inner, &at).is_empty(),
            Condition::Exists(inner, _) => !self.any_branch(inner, &at).is_empty(),
            Condition::Exit(_) => unreachable!("no named action is generated"),
            Condition::And(_) | Condition::Or(_) => unreachable!("branches have no `and` and no `or`"),
        };
        if holds { vec![at] } else { Vec::new() }
    }

    fn pattern(&mut self, pattern: &Pattern, at: &Match) -> Vec<Match> {
        let mut found = Vec::new();
        for (value, identity, version, order) in self.candidates(pattern, at) {
            let mut next = at.clone();
            next.variables.insert(pattern.this, value);
            next.extend(identity, version, order);
            if value::is_instance(&self.machine.heap, value, &pattern.ty)
                && pattern.constraints.iter().all(|constraint| self.constrain(constraint, &mut next))
            {
                found.push(next);
            }
        }
        found
    }

    fn candidates(&mut self, pattern: &Pattern, at: &Match) -> Vec<(Value, u64, u64, u64)> {
        match &pattern.source {
            PatternSource::WorkingMemory => {
                let listens = self.listening.get(&pattern.span).cloned().unwrap_or_else(FieldMask::everything);
                let heard = |fact: &Fact| {
                    fact.changes
                        .iter()
                        .rfind(|(_, changed)| changed.meets(&listens))
                        .map_or(fact.born, |change| change.0)
                };
                let identity = |fact: &Fact| digest((fact.born, fact.absences.get(&pattern.span).unwrap_or(&0)));
                self.facts.iter().map(|fact| (fact.value, identity(fact), heard(fact), heard(fact))).collect()
            }
            PatternSource::Whole(source) => vec![(self.get(source, at), 0, 0, 0)],
            PatternSource::Each(source) => {
                let whole = self.get(source, at);
                let items = value::elements(&self.machine.heap, whole).unwrap_or_else(|| vec![whole]);
                let identify = |place: usize| {
                    let repeats = items[..place].iter().filter(|&&earlier| earlier == items[place]).count();
                    digest((value::hash(&self.machine.heap, items[place]), repeats))
                };
                (0..items.len()).map(|place| (items[place], identify(place), 0, place as u64)).collect()
            }
        }
    }

    fn constrain(&mut self, constraint: &Constraint, at: &mut Match) -> bool {
        match constraint {
            Constraint::Test(test) => self.get(test, at) == Value::Bool(true),
            Constraint::Field(test) => self.get(test.expr(), at) == Value::Bool(true),
            Constraint::Unify { parameter, test, .. } if at.variables.contains_key(parameter) => {
                self.get(test, at) == Value::Bool(true)
            }
            Constraint::Bind(variable, value) | Constraint::Unify { parameter: variable, value, .. } => {
                let value = self.get(value, at);
                at.variables.insert(*variable, value);
                true
            }
        }
    }

    fn accumulate(&mut self, source: &Condition, aggregates: &[Aggregate], mut at: Match) -> Vec<Match> {
        let sources = self.any_branch(source, &at);
        for aggregate in aggregates {
            let inputs: Vec<_> = sources.iter().map(|source| self.get(&aggregate.input, source)).collect();
            let result = self.aggregate(aggregate, inputs);
            if result == Value::Null && aggregates.len() == 1 {
                return Vec::new();
            }
            at.variables.insert(aggregate.result, result);
        }
        let mut versions: Vec<_> = sources.iter().map(|source| (&source.identity, &source.version)).collect();
        versions.sort();
        at.extend(0, digest(versions), 0);
        vec![at]
    }

    fn aggregate(&mut self, aggregate: &Aggregate, inputs: Vec<Value>) -> Value {
        let heap = &mut self.machine.heap;
        let present: Vec<_> = inputs.iter().copied().filter(|&input| input != Value::Null).collect();
        let order = |a: &&Value, b: &&Value| value::order(heap, **a, **b).expect("generated inputs have an order");
        match aggregate.kind {
            AggregateKind::Count => Value::Long(inputs.len() as i64),
            AggregateKind::Min => present.iter().min_by(order).copied().unwrap_or_default(),
            AggregateKind::Max => present.iter().max_by(order).copied().unwrap_or_default(),
            AggregateKind::CollectList => value::new_list(heap, inputs),
            AggregateKind::CollectSet => value::new_set(heap, inputs),
            AggregateKind::Journal | AggregateKind::Pull => unreachable!("no inline code and no `?` is generated"),
            AggregateKind::Average if present.is_empty() => Value::Null,
            AggregateKind::Average => {
                Value::Double(present.iter().filter_map(|v| v.real()).sum::<f64>() / present.len() as f64)
            }
            AggregateKind::Sum => {
                let zero = value::convert(heap, Value::Int(0), &aggregate.input.ty).expect("a sum is of numbers");
                present
                    .iter()
                    .fold(zero, |sum, &input| value::arithmetic(heap, Operator::Add, sum, input).expect("a sum"))
            }
        }
    }

    fn call(&mut self, query: QueryId, arguments: &[Argument], at: &Match) -> Vec<Match> {
        let mut start = Match { variables: HashMap::new(), ..at.clone() };
        for (parameter, argument) in (0..).map(VarId).zip(arguments) {
            let given = match argument {
                Argument::Value(value) => Some(self.get(value, at)),
                Argument::Variable(variable) => at.variables.get(variable).copied(),
            };
            start.variables.extend(given.map(|value| (parameter, value)));
        }
        let mut answers = self.any_branch(&self.program.queries[query.0 as usize].condition, &start);
        for answer in &mut answers {
            let inner = std::mem::replace(&mut answer.variables, at.variables.clone());
            for (parameter, argument) in (0..).map(VarId).zip(arguments) {
                if let Argument::Variable(variable) = argument {
                    answer.variables.entry(*variable).or_insert(inner[&parameter]);
                }
            }
        }
        answers
    }
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
