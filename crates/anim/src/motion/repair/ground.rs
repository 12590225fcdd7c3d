//! Stands a body on the ground, and keeps all of it above: by its skin if it has a mesh, and else by its joints.

use glam::DVec3;
use rigline_scene::Clip;

use super::rekey::with_poses;
use crate::motion::{
    BodyPose, Footfalls, Intent, Playback,
    collision::{BodyShape, LimbShape, body_lifts, lift_limbs},
    hold_foot, quantile,
};

/// Farther than this many legs from the ground, a body that plants no foot is taken to fly or swim.
const ALOFT: f64 = 0.5;
/// A foot that is tilted by fewer radians than this stands flat.
const FLAT: f64 = 0.15;

/// The larger of the gap under the standing body and the depth of its deepest part.
pub fn error(playback: &Playback, shape: Option<&BodyShape>) -> f64 {
    let (standing, heights) = match shape.filter(|shape| shape.stands_on_skin()) {
        Some(shape) => {
            let heights = playback.poses.iter().map(|pose| shape.height(pose, floor(playback, shape)));
            (standing_height(playback, shape), heights.collect())
        }
        None => (playback.standing_height(), playback.heights()),
    };
    playback.metres(heights.into_iter().fold(standing.max(0.0), |worst, height| worst.max(-height)))
}

pub fn ground(playback: &Playback, shape: Option<&BodyShape>) -> Clip {
    let (Playback { anatomy, clip, .. }, shape) = (playback, shape.filter(|shape| shape.stands_on_skin()));
    let height = shape.map_or_else(|| playback.standing_height(), |shape| standing_height(playback, shape));
    let is_aloft = height.abs() > ALOFT * playback.leg_length() && playback.support() < 0.5;
    if is_aloft || Intent::of(clip).airborne.holds_if(|| playback.support() == 0.0) {
        return playback.clip.clone();
    }
    let mut poses = playback.poses.clone();
    poses.iter_mut().for_each(|pose| pose.shift(DVec3::NEG_Y * height));
    match shape {
        Some(shape) => {
            let floor = floor(playback, shape);
            let lifts = body_lifts(shape, floor, &poses, clip.rate());
            poses.iter_mut().zip(lifts).for_each(|(pose, lift)| pose.shift(DVec3::Y * lift));
            lift_limbs(anatomy, shape, floor, &mut poses, clip.rate());
        }
        None => poses.iter_mut().for_each(|pose| lift_feet(playback, pose)),
    }
    with_poses(playback, &poses)
}

fn floor(playback: &Playback, shape: &BodyShape) -> f64 {
    shape.floor + playback.contacts.ground
}

/// How high the soles are where the body stands. A shoe dips as it rolls, so only one that is flat tells.
fn standing_height(playback: &Playback, shape: &BodyShape) -> f64 {
    let (Playback { anatomy, poses, .. }, floor) = (playback, floor(playback, shape));
    let flat_sole = |pose: &BodyPose| {
        let lift = |leg: &&LimbShape| pose.positions[leg.chain.end].y - anatomy.points[leg.chain.end].rest.y;
        let leg = shape.legs().min_by(|a, b| lift(a).total_cmp(&lift(b)))?;
        ((pose.turns[leg.chain.end] * DVec3::Y).y > FLAT.cos()).then(|| leg.end.height(pose, floor))
    };
    let supported = || (0..poses.len()).filter(|&frame| playback.is_supported(frame)).map(|frame| &poses[frame]);
    let (flat, height): (Vec<f64>, _) = (supported().filter_map(flat_sole).collect(), |pose| shape.height(pose, floor));
    match (flat.len(), supported().count()) {
        (_, 0) => quantile(poses.iter().map(height), 0.0),
        (0, _) => quantile(supported().map(height), 0.5),
        _ => quantile(flat, 0.5),
    }
}

fn lift_feet(playback: &Playback, pose: &mut BodyPose) {
    for Footfalls { foot, .. } in &playback.contacts.feet {
        let depth = -playback.height(foot, &pose.positions);
        if depth > 0.0 {
            hold_foot(playback.anatomy, foot, pose, pose.positions[foot.ankle] + DVec3::Y * depth);
        }
    }
}
