//! Puts a hand on the floor where the source's is on it.

use glam::DVec3;

use super::{
    floors::{Floors, Touch},
    limbs::LimbPair,
    rig::RetargetRig,
    steps,
};
use crate::motion::BodyPose;

/// Returns for each frame, from 0 to 1, how firmly the floor holds the hand.
pub fn plant(
    [source, target]: [&RetargetRig; 2],
    arm: &LimbPair,
    floors: Floors,
    played: &[BodyPose],
    poses: &mut [BodyPose],
) -> Option<Vec<f64>> {
    let (levels, from) = (floors.levels?, source.shape.limb(arm.limb)?);
    let to = target.shape.limb(arm.limb).filter(|to| to.chain.hinge.is_some() && !to.end.is_empty())?;
    let touch = Touch::new(source, &from.end);
    let touches: Vec<(f64, f64)> = played.iter().map(|pose| touch.at(pose, levels[0])).collect();
    let slips = steps::corrections(target, arm, floors.scale, [played, poses], |frame| touches[frame].0);
    let chain = to.chain.held_to_its_side(&target.anatomy, poses);
    for ((pose, &(nearness, wanted)), slip) in poses.iter_mut().zip(&touches).zip(slips) {
        if nearness > 0.0 {
            let rise = wanted * floors.scale - to.end.height(pose, levels[1]);
            chain.reach_floor(&target.anatomy, pose, pose.positions[chain.end] + (slip + DVec3::Y * rise) * nearness);
        }
    }
    Some(played.iter().zip(touches).map(|(pose, (nearness, _))| nearness * from.chain.bearing(pose)).collect())
}
