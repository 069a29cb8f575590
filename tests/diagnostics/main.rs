//! What loading says about wrong, unsupported and extreme DRL.

mod limits;
mod messages;
mod mutations;

use verete::{Diagnostic, RuleBase, Sources};

/// Loads the files without verifying them, and returns all that was said.
fn load(files: &[(&str, &str)]) -> (Vec<Diagnostic>, Sources) {
    let builder = files.iter().fold(RuleBase::builder(), |builder, (name, text)| builder.source(*name, *text));
    match builder.unverified().build() {
        Ok(rules) => (rules.warnings().to_vec(), rules.sources().clone()),
        Err(error) => (error.diagnostics().to_vec(), error.sources().clone()),
    }
}

/// One line for each diagnostic, with its code.
fn lines(files: &[(&str, &str)]) -> Vec<String> {
    let (diagnostics, sources) = load(files);
    diagnostics.iter().map(|found| format!("{} [{}]", found.to_line(&sources), found.code)).collect()
}
