//! Keeps the skin above the floor. `poses` are `rate` to the second, and `floor` is a height.

use glam::{DQuat, DVec3};

use super::{BodyShape, Patch};
use crate::{
    anatomy::Anatomy,
    motion::{BodyPose, blur, envelope, rotate},
};

/// How far a trunk, a knee or a tail may press into the floor, as soft tissue does.
const GIVE: f64 = 0.005;
/// A lift is eased in and out over about twice this many seconds.
const EASE: f64 = 0.035;
/// A swing is not worth it for a place with less leverage than about this.
const LEAST_LEVER: f64 = 0.03;

/// How far the whole body must rise on each frame for what cannot give way: trunk, head, knees and stiff legs.
pub fn body_lifts(shape: &BodyShape, floor: f64, poses: &[BodyPose], rate: f64) -> Vec<f64> {
    let legs = || shape.legs().map(|leg| if leg.chain.hinge.is_some() { &leg.middle } else { &leg.end });
    let depth = |pose| legs().chain(&shape.core).map(|patch| -patch.height(pose, floor - GIVE)).fold(0.0, f64::max);
    envelope(&poses.iter().map(depth).collect::<Vec<_>>(), (EASE * rate).round() as usize)
}

/// Bends or swings each limb, and the tail, so that it lies on the floor where it would go through it.
pub fn lift_limbs(anatomy: &Anatomy, shape: &BodyShape, floor: f64, poses: &mut [BodyPose], rate: f64) {
    for limb in &shape.limbs {
        if !limb.limb.kind.is_leg() {
            let swung = if limb.chain.hinge.is_some() { &limb.middle } else { &limb.end };
            swing_up(anatomy, limb.chain.top, swung, 1.0, floor - GIVE, poses, rate);
        }
        let chain = limb.chain.held_to_its_side(anatomy, poses);
        // Skin near the wrist or ankle rises less than the joint does, so it takes a second round.
        for _ in (0..2).filter(|_| limb.chain.hinge.is_some()) {
            for pose in &mut *poses {
                let depth = -limb.end.height(pose, floor);
                if depth > 1e-6 {
                    chain.reach_floor(anatomy, pose, pose.positions[chain.end] + DVec3::Y * depth);
                }
            }
        }
    }
    // Each joint does part of what is left, so that the tail curves.
    for (index, (joint, patch)) in shape.tail.iter().enumerate() {
        let share = ((shape.tail.len() - index) as f64).sqrt().recip();
        swing_up(anatomy, *joint, patch, share, floor - GIVE, poses, rate);
    }
}

/// Rotates `joint` by `share` of what lifts `patch` out of the floor.
fn swing_up(anatomy: &Anatomy, joint: usize, patch: &Patch, share: f64, floor: f64, poses: &mut [BodyPose], rate: f64) {
    let swing = |pose: &BodyPose| {
        let (mut swing, mut swung) = (DVec3::ZERO, None::<BodyPose>);
        for _ in 0..6 {
            let now = swung.as_ref().unwrap_or(pose);
            let Some(lowest) = patch.lowest(now).filter(|lowest| lowest.y < floor - 1e-4) else { break };
            let lever = (lowest - pose.positions[joint]).cross(DVec3::Y);
            let step = lever * (floor - lowest.y) / (lever.length_squared() + LEAST_LEVER.powi(2));
            swing = (swing + step.clamp_length_max(0.3)).clamp_length_max(1.2);
            rotate(anatomy, swung.insert(pose.clone()), joint, DQuat::from_scaled_axis(swing));
        }
        swing
    };
    let swings = blur(&poses.iter().map(swing).collect::<Vec<_>>(), EASE * rate);
    for (pose, swing) in poses.iter_mut().zip(swings).filter(|(_, swing)| *swing != DVec3::ZERO) {
        rotate(anatomy, pose, joint, DQuat::from_scaled_axis(swing * share));
    }
}
