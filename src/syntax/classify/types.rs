//! Recognises types, in which `<`, `>` and `[]` are not operators.

use super::Classifier;
use crate::syntax::token::Kind;

/// Longer runs are not taken for type arguments. This bounds both their nesting and the cost of looking ahead.
const LONGEST_ARGUMENTS: usize = 100;

impl Classifier<'_> {
    /// Where the type that starts here ends, if these tokens could be one.
    pub(super) fn type_end(&self, start: usize) -> Option<usize> {
        if self.kind_at(start) != Kind::Name {
            return None;
        }
        let mut end = self.tokens.qualified_end(start);
        end = self.type_arguments_end(end).unwrap_or(end);
        while self.is_dimension(end) {
            end += 2;
        }
        Some(end)
    }

    pub(super) fn type_arguments_end(&self, start: usize) -> Option<usize> {
        let mut depth = 0;
        for index in start..start + LONGEST_ARGUMENTS {
            match self.kind_at(index) {
                Kind::LESS => depth += 1,
                _ if depth == 0 => return None,
                Kind::GREATER if depth == 1 => return Some(index + 1),
                Kind::GREATER => depth -= 1,
                Kind::Name | Kind::Dot | Kind::Comma | Kind::Question => {}
                _ if self.is_dimension(index) || self.is_dimension(index - 1) => {}
                _ => return None,
            }
        }
        None
    }

    pub(super) fn is_dimension(&self, index: usize) -> bool {
        self.kind_at(index) == Kind::OpenSquare && self.kind_at(index + 1) == Kind::CloseSquare
    }

    /// Passes on the type that comes next, if one does.
    pub(super) fn ty(&mut self) {
        let end = self.type_end(self.at).unwrap_or(self.at).min(self.limit);
        while self.at < end {
            match self.peek(0) {
                Kind::LESS => self.retag(Kind::OpenType),
                Kind::GREATER => self.retag(Kind::CloseType),
                Kind::OpenSquare => self.join(Kind::Dimension, self.at + 2),
                Kind::Name if self.previous() == Kind::Question && self.word(0) == "extends" => {
                    self.retag(Kind::Extends);
                }
                _ => self.pass(),
            }
        }
    }

    /// Passes on types and names, as in a list of parameters.
    pub(super) fn typed_names(&mut self, end: usize) {
        while self.at < end {
            match self.peek(0) {
                Kind::Name if self.word(0) == "final" => self.at += 1,
                Kind::Name => self.ty(),
                _ => self.pass(),
            }
        }
    }
}
