//! A net as text for other tools. Whatever an id holds, it stays a string there.

mod clips;
mod picture;
mod pnml;

use std::fmt;

use super::Net;
use super::rules::drl;

impl Net {
    /// The net as DRL: a `Place` fact for each place, a rule for each transition, and a rule that inserts the initial
    /// marking. Left to itself, an engine always prefers the first enabled transition.
    pub fn to_drl(&self) -> String {
        fmt::from_fn(|f| drl::write(f, self, drl::Purpose::Export)).to_string()
    }

    /// The net as a CLIPS program that fires enabled transitions at random, and prints the id of each.
    pub fn to_clips(&self) -> String {
        fmt::from_fn(|f| clips::write(f, self)).to_string()
    }

    /// The net as PNML. Capacities, test arcs and inhibitor arcs are spelt as PIPE and TINA spell them.
    pub fn to_pnml(&self) -> String {
        fmt::from_fn(|f| pnml::write(f, self)).to_string()
    }
}
