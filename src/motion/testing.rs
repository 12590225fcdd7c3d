//! A body and a walk whose contacts are known, for tests.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use rigline_scene::Scene;

use super::{BodyPose, Foot, hold_foot};
use crate::anatomy::{Anatomy, testing::skeleton};

pub const RATE: f64 = 30.0;
/// Of the walk, in body sizes a second.
pub const SPEED: f64 = 0.4;

pub fn biped() -> Scene {
    skeleton(&[
        ("hips", "", [0.0, 0.95, 0.0]),
        ("chest", "hips", [0.0, 1.3, 0.0]),
        ("head", "chest", [0.0, 1.7, 0.0]),
        ("arm_l", "chest", [0.2, 1.4, 0.0]),
        ("elbow_l", "arm_l", [0.45, 1.4, 0.0]),
        ("hand_l", "elbow_l", [0.7, 1.4, 0.0]),
        ("thigh_l", "hips", [0.1, 0.9, 0.0]),
        ("knee_l", "thigh_l", [0.1, 0.5, 0.0]),
        ("ankle_l", "knee_l", [0.1, 0.08, 0.0]),
        ("toe_l", "ankle_l", [0.1, 0.0, 0.15]),
    ])
}

pub fn standing(anatomy: &Anatomy) -> BodyPose {
    let positions: Vec<DVec3> = anatomy.points.iter().map(|point| point.rest).collect();
    BodyPose { turns: vec![DQuat::IDENTITY; positions.len()], positions }
}

/// Three strides of 30 frames. The left foot is down for the first 18 steps of each. The body moves at `pace` times
/// the speed that its legs call for.
pub fn walk(anatomy: &Anatomy, pace: f64) -> Vec<BodyPose> {
    let feet = Foot::all(anatomy);
    let pose = |frame: usize| {
        let (mut pose, ahead) = (standing(anatomy), DVec3::Z * pace * SPEED * frame as f64 / RATE);
        pose.positions.iter_mut().for_each(|place| *place += ahead - DVec3::Y * 0.04);
        for (index, foot) in feet.iter().enumerate() {
            let phase = ((frame + 15 * index) % 30) as f64;
            let swing = (phase - 18.0).max(0.0) / 12.0;
            let z = SPEED * (swing * swing * (3.0 - 2.0 * swing) - (phase - 9.0) / RATE);
            let goal = anatomy.points[foot.ankle].rest + ahead + DVec3::new(0.0, 0.05 * (PI * swing).sin(), z);
            hold_foot(anatomy, foot, &mut pose, goal);
        }
        pose
    };
    (0..=90).map(pose).collect()
}
