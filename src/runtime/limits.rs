//! How much a session may do.

/// Bounds on a session's work, so that a runaway rule ends in an error and not in a hung or killed process.
///
/// Firings and fuel are counted afresh for each call that fires or queries.
///
/// ```
/// let limits = verete::Limits::default().firings(10_000).memory(64 << 20);
/// assert_ne!(limits, verete::Limits::default());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub(super) firings: u64,
    pub(super) fuel: u64,
    pub(super) memory: usize,
    pub(super) depth: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { firings: 10_000_000, fuel: 1_000_000_000, memory: 2 << 30, depth: 2000 }
    }
}

impl Limits {
    /// Sets the most firings in one call. The default is ten million.
    #[must_use]
    pub fn firings(self, firings: u64) -> Self {
        Self { firings, ..self }
    }

    /// Sets the most steps in one call. A step is about one operator, or one candidate of a join. The default is a
    /// thousand million.
    #[must_use]
    pub fn fuel(self, fuel: u64) -> Self {
        Self { fuel, ..self }
    }

    /// Sets roughly the most bytes in values and partial matches. The default is 2 GiB, and the most that counts is 16.
    #[must_use]
    pub fn memory(self, bytes: usize) -> Self {
        // Beyond this, ids of 31 bits could run out.
        Self { memory: bytes.min(usize::try_from(16u64 << 30).unwrap_or(usize::MAX)), ..self }
    }

    /// Sets how deep calls of functions may nest. The default is 2,000. Calls also stop at 1 MiB of the thread's stack.
    #[must_use]
    pub fn depth(self, depth: usize) -> Self {
        Self { depth, ..self }
    }
}
