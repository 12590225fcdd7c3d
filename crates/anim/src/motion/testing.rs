//! A body and a walk whose contacts are known, for the tests of this crate and of those that draw a clip.
#![allow(clippy::unwrap_used)]

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use rigline_scene::{Channel, Clip, Scene};

use super::{BodyPose, Foot, clip_of_poses, hold_foot};
use crate::anatomy::Anatomy;

pub const RATE: f64 = 30.0;
/// Of the walk, in body sizes a second.
pub const SPEED: f64 = 0.4;

pub fn standing(anatomy: &Anatomy) -> BodyPose {
    BodyPose::at_rest(anatomy)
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

/// The biped, and clips of it with faults planted in them.
pub struct Walker {
    pub scene: Scene,
    pub anatomy: Anatomy,
}

impl Walker {
    pub fn on(scene: Scene) -> Self {
        Self { anatomy: Anatomy::of(&scene, None).unwrap(), scene }
    }

    /// The walk at `pace`, after `change` has seen each frame.
    pub fn walk(&self, pace: f64, change: impl Fn(usize, &mut BodyPose)) -> Clip {
        let mut poses = walk(&self.anatomy, pace);
        poses.iter_mut().enumerate().for_each(|(frame, pose)| change(frame, pose));
        Clip { name: "walk_loop".into(), ..clip_of_poses(&self.scene, &self.anatomy, &poses, RATE) }
    }

    pub fn raised(&self, height: f64) -> Clip {
        self.walk(1.0, |_, pose| pose.positions.iter_mut().for_each(|place| place.y += height))
    }

    /// The left foot drifts sideways by `distance` in its second stance, and makes it up in the swing.
    pub fn sliding(&self, pace: f64, distance: f64) -> Clip {
        let foot = &Foot::all(&self.anatomy)[0];
        self.walk(pace, |frame, pose| {
            let share = ((frame as f64 - 30.0) / 18.0).min((60.0 - frame as f64) / 12.0).max(0.0);
            hold_foot(&self.anatomy, foot, pose, pose.positions[foot.ankle] + DVec3::X * distance * share);
        })
    }

    /// The walk, with a joint turned on each frame by the degrees that `by` gives about each axis.
    pub fn turned(&self, joint: &str, by: impl Fn(usize) -> DVec3) -> Clip {
        let mut clip = self.walk(1.0, |_, _| ());
        for track in clip.tracks.iter_mut().filter(|track| self.scene.nodes[track.node].name == joint) {
            let Channel::Rotation(curve) = &mut track.channel else { continue };
            for (frame, value) in curve.values.iter_mut().enumerate() {
                *value *= DQuat::from_scaled_axis(by(frame) * 1f64.to_radians());
            }
        }
        clip
    }

    pub fn popping(&self) -> Clip {
        self.turned("arm_l", |frame| DVec3::Z * if frame == 40 { 35.0 } else { 0.0 })
    }

    pub fn shaking(&self) -> Clip {
        let noise = |seed: usize| ((seed as f64 * 12.9898).sin() * 43758.5453).rem_euclid(1.0) * 6.0 - 3.0;
        let shake = |frame: usize| DVec3::from([0, 1, 2].map(|axis| noise(3 * frame + axis)));
        self.turned("chest", |frame| if (30..60).contains(&frame) { shake(frame) } else { DVec3::ZERO })
    }

    pub fn unclosed(&self) -> Clip {
        self.turned("chest", |frame| DVec3::X * 20.0 * frame as f64 / 90.0)
    }
}
