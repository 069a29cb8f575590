//! A drawing of a net or of an unfolded trail, before it is laid out.

use std::fmt::{self, Formatter};

use crate::net::{ArcKind, Net, Place};

pub(super) const INK: &str = "#24292f";

/// Circles, boxes and arrows, which can be written as DOT or as SVG.
#[derive(Clone, Debug)]
pub struct Picture {
    pub(super) title: String,
    pub(super) nodes: Vec<(Shape, String)>,
    pub(super) edges: Vec<Edge>,
    /// Whether its SVG flows from left to right, as suits many short paths with wide labels.
    pub(crate) sideways: bool,
}

/// There is too much to draw.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{found} {what} are too many to draw; the limit is {most}")]
pub struct TooLarge {
    what: &'static str,
    found: usize,
    most: usize,
}

impl TooLarge {
    pub(in crate::net) fn check(what: &'static str, found: usize, most: usize) -> Result<(), Self> {
        if found <= most { Ok(()) } else { Err(Self { what, found, most }) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Place,
    /// A place that holds tokens.
    Marked,
    Transition,
    /// Of this colour, for what is no part of a net.
    Box(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Line {
    Flow,
    Test,
    Inhibitor,
    /// One event must come before another, although no token passes between them.
    Order,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub line: Line,
    pub weight: u32,
}

impl Shape {
    pub(super) fn fill(self) -> &'static str {
        match self {
            Self::Place => "#ffffff",
            Self::Marked => "#ffe08a",
            Self::Transition => "#d6e6f7",
            Self::Box(fill) => fill,
        }
    }
}

impl Net {
    /// The drawing of the net with its initial marking.
    pub fn picture(&self) -> Picture {
        let mut picture = Picture::new(&self.id);
        for place in &self.places {
            picture.add_node(if place.initial > 0 { Shape::Marked } else { Shape::Place }, label(place));
        }
        for transition in &self.transitions {
            let node = picture.add_node(Shape::Transition, transition.id.clone());
            for (place, (kind, weight)) in transition.links.iter().flat_map(|it| it.arcs().map(|arc| (it.place, arc))) {
                match kind {
                    ArcKind::Input => picture.add_edge(place, node, Line::Flow, weight),
                    ArcKind::Output => picture.add_edge(node, place, Line::Flow, weight),
                    ArcKind::Test => picture.add_edge(place, node, Line::Test, weight),
                    ArcKind::Inhibitor => picture.add_edge(place, node, Line::Inhibitor, weight),
                }
            }
        }
        picture
    }
}

fn label(place: &Place) -> String {
    let tokens = match place.initial {
        0 => String::new(),
        few @ 1..=3 => format!("\n{}", "●".repeat(few as usize)),
        many => format!("\n● {many}"),
    };
    let capacity = place.capacity.map(|capacity| format!("\n≤ {capacity}")).unwrap_or_default();
    format!("{}{tokens}{capacity}", place.id)
}

impl Picture {
    pub(crate) fn new(title: &str) -> Self {
        Self { title: title.to_owned(), nodes: Vec::new(), edges: Vec::new(), sideways: false }
    }

    pub(crate) fn add_node(&mut self, shape: Shape, label: String) -> usize {
        self.nodes.push((shape, label));
        self.nodes.len() - 1
    }

    pub(crate) fn add_edge(&mut self, from: usize, to: usize, line: Line, weight: u32) {
        self.edges.push(Edge { from, to, line, weight });
    }

    /// The picture for Graphviz, which can lay out larger ones than [`Self::to_svg`] can.
    pub fn to_dot(&self) -> String {
        fmt::from_fn(|f| self.write_dot(f)).to_string()
    }

    fn write_dot(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph {} {{", dot_string(&self.title))?;
        writeln!(f, "  rankdir=LR;\n  node [style=filled, fontname=\"sans-serif\", color=\"{INK}\"];")?;
        for (index, (shape, label)) in self.nodes.iter().enumerate() {
            let outline = if matches!(shape, Shape::Transition | Shape::Box(_)) { "box" } else { "ellipse" };
            writeln!(f, "  n{index} [shape={outline}, fillcolor=\"{}\", label={}];", shape.fill(), dot_string(label))?;
        }
        for edge in &self.edges {
            let style = match edge.line {
                Line::Flow => None,
                Line::Test => Some("arrowhead=dot"),
                Line::Inhibitor => Some("arrowhead=odot"),
                Line::Order => Some("style=dashed"),
            };
            let weight = (edge.weight != 1).then(|| format!("label={}", edge.weight));
            let attributes = style.into_iter().chain(weight.as_deref()).collect::<Vec<_>>().join(", ");
            let attributes = if attributes.is_empty() { attributes } else { format!(" [{attributes}]") };
            writeln!(f, "  n{} -> n{}{attributes};", edge.from, edge.to)?;
        }
        writeln!(f, "}}")
    }
}

/// Graphviz reads escapes and HTML entities in a label, so backslashes and ampersands are escaped too.
fn dot_string(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n");
    format!("\"{}\"", escaped.replace(char::is_control, "\u{fffd}"))
}
