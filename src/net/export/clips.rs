//! A net as a CLIPS program that keeps to the firing rule.
//!
//! A naive translation departs from it in four ways. Here a capacity is tested on the place that gains tokens; each
//! place is modified once, by the net change; and every firing replaces the `step` fact, which lets a transition that
//! changes nothing fire again, and makes the random strategy draw among all the enabled transitions anew.

use std::fmt::{self, Formatter};

use crate::net::model::UNLIMITED;
use crate::net::{Net, Transition};

const PREAMBLE: &str = "\
; A place/transition net. To fire 100 transitions at random:
;   (load \"net.clp\") (set-strategy random) (seed 1) (reset) (run 100)

(deftemplate place (slot id (type STRING)) (slot tokens (type INTEGER)))
(deftemplate step (slot number (type INTEGER)))

(deffacts initial-marking
  (step (number 1))";

pub(super) fn write(f: &mut Formatter<'_>, net: &Net) -> fmt::Result {
    f.write_str(PREAMBLE)?;
    for place in &net.places {
        write!(f, "\n  (place (id {}) (tokens {}))", string(&place.id), place.initial)?;
    }
    writeln!(f, ")")?;
    net.transitions.iter().enumerate().try_for_each(|(index, transition)| write_rule(f, net, index + 1, transition))
}

fn write_rule(f: &mut Formatter<'_>, net: &Net, number: usize, transition: &Transition) -> fmt::Result {
    writeln!(f, "\n(defrule transition-{number} {}", string(&transition.id))?;
    for (n, link) in transition.links.iter().enumerate() {
        let allowed = net.allowed(link);
        write!(f, "  ?p{n} <- (place (id {}) (tokens ?m{n}", string(&net.places[link.place].id))?;
        if allowed.start > 0 {
            write!(f, "&:(>= ?m{n} {})", allowed.start)?;
        }
        if allowed.end != UNLIMITED {
            write!(f, "&:(< ?m{n} {})", allowed.end)?;
        }
        writeln!(f, "))")?;
    }
    writeln!(f, "  ?step <- (step (number ?number))\n  =>")?;
    writeln!(f, "  (printout t \"fire \" {} crlf)", string(&transition.id))?;
    for (n, link) in transition.links.iter().enumerate().filter(|(_, link)| link.change() != 0) {
        writeln!(f, "  (modify ?p{n} (tokens (+ ?m{n} {})))", link.change())?;
    }
    writeln!(f, "  (modify ?step (number (+ ?number 1))))")
}

/// CLIPS would end the string at a NUL, and take a backspace as an edit that may remove an escape.
fn string(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if character.is_control() => format!("\\{}", character.escape_unicode()),
        _ => character.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
