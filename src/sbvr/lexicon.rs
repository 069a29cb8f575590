//! Words, with the plural and the third person made equal to the base form.
//!
//! Stemming would confuse `plan` with `plane`. Instead, each declared word claims the spellings that inflect it.

use foldhash::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Word(usize);

impl Word {
    /// Any word that the vocabulary does not use.
    pub(super) const UNKNOWN: Self = Self(usize::MAX);
    pub(super) const IS: Self = Self(0);
    pub(super) const HAS: Self = Self(1);
    pub(super) const DOES: Self = Self(2);
}

/// The first rows are the constants of [`Word`].
const IRREGULAR: &[&[&str]] = &[
    &["is", "are", "be"],
    &["has", "have"],
    &["does", "do"],
    &["person", "persons", "people"],
    &["child", "children"],
    &["man", "men"],
    &["woman", "women"],
    &["criterion", "criteria"],
    &["analysis", "analyses"],
    &["diagnosis", "diagnoses"],
    &["life", "lives", "live"],
    &["shelf", "shelves"],
];

#[derive(Debug)]
pub(super) struct Lexicon {
    spellings: HashMap<String, Word>,
}

impl Default for Lexicon {
    fn default() -> Self {
        let rows = IRREGULAR.iter().enumerate();
        Self {
            spellings: rows.flat_map(|(word, row)| row.iter().map(move |&text| (text.into(), Word(word)))).collect(),
        }
    }
}

impl Lexicon {
    /// Looks up a word in lower case.
    pub(super) fn get(&self, text: &str) -> Word {
        self.spellings.get(text).copied().unwrap_or(Word::UNKNOWN)
    }

    pub(super) fn declare(&mut self, text: &str) -> Word {
        let word = self.spellings.get(text).copied().unwrap_or(Word(self.spellings.len()));
        for spelling in inflections(text).chain([text.into()]) {
            self.spellings.entry(spelling).or_insert(word);
        }
        word
    }
}

/// The word with an ending added, and with one removed. Some are not English, and do no harm.
fn inflections(word: &str) -> impl Iterator<Item = String> {
    let takes_es = |stem: &str| ["s", "x", "z", "ch", "sh", "o"].iter().any(|end| stem.ends_with(end));
    let longer = [
        (!word.ends_with('s')).then(|| format!("{word}s")),
        takes_es(word).then(|| format!("{word}es")),
        word.strip_suffix('y').map(|stem| format!("{stem}ies")),
    ];
    let shorter = [
        word.strip_suffix('s').filter(|stem| !stem.ends_with('s')).map(String::from),
        word.strip_suffix("es").filter(|stem| takes_es(stem)).map(String::from),
        word.strip_suffix("ies").map(|stem| format!("{stem}y")),
    ];
    // `as` is not the plural of `a`.
    longer.into_iter().chain(shorter).flatten().filter(move |other| other.len().min(word.len()) > 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inflections_meet_and_lookalikes_do_not() {
        let same = |declared: &str, used: &str| {
            let mut lexicon = Lexicon::default();
            lexicon.declare(declared) == lexicon.declare(used)
        };
        for (a, b) in
            [("car", "cars"), ("bus", "buses"), ("policy", "policies"), ("license", "licenses"), ("go", "goes")]
        {
            assert!(same(a, b) && same(b, a), "{a} {b}");
        }
        for (a, b) in [("plan", "planes"), ("car", "cares"), ("a", "as"), ("los", "loss")] {
            assert!(!same(a, b) && !same(b, a), "{a} {b}");
        }
    }
}
