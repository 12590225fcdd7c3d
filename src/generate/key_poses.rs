//! Reads the key poses of a take from their files, and moves them to its rig.

use std::{path::Path, slice};

use rigline_anim::{
    anatomy::{Anatomy, Character},
    motion::{BodyPose, poses_of_clip},
};
use rigline_base::error::{Error, Result};
use rigline_models::{KeyPose, clip_named};
use rigline_scene::{Clip, Scene};

use crate::{
    asset::{self, LoadOptions},
    retarget::{RestFiles, RetargetOptions, SourceScene},
};

/// The files are named from `folder`.
pub fn key_poses(
    keys: &[KeyPose],
    folder: &Path,
    load: &LoadOptions,
    rig: (&Scene, &Anatomy),
) -> Result<Vec<BodyPose>> {
    let pose = |key: &KeyPose| {
        let file = folder.join(&key.file);
        key_pose(key, &file, load, rig).map_err(|error| error.in_file(&file))
    };
    keys.iter().map(pose).collect()
}

fn key_pose(key: &KeyPose, file: &Path, load: &LoadOptions, (rig, anatomy): (&Scene, &Anatomy)) -> Result<BodyPose> {
    let (scene, at_rest) = (asset::load(file, load)?.scene, Clip::default());
    let clip =
        key.clip.as_ref().map_or(Ok(scene.clips.first().unwrap_or(&at_rest)), |name| clip_named(&scene, name))?;
    let times = clip.frame_times();
    let frame = usize::try_from(if key.frame < 0 { key.frame + times.len() as i64 } else { key.frame }).ok();
    let time = frame.and_then(|frame| times.get(frame)).ok_or_else(|| {
        Error::usage(
            format!("`{}` has no frame {}", clip.name, key.frame),
            format!("name one from 0 to {}", times.len().max(1) - 1),
        )
    })?;
    let target = Character::of(rig, &anatomy.overrides)?.unposed()?;
    let options = &RetargetOptions { keep_t_pose: true, ..RetargetOptions::default() };
    let source = SourceScene { scene: &scene, file, load, options };
    let moved = source.retarget(slice::from_ref(clip), &target, &mut RestFiles::default())?;
    Ok(poses_of_clip(rig, anatomy, &moved.clips[0], &[*time]).remove(0))
}
