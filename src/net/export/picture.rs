//! The drawing of a net.

use crate::net::{ArcKind, Net, Place};
use crate::picture::{Line, Picture, Shape};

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
