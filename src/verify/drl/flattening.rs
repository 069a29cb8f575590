//! Reading an action's statements as the steps of an [`Action`].
//!
//! Locals are written out as they are assigned. What cannot be told from the match alone, such as a value computed in a
//! loop, is [`unknown`].

use super::action::{Action, Deed, Step};
use super::hierarchy::related;
use crate::diag::Span;
use crate::model::{Effect, Expr, ExprKind, FunctionId, Literal, Place, Program, Rule, Statement, VarId};
use crate::pattern::Branch;
use crate::value::{FieldId, Primitive, Type, TypeId};

/// Slots from here on stand for the objects that the action makes.
const FIRST_MADE: u32 = 1 << 31;
const UNKNOWN: VarId = VarId(FIRST_MADE - 1);
/// The most nodes in a value, once locals are written out.
const LARGEST_VALUE: usize = 100;

impl Action {
    pub(super) fn of(program: &Program, rule: &Rule, branch: &Branch) -> Self {
        let mut flattening = Flattening {
            program,
            action: Self::default(),
            locals: branch.bindings.clone(),
            guard: Vec::new(),
            made: Vec::new(),
            called: Vec::new(),
            in_call: false,
            in_loop: false,
            may_have_left: false,
        };
        flattening.block(&rule.action);
        flattening.action
    }
}

/// A value of which only the type is known.
fn unknown(ty: &Type, span: Span) -> Expr {
    Expr::new(ExprKind::Var(UNKNOWN), ty.clone(), span)
}

/// The outcome of a test on two `int` literals, such as the one that chooses among a rule's named actions.
fn settled(test: &Expr) -> Option<bool> {
    let ExprKind::Compare(comparison, left, right) = &test.kind else { return None };
    let (ExprKind::Literal(Literal::Int(left)), ExprKind::Literal(Literal::Int(right))) = (&left.kind, &right.kind)
    else {
        return None;
    };
    Some(comparison.accepts(Some(left.cmp(right))))
}

fn is_vague(expr: &Expr) -> bool {
    expr.contains(|expr| matches!(expr.kind, ExprKind::Var(slot) if slot >= UNKNOWN))
}

/// An object that the action has made.
struct Made {
    ty: TypeId,
    /// By field.
    values: Vec<Expr>,
    /// How many guards stood around its making.
    depth: usize,
    inserted: bool,
}

struct Flattening<'a> {
    program: &'a Program,
    action: Action,
    locals: Vec<Option<Expr>>,
    guard: Vec<Expr>,
    made: Vec<Made>,
    /// The functions that the present call reaches.
    called: Vec<FunctionId>,
    in_call: bool,
    in_loop: bool,
    /// Whether a `return` or a `throw` has gone before.
    may_have_left: bool,
}

