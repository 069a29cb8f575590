//! The manual's words on each kind of finding.

use crate::verify::Kind;

const MANUAL: &str = include_str!("../../docs/findings.md");

/// What a kind of finding means, with an example and what to do about it, as Markdown.
pub fn explain(kind: Kind) -> &'static str {
    let mut sections = MANUAL.split("\n## ").filter_map(|section| section.split_once('\n'));
    sections
        .find(|(title, _)| title.trim_end() == kind.name())
        .map_or(kind.summary(), |(_, text)| text.trim_matches(['\r', '\n']))
}
