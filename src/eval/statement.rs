//! Compiling statements.

use super::{Compiler, Machine, Operand, Request, test};
use crate::diag::Span;
use crate::model::{Case, Catch, Expr, ExprKind, Place, Statement, VarId};
use crate::pattern::FieldMask;
use crate::value::{self, Class, Comparison, Fault, Object, Value};

/// How a statement ended. Jumps count the loops and switches that they have still to leave.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Next,
    Break(u32),
    Continue(u32),
    Return,
}

impl Flow {
    /// How a loop or a switch ends whose body has ended so.
    fn outside(self) -> Self {
        match self {
            Self::Next | Self::Break(0) | Self::Continue(0) => Self::Next,
            Self::Break(levels) => Self::Break(levels - 1),
            Self::Continue(levels) => Self::Continue(levels - 1),
            Self::Return => Self::Return,
        }
    }

    fn goes_on_looping(self) -> bool {
        matches!(self, Self::Next | Self::Continue(0))
    }
}

type Control = Box<dyn Fn(&mut Machine) -> Result<Flow, Fault> + Send + Sync>;

#[repr(u32)]
enum Step {
    Expr(Operand),
    Assign(VarId, Operand),
    Return(Operand),
    Control(Control),
}

impl Step {
    fn control(code: impl Fn(&mut Machine) -> Result<Flow, Fault> + Send + Sync + 'static) -> Self {
        Self::Control(Box::new(code))
    }
}

/// Compiled statements.
#[derive(Default)]
pub(crate) struct Block(Box<[Step]>);

impl Block {
    /// A body that only returns the value.
    pub(super) fn returning(value: Operand) -> Self {
        Self(Box::new([Step::Return(value)]))
    }

    #[inline]
    pub(crate) fn run(&self, machine: &mut Machine) -> Result<(), Fault> {
        self.flow(machine).map(drop)
    }

    fn flow(&self, machine: &mut Machine) -> Result<Flow, Fault> {
        self.flow_in_line(machine)
    }

    /// For loops, where a call at each turn would show.
    #[inline(always)]
    fn flow_in_line(&self, machine: &mut Machine) -> Result<Flow, Fault> {
        for step in &self.0 {
            match step {
                Step::Expr(expr) => expr.run(machine)?,
                Step::Assign(variable, value) => value.assign(machine, *variable)?,
                Step::Return(value) => {
                    machine.returned = value.compute(machine)?;
                    return Ok(Flow::Return);
                }
                Step::Control(control) => match control(machine)? {
                    Flow::Next => {}
                    jump => return Ok(jump),
                },
            }
        }
        Ok(Flow::Next)
    }

    /// The fuel for one run. It grows with the code, so that fuel bounds time whatever a loop holds.
    pub(crate) fn cost(body: &[Statement]) -> u64 {
        let mut nodes = 0;
        body.iter().for_each(|statement| statement.walk_exprs(&mut |_| nodes += 1));
        2 + nodes
    }
}

