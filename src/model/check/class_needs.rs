//! Reads the Java code that the rules reach, and reports what of it cannot run as names for the application to bind.
//!
//! Such a routine keeps its signature, and becomes native code that fails. The program stays well typed, so it can be
//! verified with the call as an unknown.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::Checker;
use super::class_routines::{Obstacle, Routine, Use};
use super::names::capitalised;
use crate::diag::Diagnostic;
use crate::model::{Expr, ExprKind, FunctionId, NameKind, Native, Statement};
use crate::value::{Fault, Type};

/// What reading the code has shown.
#[derive(Default)]
struct Survey {
    /// Each routine that was reached, with those that call it.
    callers: IndexMap<FunctionId, Vec<FunctionId>>,
    obstacles: IndexMap<FunctionId, Obstacle>,
    /// For each routine that cannot run, the one whose obstacle is to blame.
    culprits: HashMap<FunctionId, FunctionId>,
}

impl Checker<'_> {
    pub(super) fn class_bodies(&mut self) {
        let survey = self.survey();
        let uses = std::mem::take(&mut self.java.routines.uses);
        let in_conditions: HashSet<_> =
            uses.iter().filter(|used| used.in_condition).map(|used| used.function).collect();
        for (&function, &culprit) in &survey.culprits {
            self.stub(function, culprit, in_conditions.contains(&function));
        }
        uses.iter().for_each(|used| self.report_use(used, &survey));
        self.drop_failed_defaults(&survey);
        survey.callers.keys().for_each(|&id| self.note_formula(id));
        self.report_flaws();
    }

    fn survey(&mut self) -> Survey {
        let defaults = self.program.defaults.iter().flatten().flat_map(|(_, value)| self.routines_run_by(value));
        let wanted = self.java.routines.uses.iter().map(|used| used.function).chain(defaults);
        let mut survey = Survey { callers: wanted.map(|id| (id, Vec::new())).collect(), ..Survey::default() };
        let mut next = 0;
        while let Some((&id, _)) = survey.callers.get_index(next) {
            next += 1;
            survey.obstacles.extend(self.complete_routine(id).err().map(|obstacle| (id, obstacle)));
            self.callees(id).into_iter().for_each(|callee| survey.callers.entry(callee).or_default().push(id));
        }
        let mut pending: Vec<_> = survey.obstacles.keys().rev().map(|&id| (id, id)).collect();
        // Printing an `Object` could meet any class. It fails only if it does meet one whose `toString` cannot run.
        let is_spared = |id: &FunctionId| self.java.routines.by_id[id] == Routine::Text(Type::OBJECT);
        while let Some((id, culprit)) = pending.pop() {
            if !is_spared(&id) && !survey.culprits.contains_key(&id) {
                survey.culprits.insert(id, culprit);
                pending.extend(survey.callers[&id].iter().map(|&caller| (caller, culprit)));
            }
        }
        survey
    }

    /// The routines that a function calls, itself or in its lambdas.
    fn callees(&self, id: FunctionId) -> Vec<FunctionId> {
        let (mut callees, mut bodies) = (Vec::new(), vec![id]);
        while let Some(id) = bodies.pop() {
            for statement in &self.program.functions[id.0 as usize].body {
                statement.walk_exprs(&mut |expr| match expr.kind {
                    ExprKind::Lambda(lambda, _) => bodies.push(lambda),
                    _ => callees.extend(self.routines_run_by(expr)),
                });
            }
        }
        callees
    }

    fn note_formula(&mut self, id: FunctionId) {
        const MOST_NODES: usize = 40;
        let function = &self.program.functions[id.0 as usize];
        let [Statement::Return(Some(value))] = &function.body[..] else { return };
        let mut nodes = 0;
        let is_involved = value.contains(|part| {
            nodes += 1;
            nodes > MOST_NODES || matches!(part.kind, ExprKind::Assign(..) | ExprKind::Lambda(..) | ExprKind::New(..))
        });
        let is_method = matches!(self.java.routines.by_id[&id], Routine::Method(_));
        if is_method && !is_involved && value.ty == function.returns && function.variables.len() == function.parameters
        {
            self.program.classes.formulas.insert(id, value.clone());
        }
    }

    /// As Drools does, it takes whatever a condition calls to have no effects.
    fn stub(&mut self, id: FunctionId, culprit: FunctionId, in_condition: bool) {
        let message = format!("`{}` has not been bound, and its Java cannot run here", self.label(culprit));
        let pure = in_condition || matches!(self.java.routines.by_id[&id], Routine::Text(_) | Routine::Value(_));
        let function = &mut self.program.functions[id.0 as usize];
        function.body.clear();
        function.variables.truncate(function.parameters);
        let is_written = |&place: &usize| !pure && matches!(function.variables[place].ty, Type::Record(_));
        let writes = (0..function.parameters).filter(is_written).collect();
        function.native = Some(Native { pure, writes, code: Arc::new(move |_| Err(Fault::new(message.clone()))) });
    }

    /// What the application would call it.
    fn label(&self, id: FunctionId) -> String {
        let classes = self.classes();
        match self.java.routines.by_id[&id] {
            Routine::Signature(method) | Routine::Method(method) | Routine::Dispatch(_, method) => {
                format!("{}.{}", classes[method.0].name, classes.method(method).signature())
            }
            Routine::New(made) | Routine::Initialise(made) => format!("new {}", classes.constructor(made).signature()),
            Routine::Value(place) => {
                let field = self.java.routines.values[place].field;
                format!("{}.{}", classes[field.0].name, classes.field(field).name)
            }
            Routine::Text(ref ty) => format!("{}.toString()", self.show(ty)),
        }
    }

    /// Rules that are only verified can do without the code, and list it among their needs.
    fn report_use(&mut self, used: &Use, survey: &Survey) {
        let Some(&culprit) = survey.culprits.get(&used.function) else { return };
        let (kind, name) = match used.made {
            Some(made) => (NameKind::Constructor, format!("new {}", self.classes()[made].name)),
            None => (self.name_kind(used.function), self.label(used.function)),
        };
        if self.infers() {
            return self.need_function(used.function.0 as usize, kind, name);
        }
        let blamed = self.label(culprit);
        let through = if blamed == name { String::new() } else { format!("it needs `{blamed}`, and ") };
        let explain = |why| Diagnostic::error("unbound", used.span, format!("`{name}` needs binding: {through}{why}"));
        let error = match &survey.obstacles[&culprit] {
            Obstacle::Absent(why) => explain(*why),
            Obstacle::Beyond(cause) => {
                explain("its code is beyond the action language").with_related(cause.span, &cause.message)
            }
        };
        let purity =
            if used.in_condition && matches!(kind, NameKind::Function | NameKind::Method) { "pure_" } else { "" };
        self.diagnostics.push(error.with_help(format!("supply it from Rust, with `Builder::{purity}{kind}`")));
    }

    fn name_kind(&self, id: FunctionId) -> NameKind {
        let (classes, routines) = (self.classes(), &self.java.routines);
        match &routines.by_id[&id] {
            Routine::New(_) => NameKind::Constructor,
            &Routine::Value(place) if classes.field(routines.values[place].field).is_static => NameKind::Constant,
            routine if routine.member(classes).is_some_and(|member| member.is_static) => NameKind::Function,
            _ => NameKind::Method,
        }
    }

    /// A fact that does not give such a field holds null or zero there, which rules that read it must be told.
    fn drop_failed_defaults(&mut self, survey: &Survey) {
        let mut failed = Vec::new();
        for defaults in &mut self.program.defaults {
            let called = |value: &Expr| if let ExprKind::Call(id, _) = value.kind { Some(id) } else { None };
            let fails = |(_, value): &mut (_, Expr)| called(value).is_some_and(|id| survey.culprits.contains_key(&id));
            failed.extend(defaults.extract_if(.., fails).filter_map(|(_, value)| called(&value)));
        }
        let words = if failed.is_empty() { HashSet::default() } else { self.words_of_rules() };
        for id in failed {
            let Routine::Value(place) = self.java.routines.by_id[&id] else { continue };
            let (classes, member) = (self.classes(), self.java.routines.values[place].field);
            let (name, at) = (&classes.field(member).name, &classes.field(member).at);
            let spellings = [name.clone(), format!("get{}", capitalised(name)), format!("is{}", capitalised(name))];
            let is_used = classes.progeny(member.0).iter().any(|&class| words.contains(&*classes[class].name));
            if is_used && spellings.iter().any(|spelling| words.contains(&**spelling)) {
                let message = format!("the first value of `{}` cannot be computed here", self.label(id));
                let warning = Diagnostic::warning("java", self.span_of(at), message);
                self.diagnostics.push(warning.with_help("give the field in every fact, or it starts as null or zero"));
            }
        }
    }
}
