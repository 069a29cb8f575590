//! The account of what each rule, function and query needs or has lost, and the verdict on each error.

use foldhash::{HashMap, HashSet};

use super::super::Checker;
use super::super::body::Owner;
use super::code::absent_code;
use crate::diag::{Diagnostic, Severity, SourceId, Span};
use crate::model::{
    Attributes, Condition, Effect, Expr, ExprKind, Gist, NameKind, Need, Obstacle, Part, Program, Rule, Statement,
    Unknown, Unknowns,
};
use crate::syntax::ast::{self, Item};
use crate::value::Type;

/// Errors that no missing class explains, and that leave nothing worth verifying.
const FATAL: [&str; 4] = ["too-large", "too-deep", "host-mismatch", "bad-binding"];
/// Errors that are probably mistakes even where classes are missing.
const SUSPECT: [&str; 5] = ["syntax", "duplicate-name", "unknown-name", "bad-literal", "assignment"];
/// The code of a mistake that Drools lets pass.
pub(super) const NEVER_MATCHES: &str = "never-matches";

/// A function or a query, by its place in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::model::check) enum Callable {
    Function(usize),
    Query(usize),
}

#[derive(Debug, Default)]
struct Account {
    unknown: Unknown,
    calls: Vec<(Callable, Part)>,
}

#[derive(Debug, Default)]
pub(super) struct Ledger {
    current: Account,
    /// Where the diagnostics of the current definition start.
    mark: usize,
    /// The parser's errors. Only those within an action or a function can be got round.
    unparsed: Vec<Diagnostic>,
    declarations: Unknown,
    /// What stands in the way of all the rules of a file.
    file_obstacles: HashMap<SourceId, Vec<Obstacle>>,
    rules: Vec<Account>,
    callables: HashMap<Callable, Account>,
    /// How many functions and queries have been closed.
    counts: (usize, usize),
}

fn is_error(diagnostic: &Diagnostic) -> bool {
    diagnostic.severity == Severity::Error
}

fn contains(outer: Span, inner: Span) -> bool {
    outer.source() == inner.source() && (outer.bytes().start..=outer.bytes().end).contains(&inner.bytes().start)
}

impl<'s> Checker<'s> {
    fn current_part(&self) -> Part {
        match self.body.owner {
            Owner::Declaration => Part::Declaration,
            _ if self.in_condition() => Part::Conditions,
            _ => Part::Action,
        }
    }

    /// Notes that the rule, function or query at hand uses a name that the application must supply.
    pub(in crate::model::check) fn need(&mut self, kind: NameKind, name: &str, span: Span) {
        let need = Need { kind, name: name.into(), guess: None, part: self.current_part(), span };
        self.inference.ledger.current.unknown.need(need);
    }

    /// Notes that whatever calls this function needs the application to supply it.
    pub(in crate::model::check) fn need_function(&mut self, place: usize, kind: NameKind, name: String) {
        let need = Need { kind, name, guess: None, part: Part::Declaration, span: self.program.functions[place].span };
        self.inference.ledger.callables.entry(Callable::Function(place)).or_default().unknown.need(need);
    }

    pub(super) fn need_property(&mut self, name: String, guess: Option<String>, span: Span) {
        let need = Need { kind: NameKind::Property, name, guess, part: self.current_part(), span };
        self.inference.ledger.current.unknown.need(need);
    }

    /// Whether any type in the rule, function or query at hand may be a guess.
    pub(in crate::model::check) fn uses_unknowns(&self) -> bool {
        let Account { unknown, .. } = &self.inference.ledger.current;
        let is_inferred = |variable: &crate::model::Variable| self.open_node(&variable.ty).is_some();
        !unknown.needs.is_empty() || !unknown.obstacles.is_empty() || self.body.variables.iter().any(is_inferred)
    }

