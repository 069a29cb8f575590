//! The rules as the verifier reads them: each branch with its patterns and what its action does.

use std::cell::Cell;

use smallvec::SmallVec;

use super::action::Action;
use crate::diag::{Sources, Span};
use crate::model::{Attributes, Expr, ExprKind, Place, Program, Salience, VarId};
use crate::network::Network;
use crate::pattern::{Branch, Element, Form, Matcher, Pattern, QueryFormId};
use crate::value::{Schema, Type};

pub(super) struct Base<'a> {
    pub(super) program: &'a Program,
    pub(super) schema: &'a Schema,
    pub(super) form: &'a Form,
    pub(super) sources: &'a Sources,
    /// By function, whether equal arguments give equal results.
    pub(super) steady: Vec<bool>,
    /// By rule. A disabled rule has none.
    ways: Vec<Box<[Way<'a>]>>,
}

/// One way through a rule's `or`s.
pub(super) struct Way<'a> {
    pub(super) branch: &'a Branch,
    /// Its patterns on working memory, at any depth and in the queries that it calls.
    pub(super) uses: Vec<Use<'a>>,
    pub(super) action: Action,
    /// Set once it is proved to have no match in any memory.
    pub(super) is_dead: Cell<bool>,
}

#[derive(Clone, Copy)]
pub(super) struct Use<'a> {
    pub(super) matcher: &'a Matcher,
    pub(super) pattern: &'a Pattern,
    pub(super) role: Role,
}

/// What a fact that passes a pattern does for its rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It is one of the facts of a match.
    Own,
    /// It can only help: the pattern is under `exists`, or under `not` twice.
    Helps,
    Hinders,
    /// It goes into an `accumulate` or a query, and may do either.
    Counts,
}

impl<'a> Base<'a> {
    pub(super) fn new(network: &'a Network) -> Self {
        let Network { program, form, sources, .. } = network;
        let ways = program.rules.iter().zip(&form.rules).map(|(rule, forms)| {
            let branches = forms.branches.iter().filter(|_| rule.attributes.enabled);
            let way = |branch| Way {
                branch,
                uses: uses(form, branch),
                action: Action::of(program, rule, branch),
                is_dead: Cell::new(false),
            };
            branches.map(way).collect()
        });
        Self {
            program,
            schema: &program.schema,
            form,
            sources,
            steady: steady_functions(program),
            ways: ways.collect(),
        }
    }

    /// The ways in which a rule may have a match.
    pub(super) fn ways(&self, rule: usize) -> impl Iterator<Item = &Way<'a>> + Clone {
        self.ways[rule].iter().filter(|way| !way.is_dead.get())
    }

    /// The rules that are neither disabled nor known to be unsatisfiable.
    pub(super) fn live_rules(&self) -> impl Iterator<Item = usize> {
        (0..self.ways.len()).filter(|&rule| self.ways(rule).next().is_some())
    }

    /// A rule's only way, with its only condition, if that is a pattern.
    pub(super) fn sole_pattern(&self, rule: usize) -> Option<(&Way<'a>, Use<'a>)> {
        let [way] = &self.ways[rule][..] else { return None };
        matches!(way.branch.elements[..], [Element::Fact(_)]).then(|| (way, way.uses[0]))
    }

    pub(super) fn attributes(&self, rule: usize) -> &'a Attributes {
        &self.program.rules[rule].attributes
    }

    /// Whether both rules are ever in effect at once.
    pub(super) fn are_contemporary(&self, a: usize, b: usize) -> bool {
        self.attributes(a).period.meets(self.attributes(b).period)
    }

    /// Whether the first rule is in effect whenever the second is.
    pub(super) fn outlasts(&self, first: usize, second: usize) -> bool {
        self.attributes(first).period.spans(self.attributes(second).period)
    }

    pub(super) fn salience(&self, rule: usize) -> Option<i32> {
        if let Salience::Fixed(salience) = self.attributes(rule).salience { Some(salience) } else { None }
    }

    /// A rule's name, in quotes.
    pub(super) fn name(&self, rule: usize) -> String {
        format!("\"{}\"", self.program.rules[rule].name)
    }

    /// The names of the first few rules, as a list in a sentence.
    pub(super) fn names(&self, rules: &[usize]) -> String {
        const MOST: usize = 4;
        let mut names: Vec<_> = rules.iter().take(MOST).map(|&rule| self.name(rule)).collect();
        let last = if rules.len() > MOST { Some(format!("{} more", rules.len() - MOST)) } else { names.pop() };
        let last = last.unwrap_or_default();
        if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
    }

    /// The start of some source text, on one line.
    pub(super) fn excerpt(&self, span: Span) -> String {
        const LONGEST: usize = 60;
        let text = self.sources.text(span);
        let start = &text[..text.floor_char_boundary(LONGEST)];
        start.split_whitespace().collect::<Vec<_>>().join(" ") + if start.len() < text.len() { "…" } else { "" }
    }
}

