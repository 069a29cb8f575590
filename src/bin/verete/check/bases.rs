//! The rule bases among some files and folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::kmodule::Module;
use crate::console::{self, Failure, counted, has_extension};

const RULE_FILES: [&str; 3] = ["drl", "rdrl", "sbvr"];
/// Drools' other ways of writing rules: DSL, templates, guided tables and DMN.
const OTHER_FORMATS: [&str; 5] = ["dslr", "rdslr", "drt", "gdst", "dmn"];

/// Rule files that are checked together.
pub struct Base {
    pub files: Vec<PathBuf>,
    /// Whether equal objects are one fact.
    pub equality: bool,
}

#[derive(Default)]
pub struct Bases {
    pub groups: Vec<Base>,
    /// What the user should know of how they were grouped, and of files that were passed over.
    pub notices: Vec<String>,
}

impl Bases {
    /// Each base that a `kmodule.xml` names, and then one of all other files.
    pub fn find(paths: &[PathBuf]) -> Result<Self, Failure> {
        let (mut files, mut modules, mut unread) = (Vec::new(), Vec::new(), Vec::new());
        for path in paths {
            let found = if path.is_dir() { walk(path, &mut unread)? } else { vec![path.clone()] };
            for file in found {
                if !is_module(&file) {
                    files.push(file);
                    continue;
                }
                let module = Module::read(&file)?;
                // Named by itself, it stands for its rules.
                if file == *path {
                    files.extend(walk(&module.root, &mut unread)?);
                }
                modules.push(module);
            }
        }
        let mut seen = BTreeSet::new();
        files.retain(|file| !is_module(file) && seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
        if files.is_empty() {
            let folders = Vec::from_iter(paths.iter().map(|path| path.display().to_string())).join(", ");
            return Err(Failure::bad_input(format_args!("there is no DRL, SBVR or decision table in {folders}")));
        }
        let mut bases = Self::divide(&files, &modules)?;
        bases.notices.extend(some(&unread).map(|files| format!("not read, since verete lacks the format: {files}")));
        Ok(bases)
    }

    fn divide(files: &[PathBuf], modules: &[Module]) -> Result<Self, Failure> {
        let owner = |file: &Path| {
            let around = modules.iter().filter(|module| file.starts_with(&module.root));
            around.max_by_key(|module| module.root.components().count()).map(|module| &module.path)
        };
        let mut bases = Self::default();
        for module in modules {
            let own: Vec<_> = files.iter().filter(|file| owner(file) == Some(&module.path)).collect();
            for (name, base) in module.bases(&own)? {
                let (path, count) = (module.path.display(), counted(base.files.len(), "file"));
                let setting =
                    if base.equality { ", and takes equal objects for one fact, like `run --equality`" } else { "" };
                bases.notices.push(format!("the base \"{name}\" of {path} has {count}{setting}"));
                bases.groups.push(base);
            }
        }
        let taken: BTreeSet<_> = bases.files().collect();
        let rest: Vec<_> = files.iter().filter(|file| !taken.contains(file)).cloned().collect();
        if let Some(named) = some(&rest) {
            bases.notices.extend(modules.first().map(|_| format!("in no base, and so checked as another: {named}")));
            bases.groups.push(Base { files: rest, equality: false });
        }
        Ok(bases)
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.groups.iter().flat_map(|base| &base.files)
    }
}

/// The first of some files, and how many more there are.
pub fn some(files: &[PathBuf]) -> Option<String> {
    let (first, rest) = files.split_first()?;
    let more = if rest.is_empty() { String::new() } else { format!(" and {}", counted(rest.len(), "more file")) };
    Some(format!("{}{more}", first.display()))
}

fn is_module(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name == "kmodule.xml")
}

/// The rule files and the `kmodule.xml` files in a folder, in order of name. Rules in other formats go to `unread`.
fn walk(folder: &Path, unread: &mut Vec<PathBuf>) -> Result<Vec<PathBuf>, Failure> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| !is_passed_over(entry));
    let mut files = Vec::new();
    for entry in entries {
        let path =
            entry.map_err(|error| Failure::bad_input(format_args!("cannot read a folder: {error}")))?.into_path();
        if !path.is_file() {
            continue;
        } else if is_module(&path) || has_extension(&path, &RULE_FILES) || console::holds_table(&path) {
            files.push(path);
        } else if has_extension(&path, &OTHER_FORMATS) {
            unread.push(path);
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
