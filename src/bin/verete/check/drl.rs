//! One report on the DRL of several bases. A file with an error costs only itself.

use std::path::PathBuf;

use verete::house::HouseRules;
use verete::verify::{Kind, Options, Report};
use verete::{Analysis, Builder, LoadError, RuleBase, Severity};

use super::bases::{Base, Bases, some};
use crate::console::{self, Exit, Failure};
use crate::java::JavaSource;

/// How often a base is read again without the files that had errors. Others may turn out to have needed those.
const MOST_RETRIES: usize = 4;
/// The kinds of finding that a rule which was left out could overturn.
const NEED_ALL_RULES: [Kind; 3] = [Kind::Gap, Kind::Unreachable, Kind::ChainRedundant];

pub struct Inspection<'a> {
    pub java: &'a JavaSource,
    pub house: Option<HouseRules>,
    /// Without them the rules are only read.
    pub options: Option<&'a Options>,
}

impl Inspection<'_> {
    /// Errors in the rules are shown as they are met, and make the report incomplete.
    pub fn run(&self, bases: &Bases) -> Result<Report, Failure> {
        let (mut whole, mut broken) = (None::<Report>, Vec::new());
        for base in &bases.groups {
            let Some((analysis, options)) = self.salvage(base, &mut broken)? else { continue };
            console::warn(analysis.warnings(), analysis.sources());
            let report = match self.house.as_ref().zip(options) {
                Some((house, options)) => {
                    house.review(&analysis, &options).map_err(|error| Failure::new(Exit::Stopped, error))?
                }
                None => analysis.report().clone(),
            };
            match &mut whole {
                Some(whole) => whole.merge(report),
                None => whole = Some(report),
            }
            // The process is about to end, and freeing a large rule base piece by piece takes a while.
            std::mem::forget(analysis);
        }
        let mut report = whole.unwrap_or_default();
        bases.notices.iter().for_each(|notice| report.add_notice(notice));
        if let Some(files) = some(&broken) {
            let kinds = NEED_ALL_RULES.map(|kind| format!("`{kind}`")).join(", ");
            report.mark_incomplete(format!("left out for errors, so that {kinds} are not looked for: {files}"));
        }
        Ok(report)
    }

    /// Checks what can be checked of a base, with the options that then hold, and adds the other files to `broken`.
    fn salvage(&self, base: &Base, broken: &mut Vec<PathBuf>) -> Result<Option<(Analysis, Option<Options>)>, Failure> {
        let (mut files, mut options) = (base.files.clone(), self.options.cloned());
        let mut leave_out = |file: PathBuf| broken.extend(Some(file).filter(|file| !broken.contains(file)));
        for retry in 0..=MOST_RETRIES {
            let builder = self.java.configure(RuleBase::builder())?.equality(base.equality).unverified();
            let builder = options.clone().into_iter().fold(builder, Builder::verify);
            let error = match builder.sources(console::read_all_rules(&files)?).check() {
                Ok(analysis) => return Ok(Some((analysis, options))),
                Err(error) => error,
            };
            if retry == 0 {
                console::warn(error.diagnostics(), error.sources());
            }
            let count = files.len();
            files.extract_if(.., |file| blames(&error, &file.display().to_string())).for_each(&mut leave_out);
            if files.is_empty() || files.len() == count {
                break;
            }
            options = options.map(|options| NEED_ALL_RULES.into_iter().fold(options, Options::allow));
        }
        files.into_iter().for_each(leave_out);
        Ok(None)
    }
}

fn blames(error: &LoadError, name: &str) -> bool {
    let mut errors = error.diagnostics().iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
    errors.any(|diagnostic| error.sources()[diagnostic.span.source()].name() == name)
}