impl<'a> Way<'a> {
    pub(super) fn elements(&self) -> &'a [Element] {
        &self.branch.elements
    }

    /// The patterns that match the facts of a match.
    pub(super) fn own(&self) -> impl Iterator<Item = &Use<'a>> + Clone {
        self.uses.iter().filter(|usage| usage.role == Role::Own)
    }

    /// Whether its conditions may look into a collection or another object of the library.
    pub(super) fn reads_library_objects(&self) -> bool {
        let may_read = |expr: &Expr| {
            matches!(expr.ty, Type::Library(..) | Type::Array(_)) || matches!(expr.kind, ExprKind::Call(..))
        };
        let mut found = self.uses.iter().any(|Use { matcher, pattern, .. }| {
            let joined = matcher.joins.iter().flat_map(|join| [&join.own, &join.other]);
            pattern.residue.iter().chain(&matcher.residue).chain(joined).any(|expr| expr.contains(may_read))
        });
        self.elements().iter().for_each(|element| each_expr(element, &mut |expr| found |= may_read(expr)));
        found
    }
}

impl Use<'_> {
    /// Whether the pattern's region is all that it tests.
    pub(super) fn is_all_sets(&self) -> bool {
        self.pattern.residue.is_empty() && self.matcher.joins.is_empty() && self.matcher.residue.is_empty()
    }
}

fn uses<'a>(form: &'a Form, branch: &'a Branch) -> Vec<Use<'a>> {
    let (mut uses, mut called) = (Vec::with_capacity(branch.elements.len()), Vec::<QueryFormId>::new());
    let mut pending = SmallVec::<[(&[Element], Role); 4]>::from_iter([(&branch.elements[..], Role::Own)]);
    while let Some((elements, role)) = pending.pop() {
        for element in elements {
            match element {
                Element::Fact(matcher) => uses.push(Use { matcher, pattern: &form[matcher.pattern], role }),
                Element::Not(branches) | Element::Exists(branches) => {
                    let inner = match (role, matches!(element, Element::Not(_))) {
                        (Role::Counts, _) => Role::Counts,
                        (Role::Hinders, false) | (Role::Own | Role::Helps, true) => Role::Hinders,
                        _ => Role::Helps,
                    };
                    pending.extend(branches.iter().map(|branch| (&branch[..], inner)));
                }
                Element::Accumulate { contributors, .. } => {
                    pending.extend(contributors.iter().map(|way| (&way.elements[..], Role::Counts)));
                }
                Element::Call { query, .. } if !called.contains(query) => {
                    called.push(*query);
                    pending.extend(form[*query].branches.iter().map(|branch| (&branch.elements[..], Role::Counts)));
                }
                Element::Call { .. } | Element::From { .. } | Element::Test(_) => {}
            }
        }
    }
    uses
}

/// Visits the slots that an element reads, its own among them.
pub(super) fn each_slot_read(element: &Element, visit: &mut dyn FnMut(VarId)) {
    each_expr(element, &mut |expr| {
        if let ExprKind::Var(slot) = expr.kind {
            visit(slot);
        }
    });
}

/// Visits all parts of an element's expressions, but for those that read only the value which a pattern tests.
fn each_expr(element: &Element, visit: &mut dyn FnMut(&Expr)) {
    fn read<'e>(exprs: impl IntoIterator<Item = &'e Expr>, visit: &mut dyn FnMut(&Expr)) {
        exprs.into_iter().for_each(|expr| expr.walk(&mut |part| visit(part)));
    }
    if let Element::Fact(matcher) | Element::From { matcher, .. } = element {
        read(matcher.joins.iter().map(|join| &join.other).chain(&matcher.residue), visit);
    }
    match element {
        Element::Fact(_) => {}
        Element::From { source: expr, .. } | Element::Test(expr) => read([expr], visit),
        Element::Not(branches) | Element::Exists(branches) => {
            branches.iter().flatten().for_each(|element| each_expr(element, visit));
        }
        Element::Accumulate { contributors, .. } => {
            read(contributors.iter().flat_map(|way| &way.inputs), visit);
            contributors.iter().flat_map(|way| &way.elements).for_each(|element| each_expr(element, visit));
        }
        Element::Call { arguments, .. } => read(arguments, visit),
    }
}

/// A function is steady unless it, or one that it calls, changes something or asks the world outside.
fn steady_functions(program: &Program) -> Vec<bool> {
    let mut callers = vec![Vec::new(); program.functions.len()];
    let mut unsteady = Vec::new();
    for (index, function) in program.functions.iter().enumerate() {
        unsteady.extend(function.native.as_ref().filter(|native| !native.pure).map(|_| index));
        let mut note = |expr: &Expr| match &expr.kind {
            ExprKind::Call(callee, _) | ExprKind::Lambda(callee, _) => callers[callee.0 as usize].push(index),
            ExprKind::Library(builtin, _) if !builtin.pure && !builtin.name.starts_with("print") => {
                unsteady.push(index)
            }
            ExprKind::Assign(Place::Field(..), _) => unsteady.push(index),
            _ => {}
        };
        function.body.iter().for_each(|statement| statement.walk_exprs(&mut note));
    }
    let mut steady = vec![true; callers.len()];
    while let Some(function) = unsteady.pop() {
        steady[function] = false;
        unsteady.append(&mut callers[function]);
    }
    steady
}
