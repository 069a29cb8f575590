//! Resolves names and checks types, turning syntax into the typed tree.
//!
//! Definitions come first, from all files, so that order does not matter; then the bodies that use them. A mistake is
//! reported once and leaves an expression of [`Type::Error`], which fits everywhere. Names of types enter only through
//! [`type_names`], and callable names only through [`calls`], so other suppliers of either have one place to join.

mod accumulate;
mod assignments;
mod attributes;
mod big_integers;
mod body;
mod bound_code;
mod bound_types;
mod calls;
mod changes;
mod class_calls;
mod class_members;
mod class_needs;
mod class_routines;
mod class_scope;
mod class_text;
mod class_types;
mod class_values;
mod comparisons;
mod conditions;
mod constants;
mod construction;
mod conversions;
mod declarations;
mod definitions;
mod engine;
mod exceptions;
mod expressions;
mod field_tests;
mod infer;
mod inline_code;
mod lambdas;
mod mvel;
mod named_actions;
mod names;
mod operators;
mod patterns;
mod rules;
mod statements;
#[cfg(test)]
mod tests;
mod times;
mod type_names;
mod unknown;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use self::body::Body;
use self::bound_code::Natives;
use self::class_scope::Java;
use self::constants::Calculator;
use self::definitions::{File, Package};
use self::infer::Inference;
pub(crate) use self::infer::{Findings, Sketch};
#[cfg(any(feature = "java", feature = "sbvr"))]
pub(crate) use self::names::capitalised;
use super::{Bindings, Expr, ExprKind, GlobalId, Literal, Program};
use crate::diag::{Diagnostic, Severity, SourceId, Sources, Span};
use crate::syntax::{Reader, Tokens};
use crate::value::{FieldId, Type, TypeId};

/// Reads and checks the sources as one rule base. The program is present if there is no error, and the diagnostics
/// are in source order.
pub(crate) fn check(sources: &Sources, bindings: &Bindings) -> (Option<Program>, Vec<Diagnostic>) {
    let (program, mut diagnostics, _) = read(sources, bindings, Inference::default());
    put_in_order(&mut diagnostics);
    let is_sound = diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error);
    (is_sound.then_some(program), diagnostics)
}

/// A program whose types are right, whatever is wrong with its rules.
#[cfg(feature = "java")]
pub(crate) fn sketch_types(sources: &Sources, bindings: &Bindings) -> Program {
    read(sources, bindings, Inference::default()).0
}

/// The conditions of a parent rule are read and checked again for each child, so a diagnostic may come twice.
fn put_in_order(diagnostics: &mut Vec<Diagnostic>) {
    diagnostics.sort_by(|a, b| (a.span, &a.message).cmp(&(b.span, &b.message)));
    diagnostics.dedup();
}

/// One pass over the sources.
fn read(sources: &Sources, bindings: &Bindings, inference: Inference) -> (Program, Vec<Diagnostic>, Inference) {
    let mut diagnostics = Vec::new();
    let tokens: Vec<_> = sources.iter().map(|(id, source)| (id, Tokens::of(id, source, &mut diagnostics))).collect();
    // A Java file is read only in excerpts, as its code is needed.
    diagnostics.retain(|diagnostic| !bindings.is_java(diagnostic.span.source()));
    let mut readers: Vec<_> = tokens.iter().map(|(id, tokens)| (*id, Reader::new(tokens))).collect();
    let trees: Vec<_> = readers
        .iter_mut()
        .filter(|(id, _)| !bindings.is_java(*id))
        .map(|(_, reader)| reader.items(&mut diagnostics))
        .collect();
    let mut checker = Checker::new(sources, bindings, readers.into_iter().collect(), diagnostics);
    checker.inference = inference;
    checker.note_unparsed(0);
    let files: Vec<File<'_>> = trees.iter().map(|items| checker.open(items)).collect();
    let declared = checker.declare_types(&files);
    checker.define_signatures(&files);
    checker.define_bound_code();
    checker.open_declarations(&files);
    checker.class_values();
    checker.initial_values(&declared);
    checker.bodies(&files);
    checker.class_bodies();
    checker.require_pure_conditions();
    (checker.program, checker.diagnostics, checker.inference)
}

