//! Names and paths that `openusd` would misread. It joins names into paths without looking at them.

use rigline_scene::{Error, Result};

const RENAME: &str = "rename it with letters, digits and `_` in the program that made the file";

/// USD allows only identifiers, but any name that keeps the meaning of its path is read.
pub fn check_prim_name(name: &str) -> Result<()> {
    let is_sound = !name.is_empty() && !name.contains(['/', '.', '{', '}', '[', ']']);
    if is_sound { Ok(()) } else { Err(Error::new(format!("`{name}` is not a valid name for a prim"), RENAME)) }
}

/// At a `}` that closes nothing, `openusd` takes a path for its own parent and never reaches the root.
pub fn has_stray_brace(path: &[u8]) -> bool {
    let braces = path.iter().filter(|byte| b"{}".contains(byte));
    braces.zip(b"{}".iter().cycle()).any(|(found, wanted)| found != wanted)
}
