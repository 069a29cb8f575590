//! A net as PNML.

use std::fmt::{self, Display, Formatter};

use foldhash::HashSet;

use crate::net::{ArcKind, Net};
use crate::picture::xml_text;

const GRAMMAR: &str = "http://www.pnml.org/version-2009/grammar";

/// PNML has one space of ids for everything, and each must be an XML name.
struct Ids(HashSet<String>);

impl Ids {
    /// The ids under which these are written: their own, wherever that is allowed.
    fn assign<'a>(&mut self, wanted: impl Iterator<Item = &'a String>) -> Vec<String> {
        let kept: Vec<_> = wanted.map(|id| (id, xml_name(id) == *id && self.0.insert(id.clone()))).collect();
        kept.into_iter().map(|(id, is_kept)| if is_kept { id.clone() } else { self.fresh(id) }).collect()
    }

    fn fresh(&mut self, wanted: &str) -> String {
        let mut id = xml_name(wanted);
        while !self.0.insert(id.clone()) {
            id += &format!("_{}", self.0.len());
        }
        id
    }
}

/// Editions of XML differ on which letters past ASCII a name may have, so it gets none.
fn xml_name(id: &str) -> String {
    let name = id.replace(|c: char| !c.is_ascii_alphanumeric() && !"-._".contains(c), "_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') { name } else { format!("_{name}") }
}

pub(super) fn write(f: &mut Formatter<'_>, net: &Net) -> fmt::Result {
    let mut ids = Ids(HashSet::default());
    let wanted = net.transitions.iter().map(|it| &it.id).chain(net.places.iter().map(|it| &it.id));
    let written = ids.assign(wanted);
    let (transitions, places) = written.split_at(net.transitions.len());

    writeln!(f, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<pnml xmlns=\"{GRAMMAR}/pnml\">")?;
    let id = ids.fresh(&net.id);
    writeln!(f, "  <net id=\"{id}\" type=\"{GRAMMAR}/ptnet\">{}", own_id(&net.id, &id))?;
    writeln!(f, "    <page id=\"{}\">", ids.fresh("page"))?;
    for (place, id) in net.places.iter().zip(places) {
        write!(f, "      <place id=\"{id}\">")?;
        label(f, "name", place.name.as_ref().or((place.id != *id).then_some(&place.id)).map(|name| xml_text(name)))?;
        label(f, "initialMarking", Some(place.initial).filter(|&tokens| tokens > 0))?;
        label(f, "capacity", place.capacity)?;
        writeln!(f, "{}</place>", own_id(&place.id, id))?;
    }
    for (number, (transition, id)) in net.transitions.iter().zip(transitions).enumerate() {
        write!(f, "      <transition id=\"{id}\">")?;
        let name = transition.name.as_ref().or((transition.id != *id).then_some(&transition.id));
        label(f, "name", name.map(|name| xml_text(name)))?;
        writeln!(f, "{}</transition>", own_id(&transition.id, id))?;
        let arcs = transition.links.iter().flat_map(|link| link.arcs().map(|arc| (&places[link.place], arc)));
        for (nth, (place, (kind, weight))) in arcs.enumerate() {
            let (source, target) = if kind == ArcKind::Output { (id, place) } else { (place, id) };
            let id = ids.fresh(&format!("arc-{number}-{nth}"));
            write!(f, "      <arc id=\"{id}\" source=\"{source}\" target=\"{target}\">")?;
            label(f, "inscription", Some(weight).filter(|&weight| weight != 1))?;
            f.write_str(match kind {
                ArcKind::Input | ArcKind::Output => "</arc>\n",
                ArcKind::Test => "<type value=\"test\"/></arc>\n",
                ArcKind::Inhibitor => "<type value=\"inhibitor\"/></arc>\n",
            })?;
        }
    }
    writeln!(f, "    </page>")?;
    write_final_markings(f, net, places)?;
    writeln!(f, "  </net>\n</pnml>")
}

/// Keeps an id that could not be written as it is, so that it is read back.
fn own_id(own: &str, written: &str) -> String {
    if own == written {
        return String::new();
    }
    format!("<toolspecific tool=\"verete\" version=\"1\"><id value=\"{}\"/></toolspecific>", xml_text(own))
}

fn write_final_markings(f: &mut Formatter<'_>, net: &Net, places: &[String]) -> fmt::Result {
    if net.ends.is_empty() {
        return Ok(());
    }
    writeln!(f, "    <finalmarkings>")?;
    for end in &net.ends {
        write!(f, "      <marking>")?;
        for (place, tokens) in end.iter().filter_map(|(id, tokens)| Some((*net.place_index.get(id)?, tokens))) {
            write!(f, "<place idref=\"{}\"><text>{tokens}</text></place>", places[place])?;
        }
        writeln!(f, "</marking>")?;
    }
    writeln!(f, "    </finalmarkings>")
}

fn label(f: &mut Formatter<'_>, tag: &str, text: Option<impl Display>) -> fmt::Result {
    text.map_or(Ok(()), |text| write!(f, "<{tag}><text>{text}</text></{tag}>"))
}
