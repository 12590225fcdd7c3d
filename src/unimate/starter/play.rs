//! Spreads a phrase over the frames of a clip, and stands it on the floor.

use glam::DVec3;

use super::{Action, FRAME_RATE, Phrase};
use crate::motion::BodyPose;

/// Unless a length is asked for, a cycle repeats and an action holds its last pose until the clip is about this long.
const USUAL_SECONDS: f64 = 2.0;
/// How far a flyer or swimmer stays above the floor, in body sizes.
const CLEARANCE: f64 = 0.1;

/// The figure's points in each frame. A cycle is played a whole number of times, so that the clip loops.
pub fn frames(phrase: &Phrase, action: &Action, seconds: Option<f64>) -> impl Iterator<Item = Vec<DVec3>> {
    let turns = (seconds.unwrap_or(USUAL_SECONDS) / phrase.seconds).round().max(1.0);
    let natural = if action.is_cycle { turns * phrase.seconds } else { phrase.seconds.max(USUAL_SECONDS) };
    let last = (seconds.unwrap_or(natural) * FRAME_RATE).round();
    let action_frames = (phrase.seconds * FRAME_RATE).min(last);
    (0..=last as usize).map(move |frame| match action.is_cycle {
        true => phrase.in_cycle(frame as f64 / last * turns),
        false => phrase.in_action(frame as f64 / action_frames),
    })
}

/// Moves each pose up or down, and nothing else. A body on the ground touches it at least once and never goes under.
pub fn keep_above_floor(poses: &mut [BodyPose], action: &Action) {
    let height = |pose: &BodyPose| pose.positions.iter().map(|point| point.y).fold(f64::MAX, f64::min);
    let lowest = poses.iter().map(height).fold(f64::MAX, f64::min);
    for pose in poses {
        let lift = if action.is_airborne { (CLEARANCE - lowest).max(0.0) } else { -height(pose).min(lowest.max(0.0)) };
        pose.positions.iter_mut().for_each(|point| point.y += lift);
    }
}
