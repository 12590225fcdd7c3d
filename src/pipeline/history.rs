//! The changes that a person can take back. They lie in that person's cache, so they outlast the program.

use std::{fs, marker::PhantomData, path::PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};
use rigline_base::output::write_atomic;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Digest, Project, Undo, local::Local, version::VERSION};

/// So many outlast the program.
const MOST_KEPT: usize = 100;

/// Each change has a label of type `T`.
pub struct History<T> {
    project: PathBuf,
    folder: Option<PathBuf>,
    /// The latest last.
    entries: Vec<Entry>,
    label: PhantomData<T>,
}

enum Entry {
    File(PathBuf),
    /// On a machine with no cache.
    Memory(Vec<u8>),
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u64,
    label: T,
    /// Each file from the project's folder, what it held in base64, and the digest of what it was given.
    changes: Vec<(PathBuf, Option<String>, Option<Digest>)>,
}

impl<T: Serialize + DeserializeOwned> History<T> {
    pub fn of(project: &Project) -> Self {
        let folder = Local::of(project).folder().map(|folder| folder.join("undo"));
        let listed = folder.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        let mut files: Vec<PathBuf> = listed.filter(|file| file.extension().is_some_and(|end| end == "json")).collect();
        files.sort();
        files.drain(..files.len().saturating_sub(MOST_KEPT)).for_each(|file| drop(fs::remove_file(file)));
        let entries = files.into_iter().map(Entry::File).collect();
        Self { project: project.path(""), folder, entries, label: PhantomData }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn push(&mut self, label: T, Undo(changes): Undo) {
        let store = |((file, before), given): ((PathBuf, Option<Vec<u8>>), _)| {
            let file = file.strip_prefix(&self.project).unwrap_or(&file).to_owned();
            (file, before.map(|bytes| BASE64_STANDARD.encode(bytes)), given)
        };
        let stored = Stored { version: VERSION, label, changes: changes.into_iter().map(store).collect() };
        let bytes = serde_json::to_vec(&stored).unwrap_or_default();
        let name = format!("{:024}.json", jiff::Timestamp::now().as_nanosecond());
        let file = self.folder.as_ref().map(|folder| folder.join(name));
        self.entries
            .push(file.filter(|file| write_atomic(file, &bytes).is_ok()).map_or(Entry::Memory(bytes), Entry::File));
    }

    /// It passes over a change that another screen has taken back, or that cannot be read.
    pub fn pop(&mut self) -> Option<(T, Undo)> {
        loop {
            let bytes = match self.entries.pop()? {
                Entry::Memory(bytes) => bytes,
                Entry::File(file) => {
                    fs::read(&file).and_then(|bytes| fs::remove_file(file).map(|()| bytes)).unwrap_or_default()
                }
            };
            if let Some(change) = self.restore(&bytes) {
                return Some(change);
            }
        }
    }

    fn restore(&self, bytes: &[u8]) -> Option<(T, Undo)> {
        let stored = serde_json::from_slice::<Stored<T>>(bytes).ok().filter(|stored| stored.version == VERSION)?;
        let change = |(file, before, given): (PathBuf, Option<String>, _)| {
            let before = before.map(|text| BASE64_STANDARD.decode(text)).transpose().ok()?;
            Some(((self.project.join(file), before), given))
        };
        Some((stored.label, Undo(stored.changes.into_iter().map(change).collect::<Option<_>>()?)))
    }
}
