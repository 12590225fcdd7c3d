//! The authors' tests of whether a clip is worth training on.

use glam::DVec3;
use rigline_anim::{
    anatomy::{Tree, centre, size},
    motion::{BodyPose, quantile},
};

const FEWEST_POSES: usize = 8;
const MOST_POSES: usize = 200;
/// The spread of positions, on a skeleton of length 2, under which a clip is idle.
const IDLE: f64 = 0.02;

/// A clip without its rest poses and its still ends. There is none if it is short, idle or spliced from several.
pub fn usable(tree: &Tree, mut poses: Vec<BodyPose>) -> Option<Vec<BodyPose>> {
    let least = 0.5f64.to_radians().cos();
    poses.retain(|pose| tree.edges().any(|(joint, parent)| pose.turns[joint].dot(pose.turns[parent]).abs() < least));
    let moves = |pair: &[BodyPose]| steps(pair).any(|step| step > 1e-5);
    let (first, last) = (poses.windows(2).position(moves)?, poses.windows(2).rposition(moves)?);
    let poses: Vec<BodyPose> = poses.drain(first..last + 2).take(MOST_POSES).collect();
    (poses.len() >= FEWEST_POSES && !is_idle(&poses) && !is_spliced(&poses)).then_some(poses)
}

fn steps(pair: &[BodyPose]) -> impl Iterator<Item = f64> {
    pair[0].positions.iter().zip(&pair[1].positions).map(|(a, &b)| a.distance(b))
}

fn is_idle(poses: &[BodyPose]) -> bool {
    let spread = |path: Vec<DVec3>| {
        let middle = centre(&path);
        (path.iter().map(|point| point.distance_squared(middle)).sum::<f64>() / path.len() as f64).sqrt()
    };
    let of_joint = |joint: usize| spread(poses.iter().map(|pose| pose.positions[joint] - pose.positions[0]).collect());
    let mut spreads: Vec<f64> = (1..poses[0].positions.len()).map(of_joint).collect();
    spreads.sort_by(|a, b| b.total_cmp(a));
    spreads.truncate((spreads.len() / 4).max(2));
    spreads.iter().sum::<f64>() < IDLE * spreads.len() as f64
        && spread(poses.iter().map(|pose| pose.positions[0]).collect()) < IDLE
}

fn is_spliced(poses: &[BodyPose]) -> bool {
    let joints = poses[0].positions.len() as f64;
    let steps: Vec<f64> = poses.windows(2).map(|pair| steps(pair).sum::<f64>() / joints).collect();
    let largest = steps.iter().copied().fold(0.0, f64::max);
    largest >= 0.2 * size(poses.iter().flat_map(|pose| pose.positions.iter().copied()))
        && largest >= 8.0 * quantile(steps, 0.5)
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;
    use crate::unimate::data::Skeleton;

    #[test]
    fn only_clips_that_move_without_a_jump_are_kept() {
        let (tree, _) = Tree::below(0, &[None, Some(0), Some(1)]);
        let skeleton = Skeleton { tree: tree.clone(), offsets: vec![DVec3::ZERO, DVec3::Y, DVec3::Y] };
        let kept = |angle: fn(f64) -> f64| {
            let bent = |frame| vec![DQuat::IDENTITY, DQuat::from_rotation_x(angle(frame)), DQuat::IDENTITY];
            let poses = (0..30).map(|frame| skeleton.pose(DVec3::ZERO, bent(f64::from(frame)))).collect();
            usable(&tree, poses).map(|poses| poses.len())
        };
        assert_eq!(kept(|frame| frame * 0.05), Some(29));
        assert_eq!(kept(|frame| 1.0 + frame.clamp(10.0, 20.0) * 0.05), Some(11));
        assert_eq!(kept(|frame| 1.0 + frame * 0.001), None);
        assert_eq!(kept(|frame| 0.1 + frame * 0.01 + if frame > 15.0 { 2.0 } else { 0.0 }), None);
    }
}