    pub(in crate::model::check) fn note_use(&mut self, callable: Callable) {
        let call = (callable, self.current_part());
        let calls = &mut self.inference.ledger.current.calls;
        if self.inference.is_on && !calls.contains(&call) {
            calls.push(call);
        }
    }

    pub(super) fn has_errors(&self, mark: usize) -> bool {
        self.diagnostics[mark..].iter().any(is_error)
    }

    fn take_errors(&mut self, mark: usize) -> Vec<Diagnostic> {
        self.diagnostics.extract_if(mark.., |diagnostic| is_error(diagnostic)).collect()
    }

    /// Takes the errors since the mark as obstacles that an unknown value has got round.
    pub(super) fn excuse(&mut self, mark: usize, part: Part, span: Span) {
        let mut errors = self.take_errors(mark);
        errors.extend(errors.is_empty().then(|| unreadable(span)));
        let obstacles = errors.into_iter().map(|error| Obstacle { error, part, is_total: false });
        self.inference.ledger.current.unknown.obstacles.extend(obstacles);
    }

    /// Sets aside the errors since the mark as the parser's.
    pub(in crate::model::check) fn note_unparsed(&mut self, mark: usize) {
        if self.infers() {
            let errors = self.take_errors(mark);
            self.inference.ledger.unparsed.extend(errors);
        }
    }

    /// Closes the account of all that comes before the bodies.
    pub(in crate::model::check) fn close_declarations(&mut self) {
        if !self.infers() {
            return;
        }
        let errors = self.take_errors(0);
        let ledger = &mut self.inference.ledger;
        ledger.declarations = std::mem::take(&mut ledger.current).unknown;
        let obstacles = errors.into_iter().map(|error| Obstacle { error, part: Part::Declaration, is_total: true });
        ledger.declarations.obstacles.extend(obstacles);
        ledger.mark = self.diagnostics.len();
    }

    /// Closes the account of an item that has just been checked, and leaves out what has errors.
    pub(in crate::model::check) fn close_item(&mut self, item: &Item<'s>) {
        if !self.infers() {
            return;
        }
        let errors = self.take_errors(self.inference.ledger.mark);
        self.inference.ledger.mark = self.diagnostics.len();
        match item {
            Item::Rule(rule) => self.close_rule(rule, errors),
            Item::Function(function) => self.close_function(function.span, errors),
            Item::Query(_) => self.close_query(errors),
            Item::Unit(name) => {
                let error = Diagnostic::error("unsupported", name.span, "a rule unit is not supported");
                self.obstruct_file(error);
            }
            _ => errors.into_iter().for_each(|error| self.obstruct_file(error)),
        }
    }

    fn obstruct_file(&mut self, error: Diagnostic) {
        let obstacles = self.inference.ledger.file_obstacles.entry(error.span.source()).or_default();
        obstacles.push(Obstacle { error, part: Part::Attributes, is_total: true });
    }

    fn take_unparsed(&mut self, within: Span) -> Vec<Diagnostic> {
        self.inference.ledger.unparsed.extract_if(.., |error| contains(within, error.span)).collect()
    }

    fn close_account(&mut self, errors: impl IntoIterator<Item = (Diagnostic, Part)>) -> Account {
        let mut account = std::mem::take(&mut self.inference.ledger.current);
        let obstacles = errors.into_iter().map(|(error, part)| Obstacle { error, part, is_total: true });
        account.unknown.obstacles.extend(obstacles);
        account
    }

