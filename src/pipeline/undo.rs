//! Changes to a few files that can be taken back.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use rigline_base::{
    error::{Error, Result},
    output::write_atomic,
};

use super::Digest;

/// What some files held before they were changed, and the digest of what they were given.
#[derive(Debug, Default)]
pub struct Undo(pub(super) Vec<(Change, Option<Digest>)>);

/// A file's content. `None` is no file.
pub type Change = (PathBuf, Option<Vec<u8>>);

impl Undo {
    /// It leaves everything as it is if someone has changed one of the files since.
    pub fn undo(self) -> Result<()> {
        for ((file, _), given) in &self.0 {
            if content(file)?.as_deref().map(Digest::of_bytes) != *given {
                let cause = "someone has decided on this clip since, so nothing was taken back";
                return Err(Error::new(cause, "look at their decision").in_file(file));
            }
        }
        self.roll_back()
    }

    fn roll_back(self) -> Result<()> {
        self.0.iter().rev().try_for_each(|(before, _)| put(before))
    }

    fn make(&mut self, change: Change) -> Result<()> {
        let before = content(&change.0)?;
        put(&change)?;
        self.0.push(((change.0, before), change.1.as_deref().map(Digest::of_bytes)));
        Ok(())
    }
}

/// All of them, or none. They come in groups, so that only one group need be in memory.
pub fn apply(groups: impl IntoIterator<Item = Result<Vec<Change>>>) -> Result<Undo> {
    let mut undo = Undo::default();
    match groups.into_iter().try_for_each(|group| group?.into_iter().try_for_each(|change| undo.make(change))) {
        Ok(()) => Ok(undo),
        Err(error) => undo.roll_back().and(Err(error)),
    }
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

        let undo = apply([Ok(changes.clone())]).unwrap();
        assert_eq!(state(), (None, true));
        undo.undo().unwrap();
        assert_eq!(state(), (Some(b"approved".to_vec()), false));

        assert!(apply([Ok(changes), Ok(vec![(new.join("below a file"), Some(Vec::new()))])]).is_err());
        assert_eq!(state(), (Some(b"approved".to_vec()), false));
    }
}
