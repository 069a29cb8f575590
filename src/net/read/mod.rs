//! Reads nets from PNML, from TINA's text, and from control-flow graphs in DOT.
//!
//! Each reader fills a [`Builder`](super::Builder), and stops at the first thing that it cannot take as it is meant.

mod dot;
mod pnml;
mod tina;
pub(super) mod tokens;
pub(super) mod xml;

use std::path::Path;

use super::Net;
use crate::diag::{Diagnostic, InputError, Remarks, Source, SourceId, Sources, Span};

pub(super) type Parsed<T> = Result<T, Box<Diagnostic>>;

/// A way of writing a net down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notation {
    /// PNML, in any tool's dialect.
    Pnml,
    /// TINA's `.net` text.
    Tina,
    /// A control-flow graph in DOT: a node becomes a place, and an edge a transition.
    Dot,
}

impl Notation {
    /// The notation that a file's ending suggests: `.net`, `.dot` or `.gv`, and PNML for any other.
    pub fn of(path: &Path) -> Self {
        match path.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
            Some("net") => Self::Tina,
            Some("dot" | "gv") => Self::Dot,
            _ => Self::Pnml,
        }
    }
}

/// A net, and what its reader had to say.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The net.
    pub net: Net,
    /// What was ignored, such as times and priorities.
    pub warnings: Remarks,
}

impl Net {
    /// Reads a net from a file's bytes. Messages call the file `name`.
    ///
    /// # Errors
    /// If the text is malformed, or is not a place/transition net.
    pub fn read(notation: Notation, name: &str, bytes: &[u8]) -> Result<Loaded, InputError> {
        let source =
            if notation == Notation::Pnml { xml::decode(name, bytes) } else { Source::from_bytes(name, bytes) };
        let mut warnings = Warnings::default();
        let (mut net, sources) = parse(source, |text, source| {
            let read = match notation {
                Notation::Pnml => pnml::read,
                Notation::Tina => tina::read,
                Notation::Dot => dot::read,
            };
            read(text, source, &mut warnings)?.finish()
        })?;
        if net.id.is_empty() {
            net.id = Path::new(name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        Ok(Loaded { net, warnings: Remarks { diagnostics: warnings.0, sources } })
    }
}

/// Runs a reader on a source, which must have been decoded without loss: ids that differ must not become the same.
pub(super) fn parse<T>(
    source: Source,
    read: impl FnOnce(&str, SourceId) -> Parsed<T>,
) -> Result<(T, Sources), InputError> {
    let mut sources = Sources::default();
    let id = sources.add(source.clone());
    let parsed = match source.damage() {
        None => read(source.text(), id),
        Some(offset) => {
            let problem =
                Diagnostic::error("encoding", Span::new(id, offset..offset), "these bytes are not valid text");
            Err(problem.with_help("save the file as UTF-8").into())
        }
    };
    match parsed {
        Ok(value) => Ok((value, sources)),
        Err(problem) => Err(InputError(Remarks { diagnostics: vec![*problem], sources })),
    }
}

/// Keeps the first warning of each kind, since a timed net would otherwise have one for each transition.
#[derive(Default)]
struct Warnings(Vec<Diagnostic>);

impl Warnings {
    fn add(&mut self, warning: Diagnostic) {
        if self.0.iter().all(|earlier| earlier.code != warning.code) {
            self.0.push(warning);
        }
    }

    fn time(&mut self, span: Span) {
        self.ignored("ignored-time", span, "times and rates are ignored, here and in the rest of the net");
    }

    fn priority(&mut self, span: Span) {
        self.ignored("ignored-priority", span, "priorities are ignored, here and in the rest of the net");
    }

    fn ignored(&mut self, code: &'static str, span: Span, message: &str) {
        let help = "results hold for the net without them, which may have more runs";
        self.add(Diagnostic::warning(code, span, message).with_help(help));
    }
}

/// A count of tokens. `noun` says what it is, such as "a weight".
fn count(text: &str, noun: &str, span: Span) -> Parsed<u32> {
    let whole = text.strip_suffix(".0").unwrap_or(text);
    whole.parse().map_err(|_| {
        let message = match whole.parse::<i128>() {
            Ok(..0) => format!("{noun} cannot be negative, but this is {text}"),
            Ok(_) => format!("{noun} can be at most {}, but this is {text}", u32::MAX),
            Err(_) => format!("{noun} must be a whole number, but this is `{text:.40}`"),
        };
        Diagnostic::error("bad-number", span, message).into()
    })
}
