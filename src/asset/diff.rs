//! Two files compared, as a job for a worker.

use std::path::{Path, PathBuf};

use rigline_base::error::Result;
use serde::{Deserialize, Serialize};

use super::{Comparison, LoadOptions, Warning, compare::compare_files, load};
use crate::worker::{Job, any_path};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Diff {
    #[serde(with = "any_path")]
    pub a: PathBuf,
    #[serde(with = "any_path")]
    pub b: PathBuf,
    pub options: LoadOptions,
}

impl Job for Diff {
    const KIND: &str = "diff";
    /// With the warnings from reading each file.
    type Output = (Comparison, [Vec<Warning>; 2]);

    fn file(&self) -> &Path {
        &self.a
    }

    fn run(self, _: &dyn Fn(usize, usize)) -> Result<Self::Output> {
        let (a, b) = (load(&self.a, &self.options)?, load(&self.b, &self.options)?);
        Ok((compare_files(&a.scene, &b.scene), [Warning::list(&a.notes), Warning::list(&b.notes)]))
    }
}
