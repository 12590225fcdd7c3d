//! Keeps feet on the floor: by their soles where the target has a mesh, and else by their joints.

use glam::{DQuat, DVec3};

use super::{
    floors::{Floors, snapped},
    limbs::LimbPair,
    rig::RetargetRig,
    steps,
};
use crate::motion::{BodyPose, IkChain, envelope};

// Lengths are in legs.
/// Higher than this, a foot has nothing to do with the floor.
const ALOFT: f64 = 0.3;
/// The hips come down by at most this for a foot that cannot reach.
const MOST_CROUCH: f64 = 0.08;
/// A crouch is eased in and out over twice this many frames.
const EASE: usize = 2;
/// In body sizes. The source's sole is taken to be down when it is well within this of the floor.
const SOLE_NOISE: f64 = 0.006;
/// A foot is pulled down by this much at once, and farther only if that lasts for about so many seconds each way.
const SLIGHT_PULL: f64 = 0.06;
const LASTING: f64 = 0.07;

/// A leg of the target, and on each frame where its ankle should be and how near the floor that is, from 0 to 1.
struct Held {
    chain: IkChain,
    length: f64,
    goals: Vec<(DVec3, f64)>,
}

pub fn hold(
    rigs: [&RetargetRig; 2],
    legs: &[LimbPair],
    floors: Floors,
    played: &[BodyPose],
    poses: &mut [BodyPose],
    rate: f64,
) {
    let target = rigs[1];
    let stands = |leg: &&LimbPair| [0, 1].iter().all(|&side| rigs[side].rest(leg.chains[side].toe).y < 0.12);
    let bends = |leg: &&LimbPair| leg.chains[1].bones.len() > 1 && leg.chains[1].length(target) > 1e-6;
    let held: Vec<Held> = legs
        .iter()
        .filter(stands)
        .filter(bends)
        .map(|leg| Held::plan(rigs, leg, floors, played, poses, rate))
        .collect();

    let need = |(frame, pose)| held.iter().map(|leg| leg.crouch(frame, pose)).fold(0.0, f64::max);
    let crouches = envelope(&poses.iter().enumerate().map(need).collect::<Vec<_>>(), EASE);
    for (frame, (pose, crouch)) in poses.iter_mut().zip(crouches).enumerate() {
        target.move_body(pose, DQuat::IDENTITY, DVec3::NEG_Y * crouch);
        for Held { chain, goals, .. } in &held {
            let (goal, nearness) = goals[frame];
            chain.reach_floor(&target.anatomy, pose, goal - DVec3::Y * crouch * (1.0 - nearness));
        }
    }
}

impl Held {
    fn plan(
        rigs: [&RetargetRig; 2],
        leg: &LimbPair,
        floors: Floors,
        played: &[BodyPose],
        poses: &[BodyPose],
        rate: f64,
    ) -> Self {
        let ([source, target], [from, to]) = (rigs, &leg.chains);
        let length = to.length(target);
        // Each gives how high the source's foot is, and how far the target's must rise to match it.
        let by_soles = |played: &BodyPose, pose: &BodyPose| {
            let levels = floors.levels.filter(|_| target.shape.is_skinned)?;
            let wanted = source.shape.limb(leg.limb)?.end.lowest(played)?.y - levels[0];
            let wanted = snapped(wanted, SOLE_NOISE) * floors.scale;
            Some((wanted, wanted - (target.shape.limb(leg.limb)?.end.lowest(pose)?.y - levels[1])))
        };
        let by_joints = |played: &BodyPose, pose: &BodyPose| {
            let wanted = from.lifts(source, played).map(|lift| (lift - floors.ground) * floors.scale);
            let own = to.lifts(target, pose).map(|lift| lift - floors.raised);
            let lowest = wanted[0].min(wanted[1]);
            // No part of the foot sinks deeper than the source's.
            (lowest, (lowest - own[0].min(own[1])).max(wanted[0].min(0.0) - own[0]).max(wanted[1].min(0.0) - own[1]))
        };
        let rise = |(played, pose): (&BodyPose, &BodyPose)| {
            let (height, rise) = by_soles(played, pose).unwrap_or_else(|| by_joints(played, pose));
            let nearness = (2.0 - 2.0 * height.abs() / (ALOFT * length)).clamp(0.0, 1.0);
            (rise * nearness, nearness)
        };
        let (mut rises, nearness): (Vec<f64>, Vec<f64>) = played.iter().zip(poses).map(rise).unzip();
        drop_brief_pulls(&mut rises, SLIGHT_PULL * length, (LASTING * rate).min(60.0).round() as usize);
        let slips = steps::corrections(target, leg, floors.scale, [played, poses], |_| 1.0);
        let goal = |f: usize| (poses[f].positions[to.end] + slips[f] + DVec3::Y * rises[f], nearness[f]);
        let (top, hinge) = (to.bones[0], Some(to.bones[1]));
        let chain = IkChain { top, hinge, end: to.end, has_extremity: true, hinge_side: None, straight_side: DVec3::Z };
        Self {
            chain: IkChain { hinge_side: chain.usual_side(&target.anatomy, length, poses), ..chain },
            length,
            goals: (0..poses.len()).map(goal).collect(),
        }
    }

    /// How far the hips must come down for the foot to reach its goal.
    fn crouch(&self, frame: usize, pose: &BodyPose) -> f64 {
        let (goal, nearness) = self.goals[frame];
        let (down, range) = (pose.positions[self.chain.top] - goal, self.chain.range(&pose.positions));
        let height = (range * range - down.with_y(0.0).length_squared()).max(0.0).sqrt();
        (down.y - height).clamp(0.0, MOST_CROUCH * self.length) * nearness
    }
}

/// A big foot on a short leg brushes the floor in mid-swing, where a long leg has its foot high. To follow it down for
/// those few frames would make the knee kick. A pull is a negative rise, and `margin` is in frames.
fn drop_brief_pulls(rises: &mut [f64], slight: f64, margin: usize) {
    let deepest = rises.iter().copied().fold(0.0, f64::min);
    let limits = envelope(&rises.iter().map(|rise| rise.min(0.0) - deepest).collect::<Vec<_>>(), margin);
    for (rise, limit) in rises.iter_mut().zip(limits) {
        *rise = rise.max(limit + deepest - slight);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_foot_is_pulled_far_down_only_if_that_lasts() {
        let mut rises = [0.0; 40];
        rises[3] = 0.2;
        rises[8..11].fill(-0.2);
        rises[14] = -0.02;
        rises[20..35].fill(-0.2);
        drop_brief_pulls(&mut rises, 0.03, 2);
        for (frame, wanted) in [(3, 0.2), (9, -0.03), (14, -0.02), (27, -0.2)] {
            assert!((rises[frame] - wanted).abs() < 1e-9, "{} on frame {frame}", rises[frame]);
        }
    }
}
