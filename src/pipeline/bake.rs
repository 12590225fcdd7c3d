//! The job that loads a clip or a take, ready to draw.

use std::{
    borrow::Cow,
    cell::RefCell,
    path::{Path, PathBuf},
};

use rigline_base::error::{Error, Result};
use rigline_scene::{Clip, Scene};
use serde::{Deserialize, Serialize};

use super::{Asset, Digest, Project, clip_file::ClipFile, index};
use crate::{
    asset::{self, LoadOptions},
    render::{BakedClip, Detail, Rigging},
    worker::{Job, any_path},
};

thread_local! {
    static LAST: RefCell<Option<RiggedAsset>> = const { RefCell::new(None) };
}

/// A worker keeps the last asset, so further baked clips of it come quickly from the same one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BakeClip {
    #[serde(with = "any_path")]
    pub file: PathBuf,
    pub load: LoadOptions,
    pub motion: Motion,
    pub detail: Detail,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Motion {
    Rest,
    /// The clip that `generate` added, or else the first, or else the rest pose.
    Main,
    /// One of the asset's own clips.
    Own(usize),
    Named(String),
    /// Its baked clip's clip has an empty name.
    Take {
        id: Digest,
        #[serde(with = "any_path")]
        file: PathBuf,
    },
}

struct RiggedAsset {
    options: Digest,
    /// Every file that it was made from.
    stamps: Vec<(PathBuf, Option<String>)>,
    scene: Scene,
    rigging: Rigging,
}

impl Motion {
    /// A take of one of the asset's slots.
    pub fn take(project: &Project, asset: &Asset, id: Digest) -> Self {
        Self::Take { id, file: asset.stored_take(project, id).file }
    }
}

impl BakeClip {
    pub fn of(asset: &Asset, motion: Motion, detail: Detail) -> Self {
        Self { file: asset.input.file.clone(), load: asset.input.load.clone(), motion, detail }
    }

    /// Calls `work` with the asset, its rigging and the clip. Only a job may call this.
    pub(super) fn with<T>(&self, work: impl FnOnce(&Scene, &Rigging, Option<&Clip>) -> T) -> Result<T> {
        let loaded = LAST.take().filter(|last| last.suits(self)).map_or_else(|| RiggedAsset::of(self), Ok)?;
        let result = self.clip(&loaded.scene).map(|clip| work(&loaded.scene, &loaded.rigging, clip.as_deref()));
        LAST.set(Some(loaded));
        result
    }

    fn clip<'a>(&self, scene: &'a Scene) -> Result<Option<Cow<'a, Clip>>> {
        let named = |name: &str| scene.clips.iter().find(|clip| clip.name == name);
        let clip = match &self.motion {
            Motion::Rest => None,
            Motion::Main => named("generated").or(scene.clips.first()),
            Motion::Own(index) => Some(scene.clips.get(*index).ok_or_else(|| no_clip(scene, &index.to_string()))?),
            Motion::Named(name) => Some(named(name).ok_or_else(|| no_clip(scene, name))?),
            Motion::Take { id, file } => return Ok(Some(Cow::Owned(ClipFile::read(file, *id)?.into_clip(scene)?))),
        };
        Ok(clip.map(Cow::Borrowed))
    }
}

impl Job for BakeClip {
    const KIND: &str = "bake";
    type Output = BakedClip;

    fn file(&self) -> &Path {
        &self.file
    }

    fn run(self, _: &dyn Fn(usize, usize)) -> Result<BakedClip> {
        self.with(|scene, rigging, clip| rigging.record(scene, clip, self.detail))
    }
}

impl RiggedAsset {
    fn of(job: &BakeClip) -> Result<Self> {
        let stamped = |file: PathBuf| (file.clone(), stamp(&file));
        // Stamped first, so that a save during the read counts as a change.
        let mut stamps = Vec::from([job.file.clone(), asset::anatomy_file(&job.file)].map(stamped));
        let (imported, sources) = asset::load_with_sources(&job.file, &job.load)?;
        stamps.extend(sources.into_iter().map(stamped));
        let rigging = Rigging::of(&imported.scene, &asset::overrides(&job.file, &imported.scene)?);
        Ok(Self { options: Digest::of(&job.load), stamps, scene: imported.scene, rigging })
    }

    fn suits(&self, job: &BakeClip) -> bool {
        self.stamps[0].0 == job.file
            && self.options == Digest::of(&job.load)
            && self.stamps.iter().all(|(file, then)| stamp(file) == *then)
    }
}

fn stamp(file: &Path) -> Option<String> {
    file.metadata().ok().as_ref().map(index::stamp)
}

fn no_clip(scene: &Scene, wanted: &str) -> Error {
    let names: Vec<String> = scene.clips.iter().take(12).map(|clip| format!("`{}`", clip.name)).collect();
    let remedy = match scene.clips.len() {
        0 => "it has none, so name none to see its rest pose".into(),
        1..=12 => format!("choose from {}", names.join(", ")),
        _ => format!("choose from {} and the others that `rigline inspect` lists", names.join(", ")),
    };
    Error::new(format!("it has no clip `{wanted}`"), remedy)
}
