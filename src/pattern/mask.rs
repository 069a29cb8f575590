//! Which fields a pattern listens to, and which a change touches.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::model::Changed;
use crate::value::FieldId;

/// A set of fields of any size.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FieldMask {
    /// A bit for each of the first fields, and [`FieldMask::EVERYTHING`].
    bits: u64,
    others: Option<Arc<BTreeSet<FieldId>>>,
}

impl FieldMask {
    const BITS: u32 = u64::BITS - 1;
    /// Meets every mask, even the empty one: `update` without setters, and listening under `@classReactive`.
    const EVERYTHING: u64 = 1 << Self::BITS;

    pub(crate) fn everything() -> Self {
        Self { bits: Self::EVERYTHING, others: None }
    }

    #[inline]
    pub(crate) fn insert(&mut self, field: FieldId) {
        if field.0 < Self::BITS {
            self.bits |= 1 << field.0;
        } else {
            Arc::make_mut(self.others.get_or_insert_default()).insert(field);
        }
    }

    pub(crate) fn contains(&self, field: FieldId) -> bool {
        self.bits & Self::EVERYTHING != 0
            || (field.0 < Self::BITS && self.bits >> field.0 & 1 == 1)
            || self.others.as_ref().is_some_and(|others| others.contains(&field))
    }

    /// Whether a pattern that listens to one of the masks hears a change of the other.
    #[inline]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        (self.bits & other.bits) | ((self.bits | other.bits) & Self::EVERYTHING) != 0
            || self.others.as_ref().zip(other.others.as_ref()).is_some_and(|(ours, theirs)| !ours.is_disjoint(theirs))
    }
}

impl FromIterator<FieldId> for FieldMask {
    fn from_iter<I: IntoIterator<Item = FieldId>>(fields: I) -> Self {
        let mut mask = Self::default();
        fields.into_iter().for_each(|field| mask.insert(field));
        mask
    }
}

impl From<&Changed> for FieldMask {
    fn from(changed: &Changed) -> Self {
        match changed {
            Changed::Everything => Self::everything(),
            Changed::Fields(fields) => fields.iter().copied().collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_meet_on_fields_of_any_place() {
        let of = |field| FieldMask::from_iter([FieldId(1), FieldId(field)]);
        for field in [0, 62, 63, 64, 500] {
            let alone = FieldMask::from_iter([FieldId(field)]);
            assert!(alone.meets(&of(field)) && of(field).contains(FieldId(field)));
            assert!(!alone.meets(&of(field + 2)) && !alone.contains(FieldId(field + 1)));
        }
        assert!(FieldMask::default().meets(&FieldMask::everything()));
    }
}
