//! Objects of Java's library.

use bigdecimal::BigDecimal;

use super::Value;

/// A library object on the heap.
#[derive(Clone, Debug)]
pub(crate) enum Object {
    Decimal(BigDecimal),
    List(Vec<Value>),
    /// A function of the rule base, by its index, with the values that it captured.
    Lambda(u32, Vec<Value>),
}

impl Object {
    /// Shows the collector every value that the object holds.
    pub(super) fn trace(&self, visit: &mut impl FnMut(Value)) {
        match self {
            Self::Decimal(_) => {}
            Self::List(values) | Self::Lambda(_, values) => values.iter().copied().for_each(visit),
        }
    }

    /// Roughly how much memory it holds outside its own slot.
    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Decimal(decimal) => decimal.as_bigint_and_scale().0.bits() as usize / 8,
            Self::List(values) | Self::Lambda(_, values) => size_of_val(values.as_slice()),
        }
    }
}
