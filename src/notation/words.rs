//! Names and truth values.

/// What spreadsheets and people write, in several languages.
const TRUE: &str = "true t yes y 1 on x ✓ ✔ ja wahr oui vrai sí si verdadero vero sim verdadeiro waar sant";
const FALSE: &str = "false f no n 0 off ✗ ✘ nein falsch non faux falso não nee onwaar nej falskt";

pub(super) fn truth(text: &str) -> Option<bool> {
    let text = text.to_lowercase();
    let is_among = |words: &str| words.split(' ').any(|word| word == text);
    (is_among(TRUE) || is_among(FALSE)).then(|| is_among(TRUE))
}

/// What is left of a name without letter case, spaces and punctuation: `Credit limit` and `creditLimit` agree.
pub(crate) fn fold(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The candidate that is spelt exactly so, or else the only one that folds to the same.
pub(crate) fn position_of<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str, IntoIter: Clone>,
) -> Option<usize> {
    let candidates = candidates.into_iter();
    candidates.clone().position(|candidate| candidate == name).or_else(|| {
        let name = fold(name);
        let mut alike = candidates.enumerate().filter(|(_, candidate)| !name.is_empty() && fold(candidate) == name);
        alike.next().filter(|_| alike.next().is_none()).map(|(place, _)| place)
    })
}

/// A user's text, cut short and made fit for a message.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String = text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}
