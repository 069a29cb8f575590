//! The `--java` option, which several subcommands have.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use verete::Builder;
use verete::java::Classes;
use walkdir::{DirEntry, WalkDir};

use crate::console::{self, Failure};

#[derive(clap::Args)]
pub struct JavaSource {
    /// Take types from the Java source in this folder, or in this file. May be given more than once.
    #[arg(long = "java", value_name = "DIR")]
    paths: Vec<PathBuf>,
    /// Several rule bases share one reading.
    #[arg(skip)]
    classes: OnceLock<Classes>,
}

impl JavaSource {
    pub fn any(&self) -> bool {
        !self.paths.is_empty()
    }

    pub fn configure(&self, builder: Builder) -> Result<Builder, Failure> {
        if self.classes.get().is_none() && !self.paths.is_empty() {
            let _ = self.classes.set(read_classes(&self.paths)?);
        }
        Ok(self.classes.get().into_iter().fold(builder, Builder::java))
    }
}

pub fn read_classes(paths: &[PathBuf]) -> Result<Classes, Failure> {
    let files = paths.iter().map(|path| java_files(path)).collect::<Result<Vec<_>, _>>()?;
    let sources = files.iter().flatten().map(|file| console::read_source(file));
    Ok(Classes::read(sources.collect::<Result<Vec<_>, _>>()?))
}

/// In the order of their paths, and without hidden folders.
fn java_files(root: &Path) -> Result<Vec<PathBuf>, Failure> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    if !root.exists() {
        let root = root.display();
        return Err(Failure::bad_input(format_args!("{root} does not exist; `--java` takes a folder of Java source")));
    }
    let mut files = Vec::new();
    for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let path = entry.map_err(|error| console::unreadable(root, &error.into()))?.into_path();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("java")) && path.is_file() {
            files.push(path);
        }
    }
    if files.is_empty() {
        return Err(Failure::bad_input(format_args!("there is no `.java` file in {}", root.display())));
    }
    Ok(files)
}
