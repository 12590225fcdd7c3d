//! One asset from file to file, as a job for a worker.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{LoadOptions, SaveOptions, Warning, load, save};
use crate::{
    error::Result,
    worker::{Job, any_path},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Conversion {
    #[serde(with = "any_path")]
    pub input: PathBuf,
    #[serde(with = "any_path")]
    pub output: PathBuf,
}

impl Job for Conversion {
    const KIND: &str = "convert";
    type Output = Vec<Warning>;

    fn file(&self) -> &Path {
        &self.input
    }

    fn run(self, _: &dyn Fn(usize, usize)) -> Result<Vec<Warning>> {
        let mut imported = load(&self.input, &LoadOptions::default())?;
        let options = SaveOptions { sources: vec![self.input], ..SaveOptions::default() };
        imported.notes.append(save(&imported.scene, &self.output, &options)?.notes);
        Ok(Warning::list(&imported.notes))
    }
}