    fn close_rule(&mut self, syntax: &ast::Rule<'s>, mut errors: Vec<Diagnostic>) {
        // What the parser has to say comes first, since other errors may only follow from it.
        // Comments before and after the action's statements belong to it too.
        let action = (syntax.condition_span.bytes().end + 1).min(syntax.span.bytes().end)..syntax.span.bytes().end;
        let action = Span::new(syntax.span.source(), action);
        errors.splice(0..0, self.take_unparsed(action));
        let rule = self.program.rules.last().expect("the rule has just been added");
        errors.extend(first_invalid(&rule.action).filter(|_| errors.is_empty()).map(unreadable));
        let moves_unknown_fact = moved_facts(&rule.action).iter().any(|fact| self.unsettled(&fact.ty).is_some());
        let header = Span::new(syntax.span.source(), syntax.span.bytes().start..syntax.condition_span.bytes().start);
        let parent = syntax.header.parent.map(|parent| parent.span);
        let part = |span: Span| match span {
            _ if contains(action, span) => Part::Action,
            _ if contains(header, span) && parent != Some(span) && span.bytes().start < header.bytes().end => {
                Part::Attributes
            }
            _ => Part::Conditions,
        };
        let mut account = self.close_account(errors.into_iter().map(|error| {
            let part = part(error.span);
            (error, part)
        }));
        account.unknown.moves_unknown_fact = moves_unknown_fact;
        self.inference.ledger.rules.push(account);
    }

    fn close_function(&mut self, span: Span, mut errors: Vec<Diagnostic>) {
        let place = self.inference.ledger.counts.0;
        self.inference.ledger.counts.0 += 1;
        errors.splice(0..0, self.take_unparsed(span));
        let function = &mut self.program.functions[place];
        errors.extend(first_invalid(&function.body).filter(|_| errors.is_empty()).map(unreadable));
        if !errors.is_empty() {
            (function.body, function.native) = (Vec::new(), Some(absent_code(false)));
            function.variables.truncate(function.parameters);
        }
        let account = self.close_account(errors.into_iter().map(|error| (error, Part::Declaration)));
        self.inference.ledger.callables.insert(Callable::Function(place), account);
    }

    fn close_query(&mut self, errors: Vec<Diagnostic>) {
        let place = self.inference.ledger.counts.1;
        self.inference.ledger.counts.1 += 1;
        let account = self.close_account(errors.into_iter().map(|error| (error, Part::Declaration)));
        self.inference.ledger.callables.insert(Callable::Query(place), account);
    }
}

fn unreadable(span: Span) -> Diagnostic {
    Diagnostic::error("unreadable", span, "this rests on something that could not be read")
}

fn first_invalid(statements: &[Statement]) -> Option<Span> {
    let mut found = None;
    for statement in statements {
        statement.walk_exprs(&mut |expr| found = found.or((expr.ty == Type::Error).then_some(expr.span)));
    }
    found
}

/// The objects that an action inserts, changes or deletes.
fn moved_facts(action: &[Statement]) -> Vec<&Expr> {
    let mut facts = Vec::new();
    for statement in action {
        statement.walk(&mut |statement| {
            if let Statement::Modify { fact, .. } = statement {
                facts.push(fact);
            }
        });
        statement.walk_exprs(&mut |expr| {
            if let ExprKind::Effect(Effect::Insert | Effect::InsertLogical | Effect::Delete, operands) = &expr.kind {
                facts.extend(operands);
            }
        });
    }
    facts
}

