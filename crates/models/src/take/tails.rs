//! Lays a tail on the floor, so that the body neither stands on it nor is lifted by it.

use glam::DVec3;
use rigline_anim::{
    anatomy::{Anatomy, Character, Role, lowest},
    motion::{BodyPose, fade, rotate, swing},
};

/// In body sizes: how high the joints of a tail lie. A tail that is higher than the other two bears nothing.
const THICKNESS: f64 = 0.03;
const BEARING: [f64; 2] = [0.04, 0.15];

pub struct Tail {
    /// Each point of it that a joint of it moves, and that joint. Parents come first.
    bones: Vec<(usize, usize)>,
}

impl Tail {
    /// A body with no legs lies on its tail, and has none here.
    pub fn of(character: &Character) -> Self {
        let anatomy = &character.anatomy;
        let joints = character.joints.iter().filter(|joint| joint.role == Role::Tail && !anatomy.legs.is_empty());
        let joints: Vec<usize> = joints.filter_map(|joint| anatomy.point_of(joint.node)).collect();
        let carries_a_leg = |joint: usize| anatomy.legs.iter().any(|leg| anatomy.tree.is_under(leg.hip, joint));
        Self {
            bones: anatomy
                .tree
                .edges()
                .filter(|(_, parent)| joints.contains(parent) && !carries_a_leg(*parent))
                .collect(),
        }
    }

    pub fn lay(&self, anatomy: &Anatomy, pose: &mut BodyPose) {
        let mut body = pose.positions.clone();
        self.bones.iter().for_each(|&(point, _)| body[point].y = f64::MAX);
        let low = lowest(&pose.positions);
        pose.shift(DVec3::NEG_Y * (lowest(&body) - low.max(0.0)).max(0.0) * fade(low, BEARING[0], BEARING[1]));
        for &(point, joint) in &self.bones {
            let bone = pose.positions[point] - pose.positions[joint];
            let rise = (THICKNESS.min(anatomy.points[point].rest.y) - pose.positions[joint].y).min(bone.length());
            if bone.y < rise {
                // A tail that hangs straight down has no side of its own to give way to.
                let back = (pose.turns[0] * DVec3::new(0.0, -1.0, -1.0)).with_y(0.0) * 0.3 * (rise - bone.y);
                let out = (bone.with_y(0.0) + back).normalize_or_zero()
                    * (bone.length_squared() - rise * rise).max(0.0).sqrt();
                rotate(anatomy, pose, joint, swing(bone, out.with_y(rise)));
            }
        }
    }
}
