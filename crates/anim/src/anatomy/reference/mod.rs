//! The *reference pose*: the one in which a character was modelled, and from which rotations are measured.
//!
//! Many files rest in whatever frame was on screen. The reference pose is then, from the surest down, the file's bind
//! pose, that of another file of the same skeleton, or one that is rebuilt from the joints' axes and roles.

mod bind;
mod humanoid;
mod kinship;
mod mirror;
mod posing;
mod rebuild;

pub(super) use bind::{bind_pose, keyed_lengths, stood_up};
use glam::{DQuat, DVec3};
pub(crate) use kinship::{Kinship, SAME_BONE, namesakes};
pub(crate) use posing::{decompose, unit};
use rigline_base::error::{Error, Result};
use rigline_scene::{Clip, Format, Scene};

use super::{Character, Overrides, Role, skeleton};

impl<'a> Character<'a> {
    /// Whether its reference pose is only a frame of some motion, as in a file of animation alone.
    pub fn rests_in_a_pose(&self) -> bool {
        let is_animation = !is_skinned(self.scene) && !self.scene.clips.is_empty();
        is_animation && rebuild::Motion::of(self).is_some_and(|motion| motion.is_rest_a_pose())
    }

    /// Whether its reference pose is surely a true one, which another file may borrow.
    pub fn stands_at_rest(&self) -> bool {
        is_skinned(self.scene) || rebuild::Motion::of(self).is_some_and(|motion| motion.is_rest_neutral())
    }

    /// The character with a rebuilt reference pose if it [rests in a pose](Self::rests_in_a_pose), or else as it is.
    pub fn unposed(self) -> Result<Self> {
        match self.rests_in_a_pose().then(|| rebuild::Motion::of(&self)).flatten() {
            Some(motion) => Self::in_reference(self.scene, Some(motion.neutral_pose()?), &self.stated),
            None => Ok(self),
        }
    }

    /// For a clip of a BVH file that lies flat just as its rest pose does, the rotation that stands it up. That format
    /// does not say which axis is up, and in any other such a clip may be meant to lie.
    pub fn raise_for(&self, clip: &Clip) -> Option<DQuat> {
        let raise = self.raise.filter(|_| self.scene.source.format == Some(Format::Bvh))?;
        let [hips, head] = [Role::Hips, Role::Head].map(|role| self.joints.iter().find(|joint| joint.role == role));
        let (hips, head) = (hips?.node, head?.node);
        let spine = |step: u8| {
            let world = self.scene.world(&self.scene.pose(clip, clip.duration * f64::from(step) / 8.0));
            (world[head].translation - world[hips].translation).normalize_or_zero()
        };
        let spine: DVec3 = (0..=8).map(spine).sum();
        ((raise * spine.normalize_or_zero()).y > 0.8).then_some(raise)
    }

    /// Whether `other` has the same joints, with the same axes and bone lengths.
    pub fn has_skeleton_of(&self, other: &Character) -> bool {
        Kinship::new([self, other], &namesakes(self, other), &[]).is_some_and(|kinship| kinship.is_one_skeleton())
    }

    /// The character in the reference pose of `other`, whose bones may be of other lengths.
    pub fn in_pose_of(&self, other: &Character) -> Result<Self> {
        let refusal = |cause: &str| Error::new(cause, "name an export of the source's own skeleton, standing at rest");
        let kinship = Kinship::new([self, other], &namesakes(self, other), &[])
            .ok_or_else(|| refusal("that has joints which the source lacks"))?;
        if !kinship.has_same_axes() {
            return Err(refusal("the joints of the two have different axes"));
        }
        let overrides = Overrides { forward: self.stated.forward.or(other.stated.forward), ..self.stated.clone() };
        Self::in_reference(self.scene, Some(kinship.borrowed_pose()), &overrides)
    }
}

/// For each node, how many times as far from its parent it is in the bind pose as at rest.
pub fn bind_stretches(scene: &Scene, overrides: &Overrides) -> Vec<f64> {
    let bind = skeleton::chosen(scene, overrides).and_then(|skeleton| bind_pose(scene, &skeleton));
    let stretch =
        |node: usize| Some(bind.as_ref()?[node].translation.length() / scene.nodes[node].rest.translation.length());
    (0..scene.nodes.len()).map(|node| stretch(node).filter(|stretch| stretch.is_normal()).unwrap_or(1.0)).collect()
}

/// A file of animation alone has no mesh to be bound to, though some formats make it a skin from its rest pose.
pub fn is_skinned(scene: &Scene) -> bool {
    scene.nodes.iter().any(|node| node.mesh.is_some() && node.skin.is_some())
}
