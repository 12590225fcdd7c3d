//! The one way from a scene to a user's files.

use std::{
    collections::{BTreeMap, HashSet},
    mem,
    path::{Path, PathBuf},
};

use rigline_base::error::Result;
use rigline_scene::{Imported, Notes, Scene};
use serde::{Deserialize, Serialize};

use super::{Cost, ExportOptions, names::clip_paths};
use crate::{
    asset::{self, Claim, Comparison, FileType, SaveOptions, Saved, SpaceChoice, Warning},
    guard,
    worker::any_path,
};

/// Where and how an asset is to be written.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Output {
    /// Its extension names the format.
    #[serde(with = "any_path")]
    pub path: PathBuf,
    pub options: ExportOptions,
    pub claim: Claim,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ExportReport {
    pub outputs: Vec<Written>,
    pub costs: Vec<Cost>,
    /// The asset's own, and then what the export changed or could not hold.
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Written {
    pub file: String,
    pub side_files: Vec<String>,
    #[serde(rename = "proof")]
    pub verification: Option<Comparison>,
}

/// Edits, verifies and writes an asset. None of its `sources` is written over. A format that holds one clip gets
/// `main_clip`, or else the first.
pub fn export(asset: Imported, sources: &[PathBuf], main_clip: Option<&str>, output: &Output) -> Result<ExportReport> {
    let (Imported { scene, mut notes }, Output { path, options, claim }) = (asset, output);
    let main_clip = main_clip.and_then(|name| options.clip_names(&[name]).remove(0));
    let scene = options.choose_clips(scene, (!claim.is_named).then_some(&mut notes))?;
    let (scene, costs) = options.edit(scene, &mut notes)?;
    let mut saving = SaveOptions { space: options.space(), tolerance: options.tolerance(), sources, main_clip, claim };
    let files = if output.splits(&scene) {
        let claim = Claim { is_named: false, ..claim.clone() };
        saving.claim = &claim;
        save_each_clip(scene, path, &saving)?
    } else {
        vec![(path.clone(), asset::save(&scene, path, &saving)?)]
    };

    let (mut warnings, mut said) = (Warning::list(&notes), HashSet::new());
    // What every clip's file loses is said once.
    warnings
        .extend(files.iter().flat_map(|(_, saved)| Warning::list(&saved.notes)).filter(|w| said.insert(w.to_string())));
    let written = |(path, saved): (PathBuf, Saved)| Written {
        file: path.display().to_string(),
        side_files: saved.side_files.iter().map(|file| file.display().to_string()).collect(),
        verification: saved.verification,
    };
    Ok(ExportReport { outputs: files.into_iter().map(written).collect(), costs, warnings })
}

impl Output {
    /// A BVH file states no unit or axes, so it is written in those that BVH files were said to have.
    pub fn with_bvh_space(self, space: SpaceChoice) -> Self {
        let is_bvh = FileType::of_path(&self.path) == Some(FileType::Bvh);
        if is_bvh { Self { options: self.options.or_space(space), ..self } } else { self }
    }

    /// The files that [`export`] would write for this scene, but for side files.
    pub(super) fn paths(&self, scene: Scene) -> Result<Vec<PathBuf>> {
        let scene = self.options.choose_clips(scene, Some(&mut Notes::default()))?;
        let names = scene.clips.iter().map(|clip| clip.name.as_str());
        Ok(if self.splits(&scene) { clip_paths(&self.path, names) } else { vec![self.path.clone()] })
    }

    fn splits(&self, scene: &Scene) -> bool {
        self.options.split_clips && !scene.clips.is_empty()
    }
}

fn save_each_clip(scene: Scene, output: &Path, saving: &SaveOptions) -> Result<Vec<(PathBuf, Saved)>> {
    let mut raw = scene.into_raw();
    let paths = clip_paths(output, raw.clips.iter().map(|clip| clip.name.as_str()));
    let mut clips: Vec<_> = mem::take(&mut raw.clips).into_iter().zip(paths).enumerate().collect();
    // A file that may be refused comes first, so that nothing has changed if it is.
    clips.sort_by_cached_key(|(_, (_, path))| saving.has_room_at(path));
    let (mut files, mut clips) = (BTreeMap::new(), clips.into_iter());
    while let Some((index, (clip, path))) = clips.next() {
        raw.clips = vec![clip];
        let scene = Scene::new(raw, &mut Notes::default())?;
        let others =
            clips.as_slice().iter().map(|(_, (_, path))| path.as_path()).take_while(|path| !saving.has_room_at(path));
        let saved = asset::save(&scene, &path, saving).map_err(|error| guard::with_others(error, others))?;
        files.insert(index, (path, saved));
        raw = scene.into_raw();
    }
    Ok(files.into_values().collect())
}
