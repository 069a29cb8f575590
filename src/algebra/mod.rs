//! Sets of facts and of memories, to compute with: the algebra that the matcher and the verifier share.
//!
//! A [`PatternSet`] is the facts that a pattern matches, and a [`RuleSet`] the memories in which a rule holds. Both are
//! exact, so conditions with joins, calls or arithmetic are refused. [`IntervalSet`](crate::sets::IntervalSet) is the
//! same algebra on one field.
//!
//! ```
//! use verete::RuleBase;
//! use verete::algebra::{PatternSet, RuleSet};
//!
//! let rules = RuleBase::builder()
//!     .source("people.drl", "declare Person age : int end  rule adult when Person( age >= 18 ) then end")
//!     .build()?;
//!
//! let teens = PatternSet::parse(&rules, "Person( age > 12 && age < 20 )")?;
//! let adults = &PatternSet::of_rule(&rules, "adult")?[0];
//! assert_eq!(teens.difference(adults).to_string(), "Person( age >= 13 && age <= 17 )");
//!
//! let with_senior = RuleSet::parse(&rules, "exists Person( age >= 65 )")?;
//! assert!(with_senior.is_subset(&RuleSet::of_rule(&rules, "adult")?));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod pattern_set;
mod reading;
mod rule_set;

pub use pattern_set::PatternSet;
pub use reading::SetError;
pub use rule_set::RuleSet;
