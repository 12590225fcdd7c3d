//! Swings arms out of the body.

use rigline_scene::Clip;

use super::rekey::with_poses;
use crate::motion::{
    Playback,
    collision::{BodyShape, clear_arms},
};

/// How deep an arm gets inside the trunk or the head.
pub fn depth(playback: &Playback, shape: Option<&BodyShape>) -> f64 {
    let Some(shape) = shape else { return 0.0 };
    let overlaps =
        shape.arms().flat_map(|arm| playback.poses.iter().filter_map(|pose| shape.deepest_overlap(arm, pose)));
    playback.metres(overlaps.map(|overlap| overlap.depth).fold(0.0, f64::max))
}

pub fn clear(playback: &Playback, shape: Option<&BodyShape>) -> Clip {
    let Playback { anatomy, clip, contacts, .. } = playback;
    let Some(shape) = shape else { return playback.clip.clone() };
    let mut poses = playback.poses.clone();
    clear_arms(anatomy, shape, shape.floor + contacts.ground, &mut poses, clip.rate());
    with_poses(playback, &poses)
}
