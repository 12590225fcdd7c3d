//! Locks feet, and puts a body on the ground.

use glam::DVec3;
use rigline_scene::Clip;

use super::{blur, ease, rekey::with_poses};
use crate::motion::{BodyPose, Foot, Footfalls, Playback, Stance, hold_foot, is_named_off_the_ground, leg_reach};

// In legs.
/// A longer slide is a skid or a wrong speed, which no bend of the leg can hide.
const LONGEST_SLIDE: f64 = 0.6;
/// The most that the body is lowered so that a foot reaches its place.
const MOST_CROUCH: f64 = 0.08;
/// Farther than this from the ground, a body that plants no foot is taken to fly or swim.
const ALOFT: f64 = 0.5;

/// The longest slide of any stance.
pub fn slide(playback: &Playback) -> f64 {
    playback.metres(playback.contacts.stances().map(|(_, stance)| stance.slide()).fold(0.0, f64::max))
}

/// The larger of the gap under the standing body and the depth of its deepest foot.
pub fn ground_error(playback: &Playback) -> f64 {
    let deepest = playback.heights().into_iter().fold(0.0, f64::min);
    playback.metres(playback.standing_height().max(-deepest))
}

pub fn lock(playback: &Playback) -> Clip {
    let feet = &playback.contacts.feet;
    let goals: Vec<Vec<DVec3>> = feet.iter().map(|falls| goals(playback, falls)).collect();
    let mut poses = playback.poses.clone();
    for ((frame, pose), crouch) in poses.iter_mut().enumerate().zip(crouches(playback, &goals)) {
        pose.positions.iter_mut().for_each(|place| place.y -= crouch);
        for (falls, goals) in feet.iter().zip(&goals) {
            hold_foot(playback.anatomy, &falls.foot, pose, goals[frame]);
        }
    }
    with_poses(playback, &poses)
}

pub fn ground(playback: &Playback) -> Clip {
    let height = playback.standing_height();
    let is_aloft = height.abs() > ALOFT * playback.leg_length() && playback.support() < 0.5;
    if is_aloft || is_named_off_the_ground(playback.clip) && playback.support() == 0.0 {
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

/// Where the ankle belongs on each frame. Between stances, one correction eases into the next.
fn goals(playback: &Playback, Footfalls { foot, stances }: &Footfalls) -> Vec<DVec3> {
    let mut known = vec![(0, DVec3::ZERO)];
    for stance in stances.iter().filter(|stance| stance.slide() < LONGEST_SLIDE * foot.leg_length) {
        let anchor = anchor(&playback.poses, foot, stance);
        known.extend(stance.frames().zip(stance.slip.iter().map(|&slip| anchor - slip)));
    }
    known.push((playback.poses.len() - 1, DVec3::ZERO));

    let mut goals = vec![playback.poses[0].positions[foot.ankle]];
    for (&(from, start), &(to, end)) in known.iter().zip(&known[1..]) {
        let offset = |frame: usize| start.lerp(end, ease((frame - from) as f64 / (to - from) as f64));
        goals.extend((from + 1..=to).map(|frame| playback.poses[frame].positions[foot.ankle] + offset(frame)));
    }
    goals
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

/// How far the body comes down on each frame, gently, for its planted feet to reach their goals.
fn crouches(playback: &Playback, goals: &[Vec<DVec3>]) -> Vec<f64> {
    let need = |(frame, BodyPose { positions, .. }): (usize, &BodyPose)| {
        let bent =
            playback.contacts.feet.iter().zip(goals).filter(|(f, _)| f.foot.knee.is_some() && f.is_planted(frame));
        let needs = bent.map(|(Footfalls { foot, .. }, goals)| {
            let leg = positions[foot.hip] - goals[frame];
            leg.y - (leg_reach(foot, positions).powi(2) - leg.with_y(0.0).length_squared()).max(0.0).sqrt()
        });
        needs.fold(0.0, f64::max).min(MOST_CROUCH * playback.leg_length())
    };
    let needs: Vec<f64> = playback.poses.iter().enumerate().map(need).collect();
    let margin = (0.15 * playback.clip.rate()).clamp(1.0, 150.0) as usize;
    let widened = |frame: usize| {
        let around = &needs[frame.saturating_sub(margin)..needs.len().min(frame + margin + 1)];
        let is_end = frame == 0 || frame + 1 == needs.len();
        DVec3::Y * if is_end { needs[frame] } else { around.iter().copied().fold(0.0, f64::max) }
    };
    let widened: Vec<DVec3> = (0..needs.len()).map(widened).collect();
    blur(&widened, margin as f64 / 2.0).iter().map(|crouch| crouch.y.max(0.0)).collect()
}
