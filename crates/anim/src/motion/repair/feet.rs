//! Locks feet, and puts a body on the ground.

use glam::DVec3;
use rigline_scene::Clip;

use super::rekey::with_poses;
use crate::motion::{
    BodyPose, Foot, Footfalls, Intent, Playback, Stance, hold_foot, leg_reach, lock_feet, usual_knee_side,
};

/// Farther than this many legs from the ground, a body that plants no foot is taken to fly or swim.
const ALOFT: f64 = 0.5;

/// The longest slide of any stance.
pub fn slide(playback: &Playback) -> f64 {
    playback.metres(playback.contacts.longest_slide())
}

/// The larger of the gap under the standing body and the depth of its deepest foot.
pub fn ground_error(playback: &Playback) -> f64 {
    let deepest = playback.heights().into_iter().fold(0.0, f64::min);
    playback.metres(playback.standing_height().max(-deepest))
}

pub fn lock(playback: &Playback) -> Clip {
    let Playback { anatomy, poses, contacts, clip, .. } = playback;
    let sided = |falls: &Footfalls| {
        let foot = Foot { knee_side: usual_knee_side(anatomy, &falls.foot, poses), ..falls.foot.clone() };
        Footfalls { foot, stances: falls.stances.clone() }
    };
    let feet: Vec<Footfalls> = contacts.feet.iter().map(sided).collect();
    with_poses(playback, &lock_feet(anatomy, &feet, poses, clip.rate(), |foot, stance| anchor(poses, foot, stance)))
}

pub fn ground(playback: &Playback) -> Clip {
    let height = playback.standing_height();
    let is_aloft = height.abs() > ALOFT * playback.leg_length() && playback.support() < 0.5;
    if is_aloft || Intent::of(playback.clip).airborne.holds_if(|| playback.support() == 0.0) {
        return playback.clip.clone();
    }
    let mut poses = playback.poses.clone();
    for pose in &mut poses {
        pose.positions.iter_mut().for_each(|place| place.y -= height);
        for Footfalls { foot, .. } in &playback.contacts.feet {
            let depth = -playback.height(foot, &pose.positions);
            if depth > 0.0 {
                hold_foot(playback.anatomy, foot, pose, pose.positions[foot.ankle] + DVec3::Y * depth);
            }
        }
    }
    with_poses(playback, &poses)
}

/// The place along its slip where a foot is held: the one that the leg reaches best. The first and last poses stay as
/// they are where they can, since other clips join there.
fn anchor(poses: &[BodyPose], foot: &Foot, stance: &Stance) -> DVec3 {
    let [start, middle, end] = [0, stance.slip.len() / 2, stance.slip.len() - 1].map(|index| stance.slip[index]);
    let strain = |&anchor: &DVec3| {
        let on = |(frame, slip): (usize, &DVec3)| {
            let positions = &poses[frame].positions;
            (positions[foot.ankle] + anchor - *slip).distance(positions[foot.hip]) - leg_reach(foot, positions)
        };
        stance.frames().zip(&stance.slip).map(on).fold(-0.02 * foot.leg_length, f64::max)
    };
    match (stance.first, stance.last() + 1 == poses.len()) {
        (0, _) => start,
        (_, true) => end,
        _ => [middle, start, end].into_iter().min_by(|a, b| strain(a).total_cmp(&strain(b))).unwrap_or(middle),
    }
}
