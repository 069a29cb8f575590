//! Where the constraints of a row go within the pattern above their columns.

use std::sync::LazyLock;

use regex::Regex;

/// What stands before, between and after the constraints.
#[derive(Default)]
pub(super) struct Frame {
    pub(super) before: String,
    pub(super) between: &'static str,
    pub(super) after: String,
}

pub(super) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is sound")
}

impl Frame {
    pub(super) fn of(pattern: &str) -> Self {
        static EVAL: LazyLock<Regex> = LazyLock::new(|| regex(r"\beval\s*(\(\s*\)\s*)?$"));
        static BRACKETS: LazyLock<Regex> = LazyLock::new(|| regex(r"\(\s*\)\s*(from\b|$)"));
        static FROM: LazyLock<Regex> = LazyLock::new(|| regex(r"\s+from\s"));
        static PATH: LazyLock<Regex> = LazyLock::new(|| regex(r"(^|:)\s*/"));

        let (pattern, watch) = pattern.split_at(pattern.find("@watch").unwrap_or(pattern.len()));
        let pattern = pattern.trim_end();
        let frame = |before: String, between, after: &str| Self {
            before,
            between,
            after: format!("{after} {watch}").trim_end().into(),
        };
        let around = |end: usize, rest: &str| {
            frame(format!("{}(", &pattern[..end]), ", ", format!(") {}", rest.trim()).trim_end())
        };
        if let Some(eval) = EVAL.find(pattern) {
            frame(format!("{}eval(", &pattern[..eval.start()]), " && ", ")")
        } else if let Some(brackets) = BRACKETS.find(pattern).filter(|found| found.as_str().ends_with("from")) {
            around(brackets.start(), &pattern[brackets.end() - "from".len()..])
        } else if let Some(from) = FROM.find(pattern) {
            around(from.start(), &pattern[from.start()..])
        } else if let Some(brackets) = BRACKETS.find(pattern) {
            around(brackets.start(), "")
        } else if PATH.is_match(pattern) {
            frame(format!("{pattern}["), ", ", "]")
        } else if pattern.ends_with(')') {
            // The pattern is whole, and its column only says which rows have it.
            frame(format!("{pattern} "), ", ", "")
        } else {
            around(pattern.len(), "")
        }
    }
}
