//! PNML as the standard has it, and as PIPE, WoPeD, ProM, TAPAAL and TINA save it.

use foldhash::HashMap;

use super::xml::{Element, Xml};
use super::{Parsed, Warnings, count};
use crate::diag::{Diagnostic, SourceId, Span};
use crate::net::{ArcKind, Builder, Marking, Net, Place};

/// The last part of the type of a net whose tokens carry data.
const COLOURED_TYPES: [&str; 6] = ["symmetricnet", "highlevelnet", "pt-hlpng", "hlpn", "snnet", "refnet"];
/// The labels that only such a net has.
const COLOURED_LABELS: [&str; 4] = ["hlinitialMarking", "hlinscription", "condition", "declaration"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Place,
    Transition,
}

#[derive(Clone, Copy)]
struct Node<'a> {
    sort: Sort,
    /// For a reference, the id that it stands for.
    refers_to: Option<&'a str>,
    element: Element<'a>,
}

struct Reader<'a, 'w> {
    builder: Builder,
    warnings: &'w mut Warnings,
    nodes: HashMap<&'a str, Node<'a>>,
    references: Vec<Element<'a>>,
    arcs: Vec<Element<'a>>,
    /// The first priority seen. Priorities matter only if they differ.
    priority: Option<String>,
}

pub(super) fn read(text: &str, source: SourceId, warnings: &mut Warnings) -> Parsed<Builder> {
    let xml = Xml::parse(text, source)?;
    let net = only_net(xml.root())?;
    let kind = net.attribute("type").unwrap_or_default().rsplit('/').next().unwrap_or_default();
    if COLOURED_TYPES.contains(&kind.to_lowercase().as_str()) {
        return Err(coloured(net.span(), &format!("its type is `{kind}`")));
    }
    let builder = Net::builder(own_id(net));
    let (nodes, references, arcs) = Default::default();
    let mut reader = Reader { builder, warnings, nodes, references, arcs, priority: None };
    let mut pending: Vec<Element<'_>> = net.children().rev().collect();
    while let Some(element) = pending.pop() {
        match element.tag() {
            "page" => pending.extend(element.children().rev()),
            _ => reader.declare(element)?,
        }
    }
    reader.connect()?;
    reader.read_final_markings(net);
    Ok(reader.builder)
}

