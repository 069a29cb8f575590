//! Formulas that only put text together.
//!
//! Older versions of LibreOffice save every text that a formula gives as 0 in an `.xls` file, and leave it to the reader
//! to work it out again, as Drools does. Tables use such formulas to name rules and to fetch code from another sheet.

use std::sync::LazyLock;

use regex::Regex;

const DEEPEST: usize = 16;
/// As much as a cell can hold.
const LONGEST: usize = 32_767;

/// Gives what a cell shows, by the name of its sheet if that is another, its row and its column.
pub(super) type Lookup<'a> = dyn Fn(Option<&str>, (u32, u32)) -> Option<String> + 'a;

/// The result of a formula that has only strings, references, `&`, `CONCATENATE` and `TRIM`.
pub(super) fn text_of(formula: &str, lookup: &Lookup<'_>) -> Option<String> {
    let mut evaluator = Evaluator { rest: formula, lookup };
    evaluator.joined(&["&"], 0).filter(|_| evaluator.rest.trim().is_empty())
}

struct Evaluator<'a> {
    rest: &'a str,
    lookup: &'a Lookup<'a>,
}

impl Evaluator<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn joined(&mut self, joints: &[&str], depth: usize) -> Option<String> {
        let mut text = self.term(depth)?;
        while joints.iter().any(|joint| self.eat(joint)) {
            text += &self.term(depth).filter(|more| text.len() + more.len() <= LONGEST)?;
        }
        Some(text)
    }

    fn term(&mut self, depth: usize) -> Option<String> {
        static ATOM: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"^\s*(?:"((?:[^"]|"")*)"|(?:(\w+|'[^']+')!)?\$?([A-Z]{1,3})\$?([1-9][0-9]*))"#)
                .expect("the pattern is sound")
        });
        let trims = self.eat("TRIM(");
        if trims || self.eat("CONCATENATE(") {
            let text = (depth < DEEPEST).then(|| self.joined(&["&", ","], depth + 1))?.filter(|_| self.eat(")"))?;
            let words = || text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
            return Some(if trims { words() } else { text });
        }
        let atom = ATOM.captures(self.rest)?;
        self.rest = &self.rest[atom[0].len()..];
        if let Some(string) = atom.get(1) {
            return Some(string.as_str().replace("\"\"", "\""));
        }
        let column = atom[3].bytes().fold(0, |column, letter| column * 26 + u32::from(letter - b'A') + 1);
        let sheet = atom.get(2).map(|name| name.as_str().trim_matches('\''));
        (self.lookup)(sheet, (atom[4].parse::<u32>().ok()? - 1, column - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::text_of;

    #[test]
    fn joins_text_and_leaves_other_formulas_alone() {
        let text = |formula| text_of(formula, &|sheet, cell| Some(format!("{}{cell:?}", sheet.unwrap_or_default())));
        assert_eq!(text(r#"CONCATENATE("a""", $B$3 & TRIM(" b  c "))"#).unwrap(), r#"a"(2, 1)b c"#);
        assert_eq!(text("'My code'!AA1").unwrap(), "My code(0, 26)");
        assert_eq!([text("A1+1"), text("SUM(A1:A2)"), text("A1:A2"), text("LOG10(A1)")], [None, None, None, None]);
    }
}
