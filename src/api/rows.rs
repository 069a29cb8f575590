//! The answer to a query.

use serde::ser::{Serialize, Serializer};

use crate::value::Data;

/// The rows of a query. Its columns are the variables that the query's body binds, without its parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Rows {
    pub(super) columns: Vec<String>,
    pub(super) rows: Vec<Vec<Data>>,
}

impl Rows {
    /// The names of the columns, as the query spells them.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The rows, each with a value for every column. Those of the oldest facts come first.
    pub fn rows(&self) -> &[Vec<Data>] {
        &self.rows
    }
}

/// Serialises as a list of maps from column to value.
impl Serialize for Rows {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Row<'a>(&'a [String], &'a [Data]);

        impl Serialize for Row<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.iter().zip(self.1))
            }
        }

        serializer.collect_seq(self.rows.iter().map(|row| Row(&self.columns, row)))
    }
}
