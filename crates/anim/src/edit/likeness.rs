//! How alike two moments of motion are, wherever they happen and whichever way the body faces.

use glam::{DQuat, DVec3};

use super::placement::heading;
use crate::{anatomy::Anatomy, motion::BodyPose};

/// A difference in speed counts as the distance that it makes in this many seconds.
const SPEED_SECONDS: f64 = 0.08;
/// The ends of the longest bones stand for the body.
const MOST_POINTS: usize = 24;

/// The body's points and their velocities on one frame, as seen from its hips.
pub struct Moment(Vec<DVec3>);

impl Moment {
    /// One for each of `poses`, which are `rate` to the second.
    pub fn all(anatomy: &Anatomy, poses: &[BodyPose], rate: f64) -> Vec<Self> {
        let bone =
            |(point, parent): (usize, usize)| (point, anatomy.points[point].rest.distance(anatomy.points[parent].rest));
        let mut bones: Vec<(usize, f64)> = anatomy.tree.edges().map(bone).collect();
        bones.sort_by(|a, b| b.1.total_cmp(&a.1));
        bones.truncate(MOST_POINTS);
        let total = bones.iter().map(|bone| bone.1).sum::<f64>().max(1e-9);
        let shape = |pose: &BodyPose| {
            let (back, origin) = (DQuat::from_rotation_y(-heading(pose)), pose.positions[0].with_y(0.0));
            let place =
                |&(point, length): &(usize, f64)| back * (pose.positions[point] - origin) * (length / total).sqrt();
            bones.iter().map(place).collect::<Vec<_>>()
        };
        let (shapes, margin): (Vec<_>, _) = (poses.iter().map(shape).collect(), stride(rate));
        let moment = |frame: usize| {
            let (from, to) = (frame.saturating_sub(margin), (frame + margin).min(poses.len() - 1));
            let scale = SPEED_SECONDS * rate / (to - from).max(1) as f64;
            let velocities = shapes[from].iter().zip(&shapes[to]).map(|(from, to)| (to - from) * scale);
            Self(shapes[frame].iter().copied().chain(velocities).collect())
        };
        (0..poses.len()).map(moment).collect()
    }

    /// In body sizes.
    pub fn distance(&self, other: &Self) -> f64 {
        distance(&self.0, &other.0)
    }

    /// The same, whatever their speeds.
    pub fn pose_distance(&self, other: &Self) -> f64 {
        distance(&self.0[..self.0.len() / 2], &other.0)
    }
}

fn distance(a: &[DVec3], b: &[DVec3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.distance_squared(*b)).sum::<f64>().sqrt()
}

/// The frames in about a 30th of a second, over which noise does not pass for speed.
pub fn stride(rate: f64) -> usize {
    (rate / 30.0).round().max(1.0) as usize
}
