//! The names that a script gives to facts.
//!
//! Nearly all are short. Those are kept in the table itself, which spares an allocation for each, and a trip to memory
//! for each lookup.

use hashbrown::HashMap;

use crate::api::FactHandle;

/// A name, as it is looked up.
#[derive(Clone, Copy)]
pub(super) enum Name<'a> {
    Short(Short),
    Long(&'a str),
}

/// Some text, then zeros, and in the last byte the text's length.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Short([u8; Short::LONGEST + 1]);

impl Short {
    const LONGEST: usize = size_of::<u128>() - 1;

    fn text(&self) -> &str {
        str::from_utf8(&self.0[..self.0[Self::LONGEST].into()]).expect("it was made of text")
    }
}

impl std::hash::Hash for Short {
    #[inline(always)]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u128(u128::from_le_bytes(self.0));
    }
}

impl<'a> Name<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut bytes = [0; _];
        bytes.iter_mut().zip(text.bytes()).for_each(|(place, byte)| *place = byte);
        Self::in_window(text, u128::from_le_bytes(bytes))
    }

    /// The `window` has the first bytes of the text, and after its end any bytes.
    #[inline(always)]
    pub(super) fn in_window(text: &'a str, window: u128) -> Self {
        if text.len() > Short::LONGEST {
            return Self::Long(text);
        }
        let own = window & !(u128::MAX << (8 * text.len()));
        Self::Short(Short((own | (text.len() as u128) << (8 * Short::LONGEST)).to_le_bytes()))
    }
}

#[derive(Default)]
pub(super) struct Names {
    short: HashMap<Short, FactHandle>,
    long: HashMap<String, FactHandle>,
}

impl Names {
    #[inline(always)]
    pub(super) fn get(&self, name: Name<'_>) -> Option<FactHandle> {
        match name {
            Name::Short(name) => self.short.get(&name),
            Name::Long(name) => self.long.get(name),
        }
        .copied()
    }

    #[inline(always)]
    pub(super) fn give(&mut self, name: Name<'_>, fact: FactHandle) {
        match name {
            Name::Short(name) => _ = self.short.entry(name).insert(fact),
            Name::Long(name) => _ = self.long.entry_ref(name).insert(fact),
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, FactHandle)> {
        let short = self.short.iter().map(|(name, &fact)| (name.text(), fact));
        short.chain(self.long.iter().map(|(name, &fact)| (name.as_str(), fact)))
    }
}

#[cfg(test)]
mod tests {
    use super::{Name, Names};
    use crate::{Record, RuleBase};

    #[test]
    fn names_of_any_length_are_told_apart() {
        let mut session = RuleBase::builder().source("a.drl", "declare A end").build().expect("good rules").session();
        let texts = ["a", "\0", "é"].iter().flat_map(|piece| (1..20).map(|count| piece.repeat(count)));
        let mut given: Vec<_> = texts.map(|text| (text, session.insert(&Record::new("A")).expect("a fact"))).collect();
        let mut names = Names::default();
        given.iter().for_each(|(text, fact)| names.give(Name::new(text), *fact));
        assert!(given.iter().all(|(text, fact)| names.get(Name::new(text)) == Some(*fact)));
        let mut listed: Vec<_> = names.iter().map(|(text, fact)| (text.to_owned(), fact)).collect();
        [&mut given, &mut listed].into_iter().for_each(|pairs| pairs.sort_by(|a, b| a.0.cmp(&b.0)));
        assert_eq!(listed, given);
    }
}
