//! One asset from file to file, as a job for a worker.

use std::{
    collections::HashSet,
    mem,
    path::{Path, PathBuf},
};

use rigline_anim::check;
use rigline_base::error::Result;
use rigline_scene::{Imported, Notes, Scene, UniqueNames, portable_name};
use serde::{Deserialize, Serialize};

use super::{Cost, Edits};
use crate::{
    asset::{self, Comparison, FileType, LoadOptions, SaveOptions, SpaceChoice, Warning},
    worker::{Job, any_path},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Conversion {
    #[serde(with = "any_path")]
    pub input: PathBuf,
    #[serde(with = "any_path")]
    pub output: PathBuf,
    /// The user named a folder, not these files.
    pub is_in_tree: bool,
    pub settings: Settings,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Settings {
    pub load: LoadOptions,
    pub edits: Edits,
    /// Each clip goes to a file of its own, `hero@walk.glb`.
    pub split_clips: bool,
    pub space: SpaceChoice,
    /// `None` skips the proof and the checks.
    pub tolerance: Option<f64>,
    /// Whether files that rigline did not write and the user did not name may be replaced.
    pub overwrite: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Converted {
    pub outputs: Vec<Written>,
    pub costs: Vec<Cost>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Written {
    pub file: String,
    pub side_files: Vec<String>,
    pub proof: Option<Comparison>,
}

impl Job for Conversion {
    const KIND: &str = "convert";
    type Output = Converted;

    fn file(&self) -> &Path {
        &self.input
    }

    fn run(self, _: &dyn Fn(usize, usize)) -> Result<Converted> {
        let (Imported { scene, mut notes }, sources) = asset::load_with_sources(&self.input, &self.settings.load)?;
        let (scene, costs) = self.settings.edits.apply(scene, self.is_in_tree, &mut notes)?;
        if self.settings.tolerance.is_some() {
            let anatomy = scene.clips.first().and_then(|_| asset::anatomy(&scene, &self.input, None).ok());
            check::note_errors(&scene, anatomy.as_ref(), &scene.clips, &mut notes);
        }
        let (mut converted, mut said) =
            (Converted { costs, warnings: Warning::list(&notes), outputs: Vec::new() }, HashSet::new());
        let mut write = |scene: &Scene, path: &Path| {
            let saved = asset::save(scene, path, &self.save_options(path, &sources))?;
            // What every clip's file loses is said once.
            converted.warnings.extend(Warning::list(&saved.notes).into_iter().filter(|w| said.insert(w.to_string())));
            let side_files = saved.side_files.iter().map(|file| file.display().to_string()).collect();
            converted.outputs.push(Written { file: path.display().to_string(), side_files, proof: saved.proof });
            Ok(())
        };
        if self.settings.split_clips && !scene.clips.is_empty() {
            write_each_clip(scene, &self.output, write)?;
        } else {
            write(&scene, &self.output)?;
        }
        Ok(converted)
    }
}

impl Conversion {
    fn save_options(&self, path: &Path, sources: &[PathBuf]) -> SaveOptions {
        let Settings { load, space, tolerance, overwrite, .. } = &self.settings;
        SaveOptions {
            space: if FileType::of_path(path) == Some(FileType::Bvh) { space.or(load.bvh) } else { *space },
            tolerance: *tolerance,
            sources: sources.to_vec(),
            overwrite: *overwrite || (!self.is_in_tree && path == self.output),
            main_clip: None,
        }
    }
}

fn write_each_clip(scene: Scene, output: &Path, mut write: impl FnMut(&Scene, &Path) -> Result<()>) -> Result<()> {
    let (mut raw, mut names) = (scene.into_raw(), UniqueNames::default());
    for clip in mem::take(&mut raw.clips) {
        let label = names.claim_in_any_case(&file_name_part(&clip.name));
        let mut name = output.file_stem().unwrap_or_default().to_owned();
        name.push(format!("@{label}."));
        name.push(output.extension().unwrap_or_default());
        raw.clips = vec![clip];
        let scene = Scene::new(raw, &mut Notes::default())?;
        write(&scene, &output.with_file_name(name))?;
        raw = scene.into_raw();
    }
    Ok(())
}

/// Safe on any file system and in any shell.
pub fn file_name_part(name: &str) -> String {
    portable_name(&name.replace(|c: char| c.is_ascii() && !c.is_alphanumeric() && c != '-', "_"), "clip")
}
