//! Words for syntax errors. Where a known mistake explains one, the message names the mistake.

use super::builder::ParseError;
use super::token::Kind;
use super::{MAX_CHAIN, MAX_DEPTH};
use crate::diag::{Diagnostic, SourceId, Span};

pub(super) fn syntax(span: Span, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
    Diagnostic::error("syntax", span, message).with_help(help)
}

pub(super) fn open_comment(span: Span) -> Diagnostic {
    syntax(span, "this comment is never closed", "close it with `*/`")
}

pub(super) fn hash_comment(span: Span) -> Diagnostic {
    syntax(span, "`#` no longer starts a comment in DRL", "write `//` instead")
}

pub(super) fn odd_space(span: Span, space: &str) -> Diagnostic {
    let code = space.chars().next().map_or(0, u32::from);
    Diagnostic::warning("odd-space", span, format!("U+{code:04X} is read as a space, but Drools refuses it"))
        .with_help("replace it, and any like it in this file, with a plain space")
}

pub(super) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error("too-deep", span, format!("this is nested more than {MAX_DEPTH} levels deep"))
        .with_help("move a part of it into a variable, a function or another rule")
}

pub(super) fn too_long(span: Span) -> Diagnostic {
    Diagnostic::error("too-large", span, format!("this expression has more than {MAX_CHAIN} operators in a row"))
        .with_help("use a loop, `in`, or facts and `accumulate`")
}

pub(super) fn stray(span: Span, spelling: &str) -> Diagnostic {
    match spelling.chars().next().unwrap_or_default() {
        quote @ ('"' | '\'') => {
            syntax(span, "this string is not closed on its line", format!("close it with `{quote}`"))
        }
        '“' | '”' | '‘' | '’' | '„' | '«' | '»' => {
            syntax(span, "a curly quote makes no string", "write `\"` instead")
        }
        other => {
            let message =
                format!("the character `{}` (U+{:04X}) is no part of DRL", other.escape_debug(), other as u32);
            syntax(span, message, "remove it, or write its ASCII form")
        }
    }
}

/// A token as a message quotes it.
pub(super) fn quoted(spelling: &str) -> String {
    const LONGEST: usize = 40;
    match spelling.lines().next() {
        Some(line) if line.len() > LONGEST => format!("`{}...`", &line[..line.floor_char_boundary(LONGEST)]),
        Some(line) => format!("`{line}`"),
        None => "nothing".into(),
    }
}

pub(super) fn unexpected(source: SourceId, text: &str, error: &ParseError) -> Diagnostic {
    let ((start, kind, end), expected) = match error {
        ParseError::UnrecognizedToken { token, expected } => (*token, &expected[..]),
        ParseError::ExtraToken { token } => (*token, &[][..]),
        ParseError::UnrecognizedEof { location, expected } => ((*location, Kind::Stop, *location), &expected[..]),
        ParseError::InvalidToken { location } => ((*location, Kind::Stop, *location), &[][..]),
        ParseError::User { error } => match *error {},
    };
    let span = Span::new(source, start..end);
    if matches!(kind, Kind::Stray | Kind::At) {
        return stray(span, &text[start..end]);
    }
    let expects = |terminal: &str| expected.iter().any(|name| name.trim_matches('"') == terminal);
    let (wanted, help) = wanted(kind, &text[start..end], &expects);
    let message = match &text[start..end] {
        "" => format!("expected {wanted}"),
        found => format!("expected {wanted}, found {}", quoted(found)),
    };
    syntax(span, message, help)
}

/// Sums up the tokens that could have come, and says what to do.
fn wanted(found: Kind, spelling: &str, expects: &dyn Fn(&str) -> bool) -> (&'static str, &'static str) {
    let after_operand = expects("relation") && !expects("number");
    if expects("exists") {
        let help = match found {
            Kind::Comma => "conditions need no comma between them: remove it",
            Kind::Relation(_) => "a comparison belongs inside a pattern's brackets, or in `eval(...)`",
            _ => "a condition is a pattern such as `Order(total > 100)`",
        };
        ("a condition", help)
    } else if expects("return") {
        ("a statement", "remove it, or complete the statement before it")
    } else if expects("number") {
        let is_operator = matches!(spelling, "=" | "<" | ">");
        let help = if is_operator { "write `==`, `!=`, `<=` or `>=`" } else { "add the missing value" };
        ("an expression", help)
    } else if after_operand && matches!(spelling, "and" | "or") {
        ("an operator", "within brackets, write `&&` for `and` and `||` for `or`")
    } else if expects(")") && expects(",") {
        ("`,` or `)`", "add the missing comma or operator")
    } else if expects("}") && expects(",") {
        ("`,` or `}`", "add the missing comma")
    } else if expects(";") {
        ("`;`", "add a `;` before it")
    } else if expects(")") {
        ("`)`", "add the missing operator or bracket")
    } else if expects("]") {
        ("`]`", "add the missing operator or bracket")
    } else if expects("binding") {
        ("a field", "write each field as `name : Type`")
    } else if expects(":") {
        ("`:`", "add a `:` before it")
    } else if expects("attribute") {
        ("an attribute or `when`", "put a name that has spaces or punctuation in quotes")
    } else if expects("name") {
        ("a name", "add the missing name")
    } else if expects("(") {
        ("`(`", "patterns, calls and tests need brackets, as in `Order()`")
    } else if expects("block") || expects("{") {
        ("`{`", "put the body in braces")
    } else {
        ("something else", "remove it, or complete what comes before it")
    }
}
