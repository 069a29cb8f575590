//! A picture as SVG. `layout` places the nodes and routes the edges; the drawing is done here, since a net needs ends of
//! lines that it does not have.

use std::collections::VecDeque;
use std::fmt::Write;

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;

use super::{Edge, INK, Line, Picture, Shape, TooLarge, xml_text};

/// The layout's time grows with the cube of the size, and a larger picture could not be read anyway.
const MOST_NODES: usize = 300;
const MOST_EDGES: usize = 500;
/// An edge bends in each row that it passes. With more bends than the first figure, crossings are left as they fall.
const MOST_UNTANGLED_BENDS: usize = 500;
const MOST_BENDS: usize = 5_000;

const FONT_SIZE: f64 = 13.0;
const LINE_HEIGHT: f64 = 14.0;
const GAP: f64 = 24.0;

impl Picture {
    /// The picture as a complete SVG document.
    ///
    /// # Errors
    /// If it has more than 300 nodes or 500 edges, or is very tangled. [`Self::to_dot`] has no limit.
    pub fn to_svg(&self) -> Result<String, TooLarge> {
        TooLarge::check("nodes", self.nodes.len(), MOST_NODES)?;
        TooLarge::check("edges", self.edges.len(), MOST_EDGES)?;
        let mut canvas = Canvas::default();
        if !self.nodes.is_empty() {
            let bends = bends(self.graph());
            TooLarge::check("bends in edges", bends, MOST_BENDS)?;
            self.graph().do_it(false, bends > MOST_UNTANGLED_BENDS, false, &mut canvas);
        }
        Ok(canvas.finish(&self.title))
    }

    fn graph(&self) -> VisualGraph {
        let mut graph =
            VisualGraph::new(if self.sideways { Orientation::LeftToRight } else { Orientation::TopToBottom });
        graph.dag.set_validate(false); // A self-check that is quadratic, after every edge.
        let handles: Vec<_> = self.nodes.iter().map(|(shape, label)| graph.add_node(element(*shape, label))).collect();
        for edge in self.edges_by_distance() {
            graph.add_edge(arrow(edge), handles[edge.from], handles[edge.to]);
        }
        graph
    }

    /// The layout turns round each edge that would close a cycle. In this order, those are the ones that lead back
    /// towards the tokens.
    fn edges_by_distance(&self) -> Vec<Edge> {
        let mut distances = vec![usize::MAX; self.nodes.len()];
        let marked = (0..self.nodes.len()).filter(|&node| self.nodes[node].0 == Shape::Marked);
        let mut queue: VecDeque<(usize, usize)> = marked.map(|node| (node, 0)).collect();
        while let Some((node, distance)) = queue.pop_front() {
            if distance < distances[node] {
                distances[node] = distance;
                queue.extend(self.edges.iter().filter(|edge| edge.from == node).map(|edge| (edge.to, distance + 1)));
            }
        }
        let mut edges = self.edges.clone();
        edges.sort_by_key(|edge| (distances[edge.to] == 0, distances[edge.from]));
        edges
    }
}

fn bends(mut graph: VisualGraph) -> usize {
    graph.to_valid_dag();
    graph.split_text_edges();
    graph.dag.recompute_node_ranks();
    let dag = &graph.dag;
    dag.iter().flat_map(|from| dag.successors(from).iter().map(move |&to| dag.level(to) - dag.level(from) - 1)).sum()
}

fn element(shape: Shape, label: &str) -> Element {
    let width = label.lines().map(|line| line.chars().count()).max().unwrap_or(0) as f64 * FONT_SIZE * 0.62;
    let height = label.lines().count() as f64 * LINE_HEIGHT;
    let (kind, size) = match shape {
        Shape::Transition | Shape::Box(_) => (ShapeKind::new_box(label), Point::new(width + 16.0, height + 12.0)),
        _ => (ShapeKind::new_circle(label), Point::new((width * 1.1 + 14.0).max(height + 20.0), height + 20.0)),
    };
    let fill = format!("fill=\"{}\"", shape.fill());
    let mut element = Element::create_with_properties(kind, StyleAttr::simple(), Orientation::TopToBottom, size, fill);
    let halo = if let Shape::Box(_) = shape { Point::new(4.0 * GAP, GAP) } else { Point::splat(GAP) };
    element.pos = Position::new(Point::zero(), size, Point::zero(), halo);
    element
}

/// The arrow's properties carry the kind of line to the canvas.
fn arrow(edge: Edge) -> Arrow {
    let weight = if edge.weight == 1 { String::new() } else { edge.weight.to_string() };
    let kind = match edge.line {
        Line::Flow => "flow",
        Line::Test => "test",
        Line::Inhibitor => "inhibitor",
        Line::Order => "order",
    };
    Arrow {
        look: StyleAttr { fill_color: None, ..StyleAttr::simple() },
        ..Arrow::simple_with_properties(&weight, kind)
    }
}

#[derive(Default)]
struct Canvas {
    lines: String,
    shapes: String,
    texts: String,
    /// The corners of all that has been drawn.
    extent: Option<(Point, Point)>,
}

