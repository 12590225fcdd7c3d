//! `.rigline/`: the result of every step, with the key that it was made for.
//!
//! This is the whole of incremental runs, resuming and farms. A step is due until a file here has its key, and each
//! file appears by rename, so any process on any machine may do any step, or die at any moment.

use std::{
    fs,
    path::{Path, PathBuf},
};

use rigline_base::{
    error::{Error, Result},
    output::write_atomic,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    Digest,
    version::{VERSION, refuse_newer},
};
use crate::{asset::slashed, worker::any_path};

/// Everything that a step's result depends on, in parts, so that a difference can be named.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Key {
    pub asset: Digest,
    #[serde(skip_serializing_if = "Digest::is_nothing")]
    pub side_files: Digest,
    /// The prompt, the source clip, or the takes to export.
    #[serde(skip_serializing_if = "Digest::is_nothing")]
    pub clips: Digest,
    pub settings: Digest,
    #[serde(skip_serializing_if = "Digest::is_nothing")]
    pub model: Digest,
    pub tool: Digest,
}

/// Reading an asset, making a take or exporting an asset.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Step {
    /// Stays the same from run to run, and names the step's file.
    pub id: Digest,
    pub key: Key,
}

#[derive(Debug, Clone)]
pub enum Progress<T> {
    /// With the reason.
    Due(&'static str),
    Done(T),
    Failed(Error),
    /// A later rigline wrote its record, so it is left as it is.
    Refused(Error),
}

#[derive(Serialize, Deserialize)]
pub struct Record<T> {
    version: u64,
    pub key: Key,
    pub result: T,
}

#[derive(Debug, Clone, Copy)]
pub enum StoreFolder {
    /// By step.
    Results,
    /// By step. They lie apart, so that a failure does not replace the last result.
    Failures,
    /// By content.
    Takes,
    /// By content.
    Rigs,
    /// By slot.
    Queue,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Store {
    #[serde(with = "any_path")]
    folder: PathBuf,
    /// Failures name their files from here.
    #[serde(with = "any_path")]
    project: PathBuf,
}

impl Key {
    fn change_since(&self, last: &Self) -> Option<&'static str> {
        let parts = [
            (self.asset != last.asset, "the asset changed"),
            (self.side_files != last.side_files, "a side file changed"),
            (self.tool != last.tool, "rigline's version changed"),
            (self.model != last.model, "the model changed"),
            (self.clips != last.clips, "its prompt or clips changed"),
            (self.settings != last.settings, "its settings changed"),
        ];
        parts.into_iter().find_map(|(has_changed, reason)| has_changed.then_some(reason))
    }
}

impl<T> Progress<T> {
    pub fn done(&self) -> Option<&T> {
        if let Self::Done(result) = self { Some(result) } else { None }
    }

    pub fn error(&self) -> Option<&Error> {
        if let Self::Failed(error) | Self::Refused(error) = self { Some(error) } else { None }
    }

    /// An error that another try may clear.
    pub fn failure(&self) -> Option<&Error> {
        if let Self::Failed(error) = self { Some(error) } else { None }
    }

    /// Why it is to be done. A failure counts only if failures are to be tried again.
    pub fn reason(&self, retries: bool) -> Option<&'static str> {
        match self {
            Self::Due(reason) => Some(reason),
            Self::Failed(_) if retries => Some("it failed last time"),
            _ => None,
        }
    }
}

impl Store {
    pub fn of(project: &Path) -> Self {
        Self { folder: project.join(".rigline"), project: project.to_owned() }
    }

    /// The same project's, kept in another folder.
    pub fn moved_to(&self, folder: &Path) -> Self {
        Self { project: self.project.clone(), ..Self::of(folder) }
    }

    pub fn subfolder(&self, folder: StoreFolder) -> PathBuf {
        self.folder.join(["results", "failures", "takes", "rigs", "queue"][folder as usize])
    }

    pub fn file(&self, folder: StoreFolder, name: Digest) -> PathBuf {
        self.subfolder(folder).join(format!("{name}.json"))
    }

