//! The engine's test cases, which supply the half that a target does not mutate: rules for a script, or the reverse.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{LazyLock, OnceLock};

use verete::RuleBase;

pub struct Case {
    folder: PathBuf,
    rules: OnceLock<Option<RuleBase>>,
}

static CASES: LazyLock<BTreeMap<String, Case>> = LazyLock::new(|| {
    let folders = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/engine/cases")).unwrap().flatten();
    let case = |folder| Case { folder, rules: OnceLock::new() };
    folders.map(|folder| (folder.file_name().to_string_lossy().into_owned(), case(folder.path()))).collect()
});

impl Case {
    /// The case that the input's first line names, or else the next by name, and the rest of the input.
    pub fn of(input: &[u8]) -> Option<(&'static Self, &[u8])> {
        let (name, rest) = crate::heading(input);
        Some((CASES.range(name.to_owned()..).next()?.1, rest))
    }

    pub fn rules(&self) -> Option<&RuleBase> {
        let load = || {
            let text = fs::read_to_string(self.folder.join("rules.drl")).ok()?;
            RuleBase::builder().source("rules.drl", text).unverified().build().ok()
        };
        self.rules.get_or_init(load).as_ref()
    }

    pub fn script(&self) -> Vec<u8> {
        fs::read(self.folder.join("script.jsonl")).unwrap_or_default()
    }
}
