//! Statements: keywords, blocks, declarations and semicolons that were left out.

use super::Classifier;
use super::expressions::Mode;
use crate::diag::Diagnostic;
use crate::syntax::token::Kind;

impl Classifier<'_> {
    /// An action, or the body of a function.
    pub(in crate::syntax) fn then(&mut self, end: usize) {
        self.mark(Kind::Then);
        self.statements(end);
    }

    pub(super) fn statements(&mut self, end: usize) {
        while self.at < end {
            self.statement_start(end);
        }
    }

    /// Reads a simple statement, or as much of another as comes before its body.
    fn statement_start(&mut self, end: usize) {
        match (self.word(0), self.peek(1)) {
            ("", _) if self.peek(0) == Kind::OpenBrace => self.enclosed(Kind::OpenBlock, Self::statements),
            ("if", _) => self.keyword_before(Kind::If, Self::code),
            ("while", _) => self.keyword_before(Kind::While, Self::code),
            ("switch", _) => self.keyword_before(Kind::Switch, Self::code),
            ("synchronized", _) => self.keyword_before(Kind::Synchronized, Self::code),
            ("for", _) | ("foreach", Kind::Open) => self.keyword_before(Kind::For, Self::loop_head),
            ("try", _) => self.keyword_before(Kind::Try, Self::statements),
            ("catch", _) => self.keyword_before(Kind::Catch, Self::typed_names),
            ("else", _) => self.retag(Kind::Else),
            ("do", _) => self.retag(Kind::Do),
            ("finally", _) => self.retag(Kind::Finally),
            ("case", _) => self.case(Kind::Case, end),
            ("default", _) => self.case(Kind::Default, end),
            ("break", _) => self.simple(Some(Kind::Break), end),
            ("continue", _) => self.simple(Some(Kind::Continue), end),
            ("return", _) => self.simple(Some(Kind::Return), end),
            ("throw", _) => self.simple(Some(Kind::Throw), end),
            ("assert", _) => self.simple(Some(Kind::Assert), end),
            ("class", Kind::Name) => {
                self.join(Kind::Class, self.after(self.find(end, |kind| kind == Kind::OpenBrace)).min(end));
            }
            ("modify", Kind::Open) => self.changes(Kind::Modify),
            ("with", _) if self.is_before_block(1) => self.changes(Kind::With),
            ("until", _) if self.mvel && self.is_before_block(1) => self.refuse(1, "write `while (!test)`"),
            ("def" | "function", Kind::Name) if self.mvel && self.is_before_block(2) => {
                self.refuse(1, "write a `function` outside the rule");
            }
            (label, Kind::Colon) if !label.is_empty() => {
                self.retag(Kind::Label);
                self.pass();
            }
            _ => self.simple(None, end),
        }
    }

    /// Whether round brackets stand so many tokens ahead, and then a block.
    pub(super) fn is_before_block(&self, ahead: usize) -> bool {
        self.peek(ahead) == Kind::Open && self.kind_at(self.after(self.at + ahead)) == Kind::OpenBrace
    }

    /// Gives up at so many tokens of mvel that do not run.
    pub(super) fn refuse(&mut self, tokens: usize, help: &str) {
        let spelling: String = (self.at..self.at + tokens).map(|index| self.tokens.spelling(index)).collect();
        let (span, message) =
            (self.tokens.span_of(self.at..self.at + tokens), format!("mvel's `{spelling}` is not supported"));
        self.fail(Diagnostic::error("unsupported", span, message).with_help(help));
    }

    fn case(&mut self, keyword: Kind, end: usize) {
        self.retag(keyword);
        let colon = self.find(end, |kind| matches!(kind, Kind::Colon | Kind::Semicolon));
        self.code((colon + 1).min(end));
    }

    fn simple(&mut self, keyword: Option<Kind>, end: usize) {
        match keyword {
            Some(keyword) => self.retag(keyword),
            None => self.declaration(),
        }
        let last = self.simple_end(end);
        // The bracket that ends `if (a)` ends no operand of the statement after it.
        if self.at < last && matches!(self.previous(), Kind::Close | Kind::CloseBrace) {
            self.operand(Mode::Code);
        }
        self.code(last);
        if self.at < end && self.peek(0) == Kind::Semicolon {
            self.pass();
        } else if self.mvel || self.at >= end {
            self.mark_end(Kind::Semicolon);
        }
    }

    /// A statement runs to its `;`, or in mvel to a line that can only start another.
    fn simple_end(&self, end: usize) -> usize {
        let mut index = self.at;
        while index < end && self.kind_at(index) != Kind::Semicolon {
            if self.mvel && self.starts_next_statement(index) {
                break;
            }
            index = self.after(index);
        }
        index.min(end)
    }

    fn starts_next_statement(&self, index: usize) -> bool {
        let follows_operand = if index == self.at {
            self.previous() == Kind::Name
        } else {
            self.kind_at(index - 1).ends_operand() && self.word_at(index - 1) != "new"
        };
        let word = self.word_at(index);
        follows_operand && !word.is_empty() && !Self::is_operator(word) && self.tokens.starts_line(index)
    }

    /// Marks and passes on `Type name`, if that comes next.
    fn declaration(&mut self) {
        self.at += usize::from(self.word(0) == "final");
        let Some(name) = self.type_end(self.at).filter(|_| self.word(0) != "new") else { return };
        let is_next_statement = self.mvel && self.tokens.starts_line(name);
        if self.kind_at(name) == Kind::Name && self.word_at(name) != "instanceof" && !is_next_statement {
            self.mark(Kind::Local);
            self.ty();
            self.pass();
        }
    }

    fn loop_head(&mut self, end: usize) {
        let separator = self.find(end, |kind| matches!(kind, Kind::Colon | Kind::Semicolon | Kind::Equals));
        if self.kind_at(separator) == Kind::Colon {
            self.mark(Kind::Label);
            self.typed_names(separator);
        } else {
            self.declaration();
        }
        self.code(end);
    }

    /// The block of `modify` or `with`, in which a `;` does for a comma, and in mvel a line's end too.
    pub(super) fn changes(&mut self, keyword: Kind) {
        self.keyword_before(keyword, Self::code);
        self.change_block();
    }

    pub(super) fn change_block(&mut self) {
        if self.peek(0) != Kind::OpenBrace {
            return;
        }
        self.enclosed(Kind::OpenBrace, |this, end| {
            while this.at < end {
                let separator = this.find(end, |kind| matches!(kind, Kind::Comma | Kind::Semicolon));
                this.code(this.simple_end(separator));
                if this.at < separator {
                    this.mark_end(Kind::Comma);
                } else if this.at + 1 < end {
                    this.retag(Kind::Comma);
                } else {
                    this.at = this.at.max(end);
                }
            }
        });
    }
}
