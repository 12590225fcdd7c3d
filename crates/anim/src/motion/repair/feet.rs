//! Locks planted feet.

use glam::DVec3;
use rigline_scene::Clip;

use super::rekey::with_poses;
use crate::motion::{BodyPose, Foot, Footfalls, Playback, Stance, leg_reach, lock_feet, usual_knee_side};

/// The longest slide of any stance.
pub fn slide(playback: &Playback) -> f64 {
    playback.metres(playback.contacts.longest_slide())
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
