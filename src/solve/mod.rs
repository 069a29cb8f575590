//! The decision procedure: quantifier-free formulas over Booleans and linear integer and real arithmetic.
//!
//! It knows nothing of rules. Formulas are built in a [`Problem`] and put to a [`Solver`], which answers
//! [`Answer::Sat`], [`Answer::Unsat`] or [`Answer::Unknown`]. All arithmetic is exact, and the budget counts steps, so
//! the same questions always get the same answers.
//!
//! ```text
//! let mut problem = Problem::default();
//! let age = problem.integer("age", 0..=150);
//! let fee = problem.real("fee");
//! let pricing = problem.eq(&fee, &age * 2 + 10);
//! problem.assert("pricing", pricing);                   // holds in every question
//! let (adult, cheap) = (problem.ge(&age, 18), problem.lt(&fee, 40));
//! let claims = [problem.claim("adult", adult), problem.claim("cheap", cheap)];   // hold when asked for
//!
//! let mut solver = Solver::new(Options::default());
//! match solver.witness(&mut problem, "a cheap adult", &claims) {
//!     Answer::Sat(model) => model.value(&problem, &age),
//!     Answer::Unsat(core) => ...,                       // both claims
//!     Answer::Unknown(reason) => ...,
//! }
//! ```
//!
//! `search` turns formulas into clauses for batsat, behind which `simplex` and `integers` judge the bounds. `tidy` makes
//! a model readable, `smtlib` writes a question as text, and `outside` hands that text to another program.

mod integers;
mod model;
#[cfg(feature = "smt")]
mod outside;
mod problem;
mod rational;
mod search;
mod simplex;
mod smtlib;
mod solver;
mod term;
#[cfg(test)]
mod tests;
mod tidy;

pub(crate) use model::Model;
#[cfg(feature = "smt")]
pub use outside::OutsideSolver;
pub(crate) use problem::{Claim, Formula, Problem};
pub(crate) use rational::Rational;
pub use solver::SmtQuery;
pub(crate) use solver::{Answer, Options, Solver, Unknown};
pub(crate) use term::Term;
