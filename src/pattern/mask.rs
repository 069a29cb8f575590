//! Which fields a pattern listens to, and which a change touches.

use smallvec::SmallVec;

use crate::model::Changed;
use crate::value::FieldId;

/// A set of fields of any size.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FieldMask {
    /// Meets every mask, even the empty one: `update` without setters, and listening under `@classReactive`.
    everything: bool,
    /// Has no zero at the end.
    words: SmallVec<[u64; 1]>,
}

impl FieldMask {
    pub(crate) fn everything() -> Self {
        Self { everything: true, words: SmallVec::new() }
    }

    pub(crate) fn insert(&mut self, field: FieldId) {
        let word = field.index() / 64;
        if self.words.len() <= word {
            self.words.resize(word + 1, 0);
        }
        self.words[word] |= 1 << (field.0 % 64);
    }

    pub(crate) fn contains(&self, field: FieldId) -> bool {
        self.everything || self.words.get(field.index() / 64).is_some_and(|word| word >> (field.0 % 64) & 1 == 1)
    }

    /// Whether a pattern that listens to one of the masks hears a change of the other.
    #[inline]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.everything || other.everything || self.words.iter().zip(&other.words).any(|(a, b)| a & b != 0)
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
