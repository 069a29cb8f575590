//! Questions about a net, and their readers: typed formulas and the Model Checking Contest's XML.
//!
//! Names are resolved as they are read. Nothing here knows how a question is answered.

pub(super) mod contest;
mod formula;
pub(super) mod typed;

pub(super) use formula::{Formula, MOST_TEMPORAL_OPERATORS, Sum};

use super::Net;
use super::read::Parsed;
use crate::diag::{Diagnostic, Span};

/// Formulas nest at most this deep, so that every walk over one fits a small stack.
const MOST_DEPTH: usize = 100;

#[derive(Clone, Debug)]
pub(super) struct Property {
    pub id: String,
    pub question: Question,
}

#[derive(Clone, Debug)]
pub(super) enum Question {
    /// Whether all reachable markings, or some, satisfy a formula without temporal operators.
    Markings(Quantifier, Formula),
    /// Whether all runs, or some, satisfy a formula.
    Runs(Quantifier, Formula),
    /// The largest value that a sum takes.
    Bound(Sum),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quantifier {
    All,
    Some,
}

impl Quantifier {
    /// The truth value whose occurrence settles the question, and is then its verdict.
    pub fn decisive(self) -> bool {
        self == Self::Some
    }
}

fn place(net: &Net, word: &str, span: Span) -> Parsed<usize> {
    let names = net.places.iter().map(|place| (place.id.as_str(), place.name.as_deref()));
    net.place_index.get(word).map_or_else(|| by_name("place", names, word, span), |&index| Ok(index))
}

fn transition(net: &Net, word: &str, span: Span) -> Parsed<usize> {
    let names = net.transitions.iter().map(|transition| (transition.id.as_str(), transition.name.as_deref()));
    net.transition_index.get(word).map_or_else(|| by_name("transition", names, word, span), |&index| Ok(index))
}

/// Some tools make up ids and show only names, so a name will do where it is no id and is not shared.
fn by_name<'a>(
    noun: &str,
    nodes: impl Iterator<Item = (&'a str, Option<&'a str>)> + Clone,
    word: &str,
    span: Span,
) -> Parsed<usize> {
    let mut named = nodes.clone().enumerate().filter(|(_, (_, name))| *name == Some(word));
    let problem = match (named.next(), named.next()) {
        (Some((index, _)), None) => return Ok(index),
        (Some((_, (first, _))), Some((_, (second, _)))) => {
            Diagnostic::error("ambiguous-name", span, format!("more than one {noun} is named `{word}`"))
                .with_help(format!("use an id, such as `{first}` or `{second}`"))
        }
        (None, _) => Diagnostic::error("unknown-name", span, format!("the net has no {noun} `{word}`"))
            .suggesting(word, nodes.flat_map(|(id, name)| std::iter::once(id).chain(name))),
    };
    Err(problem.into())
}

fn too_deep(span: Span) -> Box<Diagnostic> {
    Diagnostic::error("too-deep", span, format!("the formula nests more than {MOST_DEPTH} deep")).into()
}

fn within_limits(formula: Formula, span: Span) -> Parsed<Formula> {
    if formula.count(&Formula::is_temporal_operator) <= MOST_TEMPORAL_OPERATORS {
        return Ok(formula);
    }
    let message = format!("the formula has more than {MOST_TEMPORAL_OPERATORS} temporal operators");
    Err(Diagnostic::error("too-large", span, message).into())
}
