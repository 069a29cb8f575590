//! From the bytes of a file to its text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The text of a file.
pub(crate) struct Decoded {
    pub(crate) text: String,
    /// The offset of the first character that may not be what the author wrote.
    pub(crate) doubt: Option<usize>,
    /// Whether bytes were replaced by U+FFFD. Otherwise a doubt is the guess that the file is Windows-1252.
    pub(crate) is_lossy: bool,
}

impl Decoded {
    /// What to say if there is a doubt.
    pub(crate) fn warning(&self) -> &'static str {
        if self.is_lossy {
            "the file is not UTF-8, so some characters were lost"
        } else {
            "the file is not UTF-8, so it is read as Windows-1252"
        }
    }
}

/// A byte order mark outranks the stated encoding, which outranks any guess.
pub(crate) fn decode(bytes: &[u8], stated: Option<&'static Encoding>) -> Decoded {
    let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    let (encoding, is_guess) = marked.or(stated).map_or_else(|| unmarked(bytes), |encoding| (encoding, false));
    let (text, _, is_lossy) = encoding.decode(bytes);
    let doubt = match (is_lossy, is_guess) {
        (true, _) => text.find(char::REPLACEMENT_CHARACTER),
        (_, true) => text.find(|c: char| !c.is_ascii()),
        _ => None,
    };
    Decoded { text: with_line_feeds(text), doubt, is_lossy }
}

/// The encoding of a file without a byte order mark, and whether that is a guess.
fn unmarked(bytes: &[u8]) -> (&'static Encoding, bool) {
    match bytes {
        [1..128, 0, 1..128, 0, ..] => (UTF_16LE, false),
        [0, 1..128, 0, 1..128, ..] => (UTF_16BE, false),
        // One character of several bytes shows that the file is UTF-8, however damaged.
        _ if str::from_utf8(bytes).is_ok() || bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()) => {
            (UTF_8, false)
        }
        _ => (WINDOWS_1252, true),
    }
}

/// Old Macs end lines with a carriage return alone, so that one comment would swallow the file.
fn with_line_feeds(text: Cow<'_, str>) -> String {
    if text.contains('\n') { text.into_owned() } else { text.replace('\r', "\n") }
}
