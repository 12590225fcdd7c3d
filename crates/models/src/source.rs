//! Finds and opens the model that a user names: the embedded one, a release in the cache, or a folder.

use std::path::{Path, PathBuf};

use rigline_base::error::{Error, Result};
use rigline_hub::RELEASES;
use rigline_nn::device::DeviceChoice;

use crate::{
    MotionModel,
    starter::{Starter, is_version_1},
    unimate::UniMate,
    version1::Version1,
};

/// The name of the embedded model.
pub const EMBEDDED: &str = "starter";

/// The model in `folder`, or else the embedded one.
pub fn open(folder: Option<&Path>, device: DeviceChoice) -> Result<Box<dyn MotionModel>> {
    Ok(match folder.map(locate).transpose()? {
        Some(folder) if UniMate::is_in(&folder) => Box::new(UniMate::open(&folder, device)?),
        Some(folder) if is_version_1(&folder) => Box::new(Version1::open(&folder, device)?),
        folder => Box::new(Starter::open(folder.as_deref(), device)?),
    })
}

/// What the model in `folder` makes of a choice of device, without opening it.
pub fn device(folder: Option<&Path>, choice: DeviceChoice) -> DeviceChoice {
    let is_large = folder.and_then(|folder| locate(folder).ok()).is_some_and(|folder| UniMate::is_in(&folder));
    if is_large { choice } else { choice.for_small_network() }
}

/// `None` if `name` means the embedded model.
pub fn folder(name: &Path) -> Option<&Path> {
    Some(name).filter(|name| name.as_os_str() != EMBEDDED)
}

/// Whether `name` is that of a released model, and not a path.
pub fn is_release(name: &Path) -> bool {
    RELEASES.iter().any(|release| release.makes_motion() && name.as_os_str() == release.name)
}

/// The folder that a user means by `name`.
pub fn locate(name: &Path) -> Result<PathBuf> {
    if is_release(name) {
        return rigline_hub::locate(&name.to_string_lossy());
    }
    let remedy = "name a model's folder, or a model that `rigline model list` shows";
    name.is_dir().then(|| name.to_owned()).ok_or_else(|| Error::usage("there is no such model", remedy).in_file(name))
}
