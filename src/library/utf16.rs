//! Java counts a string in UTF-16 units, and we hold it as UTF-8. In ASCII the two agree, which is the fast path.

pub(super) fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// Half of a surrogate pair cannot be held, and becomes the question mark that Java would print.
pub(super) fn character(unit: u16) -> char {
    char::from_u32(unit.into()).unwrap_or('?')
}
