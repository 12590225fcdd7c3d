//! One repository in the cache, as the Python client lays it out:
//!
//! ```text
//! models--OWNER--NAME/blobs/CHECKSUM          a file; CHECKSUM.incomplete while it is downloaded
//! models--OWNER--NAME/snapshots/COMMIT/PATH   a link to its blob
//! models--OWNER--NAME/refs/main               the commit of the main branch
//! .locks/models--OWNER--NAME/CHECKSUM.lock
//! ```

use std::{
    cmp::Reverse,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use rigline_base::{
    error::{Error, Result},
    output,
};

use super::{
    Release,
    checksum::{Checksum, is_commit},
    environment,
};

pub struct Repository {
    cache: PathBuf,
    name: String,
}

/// All the files of a release, at one commit.
pub struct Snapshot {
    pub commit: String,
    pub folder: PathBuf,
}

impl Repository {
    pub fn of(release: &Release) -> Result<Self> {
        Ok(Self { cache: environment::cache()?, name: format!("models--{}", release.repository.replace('/', "--")) })
    }

    pub fn cache(&self) -> &Path {
        &self.cache
    }

    /// The pinned snapshot, or else the main branch's, or else the newest, of those that hold every file.
    pub fn find(&self, release: &Release) -> Option<Snapshot> {
        let main = fs::read_to_string(self.path("refs/main")).ok().map(|commit| commit.trim().to_owned());
        let mut all: Vec<_> = fs::read_dir(self.path("snapshots")).ok()?.flatten().collect();
        all.sort_by_cached_key(|entry| Reverse(entry.metadata().and_then(|entry| entry.modified()).ok()));
        let all = all.into_iter().filter_map(|entry| entry.file_name().into_string().ok());
        let commits = release.revision.map(str::to_owned).into_iter().chain(main).chain(all);
        let mut snapshots = commits.filter(|commit| is_commit(commit)).map(|commit| self.snapshot(release, commit));
        snapshots.find(|snapshot| release.files.iter().all(|file| snapshot.folder.join(file.name).is_file()))
    }

    pub fn snapshot(&self, release: &Release, commit: String) -> Snapshot {
        Snapshot { folder: self.path(&format!("snapshots/{commit}/{}", release.folder)), commit }
    }

    pub fn blob(&self, checksum: &Checksum) -> PathBuf {
        self.path(&format!("blobs/{checksum}"))
    }

    pub fn set_main(&self, commit: &str) -> Result<()> {
        output::write_atomic(&self.path("refs/main"), commit.as_bytes())
    }

    /// Keeps other processes from the blob until the result is dropped. `on_wait` is called if one has it.
    pub fn lock(&self, checksum: &Checksum, on_wait: impl FnOnce()) -> Result<File> {
        let path = self.cache.join(".locks").join(&self.name).join(format!("{checksum}.lock"));
        let lock = || {
            let file = open_to_write(&path)?;
            // Some network shares have no locks. Two downloads then write the same bytes to the same places.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                on_wait();
                file.lock()?;
            }
            Ok(file)
        };
        lock().map_err(|error| Error::io("write to the model cache", &path, &error))
    }

    /// Shows a blob as `path` in a snapshot. Where there are no links, it moves there.
    pub fn link(&self, checksum: &Checksum, commit: &str, path: &str) -> Result<()> {
        let link = self.path(&format!("snapshots/{commit}/{path}"));
        let target = format!("{}blobs/{checksum}", "../".repeat(path.split('/').count() + 1));
        let place = || {
            link.parent().map_or(Ok(()), fs::create_dir_all)?;
            if link.symlink_metadata().is_ok() {
                fs::remove_file(&link)?;
            }
            // Windows may make a link on a network share, and then decline to follow it.
            let is_linked = symlink(&target, &link).is_ok() && link.is_file();
            if is_linked { Ok(()) } else { fs::rename(self.blob(checksum), &link) }
        };
        place().map_err(|error| Error::io("write to the model cache", &link, &error))
    }

    fn path(&self, inside: &str) -> PathBuf {
        let mut path = self.cache.join(&self.name);
        path.extend(inside.split_terminator('/'));
        path
    }
}

/// The checksum that a snapshot's file had when it was downloaded, which is the name of its blob.
pub fn recorded_checksum(file: &Path) -> Option<Checksum> {
    Checksum::parse(fs::read_link(file).ok()?.file_name()?.to_str()?)
}

/// Keeps what the file holds, and makes it and its folder if need be.
pub fn open_to_write(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::options().write(true).create(true).truncate(false).open(path)
}

#[cfg(unix)]
fn symlink(target: &str, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn symlink(target: &str, link: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(target.replace('/', "\\"), link)
}
