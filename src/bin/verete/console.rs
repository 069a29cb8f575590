//! Files, the terminal and exit codes, as every subcommand uses them.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use verete::report::{self, Colour};
use verete::{Diagnostic, InputError, LoadError, Source, Sources};

use crate::writing;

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
    message: String,
    /// Ready for standard error.
    text: String,
}

impl Failure {
    pub fn new(exit: Exit, message: impl Display) -> Self {
        Self { exit, message: message.to_string(), text: format!("error: {message}\n") }
    }

    pub fn bad_input(message: impl Display) -> Self {
        Self::new(Exit::BadInput, message)
    }

    pub fn diagnostics(exit: Exit, diagnostics: &[Diagnostic], sources: &Sources) -> Self {
        let message = diagnostics.first().map(|first| first.message.clone()).unwrap_or_default();
        Self { exit, message, text: render(diagnostics, sources) }
    }

    pub fn exit(&self) -> Exit {
        self.exit
    }

    pub fn message(&self) -> &str {
        &self.message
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

/// A failure to write to standard output.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::new(Exit::Stopped, format_args!("cannot write the output: {error}"))
    }
}

/// Standard output. Colour codes are dropped unless it is a terminal that wants them.
pub fn stdout() -> impl Write {
    BufWriter::new(writing::Stdout(anstream::stdout().lock()))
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
    /// Of each severity. Each quotes its line, which may be the whole file.
    const MOST_SHOWN: usize = 200;
    let (mut text, mut counts) = (String::new(), BTreeMap::<_, usize>::new());
    for diagnostic in diagnostics {
        if *counts.entry(diagnostic.severity).and_modify(|count| *count += 1).or_insert(1) <= MOST_SHOWN {
            text += &(report::diagnostic(diagnostic, sources, Colour::Always) + "\n\n");
        }
    }
    for (severity, count) in counts.into_iter().filter(|&(_, count)| count > MOST_SHOWN) {
        text += &format!("and {}\n\n", counted(count - MOST_SHOWN, &format!("more {severity}")));
    }
    text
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
    ensure_rules(path)?;
    if has_extension(path, &SPREADSHEETS) { read_tables(path) } else { Ok(vec![read_source(path)?]) }
}

/// Refuses a file that is plainly meant for another command.
fn ensure_rules(path: &Path) -> Result<(), Failure> {
    let advice = match path {
        _ if path.is_dir() => "a folder; name its rule files, in the order in which they should load",
        _ if has_extension(path, &["json"]) => "JSON; give facts with `verete run --facts`",
        _ if has_extension(path, &["jsonl"]) => "JSON Lines; give it to `verete run` with `--facts` or `--script`",
        _ if has_extension(path, &["pnml", "net"]) => "a Petri net; see `verete net`",
        _ => return Ok(()),
    };
    Err(Failure::bad_input(format_args!("{} is {advice}", path.display())))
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
    writing::replace(path, contents).map_err(|error| {
        let has_no_room = matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge);
        let exit = if has_no_room { Exit::Stopped } else { Exit::BadInput };
        Failure::new(exit, format_args!("cannot write {}: {error}", path.display()))
    })
}

/// Such as `1 row` or `1,200 rows`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{} {noun}s", indicatif::HumanCount(count)),
    }
}
