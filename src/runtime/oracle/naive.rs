//! The meaning of a session, with no network: each time the agenda reaches a rule, its matches are found afresh.

use std::collections::HashMap;
use std::sync::Arc;

use super::matcher::{self, Expressions, Fact, Match, Matcher};
use crate::diag::Span;
use crate::eval::{Block, Compiler, Machine, Request};
use crate::model::{Condition, Effect, ExprKind, PatternSource, Program, Query, Rule, Salience, VarId};
use crate::pattern::{FieldMask, Form};
use crate::value::{self, Value};

type Identity = Vec<u64>;

/// One branch of a rule, and what it has seen.
struct Branch<'a> {
    index: usize,
    rule: &'a Rule,
    conditions: Vec<&'a Condition>,
    listening: HashMap<Span, FieldMask>,
    action: Block,
    eager: bool,
    /// What its dead matches support, until the agenda reaches it.
    lost: Vec<Value>,
    seen: HashMap<Identity, Match>,
    /// With their salience, in the order in which they were queued.
    waiting: Vec<(Identity, i32)>,
    /// The logical facts of the matches that have fired.
    supports: HashMap<Identity, Vec<Value>>,
}

pub(super) struct Naive<'a> {
    pub(super) machine: Machine,
    pub(super) facts: Vec<Fact>,
    program: &'a Program,
    expressions: Expressions<'a>,
    branches: Vec<Branch<'a>>,
    logical: Vec<Value>,
    clock: u64,
    /// The latest stamp among the facts that have changed since the eager rules were last reached.
    newest_change: u64,
    focus: Vec<Option<String>>,
    /// When the group on top of the focus stack became active, if it is.
    active_since: Option<u64>,
    halted: bool,
}

impl<'a> Naive<'a> {
    pub(super) fn new(program: &'a Program, form: &Form) -> Self {
        let (mut compiler, mut expressions, mut branches) =
            (Compiler::new(program), Expressions::default(), Vec::new());
        for query in &program.queries {
            compiler.reserve(VarId(query.variables.len() as u32));
            expressions.add_condition(&mut compiler, &query.condition);
        }
        for (index, rule) in program.rules.iter().enumerate().filter(|(_, rule)| rule.attributes.enabled) {
            compiler.reserve(VarId(rule.variables.len() as u32));
            expressions.add_condition(&mut compiler, &rule.condition);
            if let Salience::Computed(salience) = &rule.attributes.salience {
                expressions.add(&mut compiler, salience);
            }
            for (conditions, compiled) in
                matcher::branches(&rule.condition).into_iter().zip(&form.rules[index].branches)
            {
                let mut listening = HashMap::new();
                matcher::listening(&compiled.elements, &mut listening);
                let (action, eager) = (compiler.block(&rule.action), is_eager(rule, &conditions));
                let (seen, waiting, supports, lost) = Default::default();
                branches.push(Branch {
                    index,
                    rule,
                    conditions,
                    listening,
                    action,
                    eager,
                    lost,
                    seen,
                    waiting,
                    supports,
                });
            }
        }
        let mut machine = Machine::new(&Arc::new(compiler.finish()));
        machine.refuel(u64::MAX, usize::MAX);
        Self {
            machine,
            facts: Vec::new(),
            program,
            expressions,
            branches,
            logical: Vec::new(),
            clock: 0,
            newest_change: 0,
            focus: vec![None],
            active_since: None,
            halted: false,
        }
    }

    fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.newest_change = self.clock;
        self.clock
    }

    pub(super) fn insert(&mut self, value: Value) {
        if self.facts.iter().all(|fact| fact.value != value) {
            let born = self.tick();
            self.facts.push(Fact { value, born, changes: Vec::new(), absences: HashMap::new() });
        }
    }

    pub(super) fn modify(&mut self, value: Value, changed: FieldMask) {
        if let Some(place) = self.facts.iter().position(|fact| fact.value == value) {
            let stamp = self.tick();
            self.facts[place].changes.push((stamp, changed));
        }
    }

    pub(super) fn delete(&mut self, value: Value) {
        for fact in self.facts.extract_if(.., |fact| fact.value == value) {
            self.newest_change = self.newest_change.max(fact.changes.last().map_or(fact.born, |change| change.0));
        }
        self.logical.retain(|&logical| logical != value);
    }

    pub(super) fn set_focus(&mut self, group: Option<String>) {
        if self.focus.last() != Some(&group) {
            self.focus.push(group);
            self.active_since = Some(u64::MAX);
        }
    }

    /// The rows of a query, as the values of its columns.
    pub(super) fn query(&mut self, query: &Query, arguments: &[Value]) -> Vec<Vec<Value>> {
        self.settle(None);
        let start = Match { variables: (0..).map(VarId).zip(arguments.iter().copied()).collect(), ..Match::default() };
        let Self { program, expressions, facts, machine, .. } = self;
        let mut matcher = Matcher { program, expressions, listening: &HashMap::new(), facts, machine };
        let rows = matcher.any_branch(&query.condition, &start);
        rows.iter().map(|row| query.columns.iter().map(|column| row.variables[column]).collect()).collect()
    }

    /// Returns the rules that fired.
    pub(super) fn fire(&mut self, most: usize) -> Vec<usize> {
        let mut fired = Vec::new();
        self.halted = false;
        self.settle(None);
        while fired.len() < most && !self.halted {
            let Some((branch, identity)) = self.next_match() else { break };
            fired.push(self.branches[branch].index);
            self.run(branch, &identity);
            self.settle(Some(branch));
        }
        fired
    }

    fn next_match(&mut self) -> Option<(usize, Identity)> {
        'choosing: loop {
            let group = self.focus.last().cloned().flatten();
            let mut choices = Vec::new();
            for (place, branch) in self.branches.iter().enumerate() {
                match branch.rule.attributes.salience {
                    _ if branch.rule.attributes.agenda_group != group => {}
                    Salience::Fixed(salience) => choices.push((-salience, place, 0)),
                    Salience::Computed(_) => {
                        choices
                            .extend(branch.waiting.iter().enumerate().map(|(turn, waiting)| (-waiting.1, place, turn)));
                    }
                }
            }
            choices.sort_unstable();
            for (_, place, turn) in choices {
                if !self.branches[place].eager {
                    self.reach(place, false);
                }
                let has_match = turn < self.branches[place].waiting.len();
                if !std::mem::take(&mut self.branches[place].lost).is_empty()
                    && self.retract_unsupported()
                    && !has_match
                {
                    self.settle(None);
                    continue 'choosing;
                }
                if has_match {
                    self.active_since.get_or_insert(self.clock);
                    return Some((place, self.branches[place].waiting.remove(turn).0));
                }
            }
            self.active_since = None;
            if self.focus.len() == 1 {
                return None;
            }
            self.focus.pop();
        }
    }

    fn run(&mut self, place: usize, identity: &Identity) {
        if let Some(group) = &self.branches[place].rule.attributes.activation_group {
            let members =
                self.branches.iter_mut().filter(|b| b.rule.attributes.activation_group.as_ref() == Some(group));
            members.for_each(|member| member.waiting.clear());
        }
        let branch = &self.branches[place];
        branch.seen[identity].variables.iter().for_each(|(&variable, &value)| self.machine.set_slot(variable, value));
        branch.action.run(&mut self.machine).expect("generated actions do not fail");
        let mut supported = Vec::new();
        for request in std::mem::take(&mut self.machine.requests) {
            match request {
                Request::Insert(value) => self.insert(value),
                Request::Modify(value, changed) => self.modify(value, changed),
                Request::Delete(value) => self.delete(value),
                Request::Halt => self.halted = true,
                Request::Focus(Value::Str(name)) => self.set_focus(Some(self.machine.heap.str(name).into())),
                Request::Focus(_) => unreachable!("a group is named by a string"),
                Request::InsertLogical(value) => {
                    let equal = self.facts.iter().find(|fact| value::equals(&self.machine.heap, fact.value, value));
                    supported.push(equal.map_or(value, |fact| fact.value));
                    if equal.is_none() {
                        self.insert(value);
                        self.logical.push(value);
                    }
                }
            }
        }
        self.branches[place].supports.insert(identity.clone(), supported);
    }

    /// Reaches the eager rules and retracts what has lost its support, until nothing changes.
    pub(super) fn settle(&mut self, origin: Option<usize>) {
        loop {
            self.expressions.note_absences(&mut self.machine, &mut self.facts);
            let locked = self.active_since.is_some_and(|since| self.newest_change > since);
            let (active, mut wanted) = (self.focus.last().cloned().flatten(), Vec::new());
            self.newest_change = 0;
            for place in 0..self.branches.len() {
                let attributes = &self.branches[place].rule.attributes;
                let deaf = (attributes.no_loop && origin == Some(place))
                    || (attributes.lock_on_active && locked && attributes.agenda_group == active);
                if (self.branches[place].eager || deaf) && self.reach(place, deaf) && attributes.auto_focus {
                    wanted.push(attributes.agenda_group.clone());
                }
            }
            wanted.into_iter().for_each(|group| self.set_focus(group));
            // A group that has just been given the focus is active from the end of these changes.
            self.active_since = self.active_since.map(|since| since.min(self.clock));
            if !self.retract_unsupported() {
                return;
            }
        }
    }

    fn retract_unsupported(&mut self) -> bool {
        let supported = |value: &Value| {
            self.branches.iter().any(|b| b.supports.values().chain([&b.lost]).any(|facts| facts.contains(value)))
        };
        let unsupported: Vec<_> = self.logical.iter().copied().filter(|value| !supported(value)).collect();
        unsupported.iter().for_each(|&value| self.delete(value));
        !unsupported.is_empty()
    }

    /// Compares a branch's matches with those it had, and says whether any was queued. If `deaf`, changes queue no
    /// match that was not waiting already.
    fn reach(&mut self, place: usize, deaf: bool) -> bool {
        let Self { program, expressions, facts, machine, .. } = self;
        let branch = &mut self.branches[place];
        let mut matcher = Matcher { program, expressions, listening: &branch.listening, facts, machine };
        let mut found = matcher.branch(&branch.conditions, Match::default());
        found.sort_by(|a, b| a.order.cmp(&b.order));
        let mut queued = false;
        for now in
            found.iter().filter(|now| branch.seen.get(&now.identity).is_none_or(|old| old.version != now.version))
        {
            let was_waiting = branch.waiting.extract_if(.., |waiting| waiting.0 == now.identity).count() > 0;
            if was_waiting || !deaf {
                let salience = match &branch.rule.attributes.salience {
                    Salience::Fixed(salience) => *salience,
                    Salience::Computed(salience) => {
                        expressions.get(salience, machine, now).whole().expect("an int") as i32
                    }
                };
                branch.waiting.push((now.identity.clone(), salience));
                queued |= !was_waiting;
            }
        }
        branch.seen = found.into_iter().map(|now| (now.identity.clone(), now)).collect();
        branch.waiting.retain(|waiting| branch.seen.contains_key(&waiting.0));
        for (_, facts) in branch.supports.extract_if(|identity, _| !branch.seen.contains_key(identity)) {
            branch.lost.extend(facts.into_iter().filter(|_| !branch.eager));
        }
        queued
    }
}

/// Whether a branch is reached after every change.
fn is_eager(rule: &Rule, conditions: &[&Condition]) -> bool {
    let (attributes, mut logical) = (&rule.attributes, false);
    for statement in &rule.action {
        statement.walk_exprs(&mut |expr| logical |= matches!(expr.kind, ExprKind::Effect(Effect::InsertLogical, _)));
    }
    let is_single =
        matches!(conditions, [Condition::Pattern(pattern)] if matches!(pattern.source, PatternSource::WorkingMemory));
    (logical && is_single)
        || attributes.lock_on_active
        || attributes.auto_focus
        || attributes.activation_group.is_some()
        || matches!(attributes.salience, Salience::Computed(_))
}
