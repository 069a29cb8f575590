//! Finding where each branch of a rule stops, and which facts come nearest to getting through.

use super::quote;
use super::trial::{Bindings, Question, Questions, Trial};
use super::why_not::{FailedTest, NearMiss, Obstacle, ObstacleKind};
use crate::diag::{Sources, Span};
use crate::model::{Condition, Constraint, Expr, ExprKind, Pattern, PatternSource, Rule};
use crate::pattern::branches;
use crate::runtime::{Engine, RunError};
use crate::value::{self, Record, Value, sketch, sketch_fact};

/// Of a rule with more ways through its `or`s, only these are explained.
const MOST_BRANCHES: usize = 16;
const MOST_NEAREST: usize = 3;
/// The most pairs of a partial match and a fact that are tried, unless there are more facts than that.
const MOST_PAIRS: usize = 100_000;

/// One condition of a branch.
struct Stage<'a> {
    condition: &'a Condition,
    /// The branch, up to and with this condition.
    through: Question,
    /// For a `not`, the branch up to it, and then what it forbids.
    forbidden: Option<Question>,
}

/// The first condition of each branch that nothing gets through. There is none if the rule has a match.
pub(super) fn obstacles(engine: &Engine, rule: &Rule) -> Result<Vec<Obstacle>, RunError> {
    let mut questions = Questions::new(engine, rule);
    let whole = questions.condition(&[&rule.condition]);
    let branches = branches(&rule.condition).unwrap_or_default();
    let branches: Vec<_> = branches.iter().take(MOST_BRANCHES).map(|branch| stages(&mut questions, branch)).collect();
    let mut search = Search { trial: questions.into_trial()?, sources: &engine.network.sources, rule };
    let mut obstacles = Vec::new();
    if search.trial.matches(whole)?.is_empty() {
        for branch in &branches {
            obstacles.extend(search.obstacle(branch)?.filter(|obstacle| !obstacles.contains(obstacle)));
        }
    }
    Ok(obstacles)
}

fn stages<'a>(questions: &mut Questions<'a>, branch: &[&'a Condition]) -> Vec<Stage<'a>> {
    let stage = |(place, &condition): (usize, &&'a Condition)| {
        // A computed `enabled` is such a test.
        let condition = match condition {
            Condition::Exists(test, _) if matches!(**test, Condition::Eval(_)) => test,
            _ => condition,
        };
        let mut tests = Vec::new();
        if let Some(pattern) = wanted_pattern(condition) {
            if let PatternSource::Each(source) | PatternSource::Whole(source) = &pattern.source {
                questions.expression(source);
            }
            for constraint in &pattern.constraints {
                match constraint {
                    Constraint::Bind(_, value) => questions.expression(value),
                    _ => tests.extend(constraint.test()),
                }
            }
        } else if let Condition::Eval(test) = condition {
            tests.push(test);
        }
        for test in tests {
            readings(test).into_iter().chain([test]).for_each(|expr| questions.expression(expr));
            if let ExprKind::Compare(..) = test.kind {
                test.operands(&mut |side| questions.expression(side));
            }
        }
        let forbidden = match condition {
            Condition::Not(inner, _) => Some(questions.condition(&[&branch[..place], &[&**inner]].concat())),
            _ => None,
        };
        Stage { condition, through: questions.condition(&branch[..=place]), forbidden }
    };
    branch.iter().enumerate().map(stage).collect()
}

/// The one pattern that a condition needs a fact for.
fn wanted_pattern(condition: &Condition) -> Option<&Pattern> {
    match condition {
        Condition::Pattern(pattern) => Some(pattern),
        Condition::Exists(inner, _) => wanted_pattern(inner),
        Condition::And(parts) if parts.len() == 1 => wanted_pattern(&parts[0]),
        _ => None,
    }
}

/// The parts of a test whose values tell why it fails.
fn readings(test: &Expr) -> Vec<&Expr> {
    let reads = |expr: &Expr| matches!(expr.kind, ExprKind::Var(_) | ExprKind::Global(_));
    let (mut found, mut parts) = (Vec::new(), vec![test]);
    while let Some(part) = parts.pop() {
        match &part.kind {
            ExprKind::Compare(_, left, right) => {
                found.extend([&**right, left].into_iter().filter(|e| e.contains(reads)))
            }
            ExprKind::Field(..) | ExprKind::Var(_) | ExprKind::Global(_) => found.push(part),
            ExprKind::Sequence(_) => {}
            _ => part.operands(&mut |operand| parts.push(operand)),
        }
    }
    found.reverse();
    found
}

struct Search<'a> {
    trial: Trial,
    sources: &'a Sources,
    rule: &'a Rule,
}

