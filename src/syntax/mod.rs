//! Reads DRL text into a syntax tree. It knows nothing of names and types.
//!
//! There are four stages. [`lexer`] cuts the text into words and symbols. [`outline`] finds the extent of each item, and
//! of a rule's header, conditions and action, so that a mistake in one part costs no other. [`classify`] retags each
//! part's tokens by their context, and the LR(1) parser of `grammar/drl.lalrpop` builds the tree through [`builder`].
//! A part of a rule that has the shape of an earlier one gets that one's tree from [`shapes`] instead, and one
//! that has its very [`wording`] is not even classified.
//!
//! No tree is deeper than [`MAX_DEPTH`], so later stages may recurse over it.

pub(crate) mod ast;
mod brackets;
mod builder;
mod classify;
mod lexer;
pub(crate) mod literal;
mod mistakes;
mod outline;
mod places;
mod precedence;
mod reader;
mod shapes;
#[cfg(test)]
mod tests;
mod token;
mod wording;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, clippy::allow_attributes_without_reason, unused, reason = "generated code")]
    drl
);

pub(crate) use reader::Reader;
pub(crate) use token::Tokens;

/// How deeply expressions, statements and conditions may nest, all counted together.
pub(crate) const MAX_DEPTH: usize = 128;

/// A chain such as `a + b + c` counts as one level for each operator, up to this many. The checker cuts longer ones
/// into runs of this length.
pub(crate) const MAX_RUN: usize = 16;

/// The most operators in a row, with no brackets around any of them.
const MAX_CHAIN: usize = 20_000;
