//! Takes the pops out of what IK does to knees and elbows.
//!
//! A limb that is nearly straight bends a long way for a small change of length. So there the added bend can be
//! smoothed over time, and the hand or foot hardly moves.

use glam::DVec3;

use crate::{
    anatomy::Anatomy,
    motion::{BodyPose, IkChain, blur},
};

/// The blur's deviation, in seconds.
const SMOOTHING: f64 = 0.04;
/// The most that a hand or foot is moved, in lengths of its limb.
const MOST_MISS: f64 = 0.015;

/// How far a knee or an elbow is bent on each frame, in radians.
pub struct Bends {
    chain: IkChain,
    radians: Vec<f64>,
}

impl Bends {
    pub fn of(chain: IkChain, poses: &[BodyPose]) -> Self {
        let bend = |pose| bones(&chain, pose).map(|[upper, lower]| upper.angle_between(lower));
        Self { chain, radians: poses.iter().map(|pose| bend(pose).unwrap_or(0.0)).collect() }
    }

    /// Smooths what has been added to these bends in `poses`, which are `rate` to the second.
    pub fn smooth_changes(&self, anatomy: &Anatomy, poses: &mut [BodyPose], rate: f64) {
        let (chain, now) = (&self.chain, Self::of(self.chain, poses));
        let added: Vec<DVec3> =
            now.radians.iter().zip(&self.radians).map(|(now, then)| DVec3::X * (now - then)).collect();
        for ((pose, then), added) in poses.iter_mut().zip(&self.radians).zip(blur(&added, SMOOTHING * rate)) {
            let Some([upper, lower]) = bones(chain, pose) else { continue };
            let (line, [a, b]) = (upper + lower, [upper, lower].map(DVec3::length));
            let wanted = (a * a + b * b + 2.0 * a * b * (then + added.x).max(0.0).cos()).max(0.0).sqrt();
            let change = (wanted - line.length()).clamp(-MOST_MISS * (a + b), MOST_MISS * (a + b));
            if change.abs() > 1e-7 {
                chain.reach(anatomy, pose, pose.positions[chain.end] + line.normalize_or_zero() * change);
            }
        }
    }
}

fn bones(chain: &IkChain, pose: &BodyPose) -> Option<[DVec3; 2]> {
    let [top, hinge, end] = [chain.top, chain.hinge?, chain.end].map(|point| pose.positions[point]);
    Some([hinge - top, end - hinge]).filter(|bones| bones.iter().all(|bone| bone.length() > 1e-9))
}
