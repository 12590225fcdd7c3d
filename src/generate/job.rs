//! One rig from file to file with a generated clip added, as a job for a worker.

use std::path::{Path, PathBuf};

use rigline_anim::check::{Finding, Settings};
use rigline_base::error::Result;
use rigline_models::{Actor, GenerateOptions, GeneratedTake, Provenance, make_takes, source as models};
use rigline_nn::device::DeviceChoice;
use rigline_scene::{Imported, Notes, Scene, UniqueNames};
use serde::{Deserialize, Serialize};

use crate::{
    asset::{self, LoadOptions},
    export::{ExportReport, Output, export},
    worker::{Job, any_path},
};

/// The name of a clip that was given none.
pub const DEFAULT_NAME: &str = "generated";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Generation {
    #[serde(with = "any_path")]
    pub input: PathBuf,
    pub output: Output,
    pub load: LoadOptions,
    /// A model's folder, if not the embedded one.
    #[serde(with = "any_path::optional")]
    pub model: Option<PathBuf>,
    pub device: DeviceChoice,
    pub options: GenerateOptions,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GenerationReport {
    /// Best first.
    pub takes: Vec<TakeReport>,
    /// What the network ran on, in words.
    pub device: String,
    pub ignored_words: Vec<String>,
    #[serde(flatten)]
    pub export: ExportReport,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TakeReport {
    pub clip: String,
    pub seconds: f64,
    pub provenance: Provenance,
    /// What `rigline check` finds in it.
    pub findings: Vec<Finding>,
}

impl Job for Generation {
    const KIND: &str = "generate";
    type Output = GenerationReport;

    fn file(&self) -> &Path {
        &self.input
    }

    fn program(&self) -> Option<PathBuf> {
        models::device(self.model.as_deref(), self.device).companion()
    }

    fn run(self, progress: &dyn Fn(usize, usize)) -> Result<GenerationReport> {
        self.animate(progress).map_err(|error| error.in_file(&self.input))
    }
}

impl Generation {
    fn animate(&self, progress: &dyn Fn(usize, usize)) -> Result<GenerationReport> {
        let model = models::open(self.model.as_deref(), self.device)?;
        // A bad prompt is refused before a large rig is read.
        let ignored_words = model.understand(&self.options.prompt)?;
        let (Imported { mut scene, mut notes }, sources) = asset::load_with_sources(&self.input, &self.load)?;
        let anatomy = asset::anatomy(&scene, &self.input, self.options.forward)?;

        let first_name = self.options.name.clone().unwrap_or_default();
        let key_poses = &super::key_poses(&self.options.pose, Path::new(""), &self.load, (&scene, &anatomy))?;
        let actor = Actor { scene: &scene, anatomy: &anatomy, checks: &Settings::default(), key_poses };
        let seeds: Vec<u64> =
            (0..self.options.take_count() as u64).map(|number| self.options.seed.wrapping_add(number)).collect();
        let mut made = make_takes(&*model, actor, &self.options, &seeds, &first_name, progress)?;
        made.sort_by(|a, b| a.penalty.total_cmp(&b.penalty));
        let mut takes = Vec::new();
        for GeneratedTake { mut clip, provenance, mut findings, notes: its_notes, .. } in made {
            let name =
                if takes.is_empty() { first_name.clone() } else { format!("{}_{}", first_name, takes.len() + 1) };
            findings.iter_mut().for_each(|finding| finding.clip = Some(name.clone()));
            notes.append(its_notes);
            clip.name.clone_from(&name);
            let seconds = clip.duration;
            if name == DEFAULT_NAME || name != first_name {
                scene = with_name_free(scene, &name, &mut notes)?;
            }
            if scene.set_clip(clip)? {
                notes.add("the new clip replaces one of the same name; another --name keeps both", &name);
            }
            takes.push(TakeReport { clip: name, seconds, provenance, findings });
        }
        let export = export(Imported { scene, notes }, &sources, Some(&first_name), &self.output)?;
        Ok(GenerationReport { takes, device: model.device_name(), ignored_words, export })
    }
}

/// Renames the asset's clip of this name, if it has one. Only a name that the user chose may cost the asset a clip.
fn with_name_free(scene: Scene, name: &str, notes: &mut Notes) -> Result<Scene> {
    let Some(namesake) = scene.clips.iter().position(|clip| clip.name == name) else { return Ok(scene) };
    let (mut raw, mut names) = (scene.into_raw(), UniqueNames::default());
    raw.clips.iter().for_each(|clip| drop(names.claim(&clip.name)));
    let new_name = names.claim(&format!("{name}_earlier"));
    notes.add(format!("its own clip `{name}` is kept as `{new_name}`, since the new clip has that name"), "");
    raw.clips[namesake].name = new_name;
    Ok(Scene::new(raw, notes)?)
}
