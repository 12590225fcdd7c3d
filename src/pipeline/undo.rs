//! Changes to a few files that can be taken back.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use rigline_base::{
    error::{Error, Result},
    output::write_atomic,
};

/// What some files held before they were changed.
#[derive(Debug, Default)]
pub struct Undo(Vec<Change>);

/// A file's content. `None` is no file.
pub type Change = (PathBuf, Option<Vec<u8>>);

impl Undo {
    pub fn undo(self) -> Result<()> {
        self.0.iter().rev().try_for_each(put)
    }
}

/// All of them, or none.
pub fn apply(changes: Vec<Change>) -> Result<Undo> {
    let mut undo = Undo::default();
    for change in changes {
        match content(&change.0).and_then(|before| put(&change).map(|()| before)) {
            Ok(before) => undo.0.push((change.0, before)),
            Err(error) => return undo.undo().and(Err(error)),
        }
    }
    Ok(undo)
}

pub fn content(file: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|error| Error::io("read it", file, &error)),
    }
}

fn put((file, content): &Change) -> Result<()> {
    match content {
        Some(bytes) => {
            write_atomic(file, bytes)?;
            // Unlike a take, a decision cannot be made again after a power cut.
            let synced = fs::File::options().write(true).open(file).and_then(|file| file.sync_all());
            synced.map_err(|error| Error::io("write it", file, &error))
        }
        None if file.exists() => {
            fs::remove_file(file).map_err(|error| Error::io("remove it", file, &error))?;
            // This works only on an empty folder.
            file.parent().into_iter().for_each(|folder| drop(fs::remove_dir(folder)));
            Ok(())
        }
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_are_undone_on_request_and_when_one_fails() {
        let folder = tempfile::tempdir().unwrap();
        let [old, new] = ["old", "new"].map(|name| folder.path().join(name));
        fs::write(&old, "approved").unwrap();
        let changes = vec![(new.clone(), Some(b"approved too".to_vec())), (old.clone(), None)];
        let state = || (content(&old).unwrap(), new.exists());

        let undo = apply(changes.clone()).unwrap();
        assert_eq!(state(), (None, true));
        undo.undo().unwrap();
        assert_eq!(state(), (Some(b"approved".to_vec()), false));

        assert!(apply([changes, vec![(new.join("below a file"), Some(Vec::new()))]].concat()).is_err());
        assert_eq!(state(), (Some(b"approved".to_vec()), false));
    }
}
