//! Files, the terminal and exit codes, as every subcommand uses them.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use verete::report::{self, Colour};
use verete::{Diagnostic, InputError, LoadError, Source, Sources};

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

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Self {
        Self::diagnostics(Exit::BadInput, error.diagnostics(), error.sources())
    }
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Self {
        Self::diagnostics(Exit::BadInput, error.diagnostics(), error.sources())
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

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|extension| extensions.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted)))
}

/// The extensions of spreadsheets. The last two are listed so that they are refused as such, and not read as DRL.
const SPREADSHEETS: [&str; 7] = ["xlsx", "xls", "xlsm", "csv", "tsv", "ods", "xlsb"];

/// Reads a file of DRL, or a spreadsheet of decision tables.
pub fn read_rules(path: &Path) -> Result<Vec<Source>, Failure> {
    if has_extension(path, &SPREADSHEETS) { read_tables(path) } else { Ok(vec![read_source(path)?]) }
}

pub fn read_all_rules(paths: &[PathBuf]) -> Result<Vec<Source>, Failure> {
    Ok(paths.iter().map(|path| read_rules(path)).collect::<Result<Vec<_>, _>>()?.concat())
}

/// As in Drools, a line `sheets=First,Second` in the file `NAME.properties` says which sheets of `NAME` to read.
pub fn read_tables(path: &Path) -> Result<Vec<Source>, Failure> {
    let beside = path.with_added_extension("properties");
    let properties = beside.exists().then(|| read_source(&beside)).transpose()?;
    let mut settings =
        properties.iter().flat_map(|file| file.text().lines()).filter_map(|line| line.split_once(['=', ':']));
    let listed = settings.rfind(|(key, _)| key.trim() == "sheets").map_or("", |(_, names)| names);
    let sheets: Vec<_> = listed.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    Ok(verete::sheets::rules(&path.display().to_string(), &read_bytes(path)?, &sheets))
}

/// Whether a file that is found in a folder is a spreadsheet with a decision table.
pub fn holds_table(path: &Path) -> bool {
    has_extension(path, &SPREADSHEETS) && std::fs::read(path).is_ok_and(|bytes| verete::sheets::has_rules(&bytes))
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
