//! Where the floor is under each rig during one clip, and how near a part of the source is to it.

use rigline_scene::Format;

use super::{limbs::LimbPair, rig::RetargetRig, travel::Travel};
use crate::motion::{
    BodyPose,
    collision::{LimbShape, Patch},
    fade, quantile,
};

// In body sizes.
/// Feet this far under the floor stand on another one.
const BURIED: f64 = 0.25;
/// A source with a joint this far under the floor swims, or climbs out of a hole.
const THROUGH: f64 = 0.1;
/// Soles that never come lower than this were captured or keyed a little too high.
const HOVER: f64 = 0.03;
/// A hand, knee or trunk that is higher than this has nothing to do with the floor.
const NEAR: f64 = 0.07;

#[derive(Clone, Copy)]
pub struct Floors {
    /// How far above its rest pose the source stands, and the target.
    pub ground: f64,
    pub raised: f64,
    /// From the source's lengths to the target's.
    pub scale: f64,
    /// The heights of the source's floor and the target's. `None` if the source does not keep above its floor.
    pub levels: Option<[f64; 2]>,
}

impl Floors {
    pub fn new([source, target]: [&RetargetRig; 2], legs: &[LimbPair], travel: &Travel, played: &[BodyPose]) -> Self {
        let lowest = |pose| legs.iter().flat_map(|leg| leg.chains[0].lifts(source, pose)).reduce(f64::min);
        let level = quantile(played.iter().filter_map(lowest), 0.15);
        // A BVH clip may keep the hips at the origin, wherever the root's offset has them at rest.
        let is_buried = level < -BURIED && source.character.scene.source.format == Some(Format::Bvh);
        // Only the clip can tell where a rig stands that rests off the floor.
        let mut ground = if is_buried || source.sunken_depth().is_some() { level } else { 0.0 };

        let joints = || source.shape.limbs.iter().flat_map(|limb| [limb.chain.top, limb.chain.end]);
        let lowest = |pose: &BodyPose| joints().map(|point| pose.positions[point].y).fold(f64::MAX, f64::min);
        let keeps_above = quantile(played.iter().map(lowest), 0.02) > source.shape.floor + ground - THROUGH;
        let has_floor = keeps_above && !legs.is_empty();
        if has_floor && target.shape.is_skinned {
            ground += sole_error(source, source.shape.floor + ground, played);
        }
        let levels = has_floor.then_some([source.shape.floor + ground, target.shape.floor + travel.raised]);
        Self { ground, raised: travel.raised, scale: travel.scale, levels }
    }
}

/// How far above `floor` the source's soles are when it stands, where that can only be a fault of the source.
fn sole_error(source: &RetargetRig, floor: f64, played: &[BodyPose]) -> f64 {
    let lowest_sole = |pose: &BodyPose| {
        let drop = |leg: &LimbShape| pose.positions[leg.chain.top].y - pose.positions[leg.chain.end].y;
        let is_upright =
            |leg: &&LimbShape| drop(leg) > 0.6 * (source.rest(leg.chain.top) - source.rest(leg.chain.end)).y;
        let heights = source.shape.legs().filter(is_upright).map(|leg| leg.end.height(pose, floor));
        heights.filter(|height| height.is_finite()).reduce(f64::min)
    };
    let heights: Vec<f64> = played.iter().filter_map(lowest_sole).collect();
    let [low, usual] = [0.1, 0.5].map(|share| quantile(heights.iter().copied(), share));
    usual.min(0.0) + if low < HOVER { low.max(0.0) } else { 0.0 }
}

/// A height with the noise of capture taken out: one well under `noise` is next to 0, and none is below 0.
pub fn snapped(height: f64, noise: f64) -> f64 {
    height.max(0.0).powi(2) / (height.max(0.0) + noise)
}

/// Tells how far a patch of the source that is not a foot touches the floor.
pub struct Touch<'a> {
    patch: &'a Patch,
    near: f64,
}

impl<'a> Touch<'a> {
    pub fn new(source: &RetargetRig, patch: &'a Patch) -> Self {
        // A belly that is low at rest must come lower still.
        let at_rest = patch.height(&BodyPose::at_rest(&source.anatomy), source.shape.floor);
        Self { patch, near: NEAR.min(0.4 * at_rest).max(1e-6) }
    }

    /// From 0 to 1, and how high the patch is meant to be.
    pub fn at(&self, pose: &BodyPose, floor: f64) -> (f64, f64) {
        let height = self.patch.height(pose, floor).min(1.0);
        (fade(height, 0.3 * self.near, self.near), snapped(height, 0.3 * NEAR))
    }
}
