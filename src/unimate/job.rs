//! One rig from file to file with a generated clip added, as a job for a worker.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Provenance, Request, starter::Model};
use crate::{
    anatomy::{Anatomy, Facing},
    asset::{self, LoadOptions, SaveOptions, Warning},
    check::{Finding, Settings, check_clip},
    error::Result,
    worker::{Job, any_path},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Generation {
    #[serde(with = "any_path")]
    pub input: PathBuf,
    #[serde(with = "any_path")]
    pub output: PathBuf,
    pub load: LoadOptions,
    /// A model's folder, if not the embedded one.
    pub model: Option<PathBuf>,
    pub request: Request,
    pub name: String,
    pub forward: Option<Facing>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GenerationReport {
    pub clip: String,
    pub seconds: f64,
    pub provenance: Provenance,
    pub ignored_words: Vec<String>,
    /// The errors that `rigline check` finds in the new clip.
    pub findings: Vec<Finding>,
    pub warnings: Vec<Warning>,
}

impl Job for Generation {
    const KIND: &str = "generate";
    type Output = GenerationReport;

    fn file(&self) -> &Path {
        &self.input
    }

    fn run(self, _: &dyn Fn(usize, usize)) -> Result<GenerationReport> {
        self.animate().map_err(|error| error.in_file(&self.input))
    }
}

impl Generation {
    fn animate(&self) -> Result<GenerationReport> {
        let model = Model::open(self.model.as_deref())?;
        // A bad prompt is refused before a large rig is read.
        model.understand(&self.request.prompt)?;
        let (rigline_scene::Imported { mut scene, mut notes }, sources) =
            asset::load_with_sources(&self.input, &self.load)?;
        let anatomy = Anatomy::of_asset(&scene, &self.input, self.forward)?;
        notes.append(anatomy.notes(&scene));

        let mut generated = model.generate(&scene, &anatomy, &self.request)?;
        generated.clip.name.clone_from(&self.name);
        let seconds = generated.clip.duration;
        let mut findings = check_clip(&scene, Some(&anatomy), &generated.clip, &Settings::default());
        findings.retain(Finding::is_error);
        if scene.set_clip(generated.clip)? {
            notes.add("the new clip replaces one of the same name; --name keeps both", &self.name);
        }
        let options = SaveOptions { sources, main_clip: Some(self.name.clone()), ..SaveOptions::default() };
        notes.append(asset::save(&scene, &self.output, &options)?.notes);
        Ok(GenerationReport {
            clip: self.name.clone(),
            seconds,
            provenance: generated.provenance,
            ignored_words: generated.ignored,
            findings,
            warnings: Warning::list(&notes),
        })
    }
}
