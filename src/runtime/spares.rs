//! The engines of sessions that have ended, kept for the next ones.
//!
//! A service opens a session for each request, and would otherwise make the same stores and branch states each time.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::Engine;
use crate::network::Network;

/// Threads use different racks as far as possible. They then wait for no lock, and find their engine in their cache.
#[derive(Default)]
pub(crate) struct Spares([OnceLock<Arc<Rack>>; Spares::RACKS]);

/// Engines that are as good as new. It has its cache lines to itself.
#[derive(Default)]
#[repr(align(128))]
struct Rack(Mutex<Boxes>);

/// An engine is large, and would otherwise be copied while the lock is held.
type Boxes = Vec<Box<Engine>>;

/// An engine that goes back to its rack when it is dropped, if it is small.
pub(crate) struct Lease {
    /// Absent only while the lease is being dropped.
    engine: Option<Box<Engine>>,
    rack: Arc<Rack>,
}

impl Spares {
    const RACKS: usize = 32;

    pub(crate) fn lease(&self, network: &Arc<Network>) -> Lease {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static RACK: usize = THREADS.fetch_add(1, Ordering::Relaxed) % Spares::RACKS);
        let rack = Arc::clone(self.0[RACK.with(|&rack| rack)].get_or_init(Arc::default));
        let spare = rack.lock().pop();
        Lease { engine: spare.or_else(|| Some(Box::new(Engine::new(network)))), rack }
    }
}

impl Rack {
    const MOST: usize = 4;

    fn lock(&self) -> MutexGuard<'_, Boxes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(mut engine) = self.engine.take().filter(|engine| engine.state.is_worth_keeping()) {
            engine.renew();
            let mut spares = self.rack.lock();
            if spares.len() < Rack::MOST {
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
