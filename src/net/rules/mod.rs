//! A net as a rule base on the ordinary network.
//!
//! [`drl`] writes the rules, the engine compiles them, [`table`] reads the search's input back from the result, and
//! [`game`] drives a session. The rest of the module does not see the engine.

pub(super) mod drl;
mod game;
mod table;

pub(super) use game::Game;

use std::fmt;

use super::search::Table;
use super::{Net, RunError};
use crate::api::RuleBase;
use crate::diag::{InputError, Remarks};
use crate::diag::{Severity, Source};

/// A net compiled to rules, perhaps beside rules that watch it.
///
/// Each place is a fact of the type `Place`, with the fields `id : String` and `tokens : long`. Each transition is a
/// rule that has its id as its name.
#[derive(Clone, Debug)]
pub struct Rules<'a> {
    net: &'a Net,
    /// The transitions' rules come first, in the net's order.
    base: RuleBase,
}

impl<'a> Rules<'a> {
    /// Compiles a net, in time that grows with its arcs.
    pub fn new(net: &'a Net) -> Self {
        Self::watched(net, &[]).unwrap_or_else(|error| panic!("the rules of a valid net do not compile: {error}"))
    }

    /// Compiles a net together with DRL rules that watch its markings. They run after each step, and may print, keep
    /// facts of their own and `throw`, but may not change a place.
    ///
    /// # Errors
    /// If the watching rules have errors.
    pub fn watched(net: &'a Net, watchers: &[Source]) -> Result<Self, InputError> {
        let text = fmt::from_fn(|f| drl::write(f, net, drl::Purpose::Simulation)).to_string();
        // Transitions overlap and trigger each other by design, so the verifier would have nothing useful to say.
        let builder =
            RuleBase::builder().source("the net's rules", text).sources(watchers.iter().cloned()).unverified();
        builder.build().map(|base| Self { net, base }).map_err(|error| {
            InputError(Remarks {
                diagnostics: error.diagnostics().iter().filter(|it| it.severity == Severity::Error).cloned().collect(),
                sources: error.sources().clone(),
            })
        })
    }

    /// The net.
    pub fn net(&self) -> &'a Net {
        self.net
    }

    pub(super) fn table(&self) -> Table {
        table::read(self.net, self.base.network()).expect("a transition's rule is made of ranges and increments")
    }

    pub(super) fn start(&self) -> Result<Game, RunError> {
        Game::new(self.net, &self.base)
    }
}
