//! Driving a session from files: [facts](FactFile), and scripts of commands.
//!
//! A script is JSON Lines, one command a line:
//!
//! | command | meaning |
//! |---|---|
//! | `{"insert": "Person", "fields": {"name": "Ada"}, "as": "p"}` | insert a fact, and name it if `as` is given |
//! | `{"modify": "p", "fields": {"age": 37}}` | change those fields |
//! | `{"delete": "p"}` | delete the fact |
//! | `{"global": "limit", "value": 10}` | set a global |
//! | `{"focus": "checkout"}` | give an agenda group the focus |
//! | `{"fire": "all"}`, `{"fire": 10}` | fire until no match is waiting, or at most ten times |
//! | `{"query": "adults", "args": [18]}` | ask a query, and keep its rows |
//!
//! ```
//! use verete::{RuleBase, script::Player};
//!
//! let drl = "declare Cat age : int end  query old Cat(age > 9, $a : age) end";
//! let mut session = RuleBase::builder().source("cats.drl", drl).build()?.session();
//! let mut player = Player::new(&mut session);
//! player.play("cats.jsonl", &br#"{"insert": "Cat", "fields": {"age": 12}}
//!                                {"query": "old"}"#[..])?;
//! assert_eq!(player.answers()[0].1.rows(), [[12.into()]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod facts;
mod flat;
mod json;
mod lines;
mod mould;
mod names;
mod player;

pub use crate::notation::{Conventions, DateOrder, DecimalMark};
pub use error::ScriptError;
pub use facts::FactFile;
pub use player::Player;
