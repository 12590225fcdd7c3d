//! The proxy skeleton: any body as a root and a few limbs of four bones each.
//!
//! It has Y up from the floor, Z forward and X to its left, and the longest side of its bounding box is 1.

mod binding;
mod chains;
mod describe;

use std::ops::Range;

pub use binding::Binding;
pub use describe::{Description, LIMB_FEATURES, RELATIONS};
use glam::{Quat, Vec2, Vec3};

/// Of each limb.
pub const BONES: usize = 4;

/// A skeleton in its *reference pose*: the rig's rest pose, but that a person's arms hang.
#[derive(Debug, Clone)]
pub struct Proxy {
    pub root: Vec3,
    /// The first stands for the root and has no length. Each limb's follow, and each bone ends in a point.
    pub bones: Vec<Bone>,
    /// The trunk is the first.
    pub limbs: Vec<Limb>,
    /// It stands upright on two legs, and has two arms.
    pub is_person: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Bone {
    pub parent: usize,
    pub direction: Vec3,
    pub length: f32,
}

#[derive(Debug, Clone, Copy)]
pub struct Limb {
    pub kind: Kind,
    /// 1 on the left, -1 on the right and 0 in the middle.
    pub side: i8,
    /// Its place among those of its kind and side, from the rear.
    pub rank: usize,
    /// How many of the rig's joints bend it.
    pub joints: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Trunk,
    Tail,
    Leg,
    Arm,
    Wing,
    Other,
}

#[derive(Debug, Clone)]
pub struct Pose {
    pub root: Vec3,
    /// How far each bone has rotated from the reference pose, in the world.
    pub rotations: Vec<Quat>,
}

/// The bones of a limb. The first leads from the trunk to where the limb starts.
pub fn bones_of(limb: usize) -> Range<usize> {
    1 + BONES * limb..1 + BONES * (limb + 1)
}

impl Bone {
    /// A direction across the bone, which shows its roll: the hinge of most knees, elbows and spines.
    pub fn normal(&self) -> Vec3 {
        let axis = if self.direction.x.abs() < 0.75 { Vec3::X } else { Vec3::Z };
        axis.reject_from_normalized(self.direction).normalize()
    }
}

impl Proxy {
    pub fn reference(&self) -> Pose {
        Pose { root: self.root, rotations: vec![Quat::IDENTITY; self.bones.len()] }
    }

    /// Where each bone ends.
    pub fn points(&self, pose: &Pose) -> Vec<Vec3> {
        let mut points = vec![pose.root; self.bones.len()];
        for (index, bone) in self.bones.iter().enumerate().skip(1) {
            points[index] = points[bone.parent] + pose.rotations[index] * (bone.direction * bone.length);
        }
        points
    }

    pub fn lowest(&self, pose: &Pose) -> f32 {
        self.points(pose).iter().map(|point| point.y).fold(f32::MAX, f32::min)
    }

    pub fn limbs_of(&self, kind: Kind) -> impl Iterator<Item = usize> + Clone {
        (0..self.limbs.len()).filter(move |&limb| self.limbs[limb].kind == kind)
    }

    /// The rearmost of that kind on that side.
    pub fn limb(&self, kind: Kind, side: i8) -> Option<usize> {
        self.limbs_of(kind).find(|&limb| (self.limbs[limb].side, self.limbs[limb].rank) == (side, 0))
    }

    /// Scales it to a size of 1, and returns the size that it had.
    pub fn normalise(&mut self) -> f32 {
        let (low, high) = bounds(&self.points(&self.reference()));
        let size = (high - low.with_y(0.0)).max_element().max(1e-3);
        self.bones.iter_mut().for_each(|bone| bone.length /= size);
        self.root /= size;
        size
    }

    /// How fast a body that steps in place would go. Its poses are `step` seconds apart.
    pub fn implied_velocity(&self, poses: &[Pose], step: f32) -> Vec3 {
        let frames: Vec<Vec<Vec3>> = poses.iter().map(|pose| self.points(pose)).collect();
        let (mut sum, mut weights) = (Vec3::ZERO, 1e-6);
        for foot in self.limbs_of(Kind::Leg).map(|leg| bones_of(leg).end - 1) {
            let floor = frames.iter().map(|points| points[foot].y).fold(f32::MAX, f32::min);
            for [from, to] in frames.array_windows() {
                let weight = ((floor - from[foot].y.max(to[foot].y)) / 0.008).exp();
                (sum, weights) = (sum + (from[foot] - to[foot]) * weight, weights + weight);
            }
        }
        (sum / weights / step).with_y(0.0)
    }
}

impl Pose {
    pub fn mix(&self, other: &Self, share: f32) -> Self {
        let rotations = self.rotations.iter().zip(&other.rotations).map(|(a, &b)| a.lerp(b, share)).collect();
        Self { root: self.root.lerp(other.root, share), rotations }
    }

    /// The pose between two of some frames, of which there are two or more.
    pub fn between(frames: &[Self], frame: f32) -> Self {
        let before = (frame as usize).min(frames.len() - 2);
        frames[before].mix(&frames[before + 1], (frame - before as f32).min(1.0))
    }

    /// About the mean angle between its bones and those of another pose, in radians.
    pub fn distance(&self, other: &Self) -> f32 {
        let misses = self.rotations.iter().zip(&other.rotations).map(|(a, &b)| 1.0 - a.dot(b).abs().min(1.0));
        (8.0 * misses.sum::<f32>() / self.rotations.len() as f32).sqrt()
    }

    /// About the vertical through `pivot`.
    pub fn rotate(&mut self, angle: f32, pivot: Vec3) {
        let rotation = Quat::from_rotation_y(angle);
        self.root = pivot + rotation * (self.root - pivot);
        self.rotations.iter_mut().for_each(|bone| *bone = rotation * *bone);
    }

    /// The way that the hips and chest face, as a vector whose angle is the heading. It fades to nothing as they turn
    /// upside down, when they face no way.
    pub fn facing(&self) -> Vec2 {
        let facing = |q: Quat| Vec2::new(q.w * q.w - q.y * q.y, 2.0 * q.w * q.y);
        facing(self.rotations[0]) + facing(self.rotations[2])
    }
}

pub fn bounds(points: &[Vec3]) -> (Vec3, Vec3) {
    points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &point| (low.min(point), high.max(point)))
}
