//! Reads the assets that a model is trained or judged on.

use std::path::{Path, PathBuf};

use rigline_anim::anatomy::{Anatomy, Facing};
use rigline_base::error::{Error, Result};
use rigline_models::clips::{AssetReader, Listing};
use rigline_scene::Scene;

use crate::{
    asset::{self, Inspected, Inspection, LoadOptions},
    worker,
};

pub struct Library(pub LoadOptions);

impl AssetReader for Library {
    fn find(&self, folder: &Path) -> (Vec<PathBuf>, Vec<Error>) {
        let tree = asset::walk(folder);
        (tree.assets, tree.errors)
    }

    /// A parser may abort or run away, so workers read each file before this process does.
    fn list(&self, files: &[PathBuf]) -> Vec<Result<Listing>> {
        let job = |file: &PathBuf| Inspection { file: file.clone(), options: self.0.clone() };
        let listing = |Inspected { summary, anatomy }| Listing {
            skeleton: anatomy.map(|_| summary.skeleton.unwrap_or_default()),
            clips: summary.clips.into_iter().map(|clip| (clip.name, clip.seconds)).collect(),
        };
        let (jobs, mut listings): (Vec<Inspection>, _) = (files.iter().map(job).collect(), Vec::new());
        worker::run_all(&jobs, worker::default_count(), || (), |_, result| listings.push(result.map(listing)));
        listings
    }

    fn load(&self, file: &Path, forward: Option<Facing>) -> Result<(Scene, Anatomy)> {
        let scene = asset::load(file, &self.0)?.scene;
        let anatomy = asset::anatomy(&scene, file, forward)?;
        Ok((scene, anatomy))
    }
}
