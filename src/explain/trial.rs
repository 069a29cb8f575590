//! A copy of a session's facts, on which the parts of one rule can be tried.
//!
//! Conditions become queries and expressions become functions of a rule base without rules. So the real matcher gives
//! every answer, and the session itself is left alone.

use std::sync::Arc;

use foldhash::HashMap;

use crate::library::Context;
use crate::model::{Condition, Expr, Function, Program, Query, Rule, Statement, VarId};
use crate::network::Network;
use crate::runtime::snapshot::format::{Capture, Rebuilt};
use crate::runtime::{Engine, RunError};
use crate::value::{Heap, Object, Value};

/// A value for each variable of the rule. Those that are not bound yet are null.
pub(super) type Bindings = Vec<Value>;

/// Gathers what will be asked.
pub(super) struct Questions<'a> {
    session: &'a Engine,
    rule: &'a Rule,
    program: Program,
    /// By the address of an expression in the rule.
    functions: HashMap<*const Expr, u32>,
}

/// Names a condition that can be asked for its matches.
#[derive(Clone, Copy)]
pub(super) struct Question(usize);

impl<'a> Questions<'a> {
    pub(super) fn new(session: &'a Engine, rule: &'a Rule) -> Self {
        let mut program = session.network.program.clone();
        program.rules.clear();
        Self { session, rule, program, functions: HashMap::default() }
    }

    pub(super) fn condition(&mut self, parts: &[&Condition]) -> Question {
        self.program.queries.push(Query {
            name: self.rule.name.clone(),
            parameters: 0,
            variables: self.rule.variables.clone(),
            columns: (0..self.rule.variables.len() as u32).map(VarId).collect(),
            condition: Condition::And(parts.iter().copied().cloned().collect()),
            span: self.rule.span,
        });
        Question(self.program.queries.len() - 1)
    }

    pub(super) fn expression(&mut self, expr: &'a Expr) {
        self.functions.entry(expr).or_insert_with(|| {
            self.program.functions.push(Function {
                name: self.rule.name.clone(),
                parameters: self.rule.variables.len(),
                variables: self.rule.variables.clone(),
                returns: expr.ty.clone(),
                body: vec![Statement::Return(Some(expr.clone()))],
                native: None,
                span: expr.span,
            });
            self.program.functions.len() as u32 - 1
        });
    }

    pub(super) fn into_trial(self) -> Result<Trial, RunError> {
        let original = &self.session.network;
        let network = Network::new(original.sources.clone(), self.program, original.tuning)
            .map_err(|_| RunError::Invalid(format!("the rule {:?} is too large to explain", self.rule.name)))?;
        let mut capture = Capture::new(&self.session.state.machine.heap);
        let facts: Vec<_> = self.session.facts().map(|(_, fact)| capture.add(fact.value)).collect();
        let globals: Vec<_> = self.session.state.machine.globals.iter().map(|&global| capture.add(global)).collect();
        let services = self.session.state.machine.services.iter();
        let services: Vec<_> =
            services.map(|(record, service)| (capture.add(Value::Record(*record)), service)).collect();
        let objects = capture.finish();

        let mut engine = Engine::new(&Arc::new(network));
        engine.set_limits(self.session.limits());
        let mut rebuilt = Rebuilt::new(&objects, &mut engine.state.machine);
        engine.state.machine.globals = globals.into_iter().map(|item| rebuilt.value(item)).collect();
        for (item, service) in services {
            if let Value::Record(record) = rebuilt.value(item) {
                engine.state.machine.services.push((record, service.clone()));
            }
        }
        let facts: Vec<_> = facts.into_iter().map(|item| rebuilt.value(item)).collect();
        facts.iter().for_each(|&fact| _ = engine.insert(fact));
        engine.begin()?;
        Ok(Trial { engine, facts, functions: self.functions })
    }
}

/// Nothing here collects garbage, so values stay good for as long as it lives.
pub(super) struct Trial {
    engine: Engine,
    pub(super) facts: Vec<Value>,
    functions: HashMap<*const Expr, u32>,
}

impl Trial {
    pub(super) fn heap(&self) -> &Heap {
        &self.engine.state.machine.heap
    }

    pub(super) fn matches(&mut self, question: Question) -> Result<Vec<Bindings>, RunError> {
        self.engine.query_leniently(question.0, &[])
    }

    /// The value of an expression that was among the questions, or why it has none.
    pub(super) fn value(&mut self, expr: &Expr, bindings: &[Value]) -> Result<Value, String> {
        let machine = &mut self.engine.state.machine;
        let function = machine.heap.allocate(Object::Lambda(self.functions[&std::ptr::from_ref(expr)], Vec::new()));
        machine.apply(function, bindings).map_err(|fault| fault.message().to_owned())
    }
}