struct Checker<'s> {
    sources: &'s Sources,
    bindings: &'s Bindings,
    /// The id of each of the bindings' types.
    bound_types: Vec<TypeId>,
    natives: Natives<'s>,
    java: Java,
    readers: HashMap<SourceId, Reader<'s>>,
    program: Program,
    diagnostics: Vec<Diagnostic>,
    packages: Vec<Package<'s>>,
    package_names: HashMap<String, usize>,
    /// The place among `packages` of the one that is being checked.
    package: usize,
    globals: HashMap<&'s str, GlobalId>,
    /// A record's fields in the order of positional arguments.
    positions: HashMap<TypeId, Vec<FieldId>>,
    /// For each constant of an enum, the values of its fields.
    enum_values: HashMap<TypeId, Vec<Vec<Expr>>>,
    /// Names whose definitions could not be read. Their uses are not reported.
    unreadable: HashSet<&'s str>,
    /// The strings that have been spelt. A table has few, many times over.
    texts: HashSet<Arc<str>>,
    body: Body<'s>,
    calculator: Calculator,
    inference: Inference,
}

impl<'s> Checker<'s> {
    fn new(
        sources: &'s Sources,
        bindings: &'s Bindings,
        readers: HashMap<SourceId, Reader<'s>>,
        diagnostics: Vec<Diagnostic>,
    ) -> Self {
        Self {
            sources,
            bindings,
            bound_types: Vec::new(),
            natives: Natives::default(),
            java: Java::default(),
            readers,
            program: Program::default(),
            diagnostics,
            packages: Vec::new(),
            package_names: HashMap::default(),
            package: 0,
            globals: HashMap::default(),
            positions: HashMap::default(),
            enum_values: HashMap::default(),
            unreadable: HashSet::default(),
            texts: HashSet::default(),
            body: Body::default(),
            calculator: Calculator::new(),
            inference: Inference::default(),
        }
    }

    /// Reports an error, and returns an expression to stand for what is wrong.
    #[cold]
    fn error(&mut self, code: &'static str, span: Span, message: impl Into<String>, help: impl Into<String>) -> Expr {
        self.diagnostics.push(Diagnostic::error(code, span, message).with_help(help));
        invalid(span)
    }

    #[cold]
    fn unsupported(&mut self, span: Span, what: &str, help: &str) -> Expr {
        self.error("unsupported", span, format!("{what} is not supported"), help)
    }

    #[cold]
    fn duplicate(&mut self, what: &str, name: &str, span: Span, first: Option<Span>) {
        let error = Diagnostic::error("duplicate-name", span, format!("there is already {what} called `{name}`"))
            .with_help("rename or remove one of them");
        self.diagnostics.push(first.into_iter().fold(error, |error, first| error.with_related(first, "the first")));
    }

    /// Reports a name that means nothing, with the nearest that does.
    #[cold]
    fn unknown(&mut self, error: Diagnostic, name: &str, candidates: impl FnOnce(&Self) -> Vec<String>) -> Expr {
        // A suggestion costs a look at every candidate.
        const MOST_SUGGESTIONS: usize = 200;
        let span = error.span;
        if !self.unreadable.contains(name) {
            let candidates = if self.diagnostics.len() < MOST_SUGGESTIONS { candidates(self) } else { Vec::new() };
            let others = candidates.iter().map(String::as_str).filter(|&candidate| candidate != name);
            self.diagnostics.push(error.suggesting(name, others));
        }
        invalid(span)
    }

    fn show(&self, ty: &Type) -> String {
        ty.display(&self.program.schema)
    }
}

/// Stands for an expression that has been reported.
fn invalid(span: Span) -> Expr {
    Expr::new(ExprKind::Literal(Literal::Null), Type::Error, span)
}
