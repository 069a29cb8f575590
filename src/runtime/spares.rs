//! The engines of sessions that have ended, kept for the next ones.
//!
//! A service opens a session for each request, and would otherwise make the same stores and branch states each time.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Engine;
use crate::network::Network;

/// Each is as good as new.
#[derive(Default)]
pub(crate) struct Spares(Mutex<Boxes>);

/// An engine is large, and would otherwise be copied while the lock is held.
type Boxes = Vec<Box<Engine>>;

/// An engine that goes back to the spares when it is dropped, if it is small.
pub(crate) struct Lease {
    /// Absent only while the lease is being dropped.
    engine: Option<Box<Engine>>,
    spares: Arc<Spares>,
}

impl Spares {
    const MOST: usize = 64;

    fn lock(&self) -> MutexGuard<'_, Boxes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn lease(self: &Arc<Self>, network: &Arc<Network>) -> Lease {
        let spare = self.lock().pop();
        Lease { engine: spare.or_else(|| Some(Box::new(Engine::new(network)))), spares: Arc::clone(self) }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(mut engine) = self.engine.take().filter(|engine| engine.state.is_worth_keeping()) {
            engine.renew();
            let mut spares = self.spares.lock();
            if spares.len() < Spares::MOST {
                spares.push(engine);
            }
        }
    }
}

impl Deref for Lease {
    type Target = Engine;

    #[inline(always)]
    fn deref(&self) -> &Engine {
        self.engine.as_deref().expect("a lease has its engine until it is dropped")
    }
}

impl DerefMut for Lease {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Engine {
        self.engine.as_deref_mut().expect("a lease has its engine until it is dropped")
    }
}
