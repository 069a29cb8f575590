//! Why a session could not be saved, or restored.

/// Why a [`Snapshot`](super::Snapshot) could not be taken, read or restored.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The session holds something that has no bytes, such as a lambda or an object of the application.
    #[error("{0}, which cannot be saved")]
    Unsaveable(String),
    /// The bytes do not start as a snapshot does.
    #[error("this is not a snapshot")]
    NotASnapshot,
    /// A later release wrote the bytes.
    #[error("the snapshot has format {found}, and this release reads formats up to {newest}")]
    #[non_exhaustive]
    Newer {
        /// The snapshot's format.
        found: u32,
        /// The newest that this release reads.
        newest: u32,
    },
    /// The bytes end early.
    #[error("the snapshot is cut short")]
    Truncated,
    /// The bytes are not those that were written.
    #[error("the snapshot is damaged: {0}")]
    Damaged(&'static str),
    /// The rules have changed in these ways, which leave no place for something that was saved.
    #[error("the snapshot does not fit the rules: {}", .0.join("; "))]
    Misfit(Vec<String>),
    /// Matching failed, or reached a limit.
    #[error(transparent)]
    Run(#[from] crate::runtime::RunError),
}