impl Compiler<'_> {
    pub(crate) fn block(&mut self, body: &[Statement]) -> Block {
        let mut steps = Vec::with_capacity(body.len());
        body.iter().for_each(|statement| self.statement(statement, &mut steps));
        Block(steps.into())
    }

    /// Expressions whose values are not wanted.
    fn effects(&mut self, exprs: &[Expr]) -> Block {
        let mut steps = Vec::with_capacity(exprs.len());
        exprs.iter().for_each(|expr| self.effects_of(expr, &mut steps));
        Block(steps.into())
    }

    fn effects_of(&mut self, expr: &Expr, steps: &mut Vec<Step>) {
        match &expr.kind {
            ExprKind::Var(_) => {}
            ExprKind::Assign(Place::Var(variable), value) => {
                steps.push(Step::Assign(self.reserve(*variable), self.operand(value)));
            }
            ExprKind::Sequence(parts) => match as_prefix_step(parts) {
                Some(step) => self.effects_of(&step, steps),
                None => parts.iter().for_each(|part| self.effects_of(part, steps)),
            },
            _ => steps.push(Step::Expr(self.operand(expr))),
        }
    }

    fn statement(&mut self, statement: &Statement, steps: &mut Vec<Step>) {
        let step = match statement {
            Statement::Expr(expr) => return self.effects_of(expr, steps),
            Statement::If { test, yes, no } => {
                let (test, yes, no) = (self.test(test), self.block(yes), self.block(no));
                Step::control(move |machine| match if test.holds(machine)? { &yes } else { &no } {
                    Block(steps) if steps.is_empty() => Ok(Flow::Next),
                    chosen => chosen.flow(machine),
                })
            }
            Statement::Loop { test, test_first, body, step } => {
                self.repeat(test, *test_first, body, step, Block::cost(std::slice::from_ref(statement)))
            }
            Statement::ForEach { element, items, body } => self.for_each(*element, items, body),
            Statement::Switch { subject, cases } => self.switch(subject, cases),
            &Statement::Break(levels) => Step::control(move |_| Ok(Flow::Break(levels))),
            &Statement::Continue(levels) => Step::control(move |_| Ok(Flow::Continue(levels))),
            Statement::Return(value) => {
                Step::Return(value.as_ref().map_or(Operand::Constant(Value::Null), |value| self.operand(value)))
            }
            Statement::Throw(thrown) => self.throw(thrown),
            Statement::Try { body, catches, finally, .. } => self.attempt(body, catches, finally),
            Statement::Modify { fact, body, changed, span } => self.modify(fact, body, changed.into(), *span),
        };
        steps.push(step);
    }

    fn repeat(&mut self, test: &Expr, test_first: bool, body: &[Statement], step: &[Expr], cost: u64) -> Step {
        let (span, test, body, step) = (test.span, self.test(test), self.block(body), self.effects(step));
        Step::control(move |machine| {
            let mut enter = !test_first || test.holds(machine)?;
            while enter {
                machine.burn(cost).and_then(|()| machine.heap.ensure_room(0)).map_err(|fault| fault.at(span))?;
                let flow = body.flow_in_line(machine)?;
                if !flow.goes_on_looping() {
                    return Ok(flow.outside());
                }
                step.flow_in_line(machine)?;
                enter = test.holds(machine)?;
            }
            Ok(Flow::Next)
        })
    }

    fn for_each(&mut self, element: VarId, items: &Expr, body: &[Statement]) -> Step {
        let (span, cost) = (items.span, Block::cost(body));
        let (element, items, body) = (self.reserve(element), self.operand(items), self.block(body));
        Step::control(move |machine| {
            let items = items.compute(machine)?;
            let items = value::elements(&machine.heap, items).ok_or_else(|| {
                Fault::misfit(items, format!("cannot loop over {}", value::class_name(&machine.heap, items))).at(span)
            })?;
            machine.burn(items.len() as u64).map_err(|fault| fault.at(span))?;
            for item in items {
                machine.burn(cost).and_then(|()| machine.heap.ensure_room(0)).map_err(|fault| fault.at(span))?;
                machine.set_slot(element, item);
                let flow = body.flow_in_line(machine)?;
                if !flow.goes_on_looping() {
                    return Ok(flow.outside());
                }
            }
            Ok(Flow::Next)
        })
    }

    fn switch(&mut self, subject: &Expr, cases: &[Case]) -> Step {
        let (span, subject) = (subject.span, self.operand(subject));
        let default = cases.iter().position(|case| case.is_default).unwrap_or(cases.len());
        let labels =
            cases.iter().enumerate().flat_map(|(place, case)| case.labels.iter().map(move |label| (place, label)));
        let labels: Box<[_]> = labels.map(|(place, label)| (place, self.operand(label))).collect();
        let bodies: Box<[_]> = cases.iter().map(|case| self.block(&case.body)).collect();
        Step::control(move |machine| {
            let subject = subject.get(machine)?;
            if subject == Value::Null {
                return Err(Fault::null("cannot switch on null").at(span));
            }
            let mut start = default;
            for (place, label) in &labels {
                let label = label.get(machine)?;
                if test::compare(&machine.heap, Comparison::Eq, &subject, &label) {
                    start = *place;
                    break;
                }
            }
            for body in &bodies[start..] {
                match body.flow(machine)? {
                    Flow::Next => {}
                    jump => return Ok(jump.outside()),
                }
            }
            Ok(Flow::Next)
        })
    }

    fn throw(&mut self, thrown: &Expr) -> Step {
        let (span, thrown) = (thrown.span, self.operand(thrown));
        Step::control(move |machine| {
            let (thrown, mut message) = (thrown.compute(machine)?, String::new());
            value::write_text(&machine.heap, thrown, &mut message)?;
            let fault = match machine.heap.as_object(thrown) {
                Some(&Object::Composite(class, _)) => {
                    let message = message.trim_start_matches(class.package()).trim_start_matches('.').to_owned();
                    Fault::thrown(class, thrown, message)
                }
                _ if thrown == Value::Null => Fault::null("null is thrown"),
                _ => Fault::new(message),
            };
            Err(fault.at(span))
        })
    }

    /// Nothing runs after a limit has been reached, not even `finally`.
    fn attempt(&mut self, body: &[Statement], catches: &[Catch], finally: &[Statement]) -> Step {
        /// For making the message, too.
        const STEPS_TO_CATCH: u64 = 60;
        let (body, finally) = (self.block(body), self.block(finally));
        let compile = |catch: &Catch| (catch.classes.clone(), self.reserve(catch.variable), self.block(&catch.body));
        let catches: Box<[_]> = catches.iter().map(compile).collect();
        Step::control(move |machine| {
            let outcome = body.flow(machine).or_else(|fault| {
                let takes = |&class: &Class| fault.class().is_some_and(|own| own.extends(class));
                let Some((_, variable, handler)) = catches.iter().find(|catch| catch.0.iter().any(takes)) else {
                    return Err(fault);
                };
                machine.burn(STEPS_TO_CATCH)?;
                let exception = fault.exception(&mut machine.heap);
                machine.set_slot(*variable, exception);
                handler.flow(machine)
            });
            if outcome.as_ref().is_err_and(|fault| fault.class().is_none()) {
                return outcome;
            }
            let returned = std::mem::take(&mut machine.returned);
            match finally.flow(machine)? {
                Flow::Next => {
                    machine.returned = returned;
                    outcome
                }
                jump => Ok(jump),
            }
        })
    }

    fn modify(&mut self, fact: &Expr, body: &[Expr], changed: FieldMask, span: Span) -> Step {
        let (fact, body) = (self.operand(fact), self.operands(body));
        Step::control(move |machine| {
            let fact = fact.get(machine)?;
            if fact == Value::Null {
                return Err(Fault::new("null cannot be a fact").at(span));
            }
            // Announced first, so that the network hears of the fields that a failing body did write.
            machine.request(Request::Modify(fact, changed.clone())).map_err(|fault| fault.at(span))?;
            body.iter().try_for_each(|change| change.run(machine))?;
            Ok(Flow::Next)
        })
    }
}

/// If these are the parts of `i++` or `i--`, the assignment alone, without the copy that keeps the old value.
fn as_prefix_step(parts: &[Expr]) -> Option<Expr> {
    let [copy, step, old] = parts else { return None };
    let (ExprKind::Assign(Place::Var(kept), read), ExprKind::Assign(Place::Var(stepped), new)) =
        (&copy.kind, &step.kind)
    else {
        return None;
    };
    let is_step = old.kind == ExprKind::Var(*kept)
        && read.kind == ExprKind::Var(*stepped)
        && !new.contains(|part| matches!(part.kind, ExprKind::Assign(..)));
    is_step.then(|| {
        let mut step = step.clone();
        step.replace(&old.kind, &read.kind);
        step
    })
}
