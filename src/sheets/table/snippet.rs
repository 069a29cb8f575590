//! The code above a column, and the holes in it that the cells below fill.

use std::sync::LazyLock;

use regex::Regex;

use super::output::Output;
use super::pattern::regex;
use super::value::{Hole, Speller};
use crate::notation::Complaint;
use crate::sheets::grid::{Cell, Content};

/// A constraint that ends with one of these needs only its value.
const OPERATORS: [&str; 9] =
    ["=", "<", ">", "contains", "matches", "memberOf", "str[startsWith]", "str[endsWith]", "str[length]"];

static FORALL: LazyLock<Regex> = LazyLock::new(|| regex(r"forall\(([^{}]*)\)\{([^{}]+)\}"));

pub(super) struct Snippet {
    pieces: Vec<Piece>,
    /// Whether the quotes around its hole were supplied, so that a cell's own are dropped.
    supplies_quotes: bool,
}

enum Piece {
    Code(String),
    /// `$param`.
    Whole(Hole),
    /// `$1`, `$2` and so on, of the values that commas separate.
    Nth(usize, Hole),
    /// `forall(joint){body}`, whose body has a `$` wherever each value goes.
    Each {
        joint: String,
        body: Vec<Piece>,
    },
}

impl Snippet {
    pub(super) fn has_holes(code: &str) -> bool {
        code.contains("$param") || code.contains("$1") || FORALL.is_match(code)
    }

    pub(super) fn new(code: &str) -> Self {
        static HOLE: LazyLock<Regex> =
            LazyLock::new(|| regex(&format!(r"{}|\$param|\$([1-9][0-9]{{0,3}})", FORALL.as_str())));
        let (mut pieces, mut done) = (Vec::new(), 0);
        for found in HOLE.captures_iter(code).filter(|_| Self::has_holes(code)) {
            let all = found.get_match();
            pieces.push(Piece::Code(code[done..all.start()].into()));
            pieces.push(match (found.get(2), found.get(3).and_then(|number| number.as_str().parse().ok())) {
                (Some(body), _) => Piece::Each { joint: format!(" {} ", &found[1]), body: each(code, body.range()) },
                (_, Some(number)) => Piece::Nth(number, Hole::after(&code[..all.start()])),
                _ => Piece::Whole(Hole::after(&code[..all.start()])),
            });
            done = all.end();
        }
        pieces.push(Piece::Code(code[done..].into()));
        Self { pieces, supplies_quotes: false }
    }

    /// Under a pattern, `age` is short for `age == "$param"`, `age <` for `age < "$param"`, and `adult?` for `adult`.
    pub(super) fn constraint(code: &str) -> Self {
        if Self::has_holes(code) {
            return Self::new(code);
        }
        if let Some(test) = code.strip_suffix('?') {
            return Self::new(test);
        }
        let operator = if OPERATORS.iter().any(|operator| code.ends_with(operator)) { "" } else { " ==" };
        Self { supplies_quotes: true, ..Self::new(&format!("{code}{operator} \"$param\"")) }
    }

    /// Writes the snippet, which stands in `heading`, with the contents of `cell` in its holes.
    pub(super) fn write(&self, heading: &Cell, cell: &Cell, speller: &Speller<'_>, output: &mut Output) {
        let content = match &cell.content {
            Content::Text(text) => Content::Text(self.prepared(text, speller)),
            other => other.clone(),
        };
        let mut filling = Filling { heading, cell, speller, output };
        filling.write(&self.pieces, &content, &self.values(&content, speller));
    }

    fn holes(&self) -> impl Iterator<Item = Hole> {
        let nested = self.pieces.iter().flat_map(|piece| match piece {
            Piece::Each { body, .. } => body,
            _ => std::slice::from_ref(piece),
        });
        nested.filter_map(|piece| if let Piece::Whole(hole) | Piece::Nth(_, hole) = piece { Some(*hole) } else { None })
    }

    /// Drools escapes the quotes of a cell that does not start with one. That only makes sense within a string.
    fn prepared(&self, text: &str, speller: &Speller<'_>) -> String {
        const QUOTES: [char; 3] = ['"', '“', '”'];
        let inner = text.strip_prefix(QUOTES).and_then(|rest| rest.strip_suffix(QUOTES));
        match inner.filter(|inner| self.supplies_quotes && !inner.contains(QUOTES)) {
            Some(inner) => inner.into(),
            None if !self.holes().any(|hole| hole.is_in_string) => straighten(text),
            None if speller.options.escapes_quotes && !text.starts_with('"') => text.replace('"', "\\\""),
            None => text.into(),
        }
    }

