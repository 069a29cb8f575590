//! Reading a script in runs of whole lines, so that its size does not matter.

use std::io::{self, Read};

use crate::diag::Source;

const CHUNK: u64 = 1 << 16;

/// Hands `visit` the text in order, a run of whole lines at a time, with the offset of any bytes that were not text.
pub(super) fn each_run<E: From<io::Error>>(
    mut input: impl Read,
    mut visit: impl FnMut(&str, Option<usize>) -> Result<(), E>,
) -> Result<(), E> {
    let (mut buffer, mut is_first) = (Vec::new(), true);
    loop {
        let searched = buffer.len();
        let mut is_last = input.by_ref().take(CHUNK).read_to_end(&mut buffer)? == 0;
        let byte_order_mark = encoding_rs::Encoding::for_bom(&buffer).filter(|_| is_first);
        if byte_order_mark.is_some_and(|(encoding, _)| encoding != encoding_rs::UTF_8) {
            // UTF-16 cannot be cut at the byte of a line feed.
            input.read_to_end(&mut buffer)?;
            is_last = true;
        }
        let last_line_end =
            buffer[searched..].iter().rposition(|&byte| byte == b'\n').map(|place| searched + place + 1);
        let Some(end) = is_last.then_some(buffer.len()).or(last_line_end) else { continue };
        match str::from_utf8(&buffer[..end]) {
            Ok(text) if byte_order_mark.is_none() => visit(text, None)?,
            _ => {
                let decoded = Source::from_bytes("", &buffer[..end]);
                visit(decoded.text(), decoded.damage())?;
            }
        }
        if is_last {
            return Ok(());
        }
        buffer.drain(..end);
        is_first = false;
    }
}
