//! Retargeting and renaming from file to file, as jobs for a worker.

mod job;
mod rename;

use std::path::Path;

pub use job::{Moved, Retargeting, RetargetingReport, Source};
pub use rename::{Renaming, RenamingReport};
use rigline_anim::{anatomy::Character, retarget::JointMap};
use rigline_base::{error::Result, yaml};

pub fn read_map(path: &Path, source: &Character, target: &Character) -> Result<JointMap> {
    JointMap::parse(&yaml::read(path)?, source, target).map_err(|error| error.in_file(path))
}