    /// The values of a cell for `$1` and `forall`. Where only one number is wanted, its commas are its own.
    fn values(&self, content: &Content, speller: &Speller<'_>) -> Vec<Content> {
        let wants_one = self.pieces.iter().all(|piece| match piece {
            Piece::Nth(number, hole) => *number == 1 && hole.is_operand,
            other => !matches!(other, Piece::Each { .. }),
        });
        match content.as_text().filter(|text| !(wants_one && speller.is_one_number(text))) {
            Some(text) => split(text).into_iter().map(Content::Text).collect(),
            None => vec![content.clone()],
        }
    }
}

fn each(code: &str, body: std::ops::Range<usize>) -> Vec<Piece> {
    let (mut pieces, mut end) = (Vec::new(), body.start);
    for part in code[body].split('$') {
        end += part.len() + 1;
        pieces.extend([Piece::Code(part.into()), Piece::Whole(Hole::after(&code[..end - 1]))]);
    }
    pieces.pop();
    pieces
}

struct Filling<'a> {
    heading: &'a Cell,
    cell: &'a Cell,
    speller: &'a Speller<'a>,
    output: &'a mut Output,
}

impl Filling<'_> {
    fn write(&mut self, pieces: &[Piece], whole: &Content, values: &[Content]) {
        for piece in pieces {
            match piece {
                _ if self.output.is_full() => return,
                Piece::Code(code) => _ = self.output.at_heading(self.heading).code(code),
                Piece::Whole(hole) => self.fill(*hole, whole),
                Piece::Nth(number, hole) => match values.get(number - 1) {
                    Some(value) => self.fill(*hole, value),
                    None => self.lack(*number),
                },
                Piece::Each { joint, body } => {
                    for (place, value) in values.iter().enumerate() {
                        self.output.code(if place == 0 { "" } else { joint });
                        self.write(body, value, &[]);
                    }
                }
            }
        }
    }

    fn fill(&mut self, hole: Hole, value: &Content) {
        let code = self.speller.spell(value, hole).unwrap_or_else(|complaint| {
            self.output.refuse(self.cell, complaint);
            value.to_string()
        });
        self.output.at(self.cell.row, self.cell.column).code(&code.replace('\r', "").replace('\n', "\\n"));
    }

    /// Drools leaves the hole as it is. Outside a string, it is then an unknown name.
    fn lack(&mut self, number: usize) {
        let message = format!("the cell has no value for the `${number}` of its snippet");
        self.output.warn(self.cell, Complaint::new(message, "separate the values with commas"));
        self.output.at(self.cell.row, self.cell.column).code(&format!("${number}"));
    }
}

/// Splits at the commas that are not within quotes or brackets, or written `\,`.
fn split(text: &str) -> Vec<String> {
    let (mut values, mut value) = (Vec::new(), String::new());
    let (mut depth, mut quote, mut characters) = (0, None, text.chars());
    while let Some(c) = characters.next() {
        match c {
            '\\' => {
                let escaped = characters.next();
                value.extend(Some(c).filter(|_| escaped != Some(',')).into_iter().chain(escaped));
                continue;
            }
            _ if quote.is_some() => quote = quote.filter(|&quote| quote != c),
            ',' if depth == 0 => {
                values.push(std::mem::take(&mut value).trim().to_owned());
                continue;
            }
            // The apostrophe of O'Brien opens nothing.
            '"' | '\'' if !value.ends_with(char::is_alphanumeric) => quote = Some(c),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
        value.push(c);
    }
    values.extend(Some(value.trim().to_owned()).filter(|last| !last.is_empty()));
    values
}

/// Undoes the curling of quotes that spreadsheet programs do as one types. Curly quotes within a string stay.
pub(super) fn straighten(code: &str) -> String {
    let (mut opener, mut is_escaped) = (None, false);
    let straight = code.chars().map(|c| {
        let is_quote = !is_escaped && (c == '"' || opener != Some('"') && matches!(c, '“' | '”' | '„'));
        is_escaped = c == '\\' && !is_escaped;
        if is_quote {
            opener = opener.xor(Some(c));
        }
        if is_quote { '"' } else { c }
    });
    straight.collect()
}
