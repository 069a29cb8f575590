//! Reads DRL text into a syntax tree. It knows nothing of names and types.
//!
//! There are four stages. [`token`] cuts the text into words and symbols. [`outline`] finds the extent of each item, and
//! of a rule's header, conditions and action, so that a mistake in one part costs no other. [`classify`] retags each
//! part's tokens by their context, and the LR(1) parser of `grammar/drl.lalrpop` builds the tree through [`builder`].
//!
//! No tree is deeper than [`MAX_DEPTH`], so later stages may recurse over it.

pub(crate) mod ast;
mod brackets;
mod builder;
mod classify;
pub(crate) mod literal;
mod mistakes;
mod outline;
mod precedence;
#[cfg(test)]
mod tests;
mod token;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused, reason = "generated code")]
    drl
);

use crate::diag::{Diagnostic, Source, SourceId, Span};

/// How deeply expressions, statements and conditions may nest, all counted together.
pub(crate) const MAX_DEPTH: usize = 128;

/// A chain such as `a + b + c` counts as one level for each operator, up to this many. The checker cuts longer ones
/// into runs of this length.
pub(crate) const MAX_RUN: usize = 16;

/// The most operators in a row, with no brackets around any of them.
const MAX_CHAIN: usize = 20_000;

const MAX_BYTES: usize = 1 << 30;

/// Reads one file. What cannot be read is reported, and stands in the tree as an error node.
pub(crate) fn parse<'s>(id: SourceId, source: &'s Source, diagnostics: &mut Vec<Diagnostic>) -> Vec<ast::Item<'s>> {
    if source.text().len() > MAX_BYTES {
        let error = Diagnostic::error("too-large", Span::new(id, 0..0), "the file is larger than 1 GiB");
        diagnostics.push(error.with_help("split it into several files"));
        return Vec::new();
    }
    if let Some(offset) = source.damage() {
        let span = Span::new(id, offset..offset + char::REPLACEMENT_CHARACTER.len_utf8());
        let warning = Diagnostic::warning("encoding", span, "the file is not UTF-8, so some characters were lost");
        diagnostics.push(warning.with_help("save the file as UTF-8"));
    }
    let tokens = token::Tokens::read(id, source.text(), diagnostics);
    outline::items(&tokens, diagnostics)
}
