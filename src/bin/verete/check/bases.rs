//! The rule bases among some files and folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::kmodule::Module;
use crate::console::{self, Failure};

/// Files that are checked together.
pub struct Base {
    /// What to tell the user of it, if it comes from a `kmodule.xml`.
    pub notice: Option<String>,
    pub files: Vec<PathBuf>,
}

/// Each base that a `kmodule.xml` names, and then one of all other files.
pub fn find(paths: &[PathBuf]) -> Result<Vec<Base>, Failure> {
    let (mut files, mut modules) = (Vec::new(), Vec::new());
    for path in paths {
        let found = if path.is_dir() { walk(path)? } else { vec![path.clone()] };
        for file in found {
            if is_module(&file) {
                let module = Module::read(&file)?;
                // Named by itself, it stands for its rules.
                files.extend(if file == *path { walk(&module.root)? } else { Vec::new() });
                modules.push(module);
            } else {
                files.push(file);
            }
        }
    }
    let mut seen = BTreeSet::new();
    files.retain(|file| !is_module(file) && seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    if files.is_empty() {
        let folders = Vec::from_iter(paths.iter().map(|path| path.display().to_string())).join(", ");
        return Err(Failure::bad_input(format_args!("there are no rule files in {folders}")));
    }
    divide(&files, &modules)
}

fn divide(files: &[PathBuf], modules: &[Module]) -> Result<Vec<Base>, Failure> {
    let owner = |file: &Path| {
        let around = modules.iter().filter(|module| file.starts_with(&module.root));
        around.max_by_key(|module| module.root.components().count()).map(|module| &module.path)
    };
    let mut bases = Vec::new();
    for module in modules {
        let own: Vec<_> = files.iter().filter(|file| owner(file) == Some(&module.path)).collect();
        for (name, files) in module.bases(&own)? {
            let notice = format!("the base \"{name}\" of {} has {}", module.path.display(), count(&files));
            bases.push(Base { notice: Some(notice), files });
        }
    }
    let taken: BTreeSet<_> = bases.iter().flat_map(|base| &base.files).collect();
    let rest: Vec<_> = files.iter().filter(|file| !taken.contains(file)).cloned().collect();
    if let Some(first) = rest.first() {
        let notice = format!("no kmodule.xml has a base for {}, such as {}", count(&rest), first.display());
        bases.push(Base { notice: (!modules.is_empty()).then_some(notice + "; they are checked as one"), files: rest });
    }
    Ok(bases)
}

fn count(files: &[PathBuf]) -> String {
    console::counted(files.len(), "file")
}

fn is_module(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name == "kmodule.xml")
}

/// The rule files and the `kmodule.xml` files in a folder, in order of name.
fn walk(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| !is_passed_over(entry));
    let mut files = Vec::new();
    for entry in entries {
        let path =
            entry.map_err(|error| Failure::bad_input(format_args!("cannot read a folder: {error}")))?.into_path();
        let holds_rules = || console::has_extension(&path, &["drl", "sbvr"]) || console::holds_table(&path);
        if path.is_file() && (is_module(&path) || holds_rules()) {
            files.push(path);
        }
    }
    Ok(files)
}

/// Hidden files, and the copies that Maven and Gradle make.
fn is_passed_over(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_beside = |file: &&str| entry.path().with_file_name(file).exists();
    let is_output = matches!(&*name, "target" | "build" | "bin" | "out")
        && ["pom.xml", "build.gradle", "build.gradle.kts"].iter().any(is_beside);
    entry.depth() > 0 && (name.starts_with('.') || is_output)
}