/// How far a fact is from fitting: the tests that it fails, and by how much if they compare numbers.
type Distance = (usize, f64);

impl Search<'_> {
    fn obstacle(&mut self, branch: &[Stage<'_>]) -> Result<Option<Obstacle>, RunError> {
        let mut partial = vec![vec![Value::Null; self.rule.variables.len()]];
        for (place, stage) in branch.iter().enumerate() {
            let through = self.trial.matches(stage.through)?;
            if through.is_empty() {
                let earlier: Vec<_> = branch[..place].iter().map(|stage| stage.condition).collect();
                return self.describe(stage, &earlier, &partial).map(Some);
            }
            partial = through;
        }
        Ok(None)
    }

    fn describe(
        &mut self,
        stage: &Stage<'_>,
        earlier: &[&Condition],
        partial: &[Bindings],
    ) -> Result<Obstacle, RunError> {
        let (kind, nearest) = match (stage.condition, wanted_pattern(stage.condition), stage.forbidden) {
            (_, Some(pattern), _) => (ObstacleKind::NothingFits, self.nearest(pattern, earlier, partial)),
            (Condition::Not(inner, _), _, Some(forbidden)) => {
                let blocked = self.trial.matches(forbidden)?;
                let miss = |bindings: &Bindings| NearMiss {
                    facts: self.facts(&[inner], bindings),
                    after: self.facts(earlier, bindings),
                    failed: Vec::new(),
                };
                (ObstacleKind::Blocked, blocked.iter().take(MOST_NEAREST).map(miss).collect())
            }
            (Condition::Eval(test), ..) => {
                let miss = |bindings: &Bindings| NearMiss {
                    facts: Vec::new(),
                    after: self.facts(earlier, bindings),
                    failed: vec![self.failed_test(test, bindings)],
                };
                (ObstacleKind::False, partial.iter().take(MOST_NEAREST).map(miss).collect())
            }
            (Condition::Exit(_), ..) => (ObstacleKind::Blocked, Vec::new()),
            _ => (ObstacleKind::NoResult, Vec::new()),
        };
        let span = span_of(stage.condition).unwrap_or(self.rule.condition_span);
        Ok(Obstacle {
            condition: quote(self.sources, span),
            place: self.sources.locate(span),
            line: self.sources.position(span).line,
            kind,
            partial_matches: if earlier.is_empty() { 0 } else { partial.len() },
            nearest,
        })
    }

    /// What the conditions' own patterns have matched.
    fn facts(&self, conditions: &[&Condition], bindings: &[Value]) -> Vec<Record> {
        let facts = |condition: &&Condition| match condition {
            Condition::Pattern(pattern) if bindings[pattern.this.index()] != Value::Null => {
                vec![sketch_fact(self.trial.heap(), bindings[pattern.this.index()])]
            }
            Condition::And(parts) | Condition::Or(parts) => self.facts(&parts.iter().collect::<Vec<_>>(), bindings),
            _ => Vec::new(),
        };
        conditions.iter().flat_map(facts).collect()
    }

    fn nearest(&mut self, pattern: &Pattern, earlier: &[&Condition], partial: &[Bindings]) -> Vec<NearMiss> {
        let (mut best, mut tried) = (Vec::<(Distance, Bindings, Vec<&Expr>)>::new(), 0);
        for start in partial {
            let candidates = self.candidates(pattern, start);
            tried += candidates.len().max(self.trial.facts.len() / 64);
            for candidate in candidates {
                let mut bindings = start.clone();
                bindings[pattern.this.index()] = candidate;
                let failed = self.failing(pattern, &mut bindings);
                let distance = (failed.len(), failed.iter().map(|test| self.gap(test, &bindings)).sum());
                let place = best.partition_point(|(other, ..)| *other <= distance);
                best.insert(place, (distance, bindings, failed));
                best.truncate(MOST_NEAREST);
            }
            if tried > MOST_PAIRS {
                break;
            }
        }
        let miss = |(_, bindings, failed): (Distance, Bindings, Vec<&Expr>)| NearMiss {
            facts: vec![sketch_fact(self.trial.heap(), bindings[pattern.this.index()])],
            after: self.facts(earlier, &bindings),
            failed: failed.into_iter().map(|test| self.failed_test(test, &bindings)).collect(),
        };
        best.into_iter().map(miss).collect()
    }

    fn candidates(&mut self, pattern: &Pattern, bindings: &[Value]) -> Vec<Value> {
        let mut candidates = match &pattern.source {
            PatternSource::WorkingMemory => self.trial.facts.clone(),
            PatternSource::Whole(source) => self.trial.value(source, bindings).into_iter().collect(),
            PatternSource::Each(source) => {
                let whole = self.trial.value(source, bindings).unwrap_or_default();
                value::elements(self.trial.heap(), whole).unwrap_or_else(|| vec![whole])
            }
        };
        candidates.retain(|&candidate| value::is_instance(self.trial.heap(), candidate, &pattern.ty));
        candidates
    }

    /// The tests that the pattern's value fails. Binds the pattern's variables on the way.
    fn failing<'p>(&mut self, pattern: &'p Pattern, bindings: &mut [Value]) -> Vec<&'p Expr> {
        let mut failed = Vec::new();
        for constraint in &pattern.constraints {
            match constraint {
                Constraint::Bind(variable, value) => {
                    bindings[variable.index()] = self.trial.value(value, bindings).unwrap_or(value.ty.zero());
                }
                Constraint::Test(_) | Constraint::Field(_) | Constraint::Unify { .. } => {
                    failed.extend(
                        constraint.test().filter(|test| self.trial.value(test, bindings) != Ok(Value::Bool(true))),
                    );
                }
            }
        }
        failed
    }

    /// How far apart the two sides of a comparison of numbers are, from 0 to 1. Any other test gets 1.
    fn gap(&mut self, test: &Expr, bindings: &[Value]) -> f64 {
        let ExprKind::Compare(_, left, right) = &test.kind else { return 1.0 };
        let mut number = |side| {
            let value = self.trial.value(side, bindings).ok()?;
            value.real().or_else(|| value::as_decimal(self.trial.heap(), value).map(value::Exact::to_double))
        };
        let gap = number(left).zip(number(right)).map_or(f64::NAN, |(left, right)| (left - right).abs());
        if gap.is_finite() { gap / (1.0 + gap) } else { 1.0 }
    }

    fn failed_test(&mut self, test: &Expr, bindings: &[Value]) -> FailedTest {
        let (text, mut values) = (quote(self.sources, test.span), Vec::<(String, _)>::new());
        for reading in readings(test) {
            let name = quote(self.sources, reading.span);
            if let Ok(value) = self.trial.value(reading, bindings)
                && values.iter().all(|(other, _)| *other != name)
            {
                values.push((name, sketch(self.trial.heap(), value)));
            }
        }
        FailedTest { test: text, values, error: self.trial.value(test, bindings).err() }
    }
}

fn span_of(condition: &Condition) -> Option<Span> {
    match condition {
        Condition::Pattern(Pattern { span, .. })
        | Condition::Eval(Expr { span, .. })
        | Condition::Not(_, span)
        | Condition::Exists(_, span)
        | Condition::Accumulate { span, .. }
        | Condition::Call { span, .. } => Some(*span),
        Condition::Exit(exit) => Some(exit.span),
        Condition::And(_) | Condition::Or(_) => None,
    }
}
