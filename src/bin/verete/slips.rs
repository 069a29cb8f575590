//! Easy slips on the command line, such as `--save rules.drl`, which must not cost a file.

use std::path::{Path, PathBuf};

use crate::console::{self, Failure};

/// Refuses to replace a file that holds something else than a `kind`.
pub fn ensure_replaceable(path: &Path, kind: &str, is_one: impl FnOnce(&[u8]) -> bool) -> Result<(), Failure> {
    let has_contents = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    if has_contents && !is_one(&console::read_bytes(path)?) {
        return Err(Failure::bad_input(format_args!("{} is no {kind}, so it is not replaced", path.display())));
    }
    Ok(())
}

/// Refuses to write over a file that the command reads.
pub fn ensure_no_input(path: &Path, inputs: &[PathBuf]) -> Result<(), Failure> {
    let Some(output) = path.canonicalize().ok().filter(|file| file.is_file()) else { return Ok(()) };
    if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == output)) {
        return Err(Failure::bad_input(format_args!("{} is an input, so it is not replaced", path.display())));
    }
    Ok(())
}
