//! The rules of a file, kept up to date with it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{fs, thread};

use verete::{Builder, LiveRules, Source};

use crate::pricing;

const PAUSE: Duration = Duration::from_millis(200);

/// A file's bytes, or why they could not be read.
type Contents = Result<Vec<u8>, String>;

#[derive(Clone)]
pub struct RuleFile {
    pub rules: LiveRules,
    refusal: Arc<Mutex<Option<String>>>,
}

impl RuleFile {
    /// Loads the file, and starts a thread that loads it again whenever it changes.
    pub fn watch(path: PathBuf) -> Result<Self, String> {
        let contents = read(&path);
        let rules = builder(&path, &contents)?.build().map_err(|error| error.to_string())?;
        let file = Self { rules: LiveRules::new(rules), refusal: Arc::default() };
        let watcher = file.clone();
        thread::spawn(move || watcher.follow(&path, contents));
        Ok(file)
    }

    /// Why the rules in use are not those in the file, if they are not.
    pub fn refusal(&self) -> Option<String> {
        self.refusal.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn follow(&self, path: &Path, mut tried: Contents) {
        let mut seen = tried.clone();
        loop {
            thread::sleep(PAUSE);
            let before = std::mem::replace(&mut seen, read(path));
            // Half a file may be sound rules too, so one that is being written must first come to rest.
            if seen == before && seen != tried {
                tried = before;
                let loaded = builder(path, &tried).and_then(|next| self.rules.reload(next).map_err(|e| e.to_string()));
                match &loaded {
                    Ok(rules) => eprintln!("loaded {} rules", rules.rule_names().len()),
                    Err(reason) => eprintln!("keeping the earlier rules:\n{reason}"),
                }
                *self.refusal.lock().unwrap_or_else(PoisonError::into_inner) = loaded.err();
            }
        }
    }
}

fn read(path: &Path) -> Contents {
    fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
}

fn builder(path: &Path, contents: &Contents) -> Result<Builder, String> {
    Ok(pricing::builder(Source::from_bytes(path.display().to_string(), contents.as_ref()?)))
}
