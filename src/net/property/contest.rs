//! The Model Checking Contest's formulas in XML: reachability, upper bounds and LTL.

use foldhash::HashSet;

use super::formula::Comparison;
use super::{Formula, MOST_DEPTH, Property, Quantifier, Question, Sum, too_deep, within_limits};
use crate::diag::{SourceId, Span};
use crate::net::Net;
use crate::net::read::Parsed;
use crate::net::read::xml::{Element, Xml};

pub(in crate::net) fn properties(net: &Net, text: &str, source: SourceId) -> Parsed<Vec<Property>> {
    let xml = Xml::parse(text, source)?;
    let root = xml.root();
    let elements: Vec<Element<'_>> = root.children().filter(|child| child.tag() == "property").collect();
    if elements.is_empty() {
        return Err(root.error("no-properties", "expected a `<property-set>` with at least one `<property>`"));
    }
    let mut ids = HashSet::default();
    let mut properties = Vec::new();
    for element in &elements {
        let id = element.child("id").map(Element::text).filter(|id| !id.is_empty());
        let id = id.ok_or_else(|| element.error("missing-id", "this property has no `<id>`"))?;
        if !ids.insert(id.clone()) {
            return Err(element.error("duplicate-id", format!("two properties have the id `{id}`")));
        }
        properties.push(Property { id, question: question(net, only_child(required(*element, "formula")?)?)? });
    }
    // `A G p` is both an invariant and LTL. Among LTL formulas it is one of them, and its trail ends in a loop too.
    let as_reachability: Option<Vec<Question>> = properties.iter().map(|it| reachability(&it.question)).collect();
    for (property, question) in properties.iter_mut().zip(as_reachability.into_iter().flatten()) {
        property.question = question;
    }
    Ok(properties)
}

fn question(net: &Net, element: Element<'_>) -> Parsed<Question> {
    let body = |element: Element<'_>| within_limits(formula(net, element, 0)?, element.span());
    Ok(match element.tag() {
        "place-bound" => Question::Bound(Sum::of(names(net, element, super::place)?)),
        "all-paths" => Question::Runs(Quantifier::All, body(only_child(element)?)?),
        "exists-path" => Question::Runs(Quantifier::Some, body(only_child(element)?)?),
        _ => {
            let formula = body(element)?;
            if formula.is_temporal() {
                return Err(element.error("syntax", "a temporal formula needs `<all-paths>` or `<exists-path>`"));
            }
            Question::Runs(Quantifier::All, formula)
        }
    })
}

/// The same question without runs, if it is a bound, `A G p` or `E F p`.
fn reachability(question: &Question) -> Option<Question> {
    let eventually = |formula: &Formula| match formula {
        Formula::Until(left, right) if **left == Formula::constant(true) && !right.is_temporal() => {
            Some((**right).clone())
        }
        _ => None,
    };
    match question {
        Question::Runs(Quantifier::Some, formula) => Some(Question::Markings(Quantifier::Some, eventually(formula)?)),
        Question::Runs(Quantifier::All, Formula::Not(inner)) => {
            Some(Question::Markings(Quantifier::All, eventually(inner)?.negated()))
        }
        Question::Runs(..) => None,
        other => Some(other.clone()),
    }
}

fn formula(net: &Net, element: Element<'_>, depth: usize) -> Parsed<Formula> {
    if depth > MOST_DEPTH {
        return Err(too_deep(element.span()));
    }
    let operand = |parent| formula(net, only_child(parent)?, depth + 1);
    let operands = || element.children().map(|child| formula(net, child, depth + 1)).collect::<Parsed<Vec<_>>>();
    match element.tag() {
        "negation" => operand(element).map(Formula::negated),
        "conjunction" => operands().map(Formula::And),
        "disjunction" => operands().map(Formula::Or),
        "next" => operand(element).map(Box::new).map(Formula::Next),
        "finally" => operand(element).map(Formula::finally),
        "globally" => operand(element).map(Formula::globally),
        "until" => Ok(operand(required(element, "before")?)?.until(operand(required(element, "reach")?)?)),
        _ => atom(net, element),
    }
}

fn atom(net: &Net, element: Element<'_>) -> Parsed<Formula> {
    let comparison = match element.tag() {
        "true" | "false" => return Ok(Formula::constant(element.tag() == "true")),
        "deadlock" => return Ok(Formula::deadlock(net.transitions.len())),
        "is-fireable" => return names(net, element, super::transition).map(Formula::Fireable),
        "integer-lt" => Comparison::Less,
        "integer-le" => Comparison::AtMost,
        "integer-eq" => Comparison::Equal,
        "integer-ne" => Comparison::Unequal,
        "integer-ge" => Comparison::AtLeast,
        "integer-gt" => Comparison::Greater,
        "all-paths" | "exists-path" => {
            return Err(element.error("unsupported", "CTL is not supported: a path quantifier must be outermost"));
        }
        tag => return Err(element.error("unsupported", format!("`<{tag}>` is not a supported formula"))),
    };
    let [left, right] = element.children().collect::<Vec<_>>()[..] else {
        return Err(element.error("syntax", format!("`<{}>` takes two operands", element.tag())));
    };
    Ok(Formula::compare(sum(net, left, 0)?, comparison, sum(net, right, 0)?))
}

fn sum(net: &Net, element: Element<'_>, depth: usize) -> Parsed<Sum> {
    if depth > MOST_DEPTH {
        return Err(too_deep(element.span()));
    }
    let mut operands = element.children().map(|child| sum(net, child, depth + 1));
    match element.tag() {
        "tokens-count" => names(net, element, super::place).map(Sum::of),
        "integer-constant" => match element.text().parse::<i64>() {
            Ok(constant) => Ok(Sum::constant(constant.into())),
            Err(_) => Err(element.error("bad-number", format!("`{}` is not a 64-bit integer", element.text()))),
        },
        "integer-sum" => operands.try_fold(Sum::default(), |sum, operand| Ok(sum.plus(&operand?))),
        "integer-difference" => {
            let first = operands.next().transpose()?.unwrap_or_default();
            operands.try_fold(first, |sum, operand| Ok(sum.minus(&operand?)))
        }
        tag => Err(element.error("unsupported", format!("`<{tag}>` is not a supported number"))),
    }
}

fn names(net: &Net, element: Element<'_>, resolve: fn(&Net, &str, Span) -> Parsed<usize>) -> Parsed<Vec<usize>> {
    if element.children().next().is_none() {
        return Err(element.error("syntax", format!("`<{}>` lists nothing", element.tag())));
    }
    element.children().map(|child| resolve(net, &child.text(), child.span())).collect()
}

fn required<'a>(parent: Element<'a>, tag: &str) -> Parsed<Element<'a>> {
    parent.child(tag).ok_or_else(|| parent.error("syntax", format!("`<{}>` lacks its `<{tag}>`", parent.tag())))
}

fn only_child(parent: Element<'_>) -> Parsed<Element<'_>> {
    let mut children = parent.children();
    match (children.next(), children.next()) {
        (Some(child), None) => Ok(child),
        _ => Err(parent.error("syntax", format!("`<{}>` takes one operand", parent.tag()))),
    }
}
