//! Keeps rigline from writing over what a person made.
//!
//! A file is replaced only if it is known to be rigline's and unedited, or if the user says `--overwrite`. An export is
//! known by its [`Manifest`], and any other file by its content, as its kind of [`Document`] says. The one exception is
//! an asset that the user named as the output. The store, `reviews/` and the caches are rigline's own folders, and are
//! written without the guard.

mod document;
mod manifest;

use std::{fs, path::Path};

pub use document::Document;
pub use manifest::Manifest;
use rigline_base::error::{Error, Kind};

/// Why a file may not be replaced.
#[derive(Debug, Clone, Copy)]
pub enum Objection {
    Edited,
    /// An export belongs here, and the file is none of this project's or command's.
    Foreign,
    /// It is not what is to be written, such as "a baseline".
    IsNot(&'static str),
    /// Nothing tells whether a person has worked on it.
    IsThere,
}

impl Objection {
    pub fn to(self, file: &Path) -> Error {
        let cause = match self {
            Self::Edited => "it was edited since rigline wrote it, so it stays".into(),
            Self::Foreign => "rigline did not write this file as an export to here, so it stays".into(),
            Self::IsNot(kind) => format!("rigline did not write this file as {kind}, so it stays"),
            Self::IsThere => "it is there already and may hold someone's work, so it stays".into(),
        };
        Error::new(cause, "move it away").of_kind(Kind::Protected).in_file(file)
    }
}

/// A refusal that also names the `others` in the way, as `--overwrite` would replace them too.
pub fn with_others<'a>(error: Error, others: impl IntoIterator<Item = &'a Path>) -> Error {
    let others = Vec::from_iter(others.into_iter().map(|file| format!("`{}`", file.display())));
    if error.kind != Kind::Protected || others.is_empty() {
        return error;
    }
    Error { cause: format!("{} (also in the way: {})", error.cause, others.join(", ")), ..error }
}

/// Whether the file has exactly these bytes, so that writing them would lose nothing.
pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    let is_as_long = fs::metadata(path).is_ok_and(|there| there.is_file() && there.len() == bytes.len() as u64);
    is_as_long && fs::read(path).is_ok_and(|there| there == bytes)
}
