//! The buffers of sessions that have ended, kept for the next ones.
//!
//! A service opens a session for each request, and would otherwise make the same stores and branch states each time.

use std::mem::take;
use std::sync::{Arc, Mutex, PoisonError};

use super::Engine;
use super::direct::Direct;
use super::facts::Facts;
use super::graph::Agenda;
use crate::network::Network;

/// None of them holds a fact.
#[derive(Default)]
pub(crate) struct Spares(Mutex<Vec<(Facts, Direct, Agenda)>>);

impl Spares {
    const MOST: usize = 64;

    #[inline]
    pub(crate) fn engine(&self, network: &Arc<Network>) -> Engine {
        let mut engine = Engine::new(network);
        if let Some(spare) = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop() {
            (engine.state.facts, engine.state.direct, engine.state.graph.agenda) = spare;
        }
        engine
    }

    /// Takes the buffers of an engine that is about to be dropped, if they are small.
    pub(crate) fn keep(&self, Engine { network, state }: &mut Engine) {
        if state.is_worth_keeping() && state.facts.table.capacity() > 0 {
            state.forget_facts(network);
            let mut spares = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            if spares.len() < Self::MOST {
                spares.push((take(&mut state.facts), take(&mut state.direct), take(&mut state.graph.agenda)));
            }
        }
    }
}
