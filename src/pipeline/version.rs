//! The version that every stored file carries.

use std::path::Path;

use rigline_base::error::{Error, Result};
use serde::Deserialize;

/// Of decisions, clip files and all that is in `.rigline/`.
pub const VERSION: u64 = 1;

/// A file that a later rigline wrote must not pass for a damaged one, which would be made again or removed.
pub fn refuse_newer(file: &Path, json: &[u8]) -> Result<()> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    // This spares nearly every file a second parse.
    if json.starts_with(format!(r#"{{"version":{VERSION},"#).as_bytes()) {
        return Ok(());
    }
    match serde_json::from_slice(json) {
        Ok(Versioned { version }) if version > VERSION => Err(Error::unknown_version(version, VERSION).in_file(file)),
        _ => Ok(()),
    }
}
