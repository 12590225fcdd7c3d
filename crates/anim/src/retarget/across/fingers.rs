//! Fingers that nothing in the source moves. They are modelled straight for skinning, and no hand hangs like that.

use glam::{DQuat, DVec3};

use super::{
    floors::Touch,
    rig::{RetargetRig, Rigs},
};
use crate::{
    anatomy::{Finger, Limb, LimbKind, Role, Segment, Side},
    motion::{BodyPose, rotate},
};

/// How far each joint of a relaxed index finger bends, in radians.
const BENDS: [f64; 3] = [0.25, 0.4, 0.25];
/// Each further finger bends by this share more.
const CASCADE: f64 = 0.15;

pub struct RelaxedHand {
    arm: Limb,
    hand: usize,
    /// The line of the knuckles at rest, about which fingers curl.
    axis: DVec3,
    /// Points of the target, each with the bend that it lacks.
    bends: Vec<(usize, f64)>,
}

impl RelaxedHand {
    /// `None` if the source or the map poses any of its fingers, or if too few of them show where the palm is.
    pub fn of(rigs: &Rigs, side: Side) -> Option<Self> {
        let (target, tree) = (rigs.both[1], &rigs.both[1].anatomy.tree);
        let arm = Limb { kind: LimbKind::Arm, side };
        let [_, hand] = rigs.pair(Role::Limb(arm, Segment::Extremity))?;
        let joint = |finger, number| rigs.points(Role::Finger(side, finger, number))[1].first().copied();
        let is_below = |point: usize| point != hand && tree.is_under(point, hand);
        let has_offset = rigs.map.offsets.keys().filter_map(|&node| target.point(node)).any(is_below);
        let fingers = &Finger::ALL[1..];
        if has_offset || fingers.iter().any(|&finger| rigs.pair(Role::Finger(side, finger, 1)).is_some()) {
            return None;
        }
        let knuckles: Vec<DVec3> = fingers.iter().filter_map(|&finger| Some(target.rest(joint(finger, 1)?))).collect();
        let axis = ((*knuckles.last()? - knuckles[0]) * side.sign()).try_normalize()?;

        let mut bends = Vec::new();
        for (rank, &finger) in fingers.iter().enumerate() {
            let (mut above, mut resting) = (hand, 0.0);
            for (point, bend) in (1..=3).map_while(|number| joint(finger, number)).zip(BENDS) {
                // With no joint after it, the last bone is taken to be as bent as the one before.
                if let Some(end) = target.bone_end(point) {
                    let [from, to] = [[above, point], [point, end]].map(|[a, b]| target.rest(b) - target.rest(a));
                    resting = from.cross(to).dot(axis).atan2(from.dot(to)).max(0.0);
                }
                bends.push((point, (bend * (1.0 + CASCADE * rank as f64) - resting).max(0.0)));
                above = point;
            }
        }
        Some(Self { arm, hand, axis, bends })
    }

    /// The hand opens again as the source's comes down on its `floor`.
    pub fn curl(&self, rigs: [&RetargetRig; 2], floor: Option<f64>, played: &[BodyPose], poses: &mut [BodyPose]) {
        let touch = rigs[0].shape.limb(self.arm).map(|arm| Touch::new(rigs[0], &arm.end)).zip(floor);
        for (played, pose) in played.iter().zip(poses) {
            let share = 1.0 - touch.as_ref().map_or(0.0, |(touch, floor)| touch.at(played, *floor).0);
            for &(point, bend) in &self.bends {
                let curl = DQuat::from_axis_angle(pose.turns[self.hand] * self.axis, bend * share);
                rotate(&rigs[1].anatomy, pose, point, curl);
            }
        }
    }
}