impl Ledger {
    /// Takes out of the program what has been lost. Gives what is unknown, with the warnings and the fatal errors.
    pub(super) fn close(
        mut self,
        program: &mut Program,
        rest: Vec<Diagnostic>,
        open_sources: &HashSet<SourceId>,
    ) -> (Unknowns, Vec<Diagnostic>) {
        let (errors, mut diagnostics): (Vec<_>, Vec<_>) = rest.into_iter().partition(is_error);
        let late = errors.into_iter().map(|error| Obstacle { error, part: Part::Declaration, is_total: false });
        self.declarations.obstacles.extend(late);
        diagnostics.append(&mut self.unparsed);
        let accounts = self.rules.iter().chain(self.callables.values()).map(|account| &account.unknown.obstacles);
        for obstacles in accounts.chain(self.file_obstacles.values()) {
            // What follows an unsupported construct may be wrong only because that was not read.
            let is_excused = obstacles.iter().any(|obstacle| obstacle.error.code == "unsupported");
            diagnostics.extend(obstacles.iter().filter_map(|found| verdict(&found.error, is_excused, open_sources)));
        }
        let declared = self.declarations.obstacles.iter();
        diagnostics.extend(declared.filter_map(|obstacle| verdict(&obstacle.error, false, open_sources)));

        for (place, query) in program.queries.iter_mut().enumerate() {
            if self.reach(&[(Callable::Query(place), Part::Conditions)]).loss(Part::Conditions).is_some() {
                (query.condition, query.columns) = (Condition::And(Vec::new()), Vec::new());
            }
        }
        let rules = std::mem::take(&mut self.rules).into_iter().zip(&mut program.rules);
        let rules = rules.map(|(account, rule)| self.settle_rule(account, rule)).collect();
        let mut declarations = self.declarations;
        // A rule whose name is taken has been warned of, and is analysed all the same.
        let names: HashSet<_> = program.rules.iter().map(|rule| rule.name_span).collect();
        declarations.obstacles.retain(|obstacle| !names.contains(&obstacle.error.span));
        declarations.obstacles.extend(self.callables.into_values().flat_map(|account| account.unknown.obstacles));
        declarations.obstacles.sort_by_key(|obstacle| obstacle.error.span);
        (Unknowns { rules, declarations }, diagnostics)
    }

    fn settle_rule(&self, Account { mut unknown, calls }: Account, rule: &mut Rule) -> Unknown {
        let reached = self.reach(&calls);
        reached.needs.into_iter().for_each(|need| unknown.need(need));
        unknown.obstacles.extend(reached.obstacles);
        unknown.obstacles.extend(self.file_obstacles.get(&rule.span.source()).into_iter().flatten().cloned());
        if unknown.loss(Part::Conditions).is_some() {
            rule.attributes = Attributes { enabled: false, ..Attributes::default() };
            (rule.condition, rule.action, rule.variables) = (Condition::And(Vec::new()), Vec::new(), Vec::new());
            rule.gist = Gist::default();
        } else if unknown.loss(Part::Action).is_some() {
            (rule.action, rule.gist) = Default::default();
        }
        unknown
    }

    /// What is unknown of the functions and queries that some calls lead to. Only a lost query costs its caller a part.
    fn reach(&self, calls: &[(Callable, Part)]) -> Unknown {
        let (mut unknown, mut pending, mut seen) = (Unknown::default(), calls.to_vec(), HashSet::default());
        while let Some((callable, part)) = pending.pop() {
            let Some(account) = self.callables.get(&callable).filter(|_| seen.insert((callable, part))) else {
                continue;
            };
            account.unknown.needs.iter().for_each(|need| unknown.need(Need { part, ..need.clone() }));
            unknown.obstacles.extend(account.unknown.obstacles.iter().map(|obstacle| Obstacle {
                error: obstacle.error.clone(),
                part,
                is_total: obstacle.is_total && matches!(callable, Callable::Query(_)),
            }));
            pending.extend(account.calls.iter().map(|&(callee, _)| (callee, part)));
        }
        unknown
    }
}

/// What an error that has been got round is reported as, beyond its place among the obstacles.
fn verdict(error: &Diagnostic, is_excused: bool, open_sources: &HashSet<SourceId>) -> Option<Diagnostic> {
    // Two files that clash may well be loaded apart by the application, if there is one.
    let spans_files = error.related.iter().any(|label| label.span.source() != error.span.source());
    let is_open = open_sources.contains(&error.span.source()) || (spans_files && !open_sources.is_empty());
    match error.code {
        "unsupported" | "unreadable" => None,
        NEVER_MATCHES => Some(Diagnostic { severity: Severity::Warning, ..error.clone() }),
        code if FATAL.contains(&code) || !(is_open || is_excused) => Some(error.clone()),
        code => (SUSPECT.contains(&code) && !is_excused)
            .then(|| Diagnostic { severity: Severity::Warning, ..error.clone() }),
    }
}
