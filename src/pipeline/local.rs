//! The project's folder in the user's cache, and the locks in it by which processes on one machine share the work.
//!
//! The system frees a lock when its process dies, so nothing has to be recovered. Locks only save work: every result is
//! written by rename, and two processes that make the same one do no harm. So a machine without a cache does without.

use std::{
    collections::HashSet,
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
};

use super::{Digest, Project};

#[derive(Debug, Clone, Default)]
pub struct Local(Option<PathBuf>);

/// Held until it is dropped.
#[derive(Default)]
pub struct Lock {
    _file: Option<File>,
    leftover: Option<PathBuf>,
}

impl Local {
    pub fn of(project: &Project) -> Self {
        let folder = || {
            let name = Digest::of_bytes(project.real_folder().ok()?.as_os_str().as_encoded_bytes());
            let folder = rigline_base::user_cache()?.join(name.to_string());
            fs::create_dir_all(folder.join("running")).ok().map(|()| folder)
        };
        Self(folder())
    }

    pub fn folder(&self) -> Option<&Path> {
        self.0.as_deref()
    }

    pub fn database(&self) -> Option<PathBuf> {
        Some(self.0.as_ref()?.join("state.db"))
    }

    /// Marks a step as being done here, unless another process has.
    pub fn claim(&self, step: Digest) -> Option<Lock> {
        let name = format!("running/{step}");
        let mut lock = self.try_lock(&name)?;
        lock.leftover = self.0.as_ref().map(|folder| folder.join(name));
        Some(lock)
    }

    /// The steps that some process has claimed.
    pub fn running(&self) -> HashSet<Digest> {
        let entries = self.0.iter().flat_map(|folder| fs::read_dir(folder.join("running"))).flatten().flatten();
        let is_held = |file: File| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        let held = entries.filter(|entry| File::open(entry.path()).is_ok_and(is_held));
        held.filter_map(|entry| Digest::parse(entry.file_name().to_str()?)).collect()
    }

    /// Keeps [`Self::alone`] from everyone.
    pub fn at_work(&self) -> Lock {
        Lock { _file: self.open("work").filter(|file| file.lock_shared().is_ok()), leftover: None }
    }

    /// For removing files, when no process is [`Self::at_work`].
    pub fn alone(&self) -> Option<Lock> {
        self.try_lock("work")
    }

    /// For changing decisions or the queue. It waits its turn.
    pub fn editing(&self) -> Lock {
        Lock { _file: self.open("edit").filter(|file| file.lock().is_ok()), leftover: None }
    }

    fn try_lock(&self, name: &str) -> Option<Lock> {
        let file = self.open(name);
        let is_taken = matches!(file.as_ref().map(File::try_lock), Some(Err(TryLockError::WouldBlock)));
        (!is_taken).then_some(Lock { _file: file, leftover: None })
    }

    fn open(&self, name: &str) -> Option<File> {
        // Windows may refuse to truncate a file that is locked.
        File::options().write(true).create(true).truncate(false).open(self.0.as_ref()?.join(name)).ok()
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        self.leftover.iter().for_each(|path| drop(fs::remove_file(path)));
    }
}
