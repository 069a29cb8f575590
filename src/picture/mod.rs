//! A drawing of a graph, as DOT or as SVG. It knows shapes and lines, and nothing of nets or rules.

mod svg;

use std::fmt::{self, Formatter};

const INK: &str = "#24292f";

/// Circles, boxes and arrows, which can be written as DOT or as SVG.
#[derive(Clone, Debug)]
pub struct Picture {
    title: String,
    nodes: Vec<(Shape, String)>,
    edges: Vec<Edge>,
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
    pub(crate) fn check(what: &'static str, found: usize, most: usize) -> Result<(), Self> {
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
struct Edge {
    pub from: usize,
    pub to: usize,
    pub line: Line,
    pub weight: u32,
}

impl Shape {
    fn fill(self) -> &'static str {
        match self {
            Self::Place => "#ffffff",
            Self::Marked => "#ffe08a",
            Self::Transition => "#d6e6f7",
            Self::Box(fill) => fill,
        }
    }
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

/// Text for XML content or a quoted attribute. A character that XML cannot hold becomes U+FFFD.
pub(crate) fn xml_text(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|character| match character {
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '&' => f.write_str("&amp;"),
            '"' | '\t' | '\n' | '\r' => write!(f, "&#{};", u32::from(character)),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => f.write_str("\u{fffd}"),
            _ => write!(f, "{character}"),
        })
    })
}
