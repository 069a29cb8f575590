//! Header lines, signatures, declarations and attributes.

use super::Classifier;
use super::expressions::Mode;
use crate::syntax::mistakes::{quoted, syntax};
use crate::syntax::token::Kind;

pub(in crate::syntax) const ATTRIBUTES: [&str; 16] = [
    "salience",
    "enabled",
    "no-loop",
    "lock-on-active",
    "auto-focus",
    "agenda-group",
    "ruleflow-group",
    "activation-group",
    "dialect",
    "date-effective",
    "date-expires",
    "timer",
    "duration",
    "calendars",
    "refract",
    "direct",
];

impl Classifier<'_> {
    /// `package`, `unit`, `import`, `global` or an attribute of the file.
    pub(in crate::syntax) fn line(&mut self, end: usize) {
        match self.word(0) {
            "package" => self.retag(Kind::Package),
            "unit" => self.retag(Kind::Unit),
            "global" => self.retag(Kind::Global),
            "import" => {
                self.retag(Kind::Import);
                if matches!(self.word(0), "static" | "function") && self.peek(1) == Kind::Name {
                    self.retag(Kind::Static);
                }
            }
            _ => return self.attributes(end),
        }
        self.typed_names(end);
    }

    /// What comes before the body of a function or a query.
    pub(in crate::syntax) fn signature(&mut self, end: usize) {
        self.retag(if self.word(0) == "query" { Kind::Query } else { Kind::Function });
        self.typed_names(self.find(end, |kind| matches!(kind, Kind::Open | Kind::At)));
        self.bracketed(Self::typed_names);
        while self.peek(0) == Kind::At {
            self.annotation();
        }
        if self.word(0) != "throws" {
            self.pass_until(end);
        }
    }

    /// What comes before a rule's `when`.
    pub(in crate::syntax) fn header(&mut self, end: usize) {
        self.retag(Kind::Rule);
        if self.peek(1) == Kind::MINUS {
            let span = self.tokens.span_of(self.at..self.tokens.hyphenated(self.at).0);
            return self.fail(syntax(span, "a rule's name cannot hold a `-` without quotes", "put the name in quotes"));
        }
        self.pass();
        self.attributes(end);
    }

    fn attributes(&mut self, end: usize) {
        while self.at < end {
            match (self.peek(0), self.word(0)) {
                (Kind::Comma | Kind::Semicolon, _) => self.at += 1,
                (Kind::At, _) => self.annotation(),
                (_, "attributes") => self.at += 1 + usize::from(self.peek(1) == Kind::Colon),
                (_, "extends") => {
                    self.retag(Kind::Extends);
                    self.pass();
                }
                (Kind::Name, _) => self.attribute(end),
                _ => self.pass(),
            }
        }
    }

    fn attribute(&mut self, end: usize) {
        let (name_end, name) = self.tokens.hyphenated(self.at);
        if !ATTRIBUTES.contains(&name) {
            let message = format!("expected an attribute or `when`, found {}", quoted(name));
            let help = "write `when` before the conditions, and put a name of several words in quotes";
            let error = syntax(self.tokens.span_of(self.at..name_end), message, help);
            return self.fail(error.suggesting(name, ATTRIBUTES.into_iter().chain(["when", "then", "extends"])));
        }
        self.join(Kind::Attribute, name_end);
        match (name, self.peek(0)) {
            // Their values have syntaxes of their own, and none is run.
            ("timer" | "duration", Kind::Open | Kind::Number) => self.at = self.after(self.at),
            ("calendars", _) => self.at = self.find(end, |kind| matches!(kind, Kind::Name | Kind::At)),
            (_, Kind::Name) if ATTRIBUTES.contains(&self.tokens.hyphenated(self.at).1) => {}
            (_, Kind::Name) if name != "salience" && !matches!(self.word(0), "true" | "false") => {}
            _ => self.expression(self.expression_end(end, Mode::Code), Mode::Code),
        }
    }

    pub(in crate::syntax) fn declare(&mut self, end: usize) {
        match (self.word(1), self.peek(2)) {
            ("enum", Kind::Name) => self.join(Kind::Enum, self.at + 2),
            ("type", Kind::Name) => self.join(Kind::Declare, self.at + 2),
            _ => self.retag(Kind::Declare),
        }
        while self.at < end {
            match self.peek(0) {
                Kind::Semicolon => self.at += 1,
                Kind::Comma if matches!(self.peek(1), Kind::Semicolon | Kind::Stop) => self.at += 1,
                Kind::At => self.annotation(),
                Kind::Open => self.bracketed(Self::code),
                Kind::Name if self.peek(1) == Kind::Colon => self.field(end),
                Kind::Name if self.word(0) == "extends" => self.retag(Kind::Extends),
                _ => self.pass(),
            }
        }
    }

    fn field(&mut self, end: usize) {
        self.retag(Kind::Binding);
        self.pass();
        self.ty();
        if self.peek(0) == Kind::Equals {
            self.pass();
            self.expression(self.expression_end(end, Mode::Code), Mode::Code);
        }
    }
}