impl Canvas {
    fn include(&mut self, point: Point) {
        let (low, high) = self.extent.unwrap_or((point, point));
        let low = Point::new(low.x.min(point.x), low.y.min(point.y));
        self.extent = Some((low, Point::new(high.x.max(point.x), high.y.max(point.y))));
    }

    fn finish(self, title: &str) -> String {
        const MARGIN: f64 = 12.0;
        let (low, high) = self.extent.unwrap_or((Point::zero(), Point::zero()));
        let (x, y) = (low.x - MARGIN, low.y - MARGIN);
        let (width, height) = (high.x - x + MARGIN, high.y - y + MARGIN);
        let marker = |id: &str, figure: String| {
            let frame = r#"viewBox="0 0 10 10" refX="9.5" refY="5" markerWidth="8" markerHeight="8""#;
            format!("<marker id=\"{id}\" {frame} orient=\"auto-start-reverse\">{figure}</marker>\n")
        };
        let head = || format!(r#"<path d="M0 1L10 5L0 9z" fill="{INK}"/>"#);
        let ring = |fill: &str| format!(r#"<circle cx="5" cy="5" r="4" fill="{fill}" stroke="{INK}"/>"#);
        let markers = [
            marker("flow", head()),
            marker("order", head()),
            marker("test", ring(INK)),
            marker("inhibitor", ring("#fff")),
        ];
        let size = format!(r#"width="{width:.0}" height="{height:.0}""#);
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="{x:.0} {y:.0} {width:.0} {height:.0}">
<title>{}</title>
<defs>
{}</defs>
<rect x="{x:.0}" y="{y:.0}" {size} fill="#fff"/>
<g stroke="{INK}" stroke-width="1.1" fill="none">
{}{}</g>
<g font-family="sans-serif" font-size="{FONT_SIZE}" text-anchor="middle" fill="{INK}">
{}</g>
</svg>
"##,
            xml_text(title),
            markers.concat(),
            self.lines,
            self.shapes,
            self.texts,
        )
    }
}

// Writing to a string cannot fail.
impl RenderBackend for Canvas {
    fn draw_rect(&mut self, at: Point, size: Point, _: &StyleAttr, fill: Option<String>, _: Option<ClipHandle>) {
        self.include(at);
        self.include(at.add(size));
        let frame = format!(r#"x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}""#, at.x, at.y, size.x, size.y);
        let _ = writeln!(self.shapes, "<rect {frame} {}/>", fill.unwrap_or_default());
    }

    fn draw_circle(&mut self, centre: Point, size: Point, _: &StyleAttr, fill: Option<String>) {
        let radii = size.scale(0.5);
        self.include(centre.sub(radii));
        self.include(centre.add(radii));
        let frame = format!(r#"cx="{:.1}" cy="{:.1}" rx="{:.1}" ry="{:.1}""#, centre.x, centre.y, radii.x, radii.y);
        let _ = writeln!(self.shapes, "<ellipse {frame} {}/>", fill.unwrap_or_default());
    }

    fn draw_text(&mut self, mut centre: Point, text: &str, look: &StyleAttr) {
        // A weight stands beside its arc, not on it.
        if look.fill_color.is_none() {
            centre.x += 3.0 + text.len() as f64 * FONT_SIZE * 0.31;
        }
        self.include(centre);
        let first = centre.y - (text.lines().count() as f64 - 1.0) * LINE_HEIGHT / 2.0 + FONT_SIZE * 0.35;
        for (row, line) in text.lines().enumerate() {
            let y = first + row as f64 * LINE_HEIGHT;
            let _ = writeln!(self.texts, r#"<text x="{:.1}" y="{y:.1}">{}</text>"#, centre.x, xml_text(line));
        }
    }

    /// The path is a start with its tangent, and then each further point after its own.
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        (is_reversed, _): (bool, bool),
        _: &StyleAttr,
        kind: Option<String>,
        _: &str,
    ) {
        // The tangents of a short curve overshoot, so neighbours are joined by a straight line.
        let straight = [(path[0].0, path[0].0), (path[0].0, path[path.len() - 1].1)];
        let path = if path.len() == 2 && path[0].0.distance_to(path[1].1) < 3.0 * GAP { &straight } else { path };
        let mut data = String::new();
        for (index, &(first, second)) in path.iter().enumerate() {
            self.include(if index == 0 { first } else { second });
            let (before, between) = [("M", "C"), (" ", " ")].get(index).copied().unwrap_or(("S", " "));
            let _ = write!(data, "{before}{:.1} {:.1}{between}{:.1} {:.1}", first.x, first.y, second.x, second.y);
        }
        let (kind, end) = (kind.unwrap_or_default(), if is_reversed { "start" } else { "end" });
        let dashes = if kind == "order" { r#" stroke-dasharray="4 3""# } else { "" };
        let _ = writeln!(self.lines, r##"<path d="{data}" marker-{end}="url(#{kind})"{dashes}/>"##);
    }

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
