//! What passes between a format crate and its caller. Format crates open no files.

use std::{any::Any, fmt, sync::Arc};

use crate::{Notes, Scene};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why bytes could not be read or written, and what to do about it. The caller adds the file's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{cause}; {remedy}")]
pub struct Error {
    pub cause: String,
    pub remedy: String,
}

impl Error {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into() }
    }

    /// The content breaks the rules of its format.
    pub fn invalid(cause: impl Into<String>) -> Self {
        Self::new(cause, "export the file again from the program that made it")
    }

    /// The content ends before it should.
    pub fn truncated(detail: impl fmt::Display) -> Self {
        Self::new(format!("the file is truncated: {detail}"), "copy or download it again")
    }
}

/// Finds the files that an asset refers to.
pub trait Resolver {
    /// `reference` is a path as the asset spells it, relative to the asset's own folder.
    fn read(&self, reference: &str) -> Result<Vec<u8>>;
}

/// For bytes that stand alone.
pub struct NoSideFiles;

impl Resolver for NoSideFiles {
    fn read(&self, reference: &str) -> Result<Vec<u8>> {
        Err(Error::new(format!("`{reference}` is missing"), "embed it in the asset"))
    }
}

/// A scene, and what reading it dropped or repaired.
#[derive(Debug, Clone)]
pub struct Imported {
    pub scene: Scene,
    pub notes: Notes,
}

/// A written file, and what the format could not hold.
#[derive(Debug, Clone, Default)]
pub struct Exported {
    pub bytes: Vec<u8>,
    pub side_files: Vec<SideFile>,
    pub notes: Notes,
}

/// A buffer or texture that belongs beside an export.
#[derive(Debug, Clone)]
pub struct SideFile {
    /// Relative to the export's folder, with `/` between its parts.
    pub path: String,
    pub bytes: Arc<[u8]>,
}

/// An export's own side files resolve its references, so that it can be read back before it is on disk.
impl Resolver for Exported {
    fn read(&self, reference: &str) -> Result<Vec<u8>> {
        let path = reference.trim_start_matches("./");
        let file = self.side_files.iter().find(|file| file.path == path);
        file.map_or_else(|| NoSideFiles.read(reference), |file| Ok(file.bytes.to_vec()))
    }
}

/// What an element had in its file beyond this model. Only the format that stored it knows its type.
#[derive(Clone, Default)]
pub struct Remainder(Option<Arc<dyn Any + Send + Sync>>);

impl Remainder {
    pub fn new(value: impl Any + Send + Sync) -> Self {
        Self(Some(Arc::new(value)))
    }

    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.as_deref()?.downcast_ref()
    }
}

impl fmt::Debug for Remainder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "Remainder(..)" } else { "Remainder(none)" })
    }
}
