//! From the typed tree to the normal form.

use std::ptr;

use indexmap::IndexSet;

use super::branches::{MOST_BRANCHES, branches};
use super::constraints::{Constraints, field_read, slot_of};
use super::listening::{self, Listener, Position};
use super::regions::Domains;
use super::{Branch, Contributor, Element, FieldMask, Form, Matcher, PatternId, QueryForm, QueryFormId, RuleForm};
use crate::diag::{Diagnostic, Span};
use crate::model::{
    self, Aggregate, Argument, Condition, Constraint, Exit, Expr, ExprKind, FieldTest, Literal, PatternSource, Place,
    Program, QueryId, VarId, Variable,
};
use crate::value::{Comparison, FieldId, Type};

/// The most elements and expression nodes in one rule or query, once `or`s and bindings are written out.
const LARGEST_RULE: usize = 2_000_000;
/// The most terms that writing out `or`s and bindings may add to a whole rule base. Each takes about 100 bytes.
const MOST_COPIED: usize = 20_000_000;
/// The most elements in a row.
const LONGEST_BRANCH: usize = 1000;
/// How deep an expression may be, once bindings are written out. Compiling and running it recurse this far.
const DEEPEST_EXPRESSION: usize = 400;
/// The most ways in which the queries of a rule base may be called.
const MOST_QUERY_FORMS: usize = 100_000;

/// Compiles every condition of a program. Fails only on what is too large, and on parameters read before they are bound.
pub(crate) fn lower(program: &Program) -> Result<Form, Vec<Diagnostic>> {
    let all_given = |(index, query): (u32, &model::Query)| (QueryId(index), vec![true; query.parameters]);
    let (domains, calls) = (Domains::new(&program.schema), (0..).zip(&program.queries).map(all_given).collect());
    let mut shared = Shared { program, domains, form: Form::default(), calls, copied: 0 };
    shared.form.rules.reserve_exact(program.rules.len());
    shared.form.patterns.reserve(program.rules.len());
    let mut errors = Vec::new();
    let mut keep = |branches: Result<Vec<Branch>>| {
        branches.unwrap_or_else(|error| {
            errors.push(*error);
            Vec::new()
        })
    };
    for rule in &program.rules {
        let branches =
            keep(Lowering::new(&mut shared, &rule.variables, rule.name_span, false).top(&rule.condition, &[]));
        shared.form.rules.push(RuleForm { branches });
        if shared.copied > MOST_COPIED {
            break;
        }
    }
    while shared.copied <= MOST_COPIED
        && let Some((query, given)) = shared.calls.get_index(shared.form.queries.len()).cloned()
    {
        let source = &program.queries[query.0 as usize];
        let branches =
            keep(Lowering::new(&mut shared, &source.variables, source.span, true).top(&source.condition, &given));
        shared.form.queries.push(QueryForm { query, given, branches });
    }
    errors.dedup();
    if errors.is_empty() { Ok(shared.form) } else { Err(errors) }
}

type Result<T, E = Box<Diagnostic>> = std::result::Result<T, E>;

struct Shared<'a> {
    program: &'a Program,
    domains: Domains<'a>,
    form: Form,
    /// The ways in which queries are called, by [`QueryFormId`].
    calls: IndexSet<(QueryId, Vec<bool>)>,
    copied: usize,
}

/// The lowering of one rule or query.
struct Lowering<'a, 's> {
    shared: &'s mut Shared<'a>,
    variables: &'a [Variable],
    span: Span,
    in_query: bool,
    bindings: Vec<Option<Expr>>,
    /// For each slot in use, the fields that have been read from it.
    reads: Vec<Vec<FieldId>>,
    /// The exits of the branch at hand, each with how many of its elements it shares.
    exits: Vec<(usize, Branch)>,
    size: usize,
}

impl<'a, 's> Lowering<'a, 's> {
    fn new(shared: &'s mut Shared<'a>, variables: &'a [Variable], span: Span, in_query: bool) -> Self {
        let bindings = vec![None; variables.len()];
        Self { shared, variables, span, in_query, bindings, reads: Vec::new(), exits: Vec::new(), size: 0 }
    }

