//! Typed expressions and statements, compiled to closures, and the machine that they run on.
//!
//! Code never touches working memory: an action leaves [`Request`]s, which its session carries out afterwards. So this
//! module knows nothing of sessions, and a failed action cannot leave one half changed.

mod budget;
mod calls;
mod compiler;
mod deed;
mod expr;
mod machine;
mod native;
mod numbers;
mod operand;
mod operators;
mod statement;
mod test;

pub(crate) use compiler::{Compiler, Executable};
pub(crate) use deed::Deed;
pub(crate) use machine::{Machine, Request};
pub(crate) use operand::Operand;
pub(crate) use statement::Block;
pub(crate) use test::Test;
