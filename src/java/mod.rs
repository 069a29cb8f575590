//! Fact types from Java source.
//!
//! [`Classes`] describes what a set of `.java` files declares, and [`Builder::java`](crate::Builder::java) lets rules use
//! that. This module only reads and writes text: the checker decides which code can run.
//!
//! ```
//! use verete::{Record, RuleBase, Source, java::Classes};
//!
//! let classes = Classes::read([Source::new("Item.java", "
//!     package shop;
//!     public class Item {
//!         private int stock;
//!         public int getStock() { return stock; }
//!         public boolean isLow() { return stock < 5; }
//!     }")]);
//! let rules = RuleBase::builder()
//!     .java(&classes)
//!     .source("stock.drl", "import shop.Item; rule reorder when Item(low) then end")
//!     .build()?;
//!
//! let mut session = rules.session();
//! session.insert(&Record::new("Item").with("stock", 2))?;
//! assert_eq!(session.fire_all()?.fired, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod equality;
mod export;
mod generics;
mod implied;
mod members;
mod nodes;
mod read;

use std::fmt;
use std::sync::Arc;

pub use export::Types;

use crate::diag::Source;
use crate::model::classes;

/// The classes, records, enums and interfaces of some Java files. Cloning is cheap.
#[derive(Clone, Default)]
pub struct Classes(pub(crate) Arc<classes::Classes>);

impl Classes {
    /// Reads the files. Of two classes with one qualified name, the first is kept.
    ///
    /// It never fails: what is wrong with a class is reported when rules that use it are loaded.
    pub fn read(sources: impl IntoIterator<Item = Source>) -> Self {
        Self(Arc::new(read::read(sources)))
    }

    /// The classes that the rules name or, with no rules, all that hold data; and all those within them.
    pub fn types(&self, rules: &[Source]) -> Types<'_> {
        Types::new(&self.0, rules)
    }

    /// The qualified names, in the order read.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.ids().map(|id| self.0[id].qualified.as_str())
    }
}

impl fmt::Debug for Classes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}