impl Flattening<'_> {
    fn block(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Expr(expr) => _ = self.value(expr),
            Statement::If { test, yes, no } => {
                let test = self.value(test);
                if let Some(holds) = settled(&test) {
                    return self.block(if holds { yes } else { no });
                }
                let opposite = Expr::new(ExprKind::Not(test.clone().into()), Type::BOOLEAN, test.span);
                self.guarded(test, |this| this.block(yes));
                self.guarded(opposite, |this| this.block(no));
            }
            Statement::Loop { test, body, step, .. } => self.repeated(test.span, |this| {
                this.value(test);
                this.block(body);
                step.iter().for_each(|step| _ = this.value(step));
            }),
            Statement::ForEach { items, body, .. } => {
                self.value(items);
                self.repeated(items.span, |this| this.block(body));
            }
            Statement::Switch { subject, cases } => {
                self.value(subject);
                self.perhaps(subject.span, |this| cases.iter().for_each(|case| this.block(&case.body)));
            }
            Statement::Try { body, catches, finally, span } => {
                // Any statement may be the last to run, and a `throw` need not end the action.
                for block in std::iter::once(body).chain(catches.iter().map(|catch| &catch.body)) {
                    self.perhaps(*span, |this| this.block(block));
                }
                self.block(finally);
            }
            Statement::Break(_) | Statement::Continue(_) => {}
            Statement::Return(None) => self.may_have_left = true,
            Statement::Return(Some(value)) | Statement::Throw(value) => {
                self.value(value);
                self.may_have_left = true;
            }
            Statement::Modify { fact, body, changed, .. } => {
                let target = self.value(fact);
                body.iter().for_each(|setter| _ = self.value(setter));
                self.step(target, Deed::Announce(changed.into()));
            }
        }
    }

    /// A function may do what it does at any time, to any object.
    fn function(&mut self, function: FunctionId) {
        let function = &self.program.functions[function.0 as usize];
        let outer = (std::mem::take(&mut self.locals), self.may_have_left);
        self.locals = vec![None; function.variables.len()];
        self.repeated(function.span, |this| this.block(&function.body));
        (self.locals, self.may_have_left) = outer;
    }

    fn guarded(&mut self, guard: Expr, run: impl FnOnce(&mut Self)) {
        self.guard.push(guard);
        run(self);
        self.guard.pop();
    }

    fn perhaps(&mut self, span: Span, run: impl FnOnce(&mut Self)) {
        self.guarded(unknown(&Type::BOOLEAN, span), run);
    }

    /// The first round makes all that the loop assigns unknown, so the second stands for every later one.
    fn repeated(&mut self, span: Span, run: impl Fn(&mut Self)) {
        let nested = std::mem::replace(&mut self.in_loop, true);
        (0..if nested { 1 } else { 2 }).for_each(|_| self.perhaps(span, &run));
        self.in_loop = nested;
    }

    fn step(&mut self, mut target: Expr, deed: Deed) {
        if let ExprKind::Cast(inner) = target.kind.clone()
            && matches!(inner.ty, Type::Record(_))
        {
            target.kind = inner.kind;
        }
        let doubt = self.may_have_left.then(|| unknown(&Type::BOOLEAN, target.span));
        self.action.steps.push(Step { guard: self.guard.iter().cloned().chain(doubt).collect(), target, deed });
    }

    fn value(&mut self, expr: &Expr) -> Expr {
        let mut value = expr.clone();
        self.run(&mut value);
        value
    }

    /// Notes what an expression does, and replaces it with its value.
    fn run(&mut self, expr: &mut Expr) {
        let mut sure = usize::MAX;
        if matches!(expr.kind, ExprKind::All(_) | ExprKind::Any(_) | ExprKind::Conditional(..)) {
            sure = 1;
        }
        expr.operands_mut(&mut |operand| match sure.checked_sub(1) {
            Some(left) => {
                sure = left;
                self.run(operand);
            }
            None => self.perhaps(operand.span, |this| this.run(operand)),
        });
        if let Some(value) = self.outcome(expr) {
            let mut size = 0;
            value.walk(&mut |_| size += 1);
            *expr = if size > LARGEST_VALUE { unknown(&expr.ty, expr.span) } else { value };
        }
    }

    /// The value of an expression whose operands have run, unless that is the expression itself.
    fn outcome(&mut self, expr: &Expr) -> Option<Expr> {
        let vague = || unknown(&expr.ty, expr.span);
        match &expr.kind {
            ExprKind::Var(local) => Some(self.locals[local.index()].clone().unwrap_or_else(vague)),
            ExprKind::Field(record, field) => self.read(record, *field, expr),
            ExprKind::Assign(Place::Var(local), value) => {
                let old = self.locals[local.index()].take();
                self.locals[local.index()] =
                    Some(old.map_or_else(|| (**value).clone(), |old| self.either(value, old, 0)));
                Some((**value).clone())
            }
            ExprKind::Assign(Place::Field(record, field), value) => {
                self.write(record, *field, value);
                Some((**value).clone())
            }
            ExprKind::Sequence(parts) => parts.last().cloned(),
            ExprKind::New(ty, given) => Some(self.make(*ty, given, expr.span)),
            ExprKind::Effect(effect, operands) => {
                self.effect(*effect, operands.first());
                Some(vague())
            }
            ExprKind::Library(builtin, _) if !builtin.pure => {
                self.action.does_more = true;
                self.action.mutates |= !builtin.name.starts_with("print");
                Some(vague())
            }
            ExprKind::Library(_, operands) | ExprKind::Concat(operands) => self.may_be_stale(operands).then(vague),
            ExprKind::Call(function, operands)
                if let Some(native) = &self.program.functions[function.0 as usize].native
                    && !native.pure =>
            {
                self.action.does_more = true;
                native.writes.iter().for_each(|&place| self.write_anything(&operands[place], expr.span));
                Some(vague())
            }
            ExprKind::Call(function, operands) | ExprKind::Lambda(function, operands) => {
                self.call(*function);
                self.may_be_stale(operands).then(vague)
            }
            _ => None,
        }
    }

    /// Reads each function that a call reaches once, from a work list, since calls may recurse.
    fn call(&mut self, function: FunctionId) {
        if !self.called.contains(&function) {
            self.called.push(function);
        }
        if !std::mem::replace(&mut self.in_call, true) {
            let mut next = 0;
            while let Some(&function) = self.called.get(next) {
                self.function(function);
                next += 1;
            }
            self.called.clear();
            self.in_call = false;
        }
    }

    /// Whether a call may see something that the action has changed.
    fn may_be_stale(&self, operands: &[Expr]) -> bool {
        let is_object = |operand: &Expr| matches!(operand.ty, Type::Record(_) | Type::Library(..) | Type::Array(_));
        (self.action.mutates || self.action.writes().next().is_some()) && operands.iter().any(is_object)
    }

    /// The new value if the guards past the first `depth` hold, and otherwise the old.
    fn either(&self, new: &Expr, old: Expr, depth: usize) -> Expr {
        let guard = self.guard.get(depth..).unwrap_or_default();
        let mut size = 0;
        old.walk(&mut |_| size += 1);
        if guard.is_empty() {
            return new.clone();
        } else if size > LARGEST_VALUE || guard.iter().any(is_vague) {
            return unknown(&old.ty, new.span);
        }
        let (test, ty) = (Expr::new(ExprKind::All(guard.to_vec()), Type::BOOLEAN, new.span), old.ty.clone());
        let ty = if ty == Type::Null { new.ty.clone() } else { ty };
        Expr::new(ExprKind::Conditional(test.into(), new.clone().into(), old.into()), ty, new.span)
    }

    fn made_by(&self, expr: &Expr) -> Option<usize> {
        let ExprKind::Var(VarId(slot)) = expr.kind else { return None };
        slot.checked_sub(FIRST_MADE).map(|place| place as usize)
    }

    fn make(&mut self, ty: TypeId, given: &[(FieldId, Expr)], span: Span) -> Expr {
        let declaration = &self.program.schema[ty];
        let defaults = self.program.defaults.get(ty.index()).map_or(&[][..], Vec::as_slice);
        let value = |field: FieldId| match given.iter().rev().chain(defaults).find(|(own, _)| *own == field) {
            Some((_, value)) => value.clone(),
            None => Expr::new(ExprKind::Literal(zero(&declaration[field].ty)), declaration[field].ty.clone(), span),
        };
        let values = declaration.field_ids().map(value).collect();
        self.made.push(Made { ty, values, depth: self.guard.len(), inserted: false });
        Expr::new(ExprKind::Var(VarId(FIRST_MADE + self.made.len() as u32 - 1)), Type::Record(ty), span)
    }

    fn read(&self, record: &Expr, field: FieldId, whole: &Expr) -> Option<Expr> {
        let vague = || unknown(&whole.ty, whole.span);
        if let Some(made) = self.made_by(record) {
            return Some(self.made[made].values.get(field.index()).cloned().unwrap_or_else(vague));
        }
        let schema = &self.program.schema;
        let may_alias = |step: &Step| related(schema, &step.target.ty, &record.ty);
        let (step, _, value) = self.action.writes().filter(|&(step, own, _)| own == field && may_alias(step)).last()?;
        let is_sure = step.target.kind == record.kind && self.guard.starts_with(&step.guard) && !is_vague(record);
        Some(if is_sure && !step.guard.iter().any(is_vague) { value.clone() } else { vague() })
    }

    fn write(&mut self, record: &Expr, field: FieldId, value: &Expr) {
        match self.made_by(record).filter(|&made| field.index() < self.made[made].values.len()) {
            Some(made) => {
                let Made { values, depth, inserted, .. } = &self.made[made];
                let (value, inserted) = (self.either(value, values[field.index()].clone(), *depth), *inserted);
                self.made[made].values[field.index()] = value;
                if !inserted {
                    return;
                }
            }
            None if is_vague(record) => {
                let schema = &self.program.schema;
                for made in self.made.iter_mut().filter(|made| related(schema, &Type::Record(made.ty), &record.ty)) {
                    made.values.get_mut(field.index()).into_iter().for_each(|old| *old = unknown(&old.ty, old.span));
                }
            }
            None => {}
        }
        self.step(record.clone(), Deed::Write(field, value.clone()));
    }

    /// The application's code may give any field of the record any value.
    fn write_anything(&mut self, record: &Expr, span: Span) {
        let (Type::Record(ty), schema) = (&record.ty, &self.program.schema) else { return };
        for field in schema[*ty].field_ids() {
            self.write(record, field, &unknown(&schema[*ty][field].ty, span));
        }
    }

    fn effect(&mut self, effect: Effect, operand: Option<&Expr>) {
        match (effect, operand) {
            (Effect::Insert | Effect::InsertLogical, Some(fact)) => {
                let new = self.made_by(fact).map(|made| {
                    let made = &mut self.made[made];
                    made.inserted = true;
                    let fields = (0..).map(FieldId).zip(made.values.iter().cloned()).collect();
                    Expr::new(ExprKind::New(made.ty, fields), Type::Record(made.ty), fact.span)
                });
                self.step(new.unwrap_or_else(|| fact.clone()), Deed::Insert);
            }
            (Effect::Delete, Some(fact)) => self.step(fact.clone(), Deed::Delete),
            _ => self.action.does_more = true,
        }
    }
}

fn zero(ty: &Type) -> Literal {
    match ty {
        Type::Primitive(Primitive::Boolean) => Literal::Bool(false),
        Type::Primitive(Primitive::Char) => Literal::Char(0),
        Type::Primitive(Primitive::Long) => Literal::Long(0),
        Type::Primitive(Primitive::Float) => Literal::Float(0),
        Type::Primitive(Primitive::Double) => Literal::Double(0),
        Type::Primitive(_) => Literal::Int(0),
        _ => Literal::Null,
    }
}
