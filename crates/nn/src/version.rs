//! The version that each of a model's files carries.

use rigline_base::error::{Error, Result};

/// It comes before any other reading, so that a newer file does not pass for a damaged one.
pub fn refuse_newer(version: Option<u64>, newest: u32) -> Result<()> {
    let Some(version) = version.filter(|&version| version > newest.into()) else { return Ok(()) };
    Err(Error::unknown_version(version, newest.into()))
}
