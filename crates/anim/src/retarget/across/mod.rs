//! Rigs on different bodies. Everything is in each one's body space.
//!
//! Each bone of the target rotates as far from its reference pose as the source's does, once the two reference poses
//! are lined up. Then the body is carried along at its own stride, and touches what the source
//! touches: the floor, and its own hands. Last, its skin is kept out of the floor and out of itself.

mod clasp;
mod drives;
mod feet;
mod fingers;
mod floors;
mod hands;
mod hinges;
mod limbs;
mod offsets;
mod rig;
mod steps;
mod support;
#[cfg(test)]
mod tests;
mod travel;
mod twists;

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};
use rigline_scene::Clip;

use self::{
    drives::Drive, fingers::RelaxedHand, floors::Floors, hinges::Bends, limbs::LimbPair, offsets::Offsets,
    rig::RetargetRig, travel::Travel, twists::Twist,
};
use super::{JointMap, keys::Keys};
use crate::{
    anatomy::{Character, Limb, LimbKind, Side},
    motion::{BodyPose, collision},
};

pub struct Transfer<'a> {
    source: RetargetRig<'a>,
    target: RetargetRig<'a>,
    /// One for each of the target's points. One without goes along with its parent.
    drives: Vec<Option<Drive>>,
    twists: Vec<Twist>,
    offsets: Offsets,
    relaxed_hands: Vec<RelaxedHand>,
    legs: Vec<LimbPair>,
    arms: Vec<LimbPair>,
    travel: Travel,
}

impl<'a> Transfer<'a> {
    pub fn new(source: &'a Character, target: &'a Character, map: &JointMap) -> Self {
        let (source, target) = (RetargetRig::new(source, map, 0), RetargetRig::new(target, map, 1));
        let rigs = rig::Rigs { both: [&source, &target], map };
        let limbs = LimbPair::all(&rigs);
        let drives = drives::plan(&rigs, &limbs);
        let twists = limbs.iter().flat_map(|limb| Twist::plan(&rigs, limb, &drives)).collect();
        let (legs, mut arms): (Vec<_>, Vec<_>) = limbs.into_iter().partition(|pair| pair.limb.kind.is_leg());
        arms.retain(|pair| pair.limb.kind == LimbKind::Arm);
        let travel = Travel::new(&rigs, &legs);
        let relaxed_hands = [Side::Left, Side::Right].iter().filter_map(|&side| RelaxedHand::of(&rigs, side)).collect();
        Self { offsets: Offsets::new(&target, map), relaxed_hands, source, target, drives, twists, legs, arms, travel }
    }

    /// In metres of the target for each of the source.
    pub fn stride(&self) -> f64 {
        self.travel.scale * self.target.character.size() / self.source.character.size()
    }

    pub fn relaxes_fingers(&self) -> bool {
        !self.relaxed_hands.is_empty()
    }

    /// Nodes of the source, each with one of the target that follows it.
    pub fn pairs(&self) -> Vec<[usize; 2]> {
        let drives = self.drives.iter().enumerate().filter_map(|(point, drive)| Some((point, drive.as_ref()?)));
        let pairs = drives.flat_map(|(point, drive)| drive.chain.iter().map(move |&from| [from, point]));
        pairs.map(|[from, to]| [self.source.node(from), self.target.node(to)]).collect()
    }

    pub fn clip(&self, clip: &Clip) -> Clip {
        let mut keys = Keys::like(clip);
        let played = self.source.play(clip, &keys.times);
        let floors = Floors::new([&self.source, &self.target], &self.legs, &self.travel, &played);
        let mut poses: Vec<BodyPose> = played.iter().map(|pose| self.follow(pose, floors.ground)).collect();
        let rate = (poses.len() - 1) as f64 / clip.duration.max(1e-3);
        for hand in &self.relaxed_hands {
            hand.curl([&self.source, &self.target], floors.levels.map(|levels| levels[0]), &played, &mut poses);
        }
        self.touch(floors, &played, &mut poses, rate);
        self.target.key(&poses, &mut keys);
        keys.clip
    }

    /// Gives the target the source's contacts, from the body outwards, and no others.
    fn touch(&self, floors: Floors, played: &[BodyPose], poses: &mut [BodyPose], rate: f64) {
        let (rigs, RetargetRig { anatomy, shape, .. }) = ([&self.source, &self.target], &self.target);
        // The legs of a bare skeleton keep to their joints' heights, which asks little of the knees.
        let limbs = shape.limbs.iter().filter(|limb| shape.is_skinned || !limb.limb.kind.is_leg());
        let bends: Vec<Bends> = limbs.map(|limb| Bends::of(limb.chain, poses)).collect();
        if let Some(levels) = floors.levels {
            support::settle(rigs, levels, floors.scale, played, poses, rate);
        }
        feet::hold(rigs, &self.legs, floors, played, poses, rate);
        let floor = floors.levels.filter(|_| shape.is_skinned).map(|levels| levels[1]);
        let lifts = floor.map(|floor| collision::body_lifts(shape, floor, poses, rate));
        for (pose, lift) in poses.iter_mut().zip(lifts.unwrap_or_default()) {
            self.target.move_body(pose, DQuat::IDENTITY, DVec3::Y * lift);
        }

        let joined = clasp::join(rigs, played, poses, rate);
        let plant = |arm: &LimbPair| Some((arm.limb, hands::plant(rigs, arm, floors, played, poses)?));
        let planted: BTreeMap<Limb, Vec<f64>> = self.arms.iter().filter_map(plant).collect();
        let hold =
            |arm, frame: usize| joined.iter().chain(planted.get(&arm)).map(|holds| holds[frame]).fold(0.0, f64::max);
        collision::keep_arms_out(anatomy, shape, poses, rate, hold);
        if let Some(floor) = floor {
            collision::lift_limbs(anatomy, shape, floor, poses, rate);
        }
        bends.iter().for_each(|bends| bends.smooth_changes(anatomy, poses, rate));
    }

    /// The target's pose for one of the source's, before it touches anything.
    fn follow(&self, source: &BodyPose, ground: f64) -> BodyPose {
        let mut turns: Vec<Option<DQuat>> =
            self.drives.iter().map(|drive| drive.as_ref().map(|drive| drive.rotation(source))).collect();
        self.twists.iter().for_each(|twist| twist.spread(&mut turns));
        self.offsets.add_to(&self.target, &mut turns);
        let mut pose = self.target.hang(&turns);
        self.travel.carry(&self.target, source, ground, &mut pose);
        pose
    }
}
