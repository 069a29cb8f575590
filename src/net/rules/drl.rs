//! A net as DRL: a place is a fact, and a transition is a rule with a pattern for each place that it touches.

use std::fmt::{self, Display, Formatter};

use crate::net::model::UNLIMITED;
use crate::net::{Net, Transition};

/// The agenda group of the transitions' rules in a simulation. It never has the focus, so none fires unbidden.
pub(super) const GROUP: &str = "transitions";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::net) enum Purpose {
    /// A chooser fires the rules, whether or not they have fired before.
    Simulation,
    /// Any engine's agenda fires them.
    Export,
}

pub(in crate::net) fn write(f: &mut Formatter<'_>, net: &Net, purpose: Purpose) -> fmt::Result {
    writeln!(f, "declare Place\n    id : String\n    tokens : long\nend")?;
    if purpose == Purpose::Export {
        write_start(f, net)?;
    }
    net.transitions.iter().try_for_each(|transition| write_rule(f, net, transition, purpose))
}

/// Each firing changes the `Step` fact, so a transition that stays enabled has a new match and may fire again.
fn write_start(f: &mut Formatter<'_>, net: &Net) -> fmt::Result {
    let mut name = String::from("initial marking");
    while net.transition_index.contains_key(&name) {
        name.push('_');
    }
    writeln!(f, "\ndeclare Step\n    number : long\nend\n\nrule {}\nwhen\nthen", string(&name))?;
    for place in &net.places {
        writeln!(f, "    insert(new Place({}, {}L));", string(&place.id), place.initial)?;
    }
    writeln!(f, "    insert(new Step(1L));\nend")
}

fn write_rule(f: &mut Formatter<'_>, net: &Net, transition: &Transition, purpose: Purpose) -> fmt::Result {
    writeln!(f, "\nrule {}", string(&transition.id))?;
    if purpose == Purpose::Simulation {
        writeln!(f, "    agenda-group \"{GROUP}\"")?;
    }
    writeln!(f, "when")?;
    for (n, link) in transition.links.iter().enumerate() {
        let allowed = net.allowed(link);
        write!(f, "    $p{n} : Place(id == {}", string(&net.places[link.place].id))?;
        if allowed.start > 0 {
            write!(f, ", tokens >= {}", long(allowed.start))?;
        }
        if allowed.end != UNLIMITED {
            write!(f, ", tokens < {}", long(allowed.end))?;
        }
        writeln!(f, ")")?;
    }
    if purpose == Purpose::Export {
        writeln!(f, "    $step : Step($number : number)\nthen\n    modify($step) {{ setNumber($number + 1) }}")?;
    } else {
        writeln!(f, "then")?;
    }
    for (n, link) in transition.links.iter().enumerate().filter(|(_, link)| link.change() != 0) {
        let (sign, tokens) = (if link.change() > 0 { '+' } else { '-' }, long(link.change().unsigned_abs()));
        writeln!(f, "    modify($p{n}) {{ setTokens($p{n}.getTokens() {sign} {tokens}) }}")?;
    }
    writeln!(f, "end")
}

fn long(number: u64) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{number}{}", if i32::try_from(number).is_ok() { "" } else { "L" }))
}

/// A Java string literal. Java reads `\u` escapes before it looks for the end of a line, so those stay `\n` and `\r`.
fn string(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str("\"")?;
        text.chars().try_for_each(|character| match character {
            '"' | '\\' => write!(f, "\\{character}"),
            '\n' => f.write_str("\\n"),
            '\r' => f.write_str("\\r"),
            _ if character.is_control() => write!(f, "\\u{:04x}", u32::from(character)),
            _ => write!(f, "{character}"),
        })?;
        f.write_str("\"")
    })
}
