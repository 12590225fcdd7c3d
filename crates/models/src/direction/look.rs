//! Turns a head towards a point.

use glam::{DQuat, DVec3};
use rigline_anim::{
    anatomy::{Anatomy, Character, Role},
    motion::{BodyPose, fade, rotate},
};
use rigline_base::error::{Error, Result};

/// In radians from the chest. What is further round than the second is behind, and the head does not try.
const MOST_YAW: [f64; 2] = [1.6, 2.8];
const MOST_PITCH: f64 = 1.2;

pub struct Look {
    goal: DVec3,
    /// The joints that share the turn, from the chest's child to the head.
    joints: Vec<usize>,
    head: usize,
}

impl Look {
    pub fn at(character: &Character, goal: DVec3) -> Result<Self> {
        let anatomy = &character.anatomy;
        let with = |role: Role| {
            character
                .joints
                .iter()
                .filter(move |joint| joint.role == role)
                .filter_map(|joint| anatomy.point_of(joint.node))
        };
        let remedy = "give one joint the role `head` in the rig's .anatomy.yaml file";
        let head = with(Role::Head)
            .find(|&head| head > 0)
            .ok_or_else(|| Error::usage("the rig has no head to look with", remedy))?;
        let joints =
            with(Role::Neck).filter(|&neck| neck > 0 && anatomy.tree.is_under(head, neck)).chain([head]).collect();
        Ok(Self { goal, joints, head })
    }

    /// `share` is 1 for all the way.
    pub fn turn(&self, anatomy: &Anatomy, pose: &mut BodyPose, share: f64) {
        let (chest, own) = (pose.turns[anatomy.tree.parent(self.joints[0]).unwrap_or(0)], pose.turns[self.head]);
        // The neck moves the head, and so changes the way to the goal.
        for _ in 0..2 {
            let way = chest.inverse() * (self.goal - pose.positions[self.head]).normalize_or(DVec3::Z);
            let (yaw, pitch) = (way.x.atan2(way.z), way.y.clamp(-1.0, 1.0).asin().clamp(-MOST_PITCH, MOST_PITCH));
            let wanted =
                chest * DQuat::from_rotation_y(yaw.clamp(-MOST_YAW[0], MOST_YAW[0])) * DQuat::from_rotation_x(-pitch);
            let wanted = own.slerp(wanted, share * fade(yaw.abs(), MOST_YAW[0], MOST_YAW[1]));
            for (done, &joint) in self.joints.iter().enumerate() {
                let rest = wanted * pose.turns[self.head].inverse();
                rotate(anatomy, pose, joint, DQuat::IDENTITY.slerp(rest, 1.0 / (self.joints.len() - done) as f64));
            }
        }
    }

    /// In degrees.
    pub fn miss(&self, pose: &BodyPose) -> f64 {
        (pose.turns[self.head] * DVec3::Z).angle_between(self.goal - pose.positions[self.head]).to_degrees()
    }
}