fn only_net(root: Element<'_>) -> Parsed<Element<'_>> {
    let mut nets = std::iter::once(root).chain(root.children()).filter(|element| element.tag() == "net");
    match (nets.next(), nets.next()) {
        (Some(net), None) => Ok(net),
        (Some(_), Some(second)) => Err(second.error("several-nets", "a file may hold one net only; this is a second")),
        (None, _) => Err(root.error("no-net", format!("expected PNML, but `<{}>` holds no `<net>`", root.tag()))),
    }
}

impl<'a> Reader<'a, '_> {
    fn declare(&mut self, element: Element<'a>) -> Parsed<()> {
        match element.tag() {
            "place" => {
                let place = Place {
                    id: self.register(element, Sort::Place, None)?,
                    name: label(element, "name").map(|(name, _)| name),
                    initial: number(element, "initialMarking", "a marking")?.unwrap_or(0),
                    capacity: number(element, "capacity", "a capacity")?.filter(|&capacity| capacity > 0),
                };
                self.builder.places.push((place, element.span()));
            }
            "transition" => {
                let id = self.register(element, Sort::Transition, None)?;
                self.builder.add_transition(id, label(element, "name").map(|(name, _)| name), element.span());
            }
            "referencePlace" | "referenceTransition" => {
                let sort = if element.tag() == "referencePlace" { Sort::Place } else { Sort::Transition };
                self.register(element, sort, Some(attribute(element, "ref")?))?;
                self.references.push(element);
            }
            "arc" | "inputArc" | "outputArc" | "inhibitorArc" => self.arcs.push(element),
            "transportArc" | "module" | "instance" => {
                return Err(element.error("unsupported", format!("`<{}>` is not supported", element.tag())));
            }
            "declaration" if element.children().all(|structure| structure.children().all(is_empty)) => return Ok(()),
            "declaration" => return Err(coloured(element.span(), "it declares sorts")),
            _ => return Ok(()),
        }
        self.check_annotations(element)
    }

    fn register(&mut self, element: Element<'a>, sort: Sort, refers_to: Option<&'a str>) -> Parsed<String> {
        let id = attribute(element, "id")?;
        match self.nodes.insert(id, Node { sort, refers_to, element }) {
            None => Ok(own_id(element).to_owned()),
            Some(first) => {
                let problem = element.error("duplicate-id", format!("the id `{id}` is used twice"));
                Err(problem.with_related(first.element.span(), "first used here").into())
            }
        }
    }

    fn check_annotations(&mut self, element: Element<'a>) -> Parsed<()> {
        if let Some(child) = element.children().find(|child| COLOURED_LABELS.contains(&child.tag())) {
            return Err(coloured(child.span(), &format!("it has `<{}>`", child.tag())));
        }
        // Editors save these labels for every node, with values that mean "none".
        let is_set = |holder: Element<'_>, tag: &str, neutral: &[&str]| {
            label(holder, tag).filter(|(text, _)| !neutral.contains(&text.as_str())).map(|(_, span)| span)
        };
        let holders = std::iter::once(element).chain(element.children().filter(|child| child.tag() == "toolspecific"));
        for holder in holders {
            let timed = (is_set(holder, "timed", &["false"]))
                .or_else(|| is_set(holder, "urgent", &["false"]))
                .or_else(|| is_set(holder, "rate", &["1", "1.0"]))
                .or_else(|| is_set(holder, "time", &["0", "0.0"]))
                .or_else(|| is_set(holder, "invariant", &["< inf"]))
                .or_else(|| ["delay", "interval"].iter().find_map(|tag| holder.child(tag)).map(Element::span));
            timed.into_iter().for_each(|span| self.warnings.time(span));
        }
        if element.tag() == "transition" {
            let (priority, span) = label(element, "priority").unwrap_or((String::new(), element.span()));
            let is_remarkable = !["", "0", "1"].contains(&priority.as_str());
            if *self.priority.get_or_insert_with(|| priority.clone()) != priority || is_remarkable {
                self.warnings.priority(span);
            }
        }
        Ok(())
    }

    fn connect(&mut self) -> Parsed<()> {
        for reference in std::mem::take(&mut self.references) {
            self.resolve(reference, "id")?;
        }
        let mut arcs_by_id = HashMap::default();
        for arc in std::mem::take(&mut self.arcs) {
            // WoPeD gives one id to all the arcs that an operator expands to, and marks each as its own.
            if let Some(id) = arc.attribute("id").filter(|id| !id.is_empty() && arc.child("toolspecific").is_none())
                && let Some(first) = arcs_by_id.insert(id, arc)
                && ["source", "target"].iter().any(|end| first.attribute(end) != arc.attribute(end))
            {
                let problem = arc.error("duplicate-id", format!("two arcs have the id `{id}`"));
                return Err(problem.with_related(first.span(), "first used here").into());
            }
            self.add_arc(arc)?;
        }
        Ok(())
    }

    /// The place or transition that an attribute names, through any references.
    fn resolve(&mut self, element: Element<'a>, name: &str) -> Parsed<(Sort, &'a str)> {
        let (mut id, mut holder) = (attribute(element, name)?, element);
        let mut chain: Vec<&str> = Vec::new();
        loop {
            let Some(&node) = self.nodes.get(id) else {
                let problem = holder.error("dangling-arc", format!("no place or transition has the id `{id}`"));
                return Err(problem.suggesting(id, self.nodes.keys().copied()).into());
            };
            if chain.last().is_some_and(|previous| self.nodes[previous].sort != node.sort) {
                return Err(
                    holder.error("bad-reference", format!("`{id}` is not the kind of node that this refers to"))
                );
            }
            let Some(next) = node.refers_to else {
                // Pointing the chain at its end keeps many long chains from being quadratic.
                for reference in chain {
                    self.nodes.entry(reference).and_modify(|reference| reference.refers_to = Some(id));
                }
                return Ok((node.sort, own_id(node.element)));
            };
            if chain.len() > self.nodes.len() {
                return Err(node.element.error("bad-reference", format!("the reference `{id}` leads back to itself")));
            }
            chain.push(id);
            (id, holder) = (next, node.element);
        }
    }

    fn add_arc(&mut self, arc: Element<'a>) -> Parsed<()> {
        let (from, source) = self.resolve(arc, "source")?;
        let (to, target) = self.resolve(arc, "target")?;
        if from == to {
            let nodes = if from == Sort::Place { "places" } else { "transitions" };
            return Err(arc.error("bad-arc", format!("this arc joins two {nodes}, `{source}` and `{target}`")));
        }
        let (place, transition) = if from == Sort::Place { (source, target) } else { (target, source) };
        let weight = self.weight(arc)?;
        for &kind in arc_kinds(arc, from)? {
            self.builder.add_arc(kind, place, transition, weight, arc.span());
        }
        Ok(())
    }

    /// TAPAAL keeps a time interval in the inscription, and the weight beside it.
    fn weight(&mut self, arc: Element<'a>) -> Parsed<u32> {
        let interval = label(arc, "inscription").filter(|(text, _)| text.starts_with(['[', '(']));
        if let Some((_, span)) = interval.as_ref().filter(|(text, _)| text.replace(' ', "") != "[0,inf)") {
            self.warnings.time(*span);
        }
        let weight = match number(arc, "weight", "a weight")? {
            None if interval.is_none() => number(arc, "inscription", "a weight")?,
            weight => weight,
        };
        if weight == Some(0) {
            let warning = Diagnostic::warning("zero-weight", arc.span(), "this arc has weight 0");
            self.warnings.add(warning.with_help("it moves nothing; an inhibitor arc of weight 0 always inhibits"));
        }
        Ok(weight.unwrap_or(1))
    }

    /// ProM and pm4py say where a process should end. That only improves a message, so it is read leniently.
    fn read_final_markings(&mut self, net: Element<'a>) {
        for marking in net.child("finalmarkings").into_iter().flat_map(Element::children) {
            let tokens =
                |place: Element<'a>| Some((place.attribute("idref")?, place.child("text")?.text().parse().ok()?));
            let marked = marking.children().filter_map(tokens).filter(|&(_, tokens)| tokens > 0);
            let end: Option<Marking> =
                marked.map(|(place, tokens)| Some((own_id(self.nodes.get(place)?.element), tokens))).collect();
            self.builder.ends.extend(end.filter(|end| end.iter().next().is_some()));
        }
    }
}

