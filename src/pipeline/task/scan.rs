//! The first step: reads an asset, and keeps what planning needs to know of it.

use std::{collections::HashMap, sync::OnceLock};

use rigline_anim::{
    anatomy::is_skinned,
    check::{Finding, check_rig},
};
use rigline_base::error::Result;
use rigline_scene::UniqueNames;
use serde::{Deserialize, Serialize};

use super::{Input, LoadedAsset};
use crate::{
    asset::{self, Warning},
    pipeline::{
        Digest,
        clip_file::ClipFile,
        store::{Key, Step, Store},
        stored_rig::StoredRig,
    },
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AssetScan {
    /// The side files that it asks for, found or not.
    pub references: Vec<String>,
    pub rig: Digest,
    pub clips: Vec<OwnClip>,
    /// Its clips can be retargeted only with a reference pose from elsewhere.
    #[serde(default)]
    pub rests_in_a_pose: bool,
    /// Of the rig. Those of a clip go with its take.
    pub findings: Vec<Finding>,
    pub warnings: Vec<Warning>,
    /// Each clip's index by its name, once one is looked for.
    #[serde(skip)]
    indices: OnceLock<HashMap<String, usize>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OwnClip {
    /// Made unique, and never empty.
    pub name: String,
    /// The file gives it no name, as BVH cannot.
    pub is_unnamed: bool,
    pub motion: Digest,
}

impl AssetScan {
    /// Its index and its motion.
    pub fn find_clip(&self, name: &str) -> Option<(usize, Digest)> {
        let indices = self.indices.get_or_init(|| self.clips.iter().map(|clip| clip.name.clone()).zip(0..).collect());
        indices.get(name).map(|&index| (index, self.clips[index].motion))
    }
}

pub fn run(store: &Store, input: &Input, step: &Step) -> Result<()> {
    let LoadedAsset { scene, notes, references, side_files, .. } = input.load_with_any_side_files()?;
    let mut names = UniqueNames::default();
    let clips = scene.clips.iter().map(|clip| OwnClip {
        name: names.claim(if clip.name.is_empty() { "clip" } else { &clip.name }),
        is_unnamed: clip.name.is_empty(),
        motion: ClipFile::of(&scene, clip).motion(),
    });
    let rig = StoredRig::of(&scene).keep(store)?;
    let findings = check_rig(&scene, &notes, &input.checks);
    let is_animation = !scene.clips.is_empty() && !is_skinned(&scene);
    let rests_in_a_pose = is_animation && asset::character(&scene, &input.file).is_ok_and(|rig| rig.rests_in_a_pose());
    let scan = AssetScan {
        rests_in_a_pose,
        references,
        rig,
        clips: clips.collect(),
        findings,
        warnings: Warning::list(&notes),
        indices: OnceLock::new(),
    };
    // Only now is it known which side files belong in the key.
    store.finish(&Step { id: step.id, key: Key { side_files, ..step.key } }, &scan)
}
