//! The buffers of sessions that have ended, kept for the next ones.
//!
//! A service opens a session for each request, and would otherwise make the same stores and branch states each time.

use std::mem::swap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Engine;
use super::direct::Direct;
use super::engine::State;
use super::facts::Facts;
use super::graph::Agenda;
use super::propagate::Workspace;
use crate::network::Network;
use crate::value::RecordBuffer;

/// None of them holds a fact.
#[derive(Default)]
pub(crate) struct Spare {
    facts: Facts,
    direct: Direct,
    agenda: Agenda,
    workspace: Workspace,
    records: RecordBuffer,
}

impl Spare {
    #[inline]
    fn swap(&mut self, state: &mut State) {
        swap(&mut self.facts, &mut state.facts);
        swap(&mut self.direct, &mut state.direct);
        swap(&mut self.agenda, &mut state.graph.agenda);
        swap(&mut self.workspace, &mut state.workspace);
        state.machine.heap.swap_buffer(&mut self.records);
    }
}

#[derive(Default)]
pub(crate) struct Spares(Mutex<Boxes>);

/// A spare is large, and would otherwise be copied while the lock is held.
type Boxes = Vec<Box<Spare>>;

impl Spares {
    const MOST: usize = 64;
    const MOST_BYTES: usize = 1 << 20;

    fn lock(&self) -> MutexGuard<'_, Boxes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Also returns the box that the buffers came in, for them to go back in.
    #[inline]
    pub(crate) fn engine(&self, network: &Arc<Network>) -> (Engine, Option<Box<Spare>>) {
        let (mut engine, mut spare) = (Engine::new(network), self.lock().pop());
        if let Some(spare) = &mut spare {
            spare.swap(&mut engine.state);
            engine.set_limits(engine.limits());
        }
        (engine, spare)
    }

    /// Takes the buffers of an engine that is about to be dropped, if they are small.
    pub(crate) fn keep(&self, Engine { network, state }: &mut Engine, spare: Option<Box<Spare>>) {
        if state.is_worth_keeping() {
            let mut spare = spare.unwrap_or_default();
            state.forget_facts(network);
            spare.swap(state);
            let mut spares = self.lock();
            if spares.len() < Self::MOST && spare.records.bytes() <= Self::MOST_BYTES {
                spares.push(spare);
            }
        }
    }
}