    fn top(mut self, condition: &'a Condition, given: &[bool]) -> Result<Vec<Branch>> {
        for parameter in (0..).zip(given).filter(|(_, given)| **given).map(|(index, _)| VarId(index)) {
            self.bind_to_new_slot(parameter);
        }
        let finish = |this: &mut Self| Ok((std::mem::take(&mut this.bindings), std::mem::take(&mut this.exits)));
        let lowered = self.group(condition, finish)?;
        let mut branches = Vec::with_capacity(lowered.len());
        for (elements, (bindings, exits)) in lowered {
            // An exit shares the patterns before it, and so hears what they hear for the later conditions' sake.
            branches.extend(exits.into_iter().map(|(length, mut exit)| {
                exit.elements.splice(..0, elements[..length].iter().cloned());
                exit
            }));
            branches.push(Branch { elements, bindings });
        }
        Ok(branches)
    }

    /// Notes a branch that ends here. A query has no actions, and so no such branches.
    fn exit(&mut self, exit: &Exit, is_repeated: bool, elements: &mut Vec<Element>) -> Result<()> {
        let number = |number| Some(Expr::literal(Literal::Int(number), exit.span));
        // As in Drools, a pattern does not listen to a field that only this test reads.
        let test = exit.test.as_ref().map(|test| self.rewrite(test)).transpose()?;
        // As in Drools, a later `or` repeats a bare call, but not one under `if`.
        if !(self.in_query || (is_repeated && test.is_some())) {
            self.grow(self.bindings.len() + elements.len())?;
            let mut bindings = self.bindings.clone();
            bindings[exit.selector.index()] = number(exit.number);
            self.exits.push((
                elements.len(),
                Branch { elements: test.iter().cloned().map(Element::Test).collect(), bindings },
            ));
        }
        self.bindings[exit.selector.index()] = number(0);
        let fails = |test: Expr| Element::Test(Expr::new(ExprKind::Not(test.into()), Type::BOOLEAN, exit.span));
        elements.extend(test.filter(|_| exit.breaks).map(fails));
        Ok(())
    }

