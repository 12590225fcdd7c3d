//! Keeps arms out of the trunk, the head and the thighs.
//!
//! An arm swings from the shoulder as a whole, so it keeps the bend that the animator gave it.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};

use super::{BodyShape, LimbShape};
use crate::{
    anatomy::{Anatomy, Limb},
    motion::{BodyPose, blur, fade, rotate},
};

/// In radians. An arm that needs more has no place outside the body that still looks like its pose.
const MOST_SWING: f64 = 1.0;
/// Steps that each pose is given to get out.
const STEPS: usize = 8;
/// The swing is found and then blurred once for each of these, in seconds. The second puts back what the first lost.
const BLURS: [f64; 2] = [0.07, 0.035];
/// A swing is not worth it for a place with less leverage than about this.
const LEAST_LEVER: f64 = 0.04;

/// `poses` are `rate` to the second. `hold` says for an arm and a frame, from 0 to 1, how firmly the hand must stay
/// where it is, so that only the elbow may swivel.
pub fn keep_arms_out(
    anatomy: &Anatomy,
    shape: &BodyShape,
    poses: &mut [BodyPose],
    rate: f64,
    hold: impl Fn(Limb, usize) -> f64,
) {
    for arm in shape.arms().filter(|_| shape.is_skinned) {
        let girdle = anatomy.tree.parent(arm.chain.top).unwrap_or(0);
        // As the shoulder sees them, so that a body that spins does not smear them.
        let mut swings = vec![DVec3::ZERO; poses.len()];
        for seconds in BLURS {
            for (frame, (pose, swing)) in poses.iter().zip(&mut swings).enumerate() {
                let solver = Solver { anatomy, shape, arm, hold: hold(arm.limb, frame) };
                *swing = pose.turns[girdle].conjugate() * solver.solve(pose, pose.turns[girdle] * *swing);
            }
            swings = blur(&swings, seconds * rate);
        }
        for (frame, (pose, swing)) in poses.iter_mut().zip(swings).enumerate() {
            Solver { anatomy, shape, arm, hold: hold(arm.limb, frame) }.apply(pose, pose.turns[girdle] * swing);
        }
    }
}

/// The same for poses whose only known contact is the floor: a hand that is on it stays there.
pub fn clear_arms(anatomy: &Anatomy, shape: &BodyShape, floor: f64, poses: &mut [BodyPose], rate: f64) {
    let on_floor =
        |arm: &LimbShape| poses.iter().map(|pose| fade(arm.end.height(pose, floor).abs(), 0.02, 0.07)).collect();
    let holds: BTreeMap<Limb, Vec<f64>> = shape.arms().map(|arm| (arm.limb, on_floor(arm))).collect();
    keep_arms_out(anatomy, shape, poses, rate, |arm, frame| holds[&arm][frame]);
}

/// One arm on one frame. A swing is an axis times radians.
struct Solver<'a> {
    anatomy: &'a Anatomy,
    shape: &'a BodyShape,
    arm: &'a LimbShape,
    hold: f64,
}

impl Solver<'_> {
    /// Adds to `swing` until the arm is out.
    fn solve(&self, pose: &BodyPose, mut swing: DVec3) -> DVec3 {
        let shoulder = pose.positions[self.arm.chain.top];
        for _ in 0..STEPS {
            let mut swung = pose.clone();
            self.apply(&mut swung, swing);
            let (mut sum, mut total) = (DVec3::ZERO, 0.0);
            for overlap in self.shape.overlaps(self.arm, &swung) {
                let depth = overlap.depth * if overlap.is_end { 1.0 - self.hold } else { 1.0 };
                let lever = self.allowed(pose, (overlap.place - shoulder).cross(overlap.way_out));
                sum += lever * depth / (lever.length_squared() + LEAST_LEVER.powi(2)) * depth;
                total += depth;
            }
            if total < 1e-3 {
                break;
            }
            swing = (swing + (sum / total).clamp_length_max(0.3)).clamp_length_max(MOST_SWING);
        }
        swing
    }

    /// What is left of a swing when the hand is held.
    fn allowed(&self, pose: &BodyPose, swing: DVec3) -> DVec3 {
        let line = (pose.positions[self.arm.chain.end] - pose.positions[self.arm.chain.top]).normalize_or_zero();
        swing.lerp(swing.project_onto_normalized(line), self.hold)
    }

    fn apply(&self, pose: &mut BodyPose, swing: DVec3) {
        if swing != DVec3::ZERO {
            let swing = self.allowed(pose, swing);
            rotate(self.anatomy, pose, self.arm.chain.top, DQuat::from_scaled_axis(swing));
            self.arm.chain.rotate_extremity(self.anatomy, pose, DQuat::from_scaled_axis(-swing * self.hold));
        }
    }
}
