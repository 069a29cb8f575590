//! A net as PNML.

use std::fmt::{self, Display, Formatter};

use foldhash::HashSet;

use crate::net::{ArcKind, Net};
use crate::picture::xml_text;

const GRAMMAR: &str = "http://www.pnml.org/version-2009/grammar";

/// PNML has one space of ids for everything, so one that is taken gets a suffix.
struct Ids(HashSet<String>);

impl Ids {
    fn fresh(&mut self, wanted: &str) -> String {
        let mut id = wanted.to_owned();
        while !self.0.insert(id.clone()) {
            id.push('_');
        }
        id
    }
}

pub(super) fn write(f: &mut Formatter<'_>, net: &Net) -> fmt::Result {
    let transitions = net.transitions.iter().map(|transition| transition.id.clone());
    let mut ids = Ids(transitions.chain(net.places.iter().map(|place| place.id.clone())).collect());
    let own_id = |id: &String| if net.transition_index.contains_key(id) { ids.fresh(id) } else { id.clone() };
    let places: Vec<String> = net.places.iter().map(|place| &place.id).map(own_id).collect();

    writeln!(f, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<pnml xmlns=\"{GRAMMAR}/pnml\">")?;
    writeln!(f, "  <net id=\"{}\" type=\"{GRAMMAR}/ptnet\">", xml_text(&ids.fresh(&net.id)))?;
    writeln!(f, "    <page id=\"{}\">", ids.fresh("page"))?;
    for (place, id) in net.places.iter().zip(&places) {
        write!(f, "      <place id=\"{}\">", xml_text(id))?;
        label(f, "name", place.name.as_deref().map(xml_text))?;
        label(f, "initialMarking", Some(place.initial).filter(|&tokens| tokens > 0))?;
        label(f, "capacity", place.capacity)?;
        writeln!(f, "</place>")?;
    }
    for (number, transition) in net.transitions.iter().enumerate() {
        write!(f, "      <transition id=\"{}\">", xml_text(&transition.id))?;
        label(f, "name", transition.name.as_deref().map(xml_text))?;
        writeln!(f, "</transition>")?;
        let arcs = transition.links.iter().flat_map(|link| link.arcs().map(|arc| (&places[link.place], arc)));
        for (nth, (place, (kind, weight))) in arcs.enumerate() {
            let (source, target) =
                if kind == ArcKind::Output { (&transition.id, place) } else { (place, &transition.id) };
            let id = ids.fresh(&format!("arc-{number}-{nth}"));
            write!(f, "      <arc id=\"{id}\" source=\"{}\" target=\"{}\">", xml_text(source), xml_text(target))?;
            label(f, "inscription", Some(weight).filter(|&weight| weight != 1))?;
            f.write_str(match kind {
                ArcKind::Input | ArcKind::Output => "</arc>\n",
                ArcKind::Test => "<type value=\"test\"/></arc>\n",
                ArcKind::Inhibitor => "<type value=\"inhibitor\"/></arc>\n",
            })?;
        }
    }
    writeln!(f, "    </page>")?;
    write_final_markings(f, net, &places)?;
    writeln!(f, "  </net>\n</pnml>")
}

fn write_final_markings(f: &mut Formatter<'_>, net: &Net, places: &[String]) -> fmt::Result {
    if net.ends.is_empty() {
        return Ok(());
    }
    writeln!(f, "    <finalmarkings>")?;
    for end in &net.ends {
        write!(f, "      <marking>")?;
        for (place, tokens) in end.iter().filter_map(|(id, tokens)| Some((*net.place_index.get(id)?, tokens))) {
            write!(f, "<place idref=\"{}\"><text>{tokens}</text></place>", xml_text(&places[place]))?;
        }
        writeln!(f, "</marking>")?;
    }
    writeln!(f, "    </finalmarkings>")
}

fn label(f: &mut Formatter<'_>, tag: &str, text: Option<impl Display>) -> fmt::Result {
    text.map_or(Ok(()), |text| write!(f, "<{tag}><text>{text}</text></{tag}>"))
}
