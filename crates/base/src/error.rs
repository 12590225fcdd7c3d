//! The one error type: which file, what is wrong, and what to do about it.

use std::{
    fmt, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub file: Option<PathBuf>,
    pub cause: String,
    pub remedy: String,
    #[serde(default)]
    pub kind: Kind,
}

/// What a front end needs to know to choose an exit code, or to word the remedy in its own terms.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// An asset, or the work on it, failed.
    #[default]
    Failure,
    /// The command line or the configuration is at fault, not an asset.
    Usage,
    /// A file is in the way that may hold someone's work.
    Protected,
    /// An export, read back, is further from its scene than the tolerance allows.
    Unverified,
}

impl Error {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { file: None, cause: cause.into(), remedy: remedy.into(), kind: Kind::Failure }
    }

    pub fn usage(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(cause, remedy).of_kind(Kind::Usage)
    }

    pub fn of_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn is_usage(&self) -> bool {
        self.kind == Kind::Usage
    }

    /// `action` completes "cannot …", as in "read it".
    pub fn io(action: &str, path: &Path, error: &io::Error) -> Self {
        Self::new(format!("cannot {action}: {error}"), io_remedy(error)).in_file(path)
    }

    /// For a stored file whose format this build does not read.
    pub fn unknown_version(version: u64, newest: u64) -> Self {
        Self::new(format!("it has format version {version}, and this rigline reads {newest}"), "use a newer rigline")
    }

    /// Names the file at fault, unless one is named already.
    pub fn in_file(mut self, path: &Path) -> Self {
        // Only a path in UTF-8 can be serialised.
        self.file.get_or_insert_with(|| path.to_string_lossy().into_owned().into());
        self
    }
}

pub fn io_remedy(error: &io::Error) -> &'static str {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => "check the path",
        io::ErrorKind::IsADirectory => "name a file, not a folder",
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => "check the permissions",
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some disk space",
        io::ErrorKind::OutOfMemory => "allow rigline more memory",
        _ => "check the path and the disk",
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}: ", file.display())?;
        }
        write!(f, "{}; {}", self.cause, self.remedy)
    }
}

impl std::error::Error for Error {}

impl From<rigline_scene::Error> for Error {
    fn from(error: rigline_scene::Error) -> Self {
        Self::new(error.cause, error.remedy)
    }
}
