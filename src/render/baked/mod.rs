//! One clip on one rig, as plain data.

mod record;
mod rigging;
mod stage;

use glam::{DQuat, DVec3, Vec3};
use rigline_scene::Transform;
use serde::{Deserialize, Serialize};

pub use rigging::Rigging;
pub use stage::{Framing, Stage};

use rigline_anim::anatomy::{Role, Side};

use super::{mesh::Mesh, packed::Packed};
use crate::asset::Warning;

/// Times are in seconds from the clip's start. Those outside the clip give its first or its last pose.
///
/// A *point* is a joint, or after those the end of a bone that has no joint there.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BakedClip {
    /// `None` for the rest pose, which has one frame.
    pub clip: Option<String>,
    pub duration: f64,
    /// Frames a second.
    pub rate: f64,
    pub frames: usize,
    /// The body breadth first, and then the controls. A prop has none.
    pub joints: Vec<Joint>,
    /// What cannot be shown as the file has it.
    pub warnings: Vec<Warning>,
    pub(super) bones: Vec<Bone>,
    pub(super) head: Option<Head>,
    pub(super) feet: Vec<Foot>,
    /// For each joint of the body, its entries in the Laplacian's first eigenvectors. Empty for a huge skeleton.
    pub(super) spectrum: Vec<Vec<f32>>,
    pub(super) stage: Stage,
    pub(super) mesh: Option<Mesh>,
    /// A sample for each frame, unless the clip is very long.
    samples: usize,
    pub(super) sample_rate: f64,
    /// For each sample, each point in stage space.
    places: Packed<[f32; 3]>,
    /// For each sample, each joint's translation, rotation and scale.
    locals: Packed<[f32; 10]>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Joint {
    /// As findings spell it.
    pub name: String,
    pub role: Role,
    /// In the file: the nearest node above it that is one of the baked clip's joints.
    pub parent: Option<usize>,
    /// As the skin hangs: an IK foot hangs from its leg. `None` for the root and for controls.
    pub hangs_from: Option<usize>,
    pub side: Side,
    /// It is no part of the body, and is drawn only while it is selected.
    pub is_control: bool,
}

/// A line of the stick figure, from a joint to a point.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Bone {
    pub from: usize,
    pub to: usize,
    /// The joint whose colour it has.
    pub joint: usize,
    /// Of the fingers or the face: clutter, unless the figure is large.
    pub is_fine: bool,
}

/// A ball that sits on `joint`, and lies the way that one point is from another.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Head {
    pub joint: usize,
    pub along: [usize; 2],
    pub radius: f32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Foot {
    /// The points that may bear weight.
    pub sole: Vec<usize>,
    /// The first and the last sample of each.
    pub stances: Vec<[usize; 2]>,
}

/// A time, as two samples and how far it is from the first to the second.
#[derive(Debug, Clone, Copy)]
pub(super) struct Moment {
    pub samples: [usize; 2],
    pub share: f32,
}

impl BakedClip {
    /// How many Laplacian eigenvectors a baked clip holds, at most.
    pub const EIGENVECTORS: usize = 8;

    /// The nearest frame.
    pub fn frame_at(&self, time: f64) -> usize {
        if time >= self.duration { self.frames - 1 } else { ((time * self.rate).round() as usize).min(self.frames - 1) }
    }

    pub fn time_of(&self, frame: usize) -> f64 {
        (frame as f64 / self.rate).min(self.duration)
    }

    /// The time that a clock shows, if the clip plays over and over.
    pub fn looped(&self, clock: f64) -> f64 {
        if self.duration > 0.0 { clock.rem_euclid(self.duration) } else { 0.0 }
    }

    /// Up to `count` frames, evenly spread from the first. The last is left out, as in a loop it is the first again.
    pub fn spread(&self, count: usize) -> Vec<usize> {
        let count = count.min(self.frames);
        (0..count).map(|index| index * (self.frames - 1).max(count) / count).collect()
    }

    pub fn find_joint(&self, name: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.name == name)
    }

    /// In the world, in metres.
    pub fn position(&self, joint: usize, time: f64) -> DVec3 {
        self.stage.to_world(self.place(joint, self.moment(time)))
    }

    /// Relative to the joint's parent node, on the nearest frame.
    pub fn local(&self, joint: usize, time: f64) -> Transform {
        let numbers = self.locals[self.moment(time).nearest() * self.joints.len() + joint].map(f64::from);
        let [translation, scale] = [0, 7].map(|start| DVec3::from_slice(&numbers[start..]));
        Transform { translation, rotation: DQuat::from_slice(&numbers[3..]), scale }
    }

    /// In the world: the place on the floor that the rig rests over, where a path starts.
    pub fn home(&self) -> DVec3 {
        self.stage.home.into()
    }

    /// Of the body, in metres.
    pub fn size(&self) -> f64 {
        self.stage.map().matrix3.y_axis.length().recip()
    }

    pub fn has_mesh(&self) -> bool {
        self.mesh.is_some()
    }

    pub fn foot_count(&self) -> usize {
        self.feet.len()
    }

    /// The first joint of a foot's sole.
    pub fn foot_joint(&self, foot: usize) -> &Joint {
        let of_point = |&point: &usize| self.bones.iter().find(|bone| bone.to == point).map(|bone| bone.joint);
        let sole = &self.feet[foot].sole;
        let joint = sole.iter().copied().filter(|&point| point < self.joints.len()).min();
        &self.joints[joint.or_else(|| sole.iter().find_map(of_point)).unwrap_or(0)]
    }

    pub fn is_planted(&self, foot: usize, time: f64) -> bool {
        self.feet[foot].is_planted(self.moment(time).nearest())
    }

    pub(super) fn moment(&self, time: f64) -> Moment {
        let first = ((time * self.sample_rate) as usize).min(self.samples - 1);
        let samples = [first, (first + 1).min(self.samples - 1)];
        let [from, to] = samples.map(|sample| (sample as f64 / self.sample_rate).min(self.duration));
        let share = if to > from && time > from { ((time - from) / (to - from)).min(1.0) } else { 0.0 };
        Moment { samples, share: share as f32 }
    }

    /// Every point, in stage space.
    pub(super) fn pose(&self, moment: Moment) -> Vec<Vec3> {
        (0..self.places.len() / self.samples).map(|point| self.place(point, moment)).collect()
    }

    pub(super) fn place(&self, point: usize, moment: Moment) -> Vec3 {
        let points = self.places.len() / self.samples;
        moment.blend(|sample| self.places[sample * points + point].into())
    }
}

impl Foot {
    pub fn is_planted(&self, sample: usize) -> bool {
        self.stances.iter().any(|&[first, last]| (first..=last).contains(&sample))
    }
}

impl Moment {
    pub fn at(sample: usize) -> Self {
        Self { samples: [sample; 2], share: 0.0 }
    }

    pub fn nearest(self) -> usize {
        self.samples[usize::from(self.share >= 0.5)]
    }

    pub fn blend(self, value: impl Fn(usize) -> Vec3) -> Vec3 {
        value(self.samples[0]).lerp(value(self.samples[1]), self.share)
    }
}