    /// Lowers each branch of a condition in a scope of its own, at whose end `finish` may read the bindings.
    fn group<T>(
        &mut self,
        condition: &'a Condition,
        finish: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<(Vec<Element>, T)>> {
        let branches = branches(condition)
            .ok_or_else(|| self.too_large(format!("its `or`s multiply out to more than {MOST_BRANCHES} branches")))?;
        let (bindings, slots) = (std::mem::take(&mut self.bindings), self.reads.len());
        let outermost = self.size == 0;
        let mut lowered = Vec::with_capacity(branches.len());
        let mut listeners = Vec::new();
        let mut previous: &[&Condition] = &[];
        for branch in &branches {
            let repeated = branch.iter().zip(previous).take_while(|(ours, theirs)| ptr::eq(**ours, **theirs)).count();
            previous = branch;
            if branch.len() > LONGEST_BRANCH {
                return Err(self.too_large(format!("it has more than {LONGEST_BRANCH} conditions in a row")));
            }
            let size_before = self.size;
            self.grow(bindings.len() + branch.len())?;
            self.bindings.clone_from(&bindings);
            let mut elements = Vec::with_capacity(branch.len());
            let first_listener = listeners.len();
            for (index, condition) in branch.iter().enumerate() {
                if let Condition::Pattern(pattern) = condition {
                    let position = Position {
                        in_query: self.in_query,
                        first_of_rule: index == 0 && outermost,
                        followed_by: branch.get(index + 1).copied(),
                    };
                    let place = (lowered.len(), elements.len());
                    listeners.push(Listener { pattern, position, place, read: Vec::new() });
                }
                self.element(condition, index < repeated, &mut elements)?;
            }
            let finished = finish(self)?;
            // Only now is it known which fields the later conditions read.
            self.read_through_aliases(&elements);
            for listener in &mut listeners[first_listener..] {
                if let Element::Fact(matcher) = &elements[listener.place.1] {
                    listener.read = std::mem::take(&mut self.reads[matcher.slot.index()]);
                }
            }
            self.reads.truncate(slots);
            if !lowered.is_empty() {
                self.copy(self.size - size_before + weight_of_plan(branch.len()))?;
            }
            lowered.push((elements, finished));
        }
        listening::settle(self.shared.program, listeners, |(branch, place), listens| {
            if let Element::Fact(matcher) = &mut lowered[branch].0[place] {
                matcher.listens = listens;
            }
        });
        self.bindings = bindings;
        Ok(lowered)
    }

    /// What `T(...) from $fact` reads is read from that fact.
    fn read_through_aliases(&mut self, elements: &[Element]) {
        for element in elements.iter().rev() {
            if let Element::From { source, each: true, matcher } = element
                && let (Some(fact), Type::Record(_)) = (slot_of(source), &source.ty)
            {
                let read = self.reads[matcher.slot.index()].clone();
                self.reads[fact.index()].extend(read);
            }
        }
    }

    /// `is_repeated` says that the branch is so far the same as the one before it.
    fn element(&mut self, condition: &'a Condition, is_repeated: bool, elements: &mut Vec<Element>) -> Result<()> {
        let element = match condition {
            Condition::Pattern(pattern) => self.pattern(pattern)?,
            Condition::Eval(test) => Element::Test(self.resolve(test)?),
            Condition::Not(inner, _) => Element::Not(self.quantified(inner)?),
            Condition::Exists(inner, _) => Element::Exists(self.quantified(inner)?),
            Condition::Accumulate { source, aggregates, .. } => self.accumulate(source, aggregates)?,
            Condition::Call { query, arguments, span } => return self.call(*query, arguments, *span, elements),
            Condition::Exit(exit) => return self.exit(exit, is_repeated, elements),
            Condition::And(_) | Condition::Or(_) => unreachable!("branches have no `and` and no `or`"),
        };
        elements.push(element);
        Ok(())
    }

    fn quantified(&mut self, inner: &'a Condition) -> Result<Vec<Vec<Element>>> {
        Ok(self.group(inner, |_| Ok(()))?.into_iter().map(|(elements, ())| elements).collect())
    }

    fn pattern(&mut self, pattern: &model::Pattern) -> Result<Element> {
        let source = match &pattern.source {
            PatternSource::WorkingMemory => None,
            PatternSource::Each(source) => Some((self.resolve(source)?, true)),
            PatternSource::Whole(source) => Some((self.resolve(source)?, false)),
        };
        let slot = self.bind_to_new_slot(pattern.this);
        let mut sorted = Constraints::new(slot, pattern.ty.clone(), fields_tested(pattern));
        self.reads[slot.index()].reserve(pattern.constraints.len());
        for constraint in &pattern.constraints {
            match constraint {
                Constraint::Unify { parameter, test, .. } if self.bindings[parameter.index()].is_some() => {
                    self.test(test, &mut sorted)?;
                }
                Constraint::Test(test) => self.test(test, &mut sorted)?,
                Constraint::Field(test) => self.field_test(test, slot, &mut sorted)?,
                Constraint::Bind(variable, value) | Constraint::Unify { parameter: variable, value, .. } => {
                    self.bindings[variable.index()] = Some(self.resolve(value)?);
                }
            }
        }
        let Constraints { pattern: mut own, joins, residue, tested, .. } = sorted;
        own.region.shrink_to_fit();
        let id = PatternId(self.shared.form.patterns.insert_full(own).0 as u32);
        let listens = FieldMask::default();
        let matcher = Matcher { slot, pattern: id, joins, residue, listens, tested, span: pattern.span };
        Ok(match source {
            Some((source, each)) => Element::From { source, each, matcher },
            None => Element::Fact(matcher),
        })
    }

    fn field_test(&mut self, test: &FieldTest, slot: VarId, sorted: &mut Constraints) -> Result<()> {
        const NODES: usize = 4;
        let Some(values) = self.shared.domains.passing(test) else { return self.test(&test.to_expr(), sorted) };
        sorted.restrict(test.field, values);
        self.reads[slot.index()].push(test.field);
        self.grow(NODES)
    }

    fn test(&mut self, test: &Expr, sorted: &mut Constraints) -> Result<()> {
        let mut resolved = self.resolve(test)?;
        self.shared.program.classes.unfold(&mut resolved);
        sorted.add(&self.shared.domains, resolved);
        Ok(())
    }

    fn accumulate(&mut self, source: &'a Condition, aggregates: &[Aggregate]) -> Result<Element> {
        // As in Drools, a pattern does not listen to a field that only a function's argument reads.
        let inputs = |this: &mut Self| aggregates.iter().map(|aggregate| this.rewrite(&aggregate.input)).collect();
        let contributors = self.group(source, inputs)?;
        let slot = self.next_slot();
        for aggregate in aggregates {
            self.bind_to_new_slot(aggregate.result);
        }
        Ok(Element::Accumulate {
            contributors: contributors.into_iter().map(|(elements, inputs)| Contributor { elements, inputs }).collect(),
            kinds: aggregates.iter().map(|aggregate| (aggregate.kind, aggregate.input.ty.clone())).collect(),
            slot,
        })
    }

    fn call(&mut self, query: QueryId, arguments: &[Argument], span: Span, elements: &mut Vec<Element>) -> Result<()> {
        let (mut given, mut values, mut wanted) = (Vec::new(), Vec::new(), Vec::new());
        for argument in arguments {
            let value = match argument {
                Argument::Value(value) => Some(self.resolve(value)?),
                Argument::Variable(variable) => {
                    let bound = self.bindings[variable.index()].clone();
                    wanted.extend(bound.is_none().then_some(*variable));
                    bound
                }
            };
            given.push(value.is_some());
            values.extend(value);
        }
        let id = self.shared.calls.insert_full((query, given)).0;
        if id >= MOST_QUERY_FORMS {
            return Err(self.too_large(format!("queries are called in more than {MOST_QUERY_FORMS} ways")));
        }
        elements.push(Element::Call { query: QueryFormId(id as u32), arguments: values, slot: self.next_slot() });
        for variable in wanted {
            // In `q(x, x;)` the second answer must equal the first.
            let first = self.bindings[variable.index()].take();
            self.bind_to_new_slot(variable);
            if let Some((first, second)) = first.zip(self.bindings[variable.index()].clone()) {
                let equal = ExprKind::Compare(Comparison::Eq, first.into(), second.into());
                elements.push(Element::Test(Expr::new(equal, Type::BOOLEAN, span)));
            }
        }
        if self.reads.len() > self.most_slots() {
            return Err(self.too_large("its calls repeat too many variables that have no value yet".into()));
        }
        Ok(())
    }

    /// Each variable takes at most one slot, unless a call repeats it.
    fn most_slots(&self) -> usize {
        const REPEATS: usize = 16;
        self.variables.len() + REPEATS
    }

    fn next_slot(&self) -> VarId {
        VarId(self.reads.len() as u32)
    }

    fn bind_to_new_slot(&mut self, variable: VarId) -> VarId {
        let slot = self.next_slot();
        let Variable { ty, span, .. } = &self.variables[variable.index()];
        self.bindings[variable.index()] = Some(Expr::new(ExprKind::Var(slot), ty.clone(), *span));
        self.reads.push(Vec::new());
        slot
    }

    /// Rewrites an expression over variables as one over slots.
    fn rewrite(&mut self, expr: &Expr) -> Result<Expr> {
        let mut resolved = expr.clone();
        self.substitute(&mut resolved, &mut Vec::new())?;
        if depth(&resolved) > DEEPEST_EXPRESSION {
            return Err(self.too_large(format!("its bindings nest more than {DEEPEST_EXPRESSION} deep")));
        }
        Ok(resolved)
    }

    /// Rewrites an expression, and notes the fields that it reads.
    fn resolve(&mut self, expr: &Expr) -> Result<Expr> {
        let resolved = self.rewrite(expr)?;
        resolved.walk(&mut |expr| {
            if let Some((reads, field)) =
                field_read(expr).and_then(|(slot, field)| Some((self.reads.get_mut(slot.index())?, field)))
            {
                reads.push(field);
            }
            if let ExprKind::Call(method, arguments) = &expr.kind
                && let Some(heard) = self.shared.program.classes.heard.get(method)
                && let Some(reads) = slot_of(&arguments[0]).and_then(|slot| self.reads.get_mut(slot.index()))
            {
                reads.extend(heard);
            }
        });
        Ok(resolved)
    }

    /// `temporaries` are the variables that the expression itself assigns. They get slots past any that a match can
    /// fill, because a binding takes its temporaries along to wherever it is read.
    fn substitute(&mut self, expr: &mut Expr, temporaries: &mut Vec<VarId>) -> Result<()> {
        let temporary = |variable: VarId| VarId(self.most_slots() as u32 + variable.0);
        if let ExprKind::Assign(Place::Var(variable), _) = &mut expr.kind {
            temporaries.push(*variable);
            *variable = temporary(*variable);
        }
        if let ExprKind::Var(variable) = expr.kind {
            expr.kind = match &self.bindings[variable.index()] {
                _ if temporaries.contains(&variable) => ExprKind::Var(temporary(variable)),
                Some(value) => value.kind.clone(),
                None => return Err(self.unbound(variable, expr.span)),
            };
            let mut nodes = 0;
            expr.walk(&mut |_| nodes += 1);
            return self.grow(nodes).and_then(|()| self.copy(nodes - 1));
        }
        let mut result = self.grow(1);
        expr.operands_mut(&mut |operand| {
            if result.is_ok() {
                result = self.substitute(operand, temporaries);
            }
        });
        result
    }

    fn grow(&mut self, nodes: usize) -> Result<()> {
        self.size += nodes;
        if self.size > LARGEST_RULE {
            return Err(self.too_large(format!("its `or`s and bindings expand to more than {LARGEST_RULE} terms")));
        }
        Ok(())
    }

    fn copy(&mut self, nodes: usize) -> Result<()> {
        self.shared.copied += nodes;
        if self.shared.copied > MOST_COPIED {
            let reason = format!("the `or`s and bindings of the rules so far add more than {MOST_COPIED} terms");
            return Err(self.too_large(reason));
        }
        Ok(())
    }

    fn too_large(&self, reason: String) -> Box<Diagnostic> {
        let error = Diagnostic::error("too-large", self.span, format!("the conditions are too large: {reason}"));
        error.with_help("split the rule, or use `||` and `exists`, which do not multiply branches").into()
    }

    fn unbound(&self, variable: VarId, span: Span) -> Box<Diagnostic> {
        let name = self.variables[variable.index()].name.as_deref().unwrap_or_default();
        let error = Diagnostic::error("unbound-variable", span, format!("`{name}` is read here before it has a value"));
        error.with_help("give it a value in every call and branch, or bind it by position or with `:=` first").into()
    }
}

/// A guess that is right for a row of a table.
fn fields_tested(pattern: &model::Pattern) -> usize {
    let mut seen = FieldMask::default();
    let is_another = |constraint: &&Constraint| match constraint {
        Constraint::Bind(..) => false,
        Constraint::Field(test) => (!seen.contains(test.field)).then(|| seen.insert(test.field)).is_some(),
        _ => true,
    };
    pattern.constraints.iter().filter(is_another).count()
}

/// The plan of a branch with so many elements, in terms. A short one has a route from each element to all the others.
fn weight_of_plan(elements: usize) -> usize {
    elements * (4 + 3 * elements.min(16))
}

fn depth(expr: &Expr) -> usize {
    let mut deepest = 0;
    expr.operands(&mut |operand| deepest = deepest.max(depth(operand)));
    deepest + 1
}
