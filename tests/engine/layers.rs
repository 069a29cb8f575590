//! Modules depend one way.

use std::fs;
use std::path::{Path, PathBuf};

/// A module may use only those in the rows before its own.
const LAYERS: &[&[&str]] = &[
    &["diag", "picture", "solve"],
    &["value"],
    &["library", "notation", "sets", "syntax"],
    &["sheets"],
    &["model"],
    &["pattern"],
    &["eval"],
    &["network"],
    &["runtime"],
    &["verify", "host", "java", "explain"],
    &["api"],
    &["algebra", "house", "net", "report", "sbvr", "script"],
    &["editor"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&module))
}

fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files(&entry.expect("an entry").path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn a_module_uses_only_those_below_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut breaches = Vec::new();
    for file in files(&root).iter().filter(|file| file.extension().is_some_and(|extension| extension == "rs")) {
        let module =
            file.strip_prefix(&root).ok().and_then(|path| Path::new(path.iter().next()?).file_stem()?.to_str());
        let Some(module) = module.filter(|module| !["bin", "lib"].contains(module)) else { continue };
        let own = layer(module).unwrap_or_else(|| panic!("`{module}` has no layer"));
        let text = fs::read_to_string(file).expect("source is text");
        for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
            let used =
                line.split("crate::").skip(1).filter_map(|path| path.split(|c: char| !c.is_alphanumeric()).next());
            let upwards = used.filter(|used| *used != module && layer(used).is_some_and(|theirs| theirs >= own));
            breaches.extend(upwards.map(|used| format!("{} uses `{used}`", file.display())));
        }
    }
    assert!(breaches.is_empty(), "{}", breaches.join("\n"));
}
