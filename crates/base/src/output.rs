//! Files that appear whole or not at all.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::OnceLock,
};

use tempfile::TempPath;

use crate::error::{Error, Result};

static ON_TEMPORARY: OnceLock<fn(&Path)> = OnceLock::new();

/// Has `tell` hear of each temporary file, so that another process can remove it if this one dies.
pub fn on_temporary_file(tell: fn(&Path)) {
    ON_TEMPORARY.get_or_init(|| tell);
}

/// Writes `path` by rename, making its folder if need be. It replaces whatever file is there.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result<()> {
    write_together(&[(path.to_owned(), bytes)])
}

/// Writes every file under a temporary name, and only then renames them, in order.
pub fn write_together(files: &[(PathBuf, &[u8])]) -> Result<()> {
    let mut made = Made::default();
    let mut staged = Vec::new();
    for (path, bytes) in files {
        staged.push(stage(path, bytes, &mut made).map_err(|error| Error::io("write it", path, &error))?);
    }
    for (temporary, (path, _)) in staged.into_iter().zip(files) {
        let is_new = !path.exists();
        temporary.persist(path).map_err(|failure| Error::io("write it", path, &failure.error))?;
        made.files.extend(is_new.then(|| path.clone()));
    }
    made.keep();
    Ok(())
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn stage(path: &Path, bytes: &[u8], made: &mut Made) -> io::Result<TempPath> {
    match fs::metadata(path) {
        Ok(there) if there.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(there) if !there.is_file() => return Err(io::Error::other("it is a pipe or a device")),
        _ => {}
    }
    let folder = folder_of(path);
    let missing = folder.ancestors().take_while(|above| !above.as_os_str().is_empty() && !above.exists());
    made.folders.extend(missing.map(Path::to_owned));
    fs::create_dir_all(folder)?;
    // Made like any other file, as a temporary one would be readable by its owner alone.
    let create = |path: &Path| {
        fs::File::create_new(path).inspect(|_| ON_TEMPORARY.get().into_iter().for_each(|tell| tell(path)))
    };
    let mut file = tempfile::Builder::new().prefix(".rigline-").suffix(".tmp").make_in(folder, create)?;
    file.as_file_mut().write_all(bytes)?;
    Ok(file.into_temp_path())
}

/// What a write has added so far. It is taken away again unless the write ends well.
#[derive(Default)]
struct Made {
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

impl Made {
    fn keep(mut self) {
        self.files.clear();
        self.folders.clear();
    }
}

impl Drop for Made {
    fn drop(&mut self) {
        self.files.iter().for_each(|file| drop(fs::remove_file(file)));
        self.folders.sort();
        self.folders.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}