    /// Makes the folders, and keeps them out of version control.
    pub fn prepare(&self) -> Result<()> {
        let ignore = self.folder.join(".gitignore");
        if !ignore.exists() {
            write_atomic(&ignore, b"*\n")?;
        }
        let folders = [StoreFolder::Results, StoreFolder::Failures, StoreFolder::Takes, StoreFolder::Rigs]
            .map(|folder| self.subfolder(folder));
        folders.iter().try_for_each(|folder| fs::create_dir_all(folder).map_err(|e| Error::io("make it", folder, &e)))
    }

    /// A step's last result, whatever its key.
    pub fn last<T: DeserializeOwned>(&self, step: Digest) -> Result<Option<Record<T>>> {
        self.read(StoreFolder::Results, step)
    }

    /// `loss` says what has become of a result's files, if they are not as the step left them.
    pub fn progress<T>(
        &self,
        step: &Step,
        last: Result<Option<Record<T>>>,
        loss: impl FnOnce(&T) -> Option<&'static str>,
    ) -> Progress<T> {
        let reason = match last {
            Err(error) => return Progress::Refused(error),
            Ok(None) => "it is new",
            Ok(Some(last)) => match step.key.change_since(&last.key).or_else(|| loss(&last.result)) {
                None => return Progress::Done(last.result),
                Some(reason) => reason,
            },
        };
        match self.read::<Record<Error>>(StoreFolder::Failures, step.id) {
            Err(error) => Progress::Refused(error),
            Ok(Some(Record { key, result: error, .. })) if key == step.key => {
                Progress::Failed(Error { file: error.file.map(|file| self.project.join(file)), ..error })
            }
            Ok(_) => Progress::Due(reason),
        }
    }

    pub fn finish(&self, step: &Step, result: &impl Serialize) -> Result<()> {
        self.write(StoreFolder::Results, step.id, &Record { version: VERSION, key: step.key, result })?;
        self.remove(StoreFolder::Failures, step.id);
        Ok(())
    }

    pub fn fail(&self, step: &Step, error: &Error) -> Result<()> {
        let file = error.file.as_deref().map(|file| slashed(file.strip_prefix(&self.project).unwrap_or(file)).into());
        let result = Error { file, ..error.clone() };
        self.write(StoreFolder::Failures, step.id, &Record { version: VERSION, key: step.key, result })
    }

    /// Stores a value under the digest of its bytes.
    pub fn keep(&self, folder: StoreFolder, value: &impl Serialize) -> Result<Digest> {
        let bytes = to_json(value)?;
        let name = Digest::of_bytes(&bytes);
        if self.bytes(folder, name)?.as_ref() != Some(&bytes) {
            write_atomic(&self.file(folder, name), &bytes)?;
        }
        Ok(name)
    }

    /// A damaged file is as good as none. It fails only for one that a later rigline wrote.
    pub fn read<T: DeserializeOwned>(&self, folder: StoreFolder, name: Digest) -> Result<Option<T>> {
        Ok(self.bytes(folder, name)?.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
    }

    pub fn write(&self, folder: StoreFolder, name: Digest, value: &impl Serialize) -> Result<()> {
        write_atomic(&self.file(folder, name), &to_json(value)?)
    }

    /// Unless a later rigline wrote it.
    pub fn remove(&self, folder: StoreFolder, name: Digest) {
        if let Ok(Some(_)) = self.bytes(folder, name) {
            drop(fs::remove_file(self.file(folder, name)));
        }
    }

    /// As [`Self::read`], unparsed.
    pub fn bytes(&self, folder: StoreFolder, name: Digest) -> Result<Option<Vec<u8>>> {
        let file = self.file(folder, name);
        fs::read(&file).ok().map(|bytes| refuse_newer(&file, &bytes).map(|()| bytes)).transpose()
    }
}

/// One line with no end, which no checkout can change.
fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value)
        .map_err(|error| Error::new(format!("cannot store a result: {error}"), "report this as a bug in rigline"))
}
