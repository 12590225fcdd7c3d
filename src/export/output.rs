//! The one way from a scene to a user's files.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashSet},
    mem,
    path::{Path, PathBuf},
};

use rigline_anim::anatomy::Anatomy;
use rigline_base::error::Result;
use rigline_scene::{Clip, Imported, Notes, Scene};
use serde::{Deserialize, Serialize};

use super::{
    Cost, Engine, ExportOptions,
    events::{add_event_curves, clip_list, with_footsteps},
    meshes::animation_alone,
    names::clip_paths,
    private::without_private_data,
};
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
    let mut scene = options.choose_clips(scene, (!claim.is_named).then_some(&mut notes))?;
    if (options.engine.is_some() || claim.project.is_some()) && !options.keep_prompts {
        scene = without_private_data(scene)?;
    }
    let anatomy = options.has_events().then(|| body(&scene, sources)).flatten();
    if let Some(engine) = options.engine {
        scene = engine.prepare(scene, anatomy.as_ref(), options.fps, &mut notes)?;
    }
    if let Some(anatomy) = &anatomy {
        scene = with_footsteps(scene, anatomy)?;
    }
    let (scene, costs) = options.edit(scene, &mut notes)?;

    let (space, tolerance, packs) = (options.space(), options.tolerance(), options.engine == Some(Engine::Web));
    let saving = SaveOptions { space, tolerance, sources, main_clip, claim, packs, clip_list: None };
    let saver = Saver { options, saving, anatomy };
    let files = match output.splits(&scene) {
        true => saver.save_apart(scene, path)?,
        false => vec![(path.clone(), saver.save(Cow::Owned(scene), path)?)],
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
        let mut paths = if self.splits(&scene) { clip_paths(&self.path, names) } else { Vec::new() };
        paths.extend((paths.is_empty() || self.options.has_mesh_file()).then(|| self.path.clone()));
        Ok(paths)
    }

    /// A project asks for each file by itself.
    fn splits(&self, scene: &Scene) -> bool {
        self.options.splits() && !scene.clips.is_empty() && self.claim.project.is_none()
    }
}

/// The anatomy file may name joints that have just been renamed.
fn body(scene: &Scene, sources: &[PathBuf]) -> Option<Anatomy> {
    let stated = sources.first().and_then(|source| asset::anatomy(scene, source, None).ok());
    stated.or_else(|| Anatomy::of(scene, None).ok())
}

struct Saver<'a> {
    options: &'a ExportOptions,
    saving: SaveOptions<'a>,
    /// For the clips' speeds.
    anatomy: Option<Anatomy>,
}

impl Saver<'_> {
    fn save(&self, scene: Cow<Scene>, path: &Path) -> Result<Saved> {
        let Self { options, .. } = self;
        let mut clips: Vec<&Clip> = scene.clips.iter().collect();
        if FileType::of_path(path) == Some(FileType::Bvh) {
            clips.sort_by_key(|clip| Some(&clip.name) != self.saving.main_clip.as_ref());
            clips.truncate(1);
        }
        let lists_clips = options.has_events() && !clips.is_empty();
        let clip_list = lists_clips.then(|| clip_list(&scene, self.anatomy.as_ref(), &clips));
        let saving = SaveOptions { clip_list, ..self.saving.clone() };
        let Some(engine) = options.engine.filter(|it| options.animation_only || it.splits() && !clips.is_empty())
        else {
            return asset::save(scene, path, &saving);
        };
        let mut notes = Notes::default();
        let mut raw = animation_alone(&scene, !options.animation_only, &mut notes);
        if engine.file_type() == FileType::Fbx {
            add_event_curves(&mut raw);
        }
        let mut saved = asset::save(Cow::Owned(Scene::new(raw, &mut notes)?), path, &saving)?;
        saved.notes.append(notes);
        Ok(saved)
    }

    /// A file for each clip, after one for the meshes if the engine wants that.
    fn save_apart(self, scene: Scene, output: &Path) -> Result<Vec<(PathBuf, Saved)>> {
        let claim = Claim { is_named: false, ..self.saving.claim.clone() };
        let saving = SaveOptions { claim: &claim, ..self.saving.clone() };
        let of_clips = Saver { options: self.options, saving, anatomy: self.anatomy.clone() };

        let mut raw = scene.into_raw();
        let paths = clip_paths(output, raw.clips.iter().map(|clip| clip.name.as_str()));
        let clips = mem::take(&mut raw.clips).into_iter().zip(paths).map(|(clip, path)| (Some(clip), path, &of_clips));
        let mesh = self.options.has_mesh_file().then(|| (None, output.to_owned(), &self));
        let mut parts: Vec<_> = mesh.into_iter().chain(clips).enumerate().collect();
        // A file that may be refused comes first, so that nothing has changed if it is.
        parts.sort_by_cached_key(|(_, (_, path, saver))| saver.saving.has_room_at(path));
        let (mut files, mut parts) = (BTreeMap::new(), parts.into_iter());
        while let Some((index, (clip, path, saver))) = parts.next() {
            raw.clips = clip.into_iter().collect();
            let scene = Scene::new(raw, &mut Notes::default())?;
            let blocked = parts.as_slice().iter().take_while(|(_, (_, path, saver))| !saver.saving.has_room_at(path));
            let others = blocked.map(|(_, (_, path, _))| path.as_path());
            let saved = saver.save(Cow::Borrowed(&scene), &path).map_err(|error| guard::with_others(error, others))?;
            files.insert(index, (path, saved));
            raw = scene.into_raw();
        }
        Ok(files.into_values().collect())
    }
}
