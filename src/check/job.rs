//! Checks one file, as a job for a worker.

use std::path::{Path, PathBuf};

use rigline_anim::check::{Finding, Settings, check_scene};
use rigline_base::error::Result;
use serde::{Deserialize, Serialize};

use crate::{
    asset::{self, LoadOptions},
    worker::{Job, any_path},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Check {
    #[serde(with = "any_path")]
    pub file: PathBuf,
    pub load: LoadOptions,
    pub settings: Settings,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Checked {
    pub clips: usize,
    pub findings: Vec<Finding>,
}

impl Job for Check {
    const KIND: &str = "check";
    type Output = Checked;

    fn file(&self) -> &Path {
        &self.file
    }

    fn run(self, _: &dyn Fn(usize, usize)) -> Result<Checked> {
        let rigline_scene::Imported { scene, notes } = asset::load(&self.file, &self.load)?;
        let findings = check_scene(&scene, &asset::overrides(&self.file, &scene)?, &notes, &self.settings);
        Ok(Checked { clips: scene.clips.len(), findings })
    }
}
