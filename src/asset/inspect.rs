//! Describes one asset, as a job for a worker.

use std::path::{Path, PathBuf};

use rigline_anim::anatomy::{Character, Findings};
use rigline_base::error::Result;
use serde::{Deserialize, Serialize};

use super::{LoadOptions, Summary, Warning, load, overrides};
use crate::worker::{Job, any_path};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Inspection {
    #[serde(with = "any_path")]
    pub file: PathBuf,
    pub options: LoadOptions,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Inspected {
    #[serde(flatten)]
    pub summary: Summary,
    /// `None` for an asset with no body.
    pub anatomy: Option<Findings>,
}

impl Job for Inspection {
    const KIND: &str = "inspect";
    type Output = Inspected;

    fn file(&self) -> &Path {
        &self.file
    }

    fn run(self, _: &dyn Fn(usize, usize)) -> Result<Inspected> {
        let imported = load(&self.file, &self.options)?;
        let character =
            Character::of(&imported.scene, &overrides(&self.file, &imported.scene)?).and_then(Character::unposed);
        let summary = Summary::new(&imported.scene, Warning::list(&imported.notes));
        Ok(Inspected { summary, anatomy: character.ok().as_ref().map(Findings::of) })
    }
}
