//! Files, the terminal and exit codes, as every subcommand uses them.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use verete::report::{self, Colour};
use verete::{Diagnostic, Source, Sources};

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    /// A finding at or above the denied level, or a violated property.
    Denied = 1,
    /// Bad usage or bad input.
    BadInput = 2,
    /// A limit was reached, or an action failed.
    Stopped = 3,
}

pub type Outcome = Result<Exit, Failure>;

/// Why a subcommand could not go on.
#[derive(Debug)]
pub struct Failure {
    exit: Exit,
    /// Ready for standard error.
    text: String,
}

impl Failure {
    pub fn new(exit: Exit, message: impl Display) -> Self {
        Self { exit, text: format!("error: {message}\n") }
    }

    pub fn bad_input(message: impl Display) -> Self {
        Self::new(Exit::BadInput, message)
    }

    pub fn diagnostics(exit: Exit, diagnostics: &[Diagnostic], sources: &Sources) -> Self {
        Self { exit, text: render(diagnostics, sources) }
    }

    pub fn exit(&self) -> Exit {
        self.exit
    }

    pub fn report(self) -> Exit {
        tell(&self.text);
        self.exit
    }
}

/// A failure to write to standard output. A reader that has seen enough and closed the pipe is no error.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self { exit: Exit::Done, text: String::new() },
            _ => Self::new(Exit::Stopped, format_args!("cannot write the output: {error}")),
        }
    }
}

/// Standard output. Colour codes are dropped unless it is a terminal that wants them.
pub fn stdout() -> impl Write {
    BufWriter::new(anstream::stdout().lock())
}

/// Writes to standard error. If that fails there is nobody left to tell.
pub fn tell(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// Writes warnings and notes to standard error.
pub fn warn(diagnostics: &[Diagnostic], sources: &Sources) {
    tell(&render(diagnostics, sources));
}

fn render(diagnostics: &[Diagnostic], sources: &Sources) -> String {
    diagnostics.iter().map(|diagnostic| report::diagnostic(diagnostic, sources, Colour::Always) + "\n\n").collect()
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Failure> {
    std::fs::read(path).map_err(|error| unreadable(path, &error))
}

pub fn read_source(path: &Path) -> Result<Source, Failure> {
    Ok(Source::from_bytes(path.display().to_string(), &read_bytes(path)?))
}

pub fn unreadable(path: &Path, error: &io::Error) -> Failure {
    Failure::bad_input(format_args!("cannot read {}: {error}", path.display()))
}

/// Replaces a file whole or not at all.
pub fn write_file(path: &Path, contents: &[u8]) -> Result<(), Failure> {
    let write = || {
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return std::fs::write(path, contents); // A device or a pipe must not be replaced.
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Made as any new file is, since a temporary one would be readable by its owner alone.
        let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(contents)?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| Failure::bad_input(format_args!("cannot write {}: {error}", path.display())))
}

/// Such as `1 row` or `1,200 rows`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{} {noun}s", indicatif::HumanCount(count)),
    }
}