fn arc_kinds(arc: Element<'_>, from: Sort) -> Parsed<&'static [ArcKind]> {
    let spelling = ["type", "arctype", "arcType"].iter().find_map(|tag| label(arc, tag)).map(|(text, _)| text);
    let spelling = spelling.unwrap_or_else(|| if arc.tag() == "inhibitorArc" { "inhibitor" } else { "normal" }.into());
    Ok(match (spelling.to_lowercase().as_str(), from) {
        ("normal" | "ordinary" | "regular" | "timed", Sort::Place) => &[ArcKind::Input],
        ("normal" | "ordinary" | "regular" | "timed", Sort::Transition) => &[ArcKind::Output],
        ("test" | "read", _) => &[ArcKind::Test],
        ("both" | "biflow", _) => &[ArcKind::Input, ArcKind::Output],
        ("inhibitor" | "inhibit" | "tapninhibitor", Sort::Place) => &[ArcKind::Inhibitor],
        ("inhibitor" | "inhibit" | "tapninhibitor", Sort::Transition) => {
            return Err(arc.error("bad-arc", "an inhibitor arc must lead from a place to a transition"));
        }
        _ => return Err(arc.error("unsupported", format!("arcs of the type `{spelling}` are not supported"))),
    })
}

/// An element's id or, where an export had to change that into an XML name, the one that it stands for.
fn own_id(element: Element<'_>) -> &str {
    let ours =
        element.children().find(|child| child.tag() == "toolspecific" && child.attribute("tool") == Some("verete"));
    ours.and_then(|ours| ours.child("id")?.attribute("value")).or(element.attribute("id")).unwrap_or_default()
}

fn is_empty(element: Element<'_>) -> bool {
    element.children().next().is_none()
}

fn attribute<'a>(element: Element<'a>, name: &str) -> Parsed<&'a str> {
    let value = element.attribute(name).filter(|value| !value.is_empty());
    value.ok_or_else(|| element.error("missing-attribute", format!("this `<{}>` has no `{name}`", element.tag())))
}

/// A label's text, in whichever of the five places a tool keeps it.
fn label(element: Element<'_>, tag: &str) -> Option<(String, Span)> {
    let (text, holder) = match element.child(tag) {
        None => (element.attribute(tag)?.trim().to_owned(), element),
        Some(label) => match label.child("text").or_else(|| label.child("value")) {
            Some(inner) => (inner.text(), label),
            None => (label.attribute("value").map_or_else(|| label.text(), |value| value.trim().to_owned()), label),
        },
    };
    (!text.is_empty()).then(|| (text, holder.span()))
}

/// PIPE writes `Default,1`, with a further pair for each other colour of token.
fn number(element: Element<'_>, tag: &str, noun: &str) -> Parsed<Option<u32>> {
    let Some((text, span)) = label(element, tag) else { return Ok(None) };
    let parts: Vec<&str> = text.split(',').map(str::trim).collect();
    if !parts.len().is_multiple_of(2) || !text.starts_with(char::is_alphabetic) {
        return count(&text, noun, span).map(Some);
    }
    let mut tokens = 0;
    for pair in parts.chunks_exact(2) {
        match count(pair[1], noun, span)? {
            0 => {}
            default if pair[0] == "Default" => tokens = default,
            _ => return Err(coloured(span, &format!("it has `{}` tokens", pair[0]))),
        }
    }
    Ok(Some(tokens))
}

fn coloured(span: Span, reason: &str) -> Box<Diagnostic> {
    let problem = Diagnostic::error("coloured-net", span, format!("this is a coloured net: {reason}"));
    problem.with_help("only place/transition nets are supported; have the net's editor unfold it into one").into()
}
