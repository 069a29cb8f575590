//! What the grammar's actions call. It makes every node, and so can refuse one that would lie too deep.

use lalrpop_util::ErrorRecovery;

use super::ast::{
    Annotation, Condition, ConditionKind, Expr, ExprKind, Header, Item, Link, Member, Name, Node, Statement, Type,
};
use super::token::Kind;
use super::{MAX_CHAIN, MAX_DEPTH, mistakes, precedence};
use crate::diag::{Diagnostic, SourceId, Span};

pub(super) type ParseError = lalrpop_util::ParseError<usize, Kind, std::convert::Infallible>;

/// What one run of the parser reads.
pub(super) enum Part<'s> {
    Item(Box<Item<'s>>),
    Header(Box<Header<'s>>),
    Conditions(Vec<Condition<'s>>),
    Statements(Vec<Statement<'s>>),
}

pub(super) struct Builder<'s> {
    source: SourceId,
    text: &'s str,
    /// The start and the depth of each node that has no parent yet. The parser works from the leaves up and from left
    /// to right, so a new node's children are those at the top that start within it.
    orphans: Vec<(usize, usize)>,
    too_deep: bool,
    errors: Vec<Diagnostic>,
}

impl<'s> Builder<'s> {
    pub(super) fn new(source: SourceId, text: &'s str) -> Self {
        Self { source, text, orphans: Vec::new(), too_deep: false, errors: Vec::new() }
    }

    /// Hands over the errors of the part just read, and gets ready for the next.
    pub(super) fn finish_part(&mut self, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.append(&mut self.errors);
        self.orphans.clear();
        self.too_deep = false;
    }

    /// The parser could not go on. If it had already tried to recover, that first error is the true one.
    pub(super) fn give_up(&mut self, error: &ParseError) {
        if self.errors.is_empty() {
            self.report(error);
        }
    }

    fn report(&mut self, error: &ParseError) {
        self.errors.push(mistakes::unexpected(self.source, self.text, error));
    }

    pub(super) fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.source, start.min(end)..end)
    }

    pub(super) fn name(&self, start: usize, end: usize) -> Name<'s> {
        Name { text: &self.text[start..end], span: self.span(start, end) }
    }

    /// The name in `do[name]`.
    pub(super) fn bracketed_name(&self, start: usize, end: usize) -> Name<'s> {
        let inside = self.text[start..end].split_once('[').map_or("", |(_, rest)| rest.trim_end_matches(']'));
        Name { text: inside.trim(), span: self.span(start, end) }
    }

    pub(super) fn annotation(&self, start: usize, end: usize) -> Annotation<'s> {
        let spelling = &self.text[start + 1..end];
        let (name, text) = spelling.strip_suffix(')').and_then(|open| open.split_once('(')).unwrap_or((spelling, ""));
        Annotation { name: name.trim(), text: text.trim(), span: self.span(start, end) }
    }

    /// The type that `?` and `? super T` stand for.
    pub(super) fn wildcard(&self, start: usize, end: usize) -> Type<'s> {
        Type { name: Name { text: "Object", span: self.span(start, end) }, arguments: None, dimensions: 0 }
    }

    pub(super) fn node<K: Default>(&mut self, start: usize, kind: K, end: usize) -> Node<K> {
        self.adopt(Node { kind, span: self.span(start, end) }, start, 1)
    }

    pub(super) fn recovered<K: Default>(
        &mut self,
        start: usize,
        recovery: &ErrorRecovery<usize, Kind, std::convert::Infallible>,
        end: usize,
    ) -> Node<K> {
        self.report(&recovery.error);
        self.node(start, K::default(), end)
    }

    pub(super) fn chain(&mut self, start: usize, first: Expr<'s>, links: Vec<Link<'s>>) -> Expr<'s> {
        if let Some(excess) = links.get(MAX_CHAIN) {
            self.errors.push(mistakes::too_long(excess.operator_span));
            return self.adopt(Node { kind: ExprKind::Error, span: first.span }, start, 1);
        }
        let (chain, height) = precedence::group(first, links);
        self.adopt(chain, start, height)
    }

    pub(super) fn member(&mut self, start: usize, member: Member<'s>, end: usize) -> Expr<'s> {
        self.node(start, ExprKind::Member(Box::new(member)), end)
    }

    /// Joins conditions with `and` or `or`, unless there is only one.
    pub(super) fn junction(
        &mut self,
        start: usize,
        join: fn(Vec<Condition<'s>>) -> ConditionKind<'s>,
        conditions: Vec<Condition<'s>>,
        end: usize,
    ) -> Condition<'s> {
        match <[_; 1]>::try_from(conditions) {
            Ok([only]) => only,
            Err(conditions) => self.node(start, join(conditions), end),
        }
    }

    fn adopt<K: Default>(&mut self, mut node: Node<K>, start: usize, height: usize) -> Node<K> {
        let mut depth = height;
        while let Some((_, child)) = self.orphans.pop_if(|orphan| orphan.0 >= start) {
            depth = depth.max(child + height);
        }
        if depth > MAX_DEPTH {
            if !std::mem::replace(&mut self.too_deep, true) {
                self.errors.push(mistakes::too_deep(self.span(start, self.text.ceil_char_boundary(start + 1))));
            }
            (node.kind, depth) = (K::default(), 1);
        }
        self.orphans.push((start, depth));
        node
    }
}

/// Adds to a list that the grammar builds from the left.
pub(super) fn pushed<T>(mut list: Vec<T>, last: T) -> Vec<T> {
    list.push(last);
    list
}
