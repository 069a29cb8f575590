//! Drools' `kmodule.xml`, which says by package which files make up each rule base.

use std::path::{Path, PathBuf};

use super::bases::Base;
use crate::console::{self, Failure};

/// Nested namespaces take memory that is quadratic in the size.
const MOST_BYTES: usize = 256 << 10;
/// Each base is checked apart, with all that it includes.
const MOST_BASES: usize = 1000;

pub struct Module {
    pub path: PathBuf,
    /// The folder that holds `META-INF` and the rules.
    pub root: PathBuf,
    bases: Vec<KieBase>,
}

#[derive(Default)]
struct KieBase {
    name: String,
    /// Names, perhaps with `!` before them or `*` after. No entry means all.
    packages: Vec<String>,
    includes: Vec<String>,
    equality: bool,
}

impl Module {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let source = console::read_source(path)?;
        let too_large = |fault| Err(Failure::bad_input(format_args!("{} {fault}", path.display())));
        if source.text().len() > MOST_BYTES {
            return too_large(format!("is larger than {} KiB", MOST_BYTES >> 10));
        }
        let document = roxmltree::Document::parse(source.text().trim_start())
            .map_err(|error| Failure::bad_input(format_args!("{} is not XML: {error}", path.display())))?;
        let base = |element: roxmltree::Node<'_, '_>| {
            let list = |name| {
                let entries = element.attribute(name).unwrap_or_default().split(',').map(str::trim);
                entries.filter(|entry| !entry.is_empty()).map(String::from).collect()
            };
            let name = element.attribute("name").unwrap_or("default").into();
            let equality = element.attribute("equalsBehavior").is_some_and(|it| it.eq_ignore_ascii_case("equality"));
            KieBase { name, packages: list("packages"), includes: list("includes"), equality }
        };
        let mut bases: Vec<_> = document.descendants().filter(|node| node.has_tag_name("kbase")).map(base).collect();
        if bases.len() > MOST_BASES {
            return too_large(format!("has more than {MOST_BASES} bases"));
        } else if bases.is_empty() {
            bases.push(KieBase { name: "default".into(), ..KieBase::default() });
        }
        let folder = path.parent().unwrap_or(path);
        let root = folder.parent().filter(|_| folder.ends_with("META-INF")).unwrap_or(folder);
        let root = if root.as_os_str().is_empty() { Path::new(".") } else { root };
        Ok(Self { path: path.into(), root: root.into(), bases })
    }

    /// Each base that has any of the files, with its name.
    pub fn bases(&self, files: &[&PathBuf]) -> Result<Vec<(&str, Base)>, Failure> {
        let packages = files.iter().map(|file| self.package_of(file)).collect::<Result<Vec<_>, _>>()?;
        let bases = self.bases.iter().map(|base| {
            let parts = self.with_included(base);
            let own = files.iter().zip(&packages).filter(|(_, package)| parts.iter().any(|part| part.takes(package)));
            (base.name.as_str(), Base { files: own.map(|(&file, _)| file.clone()).collect(), equality: base.equality })
        });
        Ok(bases.filter(|(_, base)| !base.files.is_empty()).collect())
    }

    fn with_included<'m>(&'m self, base: &'m KieBase) -> Vec<&'m KieBase> {
        let (mut parts, mut next) = (vec![base], 0);
        while let Some(part) = parts.get(next) {
            let is_new = |other: &&KieBase| parts.iter().all(|known| known.name != other.name);
            let included = self.bases.iter().filter(|other| part.includes.contains(&other.name)).filter(is_new);
            parts.extend(Vec::from_iter(included));
            next += 1;
        }
        parts
    }

    /// Drools goes by the package that a file declares, and before version 7 went by its folder. The first counts if a
    /// base names it.
    fn package_of(&self, file: &Path) -> Result<String, Failure> {
        let sources = console::read_rules(file)?;
        let declared = sources
            .iter()
            .flat_map(|source| source.text().lines())
            .find_map(|line| line.trim_start().strip_prefix("package "));
        let declared = declared.and_then(|rest| rest.trim_start().split([';', ' ', '\t', '/']).next());
        let is_named = |package: &&str| self.bases.iter().any(|base| !base.packages.is_empty() && base.takes(package));
        let folder = file.parent().and_then(|folder| folder.strip_prefix(&self.root).ok()).unwrap_or(Path::new(""));
        let by_folder = || Vec::from_iter(folder.iter().map(|part| part.to_string_lossy())).join(".");
        Ok(declared.filter(is_named).map_or_else(by_folder, String::from))
    }
}

impl KieBase {
    /// The first entry that fits decides.
    fn takes(&self, package: &str) -> bool {
        let fits = |entry: &&String| {
            let name = entry.trim_start_matches('!');
            match name.strip_suffix('*').map(|start| start.trim_end_matches('.')) {
                Some("") => true,
                Some(start) => format!(".{package}.").contains(&format!(".{start}.")),
                None => package == name || package.ends_with(&format!(".{name}")),
            }
        };
        self.packages.iter().find(fits).map_or(self.packages.is_empty(), |entry| !entry.starts_with('!'))
    }
}
