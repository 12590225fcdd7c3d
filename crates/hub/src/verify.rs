//! Checks a release in the cache against its checksums, without the hub.

use std::path::PathBuf;

use rigline_base::error::{Error, Result};

use super::{
    Progress, Release,
    cache::{self, Snapshot},
    catalogue::File,
    checksum::Checksum,
};

/// What to do about a file whose checksum is not the catalogue's, at another revision than the pinned one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pins {
    Enforce,
    Warn,
}

/// A release whose files are whole.
pub struct Checked {
    pub folder: PathBuf,
    pub commit: String,
    pub warnings: Vec<String>,
}

impl Checked {
    pub(super) fn new(snapshot: &Snapshot) -> Self {
        Self { folder: snapshot.folder.clone(), commit: snapshot.commit.clone(), warnings: Vec::new() }
    }

    /// `file` is not the one in the catalogue. Its authors may have changed it, but not at the pinned revision.
    pub(super) fn differs(&mut self, release: &Release, file: &File, pins: Pins) -> Result<()> {
        if release.revision == Some(&self.commit) {
            let cause = format!("its checksum is not the published one of revision {}", self.commit);
            return Err(Error::new(cause, "check the hub or mirror that it comes from"));
        }
        if pins == Pins::Enforce {
            let cause = format!("at revision {} its checksum is not the one that rigline was written for", self.commit);
            return Err(Error::new(
                cause,
                "pull from a hub or mirror that has that one, or trust this file with --unpinned",
            ));
        }
        self.warnings.push(format!("{} is not the version that rigline was written for", file.name));
        Ok(())
    }
}

pub fn verify(release: &Release, pins: Pins, progress: &dyn Fn(Progress)) -> Result<Checked> {
    let snapshot = super::find(release)?;
    let mut checked = Checked::new(&snapshot);
    for file in release.files {
        let path = snapshot.folder.join(file.name);
        let has = |checksum: &Checksum| {
            checksum.matches(&path, &|done, bytes| progress(Progress::Checking { file: file.name, done, bytes }))
        };
        let (known, recorded) = (file.checksum.and_then(Checksum::parse), cache::recorded_checksum(&path));
        if known.as_ref().map(has).transpose()? == Some(true) {
            continue;
        }
        let is_damaged = match &recorded {
            Some(checksum) => recorded == known || !has(checksum)?,
            None => known.is_some() && release.revision == Some(&snapshot.commit),
        };
        if is_damaged {
            let remedy = format!("run `rigline model pull {}`, which replaces it", release.name);
            return Err(Error::new("the file is damaged: its checksum is wrong", remedy).in_file(&path));
        }
        if known.is_some() {
            checked.differs(release, file, pins).map_err(|error| error.in_file(&path))?;
        } else if recorded.is_none() {
            checked.warnings.push(format!("{} was not checked, as this cache keeps no checksum of it", file.name));
        }
    }
    Ok(checked)
}
