//! Writing that ends cleanly when a pipe is closed, a disk is full, or the user interrupts.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

static IS_UNREAD: AtomicBool = AtomicBool::new(false);

/// Whether the reader of standard output has been found gone.
pub fn is_unread() -> bool {
    IS_UNREAD.load(Ordering::Relaxed)
}

/// Standard output. A reader that has seen enough and closed the pipe is no error, so that a command still writes its
/// files and ends with its verdict.
pub struct Stdout<W>(pub W);

impl<W: Write> Write for Stdout<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_unread(bytes.len(), || self.0.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_unread((), || self.0.flush())
    }
}

fn unless_unread<T>(otherwise: T, write: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    match (!is_unread()).then(write) {
        Some(Err(error)) if error.kind() == io::ErrorKind::BrokenPipe => IS_UNREAD.store(true, Ordering::Relaxed),
        Some(written) => return written,
        None => {}
    }
    Ok(otherwise)
}

/// Replaces a file whole or not at all, and keeps its permissions and the links to it.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = path.metadata().ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, contents); // A device or a pipe must not be replaced.
    }
    let path = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    signals::defer_interruptions(|| {
        // Made as any new file is, since a temporary one would be readable by its owner alone.
        let mut file =
            tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |path| File::create_new(path))?;
        if let Some(existing) = &existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.as_file_mut().write_all(contents)?;
        if existing.is_some() {
            file.as_file().sync_data()?; // Some file systems report a full disk only now.
        }
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    })
}

pub use signals::survive_size_limits;

#[cfg(unix)]
mod signals {
    use nix::sys::signal::Signal::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
    use nix::sys::signal::{SigSet, SigmaskHow};

    /// Makes a write past the limit on a file's size fail as on a full disk, where it would kill the process.
    pub fn survive_size_limits() {
        let _ = SigSet::from(SIGXFSZ).thread_block();
    }

    /// A signal that comes during the work ends the process after it.
    pub fn defer_interruptions<T>(work: impl FnOnce() -> T) -> T {
        let before = SigSet::from_iter([SIGHUP, SIGINT, SIGQUIT, SIGTERM]).thread_swap_mask(SigmaskHow::SIG_BLOCK);
        let result = work();
        let _ = before.and_then(|mask| mask.thread_set_mask());
        result
    }
}

#[cfg(not(unix))]
mod signals {
    pub fn survive_size_limits() {}

    pub fn defer_interruptions<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}
