//! Parses the parts of one file, each alone.
//!
//! A rule's conditions and action are parsed on request. The tree of one rule is then done with before the next is built,
//! so a file of many rules is read in little memory, and that in the cache.

use std::ops::Range;
use std::rc::Rc;

use super::ast::{Action, Condition, ConditionKind, Item, Name, Node, Rule, Statement, StatementKind};
use super::builder::{Builder, Part};
use super::classify::Classifier;
use super::drl::PartParser;
use super::outline;
use super::places::Places;
use super::shapes::Shapes;
use super::token::{Kind, Token, Tokens};
use super::wording::Wording;
use crate::diag::{Diagnostic, Span};

pub(super) type Classify<'s> = fn(&mut Classifier<'s>, usize);

/// What cannot be read is reported, and stands in the tree as an error node.
pub(crate) struct Reader<'s> {
    pub(super) tokens: &'s Tokens<'s>,
    classifier: Classifier<'s>,
    builder: Builder<'s>,
    conditions: Shapes<'s, ConditionKind<'s>>,
    actions: Shapes<'s, StatementKind<'s>>,
}

impl<'s> Reader<'s> {
    pub(crate) fn new(tokens: &'s Tokens<'s>) -> Self {
        Self {
            tokens,
            classifier: Classifier::new(tokens),
            builder: Builder::new(tokens.source, tokens.text),
            conditions: Shapes::new(tokens),
            actions: Shapes::new(tokens),
        }
    }

    pub(crate) fn items(&mut self, diagnostics: &mut Vec<Diagnostic>) -> Vec<Item<'s>> {
        outline::items(self, diagnostics)
    }

    /// The conditions of one of this file's rules.
    pub(crate) fn conditions(&mut self, rule: &Rule<'s>, diagnostics: &mut Vec<Diagnostic>) -> Rc<[Condition<'s>]> {
        let Some(range) = rule.conditions.clone() else {
            return Rc::new([Node { kind: Default::default(), span: rule.condition_span }]);
        };
        let wording = Wording::of(self.tokens, range.clone(), false);
        if let Some(tree) = wording.and_then(|wording| self.conditions.echo(wording)) {
            return tree;
        }
        let tokens = self.classifier.run(range.clone(), Classifier::when);
        let nodes = |part| if let Part::Conditions(conditions) = part { Some(conditions) } else { None };
        let tree = shaped(&mut self.conditions, &mut self.builder, wording, tokens, nodes, diagnostics);
        tree.unwrap_or_else(|| self.unreadable(range).into())
    }

    /// The action of one of this file's rules.
    pub(crate) fn action(&mut self, rule: &Rule<'s>, diagnostics: &mut Vec<Diagnostic>) -> Action<'s> {
        let (tokens, Range { start, mut end }) = (self.tokens, rule.action.clone());
        let is_named = |&index: &usize| {
            matches!(tokens.kind(index + 1), Kind::OpenSquare)
                && tokens.word(index) == "then"
                && tokens.kind(index + 3) == Kind::CloseSquare
        };
        let mut named = Vec::new();
        for then in (start - 1..end).rev().filter(is_named) {
            let name = Name { text: tokens.spelling(then + 2), span: tokens.span(then + 2) };
            named.push((name, self.statements((then + 4).min(end)..end, rule.mvel, diagnostics)));
            end = then;
        }
        named.reverse();
        Action { statements: self.main_action(start.min(end)..end, rule.mvel, diagnostics), named }
    }

    fn main_action(
        &mut self,
        range: Range<usize>,
        mvel: bool,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Rc<[Statement<'s>]> {
        let wording = Wording::of(self.tokens, range.clone(), mvel);
        if let Some(tree) = wording.and_then(|wording| self.actions.echo(wording)) {
            return tree;
        }
        self.classifier.mvel = mvel;
        let tokens = self.classifier.run(range.clone(), Classifier::then);
        let nodes = |part| if let Part::Statements(statements) = part { Some(statements) } else { None };
        let tree = shaped(&mut self.actions, &mut self.builder, wording, tokens, nodes, diagnostics);
        self.classifier.mvel = false;
        tree.unwrap_or_else(|| self.unreadable(range).into())
    }

    /// The Java statements that fill the span.
    pub(crate) fn code(&mut self, span: Span, diagnostics: &mut Vec<Diagnostic>) -> Vec<Statement<'s>> {
        let Range { start, end } = span.bytes();
        let range = self.tokens.first_from(start)..self.tokens.first_from(end);
        if self.tokens.span_of(range.clone()) == span {
            return self.statements(range, false, diagnostics);
        }
        // A text block can make the lexer take code for a string or a comment.
        diagnostics.push(Diagnostic::error("syntax", span, "this cannot be read as the code of an action"));
        self.unreadable(range)
    }

    pub(super) fn condition_list(
        &mut self,
        range: Range<usize>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Condition<'s>> {
        match self.parse(range.clone(), Classifier::when, diagnostics) {
            Some(Part::Conditions(conditions)) => conditions,
            _ => self.unreadable(range),
        }
    }

    pub(super) fn statements(
        &mut self,
        range: Range<usize>,
        mvel: bool,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Statement<'s>> {
        self.classifier.mvel = mvel;
        let part = self.parse(range.clone(), Classifier::then, diagnostics);
        self.classifier.mvel = false;
        match part {
            Some(Part::Statements(statements)) => statements,
            _ => self.unreadable(range),
        }
    }

    fn unreadable<K: Default>(&self, range: Range<usize>) -> Vec<Node<K>> {
        vec![Node { kind: K::default(), span: self.tokens.span_of(range) }]
    }

    pub(super) fn parse(
        &mut self,
        range: Range<usize>,
        classify: Classify<'s>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Part<'s>> {
        let tokens = self.classifier.run(range, classify).map_err(|error| diagnostics.push(*error)).ok()?;
        parse(&mut self.builder, tokens, diagnostics)
    }
}

fn parse<'s>(builder: &mut Builder<'s>, tokens: &[Token], diagnostics: &mut Vec<Diagnostic>) -> Option<Part<'s>> {
    let part = PartParser::new().parse(builder, tokens.iter().copied());
    let part = part.map_err(|error| builder.give_up(&error)).ok();
    builder.finish_part(diagnostics);
    part
}

/// Parses a part only if its shape is new.
fn shaped<'s, K>(
    shapes: &mut Shapes<'s, K>,
    builder: &mut Builder<'s>,
    wording: Option<Wording<'s>>,
    classified: Result<&[Token], Box<Diagnostic>>,
    nodes: fn(Part<'s>) -> Option<Vec<Node<K>>>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Rc<[Node<K>]>>
where
    Node<K>: Places<'s>,
{
    let tokens = classified.map_err(|error| diagnostics.push(*error)).ok()?;
    shapes.tree(wording, tokens, || {
        let mistakes = diagnostics.len();
        Some((nodes(parse(builder, tokens, diagnostics)?)?, diagnostics.len() == mistakes))
    })
}
