//! The open documents, and the files beside them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use verete::Source;
use verete::editor::{Document, Language};

/// How many files of a folder are read with a document that declares nothing itself.
const MOST_COMPANIONS: usize = 200;
/// All that a URI reserves, since editors escape that much and compare URIs as text.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Clone)]
struct Open {
    language: Language,
    version: i32,
    /// Named by its URI.
    text: Source,
    /// Set once the document has been read.
    needs_companions: Arc<OnceLock<bool>>,
}

#[derive(Default)]
pub struct Workspace(BTreeMap<String, Open>);

/// One version of a document, with the open texts beside it. It is cheap to make; reading waits for [`Self::document`].
pub struct Snapshot {
    open: Open,
    neighbours: Vec<Source>,
}

impl Workspace {
    /// A document in neither language is left alone.
    pub fn open(&mut self, uri: &Uri, language_id: &str, version: i32, text: &str) {
        let by_id = || language(if language_id == "drools" { "drl" } else { language_id });
        if let Some(language) = language(extension(uri.as_str())).or_else(by_id) {
            self.set(uri, language, version, text);
        }
    }

    pub fn change(&mut self, uri: &Uri, version: i32, text: &str) {
        if let Some(open) = self.0.get(uri.as_str()) {
            self.set(uri, open.language, version, text);
        }
    }

    fn set(&mut self, uri: &Uri, language: Language, version: i32, text: &str) {
        // `Source` would drop a byte order mark, which the editor counts as a column.
        let text = text.strip_prefix('\u{feff}').map_or_else(|| text.into(), |rest| format!(" {rest}"));
        let text = Source::new(uri.as_str(), text);
        self.0.insert(uri.to_string(), Open { language, version, text, needs_companions: Arc::default() });
    }

    pub fn close(&mut self, uri: &Uri) {
        self.0.remove(uri.as_str());
    }

    pub fn snapshot(&self, uri: &Uri) -> Option<Snapshot> {
        let neighbours = self.neighbours(uri).map(|open| open.text.clone()).collect();
        Some(Snapshot { open: self.0.get(uri.as_str())?.clone(), neighbours })
    }

    /// The open documents that may be read with this one.
    pub fn dependants(&self, uri: &Uri) -> Vec<Uri> {
        let dependants = self.neighbours(uri).filter(|open| open.needs_companions.get() != Some(&false));
        dependants.filter_map(|open| open.text.name().parse().ok()).collect()
    }

    fn neighbours<'a>(&'a self, uri: &'a Uri) -> impl Iterator<Item = &'a Open> {
        let kind = |uri| (folder(uri), extension(uri));
        self.0
            .iter()
            .filter(move |(other, _)| *other != uri.as_str() && kind(other) == kind(uri.as_str()))
            .map(|entry| entry.1)
    }
}

impl Snapshot {
    pub fn version(&self) -> i32 {
        self.open.version
    }

    pub fn document(&self) -> Document {
        let mut document = Document::new(self.open.language, self.open.text.clone());
        if *self.open.needs_companions.get_or_init(|| document.needs_companions()) {
            self.companions().into_iter().for_each(|text| document.add_companion(text));
        }
        document
    }

    /// The folder's other files of the same kind, as the editor has them or else as they were saved.
    fn companions(&self) -> Vec<Source> {
        let uri = self.open.text.name();
        let Some(own) = path(uri) else { return Vec::new() };
        let entries = own.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let is_companion = |file: &PathBuf| *file != own && file.extension() == own.extension() && file.is_file();
        let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(is_companion).collect();
        files.sort();
        let read = |file: PathBuf| match self.neighbours.iter().find(|text| path(text.name()).as_ref() == Some(&file)) {
            Some(open) => Some(open.clone()),
            None => {
                let name = format!("{}/{}", folder(uri), utf8_percent_encode(file.file_name()?.to_str()?, ESCAPED));
                Some(Source::from_bytes(name, &std::fs::read(file).ok()?))
            }
        };
        files.into_iter().take(MOST_COMPANIONS).filter_map(read).collect()
    }
}

fn language(name: &str) -> Option<Language> {
    let languages = [("drl", Language::Drl), ("sbvr", Language::Sbvr)];
    languages.into_iter().find(|known| known.0.eq_ignore_ascii_case(name)).map(|known| known.1)
}

fn folder(uri: &str) -> &str {
    uri.rsplit_once('/').map_or("", |parts| parts.0)
}

fn extension(uri: &str) -> &str {
    uri.rsplit_once('.').map_or("", |parts| parts.1)
}

fn path(uri: &str) -> Option<PathBuf> {
    let uri: Uri = uri.starts_with("file:///").then(|| uri.parse().ok())??;
    let path = uri.path().as_estr().decode().into_string().ok()?;
    Some(if cfg!(windows) { path.trim_start_matches('/') } else { &path }.into())
}
