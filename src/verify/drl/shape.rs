//! Comparing code and conditions, the names of their variables aside.

use crate::model::{AggregateKind, Changed, Expr, ExprKind, Place, Rule, Salience, Statement, VarId};
use crate::pattern::{Element, Matcher, PatternId, QueryFormId};
use crate::value::{Comparison, Type};

/// A tree written out flat, with its variables numbered in the order of their first use.
#[derive(Default)]
pub(super) struct Shape {
    pub(super) pieces: Vec<Piece>,
    /// What each number stands for.
    pub(super) variables: Vec<VarId>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Piece {
    /// A kind of node, and a number that tells its parts or its form.
    Node(&'static str, usize),
    Expr(Expr),
    Changed(Changed),
    Pattern(PatternId),
    Comparison(Comparison),
    Aggregate(AggregateKind),
    Query(QueryFormId),
}

impl Shape {
    /// The salience and the action of a rule.
    pub(super) fn of_action(rule: &Rule) -> Self {
        let mut shape = Self::default();
        match &rule.attributes.salience {
            Salience::Fixed(salience) => shape.node("salience", salience.cast_unsigned() as usize),
            Salience::Computed(salience) => shape.expr(salience),
        }
        shape.block(&rule.action);
        shape
    }

    pub(super) fn of_element(element: &Element) -> Self {
        let mut shape = Self::default();
        shape.elements(std::slice::from_ref(element));
        shape
    }

    fn node(&mut self, kind: &'static str, number: usize) {
        self.pieces.push(Piece::Node(kind, number));
    }

    fn number(&mut self, variable: VarId) -> usize {
        self.variables.iter().position(|&known| known == variable).unwrap_or_else(|| {
            self.variables.push(variable);
            self.variables.len() - 1
        })
    }

    fn variable(&mut self, variable: VarId) {
        let number = self.number(variable);
        self.node("variable", number);
    }

    fn rename(&mut self, expr: &mut Expr) {
        if let ExprKind::Var(variable) | ExprKind::Assign(Place::Var(variable), _) = &mut expr.kind {
            *variable = VarId(self.number(*variable) as u32);
        }
        // A fact is the same whichever of its types the pattern names.
        if matches!((&expr.kind, &expr.ty), (ExprKind::Var(_), Type::Record(_))) {
            expr.ty = Type::OBJECT;
        }
        expr.operands_mut(&mut |operand| self.rename(operand));
    }

    fn expr(&mut self, expr: &Expr) {
        let mut renamed = expr.clone();
        self.rename(&mut renamed);
        self.pieces.push(Piece::Expr(renamed));
    }

    fn exprs(&mut self, kind: &'static str, exprs: &[Expr]) {
        self.node(kind, exprs.len());
        exprs.iter().for_each(|expr| self.expr(expr));
    }

    fn block(&mut self, statements: &[Statement]) {
        self.node("block", statements.len());
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        use std::slice::from_ref;
        match statement {
            Statement::Expr(expr) => self.expr(expr),
            Statement::If { test, yes, no } => {
                self.exprs("if", from_ref(test));
                self.block(yes);
                self.block(no);
            }
            Statement::Loop { test, test_first, body, step } => {
                self.exprs(if *test_first { "while" } else { "do" }, from_ref(test));
                self.block(body);
                self.exprs("step", step);
            }
            Statement::ForEach { element, items, body } => {
                self.exprs("for", from_ref(items));
                self.variable(*element);
                self.block(body);
            }
            Statement::Switch { subject, cases } => {
                self.node("switch", cases.len());
                self.expr(subject);
                for case in cases {
                    self.exprs(if case.is_default { "default" } else { "case" }, &case.labels);
                    self.block(&case.body);
                }
            }
            Statement::Try { body, catches, finally, .. } => {
                self.node("try", catches.len());
                self.block(body);
                for catch in catches {
                    catch.classes.iter().for_each(|&class| self.node("catch", class as usize));
                    self.variable(catch.variable);
                    self.block(&catch.body);
                }
                self.block(finally);
            }
            Statement::Break(levels) => self.node("break", *levels as usize),
            Statement::Continue(levels) => self.node("continue", *levels as usize),
            Statement::Return(value) => self.exprs("return", value.as_slice()),
            Statement::Throw(message) => self.exprs("throw", from_ref(message)),
            Statement::Modify { fact, body, changed, .. } => {
                self.exprs("modify", body);
                self.expr(fact);
                self.pieces.push(Piece::Changed(changed.clone()));
            }
        }
    }

    fn elements(&mut self, elements: &[Element]) {
        self.node("and", elements.len());
        for element in elements {
            match element {
                Element::Fact(matcher) => self.matcher(matcher),
                Element::From { source, each, matcher } => {
                    self.node("from", (*each).into());
                    self.expr(source);
                    self.matcher(matcher);
                }
                Element::Test(test) => self.expr(test),
                Element::Not(branches) | Element::Exists(branches) => {
                    self.node(if matches!(element, Element::Not(_)) { "not" } else { "exists" }, branches.len());
                    branches.iter().for_each(|branch| self.elements(branch));
                }
                Element::Accumulate { contributors, kinds, slot } => {
                    self.node("accumulate", contributors.len());
                    for contributor in contributors {
                        self.elements(&contributor.elements);
                        self.exprs("inputs", &contributor.inputs);
                    }
                    self.pieces.extend(kinds.iter().map(|(kind, _)| Piece::Aggregate(*kind)));
                    (slot.0..).take(kinds.len()).for_each(|slot| self.variable(VarId(slot)));
                }
                Element::Call { query, arguments, slot } => {
                    self.pieces.push(Piece::Query(*query));
                    self.exprs("arguments", arguments);
                    // Its answers are not numbered one by one, so it equals only a call in the same place.
                    self.node("answers", slot.index());
                }
            }
        }
    }

    fn matcher(&mut self, matcher: &Matcher) {
        self.pieces.push(Piece::Pattern(matcher.pattern));
        self.variable(matcher.slot);
        for join in &matcher.joins {
            self.pieces.push(Piece::Comparison(join.comparison));
            self.expr(&join.own);
            self.expr(&join.other);
        }
        self.exprs("residue", &matcher.residue);
    }
}
